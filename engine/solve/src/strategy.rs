//! The one place that decides what runs a job.

use std::sync::Arc;

use gridwright_core::game::World;
use gridwright_core::{Board, Diagnostic, Error, ErrorKind, Result};
use gridwright_search::schedule::Scheduler;
use gridwright_search::values::{self, Valuation};
use gridwright_search::{
    Aim, Answer, Ending, Failure, Finding, Lease, Limit, Map, Partial, Plan, Space, Tally, Watch,
    Way, finish,
};

use crate::cache::Cache;
use crate::model::{Engine, Model, Problem, enumerates, objective_of, stalemate};
use crate::player::Replayed;
use crate::reference::ReferenceStepper;
use crate::search::{Backends, Job, Searched};
use crate::simulation::Simulation;
use crate::solvers::{Question, SOLVERS, Solved, effort, replay, sat};
use crate::sparse::{self, SparseStepper};
use crate::stepper::Stepper;

pub struct Strategy<'a> {
    pub engine: Engine,
    pub watch: &'a Watch,
    pub cache: &'a Cache,
}

fn declined(engine: Engine, why: &str) -> Error {
    Diagnostic::new(format!("the {engine} engine does not apply: {why}"))
        .remedy(gridwright_core::Remedy::AutoEngine)
        .fail(ErrorKind::Request)
}

impl<'a> Strategy<'a> {
    /// The best solution. The board's own numbers of choices and moves replace those of `plan`.
    pub fn solve(&self, board: &Board, plan: &Plan, aim: Aim) -> Result<Solved> {
        let (mut result, engine) = self.run_solvers(board, plan, aim)?;
        if matches!(result, Err(Failure::NoSetup)) && board.stage.game.is_placement_puzzle() {
            result = Ok(Answer::empty(Ending::Unsolvable));
        }
        if let Ok(answer) = &mut result
            && plan.finding == Finding::Any
            && let Some(way) = answer.best.clone()
        {
            // A finder's solution has been replayed, and so is one that is proven best here.
            if answer.ending != Ending::Found || engine == Engine::Native {
                let proven = answer.proven().filter(|_| aim == Aim::FewestMoves);
                answer.depth = proven.map_or(answer.depth, |way| way.moves.len() as u32);
                if replay(&Problem::new(board)?, way, self.watch).is_none() {
                    *answer = Answer::stopped(self.watch.reason());
                    return Ok((result, engine));
                }
            }
            answer.ending = Ending::Found;
        }
        Ok((result, engine))
    }

    fn run_solvers(&self, board: &Board, plan: &Plan, aim: Aim) -> Result<Solved> {
        // A native solver takes microseconds, so nothing is made before it has had its try.
        if let Some(answer) = self.solve_natively(board, plan)? {
            return Ok((Ok(answer), Engine::Native));
        }
        let _board = match self.lease(board, 1) {
            Ok(lease) => lease,
            Err(limit) => return Ok((Ok(Answer::stopped(limit)), self.named_engine())),
        };
        let backends = self.backends(Problem::new(board)?)?;
        let game = &board.stage.game;
        let has_one_way = game.is_simulation() && !game.has_setup_to_choose();
        if has_one_way
            && let Some(solved) = self.solve_simulation(board, &backends, plan, aim, None)
        {
            return Ok(solved);
        }
        let estimate = plan.estimate.filter(|_| game.goal.estimate.is_some() && !has_one_way);
        let plan = Plan { estimate, ..plan_for(board, plan)? };
        let max_states = Some(self.watch.max_states).filter(|&most| most < u64::MAX);
        let (engine, is_polishing) = (self.engine, false.into());
        let question = Question { backends, plan, aim, engine, max_states, is_polishing };
        let watch = self.watch.sharing_knowledge();
        let mut scheduler = Scheduler::new(&watch);
        SOLVERS.iter().for_each(|enter| enter(&question, &mut scheduler));
        let names = || Vec::from_iter(scheduler.records.iter().map(|it| it.name)).join(", ");
        watch.note(|| format!("solvers: {}", names()));
        scheduler.runs_in_order = max_states.is_some() && question.plan.finding == Finding::Any;
        let outcome = finish(scheduler.run()).into_result();
        let (mut result, engine) = outcome.map_err(|why| declined(self.engine, &why))?;
        if let (
            Ok(answer @ Answer { ending: Ending::Stopped(_) | Ending::Found, .. }),
            Some(known),
        ) = (&mut result, watch.known())
        {
            known.complete(answer, aim);
        }
        Ok((result, engine))
    }

