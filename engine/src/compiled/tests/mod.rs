//! Holds each way of running a compiled program to the reference engine, on random games.
//!
//! `GRIDWRIGHT_SEEDS=0..5000` runs more cases, and a range of one seed repeats a failure. Seeds
//! from 100,000 on give larger games, which are slower to compile.

mod coverage;
mod formulas;
mod games;
mod large;
mod probes;
mod steps;

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use coverage::{Coverage, SAMPLE, variant};
use games::Case;

use crate::api::{Board, Context, Options, Rules};
use crate::engines::{self, Backend, Engine, Model};
use crate::error::ErrorKind;
use crate::game::{Status, World};
use crate::search::{self, Answer, Ending, Failure, Map, Plan, Space, Tally, Watch};

const SEEDS: Range<u64> = 0..300;
/// A search goes about as deep as this many states allow.
const STATES: u64 = 60;
const TURNS: u32 = 12;
const BACKENDS: [Backend; 4] =
    [Backend::Wide, Backend::Auto, Backend::Circuit, Backend::PortableCircuit];
/// Circuits take most of the time, so a game gets one only up to this many operations times cells.
const MAX_GATES: usize = 20_000;

/// How many games each back end really ran, and on what.
type Runs = BTreeMap<String, u64>;

#[test]
fn compiled_games_do_what_the_reference_engine_does() {
    let seeds = std::env::var("GRIDWRIGHT_SEEDS").map_or(SEEDS, |range| {
        let (first, end) = range.split_once("..").expect("a range such as 0..1000");
        first.parse().unwrap()..end.parse().unwrap()
    });
    let mut coverage = Coverage::default();
    let mut runs = Runs::new();
    let mut failed = Vec::new();
    for case in seeds.clone().map(Case::new).chain(probes::all()) {
        if catch_unwind(AssertUnwindSafe(|| compare(&case, &mut coverage, &mut runs))).is_err() {
            eprintln!("{case}");
            failed.push(case.seed);
        }
    }
    assert!(failed.is_empty(), "the cases of these seeds failed: {failed:?}");
    println!("{runs:#?}");
    if seeds.end - seeds.start >= SEEDS.end {
        let least = [
            ("Wide on planes", 350),
            ("Circuit on gates", 200),
            ("PortableCircuit on gates", 200),
            ("Auto on planes", 100),
            ("Auto on gates", 50),
        ];
        for (way, least) in least {
            assert!(runs.get(way) >= Some(&least), "under {least} games ran as {way}: {runs:?}");
        }
        let missing = coverage.missing();
        assert!(missing.is_empty(), "these never took effect: {missing:?}");
    }
}

fn compare(case: &Case, coverage: &mut Coverage, runs: &mut Runs) {
    let rules = Rules::parse("random.ron", &case.rules).unwrap_or_else(|why| panic!("{why}"));
    let board = rules.board(&case.board).unwrap_or_else(|why| panic!("{why}"));
    let Ok(program) = board.compile() else { return };
    let most = MAX_GATES * if case.is_large() { 20 } else { 1 };
    let backends = match program.size() * board.stage.geometry.cells() {
        gates if gates <= most / 4 => &BACKENDS[..],
        gates if gates <= most => &[Backend::Wide, BACKENDS[2 + (case.seed / 2 % 2) as usize]],
        _ => &[Backend::Wide],
    };
    let reference = Options::new().engine(Engine::Reference);
    let plans = plans(&board, &reference, case.seed.is_multiple_of(2));
    let expected = Findings::of(&board, &reference, &plans, &[1]).unwrap();
    for &backend in backends {
        let threads = if backend == Backend::Auto { &[3][..] } else { &[1, 3] };
        let Some(found) = Findings::of(&board, &forcing(backend), &plans, threads) else {
            *runs.entry(format!("{backend:?} declined")).or_default() += 1;
            continue;
        };
        *runs.entry(format!("{backend:?} on {}", found[0].ran_on)).or_default() += 1;
        for (found, expected) in found.iter().zip(expected.iter().cycle()) {
            found.assert_same(expected, &board, backend);
        }
    }
    expected.iter().for_each(|findings| findings.cover(&board, coverage));
    if let (true, Ok(map)) = (board.stage.game.is_simulation(), &expected[plans.len() - 1].map) {
        compare_simulations(&board, map, &forcing(Backend::Auto), coverage);
    }
}

fn forcing(backend: Backend) -> Options {
    let mut options = Options::new().engine(Engine::Compiled);
    options.backend = backend;
    options
}

/// A search of few states. If it meets a fault, another stops short of that.
fn plans(board: &Board, reference: &Options, past_goal: bool) -> Vec<Plan> {
    let whole = Plan { threads: 1, past_goal, ..board.exploring(reference).unwrap() };
    let within = |moves: usize| Plan { max_moves: Some(moves as u32), ..whole.clone() };
    let watch = reference.clone().max_states(STATES).watch();
    let count = engines::search(board, reference, &watch, |space, watch| {
        search::count(space, &whole, watch)
    });
    match count.unwrap().0 {
        Ok(Tally { depths, limit: Some(_), .. }) => {
            vec![within(depths.len().saturating_sub(2).max(1))]
        }
        Err(Failure::Fault(way)) if !way.moves.is_empty() => {
            vec![within(way.moves.len()), within(way.moves.len() - 1)]
        }
        Err(_) => vec![within(1)],
        Ok(_) => vec![whole],
    }
}

