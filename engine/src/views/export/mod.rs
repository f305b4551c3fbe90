//! A state graph in the formats of other programs. Each is written a state at a time.

pub(crate) mod dot;
pub(crate) mod graphml;
pub(crate) mod node_link;

use std::io;

use crate::playing::position::numeric_counters;
use crate::solving::graph::Graph;
use crate::text::legend::Legend;
use gridwright_core::game::Status;

/// What every format says about a state.
struct Record<'a> {
    id: u32,
    board: Vec<String>,
    /// The counters, which tell apart states that have one board.
    counters: Vec<(&'a str, i64)>,
    /// Empty, but for the starts of a game with a setup.
    setup: Vec<String>,
    depth: u32,
    status: Status,
    to_win: Option<u32>,
    to_pay: Option<u64>,
    dead: bool,
    open: bool,
}

fn records(graph: &Graph) -> impl Iterator<Item = Record<'_>> {
    let mut legend = Legend::new(graph.stage());
    graph.inner.states().map(move |id| {
        let world = graph.world(id);
        Record {
            id,
            board: legend.rows(&world),
            counters: numeric_counters(&graph.stage().game, &world),
            setup: graph.setup(id),
            depth: graph.inner.depth(id),
            status: graph.status(id),
            to_win: graph.inner.proven_to_win(id),
            to_pay: graph.inner.proven_to_pay(id),
            dead: graph.inner.is_dead(id),
            open: graph.inner.is_open(id),
        }
    })
}

impl Record<'_> {
    fn counters_text(&self) -> String {
        let counters = self.counters.iter().map(|(name, value)| format!("{name} = {value}"));
        counters.collect::<Vec<_>>().join(", ")
    }
}

/// Shows `write` the source, the target, the move and any cost of every edge.
fn each_edge(
    graph: &Graph,
    mut write: impl FnMut(u32, u32, &str, Option<u32>) -> io::Result<()>,
) -> io::Result<()> {
    for edges in graph.inner.links.edges.chunk_by(|a, b| a.source == b.source) {
        let world = graph.world(edges[0].source);
        for edge in edges {
            let cost = graph.stage().game.has_costs.then_some(edge.cost);
            write(edge.source, edge.target, &graph.spell(&world, edge.label), cost)?;
        }
    }
    Ok(())
}
