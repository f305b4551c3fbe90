//! Describe a grid game in a page of rules; play it, solve it optimally and map its state graph.
//!
//! Load [`Rules`], read a [`Board`], and then solve it, count its states or step through it:
//!
//! ```
//! use gridwright::{Options, Outcome, Rules, Status};
//!
//! let rules = Rules::shipped("marble-escape")?;
//! let board = rules.board("3 6\n######\n#R.OB#\n######")?;
//! let solution = board.solve(&Options::new())?;
//! assert_eq!(solution.outcome(), Outcome::Solved);
//! assert_eq!(solution.moves(), ["right"]);
//!
//! let mut position = board.start()?;
//! position.apply("right")?;
//! assert_eq!(position.status(), Status::Won);
//! # Ok::<(), gridwright::Error>(())
//! ```
//!
//! A [`Play`] adds undo, hints and moves that are built from key presses. A [`Draft`] is a board
//! that a program edits. A [`Scenario`] tests rules against expected results, and a [`Graph`] maps
//! every state. An [`Environment`] shows a game to a learning agent.
//!
//! The `cli` feature, which is the default, builds the command, on this API alone. It includes `views`,
//! which draws boards, exports graphs and edits scenarios, and `recording`, which makes GIFs.

#![warn(missing_docs)]

mod design;
#[cfg(feature = "views")]
pub mod editing;
mod environments;
mod error;
mod loading;
mod options;
mod playing;
mod scenarios;
mod solving;
pub mod text;
#[cfg(feature = "views")]
mod views;

pub use design::{Audit, Generator, Levels, Measure, Part};
pub use environments::{Environment, Episode, Labels, Plane, StateSpace, Successors, Truth, View};
pub use error::{Error, Result};
pub use gridwright_core::game::Status;
pub use gridwright_core::{Diagnostic, ErrorKind, Remedy};
/// Gives the time to searches in a browser, where WebAssembly has no clock.
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub use gridwright_search::clock::lend as set_clock;
pub use gridwright_search::{Limit, Monitor};
pub use gridwright_solve::Engine;
pub use loading::board::{Board, Boards, GameInfo};
pub use loading::draft::Draft;
pub use loading::entity::{Entity, FieldValue};
pub use loading::rules::Rules;
pub use options::Options;
pub use playing::formula::Formula;
pub use playing::play::{Asking, Input, Play, Prompt, Refusal};
pub use playing::position::Position;
pub use playing::trace::{Shots, Trace};
pub use scenarios::{Difference, Finding, Scenario, Verdict};
pub use solving::graph::{Edge, Graph, Node};
pub use solving::replay::{Frame, Replay, Script};
pub use solving::sampling::{Mean, Sample};
pub use solving::solve::{Count, Outcome, Solution};
#[cfg(feature = "recording")]
pub use views::recording::Recording;
#[cfg(feature = "views")]
pub use views::{GraphFormat, glyphs::Glyph};
