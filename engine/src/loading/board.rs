//! Boards, as they come from a file.

use std::sync::Arc;

use gridwright_core::game::{Game, Stage, Tiling, World};
use gridwright_core::wording::printable;
use gridwright_core::{Flaw, Sheet};
use gridwright_solve::Cache;

use crate::error::{Diagnostic, Error, ErrorKind, Result};
use crate::loading::guard::Guard;
use crate::text::letters::split_moves;

/// A valid start for a game, with the values of its params.
#[derive(Clone, Debug)]
pub struct Board {
    pub(crate) inner: Box<gridwright_core::Board>,
    pub(crate) cache: Arc<Cache>,
}

/// The boards of a file. A bad one is an error, and those after it follow where their start is plain.
pub struct Boards<'a> {
    pub(super) inner: gridwright_files::Boards<'a>,
    pub(super) cache: Arc<Cache>,
    pub(super) guard: Option<Arc<Guard>>,
}

/// What a program that shows a board must know of its game: see [`Board::info`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct GameInfo<'a> {
    /// The game's name.
    pub name: &'a str,
    /// The game's description.
    pub about: &'a str,
    /// What messages call the rule file, and its text.
    pub source: (&'a str, &'a str),
    /// Whether it runs by turns, with no moves to choose.
    pub is_simulation: bool,
    /// Whether all there is to do is to place things so that the goal holds.
    pub is_placement_puzzle: bool,
    /// `"turn"` for a simulation, and otherwise `"move"`.
    pub unit: &'static str,
    /// Whether the goal has a `win`.
    pub has_win: bool,
    /// Whether the goal has a `score`.
    pub has_score: bool,
    /// Whether the rules have a `Pay`.
    pub has_costs: bool,
    /// Whether the rules roll.
    pub has_chance: bool,
    /// The names of the two players, if it is a game for two.
    pub players: Option<[&'a str; 2]>,
    /// Whether walls are drawn between the cells.
    pub has_walls: bool,
    /// Whether spaces divide the tokens of a row.
    pub is_spaced: bool,
    /// The rules' bound on moves, for this board.
    pub max_moves: Option<u32>,
}

impl GameInfo<'_> {
    /// Whether there is anything to solve.
    pub fn has_goal(&self) -> bool {
        self.has_win || self.has_score
    }

    /// Whether one player decides everything: there are no rolls, and there is no opponent.
    pub fn is_puzzle(&self) -> bool {
        !self.has_chance && self.players.is_none()
    }
}

impl std::fmt::Debug for Boards<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Boards").field("file", &self.inner.file).finish_non_exhaustive()
    }
}

impl Iterator for Boards<'_> {
    type Item = Result<Board>;

    fn next(&mut self) -> Option<Result<Board>> {
        let read = self.inner.next()?.map_err(|why| with_limit(why, self.guard.as_deref()));
        Some(read.map(|inner| Board { inner, cache: self.cache.clone() }))
    }
}

impl Boards<'_> {
    /// The board of a text that must hold just one.
    pub(crate) fn only(self) -> Result<Board> {
        let inner = self.inner.only().map_err(|why| with_limit(why, self.guard.as_deref()))?;
        Ok(Board { inner, cache: self.cache })
    }
}

fn with_limit(error: gridwright_core::Error, guard: Option<&Guard>) -> Error {
    guard.into_iter().fold(error.into(), |error, guard| guard.name_limit(error))
}

impl Board {
    /// The title or comment above the board in its file.
    pub fn title(&self) -> Option<&str> {
        self.inner.title.as_deref()
    }

    /// The numbers of rows and of columns, padding included.
    pub fn size(&self) -> (usize, usize) {
        (self.inner.sheet.rows, self.inner.sheet.cols)
    }

    /// Each param's name and its value on this board: one number, or the entries of a table.
    pub fn params(&self) -> Vec<(&str, &[i64])> {
        let params = self.game().params.iter().zip(&self.stage().params);
        params.map(|(param, value)| (&*param.name, &value[..])).collect()
    }

