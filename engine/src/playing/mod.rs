//! A game in progress, on the reference engine.

pub(crate) mod formula;
mod growth;
mod numbering;
mod packing;
pub(crate) mod play;
pub(crate) mod position;
pub(crate) mod trace;
