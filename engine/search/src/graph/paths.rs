//! The ways from the starts to the wins.

use std::collections::VecDeque;

use num_bigint::BigUint;

use super::StateGraph;
use crate::record::Edge;
use crate::trail::Way;

/// A way from a start to a win.
pub struct Path {
    /// The start, and the state after each move.
    pub states: Vec<u32>,
    pub way: Way,
}

impl StateGraph {
    /// The cost, with the setup's, and the moves of the best solution from a start.
    pub fn price_from(&self, start: u32) -> Option<(u64, u32)> {
        let cost =
            self.to_pay(start).map_or(0, |cost| cost + u64::from(self.setup_costs[start as usize]));
        Some((cost, self.to_win(start)?))
    }

    pub(super) fn best_price(&self) -> Option<(u64, u32)> {
        self.starts().filter_map(|start| self.price_from(start)).min()
    }

    /// The moves of the best solution.
    pub fn solution_length(&self) -> Option<u32> {
        self.best_price().map(|(_, moves)| moves)
    }

    pub fn solution_cost(&self) -> Option<u64> {
        self.best_price().filter(|_| !self.to_pay.is_empty()).map(|(cost, _)| cost)
    }

    fn best_starts(&self) -> impl Iterator<Item = u32> {
        let best = self.best_price();
        self.starts().filter(move |&start| self.price_from(start) == best)
    }

    /// The best moves from `state`, which lead to a state that is `left` moves from a win.
    fn edges_nearer(&self, state: u32, left: u32) -> impl Iterator<Item = &Edge> {
        self.edges(state).iter().filter(move |edge| {
            let cost = self.to_pay(edge.target).map(|cost| cost + u64::from(edge.cost));
            self.to_win(edge.target) == Some(left) && cost == self.to_pay(state)
        })
    }

    /// The first of the shortest solutions.
    pub fn solution(&self) -> Option<Path> {
        let moves = self.solution_length()?;
        let mut state = self.best_starts().min_by_key(|&start| &self.setups[start as usize])?;
        let mut path =
            Path { states: vec![state], way: self.setups[state as usize].clone().into() };
        for left in (0..moves).rev() {
            let edge = self.edges_nearer(state, left).next()?;
            state = edge.target;
            path.states.push(state);
            path.way.moves.push(edge.label);
        }
        Some(path)
    }

    /// How many shortest solutions there are. Only the states on them are visited.
    pub fn count_shortest(&self) -> BigUint {
        let Some(moves) = self.solution_length() else { return BigUint::ZERO };
        let mut ways: foldhash::HashMap<u32, BigUint> =
            self.best_starts().map(|start| (start, 1u32.into())).collect();
        for left in (0..moves).rev() {
            for (state, count) in std::mem::take(&mut ways) {
                for edge in self.edges_nearer(state, left) {
                    *ways.entry(edge.target).or_default() += &count;
                }
            }
        }
        ways.values().sum()
    }

    /// The inner states of `solution` that every solution of any length passes through. A state is
    /// one if no detour from an earlier state gets past it.
    pub fn bottlenecks(&self, solution: &Path) -> Vec<u32> {
        const UNSEEN: u32 = 0;
        let path = &solution.states;
        // Each state's place on the path, from 1. A visited state off the path counts as the start.
        let mut places = vec![UNSEEN; self.states().len()];
        path.iter().zip(1..).for_each(|(&state, place)| places[state as usize] = place);
        self.starts().for_each(|start| places[start as usize] = 1);
        let mut queue: VecDeque<u32> = self.starts().collect();
        let mut found = Vec::new();
        let mut farthest = 1;
        for (&next, place) in path.iter().zip(1..).take(path.len() - 1).skip(1) {
            while let Some(state) = queue.pop_front() {
                let may_end = self.to_win(state) == Some(0) || self.is_open(state);
                if may_end || farthest as usize == path.len() {
                    return found;
                }
                for &Edge { target, .. } in self.edges(state) {
                    if places[target as usize] == UNSEEN {
                        places[target as usize] = 1;
                        queue.push_back(target);
                    }
                    farthest = farthest.max(places[target as usize]);
                }
            }
            found.extend((farthest == place).then_some(next));
            queue.push_back(next);
        }
        found
    }
}
