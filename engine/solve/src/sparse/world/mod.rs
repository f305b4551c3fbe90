//! The board that moves are made on and taken back from. A change costs what it touches.

mod journal;

use std::iter::zip;
use std::ops::Range;

use gridwright_core::game::{Entity, Game, KindId, Stage, World};
use gridwright_core::semantics::{Cell, Id};

use super::grid::Grid;
use crate::scenery::{restore, scenery};
use crate::state::{Occupant, State};

/// Something that can change: a kind, by its number; then all counters as one; then each variable.
pub type Source = u32;

/// The cell of an entity that is no more.
const GONE: Cell = Cell::MAX;

#[derive(Clone, Copy, Default)]
pub struct Body {
    /// The entity's first cell.
    pub cell: Cell,
    /// An index into the shapes, of which the first is one cell.
    pub shape: u32,
    /// The entity's index among the members of its kind.
    rank: u32,
    /// Tells the entity from others that have had its id.
    pub serial: u32,
    pub kind: u8,
    pub layer: u8,
    /// The innermost savepoint that can restore the entity.
    saved: u16,
    is_spare: bool,
}

#[derive(Clone)]
pub struct SparseWorld {
    pub grid: Grid,
    cells: usize,
    /// By layer and cell: the kind plus one, or 0 for none; and the id, where there is one.
    pub tags: Vec<u8>,
    ids: Vec<Id>,
    pub bodies: Vec<Body>,
    /// The fields of each entity, `stride` apart.
    values: Vec<i64>,
    stride: usize,
    /// By kind, in no order.
    pub members: Vec<Vec<Id>>,
    layers: Vec<u8>,
    /// How far each cell is from the first, in reading order.
    pub shapes: Vec<Vec<u32>>,
    spare: Vec<Id>,
    /// The counters, and then the variables that hold one value.
    pub numbers: Vec<i64>,
    pub counters: usize,

    /// Where in `saved` each open savepoint begins.
    savepoints: Vec<usize>,
    /// Each entity changed since a savepoint, as it was before, and the counters at each savepoint.
    saved: Vec<(Id, Body)>,
    saved_values: Vec<i64>,
    saved_counters: Vec<i64>,

    /// When each [`Source`] last changed.
    pub versions: Vec<u64>,
    pub clock: u64,
    /// The cells where a kind that `is_logged` changed. So many earlier ones are `forgotten`.
    pub log: Vec<Cell>,
    pub forgotten: usize,
    pub is_logged: Vec<bool>,
}

/// The most fields that a kind has.
fn stride(game: &Game) -> usize {
    game.kinds.iter().map(|kind| kind.fields.len()).max().unwrap_or(0)
}

/// The memory for so many spots and bodies.
fn bytes(spots: usize, bodies: usize, stride: usize) -> usize {
    5 * spots + bodies * (size_of::<Body>() + 4 + 8 * stride)
}

impl SparseWorld {
    /// A rigid piece must not lie across an edge that wraps.
    pub fn new(stage: &Stage, world: &World) -> Self {
        let game = &*stage.game;
        let (cells, kinds) = (stage.geometry.cells(), game.kinds.len());
        let mut numbers = world.counters.clone();
        numbers.resize(numbers.len() + game.vars.len(), 0);
        let mut sparse = Self {
            grid: Grid::new(stage.geometry),
            cells,
            tags: vec![0; game.layers * cells],
            ids: vec![0; game.layers * cells],
            bodies: Vec::with_capacity(cells),
            values: Vec::new(),
            stride: stride(game),
            members: vec![Vec::new(); kinds],
            layers: game.kinds.iter().map(|kind| kind.layer as u8).collect(),
            shapes: vec![vec![0]],
            spare: Vec::new(),
            numbers,
            counters: world.counters.len(),
            savepoints: Vec::new(),
            saved: Vec::new(),
            saved_values: Vec::new(),
            saved_counters: Vec::new(),
            versions: vec![0; kinds + 1 + game.vars.len()],
            clock: 0,
            log: Vec::new(),
            forgotten: 0,
            is_logged: vec![false; kinds],
        };
        for (index, kind) in game.kinds.iter().enumerate() {
            let fields = |cell: usize| kind.fields.iter().map(move |&it| world.fields[it][cell]);
            if kind.rigid {
                for Entity { cells, .. } in world.entities(game, &[index]) {
                    let shape = sparse.shape_of(&cells);
                    sparse.add(index, shape, cells[0] as Cell, fields(cells[0]));
                }
            } else {
                sparse.members[index].reserve(world.count(game, index));
                for cell in world.cells_of(game, index) {
                    sparse.add(index, 0, cell as Cell, fields(cell));
                }
            }
        }
        sparse
    }

