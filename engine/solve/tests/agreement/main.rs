//! Holds each way of running a compiled program to the reference engine, on random games.
//!
//! `GRIDWRIGHT_SEEDS=0..5000` runs more cases, and a range of one seed repeats a failure. Seeds
//! from 100,000 on give larger games, which are slower to compile.

mod backends;
mod cheapest;
mod contested;
mod coverage;
mod features;
mod findings;
mod formulas;
mod games;
mod large;
mod patterns;
mod placing;
mod probes;
mod shared_circuits;
mod simulations;
mod solvers;
mod steppers;
mod steps;
mod worked_example;

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use coverage::Coverage;
use findings::{Backend, Findings, hurried_watch, read, whole_plan};
use games::Case;
use gridwright_core::Board;
use gridwright_search::{Failure, Plan, Tally, Watch, finish};
use gridwright_solve::compiled::Compiled;
use gridwright_solve::{Cache, Problem};

const SEEDS: Range<u64> = 0..100;
/// So many seeds use every feature of the language. `.ci/run` takes the time for them.
const THOROUGH: u64 = 400;
/// A search goes about as deep as this many states allow.
const STATES: u64 = 60;
/// Circuits take most of the time, so a game gets one only up to this many operations times cells.
const MAX_GATES: usize = 20_000;

/// How many games each method really ran, by what was asked for.
type Runs = BTreeMap<String, u64>;

fn seeds() -> Range<u64> {
    std::env::var("GRIDWRIGHT_SEEDS").map_or(SEEDS, |range| {
        let (first, end) = range.split_once("..").expect("a range such as 0..1000");
        first.parse().unwrap()..end.parse().unwrap()
    })
}

#[test]
fn compiled_games_do_what_the_reference_engine_does() {
    let seeds = seeds();
    let mut coverage = Coverage::default();
    let mut runs = Runs::new();
    let mut failed = Vec::new();
    for case in seeds
        .clone()
        .map(Case::new)
        .chain(seeds.clone().step_by(4).map(Case::roomy))
        .chain(seeds.clone().step_by(3).map(Case::rich))
        .chain(probes::all())
    {
        if catch_unwind(AssertUnwindSafe(|| compare(&case, &mut coverage, &mut runs))).is_err() {
            eprintln!("{case}");
            failed.push(case.seed);
        }
    }
    assert!(failed.is_empty(), "the cases of these seeds failed: {failed:?}");
    println!("{runs:#?}");
    // For each hundred seeds.
    let least = [
        ("Sparse", 110),
        ("Planes", 75),
        ("Circuit", 50),
        ("PortableCircuit", 50),
        ("Scheduled: Sparse", 100),
        ("Shared circuit: boards", 100),
        ("Symbolic: Solved", 8),
        ("Symbolic: Unsolvable", 18),
        ("Symbolic: NoneWithinMoves", 1),
        ("Symbolic: declined a fault", 6),
        ("Estimate: breached", 1),
        ("Estimate: on a circuit", 10),
        ("Finders: found", 5),
        ("Simulations: solved", 20),
        ("Steppers: moves", 400),
    ];
    for (way, least) in least {
        let least = least * ((seeds.end - seeds.start) / 100);
        assert!(*runs.get(way).unwrap_or(&0) >= least, "under {least} ran as {way}: {runs:?}");
    }
    if seeds.end - seeds.start >= THOROUGH {
        let missing = coverage.missing();
        assert!(missing.is_empty(), "these never took effect: {missing:?}");
    }
}

/// The rich games alone, for a long run on them.
#[test]
#[ignore = "the main comparison has some"]
fn rich_games_do_what_the_reference_engine_does() {
    let (mut coverage, mut runs) = (Coverage::default(), Runs::new());
    let fails = |case: &Case| {
        catch_unwind(AssertUnwindSafe(|| compare(case, &mut coverage, &mut runs)))
            .inspect_err(|_| eprintln!("{case}"))
            .is_err()
    };
    let failed = Vec::from_iter(seeds().map(Case::rich).filter(fails).map(|case| case.seed));
    assert!(failed.is_empty(), "the cases of these seeds failed: {failed:?}");
    println!("{runs:#?}");
}

fn compare(case: &Case, coverage: &mut Coverage, runs: &mut Runs) {
    let board = read(&case.rules, &case.board);
    let problem = Problem::new(&board).unwrap();
    let program =
        (!case.is_roomy).then(|| Compiled::new(problem, &Watch::unlimited()).ok()).flatten();
    let most = MAX_GATES * if case.is_large() { 20 } else { 1 };
    let gates = program.map(|it| it.size() * board.stage.geometry.cells());
    let circuits = [Backend::Circuit, Backend::PortableCircuit];
    let mut backends = vec![Backend::Sparse];
    backends.extend(gates.map(|_| Backend::Planes));
    backends.extend(match gates {
        Some(gates) if gates <= most / 4 => &circuits[..],
        Some(gates) if gates <= most => &circuits[(case.seed / 2 % 2) as usize..][..1],
        _ => &[],
    });
    let plans = plans(&board, case.seed.is_multiple_of(2));
    let reference = Backend::Reference.on(&board).unwrap();
    let expected = Vec::from_iter(plans.iter().map(|plan| Findings::of(&board, &*reference, plan)));
    for backend in backends {
        let Some(model) = backend.on(&board) else { continue };
        *runs.entry(format!("{backend:?}")).or_default() += 1;
        for (plan, expected) in plans.iter().zip(&expected) {
            for threads in [1, 3] {
                let plan = Plan { threads, ..plan.clone() };
                Findings::of(&board, &*model, &plan).assert_same(expected, &board);
            }
        }
    }
    // A hurried clock would have large circuits built for nothing.
    let tick = Duration::from_micros(if gates.is_some_and(|it| it <= most) { 20_000 } else { 20 });
    let watch = || hurried_watch(u64::MAX, case.seed, tick);
    if let Some(found) = Findings::scheduled(&board, &plans[0], &Cache::default(), watch) {
        *runs.entry(format!("Scheduled: {:?}", found.backend())).or_default() += 1;
        found.assert_same(&expected[0], &board);
    }
    expected
        .iter()
        .zip(&plans)
        .for_each(|(findings, plan)| cheapest::check(&board, findings, plan));
    for plan in &plans {
        solvers::compare(case, plan, gates.is_some_and(|it| it <= most), runs);
    }
    if gates.is_some_and(|it| it <= most / 4) {
        shared_circuits::compare(case, runs);
    }
    *runs.entry("Steppers: moves".into()).or_default() += steppers::compare(&board, case.seed);
    expected.iter().for_each(|findings| findings.cover(&board, coverage));
    if let (true, Ok(map)) = (board.stage.game.is_simulation(), &expected[plans.len() - 1].map) {
        *runs.entry("Simulations: solved".into()).or_default() +=
            simulations::compare(&board, &map.setups[0], coverage);
    }
}

/// A search of few states. If it meets a fault, another stops short of that.
fn plans(board: &Board, past_goal: bool) -> Vec<Plan> {
    let whole = Plan { past_goal, ..whole_plan(board) };
    let within = |moves: usize| Plan { max_moves: Some(moves as u32), ..whole.clone() };
    let watch = Watch::new(STATES, None, None, None);
    match finish(gridwright_search::count(&*Backend::Reference.on(board).unwrap(), &whole, &watch))
    {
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
