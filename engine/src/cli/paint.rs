//! Boards for a terminal.

use anstyle::{Color, RgbColor, Style};
use gridwright::{Glyph, Position};
use unicode_width::UnicodeWidthStr;

pub(super) fn style(glyph: &Glyph) -> Style {
    let style =
        Style::new().fg_color(glyph.color.map(nearest)).bg_color(glyph.background.map(nearest));
    match glyph.color {
        None => style.dimmed(),
        Some(_) if glyph.is_bold => style.bold(),
        Some(_) => style,
    }
}

/// The nearest of the 256 colours that every terminal has.
fn nearest([red, green, blue]: [u8; 3]) -> Color {
    anstyle_lossy::rgb_to_xterm(RgbColor(red, green, blue)).into()
}

/// How many columns a line takes, without its escapes.
pub(super) fn width(line: &str) -> usize {
    anstream::adapter::strip_str(line).map(UnicodeWidthStr::width).sum()
}

/// Pads the cells of a grid with so many `cols` to one width, with a space between if `is_spaced`.
pub(super) fn aligned(cells: &[&str], cols: usize, is_spaced: bool) -> Vec<String> {
    let widest = cells.iter().map(|cell| cell.width()).max().unwrap_or(1);
    let pad = |(index, cell): (usize, &&str)| {
        " ".repeat(widest - cell.width() + usize::from(is_spaced && index % cols > 0)) + cell
    };
    cells.iter().enumerate().map(pad).collect()
}

/// Without colour, the rows are as a board file has them.
pub(super) fn board(position: &Position, is_spaced: bool, color: bool) -> Vec<String> {
    let (rows, cols) = position.extent();
    let glyphs = position.glyphs([0..rows, 0..cols]);
    let texts = Vec::from_iter(glyphs.iter().map(|glyph| &*glyph.text));
    let mut cells = aligned(&texts, cols, is_spaced && !color);
    if color {
        for (cell, style) in cells.iter_mut().zip(glyphs.iter().map(style)) {
            *cell = format!("{style} {cell} {style:#}");
        }
    }
    position.lines([0..rows, 0..cols], &cells, width(&cells[0]))
}

/// Columns of lines, next to each other.
pub(super) fn side_by_side(columns: &[Vec<String>]) -> String {
    let mut text = String::new();
    let widest = |lines: &Vec<String>| lines.iter().map(|line| width(line)).max().unwrap_or(0);
    let widths: Vec<_> = columns.iter().map(widest).collect();
    for row in 0..columns.iter().map(Vec::len).max().unwrap_or(0) {
        let mut joined = String::from("  ");
        for (lines, widest) in columns.iter().zip(&widths) {
            let line = lines.get(row).map_or("", String::as_str);
            joined.extend([line, &" ".repeat(widest - width(line) + 4)]);
        }
        text.extend([joined.trim_end(), "\n"]);
    }
    text
}
