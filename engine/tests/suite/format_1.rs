//! Files as the first release read them. They are never edited: every later one must read them too.

use gridwright::{Options, Rules, Scenario, Verdict};

use crate::support::{project_file, project_path};

const FOLDER: &str = "engine/tests/suite/format_1";

fn rules(name: &str) -> Rules {
    Rules::open(project_path(&format!("{FOLDER}/{name}.ron"))).unwrap()
}

#[test]
fn rule_files_and_scenarios_give_their_results() {
    for name in ["castle-defense", "sokoban", "life", "rush-hour", "tower-defense", "2048"] {
        let text = project_file(&format!("{FOLDER}/{name}.scenario.ron"));
        let mut passed = 0;
        let scenario = Scenario::parse(name, &text, rules(name)).unwrap();
        let tested = scenario.test(&Options::new(), |finding| {
            assert_ne!(finding.verdict(), Verdict::Failed, "{name}: {finding}");
            passed += usize::from(finding.verdict() == Verdict::Passed);
        });
        assert!(tested.is_ok() && passed > 0, "{name}: {tested:?}");
    }
}

#[test]
fn board_files_hold_the_same_boards() {
    let read = |game: &str, file: &str| -> Vec<_> {
        let boards = rules(game).open_boards(project_path(&format!("{FOLDER}/{file}"))).unwrap();
        let show = |board: gridwright::Board| {
            format!("{}\n{}", board.title().unwrap_or("-"), board.text().unwrap())
        };
        boards.map(|board| show(board.unwrap())).collect()
    };
    let levels = ["First\n#####\n#@$.#\n#####\n", "Coded\n######\n#@ $.#\n######\n"];
    assert_eq!(read("sokoban", "levels.xsb"), levels);
    assert_eq!(read("life", "glider.rle"), ["N Glider\n.O.\n..O\nOOO\n"]);
    assert_eq!(read("castle-defense", "castle.csv"), ["-\n2 3 1\n0 1 0\n1 0 1\n"]);
}
