//! Reads RON and formulas, keeping their spans. What a name means is left to `check`.

pub(crate) mod formula;
mod literal;
pub(crate) mod picture;
mod ron_errors;
pub mod rules;

pub use literal::{Entries, Literal, Text};
