//! The picture of a level, and what it can be painted with.

use std::sync::Arc;

use gridwright::inside;
use gridwright_core::game::{Entry, Game, Part, Stage, Token};
use gridwright_core::wording::joined;
use gridwright_core::{Board, Sheet};
use serde_json::{Value, json};

use crate::failure::{Reply, clipped};
use crate::subject::{Drawing, Subject, lenient};

pub fn is_rigid(game: &Game, entry: &Entry) -> bool {
    entry.things.iter().any(|thing| game.kinds[thing.kind].rigid)
}

pub fn sketch(subject: &Subject) -> Reply {
    let Drawing { board, flaw, .. } = Drawing::of(subject)?;
    Ok(
        json!({"picture": inside::picture(&board.stage, &board.world())?, "isValid": flaw.is_none()}),
    )
}

pub fn easel(subject: &Subject) -> Reply {
    let drawing = Drawing::of(subject)?;
    let Board { stage, written: [rows, cols], .. } = &drawing.board;
    let shown = Stage { game: lenient(&drawing.strict).into(), ..stage.clone() };
    Ok(Value::from_iter([
        ("picture", inside::picture(&shown, &drawing.board.world())?),
        ("brushes", brushes(&shown).into()),
        (
            "area",
            json!({"top": rows.start, "left": cols.start, "rows": rows.len(), "cols": cols.len()}),
        ),
        ("hasWalls", stage.game.format.walls.into()),
        ("hasGrid", stage.game.format.input.iter().any(|it| matches!(it, Part::Grid)).into()),
        ("flawedCell", drawing.flawed_cell().into()),
    ]))
}

/// One for each entry of the legend that means something new, and for each value of a short range.
fn brushes(stage: &Stage) -> Vec<Value> {
    const SHORT: i64 = 9;
    let mut game = Game::clone(&stage.game);
    (game.format.margin, game.format.pad, game.goal.moves) = Default::default();
    let game = Arc::new(game);
    let mut meanings = Vec::new();
    let mut brushes = Vec::new();
    for (entry, index) in game.format.legend.iter().zip(0..=u8::MAX) {
        let values = entry.pattern.values();
        let (&low, &high) = (values.start(), values.end());
        let is_rigid = is_rigid(&game, entry);
        let is_long = !is_rigid && high.saturating_sub(low) > SHORT;
        for it in low..=if is_rigid || is_long { low } else { high } {
            let meaning = meaning(stage, entry, it);
            if !is_long && meanings.contains(&meaning) {
                continue;
            }
            meanings.push(meaning);
            let kinds = entry.things.iter().map(|thing| &game.kinds[thing.kind].name);
            let token = if is_long { entry.pattern.to_string() } else { entry.pattern.write(it) };
            brushes.push(json!({
                "entry": index,
                "it": it,
                "range": is_long.then(|| [low, high.min(1 << 53)]),
                "isRigid": is_rigid,
                "token": clipped(&token),
                "name": clipped(&joined(kinds, " + ")),
                "picture": swatch(&game, stage, (index, it)),
            }));
        }
    }
    brushes.truncate(256);
    brushes
}

type Field = (usize, Option<i64>);

/// The kinds that a token puts down, with the fields that it gives them.
fn meaning(stage: &Stage, entry: &Entry, it: i64) -> Vec<(usize, Vec<Field>)> {
    let value = |formula| gridwright_core::reference::constant(stage, formula, it).ok();
    let things = entry.things.iter().map(|thing| {
        (thing.kind, thing.fields.iter().map(|(field, formula)| (*field, value(formula))).collect())
    });
    things.collect()
}

/// A token on a cell of its own. Its fields keep the ranges that they have on the board.
fn swatch(game: &Arc<Game>, stage: &Stage, token: Token) -> Option<Value> {
    let rules = gridwright_core::Rules { game: game.clone(), ..gridwright_core::Rules::of(stage) };
    let mut board = Board::lay_out(&rules, Sheet::new(1, 1, [token]), "swatch".into(), 1).ok()?;
    board.stage.fields.clone_from(&stage.fields);
    board.validate(&|_| None).ok()?;
    inside::picture(&board.stage, &board.world()).ok()
}
