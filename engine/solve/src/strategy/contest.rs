//! A search on the sparse engine, which a circuit or planes may take over.
//!
//! Now and then the search pauses. If it has run about as long as a challenger takes to build, that
//! is built, within an allowance, and begins the same job. It must keep ahead of the sparse engine's
//! pace. If it does, it finishes the job: to find the states again is then quicker than to translate
//! their keys. If not, the paused search goes on with all that it has found, and tries again when it
//! has run four times as long. So what is wasted stays a fraction of the whole.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use gridwright_search::{Interner, Interrupt, Pace, Space, Watch, Worked, Worker};

use super::experience::Building;
use super::stopwatch::Stopwatch;
use super::{Job, Method, Picking, Searched, Strategy, build};
use crate::compiled::Compiled;
use crate::model::{Model, Problem};
use crate::sparse::Sparse;

/// Something that is not built yet.
#[derive(Clone, Copy)]
struct Order {
    /// How long the search must have run.
    due: Duration,
    allowance: Duration,
}

impl Order {
    fn priced(price: Duration) -> Self {
        Self { due: price / 2, allowance: 4 * price + Duration::from_millis(3) }
    }
}

enum Stage<T> {
    Ordered(Order),
    Built(T),
    Impossible,
}

struct Challenger {
    method: Method,
    model: Stage<Arc<dyn Model>>,
    /// When it may try, and how often it has.
    due: Duration,
    tries: u32,
}

struct Contest<'a, T> {
    strategy: &'a Strategy<'a>,
    problem: &'a Problem,
    job: Job<'a, T>,
    stopwatch: Stopwatch,
    /// The time that has gone to building challengers.
    building: Duration,
    /// The sparse engine's pace on the last board, if a circuit paid off there. It is tried at once.
    hunch: Option<Pace>,
    /// Whether wide fields may be cut down, and whether they are.
    narrows: bool,
    is_narrowed: bool,
    compiled: Stage<Arc<Compiled>>,
    challengers: Vec<Challenger>,
    winner: Option<Searched<T>>,
    beaten: Option<Pace>,
}

pub fn hold<T: Send>(
    strategy: &Strategy,
    problem: &Problem,
    sparse: Sparse,
    job: Job<T>,
) -> Searched<T> {
    let (mut order, mut hunch) = (Order::priced(Compiled::price(problem)), None);
    if let Some(Building { took, beaten }) = strategy.experience.building() {
        hunch = beaten;
        order = Order {
            due: if hunch.is_some() { Duration::ZERO } else { took },
            ..Order::priced(took)
        };
    }
    let contest = Mutex::new(Contest {
        strategy,
        problem,
        job,
        stopwatch: Stopwatch::start(),
        building: Duration::ZERO,
        hunch,
        narrows: true,
        is_narrowed: false,
        compiled: Stage::Ordered(order),
        challengers: Vec::new(),
        winner: None,
        beaten: None,
    });
    let review =
        |states| contest.lock().unwrap_or_else(PoisonError::into_inner).review(&sparse, states);
    let result = job(&Reviewed { space: &sparse, review: &review }, strategy.watch);
    let Contest { building, beaten, winner, .. } =
        contest.into_inner().unwrap_or_else(PoisonError::into_inner);
    if !building.is_zero() {
        strategy.experience.learn(Building { took: building, beaten });
    }
    let model = Arc::new(sparse);
    winner.unwrap_or(Searched { result, model, method: Method::Sparse, is_narrowed: false })
}

