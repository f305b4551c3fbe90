//! A state, cell by cell.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Area, Game, Geometry, KindId, Stage};

/// Every entity and counter of a state.
#[derive(Clone, Debug)]
pub struct World {
    /// By layer and cell: the kind plus one, or 0 for none.
    kinds: Vec<Vec<u8>>,
    /// By layer and cell: who stands there. The cells of a rigid piece share an id.
    ids: Vec<Vec<u32>>,
    next_id: u32,
    /// By field and cell; 0 where the field's kind is absent.
    pub fields: Vec<Vec<i64>>,
    pub counters: Vec<i64>,
    /// What the last move or the setup cost. It is no part of the state.
    pub paid: u32,
    /// The board's own letters for its rigid pieces, by id.
    pub letters: Arc<[String]>,
}

#[derive(PartialEq, Eq, Hash)]
pub struct State<'a> {
    kinds: &'a [Vec<u8>],
    fields: &'a [Vec<i64>],
    counters: &'a [i64],
    pieces: Vec<SmallVec<[usize; 2]>>,
}

/// An entity, apart from the board.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entity {
    pub kind: KindId,
    pub id: u32,
    /// In reading order.
    pub cells: SmallVec<[usize; 2]>,
    /// In the order of its kind's fields.
    pub fields: SmallVec<[i64; 2]>,
}

impl World {
    pub fn empty(stage: &Stage, letters: Arc<[String]>) -> Self {
        let cells = stage.geometry.cells();
        let layers = stage.game.layers;
        Self {
            kinds: (0..layers).map(|_| vec![0; cells]).collect(),
            ids: (0..layers).map(|_| vec![0; cells]).collect(),
            next_id: letters.len() as u32,
            fields: stage.fields.iter().map(|_| vec![0; cells]).collect(),
            counters: stage.counters.iter().map(|bounds| bounds.start).collect(),
            paid: 0,
            letters,
        }
    }

    /// By cell: the kind plus one, or 0 for none.
    pub fn layer(&self, layer: usize) -> &[u8] {
        &self.kinds[layer]
    }

    pub fn kind_at(&self, layer: usize, cell: usize) -> Option<KindId> {
        usize::from(self.kinds[layer][cell]).checked_sub(1)
    }

    pub fn id_at(&self, layer: usize, cell: usize) -> Option<u32> {
        self.kind_at(layer, cell).map(|_| self.ids[layer][cell])
    }

    /// The letter of a rigid piece.
    pub fn letter(&self, id: u32) -> Option<&str> {
        self.letters.get(id as usize).map(String::as_str)
    }

    pub fn has(&self, game: &Game, kind: KindId, cell: usize) -> bool {
        self.kind_at(game.kinds[kind].layer, cell) == Some(kind)
    }

    pub fn entity_at(&self, game: &Game, layer: usize, cell: usize) -> Option<Entity> {
        let kind = self.kind_at(layer, cell)?;
        let id = self.ids[layer][cell];
        let cells = if game.kinds[kind].rigid {
            (0..self.ids[layer].len()).filter(|&at| self.id_at(layer, at) == Some(id)).collect()
        } else {
            smallvec::smallvec![cell]
        };
        let fields = game.kinds[kind].fields.iter().map(|&field| self.fields[field][cell]);
        Some(Entity { kind, id, cells, fields: fields.collect() })
    }

    pub fn first_cell(&self, layer: usize, id: u32) -> Option<usize> {
        (0..self.ids[layer].len()).find(|&cell| self.id_at(layer, cell) == Some(id))
    }

    /// A cell of the entity `id`, if it is still there. `seen` is tried first, which saves a search.
    pub fn find(&self, layer: usize, id: u32, seen: usize) -> Option<usize> {
        if self.id_at(layer, seen) == Some(id) { Some(seen) } else { self.first_cell(layer, id) }
    }

    /// The entities of `kinds`, in the reading order of their first cells.
    pub fn entities(&self, game: &Game, kinds: &[KindId]) -> Vec<Entity> {
        let mut found: Vec<Entity> = Vec::new();
        let mut pieces = vec![None::<usize>; self.letters.len()];
        for &kind in kinds {
            let layer = game.kinds[kind].layer;
            let fields = &game.kinds[kind].fields;
            for cell in self.cells_of(game, kind) {
                let id = self.ids[layer][cell];
                match pieces.get_mut(id as usize) {
                    Some(Some(index)) => found[*index].cells.push(cell),
                    piece => {
                        piece.into_iter().for_each(|piece| *piece = Some(found.len()));
                        let fields = fields.iter().map(|&field| self.fields[field][cell]).collect();
                        found.push(Entity { kind, id, cells: smallvec::smallvec![cell], fields });
                    }
                }
            }
        }
        found.sort_by_key(|entity| (entity.cells[0], entity.kind));
        found
    }

