//! Several climbers, who share out the levels that are wanted.

use std::sync::{Mutex, OnceLock, PoisonError};

use fastrand::Rng;
use gridwright_search::Limit;

use super::climber::{Climber, Context, Level};
use super::criteria::Criteria;
use super::layout::{Layout, Likeness};
use super::outline::Outline;
use super::solver::Solver;
use super::tally::Tally;
use super::variation::Variation;

/// However many threads there are, so that a seed always gives the same levels.
const CLIMBERS: usize = 4;
const STEPS_A_ROUND: u32 = 16;
/// Without a timeout, it gives up after so many rounds without a level.
const MOST_IDLE_ROUNDS: u32 = 500;
/// After so many, a climber turns to a level that nobody is looking for.
const PATIENT_ROUNDS: u32 = 40;

pub(super) struct Team<'a> {
    variation: &'a Variation,
    /// For the whole run.
    solver: &'a Solver,
    threads: usize,
    seeds: Rng,
    near_wins: OnceLock<Vec<Layout>>,
    /// Whether some climber has come from a random board to a solvable one.
    has_random_start: bool,
    likenesses: Vec<Likeness>,
    outlines: Vec<Outline>,
    pub levels: Vec<Level>,
    /// Of all the boards that were tried.
    pub tried: u64,
}

/// What was still wanted when a search ended.
pub(super) struct Missing {
    pub criteria: Vec<Criteria>,
    pub limit: Option<Limit>,
    /// Of the boards that were tried for those.
    pub tally: Tally,
}

impl<'a> Team<'a> {
    pub fn new(variation: &'a Variation, solver: &'a Solver, threads: usize, seed: u64) -> Self {
        let (threads, seeds) = (threads.min(CLIMBERS), Rng::with_seed(seed));
        Self {
            variation,
            solver,
            threads,
            seeds,
            near_wins: OnceLock::new(),
            has_random_start: false,
            likenesses: Vec::new(),
            outlines: Vec::new(),
            levels: Vec::new(),
            tried: 0,
        }
    }

    /// Each climber has a few boards at a time, and compares them with the levels so far.
    pub fn solver_for(
        whole: &Solver,
        template: &crate::Board,
        levels: usize,
    ) -> Result<Solver, Limit> {
        let board = Layout::bytes_for(template);
        let level = board + Likeness::CELL_BYTES * template.stage().geometry.cells();
        whole.beside(3 * board + level + levels * level / CLIMBERS, CLIMBERS)
    }

    /// Looks for so many levels that meet each of the `wanted` criteria.
    pub fn find(&mut self, wanted: &[(Criteria, usize)], tell: &dyn Fn(u64, usize)) -> Missing {
        let mut left = Vec::from_iter(wanted.iter().map(|it| it.1));
        let mut tallies = vec![Tally::default(); wanted.len()];
        let mut climbers = Vec::from_iter((0..CLIMBERS).map(|_| Climber::new(self.seeds.u64(..))));
        // For each climber, the index of its criteria, and the round in which it turned to them.
        let mut tasks: [_; CLIMBERS] = std::array::from_fn(|it| (it % wanted.len().max(1), 0));
        let (mut limit, mut rounds, mut last_find) = (None, 0, 0);
        let has_timeout = self.solver.options().timeout.is_some();
        while left.iter().any(|&it| it > 0)
            && limit.is_none()
            && (rounds - last_find < MOST_IDLE_ROUNDS || has_timeout)
        {
            rounds += 1;
            let solver = Self::solver_for(self.solver, &self.variation.template, self.levels.len());
            let Ok(solver) = solver.inspect_err(|&met| limit = Some(met)) else { break };
            let results = self.round(&mut climbers, tasks.map(|it| &wanted[it.0].0), &solver);
            for (index, (result, climber)) in results.into_iter().zip(&mut climbers).enumerate() {
                limit = limit.or(result.as_ref().err().copied());
                self.tried += climber.tally.tried;
                self.has_random_start |= climber.has_random_start();
                tallies[tasks[index].0].add(&std::mem::take(&mut climber.tally));
                let Ok(Some(level)) = result else { continue };
                let fits =
                    |&it: &usize| left[it] > 0 && wanted[it].0.shortfall(level.rating) == 0.0;
                if let Some(task) = (0..wanted.len()).find(fits)
                    && self.keep(level, &wanted[task].0)
                {
                    (left[task], last_find) = (left[task] - 1, rounds);
                }
            }
            for (index, climber) in climbers.iter_mut().enumerate() {
                let (own, since) = tasks[index];
                let busy = |task: usize| tasks.iter().filter(|it| it.0 == task).count();
                let open = (own + 1..wanted.len()).chain(0..own).filter(|&it| left[it] > 0);
                let is_due = |&it: &usize| {
                    left[own] == 0 || rounds - since >= PATIENT_ROUNDS && busy(it) == 0
                };
                if let Some(next) = open.min_by_key(|&it| busy(it)).filter(is_due) {
                    tasks[index] = (next, rounds);
                    climber.change_aim();
                }
            }
            tell(self.tried, self.levels.len());
        }
        let mut missing = Missing { criteria: Vec::new(), limit, tally: Tally::default() };
        for task in (0..wanted.len()).filter(|&it| left[it] > 0) {
            missing.criteria.push(wanted[task].0.clone());
            missing.tally.add(&tallies[task]);
        }
        missing
    }

    /// Another climber may have found its like in the same round.
    fn keep(&mut self, level: Level, criteria: &Criteria) -> bool {
        let likeness = level.layout.likeness(&level.board);
        let is_new = criteria.likeness_shortfall(&likeness, &self.likenesses) == 0
            && !self.outlines.iter().any(|it| level.outline.is_like(it));
        if is_new {
            self.likenesses.push(likeness);
            self.outlines.push(level.outline.clone());
            self.levels.push(level);
        }
        is_new
    }

    /// The longest solutions are found soonest among many small boards, and a walk back from a win
    /// leads to large ones. So where the length has no upper end, the first climber keeps to random
    /// starts, and all do once one of those has been solved.
    fn starts_at_random(&self, climber: usize, criteria: &Criteria) -> bool {
        *criteria.length.end() == usize::MAX && (climber == 0 || self.has_random_start)
    }

    /// What each climber finds in its next steps, in their order.
    fn round(
        &self,
        climbers: &mut [Climber],
        criteria: [&Criteria; CLIMBERS],
        solver: &Solver,
    ) -> Vec<Result<Option<Level>, Limit>> {
        let Self { variation, near_wins, likenesses, outlines, .. } = self;
        let mut results = vec![Ok(None); climbers.len()];
        let queue = Mutex::new(climbers.iter_mut().zip(criteria).zip(&mut results).enumerate());
        let work = || {
            let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
            for (index, ((climber, criteria), result)) in std::iter::from_fn(next) {
                let context = Context {
                    variation,
                    criteria,
                    solver,
                    near_wins,
                    starts_at_random: self.starts_at_random(index, criteria),
                    likenesses,
                    outlines,
                };
                *result = climber.climb(&context, STEPS_A_ROUND);
            }
        };
        std::thread::scope(|scope| {
            // A thread that the system refuses leaves its share to the others.
            (1..self.threads)
                .for_each(|_| _ = std::thread::Builder::new().spawn_scoped(scope, work));
            work();
        });
        results
    }
}
