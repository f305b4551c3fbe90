//! `Repeat` and `Each`, and the loops that they and others are made of.

use std::iter::zip;
use std::ops::Range;

use super::builder::Builder;
use super::locals::Local;
use super::number::{Number, width};
use super::values::Value;
use super::{Lowered, Lowering, Var};
use crate::compiled::logic::{Lit, Logic, ZERO};
use gridwright_core::game::{Does, MAX_ROUNDS, Preference, Rounds, Selection, Step, VarId};

/// Up to this many rounds are written out, so that what is known in each folds away.
const UNROLLED: i128 = 12;
const UNROLLED_WITH_INDEX: i128 = 1000;

/// The planes for the next round, and whether there is to be one.
type Round = Lowered<(Vec<Lit>, Lit)>;

impl Lowering<'_> {
    /// A loop over `first`. Only the planes that its body changes are carried.
    pub(super) fn repeat(
        &mut self,
        first: Vec<Lit>,
        body: impl FnMut(&mut Self, Vec<Lit>) -> Round,
    ) -> Lowered<Vec<Lit>> {
        self.repeat_with_sums(first, Vec::new(), body)
    }

    /// Each of `sums` is the digits of a number that is added to, and is carried whole or not at all.
    pub(super) fn repeat_with_sums(
        &mut self,
        first: Vec<Lit>,
        sums: Vec<Range<usize>>,
        mut body: impl FnMut(&mut Self, Vec<Lit>) -> Round,
    ) -> Lowered<Vec<Lit>> {
        let mut open_loop = Builder::begin_loop(first, sums);
        loop {
            self.check_size()?;
            self.b.open_round(&mut open_loop)?;
            let (next, again) = body(self, open_loop.planes.clone())?;
            if let Some(last) = self.b.close_round(&mut open_loop, next, again) {
                return Ok(last);
            }
        }
    }

    fn state_planes(&mut self) -> impl Iterator<Item = &mut Lit> {
        let state = &mut self.state;
        state
            .anchors
            .iter_mut()
            .chain(state.attached.iter_mut().flatten())
            .chain(&mut state.counters)
    }

    fn carried_planes(&mut self, locals: &[Local]) -> Lowered<Vec<Lit>> {
        let state: Vec<_> = self.state_planes().map(|plane| *plane).collect();
        let flags = vec![self.live, self.legal, self.fault];
        Ok([state, flags, self.paid.clone(), self.local_planes(locals)?].concat())
    }

    /// Restores the planes of [`Self::carried_planes`], and returns those after them.
    fn restore(&mut self, planes: Vec<Lit>, locals: &[Local]) -> Vec<Lit> {
        let mut planes = planes.into_iter();
        self.state_planes().zip(&mut planes).for_each(|(plane, value)| *plane = value);
        [self.live, self.legal, self.fault] =
            std::array::from_fn(|_| planes.next().unwrap_or(ZERO));
        self.paid.iter_mut().zip(&mut planes).for_each(|(digit, value)| *digit = value);
        for (var, range) in locals {
            self.vars[*var] = Var::Value(range.value(&mut planes));
        }
        planes.collect()
    }

    /// A loop over the state, `locals` and `extra`, whose first planes are the digits of a `count`.
    /// Once a state has had its last round, it is no longer live.
    fn repeat_steps(
        &mut self,
        locals: &[Local],
        count: usize,
        extra: Vec<Lit>,
        mut body: impl FnMut(&mut Self, Vec<Lit>) -> Round,
    ) -> Lowered {
        let live = self.live;
        let first = [self.carried_planes(locals)?, vec![ZERO; count], extra].concat();
        let widths = [self.paid.len()].into_iter().chain(locals.iter().map(|(_, it)| it.width()));
        let sums = widths.chain([count]).scan(self.state_planes().count() + 3, |end, width| {
            *end += width;
            Some(*end - width..*end)
        });
        let last = self.repeat_with_sums(first, sums.collect(), |this, planes| {
            let extra = this.restore(planes, locals);
            let (extra, again) = body(this, extra)?;
            this.live = this.b.all([this.live, again, this.legal, !this.fault]);
            Ok(([this.carried_planes(locals)?, extra].concat(), this.live))
        })?;
        self.restore(last, locals);
        self.live = live;
        Ok(())
    }

    /// Runs `round` until it says that nothing changed. Unless it surely `ends`, a cycle is found
    /// by Brent's method.
    pub(super) fn until_settled(
        &mut self,
        ends: bool,
        locals: &[Local],
        mut round: impl FnMut(&mut Self) -> Lowered<Lit>,
    ) -> Lowered {
        if ends {
            return self
                .repeat_steps(locals, 0, Vec::new(), |this, _| Ok((Vec::new(), round(this)?)));
        }
        let digits = width(0, MAX_ROUNDS.into());
        let snapshot = |this: &mut Self| -> Lowered<Vec<Lit>> {
            let locals = this.local_planes(locals)?;
            Ok(this.state_planes().map(|plane| *plane).chain(locals).collect())
        };
        let start = snapshot(self)?;
        self.repeat_steps(locals, digits, start, |this, extra| {
            let (before, milestone) = extra.split_at(digits);
            let changed = round(this)?;
            let count = this.b.add(&Number::unsigned(before), &Number::constant(1));
            let state = snapshot(this)?;
            let endless = [!this.b.differ(&state, milestone), count.digit(digits - 1)];
            let endless = this.b.either(endless);
            let going = this.b.and(this.live, changed);
            this.fault_if(going, endless);
            let counted: Vec<_> = (0..before.len()).map(|digit| count.digit(digit)).collect();
            let shared = this.b.pairwise(before, &counted, Logic::and);
            let power_of_two = !this.b.either(shared);
            let milestone =
                zip(&state, milestone).map(|(&now, &then)| this.b.select(power_of_two, now, then));
            Ok(((0..digits).map(|digit| count.digit(digit)).chain(milestone).collect(), changed))
        })
    }

    /// The planes that make a state what it is, without the marks.
    fn unmarked_planes(&self) -> Vec<Lit> {
        let fields = self
            .state
            .attached
            .iter()
            .flat_map(|attached| &attached[..attached.len() - self.marks]);
        self.state.anchors.iter().chain(fields).chain(&self.state.counters).copied().collect()
    }

    pub(super) fn rounds(&mut self, rounds: &Rounds, steps: &[Step]) -> Lowered {
        match *rounds {
            Rounds::UntilSettled => {
                let ends = steps.iter().all(|step| {
                    matches!(step.does, Does::Remove(_) | Does::Let { .. } | Does::Target(_))
                });
                let locals = self.changed_locals(steps);
                self.until_settled(ends, &locals, |this| {
                    let before = [this.unmarked_planes(), this.local_planes(&locals)?].concat();
                    this.run(steps)?;
                    let after = [this.unmarked_planes(), this.local_planes(&locals)?].concat();
                    Ok(this.b.differ(&before, &after))
                })
            }
            Rounds::Once => self.run(steps),
            Rounds::Times(ref times, index) => self
                .number(times, self.live)
                .and_then(|times| self.count_rounds(&times, index, steps)),
            Rounds::Along(dir) => self.walk.clone().into_iter().try_for_each(|step| {
                self.vars[dir] = Var::Value(Value::direction(step));
                self.run(steps)
            }),
        }
    }

    fn count_rounds(&mut self, times: &Number, index: Option<VarId>, steps: &[Step]) -> Lowered {
        let round = |this: &mut Self, done: Number| {
            index
                .into_iter()
                .for_each(|var| this.vars[var] = Var::Value(Value::Number(done.clone())));
            this.run(steps)
        };
        // An index that is known reads a table for nothing.
        let most = if index.is_some() { UNROLLED_WITH_INDEX } else { UNROLLED };
        if let Some(times) = times.value().filter(|&times| times <= most) {
            return (0..times).try_for_each(|done| round(self, Number::constant(done)));
        }
        let live = self.live;
        let too_many = self.b.less(&Number::constant(MAX_ROUNDS.into()), times);
        self.fault_if(live, too_many);
        let some = self.b.less(&Number::constant(0), times);
        self.live = self.b.and(live, some);
        let digits = width(0, times.max.clamp(0, MAX_ROUNDS.into()));
        self.repeat_steps(&self.changed_locals(steps), digits, Vec::new(), |this, done| {
            round(this, Number::unsigned(&done))?;
            let count = this.b.add(&Number::unsigned(&done), &Number::constant(1));
            let done = (0..done.len()).map(|digit| count.digit(digit)).collect();
            Ok((done, this.b.less(&count, times)))
        })?;
        self.live = live;
        Ok(())
    }

    /// Digits that put cells in the order of `preferences`, and then in reading order if asked.
    pub fn ranks(&mut self, order: &[Preference], care: Lit, by_place: bool) -> Lowered<Vec<Lit>> {
        let mut ranks = Vec::new();
        for preference in order {
            ranks.extend(self.number(&preference.key, care)?.ranks(preference.most));
        }
        if by_place {
            ranks.extend((0..2).flat_map(|axis| self.coordinate(axis).ranks(false)));
        }
        Ok(ranks)
    }

    /// Each entity carries its place in the queue as marks, since those before it may move it.
    pub(super) fn each(
        &mut self,
        who: &Selection,
        me: VarId,
        order: &[Preference],
        steps: &[Step],
    ) -> Lowered {
        if order.iter().any(|it| it.key.reads(me)) {
            return Err("the `order` of an `Each` reads `me`".into());
        }
        let selected = self.select(who)?;
        let care = self.b.union(&selected);
        let ranks = self.ranks(order, care, true)?;
        let waiting = self.add_mark(&selected);
        for &rank in &ranks {
            let marked =
                selected.iter().map(|&(class, anchors)| (class, self.b.and(anchors, rank)));
            let marked: Vec<_> = marked.collect();
            self.add_mark(&marked);
        }
        self.repeat_steps(&self.changed_locals(steps), 0, Vec::new(), |this, _| {
            let mut best: Vec<_> =
                selected.iter().map(|&(class, _)| *this.mark(class, waiting)).collect();
            let mut of =
                |class| (1..=ranks.len()).map(|it| *this.mark(class, waiting + it)).collect();
            let ranks: Vec<_> = selected.iter().map(|&(class, _)| of(class)).collect();
            this.b.keep_best(&mut best, &ranks);
            let (mut vacant, mut chosen) = (this.live, Vec::new());
            for (&(class, _), best) in selected.iter().zip(best) {
                let best = this.b.and(best, vacant);
                let queue = *this.mark(class, waiting);
                let taken = this.b.any(best);
                *this.mark(class, waiting) = this.b.and(queue, !best);
                vacant = this.b.and(vacant, !taken);
                chosen.push((class, best));
            }
            let mark = this.add_mark(&chosen);
            this.vars[me] = Var::Marked(mark);
            this.live = this.b.and(this.live, !vacant);
            this.run(steps)?;
            this.drop_marks(mark);
            let queues: Vec<_> =
                selected.iter().map(|&(class, _)| *this.mark(class, waiting)).collect();
            let queued = this.b.either(queues);
            Ok((Vec::new(), this.b.any(queued)))
        })?;
        self.drop_marks(waiting);
        Ok(())
    }
}
