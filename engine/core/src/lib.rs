//! The small engine of [gridwright](https://docs.rs/gridwright): it reads and checks rules, reads
//! boards and plays moves. It needs no thread, clock, file or terminal.
//!
//! Its interface may change in any release. The `gridwright` crate is the stable one.
//!
//! ```
//! use gridwright_core::reference::Machine;
//! use gridwright_core::text::Source;
//! use gridwright_core::{Board, Rules, game::Status};
//!
//! let text = r#"Rules(
//!     format: 1, name: "walk", entities: {"hero": ()}, board: (legend: {".": "", "@": "hero"}),
//!     actions: {"step": (each: {"d": Directions}, steps: [Move(who: "hero", dir: "d")])},
//!     goal: (win: "any(hero and col == 1)"),
//! )"#;
//! let rules = Rules::check(Source::read("walk.ron", text.as_bytes())?)?;
//! let board = Board::read(&rules, "@.")?;
//! let right = board.move_space()?.decode(3);
//!
//! let mut machine = Machine::new(&board.stage, board.world());
//! assert!(machine.play(&right).is_ok());
//! assert_eq!(machine.status().ok(), Some(Status::Won));
//! # Ok::<(), gridwright_core::Error>(())
//! ```

mod board;
pub mod check;
mod error;
pub mod game;
pub mod reader;
pub mod reference;
mod rules;
pub mod semantics;
pub mod syntax;
pub mod text;
pub mod wording;

pub use board::{Board, Flaw};
pub use error::{Diagnostic, Error, ErrorKind, Remedy, Result};
pub use reader::{Origin, Sheet};
pub use rules::{Guard, Rules};
