//! Holds each way of running a compiled program to the reference engine, on random games.
//!
//! `GRIDWRIGHT_SEEDS=0..5000` runs more cases, and a range of one seed repeats a failure. Seeds
//! from 100,000 on give larger games, which are slower to compile.

mod cheapest;
mod coverage;
mod families;
mod findings;
mod formulas;
mod games;
mod large;
mod probes;
mod simulations;
mod solvers;
mod steppers;
mod steps;
mod worked_example;

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use coverage::Coverage;
use findings::{Findings, Means, read, whole_plan};
use games::Case;
use gridwright_core::Board;
use gridwright_search::{Failure, Plan, Tally, Watch};
use gridwright_solve::{Compiled, Picking, Problem};

const SEEDS: Range<u64> = 0..400;
/// A search goes about as deep as this many states allow.
const STATES: u64 = 60;
/// Circuits take most of the time, so a game gets one only up to this many operations times cells.
const MAX_GATES: usize = 20_000;

/// How many games each method really ran, by what was asked for.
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
    for case in seeds
        .clone()
        .map(Case::new)
        .chain(seeds.clone().step_by(4).map(Case::roomy))
        .chain(probes::all())
    {
        if catch_unwind(AssertUnwindSafe(|| compare(&case, &mut coverage, &mut runs))).is_err() {
            eprintln!("{case}");
            failed.push(case.seed);
        }
    }
    assert!(failed.is_empty(), "the cases of these seeds failed: {failed:?}");
    println!("{runs:#?}");
    if seeds.end - seeds.start >= SEEDS.end {
        let least = [
            ("Only(Sparse): Sparse", 500),
            ("Only(Planes): Planes", 350),
            ("Only(Circuit): Circuit", 250),
            ("Only(PortableCircuit): PortableCircuit", 250),
            ("Eagerly: Circuit", 100),
            ("Eagerly: narrowed", 20),
            ("Families: heirs", 500),
            ("Symbolic: Solved", 50),
            ("Symbolic: Unsolvable", 100),
            ("Symbolic: NoneWithinMoves", 10),
            ("Symbolic: declined a fault", 40),
            ("Estimate: breached", 5),
            ("Steppers: moves", 2000),
        ];
        for (way, least) in least {
            assert!(runs.get(way) >= Some(&least), "under {least} games ran as {way}: {runs:?}");
        }
        let missing = coverage.missing();
        assert!(missing.is_empty(), "these never took effect: {missing:?}");
    }
}

fn compare(case: &Case, coverage: &mut Coverage, runs: &mut Runs) {
    let board = read(&case.rules, &case.board);
    let problem = Problem::new(&board).unwrap();
    let program =
        (!case.is_roomy).then(|| Compiled::new(problem, &Watch::unlimited()).ok()).flatten();
    let most = MAX_GATES * if case.is_large() { 20 } else { 1 };
    let gates = program.map(|it| it.size() * board.stage.geometry.cells());
    let mut means = vec![Means::SPARSE];
    means.extend(match gates {
        None => vec![Means::TIMED],
        Some(gates) if gates <= most / 4 => {
            vec![Means::PLANES, Means::EAGER, Means::CIRCUIT, Means::PORTABLE]
        }
        Some(gates) if gates <= most => {
            vec![Means::PLANES, [Means::CIRCUIT, Means::PORTABLE][(case.seed / 2 % 2) as usize]]
        }
        Some(_) => vec![Means::PLANES],
    });
    let plans = plans(&board, case.seed.is_multiple_of(2));
    let expected = Findings::of(&board, Means::Reference, &plans, &[1]).unwrap();
    for means in means {
        let Means::Compiled(picking) = means else { continue };
        let mut count =
            |what: String| *runs.entry(format!("{picking:?}: {what}")).or_default() += 1;
        let threads = if matches!(picking, Picking::Only(_)) { &[1, 3][..] } else { &[3] };
        let Some(found) = Findings::of(&board, means, &plans, threads) else {
            count("declined".into());
            continue;
        };
        count(format!("{:?}", found[0].method));
        if found[0].is_narrowed {
            count("narrowed".into());
        }
        for (found, expected) in found.iter().zip(expected.iter().cycle()) {
            found.assert_same(expected, &board, means);
        }
    }
    expected
        .iter()
        .zip(&plans)
        .for_each(|(findings, plan)| cheapest::check(&board, findings, plan));
    for plan in &plans {
        solvers::compare(case, plan, gates.is_some_and(|it| it <= most), runs);
    }
    if gates.is_some_and(|it| it <= most / 4) {
        families::compare(case, runs);
    }
    *runs.entry("Steppers: moves".into()).or_default() += steppers::compare(&board, case.seed);
    expected.iter().for_each(|findings| findings.cover(&board, coverage));
    if let (true, Ok(map)) = (board.stage.game.is_simulation(), &expected[plans.len() - 1].map) {
        simulations::compare(&board, &map.setups[0], coverage);
    }
}

/// A search of few states. If it meets a fault, another stops short of that.
fn plans(board: &Board, past_goal: bool) -> Vec<Plan> {
    let whole = Plan { past_goal, ..whole_plan(board) };
    let within = |moves: usize| Plan { max_moves: Some(moves as u32), ..whole.clone() };
    let watch = Watch::new(STATES, None, None, None);
    let count = Means::Reference
        .search(board, &watch, &|space, watch| gridwright_search::count(space, &whole, watch));
    match count.unwrap().result {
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
