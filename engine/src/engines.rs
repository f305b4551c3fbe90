//! Chooses the engine for a job.

use std::sync::Arc;

use crate::api::{Board, Options, Position, Rules};
use crate::compiled::{Circuit, Compiled, Wide};
use crate::error::{Error, Result, plural};
use crate::game::{Stage, Status, Type, World};
use crate::reference::Reference;
use crate::search::{Answer, Failure, Limit, Space, Watch};

/// An engine that searches or simulates. They all give the same answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// A native solver if one applies, or else the compiled engine, or else the reference engine.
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

/// How the compiled engine runs its program. Only tests choose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(not(test), allow(dead_code))]
pub(crate) enum Backend {
    #[default]
    Auto,
    Wide,
    Circuit,
    PortableCircuit,
}

/// A space whose keys can be turned back into boards.
pub(crate) trait Model: Space {
    fn engine(&self) -> Engine;

    /// How it works, in a few words.
    fn method(&self) -> String;

    fn world(&self, key: &[u32]) -> World;
}

fn declined(engine: Engine, why: &str) -> Error {
    Error::request(format!("the {engine} engine does not apply: {why}"))
        .help("`--engine auto` takes one that does")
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
        answer => {
            options.note(|| {
                answer.as_ref().map_or_else(
                    |why| format!("not the native engine: {why}"),
                    |_| "native engine".into(),
                )
            });
            Ok(answer.ok())
        }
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
    let may_narrow = options.engine != Engine::Reference && options.backend == Backend::Auto;
    if let Some(stage) = may_narrow.then(|| narrowed(board)).flatten()
        && let Ok(searched @ (Ok(_), _)) = search_on(stage, board, options, watch, &job)
    {
        return Ok(searched);
    }
    search_on(board.stage.clone(), board, options, watch, &job)
}

/// The board's stage, with fields that are declared far wider than its values cut down to those and
/// some room to grow. Every digit costs a plane. A value that outgrows the room is a fault, after
/// which the search is done again as declared.
fn narrowed(board: &Board) -> Option<Stage> {
    const ROOM: u32 = 3;
    const WIDE: i64 = 1 << 16;
    let mut stage =
        board.stage.fields.iter().any(|it| it.max > WIDE).then(|| board.stage.clone())?;
    let mut changed = false;
    for (field, values) in board.world().fields.iter().enumerate() {
        let bounds = &mut stage.fields[field];
        let digits = values.iter().fold(bounds.start.max(1), |most, &it| most.max(it)).ilog2() + 1;
        let is_number = stage.game.fields[field].ty == Type::Number;
        if is_number && bounds.max > WIDE && 2 * (digits + ROOM) <= bounds.max.ilog2() {
            (bounds.max, changed) = ((1 << (digits + ROOM)) - 1, true);
        }
    }
    changed.then_some(stage)
}

fn search_on<T>(
    stage: Stage,
    board: &Board,
    options: &Options,
    watch: &Watch,
    job: &impl Fn(&dyn Space, &Watch) -> Searched<T>,
) -> Result<(Searched<T>, Box<dyn Model>)> {
    let stage = Arc::new(stage);
    let moves = board.move_space()?;
    let finish = |model: Box<dyn Model>| {
        options.note(|| format!("{} engine: {}", model.engine(), model.method()));
        Ok((job(&*model, watch), model))
    };
    let Some(compiled) =
        compile(options, || Compiled::new(stage.clone(), moves.clone(), board.world()))?
    else {
        return finish(Box::new(Reference::new(stage, moves, board.world())));
    };
    let has_setup = stage.game.placed().next().is_some();
    if options.backend == Backend::Wide
        || options.backend == Backend::Auto && stage.game.is_simulation() && !has_setup
    {
        return finish(Box::new(Wide::new(compiled, isize::MAX)));
    }
    if options.backend == Backend::Auto && !has_setup {
        // A search that ends in a fraction of the time that a circuit takes to build needs none.
        let trial = Wide::new(compiled.clone(), compiled.unrolling_effort() / 8);
        let result = job(&trial, watch);
        if !trial.is_out_of_fuel() {
            options.note(|| format!("compiled engine: {}", trial.method()));
            return Ok((result, Box::new(trial)));
        }
    }
    // If a limit stopped the building, the search stops at once, and says so.
    match Circuit::new(compiled.clone(), watch, options.backend == Backend::PortableCircuit) {
        Ok(circuit) => finish(Box::new(circuit)),
        Err(_) if options.backend == Backend::Auto => {
            finish(Box::new(Wide::new(compiled, isize::MAX)))
        }
        Err(_) => Err(declined(Engine::Compiled, "the circuit would be too large")),
    }
}

/// The compiled game, or `None` where the reference engine is to run it.
fn compile(
    options: &Options,
    build: impl FnOnce() -> Result<Compiled, String>,
) -> Result<Option<Arc<Compiled>>> {
    match options.engine {
        Engine::Native => Err(declined(Engine::Native, "native solvers only solve")),
        Engine::Reference => Ok(None),
        Engine::Compiled => {
            build().map(|it| Some(it.into())).map_err(|why| declined(Engine::Compiled, &why))
        }
        Engine::Auto => Ok(build()
            .inspect_err(|why| options.note(|| format!("the compiler declines: {why}")))
            .ok()
            .map(Arc::new)),
    }
}

/// Runs a simulation for as many of `turns` as a faster engine will. The reference engine does the
/// rest: all of them, or from the one that fails.
pub(crate) fn simulate(
    position: &mut Position,
    turns: u32,
    options: &Options,
    watch: &Watch,
) -> Result<()> {
    let build = || {
        Compiled::new(
            position.stage.clone(),
            (*position.move_space).clone(),
            position.world.clone(),
        )
    };
    let Some(compiled) = compile(options, build)?.filter(|_| position.status == Status::Playing)
    else {
        return Ok(());
    };
    let wide = Wide::new(compiled, isize::MAX);
    options.note(|| format!("compiled engine: {}", wide.method()));
    let stopped = |(limit, played): (Limit, u32)| {
        position.explain(limit.into(), &format!("turn {}", played + 1), None)
    };
    (position.world, position.status, position.played) =
        wide.simulate(&position.world, turns, watch).map_err(stopped)?;
    Ok(())
}

/// Which engine will run a game, and why. The compiler needs a board to be sure.
pub(crate) fn describe(rules: &Rules, board: Option<&Board>) -> String {
    let compiled = match board.map(Board::compile) {
        Some(Err(why)) => format!("the reference engine, as the compiler declines it: {why}"),
        Some(Ok(compiled)) => format!(
            "the compiled engine, as {} on bit planes",
            plural(compiled.size(), "operation")
        ),
        None => "the compiled engine, on any board that the compiler accepts".into(),
    };
    match rules.native {
        Some(_) => format!(
            "is solved by the native engine, which implements these very rules, and otherwise runs on {compiled}"
        ),
        None => format!("runs on {compiled}; no native solver implements these rules"),
    }
}

impl Board {
    /// The error says why the compiler declines.
    pub(crate) fn compile(&self) -> Result<Compiled, String> {
        Compiled::new(
            Arc::new(self.stage.clone()),
            self.move_space().map_err(|why| why.to_string())?,
            self.world(),
        )
    }
}
