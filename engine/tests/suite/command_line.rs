//! What scripts may rely on: keys, answers, exit statuses and the places of errors.

use serde_json::{Value, json};

use crate::support::{Folder, gridwright, project_file};

const ONE_TILT: &str = "3 6\n######\n#R.OB#\n######\n";
const HOPELESS: &str = "3 7\n#######\n#.BR.O#\n#######\n";
const BAD_TOKEN: &str = "3 6\n######\n#R?OB#\n######\n";
const SOLVE_MARBLES: &str = "solve - --rules marble-escape";

/// Asserts that `object` has every key of `expected`, with its value. More keys are allowed.
#[track_caller]
fn assert_holds(object: &Value, expected: Value) {
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(object.get(key), Some(value), "`{key}` of {object}");
    }
}

#[test]
fn solve_prints_an_object_for_each_board() {
    let boards = [ONE_TILT, HOPELESS].concat();
    let lines = gridwright(&format!("{SOLVE_MARBLES} --json"), &boards).exits(0).json();
    assert_eq!(lines.len(), 2);
    assert_holds(&lines[0], json!({"level": 1, "status": "solved", "moves": 1, "score": null}));
    assert_holds(&lines[0], json!({"solution": ["right"], "engine": "native"}));
    assert!(lines[0]["states"].is_u64());
    assert_holds(&lines[1], json!({"level": 2, "status": "unsolvable", "moves": null}));
}

#[test]
fn a_simulation_has_a_setup_and_no_moves_to_spell() {
    let lines = gridwright("solve - --rules castle-defense --json", "1 4 1\n1 0 1 1\n").json();
    assert_holds(&lines[0], json!({"score": 3, "setup": ["archer 1,0 1,2 1,3"], "solution": []}));
}

#[test]
fn run_prints_the_end_of_the_game() {
    let lines =
        gridwright("run - --rules marble-escape --json --moves R", ONE_TILT).exits(0).json();
    assert_holds(&lines[0], json!({"level": 1, "status": "won", "moves": 1, "score": null}));
    assert_eq!(lines[0]["board"], json!(["######", "#..OB#", "######"]));
    assert_eq!(lines[0]["counts"], json!({"hole": 1, "wall": 14, "red": 0, "blue": 1}));
    assert!(lines[0].get("counters").is_some());
}

#[test]
fn count_says_whether_it_is_complete() {
    let count = |flags| {
        let line = format!("count - --rules lights-out --past-goal --json {flags}");
        gridwright(&line, "00\n00\n").exits(0).json().remove(0)
    };
    assert_holds(&count(""), json!({"states": 16, "depths": [1, 4, 6, 4, 1], "complete": true}));
    assert_holds(&count("--max-moves 1"), json!({"depths": [1, 4], "complete": false}));
}

#[test]
fn a_commands_objects_all_have_the_same_keys() {
    let boards = "00\n\n0?1\n\n1111\n1101\n";
    for command in ["solve", "run", "count", "graph"] {
        let line = format!("{command} - --rules lights-out --json --max-states 5");
        let lines = gridwright(&line, boards).exits(1).json();
        let keys = |line: &Value| Vec::from_iter(line.as_object().unwrap().keys().cloned());
        assert!(lines.iter().all(|line| keys(line) == keys(&lines[0])), "{lines:?}");
        assert_holds(&lines[0], json!({"error": null, "limit": null}));
        assert_holds(&lines[1], json!({"status": "error", "limit": null}));
        assert_holds(&lines[2], json!({"error": null, "limit": "states"}));
    }
}

#[test]
fn answer_is_one_word_a_board_even_after_a_bad_one() {
    let boards = [ONE_TILT, BAD_TOKEN, HOPELESS].concat();
    let output = gridwright(&format!("{SOLVE_MARBLES} --answer"), &boards).exits(1);
    assert_eq!(output.complains("<stdin>:7:3").stdout, "1\nerror\n-1\n");
}

