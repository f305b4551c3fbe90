//! Runs several solvers by turns, until one has the answer.
//!
//! After each slice, the solver's [`Record`] is brought up to date. From the records alone, the
//! [`policy`] then decides who runs next, and for how long.

mod policy;
mod record;
#[cfg(test)]
mod tests;

use std::pin::Pin;
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use policy::{Budget, Decision};
pub use record::{Record, Role};

use crate::monitor::Limit;
use crate::slice::Slice;
use crate::watch::{Progress, Watch};

/// How a solver ends.
pub enum Outcome<T> {
    Done(T),
    /// With what it had found by then.
    Stopped(Limit, T),
    /// It has no answer to give, for this reason.
    Declined(String),
}

impl<T> Outcome<T> {
    /// The outcome of a solver that has a `result`, and may have met a `limit`.
    pub fn of(limit: Option<Limit>, result: T) -> Self {
        match limit {
            Some(limit) => Self::Stopped(limit, result),
            None => Self::Done(result),
        }
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Outcome<U> {
        match self {
            Self::Done(result) => Outcome::Done(change(result)),
            Self::Stopped(limit, result) => Outcome::Stopped(limit, change(result)),
            Self::Declined(why) => Outcome::Declined(why),
        }
    }

    /// The error is the reason for declining.
    pub fn into_result(self) -> Result<T, String> {
        match self {
            Self::Done(result) | Self::Stopped(_, result) => Ok(result),
            Self::Declined(why) => Err(why),
        }
    }
}

struct Solver<'a, T> {
    watch: Rc<Watch>,
    /// It is dropped, with all its memory, once the solver has ended or given up.
    work: Option<Pin<Box<dyn Future<Output = Outcome<T>> + 'a>>>,
}

pub struct Scheduler<'a, T> {
    watch: &'a Watch,
    solvers: Vec<Solver<'a, T>>,
    /// By solver.
    pub records: Vec<Record>,
    /// The solvers hand one state on, as in a simulation. Otherwise each keeps its own.
    pub shares_state: bool,
    /// Each solver runs to its end before the next, so that the clock does not decide who answers.
    pub runs_in_order: bool,
}

impl<'a, T> Scheduler<'a, T> {
    /// The solvers keep to the limits of `watch`, and to its slices if it has any.
    pub fn new(watch: &'a Watch) -> Self {
        Self {
            watch,
            solvers: Vec::new(),
            records: Vec::new(),
            shares_state: false,
            runs_in_order: false,
        }
    }

    pub fn watch(&self) -> &'a Watch {
        self.watch
    }

    /// Adds a solver. `work` does not begin before its first slice.
    pub fn add(
        &mut self,
        name: &'static str,
        role: Role,
        work: impl AsyncFnOnce(&Watch) -> Outcome<T> + 'a,
    ) -> &mut Record {
        let watch = Rc::new(self.watch.child(Some(Slice::default())));
        let own = watch.clone();
        self.solvers.push(Solver { watch, work: Some(Box::pin(async move { work(&own).await })) });
        self.records.push(Record::new(name, role));
        let last = self.records.len() - 1;
        &mut self.records[last]
    }

    /// The first answer. If limits stop all solvers, it is that of the one that came furthest.
    pub async fn run(&mut self) -> Outcome<T> {
        let mut fallback = Outcome::Declined("no solver applies".into());
        let mut furthest = None;
        loop {
            let has_room = |bytes: usize| self.watch.has_room(bytes + self.watch.outside());
            let has_solution = self.watch.known().is_some_and(|known| known.has_solution());
            let decision = match self.runs_in_order {
                true => policy::in_order(&self.records),
                false => policy::decide(&self.records, has_solution, has_room),
            };
            let (index, budget) = match decision {
                Some(Decision::Run(index, budget)) => (index, budget),
                Some(Decision::GiveUp(index)) => {
                    let Record { name, progress, .. } = self.records[index];
                    if progress.states > 0 {
                        self.watch.note(|| format!("behind, and given up: {name}"));
                    }
                    self.end(index);
                    continue;
                }
                None => return fallback,
            };
            match self.advance(index, budget) {
                Poll::Pending => {}
                Poll::Ready(Outcome::Stopped(limit, result)) => {
                    self.stop(index, limit, budget.is_leading);
                    let record = &self.records[index];
                    let reach = Some((record.role.enumerates(), record.progress.states));
                    if reach > furthest {
                        (fallback, furthest) = (Outcome::Stopped(limit, result), reach);
                    }
                }
                Poll::Ready(Outcome::Declined(why)) => {
                    self.watch.note(|| format!("no {}: {why}", self.records[index].name));
                    self.end(index);
                    if furthest.is_none() {
                        fallback = Outcome::Declined(why);
                    }
                }
                Poll::Ready(done) => return done,
            }
            self.watch.pause().await;
        }
    }

    /// Gives one solver a slice, and records what came of it.
    fn advance(&mut self, index: usize, budget: Budget) -> Poll<Outcome<T>> {
        let bytes = |records: &[Record]| records.iter().map(|it| it.progress.bytes).sum::<usize>();
        let others = bytes(&self.records) - self.records[index].progress.bytes;
        let Solver { watch, work } = &mut self.solvers[index];
        let (Some(work), Some(slice)) = (work, &watch.slice) else {
            unreachable!("the policy runs no solver that has ended")
        };
        let began = watch.clock.now();
        let own_end = self.watch.slice.as_ref().map_or(Duration::MAX, |own| own.end.get());
        slice.end.set(own_end.min(began.saturating_add(budget.time)));
        slice.cut.set(began.saturating_add(budget.time).saturating_add(budget.overrun));
        slice.has_ended.store(false, Relaxed);
        slice.was_cut.store(false, Relaxed);
        slice.is_leading.store(budget.is_leading && self.watch.is_leading(), Relaxed);
        slice.price.set(Duration::ZERO);
        watch.set_beside(self.watch.outside() + others);

        let polled = work.as_mut().poll(&mut Context::from_waker(Waker::noop()));

        let took = watch.clock.now().saturating_sub(began);
        let progress = watch.progress();
        self.records[index].note(took, slice, progress);
        if self.shares_state {
            self.records.iter_mut().for_each(|it| it.skip_to(progress.states));
        }
        let searches = self.records.iter().filter(|it| it.role.enumerates()).map(|it| it.progress);
        self.watch.adopt(Progress {
            bound: self.records.iter().map(|it| it.progress.bound).max().unwrap_or(0),
            bytes: bytes(&self.records),
            ..searches.max_by_key(|it| it.states).unwrap_or(progress)
        });
        polled
    }

    /// Ends a solver that a limit has stopped, and those that could only meet it too.
    fn stop(&mut self, index: usize, limit: Limit, was_leading: bool) {
        self.records[index].limit = Some(limit);
        self.end(index);
        let ends_peers = match limit {
            Limit::States => true,
            Limit::Memory => was_leading && !self.shares_state,
            // Each stops at once, and tells what it has found.
            Limit::Time | Limit::Cancelled => false,
        };
        for peer in 0..self.records.len() {
            if ends_peers && self.records[index].role.enumerates() {
                self.records[peer].role.enumerates().then(|| self.end(peer));
            }
        }
    }

    fn end(&mut self, index: usize) {
        self.solvers[index].work = None;
        self.records[index].is_live = false;
        self.records[index].progress.bytes = 0;
    }
}
