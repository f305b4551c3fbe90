//! Steps. Each reads the board as it was before it, and then writes.

use super::{Binding, Halt, Machine, Ran, fault};
use crate::game::{
    Bounds, Does, Entity, Expr, FAR, FieldId, MAX_COST, Offer, Placement, Selection, Step,
    StepName, Store, Thing, Type, VarId,
};
use crate::semantics::{self, Collisions, Happened, Runtime};

impl Machine<'_> {
    /// Does `work` in the name of `step`.
    pub(super) fn within<T>(
        &mut self,
        step: &Step,
        work: impl FnOnce(&mut Self) -> Ran<T>,
    ) -> Ran<T> {
        let name = StepName { name: step.name, span: step.span };
        let outer = (std::mem::replace(&mut self.step, name), self.depth, self.is_in_part);
        self.memo.clear();
        self.forget_entities();
        self.is_in_part = step.is_part;
        if !step.is_part {
            self.emit(|_| Happened::Began);
        }
        self.depth = (self.depth + usize::from(!step.is_part)).max(1);
        let mut outcome = self.count_work(1).and_then(|()| work(self));
        if let Err(Halt::Fault(fault)) = &mut outcome {
            fault.step.get_or_insert(self.step);
        }
        self.forget_entities();
        (self.step, self.depth, self.is_in_part) = outer;
        outcome
    }

    /// The map is replaced, as to clear it would cost as much as the most that it ever held.
    fn forget_entities(&mut self) {
        self.met.clear();
        self.ids = foldhash::HashMap::default();
    }

    pub(super) fn apply(&mut self, does: &Does) -> Ran {
        match does {
            Does::Move(motion) => self.with_list(|this, selected| {
                this.select_ids(&motion.who, selected)?;
                let (followers, lists) = (this.followers(), &mut Collisions::default());
                semantics::move_all(this, motion, selected, &followers, lists)
            })?,
            Does::Stack(stacking) => semantics::restack(self, stacking)?,
            Does::Target(targeting) => semantics::target(self, targeting)?,
            Does::Spawn { thing, at } => {
                self.cells_where(at).and_then(|cells| self.spawn(thing, cells, |_, _| None))?
            }
            Does::Remove(who) => self.select(who)?.into_iter().for_each(|it| self.remove(it)),
            &Does::SetCounter { counter, ref to } => {
                let bounds = self.stage.counters[counter];
                let to = self.bounded(to, 0, &self.game.counters[counter], bounds)?;
                let from = std::mem::replace(&mut self.world.counters[counter], to);
                match self.game.list_of(counter) {
                    // `Add` and `Take` set the length last.
                    Some(list) if list.length == counter => self.emit(|this| {
                        let mut all = this.game.spell_counters(&this.world.counters).into_iter();
                        let entries = all.find(|it| it.0 == list.name).unwrap_or_default().1;
                        Happened::Listed { name: list.name.clone(), entries }
                    }),
                    Some(_) if self.step.name != "Set" || from == to => {}
                    _ => self.emit(|_| Happened::Counter { counter, from, to }),
                }
            }
            Does::SetField { who, fields, to } => self.set_field(who, fields, to)?,
            Does::SetKind { thing, at, to } => self.set_kind(thing, at, to)?,
            Does::Let { var, be } => {
                let values = if be.grid { self.grid(be)? } else { vec![self.eval(be, 0)?] };
                self.keep(*var, be.ty, be.grid, values);
            }
            Does::SetLocal { var, at, to } => self.set_local(*var, at, to)?,
            Does::Roll(roll) => semantics::roll(self, roll)?,
            Does::Pay(amount) => self.pay(amount)?,
            Does::Say(template) => {
                let line = self.fill(template, None)?;
                self.emit(|_| Happened::Said(line.clone()));
                self.said.iter_mut().for_each(|lines| lines.push(line.clone()));
            }
            Does::If { when, then, otherwise } => {
                let holds =
                    if self.is_in_part { self.eval(when, 0)? == 1 } else { self.test(when)? };
                self.run_steps(if holds { then } else { otherwise })?;
            }
            Does::Repeat { rounds, steps } => semantics::repeat(
                self,
                rounds,
                &steps[..],
                &Step::changed_locals(steps),
                &self.followers(),
            )?,
            Does::Each { who, me, order, steps } => {
                let reads_me = order.iter().any(|it| it.key.reads(*me));
                semantics::each(self, who, *me, (order, reads_me), steps)?
            }
            Does::Require(condition) if self.test(condition)? => {}
            Does::Require(_) => return Err(self.refusal()),
            Does::Assert(condition, _) if self.eval(condition, 0)? == 1 => {}
            Does::Assert(_, why) => return fault(self.step.span, why),
            Does::Place(_) => unreachable!("the checker keeps `Place` in the setup"),
        }
        Ok(())
    }

    fn keep(&mut self, var: VarId, ty: Type, is_grid: bool, values: Vec<i64>) {
        self.emit(|_| Happened::Named(var, (!is_grid).then(|| ty.spell(values[0]))));
        self.vars[var] =
            if is_grid { Binding::Grid(values.into()) } else { Binding::Single(values[0]) };
    }

    fn set_local(&mut self, var: VarId, at: &Expr, to: &Expr) -> Ran {
        let (mut values, cells, is_grid) = match self.vars[var].clone() {
            Binding::Grid(values) => (values.to_vec(), self.cells_where(at)?, true),
            _ => (vec![0], vec![0], false),
        };
        for cell in cells {
            values[cell] = self.eval(to, cell)?;
            if to.ty == Type::Number && !(-FAR..=FAR).contains(&values[cell]) {
                let (name, value) = (&self.game.vars[var], values[cell]);
                return fault(to.span, format!("`{name}` would be {value}, which is beyond `far`"));
            }
        }
        self.keep(var, to.ty, is_grid, values);
        Ok(())
    }

    fn pay(&mut self, amount: &Expr) -> Ran {
        let cost = self.eval(amount, 0)?;
        self.world.paid = match cost.saturating_add(self.world.paid.into()) {
            _ if cost < 0 => return fault(amount.span, format!("a cost cannot be {cost}")),
            total @ ..=MAX_COST => total as u32,
            _ => return fault(amount.span, format!("one move can cost at most {MAX_COST}")),
        };
        self.emit(|_| Happened::Paid(cost));
        Ok(())
    }

    fn test(&mut self, condition: &Expr) -> Ran<bool> {
        let holds = self.eval(condition, 0)? == 1;
        self.emit(|_| Happened::Tested { condition: condition.span, holds });
        Ok(holds)
    }

    pub fn select(&mut self, who: &Selection) -> Ran<Vec<Entity>> {
        let mut entities = self.world.entities(self.game, &who.kinds);
        if let Some(&Binding::Entity { id, .. }) = who.only.map(|var| &self.vars[var]) {
            entities.retain(|entity| entity.id == id);
        }
        let mut selected = Vec::new();
        for entity in entities {
            let own = who.condition(entity.kind);
            if self.touches(&entity.cells, &who.at)?
                & own.map_or(Ok(true), |it| self.touches(&entity.cells, it))?
            {
                selected.push(entity);
            }
        }
        Ok(selected)
    }

    /// Whether `flag` holds on any of `cells`. It is read on them all, as any may fault.
    fn touches(&mut self, cells: &[usize], flag: &Expr) -> Ran<bool> {
        self.count_work(1)?;
        cells.iter().try_fold(false, |any, &cell| Ok(any | (self.eval(flag, cell)? == 1)))
    }

    fn bounded(&mut self, expr: &Expr, cell: usize, store: &Store, bounds: Bounds) -> Ran<i64> {
        let value = self.eval(expr, cell)?;
        if bounds.hold(store.ty, value) {
            return Ok(value);
        }
        let (name, value) = (&store.name, store.spell(value));
        let Bounds { min, max, .. } = bounds;
        fault(expr.span, format!("`{name}` would be {value}, outside its range of {min} to {max}"))
    }

    fn field_value(&mut self, field: FieldId, expr: &Expr, cell: usize) -> Ran<i64> {
        self.bounded(expr, cell, &self.game.fields[field], self.stage.fields[field])
    }

    fn remove(&mut self, entity: Entity) {
        self.world.take(self.game, &entity);
        self.emit(|_| Happened::Removed(entity));
    }

    /// Makes an entity on each of `cells`, in place of whatever is on its layer there. `chosen` may
    /// give a field's value for the entity with that index.
    fn spawn(
        &mut self,
        thing: &Thing,
        cells: Vec<usize>,
        chosen: impl Fn(usize, FieldId) -> Option<i64>,
    ) -> Ran {
        let kind = &self.game.kinds[thing.kind];
        let mut made = Vec::new();
        for (index, cell) in cells.into_iter().enumerate() {
            let fields = kind.fields.iter().map(|&field| match thing.given(field) {
                Some(value) => self.field_value(field, value, cell),
                None => Ok(chosen(index, field).unwrap_or(self.stage.fields[field].start)),
            });
            let fields = fields.collect::<Ran<_>>()?;
            let id = self.world.fresh_id();
            made.push(Entity { kind: thing.kind, id, cells: smallvec::smallvec![cell], fields });
        }
        for entity in made {
            match self.world.entity_at(self.game, kind.layer, entity.cells[0]) {
                // To replace an entity with its like is no news.
                Some(old) if (old.kind, &old.fields) == (entity.kind, &entity.fields) => {
                    self.world.put(self.game, &entity);
                    continue;
                }
                Some(old) => self.remove(old),
                None => {}
            }
            self.world.put(self.game, &entity);
            self.emit(|_| Happened::Spawned(entity));
        }
        Ok(())
    }

    pub(super) fn offer(&mut self, placement: &Placement) -> Ran<Offer> {
        let layer = self.game.kinds[placement.thing.kind].layer;
        let free = (0..self.stage.geometry.cells())
            .filter(|&cell| self.world.kind_at(layer, cell).is_none());
        let cells = self.filter(free.collect::<Vec<_>>(), &placement.at)?;
        let counts = placement.count.range(cells.len(), |count| match self.eval(count, 0)? {
            count @ 0.. => Ok(count.try_into().unwrap_or(usize::MAX)),
            negative => fault(count.span, format!("cannot place {negative} entities")),
        })?;
        let cells = cells.into_iter().map(|cell| cell as u32).collect();
        Ok(Offer { cells, counts, fillings: placement.fillings(self.stage) })
    }

    /// Puts down `options` of the `Place` at which the setup has stopped, however many they are.
    pub fn place(&mut self, placement: &Placement, options: &[u32]) -> Ran {
        let stage = self.stage;
        let cells = options.iter().map(|&option| placement.decode(stage, option).0).collect();
        self.spawn(&placement.thing, cells, |it, field| placement.chosen(stage, options[it], field))
    }

    fn set_field(&mut self, who: &Selection, fields: &[FieldId], to: &Expr) -> Ran {
        let mut changes = Vec::new();
        for entity in self.select(who)? {
            let field = fields[who.kinds.iter().position(|&kind| kind == entity.kind).unwrap_or(0)];
            changes.push((field, self.field_value(field, to, entity.cells[0])?, entity));
        }
        for (field, to, who) in changes {
            let from = self.world.fields[field][who.cells[0]];
            who.cells.iter().for_each(|&cell| self.world.fields[field][cell] = to);
            if from != to {
                self.emit(|_| Happened::Field { who, field, from, to });
            }
        }
        Ok(())
    }

    fn set_kind(&mut self, thing: &Thing, at: &Expr, to: &Expr) -> Ran {
        let (mut gone, mut new) = (Vec::new(), Vec::new());
        let layer = self.game.kinds[thing.kind].layer;
        for cell in self.cells_where(at)? {
            match (self.world.has(self.game, thing.kind, cell), self.eval(to, cell)? == 1) {
                (true, false) => gone.extend(self.world.entity_at(self.game, layer, cell)),
                (false, true) => new.push(cell),
                _ => {}
            }
        }
        gone.into_iter().for_each(|entity| self.remove(entity));
        self.spawn(thing, new, |_, _| None)
    }
}
