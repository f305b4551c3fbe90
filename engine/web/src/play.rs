//! The game in play, and what the page shows of it.

use std::cell::RefCell;

use gridwright::inside::{self, Grip, Standing};
use gridwright::{Asking, Input, Play, Position, Refusal};
use gridwright_core::game::{Choice, Dir, FAR, Over, Pick, Type};
use gridwright_core::reference::{Halt, Happened, Machine};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::failure::{Failure, Reply, Result, clipped};
use crate::subject::Subject;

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
}

impl Line {
    fn moves(&self) -> impl Iterator<Item = &str> {
        (0..self.played).map(|index| self.moves.get(index).map_or("", String::as_str))
    }

    /// Plays it as far as it goes, and tells why it goes no further.
    pub fn follow(&self, subject: &Subject) -> Result<(Play, Option<Refusal>)> {
        let mut play = subject.board()?.play()?;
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
    Next,
    Confirm,
    Cancel,
    Action(usize),
    Letter(char),
    Number(i64),
    /// A move or a setup, as it is spelt.
    Enter(String),
    Undo,
}

fn with_play<T>(work: impl FnOnce(&mut Play) -> Result<T>) -> Result<T> {
    PLAY.with_borrow_mut(|play| work(play.as_mut().ok_or(Failure("No game is in play.".into()))?))
}

pub fn open(subject: &Subject, line: &Line) -> Reply {
    PLAY.set(None);
    let (play, stopped) = line.follow(subject)?;
    let view = view(&play, stopped.map(|why| Refusal::to_string(&why)), Vec::new())?;
    PLAY.set(Some(play));
    Ok(view)
}

pub fn press(presses: &[Press]) -> Reply {
    with_play(|play| {
        let before = play.position().clone();
        let refusal = presses.iter().try_for_each(|press| obey(play, press)).err();
        view(play, refusal.map(|Failure(why)| why), beats(&before, play.position()))
    })
}

fn obey(play: &mut Play, press: &Press) -> Result<()> {
    let input = match *press {
        Press::Up => Input::Up,
        Press::Down => Input::Down,
        Press::Left => Input::Left,
        Press::Right => Input::Right,
        Press::Point(cell) => {
            let (row, col) = inside::standing(play.position()).stage.geometry.place(cell);
            match play.asking() {
                Asking::Name(count) => Input::Number(name_toward(play, count, (row, col))?),
                _ => Input::Point(row, col),
            }
        }
        Press::Next => Input::Next,
        Press::Confirm => Input::Confirm,
        Press::Cancel => Input::Cancel,
        Press::Action(action) => Input::Action(action),
        Press::Letter(letter) => Input::Letter(letter),
        Press::Number(number) => Input::Number(number),
        Press::Enter(ref text) => return Ok(play.enter(text)?),
        Press::Undo if play.undo()? => return Ok(()),
        Press::Undo => return Err(Failure("There is nothing to undo.".into())),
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

/// The motions of the move between two positions, in rounds: each entity's id, and where it goes.
fn beats(before: &Position, after: &Position) -> Vec<Vec<(u32, Option<usize>)>> {
    const MOST_MOTIONS: usize = 2000;
    let (old, new) = (inside::standing(before), inside::standing(after));
    let last = new.moves.last().map_or("", String::as_str);
    let Some(Ok(trace)) = (new.played == old.played + 1).then(|| before.trace(last)) else {
        return Vec::new();
    };
    let motions = inside::events(&trace).iter().filter_map(|event| match &event.what {
        Happened::Moved { who, to, .. } => Some((event.step.span, who.id, *to)),
        _ => None,
    });
    if motions.clone().count() > MOST_MOTIONS {
        return Vec::new();
    }
    let (mut beats, mut latest) = (Vec::<Vec<_>>::new(), None);
    for (step, id, to) in motions {
        let is_same_step = latest.replace(step) == Some(step);
        match beats.last_mut() {
            Some(beat) if is_same_step && beat.iter().all(|&(other, _)| other != id) => {
                beat.push((id, to))
            }
            _ => beats.push(vec![(id, to)]),
        }
    }
    beats
}

fn view(play: &Play, refusal: Option<String>, beats: Vec<Vec<(u32, Option<usize>)>>) -> Reply {
    const MOST_SHOWN: usize = 64;
    let position = play.position();
    let Standing { stage, world, setup, moves, played } = inside::standing(position);
    let game = &*stage.game;
    let counters = game.counters.iter().zip(&world.counters).take(MOST_SHOWN);
    let mut tally =
        Vec::from_iter(counters.map(|(it, &value)| format!("{} {}", it.name, it.spell(value))));
    tally.extend(position.score().ok().flatten().map(|score| format!("score {score}")));
    tally.extend(position.cost().map(|cost| format!("cost {cost}")));
    let is_set_up = play.asking() != Asking::Setup;
    let setup = if is_set_up { setup.to_vec() } else { Vec::new() };
    let mut view = json!({
        "status": position.status().to_string(),
        "isOver": play.is_over(),
        "isSimulation": game.is_simulation(),
        "hasWin": game.goal.win.is_some(),
        "hasScore": game.goal.score.is_some(),
        "bound": stage.most_moves,
        "line": Line { setup, moves: moves.to_vec(), played: played as usize },
        "tally": clipped(&tally.join(" · ")),
        "story": clipped(&play.story().join("\n")),
        "refusal": refusal.as_deref().map(clipped),
        "beats": beats,
        "actions": Vec::from_iter(game.actions.iter().take(MOST_SHOWN).map(|it| clipped(&it.name))),
        "hand": hand(play),
    });
    view["picture"] = inside::picture(stage, world)?;
    Ok(view)
}

/// What is asked for, and what has been chosen.
fn hand(play: &Play) -> Value {
    let Standing { stage, world, .. } = inside::standing(play.position());
    let Grip { action, picks, cursor, offer } = inside::grip(play);
    let (game, choices) = (&*stage.game, &stage.game.actions[action].choices);
    let choice = choices.get(picks.len());
    let (asking, low, high) = match play.asking() {
        Asking::Setup => ("setup", 0, offer.map_or(0, |(offer, _)| offer.count as i64)),
        Asking::Direction => ("direction", 0, 0),
        Asking::Cell => ("cell", 0, 0),
        Asking::Piece => ("piece", 0, 0),
        Asking::Number(low, high) => ("number", low, high),
        Asking::Name(count) => ("name", 0, count - 1),
        Asking::Walk(most) => ("walk", 1, most as i64),
        Asking::Slide(low, high) => ("slide", low, high),
        _ => ("go", 0, 0),
    };
    // The cells of the pieces that are asked for or, with one in hand, that can take its place.
    let stops: Vec<_> = match (offer, choices.get(if asking == "piece" { picks.len() } else { 0 }))
    {
        (Some((offer, _)), _) => offer.cells.iter().map(|&cell| cell as usize).collect(),
        (_, Some(Choice { over: Over::Pieces(kinds), .. })) => {
            world.entities(game, kinds).into_iter().flat_map(|piece| piece.cells).collect()
        }
        _ => Vec::new(),
    };
    let names = match choice {
        Some(Choice { over: Over::Among(names), .. }) => &names[..],
        _ => &[],
    };
    let subject = offer.map(|(_, kind)| kind).or(choice.map(|it| &*game.vars[it.var]));
    let picked = picks
        .iter()
        .rev()
        .find_map(|pick| if let &Pick::Cell(cell) = pick { Some(cell) } else { None });
    let chosen = play.chosen_cells().into_iter().map(|(row, col)| row * stage.geometry.cols + col);
    json!({
        "asking": asking,
        "subject": clipped(subject.unwrap_or("")),
        "low": low,
        "high": high,
        "number": play.number(),
        "names": Vec::from_iter(names.iter().map(|name| clipped(name))),
        "action": action,
        "picks": picks.len(),
        "choices": choices.len(),
        "cursor": play.cursor().map(|_| cursor),
        "anchor": picked.or(hero(play)),
        "chosen": Vec::from_iter(chosen),
        "stops": stops,
    })
}

/// The cell of the one entity that the rules demand one of, if there is just one such.
fn hero(play: &Play) -> Option<usize> {
    let Standing { stage, world, .. } = inside::standing(play.position());
    let counted =
        (0..stage.game.kinds.len()).filter(|&kind| stage.game.kinds[kind].count.is_some());
    match &world.entities(&stage.game, &Vec::from_iter(counted))[..] {
        [only] => Some(only.cells[0]),
        _ => None,
    }
}

/// The value of a formula where the game stands: one text, or one for each cell.
pub fn formula(text: &str) -> Reply {
    with_play(|play| {
        let Standing { stage, world, .. } = inside::standing(play.position());
        let expr = gridwright_core::check::check_formula(&stage.game.source, "formula", text);
        let expr = expr.map_err(|why| Failure(why.diagnostics[0].cause()))?;
        let spell = |value: i64| match expr.ty {
            Type::Number if value == FAR => json!("∞"),
            Type::Number => json!(value.to_string()),
            Type::Flag => json!(value != 0),
            Type::Direction => json!([Dir::unpack(value).rows, Dir::unpack(value).cols]),
        };
        let mut machine = Machine::new(stage, world.clone());
        let value = match expr.grid {
            true => machine
                .values(&expr)
                .map(|all| json!({"cells": Value::from_iter(all.iter().copied().map(spell))})),
            false => machine.value(&expr).map(|it| json!({"single": expr.ty.spell(it)})),
        };
        value.map_err(|halt| match halt {
            Halt::Fault(fault) => Failure(fault.message),
            _ => Failure("it has no value here".into()),
        })
    })
}

/// The steps of the last move of `line`.
pub fn trace(subject: &Subject, line: &Line) -> Reply {
    const MOST_STEPS: usize = 1000;
    let mut position = subject.board()?.start_with(&line.setup.join("; "))?;
    let mut moves = Vec::from_iter(line.moves());
    let last = moves.pop().unwrap_or("");
    moves.into_iter().try_for_each(|text| position.apply(text))?;
    let steps = position.trace(last)?.steps();
    let more =
        (steps.len() > MOST_STEPS).then(|| format!("… and {} more", steps.len() - MOST_STEPS));
    Ok(steps.iter().take(MOST_STEPS).map(|step| clipped(step)).chain(more).collect())
}
