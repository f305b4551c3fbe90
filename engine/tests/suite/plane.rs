//! Boards that grow, and those that a run-length file bounds.

use std::collections::{HashMap, HashSet};

use gridwright::{Options, Rules};
use serde_json::{Value, json};

use crate::support::{Folder, gridwright, project_file};

const R_PENTOMINO: &str = ".OO\nOO.\n.O.";
const GLIDER: &str = ".O.\n..O\nOOO";

fn life(flags: &str, board: &str) -> Value {
    gridwright(&format!("run - --rules life --json {flags}"), board).exits(0).json().remove(0)
}

/// Life's rules with another `turn` and more sections.
fn variant(turn: &str, sections: &str) -> Folder {
    let rules = project_file("rules/life.ron");
    let (head, _) = rules.split_once("    turn:").unwrap();
    let (_, board) = rules.strip_suffix(")\n").unwrap().split_once("    board:").unwrap();
    Folder::with(&[("it.ron", &format!("{head} board: {board} turn: [{turn}], {sections})"))])
}

const CONWAY: &str =
    r#"Set(name: "alive", to: "around(alive) == 3 or alive and around(alive) == 2")"#;

#[test]
fn life_has_no_edge() {
    for engine in ["auto", "reference"] {
        let run = |turns, board| life(&format!("--engine {engine} --turns {turns}"), board);
        assert_eq!(run(1, "OOO")["board"], json!([".O.", ".O.", ".O."]));
        assert_eq!(run(2, "OOO")["board"], json!(["OOO"]));
        assert_eq!(run(100, R_PENTOMINO)["counts"]["alive"], 121);
    }
    assert_eq!(life("--turns 1000", GLIDER)["board"].as_array().unwrap().len(), 253);
}

#[test]
fn soups_agree_with_a_set_of_cells() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..6 {
        let cells = (0..36).filter(|_| random.bool()).map(|it| (it / 6, it % 6));
        let mut alive: HashSet<(i32, i32)> = cells.collect();
        let draw = |alive: &HashSet<_>| {
            let span = |axis: fn(&(i32, i32)) -> i32| {
                alive.iter().map(axis).fold(0, i32::min)..=alive.iter().map(axis).fold(5, i32::max)
            };
            let token = |cell| if alive.contains(&cell) { 'O' } else { '.' };
            let row = |row| String::from_iter(span(|it| it.1).map(|col| token((row, col))));
            Vec::from_iter(span(|it| it.0).map(row))
        };
        let start = draw(&alive).join("\n");
        let mut position = Rules::shipped("life").unwrap().board(&start).unwrap().start().unwrap();
        for _ in 0..40 {
            let mut blocks = HashMap::new();
            for (row, col) in &alive {
                (0..9).for_each(|it| {
                    *blocks.entry((row + it / 3 - 1, col + it % 3 - 1)).or_insert(0) += 1
                });
            }
            blocks.retain(|cell, &mut count| count == 3 || count == 4 && alive.contains(cell));
            alive = blocks.into_keys().collect();
            position.apply("").unwrap();
            assert_eq!(position.rows(), draw(&alive));
        }
        assert_eq!(life("--turns 40", &start)["board"], json!(draw(&alive)));
        for entity in position.entities() {
            let (row, col) = entity.cells()[0];
            assert_eq!(&position.rows()[row][col..=col], "O");
        }
    }
}

#[test]
fn a_margin_or_the_files_rule_bounds_the_board() {
    assert_eq!(life("--turns 2 --set margin=0", "OOO")["counts"]["alive"], 0);
    let bounded = |bounds: &str| format!("x = 3, y = 1, rule = B3/S23:{bounds}\n3o!");
    assert_eq!(life("--turns 1", &bounded("P3,1"))["board"], json!([".O."]));
    assert_eq!(life("--turns 0", &bounded("P6,2"))["board"], json!(["......", "..OOO."]));
    let torus = "x = 5, y = 5, rule = B3/S23:T5,5\n2o2bo!";
    for engine in ["auto", "reference"] {
        let end = life(&format!("--turns 1 --engine {engine}"), torus);
        assert_eq!(end["board"], json!(["O....", "O....", ".....", ".....", "O...."]));
    }
    gridwright("run - --rules life --set margin=2", torus).exits(1).complains("takes no margin");
    gridwright("run - --rules life", &bounded("P2,2")).exits(1).complains("more than its bounds");
    gridwright("run - --rules life", &bounded("T0,9")).exits(1).complains("`B3/S23:T0,9`");
}

#[test]
fn bounds_survive_writing_and_packing() {
    let rules = Rules::shipped("life").unwrap();
    let board = rules.board("x = 5, y = 5, rule = B3/S23:T5,5\n2o2bo!").unwrap();
    let written = rules.board(&board.to_draft().build().unwrap().text().unwrap()).unwrap();
    for board in [written, rules.unpack(&board.pack().unwrap()).unwrap()] {
        assert_eq!(board.count(&Options::new()).unwrap().depths(), [1, 1]);
    }
}

#[test]
fn searches_grow_the_board_too() {
    for engine in ["auto", "reference"] {
        let count = gridwright(&format!("count - --rules life --json --engine {engine}"), "OOO");
        assert_eq!(count.exits(0).json()[0]["states"], 2);
        let graph = format!("graph - --rules life --json --max-moves 60 --engine {engine}");
        assert_eq!(gridwright(&graph, GLIDER).exits(0).json()[0]["states"], 61);
        let goal = r#"goal: (win: "count(alive) == 121"), answer: (say: "{count(alive)}")"#;
        let solve = format!("solve - --rules it.ron --answer --engine {engine}");
        assert_eq!(variant(CONWAY, goal).run(&solve, R_PENTOMINO).exits(0).stdout, "121\n");
    }
}

#[test]
fn a_jump_has_room() {
    let jumps = variant(r#"Move(who: "alive", dir: "7 * up + left")"#, "");
    let end = jumps.run("run - --rules it.ron --json --turns 9", "O").exits(0).json().remove(0);
    let rows = end["board"].as_array().unwrap();
    assert_eq!((rows.len(), &rows[0]), (64, &json!("O.........")));
}

#[test]
fn what_the_plane_cannot_hold_is_refused() {
    let refused =
        |turn, sections| variant(turn, sections).run("run - --rules it.ron", "O").exits(1);
    refused(r#"Set(name: "alive", to: "not alive")"#, "").complains("fill empty cells everywhere");
    refused(r#"Slide(who: "alive", dir: "up")"#, "")
        .complains("must be local")
        .complains("it.ron:");
    refused(r#"Remove(who: "alive", at: "row == 0")"#, "").complains("must be local");
    refused(CONWAY, r#"actions: {"wait": ()}"#).complains("is for simulations");
    refused(r#"Move(who: "alive", dir: "9000 * up")"#, "").complains("would grow past");
}
