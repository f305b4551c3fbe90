//! Moves as letters, and what is said of a move.

use crate::support::{Folder, gridwright};

const ROOM: &str = "######\n#@   #\n# $  #\n#   .#\n######\n";

/// A bot that leaps two cells at a time, or waits.
const LEAPS: &str = r#"Rules(
    format: 1, name: "leaps", counters: {"rests": (max: 9)},
    entities: {"bot": (), "mark": (layer: "ground")},
    board: (legend: {".": "", "@": "bot", "x": "mark"}),
    actions: {
        "leap": (each: {"d": Directions}, steps: [Slide(who: "bot", dir: "2 * d")]),
        "wait": (steps: [Set(name: "rests", to: "1")]),
    },
    goal: (win: "rests == 1 and any(bot and col == 4)"),
)"#;

fn leaps(line: &str, board: &str) -> crate::support::Output {
    Folder::with(&[("leaps.ron", LEAPS)]).run(&format!("{line} - --rules leaps.ron"), board)
}

#[test]
fn a_solution_in_letters_has_its_pushes_in_capitals_and_plays_back() {
    let letters = gridwright("solve - --rules sokoban --letters --answer", ROOM).exits(0).stdout;
    assert_eq!(letters, "dRRurD\n");
    let json = gridwright("solve - --rules sokoban --json --letters", ROOM).json();
    assert_eq!(json[0]["letters"], "dRRurD");
    for moves in ["dRRurD", "d2RurD", "1(d 2(R))urD"] {
        let line = format!(r#"run - --rules sokoban --json --moves "{moves}""#);
        assert_eq!(gridwright(&line, ROOM).exits(0).json()[0]["status"], "won", "{moves}");
    }
}

#[test]
fn run_lengths_in_moves_have_a_limit_and_must_be_whole() {
    let run = |moves| gridwright(&format!("run - --rules sokoban --json --moves {moves}"), ROOM);
    assert_eq!(run("2(rl)").exits(0).json()[0]["moves"], 4);
    run("9999(9999(rl))").exits(1).complains("at most 1,000,000 moves");
    run("2(rl").exits(1).complains("2(rl");
}

#[test]
fn letters_go_to_the_one_action_that_takes_a_direction() {
    assert_eq!(leaps("solve --letters --answer", "@....").exits(0).stdout, "r; wait\n");
    for moves in ["RLR;wait", r#""R wait""#, r#""leap right; wait""#] {
        let end = leaps(&format!("run --json --moves {moves}"), "@....").exits(0).json();
        assert_eq!(end[0]["status"], "won", "{moves}");
    }
}

#[test]
fn a_slide_in_leaps_is_told_by_its_whole_length() {
    let story = leaps("run --moves R", "@....").exits(0).stdout;
    assert!(story.contains("slides 4 right"), "{story}");
}

#[test]
fn a_hardest_start_that_no_file_can_hold_says_why() {
    let covered = LEAPS.replace(r#""x": "mark""#, r#""x": "mark", "X": "mark bot""#);
    let folder = Folder::with(&[("covered.ron", &covered), ("leaps.ron", LEAPS)]);
    let graph = |rules| folder.run(&format!("graph - --rules {rules}"), "x...@").exits(0).stdout;
    assert!(graph("leaps.ron").contains("no token for `bot` with `mark` as on 0,0"));
    assert!(graph("covered.ron").contains("X...."));
}