    /// What was read in one way, but may have been meant in another.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.inner.warnings
    }

    /// The name of its game, and what kind of game that is.
    pub fn info(&self) -> GameInfo<'_> {
        let game = self.game();
        GameInfo {
            name: &game.name,
            about: &game.about,
            source: (&game.source.name, &game.source.text),
            is_simulation: game.is_simulation(),
            is_placement_puzzle: game.is_placement_puzzle(),
            unit: game.unit(),
            has_win: game.goal.win.is_some(),
            has_score: game.goal.score.is_some(),
            has_costs: game.has_costs,
            has_chance: game.has_chance,
            players: game.players.as_ref().map(|it| it.names.each_ref().map(String::as_str)),
            has_walls: game.has_walls(),
            is_spaced: game.format.words && !game.has_walls() && game.tiling != Tiling::Hex,
            max_moves: self.stage().most_moves,
        }
    }

    /// The same board, with other rolls in the games that are played on it. The seed is 0 at first.
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.inner.stage.seed = seed;
        self
    }

    /// See [`with_seed`](Self::with_seed).
    pub fn seed(&self) -> u64 {
        self.stage().seed
    }

    /// The moves of a list such as `left; B down 2` or `3R`, each spelt in full.
    pub fn split_moves(&self, list: &str) -> Result<Vec<String>> {
        split_moves(self.game(), list)
    }

    pub(crate) fn stage(&self) -> &Stage {
        &self.inner.stage
    }

    pub(crate) fn game(&self) -> &Game {
        &self.inner.stage.game
    }

    /// Whether a solution has a score or a cost.
    pub(crate) fn has_value(&self) -> bool {
        self.game().goal.score.is_some() || self.game().has_costs
    }

    /// A board that starts at `world`, with the setup done and so many moves `played`.
    pub(crate) fn resume(&self, world: World, played: u32) -> Self {
        Self { inner: self.inner.resume(world, played).into(), cache: self.cache.clone() }
    }

    /// Whether its scenario marks it as a `fixture`: there for tests, and not for players.
    pub fn is_fixture(&self) -> bool {
        self.inner.is_fixture
    }

    /// Whether its scenario marks it as too `large` to search whole. With no limit on time or states,
    /// [`solve`](Self::solve) then takes [any](crate::Options::any) solution.
    pub fn is_large(&self) -> bool {
        self.inner.is_large
    }

    /// The same board in another `game`, for which nothing that was compiled holds.
    pub(crate) fn in_game(&self, game: Game) -> Self {
        let mut inner = self.inner.clone();
        inner.stage.game = Arc::new(game);
        Self { inner, cache: Arc::default() }
    }

    /// An error about the board as a whole.
    pub(crate) fn error(&self, kind: ErrorKind, message: impl Into<String>) -> Error {
        Error::new(kind, self.inner.diagnose(message))
    }

    /// `Level 2 (Its title)`, were it number `level` of its file. It is safe to print.
    pub fn heading(&self, level: u64) -> String {
        let title = self.title().filter(|title| title.parse::<u64>().is_err());
        let title = title.map_or(String::new(), |title| format!(" ({:.60})", printable(title)));
        format!("Level {level}{title}")
    }
}

/// What was written of a board, without its padding.
pub(crate) fn written(board: &gridwright_core::Board) -> Sheet {
    let [rows, cols] = board.written.clone();
    let cells =
        rows.clone().flat_map(|row| cols.clone().map(move |col| row * board.sheet.cols + col));
    let mut sheet = Sheet::new(rows.len(), cols.len(), cells.map(|cell| board.sheet.cell(cell)));
    sheet.walls.clone_from(&board.stage.walls);
    sheet.patterns.clone_from(&board.sheet.patterns);
    sheet.wraps = board.sheet.wraps;
    sheet
}

/// The board of `sheet`, if `rules` accept it. Messages place it on `line` of `file`.
pub(crate) fn build(
    rules: &gridwright_core::Rules,
    sheet: Sheet,
    (file, line): (&str, usize),
) -> Result<Box<gridwright_core::Board>, Flaw> {
    let mut board = gridwright_core::Board::lay_out(rules, sheet, file.into(), line)?;
    board.validate(&|_| None).map(|()| board)
}
