//! Finds the boards in files as people keep them: among titles, notes and rulers, in run lengths, or
//! after a damaged board. Every guess about a file's text is made here. The core reads each board.
//!
//! Its interface may change in any release. The `gridwright` crate is the stable one.

mod bare;
mod boards;
mod finder;
mod headed;
mod likeness;
mod prose;
mod recovery;
mod row_or_title;
mod run_length;
mod runs;
mod titles;
mod xml;

pub use boards::Boards;
pub use runs::{Misfit, Runs};
