//! `new`, `check`, `test`, `--bless` and `completions`.

use std::fs;

use gridwright::Rules;

use crate::support::{Folder, gridwright, project_file};

/// A folder with the starter game, and `levels` in place of its own.
fn starter_with(levels: &str) -> Folder {
    let folder = Folder::with(&[]);
    folder.run("new g", "").exits(0);
    fs::write(folder.path("g.scenario.ron"), scenario(levels)).unwrap();
    folder
}

fn scenario(levels: &str) -> String {
    format!("// Mine.\nScenario(format: 1, rules: \"g.ron\", levels: [\n{levels}\n])\n")
}

fn read(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.path(name)).unwrap()
}

#[test]
fn new_never_overwrites_and_leaves_no_half() {
    for (taken, other) in [("g.ron", "g.scenario.ron"), ("g.scenario.ron", "g.ron")] {
        let folder = Folder::with(&[(taken, "mine")]);
        folder.run("new g", "").exits(1).complains(&format!("{taken} already exists"));
        assert_eq!(read(&folder, taken), "mine");
        assert!(!folder.path(other).exists());
    }
}

#[test]
fn new_refuses_what_it_cannot_do() {
    let folder = Folder::with(&[]);
    folder.run("new \"my game\"", "").exits(2).complains("cannot name a game");
    folder.run("new g.scenario", "").exits(2).complains("cannot name a game");
    folder.run("new nowhere/g", "").exits(1).complains("cannot write nowhere/g.ron");
    folder.run("new g --from sokobn", "").exits(1).complains("did you mean `sokoban`?");
    assert_eq!(folder.path("").read_dir().unwrap().count(), 0);
}

#[test]
fn a_copy_of_each_shipped_game_is_renamed_and_sound() {
    for name in Rules::shipped_names() {
        let folder = Folder::with(&[]);
        folder.run(&format!("new mine.ron --from {name}"), "").exits(0);
        let original = project_file(&format!("rules/{name}.ron"));
        let renamed = original.replacen(&format!("name: \"{name}\""), "name: \"mine\"", 1);
        assert_eq!(read(&folder, "mine.ron"), renamed);
        assert!(read(&folder, "mine.scenario.ron").contains("rules: \"mine.ron\""));
        assert_eq!(folder.run("check mine.scenario.ron", "").exits(0).stderr, "", "{name}");
    }
}

