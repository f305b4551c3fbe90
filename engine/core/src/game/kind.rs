//! A kind of entity.

use std::ops::Range;

use super::{Dir, Expr, FieldId, KindId, Rgb, Shape};

#[derive(Clone, Debug)]
pub struct Kind {
    pub name: String,
    pub layer: usize,
    pub fields: Vec<FieldId>,
    pub rigid: bool,
    pub count: Option<Expr>,
    pub color: Rgb,
    pub shape: Shape,
    pub role: Role,
    /// For each direction, the flag that says it has a bond that way. They are its last fields.
    pub bonds: Vec<(Dir, FieldId)>,
}

/// What a kind stands for. The checker spells some features as kinds, each on a layer of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// One of the `size` levels of a pile, which are kinds in a row from height 0.
    Level {
        height: usize,
        size: usize,
    },
    /// It follows a pile's levels, and holds a new member until that lands.
    Arrival,
    /// It stands on every cell, and its fields are the rules' `grids`.
    Grids,
    /// One of the [`wall_kinds`](super::Game::wall_kinds), by its side.
    Wall(usize),
}

impl Kind {
    /// One that the checker adds. It has no fields yet.
    pub fn hidden(name: String, layer: usize, role: Role, shape: Shape) -> Self {
        let (fields, bonds, color) = (Vec::new(), Vec::new(), [0x56, 0x60, 0x70]);
        Self { name, layer, fields, rigid: false, count: None, color, shape, role, bonds }
    }

    /// As [`Game::levels`](super::Game::levels), given its `own` number.
    pub fn levels(&self, own: KindId) -> Range<KindId> {
        match self.role {
            Role::Level { height, size } => own - height..own - height + size,
            _ => own..own + 1,
        }
    }

    pub fn is_piled(&self) -> bool {
        matches!(self.role, Role::Level { .. })
    }

    /// The fields that the rules declare.
    pub fn own_fields(&self) -> &[FieldId] {
        &self.fields[..self.fields.len() - self.bonds.len()]
    }
}
