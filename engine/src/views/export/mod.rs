//! A state graph in the formats of other programs. Each is written a state at a time.

pub(crate) mod dot;
pub(crate) mod graphml;
pub(crate) mod node_link;

use std::io;

use crate::playing::position::numeric_counters;
use crate::solving::graph::Graph;
use crate::solving::value::Value;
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
    value: Option<Value>,
    to_end: Option<usize>,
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
            value: graph.value_of(id),
            to_end: graph.to_end(id),
            dead: graph.is_dead(id),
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

/// What every format says about an edge.
struct Link {
    source: u32,
    target: u32,
    spelt: String,
    cost: Option<u32>,
    /// Only in a game with rolls.
    chance: Option<f64>,
    /// What the move is worth, and whether it is among the best, if the states have values.
    worth: Option<(Value, bool)>,
}

fn each_edge(graph: &Graph, mut write: impl FnMut(Link) -> io::Result<()>) -> io::Result<()> {
    let (game, mut index) = (&graph.stage().game, 0);
    for edges in graph.inner.links.edges.chunk_by(|a, b| a.source == b.source) {
        let source = edges[0].source;
        let (world, best) = (graph.world(source), graph.inner.best_moves(source));
        for outcomes in edges.chunk_by(|a, b| a.label == b.label) {
            let label = outcomes[0].label;
            let worth = graph.worth(source, label).map(|worth| (worth, best.contains(&label)));
            for edge in outcomes {
                write(Link {
                    source,
                    target: edge.target,
                    spelt: graph.spell(&world, label),
                    cost: game.has_costs.then_some(edge.cost),
                    chance: game.has_chance.then(|| graph.inner.chance(index)),
                    worth,
                })?;
                index += 1;
            }
        }
    }
    Ok(())
}
