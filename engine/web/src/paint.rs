//! Strokes on a level. They change its tokens, and give the text of the new board.

use std::sync::Arc;

use gridwright::inside::written;
use gridwright::{Rules, inside};
use gridwright_core::game::{Dir, Game, KindId, Part, Pattern, Sets, Stage, Token};
use gridwright_core::reference::constant;
use gridwright_core::{Board, Sheet};
use serde::Deserialize;

use crate::easel::is_rigid;
use crate::failure::{Failure, Result};
use crate::levels::{self, Change};
use crate::subject::{Drawing, Subject, build, lenient, lenient_rules, read_rules};

const LONGEST_SIDE: usize = 256;

/// Cells are numbered in reading order, without the padding.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Stroke {
    /// A rigid kind gets one piece on all the cells.
    Brush {
        entry: u8,
        it: i64,
        cells: Vec<usize>,
    },
    Erase {
        cells: Vec<usize>,
    },
    /// Each is a cell and its side: up, down, left or right.
    Walls {
        sides: Vec<(usize, usize)>,
        on: bool,
    },
    Resize {
        rows: usize,
        cols: usize,
    },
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

pub fn paint(subject: &Subject, stroke: &Stroke) -> Result<String> {
    let Drawing { strict, board, .. } = Drawing::of(subject)?;
    let old = written(&board);
    let tokens = (0..old.rows * old.cols).map(|cell| old.cell(cell)).collect();
    let Sheet { rows, cols, walls, patterns, wraps, .. } = old;
    let mut canvas = Canvas { game: &strict, stage: &board.stage, rows, cols, tokens, walls };
    match stroke {
        Stroke::Brush { entry, it, cells } => canvas.brush((*entry, *it), cells)?,
        Stroke::Erase { cells } => canvas.brush(empty(&strict), cells)?,
        Stroke::Walls { sides, on } => sides.iter().for_each(|&side| canvas.wall(side, *on)),
        &Stroke::Resize { rows, cols } => canvas.resize(rows, cols)?,
        Stroke::Clear => canvas.clear(),
    }
    let mut sheet = Sheet::new(canvas.rows, canvas.cols, canvas.tokens);
    (sheet.walls, sheet.patterns, sheet.wraps) = (canvas.walls, patterns, wraps);
    write(&subject.level, &read_rules(&subject.rules)?, &board.stage, sheet)
}

/// The text of a board, with no note in it, which reads back as that board in a scenario.
pub fn text_of(board: &Board) -> Result<String> {
    let rules = inside::rules_of(gridwright_core::Rules::of(&board.stage));
    write(&first_level()?, &rules, &board.stage, written(board))
}

fn first_level() -> Result<String> {
    let first = Change::Add { after: None, like: None, name: String::new(), board: String::new() };
    levels::amend(levels::EMPTY, &first)
}

/// The first level of a game that has none.
pub fn blank(text: &str) -> Result<String> {
    const SIDE: usize = 6;
    let rules = read_rules(text)?;
    let strict = inside::core_rules(&rules);
    let stage = Stage::bare(strict.game.clone(), SIDE, SIDE, strict.params.clone());
    let mut sheet = Sheet::new(SIDE, SIDE, [empty(&strict.game); SIDE * SIDE]);
    sheet.walls.extend(strict.game.format.walls.then_some([0; SIDE * SIDE]).into_iter().flatten());
    write(&first_level()?, &rules, &stage, sheet)
}

/// The text of `sheet`, which reads back as that in the place of `level`.
fn write(level: &str, rules: &Rules, stage: &Stage, sheet: Sheet) -> Result<String> {
    let game = lenient(&stage.game);
    let spellings =
        [(Some(game.clone()), false), (without_spaces(game.clone()), false), (Some(game), true)];
    for (game, marks_edge) in spellings {
        let Some(game) = game else { continue };
        let board = build(Arc::new(game), stage, sheet.clone()).map_err(|flaw| flaw.why)?;
        let mut text = inside::write(board.clone());
        if marks_edge {
            // A scenario drops the indentation that a board's lines share, and so an empty first column.
            let mark = stage.game.format.comments.first().map_or(";", String::as_str);
            text += &format!("{mark} This line marks the left edge.\n");
        }
        let read = read_in_place(level, rules, &text);
        if read.is_ok_and(|read| is_same(inside::core_board(&read), &board)) {
            return Ok(text);
        }
    }
    let advice = match stage.game.format.lookup(" ") {
        Some(_) => " Spaces at its edge get lost, so give the legend another token for a space.",
        None => "",
    };
    Err(Failure(format!(
        "That board cannot be written: its rows would be read as another one.{advice}"
    )))
}

/// What `text` is read as in the place of the board of `level`, whether or not it is valid.
pub fn read_in_place(level: &str, rules: &Rules, text: &str) -> Result<gridwright::Board> {
    let change = Change::Redraw { index: 0, board: text.into(), notes: Vec::new() };
    let new = Subject { rules: String::new(), level: levels::amend(level, &change)? };
    new.board_under(rules.clone()).or_else(|_| new.board_under(lenient_rules(rules)))
}

pub fn is_same(read: &Board, drawn: &Board) -> bool {
    read.stage.geometry == drawn.stage.geometry
        && read.sheet.wraps == drawn.sheet.wraps
        && read.stage.walls == drawn.stage.walls
        && read.world().same_state(&drawn.stage.game, &drawn.world())
}

/// Spaces at the edge of a board get lost, so this writes another token for an empty cell.
fn without_spaces(mut game: Game) -> Option<Game> {
    let format = &game.format;
    let is_empty = |(entry, _): Token| format.legend[usize::from(entry)].things.is_empty();
    let space = format.lookup(" ").filter(|&token| is_empty(token))?;
    let own = format.legend.iter().map(|entry| entry.pattern.to_string());
    let mut tokens = own.chain(format.aliases.iter().map(|(alias, _)| alias.clone()));
    let other = tokens.find(|it| it != " " && format.lookup(it).is_some_and(is_empty))?;
    game.format.legend[usize::from(space.0)].pattern = Pattern::Exact(other);
    Some(game)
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
            return Err(Failure("The legend has no such token.".into()));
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
        free.ok_or(Failure("The legend has no letter left for another such piece.".into()))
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

    /// It grows and shrinks at the bottom and on the right, and a border moves with it.
    fn resize(&mut self, mut rows: usize, mut cols: usize) -> Result<()> {
        let is_side = |sets: &Vec<Sets>| sets.contains(&Sets::Rows) && sets.contains(&Sets::Cols);
        let is_square = |part: &Part| matches!(part, Part::Numbers(all) if all.iter().any(is_side));
        if self.game.format.input.iter().any(is_square) {
            (rows, cols) = if rows == self.rows { (cols, cols) } else { (rows, rows) };
        }
        if rows.min(cols) == 0 || rows.max(cols) > LONGEST_SIDE {
            return Err(Failure(format!("A side has from 1 to {LONGEST_SIDE} cells.")));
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
