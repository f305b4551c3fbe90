//! What happened in a move, in a few sentences.

use indexmap::IndexMap;

use gridwright_core::game::{Dir, Entity};
use gridwright_core::reference::Happened;

use super::Trace;

/// One thing that one entity did.
struct Sentence {
    /// The wording for it alone, and for many like it, without their number.
    alone: String,
    among_many: String,
}

struct Journey {
    /// The index of its sentence, and who set out.
    sentence: usize,
    who: Entity,
    dir: Dir,
    steps: i64,
}

impl Trace {
    /// A sentence for each thing that changed. Many of a kind that do the same share one.
    pub fn story(&self) -> Vec<String> {
        const MANY: usize = 4;
        let game = &*self.stage.game;
        let mut sentences: Vec<Sentence> = Vec::new();
        let mut paid = 0;
        // Steps that an entity takes one after another, one way, are one journey.
        let mut journeys = IndexMap::<u32, Journey>::new();
        for event in &self.events {
            let sentence = |who: &Entity, verb: &str, rest: &str| Sentence {
                alone: format!("{} {verb} {rest}", self.entity(who)).trim_end().into(),
                among_many: format!("× {}: each {verb}", self.kind(who)),
            };
            let sentence = match &event.what {
                Happened::Moved { who, dir, to, pushed, sank } => {
                    let own = if event.step.name == "Slide" { "slides" } else { "moves" };
                    let verb = if *pushed { "is pushed" } else { own };
                    let fresh = || Journey {
                        sentence: sentences.len(),
                        who: who.clone(),
                        dir: *dir,
                        steps: 0,
                    };
                    let journey = journeys.entry(who.id).or_insert_with(fresh);
                    if journey.dir != *dir {
                        *journey = fresh();
                    }
                    journey.steps += 1;
                    // A plain direction has no length in its name, but a longer one would mislead.
                    let whole = Dir::STAY.plus(journey.steps, *dir).unwrap_or(*dir);
                    let way = game.tiling.spell(if Dir::FOUR.contains(dir) { *dir } else { whole });
                    let index = journey.sentence;
                    let sentence =
                        sentence(&journey.who, &format!("{verb} {way}"), &self.arrival(*to, *sank));
                    if let Some(earlier) = sentences.get_mut(index) {
                        *earlier = sentence;
                        continue;
                    }
                    sentence
                }
                Happened::Picked { who, victim: Some(victim), .. } => {
                    sentence(who, "targets", &self.entity(victim))
                }
                Happened::Picked { who, pick: Some(at), .. } => {
                    sentence(who, "targets", &self.cell(*at))
                }
                Happened::Spawned(who) => sentence(who, "appears", ""),
                Happened::Removed(who) => sentence(who, "is removed", ""),
                Happened::Field { who, field, to, .. }
                    if !game.kinds[who.kind].own_fields().contains(field) =>
                {
                    let verb = if *to == 0 { "loses its" } else { "gets a" };
                    sentence(who, &format!("{verb} {}", game.fields[*field].name), "")
                }
                Happened::Field { who, field, to, .. } => {
                    let field = &game.fields[*field];
                    let value = format!("of {}", field.spell(*to));
                    sentence(who, &format!("has a new {}", field.name), &value)
                }
                Happened::Listed { name, entries } => Sentence {
                    alone: format!("{name} is now {entries}"),
                    among_many: String::new(),
                },
                Happened::Counter { counter, from, to } if from != to => {
                    let counter = &game.counters[*counter];
                    Sentence {
                        alone: format!("{} is now {}", counter.name, counter.spell(*to)),
                        among_many: String::new(),
                    }
                }
                Happened::Rolled((name, value), _) => Sentence {
                    alone: format!("{name} is rolled: {value}"),
                    among_many: format!("× {name} is rolled"),
                },
                Happened::Said(text) => {
                    Sentence { alone: text.replace('\n', " / "), among_many: String::new() }
                }
                Happened::Paid(cost) => {
                    paid += cost;
                    continue;
                }
                _ => continue,
            };
            sentences.push(sentence);
        }
        let mut groups = IndexMap::<&str, Vec<&str>>::new();
        for sentence in &sentences {
            let shared =
                if sentence.among_many.is_empty() { &sentence.alone } else { &sentence.among_many };
            groups.entry(shared).or_default().push(&sentence.alone);
        }
        let told = groups.into_iter().flat_map(|(shared, each)| match each.len() {
            count if count >= MANY && !shared.ends_with("targets") || count > 2 * MANY => {
                vec![format!("{count} {shared}")]
            }
            _ => each.into_iter().map(String::from).collect(),
        });
        told.chain((paid > 0).then(|| format!("that costs {paid}"))).collect()
    }
}
