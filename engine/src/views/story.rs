//! What happened in a move, in a few sentences.

use indexmap::IndexMap;

use crate::game::{Dir, Entity, Stage, World};
use crate::reference::{Event, Happened};

/// Names entities and cells.
pub(crate) struct Names<'a> {
    pub stage: &'a Stage,
    pub world: &'a World,
}

impl Names<'_> {
    pub fn kind(&self, who: &Entity) -> &str {
        &self.stage.game.kinds[who.kind].name
    }

    pub fn cell(&self, cell: usize) -> String {
        self.stage.geometry.spell(cell)
    }

    /// `car B`, or `box 2,3`.
    pub fn entity(&self, who: &Entity) -> String {
        let letter = self.world.letters.get(who.id as usize).cloned();
        format!("{} {}", self.kind(who), letter.unwrap_or_else(|| self.cell(who.cells[0])))
    }

    /// Where a moving entity ends up.
    pub fn arrival(&self, to: Option<usize>, sank: bool) -> String {
        match to {
            Some(cell) if sank => format!("and drops at {}", self.cell(cell)),
            Some(cell) => format!("to {}", self.cell(cell)),
            None => "off the board".into(),
        }
    }
}

/// One thing that one entity did.
struct Deed {
    /// The sentence for it alone, and the one for many like it, without their number.
    alone: String,
    among_many: String,
}

/// A sentence for each thing that changed. Many of a kind that do the same share one.
pub(crate) fn tell(names: &Names, events: &[Event]) -> Vec<String> {
    const MANY: usize = 4;
    let game = &*names.stage.game;
    let mut deeds: Vec<Deed> = Vec::new();
    // Steps that an entity takes one after another, one way, are one journey: its deed, and who set out.
    let mut journeys = IndexMap::<u32, (usize, Entity, Dir)>::new();
    for event in events {
        let deed = |who: &Entity, verb: &str, rest: &str| Deed {
            alone: format!("{} {verb} {rest}", names.entity(who)).trim_end().into(),
            among_many: format!("× {}: each {verb}", names.kind(who)),
        };
        let deed = match &event.what {
            Happened::Moved { who, dir, to, pushed, sank } => {
                let verb = if *pushed {
                    "is pushed"
                } else if event.step.0 == "Slide" {
                    "slides"
                } else {
                    "moves"
                };
                let journey = journeys.get(&who.id).filter(|journey| journey.2 == *dir).cloned();
                let (index, first, _) = journey.unwrap_or((deeds.len(), who.clone(), *dir));
                let deed = deed(&first, &format!("{verb} {dir}"), &names.arrival(*to, *sank));
                journeys.insert(who.id, (index, first, *dir));
                if let Some(earlier) = deeds.get_mut(index) {
                    *earlier = deed;
                    continue;
                }
                deed
            }
            Happened::Picked { who, victim: Some(victim), .. } => {
                deed(who, "targets", &names.entity(victim))
            }
            Happened::Picked { who, pick: Some(cell), .. } => {
                deed(who, "targets", &names.cell(*cell))
            }
            Happened::Spawned(who) => deed(who, "appears", ""),
            Happened::Removed(who) => deed(who, "is removed", ""),
            Happened::Field { who, field, to, .. } => {
                let field = &game.fields[*field];
                deed(
                    who,
                    &format!("has a new {}", field.name),
                    &format!("of {}", field.ty.spell(*to)),
                )
            }
            Happened::Counter { counter, from, to } if from != to => {
                let counter = &game.counters[*counter];
                Deed {
                    alone: format!("{} is now {}", counter.name, counter.ty.spell(*to)),
                    among_many: String::new(),
                }
            }
            _ => continue,
        };
        deeds.push(deed);
    }
    let mut groups = IndexMap::<&str, Vec<&str>>::new();
    for deed in &deeds {
        groups
            .entry(if deed.among_many.is_empty() { &deed.alone } else { &deed.among_many })
            .or_default()
            .push(&deed.alone);
    }
    let sentences = groups.into_iter().flat_map(|(shared, each)| match each.len() {
        count if count >= MANY && !shared.ends_with("targets") || count > 2 * MANY => {
            vec![format!("{count} {shared}")]
        }
        _ => each.into_iter().map(String::from).collect(),
    });
    sentences.collect()
}
