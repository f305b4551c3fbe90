//! Reads rule files, scenarios, formulas and boards, keeping their spans. It decides no meaning.

pub(crate) mod board;
mod decode;
pub(crate) mod formula;
mod literal;
pub(crate) mod rules;
pub(crate) mod scenario;
mod slips;
mod source;

pub(crate) use literal::{Entries, Literal, Text};
pub(crate) use source::{Source, Span};
