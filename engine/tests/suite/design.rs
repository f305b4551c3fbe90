//! `generate`, `audit`, and `solve` with `--never` and `--all`.

use gridwright::{Board, Options, Rules};
use serde_json::json;

use crate::support::{Folder, gridwright, line_of, project_file, project_path};

const ROOM: &str = "#######\n#@    #\n# $ . #\n#     #\n#######";
const GENERATE: &str = "generate - --rules sokoban --vary \"wall box=1 goal=1 player\" --unlike 4";

fn count(board: &Board, kind: &str) -> usize {
    board.start().unwrap().counts().iter().find(|it| it.0 == kind).unwrap().1
}

#[test]
fn levels_meet_their_conditions_and_are_tidy_and_sorted() {
    let text =
        gridwright(&format!("{GENERATE} --count 3 --length 10..16 --unique --needs wall"), ROOM)
            .exits(0)
            .stdout;
    let rules = Rules::shipped("sokoban").unwrap();
    let mut lengths = Vec::new();
    for board in rules.boards("levels", text.as_bytes()).map(Result::unwrap) {
        let audit = board.audit(&Options::new()).unwrap();
        let length = audit.solution().length().unwrap();
        assert!(board.title().unwrap().ends_with(&format!(", {length} moves")), "{text}");
        assert_eq!(
            (audit.best_solutions(), count(&board, "box"), board.size()),
            (Some("1"), 1, (5, 7))
        );
        // A wall that leaves the length as it is must be there to keep the solution unique.
        for part in audit.unneeded().unwrap() {
            let mut draft = board.to_draft();
            draft.remove(part.kind().unwrap(), part.cells()).unwrap();
            assert!(
                draft.build().unwrap().solutions(2, &Options::new()).unwrap().len() > 1,
                "{text}"
            );
        }
        lengths.push(length);
    }
    assert!(
        lengths.len() == 3 && lengths.is_sorted() && lengths[0] >= 10 && lengths[2] <= 16,
        "{text}"
    );
}

#[test]
fn a_seed_gives_the_same_levels_on_any_number_of_threads() {
    let [one, three, other] = ["--threads 1", "--threads 3", "--seed 1"]
        .map(|flag| gridwright(&format!("{GENERATE} --count 2 {flag}"), ROOM).exits(0).stdout);
    assert_eq!(one, three);
    assert_ne!(one, other);
}

#[test]
fn only_what_is_named_changes() {
    let room = Rules::shipped("sokoban").unwrap().board(ROOM).unwrap();
    let generator =
        room.generator().vary("wall player").at("row == 1 and col > 0 and col < 6").count(1);
    let levels = generator.run(&Options::new()).unwrap();
    assert_eq!(levels.boards().len(), 1);
    for board in levels.boards() {
        assert!(board.text().unwrap().ends_with("#\n# $ . #\n#     #\n#######\n"));
    }
}

#[test]
fn mirror_images_are_not_unlike() {
    let line = "generate - --rules sokoban --vary \"box=1 goal=1 player\" --unlike 1 --count 99 --length 2 --max-states 99";
    let run = gridwright(line, "@$ .").exits(3).complains("unlike the others");
    let rows = Vec::from_iter(
        run.stdout.lines().filter(|it| it.contains('$')).map(|it| format!("{it:4}")),
    );
    assert!(!rows.is_empty());
    assert!(rows.iter().all(|row| !rows.contains(&row.chars().rev().collect())), "{rows:?}");
}

#[test]
fn a_scenario_of_levels_passes_and_is_never_overwritten() {
    for game in ["castle-defense", "marble-escape", "docs/examples/theseus.ron"] {
        let source = if game.ends_with(".ron") {
            project_path(game).display().to_string()
        } else {
            game.into()
        };
        let (folder, line) =
            (Folder::with(&[]), format!("generate \"{source}\" --count 2 -o new.scenario.ron"));
        folder.run(&line, "").exits(0);
        assert!(
            folder.run("test new.scenario.ron", "").exits(0).stdout.contains("2 passed"),
            "{game}"
        );
        let audits = folder.run("audit new.scenario.ron --json", "").exits(0).json();
        assert!(audits.iter().all(|it| it["unneeded"] == json!([])), "{audits:?}");
        folder.run(&line, "").exits(1).complains("already exists");
    }
}

#[test]
fn an_impossible_request_names_its_condition() {
    let line = "generate - --rules sokoban --vary \"box=1 goal=1 player\"";
    gridwright(&format!("{line} --length 9.."), "@$ .")
        .exits(3)
        .complains("no board met the length: they took from 1 to 2");
    gridwright(&format!("{line} --needs wall --timeout 3"), "@$ .")
        .exits(3)
        .complains("no board needed `wall`");
    gridwright(&format!("{line} --score 1.."), "@$ .").exits(1).complains("no score");
    gridwright(&format!("{line} --at row"), "@$ .").exits(1).complains("whether it may change");
    gridwright("generate sokoban --vary bx", "").exits(1).complains("did you mean `box`");
    gridwright("generate sokoban --length 5..2", "").exits(2).complains("ends before it starts");
    gridwright("generate marble-escape --length 11..", "")
        .exits(1)
        .complains("the bound on moves is 10");
}

