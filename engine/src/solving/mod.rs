//! Searches, their results, and the replay of a solution on the fastest engine.

mod answer;
pub(crate) mod best_play;
mod conflict;
pub(crate) mod failure;
mod fast_forward;
pub(crate) mod graph;
mod growth;
mod letters;
pub(crate) mod replay;
pub(crate) mod sampling;
pub(crate) mod solve;
pub(crate) mod value;
mod variants;
mod warnings;
