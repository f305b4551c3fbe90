//! `run`.

use anstyle::{AnsiColor, Style};
use serde_json::{Map, Value, json};

use super::batch::{self, Answered, Job};
use super::paint::{self, Line};
use super::probe::{self, Probe};
use super::{Abort, Console, Done, Exit, args, console, files, source};
use crate::solving::script::{Script, View, Wish};
use crate::views::film::Film;
use crate::{Board, Error, Options, Position, Result, Solution, Status, Trace};
use gridwright_core::game::{Store, Type};
use gridwright_core::wording::{joined, plural};
use gridwright_search::Watch;

/// Past this many cells, a board is too large to follow move by move.
const MOST_CELLS_SHOWN: usize = 100 * 100;

/// A position with the trace that led to it, or with that of a move from it that failed.
struct Frame<'a> {
    position: &'a Position,
    /// The move as it is spelt; `None` for the setup.
    spelt: Option<&'a str>,
    trace: &'a Trace,
    failed: bool,
}

pub(super) fn run(arguments: &args::Run, console: &mut Console) -> Done {
    if arguments.json {
        let levels = source::levels(&arguments.input, &arguments.search)?;
        return batch::each_board(levels, arguments, arguments.search.options(), console);
    }
    let (level, board) = source::one_level(
        &arguments.input,
        &arguments.search,
        arguments.output.as_deref(),
        console,
    )?;
    let options = console::monitored(arguments.search.options()).started();
    let board = console::searching(|| at_full_size(board, arguments.wish(), &options));
    let game = board.game();
    let probes = arguments.show.iter().map(|formula| Probe::new(game, formula));
    let probes = probes.collect::<Result<Vec<_>>>()?;
    let unrecorded = |why| Error::io("cannot record the game", &why);
    let film = arguments.output.as_ref().map(|_| Film::new(board.stage()));
    let mut film = film.transpose().map_err(unrecorded)?;
    let script = console::searching(|| Script::new(&board, arguments.wish(), &options))?;
    console.line(Style::new().bold(), &format!("{}: {}", game.name, board.heading(level)))?;
    if !game.about.is_empty() {
        console.line(Style::new().dimmed(), &game.about)?;
    }
    let shown =
        board.stage().geometry.cells() <= MOST_CELLS_SHOWN || arguments.trace || !probes.is_empty();
    let end = if shown || film.is_some() {
        let watch = script.options.watch();
        play_through(&board, &script, &watch, &mut |frame| {
            if let Some(film) = &mut film
                && !frame.failed
            {
                watch.afford(film.bytes()).map_err(|it| Error::stopped("the recording", it))?;
                film.add(frame.position, &frame.trace.events).map_err(unrecorded)?;
            }
            if shown { show(&frame, arguments, &probes, &watch, console) } else { Ok(()) }
        })?
    } else {
        console::searching(|| script.finish())?
    };
    if !shown {
        let (rows, cols) = board.size();
        console.write(&format!(
            "\nThe board has {rows} by {cols} cells, so only the end is told; `--json` prints it.\n"
        ))?;
    }
    console.write("\n")?;
    if let Some((film, path)) = film.zip(arguments.output.as_ref()) {
        let bytes = film.finish().map_err(unrecorded)?;
        files::replace(path, &|file| file.write_all(&bytes))?;
        console.line(Style::new(), &format!("Recorded in {}.", path.display()))?;
    }
    let exit = conclude(&board, &end, script.solution.as_ref(), &options, console)?;
    console.flush()?;
    end.warnings().iter().for_each(console::warn);
    Ok(exit)
}

/// A board that grows, as large as it will become, so that all its pictures are of one size.
fn at_full_size(board: Board, wish: Wish, options: &Options) -> Board {
    let play = || Script::new(&board, wish, options)?.finish();
    match board.stage().plane.is_some().then(play) {
        Some(Ok(end)) => board.as_large_as(&end),
        _ => board,
    }
}

/// Shows `view` the setup and every move.
fn play_through(
    board: &Board,
    script: &Script,
    watch: &Watch,
    view: &mut dyn FnMut(Frame) -> Done<()>,
) -> Done<Position> {
    let before = board.unprepared()?;
    let mut trace = Trace::new(&before.stage, &before.world);
    let start = board.set_up(&script.setup, watch, Some(&mut trace));
    let position = start.as_ref().unwrap_or(&before);
    view(Frame { position, spelt: None, trace: &trace, failed: start.is_err() })?;
    let view: &mut View<Abort> = &mut |position, spelt, trace, failed| {
        view(Frame { position, spelt: Some(spelt), trace, failed })
    };
    script.play_on(start?, watch, Some(view))
}

