//! The traits by which petgraph's algorithms read a graph.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use petgraph::visit::{
    Data, EdgeCount, EdgeRef, GraphBase, GraphProp, IntoEdgeReferences, IntoEdges, IntoNeighbors,
    IntoNeighborsDirected, IntoNodeIdentifiers, NodeCompactIndexable, NodeCount, NodeIndexable,
    Visitable,
};
use petgraph::{Directed, Direction};

use super::Graph;
use crate::solving::value::Value;

/// A move of a [`Graph`], as petgraph sees it. Its weight is the move's
/// [number](crate::Position::move_count), and its id is its source with that number, which the outcomes
/// of one move share.
#[derive(Clone, Copy)]
pub struct Edge<'a> {
    graph: &'a Graph,
    inner: &'a gridwright_search::Edge,
}

impl Edge<'_> {
    /// The move, in the letters of its source's [rows](crate::Node::rows).
    pub fn text(&self) -> String {
        self.graph.spell(&self.graph.world(self.inner.source), self.inner.label)
    }

    /// What the move costs: 0 in rules without a `Pay`.
    pub fn cost(&self) -> u64 {
        self.inner.cost.into()
    }

    /// The chance that the move leads here: 1 unless it rolls.
    pub fn chance(&self) -> f64 {
        let (graph, source) = (&self.graph.inner, self.inner.source);
        let index = graph.edges(source).iter().position(|it| std::ptr::eq(it, self.inner));
        graph.chance(graph.links.first_edge(source) + index.unwrap_or(0))
    }

    /// What best play makes of the move, over all its outcomes, in the terms of [`Graph::value`].
    pub fn worth(&self) -> Option<f64> {
        self.graph.worth(self.inner.source, self.inner.label).map(Value::number)
    }
}

impl std::fmt::Debug for Edge<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.inner.fmt(out)
    }
}

impl EdgeRef for Edge<'_> {
    type NodeId = u32;
    type EdgeId = (u32, u32);
    type Weight = u32;

    fn source(&self) -> u32 {
        self.inner.source
    }

    fn target(&self) -> u32 {
        self.inner.target
    }

    fn weight(&self) -> &u32 {
        &self.inner.label
    }

    fn id(&self) -> (u32, u32) {
        (self.inner.source, self.inner.label)
    }
}

pub struct Edges<'a> {
    graph: &'a Graph,
    rest: std::slice::Iter<'a, gridwright_search::Edge>,
}

impl<'a> Iterator for Edges<'a> {
    type Item = Edge<'a>;

    fn next(&mut self) -> Option<Edge<'a>> {
        self.rest.next().map(|inner| Edge { graph: self.graph, inner })
    }
}

/// The states at the far ends of some edges.
#[derive(Clone, Debug)]
pub struct Neighbours<'a> {
    leaving: std::slice::Iter<'a, gridwright_search::Edge>,
    sources: std::slice::Iter<'a, u32>,
}

impl Iterator for Neighbours<'_> {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.leaving.next().map(|edge| edge.target).or_else(|| self.sources.next().copied())
    }
}

impl GraphBase for Graph {
    type NodeId = u32;
    type EdgeId = (u32, u32);
}

impl GraphProp for Graph {
    type EdgeType = Directed;
}

impl Data for Graph {
    type NodeWeight = ();
    type EdgeWeight = u32;
}

impl NodeCount for Graph {
    fn node_count(&self) -> usize {
        self.state_count()
    }
}

impl EdgeCount for Graph {
    fn edge_count(&self) -> usize {
        self.inner.links.edges.len()
    }
}

impl NodeIndexable for Graph {
    fn node_bound(&self) -> usize {
        self.state_count()
    }

    fn to_index(&self, state: u32) -> usize {
        state as usize
    }

    fn from_index(&self, index: usize) -> u32 {
        index as u32
    }
}

impl NodeCompactIndexable for Graph {}

impl Visitable for Graph {
    type Map = FixedBitSet;

    fn visit_map(&self) -> Self::Map {
        FixedBitSet::with_capacity(self.state_count())
    }

    fn reset_map(&self, map: &mut Self::Map) {
        *map = self.visit_map();
    }
}

impl IntoNodeIdentifiers for &Graph {
    type NodeIdentifiers = Range<u32>;

    fn node_identifiers(self) -> Range<u32> {
        self.inner.states()
    }
}

impl<'a> IntoNeighbors for &'a Graph {
    type Neighbors = Neighbours<'a>;

    fn neighbors(self, state: u32) -> Neighbours<'a> {
        self.neighbors_directed(state, Direction::Outgoing)
    }
}

impl<'a> IntoNeighborsDirected for &'a Graph {
    type NeighborsDirected = Neighbours<'a>;

    fn neighbors_directed(self, state: u32, direction: Direction) -> Neighbours<'a> {
        let (leaving, sources) = match direction {
            Direction::Outgoing => (self.inner.links.leaving(state), &[][..]),
            Direction::Incoming => (&[][..], self.inner.links.sources(state)),
        };
        Neighbours { leaving: leaving.iter(), sources: sources.iter() }
    }
}

impl<'a> IntoEdgeReferences for &'a Graph {
    type EdgeRef = Edge<'a>;
    type EdgeReferences = Edges<'a>;

    fn edge_references(self) -> Edges<'a> {
        Edges { graph: self, rest: self.inner.links.edges.iter() }
    }
}

impl<'a> IntoEdges for &'a Graph {
    type Edges = Edges<'a>;

    fn edges(self, state: u32) -> Edges<'a> {
        Edges { graph: self, rest: self.inner.edges(state).iter() }
    }
}
