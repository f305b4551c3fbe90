//! A game in progress, on the reference engine.

mod growth;
pub(crate) mod play;
pub(crate) mod position;
pub(crate) mod trace;