#[test]
fn a_second_file_is_told_where_it_belongs() {
    for files in ["game.ron levels.txt", "levels.txt game.ron"] {
        gridwright(&format!("solve {files}"), "")
            .exits(2)
            .complains("`levels.txt --rules game.ron`");
    }
}

#[test]
fn level_picks_one_board() {
    let boards = [ONE_TILT, HOPELESS].concat();
    let pick = |level| gridwright(&format!("{SOLVE_MARBLES} --json --level {level}"), &boards);
    let lines = pick(2).exits(0).json();
    assert_eq!(lines.len(), 1);
    assert_holds(&lines[0], json!({"level": 2, "status": "unsolvable"}));
    pick(3).exits(1).complains("no level 3");
}

#[test]
fn set_overrides_the_header_which_overrides_the_default() {
    // One archer, in the middle, reaches both enemies in time only with a range of 2.
    let answer = |flags| {
        let line = format!("solve - --rules castle-defense --answer --set archers=1 {flags}");
        gridwright(&line, "2 3 2\n1 0 0\n0 0 1\n").exits(0).stdout
    };
    assert_eq!([answer(""), answer("--set range=1")], ["2\n", "1\n"]);
}

#[test]
fn set_overrides_a_level_which_overrides_its_scenario() {
    let scenario = r#"Scenario(format: 1, rules: "castle-defense", params: {"archers": 2}, levels: [
        (board: "1 5 1\n1 1 1 1 1"),
        (board: "1 5 1\n1 1 1 1 1", params: {"archers": 1}),
    ])"#;
    let folder = Folder::with(&[("mine.ron", scenario)]);
    assert_eq!(folder.run("solve mine.ron --answer", "").exits(0).stdout, "2\n1\n");
    assert_eq!(folder.run("solve mine.ron --answer --set archers=4", "").stdout, "4\n4\n");
}

#[test]
fn a_wrong_command_line_exits_with_2() {
    for flags in ["--json --answer", "--level 0", "--set range", "--max-memory lots", "--what"] {
        let output = gridwright(&format!("solve marble-escape {flags}"), "").exits(2);
        assert_eq!(output.stdout, "");
    }
}

#[test]
fn an_unknown_name_exits_with_1_and_gives_the_nearest() {
    gridwright("solve marble-escap", "").exits(1).complains("marble-escape");
    gridwright("solve castle-defense --set archer=2", "").exits(1).complains("`archers`");
    gridwright("solve absent.txt --rules sokoban", "").exits(1).complains("absent.txt");
}

#[test]
fn an_illegal_move_or_one_after_the_end_is_named() {
    let run = |rules, moves, board| {
        gridwright(&format!("run - --rules {rules} --moves \"{moves}\""), board).exits(1)
    };
    run("peg-solitaire", "0,1 left", "oo.\n").complains("0,1 left");
    run("marble-escape", "right; up", ONE_TILT).complains("`up`");
}

#[test]
fn a_bad_board_is_shown_with_its_place() {
    let folder = Folder::with(&[("boards.txt", BAD_TOKEN)]);
    let output = folder.run("solve boards.txt --rules marble-escape --json", "").exits(1);
    let lines = output.complains("boards.txt:3:3").complains("`?`").json();
    assert_holds(&lines[0], json!({"level": 1, "status": "error"}));
    assert!(lines[0]["error"].as_str().unwrap().contains('?'));
}

#[test]
fn a_mistake_in_a_formula_is_shown_with_its_place() {
    let rules = project_file("rules/marble-escape.ron").replace("none(blue)", "none(bleu)");
    let mut lines = rules.lines().zip(1..);
    let (column, line) = lines.find_map(|(text, line)| Some((text.find("bleu")?, line))).unwrap();
    let output = Folder::with(&[("mine.ron", &rules)]).run("solve - --rules mine.ron", ONE_TILT);
    output.exits(1).complains(&format!("mine.ron:{line}:{}", column + 1)).complains("`blue`");
}

