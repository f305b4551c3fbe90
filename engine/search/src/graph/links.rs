//! The edges of a graph in flat arrays, forwards and backwards.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;

use crate::record::Edge;

/// The distance to what cannot be reached.
pub(super) const FAR: u32 = u32::MAX;

/// petgraph's own flat graph, `Csr`, cannot hold two moves that join the same states.
pub struct Links {
    /// Sorted by source.
    pub edges: Vec<Edge>,
    /// Where each state's `edges` begin.
    first_edges: Vec<usize>,
    /// The source of each edge, sorted by target.
    sources: Vec<u32>,
    /// Where each state's `sources` begin.
    first_sources: Vec<usize>,
}

/// For each number from 0 to `states`, how many of `owners` are no greater than it.
fn running_counts(states: usize, owners: impl Iterator<Item = u32>) -> Vec<usize> {
    let mut counts = vec![0; states + 1];
    let mut sum = 0;
    owners.for_each(|owner| counts[owner as usize] += 1);
    for count in &mut counts {
        sum += *count;
        *count = sum;
    }
    counts
}

impl Links {
    pub(super) fn new(states: usize, edges: Vec<Edge>) -> Self {
        let first_edges = running_counts(states, edges.iter().map(|edge| edge.source + 1));
        let mut first_sources = running_counts(states, edges.iter().map(|edge| edge.target));
        let mut sources = vec![0; edges.len()];
        for edge in edges.iter().rev() {
            let first = &mut first_sources[edge.target as usize];
            *first -= 1;
            sources[*first] = edge.source;
        }
        Self { edges, first_edges, sources, first_sources }
    }

    pub fn states(&self) -> Range<u32> {
        0..self.first_edges.len() as u32 - 1
    }

    /// The edges from `state`, in canonical order.
    pub fn leaving(&self, state: u32) -> &[Edge] {
        &self.edges[self.first_edges[state as usize]..self.first_edges[state as usize + 1]]
    }

    /// The index of the first of them.
    pub fn first_edge(&self, state: u32) -> usize {
        self.first_edges[state as usize]
    }

    /// The states with a move to this one, in order.
    pub fn sources(&self, state: u32) -> &[u32] {
        &self.sources[self.first_sources[state as usize]..self.first_sources[state as usize + 1]]
    }

    /// The fewest moves from each state to one of `goals`, or [`FAR`].
    pub(super) fn distances_to(&self, goals: Vec<u32>) -> Vec<u32> {
        let mut distances = vec![FAR; self.states().len()];
        goals.iter().for_each(|&goal| distances[goal as usize] = 0);
        let mut queue = std::collections::VecDeque::from(goals);
        while let Some(state) = queue.pop_front() {
            let farther = distances[state as usize] + 1;
            for &source in self.sources(state) {
                if distances[source as usize] == FAR {
                    distances[source as usize] = farther;
                    queue.push_back(source);
                }
            }
        }
        distances
    }

    /// The least cost from each state to one of `goals`, and the fewest moves at that cost, or [`FAR`].
    pub(super) fn prices_to(&self, goals: Vec<u32>) -> (Vec<u64>, Vec<u32>) {
        let mut prices = vec![(u64::MAX, FAR); self.states().len()];
        goals.iter().for_each(|&goal| prices[goal as usize] = (0, 0));
        let mut queue: BinaryHeap<_> =
            goals.into_iter().map(|goal| Reverse(((0, 0), goal))).collect();
        while let Some(Reverse(((cost, moves), state))) = queue.pop() {
            let sources =
                self.sources(state).iter().filter(|_| prices[state as usize] == (cost, moves));
            let edges = sources.flat_map(|&source| self.leaving(source));
            for edge in edges.filter(|edge| edge.target == state).collect::<Vec<_>>() {
                let price = (cost + u64::from(edge.cost), moves + 1);
                if price < prices[edge.source as usize] {
                    prices[edge.source as usize] = price;
                    queue.push(Reverse((price, edge.source)));
                }
            }
        }
        prices.into_iter().unzip()
    }

    /// How many edges join two strongly connected components.
    pub(super) fn between_components(&self) -> usize {
        if self.edges.iter().all(|edge| edge.source < edge.target) {
            return self.edges.len();
        }
        let groups = self.reversible_groups();
        let ends =
            self.edges.iter().map(|it| (groups[it.source as usize], groups[it.target as usize]));
        let joins = DiGraph::<(), ()>::from_edges(ends.filter(|(from, to)| from != to));
        let mut components = vec![0; joins.node_count()];
        // Kosaraju's algorithm, as the others in petgraph recurse and would overflow the stack.
        for (members, component) in petgraph::algo::kosaraju_scc(&joins).into_iter().zip(0u32..) {
            members.into_iter().for_each(|group| components[group.index()] = component);
        }
        let component = |group: NodeIndex| components[group.index()];
        joins
            .raw_edges()
            .iter()
            .filter(|it| component(it.source()) != component(it.target()))
            .count()
    }

    /// Numbers the groups of states that are joined by moves which one move undoes. In most games
    /// there are far fewer groups than states.
    fn reversible_groups(&self) -> Vec<u32> {
        let mut sets = UnionFind::new(self.states().len());
        for &Edge { source, target, .. } in &self.edges {
            if target < source && self.sources(source).binary_search(&target).is_ok() {
                sets.union(target, source);
            }
        }
        let roots = sets.into_labeling();
        let mut numbers = vec![0; roots.len()];
        let own = self.states().filter(|&state| roots[state as usize] == state);
        own.zip(0..).for_each(|(root, number)| numbers[root as usize] = number);
        roots.into_iter().map(|root| numbers[root as usize]).collect()
    }
}
