//! What can be proven of a game before it is searched.

use gridwright_search::Worked;

use super::bounds::{Bounds, Mask};
use super::relation::{Heading, Level};
use super::rules::Rules;
use super::sets::{Set, Sets};

/// Each population multiplies the nodes of the possible states, and past so many is not worth it.
const MOST_NODES: usize = 1 << 20;

pub struct Facts {
    pub start: Set,
    /// Every state that can be reached and is not lost, among others.
    pub possible: Set,
    /// Those of them that are won.
    pub goal: Set,
    /// Those of them from which a win is not ruled out, and the bits that they may have set.
    pub winnable: Set,
    pub hopeful: Mask,
    /// A fault is not ruled out. Then nothing else is, as the other engines would come to it.
    pub may_fault: bool,
}

impl Facts {
    /// The first `head` levels have the leading entity's place.
    pub fn prove(rules: &Rules, sets: &Sets, head: Level, start: &[Level]) -> Worked<Self> {
        let moves = rules.all_moves();
        let reachable = Bounds::of(head, start).close(sets, &moves, Heading::Forward, None)?;
        let mut possible = reachable.states(sets)?;
        for &population in &rules.populations {
            let counted = sets.filter(&possible, population)?;
            if counted.size().nodes > MOST_NODES {
                break;
            }
            possible = counted;
        }
        let possible = sets.filter(&possible, rules.alive)?;
        let is_met = |condition| sets.filter(&possible, condition).map(|it| !it.is_empty());
        let may_fault = is_met(rules.bad_state)? || is_met(rules.bad_move)?;
        let goal = sets.filter(&possible, rules.won)?;
        let bounds = match may_fault {
            true => reachable,
            false => Bounds::around(head, &goal).close(
                sets,
                &moves,
                Heading::Backward,
                Some(&reachable),
            )?,
        };
        Ok(Self {
            start: sets.product(&Vec::from_iter(start.iter().map(|&level| (level, true))))?,
            winnable: sets.and(&bounds.states(sets)?, &possible)?,
            hopeful: bounds.anywhere(),
            possible,
            goal,
            may_fault,
        })
    }
}
