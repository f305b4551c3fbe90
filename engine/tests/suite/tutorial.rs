//! Follows docs/tutorial.md: every `console` block is run, and every `diff` block is applied.

use snapbox::assert_data_eq;

use crate::support::{Folder, project_file};

#[test]
fn the_tutorial_can_be_followed() {
    let (page, folder) = (project_file("docs/tutorial.md"), Folder::with(&[]));
    for block in page.split("```").skip(1).step_by(2) {
        let (info, body) = block.split_once('\n').unwrap();
        match info.split_once(' ').unwrap_or((info, "")) {
            ("console", _) => {
                format!("\n{body}").split("\n$ ").skip(1).for_each(|it| run(&folder, it));
            }
            ("diff", file) => edit(&folder, file, body),
            ("ron", file) => {
                let text = std::fs::read_to_string(folder.path(file)).unwrap();
                assert!(text.contains(body), "{file} does not hold:\n{body}\nbut:\n{text}");
            }
            _ => panic!("a `{info}` block would go untested"),
        }
    }
}

/// Runs a command, and compares what it prints with the lines below it, where `...` is any lines.
pub fn run(folder: &Folder, example: &str) {
    let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
    let fails = shown.starts_with("error") || shown.contains("FAIL");
    let output = folder.run(command.strip_prefix("gridwright ").unwrap(), "").exits(fails.into());
    // A mistake comes before the report, and word of a written file after it.
    let printed =
        if fails { output.stderr + &output.stdout } else { output.stdout + &output.stderr };
    let tidy = |text: &str| {
        text.trim_end().lines().map(|it| format!("{}\n", it.trim_end())).collect::<String>()
    };
    assert_data_eq!(tidy(&printed), tidy(shown));
}

fn edit(folder: &Folder, file: &str, diff: &str) {
    let side = |other: char| -> String {
        let lines = diff.lines().filter(|line| !line.starts_with(other));
        lines.map(|line| format!("{}\n", &line[1..])).collect()
    };
    let (old, new) = (side('+'), side('-'));
    let text = std::fs::read_to_string(folder.path(file)).unwrap();
    assert_eq!(text.matches(&old).count(), 1, "{file} does not hold this once:\n{old}");
    std::fs::write(folder.path(file), text.replace(&old, &new)).unwrap();
}
