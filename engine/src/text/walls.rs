//! The walls between cells, as text draws them.

use std::ops::Range;

use gridwright_core::game::{Dir, Stage};

/// The line above `row`, over some `cols` that are each `width` wide. The last row has one below it.
pub(crate) fn line_above(stage: &Stage, row: usize, cols: Range<usize>, width: usize) -> String {
    let last = stage.geometry.rows - 1;
    let dir = if row > last { Dir::DOWN } else { Dir::DOWN.reversed() };
    let is_walled = |col| stage.is_walled(row.min(last) * stage.geometry.cols + col, dir);
    let side = |col| if is_walled(col) { "-" } else { " " }.repeat(width) + "+";
    cols.map(side).fold("+".into(), |line, side| line + &side)
}

/// What stands to the left of a cell. The last column has one to its right.
pub(crate) fn mark_before(stage: &Stage, row: usize, col: usize) -> &'static str {
    let last = stage.geometry.cols - 1;
    let dir = if col > last { Dir::RIGHT } else { Dir::RIGHT.reversed() };
    if stage.is_walled(row * stage.geometry.cols + col.min(last), dir) { "|" } else { " " }
}
