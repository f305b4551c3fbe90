//! One numbering for the moves of boards that differ in size and params.

use std::sync::Arc;

use gridwright_core::game::{Domain, Geometry, Move, MoveSpace, Pick};

use super::{MOST_NUMBERS, too_many};
use crate::error::Result;
use crate::loading::board::Board;

pub(super) struct Actions {
    /// Each choice has every value that it has on some board.
    pub moves: Arc<MoveSpace>,
    cols: usize,
    /// The action that chooses the first cell, during a setup.
    pub first_cell: u32,
    pub count: u32,
}

impl Actions {
    pub fn new(boards: &[Board], (rows, cols): (usize, usize)) -> Result<Self> {
        let mut moves = boards[0].inner.move_space()?;
        for board in boards {
            let own = board.inner.move_space()?;
            for (all, &own) in moves.actions.iter_mut().flatten().zip(own.actions.iter().flatten())
            {
                *all = match (*all, own) {
                    (Domain::Cells(_), _) => Domain::Cells(rows * cols),
                    (Domain::Numbers(low, high), Domain::Numbers(from, to)) => {
                        Domain::Numbers(low.min(from), high.max(to))
                    }
                    (Domain::Walks(steps), Domain::Walks(own)) => Domain::Walks(steps.max(own)),
                    _ => own,
                };
            }
        }
        let cells = if boards[0].game().has_setup_to_choose() { rows * cols } else { 0 };
        match moves.size().saturating_add(cells as u64) {
            count if count > MOST_NUMBERS as u64 => Err(too_many("actions")),
            count => Ok(Self {
                first_cell: moves.size() as u32,
                count: count as u32,
                moves: moves.into(),
                cols,
            }),
        }
    }

    /// Whether the moves of a board have the numbers of their actions.
    pub fn are_labels(&self, geometry: Geometry, own: &MoveSpace) -> bool {
        geometry.cols == self.cols && own.actions == self.moves.actions
            || own.actions.iter().flatten().all(|it| *it == Domain::Directions)
    }

    /// The actions for a board's `own` numbers of moves.
    pub fn of_labels(
        &self,
        geometry: Geometry,
        own: &MoveSpace,
        labels: impl Iterator<Item = u32>,
    ) -> Vec<u32> {
        match self.are_labels(geometry, own) {
            true => labels.collect(),
            false => labels.map(|label| self.of_move(geometry, own.decode(label))).collect(),
        }
    }

    pub fn of_move(&self, geometry: Geometry, Move { action, picks, .. }: Move) -> u32 {
        let index = |(domain, pick): (&Domain, Pick)| match pick {
            Pick::Cell(cell) => Some(self.widen(geometry, cell)),
            pick => domain.index(&pick),
        };
        let indices = self.moves.actions[action].iter().zip(picks).filter_map(index);
        self.moves.label(action, &indices.collect::<smallvec::SmallVec<[u32; 4]>>())
    }

    /// The move that an action stands for on a board with these moves of its `own`, if it has that one.
    pub fn own_label(&self, geometry: Geometry, own: &MoveSpace, action: u32) -> Option<u32> {
        let Move { action, picks, .. } =
            (action < self.first_cell).then(|| self.moves.decode(action))?;
        let index = |(domain, pick): (&Domain, Pick)| match pick {
            Pick::Cell(cell) => {
                let (row, col) = (cell / self.cols, cell % self.cols);
                (row < geometry.rows && col < geometry.cols)
                    .then(|| (row * geometry.cols + col) as u32)
            }
            pick => domain.index(&pick),
        };
        let indices: Option<Vec<_>> = own.actions[action].iter().zip(picks).map(index).collect();
        Some(own.label(action, &indices?))
    }

    pub fn of_cell(&self, geometry: Geometry, cell: u32) -> u32 {
        self.first_cell + self.widen(geometry, cell as usize)
    }

    fn widen(&self, geometry: Geometry, cell: usize) -> u32 {
        let (row, col) = geometry.place(cell);
        (row * self.cols + col) as u32
    }
}
