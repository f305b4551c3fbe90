//! Short searches on boards of one [`Setting`], none of which would earn a circuit of its own.
//!
//! Together they earn one that takes the start as an input. It knows less than a board's own, so it
//! may be slower. It therefore runs on credit: it gains the time that it saves and a part of what
//! boards take alone, and pays for the time that it wastes.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use gridwright_search::clock::Instant;
use gridwright_search::{Pace, Trial};

use super::{Job, Method, Searched, Strategy};
use crate::compiled::{Circuit, Compiled, Setting};
use crate::model::Problem;

/// A longer search is better off with a circuit of its own.
pub const SHORT: Duration = Duration::from_millis(40);
/// One that is over sooner has nothing to gain.
pub const INSTANT: Duration = Duration::from_micros(200);

pub struct Family {
    pub setting: Setting,
    ledger: Mutex<Ledger>,
}

#[derive(Default)]
struct Ledger {
    /// The searches that boards have made alone.
    boards: u32,
    spent: Duration,
    states: u64,
    /// How much they must have spent before the next try at building.
    due: Duration,
    circuit: Option<Circuit>,
    credit: Duration,
}

impl Family {
    pub fn new(setting: Setting) -> Self {
        Self { setting, ledger: Mutex::default() }
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes a search that a board has made alone.
    pub fn note(&self, took: Duration, states: u64) {
        let mut ledger = self.ledger();
        ledger.boards = ledger.boards.saturating_add(1);
        ledger.spent += took;
        ledger.states += states;
        ledger.credit = SHORT.min(ledger.credit + took / 8);
    }

    /// `None` if the board is to search alone.
    pub fn search<T>(
        &self,
        strategy: &Strategy,
        problem: &Problem,
        job: Job<T>,
    ) -> Option<Searched<T>> {
        self.build_if_due(strategy, problem);
        let (circuit, credit, pace) = {
            let Ledger { boards, spent, states, ref circuit, credit, .. } = *self.ledger();
            let pace = Pace { each: spent.div_f64(states.max(1) as f64), states: 0 };
            (circuit.clone().filter(|_| credit >= spent / boards)?, credit, pace)
        };
        let (began, watch) = (Instant::now(), strategy.watch.on(Trial::new(credit / 2, None)));
        let model = Arc::new(circuit.on(problem));
        let result = job(&*model, &watch);
        let has_failed = watch.limit_met().is_some() && strategy.watch.check().is_ok();
        let alone = if has_failed { Duration::ZERO } else { pace.time_for(watch.states()) };
        let credit = &mut self.ledger().credit;
        *credit = SHORT.min((*credit + alone).saturating_sub(began.elapsed()));
        (!has_failed).then(|| {
            strategy.announce(&*model);
            Searched { result, model, method: Method::SharedCircuit, is_narrowed: false }
        })
    }

    /// Building may take as long as the boards have so far.
    fn build_if_due(&self, strategy: &Strategy, problem: &Problem) {
        const FEWEST_BOARDS: u32 = 3;
        let allowance = {
            let mut ledger = self.ledger();
            let due = ledger.due.max(8 * Compiled::price(problem));
            if ledger.boards < FEWEST_BOARDS || ledger.spent < due {
                return;
            }
            // Other threads go on alone meanwhile.
            ledger.due = Duration::MAX;
            ledger.spent
        };
        let watch = strategy.watch.on(Trial::new(allowance, None));
        match Circuit::shared(problem, &watch) {
            Ok(circuit) => {
                let mut ledger = self.ledger();
                (ledger.circuit, ledger.credit) = (Some(circuit), SHORT.min(allowance));
            }
            Err(_) if watch.limit_met().is_some() => self.ledger().due = 3 * allowance,
            Err(why) => strategy.note(|| format!("no circuit for like boards: {why}")),
        }
    }

    /// The circuit on `problem`, whatever it takes. The error says why there is none.
    pub fn insist(&self, strategy: &Strategy, problem: &Problem) -> Result<Circuit, String> {
        let circuit = &mut self.ledger().circuit;
        let built = circuit.take().map_or_else(|| Circuit::shared(problem, strategy.watch), Ok)?;
        Ok(circuit.insert(built).clone().on(problem))
    }
}