    /// Up to `most` of the best solutions, if the SAT solver is to list them: the first in canonical
    /// order if they `are_first`, and otherwise any.
    pub fn best_ways(
        &self,
        board: &Board,
        (plan, aim): (&Plan, Aim),
        most: usize,
        are_first: bool,
    ) -> Result<Option<Result<Vec<Way>, Limit>>> {
        let question = (&plan_for(board, plan)?, aim, self.engine);
        Ok(sat::best_ways(&Problem::new(board)?, question, (most, are_first), self.watch))
    }

    /// What a game is worth in which a roll or an opponent has a say.
    pub fn evaluate(
        &self,
        board: &Board,
        (plan, aim): (&Plan, Aim),
        lists_all_best: bool,
    ) -> Result<Searched<Valuation>> {
        if self.engine != Engine::Auto && !enumerates(self.engine) {
            return Err(declined(self.engine, "a roll or an opponent has a say"));
        }
        let (plan, objective) = (plan_for(board, plan)?, objective_of(&board.stage.game, aim));
        self.search(board, &async |space: &dyn Space, watch: &Watch| {
            values::evaluate(space, &plan, watch, objective, lists_all_best).await
        })
    }

    /// The first move of such a game that does best in so many random `games`.
    pub fn guess(&self, board: &Board, (plan, aim): (&Plan, Aim), games: u32) -> Option<u32> {
        let game = &board.stage.game;
        if game.is_simulation() || game.has_setup_to_choose() {
            return None;
        }
        let space = self.backends(Problem::new(board).ok()?).ok()?.serial(self.watch).ok()?;
        let ending = stalemate(game, &*space);
        let space = ending.as_ref().map_or(&*space as &dyn Space, |it| it);
        values::guess(space, objective_of(game, aim), plan.max_moves, games, self.watch)
    }

    /// How many states a greedy search meets before it has a solution, with the best `score` if there is one.
    pub fn effort(
        &self,
        board: &Board,
        (plan, aim): (&Plan, Aim),
        score: Option<i64>,
    ) -> Result<Result<u64, Limit>> {
        let backends = Self { engine: Engine::Auto, ..*self }.backends(Problem::new(board)?)?;
        Ok(effort(&backends, (&plan_for(board, plan)?, aim), score, self.watch))
    }

    pub fn count(&self, board: &Board, plan: &Plan) -> Result<Searched<Tally>> {
        let plan = plan_for(board, plan)?;
        self.search(board, &async |space: &dyn Space, watch: &Watch| {
            gridwright_search::count(space, &plan, watch).await
        })
    }

    pub fn map(&self, board: &Board, plan: &Plan) -> Result<Searched<Map>> {
        let plan = plan_for(board, plan)?;
        self.search(board, &async |space: &dyn Space, watch: &Watch| {
            gridwright_search::map(space, &plan, watch).await
        })
    }

    /// The soonest win of a simulation with nothing to choose, and the state in which it ends, which
    /// saves playing it again. It is `None` where [`solve`](Self::solve) is to tell.
    pub fn play_to_win(&self, board: &Board, plan: &Plan) -> Option<(Answer, Option<World>)> {
        let (_board, mut last) = (self.lease(board, 1).ok()?, None);
        let backends = self.backends(Problem::new(board).ok()?).ok()?;
        let (result, _) =
            self.solve_simulation(board, &backends, plan, Aim::FewestMoves, Some(&mut last))?;
        let answer = result.ok()?;
        let last = last.filter(|_| answer.best.is_some());
        Some((answer, last))
    }

