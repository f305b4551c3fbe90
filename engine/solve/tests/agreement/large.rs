//! Searches of tens of thousands of states, which fill a circuit's lanes and keep threads busy.

use std::time::Duration;

use gridwright_search::{Plan, Watch};
use gridwright_solve::Cache;

use crate::findings::{Backend, Findings, hurried_watch, read, whole_plan};

const LEAST_STATES: usize = 20_000;
/// Threads share a layer from four batches of 512 states on.
const LEAST_LAYER: u64 = 4 * 512;

/// Compares every method on two threads, and returns what the reference engine found.
fn agree(rules: &str, board: &str) -> Findings {
    let board = read(&format!(r#"Rules(format: 1, name: "large", {rules})"#), board);
    let expected =
        Findings::of(&board, &*Backend::Reference.on(&board).unwrap(), &whole_plan(&board));
    let plan = Plan { threads: 2, ..whole_plan(&board) };
    for backend in [Backend::Sparse, Backend::Planes, Backend::Circuit, Backend::PortableCircuit] {
        Findings::of(&board, &*backend.on(&board).unwrap(), &plan).assert_same(&expected, &board);
    }
    let scheduled = |plan, watch: fn() -> Watch| {
        let found = Findings::scheduled(&board, plan, &Cache::default(), watch).unwrap();
        found.assert_same(&expected, &board);
        found.backend()
    };
    scheduled(&plan, Watch::unlimited);
    // Under this clock a look at the limits is what takes time, and a circuit takes the fewest.
    let hurried = || hurried_watch(u64::MAX, 1, Duration::from_millis(1));
    assert_eq!(scheduled(&whole_plan(&board), hurried), Backend::Circuit);
    expected
}

fn assert_large(findings: &Findings) {
    let depths = &findings.tally.as_ref().unwrap().depths;
    assert!(findings.worlds.len() >= LEAST_STATES, "only {} states", findings.worlds.len());
    assert!(depths.iter().any(|&layer| layer >= LEAST_LAYER), "no wide layer in {depths:?}");
}

/// A lamp lights when the hero steps on it, and goes dark the next time.
fn lamps(fields: &str, turn: &str) -> String {
    format!(
        r#"entities: {{"lamp": (layer: "floor"), "hero": (count: 1, fields: {{{fields}}})}},
        board: (legend: {{".": "", "o": "lamp", "@": "hero"}}),
        actions: {{"step": (each: {{"d": Directions}}, steps: [
            Move(who: "hero", dir: "d", must: true), Set(name: "lamp", to: "lamp xor hero"),
        ])}},
        turn: [{turn}],
        goal: (win: "all(lamp)")"#
    )
}

const ROOM: &str = "@...\n....\n....";

#[test]
fn short_keys_in_a_bitmap() {
    assert_large(&agree(&lamps("", ""), ROOM));
}

#[test]
fn long_keys_in_a_table_that_threads_share() {
    let rules = r##"entities: {"wall": (), "box": (), "hero": (count: 1)},
        board: (legend: {".": "", "#": "wall", "o": "box", "@": "hero"}),
        actions: {"step": (each: {"d": Directions}, steps: [Move(who: "hero", dir: "d", push: "box")])},
        goal: (lose: "any(box and row + col == 0)", score: Max("sum(row * col, where: box)"))"##;
    assert_large(&agree(rules, "......\n.o..#.\n..@o..\n.#o...\n......"));
}

#[test]
fn setups_in_several_batches() {
    let rules = r#"entities: {"post": (), "ball": ()},
        board: (legend: {".": "", "o": "ball"}),
        setup: [Place(who: "post", count: 3)],
        turn: [Move(who: "ball", dir: "down")],
        goal: (score: Min("sum(row * (col + 1), where: ball) + sum(col, where: post)"))"#;
    assert_large(&agree(rules, "o.o.oo\n......\n......\n......\n......\n......"));
}

#[test]
fn a_field_that_outgrows_its_narrowed_range_late() {
    let turn = r#"Set(name: "hero.mark", to: "if(count(lamp) == 11, 1000, 0)")"#;
    assert_large(&agree(&lamps(r#""mark": (max: "far")"#, turn), ROOM));
}

#[test]
fn a_fault_that_comes_late() {
    let turn = r#"Set(name: "hero.lit", to: "count(lamp)")"#;
    let fault =
        agree(&lamps(r#""lit": (max: 11)"#, turn), "@....\n.....\n.....").tally.unwrap_err();
    assert!(fault.contains("outside its range"), "{fault}");
}

#[test]
fn a_fire_that_spreads_whatever_the_hero_does() {
    let rules = r##"entities: {"fire": (layer: "ground"), "wall": (), "box": (), "hero": (count: 1)},
        board: (legend: {".": "", "#": "wall", "F": "fire", "o": "box", "@": "hero"}),
        actions: {
            "step": (each: {"d": Directions}, steps: [Move(who: "hero", dir: "d", push: "box")]),
            "douse": (steps: [Remove(who: "fire", at: "adjacent(hero) > 0")]),
        },
        turn: [Spawn(who: "fire", at: "adjacent(fire) > 0 and not wall")],
        goal: (lose: "any(hero and fire)", score: Max("count(not fire) * sum(col, where: hero)"))"##;
    let rows = [
        "F.....#.............",
        "......#....o........",
        ".....@..............",
        "......#....#........",
    ];
    let findings = agree(rules, &rows.join("\n"));
    assert!(findings.worlds.len() > 1000, "only {} states", findings.worlds.len());
}

#[test]
fn a_board_that_is_too_large_for_a_circuit_is_searched_without() {
    let rules = format!(r#"Rules(format: 1, name: "large", {})"#, lamps("", ""));
    let board = read(&rules, &format!("@{}", ".".repeat(5000)));
    assert!(Backend::Circuit.on(&board).is_none());
    let plan = Plan { max_moves: Some(9), ..whole_plan(&board) };
    let hurried = || hurried_watch(u64::MAX, 1, Duration::from_millis(50));
    let found = Findings::scheduled(&board, &plan, &Cache::default(), hurried).unwrap();
    found.assert_same(&Findings::of(&board, &*Backend::Sparse.on(&board).unwrap(), &plan), &board);
}
