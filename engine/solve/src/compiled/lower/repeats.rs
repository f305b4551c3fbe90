//! `Repeat` and `Each`, and the loops that they and others are made of.

use std::iter::zip;

use super::builder::Builder;
use super::number::{Number, width};
use super::values::Value;
use super::{Lowered, Lowering, Var};
use crate::compiled::logic::{Lit, Logic, ZERO};
use gridwright_core::game::{Does, MAX_ROUNDS, Preference, Rounds, Selection, Step, VarId};

/// Up to this many rounds are written out, so that what is known in each folds away.
const UNROLLED: i128 = 12;

/// The planes for the next round, and whether there is to be one.
type Round = Lowered<(Vec<Lit>, Lit)>;

impl Lowering<'_> {
    /// A loop over `first`. Only the planes that its body changes are carried.
    pub(super) fn repeat(
        &mut self,
        first: Vec<Lit>,
        mut body: impl FnMut(&mut Self, Vec<Lit>) -> Round,
    ) -> Lowered<Vec<Lit>> {
        let mut draft = Builder::draft(first);
        loop {
            self.check_size()?;
            self.b.open_round(&mut draft)?;
            let (next, again) = body(self, draft.planes.clone())?;
            if let Some(last) = self.b.close_round(&mut draft, next, again) {
                return Ok(last);
            }
        }
    }

    fn state_planes(&mut self) -> impl Iterator<Item = &mut Lit> {
        let state = &mut self.state;
        state.anchors.iter_mut().chain(state.cargo.iter_mut().flatten()).chain(&mut state.counters)
    }

    fn carried_planes(&mut self) -> Vec<Lit> {
        let mut planes: Vec<_> = self.state_planes().map(|plane| *plane).collect();
        planes.extend([self.live, self.legal, self.fault]);
        planes
    }

    /// Restores the planes of [`Self::carried_planes`], and returns those after them.
    fn restore(&mut self, planes: Vec<Lit>) -> Vec<Lit> {
        let mut planes = planes.into_iter();
        self.state_planes().zip(&mut planes).for_each(|(plane, value)| *plane = value);
        [self.live, self.legal, self.fault] =
            std::array::from_fn(|_| planes.next().unwrap_or(ZERO));
        planes.collect()
    }

    /// A loop over the state and `extra`. Once a state has had its last round, it is no longer live.
    fn repeat_steps(
        &mut self,
        extra: Vec<Lit>,
        mut body: impl FnMut(&mut Self, Vec<Lit>) -> Round,
    ) -> Lowered {
        let live = self.live;
        let first = [self.carried_planes(), extra].concat();
        let last = self.repeat(first, |this, planes| {
            let extra = this.restore(planes);
            let (extra, again) = body(this, extra)?;
            this.live = this.b.all([this.live, again, this.legal, !this.fault]);
            Ok(([this.carried_planes(), extra].concat(), this.live))
        })?;
        self.restore(last);
        self.live = live;
        Ok(())
    }

    /// Runs `round` until it says that nothing changed. Unless it surely `ends`, a cycle is found
    /// by Brent's method.
    pub(super) fn until_settled(
        &mut self,
        ends: bool,
        mut round: impl FnMut(&mut Self) -> Lowered<Lit>,
    ) -> Lowered {
        if ends {
            return self.repeat_steps(Vec::new(), |this, _| Ok((Vec::new(), round(this)?)));
        }
        let digits = width(0, MAX_ROUNDS.into());
        let extra = std::iter::repeat_n(ZERO, digits)
            .chain(self.state_planes().map(|plane| *plane))
            .collect();
        self.repeat_steps(extra, |this, extra| {
            let (before, milestone) = extra.split_at(digits);
            let changed = round(this)?;
            let count = this.b.add(&Number::unsigned(before), &Number::constant(1));
            let state: Vec<_> = this.state_planes().map(|plane| *plane).collect();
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
    fn essence(&self) -> Vec<Lit> {
        let fields = self.state.cargo.iter().flat_map(|cargo| &cargo[..cargo.len() - self.marks]);
        self.state.anchors.iter().chain(fields).chain(&self.state.counters).copied().collect()
    }

    pub(super) fn rounds(&mut self, rounds: &Rounds, steps: &[Step]) -> Lowered {
        match *rounds {
            Rounds::UntilSettled => {
                let ends = steps.iter().all(|step| {
                    matches!(step.does, Does::Remove(_) | Does::Let { .. } | Does::Target(_))
                });
                self.until_settled(ends, |this| {
                    let before = this.essence();
                    this.run(steps)?;
                    let after = this.essence();
                    Ok(this.b.differ(&before, &after))
                })
            }
            Rounds::Times(ref times) => {
                self.number(times, self.live).and_then(|times| self.count_rounds(&times, steps))
            }
            Rounds::Along { walk, dir } => {
                let Var::Walk(walk) = self.vars[walk].clone() else { return Ok(()) };
                walk.into_iter().try_for_each(|step| {
                    self.vars[dir] = Var::Value(Value::direction(step));
                    self.run(steps)
                })
            }
        }
    }

    fn count_rounds(&mut self, times: &Number, steps: &[Step]) -> Lowered {
        if let Some(times @ ..=UNROLLED) = times.value() {
            return (0..times).try_for_each(|_| self.run(steps));
        }
        let live = self.live;
        let too_many = self.b.less(&Number::constant(MAX_ROUNDS.into()), times);
        self.fault_if(live, too_many);
        let some = self.b.less(&Number::constant(0), times);
        self.live = self.b.and(live, some);
        let none_done = vec![ZERO; width(0, times.max.clamp(0, MAX_ROUNDS.into()))];
        self.repeat_steps(none_done, |this, done| {
            this.run(steps)?;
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
        self.repeat_steps(Vec::new(), |this, _| {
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
