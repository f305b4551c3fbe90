//! What the playground needs from behind the public types. It is no part of the stable interface.

use gridwright_core::game::{Pick, Stage, World};
use gridwright_core::reference::{Event, Offer};

pub use crate::loading::board::written;
pub use crate::scenarios::tree::{Level as LevelTree, Scenario as ScenarioTree};
pub use crate::views::explorer::picture::picture;
use crate::{Board, Options, Play, Position, Rules, Solution, Trace};

pub fn core_rules(rules: &Rules) -> &gridwright_core::Rules {
    &rules.inner
}

pub fn rules_of(inner: gridwright_core::Rules) -> Rules {
    Rules { inner, cache: Default::default() }
}

pub fn core_board(board: &Board) -> &gridwright_core::Board {
    &board.inner
}

/// The text of a board that has been validated, whether or not it reads back.
pub fn write(inner: Box<gridwright_core::Board>) -> String {
    let world = inner.world();
    Board { inner, cache: Default::default() }.write(&world)
}

/// What a search found, in words.
pub fn verdict(solution: &Solution, board: &Board, options: &Options) -> String {
    solution.verdict(board, options)
}

pub fn events(trace: &Trace) -> &[Event] {
    &trace.events
}

/// A position, and the way there.
pub struct Standing<'a> {
    pub stage: &'a Stage,
    pub world: &'a World,
    pub setup: &'a [String],
    /// A simulation's turns are only counted.
    pub moves: &'a [String],
    pub played: u32,
}

pub fn standing(Position { stage, world, setup, history, played, .. }: &Position) -> Standing<'_> {
    Standing { stage, world, setup, moves: history, played: *played }
}

/// The move or the setup in the making.
pub struct Grip<'a> {
    pub action: usize,
    pub picks: &'a [Pick],
    /// Where the cursor is, or would be.
    pub cursor: usize,
    /// With the name of the kind to place.
    pub offer: Option<(&'a Offer, &'a str)>,
}

pub fn grip(Play { hand, line, .. }: &Play) -> Grip<'_> {
    let offer = line.offer.as_ref().map(|offer| (offer, line.placing()));
    Grip { action: hand.action, picks: &hand.picks, cursor: hand.cursor, offer }
}
