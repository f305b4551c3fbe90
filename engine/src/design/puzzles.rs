//! Placement puzzles, which are good if they have just one solution and no clue to spare.

use gridwright_core::game::World;
use gridwright_search::Limit;

use super::layout::{Item, Layout};
use super::solver::{Solver, stopped};
use crate::error::Result;
use crate::loading::board::Board;

impl Solver {
    /// The boards that up to `most` of a puzzle's solutions end in. A limit is an error.
    pub fn fillings(&self, board: &Board, most: usize) -> Result<Vec<World>> {
        self.check().map_err(stopped)?;
        let (ways, watch) = (board.some_best_ways(most, &self.options())?, self.watch());
        ways.iter().map(|way| Ok(board.set_up(&way.setup, &watch, None)?.world)).collect()
    }

    /// The puzzle without `item`, and its solution, if it still has just one, which is the same as
    /// `solution` on all other cells. Only a limit is an error.
    pub(super) fn without_clue(
        &self,
        (layout, board): (&Layout, &Board),
        item: Item,
        solution: &World,
    ) -> Result<Option<(Board, World)>, Limit> {
        let rest = layout.without(board.stage(), item).build(board);
        let solved = rest.and_then(|rest| Ok((self.fillings(&rest, 2)?, rest)));
        let (mut solutions, rest) = match solved {
            Ok(solved) => solved,
            Err(why) => return why.limit().map_or(Ok(None), Err),
        };
        let own = match item {
            Item::Entity(index) => &layout.entities[index].cells[..],
            Item::Wall(_) => &[],
        };
        let is_same =
            |other: &World| differences(board, solution, other).all(|it| own.contains(&it));
        Ok(solutions
            .pop()
            .filter(|only| solutions.is_empty() && is_same(only))
            .map(|it| (rest, it)))
    }
}

/// The cells on which two states of `board` differ.
pub(super) fn differences(board: &Board, a: &World, b: &World) -> impl Iterator<Item = usize> {
    let layers = 0..board.game().layers;
    (0..board.stage().geometry.cells()).filter(move |&cell| {
        layers.clone().any(|layer| a.kind_at(layer, cell) != b.kind_at(layer, cell))
            || a.fields.iter().zip(&b.fields).any(|(a, b)| a[cell] != b[cell])
    })
}
