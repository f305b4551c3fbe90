//! What the solver knows of an episode's state.

use std::collections::{BTreeSet, HashMap};
use std::sync::PoisonError;

use gridwright_core::game::Status;
use gridwright_search::{Aim, Limit, Setup};
use gridwright_solve::Stepper;
use itertools::Itertools;

use super::Episode;
use super::setup::{Choosing, Progress, prepare};
use crate::design::{Best, Solver};
use crate::error::{Error, Result};
use crate::loading::board::Board;
use crate::options::Options;
use crate::playing::position::Position;
use crate::solving::best_play::Wanted;
use crate::solving::value::Value;

/// An environment forgets its truths once they take about this much.
const MOST_BYTES: usize = 32 << 20;

/// The result of [`Episode::truth`]. It is about the best solutions from a state, within the moves that
/// are left: those with the best score or the least cost, if the rules have one, and then the fewest moves.
/// Where a roll or an opponent has a say, it is about best play, and has a [value](Self::value).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Truth {
    distance: Option<usize>,
    best_actions: Vec<u32>,
    score: Option<i64>,
    cost: Option<u64>,
    /// The bits of the value, so that truths can be equal, and whether all hope is lost.
    value: Option<(u64, bool)>,
}

impl Truth {
    /// How many actions they take, with the cells of the setup. `None` if the state is dead, in a
    /// draw, and with rolls.
    pub fn distance(&self) -> Option<usize> {
        self.distance
    }

    /// Whether there is no solution or, with a [value](Self::value), a loss is certain.
    pub fn is_dead(&self) -> bool {
        self.value.map_or(self.distance.is_none(), |(_, is_lost)| is_lost)
    }

    /// Where a roll or an opponent has a say: the state's value, as a [graph](crate::Graph::value) gives it.
    pub fn value(&self) -> Option<f64> {
        self.value.map(|(bits, _)| f64::from_bits(bits))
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
        Self {
            distance: Some(length),
            best_actions,
            score,
            cost: cost.map(i64::cast_unsigned),
            value: None,
        }
    }

    /// `value` is the first player's.
    fn valued(value: Value, best_actions: Vec<u32>) -> Self {
        let is_lost = value.is_hopeless() || value.result() == Some(Status::Lost);
        Self { best_actions, value: Some((value.number().to_bits(), is_lost)), ..Self::default() }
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
            _ if self.own_board().game().needs_policy() => self.truth_of_best_play(&solver)?,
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

    fn truth_of_best_play(&self, solver: &Solver) -> Result<Truth> {
        let solve = |board: &Board, setup| {
            let options = solver.options().any(false).best_found(false);
            let (solution, _) = board.best_play(setup, Wanted::AllBestMoves, &options)?;
            let stopped = Error::stopped("the search", solution.limit().unwrap_or(Limit::Time));
            let valued = solution.play.clone().and_then(|play| Some((play.value?, play.labels)));
            valued.map(|(value, labels)| (solution, value, labels)).ok_or(stopped)
        };
        let Some(choosing) = &self.choosing else {
            let (solution, value, labels) = solve(&self.remainder(self.moves_left()), None)?;
            let best =
                self.legal.iter().zip(self.legal_actions()).filter(|it| labels.contains(it.0));
            let value = value.for_mover(self.position().mover() == Some(1));
            let truth = Truth::valued(value, best.map(|(_, &action)| action).collect());
            return Ok(Truth { distance: solution.length(), score: solution.score(), ..truth });
        };
        let (mut board, mut all) = (self.own_board().clone(), Vec::new());
        board.inner.stage.most_moves = self.moves_left();
        finish(&board, &mut *self.state.clone(), choosing, solver, &mut |setup| {
            all.push((solve(&board, Some(setup.clone()))?.1, setup[choosing.done.len()].clone()));
            Ok(())
        })?;
        // A setup that is sure to win has a cost, and is better than any that has only a chance.
        let rank =
            |it: &Value, bound: usize| (it.objective.aim == Aim::LeastCost, it.bounds[bound]);
        let values = all.iter().map(|it| it.0);
        let Some(value) = values.reduce(|a, b| if rank(&b, 0) > rank(&a, 0) { b } else { a })
        else {
            return Ok(Truth::default());
        };
        let best = all.iter().filter(|it| rank(&it.0, 1) >= rank(&value, 0)).flat_map(|it| &it.1);
        let cells = BTreeSet::from_iter(best.filter(|it| !choosing.chosen.contains(it)));
        let action = |&cell| self.environment.0.actions.of_cell(board.stage().geometry, cell);
        Ok(Truth::valued(value, cells.into_iter().map(action).collect()))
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
