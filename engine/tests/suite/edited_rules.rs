//! The rule files are really executed: edit a copy, and the answers follow. Only the edits that
//! change behaviour take it off its native solver.

use serde_json::{Value, json};

use crate::support::{Folder, project_file};

/// From the middle of the wall, both enemies are two away.
const TIE: &str = "2 3 2\n0 1 0\n0 0 1\n";
/// Red drops by resting against blue, and then rolling down.
const LEDGE: &str = "4 7\n#######\n#R..B.#\n####O##\n#######\n";

/// A folder with `copy.ron`: the rules of `game` with each `(old, new)` edit made.
fn copy(game: &str, edits: &[(&str, &str)]) -> Folder {
    let rules =
        edits.iter().fold(project_file(&format!("rules/{game}.ron")), |text, (old, new)| {
            assert!(text.contains(old), "{game} has no `{old}`");
            text.replace(old, new)
        });
    Folder::with(&[("copy.ron", &rules)])
}

fn solve(folder: &Folder, flags: &str, board: &str) -> Value {
    folder.run(&format!("solve - --rules copy.ron --json {flags}"), board).exits(0).json().remove(0)
}

/// Asserts that `edit` turns the answer's `key` from `before` to `after`, off the native engine.
#[track_caller]
fn follows(game: &str, edit: (&str, &str), board: &str, key: &str, [before, after]: [Value; 2]) {
    let flags = if game == "castle-defense" { "--set archers=1" } else { "" };
    let original = solve(&copy(game, &[]), flags, board);
    assert_eq!((&original[key], &original["engine"]), (&before, &json!("native")));
    let folder = copy(game, &[edit]);
    let edited = solve(&folder, flags, board);
    assert_eq!(edited[key], after);
    assert_ne!(edited["engine"], "native");
    let forced = folder.run("solve - --rules copy.ron --engine native", board);
    forced.exits(1).complains("no native solver implements these rules");
}

#[test]
fn castle_follows_its_tie_break() {
    let edit = (r#"Min("col")"#, r#"Max("col")"#);
    follows("castle-defense", edit, TIE, "setup", [json!(["archer 2,2"]), json!(["archer 2,1"])]);
}

#[test]
fn the_castle_scenario_catches_a_reversed_tie_break() {
    let folder = copy("castle-defense", &[(r#"Min("col")"#, r#"Max("col")"#)]);
    let report = folder.run("test copy.ron", "").exits(1).stdout;
    assert!(report.lines().any(|line| line.contains("FAIL") && line.contains("leftmost of a tie")));
}

#[test]
fn castle_follows_its_direction() {
    // The enemy in front is shot, and the other walks into range only if it comes down. Going up,
    // it stays at the top for ever, so the game has no end.
    let edit = (r#"dir: "down""#, r#"dir: "up""#);
    let board = "2 1 1\n1\n1\n";
    follows("castle-defense", edit, board, "score", [json!(2), Value::Null]);
}

#[test]
fn castle_follows_its_goal() {
    let edit = (r#"Max("kills")"#, r#"Min("kills")"#);
    follows("castle-defense", edit, "1 3 1\n1 0 0\n", "score", [json!(1), json!(0)]);
}

#[test]
fn marble_follows_its_direction() {
    let solutions = [json!(["right", "down"]), json!(["left", "up"])];
    follows("marble-escape", (r#"dir: "d""#, r#"dir: "-d""#), LEDGE, "solution", solutions);
}

#[test]
fn marble_follows_its_goal() {
    let goal = |win, lose| format!("win: \"none({win})\",\n        lose: \"none({lose})\"");
    let edit = (&*goal("red", "blue"), &*goal("blue", "red"));
    let solutions = [json!(["right"]), json!(["left"])];
    follows("marble-escape", edit, "1 5\n.ROB.\n", "solution", solutions);
}

#[test]
fn names_comments_and_looks_keep_a_copy_native() {
    for (game, board) in [("castle-defense", TIE), ("marble-escape", LEDGE)] {
        let edits = [
            (game, "my-game"),
            ("about: \"", "about: \"Mine. "),
            ("entities: {", "/* the cast */ entities: { // in no order\n"),
            ("\"gray\"", "\"blue\""),
        ];
        let edited = solve(&copy(game, &edits), "", board);
        assert_eq!(edited["engine"], "native");
        assert_eq!(edited, solve(&copy(game, &[]), "", board));
    }
}

#[test]
fn a_param_default_is_obeyed_natively() {
    let folder = copy("castle-defense", &[(r#""archers": 3"#, r#""archers": 2"#)]);
    let answer = solve(&folder, "", "1 4 1\n1 1 1 1\n");
    assert_eq!((&answer["engine"], &answer["score"]), (&json!("native"), &json!(2)));
}

#[test]
fn a_move_bound_is_obeyed_natively() {
    let answer = solve(&copy("marble-escape", &[("moves: 10", "moves: 1")]), "", LEDGE);
    assert_eq!(answer["engine"], "native");
    assert_eq!(answer["status"], "none-within-moves");
}
