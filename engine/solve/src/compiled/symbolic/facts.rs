//! What can be proven of a game before it is searched.

use gridwright_search::Worked;

use super::bounds::{Bounds, Mask};
use super::relation::{Heading, Level};
use super::rules::Rules;
use super::sets::{Set, Sets};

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
        let alive = sets.filter(&reachable.states(sets)?, rules.alive)?;
        let possible = conserving(&alive, rules, sets)?;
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

/// The states of `alive` that have those populations of the start that no move changes.
fn conserving(alive: &Set, rules: &Rules, sets: &Sets) -> Worked<Set> {
    /// Each population multiplies the nodes, and those past this size are not worth it.
    const MOST_NODES: usize = 500_000;
    let moves = rules.all_moves();
    let mut guesses = rules.populations.clone();
    loop {
        let (mut guessed, mut taken) = (alive.clone(), 0);
        while taken < guesses.len() && guessed.size().nodes < MOST_NODES {
            guessed = sets.filter(&guessed, guesses[taken])?;
            taken += 1;
        }
        let later = sets.and(&sets.image(&guessed, &moves, Heading::Forward)?, alive)?;
        let mut refuted = Vec::new();
        for &guess in &guesses[..taken] {
            refuted.extend((sets.filter(&later, guess)? != later).then_some(guess));
        }
        if refuted.is_empty() {
            return Ok(guessed);
        }
        guesses.retain(|guess| !refuted.contains(guess));
    }
}
