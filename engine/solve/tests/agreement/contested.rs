//! Random games with rolls or two players: their values, and their seeded games, on every backend.

use std::panic::{AssertUnwindSafe, catch_unwind};

use gridwright_core::Board;
use gridwright_core::game::{Status, World};
use gridwright_core::reference::{Halt, Machine};
use gridwright_core::semantics::Dice;
use gridwright_search::values::{Objective, evaluate};
use gridwright_search::{Aim, Plan, Setup, Watch, finish};
use gridwright_solve::{aim_of, objective_of};

use crate::coverage::Coverage;
use crate::findings::{Backend, read, whole_plan};
use crate::games::Case;
use crate::{Runs, seeds, simulations, steppers};

const MOVES: u32 = 2;

/// Expectiminimax as it is defined, on the reference engine. `None` after a fault.
fn value(board: &Board, objective: Objective, world: &World, moves_left: u32) -> Option<f64> {
    let game = &*board.stage.game;
    let mut machine = Machine::new(&board.stage, world.clone());
    let (status, score) = (machine.status().ok()?, machine.score().ok()?.unwrap_or(0) as f64);
    let mut outcomes = Vec::new();
    if status == Status::Playing && moves_left > 0 {
        *machine.dice() = Dice::listing();
        let moves = board.move_space().unwrap();
        let tried = machine.try_moves(&moves, &mut |label, outcome, dice| match outcome {
            Ok(next) => {
                outcomes.push((label, dice.chance(), next.clone()));
                Ok(())
            }
            Err(Halt::Refused(_)) => Ok(()),
            Err(_) => Err(()),
        });
        tried.ok()?;
    }
    let moves = outcomes.chunk_by(|a, b| a.0 == b.0);
    let moves = moves.filter(|all| all.iter().any(|it| !it.2.same_state(game, world)));
    let worth = |(_, chance, next): &(u32, f64, World)| {
        Some(chance * value(board, objective, next, moves_left - 1)?)
    };
    let worths = moves.map(|all| all.iter().map(worth).sum()).collect::<Option<Vec<f64>>>()?;
    let best = worths.into_iter().reduce([f64::max, f64::min][game.mover(&world.counters)]);
    Some(best.unwrap_or(match (objective.aim, status) {
        _ if objective.must_win && status != Status::Won => f64::NEG_INFINITY,
        (Aim::MostScore, _) => score,
        (Aim::LeastScore, _) => -score,
        (_, Status::Won) => 1.0,
        (_, Status::Lost) if game.players.is_some() => -1.0,
        _ => 0.0,
    }))
}

fn compare(case: &Case, runs: &mut Runs) {
    let board = &read(&case.rules, &case.board);
    let game = &*board.stage.game;
    let mut count = |what: &str, times: u64| *runs.entry(what.into()).or_default() += times;
    let mut seeded = board.clone();
    seeded.stage.seed = case.seed;
    count("moves", steppers::compare(&seeded, case.seed));
    if game.is_simulation() {
        count(
            "turns on planes",
            simulations::compare_runs(&seeded, &Setup::new(), &mut Coverage::default()),
        );
    }
    let Some(aim) = aim_of(game).filter(|_| board.move_space().unwrap().size() < 40) else {
        return;
    };
    let objective = objective_of(game, aim);
    let worth = |objective| value(board, objective, &board.world(), MOVES);
    let sure = worth(objective).filter(|it| it.is_finite());
    let Some(expected) = sure.or_else(|| worth(objective.for_any_win())) else { return };
    let plan = Plan { max_moves: Some(MOVES), ..whole_plan(board) };
    let mut first = None;
    for backend in [Backend::Reference, Backend::Sparse, Backend::Planes, Backend::Circuit] {
        let is_apt =
            backend <= Backend::Sparse || !game.has_chance && board.stage.geometry.cells() <= 12;
        let Some(model) = is_apt.then(|| backend.on(board)).flatten() else { continue };
        let watch = Watch::unlimited();
        let found = finish(evaluate(&*model, &plan, &watch, objective, true)).unwrap();
        assert!(
            found.value.iter().all(|it| (it - expected).abs() < 1e-9),
            "{backend:?}: {:?}, not {expected}",
            found.value
        );
        let gist = (found.best, found.line, found.states);
        assert_eq!(&gist, first.get_or_insert(gist.clone()), "{backend:?}");
        count(&format!("{backend:?}"), 1);
    }
    count("fractions", (expected.fract() != 0.0).into());
}

#[test]
fn rolls_and_opponents_do_what_the_reference_engine_does() {
    let (mut runs, hundreds) = (Runs::new(), (seeds().end - seeds().start) / 100);
    let fails = |case: &Case| {
        catch_unwind(AssertUnwindSafe(|| compare(case, &mut runs)))
            .inspect_err(|_| eprintln!("{case}"))
            .is_err()
    };
    let seeds = 2 * seeds().start..2 * seeds().end;
    let failed = Vec::from_iter(seeds.map(Case::contested).filter(fails).map(|case| case.seed));
    assert!(failed.is_empty(), "the cases of these seeds failed: {failed:?}");
    println!("{runs:#?}");
    for (what, least) in
        [("moves", 1000), ("turns on planes", 50), ("Sparse", 50), ("Circuit", 4), ("fractions", 4)]
    {
        assert!(*runs.get(what).unwrap_or(&0) >= least * hundreds, "too few {what}: {runs:?}");
    }
}
