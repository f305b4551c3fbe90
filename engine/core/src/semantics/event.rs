//! What steps report as they run.

use crate::game::{Dir, Entity, FieldId, Rolled, StepName, VarId};
use crate::text::Span;

#[derive(Clone, Debug)]
pub struct Event {
    pub step: StepName,
    /// How many steps are around this one.
    pub depth: usize,
    pub what: Happened,
}

/// Entities are as they were before the event.
#[derive(Clone, Debug)]
pub enum Happened {
    Began,
    /// `to` is its first cell, unless it left the board.
    Moved {
        who: Entity,
        dir: Dir,
        to: Option<usize>,
        pushed: bool,
        sank: bool,
    },
    Blocked {
        who: Entity,
        dir: Dir,
        by: Obstacle,
    },
    /// `narrowed` has each preference that was needed.
    Picked {
        who: Entity,
        candidates: Vec<usize>,
        narrowed: Vec<Narrowing>,
        pick: Option<usize>,
        victim: Option<Entity>,
    },
    Spawned(Entity),
    Removed(Entity),
    Counter {
        counter: usize,
        from: i64,
        to: i64,
    },
    Field {
        who: Entity,
        field: FieldId,
        from: i64,
        to: i64,
    },
    /// A `Let` or a `Set` of one, with its value unless that is a grid.
    Named(VarId, Option<String>),
    /// A list or a set has another length, and these entries.
    Listed {
        name: String,
        entries: String,
    },
    /// With its weight, and that of all outcomes.
    Rolled(Rolled, [i64; 2]),
    Paid(i64),
    Said(String),
    Tested {
        condition: Span,
        holds: bool,
    },
    Round(u32),
    TurnOf(Entity),
    /// A `Move` that must succeed had no entity with a way to go.
    NothingToMove,
    /// The rest of the move is not logged.
    Overflow,
}

/// A preference, its best value among some candidates, and how many had that.
#[derive(Clone, Debug)]
pub struct Narrowing {
    pub key: Span,
    pub best: i64,
    pub left: usize,
}

/// Why an entity cannot move. `Other` is how another entity is named.
#[derive(Clone, Copy, Debug)]
pub enum Obstacle<Other = Entity> {
    Edge,
    Wall,
    /// The step's `block` holds on this cell.
    Block(u32),
    /// Another of its label does not go the same way.
    HeldBack,
    /// An entity that stays.
    Entity(Other),
    /// An entity that comes the other way.
    HeadOn(Other),
    /// Another wants this cell too.
    Contest(u32),
    PushedTwoWays,
    /// Whatever pushed it was stopped.
    NoLongerPushed,
}

impl<Other> Obstacle<Other> {
    pub(super) fn map(self, entity: impl FnOnce(Other) -> Entity) -> Obstacle {
        match self {
            Self::Edge => Obstacle::Edge,
            Self::Wall => Obstacle::Wall,
            Self::Block(cell) => Obstacle::Block(cell),
            Self::HeldBack => Obstacle::HeldBack,
            Self::Entity(other) => Obstacle::Entity(entity(other)),
            Self::HeadOn(other) => Obstacle::HeadOn(entity(other)),
            Self::Contest(cell) => Obstacle::Contest(cell),
            Self::PushedTwoWays => Obstacle::PushedTwoWays,
            Self::NoLongerPushed => Obstacle::NoLongerPushed,
        }
    }
}
