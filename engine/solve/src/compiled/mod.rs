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
mod wide;

use bits::Bits;
pub use circuit::{Circuit, System};
use lower::Schema;
use program::Program;
pub use wide::{Simulated, Wide};

use gridwright_core::game::World;

use crate::model::Problem;

/// A game, compiled for one board.
pub struct Compiled {
    pub(crate) problem: Problem,
    schema: Schema,
    program: Program,
}

impl Compiled {
    /// The error says why the game is declined.
    pub fn new(problem: Problem) -> Result<Self, String> {
        let (program, schema) = lower::lower(&problem.stage, &problem.moves, &problem.start)?;
        Ok(Self { problem, schema, program })
    }

    /// How many operations the program has.
    pub fn size(&self) -> usize {
        self.program.used().into_iter().filter(|&used| used).count()
    }

    /// Roughly how many of [`Wide`]'s operations take as long as building a [`Circuit`].
    fn unrolling_effort(&self) -> isize {
        (self.program.scopes.len() * self.program.geometry.cells().min(circuit::MAX_CELLS) / 8)
            as isize
    }

    fn world(&self, slots: Vec<Bits>) -> World {
        self.schema.world(&self.problem.stage, &self.problem.start, slots)
    }
}

/// The program, an operation a line.
impl std::fmt::Display for Compiled {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.program.fmt(out)
    }
}
