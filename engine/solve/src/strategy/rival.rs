//! The symbolic engine as a rival to a search that takes states one by one.
//!
//! Nothing tells beforehand which will be faster, so they take turns, and the first to finish
//! answers. The rival has a thread of its own, on which it waits in the middle of whatever it is doing.
//! It gets half as much time as the search has had or, by what the rival has proven, is going to
//! need. If it stays behind, it gets much less.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use gridwright_search::clock::Instant;
use gridwright_search::{Aim, Answer, Ending, Limit, Plan, Watch, Worked};

use super::forecast::Forecast;
use super::{HAS_THREADS, Picking, Strategy};
use crate::compiled::symbolic::{self, Hopeless};
use crate::model::Problem;

/// A search that is over by then has no rival.
const HEAD_START: Duration = Duration::from_millis(20);
const SHORTEST_TURN: Duration = Duration::from_millis(5);
/// For so long it has its full share, even if it is behind.
const FAIR_CHANCE: Duration = Duration::from_secs(2);
/// A forecast may be wrong, so the search keeps a share too.
const LONGEST_FORECAST: f64 = 8.0;

/// Most searches never need it.
type MakeProblem<'a> = &'a (dyn Fn() -> gridwright_core::Result<Problem> + Sync);

/// Leave to run for so long, while the search holds so many bytes.
struct Turn(Duration, usize);

enum Event {
    Begun(String, Hopeless),
    Paused { took: Duration, proven: u64, bytes: usize },
    Ended { result: Result<Answer, String>, proven: u64 },
}

/// The way to the rival's thread, which ends once this is dropped.
struct Line {
    turns: Sender<Turn>,
    events: Receiver<Event>,
}

#[derive(Default)]
struct Ledger {
    line: Option<Line>,
    has_begun: bool,
    /// How long the rival has run, and how long the search has waited for it.
    took: Duration,
    waited: Duration,
    proven: u64,
    bytes: usize,
    answer: Option<Answer>,
    search: Forecast,
}

impl Ledger {
    fn is_ahead(&self) -> bool {
        self.proven > self.search.proven
    }

    /// How long the rival may have run by now.
    fn share(&self) -> Duration {
        let spent = self.search.spent;
        match self.is_ahead() {
            true => spent.mul_f64(self.search.times_as_long(self.proven).min(LONGEST_FORECAST)) / 2,
            false => spent.min(FAIR_CHANCE) / 2 + spent.saturating_sub(FAIR_CHANCE) / 10,
        }
    }
}

pub struct Rival<'a> {
    strategy: &'a Strategy<'a>,
    make_problem: MakeProblem<'a>,
    plan: &'a Plan,
    began: Instant,
    ledger: Mutex<Ledger>,
    has_won: AtomicBool,
    pub hopeless: OnceLock<Hopeless>,
}

impl<'a> Rival<'a> {
    pub fn new(strategy: &'a Strategy<'a>, make_problem: MakeProblem<'a>, plan: &'a Plan) -> Self {
        let (ledger, has_won, hopeless) = Default::default();
        Self { strategy, make_problem, plan, began: Instant::now(), ledger, has_won, hopeless }
    }

    /// Gives the rival its turns, if any are due. Fails once it has the answer. The search that
    /// calls it has this `watch`, and an engine that holds so many `bytes`.
    pub fn review(&self, watch: &Watch, bytes: usize) -> Worked {
        if let Ok(mut ledger) = self.ledger.try_lock() {
            let began = Instant::now();
            let spent = began.duration_since(self.began).saturating_sub(ledger.waited);
            ledger.search.note(spent, watch.proven());
            let is_eager = self.strategy.picking == Picking::Eagerly;
            if (spent >= HEAD_START || is_eager) && !std::mem::replace(&mut ledger.has_begun, true)
            {
                ledger.line = self.launch();
            }
            let held = watch.held() + bytes;
            if ledger.line.is_some() && !ledger.is_ahead() && watch.afford(held + bytes).is_err() {
                self.strategy
                    .note(|| "the symbolic engine is behind, and gives up its memory".into());
                (ledger.line, ledger.bytes) = (None, 0);
            }
            self.take_turns(&mut ledger, held, |ledger| match is_eager {
                true if self.hopeless.get().is_none() => Duration::MAX,
                _ => ledger.share(),
            });
            ledger.waited += began.elapsed();
            watch.make_way(began.elapsed(), ledger.bytes);
        }
        if self.has_won.load(Relaxed) { Err(Limit::Cancelled) } else { Ok(()) }
    }

