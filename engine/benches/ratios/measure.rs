//! Times a process.

use std::process::Command;
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

pub struct Run {
    /// From start to exit: the best of several runs.
    pub time: Duration,
    pub output: String,
}

impl Run {
    /// The sum of a number over the lines of JSON that it printed.
    pub fn number(&self, key: &str) -> u64 {
        let number = |line| {
            let line: serde_json::Value = serde_json::from_str(line).expect("a line of JSON");
            line[key].as_u64().unwrap_or_else(|| panic!("no `{key}` in {line}"))
        };
        self.output.lines().map(number).sum()
    }
}

pub fn gridwright(arguments: &str, input: &str) -> Run {
    run(&mut command(arguments), input)
}

/// Runs one solver of this program.
pub fn child(solver: &str, board: &str) -> Run {
    let program = std::env::current_exe().expect("this program's path");
    run(Command::new(program).args(["child", solver]), board)
}

/// That of this process. It is known on Linux.
pub fn peak_memory() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}

fn command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gridwright"));
    command.args(arguments.split(' '));
    command
}

fn file_of(input: &str) -> NamedTempFile {
    let file = NamedTempFile::new().expect("a temporary file");
    std::fs::write(&file, input).expect("room for the input");
    file
}

/// A single run, which may fail.
pub fn once(arguments: &str, input: &str) -> Run {
    let (file, start) = (file_of(input), Instant::now());
    let ended =
        command(arguments).stdin(file.reopen().expect("the input")).output().expect("a process");
    Run { time: start.elapsed(), output: String::from_utf8_lossy(&ended.stdout).into() }
}

/// Runs it at least twice, and a quick one many times.
pub fn run(command: &mut Command, input: &str) -> Run {
    const LIMITED: i32 = 3;
    let file = file_of(input);
    let began = Instant::now();
    let mut runs = Vec::new();
    while runs.len() < 2 || runs.len() < 30 && began.elapsed() < Duration::from_millis(500) {
        let start = Instant::now();
        let ended = command.stdin(file.reopen().expect("the input")).output().expect("a process");
        let time = start.elapsed();
        assert!(
            matches!(ended.status.code(), Some(0 | LIMITED)),
            "{command:?}: {}",
            String::from_utf8_lossy(&ended.stderr)
        );
        runs.push(Run { time, output: String::from_utf8_lossy(&ended.stdout).into() });
    }
    runs.into_iter().min_by_key(|run| run.time).expect("two runs")
}
