//! Where a lone marble comes to rest, from each place and for each tilt.

use std::array;

use wide::u8x16;

use super::{DOWN, HOLE, LEFT, RIGHT, UP, WALL};
use crate::native::Grid;

pub(super) trait Stops {
    /// The place of a marble that has dropped into a hole.
    const GONE: u32;

    fn stop(&self, place: u32, tilt: usize) -> u32;

    /// What to add to a place (wrapping) to get the one behind it.
    fn behind(&self, tilt: usize) -> u32;

    fn bytes(&self) -> usize;
}

fn steps_back(width: u32) -> [u32; 4] {
    [width, width.wrapping_neg(), 1, 1u32.wrapping_neg()]
}

/// For a board of any size. A place is a cell.
pub(super) struct Table {
    stops: Vec<[u32; 4]>,
    behind: [u32; 4],
}

impl Table {
    pub fn bytes_for(grid: &Grid) -> usize {
        grid.cells.len() * size_of::<[u32; 4]>()
    }

    pub fn new(&Grid { rows, cols, cells }: &Grid) -> Self {
        let behind = steps_back(cols as u32);
        let mut stops = vec![[0; 4]; cells.len()];
        // A marble stops where the one ahead of it would, so that one is worked out first.
        let mut fill = |cell: usize, tilt: usize, is_at_edge: bool| {
            let ahead = (cell as u32).wrapping_sub(behind[tilt]) as usize;
            stops[cell][tilt] = match if is_at_edge { WALL } else { cells[ahead] } {
                WALL => cell as u32,
                HOLE => Self::GONE,
                _ => stops[ahead][tilt],
            };
        };
        for (row, col) in (0..rows).flat_map(|row| (0..cols).map(move |col| (row, col))) {
            let (cell, opposite) = (row * cols + col, cells.len() - 1 - row * cols - col);
            fill(cell, UP, row == 0);
            fill(cell, LEFT, col == 0);
            fill(opposite, DOWN, row == 0);
            fill(opposite, RIGHT, col == 0);
        }
        Self { stops, behind }
    }
}

impl Stops for Table {
    const GONE: u32 = u32::MAX;

    fn stop(&self, place: u32, tilt: usize) -> u32 {
        self.stops[place as usize][tilt]
    }

    fn behind(&self, tilt: usize) -> u32 {
        self.behind[tilt]
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.stops[..])
    }
}

const SIDE: usize = 16;
type Square = [[u8; SIDE]; SIDE];

/// For a small board. A place is a byte, the row and then the column, so a whole row of stops is
/// one vector. The stops for left and right are kept by column, to be made in the same way.
#[derive(Default)]
pub(super) struct SmallTable {
    stops: [Square; 4],
}

impl SmallTable {
    /// A full 16 by 16 does not fit, as the last place stands for [`Stops::GONE`].
    pub fn fits(grid: &Grid) -> bool {
        grid.rows < SIDE && grid.cols < SIDE
    }

    pub fn place(grid: &Grid, cell: u32) -> u32 {
        cell / grid.cols as u32 * SIDE as u32 + cell % grid.cols as u32
    }

    pub fn load(&mut self, grid: &Grid) {
        let mut cells = [0; SIDE * SIDE];
        cells[..grid.cells.len()].copy_from_slice(grid.cells);
        // A row is taken with the cells that follow it, which are never asked about.
        let row = |row: usize| *cells[row * grid.cols..].first_chunk().unwrap_or(&[0; SIDE]);
        let by_row: Square = array::from_fn(row);
        let by_col = transposed(by_row);
        let [up, down, left, right] = &mut self.stops;
        sweep(&by_row[..grid.rows], [up, down], array::from_fn(|col| col as u8), SIDE as u8);
        sweep(&by_col[..grid.cols], [left, right], array::from_fn(|row| (row * SIDE) as u8), 1);
    }
}

/// Four perfect shuffles of its halves turn a square's rows into its columns.
fn transposed(square: Square) -> Square {
    let mut lines = square.map(u8x16::from);
    for _ in 0..SIDE.ilog2() {
        lines = array::from_fn(|line| {
            let (upper, lower) = (lines[line / 2], lines[line / 2 + SIDE / 2]);
            if line % 2 == 0 {
                u8x16::interleave_low(upper, lower)
            } else {
                u8x16::interleave_high(upper, lower)
            }
        });
    }
    lines.map(u8x16::to_array)
}

/// Fills in the stops towards the first line and towards the last. `first` has the places of the
/// first line, and each later line's are `step` greater.
#[inline(always)]
fn sweep(lines: &[[u8; SIDE]], [back, forth]: [&mut Square; 2], first: [u8; SIDE], step: u8) {
    let last = lines.len() - 1;
    let places = |line: usize| first.map(|it| it.wrapping_add((line as u8).wrapping_mul(step)));
    let (mut behind, mut ahead) = (places(0), places(last));
    for (line, opposite) in (0..=last).zip((0..=last).rev()) {
        (back[line], forth[opposite]) = (behind, ahead);
        carry(&mut behind, lines[line], places(line + 1));
        carry(&mut ahead, lines[opposite], places(opposite.wrapping_sub(1)));
    }
}

/// Updates `stops` for the line beyond `cells`, whose places are `places`: a marble there stops
/// at once against a wall, and drops into a hole.
#[inline(always)]
fn carry(stops: &mut [u8; SIDE], cells: [u8; SIDE], places: [u8; SIDE]) {
    for i in 0..SIDE {
        let [wall, hole] = [WALL, HOLE].map(|kind| u8::from(cells[i] == kind).wrapping_neg());
        stops[i] = stops[i] & !wall | places[i] & wall | hole;
    }
}

impl Stops for SmallTable {
    const GONE: u32 = u8::MAX as u32;

    fn stop(&self, place: u32, tilt: usize) -> u32 {
        let index = (place as u8).rotate_left(2 * (tilt & LEFT) as u32);
        self.stops[tilt].as_flattened()[usize::from(index)].into()
    }

    fn behind(&self, tilt: usize) -> u32 {
        steps_back(SIDE as u32)[tilt]
    }

    fn bytes(&self) -> usize {
        size_of::<Self>()
    }
}
