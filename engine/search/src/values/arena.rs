//! A state graph as a game: who chooses in each state, and what each move is worth.

use std::ops::Range;

use petgraph::graph::DiGraph;

use super::{Interval, Objective};
use crate::answer::Aim;
use crate::graph::StateGraph;
use crate::record::Edge;
use crate::space::Standing;

/// A player, and the bound of an [`Interval`] that they would like to be the value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Second = 0,
    First = 1,
}

impl Side {
    pub fn other(self) -> Self {
        if self == Self::First { Self::Second } else { Self::First }
    }

    /// `value`, with the sign that makes more better for this player.
    pub fn gain(self, value: f64) -> f64 {
        if self == Self::First { value } else { -value }
    }

    pub fn better(self, a: f64, b: f64) -> f64 {
        if self == Self::First { a.max(b) } else { a.min(b) }
    }
}

/// One move: the indices of its edges, of which each outcome has one.
pub(super) type Outcomes = Range<usize>;

#[derive(Clone, Copy)]
pub(super) struct Arena<'a> {
    pub graph: &'a StateGraph,
    pub objective: Objective,
}

impl<'a> Arena<'a> {
    pub fn mover(self, state: u32) -> Side {
        if self.graph.standing(state) == Standing::Replying { Side::Second } else { Side::First }
    }

    /// A game that is over has none, even in a graph that goes on.
    pub fn moves(self, state: u32) -> impl Iterator<Item = Outcomes> + use<'a> {
        let goes_on = self.graph.standing(state).goes_on(false);
        let edges = if goes_on { self.graph.edges(state) } else { &[] };
        let mut end = self.graph.links.first_edge(state);
        edges.chunk_by(|a, b| a.label == b.label).map(move |outcomes| {
            end += outcomes.len();
            end - outcomes.len()..end
        })
    }

    pub fn is_end(self, state: u32) -> bool {
        self.moves(state).next().is_none()
    }

    pub fn edges(self, outcomes: &Outcomes) -> &'a [Edge] {
        &self.graph.links.edges[outcomes.clone()]
    }

    pub fn targets(self, outcomes: &Outcomes) -> impl Iterator<Item = u32> + use<'a> {
        self.edges(outcomes).iter().map(|edge| edge.target)
    }

    /// Each outcome with its chance.
    pub fn chances(self, outcomes: &Outcomes) -> impl Iterator<Item = (&'a Edge, f64)> + use<'a> {
        let graph = self.graph;
        outcomes.clone().map(move |index| (&graph.links.edges[index], graph.chance(index)))
    }

    pub fn counts_costs(self) -> bool {
        self.objective.aim == Aim::LeastCost
    }

    /// One bound on what a move is worth, given those of the states.
    #[inline]
    pub fn worth(self, outcomes: &Outcomes, bounds: &[Interval], side: Side) -> f64 {
        self.mean(self.chances(outcomes), bounds, side)
    }

    /// A bound on the mean value of some outcomes, less their costs, whatever was lost to rounding.
    ///
    /// Values are taken relative to the first, so the error shrinks as they draw together.
    #[inline]
    pub fn mean<'e>(
        self,
        outcomes: impl Iterator<Item = (&'e Edge, f64)>,
        bounds: &[Interval],
        side: Side,
    ) -> f64 {
        /// A chance is a sum of products of at most 16 quotients: 80 roundings of half an epsilon.
        const ROUNDINGS: f64 = 64.0;
        let (mut base, mut sum, mut size, mut roundings) = (None, 0.0, 0.0, ROUNDINGS);
        let mut extreme = side.gain(f64::NEG_INFINITY);
        for (edge, chance) in outcomes {
            let value = bounds[edge.target as usize][side as usize];
            if value == f64::NEG_INFINITY {
                return value;
            }
            let change = value - *base.get_or_insert(value);
            let cost = if self.counts_costs() { f64::from(edge.cost) } else { 0.0 };
            sum += chance * (change - cost);
            size += chance * (change.abs() + cost);
            roundings += 1.0;
            extreme = side
                .better(extreme, if side == Side::Second && cost > 0.0 { f64::MIN } else { value });
        }
        let (base, error) = (base.unwrap_or(0.0), size * roundings * f64::EPSILON);
        match side {
            _ if size == 0.0 => base,
            // Rounding outwards must not pass every outcome, or bounds on a cycle would creep for ever.
            Side::First => (base + (sum + error)).next_up().min(extreme),
            Side::Second => (base + (sum - error)).next_down().max(extreme),
        }
    }
}

/// The strongly connected components of `states`, each before those that lead to it. `successors`
/// gives only their own, and `places` is scratch space with an entry for every state.
pub(super) fn components<Next: Iterator<Item = u32>>(
    states: &[u32],
    places: &mut [u32],
    successors: impl Fn(u32) -> Next,
) -> Vec<Vec<u32>> {
    let mut graph = DiGraph::<(), ()>::with_capacity(states.len(), 0);
    states.iter().for_each(|&state| places[state as usize] = graph.add_node(()).index() as u32);
    for &state in states {
        let from = places[state as usize].into();
        successors(state).for_each(|it| _ = graph.add_edge(from, places[it as usize].into(), ()));
    }
    // Kosaraju's algorithm, as the others in petgraph recurse and would overflow the stack.
    let components = petgraph::algo::kosaraju_scc(&graph).into_iter();
    components.map(|nodes| nodes.into_iter().map(|node| states[node.index()]).collect()).collect()
}