    fn shape_of(&mut self, cells: &[usize]) -> u32 {
        let shape: Vec<_> = cells.iter().map(|&cell| (cell - cells[0]) as u32).collect();
        let shapes = &mut self.shapes;
        shapes.iter().position(|known| *known == shape).unwrap_or_else(|| {
            shapes.push(shape);
            shapes.len() - 1
        }) as u32
    }

    /// The state, with the scenery and the letters of `start`.
    pub fn to_world(&self, stage: &Stage, start: &World, changing: &[KindId]) -> World {
        let mut world = scenery(&stage.game, start);
        world.counters = self.numbers[..self.counters].to_vec();
        let mut pieces = Vec::new();
        for &kind in changing {
            let declared = &stage.game.kinds[kind];
            for &id in &self.members[kind] {
                let entity = self.entity(&stage.game, id, world.fresh_id());
                if declared.rigid { pieces.push(entity) } else { world.put(&stage.game, &entity) }
            }
        }
        pieces.sort_by_key(|piece| (piece.cells[0], piece.kind));
        restore(&mut world, stage, start, pieces);
        world
    }

    /// An entity as a [`World`] holds it, with the id `named`.
    pub fn entity(&self, game: &Game, id: Id, named: u32) -> Entity {
        let kind = usize::from(self.body(id).kind);
        let cells = self.cells_of(id).map(|cell| cell as usize).collect();
        let fields = self.fields(id)[..game.kinds[kind].fields.len()].into();
        Entity { kind, id: named, cells, fields }
    }

    /// The memory that the sparse form of `world` will take.
    pub fn bytes_for(stage: &Stage, world: &World) -> usize {
        let (game, cells) = (&*stage.game, stage.geometry.cells());
        // On a small board, to count entities would cost more than it is worth.
        let count = |kind| if cells < 1 << 12 { 0 } else { world.cells_of(game, kind).count() };
        bytes(game.layers * cells, (0..game.kinds.len()).map(count).sum(), stride(game))
    }

    pub fn bytes(&self) -> usize {
        let bodies = self.bodies.len() + self.saved.capacity();
        bytes(self.tags.len(), bodies, self.stride) + 4 * self.log.len()
    }

    /// Where a layer's cell is among `tags`.
    #[inline(always)]
    pub fn spot(&self, layer: u8, cell: Cell) -> usize {
        usize::from(layer) * self.cells + cell as usize
    }

    pub fn layer_of(&self, kind: KindId) -> u8 {
        self.layers[kind]
    }

    #[inline(always)]
    pub fn at(&self, layer: u8, cell: Cell) -> Option<Id> {
        let spot = self.spot(layer, cell);
        (self.tags[spot] != 0).then(|| self.ids[spot])
    }

    #[inline(always)]
    pub fn body(&self, id: Id) -> &Body {
        &self.bodies[id as usize]
    }

    #[inline(always)]
    pub fn cells_of(&self, id: Id) -> impl Iterator<Item = Cell> {
        let &Body { cell, shape, .. } = self.body(id);
        self.shapes[shape as usize].iter().map(move |offset| cell + offset)
    }

    fn range(&self, index: usize) -> Range<usize> {
        index * self.stride..(index + 1) * self.stride
    }

    /// An entity's fields, padded with zeros.
    #[inline(always)]
    pub fn fields(&self, id: Id) -> &[i64] {
        &self.values[self.range(id as usize)]
    }

    /// The field with this `index` of whatever is on `spot`.
    #[inline(always)]
    pub fn field_on(&self, spot: usize, index: usize) -> i64 {
        self.values[self.ids[spot] as usize * self.stride + index]
    }

    /// The entity whose serial and id are the halves of `handle`, if it is still there.
    #[inline(always)]
    pub fn followed(&self, handle: i64) -> Option<Id> {
        let body = self.bodies.get(handle as Id as usize)?;
        (body.serial == (handle >> 32) as u32).then_some(handle as Id)
    }

    pub fn set_counter(&mut self, counter: usize, value: i64) {
        if std::mem::replace(&mut self.numbers[counter], value) != value {
            self.versions[self.members.len()] = self.clock;
        }
    }

    /// Writes an entity's cells, or with `is_there` false clears them.
    #[inline(always)]
    fn paint(&mut self, id: Id, is_there: bool) {
        let &Body { cell, shape, kind, layer, .. } = self.body(id);
        let (spot, tag) = (self.spot(layer, cell), if is_there { kind + 1 } else { 0 });
        (self.tags[spot], self.ids[spot]) = (tag, id);
        if shape != 0 {
            for &offset in &self.shapes[shape as usize][1..] {
                (self.tags[spot + offset as usize], self.ids[spot + offset as usize]) = (tag, id);
            }
        }
        self.versions[usize::from(kind)] = self.clock;
        if self.is_logged[usize::from(kind)] {
            self.log_change(cell, shape);
        }
    }

