//! Reads RON and formulas, keeping their spans. It decides no meaning.

pub(crate) mod formula;
mod literal;
pub mod rules;
mod slips;

pub use literal::{Entries, Literal, Text};
