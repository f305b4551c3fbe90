//! A game on one board.

use std::sync::Arc;

use super::{Bounds, Dir, Edge, Expr, Game, Geometry, Numbers, Plane, World};

/// A game with the constants of one board: all that a formula needs besides the state.
#[derive(Clone, Debug)]
pub struct Stage {
    pub game: Arc<Game>,
    pub geometry: Geometry,
    pub params: Vec<Numbers>,
    pub counters: Vec<Bounds>,
    pub fields: Vec<Bounds>,
    /// The goal's bound on moves.
    pub most_moves: Option<u32>,
    /// By cell, a bit for each of the four directions. Empty on a board without walls.
    pub walls: Vec<u8>,
    /// For each pattern, where its first cell can be, and then the cells that it covers.
    pub patterns: Vec<Expr>,
    /// Only a board that grows has one.
    pub plane: Option<Plane>,
    /// What decides the rolls of a game that is played.
    pub seed: u64,
}

impl Stage {
    /// A stage with only what constant formulas need.
    pub fn bare(game: Arc<Game>, rows: usize, cols: usize, params: Vec<Numbers>) -> Self {
        let wraps = game.edges.map(|edge| edge == Edge::Wrap);
        let geometry = Geometry { rows, cols, wraps, tiling: game.tiling, floor_rows: 1 };
        Self {
            game,
            geometry,
            params,
            counters: Vec::new(),
            fields: Vec::new(),
            most_moves: None,
            walls: Vec::new(),
            patterns: Vec::new(),
            plane: None,
            seed: 0,
        }
    }

    /// Whether a wall stops a step from `cell`. A longer offset is a jump, which none does.
    pub fn is_walled(&self, cell: usize, dir: Dir) -> bool {
        let has = |&sides: &u8| (0..4).any(|side| sides >> side & 1 == 1 && Dir::FOUR[side] == dir);
        self.walls.get(cell).is_some_and(has)
    }

    /// The walls of a state, in the form of [`walls`](Self::walls).
    pub fn walls_in(&self, world: &World) -> Vec<u8> {
        let mut walls = self.walls.clone();
        for (kind, side) in self.game.wall_kinds.iter().flat_map(|&first| (first..).zip(0..4)) {
            walls.resize(self.geometry.cells(), 0);
            world.cells_of(&self.game, kind).for_each(|cell| walls[cell] ^= 1 << side);
        }
        walls
    }

    /// Whether a step from `cell` would cross an edge that blocks.
    #[inline]
    pub fn is_fenced(&self, cell: usize, dir: Dir) -> bool {
        let ((row, col), [ends, sides]) = (self.geometry.land(cell, dir), self.game.edges);
        row.is_none() && ends != Edge::Drop || col.is_none() && sides != Edge::Drop
    }
}
