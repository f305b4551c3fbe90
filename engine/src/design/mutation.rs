//! Small random changes to a level.

use fastrand::Rng;
use gridwright_core::game::{Dir, Entity, FieldId, KindId, Type};
use gridwright_search::{Watch, Worked};

use super::layout::{Item, Layout};
use super::variation::Variation;
use crate::loading::board::Board;

impl Variation {
    /// A valid board a change or two from `layout`, if one turns up.
    pub fn neighbour(
        &self,
        layout: &Layout,
        rng: &mut Rng,
        watch: &Watch,
    ) -> Worked<Option<(Layout, Board)>> {
        const TRIES: usize = 60;
        for _ in 0..TRIES {
            watch.check()?;
            let mut changed = layout.clone();
            let changes = [1, 1, 1, 2, 2, 3][rng.usize(..6)];
            if (0..changes).all(|_| self.mutate(&mut changed, rng).is_some())
                && self.excess(&changed) == 0
                && let Ok(board) = changed.build(&self.template)
            {
                return Ok(Some((changed, board)));
            }
        }
        Ok(None)
    }

    /// The template, with the numbers that are asked for if they can be had, and then well shuffled.
    pub fn scramble(&self, rng: &mut Rng, watch: &Watch) -> Worked<Layout> {
        let mut layout = self.start.clone();
        for _ in 0..100 * self.cells.len().min(1000) {
            watch.check()?;
            let (excess, mut changed) = (self.excess(&layout), layout.clone());
            if excess == 0 {
                break;
            }
            let is_nearer =
                self.mutate(&mut changed, rng).is_some() && self.excess(&changed) < excess;
            // It may take several changes to make a valid board.
            if is_nearer && (changed.build(&self.template).is_ok() || rng.u8(..32) == 0) {
                layout = changed;
            }
        }
        for _ in 0..rng.usize(..=self.cells.len().min(200) / 2) {
            layout = self.neighbour(&layout, rng, watch)?.map_or(layout, |(changed, _)| changed);
        }
        Ok(layout)
    }

    /// After `None`, the layout is spoilt.
    fn mutate(&self, layout: &mut Layout, rng: &mut Rng) -> Option<()> {
        let stage = self.template.stage();
        if !self.sides.is_empty() && rng.bool() {
            let side = *rng.choice(&self.sides)?;
            // As many go as come, however few there are.
            let walls = Vec::from_iter(self.sides.iter().filter(|&&side| layout.has_wall(side)));
            layout.toggle_wall(stage, if rng.u8(..4) == 0 { *rng.choice(walls)? } else { side });
            return Some(());
        }
        if rng.u8(..4) == 0 {
            return self.put_somewhere(layout, rng, |rng| self.new_entity(rng));
        }
        let own = Vec::from_iter(self.items(layout).into_iter().filter_map(|item| match item {
            Item::Entity(index) => Some(index),
            Item::Wall(_) => None,
        }));
        let mut entity = layout.entities.swap_remove(rng.choice(own)?);
        let (from, fields) = (entity.cells[0], &stage.game.kinds[entity.kind].fields);
        match rng.u8(..if fields.is_empty() { 8 } else { 11 }) {
            0 => return Some(()),
            1..3 => {
                let near = stage.geometry.step(from, Dir::FOUR[rng.usize(..4)])?;
                entity = self.moved(&entity, near)?;
            }
            3..5 => return self.put_somewhere(layout, rng, |_| Some(entity.clone())),
            5..7 => return self.put_somewhere(layout, rng, |rng| self.new_entity(rng)),
            7 => {
                let anywhere = *rng.choice(&self.cells)?;
                let layer = stage.game.kinds[entity.kind].layer;
                let is_there = |it: &Entity| {
                    it.cells[0] == anywhere && stage.game.kinds[it.kind].layer == layer
                };
                let other = layout.entities.swap_remove(layout.entities.iter().position(is_there)?);
                self.put(
                    layout,
                    self.moved(Some(&other).filter(|it| self.may_change(it))?, from)?,
                )?;
                entity = self.moved(&entity, anywhere)?;
            }
            _ => {
                let index = rng.usize(..fields.len());
                entity.fields[index] = self.value(entity.kind, index, fields[index], rng);
            }
        }
        self.put(layout, entity)
    }

    /// Mostly where it is in nothing's way, or a crowded board would thin out.
    fn put_somewhere(
        &self,
        layout: &mut Layout,
        rng: &mut Rng,
        make: impl Fn(&mut Rng) -> Option<Entity>,
    ) -> Option<()> {
        let tries = if rng.u8(..4) == 0 { 1 } else { 40 };
        let mut placed = None;
        for _ in 0..tries {
            placed = self.moved(&make(rng)?, *rng.choice(&self.cells)?).or(placed);
            if placed
                .as_ref()
                .is_some_and(|own| !layout.entities.iter().any(|other| self.collide(own, other)))
            {
                break;
            }
        }
        self.put(layout, placed?)
    }

    /// Like one of the template, where that has any of its kind. It is yet to be given its place.
    fn new_entity(&self, rng: &mut Rng) -> Option<Entity> {
        let stage = self.template.stage();
        let kind = rng.choice(Vec::from_iter(
            (0..self.counts.len()).filter(|&it| self.counts[it].is_some()),
        ))?;
        if let Some(model) = rng.choice(self.models(kind)) {
            return Some(model.clone());
        }
        let fields =
            stage.game.kinds[kind].fields.iter().map(|&field| stage.fields[field].start).collect();
        Some(Entity { kind, id: 0, cells: [0].into_iter().collect(), fields })
    }

    fn models(&self, kind: KindId) -> Vec<&Entity> {
        self.start.entities.iter().filter(|it| it.kind == kind).collect()
    }

    /// For the field of `kind` at that `index`: one that the template has, or a small one.
    fn value(&self, kind: KindId, index: usize, field: FieldId, rng: &mut Rng) -> i64 {
        let stage = self.template.stage();
        let bounds = stage.fields[field];
        match rng.choice(self.models(kind)) {
            _ if stage.game.fields[field].ty == Type::Direction => Dir::FOUR[rng.usize(..4)].pack(),
            Some(model) if rng.bool() => model.fields[index],
            _ => bounds.start.saturating_add(rng.i64(-9..=9)).clamp(bounds.min, bounds.max),
        }
    }

    /// With its first cell on `cell`.
    fn moved(&self, entity: &Entity, cell: usize) -> Option<Entity> {
        let geometry = self.template.stage().geometry;
        let cells = geometry.outline(entity).into_iter().map(|offset| geometry.step(cell, offset));
        let mut moved = Entity { cells: cells.collect::<Option<_>>()?, ..entity.clone() };
        moved.cells.sort_unstable();
        Some(moved).filter(|it| self.may_change(it))
    }

    fn collide(&self, a: &Entity, b: &Entity) -> bool {
        let kinds = &self.template.game().kinds;
        kinds[a.kind].layer == kinds[b.kind].layer
            && a.cells.iter().any(|cell| b.cells.contains(cell))
    }

    /// In place of what is on its layer there, if that may change.
    fn put(&self, layout: &mut Layout, entity: Entity) -> Option<()> {
        if layout
            .entities
            .iter()
            .any(|other| self.collide(&entity, other) && !self.may_change(other))
        {
            return None;
        }
        layout.entities.retain(|other| !self.collide(&entity, other));
        layout.entities.push(entity);
        Some(())
    }
}