    /// What plays a simulation fast, unless the reference engine is to.
    pub fn simulation<'p>(&self, problem: &'p Problem) -> Result<Option<Simulation<'p>>> {
        let program = self.backends(problem.clone())?.program;
        Ok(program.map(|program| Simulation::new(problem, program)))
    }

    /// The state at the end of `way`, which is known to be legal, and what is said on it. It is
    /// `None` where the reference engine is to tell.
    pub fn replay(&self, problem: &Problem, way: &Way) -> Result<Option<Replayed>> {
        let program = self.backends(problem.clone())?.program;
        Ok(program.and_then(|program| sparse::replay(problem, &program, way, self.watch)))
    }

    /// A backend for moves that come one at a time, which gives a circuit nothing to gain.
    pub fn stepper(&self, problem: &Problem) -> Result<Box<dyn Stepper>> {
        let Backends { problem, program, .. } = self.backends(problem.clone())?;
        Ok(match program {
            Some(program) => Box::new(SparseStepper::new(problem, program)),
            None => Box::new(ReferenceStepper::new(problem)),
        })
    }

    /// A backend for keys that come from outside, a few at a time.
    pub fn serial(&self, problem: &Problem) -> Result<Result<Arc<dyn Model>, Limit>> {
        Ok(self.backends(problem.clone())?.serial(self.watch))
    }

    /// Sets aside the memory that `board` takes, with so many of its `worlds`.
    pub fn lease(&self, board: &Board, worlds: usize) -> Result<Lease<'a>, Limit> {
        let (written, world) = board.bytes();
        // The reference engine also has the scenery, a state, and those that its moves make.
        let worlds = if self.engine == Engine::Reference { worlds.max(5) } else { worlds };
        self.watch.lease(written + world * worlds)
    }

    fn solve_natively(&self, board: &Board, plan: &Plan) -> Result<Option<Answer>> {
        if !matches!(self.engine, Engine::Auto | Engine::Native) {
            return Ok(None);
        }
        let attempt = match self.cache.native {
            None => Err("no native solver implements these rules"),
            Some(_) if plan.setup.is_some() => Err("it tries every setup"),
            Some(_) if board.resumed.is_some() => Err("it reads a board as it was written"),
            Some(native) => native.solve(board, plan, self.watch),
        };
        match attempt {
            Ok(_) => self.watch.note(|| "native engine".into()),
            Err(why) if self.engine == Engine::Native => return Err(declined(Engine::Native, why)),
            Err(why) => self.watch.note(|| format!("not the native engine: {why}")),
        }
        Ok(attempt.ok())
    }

    /// `None` where a search is to do it: on another engine, or to tell why the setup fails.
    fn solve_simulation(
        &self,
        board: &Board,
        backends: &Backends,
        plan: &Plan,
        aim: Aim,
        last: Option<&mut Option<World>>,
    ) -> Option<Solved> {
        let program = backends.program.clone().filter(|_| enumerates(self.engine))?;
        let _worlds = self.watch.lease(2 * board.bytes().1).ok()?;
        let (mut problem, mut paid) = (backends.problem.clone(), 0);
        if !problem.stage.game.setup.is_empty() {
            let start = sparse::replay(&problem, &program, &Way::default(), self.watch)?;
            (problem.start, paid) = (start.world.into(), start.paid.into());
        }
        let result =
            Simulation::new(&problem, program).solve(aim, plan.max_moves, paid, last, self.watch);
        Some((result, Engine::Compiled))
    }

    fn search<T: Partial>(&self, board: &Board, job: &impl Job<T>) -> Result<Searched<T>> {
        if matches!(self.engine, Engine::Symbolic | Engine::Sat) {
            return Err(declined(self.engine, "it only solves"));
        }
        let _board = match self.lease(board, 1) {
            Err(limit) if self.engine != Engine::Native => {
                return Ok(Searched::stopped(limit, self.named_engine()));
            }
            lease => lease,
        };
        let backends = self.backends(Problem::new(board)?)?;
        let job = async |space: &dyn Space, watch: &Watch| {
            let ending = stalemate(&board.stage.game, space);
            job(ending.as_ref().map_or(space, |it| it), watch).await
        };
        let outcome = finish(backends.search(&job, self.watch));
        outcome.into_result().map_err(|why| declined(self.engine, &why))
    }

    fn backends(&self, problem: Problem) -> Result<Backends<'a>> {
        let program = match (self.engine, problem.flaw()) {
            (Engine::Native, _) => {
                return Err(declined(Engine::Native, "native solvers only solve"));
            }
            (Engine::Compiled, Some(why)) => return Err(declined(Engine::Compiled, why)),
            (Engine::Reference, _) => None,
            (_, Some(why)) => {
                self.watch.note(|| format!("the compiler declines: {why}"));
                None
            }
            (_, None) => Some(self.cache.program(&problem)),
        };
        Ok(Backends { problem, program, cache: self.cache })
    }

    /// The engine that is named where none could start.
    fn named_engine(&self) -> Engine {
        if self.engine == Engine::Auto { Engine::Compiled } else { self.engine }
    }
}

fn plan_for(board: &Board, plan: &Plan) -> Result<Plan> {
    let (choices, labels) = (board.stage.game.placed().count(), board.move_space()?.size());
    Ok(Plan { choices, labels, ..plan.clone() })
}
