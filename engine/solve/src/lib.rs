//! The fast engines of [gridwright](https://docs.rs/gridwright), and the strategy that picks among
//! them. None of them changes an answer.
//!
//! Its interface may change in any release. The `gridwright` crate is the stable one.

mod compiled;
mod model;
mod native;
mod player;
mod reference;
mod scenery;
mod sparse;
mod stepper;
mod strategy;

pub use compiled::{Compiled, Setting};
pub use model::{Engine, Model, Problem, aim_of, status_of};
pub use native::Native;
pub use player::Interrupt;
pub use reference::machine;
pub use scenery::changing_kinds;
pub use stepper::{Arrival, Occupant, Prepared, Stepper};
pub use strategy::{Experience, Job, Method, Picking, Searched, Simulated, Strategy};
