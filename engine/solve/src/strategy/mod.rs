//! The one place that picks an engine.
//!
//! A native solver goes first, if one applies. Any other job starts on the sparse engine, which
//! costs nothing to make. Planes and circuits do, so a job must earn them, and they must then prove
//! faster on the job itself: see [`contest`] for a search, and [`relay`] for a simulation. Short
//! searches on like boards earn a circuit together, as a [`family`]. When solving takes long, the
//! symbolic engine joins in as a [`rival`].

mod contest;
mod experience;
mod family;
mod forecast;
mod relay;
mod rival;
mod rivalled;
mod stopped;
mod stopwatch;
mod turns;
mod workshop;

use std::sync::Arc;

pub use experience::Experience;
use gridwright_core::wording::printable;
use gridwright_core::{Board, Diagnostic, Error, ErrorKind, Result};
use gridwright_search::clock::Instant;
use gridwright_search::{Aim, Answer, Ending, Failure, Lease, Limit, Plan, Space, Watch, Way};
pub use relay::Simulated;
use rival::Rival;
use rivalled::Rivalled;
use stopped::Stopped;

use crate::compiled::symbolic;
use crate::compiled::{Circuit, Compiled, System, Wide};
use crate::model::{Engine, Model, Problem};
use crate::native::Native;
use crate::player::Replayed;
use crate::reference::{Reference, ReferenceStepper};
use crate::sparse::{self, Program, Sparse, SparseStepper};
use crate::stepper::Stepper;

/// A search that may not take more has no rival. It is short anyway, and whether it meets that limit
/// then does not depend on the clock.
const FEW_STATES: u64 = 1 << 20;

/// A way to run a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Method {
    Sparse,
    Circuit,
    /// A circuit, without instructions that a processor might lack. Only tests ask for it.
    PortableCircuit,
    /// One circuit for all the boards of a family.
    SharedCircuit,
    Planes,
    Reference,
}

/// Work for a search, which may be begun more than once.
pub type Job<'a, T> = &'a (dyn Fn(&dyn Space, &Watch) -> Result<T, Failure> + Sync);

/// What came of a job, and what did it.
pub struct Searched<T> {
    pub result: Result<T, Failure>,
    pub model: Arc<dyn Model>,
    pub method: Method,
    pub is_narrowed: bool,
}

/// How methods are picked. Only tests ask for other than the first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Picking {
    ByTheClock,
    /// Each is tried at once, and does not have to be faster.
    Eagerly,
    /// This one must run, or decline.
    Only(Method),
}

pub struct Strategy<'a> {
    pub engine: Engine,
    pub picking: Picking,
    pub watch: &'a Watch,
    pub experience: &'a Experience,
    /// Is told which engine runs, and why.
    pub notes: Option<fn(&str)>,
}

fn declined(engine: Engine, why: &str) -> Error {
    Diagnostic::new(format!("the {engine} engine does not apply: {why}"))
        .help("`--engine auto` takes one that does")
        .fail(ErrorKind::Request)
}

