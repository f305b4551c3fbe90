//! No pipe, signal, full disk or choice of names loses a user's work or hides a failure.

use std::fs;
use std::process::{Command, Stdio};

use crate::support::{Folder, project_file};

const LEVEL: &str = "#####\n#@$.#\n#####\n";

fn scenario(expect: &str) -> String {
    format!(
        r#"Scenario(format: 1, rules: "game.ron", levels: [(file: "levels.txt", expect: [{expect}])])"#
    )
}

fn game(expect: &str) -> Folder {
    Folder::with(&[
        ("game.ron", &project_file("rules/sokoban.ron")),
        ("game.scenario.ron", &scenario(expect)),
        ("levels.txt", LEVEL),
    ])
}

fn command(folder: &Folder, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gridwright"));
    command.args(line.split(' ')).current_dir(folder.path("")).stderr(Stdio::piped());
    command
}

fn names(folder: &Folder) -> Vec<String> {
    let name = |entry: std::io::Result<fs::DirEntry>| entry.unwrap().file_name().into_string();
    fs::read_dir(folder.path("")).unwrap().map(|entry| name(entry).unwrap()).collect()
}

/// The exit code, when nobody reads standard output.
fn unheard(folder: &Folder, line: &str) -> Option<i32> {
    let closed = std::io::pipe().unwrap().1;
    command(folder, line).stdout(closed).output().unwrap().status.code()
}

#[test]
fn a_closed_pipe_hides_no_failure() {
    let folder = game("Solve(moves: 2)");
    assert_eq!(unheard(&folder, "test game.ron"), Some(1));
    assert_eq!(unheard(&folder, "solve levels.txt --rules sokoban --answer"), Some(0));
    fs::write(folder.path("bad.txt"), LEVEL.repeat(2).replace("#\n##", "#\n\n##") + "\n#@$?#")
        .unwrap();
    assert_eq!(unheard(&folder, "solve bad.txt --rules sokoban --answer"), Some(1));
    assert_eq!(unheard(&folder, "solve klotski --level 1 --max-states 9"), Some(3));
}

#[test]
fn a_closed_pipe_skips_no_write() {
    let folder = game("Solve(moves: 2)");
    assert_eq!(unheard(&folder, "test game.ron --bless"), Some(0));
    let blessed = fs::read_to_string(folder.path("game.scenario.ron")).unwrap();
    assert_eq!(blessed, scenario("Solve(moves: 1)"));
    for (line, file) in
        [("graph game.ron -o it.dot", "it.dot"), ("run game.ron -o it.gif", "it.gif")]
    {
        assert_eq!(unheard(&folder, line), Some(0));
        assert!(folder.path(file).metadata().unwrap().len() > 50, "{line}");
    }
}

#[test]
fn no_output_replaces_a_file_that_was_read() {
    let folder = game("Solve(moves: 1)");
    let inputs = ["game.ron", "game.scenario.ron", "levels.txt"];
    let contents = || inputs.map(|name| fs::read(folder.path(name)).unwrap());
    let before = contents();
    fs::hard_link(folder.path("levels.txt"), folder.path("twin.gif")).unwrap();
    for source in &inputs[..2] {
        for output in inputs.into_iter().chain(["./levels.txt", "twin.gif"]) {
            let line = format!("graph {source} -o {output} --format dot");
            folder.run(&line, "").exits(2).complains("is both read and written");
        }
    }
    folder.run("run game.ron -o twin.gif", "").exits(2).complains("is both read and written");
    let mut redirected = command(&folder, "graph - --rules sokoban -o levels.txt --format dot");
    redirected.stdin(fs::File::open(folder.path("levels.txt")).unwrap());
    assert_eq!(redirected.output().unwrap().status.code(), Some(2));
    assert_eq!(contents(), before);
}

