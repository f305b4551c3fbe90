//! `run`.

use anstyle::{AnsiColor, Style};
use gridwright::text::{plural, printable};
use gridwright::{
    Board, Error, FieldValue, Frame, GameInfo, Input, Options, Outcome, Position, Recording,
    Replay, Result, Script, Solution, Status,
};
use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::batch::{self, Answered, Job};
use super::probe::{self, Probe};
use super::sample::Sampling;
use super::{Console, Done, Exit, args, console, files, paint, source};

/// Past this many cells, a board is too large to follow move by move.
const MOST_CELLS_SHOWN: usize = 100 * 100;

pub(super) fn run(arguments: &args::Run, console: &mut Console) -> Done {
    if let Some(runs) = arguments.runs {
        let levels = source::levels(&arguments.input, &arguments.search)?;
        return batch::each_board(
            levels,
            &Sampling { arguments, runs },
            arguments.search.options(),
            console,
        );
    } else if arguments.json {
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
    let board = console::searching(|| {
        board.with_seed(arguments.seed).grown_for(arguments.script(), &options)
    });
    let (game, (rows, cols)) = (board.info(), board.size());
    let probes = arguments.show.iter().map(|formula| Probe::new(&board, formula));
    let probes = probes.collect::<Result<Vec<_>>>()?;
    let recording = arguments.output.as_ref().map(|_| Recording::new(&board)).transpose()?;
    let replay = console::searching(|| arguments.replay(&board, &options))?;
    // A stopped search that has nothing to play must not replace an earlier recording.
    let is_empty = |it: &Solution| it.limit().is_some() && it.best_found().is_none();
    let mut recording = recording.filter(|_| !replay.solution().is_some_and(is_empty));
    console.line(Style::new().bold(), &format!("{}: {}", game.name, board.heading(level)))?;
    if !game.about.is_empty() {
        console.line(Style::new().dimmed(), game.about)?;
    }
    let shown = rows * cols <= MOST_CELLS_SHOWN || arguments.trace || !probes.is_empty();
    let end = if shown || recording.is_some() {
        replay.play_through(|frame| {
            recording.iter_mut().try_for_each(|it| it.add(&frame))?;
            if shown { show(&frame, game, arguments, &probes, console) } else { Ok(()) }
        })?
    } else {
        console::searching(|| replay.finish())?
    };
    if !shown {
        console.write(&format!(
            "\nThe board has {rows} by {cols} cells, so only the end is told; `--json` prints it.\n"
        ))?;
    }
    console.write("\n")?;
    if let Some((recording, path)) = recording.zip(arguments.output.as_ref()) {
        let bytes = recording.finish()?;
        files::replace(path, &|file| file.write_all(&bytes))?;
        console.line(Style::new(), &format!("Recorded in {}.", path.display()))?;
    }
    let exit = conclude(game, &end, replay.solution(), console)?;
    if game.is_placement_puzzle && end.status() == Status::Playing && arguments.setup.is_some() {
        let mut play = board.play()?;
        // Both are refused where a condition fails, and the prompt then names it.
        _ = play.enter(&format!("{} ...", end.setup().join("; ")));
        _ = play.input(Input::Done);
        for condition in play.prompt().conditions {
            console.line(Style::new(), &condition)?;
        }
    }
    console.flush()?;
    end.warnings().iter().for_each(console::warn);
    Ok(exit)
}

impl args::Run {
    pub(super) fn replay<'a>(&self, board: &'a Board, options: &Options) -> Result<Replay<'a>> {
        match self.random {
            true => Replay::at_random(board, self.setup.as_deref(), options),
            false => Replay::new(board, self.script(), options),
        }
    }

    fn script(&self) -> Script<'_> {
        Script { setup: self.setup.as_deref(), moves: self.moves.as_deref(), turns: self.turns }
    }
}

fn show(
    frame: &Frame,
    game: GameInfo,
    arguments: &args::Run,
    probes: &[Probe],
    console: &mut Console,
) -> Done<()> {
    let setup = frame.position.setup();
    let number = frame.position.played() + usize::from(frame.failed);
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
    let board = paint::board(frame.position, game.is_spaced, console.color);
    let lines = lines.iter().map(|line| printable(line)).collect();
    if paint::width(&board[0]) <= 48 && !arguments.trace && probes.is_empty() {
        return Ok(console.write(&paint::side_by_side(&[board, lines]))?);
    }
    let columns = probe::beside(board, probes, frame);
    Ok(console.write(&(paint::side_by_side(&[lines]) + &paint::side_by_side(&columns)))?)
}

