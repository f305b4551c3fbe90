//! The sparse engine's side of the shared [`semantics`](gridwright_core::semantics).

use std::ops::ControlFlow;

use gridwright_core::game::{Choice, Dir, Entity, KindId, Over, Stage, VarId};
use gridwright_core::semantics::{Cell, Id, Location, Overlay, Runtime, Scratch};

use super::run::Run;
use super::selector::Selector;
use super::steps::Metered;
use super::term::Term;
use super::world::Body;
use crate::player::{Flow, Interrupt};

impl Runtime for Run<'_> {
    type Formula = Term;
    type Selection = Selector;
    type Steps = [Metered];
    type Halt = Interrupt;
    /// The world keeps its own savepoints.
    type Checkpoint = ();
    /// A single value, and those on cells.
    type Local = (i64, Vec<(Cell, i64)>);

    fn stage(&self) -> &Stage {
        self.stage
    }

    fn scratch(&mut self) -> &mut Scratch {
        &mut self.cache.scratch
    }

    #[inline(always)]
    fn neighbour(&self, cell: Cell, dir: Dir) -> Option<Cell> {
        self.world.grid.step(cell, dir)
    }

    #[inline]
    fn run_steps(&mut self, steps: &[Metered]) -> Flow {
        steps.iter().try_for_each(|Metered { act, meter }| {
            let outcome = act(self);
            self.charge(meter);
            outcome.and_then(|()| self.flow())
        })
    }

    #[inline(always)]
    fn value_at(&mut self, formula: &Term, cell: Cell) -> Flow<i64> {
        Ok(formula.code.at(self, cell))
    }

    #[inline]
    fn check_everywhere(&mut self, formula: &Term) -> Flow {
        formula.check_everywhere(self);
        Ok(())
    }

    #[inline(always)]
    fn for_cells(&mut self, flag: &Term, mut visit: impl FnMut(&mut Self, Cell) -> Flow) -> Flow {
        let mut outcome = Ok(());
        let _ = flag.try_cells(self, |run, cell| {
            outcome = visit(run, cell);
            if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        outcome
    }

    #[inline(always)]
    fn count_work(&mut self, units: usize) -> Flow {
        if self.tick(units) { Ok(()) } else { self.flow() }
    }

    fn refusal(&mut self) -> Interrupt {
        let has_rolled = self.dice().throws() > 0;
        self.halt.take().unwrap_or(if has_rolled { Interrupt::Fault } else { Interrupt::Refused })
    }

    fn failure(&mut self, _: Option<&Term>, _: impl Fn() -> String) -> Interrupt {
        self.halt.take().unwrap_or(Interrupt::Fault)
    }

    #[inline]
    fn select_ids(&mut self, who: &Selector, out: &mut Vec<Id>) -> Flow {
        who.select(self, out);
        Ok(())
    }

    fn members(&mut self, kinds: &[KindId], out: &mut Vec<Id>) {
        kinds.iter().for_each(|&kind| out.extend(&self.world.members[kind]));
    }

    #[inline(always)]
    fn occupant(&mut self, layer: u8, cell: Cell) -> Option<Id> {
        self.world.at(layer, cell)
    }

    #[inline(always)]
    fn location(&self, id: Id) -> Location {
        let &Body { cell, kind, layer, .. } = self.world.body(id);
        Location { cell, kind, layer }
    }

    #[inline(always)]
    fn cells(&self, id: Id) -> impl Iterator<Item = Cell> {
        self.world.cells_of(id)
    }

    fn entity(&self, id: Id) -> Entity {
        self.world.entity(&self.stage.game, id, id)
    }

    #[inline(always)]
    fn lift(&mut self, id: Id) {
        self.world.lift(id);
    }

    #[inline(always)]
    fn set_down(&mut self, id: Id, cells: &[Cell]) {
        self.world.set_down(id, cells[0]);
    }

    fn discard(&mut self, id: Id) {
        self.world.discard(id);
    }

    fn change_kind(&mut self, id: Id, kind: KindId) {
        self.world.change_kind(id, kind);
    }

    #[inline(always)]
    fn has(&self, kind: KindId, cell: Cell) -> bool {
        self.world.tags[self.world.spot(self.world.layer_of(kind), cell)] == kind as u8 + 1
    }

    fn checkpoint(&mut self) {
        self.world.savepoint();
    }

    fn has_changed(&self, _: &()) -> bool {
        self.world.has_changed()
    }

    fn release(&mut self, _: ()) {
        self.world.commit();
    }

    #[inline(always)]
    fn assign(&mut self, var: VarId, value: i64) {
        self.world.numbers[self.world.counters + var] = value;
        self.touch(var);
    }

    /// Also takes the slot of a whole-board function.
    fn blank(&mut self, slot: usize) -> Overlay {
        let cells = self.world.grid.cells();
        let overlay = std::mem::take(&mut self.cache.overlays[slot]);
        self.tick(if overlay.values.is_empty() { cells } else { 0 });
        overlay.cleared(cells)
    }

    fn assign_grid(&mut self, var: VarId, grid: Overlay) {
        self.cache.overlays[var] = grid;
        self.touch(var);
    }

    #[inline]
    fn assign_cell(&mut self, choice: &Choice, cell: Cell) {
        let Over::Pieces(kinds) = &choice.over else { return self.assign(choice.var, cell.into()) };
        let piece = self.world.at(self.world.layer_of(kinds[0]), cell);
        self.assign(choice.var, piece.map_or(-1, |id| self.handle(id)));
    }

    fn local(&self, var: VarId) -> Self::Local {
        let overlay = &self.cache.overlays[var];
        let mut values = Vec::from_iter(overlay.cells.iter().map(|&it| (it, overlay.get(it))));
        values.sort();
        (self.var(var), values)
    }

    fn handle(&self, id: Id) -> i64 {
        i64::from(self.world.body(id).serial) << 32 | i64::from(id)
    }

    #[inline]
    fn follow(&mut self, var: VarId, handle: i64) -> Option<Id> {
        self.world.followed(handle).inspect(|_| self.assign(var, handle))
    }

    fn followed(&self, var: VarId) -> Option<Cell> {
        Some(self.world.body(self.world.followed(self.var(var))?).cell)
    }
}
