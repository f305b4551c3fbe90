//! Each native solver gives the reference engine's answer, on seeded random boards.

use std::collections::HashSet;

use fastrand::Rng;
use gridwright::{Engine, Options, Outcome, Rules};

/// Returns how the two searches ended.
fn assert_same_answer(rules: &Rules, text: &str, options: Options) -> Outcome {
    let board = rules.board(text).unwrap();
    let [native, reference] = [Engine::Native, Engine::Reference].map(|engine| {
        let found = board.solve(&options.clone().engine(engine).threads(1)).expect(text);
        assert_eq!(found.engine(), engine);
        let way = (found.setup().to_vec(), found.moves().to_vec());
        (found.outcome(), found.score(), found.length(), way)
    });
    assert_eq!(native, reference, "with {options:?} on\n{text}");
    native.0
}

/// The rules' own bound, none, or a small one.
fn random_bound(rng: &mut Rng) -> Options {
    match rng.u8(..3) {
        0 => Options::new(),
        1 => Options::new().max_moves(None),
        _ => Options::new().max_moves(Some(rng.u32(..7))),
    }
}

fn castle_board(rng: &mut Rng, rows: usize, cols: usize) -> String {
    let (range, density) = (rng.usize(..=rows + cols).min(rng.usize(..40)), rng.f32());
    let mut text = format!("{rows} {cols} {range}\n");
    for cell in 1..=rows * cols {
        text.push(if rng.f32() < density { '1' } else { '0' });
        text.push(if cell % cols == 0 { '\n' } else { ' ' });
    }
    text
}

fn castle(archers: usize) -> Rules {
    let mut rules = Rules::shipped("castle-defense").unwrap();
    rules.set_param("archers", &[archers as i64]).unwrap();
    rules
}

/// No border is drawn, so marbles also stop at the edge. There are up to three holes.
fn marble_board(rng: &mut Rng, rows: usize, cols: usize) -> String {
    let density = rng.f32() * 0.4;
    let mut cells: Vec<_> =
        (0..rows * cols).map(|_| if rng.f32() < density { '#' } else { '.' }).collect();
    let things = "RBOOO".chars().take(rng.choice([2, 3, 3, 3, 4, 5]).unwrap());
    cells.iter_mut().zip(things).for_each(|(cell, thing)| *cell = thing);
    rng.shuffle(&mut cells);
    let lines: Vec<_> = cells.chunks(cols).map(String::from_iter).collect();
    format!("{rows} {cols}\n{}\n", lines.join("\n"))
}

#[test]
fn castle_agrees_for_any_number_of_archers() {
    let (mut rng, mut outcomes) = (Rng::with_seed(1), Vec::new());
    for _ in 0..400 {
        let (rows, cols) = (rng.usize(1..=7), rng.usize(1..=8));
        let (rules, board) = (castle(rng.usize(..=cols)), castle_board(&mut rng, rows, cols));
        outcomes.push(assert_same_answer(&rules, &board, random_bound(&mut rng)));
    }
    assert!(outcomes.contains(&Outcome::Solved) && outcomes.contains(&Outcome::NoneWithinMoves));
}

#[test]
fn castle_agrees_on_wide_boards() {
    let mut rng = Rng::with_seed(2);
    for (cols, archers) in [(15, 3), (17, 3), (13, 5), (63, 1), (64, 2), (65, 2), (130, 1)] {
        let board = castle_board(&mut rng, 3, cols);
        assert_same_answer(&castle(archers), &board, Options::new());
    }
}

/// The solver has one method for up to 16 by 16, and another past that.
#[test]
fn castle_agrees_around_sixteen_by_sixteen() {
    let mut rng = Rng::with_seed(5);
    for (rows, cols) in
        [(15, 15), (16, 16), (17, 16), (16, 17), (16, 5), (17, 5), (24, 6)].repeat(6)
    {
        let rules = castle(if cols < 10 { rng.usize(1..=4) } else { rng.usize(1..=2) });
        assert_same_answer(&rules, &castle_board(&mut rng, rows, cols), random_bound(&mut rng));
    }
}

#[test]
fn marble_agrees_with_open_edges_and_several_holes() {
    let (mut rng, rules) = (Rng::with_seed(3), Rules::shipped("marble-escape").unwrap());
    let mut outcomes = HashSet::new();
    for _ in 0..3000 {
        let (rows, cols) = (rng.usize(1..=10), rng.usize(2..=10));
        let board = marble_board(&mut rng, rows, cols);
        outcomes.insert(assert_same_answer(&rules, &board, random_bound(&mut rng)).to_string());
    }
    assert_eq!(outcomes, ["solved", "unsolvable", "none-within-moves"].map(String::from).into());
}

#[test]
fn marble_agrees_on_large_boards() {
    let (mut rng, rules) = (Rng::with_seed(4), Rules::shipped("marble-escape").unwrap());
    for (rows, cols) in [(16, 16), (17, 17), (4, 64), (5, 65), (70, 4), (3, 300)].repeat(8) {
        let board = marble_board(&mut rng, rows, cols);
        assert_same_answer(&rules, &board, random_bound(&mut rng));
    }
}

#[test]
fn auto_falls_back_on_a_board_that_the_native_solver_declines() {
    let board = castle(1).board("2 2 1\n1 0\n0 =\n").unwrap();
    assert!(board.solve(&Options::new().engine(Engine::Native)).is_err());
    let found = board.solve(&Options::new()).unwrap();
    assert_ne!(found.engine(), Engine::Native);
    assert_eq!(found.score(), Some(1));
}
