//! The symbolic engine and estimates change no solution, and hide no fault.

use std::time::Duration;

use fastrand::Rng;
use gridwright_core::Board;
use gridwright_search::{Aim, Ending, Estimate, Finding, Plan, Watch, Way};
use gridwright_solve::solvers::symbolic;
use gridwright_solve::{Cache, Engine, Problem, Strategy, aim_of};

use crate::Runs;
use crate::findings::{Backend, hurried_watch, read, whole_plan};
use crate::games::{Case, with_walls};

/// The error is where the rules fault.
type Outcome = Result<(Ending, Option<Way>, Option<u64>), String>;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Solver {
    Alone(Backend),
    Symbolic,
    /// All of them, under a clock that soon gives each its turn.
    Scheduled,
}

const REFERENCE: Solver = Solver::Alone(Backend::Reference);
const SPARSE: Solver = Solver::Alone(Backend::Sparse);
const PLANES: Solver = Solver::Alone(Backend::Planes);
const CIRCUIT: Solver = Solver::Alone(Backend::Circuit);
const SYMBOLIC: Solver = Solver::Symbolic;
const BOUND: Option<Estimate> = Some(Estimate::Bound);

/// With the states that it took. `None` if it declines.
fn solve(board: &Board, solver: Solver, plan: &Plan) -> Option<(Outcome, u64)> {
    let through = |engine, watch: &Watch| {
        let strategy = Strategy { engine, watch, cache: &Cache::default() };
        Some(strategy.solve(board, plan, aim_of(&board.stage.game)?).ok()?.0)
    };
    let result = match solver {
        Solver::Alone(backend) => backend.solve(board, plan, &Watch::unlimited()),
        // Diagrams that outgrow this would make the tests slow.
        Solver::Symbolic => {
            through(Engine::Symbolic, &Watch::new(u64::MAX, Some(16 << 20), None, None))
        }
        Solver::Scheduled => {
            through(Engine::Auto, &hurried_watch(u64::MAX, 1, Duration::from_millis(5)))
        }
    };
    match result? {
        Ok(it) if matches!(it.ending, Ending::Stopped(_)) => None,
        Ok(it) => Some((Ok((it.ending, it.best, it.cost)), it.states)),
        Err(failure) => Some((Err(format!("{failure:?}")), 0)),
    }
}

fn outcome(board: &Board, solver: Solver, plan: &Plan) -> Option<Outcome> {
    solve(board, solver, plan).map(|it| it.0)
}

/// On a random game, with no estimate, with one that is right where no move is free, and with a wrong one.
pub fn compare(case: &Case, plan: &Plan, has_circuit: bool, runs: &mut Runs) {
    let (_, goal) = case.rules.rsplit_once("goal: (").unwrap_or_default();
    let Some(win) = goal.strip_prefix("win: \"").filter(|_| !goal.contains("score:")) else {
        return;
    };
    let win = win.split('"').next().unwrap();
    let mut count = |what: &str| *runs.entry(what.into()).or_default() += 1;
    let mut blind = None;
    for estimate in 0..3 {
        let formula = format!("goal: (estimate: \"if({win}, 0, {estimate})\", win:");
        let board = read(&case.rules.replace("goal: (win:", &formula), &case.board);
        let plan =
            Plan { estimate: BOUND.filter(|_| estimate > 0), past_goal: false, ..plan.clone() };
        let expected = outcome(&board, REFERENCE, &plan).unwrap();
        match (&*blind.get_or_insert(expected.clone()), &expected) {
            (Ok(blind), Ok(guided)) => assert_eq!(guided, blind, "with an estimate of {estimate}"),
            (Ok(_), Err(_)) => {
                assert!(estimate == 2 || board.stage.game.has_costs, "a right estimate faults");
                count("Estimate: breached");
            }
            (Err(_), _) => {}
        }
        if estimate == 0 {
            count(compare_finders(&board, &plan, &expected, case.seed));
        }
        let solvers = [
            (SPARSE, plan.estimate.is_some()),
            (CIRCUIT, estimate == 2 && has_circuit),
            (SYMBOLIC, has_circuit),
        ];
        for (solver, _) in solvers.into_iter().filter(|it| it.1) {
            let found = outcome(&board, solver, &plan);
            let may_decline = solver != SPARSE || Problem::new(&board).unwrap().flaw().is_some();
            assert!(found.is_some() || may_decline, "the sparse backend declines");
            if found.is_some() && solver == CIRCUIT {
                count("Estimate: on a circuit");
            }
            assert!(
                found.iter().all(|it| *it == expected),
                "{solver:?} gives {found:?}, not {expected:?}"
            );
            if solver == SYMBOLIC {
                count(&match &expected {
                    Ok((ending, ..)) if found.is_some() => format!("Symbolic: {ending:?}"),
                    Ok(_) => "Symbolic: declined".into(),
                    Err(_) => "Symbolic: declined a fault".into(),
                });
            }
        }
    }
}