    pub fn cells_of(&self, game: &Game, kind: KindId) -> impl Iterator<Item = usize> {
        memchr::memchr_iter(kind as u8 + 1, &self.kinds[game.kinds[kind].layer])
    }

    /// The name of each kind that the rules declare, and how many entities it has.
    pub fn counts<'g>(&self, game: &'g Game) -> Vec<(&'g str, usize)> {
        let count = |kind| game.levels(kind).map(|level| self.count(game, level)).sum();
        game.declared_kinds().map(|kind| (&*game.kinds[kind].name, count(kind))).collect()
    }

    pub fn count(&self, game: &Game, kind: KindId) -> usize {
        match game.kinds[kind].rigid {
            true => self.entities(game, &[kind]).len(),
            false => self.cells_of(game, kind).count(),
        }
    }

    /// An id that no other entity has.
    pub fn fresh_id(&mut self) -> u32 {
        self.next_id = self.next_id.checked_add(1).unwrap_or(self.letters.len() as u32 + 1);
        self.next_id - 1
    }

    /// Puts `entity` on its cells, which must be free.
    pub fn put(&mut self, game: &Game, entity: &Entity) {
        let kind = &game.kinds[entity.kind];
        for &cell in &entity.cells {
            self.kinds[kind.layer][cell] = entity.kind as u8 + 1;
            self.ids[kind.layer][cell] = entity.id;
            for (&field, &value) in kind.fields.iter().zip(&entity.fields) {
                self.fields[field][cell] = value;
            }
        }
    }

    pub fn take(&mut self, game: &Game, entity: &Entity) {
        let kind = &game.kinds[entity.kind];
        for &cell in &entity.cells {
            self.kinds[kind.layer][cell] = 0;
            kind.fields.iter().for_each(|&field| self.fields[field][cell] = 0);
        }
    }

    /// The least rectangle that holds all entities, if there are any.
    pub fn extent(&self, geometry: Geometry) -> Option<Area> {
        let rows = self.kinds.iter().flat_map(|layer| layer.chunks(geometry.cols).enumerate());
        // Without a branch, an empty row is read in vectors.
        let rows = rows.filter(|(_, cells)| cells.iter().fold(0, |all, kind| all | kind) != 0);
        let areas = rows.filter_map(|(row, cells)| {
            let first = cells.iter().position(|&kind| kind != 0)?;
            Some([row..row + 1, first..cells.iter().rposition(|&kind| kind != 0)? + 1])
        });
        areas.reduce(|a, b| [0, 1].map(|it| a[it].start.min(b[it].start)..a[it].end.max(b[it].end)))
    }

    /// A board of the size `to`, with an `area` of this one at the row and column of `corner`.
    pub fn copied(
        &self,
        from: Geometry,
        area: &Area,
        to: Geometry,
        corner: (usize, usize),
    ) -> Self {
        fn copy<T: Copy + Default>(
            grids: &[Vec<T>],
            cells: usize,
            rows: &[(Range<usize>, usize)],
        ) -> Vec<Vec<T>> {
            let copy = |old: &Vec<T>| {
                let mut new = vec![T::default(); cells];
                for (source, target) in rows {
                    new[*target..][..source.len()].copy_from_slice(&old[source.clone()]);
                }
                new
            };
            grids.iter().map(copy).collect()
        }
        let [rows, cols] = area;
        let source = |row| row * from.cols + cols.start..row * from.cols + cols.end;
        let rows = rows.clone().map(source).zip((corner.0..).map(|row| row * to.cols + corner.1));
        let rows = Vec::from_iter(rows);
        Self {
            kinds: copy(&self.kinds, to.cells(), &rows),
            ids: copy(&self.ids, to.cells(), &rows),
            fields: copy(&self.fields, to.cells(), &rows),
            counters: self.counters.clone(),
            letters: self.letters.clone(),
            ..*self
        }
    }

    /// All that tells states apart. Pieces that differ only in their letters are interchangeable.
    pub fn state<'a>(&'a self, game: &Game) -> State<'a> {
        let pieces = self.entities(game, &game.rigid_kinds()).into_iter().map(|piece| piece.cells);
        let Self { kinds, fields, counters, .. } = self;
        State { kinds, fields, counters, pieces: pieces.collect() }
    }

    /// The counters, and the entities of `kinds`, as numbers that are equal for equal states.
    pub fn numbers(&self, game: &Game, kinds: &[KindId]) -> Vec<i64> {
        let mut numbers = self.counters.clone();
        for entity in self.entities(game, kinds) {
            let head = [entity.kind, entity.cells.len()];
            numbers.extend(head.iter().chain(&entity.cells).map(|&it| it as i64));
            numbers.extend(entity.fields);
        }
        numbers
    }

    pub fn same_state(&self, game: &Game, other: &Self) -> bool {
        // Most states differ in their kinds, which is quicker to see.
        self.kinds == other.kinds && self.state(game) == other.state(game)
    }
}
