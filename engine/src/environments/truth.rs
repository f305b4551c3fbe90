//! What the solver knows of an episode's state.

use std::collections::{BTreeSet, HashMap};
use std::sync::PoisonError;

use gridwright_search::{Aim, Setup};
use gridwright_solve::Stepper;
use itertools::Itertools;

use super::Episode;
use super::setup::{Choosing, Progress, prepare};
use crate::design::{Best, Solver};
use crate::error::Result;
use crate::loading::board::Board;
use crate::options::Options;
use crate::playing::position::Position;

/// An environment forgets its truths once they take about this much.
const MOST_BYTES: usize = 32 << 20;

/// The result of [`Episode::truth`]. It is about the best solutions from a state, within the moves that
/// are left: those with the best score or the least cost, if the rules have one, and then the fewest moves.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Truth {
    distance: Option<usize>,
    best_actions: Vec<u32>,
    score: Option<i64>,
    cost: Option<u64>,
}

impl Truth {
    /// How many actions they take, with the cells of the setup. `None` if the state is dead.
    pub fn distance(&self) -> Option<usize> {
        self.distance
    }

    /// Whether there is no solution.
    pub fn is_dead(&self) -> bool {
        self.distance.is_none()
    }

    /// Each action that one of them starts with, in order.
    pub fn best_actions(&self) -> &[u32] {
        &self.best_actions
    }

    /// The score that they end with, if the rules have one.
    pub fn score(&self) -> Option<i64> {
        self.score
    }

    /// What is still to pay, if the rules have a `Pay`.
    pub fn cost(&self) -> Option<u64> {
        self.cost
    }

    fn new(aim: Aim, Best { length, value }: Best, best_actions: Vec<u32>) -> Self {
        let is_cost = aim == Aim::LeastCost;
        let (score, cost) = (value.filter(|_| !is_cost), value.filter(|_| is_cost));
        Self { distance: Some(length), best_actions, score, cost: cost.map(i64::cast_unsigned) }
    }
}

/// The board, the moves that are left, the setup while it is unfinished, and the state.
type Key = (usize, Option<u32>, Option<Setup>, Position);

/// An agent comes to the same states again and again.
#[derive(Default)]
pub(super) struct Truths {
    known: HashMap<Key, Truth>,
    bytes: usize,
}

impl Episode {
    /// Solves the state, and where its actions lead. The timeout is for all of that, a limit is an
    /// error, and the bound on moves is the environment's. During the setup, it solves every way to finish that.
    pub fn truth(&self, options: &Options) -> Result<Truth> {
        let aim = self.own_board().aim_or_error()?;
        let truths = || self.environment.0.truths.lock().unwrap_or_else(PoisonError::into_inner);
        let setup = self.choosing.as_ref().map(|it| it.with(&[]));
        let key = (self.board, self.moves_left(), setup, self.position());
        if let Some(truth) = truths().known.get(&key) {
            return Ok(truth.clone());
        }
        let mut options = options.clone();
        options.max_moves = None;
        let solver = Solver::new(options);
        let truth = match &self.choosing {
            Some(choosing) => self.truth_of_setup(choosing, aim, &solver)?,
            None => self.truth_of_moves(aim, &solver)?,
        };
        let mut truths = truths();
        if truths.bytes > MOST_BYTES {
            *truths = Truths::default();
        }
        truths.bytes += 2 * size_of::<(Key, Truth)>() + self.own_board().inner.bytes().1;
        truths.known.insert(key, truth.clone());
        Ok(truth)
    }

    fn truth_of_moves(&self, aim: Aim, solver: &Solver) -> Result<Truth> {
        let Some(solved) = solver.solve(&self.remainder(self.moves_left()), None)? else {
            return Ok(Truth::default());
        };
        let Some(first) = solved.way.moves.first() else {
            return Ok(Truth::new(aim, solved.best, Vec::new()));
        };
        // The solution is the first in canonical order, so no earlier move is as good.
        let later = &self.legal_actions()[self.legal.partition_point(|it| it < first)..];
        let mut best_actions = Vec::from_iter(later.first().copied());
        for &action in later.iter().skip(1) {
            let mut child = self.clone();
            let gain = child.step(action)?;
            let paid = if aim == Aim::LeastCost { -gain as i64 } else { 0 };
            let rest = solver.solve(&child.remainder(Some(solved.best.length as u32 - 1)), None)?;
            if rest.is_some_and(|rest| rest.best.value.map(|it| it + paid) == solved.best.value) {
                best_actions.push(action);
            }
        }
        Ok(Truth::new(aim, solved.best, best_actions))
    }

    /// A board that starts here.
    fn remainder(&self, most_moves: Option<u32>) -> Board {
        let mut board = self.own_board().resume(self.state.world(), 0);
        board.inner.stage.most_moves = most_moves;
        board
    }

    fn truth_of_setup(&self, choosing: &Choosing, aim: Aim, solver: &Solver) -> Result<Truth> {
        let mut board = self.own_board().clone();
        board.inner.stage.most_moves = self.moves_left();
        let place = choosing.done.len();
        let (mut best, mut cells) = (None, BTreeSet::new());
        finish(&board, &mut *self.state.clone(), choosing, solver, &mut |setup| {
            let Some(solved) = solver.solve(&board, Some(setup.clone()))? else { return Ok(()) };
            let Best { length, value } = solved.best;
            let picks = setup[place..].iter().map(|cells| cells.len()).sum::<usize>()
                - choosing.chosen.len();
            let own = (value.map(|it| aim.rank(it)), length, picks, value);
            if best.is_none_or(|best| own < best) {
                best = Some(own);
                cells.clear();
            }
            if best == Some(own) {
                cells.extend(setup[place].iter().filter(|it| !choosing.chosen.contains(it)));
            }
            Ok(())
        })?;
        let Some((_, length, picks, value)) = best else { return Ok(Truth::default()) };
        let action = |cell| self.environment.0.actions.of_cell(board.stage().geometry, cell);
        let best = Best { length: length + picks, value };
        Ok(Truth::new(aim, best, cells.into_iter().map(action).collect()))
    }
}

/// Shows `visit` each legal setup that goes on from `choosing`.
fn finish(
    board: &Board,
    state: &mut dyn Stepper,
    choosing: &Choosing,
    solver: &Solver,
    visit: &mut dyn FnMut(Setup) -> Result<()>,
) -> Result<()> {
    let watch = solver.options().watch();
    for cells in choosing.free.iter().copied().combinations(choosing.wanted) {
        match prepare(board, state, choosing.with(&cells), &watch)? {
            Progress::Choosing(next) => finish(board, state, &next, solver, visit)?,
            Progress::Done { setup, .. } => visit(setup)?,
            Progress::Illegal => {}
        }
    }
    Ok(())
}
