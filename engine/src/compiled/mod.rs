//! The compiled engine. It knows no game, and never calls the reference engine.
//!
//! A game and a board are lowered to one [`Program`] over bit planes, which runs in two ways:
//!
//! - [`Wide`] runs it on one state at a time, 64 cells to a word. It suits large boards.
//! - [`Circuit`] unrolls it cell by cell into gates, and runs those on 512 states at once, a state
//!   to a bit. It suits large searches.

mod bits;
mod circuit;
mod evaluate;
mod logic;
mod lower;
mod program;
#[cfg(test)]
mod tests;
mod wide;

use std::sync::Arc;

use bits::Bits;
pub(crate) use circuit::Circuit;
use lower::Schema;
use program::Program;
pub(crate) use wide::Wide;

use crate::game::{MoveSpace, Stage, World};

/// A game, compiled for one board.
pub(crate) struct Compiled {
    stage: Arc<Stage>,
    moves: MoveSpace,
    start: World,
    schema: Schema,
    program: Program,
}

impl Compiled {
    /// `start` is the board before its setup. The error says why the game is declined.
    pub fn new(stage: Arc<Stage>, moves: MoveSpace, start: World) -> Result<Self, String> {
        let (program, schema) = lower::lower(&stage, &moves, &start)?;
        Ok(Self { stage, moves, start, schema, program })
    }

    /// How many operations the program has.
    pub fn size(&self) -> usize {
        self.program.used().into_iter().filter(|&used| used).count()
    }

    /// Roughly how many of [`Wide`]'s operations take as long as building a [`Circuit`].
    pub fn unrolling_effort(&self) -> isize {
        (self.program.scopes.len() * self.program.geometry.cells().min(circuit::MAX_CELLS) / 8)
            as isize
    }

    fn world(&self, slots: Vec<Bits>) -> World {
        self.schema.world(&self.stage, &self.start, slots)
    }
}

/// The program, an operation a line.
impl std::fmt::Display for Compiled {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.program.fmt(out)
    }
}
