//! The edges of a graph in flat arrays, forwards and backwards.

use std::ops::Range;

use petgraph::Direction;
use petgraph::visit::{
    GraphBase, IntoNeighbors, IntoNeighborsDirected, IntoNodeIdentifiers, NodeFiltered, Visitable,
};

use crate::record::Edge;

/// The distance to what cannot be reached.
pub(super) const FAR: u32 = u32::MAX;

/// petgraph's own flat graph, `Csr`, cannot hold two moves that join the same states.
pub struct Links {
    /// Sorted by source, and where each state's begin.
    pub edges: Vec<Edge>,
    first_edges: Vec<usize>,
    /// The source of each edge, sorted by target, and where each state's begin.
    sources: Vec<u32>,
    first_sources: Vec<usize>,
}

/// For each state, and one more, how many of `owners` are no greater.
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

    /// In canonical order.
    pub fn leaving(&self, state: u32) -> &[Edge] {
        &self.edges[self.first_edges[state as usize]..self.first_edges[state as usize + 1]]
    }

    fn sources(&self, state: u32) -> &[u32] {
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

    /// How many edges join two strongly connected components.
    pub(super) fn between_components(&self, starts: usize) -> usize {
        if self.edges.iter().all(|edge| edge.source < edge.target) {
            return self.edges.len();
        }
        // A lone start reaches every state, so its component is those that can return to it. That
        // is often most of the graph, and quicker to find than by a search in depth.
        let to_start = self.distances_to(if starts == 1 { vec![0] } else { Vec::new() });
        let others = NodeFiltered::from_fn(self, |state| to_start[state as usize] == FAR);
        let mut components = vec![0; to_start.len()];
        // Kosaraju's algorithm, as petgraph's others recurse and would overflow the stack.
        for (members, component) in petgraph::algo::kosaraju_scc(&others).into_iter().zip(1u32..) {
            members.into_iter().for_each(|state| components[state as usize] = component);
        }
        let component = |state: u32| components[state as usize];
        self.edges.iter().filter(|edge| component(edge.source) != component(edge.target)).count()
    }
}

/// The states at the far ends of some edges.
#[derive(Clone, Debug)]
pub struct Neighbours<'a> {
    leaving: std::slice::Iter<'a, Edge>,
    sources: std::slice::Iter<'a, u32>,
}

impl Iterator for Neighbours<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        self.leaving.next().map(|edge| edge.target).or_else(|| self.sources.next().copied())
    }
}

impl GraphBase for Links {
    type NodeId = u32;
    type EdgeId = usize;
}

impl Visitable for Links {
    type Map = fixedbitset::FixedBitSet;

    fn visit_map(&self) -> Self::Map {
        Self::Map::with_capacity(self.states().len())
    }

    fn reset_map(&self, map: &mut Self::Map) {
        *map = self.visit_map();
    }
}

impl IntoNodeIdentifiers for &Links {
    type NodeIdentifiers = Range<u32>;

    fn node_identifiers(self) -> Range<u32> {
        self.states()
    }
}

impl<'a> IntoNeighbors for &'a Links {
    type Neighbors = Neighbours<'a>;

    fn neighbors(self, state: u32) -> Neighbours<'a> {
        self.neighbors_directed(state, Direction::Outgoing)
    }
}

impl<'a> IntoNeighborsDirected for &'a Links {
    type NeighborsDirected = Neighbours<'a>;

    fn neighbors_directed(self, state: u32, direction: Direction) -> Neighbours<'a> {
        let (leaving, sources) = match direction {
            Direction::Outgoing => (self.leaving(state), &[][..]),
            Direction::Incoming => (&[][..], self.sources(state)),
        };
        Neighbours { leaving: leaving.iter(), sources: sources.iter() }
    }
}
