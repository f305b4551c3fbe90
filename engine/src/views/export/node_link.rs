//! Node-link JSON, as networkx and D3 read it.

use std::io::{self, Write};

use serde_json::{Map, Value, json};

use super::{Link, each_edge, records};
use crate::solving::graph::Graph;

pub(crate) fn write(graph: &Graph, out: &mut dyn Write) -> io::Result<()> {
    let has_costs = graph.stage().game.has_costs;
    let mut about = json!({
        "game": graph.stage().game.name,
        "title": graph.title(),
        "complete": graph.is_complete(),
        "score": graph.inner.best_score,
    });
    if has_costs {
        about["solution_cost"] = graph.solution_cost().into();
    }
    write!(out, r#"{{"directed":true,"multigraph":true,"graph":{about},"nodes":["#)?;
    let mut comma = "";
    for state in records(graph) {
        let counters =
            state.counters.into_iter().map(|(name, value)| (name.into(), Value::from(value)));
        let mut node = json!({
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
        if has_costs {
            node["to_pay"] = state.to_pay.into();
        }
        if graph.stage().game.needs_policy() {
            node["value"] = state.value.map(|it| it.number()).into();
            node["to_end"] = state.to_end.into();
        }
        write!(out, "{}\n{node}", std::mem::replace(&mut comma, ","))?;
    }
    write!(out, "\n],\"edges\":[")?;
    comma = "";
    each_edge(graph, |Link { source, target, spelt, cost, chance, worth }| {
        let comma = std::mem::replace(&mut comma, ",");
        let spelt = Value::from(spelt);
        let mut rest = String::from_iter(cost.map(|cost| format!(",\"cost\":{cost}")));
        rest.extend(chance.map(|chance| format!(",\"chance\":{}", Value::from(chance))));
        rest.extend(worth.map(|(worth, is_best)| {
            format!(",\"worth\":{},\"best\":{is_best}", Value::from(worth.number()))
        }));
        write!(out, "{comma}\n{{\"source\":{source},\"target\":{target},\"move\":{spelt}{rest}}}")
    })?;
    writeln!(out, "\n]}}")
}
