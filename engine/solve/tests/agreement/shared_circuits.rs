//! Boards that run on a circuit which was built for another.

use fastrand::Rng;
use gridwright_core::Board;
use gridwright_search::Watch;
use gridwright_solve::Problem;
use gridwright_solve::compiled::{Circuit, Setting};

use crate::findings::{Backend, Findings, check};
use crate::games::Case;
use crate::{Runs, plans};

/// Searches the boards in turn. Returns how many had the setting of an earlier one.
fn agree(rules: &str, boards: impl IntoIterator<Item = String>) -> u64 {
    let rules = check(rules);
    let mut circuits: Vec<(Setting, Circuit)> = Vec::new();
    let mut reuses = 0;
    for text in boards {
        // An edit may break a rigid piece, or the number of a kind.
        let Ok(board) = Board::read(&rules, &text) else { continue };
        let problem = Problem::new(&board).unwrap();
        let Ok(setting) = Setting::of(&problem) else { continue };
        let circuit = match circuits.iter().find(|it| it.0 == setting) {
            Some((_, circuit)) => {
                reuses += 1;
                circuit.clone().on(&problem)
            }
            None => {
                let Ok(circuit) = Circuit::shared(&problem, &Watch::unlimited()) else { continue };
                circuits.push((setting, circuit.clone()));
                circuit
            }
        };
        // It is shown only if the test fails.
        println!("{text}");
        let reference = Backend::Reference.on(&board).unwrap();
        for plan in plans(&board, false) {
            let expected = Findings::of(&board, &*reference, &plan);
            Findings::of(&board, &circuit, &plan).assert_same(&expected, &board);
        }
    }
    reuses
}

/// With two cells swapped, or one copied over another.
fn edited(board: &str, rng: &mut Rng) -> String {
    let mut marks: Vec<_> = board.chars().collect();
    let places = |is_wanted: fn(char) -> bool| -> Vec<_> {
        (0..marks.len()).filter(|&at| is_wanted(marks[at])).collect()
    };
    let things = places(|mark| mark.is_ascii_uppercase());
    let cells = places(|mark| mark == '.' || mark.is_ascii_uppercase());
    if let (Some(thing), Some(cell)) = (rng.choice(things), rng.choice(cells)) {
        match rng.u8(..4) {
            0 => marks[thing] = marks[cell],
            1 => marks[cell] = marks[thing],
            _ => marks.swap(thing, cell),
        }
    }
    String::from_iter(marks)
}

pub fn compare(case: &Case, runs: &mut Runs) {
    let mut rng = Rng::with_seed(case.seed);
    let edits = (0..3).map(|_| edited(&case.board, &mut rng));
    let alike = agree(&case.rules, [case.board.clone()].into_iter().chain(edits));
    *runs.entry("Shared circuit: boards".into()).or_default() += alike;
}

#[test]
fn a_circuit_is_shared_only_within_a_setting() {
    let rules = r#"Rules(format: 1, name: "harvest",
        params: {"reach": 1},
        counters: {"fed": (max: 9)},
        entities: {
            "rock": (),
            "hero": (),
            "fruit": (layer: "floor", fields: {"size": (max: 3)}),
        },
        board: (header: "rows cols reach", legend: {
            ".": "", "x": "rock", "@": "hero", "1": "fruit(size: 1)", "3": "fruit(size: 3)",
        }),
        actions: {"step": (each: {"d": Directions}, steps: [
            Repeat(times: "reach", steps: [Move(who: "hero", dir: "d")]),
            Set(name: "fed", to: "fed + sum(fruit.size, where: fruit and hero)"),
            Remove(who: "fruit", at: "hero"),
        ])},
        goal: (win: "fed >= 4"))"#;
    let unlike = [
        "2 4 1\n@..1\n.x.3",
        // Each differs from the first in one way: a param, the scenery, the size, or a number.
        "2 4 2\n@..1\n.x.3",
        "2 4 1\n@.x1\n...3",
        "2 5 1\n@..1.\n.x.3.",
        "2 4 1\n@.@1\n.x.3",
        "2 4 1\n...1\n.x.3",
        "2 4 1\n@..1\n.x..",
    ];
    let alike = [
        "2 4 1\n3.1.\n1x.@",
        "2 4 1\n.11.\n@x11",
        "2 4 2\n.3.@\n1x..",
        "2 4 1\n@@@1\n3x..",
        "2 4 1\n3...\n.x@.",
    ];
    assert_eq!(agree(rules, unlike.map(String::from)), 0);
    let all = unlike.iter().chain(&alike).map(|&it| it.into());
    assert_eq!(agree(rules, all), alike.len() as u64);
}
