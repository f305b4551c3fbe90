//! The games that come with gridwright, and the engine's ignorance of them.

use std::path::{Path, PathBuf};

use gridwright::Rules;
use snapbox::assert_data_eq;

use crate::support::{gridwright, project_file, project_path};

/// The files in and below `folder`.
fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

#[test]
fn every_scenario_passes_on_the_fastest_engine() {
    let report = gridwright("test", "").exits(0).stdout;
    assert!(!report.contains("expects nothing"), "{report}");
    Rules::shipped_names().for_each(|name| assert!(report.contains(name), "{name} was not run"));
}

#[test]
fn every_scenario_passes_on_the_reference_engine() {
    // Only the larger levels are cut short.
    let report = gridwright("test --engine reference --max-states 10000", "").exits(3).stdout;
    assert!(report.matches("  ok ").count() > 5 * report.matches("  limit ").count(), "{report}");
}

#[test]
fn every_game_is_listed_and_has_its_two_files() {
    let mut names: Vec<_> = Rules::shipped_names().collect();
    let listed = gridwright("list --json", "").exits(0).json();
    assert_eq!(listed.iter().map(|game| game["name"].as_str().unwrap()).collect::<Vec<_>>(), names);
    names.sort_unstable();
    for folder in ["rules", "scenarios"] {
        let paths = files(&project_path(folder));
        let mut found: Vec<_> = paths.iter().filter_map(|it| it.file_stem()?.to_str()).collect();
        found.sort_unstable();
        assert_eq!(found, names, "in {folder}");
    }
}

#[test]
fn every_game_loads_without_warnings_and_has_something_to_show() {
    for name in Rules::shipped_names() {
        assert!(Rules::shipped(name).unwrap().warnings().is_empty(), "{name}");
        let output = gridwright(&format!("run {name}"), "").exits(0);
        assert!(output.stdout.lines().count() > 5 && output.stderr.is_empty(), "{output:?}");
    }
}

#[test]
fn only_native_solvers_name_a_game() {
    let source = project_path("engine");
    let exempt =
        ["solve/src/native", "src/loading/shipped.rs", "benches"].map(|path| source.join(path));
    let names: Vec<_> = Rules::shipped_names().chain(["castle", "marble", "archer"]).collect();
    for path in files(&source) {
        let is_rust = path.extension().is_some_and(|extension| extension == "rs");
        let is_test =
            path.strip_prefix(&source).unwrap().iter().any(|it| it == "tests" || it == "tests.rs");
        if !is_rust || is_test || exempt.iter().any(|exempt| path.starts_with(exempt)) {
            continue;
        }
        let text = std::fs::read_to_string(&path).unwrap().to_lowercase();
        let code = text.lines().take_while(|line| *line != "#[cfg(test)]");
        // Doc examples, and the example commands of the help text, may name one.
        let marks = ["///", "//!", "  gridwright "];
        for line in code.filter(|line| !marks.iter().any(|mark| line.contains(mark))) {
            let mut words = line.split(|it: char| !it.is_alphanumeric() && it != '-');
            assert!(!words.any(|word| names.contains(&word)), "{}: {line}", path.display());
        }
    }
}

#[test]
fn the_readme_shows_shipped_rule_files() {
    for name in ["marble-escape", "castle-defense"] {
        let block = format!("```ron\n{}```", project_file(&format!("rules/{name}.ron")));
        assert!(project_file("README.md").contains(&block), "{name}");
    }
}

#[test]
fn the_readme_shows_what_its_commands_print() {
    let readme = project_file("README.md");
    let blocks: Vec<_> = readme.split("```console\n$ gridwright ").skip(1).collect();
    assert_eq!(blocks.len(), 2);
    for block in blocks {
        let (command, shown) = block.split_once("```").unwrap().0.split_once('\n').unwrap();
        assert_data_eq!(gridwright(command, "").exits(0).stdout, shown);
    }
}

#[test]
fn the_commands_in_the_readme_work() {
    let readme = project_file("README.md");
    let commands = readme.lines().filter_map(|line| {
        let (input, line) =
            line.strip_prefix("echo ").and_then(|it| it.split_once(" | ")).unwrap_or(("", line));
        let line =
            line.strip_prefix("gridwright ").or(line.strip_prefix("cargo run --release -- "))?;
        Some((line.split('#').next()?.trim(), input))
    });
    let commands: Vec<_> = commands.collect();
    assert!(commands.iter().any(|(_, input)| !input.is_empty()));
    // `test` has tests of its own, above.
    for (command, input) in commands.into_iter().filter(|(command, _)| *command != "test") {
        gridwright(command, input).exits(0);
    }
}

/// The figures of Huarong Dao: 81 moves (Martin Gardner, 1964), and 25,955 positions.
#[test]
fn classic_klotski_has_its_published_figures() {
    assert_eq!(gridwright("solve klotski --level 2 --set steps=2 --answer", "").stdout, "81\n");
    let count = gridwright("count klotski --level 2 --past-goal --json", "").json();
    assert_eq!(count[0]["states"], 25_955);
}

#[test]
fn the_manuals_lose_formula_prunes_and_keeps_the_answer() {
    let page = project_file("docs/performance.md");
    let lose = page.lines().find(|line| line.starts_with("lose: ")).unwrap();
    let plain = project_file("rules/sokoban.ron");
    let pruned = plain.replace("goal: (", &format!("goal: ({lose}"));
    let [plain, pruned] = [plain, pruned].map(|text| {
        let rules = Rules::parse("sokoban.ron", &text).unwrap();
        let board = rules.board("#######\n#     #\n# $@$ #\n#.   .#\n#######").unwrap();
        board.solve(&gridwright::Options::new()).unwrap()
    });
    assert!(plain.length().is_some());
    assert_eq!(pruned.moves(), plain.moves());
    assert!(pruned.states() < plain.states());
}
