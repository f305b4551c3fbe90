//! Games aimed at one thing each, for what a wholly random game seldom brings to an effect.

use fastrand::Rng;

use crate::formulas::{DEFINES, all_forms, fill};
use crate::games::{Case, with_walls};
use gridwright_core::game::Type;

/// Totals by a field, which is 0 on some entities, as it is on empty cells.
const PER_FIELD: [&str; 4] = [
    "sum(cell.n + k, per: cell.m)",
    "count(cell.n > k, per: cell.m)",
    "first(col, where: cell.n > k, per: cell.m)",
    "max(cell.n * k, where: row > 0, per: cell.m, else: 0)",
];

pub fn all() -> impl Iterator<Item = Case> {
    let forms = all_forms().zip(0..).map(|((ty, form), seed)| storing(ty, form, seed));
    let faults = [
        r#"Let(name: "v", be: "k"), Repeat(steps: [Set(name: "v", to: "v * 9 + 1")])"#,
        r#"Pay("k")"#,
        r#"Repeat(times: 15, steps: [Pay("far / 2")])"#,
        r#"Set(name: "k", to: "k * 2 + 1")"#,
        r#"Repeat(times: "k * far", steps: [])"#,
    ];
    forms
        .chain((0..24).map(crowd))
        .chain((0..48).map(bodies))
        .chain((0..8).map(hunt))
        .chain([jumps()])
        .chain(PER_FIELD.into_iter().zip(0..).map(|(total, seed)| {
            scrambled(&format!(r#"Set(name: "cell.number", to: "{total}")"#), seed)
        }))
        .chain(faults.map(|step| scrambled(step, 0)))
}

/// Stores a form's value, with operands that differ from cell to cell and from turn to turn.
fn storing(ty: Type, form: &str, seed: u64) -> Case {
    const OPERANDS: [[&str; 3]; 3] = [
        ["(k > 0)", "(cell.n > k)", "((cell.m + k) % 3 == 0)"],
        ["k", "(cell.n + k)", "(cell.m - k)"],
        ["if(k > 0, left, down)", "cell.d", "if(cell.n > k, up, right)"],
    ];
    let mut turn = 0;
    let value = fill(form, |ty, mark| {
        turn += 1;
        OPERANDS[ty as usize][if mark == Some('!') { 0 } else { 1 + turn % 2 }].into()
    });
    let field = ["flag", "number", "way"][ty as usize];
    scrambled(&format!(r#"Set(name: "cell.{field}", to: "{value}")"#), seed)
}

fn scrambled(step: &str, seed: u64) -> Case {
    let rules = format!(
        r#"Rules(format: 1, name: "probe",
params: {{"table": [4, -3, 0, 9]}},
{DEFINES}, patterns: {{"shape": ["?a", "b"]}},
counters: {{"k": (min: -2, max: 2)}},
entities: {{"cell": (fields: {{
    "n": (min: -7, max: 7), "m": (min: -3, max: 4), "d": (start: "up"),
    "flag": (start: false), "number": (min: -200, max: "far"), "way": (start: "up", max: 2),
}})}},
board: (legend: {{"a..z": "cell(n: it % 15 - 7, m: it % 8 - 3, d: if(it % 3 == 0, up, if(it % 2 == 0, left, down)))"}}),
turn: [{step}, Set(name: "k", to: "(k + 3) % 5 - 2")])"#
    );
    let mut rng = Rng::with_seed(seed);
    let board =
        (0..3).map(|_| (0..3).map(|_| rng.lowercase()).chain(['\n']).collect::<String>()).collect();
    Case { seed, rules, board, is_roomy: false }
}

/// Robots that push boxes about a small room, each its own way.
fn crowd(seed: u64) -> Case {
    let mut rng = Rng::with_seed(seed);
    let step = if seed.is_multiple_of(3) { "Slide" } else { "Move" };
    let options =
        ["", r#"prefer: [Max("row")]"#, "strength: 2", r#"sink: "row == col""#][seed as usize % 4];
    let rules = format!(
        r#"Rules(format: 1, name: "crowd",
entities: {{"bot": (fields: {{"way": (start: "up")}}), "box": ()}},
board: (legend: {{".": "", "o": "box", "^": "bot", "v": "bot(way: down)", "<": "bot(way: left)", ">": "bot(way: right)"}}),
turn: [{step}(who: "bot", dir: "bot.way", push: "box", {options}), Set(name: "bot.way", to: "rotate(bot.way)")])"#
    );
    // In the first two rows, a pusher and another want the cell of what is pushed.
    let mut row = || (0..4).map(|_| char::from(b"...ooo^v<>"[rng.usize(..10)])).collect::<String>();
    Case { seed, rules, board: format!(">o..\n.^o.\n{}\n{}", row(), row()), is_roomy: false }
}

/// Labelled bodies on two layers, with each of the ways in which they can meet.
fn bodies(seed: u64) -> Case {
    let mut rng = Rng::with_seed(seed);
    let step = if seed.is_multiple_of(5) { "Slide" } else { "Move" };
    let options = [
        r#"push: "bot box", together: "bot.tag + box.tag""#,
        r#"push: "bot or box and box.tag > 0", across: true, strength: 2"#,
        r#"push: "box", across: true, together: "max(bot.tag, box.tag)", block: "row == col""#,
        r#"survive: [Max("bot.tag")], sink: "row + col == 0""#,
        r#"together: "groups(bot)", prefer: [Min("bot.tag")]"#,
        r#"survive: [Min("col % 2")], block: "box""#,
    ][seed as usize % 6];
    let rules = format!(
        r#"Rules(format: 1, name: "bodies",
entities: {{"box": (layer: "low", fields: {{"tag": (max: 2)}}), "bot": (fields: {{"tag": (max: 2)}})}},
board: (walls: true, legend: {{".": "", "0..2": "bot(tag: it)", "a..c": "box(tag: it - 1)"}}),
actions: {{"go": (each: {{"d": Directions}}, steps: [
    {step}(who: "bot and bot.tag != 1", dir: "if(bot.tag == 0 and row == 1, -d, d)", {options}),
])}})"#
    );
    let cells: Vec<_> = (0..12).map(|_| char::from(b".....00122abc"[rng.usize(..13)])).collect();
    Case { seed, rules, board: with_walls(&cells, 4, &mut rng), is_roomy: false }
}

/// An archer who pays for each step, and shoots the weakest of the orcs beside it.
fn hunt(seed: u64) -> Case {
    let mut rng = Rng::with_seed(seed);
    let rules = r#"Rules(format: 1, name: "hunt",
entities: {"orc": (fields: {"hp": (max: 3)}), "archer": ()},
board: (legend: {".": "", "@": "archer", "1..3": "orc(hp: it)"}),
derive: [Let(name: "load", be: "count(orc)")], define: {"toll": "load + (d == up)"},
actions: {"go": (each: {"d": Directions}, steps: [
    Move(who: "archer", dir: "d"), Pay("sum(col, where: archer) + toll"),
    Target(who: "archer", pick: "orc and around(me) > 0", prefer: [Min("orc.hp")], name: "hit"),
    Remove(who: "orc", at: "hit > 0"),
])},
goal: (win: "none(orc)"))"#;
    let mut orc = || rng.u8(1..=3);
    Case {
        seed,
        rules: rules.into(),
        board: format!("{}.{}\n@.{}", orc(), orc(), orc()),
        is_roomy: false,
    }
}

/// A picture that must match, and a list that runs out after two jumps.
fn jumps() -> Case {
    let rules = r#"Rules(format: 1, name: "jumps",
entities: {"peg": ()}, counters: {"deck": (list: 2, max: 3, start: "[2, 3]")},
board: (legend: {".": "", "o": "peg"}),
actions: {"jump": (each: {"p": Pieces("peg"), "d": Directions}, steps: [
    Rewrite(along: "d", must: true, rule: "p | peg | empty -> empty | empty | p"),
    Set(name: "deck[0]", to: "1"), Take(name: "deck", value: "1"),
])})"#;
    Case { seed: 0, rules: rules.into(), board: "oo.o.o.".into(), is_roomy: false }
}
