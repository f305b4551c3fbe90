//! A state to read, in whatever form an engine keeps it.

use gridwright_core::game::{Game, KindId, World};

pub trait State {
    /// By cell: the kind plus one, or 0 for none.
    fn layer(&self, layer: usize) -> &[u8];

    fn counters(&self) -> &[i64];

    /// Calls `visit` on each cell that has this kind.
    fn visit(&self, game: &Game, kind: KindId, visit: &mut dyn FnMut(Occupant));
}

/// One cell of an entity.
pub struct Occupant<'a> {
    pub cell: usize,
    pub first_cell: usize,
    /// In the order of its kind's fields. More may follow.
    pub fields: &'a [i64],
}

impl State for World {
    fn layer(&self, layer: usize) -> &[u8] {
        self.layer(layer)
    }

    fn counters(&self) -> &[i64] {
        &self.counters
    }

    fn visit(&self, game: &Game, kind: KindId, visit: &mut dyn FnMut(Occupant)) {
        for entity in self.entities(game, &[kind]) {
            for &cell in &entity.cells {
                visit(Occupant { cell, first_cell: entity.cells[0], fields: &entity.fields });
            }
        }
    }
}
