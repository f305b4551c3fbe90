//! Runs the binary as a user would, in a folder of its own.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// A path from the top of the project.
pub fn project_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The text of one of the project's files.
pub fn project_file(path: &str) -> String {
    std::fs::read_to_string(project_path(path)).expect(path).replace("\r\n", "\n")
}

/// The number of the first line of a project's file that holds `text`, from 1.
pub fn line_of(path: &str, text: &str) -> usize {
    project_file(path).lines().position(|line| line.contains(text)).expect(text) + 1
}

/// Runs `gridwright` in an empty folder. See [`Folder::run`].
pub fn gridwright(line: &str, stdin: &str) -> Output {
    Folder::with(&[]).run(line, stdin)
}

/// A temporary folder to run in.
pub struct Folder(TempDir);

impl Folder {
    /// A folder that holds these files, given by name and text.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        for (name, text) in files {
            std::fs::write(folder.path(name), text).unwrap();
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Runs `gridwright` with the words of `line`. Double quotes make one word of several.
    pub fn run(&self, line: &str, stdin: &str) -> Output {
        self.run_with_env(line, stdin, &[])
    }

    pub fn run_with_env(&self, line: &str, stdin: &str, env: &[(&str, &str)]) -> Output {
        let words = line.split('"').enumerate().flat_map(|(index, part)| match index % 2 {
            0 => part.split_whitespace().collect(),
            _ => vec![part],
        });
        // Unlike a pipe, a file cannot fill up while nobody reads the output.
        let mut input = tempfile::tempfile().unwrap();
        input.write_all(stdin.as_bytes()).unwrap();
        input.rewind().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_gridwright"));
        for name in ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE"] {
            command.env_remove(name);
        }
        command.args(words).envs(env.iter().copied()).current_dir(&self.0).stdin(input);
        let output = command.output().unwrap();
        Output {
            code: output.status.code().expect("gridwright was killed"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// Asserts the exit status.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard error holds `text`.
    #[track_caller]
    pub fn complains(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no `{text}` in:\n{}", self.stderr);
        self
    }

    /// Standard output, as one JSON value a line.
    pub fn json(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
    }
}
