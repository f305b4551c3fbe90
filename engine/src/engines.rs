//! Chooses the engine for a job.

use std::sync::Arc;

use crate::api::{Board, Options};
use crate::error::{Error, Result};
use crate::game::World;
use crate::reference::Reference;
use crate::search::{Answer, Failure, Space, Watch};

/// An engine that searches or simulates. They all give the same answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// The fastest that applies.
    #[default]
    Auto,
    /// The plain evaluator, which runs every game.
    Reference,
    /// The rules, compiled to bit operations for one board.
    Compiled,
    /// A solver written by hand for one game.
    Native,
}

impl std::fmt::Display for Engine {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(["auto", "reference", "compiled", "native"][*self as usize])
    }
}

/// A space whose keys can be turned back into boards.
pub(crate) trait Model: Space {
    fn engine(&self) -> Engine;

    fn world(&self, key: &[u32]) -> World;
}

fn declined(engine: Engine, why: &str) -> Error {
    Error::request(format!("the {engine} engine does not apply: {why}"))
        .help("`--engine auto` takes the fastest that does")
}

/// A native solver's answer, if one applies and may be used.
pub(crate) fn solve_natively(
    board: &Board,
    options: &Options,
    fixed_setup: bool,
    watch: &Watch,
) -> Result<Option<Answer>> {
    let answer = match board.native {
        _ if !matches!(options.engine, Engine::Auto | Engine::Native) => return Ok(None),
        Some(_) if fixed_setup => Err("it tries every setup"),
        Some(native) => {
            native.solve(&board.stage, &board.sheet.entries, board.move_bound(options), watch)
        }
        None => Err("no native solver implements these rules"),
    };
    match answer {
        Err(why) if options.engine == Engine::Native => Err(declined(Engine::Native, why)),
        answer => Ok(answer.ok()),
    }
}

type Searched<T> = Result<T, Failure>;

/// Does `job` on the engine that `options` ask for.
pub(crate) fn search<T>(
    board: &Board,
    options: &Options,
    watch: &Watch,
    job: impl Fn(&dyn Space, &Watch) -> Searched<T>,
) -> Result<(Searched<T>, Box<dyn Model>)> {
    match options.engine {
        Engine::Native => return Err(declined(Engine::Native, "native solvers only solve")),
        Engine::Compiled => return Err(declined(Engine::Compiled, "this build has none")),
        Engine::Auto | Engine::Reference => {}
    }
    let model = Reference::new(Arc::new(board.stage.clone()), board.move_space()?, board.world());
    Ok((job(&model, watch), Box::new(model)))
}

/// Runs a simulation for as many of `turns` as a faster engine will. The reference engine does the
/// rest: all of them, or just the one that faults.
pub(crate) fn simulate(
    _position: &mut crate::Position,
    _turns: u32,
    options: &Options,
    _watch: &Watch,
) -> Result<()> {
    match options.engine {
        Engine::Native => Err(declined(Engine::Native, "native solvers only solve")),
        Engine::Compiled => Err(declined(Engine::Compiled, "this build has none")),
        Engine::Auto | Engine::Reference => Ok(()),
    }
}
