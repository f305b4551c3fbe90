//! The states of a board as keys, for a search of one's own.

use std::hash::BuildHasher;
use std::iter::zip;
use std::sync::Arc;

use foldhash::fast::{FixedState, RandomState};
use gridwright_core::game::Status;
use gridwright_search::{
    Children, Failure, Limit, Plan, Setup, Setups, Space, Standing, Verdicts, Watch, Way, Worker,
    finish,
};
use gridwright_solve::{Model, Problem, stalemate, status_of};

use super::Environment;
use crate::error::{Error, ErrorKind, Result};
use crate::loading::board::Board;
use crate::playing::position::Position;
use crate::solving::failure::UNEXPLAINED_FAULT;
use crate::text::notation;

/// So many states are expanded under the limits of one step.
const STATES_AT_ONCE: usize = 1024;

/// The states of one board of an [`Environment`], many at a time. It ignores the bound on moves.
///
/// A state is a key of so many [words](Self::width), and equal keys are one state. A key that is
/// not from this space is refused.
///
/// ```
/// use gridwright::{Environment, Options, Rules, Status};
///
/// let board = Rules::shipped("sokoban")?.board("@$.")?;
/// let space = Environment::new(vec![board], None, &Options::new())?.space(0, None)?;
/// let next = space.successors(&space.starts().keys)?;
/// assert_eq!((&next.actions[..], &next.statuses[..]), (&[3][..], &[Status::Won][..]));
/// assert_eq!(space.position(&next.keys, 1)?.rows(), [" @*"]);
/// # Ok::<(), gridwright::Error>(())
/// ```
pub struct StateSpace {
    environment: Environment,
    number: usize,
    /// It starts at the position, if the space does.
    pub(super) board: Board,
    pub(super) problem: Problem,
    pub(super) model: Arc<dyn Model>,
    /// The moves that came before its starts.
    played: u32,
    /// Seeds the last word of a key, which is a checksum, and in its lowest bit says if the game is over.
    salt: u64,
    pub(super) setups: Vec<Setup>,
    starts: Successors,
}

/// States of a [`StateSpace`], with how each came about. They are in the order of their parents, and
/// then of their actions.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Successors {
    /// Their keys, one after another.
    pub keys: Vec<u32>,
    /// The index of each one's parent among those that were given; for a start, of its setup.
    pub parents: Vec<u32>,
    /// The environment's action that leads there; for a start, 0.
    pub actions: Vec<u32>,
    /// What the rules charge for that.
    pub costs: Vec<u32>,
    /// Its chance, once the action is taken. An action that rolls has a successor for each outcome.
    pub chances: Vec<f64>,
    /// Whether it is won, lost, drawn or still in play.
    pub statuses: Vec<Status>,
    /// With two players and while the game goes on, the index of the one who is to move.
    pub movers: Vec<u8>,
    /// The goal's score, if a solution could end there.
    pub scores: Vec<Option<i64>>,
    /// The board's own number for the action.
    pub(super) labels: Vec<u32>,
}

impl Environment {
    /// The states of the board that has this number: from its start, or `from` a position of it.
    pub fn space(&self, board: usize, from: Option<&Position>) -> Result<StateSpace> {
        let (number, own, options) = (board, self.board(board)?, &self.0.options);
        let board = from.map_or_else(|| Ok(own.clone()), |position| own.at(position))?;
        let (problem, watch) = (Problem::new(&board.inner)?, options.watch());
        let model = board.strategy(options, &watch).serial(&problem)?.map_err(stopped)?;
        let start = problem.start.numbers(board.game(), &Vec::from_iter(0..own.game().kinds.len()));
        let mut space = StateSpace {
            environment: self.clone(),
            number,
            played: from.map_or(0, |position| position.played),
            salt: FixedState::with_seed(own.fingerprint()).hash_one((start, model.engine() as u8)),
            board,
            problem,
            model,
            setups: Vec::new(),
            starts: Successors::default(),
        };
        space.find_starts(&watch)?;
        Ok(space)
    }
}