#[cfg(unix)]
#[test]
fn bless_keeps_an_edit_that_is_saved_while_it_runs() {
    use std::io::Write;

    let folder = game("Solve(moves: 2)");
    let pipe = folder.path("levels.txt");
    fs::remove_file(&pipe).unwrap();
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let child = command(&folder, "test game.ron --bless").stdout(Stdio::piped()).spawn().unwrap();
    // The pipe opens once the scenario has been read, and holds the command up until it is closed.
    let mut levels = fs::File::create(&pipe).unwrap();
    let edited = scenario("Solve(moves: 2), Count()");
    fs::write(folder.path("game.scenario.ron"), &edited).unwrap();
    fs::remove_file(&pipe).unwrap();
    fs::write(&pipe, LEVEL).unwrap();
    levels.write_all(LEVEL.as_bytes()).unwrap();
    drop(levels);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("changed while it was being tested"));
    assert!(!String::from_utf8_lossy(&output.stdout).contains("wrote"));
    assert_eq!(fs::read_to_string(folder.path("game.scenario.ron")).unwrap(), edited);
}

#[cfg(unix)]
#[test]
fn a_signal_during_an_export_leaves_nothing_behind() {
    for signal in ["INT", "TERM"] {
        let folder = Folder::with(&[("dark.txt", &"000000\n".repeat(3))]);
        let line = "graph dark.txt --rules lights-out --past-goal -o it.graphml";
        let mut child = command(&folder, line).stdout(Stdio::null()).spawn().unwrap();
        while names(&folder).len() == 1 {
            assert!(child.try_wait().unwrap().is_none(), "nothing was exported");
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        let kill = format!("kill -{signal} {}", child.id());
        Command::new("sh").args(["-c", &kill]).status().unwrap();
        assert!(!child.wait().unwrap().success());
        assert_eq!(names(&folder), ["dark.txt"], "after {signal}");
    }
}

#[cfg(unix)]
#[test]
fn new_leaves_nothing_where_nothing_can_be_written() {
    let folder = Folder::with(&[]);
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"ulimit -f 0; exec "$0" new hunt"#, env!("CARGO_BIN_EXE_gridwright")]);
    let output = limited.current_dir(folder.path("")).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write hunt"));
    assert_eq!(names(&folder), [""; 0]);
}

#[cfg(unix)]
fn shell(folder: &Folder, script: &str) {
    let mut shell = Command::new("sh");
    shell.args(["-ec", script, env!("CARGO_BIN_EXE_gridwright")]).current_dir(folder.path(""));
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
}

#[cfg(unix)]
#[test]
fn an_output_that_the_shell_has_opened_is_added_to() {
    for output in ["/dev/stdout >>", "/dev/stderr 2>>", "/dev/fd/3 3>>", "link >>"] {
        let folder = game("");
        std::os::unix::fs::symlink("/dev/stdout", folder.path("link")).unwrap();
        fs::write(folder.path("log.txt"), "earlier\n").unwrap();
        shell(&folder, &format!(r#""$0" graph game.ron --format dot -o {output} log.txt"#));
        let log = fs::read_to_string(folder.path("log.txt")).unwrap();
        assert!(log.starts_with("earlier\ndigraph"), "{output}: {log}");
    }
}

#[cfg(unix)]
#[test]
fn rules_may_come_from_a_pipe() {
    let folder = game("");
    shell(&folder, r#"cat game.ron | "$0" solve levels.txt --rules /dev/stdin --answer > out"#);
    assert_eq!(fs::read_to_string(folder.path("out")).unwrap(), "1\n");
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_during_the_search_keeps_the_old_export() {
    let folder = Folder::with(&[("dark.txt", &"0000000\n".repeat(7)), ("it.json", "whole")]);
    let line = "graph dark.txt --rules lights-out --past-goal --engine reference -o it.json";
    let mut child = command(&folder, line).stdout(Stdio::null()).spawn().unwrap();
    // The search has begun once it has had a fifth of a second of the processor.
    let ticks = |id| {
        let stat = fs::read_to_string(format!("/proc/{id}/stat")).unwrap();
        stat.split(' ').nth(13).unwrap().parse::<u32>().unwrap()
    };
    while ticks(child.id()) < 20 {
        assert!(child.try_wait().unwrap().is_none(), "the search ended by itself");
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    shell(&folder, &format!("kill -INT {}", child.id()));
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert!(String::from_utf8_lossy(&output.stderr).contains("nothing was written to it.json"));
    assert_eq!(fs::read_to_string(folder.path("it.json")).unwrap(), "whole");
}
