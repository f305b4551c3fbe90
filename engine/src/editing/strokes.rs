//! Strokes on a level. They change its tokens, and give the text of the new board.

use gridwright_core::Sheet;
use gridwright_core::game::{Dir, Game, KindId, Part, Sets, Stage, Token};
use gridwright_core::reference::constant;
use serde::Deserialize;

use super::level::{Drawing, LevelText};
use crate::error::{Error, Result};
use crate::loading::board::written;
use crate::loading::rules::Rules;
use crate::text::legend::is_rigid;

const LONGEST_SIDE: usize = 256;

/// An edit of a board. Cells are numbered in reading order, without the padding.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant tells of its fields")]
pub enum Stroke {
    /// Puts an `entry` of the legend, with a value for `it`, on `cells`. A rigid kind gets one piece.
    Brush { entry: u8, it: i64, cells: Vec<usize> },
    /// Empties `cells`.
    Erase { cells: Vec<usize> },
    /// Turns walls `on` or off. Each is a cell and its side: 0 to 3 for up, down, left and right.
    Walls { sides: Vec<(usize, usize)>, on: bool },
    /// Grows or shrinks the board at the bottom and on the right.
    Resize { rows: usize, cols: usize },
    /// Leaves only a border that is all of one kind.
    Clear,
}

struct Canvas<'a> {
    game: &'a Game,
    stage: &'a Stage,
    rows: usize,
    cols: usize,
    tokens: Vec<Token>,
    walls: Vec<u8>,
}

impl LevelText {
    /// The rows of its board after `stroke`, for [`Change::Redraw`](super::Change::Redraw).
    pub fn paint(&self, stroke: &Stroke) -> Result<String> {
        let (strict, Drawing { board, .. }) = (self.rules.game(), self.drawing()?);
        let old = written(&board);
        let tokens = (0..old.rows * old.cols).map(|cell| old.cell(cell)).collect();
        let Sheet { rows, cols, walls, patterns, wraps, .. } = old;
        let mut canvas = Canvas { game: strict, stage: &board.stage, rows, cols, tokens, walls };
        match stroke {
            Stroke::Brush { entry, it, cells } => canvas.brush((*entry, *it), cells)?,
            Stroke::Erase { cells } => canvas.brush(empty(strict), cells)?,
            Stroke::Walls { sides, on } => sides.iter().for_each(|&side| canvas.wall(side, *on)),
            &Stroke::Resize { rows, cols } if strict.floors.is_some() => {
                canvas.resize_floors(rows, cols)?
            }
            &Stroke::Resize { rows, cols } => canvas.resize(rows, cols)?,
            Stroke::Clear => canvas.clear(),
        }
        let mut sheet = Sheet::new(canvas.rows, canvas.cols, canvas.tokens);
        (sheet.walls, sheet.patterns, sheet.wraps) = (canvas.walls, patterns, wraps);
        self.write(&board.stage, sheet)
    }
}

impl Rules {
    /// The rows of an empty board, for the first level of a scenario.
    pub fn blank_board(&self) -> Result<String> {
        const SIDE: usize = 6;
        let stage = Stage::bare(self.inner.game.clone(), SIDE, SIDE, self.inner.params.clone());
        let mut sheet = Sheet::new(SIDE, SIDE, [empty(self.game()); SIDE * SIDE]);
        sheet.walls.resize(if self.game().format.walls { SIDE * SIDE } else { 0 }, 0);
        LevelText::blank(self.clone())?.write(&stage, sheet)
    }
}

/// The token for just these kinds.
fn token_for(game: &Game, kinds: &[KindId]) -> Option<Token> {
    let mut entries = game.format.legend.iter().zip(0..=u8::MAX);
    let (entry, index) = entries.find(|(entry, _)| {
        entry.things.len() == kinds.len() && entry.things.iter().all(|it| kinds.contains(&it.kind))
    })?;
    Some((index, *entry.pattern.values().start()))
}

/// The token for nothing or, where there is none, the first.
fn empty(game: &Game) -> Token {
    let first = game.format.legend.first().map_or(0, |entry| *entry.pattern.values().start());
    token_for(game, &[]).or(game.format.fill).unwrap_or((0, first))
}

