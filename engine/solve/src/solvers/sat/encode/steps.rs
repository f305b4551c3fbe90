//! Steps. Each reads the board as it was before it, and then writes.

use gridwright_core::game::{
    Bounds, Does, Expr, FAR, FieldId, KindId, MAX_COST, Preference, Rounds, Selection, Step, Thing,
    Type, VarId,
};

use super::{Encoder, Followed, Var};
use crate::compiled::logic::{Lit, ONE, ZERO};
use crate::solvers::sat::cnf::Num;

/// An entity that may be selected.
#[derive(Clone, Copy)]
pub(super) struct Selected {
    pub cell: usize,
    pub kind: KindId,
    pub flag: Lit,
}

/// An entity that may be made.
pub(super) struct Made {
    pub cell: usize,
    pub flag: Lit,
    pub fields: Vec<Num>,
}

impl Encoder<'_> {
    pub fn run(&mut self, steps: &[Step]) {
        for step in steps {
            if self.cnf.goes_on(1) {
                self.memo.clear();
                self.apply(&step.does);
                self.settle_faults();
            }
        }
        self.memo.clear();
    }

    fn apply(&mut self, does: &Does) {
        match does {
            Does::Move(motion) => self.motion(motion),
            Does::Target(targeting) => self.target(targeting),
            Does::Spawn { thing, at } => {
                let cells = self.flags(at);
                let made = self.make(thing, &cells);
                self.spawn(thing.kind, made);
            }
            Does::Remove(who) => {
                self.select(who).into_iter().for_each(|it| self.remove(it.kind, it.cell, it.flag))
            }
            &Does::SetCounter { counter, ref to } => {
                let ty = self.game.counters[counter].ty;
                self.state.counters[counter] =
                    self.bounded(to, 0, ty, self.stage.counters[counter]);
            }
            Does::SetField { who, fields, to } => self.set_field(who, fields, to),
            Does::SetKind { thing, at, to } => self.set_kind(thing, at, to),
            Does::Let { var, be } if be.grid => {
                self.state.vars[*var] = Var::Grid(self.grid(be).into())
            }
            Does::Let { var, be } => self.state.vars[*var] = Var::Single(self.eval(be, 0)),
            Does::SetLocal { var, at, to } => self.set_local(*var, at, to),
            Does::Pay(amount) => {
                let amount = self.eval(amount, 0);
                self.course.paid = self.cnf.sum([self.course.paid, amount]);
                let is_negative = !self.cnf.at_least(amount, 0);
                let is_too_much = !self.cnf.at_most(self.course.paid, MAX_COST);
                [is_negative, is_too_much].into_iter().for_each(|bad| self.fault_if(bad));
            }
            // Only its faults matter here.
            Does::Say(text) => text.iter().flat_map(|it| &it.1).for_each(|it| drop(self.grid(it))),
            Does::If { when, then, otherwise } => {
                let holds = self.flag(when, 0);
                self.branch(holds, |this, side| this.run(if side { then } else { otherwise }));
            }
            Does::Repeat { rounds, steps } => self.repeat(rounds, steps),
            Does::Each { who, me, order, steps } => self.each(who, *me, order, steps),
            Does::Require(that) => {
                self.note_breaches(that, true);
                let holds = self.flag(that, 0);
                self.require(holds);
            }
            Does::Assert(that, _) => {
                let holds = self.flag(that, 0);
                self.fault_if(!holds);
            }
            Does::Roll(_) => self.cnf.decline("it has no rolls"),
            Does::Stack(_) => self.cnf.decline("it has no piles"),
            Does::Place(_) => unreachable!("the checker keeps `Place` in the setup"),
        }
    }

    /// In reading order.
    pub(super) fn select(&mut self, who: &Selection) -> Vec<Selected> {
        if who.kinds.iter().any(|&kind| self.game.kinds[kind].rigid) {
            return self.cnf.decline("it cannot select rigid pieces");
        }
        let only = who.only.and_then(|var| match self.state.vars[var] {
            Var::Entity(index) => Some(self.state.followed[index].clone()),
            _ => None,
        });
        let mut selected = Vec::new();
        for (cell, &kind) in
            self.cells().flat_map(|it| who.kinds.iter().map(move |kind| (it, kind)))
        {
            let layer = self.game.kinds[kind].layer;
            let is_own =
                only.as_ref().map_or(ONE, |it| if it.layer == layer { it.on(cell) } else { ZERO });
            let is_there = self.cnf.and(self.state.kinds[kind][cell], is_own);
            let at = self.narrow(is_there, &who.at, cell);
            let own = who.condition(kind).map_or(ONE, |it| self.narrow(is_there, it, cell));
            selected.push(Selected { cell, kind, flag: self.cnf.and(at, own) });
        }
        selected.retain(|it| it.flag != ZERO);
        selected
    }

    fn bounded(&mut self, expr: &Expr, cell: usize, ty: Type, bounds: Bounds) -> Num {
        let value = self.eval(expr, cell);
        let is_within = if ty == Type::Direction {
            let holds = self.cnf.map(value, |_, it, _| Lit::from(bounds.hold(ty, it)).into());
            self.cnf.flag(holds)
        } else {
            self.cnf.between(value, bounds.min, bounds.max)
        };
        self.fault_if(!is_within);
        value
    }

    fn field_value(&mut self, guard: Lit, field: FieldId, expr: &Expr, cell: usize) -> Num {
        let (ty, bounds) = (self.game.fields[field].ty, self.stage.fields[field]);
        self.guarded(guard, |this| this.bounded(expr, cell, ty, bounds))
    }

    /// Takes away the entity of `kind` on `cell`, where `flag` holds, which it does only if there is one.
    pub(super) fn remove(&mut self, kind: KindId, cell: usize, flag: Lit) {
        let (state, declared) = (&mut self.state, &self.game.kinds[kind]);
        state.kinds[kind][cell] = self.cnf.and(state.kinds[kind][cell], !flag);
        for &field in &declared.fields {
            state.fields[field][cell] =
                self.cnf.either(flag, Num::default(), state.fields[field][cell]);
        }
        let followed = state.followed.iter_mut().filter(|it| it.layer == declared.layer);
        for (_, is_there) in followed.flat_map(|it| &mut it.cells).filter(|it| it.0 == cell) {
            *is_there = self.cnf.and(*is_there, !flag);
        }
    }

    /// Works out the fields of a new entity on each of `cells`.
    pub(super) fn make(&mut self, thing: &Thing, cells: &[Lit]) -> Vec<Made> {
        let fields = &self.game.kinds[thing.kind].fields;
        let made = |(cell, &flag): (usize, &Lit)| {
            let value = |&field: &FieldId| match thing.given(field) {
                Some(value) => self.field_value(flag, field, value, cell),
                None => Num::Const(self.stage.fields[field].start),
            };
            Made { cell, flag, fields: fields.iter().map(value).collect() }
        };
        cells.iter().enumerate().filter(|(_, flag)| **flag != ZERO).map(made).collect()
    }

    /// Puts entities down, in place of whatever is on their layer there.
    fn spawn(&mut self, kind: KindId, made: Vec<Made>) {
        let beside = self.game.kinds_beside(kind);
        for made in made {
            for &other in beside.iter().filter(|&&other| other != kind) {
                self.remove(other, made.cell, made.flag);
            }
            let followed = self.state.followed.iter_mut();
            let followed = followed.filter(|it| it.layer == self.game.kinds[kind].layer);
            for (_, is_there) in
                followed.flat_map(|it| &mut it.cells).filter(|it| it.0 == made.cell)
            {
                *is_there = self.cnf.and(*is_there, !made.flag);
            }
            self.put(kind, made);
        }
    }

    /// Puts an entity down where no other kind is in its way.
    pub(super) fn put(&mut self, kind: KindId, Made { cell, flag, fields }: Made) {
        let state = &mut self.state;
        state.kinds[kind][cell] = self.cnf.or(state.kinds[kind][cell], flag);
        for (&field, value) in self.game.kinds[kind].fields.iter().zip(fields) {
            state.fields[field][cell] = self.cnf.either(flag, value, state.fields[field][cell]);
        }
    }

    fn set_field(&mut self, who: &Selection, fields: &[FieldId], to: &Expr) {
        let mut changes = Vec::new();
        for Selected { cell, kind, flag } in self.select(who) {
            let field = fields[who.kinds.iter().position(|&it| it == kind).unwrap_or(0)];
            changes.push((field, cell, flag, self.field_value(flag, field, to, cell)));
        }
        for (field, cell, flag, value) in changes {
            let old = &mut self.state.fields[field][cell];
            *old = self.cnf.either(flag, value, *old);
        }
    }

    fn set_kind(&mut self, thing: &Thing, at: &Expr, to: &Expr) {
        let (mut gone, mut new, mut after) = (Vec::new(), Vec::new(), Vec::new());
        for (cell, is_set) in self.flags(at).into_iter().enumerate() {
            let is_there = self.state.kinds[thing.kind][cell];
            let wanted = self.guarded(is_set, |this| this.flag(to, cell));
            gone.push(self.cnf.all([is_set, is_there, !wanted]));
            new.push(self.cnf.all([is_set, !is_there, wanted]));
            after.push(self.cnf.select(is_set, wanted, is_there));
        }
        let made = self.make(thing, &new);
        gone.into_iter().enumerate().for_each(|(cell, flag)| self.remove(thing.kind, cell, flag));
        self.spawn(thing.kind, made);
        // The same flags, in fewer gates.
        self.state.kinds[thing.kind] = after;
    }

    fn set_local(&mut self, var: VarId, at: &Expr, to: &Expr) {
        let (least, most) = if to.ty == Type::Number { (-FAR, FAR) } else { (i64::MIN, i64::MAX) };
        let bounds = Bounds { min: least, max: most, start: 0 };
        let value = |this: &mut Self, cell| this.bounded(to, cell, Type::Number, bounds);
        self.state.vars[var] = match self.state.vars[var].clone() {
            Var::Grid(old) => {
                let cells = self.flags(at).into_iter().enumerate();
                let new = |(cell, flag)| {
                    let new = self.guarded(flag, |this| value(this, cell));
                    self.cnf.either(flag, new, old[cell])
                };
                Var::Grid(cells.map(new).collect())
            }
            _ => Var::Single(value(self, 0)),
        };
    }

    fn repeat(&mut self, rounds: &Rounds, steps: &[Step]) {
        const MOST_ROUNDS: i64 = 10_000;
        let (times, index) = match rounds {
            Rounds::Once => return self.run(steps),
            Rounds::Times(times, index) => (self.eval(times, 0), index),
            Rounds::UntilSettled | Rounds::Along(_) => {
                return self.cnf.decline("it has no `Repeat` without `times`");
            }
        };
        let (_, most) = self.cnf.range(times);
        if most > MOST_ROUNDS {
            return self.cnf.decline("a `Repeat` could have too many rounds");
        }
        for round in 0..most {
            index.inspect(|&var| self.state.vars[var] = Var::Single(Num::Const(round)));
            let is_due = self.cnf.at_least(times, round + 1);
            self.branch(is_due, |this, side| this.run(if side { steps } else { &[] }));
        }
    }

    /// The ranks that `keys` give to a cell, which must not depend on what is placed.
    pub(super) fn ranks(&mut self, keys: &[Preference], cell: usize, guard: Lit) -> Vec<i64> {
        let rank = |it: &Preference| match self.guarded(guard, |this| this.eval(&it.key, cell)) {
            Num::Const(value) => it.rank(value),
            _ => self.cnf.decline("an order depends on what is placed"),
        };
        keys.iter().map(rank).collect()
    }

    fn each(&mut self, who: &Selection, me: VarId, order: &[Preference], steps: &[Step]) {
        if order.iter().any(|it| it.key.reads(me)) {
            return self.cnf.decline("it has no `order` that reads `me`");
        }
        let queue = self.select(who).into_iter();
        let mut queue = Vec::from_iter(queue.map(|it| (self.ranks(order, it.cell, it.flag), it)));
        queue.sort_by(|a, b| a.0.cmp(&b.0));
        let first = self.state.followed.len();
        for &(_, Selected { cell, kind, flag }) in &queue {
            let layer = self.game.kinds[kind].layer;
            self.state.followed.push(Followed { layer, cells: vec![(cell, flag)] });
        }
        for index in first..first + queue.len() {
            let is_there = self.cnf.any(self.state.followed[index].cells.iter().map(|it| it.1));
            self.branch(is_there, |this, side| {
                if let (true, [(_, flag)]) = (side, &mut this.state.followed[index].cells[..]) {
                    *flag = ONE;
                }
                this.state.vars[me] = Var::Entity(index);
                this.run(if side { steps } else { &[] });
            });
        }
        self.state.followed.truncate(first);
        self.state.vars[me] = Var::Single(Num::default());
    }
}
