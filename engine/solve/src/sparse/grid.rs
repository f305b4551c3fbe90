//! A board's geometry, without the divisions that would be most of a step's time.

use gridwright_core::game::{Dir, Geometry, Tiling};
use gridwright_core::semantics::Cell;

#[derive(Clone, Copy)]
pub struct Grid {
    pub rows: u32,
    pub cols: u32,
    pub wraps: [bool; 2],
    pub tiling: Tiling,
    floor_rows: u32,
    /// 2^63 over the columns, rounded up.
    inverse: u64,
}

impl Grid {
    pub fn new(Geometry { rows, cols, wraps, tiling, floor_rows }: Geometry) -> Self {
        let inverse = (1 << 63) / cols as u64 + 1;
        Self { rows: rows as u32, cols: cols as u32, wraps, tiling, floor_rows, inverse }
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
        if self.tiling == Tiling::Square {
            let (row, col) = self.place(cell);
            let (row, col) = (row.wrapping_add_signed(dir.rows), col.wrapping_add_signed(dir.cols));
            if row < self.rows && col < self.cols {
                return Some(row * self.cols + col);
            } else if self.wraps == [false; 2] {
                return None;
            }
        }
        self.step_slowly(cell, dir)
    }

    #[inline(never)]
    fn step_slowly(self, cell: Cell, dir: Dir) -> Option<Cell> {
        let Self { rows, cols, wraps, tiling, floor_rows, .. } = self;
        let geometry =
            Geometry { rows: rows as usize, cols: cols as usize, wraps, tiling, floor_rows };
        geometry.step(cell as usize, dir).map(|cell| cell as Cell)
    }

    /// The steps between two cells of flat squares, with nothing in the way.
    pub fn span(self, from: Cell, to: Cell, diagonal: bool) -> u32 {
        let axis = |from: u32, to: u32, size: u32, wraps: bool| match from.abs_diff(to) {
            steps if wraps => steps.min(size - steps),
            steps => steps,
        };
        let (from, to) = (self.place(from), self.place(to));
        let (rows, cols) = (
            axis(from.0, to.0, self.rows, self.wraps[0]),
            axis(from.1, to.1, self.cols, self.wraps[1]),
        );
        if diagonal { rows.max(cols) } else { rows + cols }
    }
}
