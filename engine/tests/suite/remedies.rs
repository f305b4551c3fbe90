//! The library's errors name no flag, and the command line adds its own.

use gridwright::{Engine, Error, Formula, Options, Remedy, Replay, Rules, Script};

use crate::support::Folder;

const FAULTY: &str = r#"Rules(
    format: 1, name: "faulty", entities: {"hero": ()}, board: (legend: {".": "", "@": "hero"}),
    actions: {"step": (each: {"d": Directions}, steps: [Move(who: "hero", dir: "d")])},
    goal: (win: "1 / count(hero and col < 2) == 0"),
)"#;

fn in_debug(error: Error) -> String {
    error.advise(|remedy: Remedy| Some(format!("{remedy:?}"))).to_string()
}

#[test]
fn the_way_to_a_fault_is_in_flags_only_on_the_command_line() {
    let board = Rules::parse("faulty.ron", FAULTY).unwrap().board("@..").unwrap();
    let error = board.solve(&Options::new()).unwrap_err().to_string();
    assert!(error.ends_with("(to get there: the moves `right; right`)"), "{error}");

    let folder = Folder::with(&[("faulty.ron", FAULTY)]);
    let output = folder.run("solve - --rules faulty.ron", "@..").exits(1);
    assert_eq!(output.stderr.matches("to get there").count(), 1);
    output.complains("to get there: run --moves \"right; right\" --trace");
}

#[test]
fn a_remedy_is_told_only_in_the_words_of_the_program() {
    let board = Rules::parse("faulty.ron", FAULTY).unwrap().board("@.").unwrap();
    let error = board.solve(&Options::new().engine(Engine::Native)).unwrap_err();
    assert!(!error.report(false).contains("help"), "{error}");
    assert!(in_debug(error).ends_with("(AutoEngine)"));

    let script = Script { moves: Some("RL"), ..Script::default() };
    let replay = Replay::new(&board, script, &Options::new().max_moves(Some(1))).unwrap();
    assert!(in_debug(replay.finish().unwrap_err()).ends_with("the rules allow 1 move (LiftBound)"));

    let folder = Folder::with(&[("faulty.ron", FAULTY)]);
    folder.run("solve - --rules faulty.ron --engine native", "@.").complains("`--engine auto`");
    let bounded = folder.run("run - --rules faulty.ron --moves RL --max-moves 1", "@.");
    bounded.complains("lift the bound with `--max-moves none`");
}

#[test]
fn a_formula_is_refused_on_a_board_of_other_rules() {
    let board = Rules::shipped("sokoban").unwrap().board("@$.").unwrap();
    let formula = Formula::new(&board, "boxes", "count(box)").unwrap();
    let values = formula.evaluate(&board.start().unwrap(), &Options::new()).unwrap();
    assert_eq!(values[0].to_string(), "1");

    let other = Rules::shipped("lights-out").unwrap().board("1").unwrap().start().unwrap();
    assert!(formula.evaluate(&other, &Options::new()).is_err());
}
