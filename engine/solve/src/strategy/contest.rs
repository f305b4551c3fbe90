//! A search on the sparse engine, which a circuit or planes may take over.
//!
//! Now and then the search pauses. If it has run about as long as a challenger takes to build, that
//! is built, within an allowance, and begins the same job. It must keep ahead of the sparse engine's
//! pace. If it does, it finishes the job: to find the states again is then quicker than to translate
//! their keys. If not, the paused search goes on with all that it has found, and tries again when it
//! has run four times as long. So what is wasted stays a fraction of the whole.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use gridwright_search::clock::Instant;
use gridwright_search::{Interner, Limit, Pace, Space, Trial, Watch, Worker};

use super::experience::Building;
use super::stopwatch::Stopwatch;
use super::workshop::Workshop;
use super::{Job, Method, Picking, Searched, Strategy};
use crate::model::{Model, Problem};
use crate::sparse::{Pause, Sparse};

/// In a search that is less broad, most of a circuit's lanes would be idle.
const BROAD: u64 = 4;
/// Planes are not worth a try in a shorter search.
const BRIEF: Duration = Duration::from_millis(2);

struct Contest<'a, T> {
    strategy: &'a Strategy<'a>,
    job: Job<'a, T>,
    stopwatch: Stopwatch,
    workshop: Workshop<'a>,
    /// When each may try next.
    circuit_due: Duration,
    planes_due: Duration,
    circuit_losses: u32,
    winner: Option<(Searched<T>, u64)>,
    /// The sparse engine's pace, if a circuit has saved more time than it took to build.
    beaten: Option<Pace>,
}

/// What came of the job, and how many states it took.
pub fn hold<T: Send>(
    strategy: &Strategy,
    problem: &Problem,
    sparse: Sparse,
    job: Job<T>,
) -> (Searched<T>, u64) {
    let last_board = strategy.experience.building();
    let mut contest = Contest {
        strategy,
        job,
        stopwatch: Stopwatch::start(),
        workshop: Workshop::new(strategy, problem, last_board),
        circuit_due: Duration::ZERO,
        planes_due: BRIEF,
        circuit_losses: 0,
        winner: None,
        beaten: None,
    };
    if strategy.picking == Picking::Eagerly {
        const AGES: Duration = Duration::from_secs(1 << 20);
        let pace = Pace { each: AGES, states: 0 };
        let _ = [Method::Circuit, Method::Planes]
            .iter()
            .any(|&it| contest.challenge(it, AGES, pace).is_some());
    } else if let Some(pace) = last_board.and_then(|it| it.beaten) {
        contest.challenge(Method::Circuit, Duration::ZERO, pace);
        contest.stopwatch = Stopwatch::start();
        contest.circuit_due = contest.workshop.took;
    }
    let mut result = None;
    if contest.winner.is_none() {
        let (shared, is_won) = (Mutex::new(contest), AtomicBool::new(false));
        let pause = || {
            // Other threads go on to the end of their wave, and are then free to help.
            if shared.try_lock().is_ok_and(|mut contest| contest.review(&sparse)) {
                is_won.store(true, Relaxed);
            }
            if is_won.load(Relaxed) { Err(Limit::Cancelled) } else { Ok(()) }
        };
        result = Some(job(&Pausing { space: &sparse, pause: &pause }, strategy.watch));
        contest = shared.into_inner().unwrap_or_else(PoisonError::into_inner);
    }
    if !contest.workshop.took.is_zero() {
        strategy.experience.learn(Building { took: contest.workshop.took, beaten: contest.beaten });
    }
    let own = result.map(|result| Searched {
        result,
        model: Arc::new(sparse),
        method: Method::Sparse,
        is_narrowed: false,
    });
    let own = own.map(|own| (own, strategy.watch.states()));
    contest.winner.or(own).unwrap_or_else(|| unreachable!("one of them has run"))
}