fn stopped(limit: Limit) -> Error {
    Error::stopped("the expansion", limit)
}

impl StateSpace {
    /// How many words a key has.
    pub fn width(&self) -> usize {
        self.model.width() + 1
    }

    /// The state after each legal setup.
    pub fn starts(&self) -> &Successors {
        &self.starts
    }

    /// The setup that has this index, as [`Board::start_with`] takes its entries.
    pub fn setup(&self, index: usize) -> Option<Vec<String>> {
        Some(notation::spell_setup(self.board.stage(), self.setups.get(index)?))
    }

    /// Where each legal action leads that changes the state or rolls. A game that is over has none.
    pub fn successors(&self, keys: &[u32]) -> Result<Successors> {
        let (mut all, mut children) = (Successors::default(), Children::traced());
        let (width, mut own, mut indices) = (self.width(), Vec::new(), Vec::new());
        for (batch, first) in keys.chunks(STATES_AT_ONCE * width).zip((0..).step_by(STATES_AT_ONCE))
        {
            own.clear();
            indices.clear();
            for (key, index) in batch.chunks(width).zip(first..) {
                if let (key, false) = self.open(key)? {
                    own.extend_from_slice(key);
                    indices.push(index);
                }
            }
            children.clear();
            self.with_worker(&self.environment.0.options.watch(), |worker| {
                worker.expand(&own, &mut children).map_err(stopped)?;
                if let Some(fault) = children.fault {
                    return Err(self.explain(&own[fault.parent as usize * (width - 1)..]));
                }
                children.vias.iter_mut().for_each(|via| via.parent = indices[via.parent as usize]);
                self.add(worker, &children, &mut all)
            })?;
        }
        let (actions, Problem { stage, moves, .. }) = (&self.environment.0.actions, &self.problem);
        all.actions = actions.of_labels(stage.geometry, moves, all.labels.iter().copied());
        Ok(all)
    }

    /// Writes the [observation](crate::Episode::observe) of each state, one after another. For the
    /// plane `moves:left`, `played` has the number of moves from a start to each state. Where it is
    /// shorter than the states, the rest count as 0.
    pub fn observe<T: Copy + Default + TryFrom<i64>>(
        &self,
        keys: &[u32],
        played: &[u32],
        out: &mut [T],
    ) -> Result<()> {
        let mut own = Vec::with_capacity(keys.len());
        for key in keys.chunks(self.width()) {
            own.extend_from_slice(self.open(key)?.0);
        }
        let played = |index| self.played.saturating_add(played.get(index).map_or(0, |&it| it));
        self.environment.observe_keys(self.number, &*self.model, &own, played, out)
    }

    /// The state that has this key, after so many moves `played` from a start. A key does not say
    /// how its state was reached, so the position lists no moves, and its cost is 0.
    pub fn position(&self, key: &[u32], played: u32) -> Result<Position> {
        let mut position = self.unjudged(self.open(key)?.0)?;
        position.played = self.played.saturating_add(played);
        let watch = self.environment.0.options.watch();
        let status = position.machine(&watch).status();
        position.status = status.map_err(|halt| position.explain(halt, &watch, "the goal"))?;
        position.end_if_stuck();
        Ok(position)
    }

    fn unjudged(&self, own_key: &[u32]) -> Result<Position> {
        let start = self.environment.board(self.number)?.unprepared()?;
        let world = self.model.world(&own_key[..self.model.width()]);
        Ok(Position { world, knows_way: false, played: self.played, ..start })
    }

    fn checksum(&self, own_key: &[u32], is_over: bool) -> u32 {
        (FixedState::with_seed(self.salt).hash_one((own_key, is_over)) as u32) << 1
            | u32::from(is_over)
    }