/// Finders beside a proof change no answer, and on their own they find a solution only where one exists.
fn compare_finders(board: &Board, plan: &Plan, expected: &Outcome, seed: u64) -> &'static str {
    let Ok((ending, best, cost)) = expected else { return "Finders: a fault" };
    let answer = |finding, max_states| {
        let watch = &hurried_watch(max_states, seed, Duration::from_millis(200));
        let strategy = Strategy { engine: Engine::Reference, watch, cache: &Cache::default() };
        let plan = Plan { finding, ..plan.clone() };
        strategy.solve(board, &plan, aim_of(&board.stage.game).unwrap()).unwrap().0.unwrap()
    };
    let beside = answer(Finding::Beside, u64::MAX);
    assert_eq!((&beside.ending, &beside.best, &beside.cost), (ending, best, cost));
    let any = answer(Finding::Any, 5000);
    let Some(best) = best else {
        assert_eq!(any.ending, *ending);
        return "Finders: no solution";
    };
    assert_eq!(any.ending, Ending::Found);
    assert!((any.cost, any.best.unwrap().moves.len()) >= (*cost, best.moves.len()));
    "Finders: found"
}

macro_rules! rules {
    ($path:literal) => {
        include_str!(concat!("../../../../", $path, ".ron"))
    };
}

/// So many random `cells`, with each of `once` somewhere.
fn scatter(rng: &mut Rng, size: usize, cells: &str, once: &str) -> Vec<char> {
    let fill = (once.len()..size).map(|_| char::from(cells.as_bytes()[rng.usize(..cells.len())]));
    let mut all: Vec<_> = fill.chain(once.chars()).collect();
    rng.shuffle(&mut all);
    all
}

fn drawn(cells: &[char], cols: usize, side: &str) -> String {
    cells.chunks(cols).map(|row| format!("{side}{}{side}\n", String::from_iter(row))).collect()
}

fn warehouse(rng: &mut Rng) -> String {
    format!("#######\n{}#######", drawn(&scatter(rng, 25, "          #", "@$$..."), 5, "#"))
}

fn car_park(rng: &mut Rng) -> String {
    let mut cells = ['o'; 25];
    cells[10..12].fill('A');
    for letter in 'B'..='P' {
        let (first, step, length) = (rng.usize(..25), [1, 5][rng.usize(..2)], rng.usize(2..=3));
        let places = (0..length).map(|it| first + it * step);
        let fits = |cell| cells.get(cell) == Some(&'o') && (step == 5 || cell / 5 == first / 5);
        if places.clone().all(fits) {
            places.for_each(|cell| cells[cell] = letter);
        }
    }
    drawn(&cells, 5, "")
}

/// Moves of the gap from the solved board, so that it can be solved.
fn tiles(rng: &mut Rng, side: usize, moves: usize) -> String {
    let (mut tiles, mut gap) =
        (Vec::from_iter((1..=side * side).map(|it| it % (side * side))), side * side - 1);
    for _ in 0..moves {
        let near = (0..tiles.len())
            .filter(|it| (it / side).abs_diff(gap / side) + (it % side).abs_diff(gap % side) == 1);
        let next = rng.choice(Vec::from_iter(near)).unwrap();
        tiles.swap(std::mem::replace(&mut gap, next), next);
    }
    tiles
        .chunks(side)
        .map(|row| row.iter().map(|it| format!("{it} ")).collect::<String>() + "\n")
        .collect()
}

#[test]
fn the_symbolic_engine_takes_the_usual_puzzles() {
    type Draw = fn(&mut Rng) -> String;
    let games: [(&str, Draw); 9] = [
        (rules!("rules/sokoban"), warehouse),
        (rules!("docs/examples/pushes"), warehouse),
        (rules!("rules/rush-hour"), car_park),
        (rules!("rules/peg-solitaire"), |rng| drawn(&scatter(rng, 16, "ooo.", ""), 4, "")),
        (rules!("rules/lights-out"), |rng| drawn(&scatter(rng, 10, "01", ""), 5, "")),
        (rules!("rules/marble-escape"), |rng| drawn(&scatter(rng, 25, "...#", "RBO"), 5, "")),
        (rules!("docs/examples/terrain"), |rng| drawn(&scatter(rng, 20, "1159#", "@E"), 5, "")),
        (rules!("docs/examples/theseus"), |rng| with_walls(&scatter(rng, 20, ".", "TME"), 5, rng)),
        (rules!("docs/examples/ricochet"), |rng| with_walls(&scatter(rng, 16, ".", "RB*"), 4, rng)),
    ];
    let mut endings = Runs::new();
    for (rules, draw) in games {
        let mut solved = 0;
        for seed in 0..16 {
            let mut text = draw(&mut Rng::with_seed(seed));
            if rules.contains("marble-escape") {
                text.insert_str(0, "5 5\n");
            }
            let board = read(rules, &text);
            let whole = whole_plan(&board);
            let length =
                outcome(&board, SPARSE, &whole).unwrap().unwrap().1.map(|it| it.moves.len() as u32);
            solved += u32::from(length > Some(1));
            for max_moves in
                [None, Some(length.unwrap_or(9)), Some(length.unwrap_or(4).saturating_sub(1))]
            {
                let plan = Plan { max_moves, ..whole.clone() };
                let expected = outcome(&board, SPARSE, &plan);
                assert_eq!(
                    outcome(&board, SYMBOLIC, &plan),
                    expected,
                    "within {max_moves:?} on\n{text}"
                );
                if max_moves.is_none() {
                    assert_eq!(
                        outcome(&board, Solver::Scheduled, &plan),
                        expected,
                        "under the scheduler, on\n{text}"
                    );
                }
                *endings.entry(format!("{:?}", expected.unwrap().unwrap().0)).or_default() += 1;
            }
        }
        assert!(solved > 0, "no board takes a search:\n{rules}");
    }
    assert!(endings.len() == 3 && endings.values().all(|&it| it > 30), "{endings:?}");
}

