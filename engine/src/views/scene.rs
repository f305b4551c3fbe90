//! How a state looks, by the rules' `looks`. Every view draws from this.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use gridwright_core::game::{Entity, Geometry, KindId, Look, Rgb, Shape, Stage, Tiling, World};
use gridwright_core::reference::{Machine, Ran};

/// The colour of a mark that names none.
const MARK: Rgb = [0xc9, 0xce, 0xd6];

/// How an entity or a mark is drawn.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Appearance {
    pub color: Rgb,
    pub shape: Shape,
    /// What is written in place of its token and its fields.
    pub glyph: Option<String>,
    /// The index of the look whose sprite stands for its shape.
    pub sprite: Option<usize>,
    /// It is a mark that colours the floor, under all else.
    pub is_tint: bool,
}

pub(crate) struct Scene<'a> {
    pub stage: &'a Stage,
    /// Without what is hidden.
    pub world: Cow<'a, World>,
    /// By id, the entities that some look applies to.
    appearances: HashMap<u32, Appearance>,
    /// By cell, in the order of the looks.
    pub marks: BTreeMap<usize, Vec<Appearance>>,
}

impl<'a> Scene<'a> {
    /// A look whose formula faults is left out from there on.
    pub fn new(stage: &'a Stage, world: &'a World) -> Self {
        let mut scene = Self {
            stage,
            world: Cow::Borrowed(world),
            appearances: HashMap::new(),
            marks: BTreeMap::new(),
        };
        if !stage.game.looks.is_empty() {
            let mut machine = Machine::new(stage, world.clone());
            if machine.derive().is_ok() {
                (0..stage.game.looks.len()).for_each(|look| drop(scene.apply(look, &mut machine)));
            }
        }
        scene
    }

    pub fn appearance(&self, kind: KindId, id: u32) -> Appearance {
        let kind = &self.stage.game.kinds[kind];
        let plain = || Appearance {
            color: kind.color,
            shape: kind.shape,
            glyph: None,
            sprite: None,
            is_tint: false,
        };
        self.appearances.get(&id).cloned().unwrap_or_else(plain)
    }

    fn apply(&mut self, index: usize, machine: &mut Machine) -> Ran {
        let game = &*self.stage.game;
        let look = &game.looks[index];
        if look.who.kinds.is_empty() {
            for cell in 0..self.stage.geometry.cells() {
                if machine.eval(&look.who.at, cell)? == 1 && !look.hidden {
                    let plain = Appearance {
                        color: MARK,
                        shape: Shape::Dot,
                        glyph: None,
                        sprite: None,
                        is_tint: look.tint,
                    };
                    self.marks
                        .entry(cell)
                        .or_default()
                        .push(restyle(plain, index, look, cell, machine)?);
                }
            }
        }
        for entity @ Entity { kind, id, .. } in machine.select(&look.who)? {
            let appearance =
                restyle(self.appearance(kind, id), index, look, entity.cells[0], machine)?;
            self.appearances.insert(id, appearance);
            if look.hidden {
                self.world.to_mut().take(game, &entity);
            }
        }
        Ok(())
    }
}

/// `appearance`, with what `look` says of it on `cell`.
fn restyle(
    mut appearance: Appearance,
    index: usize,
    look: &Look,
    cell: usize,
    machine: &mut Machine,
) -> Ran<Appearance> {
    if !look.colors.is_empty() {
        let place = look.by.as_ref().map_or(Ok(1), |by| machine.eval(by, cell))?;
        appearance.color =
            look.colors[place.wrapping_sub(1).rem_euclid(look.colors.len() as i64) as usize];
    }
    if let Some(shape) = look.shape {
        (appearance.shape, appearance.sprite) = (shape, None);
    }
    if let Some(glyph) = &look.glyph {
        appearance.glyph = Some(machine.fill(glyph, Some(cell))?);
    }
    appearance.sprite = (!look.sprite.is_empty()).then_some(index).or(appearance.sprite);
    Ok(appearance)
}

impl Appearance {
    /// The rows of its sprite, if it has one. The digit 0 is its own colour.
    pub fn pixels(&self, stage: &Stage) -> Option<Vec<Vec<Option<Rgb>>>> {
        let look = &stage.game.looks[self.sprite?];
        let pixel = |c: char| {
            c.to_digit(10).map(|it| if it == 0 { self.color } else { look.colors[it as usize] })
        };
        Some(look.sprite.iter().map(|row| row.chars().map(pixel).collect()).collect())
    }
}

/// `walls`, with one between each floor and the next.
pub(crate) fn drawn_walls(stage: &Stage, mut walls: Vec<u8>) -> Vec<u8> {
    let Geometry { cols, tiling, floor_rows, .. } = stage.geometry;
    if tiling == Tiling::Floors {
        walls.resize(stage.geometry.cells(), 0);
        let floors = walls.chunks_mut(floor_rows as usize * cols).skip(1);
        floors.flat_map(|floor| &mut floor[..cols]).for_each(|sides| *sides |= 1);
    }
    walls
}