    /// The engine's own part of a key, and whether the game is over.
    #[inline]
    fn open<'k>(&self, key: &'k [u32]) -> Result<(&'k [u32], bool)> {
        match key.split_last() {
            Some((&last, own))
                if key.len() == self.width() && last == self.checksum(own, last & 1 == 1) =>
            {
                Ok((own, last & 1 == 1))
            }
            _ => Err(Error::request("a key is not one of this state space")),
        }
    }

    fn with_worker<T>(&self, watch: &Watch, work: impl FnOnce(&mut dyn Worker) -> T) -> T {
        let inner = &*self.model as &dyn Space;
        let ending = stalemate(self.board.game(), inner);
        work(&mut *ending.as_ref().map_or(inner, |it| it).worker(watch))
    }

    fn find_starts(&mut self, watch: &Watch) -> Result<()> {
        let (model, mut children) = (self.model.clone(), Children::traced());
        let plan = Plan { choices: self.board.game().placed().count(), ..Plan::default() };
        let mut setups = Setups::new(&*model, &plan, watch);
        while let batch @ [_, ..] = &finish(setups.take()).map_err(stopped)?[..] {
            self.setups.extend_from_slice(batch);
            let bytes = self.setups.len() * (2 * size_of::<Setup>() + 64 + 8 * self.width());
            watch.report(0, self.setups.len() as u64, bytes).map_err(stopped)?;
        }
        self.with_worker(watch, |it| it.start(&self.setups, &mut children)).map_err(stopped)?;
        let faulty = children.fault.map(|via| self.setups[via.parent as usize].clone());
        if let Some(setup) = faulty.or(setups.fault.take()) {
            return Err(self
                .board
                .explain(Failure::Fault(Way { setup, moves: Vec::new() }), watch));
        }
        // A key that is a number in the engine's own table means nothing to another.
        if model.interner().is_some_and(|it| !it.lock().is_empty()) {
            self.salt = RandomState::default().hash_one(self.salt);
        }
        let mut starts = Successors { actions: vec![0; children.vias.len()], ..Default::default() };
        self.with_worker(watch, |worker| self.add(worker, &children, &mut starts))?;
        self.starts = starts;
        Ok(())
    }

    /// Judges the `children`, and adds all of them but their actions.
    fn add(
        &self,
        worker: &mut dyn Worker,
        children: &Children,
        all: &mut Successors,
    ) -> Result<()> {
        let (mut verdicts, first) = (Verdicts::default(), all.scores.len());
        worker.judge(&children.keys, &mut verdicts).map_err(stopped)?;
        let keys = children.keys.chunks_exact(self.model.width());
        if let Some(faulty) = keys.clone().nth(verdicts.standings.len()) {
            return Err(self.explain(faulty));
        }
        for (key, &standing) in zip(keys, &verdicts.standings) {
            all.keys.extend_from_slice(key);
            all.keys.push(self.checksum(key, !standing.goes_on(false)));
            all.statuses.push(status_of(standing));
            all.movers.push((standing == Standing::Replying).into());
        }
        all.parents.extend(children.vias.iter().map(|via| via.parent));
        all.labels.extend(children.vias.iter().map(|via| via.label));
        all.costs.extend(&children.costs);
        all.chances.extend(&children.chances);
        let count = all.parents.len();
        all.costs.resize(count, 0);
        all.chances.resize(count, 1.0);
        all.scores.resize(count, None);
        verdicts.scores.iter().for_each(|&(at, it)| all.scores[first + at as usize] = Some(it));
        Ok(())
    }

    /// The fault in the goal of the state whose own key comes first, or in a move from it.
    #[cold]
    fn explain(&self, own_keys: &[u32]) -> Error {
        let watch = self.environment.0.options.watch();
        let found = self.unjudged(own_keys).and_then(|position| position.find_fault(&watch));
        found.err().unwrap_or_else(|| self.board.error(ErrorKind::Fault, UNEXPLAINED_FAULT))
    }
}

impl std::fmt::Debug for StateSpace {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("StateSpace").field("width", &self.width()).finish_non_exhaustive()
    }
}
