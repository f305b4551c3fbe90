//! The search of [gridwright](https://docs.rs/gridwright): fewest moves, least cost, best score,
//! the value of a game of chance or for two, counting and mapping, on any number of threads. It knows
//! nothing of grids. A state is a few words, and a move is a number.
//!
//! Its interface may change in any release. The `gridwright` crate is the stable one.

mod answer;
mod chart;
mod cheapest;
pub mod clock;
mod crew;
pub mod find;
pub mod graph;
mod guide;
mod interner;
mod jobs;
mod known;
pub mod memory;
mod monitor;
mod optimal;
mod pausing;
mod record;
pub mod schedule;
mod setups;
mod slice;
mod space;
pub mod threads;
mod trail;
pub mod values;
mod visited;
mod walker;
mod watch;
mod words;

pub use answer::{Aim, Answer, Ending, Found};
pub use guide::is_breach;
pub use interner::{Interner, Pool};
pub use jobs::{Failure, Map, Partial, Tally, count, map, solve};
pub use known::{DeadBits, Known};
pub use monitor::{Limit, Monitor};
pub use optimal::Optimal;
pub use pausing::finish;
pub use record::Edge;
pub use setups::Setups;
pub use space::{
    Children, Estimate, Finding, Offered, Options, Plan, Space, Standing, Verdicts, Via, Worked,
    Worker,
};
pub use trail::{Setup, Way};
pub use watch::{Lease, Progress, Watch};
pub use words::set_bits;
