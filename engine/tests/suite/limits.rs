//! Limits, interrupts, threads and the choice of engine. Each job that is to be stopped would
//! otherwise run for days, so no test needs a clock.

use crate::support::{Folder, gridwright};

const ENGINES: [&str; 2] = ["reference", "compiled"];

const ENDLESS: &str = r#"Repeat(times: 16000000, steps: [
    Repeat(times: 16000000, steps: [Set(name: "n", to: "(n + 1) % 7")]),
])"#;

/// A folder with `game.ron`, which has these sections and is never won.
fn game(sections: &str) -> Folder {
    let rules = format!(
        r#"Rules(format: 1, name: "game", counters: {{"n": (max: 9)}}, entities: {{"a": ()}},
        board: (legend: {{".": "", "a": "a"}}), goal: (win: "n == 9"), {sections})"#
    );
    Folder::with(&[("game.ron", &rules)])
}

fn filled(cell: &str, side: usize) -> String {
    (cell.repeat(side) + "\n").repeat(side)
}

#[test]
fn every_limit_ends_a_search_with_what_was_learned() {
    let limits =
        [("--max-states 200", "states"), ("--max-memory 1M", "memory"), ("--timeout 0.05", "time")];
    for (engine, (flag, limit)) in ENGINES.iter().flat_map(|it| limits.map(|limit| (it, limit))) {
        let run = |command: &str| {
            let line = format!("{command} - --rules lights-out --engine {engine} {flag}");
            gridwright(&line, &filled("1", 7)).exits(3)
        };
        assert!(run("solve").stdout.contains(&format!("unknown, stopped by the limit on {limit}")));
        assert_eq!(run("count --json").json()[0]["complete"], false);
    }
    for engine in ENGINES {
        let line = format!("solve - --rules lights-out --engine {engine} --max-states 200 --json");
        let answer = &gridwright(&line, &filled("1", 7)).exits(3).json()[0];
        // There are 1 + 49 states within one move.
        assert_eq!(answer["status"], "unknown");
        assert_eq!((&answer["states"], &answer["at_least"]), (&200.into(), &2.into()));
    }
}

