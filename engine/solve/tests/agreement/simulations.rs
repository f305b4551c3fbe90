//! Simulations, which are run and solved without a search.

use gridwright_core::Board;
use gridwright_core::game::{Status, World};
use gridwright_core::reference::Machine;
use gridwright_search::{self as search, Answer, Ending, Failure, Plan, Setup, Watch, Way};
use gridwright_solve::{Problem, aim_of};

use crate::coverage::Coverage;
use crate::findings::{Means, read, whole_plan};

const TURNS: u32 = 12;
const MEANS: [Means; 3] = [Means::SPARSE, Means::PLANES, Means::EAGER];

pub fn compare(board: &Board, setup: &Setup, coverage: &mut Coverage) {
    compare_runs(board, setup, coverage);
    if setup.is_empty() {
        for (max_moves, max_states) in [(Some(TURNS), 99), (Some(2), 99), (None, 5)] {
            compare_solutions(board, max_moves, max_states);
        }
    }
}

/// The compiled engine plays every turn that the reference engine can, and ends in the same state.
fn compare_runs(board: &Board, setup: &Setup, coverage: &mut Coverage) {
    let mut machine = Machine::new(&board.stage, board.world());
    machine.set_up(setup).unwrap();
    let mut status = machine.status().unwrap();
    let problem = Problem { start: machine.into_world().into(), ..Problem::new(board).unwrap() };
    if status != Status::Playing || problem.flaw().is_some() {
        return;
    }
    let (mut world, mut played, mut is_scored) = (World::clone(&problem.start), 0, true);
    while played < TURNS && status == Status::Playing {
        let mut machine = Machine::new(&board.stage, world.clone());
        let Ok(next) = machine.play(&problem.moves.decode(0)).and_then(|()| machine.status())
        else {
            break;
        };
        is_scored &= machine.score().is_ok();
        (status, world, played) = (next, machine.into_world(), played + 1);
    }
    // Planes leave a turn whose score faults to the reference engine, for which it is no fault.
    for means in &MEANS[..if is_scored { MEANS.len() } else { 1 }] {
        let found =
            means.with(&Watch::unlimited(), |it| it.simulate(&problem, 0..TURNS)).unwrap().unwrap();
        assert_eq!((found.played, found.status), (played, status), "{means:?}");
        assert!(found.world.same_state(&board.stage.game, &world), "the run of {means:?} differs");
    }
    compare_replays(board, &Way { setup: setup.clone(), moves: vec![0; played as usize] });
    if played > 1 {
        coverage.add("simulation");
    }
}

fn compare_replays(board: &Board, way: &Way) {
    let problem = Problem::new(board).unwrap();
    let mut machine = Machine::new(&board.stage, board.world());
    machine.said = Some(Vec::new());
    machine.set_up(&way.setup).unwrap();
    way.moves.iter().for_each(|&label| machine.play(&problem.moves.decode(label)).unwrap());
    let found =
        Means::SPARSE.with(&Watch::unlimited(), |it| it.replay(&problem, way)).unwrap().unwrap();
    assert!(found.world.same_state(&board.stage.game, &machine.world), "the replays differ");
    assert_eq!(Some(found.said), machine.said);
}

/// Returns what the reference engine's search found.
fn compare_solutions(board: &Board, max_moves: Option<u32>, max_states: u64) -> Option<Answer> {
    let (aim, watch) = (aim_of(&board.stage.game)?, Watch::new(max_states, None, None, None));
    let plan = Plan { max_moves, ..whole_plan(board) };
    let expected = Means::Reference
        .search(board, &watch, &|space, watch| search::solve(space, &plan, watch, aim))?
        .result;
    let gist = |solved: &Result<Answer, Failure>| match solved {
        Ok(Answer { ending: Ending::Stopped(limit), .. }) => format!("{limit}"),
        // A bound may cut a cycle off before it is seen, which matters only without a solution.
        Ok(it @ Answer { best: Some(_), .. }) => {
            format!("{:?}", (it.ending, &it.best, it.score, it.cost))
        }
        Ok(it) => format!("{:?}", (it.ending, it.states)),
        Err(failure) => format!("{failure:?}"),
    };
    for means in MEANS {
        let found = means
            .with(&watch, |it| it.solve_simulation(Problem::new(board).unwrap(), aim, max_moves));
        if let Ok(Some(found)) = found {
            assert_eq!(gist(&found), gist(&expected), "{means:?}, {max_moves:?}, {max_states}");
        }
    }
    expected.ok()
}

#[test]
fn a_cycle_is_found_at_its_first_repeat_whatever_the_bounds() {
    for (lead_in, period) in [(0, 2), (0, 7), (1, 3), (5, 2), (9, 6), (17, 1), (3, 20)] {
        let rules = format!(
            r#"Rules(format: 1, name: "ring", counters: {{"k": (max: 99)}}, entities: {{"a": ()}},
            board: (legend: {{".": ""}}), goal: (win: "k == 99"),
            turn: [Set(name: "k", to: "if(k + 1 < {lead_in} + {period}, k + 1, {lead_in})")])"#
        );
        let (board, states) = (read(&rules, "."), lead_in + period);
        for bound in 0..3 * states {
            let ending = if bound < states { Ending::NoneWithinMoves } else { Ending::Unsolvable };
            assert_eq!(compare_solutions(&board, Some(bound), 999).unwrap().ending, ending);
            compare_solutions(&board, None, bound.into());
        }
    }
}