impl<T> Contest<'_, T> {
    fn review(&mut self, sparse: &Sparse, states: u64) -> Worked {
        const AGES: Duration = Duration::from_secs(1 << 20);
        let is_eager = self.strategy.picking == Picking::Eagerly;
        let spent = if is_eager { AGES } else { self.stopwatch.read(states) };
        let is_due = match self.compiled {
            Stage::Ordered(order) => spent >= order.due,
            _ => self.challengers.iter().any(|it| spent >= it.due),
        };
        let pace = || {
            if is_eager {
                Some(Pace { each: AGES, states })
            } else {
                self.stopwatch.pace(spent, states)
            }
        };
        // The paused search keeps its memory, which a challenger must not count on.
        if is_due
            && let Some(pace) = pace().or(self.hunch)
            && self.strategy.watch.holds_little(sparse.interner().map_or(0, Interner::bytes))
        {
            let began = Instant::now();
            self.challenge(spent, pace);
            self.hunch = None;
            self.stopwatch.leave_out(began.elapsed());
        }
        if self.winner.is_some() { Err(Interrupt::GaveUp) } else { Ok(()) }
    }

    /// Builds what is ordered, if it is due. After too little time it is ordered again.
    fn advance<U>(
        &mut self,
        stage: &mut Stage<U>,
        spent: Duration,
        make: impl FnOnce(&Watch) -> Result<U, String>,
    ) {
        let Stage::Ordered(order) = *stage else { return };
        let (began, allowance) = (Instant::now(), order.allowance.max(spent / 2));
        let watch = self.strategy.watch.within(allowance, None);
        *stage = match make(&watch) {
            Ok(made) => Stage::Built(made),
            Err(_) if watch.check().is_err() => {
                Stage::Ordered(Order { due: 8 * allowance, allowance })
            }
            Err(why) => {
                self.strategy.note(|| why);
                Stage::Impossible
            }
        };
        self.building += began.elapsed();
    }

    fn compile(&mut self, spent: Duration, order: Order) {
        let narrowed = self.problem.narrowed().filter(|_| self.narrows);
        self.is_narrowed = narrowed.is_some();
        let problem = narrowed.unwrap_or_else(|| self.problem.clone());
        let mut stage = Stage::Ordered(order);
        self.advance(&mut stage, spent, |watch| {
            let compiled = Compiled::new(problem, watch).map(Arc::new);
            compiled.map_err(|why| format!("no planes or circuit: {why}"))
        });
        if let Stage::Built(compiled) = &stage {
            let own = Order::priced(compiled.price_of_circuit());
            let order = if self.hunch.is_some() { order } else { own };
            let challenger =
                |(method, due)| Challenger { method, model: Stage::Ordered(order), due, tries: 0 };
            self.challengers = [(Method::Circuit, order.due), (Method::Planes, Duration::MAX)]
                .map(challenger)
                .into();
        }
        self.compiled = stage;
    }

    fn challenge(&mut self, spent: Duration, pace: Pace) {
        if let Stage::Ordered(order) = self.compiled {
            self.compile(spent, order);
        }
        let Stage::Built(compiled) = &self.compiled else { return };
        let (compiled, mut challengers) = (compiled.clone(), std::mem::take(&mut self.challengers));
        let mut circuit_is_out = false;
        for challenger in &mut challengers {
            let method = challenger.method;
            if challenger.due > spent && !(circuit_is_out && challenger.tries == 0) {
                continue;
            }
            self.advance(&mut challenger.model, spent, |watch| {
                build(method, compiled.clone(), watch).map_err(|why| format!("no circuit: {why}"))
            });
            challenger.due = match &challenger.model {
                Stage::Ordered(order) => order.due,
                Stage::Impossible => Duration::MAX,
                Stage::Built(model) if self.run(method, model, spent, pace) => return,
                // Planes keep one pace, but a circuit gains as layers grow wide.
                Stage::Built(_) if method == Method::Planes => 256 * spent,
                Stage::Built(_) => 4 * spent.max(self.building / 8),
            };
            challenger.tries += 1;
            circuit_is_out = challenger.tries >= 3 || challenger.due == Duration::MAX;
        }
        self.challengers = challengers;
    }

    /// Tells whether these challengers are done with, as one has won or they must be built again.
    fn run(&mut self, method: Method, model: &Arc<dyn Model>, spent: Duration, pace: Pace) -> bool {
        let watch = self.strategy.watch.within(spent / 8 + self.building / 4, Some(pace));
        let result = (self.job)(&**model, &watch);
        if watch.has_lapsed() {
            self.strategy.note(|| format!("tried, and no faster so far: {}", model.method()));
            model.interner().inspect(|interner| interner.clear());
            return false;
        } else if result.is_err() && self.is_narrowed {
            // A value may only have outgrown its room.
            self.narrows = false;
            self.compiled = Stage::Ordered(Order::priced(self.building));
            return true;
        }
        self.strategy.announce(&**model);
        let paid_off =
            method == Method::Circuit && pace.time_for(watch.states()) > 2 * self.building;
        self.beaten = paid_off.then_some(Pace { states: 0, ..pace });
        self.winner =
            Some(Searched { result, model: model.clone(), method, is_narrowed: self.is_narrowed });
        true
    }
}

/// A space whose search pauses for a review.
struct Reviewed<'a> {
    space: &'a Sparse,
    review: &'a (dyn Fn(u64) -> Worked + Sync),
}

impl Space for Reviewed<'_> {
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
        self.space.worker(watch)
    }

    fn pause(&self, states: u64) -> Worked {
        (self.review)(states)
    }
}
