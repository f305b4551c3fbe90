//! Boards that are drawn with walls between their cells.

use super::{Reader, Reading, Sheet};
use crate::error::Diagnostic;
use crate::game::{Edge, WALL_MARKS};

impl Reader<'_> {
    /// Makes a board of a drawing that was read as if each character were a cell.
    pub fn take_out_walls(&mut self, drawing: &Sheet) -> Reading {
        let entry = |row, col| {
            let index = drawing.entries[row * drawing.cols + usize::min(col, drawing.cols - 1)];
            &self.format().legend[usize::from(index)]
        };
        let mark = |row, col| entry(row, col).pattern.to_string();
        let is_wall = |row, col| WALL_MARKS.contains(&&*mark(row, col));
        let refuse = |message: &str, row, col| {
            let help = "draw a corner on every side of each cell, as in `+-+`, `|.|`, `+-+`";
            Err(self.locate(Diagnostic::new(message).help(help), Some((row, col))))
        };
        // The first two corners give the indentation and the width of a cell.
        let indent = (0..drawing.cols).find(|&col| mark(0, col) != " ").unwrap_or(0);
        let second = (indent + 2..drawing.cols).find(|&col| mark(0, col) == "+");
        let stride = second.map_or(2, |col| col - indent);
        let end = |row| (0..drawing.cols).rfind(|&col| mark(row, col) != " ").unwrap_or(0);
        for row in (1..drawing.rows).filter(|_| mark(0, indent) == "+") {
            let is_astray = |&col: &usize| match &*mark(row, col) {
                "+" => row % 2 == 0 && col.abs_diff(indent) % stride > 0,
                " " => false,
                _ => row % 2 == 0 && mark(row, indent) == "|" && !is_wall(row, col),
            };
            if let Some(col) = (0..drawing.cols).find(is_astray) {
                return refuse("this is out of line with the corners above it", row, col);
            } else if end(row) > end(0) {
                return refuse("this line is longer than the drawing's first", row, end(row));
            } else if row % 2 == 0 && mark(row, indent) == "+" && end(row) < end(0) {
                return refuse("this line of corners is shorter than the drawing", row, end(row));
            }
        }
        let (rows, cols) = (drawing.rows / 2, (drawing.cols - indent) / stride);
        if rows * cols == 0
            || drawing.rows.is_multiple_of(2)
            || drawing.cols != indent + cols * stride + 1
        {
            let message = "this drawing does not end at a corner";
            return refuse(message, drawing.rows - 1, drawing.cols - 1);
        }
        let mut sheet = Sheet { rows, cols, ..Sheet::default() };
        for (row, col) in
            (0..drawing.rows).flat_map(|row| (0..drawing.cols).map(move |col| (row, col)))
        {
            let is_cell = row % 2 == 1 && col > indent && (col - indent) % stride > 0;
            if !is_cell && !is_wall(row, col) && !entry(row, col).is_blank {
                return refuse("this stands between cells, where only a wall can", row, col);
            }
        }
        let (mut short_row, mut has_blank_cells) = (None, false);
        for (row, col) in
            (0..rows * cols).map(|it| (it / cols * 2 + 1, indent + it % cols * stride))
        {
            let inner = col + 1..col + stride;
            let mut filled = inner.clone().filter(|&it| mark(row, it) != " ");
            let at = filled.next().unwrap_or(col + 1);
            if filled.next().is_some() || is_wall(row, at) && entry(row, at).is_blank {
                return refuse("a cell holds one token of the legend", row, at);
            }
            let is_blank = mark(row, at) == " ";
            if is_blank && at > end(row) {
                short_row.get_or_insert(row);
            } else if is_blank {
                has_blank_cells = true;
            }
            sheet.push(drawing.cell(row * drawing.cols + at));
            let [above, below] =
                [row - 1, row + 1].map(|row| inner.clone().any(|it| is_wall(row, it)));
            let sides = [above, below, is_wall(row, col), is_wall(row, col + stride)];
            sheet.walls.push(sides.iter().rfold(0, |bits, &side| bits << 1 | u8::from(side)));
        }
        // Where cells are drawn blank, a short row is only one with an open side.
        if !has_blank_cells && let Some(row) = short_row {
            return refuse("this row has fewer cells than the drawing", row, end(row));
        }
        join_borders(&mut sheet, self.lexer.game.edges.map(|edge| edge == Edge::Wrap));
        self.row_lines.clear();
        Ok(sheet)
    }
}

/// Where the board wraps, a wall on one border is also on the opposite border.
fn join_borders(sheet: &mut Sheet, wraps: [bool; 2]) {
    let (rows, cols) = (sheet.rows, sheet.cols);
    let tops = (0..cols).map(|col| (col, (rows - 1) * cols + col, 1));
    let lefts = (0..rows).map(|row| (row * cols, (row + 1) * cols - 1, 4));
    for (first, last, side) in tops.filter(|_| wraps[0]).chain(lefts.filter(|_| wraps[1])) {
        sheet.walls[first] |= sheet.walls[last] >> 1 & side;
        sheet.walls[last] |= (sheet.walls[first] & side) << 1;
    }
}
