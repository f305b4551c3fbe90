//! What `check` says about each of a newcomer's mistakes. `SNAPSHOTS=overwrite` renews the snapshots.

use std::collections::HashSet;

use snapbox::{assert_data_eq, file};

use crate::support::Folder;

const RULES: &str = r##"Rules(
    format: 1,
    name: "hunt",
    params: {"reach": 2},
    entities: {
        "exit": (layer: "ground"),
        "wall": (color: "gray", shape: Tile),
        "hero": (count: 1, fields: {"life": (max: 3)}),
        "orc": (fields: {"hp": (max: 3)}),
    },
    board: (legend: {".": "", "#": "wall", "E": "exit", "@": "hero", "1..3": "orc(hp: it)"}),
    define: {"near": "manhattan(me) <= reach"},
    actions: {"step": (each: {"d": Directions}, steps: [Move(who: "hero", dir: "d")])},
    turn: [
        Target(who: "hero", pick: "orc and near", prefer: [Min("orc.hp")], name: "hits"),
        Set(name: "orc.hp", to: "orc.hp - hits"),
        Remove(who: "orc", at: "orc.hp == 0"),
    ],
    goal: (win: "none(orc) and any(hero and exit)", moves: 20),
)
"##;

const SCENARIO: &str = r#"Scenario(
    format: 1,
    rules: "hunt.ron",
    levels: [
        (
            board: r"
                @..2
                .#.E
            ",
            expect: [Solve(moves: 4), Run(moves: "R", status: Playing, counts: {"orc": 1})],
        ),
    ],
)
"#;

