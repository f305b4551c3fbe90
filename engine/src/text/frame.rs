//! How text sets a board's cells apart: with walls between them, as hexes, or in floors.

use std::ops::Range;

use gridwright_core::game::{Geometry, Tiling};

pub(crate) struct Frame {
    pub geometry: Geometry,
    /// As in [`Stage::walls`](gridwright_core::game::Stage::walls), if they are to be drawn.
    pub walls: Option<Vec<u8>>,
    /// The columns of one cell.
    pub width: usize,
    /// A blank line stands between floors.
    pub parts_floors: bool,
}

impl Frame {
    /// The lines of an area. `write` adds a cell to its line.
    pub fn lines(
        &self,
        [rows, cols]: [Range<usize>; 2],
        mut write: impl FnMut(&mut String, usize, usize),
    ) -> Vec<String> {
        let Geometry { tiling, floor_rows, .. } = self.geometry;
        let above = |row| self.walls.is_some().then(|| self.line_above(row, cols.clone()));
        let mut lines = Vec::from_iter(above(rows.start));
        for row in rows.clone() {
            let starts_floor = tiling == Tiling::Floors && row % floor_rows as usize == 0;
            lines.extend((self.parts_floors && starts_floor && row > rows.start).then(String::new));
            let mut line = match tiling {
                Tiling::Hex => " ".repeat(row % 2 * self.width.div_ceil(2)),
                _ => self.mark_before(row, cols.start).into(),
            };
            for col in cols.clone() {
                write(&mut line, row, col);
                // Half a hex must be a whole number of columns.
                let is_spaced = tiling == Tiling::Hex && self.width % 2 == 1 && col + 1 < cols.end;
                line += if is_spaced { " " } else { self.mark_before(row, col + 1) };
            }
            lines.push(line);
            lines.extend(above(row + 1));
        }
        lines
    }

    /// Whether a cell has a wall on its first side along an `axis`; or, past the last cell, on that
    /// one's second side.
    fn is_walled(&self, row: usize, col: usize, axis: usize) -> bool {
        let Geometry { rows, cols, .. } = self.geometry;
        let side = 2 * axis + usize::from(row == rows || col == cols);
        let sides =
            self.walls.as_ref().and_then(|it| it.get(row.min(rows - 1) * cols + col.min(cols - 1)));
        sides.is_some_and(|sides| sides >> side & 1 == 1)
    }

    fn line_above(&self, row: usize, cols: Range<usize>) -> String {
        let side =
            |col| if self.is_walled(row, col, 0) { "-" } else { " " }.repeat(self.width) + "+";
        cols.map(side).fold("+".into(), |line, side| line + &side)
    }

    fn mark_before(&self, row: usize, col: usize) -> &'static str {
        match self.walls {
            None => "",
            _ if self.is_walled(row, col, 1) => "|",
            _ => " ",
        }
    }
}
