//! Properties of `Move` and `Slide` on random boards, and the messages of faults.

use std::collections::BTreeMap;

use fastrand::Rng;
use gridwright::{Error, ErrorKind, Options, Rules};
use gridwright_core::game::{Op, Type};

const SEEDS: u64 = 600;
/// On a board, 0 is an empty cell and 1 a wall. Each other entity has a number of its own.
const WALL: u32 = 1;
const BOTS: u32 = 100;
const BOXES: u32 = 200;
const CARS: u32 = 300;

type Grid = Vec<Vec<u32>>;

/// A symmetry of the board, and what it makes of up, down, left and right.
type Symmetry = (fn(&Grid) -> Grid, [&'static str; 4]);
const SAME: Symmetry = (Grid::clone, ["up", "down", "left", "right"]);
const TURNED: Symmetry = (turned, ["right", "left", "up", "down"]);
const MIRRORED: Symmetry = (mirrored, ["up", "down", "right", "left"]);

fn turned(grid: &Grid) -> Grid {
    (0..grid[0].len()).map(|col| grid.iter().rev().map(|row| row[col]).collect()).collect()
}

fn mirrored(grid: &Grid) -> Grid {
    grid.iter().map(|row| row.iter().rev().copied().collect()).collect()
}

/// One step on one board. No `prefer` has a tie, as no two entities share a number.
#[derive(Clone, Debug)]
struct Case {
    step: &'static str,
    arguments: String,
    edge: &'static str,
    board: Grid,
}

impl Case {
    fn random(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut one_of = |options: &[&'static str]| options[rng.usize(..options.len())];
        let (step, edge) = (one_of(&["Move", "Move", "Slide"]), one_of(&["Block", "Drop", "Wrap"]));
        let arguments = [
            one_of(&[r#"who: "bot""#, r#"who: "bot car""#, r#"who: "bot car", at: "id % 3 > 0""#]),
            one_of(&[r#", dir: "east""#, r#", dir: "own""#, r#", dir: "own""#, r#", dir: "odd""#]),
            one_of(&["", r#", push: "box car bot""#, r#", push: "box car", strength: 1"#]),
            one_of(&["", r#", prefer: [Max("id")]"#]),
        ];
        Self { step, edge, arguments: arguments.concat(), board: random_board(&mut rng) }
    }

    /// The board after the step, with everything seen through `symmetry`; `None` for a fault.
    fn play(&self, (transform, [up, down, left, right]): Symmetry) -> Option<Grid> {
        let Self { step, arguments, edge, board } = self;
        let text = format!(
            r#"Rules(
                format: 1,
                name: "movement",
                entities: {{
                    "wall": (),
                    "bot": (fields: {{"id": (max: 999)}}),
                    "box": (fields: {{"id": (max: 999)}}),
                    "car": (fields: {{"id": (max: 999)}}, rigid: true),
                }},
                board: (header: "rows cols", cells: Words, edge: {edge}, legend: {{
                    "0": "", "1": "wall",
                    "100..199": "bot(id: it)", "200..299": "box(id: it)", "300..": "car(id: it)",
                }}),
                define: {{
                    "id": "bot.id + box.id + car.id",
                    "east": "{right}",
                    "even": "id % 2 == 0",
                    "own": "if(id % 4 < 2, if(even, {up}, {down}), if(even, {left}, {right}))",
                    "odd": "if(bot and look(wall, own), own + {up}, id % 3 * own)",
                }},
                turn: [{step}({arguments})],
            )"#
        );
        let line =
            |row: &Vec<u32>| row.iter().map(|it| format!("{it} ")).collect::<String>() + "\n";
        let board = transform(board);
        let rows: String = board.iter().map(line).collect();
        let board = format!("{} {}\n{rows}", board.len(), board[0].len());
        let rules = Rules::parse("movement.ron", &text).unwrap();
        let mut position = rules.board(&board).unwrap().start().unwrap();
        if let Err(error) = position.apply("") {
            assert!(*step == "Slide" && error.to_string().contains("never settles"), "{error}");
            return None;
        }
        let numbers = |row: &String| row.split(' ').map(|it| it.parse().unwrap()).collect();
        Some(position.rows().iter().map(numbers).collect())
    }
}

fn random_board(rng: &mut Rng) -> Grid {
    let (rows, cols) = (rng.usize(1..=6), rng.usize(1..=6));
    let mut board = vec![vec![0; cols]; rows];
    for number in 0..rng.u32(1..=(rows * cols) as u32) {
        let kind = [WALL, BOTS, BOTS, BOTS, BOXES, BOXES, CARS, CARS][rng.usize(..8)];
        let token = if kind == WALL { WALL } else { kind + number };
        let (mut row, mut col) = (rng.usize(..rows), rng.usize(..cols));
        for _ in 0..if kind == CARS { 4 } else { 1 } {
            match board.get_mut(row).and_then(|it| it.get_mut(col)) {
                Some(cell) if [0, token].contains(cell) => *cell = token,
                _ => break,
            }
            let axis = if rng.bool() { &mut row } else { &mut col };
            *axis = axis.wrapping_add_signed(if rng.bool() { 1 } else { -1 });
        }
    }
    board
}

/// The cells of each number on the board, in reading order.
fn places(grid: &Grid) -> BTreeMap<u32, Vec<(usize, usize)>> {
    let mut places = BTreeMap::<_, Vec<_>>::new();
    for (row, line) in grid.iter().enumerate() {
        for (col, &token) in line.iter().enumerate().filter(|it| *it.1 != 0) {
            places.entry(token).or_default().push((row, col));
        }
    }
    places
}

/// Each case that does not fault, with its result.
fn played() -> Vec<(Case, Grid)> {
    let cases = (0..SEEDS).map(Case::random);
    let played: Vec<_> = cases.filter_map(|case| case.play(SAME).map(|it| (case, it))).collect();
    let changed = played.iter().filter(|(case, after)| case.board != *after).count();
    assert!(changed as u64 > SEEDS / 3, "only {changed} cases move anything");
    played
}

/// An entity that overlapped another would hide a cell of it, so this covers overlaps too.
#[test]
fn no_entity_is_lost_doubled_or_bent() {
    for (case, after) in played() {
        let (rows, cols) = (after.len(), after[0].len());
        let (before, after) = (places(&case.board), places(&after));
        assert_eq!(before.get(&WALL), after.get(&WALL), "{case:?}");
        assert!(after.keys().all(|token| before.contains_key(token)), "{case:?}");
        for (token, old) in before {
            let Some(new) = after.get(&token) else {
                // No direction here is longer than 2.
                let near_edge = |&(row, col): &(usize, usize)| {
                    row.min(col).min(rows - 1 - row).min(cols - 1 - col) < 2
                };
                let could_leave = case.step == "Slide" || old.iter().any(near_edge);
                assert!(case.edge == "Drop" && could_leave, "{token} is lost: {case:?}");
                continue;
            };
            let is_shifted_by = |offset: usize| {
                let shift =
                    |&(row, col)| ((row + offset / cols) % rows, (col + offset % cols) % cols);
                old.iter().map(shift).all(|cell: (usize, usize)| new.contains(&cell))
            };
            let whole = old.len() == new.len() && (0..rows * cols).any(is_shifted_by);
            assert!(whole, "{token} changed its shape: {case:?}");
        }
    }
}

#[test]
fn a_turned_or_mirrored_board_gives_the_turned_or_mirrored_result() {
    for case in (0..SEEDS).map(Case::random) {
        let after = case.play(SAME);
        for symmetry in [TURNED, MIRRORED] {
            assert_eq!(case.play(symmetry), after.as_ref().map(symmetry.0), "{case:?}");
        }
    }
}

#[test]
fn only_pushing_moves_a_box() {
    let mut pushed = 0;
    for (case, after) in played() {
        let boxes = |grid| places(grid).range(BOXES..CARS).map(|it| it.1[0]).collect::<Vec<_>>();
        if boxes(&case.board) != boxes(&after) {
            assert!(case.arguments.contains("push"), "{case:?}");
            pushed += 1;
        }
    }
    assert!(pushed > 20, "only {pushed} cases push a box");
}

#[test]
fn a_slide_is_a_move_repeated() {
    for (mut case, slid) in played().into_iter().filter(|it| it.0.step == "Slide") {
        case.step = "Move";
        while let Some(next) = case.play(SAME).filter(|next| *next != case.board) {
            case.board = next;
        }
        assert_eq!(case.board, slid, "{case:?}");
    }
}

/// Rules in which a player walks, with `step` on line 6 as their turn.
fn walking(step: &str) -> Rules {
    let text = format!(
        r#"Rules(format: 1, name: "walk", params: {{"table": [1, 1]}}, counters: {{"n": (max: 1)}},
            entities: {{"player": ()}}, board: (legend: {{".": "", "@": "player"}}, edge: Wrap),
            actions: {{"step": (each: {{"d": Directions}}, steps: [Move(who: "player", dir: "d")])}},
            define: {{"x": "sum(col, where: player)"}}, goal: (win: "x < 0"),
            turn: [
                {step}
            ])"#
    );
    Rules::parse("walk.ron", &text).unwrap()
}

fn assert_fault(error: Error, parts: &[&str]) {
    let report = error.report(false);
    assert_eq!(error.kind(), ErrorKind::Fault, "{report}");
    parts.iter().for_each(|part| assert!(report.contains(part), "no `{part}` in\n{report}"));
}

#[test]
fn a_fault_names_its_step_and_the_moves_that_lead_to_it() {
    for (step, name, cause) in [
        (
            r#"Set(name: "n", to: "1 + (x == 2)")"#,
            "Set",
            "`n` would be 2, outside its range of 0 to 1",
        ),
        (r#"Require(that: "1 / (x - 2) < 9")"#, "Require", "division by zero"),
        (r#"Let(name: "v", be: "table[2 * (x == 2)]")"#, "Let", "no entry 2"),
        (r#"Remove(who: "player", at: "min(col, where: x != 2) > 0")"#, "Remove", "no `else`"),
        (r#"Slide(who: "player", at: "x == 2", dir: "left")"#, "Slide", "never settles"),
        (r#"Repeat(steps: [Set(name: "n", to: "x == 2 and n == 0")])"#, "Repeat", "never settles"),
        (r#"If(when: "x == 2", then: [Set(name: "n", to: -1)])"#, "Set", "would be -1"),
    ] {
        let board = walking(step).board("@....").unwrap();
        let place = format!("fault in the `{name}` on line 6");
        let parts = [&place, cause, "the moves `right; right`"];
        assert_fault(board.solve(&Options::new()).unwrap_err(), &parts);
        assert_fault(board.count(&Options::new()).unwrap_err(), &parts);

        let mut position = board.start().unwrap();
        position.apply("right").unwrap();
        assert_fault(position.apply("right").unwrap_err(), &parts);
        assert_eq!(position.rows(), [".@..."], "a fault leaves the position as it was");
    }
}

#[test]
fn a_search_reports_the_first_fault_in_canonical_order() {
    // Both `left; left` and `right; right` reach the far side.
    let board = walking(r#"Require(that: "1 / (x - 2) < 9")"#).board("@...").unwrap();
    for threads in [1, 4] {
        let error = board.solve(&Options::new().threads(threads)).unwrap_err();
        assert_fault(error, &["the moves `left; left`"]);
    }
}

/// The reference and the sparse engine share their arithmetic, and lowering declines numbers this
/// large, so no comparison of engines checks it here.
#[test]
fn division_rounds_down_over_all_64_bits() {
    let values = [i64::MIN, i64::MIN + 1, -7, -2, -1, 0, 1, 2, 7, i64::MAX - 1, i64::MAX];
    for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
        let [quotient, rest] = [Op::Divide, Op::Remainder].map(|op| op.apply(Type::Number, a, b));
        let (a, b) = (i128::from(a), i128::from(b));
        let floor = (b != 0).then(|| (a * b.signum()).div_euclid(b.abs()));
        assert_eq!(quotient, floor.and_then(|it| it.try_into().ok()), "{a} / {b}");
        assert_eq!(rest.map(i128::from), floor.map(|it| a - it * b), "{a} % {b}");
    }
}
