//! The game in play, and what the page shows of it.

use std::cell::RefCell;
use std::time::Duration;

use gridwright::{Asking, FieldValue, Formula, Input, Options, Play, Position, Refusal, Trace};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::failure::{Failure, Reply, Result, clipped};
use crate::subject::Subject;

const THINKING_TIME: Duration = Duration::from_millis(2100);
const THINKING_BYTES: usize = 256 << 20;

thread_local! {
    static PLAY: RefCell<Option<Play>> = RefCell::default();
}

/// What has been played.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Line {
    setup: Vec<String>,
    /// A simulation's turns are only counted.
    moves: Vec<String>,
    played: usize,
    /// It decides the rolls that `moves` does not spell out.
    seed: u64,
}

impl Line {
    fn moves(&self) -> impl Iterator<Item = &str> {
        (0..self.played).map(|index| self.moves.get(index).map_or("", String::as_str))
    }

    /// Plays it as far as it goes, and tells why it goes no further.
    pub fn follow(&self, subject: &Subject) -> Result<(Play, Option<Refusal>)> {
        let mut play = subject.board()?.with_seed(self.seed).play()?;
        let has_setup = play.asking() == Asking::Setup && !self.setup.is_empty();
        let setup = has_setup.then(|| self.setup.join("; "));
        let stopped =
            setup.as_deref().into_iter().chain(self.moves()).try_for_each(|it| play.enter(it));
        Ok((play, stopped.err()))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Press {
    Up,
    Down,
    Left,
    Right,
    Point(usize),
    /// A swipe, or a tap on a cell, toward the direction that has this index.
    Toward(usize, Option<usize>),
    Next,
    Confirm,
    Cancel,
    Done,
    Action(usize),
    Letter(char),
    Number(i64),
    /// A move or a setup, as it is spelt.
    Enter(String),
    Undo,
    /// Undoes moves until one was not by the player with this index, for whom the engine moves.
    UndoPast(usize),
    /// The engine plays a move.
    Reply,
}

fn with_play<T>(work: impl FnOnce(&mut Play) -> Result<T>) -> Result<T> {
    PLAY.with_borrow_mut(|play| work(play.as_mut().ok_or(Failure("No game is in play.".into()))?))
}

pub fn open(subject: &Subject, line: &Line) -> Reply {
    PLAY.set(None);
    let (play, stopped) = line.follow(subject)?;
    let view = view(&play, stopped.map(|why| Failure::from(why).0), None)?;
    PLAY.set(Some(play));
    Ok(view)
}

pub fn press(presses: &[Press]) -> Reply {
    with_play(|play| {
        let before = play.position().clone();
        let refusal = presses.iter().try_for_each(|press| obey(play, press)).err();
        view(play, refusal.map(|Failure(why)| why), last_move(&before, play.position()))
    })
}

fn obey(play: &mut Play, press: &Press) -> Result<()> {
    let input = match *press {
        Press::Up => Input::Up,
        Press::Down => Input::Down,
        Press::Left => Input::Left,
        Press::Right => Input::Right,
        Press::Point(cell) => {
            let (_, cols) = play.position().extent();
            let (row, col) = (cell / cols, cell % cols);
            match play.asking() {
                Asking::Name(count) => Input::Number(name_toward(play, count, (row, col))?),
                _ => Input::Point(row, col),
            }
        }
        Press::Toward(index, cell) => {
            let (_, cols) = play.position().extent();
            let arrow = [Input::Up, Input::Down, Input::Left, Input::Right][index % 4];
            play.arrow_for(arrow, cell.map(|cell| (cell / cols, cell % cols)))
        }
        Press::Next => Input::Next,
        Press::Confirm => Input::Confirm,
        Press::Cancel => Input::Cancel,
        Press::Done => Input::Done,
        Press::Action(action) => Input::Action(action),
        Press::Letter(letter) => Input::Letter(letter),
        Press::Number(number) => Input::Number(number),
        Press::Enter(ref text) => return Ok(play.enter(text)?),
        Press::Undo if play.undo()? => return Ok(()),
        Press::UndoPast(engine) if play.undo()? => {
            while play.position().mover() == Some(engine) && play.undo()? {}
            return Ok(());
        }
        Press::Undo | Press::UndoPast(_) => {
            return Err(Failure("There is nothing to undo.".into()));
        }
        Press::Reply => {
            let options =
                Options::new().threads(1).timeout(THINKING_TIME).max_memory(THINKING_BYTES);
            return Ok(play.play_best(&play.hint(&options)?)?);
        }
    };
    Ok(play.input(input).map(drop)?)
}

/// The first of so many names whose move takes something to `place`, as a knight's jump does.
fn name_toward(play: &Play, count: i64, place: (usize, usize)) -> Result<i64> {
    let leads_there = |&index: &i64| {
        let mut trial = play.clone();
        trial.input(Input::Number(index)) == Ok(true) && trial.take_focus() == Some(place)
    };
    (0..count).find(leads_there).ok_or(Failure("No choice leads there.".into()))
}

/// That between two positions, if one lies between them.
fn last_move(before: &Position, after: &Position) -> Option<Trace> {
    let last = after.moves().last().map_or("", String::as_str);
    (after.played() == before.played() + 1).then(|| before.trace(last).ok())?
}

fn view(play: &Play, refusal: Option<String>, trace: Option<Trace>) -> Reply {
    /// More would take too long to animate.
    const MOST_MOTIONS: usize = 2000;
    const MOST_PATTERNS: usize = 4;
    const MOST_ACTIONS: usize = 64;
    let (position, game) = (play.position(), play.board().info());
    let setup = play.setup();
    let beats = trace.iter().flat_map(Trace::motions);
    let beats = Some(Vec::from_iter(beats))
        .filter(|it| it.iter().map(Vec::len).sum::<usize>() <= MOST_MOTIONS);
    let shots = trace.map(|it| it.shots()).filter(|it| it.aims.len() <= MOST_MOTIONS);
    let patterns = play.board().patterns().into_iter().take(MOST_PATTERNS);
    let patterns = patterns.filter_map(|it| {
        Some(json!({"name": clipped(it.title()?), "picture": it.picture().ok()?}))
    });
    Ok(json!({
        "status": position.status().to_string(),
        "isOver": play.is_over(),
        "isSimulation": game.is_simulation,
        "hasWin": game.has_win,
        "hasScore": game.has_score,
        "hasChance": game.has_chance,
        "players": game.players.map(|names| names.map(clipped)),
        "mover": position.mover(),
        "bound": game.max_moves,
        "line": Line { setup, moves: position.moves().to_vec(), played: position.played(), seed: play.board().seed() },
        "tally": clipped(&position.tally().join(" · ")),
        "story": clipped(&play.story().join("\n")),
        "refusal": refusal.as_deref().map(clipped),
        "beats": beats.unwrap_or_default(),
        "shots": shots.unwrap_or_default(),
        "patterns": Vec::from_iter(patterns),
        "finalScore": play.judge_score(None).map(|(words, _)| words),
        "actions": Vec::from_iter(play.prompt().actions.into_iter().take(MOST_ACTIONS).map(clipped)),
        "hand": hand(play),
        "picture": position.picture()?,
    }))
}

/// What is asked for, and what has been chosen.
fn hand(play: &Play) -> Value {
    let prompt = play.prompt();
    let (asking, low, high) = match play.asking() {
        Asking::Setup => ("setup", 0, prompt.placed.map_or(0, |(_, count)| count as i64)),
        Asking::Direction => ("direction", 0, 0),
        Asking::Cell => ("cell", 0, 0),
        Asking::Piece => ("piece", 0, 0),
        Asking::Number(low, high) => ("number", low, high),
        Asking::Name(count) => ("name", 0, count - 1),
        Asking::Walk(most) => ("walk", 1, most as i64),
        Asking::Slide(low, high) => ("slide", low, high),
        _ => ("go", 0, 0),
    };
    let cell = |(row, col): (usize, usize)| row * play.position().extent().1 + col;
    json!({
        "asking": asking,
        "subject": clipped(prompt.subject),
        "low": low,
        "high": high,
        "number": play.number(),
        "names": Vec::from_iter(prompt.names.iter().map(|name| clipped(name))),
        "isFillingIn": prompt.is_filling_in,
        "values": Vec::from_iter(prompt.values.iter().map(|value| clipped(value))),
        "conditions": clipped(&prompt.conditions.join(". ")),
        "broken": Vec::from_iter(play.broken_cells().into_iter().map(cell)),
        "action": prompt.action,
        "picks": prompt.choices.0,
        "choices": prompt.choices.1,
        "cursor": play.cursor().map(cell),
        "anchor": play.anchor().map(cell),
        "chosen": Vec::from_iter(play.chosen_cells().into_iter().map(cell)),
        "stops": Vec::from_iter(play.targets().into_iter().map(cell)),
    })
}

/// The value of a formula where the game stands: one text, or one for each cell.
pub fn formula(text: &str) -> Reply {
    with_play(|play| {
        let formula = Formula::new(play.board(), "formula", text);
        let formula = formula.map_err(|why| Failure(why.diagnostics()[0].cause()))?;
        let values = formula.evaluate(play.position(), &Options::new())?;
        let spell = |value: FieldValue| match value {
            FieldValue::Flag(flag) => json!(flag),
            FieldValue::Direction(rows, cols) => json!([rows, cols]),
            number => json!(number.to_string().replace("far", "∞")),
        };
        Ok(match formula.is_grid() {
            true => json!({"cells": Value::from_iter(values.into_iter().map(spell))}),
            false => json!({"single": values[0].to_string()}),
        })
    })
}

/// The steps of the last move of `line`.
pub fn trace(subject: &Subject, line: &Line) -> Reply {
    const MOST_STEPS: usize = 1000;
    let mut position = subject.board()?.with_seed(line.seed).start_with(&line.setup.join("; "))?;
    let mut moves = Vec::from_iter(line.moves());
    let last = moves.pop().unwrap_or("");
    moves.into_iter().try_for_each(|text| position.apply(text))?;
    let steps = position.trace(last)?.steps();
    let more =
        (steps.len() > MOST_STEPS).then(|| format!("… and {} more", steps.len() - MOST_STEPS));
    Ok(steps.iter().take(MOST_STEPS).map(|step| clipped(step)).chain(more).collect())
}