    #[inline(never)]
    fn log_change(&mut self, first: Cell, shape: u32) {
        if self.log.len() > self.cells + 1024 {
            self.forgotten += self.log.len();
            self.log.clear();
        }
        self.log.extend(self.shapes[shape as usize].iter().map(|offset| first + offset));
    }

    fn add_member(&mut self, id: Id) {
        let body = &mut self.bodies[id as usize];
        let members = &mut self.members[usize::from(body.kind)];
        body.rank = members.len() as u32;
        members.push(id);
    }

    fn remove_member(&mut self, id: Id) {
        let body = &mut self.bodies[id as usize];
        if !std::mem::replace(&mut body.is_spare, true) {
            self.spare.push(id);
        }
        let (members, rank) = (&mut self.members[usize::from(body.kind)], body.rank);
        members.swap_remove(rank as usize);
        if let Some(&moved) = members.get(rank as usize) {
            self.bodies[moved as usize].rank = rank;
        }
    }

    fn spare_id(&mut self) -> Id {
        while let Some(id) = self.spare.pop() {
            let body = &mut self.bodies[id as usize];
            body.is_spare = false;
            // A rollback may have brought the entity back.
            if body.cell == GONE {
                return id;
            }
        }
        self.bodies.push(Body { cell: GONE, ..Body::default() });
        self.values.resize(self.values.len() + self.stride, 0);
        self.bodies.len() as Id - 1
    }

    /// Makes an entity on cells that are free.
    #[inline]
    pub fn add(&mut self, kind: KindId, shape: u32, cell: Cell, fields: impl Iterator<Item = i64>) {
        let id = self.spare_id();
        self.save(id);
        let body = &mut self.bodies[id as usize];
        *body = Body { cell, shape, kind: kind as u8, layer: self.layers[kind], ..*body };
        let own = self.range(id as usize);
        zip(&mut self.values[own], fields.chain(std::iter::repeat(0)))
            .for_each(|(to, it)| *to = it);
        self.add_member(id);
        self.paint(id, true);
    }

    #[inline]
    pub fn remove(&mut self, id: Id) {
        self.lift(id);
        self.discard(id);
    }

    /// Takes an entity off its cells, until it is [set down](Self::set_down) or discarded.
    #[inline(always)]
    pub fn lift(&mut self, id: Id) {
        self.save(id);
        self.paint(id, false);
    }

    #[inline(always)]
    pub fn set_down(&mut self, id: Id, cell: Cell) {
        self.bodies[id as usize].cell = cell;
        self.paint(id, true);
    }

    /// Moves an entity of one cell to one that is free.
    #[inline(always)]
    pub fn carry(&mut self, id: Id, to: Cell) {
        self.save(id);
        self.carry_unsaved(id, to);
    }

    #[inline(always)]
    fn carry_unsaved(&mut self, id: Id, to: Cell) {
        let body = &mut self.bodies[id as usize];
        let (from, kind) = (std::mem::replace(&mut body.cell, to), usize::from(body.kind));
        let start = usize::from(body.layer) * self.cells;
        self.tags[start + from as usize] = 0;
        (self.tags[start + to as usize], self.ids[start + to as usize]) = (kind as u8 + 1, id);
        self.versions[kind] = self.clock;
        if self.is_logged[kind] {
            self.log_change(from, 0);
            self.log_change(to, 0);
        }
    }

    /// For an entity that is lifted.
    pub fn change_kind(&mut self, id: Id, kind: KindId) {
        if usize::from(self.body(id).kind) != kind {
            self.remove_member(id);
            let body = &mut self.bodies[id as usize];
            (body.kind, body.layer) = (kind as u8, self.layers[kind]);
            self.add_member(id);
        }
    }

    pub fn discard(&mut self, id: Id) {
        self.remove_member(id);
        let body = &mut self.bodies[id as usize];
        (body.cell, body.serial) = (GONE, body.serial.wrapping_add(1));
    }

    pub fn set_field(&mut self, id: Id, index: usize, value: i64) {
        if self.fields(id)[index] != value {
            self.save(id);
            self.values[id as usize * self.stride + index] = value;
            self.paint(id, true);
        }
    }
}

impl State for SparseWorld {
    fn layer(&self, layer: usize) -> &[u8] {
        &self.tags[self.spot(layer as u8, 0)..][..self.cells]
    }

    fn counters(&self) -> &[i64] {
        &self.numbers[..self.counters]
    }

    fn visit(&self, _: &Game, kind: KindId, visit: &mut dyn FnMut(Occupant)) {
        for &id in &self.members[kind] {
            let (first_cell, fields) = (self.body(id).cell as usize, self.fields(id));
            for cell in self.cells_of(id) {
                visit(Occupant { cell: cell as usize, first_cell, fields });
            }
        }
    }
}
