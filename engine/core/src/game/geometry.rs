//! The shape of a board: which cells it has, and which lie beside which.

use super::{Dir, Entity};

/// How cells lie side by side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tiling {
    #[default]
    Square,
    /// Rows 1, 3 and so on lie half a cell to the right. A direction's columns count half cells,
    /// so that directions add up as on squares.
    Hex,
    /// Square floors of equal size, with their rows one after another.
    Floors,
}

const DIAGONALS: [(&str, Dir); 4] = [
    ("up_left", Dir::new(-1, -1)),
    ("up_right", Dir::new(-1, 1)),
    ("down_left", Dir::new(1, -1)),
    ("down_right", Dir::new(1, 1)),
];
const HEX: [Dir; 6] = {
    let [(_, up_left), (_, up_right), (_, down_left), (_, down_right)] = DIAGONALS;
    [up_left, up_right, Dir::new(0, -2), Dir::new(0, 2), down_left, down_right]
};
/// The four of a square first, then its diagonals.
const SQUARE: [Dir; 8] = {
    let ([up, down, left, right], [a, b, c, d]) = (Dir::FOUR, DIAGONALS);
    [up, down, left, right, a.1, b.1, c.1, d.1]
};
/// The six of a cube first, then its diagonals.
const CUBE: [Dir; 26] = {
    let mut all = [Dir::new(-Dir::FLOOR, 0); 26];
    all[5] = Dir::new(Dir::FLOOR, 0);
    let mut index = 0;
    while index < 8 {
        let Dir { rows, cols } = SQUARE[index];
        all[if index < 4 { index } else { index + 2 }] = SQUARE[index];
        all[10 + index] = Dir::new(rows - Dir::FLOOR, cols);
        all[18 + index] = Dir::new(rows + Dir::FLOOR, cols);
        index += 1;
    }
    all
};

impl Tiling {
    /// The steps to the cells that share a side, in canonical order.
    pub fn directions(self) -> &'static [Dir] {
        self.neighbours(false)
    }

    #[inline]
    pub fn neighbours(self, diagonal: bool) -> &'static [Dir] {
        match self {
            Self::Square => &SQUARE[..if diagonal { 8 } else { 4 }],
            Self::Hex => &HEX,
            Self::Floors => &CUBE[..if diagonal { 26 } else { 6 }],
        }
    }

    /// The directions that lead to later cells.
    pub fn forward(self) -> impl Iterator<Item = Dir> {
        self.directions().iter().copied().filter(|&dir| dir > Dir::STAY)
    }

    /// The directions that formulas know by name.
    pub fn names(self) -> impl Iterator<Item = (&'static str, Dir)> {
        let names: &[_] = match self {
            Self::Square => &Dir::NAMES,
            Self::Hex => &["up_left", "up_right", "left", "right", "down_left", "down_right"],
            Self::Floors => &["up", "down", "left", "right", "above", "below"],
        };
        let diagonals = DIAGONALS.into_iter().filter(move |_| self != Self::Hex);
        names.iter().copied().zip(self.directions().iter().copied()).chain(diagonals)
    }

    /// A direction in words.
    pub fn spell(self, dir: Dir) -> String {
        let named = self.names().find(|&(_, it)| it == dir && self != Self::Square);
        match (named, self) {
            (Some((name, _)), _) => name.into(),
            (None, Self::Hex) if dir.rows == 0 => Dir::new(0, dir.cols / 2).to_string(),
            (None, _) => dir.to_string(),
        }
    }
}

/// The size and the shape of a board. Cells are numbered in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    pub rows: usize,
    pub cols: usize,
    /// Whether the top is joined to the bottom, and whether the sides are.
    pub wraps: [bool; 2],
    pub tiling: Tiling,
    /// The rows of one floor, if it has floors.
    pub floor_rows: u32,
}

impl Geometry {
    pub fn cells(self) -> usize {
        self.rows * self.cols
    }

    pub fn wraps(self) -> bool {
        self.wraps != [false; 2]
    }

    /// The cell at offset `dir` from `cell`, unless that is off the board.
    #[inline]
    pub fn step(self, cell: usize, dir: Dir) -> Option<usize> {
        let (row, col) = self.land(cell, dir);
        Some(row? * self.cols + col?)
    }

    /// The row and the column at offset `dir` from `cell`, each unless it is off the board.
    #[inline]
    pub fn land(self, cell: usize, dir: Dir) -> (Option<usize>, Option<usize>) {
        let within = |to: i64, size: usize, wraps: bool| match (0..size as i64).contains(&to) {
            true => Some(to as usize),
            false => wraps.then(|| to.rem_euclid(size as i64) as usize),
        };
        let (row, col) = (cell as u32 / self.cols as u32, cell as u32 % self.cols as u32);
        let (down, right) =
            (i64::from(row) + i64::from(dir.rows), i64::from(col) + i64::from(dir.cols));
        let [rows_wrap, cols_wrap] = self.wraps;
        match self.tiling {
            Tiling::Square => {
                (within(down, self.rows, rows_wrap), within(right, self.cols, cols_wrap))
            }
            Tiling::Hex => {
                let halves = right + i64::from(col + row % 2) - (down & 1);
                let col = within(halves >> 1, self.cols, cols_wrap).filter(|_| halves & 1 == 0);
                (within(down, self.rows, rows_wrap), col)
            }
            Tiling::Floors => {
                let ((floors, flat), size) = (dir.floors(), self.floor_rows);
                let first = (i64::from(row / size) + i64::from(floors)) * i64::from(size);
                let row = i64::from(row % size) + i64::from(flat.rows);
                let row =
                    within(first, self.rows, false).zip(within(row, size as usize, rows_wrap));
                (row.map(|(first, row)| first + row), within(right, self.cols, cols_wrap))
            }
        }
    }

    /// The offset from one cell to another, not crossing any edge.
    pub fn offset(self, from: usize, to: usize) -> Dir {
        let place = |cell: usize| {
            let (row, col) = ((cell / self.cols) as i32, (cell % self.cols) as i32);
            let size = self.floor_rows as i32;
            match self.tiling {
                Tiling::Square => Dir::new(row, col),
                Tiling::Hex => Dir::new(row, 2 * col + row % 2),
                Tiling::Floors => Dir::new((row / size).wrapping_mul(Dir::FLOOR) + row % size, col),
            }
        };
        let (from, to) = (place(from), place(to));
        Dir::new(to.rows.wrapping_sub(from.rows), to.cols - from.cols)
    }

    /// The offset of each of an entity's cells from its first.
    pub fn outline(self, entity: &Entity) -> Vec<Dir> {
        entity.cells.iter().map(|&cell| self.offset(entity.cells[0], cell)).collect()
    }

    /// The row and the column.
    pub fn place(self, cell: usize) -> (usize, usize) {
        (cell / self.cols, cell % self.cols)
    }

    pub fn spell(self, cell: usize) -> String {
        format!("{},{}", cell / self.cols, cell % self.cols)
    }
}
