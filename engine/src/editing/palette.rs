//! The picture of a level, and what it can be painted with.

use std::sync::Arc;

use gridwright_core::game::{Entry, Game, Part, Stage, Token};
use gridwright_core::wording::joined;
use gridwright_core::{Board, Sheet};
use serde::Serialize;
use serde_json::{Value, json};

use super::level::{Drawing, LevelText, lenient};
use crate::error::Result;
use crate::text::legend::is_rigid;
use crate::views::explorer::picture::picture;

impl LevelText {
    /// The [picture](crate::Board::picture) of its board, valid or not, and whether that is valid.
    pub fn picture(&self) -> Result<(impl Serialize + use<>, bool)> {
        let Drawing { board, flaw } = self.drawing()?;
        Ok((picture(&board.stage, &board.world())?, flaw.is_none()))
    }

    /// What an editor shows: a picture with nothing hidden, the area that can be painted, the cell
    /// that the rules refuse, and the brushes. Like a picture's, its form may change.
    pub fn palette(&self) -> Result<impl Serialize + use<>> {
        let Drawing { board, flaw } = self.drawing()?;
        let Board { stage, written: [rows, cols], .. } = &*board;
        let shown = Stage { game: lenient(self.rules.game()).into(), ..stage.clone() };
        let cell = |(row, col): (usize, usize)| {
            (rows.start + row) * stage.geometry.cols + cols.start + col
        };
        let mut palette = json!({
            "area": {"top": rows.start, "left": cols.start, "rows": rows.len(), "cols": cols.len()},
            "hasWalls": stage.game.format.walls,
            "hasGrid": stage.game.format.input.iter().any(|it| matches!(it, Part::Grid)),
            "flawedCell": flaw.and_then(|it| it.place).map(cell),
        });
        // These are large, and `json!` would copy them.
        palette["picture"] = picture(&shown, &board.world())?;
        palette["brushes"] = brushes(&shown).into();
        Ok(palette)
    }
}

/// A brush for each entry of the legend that means something new, and for each value of a short range.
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
                "token": format!("{token:.2000}"),
                "name": format!("{:.2000}", joined(kinds, " + ")),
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
    picture(&board.stage, &board.world()).ok()
}