impl<T> Contest<'_, T> {
    /// Tells whether a challenger has finished the job.
    fn review(&mut self, sparse: &Sparse) -> bool {
        let states = self.strategy.watch.states();
        let spent = self.stopwatch.read(states, self.strategy.watch.left_out());
        // The paused search keeps its memory, which a challenger must not count on.
        if self.winner.is_some()
            || spent < self.circuit_due.min(self.planes_due)
            || !self.strategy.watch.holds_little(sparse.interner().map_or(0, Interner::bytes))
        {
            return self.winner.is_some();
        }
        let began = Instant::now();
        // At this pace a challenger earns no time beyond its grace.
        let brief = Pace { each: Duration::ZERO, states };
        let pace = self.stopwatch.pace(states);
        let is_broad = self.strategy.watch.breadth() >= BROAD;
        // A busy machine can make the average too slow, but that does a broad search little harm.
        let average = Pace { each: spent.div_f64(states.max(1) as f64), states };
        if is_broad
            && spent >= self.circuit_due
            && self.challenge(Method::Circuit, spent, average).is_some()
        {
            self.circuit_due = 4 * spent.max(self.workshop.took / 8);
            self.circuit_losses += 1;
        }
        let is_open = self.is_open_to_planes();
        if self.winner.is_none()
            && spent >= self.planes_due
            && (is_open || !is_broad)
            && self.challenge(Method::Planes, spent, pace.unwrap_or(brief)).is_some()
        {
            // They keep one pace, so there is little to learn from a second loss to it.
            self.planes_due = spent * if pace.is_some() { 128 } else { 4 };
        }
        self.stopwatch.leave_out(began.elapsed());
        self.winner.is_some()
    }

    /// Whether planes may keep a search that grows broad.
    fn is_open_to_planes(&self) -> bool {
        self.workshop.has_no_circuit() || self.circuit_losses >= 3
    }

    /// Lets `method` try the job, unless it is not built.
    fn challenge(&mut self, method: Method, spent: Duration, pace: Pace) -> Option<()> {
        let model: Arc<dyn Model> = self.workshop.build(method, spent)?;
        let grace = match method {
            // It seldom loses a broad search, though its first states may be no quicker.
            Method::Circuit => spent + self.workshop.took,
            _ if self.stopwatch.has_slowed(spent) || pace.each.is_zero() => spent / 3,
            _ => spent / 8,
        };
        let mut trial = Trial::new(grace, Some(pace));
        if method == Method::Planes && !self.is_open_to_planes() {
            trial = trial.narrower_than(8 * BROAD);
        }
        let watch = self.strategy.watch.on(trial);
        let (result, is_narrowed) = ((self.job)(&*model, &watch), self.workshop.is_narrowed);
        let own = self.strategy.watch;
        if own.check().is_err() && watch.states() <= own.states() {
            // The paused search has more to show for the time.
        } else if watch.has_lapsed() {
            self.strategy.note(|| format!("tried, and no faster so far: {}", model.method()));
            model.interner().inspect(|interner| interner.clear());
        } else if result.is_err() && is_narrowed {
            // A value may only have outgrown its room.
            self.workshop.widen();
            return self.challenge(method, spent, pace);
        } else {
            self.strategy.announce(&*model);
            let has_paid =
                method == Method::Circuit && pace.time_for(watch.states()) > 2 * self.workshop.took;
            self.beaten = has_paid.then_some(Pace { states: 0, ..pace });
            self.winner = Some((Searched { result, model, method, is_narrowed }, watch.states()));
        }
        Some(())
    }
}

struct Pausing<'a> {
    space: &'a Sparse,
    pause: Pause<'a>,
}

impl Space for Pausing<'_> {
    fn width(&self) -> usize {
        self.space.width()
    }

    fn key_bits(&self) -> usize {
        self.space.key_bits()
    }

    fn batch(&self) -> usize {
        self.space.batch()
    }

    fn interner(&self) -> Option<&Interner> {
        self.space.interner()
    }

    fn worker<'a>(&'a self, watch: &'a Watch) -> Box<dyn Worker + 'a> {
        self.space.pausing_worker(watch, self.pause)
    }
}
