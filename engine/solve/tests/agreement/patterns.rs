//! The solvers for labelled entities give the reference engine's answers, or decline.

use std::time::Duration;

use fastrand::Rng;
use gridwright_core::Board;
use gridwright_search::{Aim, Answer, Ending, Finding, Limit, Plan, Watch, finish};
use gridwright_solve::solvers::patterns::{Abandoned, Patterns};
use gridwright_solve::solvers::replay;
use gridwright_solve::{Cache, Engine, Problem, Strategy};

use crate::findings::{Backend, hurried_watch, read, whole_plan};

const SLIDE: &str = r#"(each: {"d": Directions}, steps: [
    Move(who: "tile", at: "look(not tile and not wall, -d)", dir: "-d")])"#;
const PICK: &str =
    r#"(each: {"t": Pieces("tile"), "d": Directions}, steps: [Move(who: "t", dir: "d")])"#;
const SHOVE: &str = r#"(each: {"t": Pieces("tile"), "d": Directions}, steps: [
    Move(who: "t", dir: "d", push: "tile")])"#;
const WALK: &str =
    r#"(each: {"d": Directions}, steps: [Move(who: "hero", dir: "d", push: "tile")])"#;
/// Rows turn only to the right, and columns only down.
const TURN: &str = r#"(each: {"c": Cells, "d": Among({"across": "right", "along": "down"})}, steps: [
    Move(who: "tile", at: "if(d == right, row == c.row, col == c.col)", dir: "d")])"#;
const IN_ORDER: &str = r#"win: "all(tile.value == row * cols + col + 1, where: tile)""#;
const BY_ROW: &str = r#"win: "all(tile.value == row + 1, where: tile)""#;

fn rules(edge: &str, action: &str, goal: &str) -> String {
    format!(
        r##"Rules(format: 1, name: "labels",
        entities: {{"wall": (), "hero": (), "tile": (fields: {{"value": (max: 999)}})}},
        board: (cells: Words, edge: {edge},
            legend: {{"0": "", "#": "wall", "@": "hero", "1..": "tile(value: it)"}}),
        actions: {{"go": {action}}}, goal: ({goal}))"##
    )
}

/// All but the walls change places.
fn shuffled(board: &str, rng: &mut Rng) -> String {
    let mut loose = Vec::from_iter(board.split([' ', '/']).filter(|&word| word != "#"));
    rng.shuffle(&mut loose);
    let mut word = |old| if old == "#" { old } else { loose.pop().unwrap() };
    let rows = board.split('/').map(|row| Vec::from_iter(row.split(' ').map(&mut word)).join(" "));
    Vec::from_iter(rows).join("\n")
}

fn square(side: usize, label: impl Fn(usize) -> usize) -> String {
    let word = |cell: usize| label((cell + 1) % (side * side)).to_string();
    let row = |row: usize| Vec::from_iter((row * side..(row + 1) * side).map(word)).join(" ");
    Vec::from_iter((0..side).map(row)).join("/")
}

/// IDA* does not end on a board that is unsolvable for another reason than parity.
fn solve(board: &Board, max_moves: Option<u32>, states: u64) -> Result<Answer, Abandoned> {
    let watch = Watch::new(states, None, None, None);
    finish(Patterns::new(&Problem::new(board).unwrap()).solve(max_moves, &watch))
}

fn search(board: &Board, max_moves: Option<u32>) -> Answer {
    let plan = Plan { max_moves, ..whole_plan(board) };
    Backend::Reference.solve(board, &plan, &Watch::unlimited()).unwrap().unwrap()
}

