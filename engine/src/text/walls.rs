//! The walls between cells, as text draws them.

use std::ops::Range;

use gridwright_core::game::{Dir, Stage};

/// The lines of an `area`, with walls if the rules have them. `write` adds a cell, `width` wide, to its line.
pub(crate) fn lines(
    stage: &Stage,
    [rows, cols]: [Range<usize>; 2],
    width: usize,
    mut write: impl FnMut(&mut String, usize, usize),
) -> Vec<String> {
    let has_walls = stage.game.format.walls;
    let above = |row| has_walls.then(|| line_above(stage, row, cols.clone(), width));
    let before = |row, col| if has_walls { mark_before(stage, row, col) } else { "" };
    let mut lines = Vec::from_iter(above(rows.start));
    for row in rows {
        let mut line = before(row, cols.start).to_string();
        for col in cols.clone() {
            write(&mut line, row, col);
            line += before(row, col + 1);
        }
        lines.push(line);
        lines.extend(above(row + 1));
    }
    lines
}

/// The line above `row`, over some `cols` that are each `width` wide. The last row has one below it.
fn line_above(stage: &Stage, row: usize, cols: Range<usize>, width: usize) -> String {
    let last = stage.geometry.rows - 1;
    let dir = if row > last { Dir::DOWN } else { Dir::DOWN.reversed() };
    let is_walled = |col| stage.is_walled(row.min(last) * stage.geometry.cols + col, dir);
    let side = |col| if is_walled(col) { "-" } else { " " }.repeat(width) + "+";
    cols.map(side).fold("+".into(), |line, side| line + &side)
}

/// What stands to the left of a cell. The last column has one to its right.
fn mark_before(stage: &Stage, row: usize, col: usize) -> &'static str {
    let last = stage.geometry.cols - 1;
    let dir = if col > last { Dir::RIGHT } else { Dir::RIGHT.reversed() };
    if stage.is_walled(row * stage.geometry.cols + col.min(last), dir) { "|" } else { " " }
}
