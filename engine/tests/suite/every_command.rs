//! Every command keeps to `--timeout` and `--max-memory`. Each job would take many minutes or
//! gigabytes without them, and time is counted on the processor, so a busy machine changes nothing.
#![cfg(target_os = "linux")]

use std::process::{Command, Stdio};
use std::time::Duration;

use crate::support::{Folder, gridwright};

/// Each command, with the jobs that it must cut short. One without jobs takes no limits.
const COMMANDS: [(&str, &[&str]); 13] = [
    ("list", &[]),
    (
        "run",
        &[
            "lit.txt --rules lights-out",
            "blinker.txt --rules life --turns 4000000000 --json",
            "winding.txt --rules maze.ron -o it.gif",
            "vast.txt --rules maze.ron --moves 400000(RL) -o it.gif",
        ],
    ),
    ("play", &[]),
    (
        "solve",
        &[
            "lit.txt --rules lights-out",
            "open.txt --rules maze.ron --all 1000000",
            "open.txt --rules maze.ron --all 1000000 --letters --json",
        ],
    ),
    ("count", &["lit.txt --rules lights-out"]),
    ("graph", &["lit.txt --rules lights-out"]),
    ("generate", &["hall.txt --rules sokoban"]),
    ("audit", &["lit.txt --rules lights-out", "winding.txt --rules maze.ron"]),
    ("new", &[]),
    ("check", &[]),
    ("test", &["lit.ron", "lit.ron --bless"]),
    ("completions", &[]),
    ("help", &[]),
];

const MAZE: &str = r##"Rules(format: 1, name: "maze",
    entities: {"exit": (layer: "ground"), "wall": (), "player": ()},
    board: (legend: {".": "", "#": "wall", "E": "exit", "@": "player"}),
    actions: {"step": (each: {"d": Directions}, steps: [Move(who: "player", dir: "d")])},
    goal: (win: "any(player and exit)"))"##;

fn square(side: usize, token: impl Fn(usize, usize) -> char) -> String {
    (0..side)
        .flat_map(|row| (0..side).map(|col| token(row, col)).chain(['\n']).collect::<Vec<_>>())
        .collect()
}

fn maze(side: usize, is_winding: bool) -> String {
    square(side, |row, col| match (row, col) {
        (0, 0) => '@',
        _ if row == side - 1 && col == side - 1 => 'E',
        _ if is_winding && row % 2 == 1 && col != [side - 1, 0][row / 2 % 2] => '#',
        _ => '.',
    })
}

fn files() -> Folder {
    let hall = square(1000, |row, col| match (row, col) {
        (0 | 999, _) | (_, 0 | 999) => '#',
        (5, 5..8) => ['@', '$', '.'][col - 5],
        _ => ' ',
    });
    let scenario = r#"Scenario(format: 1, rules: "lights-out", levels: [(file: "lit.txt", expect: [Count(states: 1)])])"#;
    Folder::with(&[
        ("maze.ron", MAZE),
        ("lit.ron", scenario),
        ("lit.txt", &square(7, |_, _| '1')),
        ("blinker.txt", "...\nOOO\n...\n"),
        ("open.txt", &maze(60, false)),
        ("winding.txt", &maze(301, true)),
        ("vast.txt", &maze(400, false)),
        ("hall.txt", &hall),
    ])
}

/// Returns the exit code, unless the job passes 20 s on the processor or 120 MB.
fn run_within_bounds(folder: &Folder, line: &str) -> Option<i32> {
    let mut child = Command::new("sh")
        .args(["-c", r#"ulimit -t 20 && exec "$0" "$@""#, env!("CARGO_BIN_EXE_gridwright")])
        .args(line.split(' '))
        .current_dir(folder.path(""))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    loop {
        if let Some(status) = child.try_wait().unwrap() {
            return status.code();
        }
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        let kilobytes =
            peak.map_or(0, |it| it.trim_matches([' ', '\t', 'k', 'B']).parse().unwrap());
        if line.contains("--max-memory") && kilobytes > 120_000 {
            child.kill().unwrap();
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

#[test]
fn the_table_has_every_command_and_jobs_for_those_that_take_limits() {
    let help = gridwright("--help", "").stdout;
    let listed =
        help.lines().skip_while(|&it| it != "Commands:").skip(1).take_while(|it| !it.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    assert_eq!(Vec::from_iter(names.filter(|it| !it.is_empty())), COMMANDS.map(|it| it.0));
    for (command, jobs) in COMMANDS {
        let help = gridwright(&format!("help {command}"), "").stdout;
        for flag in ["--timeout <", "--max-memory <"] {
            assert_eq!(help.contains(flag), !jobs.is_empty(), "{command} {flag}");
        }
    }
}

fn every_job_stops_at(limits: &str) {
    let folder = files();
    let lines = COMMANDS.iter().flat_map(|(command, jobs)| {
        jobs.iter().map(move |job| format!("{command} {job} --threads 2 {limits}"))
    });
    let overrun = Vec::from_iter(lines.filter(|line| run_within_bounds(&folder, line) != Some(3)));
    assert!(overrun.is_empty(), "{overrun:#?}");
    assert!(!folder.path("it.gif").exists());
}

#[test]
fn every_command_keeps_to_its_time() {
    every_job_stops_at("--timeout 0.3");
}

#[test]
fn every_command_keeps_to_its_memory() {
    // Some jobs need little memory, and only end by their time.
    every_job_stops_at("--max-memory 60M --timeout 2");
}

#[test]
fn a_move_of_a_run_does_not_cost_the_whole_board() {
    let folder = Folder::with(&[("maze.ron", MAZE), ("winding.txt", &maze(701, true))]);
    for job in ["run", "run --json", "run --moves 100000(RL)", "solve --letters"] {
        let line = format!("{job} winding.txt --rules maze.ron");
        assert_eq!(run_within_bounds(&folder, &line), Some(0), "{job}");
    }
}

#[test]
fn a_search_that_finds_nothing_leaves_an_earlier_recording() {
    let folder = Folder::with(&[("lit.txt", &square(3, |_, _| '1')), ("it.gif", "old")]);
    let line = "run lit.txt --rules lights-out --max-states 2 -o it.gif";
    assert_eq!(run_within_bounds(&folder, line), Some(3));
    assert!(std::fs::read(folder.path("it.gif")).unwrap() == b"old");
}