#[test]
fn they_give_the_first_shortest_solution() {
    let guarded = r#"win: "none(tile and tile.value != col + 1) and any(hero and row == 0)",
        lose: "any(tile and row == 3)""#;
    let by_walls = r#"win: "all(tile.value == manhattan(wall), where: tile)""#;
    let with_the_gap = r#"win: "all(tile.value == row * cols + col)""#;
    // With whether some boards are to be proven unsolvable.
    let games = [
        ("Block", SLIDE, IN_ORDER, "1 2 3/4 5 0", true),
        ("Block", SLIDE, with_the_gap, "1 2/3 4/5 0", true),
        ("Block", SLIDE, IN_ORDER, "1 2 3 #/5 6 7 0", true),
        ("Block", SLIDE, BY_ROW, "1 1 1/2 2 2/3 3 0", false),
        ("Wrap", SLIDE, IN_ORDER, "1 2 3/4 5 0", false),
        ("Block", PICK, IN_ORDER, "1 2 3/4 0 0", false),
        ("Block", PICK, by_walls, "# 1 2/1 2 3/0 0 0", false),
        ("Block", SHOVE, IN_ORDER, "1 2 3/4 5 0", true),
        ("Wrap", TURN, BY_ROW, "1 1 1/2 2 2/3 3 3", false),
        ("Block", WALK, guarded, "@ 0 0 0/0 2 3 0/0 0 0 0/0 0 0 0", true),
    ];
    for (edge, action, goal, start, is_refutable) in games {
        let (rules, mut solved, mut refuted) = (rules(edge, action, goal), 0, 0);
        for seed in 0..if action == WALK { 60 } else { 10 } {
            let text = shuffled(start, &mut Rng::with_seed(seed));
            let board = read(&rules, &text);
            let expected = search(&board, None);
            let length = expected.best.as_ref().map(|way| way.moves.len() as u32);
            match solve(&board, None, if length.is_some() { u64::MAX } else { 10_000 }) {
                Ok(it) => {
                    assert_eq!((it.ending, it.best), (expected.ending, expected.best), "{text}");
                    refuted += u32::from(length.is_none());
                }
                Err(why) => assert!(length.is_none(), "{why:?} on\n{text}"),
            }
            let Some(length @ 1..) = length else { continue };
            solved += 1;
            for bound in [Some(length), Some(length - 1)] {
                let (found, expected) = (solve(&board, bound, u64::MAX), search(&board, bound));
                let found = found.map(|it| (it.ending, it.best));
                let may_decline = action == WALK && expected.best.is_none();
                let is_same =
                    found.as_ref().is_ok_and(|it| *it == (expected.ending, expected.best));
                assert!(is_same || may_decline && found.is_err(), "{found:?} on\n{text}");
            }
        }
        assert!(solved > 1, "only {solved} solved of {start}");
        assert_eq!(refuted > 0, is_refutable, "{start}");
    }
}

#[test]
fn parity_refutes_a_large_board_without_a_search() {
    let swapped = |label| [0, 2, 1].get(label).copied().unwrap_or(label);
    // A turn of a line is an even permutation only if its length is odd.
    let full = |label| if label == 0 { 25 } else { swapped(label) };
    for (edge, action, board) in
        [("Block", SLIDE, square(10, swapped)), ("Wrap", TURN, square(5, full))]
    {
        let board = read(&rules(edge, action, IN_ORDER), &board.replace('/', "\n"));
        assert_eq!(solve(&board, None, 0).unwrap().ending, Ending::Unsolvable);
        assert!(matches!(solve(&board, Some(9), 0), Err(Abandoned::Declined(_))));
    }
    let even = read(&rules("Wrap", TURN, IN_ORDER), "2 1 3 4\n5 6 7 8\n9 10 11 12\n13 14 15 16");
    assert!(!solve(&even, None, 0).is_ok_and(|it| it.ending == Ending::Unsolvable));
}

#[test]
fn placing_wins_large_boards() {
    let games = [
        ("Block", SLIDE, IN_ORDER, square(6, |label| label)),
        ("Block", PICK, IN_ORDER, square(4, |label| label % 15)),
        ("Block", SLIDE, BY_ROW, square(5, |label| label.div_ceil(5))),
        ("Wrap", TURN, IN_ORDER, square(3, |label| (label + 8) % 9 + 1)),
    ];
    for (edge, action, goal, start) in games {
        let mut won = 0;
        for seed in 0..6 {
            let text = shuffled(&start, &mut Rng::with_seed(seed));
            let board = read(&rules(edge, action, goal), &text);
            let (problem, watch) = (Problem::new(&board).unwrap(), Watch::unlimited());
            match finish(Patterns::new(&problem).find(&watch)) {
                Ok(way) => won += replay(&problem, way, &watch).map(|_| 1).expect(&text),
                Err(_) => assert_eq!(solve(&board, None, 0).unwrap().ending, Ending::Unsolvable),
            }
        }
        assert!(won > 0, "none of {start}");
    }
}

