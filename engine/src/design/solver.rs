//! Runs many searches under one timeout.

use std::sync::OnceLock;

use gridwright_search::clock::Instant;
use gridwright_search::{Answer, Ending, Limit, Plan, Setup, Watch, Way};

use crate::error::{Error, Result};
use crate::loading::board::Board;
use crate::options::Options;
use crate::solving::graph::Graph;

/// What a best solution comes to. A change that leaves this as it was makes no difference.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Best {
    pub length: usize,
    /// Its score or its cost.
    pub value: Option<i64>,
}

impl Best {
    pub fn of(answer: &Answer, way: &Way) -> Self {
        let cost = answer.cost.map(|cost| cost.try_into().unwrap_or(i64::MAX));
        Self { length: way.moves.len(), value: answer.score.or(cost) }
    }
}

pub(crate) struct Solved {
    pub best: Best,
    pub way: Way,
    pub states: u64,
}

pub(crate) struct Solver {
    options: Options,
    /// The limit on memory is kept, as to ask the system for it takes longer than a small search.
    memory: OnceLock<usize>,
}

impl Solver {
    /// Starts the clock.
    pub fn new(options: Options) -> Self {
        Self { options: options.started(), memory: OnceLock::new() }
    }

    pub fn options(&self) -> Options {
        self.options.clone()
    }

    /// On the same clock, for one of so many `searches` at once, each beside so many `bytes` of its own.
    pub fn beside(&self, bytes: usize, searches: usize) -> Result<Self, Limit> {
        let memory = self.memory.get_or_init(|| self.options.memory_for_each(1));
        let left = (memory / searches).checked_sub(bytes).ok_or(Limit::Memory)?;
        Ok(Self::new(self.options().max_memory(left)))
    }

    /// On the same clock, for searches of no more `states`, and for solutions of no more `moves`.
    pub fn within(&self, states: u64, moves: Option<u32>) -> Self {
        let mut options = self.options();
        options.max_states = Some(options.max_states.map_or(states, |most| most.min(states)));
        Self::new(moves.into_iter().fold(options, |it, moves| it.max_moves(Some(moves))))
    }

    pub fn watch(&self) -> Watch {
        self.options.watch()
    }

    /// Whether three quarters of the time are gone.
    pub fn is_late(&self) -> bool {
        let left = self.options.deadline.map(|it| it.duration_since(Instant::now()));
        left.zip(self.options.timeout).is_some_and(|(left, all)| left < all / 4)
    }

    /// Fails once the time is up or the work is cancelled.
    pub fn check(&self) -> Result<(), Limit> {
        self.watch().check()
    }

    /// With every setup, or with the given one. `None` if there is no solution. A limit is an error.
    pub fn solve(&self, board: &Board, setup: Option<Setup>) -> Result<Option<Solved>> {
        self.check().map_err(stopped)?;
        let (answer, _) = board.answer(setup, &self.options().any(false).best_found(false))?;
        if let Ending::Stopped(limit) = answer.ending {
            return Err(stopped(limit));
        }
        Ok(answer.best.clone().map(|way| Solved {
            best: Best::of(&answer, &way),
            way,
            states: answer.states,
        }))
    }

    /// Whether `changed` is a valid board with the same `best`. Only a limit is an error.
    pub fn is_same(&self, changed: Result<Board>, best: Best) -> Result<bool, Limit> {
        match changed.and_then(|board| self.solve(&board, None)) {
            Ok(solved) => Ok(solved.is_some_and(|it| it.best == best)),
            Err(why) => why.limit().map_or(Ok(false), Err),
        }
    }

    /// The states, past the wins too, as far as the limit on those allows. Another limit is an error.
    pub fn map_from_anywhere(&self, board: &Board) -> Result<Graph> {
        let graph = board.graph(&self.options().max_moves(None).past_goal(true).for_any_job())?;
        let limit = graph.limit().filter(|&it| it != Limit::States);
        limit.map_or(Ok(graph), |limit| Err(stopped(limit)))
    }

    /// How many states a greedy search meets before it has a solution, which with a score is the `best`.
    pub fn effort(&self, board: &Board, best: Best) -> Result<u64> {
        let plan = Plan { max_moves: board.move_bound(&self.options), ..self.options.plan() };
        let (aim, watch) = (board.aim_or_error()?, self.watch());
        let strategy = board.strategy(&self.options, &watch);
        strategy.effort(&board.inner, (&plan, aim), best.value)?.map_err(stopped)
    }

    /// How many solutions are as good as the `best`, in decimal.
    pub fn count_solutions(&self, board: &Board, best: Best) -> Result<String> {
        board.with_best(best.length, &self.options, |_, all, _| all.count().map_err(stopped))
    }

    /// Of the states that can be reached, those from which the best can no longer be. With a score,
    /// play ends at the bound on moves.
    pub fn dead_share(&self, board: &Board) -> Result<f64> {
        let bound = board.move_bound(&self.options).filter(|_| board.game().goal.score.is_some());
        let graph = map(board, self.options().max_moves(bound).past_goal(false))?.inner;
        let is_too_far = |state, moves| bound.is_some_and(|it| graph.depth(state) + moves > it);
        let is_dead = |&state: &u32| graph.to_win(state).is_none_or(|it| is_too_far(state, it));
        let dead = graph.states().filter(is_dead).count();
        Ok(dead as f64 / graph.states().len() as f64)
    }
}

fn map(board: &Board, options: Options) -> Result<Graph> {
    let graph = board.graph(&options.for_any_job())?;
    graph.limit().map_or(Ok(graph), |limit| Err(stopped(limit)))
}

pub(super) fn stopped(limit: Limit) -> Error {
    Error::stopped("the search", limit)
}
