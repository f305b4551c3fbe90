//! Simulations, which are run and solved without a search.

use std::time::Duration;

use gridwright_core::Board;
use gridwright_core::game::{Status, World};
use gridwright_core::reference::Machine;
use gridwright_search::{Answer, Ending, Failure, Plan, Setup, Watch, Way};
use gridwright_solve::compiled::Compiled;
use gridwright_solve::simulation::Backend::{Planes, Sparse};
use gridwright_solve::simulation::{self, Simulation};
use gridwright_solve::sparse::Program;
use gridwright_solve::{Cache, Engine, Problem, Strategy, aim_of};

use crate::coverage::Coverage;
use crate::findings::{Backend, hurried_watch, read, whole_plan};

const TURNS: u32 = 12;
const BACKENDS: [&[simulation::Backend]; 3] = [&[Sparse], &[Planes], &[Sparse, Planes]];

/// `None` if these backends decline.
fn simulation<'a>(
    problem: &'a Problem,
    backends: &[simulation::Backend],
) -> Option<Simulation<'a>> {
    let has_planes = || Compiled::new(problem.clone(), &Watch::unlimited()).is_ok();
    let mut simulation =
        Simulation::new(problem, Program::new(&problem.stage, &problem.moves).into());
    simulation.backends = backends.to_vec();
    (problem.flaw().is_none() && (backends.contains(&Sparse) || has_planes())).then_some(simulation)
}

/// Its clock makes the backends hand the state back and forth.
fn watch(max_states: u64) -> Watch {
    hurried_watch(max_states, max_states, Duration::from_millis(20))
}

/// Returns how many solutions were compared.
pub fn compare(board: &Board, setup: &Setup, coverage: &mut Coverage) -> u64 {
    compare_runs(board, setup, coverage);
    let bounds = [(Some(TURNS), 99), (Some(2), 99), (None, 5)];
    let bounds = bounds.into_iter().filter(|_| setup.is_empty());
    bounds
        .filter_map(|(moves, states)| compare_solutions(board, moves, states))
        .map(|it| it.1)
        .sum()
}

/// The compiled engine plays every turn that the reference engine can, and ends in the same state.
/// Returns how many planes have played alone.
pub fn compare_runs(board: &Board, setup: &Setup, coverage: &mut Coverage) -> u64 {
    let mut machine = Machine::new(&board.stage, board.world());
    machine.set_up(setup).unwrap();
    let Ok(mut status) = machine.status() else { return 0 };
    let problem = Problem { start: machine.into_world().into(), ..Problem::new(board).unwrap() };
    if status != Status::Playing || problem.flaw().is_some() {
        return 0;
    }
    let (mut world, mut played, mut is_scored) = (World::clone(&problem.start), 0, true);
    while played < TURNS && status == Status::Playing {
        let mut machine = Machine::new(&board.stage, world.clone());
        machine.dice().seed(board.stage.seed, played + 1);
        let Ok(next) = machine.play(&problem.moves.decode(0)).and_then(|()| machine.status())
        else {
            break;
        };
        is_scored &= machine.score().is_ok();
        (status, world, played) = (next, machine.into_world(), played + 1);
    }
    let mut on_planes = 0;
    // Planes leave a turn whose score faults to the reference engine, for which it is no fault.
    for means in &BACKENDS[..if is_scored { BACKENDS.len() } else { 1 }] {
        let Some(simulation) = simulation(&problem, means) else { continue };
        let found = simulation.play(0..TURNS, &watch(u64::MAX));
        assert_eq!((found.played, found.status), (played, status), "{means:?}");
        assert!(found.world.same_state(&board.stage.game, &world), "the run of {means:?} differs");
        on_planes += if *means == [Planes] { played.into() } else { 0 };
    }
    compare_replays(board, &Way { setup: setup.clone(), moves: vec![0; played as usize] });
    if played > 1 {
        coverage.add("simulation");
    }
    on_planes
}

fn compare_replays(board: &Board, way: &Way) {
    let problem = Problem::new(board).unwrap();
    let mut machine = Machine::new(&board.stage, board.world());
    machine.said = Some(Vec::new());
    machine.set_up(&way.setup).unwrap();
    for (number, &label) in (1..).zip(&way.moves) {
        machine.dice().seed(board.stage.seed, number);
        machine.play(&problem.moves.decode(label)).unwrap();
    }
    let strategy =
        Strategy { engine: Engine::Compiled, watch: &Watch::unlimited(), cache: &Cache::default() };
    let found = strategy.replay(&problem, way).unwrap().unwrap();
    assert!(found.world.same_state(&board.stage.game, &machine.world), "the replays differ");
    assert_eq!(Some(found.said), machine.said);
}

/// Returns what the reference engine's search found, and with how many others it was compared.
fn compare_solutions(
    board: &Board,
    max_moves: Option<u32>,
    max_states: u64,
) -> Option<(Answer, u64)> {
    let (aim, watch) = (aim_of(&board.stage.game)?, &watch(max_states));
    let plan = Plan { max_moves, ..whole_plan(board) };
    let expected = Backend::Reference.solve(board, &plan, watch)?;
    let gist = |solved: &Result<Answer, Failure>| match solved {
        Ok(Answer { ending: Ending::Stopped(limit), .. }) => format!("{limit}"),
        // A bound may cut a cycle off before it is seen, which matters only without a solution.
        Ok(it @ Answer { best: Some(_), .. }) => {
            format!("{:?}", (it.ending, &it.best, it.score, it.cost))
        }
        Ok(it) => format!("{:?}", (it.ending, it.states)),
        Err(failure) => format!("{failure:?}"),
    };
    let problem = Problem::new(board).unwrap();
    let alone = BACKENDS.iter().filter(|_| board.stage.game.setup.is_empty());
    let alone = alone
        .filter_map(|it| Some(simulation(&problem, it)?.solve(aim, max_moves, 0, None, watch)));
    let strategy = Strategy { engine: Engine::Compiled, watch, cache: &Cache::default() };
    let found = Vec::from_iter(alone.chain(strategy.solve(board, &plan, aim).ok().map(|it| it.0)));
    for (index, found) in found.iter().enumerate() {
        assert_eq!(gist(found), gist(&expected), "way {index}, {max_moves:?}, {max_states}");
    }
    Some((expected.ok()?, found.len() as u64))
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
            let (answer, compared) = compare_solutions(&board, Some(bound), 999).unwrap();
            assert_eq!((answer.ending, compared), (ending, 4));
            compare_solutions(&board, None, bound.into());
        }
    }
}
