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

#[path = "solving/answer.rs"]
mod answer;
#[path = "loading/board.rs"]
mod board;
#[path = "loading/board_file.rs"]
mod board_file;
#[cfg(feature = "cli")]
mod cli;
mod design;
#[path = "loading/draft.rs"]
mod draft;
#[path = "loading/entity.rs"]
mod entity;
mod environment;
mod error;
#[path = "solving/failure.rs"]
mod failure;
#[path = "playing/fast_forward.rs"]
mod fast_forward;
#[path = "solving/graph/mod.rs"]
mod graph;
#[cfg(feature = "views")]
#[doc(hidden)]
pub mod inside;
#[path = "text/legend.rs"]
mod legend;
#[path = "text/letters.rs"]
mod letters;
#[path = "text/notation.rs"]
mod notation;
mod options;
#[path = "loading/packing.rs"]
mod packing;
#[path = "playing/plane.rs"]
mod plane;
#[path = "playing/play/mod.rs"]
mod play;
#[path = "playing/position.rs"]
mod position;
#[path = "loading/rules.rs"]
mod rules;
mod scenario;
#[cfg(feature = "views")]
#[path = "views/scene.rs"]
mod scene;
#[path = "solving/script.rs"]
mod script;
#[path = "loading/shipped.rs"]
mod shipped;
#[path = "solving/solve.rs"]
mod solve;
#[path = "playing/trace/mod.rs"]
mod trace;
#[path = "solving/variants.rs"]
mod variants;
#[cfg(feature = "views")]
mod views;
#[path = "text/walls.rs"]
mod walls;
#[path = "solving/warnings.rs"]
mod warnings;

pub use board::{Board, Boards};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as run_command_line;
pub use design::{Audit, Generator, Levels, Measure, Part};
pub use draft::Draft;
pub use entity::{Entity, FieldValue};
pub use environment::{Environment, Episode, Plane, Truth};
pub use error::{Error, Result};
pub use graph::{Edge, Graph, Node};
pub use gridwright_core::game::Status;
pub use gridwright_core::{Diagnostic, ErrorKind};
pub use gridwright_search::{Limit, Monitor};
pub use gridwright_solve::Engine;
pub use options::Options;
pub use play::{Asking, Input, Play, Refusal};
pub use position::Position;
pub use rules::Rules;
pub use scenario::{Finding, Scenario, Verdict};
pub use solve::{Count, Outcome, Solution};
pub use trace::Trace;
#[cfg(feature = "views")]
pub use views::GraphFormat;
