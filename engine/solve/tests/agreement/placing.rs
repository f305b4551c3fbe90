//! Random setups with open counts and fields: the sparse and the SAT engine against the reference.

use std::panic::{AssertUnwindSafe, catch_unwind};

use gridwright_core::Board;
use gridwright_search::{Ending, Finding, Optimal, Plan, Watch, Way, graph::StateGraph};
use gridwright_solve::{Cache, Engine, Strategy, aim_of};

use crate::findings::{read, whole_plan};
use crate::games::Case;
use crate::{Runs, seeds};

/// The reference engine gets so many states, and a case that needs more is left out.
const STATES: u64 = 3000;

type Outcome = Result<(Ending, Option<Way>, Option<i64>, Option<u64>), String>;

/// The error is the reason for declining.
fn solve(board: &Board, engine: Engine, plan: &Plan) -> Result<Outcome, String> {
    let watch = &Watch::new(if engine == Engine::Sat { 100_000 } else { STATES }, None, None, None);
    let strategy = Strategy { engine, watch, cache: &Cache::default() };
    let solved = strategy.solve(board, plan, aim_of(&board.stage.game).unwrap());
    let (result, _) = solved.map_err(|why| why.to_string())?;
    Ok(result.map(|it| (it.ending, it.best, it.score, it.cost)).map_err(|why| format!("{why:?}")))
}

#[test]
fn placements_are_solved_as_the_reference_engine_solves_them() {
    let (seeds, mut runs, mut failed) = (seeds(), Runs::new(), Vec::new());
    for case in (3 * seeds.start..3 * seeds.end).map(Case::placing) {
        if catch_unwind(AssertUnwindSafe(|| compare(&case, &mut runs))).is_err() {
            eprintln!("{case}");
            failed.push(case.seed);
        }
    }
    assert!(failed.is_empty(), "the cases of these seeds failed: {failed:?}");
    println!("{runs:#?}");
    // For each hundred seeds.
    let least = [("Solved", 60), ("Unsolvable", 15), ("a fault", 5), ("turns", 8), ("lists", 30)];
    for (way, least) in least {
        let least = least * ((seeds.end - seeds.start) / 100);
        assert!(*runs.get(way).unwrap_or(&0) >= least, "under {least} ran as {way}: {runs:?}");
    }
}

fn compare(case: &Case, runs: &mut Runs) {
    let mut count = |what: &str| *runs.entry(what.into()).or_default() += 1;
    let board = read(&case.rules, &case.board);
    let max_moves =
        (!case.seed.is_multiple_of(3) && !board.stage.game.turn.is_empty()).then_some(3);
    let plan = Plan { max_moves, ..whole_plan(&board) };
    let expected = solve(&board, Engine::Reference, &plan).unwrap();
    if matches!(expected, Ok((Ending::Stopped(_), ..))) {
        return count("too large");
    }
    assert_eq!(solve(&board, Engine::Compiled, &plan).unwrap(), expected, "on the sparse engine");
    match solve(&board, Engine::Sat, &plan) {
        Ok(found) => assert_eq!(found, expected, "on the SAT engine"),
        Err(why) if why.contains("a bug") => panic!("{why}"),
        Err(why) => return count(&why),
    }
    let Ok((ending, best, ..)) = expected else {
        return count(if expected.unwrap_err() == "NoSetup" { "no setup" } else { "a fault" });
    };
    count(&format!("{ending:?}"));
    let Some(best) = best else { return };
    let any = solve(&board, Engine::Sat, &Plan { finding: Finding::Any, ..plan.clone() });
    assert_eq!(any.unwrap().unwrap().0, Ending::Found);
    if !best.moves.is_empty() {
        count("turns");
    } else if let Some(length) = compare_lists(&board, &plan) {
        count(if length > 1 { "lists" } else { "unique" });
    }
}

/// The first few best solutions are those of the state graph. It tells how many there were.
fn compare_lists(board: &Board, plan: &Plan) -> Option<usize> {
    const MOST: usize = 5;
    let (watch, cache) = (&Watch::new(10 * STATES, None, None, None), &Cache::default());
    let aim = aim_of(&board.stage.game)?;
    let listed =
        Strategy { engine: Engine::Sat, watch, cache }.best_ways(board, (plan, aim), MOST, true);
    let listed = listed.unwrap()?.unwrap();
    let plan = Plan { max_moves: Some(0), ..plan.clone() };
    let map =
        Strategy { engine: Engine::Reference, watch, cache }.map(board, &plan).unwrap().result;
    let graph = StateGraph::new(map.ok().filter(|it| it.tally.limit.is_none())?, Some(aim), false);
    let expected = Vec::from_iter(Optimal::new(&graph, 0, watch).unwrap().ways().take(MOST));
    assert_eq!(listed, expected, "as a list");
    Some(listed.len())
}
