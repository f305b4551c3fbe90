//! What happened in a move, in a few sentences.

use std::collections::HashSet;

use indexmap::IndexMap;
use itertools::Itertools;

use gridwright_core::game::{Dir, Entity};
use gridwright_core::reference::Happened;

use super::Trace;

/// One thing that one entity did.
struct Sentence {
    /// The wording for it alone, and for many like it, without their number.
    alone: String,
    among_many: String,
    /// The id of the entity.
    who: Option<u32>,
    is_motion: bool,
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
        let game = &*self.stage.game;
        let mut sentences: Vec<Sentence> = Vec::new();
        let (mut paid, mut motion_began) = (0, 0);
        // Steps that an entity takes one after another, one way, are one journey.
        let mut journeys = IndexMap::<u32, Journey>::new();
        let shots = self.shots();
        let [destroyed, escaped] = [shots.destroyed, shots.escaped]
            .map(|all| HashSet::<u32>::from_iter(all.into_iter().map(|it| it.0)));
        for event in &self.events {
            let general =
                |alone| Sentence { alone, among_many: String::new(), who: None, is_motion: false };
            let sentence = |who: &Entity, verb: &str, rest: &str| Sentence {
                alone: format!("{} {verb} {rest}", self.entity(who)).trim_end().into(),
                among_many: format!("× {}: each {verb}", self.kind(who)),
                who: Some(who.id),
                is_motion: matches!(event.what, Happened::Moved { .. }),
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
                    // What has happened since would otherwise be told after the journey's end.
                    if journey.dir != *dir || journey.sentence < motion_began {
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
                Happened::Removed(who) if destroyed.contains(&who.id) => {
                    sentence(who, "is destroyed", "")
                }
                Happened::Removed(who) if escaped.contains(&who.id) => {
                    sentence(who, "gets through", "")
                }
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
                Happened::Listed { name, entries } => general(format!("{name} is now {entries}")),
                Happened::Counter { counter, from, to } if from != to => {
                    let counter = &game.counters[*counter];
                    general(format!("{} is now {}", counter.name, counter.spell(*to)))
                }
                Happened::Rolled((name, value), _) => Sentence {
                    among_many: format!("× {name} is rolled"),
                    ..general(format!("{name} is rolled: {value}"))
                },
                Happened::Said(text) => general(text.replace('\n', " / ")),
                Happened::Paid(cost) => {
                    paid += cost;
                    continue;
                }
                _ => continue,
            };
            motion_began = if sentence.is_motion { motion_began } else { sentences.len() + 1 };
            sentences.push(sentence);
        }
        // Within one stretch of motion, or between two, the order of sentences tells nothing.
        let told = sentences.chunk_by(|a, b| a.is_motion == b.is_motion).flat_map(shortened);
        told.chain((paid > 0).then(|| format!("that costs {paid}"))).collect()
    }
}

/// Many entities that do the same share a sentence. It comes where the first of them would.
fn shortened(sentences: &[Sentence]) -> Vec<String> {
    const MANY: usize = 4;
    let mut groups = IndexMap::<&str, Vec<&Sentence>>::new();
    for sentence in sentences {
        groups.entry(&sentence.among_many).or_default().push(sentence);
    }
    let mut counts = IndexMap::new();
    for (shared, group) in groups.into_iter().filter(|it| !it.0.is_empty()) {
        let distinct = HashSet::<_>::from_iter(group.iter().map(|it| it.who));
        let count = if group[0].who.is_some() { distinct.len() } else { group.len() };
        if count >= MANY && !shared.ends_with("targets") || count > 2 * MANY {
            counts.insert(shared, Some(count));
        }
    }
    let told = sentences.iter().filter_map(|it| match counts.get_mut(&*it.among_many) {
        Some(count) => count.take().map(|count| format!("{count} {}", it.among_many)),
        None => Some(it.alone.clone()),
    });
    told.dedup().collect()
}
