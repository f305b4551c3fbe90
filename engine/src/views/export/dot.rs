//! DOT, which Graphviz draws with a board in each node.

use std::collections::HashSet;
use std::io::{self, Write};

use super::{Link, each_edge, records};
use crate::solving::graph::Graph;
use crate::solving::value::six_places;
use gridwright_core::game::Status;
use gridwright_core::wording::printable;

pub(crate) fn write(graph: &Graph, out: &mut dyn Write) -> io::Result<()> {
    let cut = if graph.is_complete() { "" } else { " (cut short)" };
    writeln!(out, "digraph states {{")?;
    let title = quoted(&format!("{}{cut}", graph.title()), "\\n");
    writeln!(out, "  graph [label={title}, labelloc=t, fontname=Helvetica];")?;
    writeln!(out, "  node [shape=box, style=filled, fillcolor=white, fontname=Courier];")?;
    writeln!(out, "  edge [color=gray45, fontname=Helvetica, fontsize=11];")?;
    for state in records(graph) {
        // Drawings may trim or join ordinary spaces, and a board's are cells.
        let mut label = state.board.join("\n").replace(' ', "\u{a0}") + "\n";
        for line in state.setup.iter().chain([&state.counters_text()]).filter(|it| !it.is_empty()) {
            label += &format!("{line}\n");
        }
        let players = graph.board.info().players;
        label.extend(state.value.map(|value| value.words(players, state.to_end) + "\n"));
        let is_win =
            state.to_win == Some(0) || state.value.is_some() && state.status == Status::Won;
        let look = match () {
            _ if is_win => ", fillcolor=\"#9fd4f5\", peripheries=2",
            _ if state.dead => ", fillcolor=gray88, fontcolor=gray35, color=gray60",
            _ if state.open => ", style=dashed",
            _ => "",
        };
        let start = if state.depth == 0 { ", penwidth=3" } else { "" };
        writeln!(out, "  {} [label={}{look}{start}];", state.id, quoted(&label, "\\l"))?;
    }
    let solution = graph.inner.solution().filter(|_| graph.inner.is_solution_proven());
    let solution = solution.map_or(Vec::new(), |path| path.states);
    let mut steps: HashSet<_> = solution.windows(2).map(|step| (step[0], step[1])).collect();
    each_edge(graph, |Link { source, target, spelt: mut label, cost, chance, worth }| {
        label.extend(cost.map(|cost| format!(" ({cost})")));
        label.extend(worth.map(|(worth, _)| format!(" = {}", six_places(worth.number()))));
        label.extend(chance.map(|chance| format!("\np = {}", six_places(chance))));
        let look =
            match steps.remove(&(source, target)) || worth.is_some_and(|(_, is_best)| is_best) {
                true => ", color=\"#0072b2\", penwidth=3",
                false => "",
            };
        // Only moves away from the start place the nodes, so that each row is one depth.
        let is_onward = graph.inner.depth(target) > graph.inner.depth(source);
        let back = if is_onward { "" } else { ", constraint=false" };
        writeln!(out, "  {source} -> {target} [label={}{look}{back}];", quoted(&label, "\\n"))
    })?;
    writeln!(out, "}}")
}

/// A string that Graphviz shows as `text`. It would expand escapes such as `\N`, and `&lt;`.
fn quoted(text: &str, line_end: &str) -> String {
    /// Graphviz refuses a string of over 16,384 bytes, but joins shorter ones.
    const MOST_CHARACTERS: usize = 2000;
    let lines: Vec<_> = text.split('\n').map(printable).collect();
    let mut quoted = String::from('"');
    for (character, count) in lines.join("\n").chars().zip(1..) {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '&' => quoted += "&amp;",
            '\n' => quoted += line_end,
            '\u{fffe}' | '\u{ffff}' => quoted.push('\u{fffd}'),
            _ => quoted.push(character),
        }
        if count % MOST_CHARACTERS == 0 {
            quoted += "\" + \"";
        }
    }
    quoted + "\""
}
