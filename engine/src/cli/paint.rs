//! Boards for a terminal.

use anstyle::{Color, RgbColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::legend::Legend;
use gridwright_core::game::{Shape, Stage, World};
use gridwright_core::wording::printable;

/// A line for the terminal, with its width in columns, which its escapes would hide.
#[derive(Clone, Default)]
pub(crate) struct Line {
    pub text: String,
    pub width: usize,
}

impl Line {
    pub fn plain(text: &str) -> Self {
        let mut line = Self::default();
        line.push(text, Style::new());
        line
    }

    pub fn push(&mut self, text: &str, style: Style) {
        let text = printable(text);
        self.width += text.width();
        self.text += &format!("{style}{text}{style:#}");
    }
}

/// Each cell's token and style, in reading order.
pub(crate) fn cells(stage: &Stage, world: &World) -> Vec<(String, Style)> {
    let mut legend = Legend::new(stage);
    (0..stage.geometry.cells())
        .map(|cell| (legend.token(world, cell).to_string(), style(stage, world, cell)))
        .collect()
}

/// Lays cells out in aligned rows. Without colour they are as a board file has them.
pub(crate) fn rows(cells: &[(String, Style)], cols: usize, spaced: bool, color: bool) -> Vec<Line> {
    let width = cells.iter().map(|(token, _)| token.width()).max().unwrap_or(1);
    let row = |cells: &[(String, Style)]| {
        let mut line = Line::default();
        for (col, (token, style)) in cells.iter().enumerate() {
            let before =
                " ".repeat(width - token.width() + usize::from(color || spaced && col > 0));
            let (after, style) = if color { (" ", *style) } else { ("", Style::new()) };
            line.push(&format!("{before}{token}{after}"), style);
        }
        line
    };
    cells.chunks(cols).map(row).collect()
}

pub(crate) fn board(stage: &Stage, world: &World, color: bool) -> Vec<Line> {
    rows(&cells(stage, world), stage.geometry.cols, stage.game.format.words, color)
}

/// Columns of lines, next to each other.
pub(crate) fn side_by_side(columns: &[Vec<Line>]) -> String {
    let mut text = String::new();
    let widest = |lines: &Vec<Line>| lines.iter().map(|line| line.width).max().unwrap_or(0);
    let widths: Vec<_> = columns.iter().map(widest).collect();
    for row in 0..columns.iter().map(Vec::len).max().unwrap_or(0) {
        let mut joined = String::from("  ");
        for (lines, width) in columns.iter().zip(&widths) {
            let line = lines.get(row).cloned().unwrap_or_default();
            joined += &(line.text + &" ".repeat(width - line.width + 4));
        }
        text += joined.trim_end();
        text.push('\n');
    }
    text
}

/// Tiles and rigid pieces colour the background; other kinds colour their token.
pub(crate) fn style(stage: &Stage, world: &World, cell: usize) -> Style {
    let mut style = Style::new().dimmed();
    for layer in 0..stage.game.layers {
        let Some(kind) = world.kind_at(layer, cell).map(|kind| &stage.game.kinds[kind]) else {
            continue;
        };
        style = if kind.rigid {
            // Pieces of a kind take turns at paler shades, so that neighbours stand apart.
            let paler = world.id_at(layer, cell).filter(|_| kind.count.is_none()).unwrap_or(0) % 4;
            let shade = kind.color.map(|it| it + (255 - it) / 4 * paler as u8);
            Style::new().bg_color(Some(nearest(shade))).fg_color(Some(nearest([0; 3]))).bold()
        } else if kind.shape == Shape::Tile {
            Style::new()
                .bg_color(Some(nearest(kind.color.map(|it| it / 2))))
                .fg_color(Some(nearest(kind.color)))
        } else {
            Style::new().bg_color(style.get_bg_color()).fg_color(Some(nearest(kind.color))).bold()
        };
    }
    style
}

/// The nearest of the 256 colours that every terminal has.
fn nearest([red, green, blue]: [u8; 3]) -> Color {
    anstyle_lossy::rgb_to_xterm(RgbColor(red, green, blue)).into()
}
