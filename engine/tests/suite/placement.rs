//! Placement puzzles: solving, listing, auditing, generating and playing them.

use std::time::Duration;

use gridwright::{
    Asking, Board, Engine, Input, Limit, Monitor, Options, Outcome, Play, Rules, Status,
};

use crate::support::{Folder, gridwright, project_file, project_path};

const SMALL_SUDOKU: &str = "4 4\n1 - - -\n- - 2 -\n- 3 - -\n- - - 4";
const UNIQUE_SUDOKU: &str = "4 4\n1 2 - 4\n- 4 1 2\n2 1 4 -\n4 - 2 1";

fn pencil(name: &str) -> Rules {
    Rules::open(project_path(&format!("docs/examples/pencil/{name}.ron"))).unwrap()
}

fn blank(side: usize) -> String {
    format!("{side} {side}\n{}", ("- ".repeat(side) + "\n").repeat(side))
}

fn coins(sections: &str) -> gridwright::Result<Rules> {
    let head = r#"format: 1, name: "coins",
        entities: {"coin": (fields: {"v": (min: 1, max: 2), "way": (start: "up")})},
        board: (legend: {".": "", "1..2": "coin(v: it)"})"#;
    Rules::parse("coins.ron", &format!("Rules({head}, {sections})"))
}

fn setups(board: &Board, most: usize, engine: Engine) -> Vec<String> {
    let solutions = board.solutions(most, &Options::new().engine(engine)).unwrap();
    solutions.iter().map(|it| it.setup().join("; ")).collect()
}

