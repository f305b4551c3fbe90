//! The ways from the starts to the wins.

use std::collections::VecDeque;

use num_bigint::BigUint;

use super::StateGraph;
use crate::record::Edge;
use crate::trail::Way;

/// A way from a start to a win.
pub struct Path {
    /// One more than the moves.
    pub states: Vec<u32>,
    pub way: Way,
}

impl StateGraph {
    /// The fewest moves from a start to a win.
    pub fn solution_length(&self) -> Option<u32> {
        self.starts().filter_map(|start| self.to_win(start)).min()
    }

    fn starts_of_length(&self, moves: u32) -> impl Iterator<Item = u32> {
        self.starts().filter(move |&start| self.to_win(start) == Some(moves))
    }

    /// The moves from `state` to one that is `left` moves from a win.
    fn edges_nearer(&self, state: u32, left: u32) -> impl Iterator<Item = &Edge> {
        self.edges(state).iter().filter(move |edge| self.to_win(edge.target) == Some(left))
    }

    /// The first of the shortest solutions.
    pub fn solution(&self) -> Option<Path> {
        let moves = self.solution_length()?;
        let mut state = self.starts_of_length(moves).next()?;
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
            self.starts_of_length(moves).map(|start| (start, 1u32.into())).collect();
        for left in (0..moves).rev() {
            for (state, count) in std::mem::take(&mut ways) {
                for edge in self.edges_nearer(state, left) {
                    *ways.entry(edge.target).or_default() += &count;
                }
            }
        }
        ways.values().sum()
    }

    /// The states, other than its ends, of `solution` that every solution of any length passes
    /// through: those that no detour from an earlier state gets past.
    pub fn bottlenecks(&self, solution: &Path) -> Vec<u32> {
        const UNSEEN: u32 = 0;
        let path = &solution.states;
        // A state's place on the path. A state that is off it and seen counts as the start.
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
