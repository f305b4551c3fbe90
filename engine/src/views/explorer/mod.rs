//! The explorer: a state graph as one HTML page that needs nothing else.

mod lookahead;
mod looks;
mod pack;
pub(crate) mod picture;
mod summary;

use std::io::{self, Write};

use crate::solving::graph::Graph;

const PAGE: &str = include_str!("page/page.html");
const STYLE: &str = concat!(include_str!("page/colors.css"), include_str!("page/style.css"));
/// Each comes after those that it imports. They share one scope on the page.
const MODULES: [&str; 16] = [
    include_str!("page/data.js"),
    include_str!("page/advice.js"),
    include_str!("page/walk.js"),
    include_str!("page/words.js"),
    include_str!("page/dom.js"),
    include_str!("page/theme.js"),
    include_str!("page/slices.js"),
    include_str!("page/layers.js"),
    include_str!("page/shape.js"),
    include_str!("page/board.js"),
    include_str!("page/crowd.js"),
    include_str!("page/scene.js"),
    include_str!("page/map.js"),
    include_str!("page/setups.js"),
    include_str!("page/panel.js"),
    include_str!("page/main.js"),
];

pub(crate) fn write(graph: &Graph, out: &mut dyn Write) -> io::Result<()> {
    if graph.inner.states().is_empty() {
        return Err(io::Error::other("the graph has no state to show"));
    }
    for line in PAGE.lines() {
        match line.trim() {
            "<!-- style -->" => writeln!(out, "<style>\n{STYLE}</style>")?,
            "<!-- scripts -->" => write_scripts(graph, out)?,
            _ => writeln!(out, "{line}")?,
        }
    }
    Ok(())
}

fn write_scripts(graph: &Graph, out: &mut dyn Write) -> io::Result<()> {
    // With no `<` in it, no text can end the element or open a comment.
    let data = pack::pack(graph).to_string().replace('<', "\\u003c");
    writeln!(out, "<script id=\"data\" type=\"application/json\">{data}</script>")?;
    writeln!(out, "<script type=\"module\">")?;
    let lines = MODULES.iter().flat_map(|module| module.lines());
    for line in lines.filter(|line| !line.starts_with("import ")) {
        writeln!(out, "{line}")?;
    }
    writeln!(out, "</script>")
}