impl args::Run {
    fn wish(&self) -> Wish<'_> {
        Wish { setup: self.setup.as_deref(), moves: self.moves.as_deref(), turns: self.turns }
    }
}

fn show(
    frame: &Frame,
    arguments: &args::Run,
    probes: &[Probe],
    watch: &Watch,
    console: &mut Console,
) -> Done<()> {
    let Position { stage, world, setup, played, .. } = frame.position;
    let number = played + u32::from(frame.failed);
    let title = match frame.spelt {
        None if setup.is_empty() => "Start".into(),
        None => format!("Setup: {}", setup.join("; ")),
        Some("") => format!("Turn {number}"),
        Some(spelt) => format!("Move {number}: {spelt}"),
    };
    let hindrance = || frame.trace.hindrance().into_iter();
    let lines = match frame.spelt {
        _ if arguments.trace => frame.trace.steps(),
        _ if frame.failed => hindrance().collect(),
        None => Vec::new(),
        Some(_) => match frame.trace.story() {
            story if story.is_empty() => {
                ["nothing changes".into()].into_iter().chain(hindrance()).collect()
            }
            story => story,
        },
    };
    console.write("\n")?;
    console.line(Style::new().bold(), &title)?;
    let board = paint::board(stage, world, console.color);
    let lines = lines.iter().map(|line| Line::plain(line)).collect();
    if board[0].width <= 48 && !arguments.trace && probes.is_empty() {
        return Ok(console.write(&paint::side_by_side(&[board, lines]))?);
    }
    let columns = probe::beside(board, probes, frame.position, watch);
    Ok(console.write(&(paint::side_by_side(&[lines]) + &paint::side_by_side(&columns)))?)
}

fn conclude(
    board: &Board,
    end: &Position,
    solution: Option<&Solution>,
    options: &Options,
    console: &mut Console,
) -> Done {
    let game = board.game();
    let length = plural(end.played, game.unit());
    let (color, outcome) = match end.status() {
        Status::Playing if end.played == 0 && solution.is_some_and(|it| it.length().is_none()) => {
            (AnsiColor::Yellow, "Only the start is shown".into())
        }
        Status::Won => (AnsiColor::Green, format!("Won in {length}")),
        Status::Lost => (AnsiColor::Red, format!("Lost after {length}")),
        _ if game.goal.win.is_some() => {
            (AnsiColor::Yellow, format!("Still playing after {length}"))
        }
        _ => (AnsiColor::Green, format!("After {length}")),
    };
    let score = end.score().ok().flatten();
    let detail = match (score, end.cost()) {
        (Some(score), _) => format!(", with a score of {score}"),
        (_, Some(cost)) => format!(", at a cost of {cost}"),
        _ if board.aim().is_some() => String::new(),
        _ => {
            format!(": {}", joined(end.counts().iter().map(|(it, n)| format!("{n} {it}")), ", "))
        }
    };
    let proof = match solution {
        Some(solution) if solution.length() == Some(end.played as usize) => {
            " That is the best there is.".into()
        }
        Some(it) => format!(" The search says: {}.", it.verdict(board, options)),
        None => String::new(),
    };
    console.line(color.on_default().bold(), &format!("{outcome}{detail}.{proof}"))?;
    Ok(if solution.and_then(Solution::limit).is_some() { Exit::Limited } else { Exit::Answered })
}

impl Job for args::Run {
    fn answer(&self, level: u64, board: &Board, options: &Options, out: &mut String) -> Answered {
        let script = Script::new(board, self.wish(), options)?;
        let end = script.finish()?;
        let warnings = end.warnings();
        batch::warn(level, &warnings);
        let counter = |(counter, &value): (&Store, &i64)| match counter.ty {
            Type::Direction => (counter.name.clone(), counter.ty.spell(value).into()),
            _ => (counter.name.clone(), value.into()),
        };
        let counters = end.stage.game.counters.iter().zip(&end.world.counters).map(counter);
        let counts = end.counts().into_iter().map(|(kind, count)| (kind.into(), count.into()));
        let limit = script.solution.as_ref().and_then(Solution::limit);
        let line = json!({
            "status": end.status().to_string(),
            "moves": end.played,
            "score": end.score().ok().flatten(),
            "cost": end.cost(),
            "board": end.rows(),
            "counts": counts.collect::<Map<_, Value>>(),
            "counters": counters.collect::<Map<_, Value>>(),
            "search": script.solution.as_ref().map(|solution| solution.outcome().to_string()),
        });
        *out += &batch::json_line(level, line, limit, [board.warnings(), &warnings]);
        Ok(limit)
    }

    fn failure(&self, level: u64, error: &Error, out: &mut String) {
        *out += &batch::failure_json(level, error, "moves score cost board counts counters search");
    }
}
