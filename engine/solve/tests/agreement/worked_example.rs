//! The example of docs/architecture.md.

use gridwright_search::Watch;
use gridwright_solve::Problem;
use gridwright_solve::compiled::Compiled;

use crate::findings::{Backend, read};

#[test]
fn the_architecture_page_shows_the_real_planes_and_gates() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/architecture.md");
    let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let rules = page.split("```ron\n").nth(1).unwrap().split("```").next().unwrap();
    let board = read(rules, "o...");
    let program = Compiled::new(Problem::new(&board).unwrap(), &Watch::unlimited()).unwrap();
    let circuit = Backend::Circuit.on(&board);
    for shown in [format!("```text\n{program}```"), circuit.unwrap().method()] {
        assert!(page.contains(&shown), "the page lacks:\n{shown}");
    }
}
