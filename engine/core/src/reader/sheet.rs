//! A board as written: a rectangle of legend entries.

use smallvec::SmallVec;

/// An entry of the legend, and the value of `it`.
pub type Cell = (u8, i64);

/// So many lines of one entry, along a side of a sheet.
#[derive(Clone, Copy, Default)]
pub struct Side {
    pub lines: usize,
    pub entry: u8,
}

#[derive(Clone, Debug, Default)]
pub struct Sheet {
    pub rows: usize,
    pub cols: usize,
    pub entries: Vec<u8>,
    /// The value of `it` by cell. It ends after the last that is not 0.
    pub(super) its: Vec<i64>,
    /// The params that the header sets.
    pub params: SmallVec<[(usize, i64); 2]>,
    /// Another reading of the same text, for when the rules refuse this one.
    pub otherwise: Option<Box<Self>>,
}

impl Sheet {
    pub fn new(rows: usize, cols: usize, cells: impl IntoIterator<Item = Cell>) -> Self {
        let mut sheet = Self { rows, cols, ..Self::default() };
        cells.into_iter().for_each(|cell| sheet.push(cell));
        sheet
    }

    pub fn cell(&self, cell: usize) -> Cell {
        (self.entries[cell], self.its.get(cell).copied().unwrap_or(0))
    }

    pub fn push(&mut self, (entry, it): Cell) {
        if it != 0 {
            self.its.resize(self.entries.len(), 0);
            self.its.push(it);
        }
        self.entries.push(entry);
    }

    /// Adds lines above, below, left and right.
    pub fn surround(&mut self, [above, below, left, right]: [Side; 4]) {
        let cols = left.lines + self.cols + right.lines;
        if above.lines + left.lines + right.lines > 0 {
            let inner = self.clone();
            self.its.clear();
            self.entries.clear();
            self.entries.resize(above.lines * cols, above.entry);
            for row in 0..inner.rows {
                self.entries.resize(self.entries.len() + left.lines, left.entry);
                (0..inner.cols).for_each(|col| self.push(inner.cell(row * inner.cols + col)));
                self.entries.resize(self.entries.len() + right.lines, right.entry);
            }
        }
        self.rows += above.lines + below.lines;
        self.cols = cols;
        self.entries.resize(self.rows * self.cols, below.entry);
    }
}
