//! A board as written: a rectangle of legend entries.

use smallvec::SmallVec;

use crate::game::{Drawing, Numbers, Token};

/// A number of lines of one token, along a side of a sheet.
#[derive(Clone, Copy, Default)]
pub struct Side {
    pub lines: usize,
    pub token: Token,
}

#[derive(Clone, Debug, Default)]
pub struct Sheet {
    pub rows: usize,
    pub cols: usize,
    pub entries: Vec<u8>,
    /// The value of `it` by cell. Zeros at the end are left out.
    pub its: Vec<i64>,
    /// The params that the board's text sets, by index.
    pub params: SmallVec<[(usize, Numbers); 2]>,
    /// The patterns that the board's text draws, by index.
    pub patterns: Vec<(usize, Drawing)>,
    /// The walls between cells, as in [`Stage::walls`](crate::game::Stage::walls).
    pub walls: Vec<u8>,
    /// Whether the board wraps, if its text gives bounds.
    pub wraps: Option<bool>,
    /// Another reading of the same text, for when the rules refuse this one.
    pub otherwise: Option<Box<Self>>,
}

impl Sheet {
    pub fn new(rows: usize, cols: usize, cells: impl IntoIterator<Item = Token>) -> Self {
        let mut sheet = Self { rows, cols, ..Self::default() };
        cells.into_iter().for_each(|cell| sheet.push(cell));
        sheet
    }

    pub fn cell(&self, cell: usize) -> Token {
        (self.entries[cell], self.its.get(cell).copied().unwrap_or(0))
    }

    pub fn push(&mut self, (entry, it): Token) {
        if it != 0 {
            self.its.resize(self.entries.len(), 0);
            self.its.push(it);
        }
        self.entries.push(entry);
    }

    /// Adds `token` until there are so many cells.
    pub fn fill(&mut self, cells: usize, token: Token) {
        match token {
            (entry, 0) => self.entries.resize(cells, entry),
            _ => (self.entries.len()..cells).for_each(|_| self.push(token)),
        }
    }

    /// Adds lines above, below, left and right.
    pub fn surround(&mut self, [above, below, left, right]: [Side; 4]) {
        let cols = left.lines + self.cols + right.lines;
        if above.lines + left.lines + right.lines > 0 {
            let inner = self.clone();
            self.its.clear();
            self.entries.clear();
            self.fill(above.lines * cols, above.token);
            for row in 0..inner.rows {
                self.fill(self.entries.len() + left.lines, left.token);
                (0..inner.cols).for_each(|col| self.push(inner.cell(row * inner.cols + col)));
                self.fill(self.entries.len() + right.lines, right.token);
            }
        }
        self.rows += above.lines + below.lines;
        self.cols = cols;
        self.fill(self.rows * self.cols, below.token);
    }
}
