//! The functions that traverse the board, as terms. A search goes only as far as it is asked.

use gridwright_core::game::{Expr, FAR, Tiling, Traversal, Type};
use gridwright_core::semantics::{Cell, Runtime, traversals};

use super::arithmetic::bound_of_value;
use super::formulas::Compiler;
use super::run::Run;
use super::term::{Code, Region, Term};
use super::world::Source;

/// One use of a function. For a search, its slot's memo counts the cells that have been expanded.
#[derive(Clone)]
struct Call {
    function: Traversal,
    args: Vec<Term>,
    slot: usize,
    sources: Vec<Source>,
}

impl Call {
    /// The value on `cell` of a function that is worked out for all cells at once.
    fn evaluate(&self, run: &mut Run, cell: Cell) -> i64 {
        run.remember(self.slot, &self.sources, |run| {
            let mut overlay = run.blank(self.slot);
            let outcome = traversals::evaluate(run, self.function, &self.args, &mut overlay);
            run.cache.overlays[self.slot] = overlay;
            run.defer(outcome.map(|()| 0))
        });
        run.cache.overlays[self.slot].get(cell)
    }

    /// Starts the search unless it is under way, and returns how many cells it has expanded.
    #[inline]
    fn start(&self, run: &mut Run) -> usize {
        run.remember(self.slot, &self.sources, |run| {
            let mut nearness = run.blank(self.slot);
            let done = traversals::start_search(run, &self.args, &mut nearness);
            run.cache.overlays[self.slot] = nearness;
            run.defer(done) as i64
        }) as usize
    }

    /// Goes on from `done` cells until `wanted` is reached, or else to the end.
    fn advance(&self, run: &mut Run, done: usize, wanted: Option<Cell>) {
        let Self { function, ref args, slot, .. } = *self;
        let mut nearness = std::mem::take(&mut run.cache.overlays[slot]);
        let done =
            traversals::continue_search(run, function, &args[1], &mut nearness, done, wanted);
        run.cache.overlays[slot] = nearness;
        run.cache.memos[slot].value = run.defer(done) as i64;
        if run.halt.is_some() {
            run.cache.memos[slot].made = 0;
        }
    }

    #[inline]
    fn distance(&self, run: &mut Run, cell: Cell) -> i64 {
        /// To measure the way to so many sources is quicker than to search.
        const FEW_SOURCES: usize = 8;
        let done = self.start(run);
        let reached = &run.cache.overlays[self.slot];
        if let Traversal::Straight { diagonal } = self.function
            && done == 0
            && run.world.grid.tiling == Tiling::Square
            && reached.cells.len() <= FEW_SOURCES
        {
            let spans = reached.cells.iter().map(|&from| run.world.grid.span(from, cell, diagonal));
            return spans.min().map_or(FAR, i64::from);
        }
        if reached.get(cell) == 0 && done < reached.cells.len() {
            self.advance(run, done, Some(cell));
        }
        FAR - run.cache.overlays[self.slot].get(cell)
    }
}

impl Compiler<'_> {
    pub fn traversal(
        &mut self,
        expr: &Expr,
        function: Traversal,
        mut args: Vec<Term>,
        slot: usize,
        base: Term,
    ) -> Term {
        args[0] = self.searched(args[0].clone(), &expr.args[0]);
        let has_cost = function == Traversal::Distance && args.len() > 2;
        let call = Call { function, args, slot, sources: base.sources.clone() };
        let on_overlay = |code, fill, bound| Term {
            code,
            bound,
            region: Region::Overlay(slot, fill),
            fills_region: true,
            ..base.clone()
        };
        match function {
            Traversal::Ray | Traversal::Groups => {
                let code = Code::new(move |run, cell| call.evaluate(run, cell));
                let most_label = self.stage.geometry.cells() as u64 + 1;
                on_overlay(
                    code.clone(),
                    code,
                    if function == Traversal::Ray { 1 } else { most_label },
                )
            }
            Traversal::Flood => {
                let whole = call.clone();
                let fill = Code::new(move |run, _| {
                    let done = whole.start(run);
                    whole.advance(run, done, None);
                    0
                });
                on_overlay(
                    Code::new(move |run, cell| (call.distance(run, cell) < FAR).into()),
                    fill,
                    1,
                )
            }
            Traversal::Toward => {
                let code = Code::new(move |run, cell| {
                    call.distance(run, cell);
                    traversals::first_step(run, &run.cache.overlays[slot], cell)
                });
                let dirs = self.stage.geometry.tiling.directions().iter();
                let bound =
                    dirs.map(|dir| bound_of_value(Type::Direction, dir.pack())).fold(1, u64::max);
                Term { code, bound, ..base }
            }
            Traversal::Distance | Traversal::Straight { .. } => {
                let code = Code::new(move |run, cell| call.distance(run, cell));
                Term { code, bound: FAR as u64, is_safe: base.is_safe && !has_cost, ..base }
            }
        }
    }
}
