//! What a search for the best solution comes to.

use crate::monitor::Limit;
use crate::trail::Way;

/// Which solution is best.
#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    FewestMoves,
    LeastCost,
    LeastScore,
    MostScore,
}

impl Aim {
    /// Maps scores so that the best is the least.
    pub fn rank(self, score: i64) -> i64 {
        if self == Self::MostScore { !score } else { score }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Solved,
    Unsolvable,
    NoneWithinMoves,
    Stopped(Limit),
}

/// A solution, which may not be the best.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub way: Way,
    pub score: Option<i64>,
    pub cost: Option<u64>,
}

impl Found {
    /// The better solution has the lesser rank.
    pub fn rank(&self, aim: Aim) -> impl Ord + use<> {
        (self.score.map(|score| aim.rank(score)), self.cost, self.way.moves.len())
    }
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

    pub fn found(&self) -> Option<Found> {
        Some(Found { way: self.best.clone()?, score: self.score, cost: self.cost })
    }

    pub fn set_found(&mut self, Found { way, score, cost }: Found) {
        (self.best, self.score, self.cost) = (Some(way), score, cost);
    }
}
