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
    /// There is a solution, which need not be the best.
    Found,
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
    /// Its score, its cost, or else its moves.
    pub fn value(&self) -> i64 {
        self.score.or(self.cost.map(|cost| cost as i64)).unwrap_or(self.way.moves.len() as i64)
    }

    /// The better solution has the lesser rank, and of two as good, the first in canonical order.
    pub fn rank(&self, aim: Aim) -> impl Ord {
        let Way { setup, moves } = &self.way;
        (self.score.map(|score| aim.rank(score)), self.cost, moves.len(), setup, moves)
    }
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub ending: Ending,
    /// Unless it is solved, the best so far.
    pub best: Option<Way>,
    pub score: Option<i64>,
    pub cost: Option<u64>,
    pub states: u64,
    /// Unless it is solved, no solution has fewer moves than this.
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

    /// The solution, if that is what was asked for.
    pub fn accepted(&self) -> Option<&Way> {
        self.best.as_ref().filter(|_| matches!(self.ending, Ending::Solved | Ending::Found))
    }

    pub fn found(&self) -> Option<Found> {
        Some(Found { way: self.best.clone()?, score: self.score, cost: self.cost })
    }

    pub fn set_found(&mut self, Found { way, score, cost }: Found) {
        (self.best, self.score, self.cost) = (Some(way), score, cost);
    }
}
