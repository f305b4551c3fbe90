//! `audit`.

use gridwright::text::printable;
use gridwright::{Audit, Board, Outcome, Part};
use itertools::Itertools;
use serde_json::{Value, json};

use super::{Console, Done, Exit, args, batch, console, source};

pub(super) fn audit(arguments: &args::Audit, console: &mut Console) -> Done {
    let options = console::monitored(arguments.search.options());
    let (mut exit, mut details, mut has_header) = (Exit::Answered, String::new(), arguments.json);
    // The steps that no level has used so far, and whether every level has had its say.
    let (mut unused, mut is_sure) = (None::<(String, Vec<_>)>, true);
    for source::Level { number, board } in source::levels(&arguments.input, &arguments.search)? {
        if console::interrupted() {
            (exit, is_sure) = (exit.max(Exit::Limited), false);
            break;
        }
        // Scripts still get their line for each board; a person is told once.
        if let (Ok(board), false) = (&board, arguments.json)
            && !board.info().is_puzzle()
        {
            board.audit(&options)?;
        }
        let audited =
            board.and_then(|board| Ok((console::searching(|| board.audit(&options))?, board)));
        let (audit, board) = match audited {
            Ok(audited) => audited,
            Err(why) => {
                let keys = "moves score cost solutions unique dead_share switches detours unneeded unused_steps";
                console.write(&String::from_iter(
                    arguments.json.then(|| batch::failure_json(number, &why, keys)),
                ))?;
                (exit, is_sure) = (exit.max(console.complain(&why)), false);
                continue;
            }
        };
        exit = exit.max(if audit.limit().is_some() { Exit::Limited } else { Exit::Answered });
        if !std::mem::replace(&mut has_header, true) {
            let value = if board.info().has_costs { "cost" } else { "score" };
            console.write(&row(
                ["level", "length", value, "solutions", "dead", "switches", "detours", "unneeded"]
                    .map(String::from),
                "",
            ))?;
        }
        let warnings = [board.warnings(), audit.solution().warnings()];
        batch::warn(number, warnings[1]);
        console.write(&match arguments.json {
            true => batch::json_line(number, json_of(&audit), audit.limit(), warnings),
            false => row(cells(number, &audit), board.title().unwrap_or("")),
        })?;
        console.flush()?;
        details.extend(
            audit
                .unneeded()
                .filter(|parts| !parts.is_empty())
                .map(|parts| marked(number, &board, parts)),
        );
        match audit.unused_steps() {
            Some(steps) => {
                let (_, all) = unused
                    .get_or_insert_with(|| (board.info().source.0.to_string(), steps.to_vec()));
                all.retain(|step| steps.contains(step));
            }
            None => is_sure &= audit.solution().length().is_none() && audit.limit().is_none(),
        }
    }
    if let Some((file, steps)) = unused.filter(|(_, steps)| !steps.is_empty()) {
        details += if is_sure {
            "\nNo best solution uses:\n"
        } else {
            "\nNo best solution that is known uses:\n"
        };
        details.extend(
            steps
                .iter()
                .map(|(line, name)| format!("  the `{name}` at {}:{line}\n", printable(&file))),
        );
    }
    console.write(if arguments.json { "" } else { &details })?;
    Ok(exit)
}

fn row(cells: [String; 8], title: &str) -> String {
    let widths = [5, 10, 7, 10, 7, 8, 7, 8];
    let cells = cells.iter().zip(widths).map(|(cell, width)| format!("{cell:>width$}"));
    format!("{}  {}", cells.format(" "), printable(title)).trim_end().to_string() + "\n"
}

fn cells(number: u64, audit: &Audit) -> [String; 8] {
    let solution = audit.solution();
    let missing = if audit.limit().is_some() { "unknown" } else { "-" };
    let cell = |value: Option<String>| value.unwrap_or_else(|| missing.into());
    let count = |value: Option<usize>| cell(value.map(|it| it.to_string()));
    let value =
        solution.score().map(|it| it.to_string()).or(solution.cost().map(|it| it.to_string()));
    let length = match solution.outcome() {
        Outcome::Unsolvable => "unsolvable".into(),
        Outcome::NoneWithinMoves => "none".into(),
        Outcome::Found => format!("found {}", count(solution.length())),
        _ => count(solution.length()),
    };
    [
        number.to_string(),
        length,
        value.unwrap_or_else(|| "-".into()),
        cell(audit.best_solutions().or(audit.is_unique().map(|_| "over 100")).map(String::from)),
        cell(audit.dead_share().map(|share| format!("{:.0}%", 100.0 * share))),
        count(audit.switches()),
        count(audit.detours()),
        count(audit.unneeded().map(<[Part]>::len)),
    ]
}

fn json_of(audit: &Audit) -> Value {
    let solution = audit.solution();
    let part = |part: &Part| json!({"kind": part.kind(), "cells": part.cells()});
    let step = |&(line, name): &(usize, &str)| json!({"step": name, "line": line});
    json!({
        "status": solution.outcome().to_string(),
        "moves": solution.length(),
        "score": solution.score(),
        "cost": solution.cost(),
        "solutions": audit.best_solutions(),
        "unique": audit.is_unique(),
        "dead_share": audit.dead_share(),
        "switches": audit.switches(),
        "detours": audit.detours(),
        "unneeded": audit.unneeded().map(|parts| Vec::from_iter(parts.iter().map(part))),
        "unused_steps": audit.unused_steps().map(|steps| Vec::from_iter(steps.iter().map(step))),
    })
}

/// The board, and beside it the same with a mark on each of `parts`.
fn marked(number: u64, board: &Board, parts: &[Part]) -> String {
    let rows = board.rows_with_marks(&[]);
    let width = rows.iter().map(|row| row.chars().count()).max().unwrap_or(0);
    let line = |(row, marks)| printable(&format!("  {row:width$}   {marks}")) + "\n";
    let drawing: String = rows.iter().zip(board.rows_with_marks(parts)).map(line).collect();
    let names = printable(&parts.iter().join("; "));
    format!("\n{} does not need any one of: {names}\n{drawing}", board.heading(number))
}
