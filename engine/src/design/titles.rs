//! Names for the levels of a set.

use fastrand::Rng;

const ADJECTIVES: &str = "Amber Bright Broken Cold Crooked Deep Distant Early Empty Gentle Hidden \
    Hollow Idle Late Little Lonely Narrow Northern Old Patient Quiet Restless Secret Silver Sly \
    Steep Still Stubborn Tangled Twin Wild Winding";
const NOUNS: &str = "Alley Arch Bridge Brook Canyon Cellar Corner Court Crossing Dale Ferry Field \
    Fork Garden Gate Grove Harbour Hill Island Knot Lane Ledge Marsh Meadow Mill Orchard Pass \
    Quarry Ridge Stairs Tower Well";

/// No two are the same, and no word comes again before all have had their turn.
pub(super) fn titles(seed: u64) -> impl Iterator<Item = String> {
    let mut rng = Rng::with_seed(seed);
    let [adjectives, nouns] = [ADJECTIVES, NOUNS].map(|words| {
        let mut words = Vec::from_iter(words.split_whitespace());
        rng.shuffle(&mut words);
        words
    });
    let count = nouns.len();
    (0..).map(move |index: usize| {
        let title =
            format!("{} {}", adjectives[index % count], nouns[(index + index / count) % count]);
        match index / (count * count) {
            0 => title,
            round => format!("{title} {}", round + 1),
        }
    })
}
