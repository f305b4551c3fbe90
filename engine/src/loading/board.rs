//! Boards, as they come from a file.

use std::sync::Arc;

use gridwright_core::Sheet;
use gridwright_core::game::{Game, Stage, World};
use gridwright_core::wording::printable;
use gridwright_solve::Cache;

use crate::error::{Diagnostic, Error, ErrorKind, Result};

/// A valid start for a game, with the values of its params.
#[derive(Clone, Debug)]
pub struct Board {
    pub(crate) inner: Box<gridwright_core::Board>,
    pub(crate) cache: Arc<Cache>,
}

/// The boards of a file. A bad one is an error, and those after it follow where their start is plain.
pub struct Boards<'a> {
    pub(crate) inner: gridwright_files::Boards<'a>,
    pub(crate) cache: Arc<Cache>,
}

impl std::fmt::Debug for Boards<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Boards").field("file", &self.inner.file).finish_non_exhaustive()
    }
}

impl Iterator for Boards<'_> {
    type Item = Result<Board>;

    fn next(&mut self) -> Option<Result<Board>> {
        let read = self.inner.next()?.map_err(Error::from);
        Some(read.map(|inner| Board { inner, cache: self.cache.clone() }))
    }
}

impl Boards<'_> {
    /// The board of a text that must hold just one.
    pub(crate) fn only(self) -> Result<Board> {
        Ok(Board { inner: self.inner.only()?, cache: self.cache.clone() })
    }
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

    /// An error about the board as a whole.
    pub(crate) fn error(&self, kind: ErrorKind, message: impl Into<String>) -> Error {
        Error::new(kind, self.inner.diagnose(message))
    }

    /// `Level 2 (Its title)`.
    pub(crate) fn heading(&self, level: u64) -> String {
        let title = self.title().filter(|title| title.parse::<u64>().is_err());
        let title = title.map_or(String::new(), |title| format!(" ({:.60})", printable(title)));
        format!("Level {level}{title}")
    }
}

/// What was written of a board, without its padding.
pub fn written(board: &gridwright_core::Board) -> Sheet {
    let [rows, cols] = board.written.clone();
    let cells =
        rows.clone().flat_map(|row| cols.clone().map(move |col| row * board.sheet.cols + col));
    let mut sheet = Sheet::new(rows.len(), cols.len(), cells.map(|cell| board.sheet.cell(cell)));
    sheet.walls.clone_from(&board.stage.walls);
    sheet.patterns.clone_from(&board.sheet.patterns);
    sheet.wraps = board.sheet.wraps;
    sheet
}
