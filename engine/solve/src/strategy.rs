//! The one place that picks an engine.
//!
//! A native solver goes first, if one applies. Otherwise the rules are compiled, and a job climbs a
//! ladder of [`Method`]s: one that cannot be built, or that gives up, hands over to the next. The
//! reference engine takes what the compiler declines, and what it proves to do faster than planes.
//!
//! Wide fields are narrowed first. If the job then fails, a value may only have outgrown its room,
//! so the job goes on from the same rung with the fields as declared.

use std::sync::Arc;

use gridwright_core::game::Game;
use gridwright_core::{Board, Diagnostic, Error, ErrorKind, Result};
use gridwright_search::{Answer, Failure, Space, Watch};

use crate::compiled::{Circuit, Compiled, Simulated, System, Wide};
use crate::model::{Engine, Model, Problem};
use crate::native::Native;
use crate::pace::outpaces;
use crate::reference::Reference;

/// A way to search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Method {
    /// Planes, for a fraction of the time that a circuit takes to build. A small search needs none.
    Trial,
    Circuit,
    /// A circuit, without instructions that a processor might lack. Only tests ask for it.
    PortableCircuit,
    Planes,
    Reference,
}

/// Work for a search, which may be begun more than once.
pub type Job<'a, T> = &'a dyn Fn(&dyn Space) -> Result<T, Failure>;

/// What came of a job, and what did it.
pub struct Searched<T> {
    pub result: Result<T, Failure>,
    pub model: Box<dyn Model>,
    pub method: Method,
    pub is_narrowed: bool,
}

pub struct Strategy<'a> {
    pub engine: Engine,
    /// In place of the ladder, one method that must run or decline. Only tests choose.
    pub only: Option<Method>,
    pub watch: &'a Watch,
    /// Is told which engine runs, and why.
    pub notes: Option<fn(&str)>,
}

fn declined(engine: Engine, why: &str) -> Error {
    Diagnostic::new(format!("the {engine} engine does not apply: {why}"))
        .help("`--engine auto` takes one that does")
        .fail(ErrorKind::Request)
}

/// The methods for a compiled game, in the order in which they are tried.
fn ladder(game: &Game) -> &'static [Method] {
    if game.has_setup_to_choose() {
        &[Method::Circuit, Method::Planes]
    } else if game.is_simulation() {
        // It has one state a layer, which would leave all lanes but one idle.
        &[Method::Planes]
    } else {
        &[Method::Trial, Method::Circuit, Method::Planes]
    }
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

    /// Does `job` on the first method that finishes it.
    pub fn search<T>(&self, board: &Board, job: Job<T>) -> Result<Searched<T>> {
        let declared = Problem::new(board)?;
        let only = self.only.as_slice();
        let mut rungs = if only.is_empty() { ladder(&board.stage.game) } else { only };
        if matches!(self.engine, Engine::Auto | Engine::Compiled)
            && only.is_empty()
            && let Some(Ok(narrow)) = declared.narrowed().map(Compiled::new)
        {
            let searched = self.climb(&mut rungs, narrow, job)?;
            if searched.result.is_ok() {
                return Ok(Searched { is_narrowed: true, ..searched });
            }
        }
        match self.compile(&declared)? {
            Some(compiled) => self.climb(&mut rungs, compiled, job),
            None => Ok(self.run(Method::Reference, Box::new(Reference::new(declared)), job)),
        }
    }

    /// Runs a simulation for as many of `turns` as a faster engine will. The reference engine is to
    /// do the rest: all of them, or from the one that fails.
    pub fn simulate(&self, problem: &Problem, turns: u32) -> Result<Option<Simulated>> {
        Ok(self.compile(problem)?.map(|compiled| {
            let planes = Wide::new(compiled.into());
            self.announce(&planes);
            planes.simulate(turns, self.watch)
        }))
    }

    /// The compiled game, or `None` where the reference engine is to run it.
    fn compile(&self, problem: &Problem) -> Result<Option<Compiled>> {
        let compiled = match self.engine {
            Engine::Native => return Err(declined(Engine::Native, "native solvers only solve")),
            Engine::Reference => return Ok(None),
            Engine::Auto | Engine::Compiled => Compiled::new(problem.clone()),
        };
        match compiled {
            Ok(compiled) => Ok(Some(compiled)),
            Err(why) if self.engine == Engine::Compiled => Err(declined(Engine::Compiled, &why)),
            Err(why) => {
                self.note(|| format!("the compiler declines: {why}"));
                Ok(None)
            }
        }
    }

    /// Takes away each of `rungs` that does not finish the job.
    fn climb<T>(&self, rungs: &mut &[Method], game: Compiled, job: Job<T>) -> Result<Searched<T>> {
        let compiled = Arc::new(game);
        while let [method, higher @ ..] = *rungs {
            let is_outpaced = *method == Method::Planes && self.reference_is_faster(&compiled);
            let method = if is_outpaced { Method::Reference } else { *method };
            match self.build(method, compiled.clone()).map(|model| self.run(method, model, job)) {
                None | Some(Searched { result: Err(Failure::GaveUp), .. }) => *rungs = higher,
                Some(searched) => return Ok(searched),
            }
        }
        Err(declined(Engine::Compiled, "the method that was asked for cannot run this game"))
    }

    fn reference_is_faster(&self, compiled: &Arc<Compiled>) -> bool {
        let Problem { stage, .. } = &compiled.problem;
        if self.engine != Engine::Auto || self.only.is_some() || stage.game.has_setup_to_choose() {
            return false;
        }
        let reference = || Reference::new(compiled.problem.clone());
        let planes = Wide::new(compiled.clone());
        let is_faster = outpaces(reference, &planes, stage.geometry.cells(), self.watch);
        if is_faster {
            self.note(|| format!("slower than the reference engine: {}", planes.method()));
        }
        is_faster
    }

    fn build(&self, method: Method, compiled: Arc<Compiled>) -> Option<Box<dyn Model>> {
        Some(match method {
            Method::Trial => Box::new(Wide::on_trial(compiled)),
            Method::Circuit | Method::PortableCircuit => {
                // If a limit stops the building, the next method stops at once, and says so.
                let system = System::new(&compiled, self.watch).ok()?;
                Box::new(Circuit::new(compiled, system, method == Method::PortableCircuit))
            }
            Method::Planes => Box::new(Wide::new(compiled)),
            Method::Reference => Box::new(Reference::new(compiled.problem.clone())),
        })
    }

    fn run<T>(&self, method: Method, model: Box<dyn Model>, job: Job<T>) -> Searched<T> {
        // A trial is brief, and worth a word only if it finishes.
        if method != Method::Trial {
            self.announce(&*model);
        }
        let result = job(&*model);
        if method == Method::Trial && !matches!(result, Err(Failure::GaveUp)) {
            self.announce(&*model);
        }
        Searched { result, model, method, is_narrowed: false }
    }

    fn announce(&self, model: &dyn Model) {
        self.note(|| format!("{} engine: {}", model.engine(), model.method()));
    }

    fn note(&self, text: impl FnOnce() -> String) {
        self.notes.inspect(|tell| tell(&text()));
    }
}
