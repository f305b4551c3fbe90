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
//! The `cli` feature, which is the default, builds the command. It includes `views`, which draws boards
//! and exports graphs.

#![warn(missing_docs)]

#[cfg(feature = "cli")]
mod cli;
mod design;
mod environments;
mod error;
#[cfg(feature = "views")]
#[doc(hidden)]
pub mod inside;
mod loading;
mod options;
mod playing;
mod scenarios;
mod solving;
mod text;
#[cfg(feature = "views")]
mod views;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as run_command_line;
pub use design::{Audit, Generator, Levels, Measure, Part};
pub use environments::{Environment, Episode, Plane, Truth};
pub use error::{Error, Result};
pub use gridwright_core::game::Status;
pub use gridwright_core::{Diagnostic, ErrorKind};
pub use gridwright_search::{Limit, Monitor};
pub use gridwright_solve::Engine;
pub use loading::board::{Board, Boards};
pub use loading::draft::Draft;
pub use loading::entity::{Entity, FieldValue};
pub use loading::rules::Rules;
pub use options::Options;
pub use playing::play::{Asking, Input, Play, Refusal};
pub use playing::position::Position;
pub use playing::trace::Trace;
pub use scenarios::{Finding, Scenario, Verdict};
pub use solving::graph::{Edge, Graph, Node};
pub use solving::solve::{Count, Outcome, Solution};
#[cfg(feature = "views")]
pub use views::GraphFormat;
