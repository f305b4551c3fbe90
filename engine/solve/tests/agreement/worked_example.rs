//! The example of docs/architecture.md.

use gridwright_search::Watch;
use gridwright_solve::{Compiled, Problem};

use crate::findings::{Means, read};

#[test]
fn the_architecture_page_shows_the_real_planes_and_gates() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/architecture.md");
    let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let rules = page.split("```ron\n").nth(1).unwrap().split("```").next().unwrap();
    let board = read(rules, "o...");
    let program = Compiled::new(Problem::new(&board).unwrap(), &Watch::unlimited()).unwrap();
    let watch = Watch::unlimited();
    let circuit = Means::CIRCUIT.search(&board, &watch, &|_, _| Ok(()));
    for shown in [format!("```text\n{program}```"), circuit.unwrap().model.method()] {
        assert!(page.contains(&shown), "the page lacks:\n{shown}");
    }
}
