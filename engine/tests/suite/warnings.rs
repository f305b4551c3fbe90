//! The rules' `warn`, through the commands.

use crate::support::Folder;

const RULES: &str = r#"Rules(format: 1, name: "gap", entities: {"exit": (layer: "ground"), "player": ()},
    board: (legend: {".": "", "E": "exit", "@": "player"}),
    actions: {"step": (each: {"d": Directions}, steps: [Move(who: "player", dir: "d")])},
    warn: [(when: "any(player and col == 2)", say: "mind the gap")],
    goal: (win: "any(player and exit)"))"#;

/// How often a command warns on standard error, and in its JSON.
fn warned(command: &str, board: &str) -> (usize, usize) {
    let folder = Folder::with(&[("it.ron", RULES)]);
    let output = folder.run(&format!("{command} - --rules it.ron --json"), board).exits(0);
    let json = output.json()[0]["warnings"].to_string();
    (output.stderr.matches("mind the gap").count(), json.matches("mind the gap").count())
}

#[test]
fn every_command_warns_once() {
    for command in ["solve", "solve --all 2", "count", "graph", "run", "audit"] {
        for (board, times) in [("@..E", 1), ("@.E", 1), ("..@E", 1), ("@E.", 0)] {
            assert_eq!(warned(command, board), (times, times), "{command} on {board}");
        }
    }
    let folder = Folder::with(&[("it.ron", RULES)]);
    folder.run("solve - --rules it.ron --answer", "@..E").complains("after move 2: mind the gap");
}

#[test]
fn counting_reads_every_state_and_solving_its_solution() {
    assert_eq!(warned("solve", "E@."), (0, 0));
    assert_eq!(warned("count", "E@."), (1, 1));
    assert_eq!(warned("count --past-goal", "@E."), (1, 1));
    assert_eq!(warned("graph --max-moves 1", "@..E"), (0, 0));
}
