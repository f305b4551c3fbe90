//! Searches, their results, and the replay of a solution on the fastest engine.

mod answer;
mod conflict;
pub(crate) mod failure;
mod fast_forward;
pub(crate) mod graph;
mod growth;
mod letters;
pub(crate) mod replay;
pub(crate) mod solve;
mod variants;
mod warnings;
