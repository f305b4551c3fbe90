//! A state as coloured text.

use std::ops::Range;

use gridwright_core::game::{Role, Shape};
use gridwright_core::wording::printable;

use super::scene::{Appearance, Scene};
use crate::playing::position::Position;
use crate::text::frame::Frame;
use crate::text::legend::Legend;

/// A cell as a terminal draws it. Colours are red, green and blue.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Glyph {
    /// Its token, or what the rules' looks write in its place. It is safe to print.
    pub text: String,
    /// The colour of the text. An empty cell has none.
    pub color: Option<[u8; 3]>,
    /// The colour behind the text.
    pub background: Option<[u8; 3]>,
    /// Whether the text is bold.
    pub is_bold: bool,
}

impl Position {
    /// The cells in some rows and columns of its [extent](Self::extent), in reading order.
    pub fn glyphs(&self, area: [Range<usize>; 2]) -> Vec<Glyph> {
        let [rows, cols] = self.clipped(area);
        let (scene, mut legend) = (Scene::new(&self.stage, &self.world), Legend::new(&self.stage));
        let cells = rows.flat_map(|row| cols.clone().map(move |col| row * self.extent().1 + col));
        cells.map(|cell| glyph(&scene, &mut legend, cell)).collect()
    }

    /// The lines that show `cells`, with any walls between them. There is one for each of the
    /// [glyphs](Self::glyphs) of `area`, and each is `width` columns wide.
    pub fn lines(&self, area: [Range<usize>; 2], cells: &[String], width: usize) -> Vec<String> {
        let mut cells = cells.iter().map(String::as_str);
        let walls = self.stage.game.has_walls().then(|| self.stage.walls_in(&self.world));
        let frame = Frame { geometry: self.stage.geometry, walls, width, parts_floors: true };
        frame.lines(self.clipped(area), |line, _, _| line.extend(cells.next()))
    }

    fn clipped(&self, [rows, cols]: [Range<usize>; 2]) -> [Range<usize>; 2] {
        let (height, width) = self.extent();
        [rows.start..rows.end.min(height), cols.start..cols.end.min(width)]
    }
}

fn glyph(scene: &Scene, legend: &mut Legend, cell: usize) -> Glyph {
    let (game, world) = (&*scene.stage.game, &*scene.world);
    let (mut glyph, mut text) = (Glyph::default(), None);
    for layer in 0..game.layers {
        let Some((kind, id)) = world.kind_at(layer, cell).zip(world.id_at(layer, cell)) else {
            continue;
        };
        if matches!(game.kinds[kind].role, Role::Wall(_)) {
            continue;
        }
        let appearance = scene.appearance(kind, id);
        glyph.cover(&appearance);
        if game.kinds[kind].rigid {
            // Pieces of a kind take turns at paler shades, so that neighbours stand apart.
            let paler = if game.kinds[kind].count.is_none() { id % 4 } else { 0 };
            let background = Some(appearance.color.map(|it| it + (255 - it) / 4 * paler as u8));
            glyph = Glyph { color: Some([0; 3]), background, is_bold: true, ..glyph };
        }
        text = appearance.glyph;
    }
    let is_empty = glyph.color.is_none();
    // A mark takes the place of an entity only if it has a glyph.
    for mark in scene.marks.get(&cell).into_iter().flatten() {
        if mark.is_tint {
            glyph.background = glyph.background.or(Some(mark.color.map(|it| it / 3)));
        } else if mark.glyph.is_some() || is_empty {
            glyph.cover(mark);
            text = mark.glyph.clone().or_else(|| (mark.shape != Shape::Tile).then(|| "*".into()));
        }
    }
    let text = text.filter(|text| !text.is_empty());
    Glyph { text: printable(text.as_deref().unwrap_or_else(|| legend.token(world, cell))), ..glyph }
}

impl Glyph {
    /// A tile colours the background; other shapes colour only the text.
    fn cover(&mut self, &Appearance { color, shape, .. }: &Appearance) {
        self.color = Some(color);
        self.is_bold = shape != Shape::Tile;
        if shape == Shape::Tile {
            self.background = Some(color.map(|it| it / 2));
        }
    }
}
