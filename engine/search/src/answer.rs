//! What a search for the best solution comes to.

use crate::trail::Way;
use crate::watch::Limit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Solved,
    Unsolvable,
    NoneWithinMoves,
    Stopped(Limit),
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub ending: Ending,
    /// When stopped, the best so far.
    pub best: Option<Way>,
    pub score: Option<i64>,
    pub cost: Option<u64>,
    pub states: u64,
    /// When stopped, no solution has fewer moves than this.
    pub depth: u32,
}

impl Answer {
    /// No solution, and no state visited.
    pub fn empty(ending: Ending) -> Self {
        Self { ending, best: None, score: None, cost: None, states: 0, depth: 0 }
    }

    /// The solution, if it is proven best.
    pub fn proven(&self) -> Option<&Way> {
        if self.ending == Ending::Solved { self.best.as_ref() } else { None }
    }
}
