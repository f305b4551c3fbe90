//! One state, in the colours and shapes of its kinds.

use std::collections::HashMap;

use super::canvas::{Canvas, Point, Rgb, length, mix, path, slab, text_width};
use gridwright_core::game::{Dir, Entity, Role, Shape, Stage, Store, Tiling, Type, World};

use crate::views::scene::{Appearance, Scene, drawn_walls};

const PAPER: Rgb = [0x16, 0x1a, 0x21];
const FLOOR: Rgb = [0x25, 0x2b, 0x36];
pub(crate) const LIGHT: Rgb = [0xf5, 0xf7, 0xfa];

/// By id, how many cells to the right and down an entity is drawn from where it stands.
pub(crate) type Shifts = HashMap<u32, Point>;

pub(crate) struct Painter<'a> {
    pub stage: &'a Stage,
    /// The side of a cell, and the room above and to the left of the board, in pixels.
    pub cell: usize,
    pub margin: usize,
}

impl Painter<'_> {
    /// Whether cells are large enough for grid lines, digits and motion.
    pub fn is_roomy(&self) -> bool {
        self.cell >= 14
    }

    pub fn paint(&self, world: &World, shifts: &Shifts, size: [usize; 2]) -> Canvas {
        let game = &*self.stage.game;
        let scene = Scene::new(self.stage, world);
        let world = &*scene.world;
        let mut canvas = Canvas::new(size, PAPER);
        for cell in 0..self.stage.geometry.cells() {
            let tints = scene.marks.get(&cell).into_iter().flatten().filter(|it| it.is_tint);
            let floor = tints.fold(FLOOR, |floor, tint| mix(floor, tint.color, 0.3));
            self.tile(&mut canvas, self.centre(cell, [0.0; 2]), floor);
        }
        let mut entities = world.entities(game, &Vec::from_iter(0..game.kinds.len()));
        entities.retain(|it| !matches!(game.kinds[it.kind].role, Role::Wall(_)));
        entities.sort_by_key(|it| (game.kinds[it.kind].layer, shifts.contains_key(&it.id)));
        for entity in &entities {
            let shift = shifts.get(&entity.id).copied().unwrap_or_default();
            self.entity(&mut canvas, &scene, entity, shift);
        }
        // A box on a goal must look different from one that is not.
        for entity in entities.iter().filter(|it| !shifts.contains_key(&it.id)) {
            self.peek(&mut canvas, &scene, shifts, entity);
        }
        for (&cell, marks) in &scene.marks {
            for mark in marks.iter().filter(|it| !it.is_tint) {
                let centre = self.centre(cell, [0.0; 2]);
                self.figure(&mut canvas, mark, centre);
                self.writing(&mut canvas, mark, &[], centre);
            }
        }
        self.walls(&mut canvas, world);
        canvas
    }

    pub fn centre(&self, cell: usize, shift: Point) -> Point {
        let cols = self.stage.geometry.cols;
        let indent = if self.is_hex() { (cell / cols % 2) as f32 / 2.0 } else { 0.0 };
        let place = [(cell % cols) as f32 + indent, (cell / cols) as f32];
        [0, 1].map(|it| self.margin as f32 + (place[it] + 0.5 + shift[it]) * self.cell as f32)
    }

    fn is_hex(&self) -> bool {
        self.stage.geometry.tiling == Tiling::Hex
    }

    /// How many cells to the right and down an offset leads in the picture.
    pub fn shift(&self, dir: Dir) -> Point {
        let (floors, Dir { rows, cols }) = dir.floors();
        let rows = floors as f32 * self.stage.geometry.floor_rows as f32 + rows as f32;
        [cols as f32 / if self.is_hex() { 2.0 } else { 1.0 }, rows]
    }

    fn tile(&self, canvas: &mut Canvas, centre: Point, color: Rgb) {
        let half = self.cell as f32 / 2.0;
        let (gap, radius) = if self.is_roomy() { (1.0, half / 6.0) } else { (0.0, 0.0) };
        if self.is_hex() {
            // Rows are a whole cell apart, so a hexagon's tips reach a sixth of one into the next.
            let hexagon = |[x, y]: Point| {
                (x.abs() - half).max((y.abs() + (2.0 * x.abs() - 4.0 * half) / 3.0) * 0.83) + gap
            };
            return canvas.fill(centre, [half, 1.34 * half], color, hexagon);
        }
        canvas.fill(centre, [half; 2], color, |at| slab(at, [half - gap; 2], radius));
    }

    fn walls(&self, canvas: &mut Canvas, world: &World) {
        let (half, pen) = (self.cell as f32 / 2.0, (self.cell as f32 / 16.0).max(0.5));
        for (cell, sides) in
            drawn_walls(self.stage, self.stage.walls_in(world)).into_iter().enumerate()
        {
            for dir in (0..4).filter(|side| sides >> side & 1 == 1).map(|side| Dir::FOUR[side]) {
                let centre = self.centre(cell, [dir.cols, dir.rows].map(|it| it as f32 / 2.0));
                let reach = [dir.rows, dir.cols].map(|it| it.abs() as f32 * half + pen);
                canvas.fill(centre, reach.map(|it| it + 1.0), LIGHT, |at| slab(at, reach, pen));
            }
        }
    }

    fn entity(&self, canvas: &mut Canvas, scene: &Scene, entity: &Entity, shift: Point) {
        let game = &*self.stage.game;
        let kind = &game.kinds[entity.kind];
        let mut appearance = scene.appearance(entity.kind, entity.id);
        // Rigid pieces of one kind take turns at a few shades.
        if kind.rigid && kind.count.is_none() {
            appearance.color = mix(appearance.color, LIGHT, (entity.id % 4) as f32 * 0.12);
        }
        let height = if let Role::Level { height, .. } = kind.role { height.min(4) } else { 0 };
        let shift = [shift[0], shift[1] - 0.07 * height as f32];
        appearance.color = mix(appearance.color, LIGHT, 0.12 * height as f32);
        let flags = &entity.fields[kind.own_fields().len()..];
        for (&(dir, _), _) in
            kind.bonds.iter().zip(flags).filter(|it| *it.1 != 0 && it.0.0.floors().0 == 0)
        {
            let (end, pen) =
                (self.shift(dir).map(|it| it * self.cell as f32 / 2.0), self.cell as f32 / 9.0);
            let centre = self.centre(entity.cells[0], shift);
            canvas.fill(centre, [self.cell as f32; 2], appearance.color, |at| {
                path(at, &[[0.0; 2], end]) - pen
            });
        }
        for &cell in &entity.cells {
            let centre = self.centre(cell, shift);
            match kind.rigid && appearance.sprite.is_none() {
                true => self.body(canvas, &scene.world, entity, &appearance, cell, centre),
                false => self.figure(canvas, &appearance, centre),
            }
        }
        let fields = kind
            .own_fields()
            .iter()
            .map(|&field| &game.fields[field])
            .zip(entity.fields.iter().copied());
        let centre = self.centre(entity.cells[entity.cells.len() / 2], shift);
        self.writing(canvas, &appearance, &fields.collect::<Vec<_>>(), centre);
    }

    /// A sprite or a shape, on one cell.
    fn figure(&self, canvas: &mut Canvas, appearance: &Appearance, centre: Point) {
        let size = self.cell as f32;
        if let Some(rows) = appearance.pixels(self.stage).filter(|rows| rows.len() <= self.cell) {
            let place = |at: f32| ((at / size + 0.5) * rows.len() as f32) as usize;
            canvas.stamp(centre, [size / 2.0; 2], |[x, y]| *rows.get(place(y))?.get(place(x))?);
        } else if appearance.shape == Shape::Tile || self.cell < 5 {
            self.tile(canvas, centre, appearance.color);
        } else {
            let shape = |at: Point| outline(appearance.shape, at.map(|it| it / size)) * size;
            canvas.fill(centre, [size / 2.0; 2], appearance.color, shape);
        }
    }

    /// One cell's share of a rigid piece: the cell, and the boxes that join it to its neighbours.
    fn body(
        &self,
        canvas: &mut Canvas,
        world: &World,
        piece: &Entity,
        appearance: &Appearance,
        cell: usize,
        centre: Point,
    ) {
        let kind = &self.stage.game.kinds[piece.kind];
        let size = self.cell as f32;
        let joins = |rows, cols| {
            let next = self.stage.geometry.step(cell, Dir::new(rows, cols));
            next.is_some_and(|next| world.id_at(kind.layer, next) == Some(piece.id))
        };
        let radius = size * if appearance.shape == Shape::Circle { 0.42 } else { 0.16 };
        let mut parts = Vec::new();
        for (rows, cols) in (-1..=1).flat_map(|rows| (-1..=1).map(move |cols| (rows, cols))) {
            if joins(rows, 0) && joins(0, cols) && joins(rows, cols) {
                parts.push([cols, rows].map(|it| it as f32 * size / 2.0));
            }
        }
        let part = |[x, y]: Point, middle: &Point| {
            slab([x - middle[0], y - middle[1]], middle.map(|it| it.abs() + 0.43 * size), radius)
        };
        let shape = |at| parts.iter().map(|middle| part(at, middle)).fold(f32::MAX, f32::min);
        canvas.fill(centre, [size / 2.0; 2], appearance.color, shape);
    }

    /// The glyph, or else numbers as text, directions as arrows and true flags as dots, one under another.
    fn writing(
        &self,
        canvas: &mut Canvas,
        appearance: &Appearance,
        fields: &[(&Store, i64)],
        centre: Point,
    ) {
        if !self.is_roomy() || appearance.sprite.is_some() && appearance.glyph.is_none() {
            return;
        }
        let size = self.cell as f32;
        let lines = if appearance.glyph.is_some() { 1.0 } else { fields.len() as f32 };
        let [red, green, blue] = appearance.color.map(f32::from);
        let pale = 0.3 * red + 0.6 * green + 0.1 * blue > 140.0;
        let ink = if pale && !is_slight(appearance.shape) { PAPER } else { LIGHT };
        let (room, drop) = match appearance.shape {
            Shape::Triangle => (0.36 * size, 0.1 * size),
            Shape::Diamond | Shape::Ring => (0.44 * size, 0.0),
            _ => (0.62 * size, 0.0),
        };
        let tallest = (room / lines * 0.72).min(0.36 * size);
        if let Some(glyph) = &appearance.glyph {
            let height = tallest.min(room / text_width(glyph));
            return canvas.write([centre[0], centre[1] + drop], height, ink, glyph);
        }
        for (index, &(field, value)) in fields.iter().enumerate() {
            let down = drop + (index as f32 + 0.5 - lines / 2.0) * room / lines;
            let centre = [centre[0], centre[1] + down];
            match field.ty {
                Type::Number => {
                    let text =
                        if field.names.is_empty() { value.to_string() } else { field.spell(value) };
                    canvas.write(centre, tallest.min(room / text_width(&text)), ink, &text);
                }
                Type::Direction if value != 0 => {
                    let way = self.shift(Dir::unpack(value));
                    let [x, y] = way.map(|it| it / length(way) * tallest * 0.55);
                    let barb = |side: f32| [0.2 * x + side * y, 0.2 * y - side * x];
                    let arrow = [[-x, -y], [x, y], barb(0.75), [x, y], barb(-0.75)];
                    let shape = |at| path(at, &arrow) - (tallest * 0.1).max(0.6);
                    canvas.fill(centre, [tallest; 2], ink, shape);
                }
                Type::Flag if value != 0 => {
                    canvas.fill(centre, [tallest; 2], ink, |at| length(at) - tallest * 0.3);
                }
                _ => {}
            }
        }
    }

    /// Outlines a cell in the colour of a small thing that something above it hides.
    fn peek(&self, canvas: &mut Canvas, scene: &Scene, shifts: &Shifts, entity: &Entity) {
        let (game, world) = (&*self.stage.game, &*scene.world);
        let appearance = scene.appearance(entity.kind, entity.id);
        let cell = entity.cells[0];
        let half = self.cell as f32 / 2.0;
        let kind = &game.kinds[entity.kind];
        let covers = |other: usize| {
            !matches!(game.kinds[other].role, Role::Wall(_))
                && !game.levels(other).contains(&entity.kind)
        };
        let rests = |layer| {
            world.kind_at(layer, cell).is_some_and(covers)
                && world.id_at(layer, cell).is_some_and(|id| !shifts.contains_key(&id))
        };
        let is_small =
            appearance.shape != Shape::Tile && appearance.sprite.is_none() && !kind.rigid;
        if is_small && (kind.layer + 1..game.layers).any(rests) {
            let pen = (half / 14.0).max(0.5);
            let shape = |at| slab(at, [half - pen - 0.5; 2], half / 3.5).abs() - pen;
            canvas.fill(self.centre(cell, [0.0; 2]), [half; 2], appearance.color, shape);
        }
    }
}

/// Whether the floor shows where the shape's fields are written.
fn is_slight(shape: Shape) -> bool {
    matches!(shape, Shape::Ring | Shape::Dot)
}

/// A shape in a cell of side 1.
fn outline(shape: Shape, [x, y]: Point) -> f32 {
    match shape {
        Shape::Tile | Shape::Square => slab([x, y], [0.39; 2], 0.1),
        Shape::Circle => length([x, y]) - 0.38,
        Shape::Ring => (length([x, y]) - 0.33).abs() - 0.06,
        Shape::Dot => length([x, y]) - 0.14,
        Shape::Diamond => slab([x + y, x - y].map(|it| it / 2f32.sqrt()), [0.32; 2], 0.06),
        Shape::Triangle => {
            let corners = [[0.0, -0.29], [0.32, 0.28], [-0.32, 0.28], [0.0, -0.29]];
            let inside = y < 0.28 && x.abs() < (y + 0.29) * 0.32 / 0.57;
            path([x, y], &corners) * if inside { -1.0 } else { 1.0 } - 0.06
        }
    }
}
