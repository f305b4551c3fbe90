//! All the best solutions of a graph that have a given length.
//!
//! Under a bound on moves, a state's cheapest way to a win may be too long. So this keeps, for each
//! number of moves left, the states that can win more cheaply with so many than with fewer
//! (Bellman and Ford's method). Every state of a best solution is among those.

use foldhash::HashMap;
use num_bigint::BigUint;

use crate::graph::StateGraph;
use crate::record::Edge;
use crate::space::Worked;
use crate::trail::Way;
use crate::watch::{Lease, Watch};

/// With its share of a table that is about to grow.
const ENTRY_BYTES: usize = 64;

pub struct Optimal<'a> {
    graph: &'a StateGraph,
    watch: &'a Watch,
    length: u32,
    /// The least cost of a win, by state and by the moves that it takes.
    costs: HashMap<(u32, u32), u64>,
    _lease: Lease<'a>,
}

impl<'a> Optimal<'a> {
    /// `graph` has every state within `length` moves, and no shorter solution is as good.
    pub fn new(graph: &'a StateGraph, length: u32, watch: &'a Watch) -> Worked<Self> {
        let key_bytes = graph.states().next().map_or(0, |state| size_of_val(graph.key(state)));
        let graph_bytes = graph.states().len() * (48 + key_bytes) + graph.links.edges.len() * 20;
        let mut lease = watch.lease(graph_bytes)?;
        let mut least = vec![u64::MAX; graph.states().len()];
        let mut costs = HashMap::default();
        let mut candidates =
            Vec::from_iter(graph.states().filter(|&it| graph.to_win(it) == Some(0)));
        for left in 0..=length {
            let mut earlier = Vec::new();
            for state in candidates {
                watch.check()?;
                let through =
                    |edge: &Edge| Some(costs.get(&(edge.target, left - 1))? + u64::from(edge.cost));
                let cost = match left {
                    0 => 0,
                    _ => graph.edges(state).iter().filter_map(through).min().unwrap_or(u64::MAX),
                };
                if cost < least[state as usize] && graph.depth(state) <= length - left {
                    least[state as usize] = cost;
                    lease.resize(graph_bytes + costs.len() * ENTRY_BYTES)?;
                    costs.insert((state, left), cost);
                    earlier.extend_from_slice(graph.links.sources(state));
                }
            }
            earlier.sort_unstable();
            earlier.dedup();
            candidates = earlier;
        }
        Ok(Self { graph, watch, length, costs, _lease: lease })
    }

    /// In the order of their setups.
    pub fn starts(&self) -> Vec<u32> {
        let cost = |start: u32| {
            let setup = u64::from(self.graph.setup_costs[start as usize]);
            Some(self.costs.get(&(start, self.length))? + setup)
        };
        let best = self.graph.starts().filter_map(cost).min();
        let is_best = |&start: &u32| best.is_some() && cost(start) == best;
        let mut starts = Vec::from_iter(self.graph.starts().filter(is_best));
        starts.sort_by_key(|&start| &self.graph.setups[start as usize]);
        starts
    }

    /// The moves that stay on a best solution, from a `state` on one that has so many moves `left`.
    fn onward(&self, state: u32, left: u32) -> impl DoubleEndedIterator<Item = &Edge> {
        let own = self.costs.get(&(state, left)).copied();
        self.graph.edges(state).iter().filter(move |edge| {
            self.costs.get(&(edge.target, left - 1)).map(|it| it + u64::from(edge.cost)) == own
        })
    }

    /// How many there are, in decimal.
    pub fn count(&self) -> Worked<String> {
        let mut ways: HashMap<u32, BigUint> =
            self.starts().into_iter().map(|start| (start, 1u32.into())).collect();
        for left in (1..=self.length).rev() {
            for (state, count) in std::mem::take(&mut ways) {
                self.watch.check()?;
                for edge in self.onward(state, left) {
                    *ways.entry(edge.target).or_default() += &count;
                }
            }
        }
        Ok(ways.values().sum::<BigUint>().to_string())
    }

    /// Every move that is on any of them.
    pub fn edges(&self) -> impl Iterator<Item = &Edge> {
        let (mut layer, mut left) = (self.starts(), self.length);
        let next_layer = move || {
            let states = std::mem::take(&mut layer).into_iter().filter(|_| left > 0);
            let edges = Vec::from_iter(states.flat_map(|state| self.onward(state, left)));
            left = left.checked_sub(1)?;
            layer.extend(edges.iter().map(|edge| edge.target));
            layer.sort_unstable();
            layer.dedup();
            Some(edges)
        };
        std::iter::from_fn(next_layer).flatten()
    }

    /// In canonical order.
    pub fn ways(&self) -> impl Iterator<Item = Way> {
        self.starts().into_iter().flat_map(move |start| {
            let mut way = Way::from(self.graph.setups[start as usize].clone());
            // Each state with the moves before its last, and the label of that.
            let mut open = vec![(start, 0, None)];
            std::iter::from_fn(move || {
                loop {
                    let (state, earlier, label) = open.pop()?;
                    way.moves.truncate(earlier);
                    way.moves.extend(label);
                    let played = way.moves.len();
                    if played == self.length as usize {
                        return Some(way.clone());
                    }
                    let onward = self.onward(state, self.length - played as u32).rev();
                    open.extend(onward.map(|edge| (edge.target, played, Some(edge.label))));
                }
            })
        })
    }
}