#[test]
fn time_runs_out_within_a_step() {
    let games = [
        format!("setup: [{ENDLESS}]"),
        format!("turn: [{ENDLESS}]"),
        format!(r#"setup: [Place(who: "a")], actions: {{"go": (steps: [{ENDLESS}])}}"#),
    ];
    for (sections, engine) in games.iter().flat_map(|it| ENGINES.map(|engine| (it, engine))) {
        let line = format!("solve - --rules game.ron --engine {engine} --timeout 0.05 --answer");
        assert_eq!(game(sections).run(&line, "a..").exits(3).stdout, "unknown\n");
    }
}

#[test]
fn limits_hold_among_billions_of_setups() {
    let legal = game(r#"setup: [Place(who: "a", count: 12)]"#);
    let illegal = game(r#"setup: [Place(who: "a", count: 12), Require(that: "none(a)")]"#);
    let jobs = [
        (&legal, "solve --max-states 100"),
        (&legal, "count --max-memory 1M"),
        (&illegal, "solve --timeout 0.05"),
    ];
    for ((folder, job), engine) in jobs.iter().flat_map(|it| ENGINES.map(|engine| (it, engine))) {
        let line = format!("{job} - --rules game.ron --engine {engine}");
        assert!(folder.run(&line, &filled(".", 8)).exits(3).stdout.contains("stopped by"));
    }
}

#[test]
fn time_runs_out_on_a_large_board_and_in_a_native_solver() {
    for engine in ENGINES {
        let line = format!("solve - --rules lights-out --engine {engine} --timeout 0.05 --answer");
        assert_eq!(gridwright(&line, &filled("1", 300)).exits(3).stdout, "unknown\n");
    }
    let board = format!("60 60 9\n{}", filled("1 ", 60));
    let line =
        "solve - --rules castle-defense --set archers=12 --engine native --timeout 0.05 --answer";
    assert_eq!(gridwright(line, &board).exits(3).stdout, "unknown\n");
}

#[test]
fn the_limit_on_states_holds_among_the_moves_of_one_state() {
    let count = r#"Set(name: "a", to: "col + 1 == k % 60 or col == k / 60 % 60 + 60")"#;
    let folder = game(&format!(
        r#"actions: {{"go": (each: {{"k": Range(0, 4000000000)}}, steps: [{count}])}}"#
    ));
    let output = folder.run("count - --rules game.ron --max-states 100 --json", &".".repeat(120));
    assert_eq!(output.exits(3).json()[0]["limit"], "states");
}

#[test]
fn what_cannot_work_is_refused_before_the_search() {
    gridwright("solve klotski --set steps=-1", "").exits(1).complains("cannot have -1 steps");
    gridwright("solve klotski --set steps=99", "").exits(1).complains("narrow the choices of");
    for job in ["graph -o absent/it.dot", "run -o absent/it.gif"] {
        let line = format!("{job} - --rules lights-out");
        gridwright(&line, &filled("1", 7)).exits(1).complains("cannot write absent");
    }
    let empty = Folder::with(&[("it.ron", r#"Scenario(format: 1, rules: "life", levels: [])"#)]);
    empty.run("count it.ron", "").exits(1).complains("has no levels");
}

#[test]
fn a_value_may_outgrow_those_on_the_board() {
    let board = "4\n1 1 1 1\n1 1 1 1\n1 1 1 1\n1 1 1 1\n";
    for (engine, moves) in ENGINES.iter().flat_map(|it| [3, 4].map(|moves| (it, moves))) {
        let line = format!("solve - --rules 2048 --engine {engine} --max-moves {moves} --answer");
        assert_eq!(gridwright(&line, board).exits(0).stdout, format!("{}\n", 1 << moves));
    }
}

#[test]
fn limits_stop_a_simulation() {
    for engine in ENGINES {
        let run = |limit: &str| {
            let line =
                format!("run - --rules life --turns 4000000000 --json --engine {engine} {limit}");
            gridwright(&line, "...\nOOO\n...\n").exits(3)
        };
        run("--timeout 0.05").complains("was stopped by the limit on time");
        run("--max-states 10").complains("turn 12 was stopped by the limit on states");
    }
}

#[cfg(unix)]
#[test]
fn an_interrupt_ends_a_search_like_a_limit() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let folder = game(&format!(r#"setup: [Place(who: "a")], turn: [{ENDLESS}]"#));
    std::fs::write(folder.path("board.txt"), "a..").unwrap();
    for engine in ENGINES {
        let mut child = Command::new(env!("CARGO_BIN_EXE_gridwright"))
            .args(["solve", "board.txt", "--rules", "game.ron", "--verbose", "--engine", engine])
            .current_dir(folder.path(""))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // The note on the engine comes once the search has begun.
        let mut notes = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        assert!(notes.any(|note| note.starts_with(&format!("note: {engine} engine"))));
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(3));
        assert!(
            String::from_utf8_lossy(&output.stdout).contains("unknown, stopped by an interrupt")
        );
    }
}

#[test]
fn output_is_the_same_for_any_number_of_threads() {
    let jobs = [
        ("solve klotski --json", String::new()),
        ("count - --rules lights-out --max-states 30000 --json", filled("1", 5)),
        ("count - --rules lights-out --max-states 500 --engine reference", filled("1", 4)),
        ("solve laboratory --engine compiled --json", String::new()),
    ];
    for (job, board) in jobs {
        let [one, many] =
            [1, 5].map(|threads| gridwright(&format!("{job} --threads {threads}"), &board));
        assert!(one.stdout.contains("states"), "{one:?}");
        assert_eq!(one, many);
    }
}

#[test]
fn limits_cover_the_checking_of_a_board() {
    let slow = (0..24).fold("a".to_string(), |inner, _| format!("around({inner}) % 3"));
    let rules = format!(
        r#"Rules(format: 1, name: "game", entities: {{"a": ()}}, goal: (win: "none(a)"),
        board: (legend: {{"a": "a"}}, valid: [(that: "{slow} < 3", else: "it is odd")]))"#
    );
    let folder = Folder::with(&[("game.ron", &rules)]);
    for (flag, limit) in [("--timeout 0.05", "time"), ("--max-memory 100K", "memory")] {
        let output = folder
            .run(&format!("solve - --rules game.ron --json {flag}"), &filled("a", 600))
            .exits(3);
        let answer = &output.complains("reading this board was stopped").json()[0];
        assert_eq!((&answer["status"], &answer["limit"]), (&"unknown".into(), &limit.into()));
    }
}

#[test]
fn refused_setups_count_as_states() {
    let place = r#"Place(who: "a", count: 8)"#;
    let refuse = r#"Require(that: "n == 1")"#;
    let setups = [
        format!("{place}, {refuse}"),
        format!("{place}, {refuse}, {place}"),
        format!(r#"{place}, Pay("1"), {refuse}"#),
    ];
    for (setup, engine) in setups.iter().flat_map(|it| ENGINES.map(|engine| (it, engine))) {
        let command =
            format!("solve - --rules game.ron --json --max-states 5000 --engine {engine}");
        let output = game(&format!("setup: [{setup}]")).run(&command, &filled(".", 12)).exits(3);
        assert_eq!(output.json()[0]["limit"], "states", "{setup} on {engine}");
    }
}

#[test]
fn a_valid_for_each_of_many_entities_finds_the_one_that_fails() {
    let tiles = |last: usize| {
        let tile = |cell: usize| {
            format!(
                "{}{}",
                if cell == 89_999 { last } else { cell },
                if cell % 300 == 299 { '\n' } else { ' ' }
            )
        };
        (0..90_000).map(tile).collect::<String>()
    };
    let count =
        |last| gridwright("count - --rules sliding-tiles --max-moves 1 --json", &tiles(last));
    assert_eq!(count(89_999).exits(0).json()[0]["states"], 3);
    count(7).complains(":1:15").complains("`7` is not valid here: it is repeated");
}

#[test]
fn auto_falls_back_on_what_the_compiler_declines_and_says_why() {
    let rules = r#"Rules(format: 1, name: "torus", entities: {"car": (rigid: true)},
        board: (edge: Wrap, legend: {".": "", "A": "car"}),
        turn: [Move(who: "car", dir: "left")], goal: (win: "any(car and col == 2)"))"#;
    let folder = Folder::with(&[("game.ron", rules)]);
    let why = "rigid pieces on a board that wraps";
    let output = folder.run("solve - --rules game.ron --verbose --json", "AA...").exits(0);
    let answer = &output.complains("the compiler declines").complains(why).json()[0];
    assert_eq!((&answer["engine"], &answer["moves"]), (&"reference".into(), &3.into()));
    let forced = folder.run("solve - --rules game.ron --engine compiled", "AA...");
    assert_ne!(forced.complains(why).code, 0);
}

#[test]
fn verbose_names_what_keeps_a_search_from_going_faster() {
    let rules = r#"Rules(format: 1, name: "walk", entities: {"hero": ()},
        board: (legend: {".": "", "@": "hero"}), counters: {"n": (max: 3)},
        actions: {"go": (each: {"d": Directions}, steps: [Move(who: "hero", dir: "d")])},
        goal: (win: "any(row + col < n)"))"#;
    let folder = Folder::with(&[("game.ron", rules)]);
    let output =
        folder.run("count - --rules game.ron --verbose", &large("", &[&["@"]], ".")).exits(0);
    let output = output.complains("`any(row + col < n)`, at game.ron:4, is tried on every cell");
    output.complains("no circuit: the board has over 4,096 cells");
}

/// A square board of `ground`, with the cells of `corner` in its top left.
fn large(header: &str, corner: &[&[&str]], ground: &str) -> String {
    const SIDE: usize = 100;
    let row = |row: usize| {
        let cell = |col| corner.get(row).and_then(|it| it.get(col)).copied().unwrap_or(ground);
        (0..SIDE).map(cell).collect::<String>() + "\n"
    };
    header.replace('N', &SIDE.to_string()) + &(0..SIDE).map(row).collect::<String>()
}

#[test]
fn every_shipped_game_compiles_on_a_large_board() {
    let tiles =
        |row: usize| (0..20).map(|col| format!("{} ", row * 20 + col)).collect::<String>() + "\n";
    for game in gridwright::Rules::shipped_names() {
        let board = match game {
            "2048" => large("N\n", &[&["2 ", "2 "]], "0 "),
            "baby-shark" => large("N\n", &[&["9 ", "0 ", "1 "]], "0 "),
            "castle-defense" => large("N N 3\n", &[&["1 "]], "0 "),
            "klotski" => large("", &[&["A", "A", "B"], &["A", "A", "B"]], "."),
            "laboratory" => large("N N\n", &[&["2 ", "0 ", "0 ", "0 "], &["0 "]], "1 "),
            "life" => large("", &[&[], &["O", "O", "O"]], "."),
            "lights-out" => large("", &[&["1"]], "0"),
            "marble-escape" => large("N N\n", &[&["R", "B", "#", "O"]], "."),
            "peg-solitaire" => large("", &[&["o", "o"]], "."),
            "rush-hour" => large("", &[&["A", "A", "B"], &[".", ".", "B"]], "."),
            "sliding-tiles" => (0..20).map(tiles).collect(),
            "sokoban" => large("", &[&["#", "@", "$", "-", "."]], "#"),
            "tower-defense" => large("", &[&["3", ".", ".", "E"], &["_", "_", "_"]], "#"),
            other => panic!("{other} has no large board"),
        };
        let line =
            format!("count - --rules {game} --engine compiled --max-moves 0 --max-states 1 --json");
        let output = gridwright(&line, &board);
        assert!(output.stderr.is_empty(), "{game}: {}", output.stderr);
        let count = &output.json()[0];
        assert_eq!((&count["engine"], &count["states"]), (&"compiled".into(), &1.into()), "{game}");
    }
}

#[test]
fn too_many_names_are_refused_once() {
    let counters: String = (0..100_000).map(|it| format!(r#""c{it}": (max: 1),"#)).collect();
    let rules = format!(
        r#"Rules(format: 1, name: "many", counters: {{{counters}}}, entities: {{"a": ()}},
        board: (legend: {{"a": "a"}}))"#
    );
    let refusal = gridwright::Rules::parse("many.ron", &rules).err().unwrap();
    let messages: Vec<_> = refusal.diagnostics().iter().map(|it| it.message()).collect();
    assert_eq!(messages, ["a rule file can have at most 2,000 names"]);
}
