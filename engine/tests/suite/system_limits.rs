//! Limits that the system sets, as judges and clusters do.
#![cfg(target_os = "linux")]

use std::process::Command;

use crate::support::{Folder, Output};

const ROOM: &str = "\
#########
#       #
# $ $ $ #
#  #@   #
#. .  . #
#########
";

/// Runs `gridwright` on `board`, from a shell that has run `prelude`.
fn after(prelude: &str, line: &str, board: &str) -> Output {
    let folder = Folder::with(&[("board.txt", board)]);
    let script = format!(r#"{prelude} && exec "$0" {line} <board.txt"#);
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_gridwright")]).current_dir(folder.path(""));
    let output = shell.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Output { code: output.status.code().unwrap_or(-1), stdout, stderr }
}

#[test]
fn a_search_stops_before_the_address_space_runs_out() {
    let board = "1111111\n".repeat(7);
    let jobs = ["solve", "solve --max-memory 50G --threads 64", "count", "graph"];
    for (limit, job) in ["-v 200000", "-d 100000"].iter().flat_map(|it| jobs.map(|job| (it, job))) {
        let line = format!("{job} - --rules lights-out --json");
        let output = after(&format!("ulimit {limit}"), &line, &board).exits(3);
        assert_eq!((&output.json()[0]["limit"], &*output.stderr), (&"memory".into(), ""), "{job}");
    }
}

#[test]
fn the_symbolic_engine_declines_a_narrow_address_space_and_runs_in_a_wide_one() {
    let line = "solve - --rules sokoban --answer --engine symbolic --max-memory 500G";
    after("ulimit -v 1000000", line, ROOM).exits(1).complains("address space");
    let wide = after("ulimit -v 4000000", line, ROOM).exits(0);
    assert_eq!(wide, after("true", "solve - --rules sokoban --answer --engine compiled", ROOM));
}

#[test]
fn without_threads_the_answers_are_the_same() {
    // No thread can have such a stack. Unlike `ulimit -u`, that holds for root too.
    let no_threads = "export RUST_MIN_STACK=1000000000000000";
    let generate = "generate --count 1 --vary player --length 1..";
    // Generating solves its board hundreds of times, so that board is small.
    let small = "#######\n#@    #\n# $ . #\n#     #\n#######\n";
    for (job, board) in [("solve --answer", ROOM), ("count", ROOM), (generate, small)] {
        let line = format!("{job} - --rules sokoban --threads 2");
        let twice = format!("{board}\n{board}");
        assert_eq!(after(no_threads, &line, &twice).exits(0), after("true", &line, &twice));
    }
    let line = "solve - --rules sokoban --engine symbolic";
    let refusal = after(no_threads, line, ROOM).exits(1).complains("refuses it threads");
    assert!(!refusal.stderr.contains("panic"));
}