#[test]
fn what_the_symbolic_engine_proves_dead_prunes_a_circuits_search() {
    let board = read(
        rules!("rules/sokoban"),
        "#######\n#     #\n# $$  #\n#  @$ #\n# ... #\n#     #\n#######",
    );
    let (problem, plan) = (Problem::new(&board).unwrap(), whole_plan(&board));
    let search = |watch: &Watch| Backend::Circuit.solve(&board, &plan, watch).unwrap().unwrap();
    let watch = Watch::unlimited().sharing_knowledge();
    let plain = search(&watch);
    assert!(symbolic::solve(&problem, &plan, &watch).is_ok());
    let pruned = search(&watch);
    assert_eq!(plain.best, pruned.best);
    assert!(pruned.states < plain.states / 4, "{} states for {}", pruned.states, plain.states);
}

#[test]
fn under_a_limit_on_states_the_answer_does_not_depend_on_the_clock() {
    let board = read(
        rules!("rules/sokoban"),
        "########\n#      #\n# $ $  #\n#  @$$ #\n#  #   #\n#..  ..#\n########",
    );
    let answer = |tick| {
        let watch = &hurried_watch(1_100_000, 1, tick);
        let strategy = Strategy { engine: Engine::Auto, watch, cache: &Cache::default() };
        let answer =
            strategy.solve(&board, &whole_plan(&board), Aim::FewestMoves).unwrap().0.unwrap();
        (answer.ending, answer.proven().cloned())
    };
    // Under the first clock the symbolic engine gets no turn before the search has ended.
    assert_eq!(answer(Duration::from_nanos(1)), answer(Duration::from_millis(5)));
}

#[test]
fn estimates_keep_the_solution_and_save_states() {
    let terrain = rules!("docs/examples/terrain")
        .replace("goal: (", "goal: (estimate: \"first(manhattan(exit), where: player)\", ");
    let (mut blind_states, mut guided_states) = (0, 0);
    for seed in 0..12 {
        let rng = &mut Rng::with_seed(seed);
        let shuffled =
            |rng: &mut Rng| drawn(&scatter(rng, 6, "0", "012345"), 3, "").replace("", " ");
        let boards = [
            read(rules!("rules/sliding-tiles"), &tiles(rng, 3, 40)),
            read(rules!("rules/sliding-tiles"), &shuffled(rng)),
            read(&terrain, &drawn(&scatter(rng, 64, "11129#", "@E"), 8, "")),
        ];
        for (board, max_moves) in
            boards.iter().flat_map(|it| [None, Some(6), Some(30)].map(|bound| (it, bound)))
        {
            let blind = Plan { max_moves, ..whole_plan(board) };
            let (expected, states) = solve(board, CIRCUIT, &blind).unwrap();
            for (solver, threads) in [(REFERENCE, 1), (SPARSE, 3), (PLANES, 1), (CIRCUIT, 1)] {
                let found =
                    solve(board, solver, &Plan { estimate: BOUND, threads, ..blind.clone() })
                        .unwrap();
                assert_eq!(found.0, expected, "{solver:?}, seed {seed}, within {max_moves:?}");
                (blind_states, guided_states) = (blind_states + states, guided_states + found.1);
            }
        }
    }
    assert!(guided_states < blind_states / 3, "{guided_states} states for {blind_states}");
}

#[test]
fn a_dive_finds_the_solution_of_a_whole_walk() {
    let mut shortened = 0;
    for seed in 0..8 {
        let board = read(rules!("rules/sliding-tiles"), &tiles(&mut Rng::with_seed(seed), 4, 130));
        // Under a bound on moves there is no dive.
        let [whole, dive] = [(Some(80), 1), (None, 3)].map(|(max_moves, threads)| {
            solve(
                &board,
                CIRCUIT,
                &Plan { estimate: BOUND, max_moves, threads, ..whole_plan(&board) },
            )
            .unwrap()
        });
        assert_eq!(dive.0, whole.0, "seed {seed}");
        shortened += u32::from(dive.1 < whole.1);
    }
    assert!(shortened > 0, "no dive has ended early");
}