#[test]
fn they_decline_where_labels_matter() {
    let then = |step: &str| SLIDE.replace("])", &format!(", {step}])"));
    let lose = format!(r#"{IN_ORDER}, lose: "any(tile.value == 5 and row == 0)""#);
    let cases = [
        (then(r#"Require(that: "first(tile.value) != 2")"#), IN_ORDER, "takes part"),
        (SLIDE.replace("dir:", r#"block: "tile.value == 3", dir:"#), IN_ORDER, "takes part"),
        (then(r#"Set(name: "tile.value", to: "1")"#), IN_ORDER, "takes part"),
        (then(r#"Spawn(who: "tile", at: "cell(0, 0)")"#), IN_ORDER, "takes part"),
        (SLIDE.into(), &lose, "takes part"),
        (then(r#"Remove(who: "tile", at: "cell(1, 2)")"#), IN_ORDER, "removed"),
        (then(r#"Require(that: "1 / count(tile and cell(0, 0)) > 0")"#), IN_ORDER, "fault"),
        (then(r#"Repeat(steps: [Move(who: "hero", dir: "up")])"#), IN_ORDER, "are equal"),
        (SLIDE.into(), r#"win: "all(1 / (tile.value - 1) > 0, where: tile)""#, "fault"),
        (SLIDE.into(), r#"win: "all(tile.value >= look(tile.value, left))""#, "its own field"),
        (SLIDE.into(), r#"win: "all(tile.value == adjacent(tile))""#, "its own field"),
        (SLIDE.into(), r#"win: "any(tile.value == 5 and row == 0)""#, "its own field"),
    ];
    for (action, goal, reason) in cases {
        let outcome = solve(&read(&rules("Block", &action, goal), "4 1 3\n0 1 5"), None, 1000);
        let is_declined = matches!(outcome, Err(Abandoned::Declined(why)) if why.contains(reason));
        assert!(is_declined, "{outcome:?} for {action}, {goal}");
    }
}

#[test]
fn they_keep_the_limits() {
    let board = read(
        &rules("Block", SLIDE, IN_ORDER),
        &square(5, |label| (25 - label) % 25).replace('/', "\n"),
    );
    let problem = Problem::new(&board).unwrap();
    for (states, bytes, limit) in
        [(5000, None, Limit::States), (u64::MAX, Some(200_000), Limit::Memory)]
    {
        let outcome =
            finish(Patterns::new(&problem).solve(None, &Watch::new(states, bytes, None, None)));
        assert!(matches!(outcome, Err(Abandoned::Stopped(it)) if it == limit), "{outcome:?}");
    }
}

#[test]
fn the_scheduler_runs_them() {
    let rules = rules("Block", SLIDE, IN_ORDER);
    let ending = |text: &str, finding| {
        let board = read(&rules, text);
        let watch =
            hurried_watch(u64::MAX, 1, Duration::from_millis(5)).within(Duration::from_secs(120));
        let strategy = Strategy { engine: Engine::Auto, watch: &watch, cache: &Cache::default() };
        let plan = Plan { finding, ..whole_plan(&board) };
        strategy.solve(&board, &plan, Aim::FewestMoves).unwrap().0.unwrap().ending
    };
    let swapped = "2 1 3 4\n5 6 7 8\n9 10 11 12\n13 14 15 0";
    assert_eq!(ending(swapped, Finding::Beside), Ending::Unsolvable);
    assert_eq!(ending(swapped, Finding::Any), Ending::Unsolvable);
    assert_eq!(
        ending(&square(7, |label| (49 - label) % 49).replace('/', "\n"), Finding::Any),
        Ending::Found
    );
}
