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

// The command line is the only user of traces, scenarios and the colours of kinds.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod api;
mod check;
#[cfg(feature = "cli")]
mod cli;
mod compiled;
mod engines;
mod error;
mod game;
mod graph;
mod native;
mod reference;
mod search;
mod syntax;
mod views;

pub use api::{Board, Boards, Count, Node, Options, Outcome, Position, Rules, Solution};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as run_command_line;
pub use engines::Engine;
pub use error::{Diagnostic, Error, ErrorKind, Result};
pub use game::Status;
pub use graph::Graph;
pub use search::{Limit, Monitor};