impl Canvas<'_> {
    fn kinds(&self, (entry, _): Token) -> Vec<KindId> {
        self.game.format.legend[usize::from(entry)].things.iter().map(|it| it.kind).collect()
    }

    fn is_rigid(&self, (entry, _): Token) -> bool {
        is_rigid(self.game, &self.game.format.legend[usize::from(entry)])
    }

    fn brush(&mut self, mut token: Token, cells: &[usize]) -> Result<()> {
        let entry = self.game.format.legend.get(usize::from(token.0));
        let Some(entry) = entry.filter(|entry| entry.pattern.values().contains(&token.1)) else {
            return Err(Error::request("The legend has no such token."));
        };
        let mut cells = Vec::from_iter(cells.iter().copied().filter(|&it| it < self.tokens.len()));
        // What a board has just one of is moved, not copied.
        for kind in entry.things.iter().map(|thing| thing.kind) {
            let count = self.game.kinds[kind].count.as_ref();
            if count.is_some_and(|count| constant(self.stage, count, 0).is_ok_and(|it| it == 1)) {
                self.remove(kind, |_| true);
                if !self.is_rigid(token) {
                    cells = Vec::from_iter(cells.pop());
                }
            }
        }
        for &cell in &cells {
            let old = self.tokens[cell];
            let pieces = self.kinds(old).into_iter().filter(|&kind| self.game.kinds[kind].rigid);
            Vec::from_iter(pieces).into_iter().for_each(|kind| self.remove(kind, |it| it == old));
        }
        if self.is_rigid(token) {
            token = self.free_letter(token)?;
        }
        cells.into_iter().for_each(|cell| self.tokens[cell] = token);
        Ok(())
    }

    /// Takes `kind` out of the tokens that `applies` to, and leaves what else they put down.
    fn remove(&mut self, kind: KindId, applies: impl Fn(Token) -> bool) {
        for cell in 0..self.tokens.len() {
            let mut kinds = self.kinds(self.tokens[cell]);
            if kinds.contains(&kind) && applies(self.tokens[cell]) {
                kinds.retain(|&it| it != kind);
                self.tokens[cell] = token_for(self.game, &kinds).unwrap_or(empty(self.game));
            }
        }
    }

    /// A token like `token` that no piece has.
    fn free_letter(&self, token: Token) -> Result<Token> {
        let legend = &self.game.format.legend;
        let entries = (token.0..=u8::MAX).take(legend.len() - usize::from(token.0));
        let alike = entries.filter(|&entry| self.kinds((entry, 0)) == self.kinds(token));
        let mut tokens = alike.flat_map(|entry| {
            legend[usize::from(entry)].pattern.values().map(move |it| (entry, it))
        });
        let is_own = |&(entry, it): &Token| {
            self.game.format.lookup(&legend[usize::from(entry)].pattern.write(it))
                == Some((entry, it))
        };
        let free = tokens.find(|it| is_own(it) && !self.tokens.contains(it));
        free.ok_or(Error::request("The legend has no letter left for another such piece."))
    }

    /// The cell on that side, unless it is off the board.
    fn beside(&self, cell: usize, side: usize) -> Option<usize> {
        let mut geometry = self.stage.geometry;
        (geometry.rows, geometry.cols) = (self.rows, self.cols);
        geometry.step(cell, Dir::FOUR[side])
    }

    fn wall(&mut self, (cell, side): (usize, usize), on: bool) {
        if cell >= self.walls.len() || side >= 4 {
            return;
        }
        let other = self.beside(cell, side).map(|other| (other, side ^ 1));
        for (cell, side) in [(cell, side)].into_iter().chain(other) {
            self.walls[cell] = self.walls[cell] & !(1 << side) | u8::from(on) << side;
        }
    }

    fn is_outer(&self, cell: usize) -> bool {
        [0, self.rows - 1].contains(&(cell / self.cols))
            || [0, self.cols - 1].contains(&(cell % self.cols))
    }

    /// The token that goes all round, if one does that puts something down.
    fn border(&self) -> Option<Token> {
        let token = self.tokens[0];
        let goes_round =
            (0..self.tokens.len()).all(|it| !self.is_outer(it) || self.tokens[it] == token);
        let is_wall = !self.kinds(token).is_empty() && !self.is_rigid(token);
        (goes_round && is_wall && self.rows.min(self.cols) > 2).then_some(token)
    }

    fn clear(&mut self) {
        let border = self.border();
        for cell in 0..self.tokens.len() {
            self.tokens[cell] = border.filter(|_| self.is_outer(cell)).unwrap_or(empty(self.game));
            for side in 0..4 {
                if self.beside(cell, side).is_some() {
                    self.wall((cell, side), false);
                }
            }
        }
    }

    /// Floors stay equal, so a row more or less is one on each.
    fn resize_floors(&mut self, rows: usize, cols: usize) -> Result<()> {
        let old_rows = self.stage.geometry.floor_rows as usize;
        let (floors, size) = (self.rows / old_rows, old_rows * self.cols);
        let rows = if rows > self.rows { rows.div_ceil(floors) } else { rows / floors };
        let (tokens, walls) = (std::mem::take(&mut self.tokens), std::mem::take(&mut self.walls));
        let old_cols = self.cols;
        for (index, tokens) in tokens.chunks(size).enumerate() {
            let walls = walls.chunks(size).nth(index).unwrap_or_default().to_vec();
            let mut floor =
                Self { rows: old_rows, cols: old_cols, tokens: tokens.to_vec(), walls, ..*self };
            floor.resize(rows, cols)?;
            (self.rows, self.cols) = (floors * floor.rows, floor.cols);
            self.tokens.extend(floor.tokens);
            self.walls.extend(floor.walls);
        }
        Ok(())
    }

    /// It grows and shrinks at the bottom and on the right, and a border moves with it.
    fn resize(&mut self, mut rows: usize, mut cols: usize) -> Result<()> {
        let is_side = |sets: &Vec<Sets>| sets.contains(&Sets::Rows) && sets.contains(&Sets::Cols);
        let is_square = |part: &Part| matches!(part, Part::Numbers(all) if all.iter().any(is_side));
        if self.game.format.input.iter().any(is_square) {
            (rows, cols) = if rows == self.rows { (cols, cols) } else { (rows, rows) };
        }
        if rows.min(cols) == 0 || rows.max(cols) > LONGEST_SIDE {
            return Err(Error::request(format!("A side has from 1 to {LONGEST_SIDE} cells.")));
        }
        let (border, old_rows, old_cols) = (self.border(), self.rows, self.cols);
        let (tokens, walls) = (std::mem::take(&mut self.tokens), std::mem::take(&mut self.walls));
        let inset = usize::from(border.is_some());
        let origin = |cell: usize| {
            let (row, col) = (cell / cols, cell % cols);
            (row < old_rows - inset && col < old_cols - inset).then_some(row * old_cols + col)
        };
        (self.rows, self.cols) = (rows, cols);
        for cell in 0..rows * cols {
            let token =
                border.filter(|_| self.is_outer(cell)).or(origin(cell).map(|it| tokens[it]));
            self.tokens.push(token.unwrap_or(empty(self.game)));
            let (row, col) = (cell / cols, cell % cols);
            let is_edge = [row == 0, row == rows - 1, col == 0, col == cols - 1];
            let (near_row, near_col) = (row.min(old_rows - 1), col.min(old_cols - 1));
            let has_wall = |side: &usize| {
                let old = match side {
                    1 if is_edge[1] => Some((old_rows - 1) * old_cols + near_col),
                    3 if is_edge[3] => Some(near_row * old_cols + old_cols - 1),
                    _ if is_edge[*side] => Some(near_row * old_cols + near_col),
                    _ => self.beside(cell, *side).and_then(origin).and(origin(cell)),
                };
                old.is_some_and(|old| walls[old] >> side & 1 == 1)
            };
            let sides =
                (!walls.is_empty()).then(|| (0..4).filter(has_wall).map(|it| 1 << it).sum::<u8>());
            self.walls.extend(sides);
        }
        Ok(())
    }
}
