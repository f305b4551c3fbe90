//! Solutions that are found, and not proven best.

use gridwright::{Options, Outcome, Rules, Status};
use serde_json::Value;

use crate::support::{Folder, gridwright, project_file};

const ENGLISH: &str = "  ooo\n  ooo\nooooooo\nooo.ooo\nooooooo\n  ooo\n  ooo";
const TILES: &str = "8 6 7\n2 5 4\n3 0 1";

fn joined(list: &Value) -> String {
    Vec::from_iter(list.as_array().unwrap().iter().map(|it| it.as_str().unwrap())).join("; ")
}

fn castle(rows: usize, cols: usize) -> String {
    let mut random = fastrand::Rng::with_seed(3);
    let mut cell = |_| if random.u8(..10) < 3 { "1 " } else { "0 " };
    let lines = (0..rows).map(|_| String::from_iter((0..cols).map(&mut cell)) + "\n");
    format!("{rows} {cols} 4\n{}", String::from_iter(lines))
}

#[test]
fn any_wins_a_board_that_is_too_large_to_prove() {
    for threads in [1, 2] {
        let board = Rules::shipped("peg-solitaire").unwrap().board(ENGLISH).unwrap();
        let found = board.solve(&Options::new().any(true).threads(threads)).unwrap();
        assert_eq!((found.outcome(), found.length()), (Outcome::Found, Some(31)));
        let mut position = board.start().unwrap();
        found.moves().iter().for_each(|it| position.apply(it).unwrap());
        assert_eq!(position.status(), Status::Won);
    }
}

#[test]
fn any_says_found_or_gives_a_proof() {
    for engine in ["auto", "reference", "compiled", "symbolic"] {
        let solve = format!("solve - --rules sokoban --any --json --engine {engine}");
        let lines = gridwright(&solve, "#@$ .#\n\n#@.$#").exits(0).json();
        assert_eq!([&lines[0]["status"], &lines[1]["status"]], ["found", "unsolvable"], "{engine}");
        assert!(lines[0]["moves"] == 2 && lines[0]["at_least"].as_u64() <= Some(2));
    }
    let bounded = gridwright("solve - --rules sokoban --any --max-moves 1", "#@$ .#").exits(0);
    assert!(bounded.stdout.contains("no solution within 1 move"));
}

#[test]
fn on_one_thread_under_a_limit_on_states_it_finds_the_same_solution() {
    let solve = "solve - --rules sliding-tiles --any --json --threads 1 --max-states 100000";
    let [first, second] = [0, 1].map(|_| gridwright(solve, TILES).exits(0).json().remove(0));
    assert_eq!((&first["status"], &first["solution"]), (&"found".into(), &second["solution"]));
}

#[test]
fn a_limit_leaves_the_best_found() {
    let limit = "--rules sliding-tiles --no-estimate --max-states 20000";
    let line = gridwright(&format!("solve - {limit} --json"), TILES).exits(3).json().remove(0);
    assert_eq!((&line["status"], &line["moves"]), (&"unknown".into(), &Value::Null));
    let moves = joined(&line["best_found"]["solution"]);
    let played =
        gridwright(&format!("run - --rules sliding-tiles --json --moves \"{moves}\""), TILES);
    assert_eq!(played.exits(0).json()[0]["status"], "won");

    let text = gridwright(&format!("solve - {limit}"), TILES).exits(3).stdout;
    let (found, least) = (&line["best_found"]["moves"], &line["at_least"]);
    assert!(text.contains(&format!("found {found} moves; none has fewer than {least}")), "{text}");
    let run = gridwright(&format!("run - {limit} --json"), TILES).exits(3).json().remove(0);
    assert_eq!((&run["status"], &run["search"]), (&"won".into(), &"unknown".into()));
}

#[test]
fn local_search_betters_the_first_setups() {
    let board = castle(8, 40);
    let mut rules = Rules::shipped("castle-defense").unwrap();
    rules.set_param("archers", &[6]).unwrap();
    for (engine, states) in [("native", 200_000), ("compiled", 20_000)] {
        let flags = format!("--rules castle-defense --set archers=6 --engine {engine}");
        let solve = format!("solve - {flags} --json --max-states {states}");
        let found = gridwright(&solve, &board).exits(3).json()[0]["best_found"].clone();
        let listing = Options::new().best_found(false).max_states(states);
        let listed = rules.board(&board).unwrap().solve(&listing).unwrap();
        assert!(found["score"].as_i64() > listed.best_found().unwrap().score(), "{engine}");
        let (setup, turns) = (joined(&found["setup"]), &found["moves"]);
        let run = format!(
            "run - --rules castle-defense --set archers=6 --json --setup \"{setup}\" --turns {turns}"
        );
        assert_eq!(gridwright(&run, &board).exits(0).json()[0]["score"], found["score"]);
    }
}

#[test]
fn a_guide_leads_where_the_rules_give_no_distance() {
    // The lock opens on one of a million settings, and only the guide tells which dial is right.
    // With `last`, moves do not commute, and so are not given to the SAT solver.
    let rules = |guide: &str| {
        format!(
            r#"Rules(format: 1, name: "lock", entities: {{"dial": (fields: {{"at": (max: 9)}})}},
            board: (legend: {{"0": "dial"}}),
            actions: {{"turn": (each: {{"p": Pieces("dial")}}, steps: [
                Set(name: "p.at", to: "(p.at + 1) % 10"), Set(name: "last", to: "p.col")])}},
            counters: {{"last": (max: 5)}},
            goal: (win: "if(all(dial.at == 7), true, false)", {guide}))"#
        )
    };
    let solve = "solve - --rules it.ron --any --json --threads 1 --max-states 3000";
    let status = |guide| {
        Folder::with(&[("it.ron", &rules(guide))]).run(solve, "000000").json()[0]["status"].clone()
    };
    assert_eq!([status(""), status(r#"guide: "sum(abs(dial.at - 7))""#)], ["unknown", "found"]);
}

#[test]
fn a_scenario_expects_only_that_a_solution_is_found() {
    let test = |expect: &str| {
        let scenario = format!(
            r#"Scenario(format: 1, rules: "it.ron", levels: [(board: "@$ .", expect: [{expect}])])"#
        );
        Folder::with(&[("s.ron", &scenario), ("it.ron", &project_file("rules/sokoban.ron"))])
            .run("test s.ron", "")
    };
    test("Solve(any: true, status: Found)").exits(0);
    test("Solve(any: true, status: Unsolvable)").exits(1);
    test("Solve(any: true, moves: 2)").exits(1).complains("only the `status`");
}