#[test]
fn an_audit_measures_a_level_and_marks_what_it_does_not_need() {
    let board = "#######\n#@$ . #\n# $  .#\n#    ##\n#######";
    let audit = gridwright("audit - --rules sokoban --json", board).exits(0).json().remove(0);
    assert_eq!([&audit["moves"], &audit["switches"], &audit["detours"]], [8, 1, 0]);
    assert_eq!(audit["unneeded"], json!([{"kind": "wall", "cells": [[3, 5]]}]));
    let graph = gridwright("graph - --rules sokoban --json", board).json().remove(0);
    let share = graph["dead"].as_f64().unwrap() / graph["states"].as_f64().unwrap();
    assert!((audit["dead_share"].as_f64().unwrap() - share).abs() < 1e-9);
    assert!(gridwright("audit - --rules sokoban", board).stdout.contains("#    ##   #    ×#"));

    let stopped = gridwright("audit - --rules sokoban --json --max-states 5", board)
        .exits(3)
        .json()
        .remove(0);
    assert_eq!([&stopped["status"], &stopped["unneeded"]], [&json!("unknown"), &json!(null)]);
}

#[test]
fn an_audit_lists_the_steps_that_no_level_uses() {
    let rules = project_file("rules/sokoban.ron")
        .replace("    goal:", "    turn: [Remove(who: \"wall\", at: \"row == 1\")], goal:");
    let folder = Folder::with(&[("it.ron", &rules)]);
    let report = |boards| folder.run("audit - --rules it.ron", boards).exits(0).stdout;
    let line = line_of("rules/sokoban.ron", "    goal:");
    let unused = format!("No best solution uses:\n  the `Remove` at it.ron:{line}\n");
    assert!(report("@$.").ends_with(&unused));
    assert!(!report("@$.\n\n@$.\n###").contains("uses"));
}

#[test]
fn never_forbids_states_on_the_command_line_and_in_a_scenario() {
    let answer = |formula: &str| {
        gridwright(&format!("solve - --rules sokoban --answer --never \"{formula}\""), ROOM)
    };
    assert_eq!(answer("false").stdout, "3\n");
    assert_eq!(answer("any(box and row == 2 and col == 3)").stdout, "-1\n");
    answer("box").exits(1).complains("on each cell");
    answer("any(bx)").exits(1).complains("did you mean `box`");
    let scenario = r#"Scenario(format: 1, rules: "sokoban", levels: [(board: "@$ .", expect: [
        Solve(moves: 2), Solve(never: "any(player and col == 2)", status: Unsolvable)])])"#;
    Folder::with(&[("it.scenario.ron", scenario)]).run("test it.scenario.ron", "").exits(0);
}

#[test]
fn all_lists_the_best_solutions_in_canonical_order() {
    let all = |most: u32| {
        let line = format!("solve - --rules sokoban --json --letters --all {most}");
        let list =
            gridwright(&line, "######\n#@   #\n#    #\n#  $.#\n######").json()[0]["all"].clone();
        Vec::from_iter(list.as_array().unwrap().iter().map(|it| it["letters"].clone()))
    };
    assert_eq!(all(9), ["ddrR", "drdR", "rddR"]);
    assert_eq!(all(2), ["ddrR", "drdR"]);
}

#[test]
fn the_border_does_not_make_a_level_need_walls() {
    // Without the border, the way round the boxes would be shorter.
    let line = "generate - --rules sokoban --vary player --count 1 --needs wall --timeout 3";
    let run = gridwright(line, "######\n# $.@#\n# *  #\n#    #\n######");
    run.exits(3).complains("no board needed `wall`");
}

#[test]
fn with_a_score_a_state_is_dead_if_the_bound_on_moves_leaves_no_time_for_the_best() {
    // Three moves of 1 make the best. 9 is one move from 0, so the best is four moves from there.
    let rules = r#"Rules(format: 1, name: "dial", entities: {"a": ()}, board: (legend: {"a": "a"}),
        counters: {"n": (max: 9)}, goal: (score: Max("if(n == 3, 1, 0)"), moves: 3),
        actions: {"turn": (each: {"k": Range(0, 1)}, steps: [Set(name: "n", to: "(n + 9 + 2 * k) % 10")])})"#;
    let audit = Folder::with(&[("it.ron", rules)]).run("audit - --rules it.ron --json", "a").json();
    assert_eq!(audit[0]["dead_share"], 3.0 / 7.0);
}

#[test]
fn a_step_is_used_if_any_of_the_best_solutions_uses_it() {
    // Only the second of the two solutions passes 1,2.
    let turn = r#"turn: [Remove(who: "wall", at: "any(player and row == 1 and col == 2) and row == 0")], goal:"#;
    let rules = project_file("rules/sokoban.ron").replace("    goal:", turn);
    let folder = Folder::with(&[("it.ron", &rules)]);
    let audit =
        &folder.run("audit - --rules it.ron --json", "######\n#@   #\n#  $.#\n######").json()[0];
    assert_eq!([&audit["solutions"], &audit["unused_steps"]], [&json!("2"), &json!([])]);
}