/// All that an engine says of a board under one plan. A failure is the text of its error.
struct Findings {
    answer: Option<Result<Answer, String>>,
    tally: Result<Tally, String>,
    map: Result<Map, String>,
    worlds: Vec<World>,
    /// What made the map.
    ran_on: &'static str,
}

type Job<'a, T> = &'a dyn Fn(&dyn Space, &Watch) -> Result<T, Failure>;

/// Does jobs on one model where the engine is forced, and else as users' jobs are done.
struct Runner<'a> {
    board: &'a Board,
    options: &'a Options,
    model: Box<dyn Model>,
}

impl Runner<'_> {
    fn run<T>(&mut self, job: Job<T>) -> Result<T, String> {
        let Self { board, options, .. } = *self;
        let watch = &Watch::unlimited();
        let result = if options.backend == Backend::Auto {
            let (result, model) = engines::search(board, options, watch, job).unwrap();
            self.model = model;
            result
        } else {
            job(&*self.model, watch)
        };
        result.map_err(|failure| {
            let way = format!("{failure:?}");
            let is_fault = matches!(failure, Failure::Fault(_));
            let error = board.explain(failure, watch);
            assert!(!is_fault || error.kind() == ErrorKind::Fault, "{options:?}: {way}: {error}");
            format!("{way}: {error}")
        })
    }

    fn findings(&mut self, plan: &Plan) -> Findings {
        let solving = Plan { past_goal: false, ..plan.clone() };
        let aim = self.board.aim();
        let answer =
            aim.map(|aim| self.run(&|space, watch| search::solve(space, &solving, watch, aim)));
        let tally = self.run(&|space, watch| search::count(space, plan, watch));
        let map = self.run(&|space, watch| search::map(space, plan, watch));
        let keys = map.iter().flat_map(|map| map.keys.chunks(self.model.width()));
        let worlds = keys.map(|key| self.model.world(key)).collect();
        let ran_on = if self.model.method().contains("gates") { "gates" } else { "planes" };
        Findings { answer, tally, map, worlds, ran_on }
    }
}

impl Findings {
    /// For each number of threads, for each plan. `None` if the engine declines.
    fn of(
        board: &Board,
        options: &Options,
        plans: &[Plan],
        threads: &[usize],
    ) -> Option<Vec<Self>> {
        let (_, model) =
            engines::search(board, options, &Watch::unlimited(), |_, _| Ok(())).ok()?;
        let mut runner = Runner { board, options, model };
        let plans = threads
            .iter()
            .flat_map(|&threads| plans.iter().map(move |plan| Plan { threads, ..plan.clone() }));
        Some(plans.map(|plan| runner.findings(&plan)).collect())
    }

    fn assert_same(&self, expected: &Self, board: &Board, backend: Backend) {
        macro_rules! same {
            ($what:literal, |$it:ident| $part:expr) => {
                let [found, expected] = [self, expected].map(|$it| $part);
                assert_eq!(
                    found, expected,
                    "the {} of {backend:?} and of the reference engine",
                    $what
                );
            };
        }
        for (state, (found, expected)) in self.worlds.iter().zip(&expected.worlds).enumerate() {
            let same = found.same_state(&board.stage.game, expected);
            assert!(same, "state {state} of {backend:?} is\n{found:?}, and not\n{expected:?}");
        }
        same!("starts", |it| it.map.as_ref().map(|map| &map.setups));
        same!("successors", |it| it.map.as_ref().map(|map| &map.edges));
        same!("verdicts", |it| it.map.as_ref().map(|map| (&map.statuses, &map.scores)));
        same!("counts", |it| it.tally.as_ref().map(|tally| (&tally.depths, tally.complete)));
        same!("solutions", |it| it
            .answer
            .as_ref()
            .map(|it| it.as_ref().map(|it| (it.ending, &it.best))));
    }

    fn cover(&self, board: &Board, coverage: &mut Coverage) {
        match &self.answer {
            Some(Ok(Answer { ending: Ending::Solved, best: Some(best), .. }))
                if !best.moves.is_empty() =>
            {
                coverage.add(if best.score.is_some() { "Solved with a score" } else { "Solved" })
            }
            Some(Ok(Answer { ending, best: None, .. })) => coverage.add(variant(ending)),
            _ => {}
        }
        match &self.map {
            Err(fault) => coverage.add_fault(fault),
            Ok(map) => {
                coverage.add_setup(board, &map.setups[0]);
                let mut sources: Vec<_> = map.edges.iter().map(|edge| edge[0] as usize).collect();
                sources.dedup();
                let sample = sources.iter().take(SAMPLE).map(|&state| self.worlds[state].clone());
                coverage.add_moves(board, &sample.collect::<Vec<_>>());
            }
        }
    }
}

/// The compiled engine plays every turn that the reference engine can, and ends in the same state.
fn compare_simulations(board: &Board, map: &Map, compiled: &Options, coverage: &mut Coverage) {
    let watch = &Watch::unlimited();
    let mut expected = board.set_up(&map.setups[0], Context { watch, log: None }).unwrap();
    let mut found = expected.clone();
    engines::simulate(&mut found, TURNS, compiled, watch).unwrap();
    while expected.played < TURNS
        && expected.status == Status::Playing
        && expected.apply("").is_ok()
    {}
    // A turn whose score faults is left to the reference engine, for which it is no fault.
    if expected.score().is_ok() {
        assert_eq!((found.played, found.status), (expected.played, expected.status));
        assert!(
            found.world.same_state(&board.stage.game, &expected.world),
            "the simulations differ"
        );
    }
    if found.played > 1 {
        coverage.add("simulation");
    }
}
