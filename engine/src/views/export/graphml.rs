//! GraphML, for Gephi and networkx.

use std::io::{self, Write};

use super::{Link, each_edge, records};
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

/// Those that only a game with rolls or two players has.
const KEYS_OF_VALUES: [(&str, &str, &str); 5] = [
    ("node", "value", "double"),
    ("node", "to_end", "long"),
    ("edge", "chance", "double"),
    ("edge", "worth", "double"),
    ("edge", "best", "boolean"),
];

pub(crate) fn write(graph: &Graph, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">"#)?;
    let more = KEYS_OF_VALUES.into_iter().filter(|_| graph.stage().game.needs_policy());
    for (owner, name, ty) in KEYS.into_iter().chain(more) {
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
        state.value.map_or(Ok(()), |value| number(out, "value", value.number()))?;
        state.to_end.map_or(Ok(()), |moves| data(out, "to_end", moves))?;
        data(out, "dead", state.dead)?;
        data(out, "open", state.open)?;
        data(out, "counters", state.counters_text())?;
        data(out, "setup", state.setup.join("; "))?;
        writeln!(out, "</node>")?;
    }
    each_edge(graph, |Link { source, target, spelt, cost, chance, worth }| {
        write!(out, r#"<edge source="{source}" target="{target}">"#)?;
        data(out, "move", spelt)?;
        cost.map_or(Ok(()), |cost| data(out, "cost", cost))?;
        chance.map_or(Ok(()), |chance| number(out, "chance", chance))?;
        if let Some((worth, is_best)) = worth {
            number(out, "worth", worth.number())?;
            data(out, "best", is_best)?;
        }
        writeln!(out, "</edge>")
    })?;
    writeln!(out, "</graph>\n</graphml>")
}

/// Readers differ in how they spell infinity, so it is left out.
fn number(out: &mut dyn Write, key: &str, value: f64) -> io::Result<()> {
    if value.is_finite() { data(out, key, value) } else { Ok(()) }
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
