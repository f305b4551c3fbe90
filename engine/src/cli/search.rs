//! `solve` and `count`.

use std::fmt::Write;

use serde_json::json;

use super::batch::{self, Job};
use super::{Console, Done, args, source};
use crate::error::{grouped, plural, printable};
use crate::search::Ending;
use crate::{Board, Error, Limit, Options, Result, Solution};

pub(super) fn solve(arguments: &args::Solve, console: &mut Console) -> Done {
    let mut levels = source::levels(&arguments.input)?.peekable();
    let options = arguments.search.options();
    // Scripts still get their line for each board; a person is told once.
    if let Some(Ok(board)) = levels.peek().map(|level| &level.board)
        && board.aim().is_none()
        && !(arguments.json || arguments.answer)
    {
        board.answer(None, &options)?;
    }
    batch::each_board(Box::new(levels), arguments, options, console)
}

pub(super) fn count(arguments: &args::Count, console: &mut Console) -> Done {
    let options = arguments.search.options().past_goal(arguments.past_goal);
    batch::each_board(source::levels(&arguments.input)?, arguments, options, console)
}

impl Job for args::Solve {
    fn answer(
        &self,
        level: u64,
        board: &Board,
        options: &Options,
        out: &mut String,
    ) -> Result<Option<Limit>> {
        if self.answer {
            return judge_answer(board, options, out);
        }
        let solution = board.solve(options)?;
        if self.json {
            let solved = |list| solution.length().map(|_| list);
            let line = json!({
                "status": solution.outcome().to_string(),
                "moves": solution.length(),
                "score": solution.score(),
                "setup": solved(solution.setup()),
                "solution": solved(solution.moves()),
                "states": solution.states(),
                "engine": solution.engine().to_string(),
                "at_least": solution.at_least(),
            });
            *out += &batch::json_line(level, line, solution.limit());
            return Ok(solution.limit());
        }
        let effort =
            format!("{}, {} engine", plural(solution.states(), "state"), solution.engine());
        *out += &format!(
            "{}: {} ({effort})\n",
            heading(level, board),
            verdict(board, &solution, options)
        );
        for (label, list) in [("setup", solution.setup()), ("moves", solution.moves())] {
            if !list.is_empty() {
                *out += &format!("  {label}: {}\n", printable(&list.join("; ")));
            }
        }
        Ok(solution.limit())
    }

    fn failure(&self, level: u64, error: &Error, out: &mut String) {
        if self.json {
            *out += &batch::failure_json(
                level,
                error,
                "moves score setup solution states engine at_least",
            );
        } else if self.answer {
            *out += "error\n";
        }
    }
}

fn judge_answer(board: &Board, options: &Options, out: &mut String) -> Result<Option<Limit>> {
    let (answer, _) = board.answer(None, options)?;
    match (answer.ending, answer.best) {
        (Ending::Stopped(limit), _) => {
            *out += "unknown\n";
            return Ok(Some(limit));
        }
        (_, Some(best)) => drop(writeln!(out, "{}", best.score.unwrap_or(best.moves.len() as i64))),
        (_, None) => *out += "-1\n",
    }
    Ok(None)
}

/// `Level 2 (Its title)`.
pub(super) fn heading(level: u64, board: &Board) -> String {
    match board.title().filter(|title| title.parse::<u64>().is_err()) {
        Some(title) => {
            format!("Level {level} ({})", printable(&title.chars().take(60).collect::<String>()))
        }
        None => format!("Level {level}"),
    }
}

/// What a search found, in words.
pub(super) fn verdict(board: &Board, solution: &Solution, options: &Options) -> String {
    let unit = if board.stage.game.is_simulation() { "turn" } else { "move" };
    let best = solution.answer.best.as_ref().map(|best| match best.score {
        Some(score) => format!("score {score} in {}", plural(best.moves.len(), unit)),
        None => format!("solved in {}", plural(best.moves.len(), unit)),
    });
    match (solution.answer.ending, best) {
        (Ending::Stopped(limit), Some(best)) => {
            format!("unknown, stopped by {limit}; the best so far is {best}")
        }
        (Ending::Stopped(limit), None) if solution.answer.depth > 0 => {
            format!(
                "unknown, stopped by {limit}; any solution takes at least {}",
                plural(solution.answer.depth, unit)
            )
        }
        (Ending::Stopped(limit), None) => format!("unknown, stopped by {limit}"),
        (_, Some(best)) => best,
        (Ending::NoneWithinMoves, _) => {
            format!("no solution within {}", plural(board.move_bound(options).unwrap_or(0), unit))
        }
        _ => "unsolvable".into(),
    }
}

impl Job for args::Count {
    fn answer(
        &self,
        level: u64,
        board: &Board,
        options: &Options,
        out: &mut String,
    ) -> Result<Option<Limit>> {
        let count = board.count(options)?;
        if self.json {
            let line = json!({
                "states": count.states(),
                "depths": count.depths(),
                "complete": count.is_complete(),
                "engine": count.engine().to_string(),
            });
            *out += &batch::json_line(level, line, count.limit());
            return Ok(count.limit());
        }
        let states = plural(count.states(), "state");
        let extent = match count.limit() {
            Some(limit) => format!("at least {states}, stopped by {limit}"),
            None if count.is_complete() => states,
            None => format!("{states} within {}", plural(count.depths().len() - 1, "move")),
        };
        *out += &format!(
            "{}: {extent} ({} engine)\n{}",
            heading(level, board),
            count.engine(),
            histogram(count.depths())
        );
        Ok(count.limit())
    }

    fn failure(&self, level: u64, error: &Error, out: &mut String) {
        if self.json {
            *out += &batch::failure_json(level, error, "states depths complete engine");
        }
    }
}

/// States by depth, as bars. Many depths share a bar.
pub(super) fn histogram(depths: &[u64]) -> String {
    const MOST_BARS: usize = 40;
    const LONGEST_BAR: u64 = 50;
    let step = depths.len().div_ceil(MOST_BARS).max(1);
    let bars = depths.chunks(step).zip((0..).step_by(step)).map(|(counts, first)| {
        let label = if counts.len() == 1 {
            first.to_string()
        } else {
            format!("{first}-{}", first + counts.len() - 1)
        };
        (label, counts.iter().sum::<u64>())
    });
    let bars: Vec<_> = bars.collect();
    let most = bars.iter().map(|bar| bar.1).max().unwrap_or(0);
    let labels = bars.iter().map(|bar| bar.0.len()).fold(5, usize::max);
    let counts = grouped(most).len().max(6);
    let mut text = format!("  {:>labels$}  {:>counts$}\n", "depth", "states");
    for (label, count) in bars {
        let bar = "█".repeat((count * LONGEST_BAR).div_ceil(most.max(LONGEST_BAR)) as usize);
        text += &format!("  {label:>labels$}  {:>counts$}  {bar}\n", grouped(count));
    }
    text
}
