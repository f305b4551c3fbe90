//! Planes and circuits, which the sparse engine hands large jobs to. They know no game, and never call the reference engine.
//!
//! A game and a board are lowered to one [`Program`] over bit planes, which runs in two ways:
//!
//! - [`Wide`] runs it on one state at a time, 64 cells to a word. It suits large boards.
//! - [`Circuit`] unrolls it cell by cell into gates, and runs those on 512 states at once, a state
//!   to a bit. It suits large searches.

mod bits;
pub(crate) mod circuit;
mod evaluate;
pub(crate) mod logic;
mod lower;
mod program;
mod setting;
mod wide;

use bits::Bits;
pub use circuit::{Circuit, System};
use lower::Schema;
use program::Program;
pub use setting::Setting;
pub use wide::Wide;

use std::time::Duration;

use gridwright_core::game::World;
use gridwright_search::Watch;

use crate::model::Problem;

/// A game, compiled for one board.
pub struct Compiled {
    pub(crate) problem: Problem,
    schema: Schema,
    program: Program,
}

impl Compiled {
    /// The error says why the game is declined, or what stopped the compiler.
    pub fn new(problem: Problem, watch: &Watch) -> Result<Self, String> {
        Self::lowered(problem, false, watch)
    }

    fn lowered(problem: Problem, is_shared: bool, watch: &Watch) -> Result<Self, String> {
        let (program, schema) = lower::lower(&problem, is_shared, watch)?;
        Ok(Self { problem, schema, program })
    }

    /// How many operations the program has.
    pub fn size(&self) -> usize {
        self.program.used().into_iter().filter(|&used| used).count()
    }

    /// The same, with only the `index`th of the lone entities that move kept as a place in a key.
    /// The others then have a bit for each cell.
    pub(crate) fn with_one_lone(mut self, index: usize) -> Option<Self> {
        let program = &mut self.program;
        let moves =
            |slot| program.effects_of_moves().any(|it| !program.is_slot(it.slots[slot], slot));
        let mut lone =
            (0..program.slots.len()).filter(|&slot| program.slots[slot].lone && moves(slot));
        let kept = lone.nth(index)?;
        program.slots.iter_mut().enumerate().for_each(|(slot, it)| it.lone = slot == kept);
        Some(self)
    }

    /// About how long it takes to compile ordinary rules.
    pub(crate) fn price(problem: &Problem) -> Duration {
        Duration::from_nanos(500_000 + 10 * problem.stage.geometry.cells() as u64)
    }

    /// About how long it takes to build a [`Circuit`], or to find that there can be none.
    pub(crate) fn price_of_circuit(&self) -> Duration {
        let cells = Some(self.program.geometry.cells()).filter(|&it| it <= circuit::MAX_CELLS);
        let gates = (self.program.scopes.len() * cells.unwrap_or(0)).min(circuit::MAX_WORK);
        Duration::from_nanos(20 * gates as u64)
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
