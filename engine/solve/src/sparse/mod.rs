//! The sparse engine: the rules as closures over lists of entities, where a move costs what it
//! touches and not the board's area. It knows no game, and runs no step of the reference engine.
//!
//! It takes microseconds to make, and so is where every job starts.

mod arithmetic;
mod formulas;
mod grid;
mod jam;
mod keys;
mod motion;
mod program;
mod regions;
mod repeats;
mod run;
mod selector;
mod simulator;
mod space;
mod stepper;
mod steps;
mod term;
mod totals;
mod tree;
mod ways;
mod world;

pub use program::Program;
pub use simulator::{Simulator, replay};
pub use space::Sparse;
pub use stepper::SparseStepper;

pub const METHOD: &str = "entity by entity, a state at a time";
