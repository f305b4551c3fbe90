//! The backends and the solvers of [gridwright](https://docs.rs/gridwright), and the strategy that
//! picks among them. None of them changes an answer.
//!
//! Its interface may change in any release. The `gridwright` crate is the stable one.

mod cache;
pub mod compiled;
mod model;
mod native;
mod player;
pub mod reference;
mod scenery;
mod search;
pub mod simulation;
pub mod solvers;
pub mod sparse;
mod state;
mod stepper;
mod strategy;

pub use cache::Cache;
pub use model::{Engine, Model, Problem, aim_of, enumerates, objective_of, stalemate, status_of};
pub use player::Interrupt;
pub use scenery::changing_kinds;
pub use search::Searched;
pub use state::{Occupant, State};
pub use stepper::{Arrival, Prepared, Stepper};
pub use strategy::Strategy;
