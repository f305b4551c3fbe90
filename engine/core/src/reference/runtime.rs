//! The reference engine's side of the shared [`semantics`](crate::semantics).

use super::{Binding, Halt, Machine, Ran};
use crate::game::{
    Choice, Dir, Entity, Expr, Fault, KindId, Over, Selection, Stage, Step, VarId, World,
};
use crate::semantics::{
    Cell, Event, Happened, Id, Location, Overlay, REFUSED_AFTER_ROLL, Runtime, Scratch,
};
use crate::text::Span;

impl Machine<'_> {
    /// The index of `entity` among those that the running step has met.
    fn id_of(&mut self, entity: Entity) -> Id {
        *self.ids.entry(entity.id).or_insert_with(|| {
            self.met.push(entity);
            self.met.len() as Id - 1
        })
    }

    /// The variables that follow an entity.
    pub(super) fn followers(&self) -> Vec<VarId> {
        (0..self.vars.len()).filter(|&it| matches!(self.vars[it], Binding::Entity { .. })).collect()
    }

    /// Makes `var` follow the entity that is on a cell.
    pub(super) fn bind(&mut self, var: VarId, layer: usize, cell: usize) {
        let id = self.world.id_at(layer, cell).unwrap_or(u32::MAX);
        self.vars[var] = Binding::Entity { layer, id, seen: cell };
        self.memo.retain(|_, (reads_variable, _)| !*reads_variable);
    }
}

