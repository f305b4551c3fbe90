//! What the boards of one game have in common. It saves time, and changes no answer.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use gridwright_core::game::Game;
use gridwright_search::Watch;

use crate::compiled::{Circuit, Compiled, Setting};
use crate::model::Problem;
use crate::native::Native;
use crate::sparse::Program;

/// So many programs, and so many circuits, are kept.
const KEPT: usize = 64;
/// A longer search is better off with a circuit of its own, and a quicker one has nothing to gain.
const SHORT_SEARCHES: [Duration; 2] = [Duration::from_micros(200), Duration::from_millis(40)];
/// One or two like boards do not show that more will come.
const FEWEST_BOARDS: u32 = 3;

#[derive(Default)]
pub struct Cache {
    pub(crate) native: Option<Native>,
    /// For boards of a few sizes, the latest last.
    programs: Mutex<Vec<Arc<Program>>>,
    circuits: Mutex<Vec<Arc<SharedCircuit>>>,
    pub(crate) last_circuit: Mutex<Option<LastCircuit>>,
}

/// How it went when a search last built a circuit for its own board.
#[derive(Clone, Copy)]
pub(crate) struct LastCircuit {
    pub building: Duration,
    /// The seconds that a state took the sparse backend.
    pub sparse_pace: f64,
    pub has_paid: bool,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn keep<T>(list: &mut Vec<Arc<T>>, new: T) -> Arc<T> {
    let new = Arc::new(new);
    list.drain(..list.len().saturating_sub(KEPT));
    list.push(new.clone());
    new
}

impl Cache {
    pub fn new(game: &Game) -> Self {
        Self { native: Native::of(game), ..Self::default() }
    }

    pub fn has_native_solver(&self) -> bool {
        self.native.is_some()
    }

    pub(crate) fn program(&self, Problem { stage, moves, .. }: &Problem) -> Arc<Program> {
        let known = lock(&self.programs).iter().rfind(|it| it.suits(stage)).cloned();
        known.unwrap_or_else(|| {
            let program = Program::new(stage, moves);
            keep(&mut lock(&self.programs), program)
        })
    }

    /// The entry for boards like this one, if there is one.
    pub(crate) fn shared_circuit(&self, problem: &Problem) -> Option<Arc<SharedCircuit>> {
        let is_any = !lock(&self.circuits).is_empty();
        let setting = is_any.then(|| Setting::of(problem).ok())??;
        lock(&self.circuits).iter().find(|it| it.setting == setting).cloned()
    }

    /// Notes a search without a shared circuit, which `took` so long for so many `states`.
    pub(crate) fn note_search(&self, problem: &Problem, took: Duration, states: u64) {
        let [shortest, longest] = SHORT_SEARCHES;
        let is_short = (shortest..longest).contains(&took);
        let Some(setting) = is_short.then(|| Setting::of(problem).ok()).flatten() else { return };
        let circuits = &mut lock(&self.circuits);
        let known = circuits.iter().find(|it| it.setting == setting).cloned();
        let entry = || SharedCircuit { setting, account: Mutex::default() };
        let entry = known.unwrap_or_else(|| keep(circuits, entry()));
        let account = &mut lock(&entry.account);
        account.boards = account.boards.saturating_add(1);
        account.spent += took;
        account.states += states;
        account.credit = longest.min(account.credit + took / 8);
    }
}

impl std::fmt::Debug for Cache {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Cache").finish_non_exhaustive()
    }
}

/// A short search cannot repay compiling, so like boards share one circuit that takes the start as
/// an input. That knows less than a board's own, and may be slower than the sparse backend.
pub(crate) struct SharedCircuit {
    setting: Setting,
    account: Mutex<Account>,
}

#[derive(Default)]
struct Account {
    /// The searches that boards have made without the circuit.
    boards: u32,
    spent: Duration,
    states: u64,
    /// How much they must have spent before the next try at building.
    due: Duration,
    circuit: Option<Circuit>,
    /// The time that the circuit may waste: what it has saved, and an eighth of those searches.
    credit: Duration,
}

impl SharedCircuit {
    /// The circuit on `problem` and its head start, if it is worth a try.
    pub fn offer(&self, problem: &Problem, watch: &Watch) -> Option<(Circuit, Duration)> {
        self.build_if_due(problem, watch);
        let Account { boards, spent, ref circuit, credit, .. } = *lock(&self.account);
        let circuit = circuit.clone().filter(|_| credit >= spent / boards)?;
        Some((circuit.on(problem), credit / 2))
    }

    /// Notes that the circuit `took` so long, and spared the sparse backend so many `states`.
    pub fn settle(&self, took: Duration, states: u64) {
        let account = &mut lock(&self.account);
        let saved = account.spent.mul_f64(states as f64 / account.states.max(1) as f64);
        account.credit = SHORT_SEARCHES[1].min((account.credit + saved).saturating_sub(took));
    }

    /// Building may take as long as the boards have so far.
    fn build_if_due(&self, problem: &Problem, watch: &Watch) {
        let allowance = {
            let mut account = lock(&self.account);
            let due = account.due.max(8 * Compiled::price(problem));
            if account.boards < FEWEST_BOARDS || account.spent < due {
                return;
            }
            // Other threads go on without it meanwhile.
            account.due = Duration::MAX;
            account.spent
        };
        let watch = watch.within(allowance);
        match Circuit::shared(problem, &watch) {
            Ok(circuit) => {
                let account = &mut lock(&self.account);
                account.circuit = Some(circuit);
                account.credit = SHORT_SEARCHES[1].min(allowance);
            }
            Err(_) if watch.limit_met().is_some() => lock(&self.account).due = 3 * allowance,
            Err(why) => watch.note(|| format!("no circuit for like boards: {why}")),
        }
    }
}
