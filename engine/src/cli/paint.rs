//! Boards for a terminal.

use anstyle::{Color, RgbColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::text::legend::Legend;
use crate::text::walls;
use crate::views::scene::{Dress, Scene};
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

/// A cell's token and style.
pub(crate) fn cell(scene: &Scene, legend: &mut Legend, cell: usize) -> (String, Style) {
    let (game, world) = (&*scene.stage.game, &*scene.world);
    let (mut glyph, mut style, mut is_empty) = (None, Style::new().dimmed(), true);
    for layer in 0..game.layers {
        let Some((kind, id)) = world.kind_at(layer, cell).zip(world.id_at(layer, cell)) else {
            continue;
        };
        let dress = scene.dress(kind, id);
        style = if game.kinds[kind].rigid {
            // Pieces of a kind take turns at paler shades, so that neighbours stand apart.
            let paler = if game.kinds[kind].count.is_none() { id % 4 } else { 0 };
            let shade = dress.color.map(|it| it + (255 - it) / 4 * paler as u8);
            Style::new().bg_color(Some(nearest(shade))).fg_color(Some(nearest([0; 3]))).bold()
        } else {
            over(style, &dress)
        };
        (glyph, is_empty) = (dress.glyph, false);
    }
    // A mark takes the place of an entity only if it has a glyph.
    for mark in scene.marks.get(&cell).into_iter().flatten() {
        if mark.glyph.is_some() || is_empty {
            style = over(style, mark);
            glyph = mark.glyph.clone().or_else(|| (mark.shape != Shape::Tile).then(|| "*".into()));
        }
    }
    let glyph = glyph.filter(|glyph| !glyph.is_empty());
    (printable(glyph.as_deref().unwrap_or_else(|| legend.token(world, cell))), style)
}

/// A tile colours the background; other shapes colour the token.
fn over(under: Style, dress: &Dress) -> Style {
    let style = Style::new().fg_color(Some(nearest(dress.color)));
    match dress.shape {
        Shape::Tile => style.bg_color(Some(nearest(dress.color.map(|it| it / 2)))),
        _ => style.bg_color(under.get_bg_color()).bold(),
    }
}

/// Pads cells to one width. Without colour they are as a board file has them.
fn padded(
    cells: &[(String, Style)],
    cols: usize,
    spaced: bool,
    color: bool,
) -> Vec<(String, Style)> {
    let width = cells.iter().map(|(token, _)| token.width()).max().unwrap_or(1);
    let pad = |(index, (token, style)): (usize, &(String, Style))| {
        let before =
            " ".repeat(width - token.width() + usize::from(color || spaced && index % cols > 0));
        let (after, style) = if color { (" ", *style) } else { ("", Style::new()) };
        (format!("{before}{token}{after}"), style)
    };
    cells.iter().enumerate().map(pad).collect()
}

fn line(cells: &[(String, Style)]) -> Line {
    let mut line = Line::default();
    cells.iter().for_each(|(text, style)| line.push(text, *style));
    line
}

/// Lays values out in aligned rows.
pub(crate) fn rows(cells: &[(String, Style)], cols: usize) -> Vec<Line> {
    padded(cells, cols, true, false).chunks(cols).map(line).collect()
}

/// The lines of part of a board, with any walls. `cells` have one width, and start at `corner`.
pub(crate) fn window(
    stage: &Stage,
    corner: [usize; 2],
    cols: usize,
    cells: &[(String, Style)],
) -> Vec<Line> {
    if !stage.game.format.walls {
        return cells.chunks(cols).map(line).collect();
    }
    let width = cells.first().map_or(1, |(text, _)| text.width());
    let above =
        |row| Line::plain(&walls::line_above(stage, row, corner[1]..corner[1] + cols, width));
    let mut lines = vec![above(corner[0])];
    for (cells, row) in cells.chunks(cols).zip(corner[0]..) {
        let mut line = Line::plain(walls::mark_before(stage, row, corner[1]));
        for ((text, style), col) in cells.iter().zip(corner[1]..) {
            line.push(text, *style);
            line.push(walls::mark_before(stage, row, col + 1), Style::new());
        }
        lines.extend([line, above(row + 1)]);
    }
    lines
}

pub(crate) fn board(stage: &Stage, world: &World, color: bool) -> Vec<Line> {
    let (scene, mut legend, cols) =
        (Scene::new(stage, world), Legend::new(stage), stage.geometry.cols);
    let cells: Vec<_> =
        (0..stage.geometry.cells()).map(|it| cell(&scene, &mut legend, it)).collect();
    window(stage, [0; 2], cols, &padded(&cells, cols, stage.game.format.words, color))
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

/// The nearest of the 256 colours that every terminal has.
fn nearest([red, green, blue]: [u8; 3]) -> Color {
    anstyle_lossy::rgb_to_xterm(RgbColor(red, green, blue)).into()
}