impl Strategy<'_> {
    /// The answer of the solver that is `offered`, if it may be used and takes the board.
    pub fn solve_natively(
        &self,
        offered: Result<Native, &'static str>,
        board: &Board,
        max_moves: Option<u32>,
    ) -> Result<Option<Answer>> {
        if !matches!(self.engine, Engine::Auto | Engine::Native) {
            return Ok(None);
        }
        match offered.and_then(|native| native.solve(board, max_moves, self.watch)) {
            Ok(answer) => {
                self.note(|| "native engine".into());
                Ok(Some(answer))
            }
            Err(why) if self.engine == Engine::Native => Err(declined(Engine::Native, why)),
            Err(why) => {
                self.note(|| format!("not the native engine: {why}"));
                Ok(None)
            }
        }
    }

    /// Sets aside the memory that `board` takes, with so many of its `worlds`.
    pub fn lease(&self, board: &Board, worlds: usize) -> Result<Lease<'_>, Limit> {
        let (written, world) = board.bytes();
        // The reference engine also has the scenery, a state, and those that its moves make.
        let worlds = if self.engine == Engine::Reference { worlds.max(5) } else { worlds };
        self.watch.lease(written + world * worlds)
    }

    /// The best solution, and the engine that found it.
    pub fn solve(
        &self,
        board: &Board,
        plan: &Plan,
        aim: Aim,
    ) -> Result<(Result<Answer, Failure>, Engine)> {
        let make_problem = || Ok(Problem { is_guided: plan.is_guided, ..Problem::new(board)? });
        if self.engine == Engine::Symbolic {
            let answer = match self.lease(board, 1) {
                Ok(_board) => self.solve_symbolically(&make_problem()?, plan)?,
                Err(limit) => Answer::empty(Ending::Stopped(limit)),
            };
            return Ok((Ok(answer), Engine::Symbolic));
        }
        let rival = Rival::new(self, &make_problem, plan);
        let has_rival = self.engine == Engine::Auto
            && self.watch.max_states > FEW_STATES
            && symbolic::objection(&board.stage.game).is_none();
        let Searched { mut result, model, .. } =
            self.enumerate(board, plan.is_guided, &|space, watch| {
                let rivalled = Rivalled { space, rival: &rival, prunes: plan.max_moves.is_none() };
                gridwright_search::solve(
                    if has_rival { &rivalled } else { space },
                    plan,
                    watch,
                    aim,
                )
            })?;
        let engine = model.engine();
        // The rival may need its memory.
        drop(model);
        Ok(match result.as_mut().ok().and_then(|own| rival.finish(own, aim)) {
            Some(answer) => (Ok(answer), Engine::Symbolic),
            None => (result, engine),
        })
    }

    /// Like [`solve`](Self::solve), under an estimate that may be wrong. That finds a solution
    /// early, but only a search without it proves anything of the states that it skips.
    pub fn solve_and_confirm(
        &self,
        board: &Board,
        plan: &Plan,
        aim: Aim,
    ) -> Result<(Result<Answer, Failure>, Engine)> {
        let watch = &self.watch.proving_nothing();
        let guided = match (Strategy { watch, ..*self }).solve(board, plan, aim)? {
            // Neither of these has skipped a state.
            (Ok(answer), engine)
                if engine != Engine::Symbolic && answer.ending != Ending::Unsolvable =>
            {
                answer
            }
            proven => return Ok(proven),
        };
        self.note(|| "confirming without the estimate".into());
        let (mut result, engine) =
            self.solve(board, &Plan { is_guided: false, ..plan.clone() }, aim)?;
        if let Ok(blind @ Answer { ending: Ending::Stopped(_), best: None, .. }) = &mut result {
            (blind.best, blind.cost) = (guided.best, guided.cost);
        }
        Ok((result, engine))
    }

    fn solve_symbolically(&self, problem: &Problem, plan: &Plan) -> Result<Answer> {
        if !HAS_THREADS {
            return Err(declined(Engine::Symbolic, "it needs threads"));
        }
        let answer = symbolic::solve(problem, plan, self.watch, |method, _| {
            self.note(|| format!("symbolic engine: {method}"))
        });
        answer.map_err(|why| declined(Engine::Symbolic, &why))
    }

    pub fn search<T: Send>(&self, board: &Board, job: Job<T>) -> Result<Searched<T>> {
        if self.engine == Engine::Symbolic {
            return Err(declined(Engine::Symbolic, "it only solves"));
        }
        self.enumerate(board, false, job)
    }

    fn enumerate<T: Send>(
        &self,
        board: &Board,
        is_guided: bool,
        job: Job<T>,
    ) -> Result<Searched<T>> {
        let stopped = |limit| {
            let model = Arc::new(Stopped {
                limit,
                engine: if self.engine == Engine::Reference {
                    self.engine
                } else {
                    Engine::Compiled
                },
            });
            Searched {
                result: job(&*model, self.watch),
                model,
                method: Method::Reference,
                is_narrowed: false,
            }
        };
        let (_board, problem) = match self.lease(board, 1) {
            Err(limit) if self.engine != Engine::Native => return Ok(stopped(limit)),
            lease => (lease, Problem { is_guided, ..Problem::new(board)? }),
        };
        let Some(program) = self.program(&problem)? else {
            return Ok(match self.watch.lease(Reference::bytes_for(&problem)) {
                Ok(_lists) => self.run(Method::Reference, Arc::new(Reference::new(problem)), job),
                Err(limit) => stopped(limit),
            });
        };
        if let Picking::Only(method) = self.picking
            && method != Method::Sparse
        {
            let model = self.insist(method, problem);
            return Ok(self.run(
                method,
                model.map_err(|why| declined(Engine::Compiled, &why))?,
                job,
            ));
        }
        let family = self.experience.family(&problem);
        if let Some(searched) = family.as_ref().and_then(|it| it.search(self, &problem, job)) {
            return Ok(searched);
        }
        let began = Instant::now();
        let sparse = match Sparse::new(problem.clone(), program.clone(), self.watch) {
            Ok(sparse) => sparse,
            Err(limit) => return Ok(stopped(limit)),
        };
        if self.picking == Picking::Only(Method::Sparse) {
            return Ok(self.run(Method::Sparse, Arc::new(sparse), job));
        }
        self.announce_sparse(&problem, &program);
        let (searched, states) = contest::hold(self, &problem, sparse, job);
        let took = began.elapsed();
        if took < family::SHORT {
            let found = || self.experience.found_family(&problem).ok();
            let family = family.or_else(|| (took > family::INSTANT).then(found)?);
            family.inspect(|family| family.note(took, states));
        }
        Ok(searched)
    }

    /// Builds `method` whatever it takes. The error says why there is none.
    fn insist(&self, method: Method, problem: Problem) -> Result<Arc<dyn Model>, String> {
        if method == Method::SharedCircuit {
            return Ok(Arc::new(self.experience.found_family(&problem)?.insist(self, &problem)?));
        }
        build(method, Compiled::new(problem, self.watch)?.into(), self.watch)
    }

    /// The state at the end of `way`, which is known to be legal, and what is said on it. It is
    /// `None` where the reference engine is to tell.
    pub fn replay(&self, problem: &Problem, way: &Way) -> Result<Option<Replayed>> {
        let program = self.program(problem)?;
        Ok(program.and_then(|program| sparse::replay(problem, &program, way, self.watch)))
    }

    /// An engine for moves that come one at a time, which gives a circuit nothing to gain.
    pub fn stepper(&self, problem: &Problem) -> Result<Box<dyn Stepper>> {
        Ok(match self.program(problem)? {
            Some(program) => Box::new(SparseStepper::new(problem.clone(), program)),
            None => Box::new(ReferenceStepper::new(problem.clone())),
        })
    }

    /// The sparse engine's program, or `None` where the reference engine is to run the game.
    fn program(&self, problem: &Problem) -> Result<Option<Arc<Program>>> {
        match (self.engine, problem.flaw()) {
            (Engine::Native, _) => Err(declined(Engine::Native, "native solvers only solve")),
            (Engine::Reference, _) => Ok(None),
            (_, None) => Ok(Some(self.experience.program(problem))),
            (Engine::Compiled, Some(why)) => Err(declined(Engine::Compiled, why)),
            (_, Some(why)) => {
                self.note(|| format!("the compiler declines: {why}"));
                Ok(None)
            }
        }
    }

    fn run<T>(&self, method: Method, model: Arc<dyn Model>, job: Job<T>) -> Searched<T> {
        self.announce(&*model);
        Searched { result: job(&*model, self.watch), model, method, is_narrowed: false }
    }

    fn announce(&self, model: &dyn Model) {
        self.note(|| format!("{} engine: {}", model.engine(), model.method()));
    }

    fn announce_sparse(&self, Problem { stage, .. }: &Problem, program: &Program) {
        /// On a smaller board it hardly matters.
        const LARGE: usize = 256;
        self.note(|| format!("compiled engine: {}", sparse::METHOD));
        for &span in program.sweeps.iter().filter(|_| stage.geometry.cells() >= LARGE) {
            let source = &stage.game.source;
            self.note(|| {
                let (text, line) = (printable(source.excerpt(span)), source.line(span));
                format!(
                    "`{text:.60}`, at {}:{line}, is tried on every cell",
                    printable(&source.name)
                )
            });
        }
    }

    fn note(&self, text: impl FnOnce() -> String) {
        self.notes.inspect(|tell| tell(&text()));
    }
}

/// The symbolic engine needs them, so a build without them leaves it out.
const HAS_THREADS: bool = !cfg!(target_family = "wasm");

/// The error says why there is none.
fn build(method: Method, compiled: Arc<Compiled>, watch: &Watch) -> Result<Arc<dyn Model>, String> {
    if method == Method::Planes {
        return Ok(Arc::new(Wide::new(compiled)));
    }
    let system = System::new(&compiled, watch)?;
    Ok(Arc::new(Circuit::new(compiled, &system, method == Method::PortableCircuit)))
}
