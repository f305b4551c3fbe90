//! The symbolic engine, through the commands and the library.

use gridwright::{Engine, Limit, Monitor, Options, Outcome, Rules};

use crate::support::{Folder, gridwright, project_file};

const ROOM: &str = "########\n#..  # #\n#.  $  #\n#  $ $ #\n# #@$  #\n#.  $  #\n#.     #\n########";

#[test]
fn scenarios_pass_on_it() {
    let report =
        gridwright("test sokoban rush-hour peg-solitaire lights-out --engine symbolic -v", "");
    report.exits(0).complains("symbolic engine: diagrams");
    let played = gridwright("run sokoban --level 1 --engine symbolic --json", "").exits(0);
    assert_eq!(played.json()[0]["moves"], 15);
}

#[test]
fn it_declines_with_a_reason() {
    for (command, reason) in [("count sokoban", "it only solves"), ("solve 2048", "not a score")] {
        gridwright(&format!("{command} --engine symbolic"), "").exits(1).complains(reason);
    }
}

#[test]
fn it_declines_a_fault_that_comes_before_the_win_and_no_other() {
    let counting = |most: u32| {
        let rules = project_file("rules/sokoban.ron").replace(
            "    goal:",
            &format!(
                "counters: {{\"n\": (max: {most})}}, turn: [Set(name: \"n\", to: \"n + 1\")], goal:"
            ),
        );
        let line = "solve - --rules it.ron --engine symbolic --answer";
        Folder::with(&[("it.ron", &rules)]).run(line, "#######\n#@$  .#\n#######")
    };
    counting(2).exits(1).complains("may fault");
    assert_eq!(counting(3).exits(0).stdout, "3\n");
}

#[test]
fn it_proves_at_once_that_too_many_boxes_cannot_be_stored() {
    let board = Rules::shipped("sokoban").unwrap().board(&ROOM.replacen('.', " ", 1)).unwrap();
    let solution = board.solve(&Options::new().engine(Engine::Symbolic).max_states(10)).unwrap();
    assert_eq!((solution.outcome(), solution.engine()), (Outcome::Unsolvable, Engine::Symbolic));
}

#[test]
fn a_limit_stops_it_with_a_true_bound() {
    let board = Rules::shipped("sokoban").unwrap().board(ROOM).unwrap();
    let (options, monitor) = (Options::new().engine(Engine::Symbolic), Monitor::default());
    let length = board.solve(&options).unwrap().length().unwrap();
    let stopped = board.solve(&options.clone().max_states(5000).monitor(monitor.clone())).unwrap();
    assert_eq!(stopped.limit(), Some(Limit::States));
    assert!((10..=length).contains(&stopped.at_least().unwrap()));
    assert_eq!(Some(monitor.bound() as usize), stopped.at_least());
    assert_eq!(
        board.solve(&options.clone().max_memory(200_000)).unwrap().limit(),
        Some(Limit::Memory)
    );
    monitor.cancel();
    assert_eq!(board.solve(&options.monitor(monitor)).unwrap().limit(), Some(Limit::Cancelled));
}
