//! `graph`: the report, and the exports.

use std::path::Path;

use gridwright::text::printable;
use gridwright::{Board, Error, Graph, GraphFormat, Options, Result};
use serde_json::json;

use super::batch::{self, Answered, Job};
use super::{Abort, Console, Done, Exit, args, console, files, source};

pub(super) fn graph(arguments: &args::Graph, console: &mut Console) -> Done {
    let options = arguments.search.options().past_goal(arguments.past_goal);
    let output = arguments.output.as_deref();
    let export = output.map(|path| format(arguments, path).map(|format| (path, format)));
    let export = export.transpose().map_err(Abort::Usage)?;
    if arguments.json && export.is_none() {
        return batch::each_board(
            source::levels_to_map(&arguments.input, &arguments.search)?,
            arguments,
            options,
            console,
        );
    }
    let file = output.filter(|path| !files::is_standard_output(path));
    let (level, board) = source::one_level(&arguments.input, &arguments.search, file, console)?;
    let graph = console::searching(|| board.graph(&console::monitored(options)))?;
    batch::warn(level, graph.warnings());
    let exit = if graph.limit().is_some() { Exit::Limited } else { Exit::Answered };
    if let Some((_, format)) = export.filter(|_| file.is_none()) {
        graph.export(format, console.stream())?;
        if let Some(limit) = graph.limit() {
            console.remark(&format!("note: the graph is cut short by {limit}"));
        }
        return Ok(exit);
    }
    let text = if arguments.json {
        json_line(level, &board, &graph)
    } else {
        format!("{}: {}", board.heading(level), graph.report()?)
    };
    console.write(&text)?;
    console.flush()?;
    if let Some((path, format)) = export {
        files::replace(path, &|out| graph.export(format, out))?;
        console.remark(&format!("wrote {}", printable(&path.to_string_lossy())));
    }
    Ok(exit)
}

/// The format to write to `path`. It is settled before the search, which may be long.
fn format(arguments: &args::Graph, path: &Path) -> Result<GraphFormat> {
    let extension = path.extension().unwrap_or_default();
    let named = args::FORMATS.into_iter().find(|(it, _)| extension.eq_ignore_ascii_case(it));
    if files::is_standard_output(path) {
        if arguments.json {
            return Err(Error::request("`--json` and `-o -` both write to standard output")
                .help("for the graph itself as JSON, use `--format json`"));
        }
        let missing = || Error::request("`-o -` needs `--format` html, dot, graphml or json");
        return arguments.format.or(named.map(|(_, format)| format)).ok_or_else(missing);
    }
    arguments.format.or(named.map(|(_, format)| format)).ok_or_else(|| {
        Error::request(format!("cannot tell the format of `{}`", path.display()))
            .help("end its name in .html, .dot, .graphml or .json, or add `--format`")
    })
}

impl Job for args::Graph {
    fn answer(&self, level: u64, board: &Board, options: &Options, out: &mut String) -> Answered {
        let graph = board.graph(options)?;
        batch::warn(level, graph.warnings());
        *out += &json_line(level, board, &graph);
        Ok(graph.limit())
    }

    fn failure(&self, level: u64, error: &Error, out: &mut String) {
        let keys = "states edges wins losses dead moves value score cost shortest_solutions irreversible \
            bottlenecks hardest_moves hardest_board depths complete engine";
        *out += &batch::failure_json(level, error, keys);
    }
}

fn json_line(level: u64, board: &Board, graph: &Graph) -> String {
    batch::json_line(
        level,
        json!(graph.figures()),
        graph.limit(),
        [board.warnings(), graph.warnings()],
    )
}
