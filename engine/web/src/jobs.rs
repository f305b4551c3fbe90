//! Work that searches, and may take long.

use std::time::Duration;

use gridwright::text::plural;
use gridwright::{
    Audit, Board, Finding, GraphFormat, Measure, Monitor, Options, Part, Play, Scenario, Solution,
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::failure::{Failure, LEVELS, Reply, clipped};
use crate::play::Line;
use crate::subject::{Subject, read_rules};

#[derive(Deserialize)]
pub struct Limits {
    seconds: u64,
    megabytes: usize,
    states: Option<u64>,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Job {
    Solve {
        subject: Subject,
        #[serde(default)]
        any: bool,
    },
    /// The way on from where `line` ends.
    Hint {
        subject: Subject,
        line: Line,
    },
    /// The score at the end of `line`, beside the best.
    Judge {
        subject: Subject,
        line: Line,
    },
    Audit {
        subject: Subject,
    },
    Generate {
        subject: Subject,
        wish: Wish,
    },
    Graph {
        subject: Subject,
    },
    Test {
        rules: String,
        levels: String,
        bless: bool,
    },
}

#[derive(Deserialize)]
pub struct Wish {
    vary: String,
    shortest: usize,
    longest: Option<usize>,
    unique: bool,
    prefer: String,
    seed: u64,
}

pub fn run(job: &Job, limits: &Limits, monitor: &Monitor) -> Reply {
    let options = &Options::new()
        .threads(1)
        .timeout(Duration::from_secs(limits.seconds))
        .max_memory(limits.megabytes << 20)
        .monitor(monitor.clone());
    let options = &limits.states.into_iter().fold(options.clone(), Options::max_states);
    match job {
        Job::Solve { subject, any } => match subject.board()? {
            board if !board.info().has_goal() => Ok(Value::Null),
            board => Ok(describe_solution(&board, &board.solve(&options.clone().any(*any))?, None)),
        },
        Job::Hint { subject, line } => match line.follow(subject)? {
            (_, Some(stopped)) => Err(stopped.into()),
            (play, None) => {
                let hint = play.remainder().quick_hint(options)?;
                Ok(describe_solution(play.board(), &hint, Some(&play)))
            }
        },
        Job::Judge { subject, line } => {
            let (play, _) = line.follow(subject)?;
            Ok(json!(play.judge_score(Some(&subject.board()?.solve(options)?))))
        }
        Job::Audit { subject } => Ok(describe_audit(&subject.board()?.audit(options)?)),
        Job::Generate { subject, wish } => generate(&subject.board()?, wish, options),
        Job::Graph { subject } => graph(&subject.board()?, options),
        Job::Test { rules, levels, bless } => test(rules, levels, *bless, options),
    }
}

fn describe_solution(board: &Board, ended: &Solution, play: Option<&Play>) -> Value {
    let solution = ended.best_found().unwrap_or(ended);
    json!({
        "outcome": solution.outcome().to_string(),
        "verdict": solution.verdict(),
        "step": play.and_then(|play| play.step_toward(solution)),
        "limit": ended.limit().map(|limit| limit.key()),
        "isPuzzle": board.info().is_puzzle(),
        "bestMove": solution.best_move(),
        "line": {
            "setup": solution.setup(),
            "moves": solution.moves(),
            "played": solution.length().unwrap_or(solution.moves().len()),
        },
    })
}

fn describe_audit(audit: &Audit) -> Value {
    let part = |part: &Part| json!({"kind": part.kind(), "cells": part.cells()});
    let step = |&(line, name): &(usize, &str)| json!({"name": name, "line": line});
    json!({
        "verdict": audit.solution().verdict(),
        "isSolved": audit.solution().length().is_some(),
        "solutions": audit.best_solutions().or(audit.is_unique().map(|_| "many")).map(clipped),
        "deadShare": audit.dead_share(),
        "switches": audit.switches(),
        "detours": audit.detours(),
        "unneeded": audit.unneeded().map(|parts| Vec::from_iter(parts.iter().map(part))),
        "unusedSteps": audit.unused_steps().map(|steps| Vec::from_iter(steps.iter().map(step))),
        "limit": audit.limit().map(|limit| limit.to_string()),
    })
}

/// One level, so that a page can show each as it comes.
fn generate(template: &Board, wish: &Wish, options: &Options) -> Reply {
    let length = wish.shortest..=wish.longest.unwrap_or(usize::MAX);
    let mut generator =
        template.generator().count(1).length(length).unique(wish.unique).seed(wish.seed);
    if !["", "all"].contains(&wish.vary.trim()) {
        generator = generator.vary(&wish.vary);
    }
    let measures = [
        ("dead", Measure::Dead),
        ("switches", Measure::Switches),
        ("detours", Measure::Detours),
        ("effort", Measure::Effort),
    ];
    if let Some((_, measure)) = measures.into_iter().find(|(name, _)| *name == wish.prefer) {
        generator = generator.prefer(measure);
    }
    let levels = generator.run(options)?;
    let Some(board) = levels.boards().first() else {
        return Ok(json!({"shortfall": levels.shortfall().map(clipped)}));
    };
    let figures =
        board.title().and_then(|title| title.split_once(", ")).map(|(_, figures)| figures);
    let picture = board.picture()?;
    Ok(
        json!({"level": {"board": board.text_in_scenario()?, "figures": figures, "picture": picture}}),
    )
}

fn graph(board: &Board, options: &Options) -> Reply {
    // What is too large to draw once is too large for the explorer.
    board.picture()?;
    let graph = board.graph(options)?;
    let mut page = Vec::new();
    graph.export(GraphFormat::Html, &mut page).map_err(|why| Failure(why.to_string()))?;
    let cut = graph.limit().map_or(String::new(), |limit| format!(", cut short by {limit}"));
    Ok(
        json!({"page": String::from_utf8_lossy(&page), "summary": plural(graph.state_count(), "state") + &cut}),
    )
}

fn test(rules: &str, levels: &str, bless: bool, options: &Options) -> Reply {
    const MOST_SHOWN: usize = 2000;
    let scenario = Scenario::parse(LEVELS, levels, read_rules(rules)?)?;
    let mut findings = Vec::new();
    let report = |finding: Finding| {
        let verdict = format!("{:?}", finding.verdict()).to_lowercase();
        findings.push(json!({"verdict": verdict, "text": clipped(&finding.to_string())}));
    };
    let blessed = match bless {
        true => scenario.bless(options, report)?,
        false => scenario.test(options, report).map(|()| None)?,
    };
    let failed = findings.iter().filter(|it| it["verdict"] == "failed").count();
    findings.truncate(MOST_SHOWN);
    Ok(json!({"findings": findings, "failed": failed, "blessed": blessed}))
}
