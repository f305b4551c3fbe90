//! The search of [gridwright](https://docs.rs/gridwright): fewest moves, least cost, best score,
//! counting and mapping, on any number of threads. It knows nothing of grids. A state is a few words,
//! and a move is a number.
//!
//! Its interface may change in any release. The `gridwright` crate is the stable one.

mod answer;
mod chart;
mod cheapest;
pub mod clock;
mod crew;
pub mod graph;
mod guide;
mod interner;
mod jobs;
pub mod memory;
mod optimal;
mod record;
mod setups;
mod space;
pub mod threads;
mod trail;
mod trial;
mod visited;
mod walker;
mod watch;
mod words;

pub use answer::{Answer, Ending};
pub use guide::is_breach;
pub use interner::{Interner, Pool};
pub use jobs::{Aim, Failure, Map, Tally, count, map, solve};
pub use optimal::Optimal;
pub use record::Edge;
pub use space::{Children, Offered, Plan, Setup, Space, Standing, Verdicts, Via, Worked, Worker};
pub use trail::Way;
pub use trial::{Pace, Trial};
pub use watch::{Lease, Limit, Monitor, Watch};
pub use words::set_bits;