fn conclude(
    game: GameInfo,
    end: &Position,
    solution: Option<&Solution>,
    console: &mut Console,
) -> Done {
    let length = plural(end.played(), game.unit);
    let (color, outcome) = match end.status() {
        Status::Playing
            if end.played() == 0 && solution.is_some_and(|it| it.length().is_none()) =>
        {
            (AnsiColor::Yellow, "Only the start is shown".into())
        }
        status @ (Status::Won | Status::Lost) if game.players.is_some() => {
            let winner = game.players.unwrap_or_default()[usize::from(status == Status::Lost)];
            (AnsiColor::Green, format!("{winner} wins in {length}"))
        }
        Status::Won if game.is_placement_puzzle => (AnsiColor::Green, "Solved".into()),
        Status::Drawn => (AnsiColor::Green, format!("Drawn after {length}")),
        Status::Won => (AnsiColor::Green, format!("Won in {length}")),
        Status::Lost => (AnsiColor::Red, format!("Lost after {length}")),
        _ if game.has_win => (AnsiColor::Yellow, format!("Still playing after {length}")),
        _ => (AnsiColor::Green, format!("After {length}")),
    };
    let score = end.score().ok().flatten();
    let detail = match (score, end.cost()) {
        (Some(score), _) => format!(", with a score of {score}"),
        (_, Some(cost)) => format!(", at a cost of {cost}"),
        _ if game.has_goal() => String::new(),
        _ => {
            format!(": {}", end.counts().iter().map(|(it, n)| format!("{n} {it}")).join(", "))
        }
    };
    let proof = match solution {
        Some(_) if game.is_placement_puzzle && end.status() == Status::Won => String::new(),
        Some(it) if it.limit().is_none() && !game.is_puzzle() => {
            format!(" Under best play: {}.", it.verdict())
        }
        Some(solution)
            if solution.outcome() == Outcome::Solved && solution.length() == Some(end.played()) =>
        {
            " That is the best there is.".into()
        }
        Some(it) => format!(" The search says: {}.", it.verdict()),
        None => String::new(),
    };
    console.line(color.on_default().bold(), &format!("{outcome}{detail}.{proof}"))?;
    Ok(if solution.and_then(Solution::limit).is_some() { Exit::Limited } else { Exit::Answered })
}

impl Job for args::Run {
    fn answer(&self, level: u64, board: &Board, options: &Options, out: &mut String) -> Answered {
        let seeded = board.info().has_chance || self.random;
        let seeded = seeded.then(|| board.clone().with_seed(self.seed));
        let replay = self.replay(seeded.as_ref().unwrap_or(board), options)?;
        let end = replay.finish()?;
        let warnings = end.warnings();
        batch::warn(level, &warnings);
        let counters = end.counter_values().into_iter().map(|(name, value)| match value {
            FieldValue::Flag(flag) => (name.into(), i64::from(flag).into()),
            FieldValue::Number(number) => (name.into(), number.into()),
            direction => (name.into(), direction.to_string().into()),
        });
        let counts = end.counts().into_iter().map(|(kind, count)| (kind.into(), count.into()));
        let limit = replay.solution().and_then(Solution::limit);
        let line = json!({
            "status": end.status().to_string(),
            "moves": end.played(),
            "score": end.score().ok().flatten(),
            "cost": end.cost(),
            "board": end.rows(),
            "counts": counts.collect::<Map<_, Value>>(),
            "counters": counters.collect::<Map<_, Value>>(),
            "search": replay.solution().map(|solution| solution.outcome().to_string()),
        });
        *out += &batch::json_line(level, line, limit, [board.warnings(), &warnings]);
        Ok(limit)
    }

    fn failure(&self, level: u64, error: &Error, out: &mut String) {
        *out += &batch::failure_json(level, error, "moves score cost board counts counters search");
    }
}