#[test]
fn a_board_cut_short_anywhere_is_an_error() {
    for (rules, board) in [("marble-escape", ONE_TILT), ("castle-defense", "2 3 1\n0 1 0\n1 0 0")] {
        for end in 0..board.trim_end().len() {
            let output = gridwright(&format!("solve - --rules {rules}"), &board[..end]);
            output.exits(1).complains("<stdin>");
        }
    }
}

#[test]
fn crlf_reads_like_lf() {
    let rules = project_file("rules/marble-escape.ron").replace('\n', "\r\n");
    let boards = [ONE_TILT, HOPELESS].concat();
    let folder = Folder::with(&[("mine.ron", &rules)]);
    let crlf = folder.run("solve - --rules mine.ron --json", &boards.replace('\n', "\r\n"));
    assert_eq!(crlf.exits(0), gridwright(&format!("{SOLVE_MARBLES} --json"), &boards));
}

#[test]
fn output_is_the_same_for_any_number_of_threads() {
    let many = [ONE_TILT, HOPELESS, BAD_TOKEN].concat().repeat(200);
    let jobs = [
        (SOLVE_MARBLES, &*many),
        ("solve castle-defense --engine reference", ""),
        ("solve sliding-tiles --level 1", ""),
        ("count lights-out --level 2", ""),
    ];
    for (job, stdin) in jobs {
        let with = |threads| gridwright(&format!("{job} --json --threads {threads}"), stdin);
        let alone = with(1);
        assert!(!alone.json().is_empty());
        assert_eq!(with(2), alone, "{job}");
        assert_eq!(with(7), alone, "{job}");
    }
}

#[test]
fn colour_is_left_out_of_pipes_and_under_no_color() {
    let coloured = |env: &[_]| {
        let output = Folder::with(&[]).run_with_env("run marble-escape", "", env);
        output.exits(0).stdout.contains('\x1b')
    };
    assert!(coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!coloured(&[]));
    assert!(!coloured(&[("CLICOLOR_FORCE", "0")]));
    let mistake = Folder::with(&[]).run_with_env("run nothing", "", &[("CLICOLOR_FORCE", "0")]);
    assert!(!mistake.exits(1).stderr.contains('\x1b'));
    assert!(!coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn a_limit_is_unknown_and_never_no_solution() {
    for limit in ["--max-states 100", "--max-memory 1K", "--timeout 0"] {
        let run =
            |command| gridwright(&format!("{command} klotski --level 2 {limit}"), "").exits(3);
        assert_eq!(run("solve --answer").stdout, "unknown\n");
        assert_holds(&run("solve --json").json()[0], json!({"status": "unknown", "moves": null}));
        assert!(run("solve").stdout.contains("unknown"));
        assert_eq!(run("count --json").json()[0]["complete"], false);
    }
}

#[test]
fn native_solvers_obey_limits() {
    for game in ["castle-defense", "marble-escape"] {
        let line = format!("solve {game} --level 1 --engine native --max-states 2 --answer");
        assert_eq!(gridwright(&line, "").exits(3).stdout, "unknown\n");
    }
}

#[test]
fn test_fails_on_a_wrong_result_until_it_is_blessed() {
    let scenario = r#"Scenario(format: 1, rules: "lights-out", levels: [
        (board: "11", expect: [Solve(moves: 7)]), // one press
    ])"#;
    let folder = Folder::with(&[("mine.ron", scenario)]);
    assert!(folder.run("test mine.ron", "").exits(1).stdout.contains("expected 7, but got 1"));
    folder.run("test mine.ron --bless", "").exits(0);
    let blessed = std::fs::read_to_string(folder.path("mine.ron")).unwrap();
    assert_eq!(blessed, scenario.replace("moves: 7", "moves: 1"));
}
