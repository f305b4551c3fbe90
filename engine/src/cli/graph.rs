//! `graph`: the report, and the exports.

use std::path::Path;

use serde_json::json;

use super::batch::{self, Answered, Job};
use super::search::histogram;
use super::{Abort, Console, Done, Exit, args, console, files, source};
use crate::text::legend::Legend;
use crate::{Board, Error, Graph, GraphFormat, Options, Result};
use gridwright_core::wording::{grouped, plural, printable};

pub(super) fn graph(arguments: &args::Graph, console: &mut Console) -> Done {
    let options = arguments.search.options().past_goal(arguments.past_goal);
    let output = arguments.output.as_deref();
    let export = output.map(|path| format(arguments, path).map(|format| (path, format)));
    let export = export.transpose().map_err(Abort::Usage)?;
    if arguments.json && export.is_none() {
        return batch::each_board(
            source::levels(&arguments.input, &arguments.search)?,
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
    let text = if arguments.json { json_line(level, &graph) } else { report(level, &graph)? };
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
        *out += &json_line(level, &graph);
        Ok(graph.limit())
    }

    fn failure(&self, level: u64, error: &Error, out: &mut String) {
        let keys = "states edges wins losses dead moves score cost shortest_solutions irreversible \
            bottlenecks hardest_moves hardest_board depths complete engine";
        *out += &batch::failure_json(level, error, keys);
    }
}

fn json_line(level: u64, graph: &Graph) -> String {
    let hardest = graph.inner.hardest();
    let line = json!({
        "states": graph.state_count(),
        "edges": graph.edge_count(),
        "wins": graph.win_count(),
        "losses": graph.loss_count(),
        "dead": graph.inner.aim.is_some().then(|| graph.dead_count()),
        "moves": graph.solution_length(),
        "score": graph.inner.best_score,
        "cost": graph.solution_cost(),
        "shortest_solutions": graph.inner.is_count_proven().then(|| graph.shortest_solutions()),
        "irreversible": graph.inner.irreversible_moves(),
        "bottlenecks": graph.inner.solution().map(|solution| graph.inner.bottlenecks(&solution)),
        "hardest_moves": hardest.and_then(|state| graph.inner.to_win(state)),
        "hardest_board": hardest.and_then(|state| graph.board_text(state).ok()),
        "depths": graph.depths(),
        "complete": graph.is_complete(),
        "engine": graph.engine().to_string(),
    });
    batch::json_line(level, line, graph.limit(), [graph.board.warnings(), graph.warnings()])
}

fn report(level: u64, graph: &Graph) -> Result<String> {
    let unit = graph.board.game().unit();
    let states = graph.state_count();
    let edges = graph.edge_count();
    let cut = match graph.limit() {
        Some(limit) => format!(", cut short by {limit}"),
        None if graph.is_complete() => String::new(),
        None => format!(", cut short at {}", plural(graph.depths().len() - 1, unit)),
    };
    let (heading, engine) = (graph.board.heading(level), graph.engine());
    let size = format!("{} and {}", plural(states, "state"), plural(edges, "edge"));
    let mut text = format!("{heading}: {size}{cut} ({engine} engine)\n");
    let share = |part: usize, whole: usize| match part {
        0 => "0".into(),
        // Rounding must not make "some" look like "none" or "all".
        _ if part * 100 < whole => format!("{} (under 1%)", grouped(part)),
        _ => format!("{} ({}%)", grouped(part), part * 100 / whole),
    };
    let (so_far, at_least) = if graph.is_complete() { ("", "") } else { (" so far", "at least ") };
    let wins = grouped(graph.win_count());
    let mut rows = Vec::new();
    match graph.inner.best_score {
        Some(score) => rows.push(("best states", format!("{wins}, with score {score}{so_far}"))),
        None if graph.inner.aim.is_some() => rows.push(("wins", format!("{wins}{so_far}"))),
        None => {}
    }
    if graph.stage().game.goal.lose.is_some() {
        rows.push(("losses", format!("{}{so_far}", grouped(graph.loss_count()))));
    }
    if graph.inner.aim.is_some() {
        rows.push(("dead states", format!("{at_least}{}", share(graph.dead_count(), states))));
    }
    rows.extend(
        graph.inner.irreversible_moves().map(|it| ("irreversible edges", share(it, edges))),
    );
    rows.extend(solution_rows(graph)?);
    let moves = graph.inner.solution_length().unwrap_or(0) as usize;
    let longest = graph.depths().len().saturating_sub(1).max(moves);
    let passed = |bound: &u32| longest > *bound as usize;
    if let Some(bound) = graph.stage().most_moves.filter(passed) {
        let note = format!("{}, which only `solve` obeys", plural(bound, unit));
        rows.push(("the rules' bound", note));
    }
    for (name, value) in rows {
        text += &format!("  {name:<20}{}\n", printable(&value));
    }
    Ok(format!("{text}\n{}{}", histogram(graph.depths()), hardest_start(graph)))
}

fn solution_rows(graph: &Graph) -> Result<Vec<(&'static str, String)>> {
    let Some(solution) = graph.inner.solution() else {
        let none = if graph.is_complete() { "none" } else { "none so far" };
        return Ok(Vec::from_iter(graph.inner.aim.is_some().then(|| ("solutions", none.into()))));
    };
    let moves = solution.way.moves.len();
    let count = grouped(graph.inner.count_shortest());
    let so_far = if graph.inner.is_count_proven() { "" } else { " so far" };
    let length = plural(moves, graph.board.game().unit());
    let mut rows = vec![match graph.inner.solution_cost() {
        cost if !graph.inner.is_solution_proven() => {
            let cost = cost.map_or(String::new(), |cost| format!("cost {cost} in "));
            ("best so far", format!("{cost}{length}; a better solution may be cut off"))
        }
        Some(cost) => ("best solutions", format!("{count}{so_far}, of cost {cost} in {length}")),
        None => ("shortest solutions", format!("{count}{so_far}, of {length}")),
    }];
    let bottlenecks = graph.inner.bottlenecks(&solution);
    let depths = bottlenecks.iter().map(|&state| graph.inner.depth(state).to_string());
    let at_least = if graph.is_complete() { "" } else { "at least " };
    rows.push(match bottlenecks.len() {
        0 => ("bottlenecks", format!("{at_least}0")),
        count => {
            let depths = abridged(depths, ", ", 8);
            ("bottlenecks", format!("{at_least}{}, at depth {depths}", grouped(count)))
        }
    });
    let lists = [
        ("setup", graph.setup(solution.states[0])),
        ("moves", graph.board.spell_moves(&solution.way)?),
    ];
    for (name, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
        rows.push((name, abridged(list.into_iter(), "; ", 12)));
    }
    Ok(rows)
}

fn abridged(items: impl ExactSizeIterator<Item = String>, gap: &str, most: usize) -> String {
    let more = items.len().saturating_sub(most);
    let shown = items.take(most).collect::<Vec<_>>().join(gap);
    if more == 0 { shown } else { format!("{shown} and {} more", grouped(more)) }
}

/// The board is not indented, so that it can be copied into a file.
fn hardest_start(graph: &Graph) -> String {
    let Some((state, moves @ 1..)) =
        graph.inner.hardest().and_then(|it| Some((it, graph.inner.to_win(it)?)))
    else {
        return String::new();
    };
    let goal = match (graph.inner.best_score, graph.solution_cost()) {
        (Some(_), _) => "the best score",
        (_, Some(_)) => "its cheapest win",
        _ => "a win",
    };
    let mut text =
        format!("\nThe hardest start is {} from {goal}", plural(moves, graph.board.game().unit()));
    let setup = graph.setup(state);
    if !setup.is_empty() {
        text += &format!(", with the setup `{}`", setup.join("; "));
    }
    let mut remark = String::new();
    let board = graph.board_text(state).unwrap_or_else(|why| {
        remark = format!("\nThat is only a picture, as {why}.");
        Legend::new(graph.stage()).rows(&graph.world(state)).join("\n")
    });
    format!("{text}:\n{board}{remark}").lines().map(|line| printable(line) + "\n").collect()
}
