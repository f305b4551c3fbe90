//! The ways to find a board's best solution. They run by turns, and the first to finish answers.
//!
//! A solver is a module with one function, which adds it to the scheduler if it applies.

mod exhaustive;
mod guided;
mod simulation;
pub mod symbolic;

use gridwright_search::schedule::Scheduler;
use gridwright_search::{Aim, Answer, Failure, Plan};

use crate::model::Engine;
use crate::search::Backends;

pub const SOLVERS: [Enter; 3] = [exhaustive::enter, guided::enter, symbolic::enter];

/// What is to be solved, and how.
pub struct Question<'a> {
    pub backends: Backends<'a>,
    pub plan: Plan,
    pub aim: Aim,
    /// The engine that the user has asked for.
    pub engine: Engine,
    /// The limit on states, under which no answer may depend on the clock.
    pub max_states: Option<u64>,
}

/// The answer, and the engine that has found it.
pub type Solved = (Result<Answer, Failure>, Engine);

type Enter = for<'a> fn(&'a Question<'_>, &mut Scheduler<'a, Solved>);
