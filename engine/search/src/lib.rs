//! The search of [gridwright](https://docs.rs/gridwright): fewest moves, best score, counting and
//! mapping, breadth first and on any number of threads. It knows nothing of grids. A state is a few
//! words, and a move is a number.
//!
//! Its interface may change in any release. The `gridwright` crate is the stable one.

mod crew;
pub mod graph;
mod interner;
mod jobs;
mod record;
mod setups;
mod space;
mod trail;
mod visited;
mod walker;
mod watch;
mod words;

pub use interner::Interner;
pub use jobs::{Aim, Answer, Ending, Failure, Map, Tally, count, map, solve};
pub use record::Edge;
pub use space::{
    Children, Interrupt, Offered, Plan, Setup, Space, Standing, Verdicts, Via, Worked, Worker,
};
pub use trail::Way;
pub use watch::{Limit, Monitor, Watch};
pub use words::set_bits;
