//! The sparse engine: the rules as closures over lists of entities, where a move costs what it
//! touches and not the board's area. The larger steps are core's `semantics`, which the reference
//! engine runs too.
//!
//! A program takes microseconds to make, so every job starts here.

mod arithmetic;
mod formulas;
mod grid;
mod keys;
mod motion;
mod per_label;
mod profile;
mod program;
mod regions;
mod run;
mod runtime;
mod selector;
mod simulator;
mod space;
mod stepper;
mod steps;
mod term;
mod totals;
mod traversals;
mod tree;
mod world;

pub use program::Program;
pub use simulator::{Simulator, replay};
pub use space::Sparse;
pub use stepper::SparseStepper;

pub const METHOD: &str = "entity by entity, a state at a time";
