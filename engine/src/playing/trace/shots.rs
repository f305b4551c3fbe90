//! What the `Target` steps of a move came to: who aimed where, who fell, and who got away.

use std::collections::HashSet;

use gridwright_core::game::{Does, Entity, Op};
use gridwright_core::reference::Happened;

use super::Trace;

/// See [`Trace::shots`]. Cells are numbered in reading order, and entities by their ids in a picture.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Shots {
    /// The cell of each entity that aimed, and the cell that it picked.
    pub aims: Vec<(usize, usize)>,
    /// Each entity that was removed where it was hit, with that cell.
    pub destroyed: Vec<(u32, usize)>,
    /// Each that could have been a target, and was removed otherwise, with its last cell.
    pub escaped: Vec<(u32, usize)>,
}

impl Trace {
    /// What the `Target` steps did, for a view to draw.
    pub fn shots(&self) -> Shots {
        let mut quarry = HashSet::new();
        self.stage.game.visit_steps(&mut |step| {
            let Does::Target(target) = &step.does else { return };
            target.pick.visit(&mut |it| {
                quarry.extend(if let Op::Kind(kind) = it.op { Some(kind) } else { None })
            });
            target.by.kinds.iter().for_each(|kind| _ = quarry.remove(kind));
        });
        let (mut shots, mut hit) = (Shots::default(), HashSet::new());
        let place = |who: &Entity| (who.id, who.cells[0]);
        for event in &self.events {
            match &event.what {
                Happened::Picked { who, pick: Some(cell), victim, .. } => {
                    shots.aims.push((who.cells[0], *cell));
                    hit.extend(victim.as_ref().map(place));
                }
                Happened::Removed(who) if hit.contains(&place(who)) => {
                    shots.destroyed.push(place(who))
                }
                Happened::Removed(who) if quarry.contains(&who.kind) => {
                    shots.escaped.push(place(who))
                }
                _ => {}
            }
        }
        shots
    }
}
