//! The ways to find a board's best solution. They run by turns, and the first to finish answers.
//!
//! A solver is a module with one function, which adds it to the scheduler if it applies.

mod distance;
mod exhaustive;
mod finders;
mod guided;
pub mod patterns;
mod planner;
mod question;
pub mod sat;
mod simulation;
pub mod symbolic;

pub use finders::effort;
use gridwright_search::schedule::Scheduler;
pub use question::{Question, Solved, replay};

/// Where they must run one after another, it is in this order.
pub const SOLVERS: &[Enter] = &[
    sat::enter,
    patterns::enter,
    planner::enter,
    finders::enter,
    guided::enter,
    exhaustive::enter,
    symbolic::enter,
];

type Enter = for<'a> fn(&'a Question<'_>, &mut Scheduler<'a, Solved>);