    /// The rival's answer, if it has one to put in place of the search's `own`. Where that was
    /// stopped, it learns what the rival has proven.
    pub fn finish(&self, own: &mut Answer, aim: Aim) -> Option<Answer> {
        let mut ledger = self.ledger.lock().unwrap_or_else(PoisonError::into_inner);
        if own.ending == Ending::Stopped(Limit::Memory) {
            self.take_turns(&mut ledger, 0, |ledger| match ledger.is_ahead() {
                true => Duration::MAX,
                false => ledger.search.spent,
            });
        }
        if aim == Aim::FewestMoves {
            own.depth = own.depth.max(ledger.proven.try_into().unwrap_or(u32::MAX));
        }
        ledger.answer.take()
    }

    fn take_turns(&self, ledger: &mut Ledger, held: usize, share: impl Fn(&Ledger) -> Duration) {
        while let length = SHORTEST_TURN.max(ledger.took / 16)
            && ledger.took + length <= share(ledger)
            && let Some(line) = &ledger.line
        {
            let _ = line.turns.send(Turn(length, held));
            let mut event = line.events.recv();
            if let Ok(Event::Begun(method, hopeless)) = event {
                self.strategy.note(|| format!("the symbolic engine joins in: {method}"));
                let _ = self.hopeless.set(hopeless);
                event = line.events.recv();
            }
            match event {
                Ok(Event::Paused { took, proven, bytes }) => {
                    (ledger.took, ledger.proven, ledger.bytes) = (took, proven, bytes);
                    continue;
                }
                Ok(Event::Ended { result, proven }) => {
                    (ledger.answer, ledger.proven) = (self.accept(result), proven);
                }
                Ok(Event::Begun(..)) | Err(_) => {}
            }
            (ledger.line, ledger.bytes) = (None, 0);
        }
    }

    fn accept(&self, result: Result<Answer, String>) -> Option<Answer> {
        match result {
            Ok(Answer { ending: Ending::Stopped(limit), .. }) => {
                self.strategy.note(|| format!("the symbolic engine is stopped by {limit}"));
            }
            Ok(answer) => {
                self.has_won.store(true, Relaxed);
                return Some(answer);
            }
            Err(why) => self.strategy.note(|| format!("not the symbolic engine: {why}")),
        }
        None
    }

    /// `None` where there are no threads to be had.
    fn launch(&self) -> Option<Line> {
        if !HAS_THREADS {
            return None;
        }
        let ((turns, given), (told, events)) = (channel(), channel());
        let watch = self.strategy.watch.paced_by(pacer(given, told.clone()));
        let (problem, plan) = ((self.make_problem)().ok()?, self.plan.clone());
        let line = Line { turns, events };
        let work = move || {
            let on_begin = |method, hopeless| _ = told.send(Event::Begun(method, hopeless));
            let result = symbolic::solve(&problem, &plan, &watch, on_begin);
            let _ = told.send(Event::Ended { result, proven: watch.proven() });
        };
        std::thread::Builder::new().spawn(work).ok().map(|_| line)
    }
}

/// What the rival does whenever it looks at its limits: it waits, unless it is its turn.
fn pacer(turns: Receiver<Turn>, events: Sender<Event>) -> impl Fn(&Watch) -> Worked + Send + Sync {
    // With the time that earlier turns took, and when the present one began and how long it is.
    let state = Mutex::new((turns, Duration::ZERO, None::<(Instant, Duration)>));
    move |watch| {
        let (turns, took, turn) = &mut *state.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((began, _)) = turn.take_if(|(began, length)| began.elapsed() >= *length) {
            *took += began.elapsed();
            let _ = events.send(Event::Paused {
                took: *took,
                proven: watch.proven(),
                bytes: watch.leased(),
            });
        }
        if turn.is_none() {
            let Turn(length, held) = turns.recv().map_err(|_| Limit::Cancelled)?;
            watch.hold(held);
            *turn = Some((Instant::now(), length));
        }
        Ok(())
    }
}