#[test]
fn setups_are_in_the_order_of_a_dictionary_on_every_engine() {
    let rules = coins(r#"setup: [Place(who: "coin(v: any)", count: "any")], goal: (win: "true")"#);
    let board = rules.unwrap().board("..").unwrap();
    let expected = ["", " 0,0=1", " 0,0=1 0,1=1", " 0,0=1 0,1=2", " 0,0=2", " 0,0=2 0,1=1"];
    let expected = expected.into_iter().chain([" 0,0=2 0,1=2", " 0,1=1", " 0,1=2"]);
    let expected = Vec::from_iter(expected.map(|it| format!("coin{it}")));
    for engine in [Engine::Reference, Engine::Compiled, Engine::Sat] {
        assert_eq!(setups(&board, 20, engine), expected, "{engine}");
    }
}

#[test]
fn an_empty_grid_has_its_known_number_of_solutions() {
    let board = pencil("sudoku").board(&blank(4)).unwrap();
    assert_eq!(setups(&board, 1000, Engine::Auto).len(), 288);
    let first = pencil("sudoku").board(&blank(9)).unwrap().solve(&Options::new()).unwrap();
    assert_eq!((first.outcome(), first.engine()), (Outcome::Solved, Engine::Sat));
    assert!(first.setup()[0].starts_with("digit 0,0=1 0,1=2 0,2=3 0,3=4"));
    assert!(first.setup()[0].contains("0,8=9 1,0=4 1,1=5 1,2=6 1,3=7 1,4=8 1,5=9 1,6=1"));
}

#[test]
fn conditions_that_cannot_be_met_are_unsolvable_wherever_they_stand() {
    let required = r#"setup: [Place(who: "coin", count: "any"), Require(that: "count(coin) > 3")],
        goal: (win: "true")"#;
    let board = coins(required).unwrap().board("...").unwrap();
    for engine in [Engine::Reference, Engine::Sat] {
        let outcome = board.solve(&Options::new().engine(engine)).unwrap().outcome();
        assert_eq!(outcome, Outcome::Unsolvable);
    }
    let clash = pencil("sudoku").board(&blank(9).replacen("- -", "5 5", 1)).unwrap();
    assert_eq!(clash.solve(&Options::new()).unwrap().outcome(), Outcome::Unsolvable);
}

#[test]
fn a_fault_among_countless_setups_is_reported() {
    let faulty = r#"setup: [Place(who: "coin", count: "any")],
        goal: (win: "1 / (count(coin) - 70) > 5")"#;
    let board = coins(faulty).unwrap().board(&".........\n".repeat(9)).unwrap();
    let error = board.solve(&Options::new()).unwrap_err().report(false);
    assert!(error.contains("division by zero") && error.contains("7,6"), "{error}");
}

#[test]
fn a_score_is_proven_best_or_else_the_best_found_is_given() {
    let kings = r#"setup: [Place(who: "coin", count: "any")],
        goal: (win: "none(coin and around(coin) > 0)", score: Max("count(coin)"))"#;
    let board = |side: usize| coins(kings).unwrap().board(&(".".repeat(side) + "\n").repeat(side));
    let best = board(7).unwrap().solve(&Options::new()).unwrap();
    assert_eq!((best.outcome(), best.score()), (Outcome::Solved, Some(16)));
    let limited = Options::new().engine(Engine::Sat).max_states(300);
    let stopped = board(14).unwrap().solve(&limited).unwrap();
    assert_eq!(stopped.limit(), Some(Limit::States));
    assert!(stopped.best_found().unwrap().score() > Some(0));
}

#[test]
fn the_solver_stops_at_each_limit() {
    // No two in a row, and one in each of more columns: a pigeonhole, which takes it ages.
    let hard = r#"setup: [Place(who: "coin", count: "any")],
        goal: (win: "all(count(coin, per: row) <= 1) and all(any(coin, per: col))")"#;
    let board = coins(hard).unwrap().board(&(".".repeat(21) + "\n").repeat(20)).unwrap();
    let cancelled = Monitor::default();
    cancelled.cancel();
    for (options, limit) in [
        (Options::new().timeout(Duration::from_millis(50)), Limit::Time),
        (Options::new().max_states(100), Limit::States),
        (Options::new().max_memory(1 << 20), Limit::Memory),
        (Options::new().monitor(cancelled), Limit::Cancelled),
    ] {
        assert_eq!(board.solve(&options).unwrap().limit(), Some(limit));
    }
}

#[test]
fn the_solver_declines_with_a_reason() {
    gridwright("solve sokoban --level 1 --engine sat --any", "")
        .exits(1)
        .complains("a plain `Move`");
    gridwright("solve lights-out --level 1 --engine sat", "").exits(1).complains("prove the best");
    gridwright("count laboratory --level 1 --engine sat", "").exits(1).complains("only solves");
}

#[test]
fn a_simulation_after_the_setup_gets_the_usual_answer() {
    for game in ["laboratory", "castle-defense"] {
        let [usual, by_sat] = ["auto", "sat"].map(|engine| {
            let mut answer =
                gridwright(&format!("solve {game} --level 1 --json --engine {engine}"), "");
            answer = answer.exits(0);
            ["status", "score", "moves", "setup"].map(|key| answer.json()[0][key].clone())
        });
        assert_eq!(by_sat, usual);
    }
}

#[test]
fn moves_that_commute_are_found_on_a_board_too_large_to_search() {
    let board = Rules::shipped("lights-out").unwrap().board(&"11111111\n".repeat(8)).unwrap();
    let solution = board.solve(&Options::new().any(true).threads(1).max_states(100_000)).unwrap();
    let mut position = board.start().unwrap();
    solution.moves().iter().for_each(|text| position.apply(text).unwrap());
    assert_eq!(position.status(), Status::Won);
}

#[test]
fn audit_tells_whether_a_solution_is_the_only_one_and_which_clues_can_go() {
    let audit = |text: &str| pencil("sudoku").board(text).unwrap().audit(&Options::new()).unwrap();
    let (open, full) = (audit(&blank(4)), audit(UNIQUE_SUDOKU));
    assert_eq!(
        (open.is_unique(), open.best_solutions(), open.unneeded()),
        (Some(false), None, None)
    );
    assert_eq!((full.is_unique(), full.unneeded().unwrap().len()), (Some(true), 12));
}

#[test]
fn the_gallery_has_puzzles_with_one_solution_and_no_needless_clue() {
    for name in ["akari", "slitherlink", "nurikabe"] {
        let scenario = project_path(&format!("docs/examples/pencil/{name}.scenario.ron"));
        for level in
            gridwright(&format!("audit \"{}\" --json", scenario.display()), "").exits(0).json()
        {
            assert_eq!(
                (&level["unique"], &level["unneeded"]),
                (&true.into(), &serde_json::json!([]))
            );
        }
    }
}

#[test]
fn generated_puzzles_have_one_solution_and_no_needless_clue() {
    let regions = "4 4 1\n1 1 2 2\n1 1 2 2\n3 3 4 4\n3 3 4 4".to_string();
    for (name, template) in [("sudoku", blank(4)), ("akari", blank(5)), ("star-battle", regions)] {
        let generator = pencil(name).board(&template).unwrap().generator().count(2).unlike(1);
        let levels = generator.run(&Options::new()).unwrap();
        assert_eq!(levels.boards().len(), 2, "{name}");
        for board in levels.boards() {
            let audit = board.audit(&Options::new()).unwrap();
            assert_eq!(
                (audit.is_unique(), audit.unneeded()),
                (Some(true), Some(&[][..])),
                "{name}"
            );
        }
    }
}

fn write(play: &mut Play, (row, col): (usize, usize), digit: char) {
    play.input(Input::Point(row, col)).unwrap();
    play.input(Input::Letter(digit)).unwrap();
}

#[test]
fn a_broken_condition_marks_its_cells_until_it_is_undone() {
    let mut play = pencil("sudoku").board(SMALL_SUDOKU).unwrap().play().unwrap();
    write(&mut play, (0, 1), '2');
    assert_eq!(play.broken_cells(), []);
    write(&mut play, (0, 3), '1');
    assert_eq!(play.broken_cells(), [(0, 0), (0, 3)]);
    assert_eq!(play.prompt().conditions, ["Broken: `once_per(row)`, at 0,0 and 1 more cell"]);
    write(&mut play, (0, 3), '3');
    assert_eq!((play.broken_cells(), play.position().rows().remove(0)), (vec![], "1 2 - 3".into()));
    assert!(play.undo().unwrap());
    assert_eq!(play.setup(), ["digit 0,1=2 0,3=1 ..."]);
    let (again, stopped) = play.replay(play.board()).unwrap();
    assert_eq!((again.broken_cells(), stopped), (play.broken_cells(), None));
    assert!(play.input(Input::Point(0, 0)).and(play.input(Input::Confirm)).is_err());
}

#[test]
fn what_is_only_unfinished_is_marked_once_the_player_is_done() {
    let mut play = pencil("akari").board("1 4\n- - 1 -").unwrap().play().unwrap();
    assert!(play.broken_cells().is_empty());
    assert!(play.input(Input::Done).is_err());
    assert_eq!(play.broken_cells(), [(0, 0), (0, 1), (0, 2), (0, 3)]);
    play.enter("bulb 0,0 ...").unwrap();
    assert!(play.broken_cells().is_empty() && !play.is_over());
    play.input(Input::Point(0, 3)).and(play.input(Input::Confirm)).unwrap();
    assert_eq!(play.position().status(), Status::Won);
    assert!(play.undo().unwrap() && play.asking() == Asking::Setup);
}

#[test]
fn hints_take_back_a_mistake_and_lead_to_a_win() {
    let mut play = pencil("sudoku").board(UNIQUE_SUDOKU).unwrap().play().unwrap();
    write(&mut play, (1, 0), '1');
    let (hint, mut steps) = (play.hint(&Options::new()).unwrap(), Vec::new());
    while let Some((words, text)) = play.step_toward(&hint) {
        play.enter(&text).unwrap();
        steps.push(words);
    }
    assert_eq!(steps[..2], ["take back `digit 1,0=1`", "place `digit 0,2=3`"]);
    assert_eq!((steps.len(), play.position().status()), (5, Status::Won));
}

#[test]
fn hints_lead_through_several_open_places_to_a_game_with_a_score() {
    let two = r#"setup: [Place(who: "coin(v: 2)", count: "..1"), Place(who: "coin", count: "any")],
        turn: [Remove(who: "coin", at: "col == 9")], goal: (score: Max("sum(coin.v * col)"))"#;
    let mut play = coins(two).unwrap().board("...").unwrap().play().unwrap();
    let hint = play.hint(&Options::new()).unwrap();
    while let Some((_, text)) = play.step_toward(&hint) {
        play.enter(&text).unwrap();
    }
    assert_eq!((play.asking(), play.position().setup()), (Asking::Go, hint.setup()));
}

#[test]
fn mistakes_in_a_place_or_a_setup_are_named() {
    for (setup, message) in [
        (r#"Spawn(who: "coin(v: any)", at: "true")"#, "only a `Place` leaves a field open"),
        (r#"Place(who: "coin", count: "1..count(coin)")"#, "must be known before the game"),
        (r#"Place(who: "coin", count: "1...3")"#, "expected a value, found `.`"),
    ] {
        let report = coins(&format!("setup: [{setup}]")).unwrap_err().report(false);
        assert!(report.contains(message), "{report}");
    }
    let open = coins(r#"setup: [Place(who: "coin(v: any, way: any)", count: "1..2")]"#).unwrap();
    let board = open.board("...").unwrap();
    assert_eq!(board.start_with("coin 0,1=2=left").unwrap().setup(), ["coin 0,1=2=left"]);
    for (setup, message) in [
        ("coin 0,1", "`0,1` is not `ROW,COL=V=WAY`"),
        ("coin 0,1=3=up", "`v` cannot be `3`"),
        ("coin 0,1=1=up 0,1=2=up", "0,1 is given twice"),
        ("coin", "`coin` needs from 1 to 2 cells"),
    ] {
        let why = board.start_with(setup).unwrap_err().to_string();
        assert!(why.contains(message), "{why}");
    }
}

#[test]
fn an_authors_name_hides_a_word_of_place() {
    let rules =
        r#"params: {"all": 1}, setup: [Place(who: "coin", count: "all")], goal: (win: "true")"#;
    let board = coins(rules).unwrap().board("...").unwrap();
    assert_eq!(board.solve(&Options::new()).unwrap().setup(), ["coin 0,0"]);
}

#[test]
fn the_manuals_commands_run() {
    let file = |name: &str| project_file(&format!("docs/examples/pencil/{name}.ron"));
    let folder =
        Folder::with(&[("akari.ron", &file("akari")), ("it.ron", &file("akari.scenario"))]);
    let all = folder.run("solve it.ron --level 1 --all 2 --json", "").exits(0).json();
    assert_eq!(all[0]["all"].as_array().unwrap().len(), 1);
    let made = folder.run("generate it.ron --unique --count 1", "").exits(0).stdout;
    folder.run("solve - --rules akari.ron --answer", &made).exits(0);
}

#[test]
fn an_unsolvable_puzzle_names_the_conditions_that_conflict() {
    let rules = coins(
        r#"setup: [Place(who: "coin(v: any)", count: "any")],
        define: {"rich": "sum(coin.v) > 2 and any(coin)", "few": "count(coin) < 2"},
        goal: (win: "rich and none(coin and col == 0) and few")"#,
    );
    let board = rules.unwrap().board("....").unwrap();
    assert_eq!(board.conflicting_conditions(&Options::new()), ["rich", "few"]);
}

#[test]
fn solve_draws_the_grid_and_run_names_what_a_wrong_one_breaks() {
    let folder = Folder::with(&[("sudoku.ron", &project_file("docs/examples/pencil/sudoku.ron"))]);
    let solved = folder.run("solve - --rules sudoku.ron", UNIQUE_SUDOKU).stdout;
    assert!(solved.contains("\n    1 2 3 4\n    3 4 1 2\n"), "{solved}");
    assert!(solved.starts_with("Level 1: solved ("), "{solved}");
    let found = folder.run("solve - --rules sudoku.ron --any", UNIQUE_SUDOKU).stdout;
    assert!(found.starts_with("Level 1: found a solution ("), "{found}");
    assert!(folder.run("run - --rules sudoku.ron", UNIQUE_SUDOKU).stdout.ends_with("Solved.\n"));
    let wrong = r#"run - --rules sudoku.ron --setup "digit 0,2=1 1,0=3 2,3=3 3,1=3""#;
    let ran = folder.run(wrong, UNIQUE_SUDOKU).stdout;
    assert!(ran.contains("Broken: `"), "{ran}");
}

#[test]
fn a_wide_range_of_tokens_is_written_back_through_its_formula() {
    let rules = r#"Rules(format: 1, name: "wide", entities: {"b": (fields: {"n": (max: 9999)})},
        board: (cells: Words, legend: {"10000..19999": "b(n: it - 10000)"}))"#;
    let board = Rules::parse("wide.ron", rules).unwrap().board("10005 11000 19999").unwrap();
    assert_eq!(board.start().unwrap().rows(), ["10005 11000 19999"]);
}
