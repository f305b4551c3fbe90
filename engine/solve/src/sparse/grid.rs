//! A board's geometry, without the divisions that would be most of a step's time.

use gridwright_core::game::{Dir, Geometry};
use gridwright_core::semantics::Cell;

#[derive(Clone, Copy)]
pub struct Grid {
    pub rows: u32,
    pub cols: u32,
    pub wraps: bool,
    /// 2^63 over the columns, rounded up.
    inverse: u64,
}

impl Grid {
    pub fn new(Geometry { rows, cols, wraps }: Geometry) -> Self {
        Self { rows: rows as u32, cols: cols as u32, wraps, inverse: (1 << 63) / cols as u64 + 1 }
    }

    pub fn cells(self) -> usize {
        (self.rows * self.cols) as usize
    }

    /// The row and the column.
    #[inline(always)]
    pub fn place(self, cell: Cell) -> (u32, u32) {
        let row = ((u128::from(2 * cell) * u128::from(self.inverse)) >> 64) as u32;
        (row, cell - row * self.cols)
    }

    /// The cell at offset `dir` from `cell`, unless that is off the board.
    #[inline(always)]
    pub fn step(self, cell: Cell, dir: Dir) -> Option<Cell> {
        let (row, col) = self.place(cell);
        let (row, col) = (row.wrapping_add_signed(dir.rows), col.wrapping_add_signed(dir.cols));
        if row < self.rows && col < self.cols {
            return Some(row * self.cols + col);
        }
        let wrapped = |at: u32, size: u32| (at as i32).rem_euclid(size as i32) as u32;
        self.wraps.then(|| wrapped(row, self.rows) * self.cols + wrapped(col, self.cols))
    }

    /// The steps between two cells, with nothing in the way.
    pub fn span(self, from: Cell, to: Cell, diagonal: bool) -> u32 {
        let axis = |from: u32, to: u32, size: u32| match from.abs_diff(to) {
            steps if self.wraps => steps.min(size - steps),
            steps => steps,
        };
        let (from, to) = (self.place(from), self.place(to));
        let (rows, cols) = (axis(from.0, to.0, self.rows), axis(from.1, to.1, self.cols));
        if diagonal { rows.max(cols) } else { rows + cols }
    }
}
