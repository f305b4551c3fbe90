//! Answers many boards, side by side where they are small, and prints them in order.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use gridwright::{Board, Diagnostic, Error, ErrorKind, Limit, Options, Result};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::advice::advised;
use super::console::{self, Console};
use super::source::{Level, Levels};
use super::{Done, Exit};

/// The limit that cut an answer short, if one did.
pub(super) type Answered = Result<Option<Limit>>;

/// A command that has something to say about each board.
pub(super) trait Job: Sync {
    /// Writes the answer to `out`.
    fn answer(&self, level: u64, board: &Board, options: &Options, out: &mut String) -> Answered;

    /// Writes what stands for the answer of a board that has none.
    fn failure(&self, level: u64, error: &Error, out: &mut String);
}

/// The answers to consecutive boards.
#[derive(Default)]
struct Answers {
    text: String,
    /// Errors, with where in the text each belongs.
    errors: Vec<(usize, Error)>,
    limited: bool,
    /// How many boards are answered. The next, if there is one, is too large to share the machine.
    count: usize,
}

pub(super) fn each_board(
    mut levels: Levels,
    job: &dyn Job,
    options: Options,
    console: &mut Console,
) -> Done {
    const MOST_CELLS: usize = 1 << 18;
    let options = console::monitored(options);
    let threads = options.thread_count();
    let mut exit = Exit::Answered;
    let mut size = threads;
    let mut chunk: Vec<Level> = Vec::new();
    while !console::interrupted() {
        chunk.clear();
        let mut cells = 0;
        for level in levels.by_ref() {
            cells += level.board.as_ref().map_or(1, |it| it.size().0 * it.size().1);
            chunk.push(level);
            if chunk.len() >= size || cells >= MOST_CELLS {
                break;
            }
        }
        if chunk.is_empty() {
            return Ok(exit);
        }
        let began = Instant::now();
        exit = exit.max(answer_chunk(&chunk, job, &options, console)?);
        // Chunks grow while they are quick, and slow ones are shown at once.
        if began.elapsed() < Duration::from_millis(20) {
            size = (size * 2).min(if threads > 1 { 4096 } else { 256 });
        } else {
            size = (size / 2).max(4 * threads - 3);
            console.flush()?;
        }
    }
    Ok(exit.max(Exit::Limited))
}

fn answer_chunk(chunk: &[Level], job: &dyn Job, options: &Options, console: &mut Console) -> Done {
    let threads = options.thread_count();
    let alone =
        |levels: &[Level]| console::searching(|| answer_in_turn(levels, job, options, false));
    if threads == 1 || chunk.len() == 1 || !options.start_pool() {
        return print(alone(chunk), console);
    }
    // Once, as it asks the system how much memory is free.
    static SMALL: OnceLock<Options> = OnceLock::new();
    let small = SMALL.get_or_init(|| options.side_by_side());
    let share = chunk.len().div_ceil(8 * threads);
    let shared: Vec<_> = console::searching(|| {
        chunk.par_chunks(share).map(|levels| answer_in_turn(levels, job, small, true)).collect()
    });
    let mut exit = Exit::Answered;
    for (levels, answers) in chunk.chunks(share).zip(shared) {
        let rest = &levels[answers.count..];
        exit = exit.max(print(answers, console)?);
        for level in rest {
            exit = exit.max(print(alone(std::slice::from_ref(level)), console)?);
            console.flush()?;
        }
    }
    Ok(exit)
}

/// If the boards share the machine, `options` are tighter than the user's, so it returns at the first
/// board that they stop.
fn answer_in_turn(levels: &[Level], job: &dyn Job, options: &Options, is_shared: bool) -> Answers {
    let mut answers = Answers::default();
    for Level { number, board } in levels {
        let before = answers.text.len();
        let board = board.as_ref().map_err(Error::clone);
        let answered =
            board.and_then(|board| job.answer(*number, board, options, &mut answers.text));
        let limit = answered.as_ref().map_or_else(Error::limit, |&limit| limit);
        let needs_more =
            is_shared && matches!(limit, Some(Limit::States | Limit::Memory | Limit::Time));
        if needs_more || answered.is_err() {
            answers.text.truncate(before);
        }
        match answered {
            _ if needs_more => break,
            Ok(limit) => answers.limited |= limit.is_some(),
            Err(error) => {
                let mut error = advised(&error);
                // The way to a fault is of use only on the right board.
                if error.kind() == ErrorKind::Fault && *number > 1 {
                    error = error.help(format!("that is with `--level {number}`"));
                }
                job.failure(*number, &error, &mut answers.text);
                answers.errors.push((before, error));
            }
        }
        answers.count += 1;
    }
    answers
}

fn print(answers: Answers, console: &mut Console) -> Done {
    let mut exit = if answers.limited { Exit::Limited } else { Exit::Answered };
    let mut written = 0;
    for (at, error) in &answers.errors {
        console.write(&answers.text[std::mem::replace(&mut written, *at)..*at])?;
        exit = exit.max(console.complain(error));
    }
    console.write(&answers.text[written..])?;
    Ok(exit)
}

/// The JSON line of a board, with the keys that every command has. The `warnings` are those of
/// the board as it was read, and those that came later.
pub(super) fn json_line(
    level: u64,
    own: Value,
    limit: Option<Limit>,
    warnings: [&[Diagnostic]; 2],
) -> String {
    let mut line = json!({"level": level, "status": null});
    for (key, value) in own.as_object().into_iter().flatten() {
        line[key] = value.clone();
    }
    line["error"] = own["error"].clone();
    line["limit"] = limit.map(Limit::key).into();
    line["warnings"] = warnings.into_iter().flatten().map(Diagnostic::to_string).collect();
    format!("{line}\n")
}

/// Tells on standard error what the rules have warned of in the play on a board.
pub(super) fn warn(level: u64, warnings: &[Diagnostic]) {
    warnings.iter().for_each(|it| console::warn(&it.clone().within(&format!("level {level}"))));
}

/// The JSON line of a board that has no answer. `keys` are those of one that has.
pub(super) fn failure_json(level: u64, error: &Error, keys: &str) -> String {
    let limit = error.limit();
    let mut own = json!({"status": if limit.is_some() { "unknown" } else { "error" }});
    keys.split_whitespace().for_each(|key| own[key] = Value::Null);
    own["error"] = advised(error).to_string().into();
    json_line(level, own, limit, [&[], &[]])
}
