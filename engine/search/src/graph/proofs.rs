//! Which distances of a graph that is cut short are also those of the whole graph.

use std::cmp::Ordering;

use super::StateGraph;
use crate::answer::Aim;

impl StateGraph {
    /// [`Self::to_win`], if no missing move could lead to a better win.
    pub fn proven_to_win(&self, state: u32) -> Option<u32> {
        let moves = self.to_win(state)?;
        let price = (self.to_pay(state).unwrap_or(0), moves);
        let is_best = self.unexplored_bound(state).is_none_or(|bound| price <= bound);
        (is_best && self.are_wins_proven()).then_some(moves)
    }

    /// [`Self::to_pay`], if no missing move could lead to a better win.
    pub fn proven_to_pay(&self, state: u32) -> Option<u64> {
        self.proven_to_win(state).and(self.to_pay(state))
    }

    /// Whether the graph has a solution, and no missing move could lead to a better one.
    pub fn is_solution_proven(&self) -> bool {
        self.solution_against_unexplored().is_some_and(Ordering::is_le)
    }

    /// Whether no best solution can be missing.
    pub fn is_count_proven(&self) -> bool {
        self.tally.complete || self.solution_against_unexplored().is_some_and(Ordering::is_lt)
    }

    /// With a score, any missing state could score better than the graph's wins.
    fn are_wins_proven(&self) -> bool {
        self.tally.complete || matches!(self.aim, Some(Aim::FewestMoves | Aim::LeastCost))
    }

    /// The least cost and moves of a way from `state` that takes a missing move, if one could.
    fn unexplored_bound(&self, state: u32) -> Option<(u64, u32)> {
        let moves = self.to_open(state)? + 1;
        Some((self.cost_to_open.get(state as usize).copied().unwrap_or(0), moves))
    }

    /// How the best solution compares with the best that could be missing.
    fn solution_against_unexplored(&self) -> Option<Ordering> {
        let best = self.best_price().filter(|_| self.are_wins_proven())?;
        let bounds = self.starts().filter_map(|start| {
            let (cost, moves) = self.unexplored_bound(start)?;
            let setup_cost = self.setup_costs.get(start as usize).copied().unwrap_or(0);
            Some((cost + u64::from(setup_cost), moves))
        });
        // A limit that strikes before the first move can leave out a setup that wins for nothing.
        let lacks_setups = self.tally.limit.is_some() && self.tally.depths.len() == 1;
        let bound = bounds.chain(lacks_setups.then_some((0, 0))).min();
        Some(bound.map_or(Ordering::Less, |bound| best.cmp(&bound)))
    }
}
