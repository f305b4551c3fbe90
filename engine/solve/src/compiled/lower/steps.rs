//! Selections, marks, and the steps that neither move nor repeat.

use super::number::{Number, width};
use super::schema::{Class, Code};
use super::values::{Value, limit_ways, plane_of};
use super::{Lowered, Lowering, Var};
use crate::compiled::logic::{Lit, ONE, ZERO};
use crate::compiled::program::{Op, scope};
use gridwright_core::game::{
    self, Dir, Does, Expr, FieldId, KindId, Selection, Step, Targeting, Thing,
};

/// Some entities: for each class, their anchors.
pub(super) type Selected = Vec<(usize, Lit)>;

impl Lowering<'_> {
    pub(super) fn run(&mut self, steps: &[Step]) -> Lowered {
        for step in steps {
            if self.live == ZERO || self.legal == ZERO {
                break;
            }
            self.apply(&step.does)?;
        }
        Ok(())
    }

    fn apply(&mut self, does: &Does) -> Lowered {
        let live = self.live;
        match does {
            Does::Move(motion) => self.motion(motion)?,
            Does::Target(targeting) => self.target(targeting)?,
            Does::Spawn { thing, at } => {
                self.narrow(live, at).and_then(|cells| self.spawn(thing, cells, true))?
            }
            Does::Remove(who) => self.select(who)?.iter().for_each(|&(it, at)| self.remove(it, at)),
            Does::SetCounter { counter, to } => {
                let code = &self.schema.counters[*counter];
                let value = self.value(to, live)?;
                for (digit, new) in code.digits.clone().zip(self.store(code, &value, live)) {
                    self.state.counters[digit] =
                        self.b.select(live, new, self.state.counters[digit]);
                }
            }
            Does::SetField { who, fields, to } => self.set_field(who, fields, to)?,
            Does::SetKind { thing, at, to } => {
                let class = self.classes(&[thing.kind])[0];
                let cells = self.narrow(live, at)?;
                let wanted = self.flag(to, cells)?;
                let present = self.state.anchors[class];
                let gone = self.b.and(cells, !wanted);
                let new = self.b.all([cells, wanted, !present]);
                self.remove(class, gone);
                self.spawn(thing, new, true)?;
                self.state.anchors[class] = self.b.select(cells, wanted, present);
            }
            Does::Let { var, be } => self.vars[*var] = Var::Value(self.value(be, live)?),
            Does::SetLocal { var, at, to } => self.set_local(*var, at, to)?,
            Does::Roll(roll) => {
                // It is the first throw of a `chance`, as any other roll is declined.
                let throw = Number::constant(i128::from(roll.site) << 32);
                self.vars[roll.var] = Var::Value(Value::Number(throw));
            }
            Does::Pay(amount) => self.pay(amount)?,
            // Only its faults matter here.
            Does::Say(text) => text
                .iter()
                .flat_map(|(_, expr)| expr)
                .try_for_each(|it| self.value(it, live).map(drop))?,
            Does::If { when, then, otherwise } => {
                let holds = self.flag(when, live)?;
                for (side, steps) in [(holds, then), (!holds, otherwise)] {
                    self.live = self.b.and(live, side);
                    self.run(steps)?;
                }
                self.live = live;
            }
            Does::Repeat { rounds, steps } => self.rounds(rounds, steps)?,
            Does::Each { who, me, order, steps } => self.each(who, *me, order, steps)?,
            Does::Require(that) => self.flag(that, live).map(|holds| self.require(holds))?,
            Does::Assert(that, _) => {
                self.flag(that, live).map(|holds| self.fault_if(live, !holds))?
            }
            Does::Stack(_) => unreachable!("rules with piles are declined"),
            Does::Place(_) => unreachable!("the checker keeps `Place` in the setup"),
        }
        Ok(())
    }

    pub(super) fn all_classes(&self) -> Vec<usize> {
        (0..self.schema.classes.len()).collect()
    }

    pub(super) fn classes(&self, kinds: &[KindId]) -> Vec<usize> {
        (0..self.schema.classes.len())
            .filter(|&class| kinds.contains(&self.schema.classes[class].kind))
            .collect()
    }

    /// The cells of the entities at `anchors`, after they go by `dir`.
    pub(super) fn cover(&mut self, class: usize, anchors: Lit, dir: Dir) -> Lit {
        let shape = self.schema.classes[class].shape.iter();
        let parts: Vec<_> = shape.map(|&offset| self.b.shift(anchors, offset + dir)).collect();
        self.b.either(parts)
    }

    /// Those of `anchors` whose entities have a cell in `cells`, after they go by `dir`.
    pub(super) fn touching(&mut self, class: usize, anchors: Lit, dir: Dir, cells: Lit) -> Lit {
        let shape = self.schema.classes[class].shape.iter();
        let parts: Vec<_> = shape.map(|&it| self.b.shift(cells, (it + dir).reversed())).collect();
        let near = self.b.either(parts);
        self.b.and(anchors, near)
    }

    /// The cells of the entities at the anchors that `plane` gives for each class.
    pub(super) fn cells_of(
        &mut self,
        classes: &[usize],
        plane: impl Fn(&mut Self, usize) -> Lit,
    ) -> Lit {
        classes.iter().fold(ZERO, |cells, &class| {
            let anchors = plane(self, class);
            let own = self.cover(class, anchors, Dir::STAY);
            self.b.or(cells, own)
        })
    }

    pub(super) fn occupied(&mut self, layer: usize, counts: impl Fn(&Class) -> bool) -> Lit {
        let mut classes = self.all_classes();
        classes.retain(|&class| {
            self.schema.classes[class].layer == layer && counts(&self.schema.classes[class])
        });
        self.cells_of(&classes, |this, class| this.state.anchors[class])
    }

    pub(super) fn mark(&mut self, class: usize, mark: usize) -> &mut Lit {
        let attached = &mut self.state.attached[class];
        let index = attached.len() - self.marks + mark;
        &mut attached[index]
    }

    /// Marks entities, so that they can be found wherever they go. Returns the mark's index.
    pub(super) fn add_mark(&mut self, marked: &[(usize, Lit)]) -> usize {
        for (class, attached) in self.state.attached.iter_mut().enumerate() {
            attached.push(plane_of(marked, class));
        }
        self.marks += 1;
        self.marks - 1
    }

    /// Forgets the marks from `first` on.
    pub(super) fn drop_marks(&mut self, first: usize) {
        let dropped = self.marks - first;
        self.state
            .attached
            .iter_mut()
            .for_each(|attached| attached.truncate(attached.len() - dropped));
        self.marks = first;
    }

    pub(super) fn select(&mut self, who: &Selection) -> Lowered<Selected> {
        let mut candidates = Vec::new();
        for class in self.classes(&who.kinds) {
            let anchors = match who.only.map(|var| &self.vars[var]) {
                Some(&Var::Marked(mark)) => *self.mark(class, mark),
                _ => self.state.anchors[class],
            };
            candidates.push((class, self.b.and(anchors, self.live)));
        }
        let cells = candidates.iter().map(|&(class, it)| self.cover(class, it, Dir::STAY));
        let cells: Vec<_> = cells.collect();
        let cells = self.b.either(cells);
        let at = self.flag(&who.at, cells)?;
        for (class, anchors) in &mut candidates {
            if let Some(condition) = who.condition(self.schema.classes[*class].kind) {
                let cells = self.cover(*class, *anchors, Dir::STAY);
                let holds = self.flag(condition, cells)?;
                *anchors = self.touching(*class, *anchors, Dir::STAY, holds);
            }
            *anchors = self.touching(*class, *anchors, Dir::STAY, at);
        }
        candidates.retain(|&(_, anchors)| anchors != ZERO);
        Ok(candidates)
    }

    /// Clears `anchors` of a class, and their attached planes.
    pub(super) fn remove(&mut self, class: usize, anchors: Lit) {
        for plane in self.state.attached[class].iter_mut().chain([&mut self.state.anchors[class]]) {
            *plane = self.b.and(*plane, !anchors);
        }
    }

    /// The digits of a value, which must be in its bounds on `cells`.
    fn store(&mut self, code: &Code, value: &Value, cells: Lit) -> Vec<Lit> {
        let (digits, outside) = self.b.encode(code, value);
        self.fault_if(cells, outside);
        digits
    }

    pub(super) fn spawn(&mut self, thing: &Thing, cells: Lit, replacing: bool) -> Lowered {
        let kind = &self.game.kinds[thing.kind];
        let own = self.classes(&[thing.kind])[0];
        let mut digits = Vec::new();
        for &field in &kind.fields {
            let code = &self.schema.fields[field];
            let value = match thing.given(field) {
                Some(given) => self.value(given, cells)?,
                None => Value::constant(code.ty, code.bounds.start),
            };
            digits.extend(self.store(code, &value, cells));
        }
        for class in self
            .all_classes()
            .into_iter()
            .filter(|&it| replacing && self.schema.classes[it].layer == kind.layer)
        {
            let replaced = self.touching(class, self.state.anchors[class], Dir::STAY, cells);
            self.remove(class, replaced);
        }
        self.state.anchors[own] = self.b.or(self.state.anchors[own], cells);
        for (plane, digit) in self.state.attached[own].iter_mut().zip(digits) {
            *plane = self.b.select(cells, digit, *plane);
        }
        Ok(())
    }

    fn set_field(&mut self, who: &Selection, fields: &[FieldId], to: &Expr) -> Lowered {
        let selected = self.select(who)?;
        let care = self.b.union(&selected);
        let value = self.value(to, care)?;
        for (class, anchors) in selected {
            let kind = who.kinds.iter().position(|&kind| kind == self.schema.classes[class].kind);
            let code = &self.schema.fields[fields[kind.unwrap_or(0)]];
            for (digit, new) in code.digits.clone().zip(self.store(code, &value, anchors)) {
                self.state.attached[class][digit] =
                    self.b.select(anchors, new, self.state.attached[class][digit]);
            }
        }
        Ok(())
    }

    /// The choosers of each class take turns, and their results are added up.
    fn target(&mut self, targeting: &Targeting) -> Lowered {
        let rows = self.stage.geometry.rows as i32;
        let cols = self.stage.geometry.cols as i32;
        let mut offsets = Vec::new();
        if targeting.aim.is_some() {
            limit_ways(i128::from(2 * rows - 1) * i128::from(2 * cols - 1))?;
            let row = |down| (1 - cols..cols).map(move |right| Dir::new(down, right));
            offsets.extend((1 - rows..rows).flat_map(row));
        }
        // Most rules only ask where something hit, which needs no sum.
        let (mut hits, mut struck) = (Number::constant(0), ZERO);
        let mut aims = vec![ZERO; offsets.len()];
        for (class, anchors) in self.select(&targeting.by)? {
            let most = if targeting.by.only.is_some() { 1 } else { self.population[class] };
            // A trial with a chooser that could be anywhere, to learn the range of the amount.
            let fault = self.fault;
            let anyone = self.b.leaf(Op::Choice(u32::MAX), scope::CHOICE, true);
            let (_, amount) = self.pick(targeting, class, anyone, ONE)?;
            let min = hits.min + amount.min * most as i128;
            let max = hits.max + amount.max * most as i128;
            let digits = width(min, max);
            let hits_so_far = (0..digits).map(|it| hits.digit(it)).collect();
            let turns = self.turn_cells(anchors, most);
            let first = [vec![turns, fault, struck], hits_so_far, aims].concat();
            let planes = self.repeat(first, |this, planes| {
                let (waiting, fault, struck) = (planes[0], planes[1], planes[2]);
                let (sum, aims) = planes[3..].split_at(digits);
                // The AND keeps what is known of where choosers can be, which a loop forgets.
                let waiting = this.b.and(waiting, turns);
                let me = if most > 1 { this.b.first(waiting) } else { waiting };
                this.fault = fault;
                let chooser = this.b.and(me, anchors);
                let present = this.b.any(chooser);
                let (pick, amount) = this.pick(targeting, class, me, present)?;
                let total = this.b.add(&Number::new(min, max, |digit| sum[digit]), &amount);
                let waiting = this.b.and(waiting, !me);
                let struck = this.b.either([struck].into_iter().chain(amount.digits));
                let mut next = vec![waiting, this.fault, struck];
                next.extend((0..digits).map(|digit| total.digit(digit)));
                let own = this.cover(class, chooser, Dir::STAY);
                for (aim, offset) in aims.iter().zip(&offsets) {
                    let opposite = this.b.shift(pick, offset.reversed());
                    let inside = this.b.unwrapped(*offset);
                    let aiming = this.b.all([opposite, inside, me]);
                    let aiming = this.cover(class, aiming, Dir::STAY);
                    let others = this.b.and(*aim, !own);
                    next.push(this.b.or(others, aiming));
                }
                Ok((next, this.b.any(waiting)))
            })?;
            (self.fault, struck) = (planes[1], planes[2]);
            let (sum, last_aims) = planes[3..].split_at(digits);
            (hits, aims) = (Number::new(min, max, |digit| sum[digit]), last_aims.to_vec());
            self.within_64_bits(&hits, &targeting.amount)?;
        }
        hits.nonzero = (hits.min >= 0).then_some(struck);
        let aims = Value::Direction(self.b.ways(offsets.into_iter().zip(aims).collect())?);
        for (var, value) in [(targeting.hits, Value::Number(hits)), (targeting.aim, aims)] {
            var.into_iter().for_each(|var| self.vars[var] = Var::Value(value.clone()));
        }
        Ok(())
    }

    /// The cells that get a turn, for at `most` so many choosers on `anchors`. Where they can stand
    /// in few places, a circuit goes through all of those: what a known cell sees takes few gates.
    fn turn_cells(&mut self, anchors: Lit, most: usize) -> Lit {
        const CELLS_EACH: usize = 8;
        const MOST_CELLS: usize = 64;
        if most <= 1 {
            return anchors;
        }
        self.b.shared(Op::Reach(anchors, MOST_CELLS.min(most * CELLS_EACH) as u32))
    }

    /// The most that `key` can be where `flag` holds, as in `key <= range and ...`. A smaller
    /// number has fewer digits to compare.
    fn ceiling(&mut self, flag: &Expr, key: &Expr) -> Lowered<i128> {
        Ok(match (flag.op, &flag.args[..]) {
            (game::Op::And, [a, b]) => self.ceiling(a, key)?.min(self.ceiling(b, key)?),
            (game::Op::Less, [own, bound]) if own == key => self.number(bound, ZERO)?.max - 1,
            (game::Op::Not, [over]) if over.op == game::Op::Greater && over.args[0] == *key => {
                self.number(&over.args[1], ZERO)?.max
            }
            _ => i128::MAX,
        })
    }

    /// The cell that the chooser anchored at `me` picks, if it is `present`, and its amount there.
    fn pick(
        &mut self,
        targeting: &Targeting,
        class: usize,
        me: Lit,
        present: Lit,
    ) -> Lowered<(Lit, Number)> {
        let rigid = self.schema.classes[class].shape.len() > 1;
        self.vars[targeting.me] =
            if rigid { Var::Cells(self.cover(class, me, Dir::STAY)) } else { Var::Cell(me) };
        let candidates = self.narrow(present, &targeting.pick)?;
        // Only the cells that are still tied can fault on a key.
        let (mut tied, mut digits) = (candidates, Vec::new());
        for preference in &targeting.prefer {
            let key = self.number(&preference.key, tied)?;
            let most = self.ceiling(&targeting.pick, &preference.key)?.clamp(key.min, key.max);
            let ranks = key.within(key.min, most).ranks(preference.most);
            digits.extend(&ranks);
            self.b.keep_best(std::slice::from_mut(&mut tied), &[ranks]);
        }
        let pick = self.b.best(candidates, &digits);
        Ok((pick, self.number(&targeting.amount, pick)?.map(|digit| self.b.and(digit, pick))))
    }
}