#[test]
fn files_are_found_from_the_scenario_and_from_its_copy() {
    let folder = starter_with(r#"(file: "boards.txt", level: 2, expect: [Solve(moves: 3)])"#);
    fs::write(folder.path("boards.txt"), "@E\n\n@..E\n").unwrap();
    fs::create_dir(folder.path("deep")).unwrap();
    folder.run("new deep/copy --from g.ron", "").exits(0);
    fs::remove_file(folder.path("g.ron")).unwrap();
    let output = folder.run("test deep/copy.scenario.ron", "").exits(0);
    assert!(output.stdout.ends_with("1 passed, 0 failed\n"));
}

#[test]
fn check_goes_on_after_a_bad_file() {
    let output = starter_with("").run("check lost.ron g.ron", "").exits(1).complains("lost.ron");
    assert!(output.stdout.starts_with("lost.ron: 1 error\ng.ron: ok\n  "), "{}", output.stdout);
    assert!(gridwright("check marble-escape", "").exits(0).stdout.contains("native"));
}

#[test]
fn a_failure_shows_the_boards_side_by_side() {
    let folder = starter_with(r#"(board: "@.\n.E", expect: [Run(moves: "R", board: "@.\n.E")])"#);
    let output = folder.run("test g.ron", "").exits(1).stdout;
    let lines: Vec<Vec<_>> = output.lines().map(|it| it.split_whitespace().collect()).collect();
    assert!(output.contains("FAIL  Level 1: Run, at g.scenario.ron:3"), "{output}");
    assert_eq!(lines[2..5], [vec!["expected", "got"], vec!["@.", ".@", "<"], vec![".E", ".E"]]);
}

#[test]
fn bless_changes_only_the_results() {
    let cases = [
        (r#"(board: "@.E")"#, r#"(board: "@.E", expect: [Solve(moves: 2)])"#),
        (r#"(board: "@.E", expect: [])"#, r#"(board: "@.E", expect: [Solve(moves: 2)])"#),
        ("(\n\tboard: \"@E\",\n)", "(\n\tboard: \"@E\",\n\texpect: [Solve(moves: 1)],\n)"),
        (
            r#"(board: "@.E", expect: [Solve( moves : /* é */ 9 /* b */ ), Count()])"#,
            r#"(board: "@.E", expect: [Solve( moves : /* é */ 2 /* b */ ), Count(states: 3)])"#,
        ),
        (
            "(board: \"@E\", expect: [Solve( // soon\n)])",
            "(board: \"@E\", expect: [Solve(moves: 1,  // soon\n)])",
        ),
        (
            r#"(board: "@#E", expect: [Solve(moves: 2, solution: "right; right")])"#,
            r#"(board: "@#E", expect: [Solve(status: Unsolvable)])"#,
        ),
        (
            r#"(board: "@#E", expect: [Solve(moves: 2, status: Solved)])"#,
            r#"(board: "@#E", expect: [Solve(status: Unsolvable)])"#,
        ),
        (
            "(board: \"@.E\", expect: [Count(depths: [\n\t1, // start\n\t7, /* a /* b */ */\n])])",
            "(board: \"@.E\", expect: [Count(depths: [\n\t1, // start\n\t1, 1, /* a /* b */ */\n])])",
        ),
        (
            "(board: \"@E\", expect: [Count(depths: [1, 2, // two\n3 /* three */, 4])])",
            "(board: \"@E\", expect: [Count(depths: [1, 1, // two\n/* three */ ])])",
        ),
        (
            "(board: r#\"@#E\"#, expect: [Solve(moves: // moves: 3\n2 /* b */, status: Solved)])",
            "(board: r#\"@#E\"#, expect: [Solve(// moves: 3\n/* b */ status: Unsolvable)])",
        ),
        (
            r#"(name: "\" //", board: "@#E", expect: [Solve(solution: /* a */ "R /* b */")])"#,
            r#"(name: "\" //", board: "@#E", expect: [Solve(/* a */ status: Unsolvable)])"#,
        ),
        (
            r#"(board: "@.E", expect: [Run(moves: "R")])"#,
            "(board: \"@.E\", expect: [Run(moves: \"R\", status: Playing, board: r#\"\n    .@E\n\"#)])",
        ),
    ];
    for ((before, after), line_end) in cases.into_iter().zip(["\n", "\r\n"].into_iter().cycle()) {
        let folder = starter_with("");
        fs::write(folder.path("g.scenario.ron"), scenario(before).replace('\n', line_end)).unwrap();
        folder.run("test g.ron --bless", "").exits(0);
        assert_eq!(read(&folder, "g.scenario.ron"), scenario(after).replace('\n', line_end));
        assert!(folder.run("test g.ron", "").exits(0).stdout.contains("  ok "));
    }
}

#[test]
fn bless_keeps_what_it_cannot_make_true() {
    for expect in [r#"Solve(moves: "RR")"#, r#"Illegal(moves: "R")"#, r#"Run(moves: "hop")"#] {
        let levels = format!(r#"(board: "@.E", expect: [{expect}])"#);
        let folder = starter_with(&levels);
        folder.run("test g.ron --bless", "").exits(1);
        assert_eq!(read(&folder, "g.scenario.ron"), scenario(&levels));
    }
}

#[test]
fn bless_states_the_counters_and_a_scenario_is_tested_once() {
    let rules = r#"Rules(format: 1, name: "g", counters: {"n": (max: 9)}, params: {"idle": 1},
        entities: {"ghost": (), "gate": ()}, board: (legend: {".": "", "g": "gate"}),
        turn: [Set(name: "n", to: "n + 2"), Spawn(who: "ghost", at: "not gate")])"#;
    let levels = scenario(r#"(board: "g.", expect: [Run(turns: 1)])"#);
    let folder = Folder::with(&[("g.ron", rules), ("g.scenario.ron", &levels)]);
    folder.run("test g.ron --bless", "").exits(0).complains("`idle` is never used");
    // The ghost has no token, and its initial is the gate's.
    let blessed = read(&folder, "g.scenario.ron");
    assert!(blessed.contains(r#"counters: {"n": 2}"#) && blessed.contains("gG\n"), "{blessed}");
    let output = folder.run("test g.ron g.scenario.ron", "").exits(0);
    assert!(output.stdout.ends_with("1 passed, 0 failed\n"), "{}", output.stdout);
    folder.run("run g.ron --turns 1", "").exits(0).complains("`idle` is never used");
}

#[test]
fn a_game_without_a_goal_is_refused_once() {
    assert_eq!(gridwright("solve life", "").exits(1).stderr.matches("nothing to solve").count(), 1);
}

#[test]
fn among_spells_moves_by_name() {
    let text = r#"Rules(format: 1, name: "sum", counters: {"total": (max: 99)}, entities: {},
        board: (legend: {".": ""}), params: {"big": 7}, goal: (win: "total == 10", lose: "total > 10"),
        actions: {"add": (each: {"n": Among({"most": "big", "one": 1, "two": 2})},
            steps: [Set(name: "total", to: "total + n")])})"#;
    let folder = Folder::with(&[("sum.ron", text)]);
    let solved = folder.run("solve - --rules sum.ron --json", ".").exits(0).json();
    assert_eq!(solved[0]["solution"], serde_json::json!(["most", "one", "two"]));
    folder.run("run - --rules sum.ron --moves tow", ".").exits(1).complains("did you mean `two`?");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(gridwright(&format!("completions {shell}"), "").exits(0).stdout.contains("bless"));
    }
}

#[test]
fn every_command_has_examples_and_is_documented_with_its_flags() {
    let (page, help) = (project_file("docs/cli.md"), gridwright("--help", "").stdout);
    let listed = help.lines().skip_while(|it| *it != "Commands:").skip(1);
    let commands = listed.take_while(|it| !it.is_empty()).filter(|it| !it.starts_with("   "));
    let commands: Vec<_> = commands.filter_map(|it| it.split_whitespace().next()).collect();
    assert!(commands.contains(&"check"));
    for command in commands.into_iter().filter(|it| *it != "help") {
        let help = gridwright(&format!("{command} --help"), "").exits(0).stdout;
        assert!(help.contains("Examples:"), "{command}");
        assert!(page.contains(&format!("| `{command}")), "docs/cli.md lacks {command}");
        let words = help.split(|c: char| !c.is_alphanumeric() && c != '-');
        for flag in words.filter(|it| it.starts_with("--")) {
            assert!(page.contains(flag), "docs/cli.md lacks {flag}");
        }
    }
}
