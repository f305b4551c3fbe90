//! Boards that are states of other boards. Where random boards are too large to search, or hardly
//! ever have a solution, these lead back from a win.

use fastrand::Rng;
use gridwright_core::game::{Status, World};
use gridwright_search::{Setup, Watch};

use super::layout::Layout;
use super::solver::Solver;
use super::variation::Variation;
use crate::loading::board::Board;

/// Only the states of so many last moves are kept.
const MOST_STATES: usize = 64;
/// A search of so many states is over before the solvers for large boards are ready.
const SMALL_SEARCH: u64 = 20_000;

impl Variation {
    /// The template, and the states on some way from it to a win that can be levels. None if it has no such way.
    pub fn on_way_to_win(&self, solver: &Solver) -> Vec<Layout> {
        let (board, watch) = (&self.template, solver.watch());
        let way = match solver.within(SMALL_SEARCH, None).solve(board, None) {
            Ok(solved) => solved.map(|it| it.way),
            Err(_) => board.answer(None, &solver.options().any(true)).ok().and_then(|it| it.0.best),
        };
        let Some(way) = way else { return Vec::new() };
        let mut layouts = vec![self.start.clone()];
        let position = board.set_up(&way.setup, &watch, None).ok();
        if let Some(mut position) = position.filter(|_| !board.game().has_setup_to_choose()) {
            for (&label, left) in way.moves.iter().zip((0..way.moves.len()).rev()) {
                if position.play(&position.move_space.decode(label), &watch, None).is_err() {
                    break;
                } else if left < MOST_STATES {
                    layouts.extend(self.as_level(&position.world).map(|it| it.0));
                }
            }
        }
        layouts.retain(|it| self.excess(it) == 0);
        layouts
    }

    /// The board that a few random moves make of `layout`, even if it is won.
    pub fn after_some_moves(
        &self,
        layout: &Layout,
        rng: &mut Rng,
        watch: &Watch,
    ) -> Option<(Layout, Board)> {
        const MOST_MOVES: u32 = 6;
        let board = layout.build(&self.template).ok()?;
        let mut position = board.set_up(&Setup::new(), watch, None).ok()?;
        for _ in 0..rng.u32(1..=MOST_MOVES) {
            position.status = Status::Playing;
            let label = rng.choice(position.legal_numbers().ok()?)?;
            position.play(&position.move_space.decode(label), watch, None).ok()?;
        }
        self.as_level(&position.world)
    }

    /// What may change is taken from `world`, and the rest from the template.
    fn as_level(&self, world: &World) -> Option<(Layout, Board)> {
        let mut layout = Layout::of(&self.template, world);
        layout.entities.retain(|it| self.may_change(it));
        layout
            .entities
            .extend(self.start.entities.iter().filter(|it| !self.may_change(it)).cloned());
        let board = layout.build(&self.template).or_else(|_| layout.forget_play(&self.template));
        board.ok().filter(|_| self.excess(&layout) == 0).map(|board| (layout, board))
    }
}
