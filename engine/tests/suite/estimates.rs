//! The goal's `estimate`, through the commands.

use crate::support::{Folder, gridwright, line_of, project_file};

const HARDEST: &str = "8 6 7\n2 5 4\n3 0 1";
const SOLVE: &str = "solve - --rules it.ron";
const TRUSTING: &str = "solve - --rules it.ron --trust-estimate";

fn tiles(old: &str, new: &str) -> Folder {
    Folder::with(&[("it.ron", &project_file("rules/sliding-tiles.ron").replace(old, new))])
}

#[test]
fn a_trusted_one_saves_states_and_a_flag_turns_it_off() {
    let [guided, blind] = ["--trust-estimate", "--no-estimate"].map(|flag| {
        gridwright(
            &format!("solve - --rules sliding-tiles --json --engine compiled {flag}"),
            HARDEST,
        )
        .json()
        .remove(0)
    });
    assert_eq!((&guided["moves"], &guided["solution"]), (&31.into(), &blind["solution"]));
    assert!(guided["states"].as_u64() < Some(30_000) && blind["states"].as_u64() > Some(180_000));
}

#[test]
fn a_breach_is_a_fault_that_shows_the_boards() {
    let steep = tiles("estimate: \"", "estimate: \"2 * ");
    let place = format!("it.ron:{}:", line_of("rules/sliding-tiles.ron", "estimate:"));
    for engine in ["auto", "reference"] {
        let breach = steep.run(&format!("{TRUSTING} --engine {engine}"), HARDEST).exits(1);
        breach
            .complains("falls from 42 to 40 in one move")
            .complains("3 0 1  →  0 3 1")
            .complains(&place);
    }
    assert_eq!(steep.run(&format!("{SOLVE} --answer"), HARDEST).exits(0).stdout, "31\n");
    steep.run(&format!("{TRUSTING} --engine symbolic"), "1 2\n0 3").exits(1).complains("may fault");
    let high = tiles("estimate: \"", "estimate: \"1 + ");
    for board in ["1 2\n0 3", "1 2\n3 0"] {
        high.run(TRUSTING, board).exits(1).complains("is 1 on a win");
    }
}

#[test]
fn only_solving_reads_it() {
    let faulty = tiles("estimate: \"", "estimate: \"1 / count(not tile and row > 9) + ");
    faulty.run(TRUSTING, "1 2\n0 3").exits(1).complains("by zero");
    for command in ["count", "graph"] {
        let run = faulty.run(&format!("{command} - --rules it.ron --past-goal --json"), "1 2\n0 3");
        assert_eq!(run.exits(0).json()[0]["states"], 12, "{command}");
    }
}

#[test]
fn a_limit_leaves_the_bound_that_it_has_proven() {
    let least = |flag| {
        let command = format!("solve - --rules sliding-tiles --json --max-states 2000 {flag}");
        gridwright(&command, HARDEST).exits(3).json()[0]["at_least"].as_u64().unwrap()
    };
    assert!((23..=31).contains(&least("--trust-estimate")));
    assert_eq!(least(""), least("--no-estimate"));
}

#[test]
fn a_breach_that_the_search_does_not_meet_gives_no_wrong_answer() {
    let rules = r#"Rules(format: 1, name: "rink",
        entities: {"exit": (layer: "ground"), "ice": (layer: "ground"), "wall": (), "player": ()},
        board: (legend: {".": "", "X": "wall", "E": "exit", "@": "player", "~": "ice"}),
        actions: {"step": (each: {"d": Directions}, steps: [
            Move(who: "player", dir: "d"), Slide(who: "player", dir: "if(ice, d, stay)"),
        ])},
        goal: (win: "any(player and exit)", estimate: "first(manhattan(exit), where: player)"))"#;
    let paying = rules.replace("Move(who", "Pay(1), Move(who");
    for (rules, bound) in [(rules, "--max-moves 6"), (&paying, "--max-moves 7")] {
        let folder = Folder::with(&[("it.ron", rules)]);
        let moves = |flags| {
            let run =
                folder.run(&format!("{SOLVE} --answer {flags}"), "@......E\n.XXXXXX.\n.~~~~~~.");
            run.exits(0).stdout
        };
        assert_eq!(moves("--trust-estimate"), "7\n");
        for flags in ["", "--engine reference", bound] {
            assert_eq!(moves(flags), "5\n", "{flags}");
        }
    }
}

#[test]
fn a_solution_that_is_not_confirmed_is_told_but_not_called_solved() {
    let stopped = gridwright("solve - --rules sliding-tiles --max-states 100000", HARDEST).exits(3);
    assert!(stopped.stdout.contains("unknown") && stopped.stdout.contains("found 31 moves"));
}

#[test]
fn it_needs_a_win_and_no_score() {
    let scored = tiles("estimate:", "score: Max(\"count(tile)\"), estimate:");
    scored.run("check it.ron", "").exits(1).complains("needs a `win` and no `score`");
}
