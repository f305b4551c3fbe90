//! GraphML, for Gephi and networkx.

use std::io::{self, Write};

use super::{each_edge, records};
use crate::solving::graph::Graph;

/// What has the attribute, its name, and its type.
const KEYS: [(&str, &str, &str); 16] = [
    ("graph", "game", "string"),
    ("graph", "title", "string"),
    ("graph", "complete", "boolean"),
    ("graph", "score", "long"),
    ("graph", "solution_cost", "long"),
    ("node", "board", "string"),
    ("node", "depth", "long"),
    ("node", "status", "string"),
    ("node", "to_win", "long"),
    ("node", "to_pay", "long"),
    ("node", "dead", "boolean"),
    ("node", "open", "boolean"),
    ("node", "counters", "string"),
    ("node", "setup", "string"),
    ("edge", "move", "string"),
    ("edge", "cost", "long"),
];

pub(crate) fn write(graph: &Graph, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">"#)?;
    for (owner, name, ty) in KEYS {
        writeln!(out, r#"<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{ty}"/>"#)?;
    }
    write!(out, r#"<graph edgedefault="directed">"#)?;
    data(out, "game", &graph.stage().game.name)?;
    data(out, "title", graph.title())?;
    data(out, "complete", graph.is_complete())?;
    graph.inner.best_score.map_or(Ok(()), |score| data(out, "score", score))?;
    graph.solution_cost().map_or(Ok(()), |cost| data(out, "solution_cost", cost))?;
    writeln!(out)?;
    for state in records(graph) {
        write!(out, r#"<node id="{}">"#, state.id)?;
        data(out, "board", state.board.join("\n"))?;
        data(out, "depth", state.depth)?;
        data(out, "status", state.status)?;
        state.to_win.map_or(Ok(()), |moves| data(out, "to_win", moves))?;
        state.to_pay.map_or(Ok(()), |cost| data(out, "to_pay", cost))?;
        data(out, "dead", state.dead)?;
        data(out, "open", state.open)?;
        data(out, "counters", state.counters_text())?;
        data(out, "setup", state.setup.join("; "))?;
        writeln!(out, "</node>")?;
    }
    each_edge(graph, |source, target, spelt, cost| {
        write!(out, r#"<edge source="{source}" target="{target}">"#)?;
        data(out, "move", spelt)?;
        cost.map_or(Ok(()), |cost| data(out, "cost", cost))?;
        writeln!(out, "</edge>")
    })?;
    writeln!(out, "</graph>\n</graphml>")
}

/// Writes an attribute, unless it is empty.
fn data(out: &mut dyn Write, key: &str, value: impl ToString) -> io::Result<()> {
    let mut text = String::new();
    for character in value.to_string().chars() {
        match character {
            '&' => text += "&amp;",
            '<' => text += "&lt;",
            '>' => text += "&gt;",
            '\t' | '\n' | '\r' => text += &format!("&#{};", character as u32),
            // XML cannot hold these in any spelling.
            '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => text.push('\u{fffd}'),
            _ => text.push(character),
        }
    }
    if text.is_empty() { Ok(()) } else { write!(out, r#"<data key="{key}">{text}</data>"#) }
}
