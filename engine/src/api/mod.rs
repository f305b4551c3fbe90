//! The public types. They are opaque, so that the rooms behind them can be rebuilt.

mod board;
mod graph;
pub(crate) mod notation;
mod options;
mod position;
mod rules;
pub(crate) mod shipped;
mod solve;
mod validate;

pub use board::{Board, Boards};
pub use graph::Node;
pub use options::Options;
pub(crate) use position::Context;
pub use position::Position;
pub use rules::Rules;
pub use solve::{Count, Outcome, Solution};