impl Runtime for Machine<'_> {
    type Formula = Expr;
    type Selection = Selection;
    type Steps = [Step];
    type Halt = Halt;
    type Checkpoint = World;
    type Local = Binding;

    fn stage(&self) -> &Stage {
        self.stage
    }

    fn scratch(&mut self) -> &mut Scratch {
        &mut self.scratch
    }

    fn neighbour(&self, cell: Cell, dir: Dir) -> Option<Cell> {
        self.stage.geometry.step(cell as usize, dir).map(|cell| cell as Cell)
    }

    fn run_steps(&mut self, steps: &[Step]) -> Ran {
        steps.iter().try_for_each(|step| self.within(step, |this| this.apply(&step.does)))
    }

    fn value_at(&mut self, formula: &Expr, cell: Cell) -> Ran<i64> {
        self.eval(formula, cell as usize)
    }

    fn check_everywhere(&mut self, formula: &Expr) -> Ran {
        self.grid(formula).map(drop)
    }

    fn for_cells(&mut self, flag: &Expr, mut visit: impl FnMut(&mut Self, Cell) -> Ran) -> Ran {
        self.cells_where(flag)?.into_iter().try_for_each(|cell| visit(self, cell as Cell))
    }

    fn count_work(&mut self, units: usize) -> Ran {
        self.work += units;
        if self.work < 1 << 14 { Ok(()) } else { self.go_on() }
    }

    fn refusal(&mut self) -> Halt {
        match self.scratch.dice.throws() {
            0 => Halt::Refused(self.step.span),
            _ => self.failure(None, || REFUSED_AFTER_ROLL.into()),
        }
    }

    fn failure(&mut self, formula: Option<&Expr>, why: impl Fn() -> String) -> Halt {
        let span = formula.map_or(self.step.span, |it| it.span);
        Halt::Fault(Box::new(Fault { span, message: why(), step: None }))
    }

    fn select_ids(&mut self, who: &Selection, out: &mut Vec<Id>) -> Ran {
        self.select(who).map(|all| out.extend(all.into_iter().map(|it| self.id_of(it))))
    }

    fn members(&mut self, kinds: &[KindId], out: &mut Vec<Id>) {
        out.extend(self.world.entities(self.game, kinds).into_iter().map(|it| self.id_of(it)));
    }

    fn occupant(&mut self, layer: u8, cell: Cell) -> Option<Id> {
        let (layer, cell) = (layer.into(), cell as usize);
        let known = self.ids.get(&self.world.id_at(layer, cell)?).copied();
        known.or_else(|| Some(self.id_of(self.world.entity_at(self.game, layer, cell)?)))
    }

    fn location(&self, id: Id) -> Location {
        let Entity { kind, ref cells, .. } = self.met[id as usize];
        Location {
            cell: cells[0] as Cell,
            kind: kind as u8,
            layer: self.game.kinds[kind].layer as u8,
        }
    }

    fn cells(&self, id: Id) -> impl Iterator<Item = Cell> {
        self.met[id as usize].cells.iter().map(|&cell| cell as Cell)
    }

    fn entity(&self, id: Id) -> Entity {
        self.met[id as usize].clone()
    }

    fn lift(&mut self, id: Id) {
        self.memo.clear();
        self.world.take(self.game, &self.met[id as usize]);
    }

    fn set_down(&mut self, id: Id, cells: &[Cell]) {
        self.met[id as usize].cells = cells.iter().map(|&cell| cell as usize).collect();
        self.world.put(self.game, &self.met[id as usize]);
    }

    fn change_kind(&mut self, id: Id, kind: KindId) {
        let entity = &mut self.met[id as usize];
        entity.kind = kind;
        for binding in &mut self.vars {
            if let Binding::Entity { layer, id, .. } = binding
                && *id == entity.id
            {
                *layer = self.game.kinds[kind].layer;
            }
        }
    }

    fn has(&self, kind: KindId, cell: Cell) -> bool {
        self.world.has(self.game, kind, cell as usize)
    }

    fn checkpoint(&mut self) -> World {
        self.world.clone()
    }

    fn has_changed(&self, since: &World) -> bool {
        !since.same_state(self.game, &self.world)
    }

    fn assign(&mut self, var: VarId, value: i64) {
        self.vars[var] = Binding::Single(value);
    }

    fn assign_grid(&mut self, var: VarId, grid: Overlay) {
        self.vars[var] = Binding::Grid(grid.values.into());
    }

    fn assign_cell(&mut self, choice: &Choice, cell: Cell) {
        match &choice.over {
            Over::Pieces(kinds) => {
                self.bind(choice.var, self.game.kinds[kinds[0]].layer, cell as usize)
            }
            _ => self.vars[choice.var] = Binding::Cell(cell as usize),
        }
    }

    fn local(&self, var: VarId) -> Binding {
        self.vars[var].clone()
    }

    /// The entity's id in the world, its kind, and the cell on which to look for it first.
    fn handle(&self, id: Id) -> i64 {
        let Location { cell, kind, .. } = self.location(id);
        i64::from(self.met[id as usize].id) << 32 | i64::from(kind) << 24 | i64::from(cell)
    }

    fn follow(&mut self, var: VarId, handle: i64) -> Option<Id> {
        let (id, kind, seen) =
            ((handle >> 32) as u32, usize::from((handle >> 24) as u8), handle as usize % (1 << 24));
        // In a pile, it may be on another level by now.
        let levels = std::iter::once(kind).chain(self.game.levels(kind).filter(|&it| it != kind));
        let mut layers = levels.map(|level| self.game.kinds[level].layer);
        let (layer, cell) = layers.find_map(|it| Some((it, self.world.find(it, id, seen)?)))?;
        self.bind(var, layer, cell);
        self.occupant(layer as u8, cell as Cell)
    }

    fn followed(&self, var: VarId) -> Option<Cell> {
        let Binding::Entity { layer, id, .. } = self.vars[var] else { return None };
        self.world.first_cell(layer, id).map(|cell| cell as Cell)
    }

    fn is_traced(&self) -> bool {
        self.log.is_some()
    }

    fn emit(&mut self, what: impl FnOnce(&mut Self) -> Happened) {
        const MAX_EVENTS: usize = 100_000;
        let what = match self.log.as_ref().map(Vec::len) {
            Some(..MAX_EVENTS) => what(self),
            Some(MAX_EVENTS) => Happened::Overflow,
            _ => return,
        };
        if self.is_in_part && matches!(what, Happened::Named(..) | Happened::Round(_)) {
            return;
        }
        let event = Event { step: self.step, depth: self.depth, what };
        self.log.get_or_insert_default().push(event);
    }

    fn span(formula: &Expr) -> Span {
        formula.span
    }
}