/// A name, a text in the sound file, and what stands for it in the unsound one.
type Slip = (&'static str, &'static str, &'static str);

/// The report on each slip in `file`. No two may be alike.
fn reports(file: &str, slips: &[Slip], code: i32) -> String {
    let mut seen = HashSet::new();
    let report = |&(name, right, wrong): &Slip| {
        let folder = Folder::with(&[("hunt.ron", RULES), ("hunt.scenario.ron", SCENARIO)]);
        let sound = std::fs::read_to_string(folder.path(file)).unwrap();
        assert!(sound.contains(right), "{name}");
        std::fs::write(folder.path(file), sound.replacen(right, wrong, 1)).unwrap();
        let output = folder.run(&format!("check {file}"), "");
        assert_eq!(output.code, code, "{name}: {output:?}");
        assert!(output.stderr.contains("--> hunt."), "{name} has no place: {output:?}");
        assert!(seen.insert(output.stderr.clone()), "{name} is no new mistake");
        format!("# {name}\n{}", output.stderr)
    };
    slips.iter().map(report).collect()
}

#[test]
fn the_sound_files_draw_no_remark() {
    let folder = Folder::with(&[("hunt.ron", RULES), ("hunt.scenario.ron", SCENARIO)]);
    let output = folder.run("check hunt.ron hunt.scenario.ron", "").exits(0);
    assert_eq!(output.stderr, "");
    assert!(output.stdout.starts_with("hunt.ron: ok, 1 board\n"), "{}", output.stdout);
    folder.run("test hunt.ron", "").exits(0);
}

#[test]
fn in_ron() {
    let slips = [
        ("a missing comma", r#""hits"),"#, r#""hits")"#),
        ("a doubled comma", r#"name: "hunt","#, r#"name: "hunt",,"#),
        ("an unquoted formula", r#""orc.hp == 0""#, "orc.hp == 0"),
        ("an unquoted name", r#"dir: "d""#, "dir: d"),
        ("an unquoted key", r#""wall": ("#, "wall: ("),
        ("a quoted key", r#"Remove(who:"#, r#"Remove("who":"#),
        ("a quoted choice", "Directions", r#""Directions""#),
        ("an unnamed argument", r#"Remove(who: "#, "Remove("),
        ("a bare preference", r#"Min("orc.hp")"#, r#""orc.hp""#),
        ("no list", r#"[Min("orc.hp")]"#, r#"Min("orc.hp")"#),
        ("braces for brackets", r#"(layer: "ground")"#, r#"{layer: "ground"}"#),
        ("an equals sign", "format: 1", "format = 1"),
        ("a hash comment", "    turn:", "    # the orcs\n    turn:"),
        ("curly quotes", r#""hunt""#, "“hunt”"),
        ("an unclosed string", r#""orc.hp - hits""#, r#""orc.hp - hits"#),
        ("an unclosed file", "20),\n)", "20),"),
        ("a missing bracket", r#""orc.hp == 0"),"#, r#""orc.hp == 0","#),
        ("the wrong bracket", r#""d")])"#, r#""d"))"#),
        ("a misspelt section", "entities:", "entitys:"),
        ("a misspelt step", "Remove(", "Delete("),
        ("a missing argument", r#", dir: "d""#, ""),
        ("no format", "    format: 1,\n", ""),
        ("a bound that varies", "moves: 20", r#"moves: "count(orc)""#),
    ];
    assert_data_eq!(reports("hunt.ron", &slips, 1), file!["mistakes/ron.txt"].raw());
}

#[test]
fn in_formulas() {
    let slips = [
        ("&&", "orc and near", "orc && near"),
        ("!", "none(orc)", "!any(orc)"),
        ("= for ==", "orc.hp == 0", "orc.hp = 0"),
        ("a number as a flag", "orc.hp == 0", "orc.hp"),
        ("a grid as one flag", "any(hero and exit)", "hero and exit"),
        ("a chain of comparisons", "orc.hp == 0", "0 < orc.hp < 2"),
        ("a misspelt name", "- hits", "- hist"),
        ("an undeclared name", "- hits", "- damage"),
        ("a field without its kind", "orc.hp == 0", "hp == 0"),
        ("an unknown field", "orc.hp == 0", "orc.health == 0"),
        ("a compass point", r#"dir: "d""#, r#"dir: "north""#),
        ("a number as a direction", r#"dir: "d""#, r#"dir: "1""#),
        ("too many arguments", "manhattan(me)", "distance(me, orc)"),
        ("a misspelt function", "manhattan(me)", "manhatan(me)"),
        ("an unclosed call", "none(orc)", "none(orc"),
        ("me outside Each", "orc.hp == 0", "me.hp == 0"),
        ("a choice outside its action", "orc.hp == 0", "look(hero, d)"),
        ("a field of a direction", "orc.hp == 0", "first(right.size) == 0"),
        ("the least of a direction", "- hits", "- min(1, 2, up)"),
        ("two at once", r#""orc", at: "orc.hp == 0""#, r#""ork", at: "orc.hp""#),
    ];
    assert_data_eq!(reports("hunt.ron", &slips, 1), file!["mistakes/formulas.txt"].raw());
}

#[test]
fn in_declarations() {
    let slips = [
        ("a field without a bound", r#""hp": (max: 3)"#, r#""hp": ()"#),
        ("a name used twice", r#"{"reach": 2}"#, r#"{"reach": 2, "exit": 1}"#),
        ("a quoted param", r#""reach": 2"#, r#""reach": "2""#),
        ("an unknown colour", "gray", "silver"),
        ("an unknown kind in the legend", r#""E": "exit""#, r#""E": "door""#),
        ("two things on one layer", r#""E": "exit""#, r#""E": "exit wall orc""#),
        ("a token given twice", r#""E": "exit""#, r#""E": "exit", "E": "wall""#),
        ("a define that uses itself", "<= reach", "<= reach and near"),
        ("setting a param", r#"Set(name: "orc.hp""#, r#"Set(name: "reach""#),
        ("a condition in who", r#"Remove(who: "orc""#, r#"Remove(who: "orc.hp == 0""#),
        ("a cost that is a grid", r#"Remove(who: "orc""#, r#"Pay("orc.hp"), Remove(who: "orc""#),
        ("unknown steps", r#"Remove(who: "orc""#, r#"Do("fight"), Remove(who: "orc""#),
        (
            "a derived name in the setup",
            "actions: {",
            r#"derive: [Let(name: "n", be: "1")], setup: [Pay("n")], actions: {"#,
        ),
        ("Among of nothing", "Directions", "Among({})"),
        ("Among of two types", "Directions", r#"Among({"n": "up", "two": 2})"#),
        ("Among of a grid", "Directions", r#"Among({"away": "toward(exit)"})"#),
        ("Among of two words", "Directions", r#"Among({"far up": "2 * up"})"#),
    ];
    assert_data_eq!(reports("hunt.ron", &slips, 1), file!["mistakes/declarations.txt"].raw());
}

#[test]
fn in_boards_and_scenarios() {
    let slips = [
        ("an unknown token", ".#.E", ".#xE"),
        ("a short row", ".#.E", ".#E"),
        ("no hero", "@..2", "...2"),
        ("two heroes", "@..2", "@.@2"),
        ("rules without .ron", "hunt.ron", "hunt"),
        ("an unknown param", "levels:", r#"params: {"raech": 3}, levels:"#),
        ("a board and a file", "expect:", r#"file: "more.txt", expect:"#),
        ("moves for their number", "moves: 4", r#"moves: "RRRD""#),
        ("a quoted status", "Playing", r#""playing""#),
        ("an unknown kind to count", r#"{"orc""#, r#"{"orcs""#),
        ("an expectation without brackets", "Solve(moves: 4)", "Solve"),
        ("a misspelt key", "expect:", "expects:"),
    ];
    assert_data_eq!(reports("hunt.scenario.ron", &slips, 1), file!["mistakes/scenarios.txt"].raw());
}

#[test]
fn that_are_legal_but_likely_wrong() {
    let slips = [
        ("an unused entity", r#""exit": ("#, r#""key": (), "exit": ("#),
        ("an unused param", r#""reach": 2"#, r#""reach": 2, "speed": 1"#),
        ("fields of different cells", "orc.hp == 0", "orc.hp < hero.life"),
        ("kinds that never meet", "hero and exit", "hero and wall"),
        ("won at the start", "none(orc) and any(hero and exit)", "any(hero) and any(exit)"),
        ("lost at the start", "moves: 20", r#"lose: "any(orc)""#),
    ];
    assert_data_eq!(reports("hunt.ron", &slips, 0), file!["mistakes/warnings.txt"].raw());
}
