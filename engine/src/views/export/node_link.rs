//! Node-link JSON, as networkx and D3 read it.

use std::io::{self, Write};

use serde_json::{Map, Value, json};

use super::{each_edge, records};
use crate::graph::Graph;

pub(crate) fn write(graph: &Graph, out: &mut dyn Write) -> io::Result<()> {
    let about = json!({
        "game": graph.stage().game.name,
        "title": graph.title(),
        "complete": graph.is_complete(),
        "score": graph.inner.best_score,
    });
    write!(out, r#"{{"directed":true,"multigraph":true,"graph":{about},"nodes":["#)?;
    let mut comma = "";
    for state in records(graph) {
        let counters =
            state.counters.into_iter().map(|(name, value)| (name.into(), Value::from(value)));
        let node = json!({
            "id": state.id,
            "board": state.board,
            "depth": state.depth,
            "status": state.status.to_string(),
            "to_win": state.to_win,
            "dead": state.dead,
            "open": state.open,
            "counters": counters.collect::<Map<_, _>>(),
            "setup": Some(state.setup).filter(|setup| !setup.is_empty()),
        });
        write!(out, "{}\n{node}", std::mem::replace(&mut comma, ","))?;
    }
    write!(out, "\n],\"edges\":[")?;
    comma = "";
    each_edge(graph, |source, target, spelt| {
        let comma = std::mem::replace(&mut comma, ",");
        let spelt = Value::from(spelt);
        write!(out, "{comma}\n{{\"source\":{source},\"target\":{target},\"move\":{spelt}}}")
    })?;
    writeln!(out, "\n]}}")
}
