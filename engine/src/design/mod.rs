//! A designer's tools: they measure levels, find what those do not need, and make new ones.

mod audit;
mod climber;
mod criteria;
mod generator;
mod layout;
mod levels;
mod measures;
mod mutation;
mod needs;
mod outline;
mod puzzles;
mod review;
mod setter;
mod solver;
mod tally;
mod team;
mod titles;
mod variation;
mod walking;

pub use audit::{Audit, Part};
pub use generator::Generator;
pub use levels::Levels;
pub use measures::Measure;
pub(crate) use solver::{Best, Solver};
