//! Piles, lists, bonds, walls that steps set, tilings and the parts of an input.

use gridwright::{ErrorKind, Options, Position, Result, Rules};

const KINDS: &str = r#""wall": (), "a": (bonds: true),
    "disc": (pile: 3, fields: {"n": (max: 9)}), "bot": (fields: {"way": (start: "right")})"#;
const LEGEND: &str =
    r##"legend: {".": "", "#": "wall", "a..b": "a", "1..9": "disc(n: it)", ">": "bot"}"##;

fn text(board: &str, sections: &str) -> String {
    format!(
        r#"Rules(format: 1, name: "it", entities: {{{KINDS}}}, board: ({board} {LEGEND}), {sections})"#
    )
}

fn turned(board: &str, sections: &str, rows: &str, turns: usize) -> Result<Position> {
    let mut position = Rules::parse("it.ron", &text(board, sections))?.board(rows)?.start()?;
    (0..turns).try_for_each(|_| position.apply("").map(drop)).map(|()| position)
}

fn rows(board: &str, turn: &str, before: &str) -> String {
    turned(board, &format!("turn: [{turn}]"), before, 1).unwrap().rows().join("/")
}

/// Each member's column and value, from the bottom.
fn discs(position: &Position) -> String {
    let entities = position.entities();
    let discs = entities.iter().filter(|it| it.kind() == "disc");
    Vec::from_iter(discs.map(|it| format!("{}:{}", it.cells()[0].1, it.field("n").unwrap())))
        .join(" ")
}

#[test]
fn members_land_in_reading_order_and_fall_when_one_below_goes() {
    let gather = r#"Move(who: "disc", dir: "sign(1 - col) * right")"#;
    let after = |more: &str| turned("", &format!("turn: [{gather}, {more}]"), "123", 1).unwrap();
    assert_eq!(discs(&after("")), "1:2 1:1 1:3");
    assert_eq!(after("").counts(), [("wall", 0), ("a", 0), ("disc", 3), ("bot", 0)]);
    assert_eq!(discs(&after(r#"Remove(who: "disc and disc.n == 2")"#)), "1:1 1:3");
    assert_eq!(
        discs(&after(r#"Move(who: "disc", at: "disc.n == 1", dir: "right", reverse: "true")"#)),
        "1:2 2:3 2:1"
    );
    let heights = r#"Each(who: "disc", steps: [Move(who: "me", dir: "if(me.n == 1, left, stay)"),
        Set(name: "me.n", to: "me.height + 4")])"#;
    assert_eq!(discs(&after(heights)), "0:5 0:6 1:5");
    let full =
        turned("", &format!(r#"turn: [{gather}, Spawn(who: "disc", at: "disc")]"#), "123", 1)
            .unwrap_err();
    assert_eq!(full.kind(), ErrorKind::Fault);
    assert!(full.to_string().contains("a pile of `disc` holds at most 3, and 0,1 would get more"));
}

#[test]
fn a_set_makes_one_state_of_every_order_and_a_list_does_not() {
    let states = |declared: &str| {
        let sections = format!(
            r#"counters: {{"held": ({declared}: 3, max: 2)}}, actions: {{"pick": (each: {{"i": Range(0, 2)}},
            steps: [Require(that: "not i in held"), Add(name: "held", value: "i")])}}"#
        );
        let board = Rules::parse("it.ron", &text("", &sections)).unwrap().board(".").unwrap();
        let mut position = board.start().unwrap();
        ["2", "0"].into_iter().for_each(|it| position.apply(it).unwrap());
        (board.count(&Options::new()).unwrap().states(), position.tally().concat())
    };
    assert_eq!(states("set"), (8, "held [0, 2]".into()));
    assert_eq!(states("list"), (16, "held [2, 0]".into()));
}

#[test]
fn a_list_faults_when_it_is_full_or_lacks_an_entry() {
    for (step, message) in [
        (r#"Add(name: "deck", value: 1), Add(name: "deck", value: 1)"#, "`deck` holds at most 2"),
        (r#"Take(name: "deck"), Take(name: "deck")"#, "`deck` has no such entry"),
        (r#"Pay("deck[1]")"#, "this list has no entry 1"),
        (r#"Add(name: "deck", value: 7)"#, "`deck[1]` would be 7"),
    ] {
        let sections =
            format!(r#"counters: {{"deck": (list: 2, max: 5, start: "[4]")}}, turn: [{step}]"#);
        let error = turned("", &sections, ".", 1).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn a_bond_ends_with_either_of_its_two() {
    let steps = r#"Remove(who: "a", at: "col == 1"), Spawn(who: "a", at: "cell(0, 1)"),
        Move(who: "a", at: "col == 2", dir: "down")"#;
    assert_eq!(rows("", steps, "aaaa\n...."), "ab../..aa");
    let touching = Rules::parse("it.ron", &text("", "")).unwrap().board("bb\naa").unwrap();
    assert_eq!(touching.text().unwrap(), "aa\nbb\n");
}

#[test]
fn a_wall_that_is_set_or_taken_away_is_on_both_sides_and_is_drawn() {
    let steps = r#"Set(name: "walled(left)", to: "not walled(left)", at: "col > 0"), Slide(who: "bot", dir: "right")"#;
    assert_eq!(rows("walls: true,", steps, "+-+-+-+\n|>|. .|\n+-+-+-+"), "+-+-+-+/|. >|.|/+-+-+-+");
}

#[test]
fn each_axis_has_its_edge() {
    let step = r#"Move(who: "bot wall", dir: "if(bot, right, down)")"#;
    assert_eq!(rows("sides: Wrap,", step, ".>\n#."), ">./#.");
    assert_eq!(rows("edge: Drop, sides: Block,", step, ".>\n#."), ".>/..");
}

#[test]
fn hexes_are_read_as_drawn_or_as_rows_and_turn_by_sixths() {
    let step = r#"Set(name: "bot.way", to: "rotate(bot.way)"), Move(who: "bot", dir: "bot.way")"#;
    for drawing in ["> . .\n . . .\n. . .", "   > . .\n    . . .\n   . . .", ">..\n...\n..."] {
        let after = |turns| {
            turned("hex: true,", &format!("turn: [{step}]"), drawing, turns)
                .unwrap()
                .rows()
                .join("/")
        };
        assert_eq!([after(1), after(2)], [". . ./ > . ./. . .", ". . ./ . . ./> . ."]);
    }
    assert_eq!(rows(r##"hex: true, fill: "#","##, "", " .\n. ."), "# ./ . .");
    for (drawing, message) in
        [(". .\n. .", "out of line"), (" .\n. .", "does not reach both sides")]
    {
        assert!(turned("hex: true,", "", drawing, 0).unwrap_err().to_string().contains(message));
    }
}

#[test]
fn floors_are_apart_but_for_above_and_below() {
    let step =
        r#"Slide(who: "bot", dir: "down"), Move(who: "bot", dir: "if(floor == 0, below, stay)")"#;
    assert_eq!(rows("floors: 2,", step, ">\n.\n\n.\n."), "./././>");
    for (board, rows, message) in [
        ("", ".\n.", "floor 2 of 2, after a blank line, is missing"),
        ("", ".\n.\n\n.", "this floor has 1 row, but the first has 2"),
        (r#"header: "rows cols","#, "4 1\n.\n\n.\n.\n.", "but a floor has 2 rows"),
        (r#"header: "rows cols","#, "3 1\n.\n.\n.", "3 rows do not make 2 equal floors"),
    ] {
        let error = turned(&format!("floors: 2, {board}"), "", rows, 0).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
    let board = Rules::parse("it.ron", &text("floors: 2,", "")).unwrap().board(">\n\n#").unwrap();
    assert_eq!(board.text().unwrap().trim_end(), ">\n\n#");
}

#[test]
fn a_chosen_pile_is_its_top_member() {
    let hanoi = r#"Rules(format: 1, name: "hanoi", entities: {"disc": (pile: 3, fields: {"size": (max: 3)})},
        board: (legend: {".": "", "1..3": "disc(size: it)", "T": "disc(size: 3) disc(size: 2) disc(size: 1)"}),
        actions: {"move": (each: {"p": Pieces("disc"), "to": Range(0, 2)}, steps: [
            Move(who: "p", dir: "(to - p.col) * right", block: "disc and top(disc.size) < p.size", must: true)])},
        goal: (win: "any(pile(disc) == 3 and col == 2)"))"#;
    let board = Rules::parse("hanoi.ron", hanoi).unwrap().board("T..").unwrap();
    assert_eq!(board.solve(&Options::new()).unwrap().length(), Some(7));
    let mut position = board.start().unwrap();
    position.apply("0,0 1").unwrap();
    assert_eq!(position.rows(), ["21."]);
}

#[test]
fn the_goal_reads_the_moves_and_a_header_declares_its_params() {
    let rules = text(r#"header: "rows cols k","#, r#"turn: [], goal: (win: "moves == k")"#);
    let board = Rules::parse("it.ron", &rules).unwrap().board("1 1 3\n.").unwrap();
    assert_eq!(board.solve(&Options::new()).unwrap().length(), Some(3));
}

#[test]
fn me_has_the_field_of_its_own_kind_on_any_layer_and_stays_the_callers_in_an_argument() {
    let rules = r#"Rules(format: 1, name: "it", counters: {"total": (max: 999)},
        entities: {"low": (layer: "l", fields: {"n": (max: 9)}), "high": (fields: {"n": (max: 9)}), "bare": ()},
        board: (legend: {"x": "low(n: 1) high(n: 2)", "y": "low(n: 3) bare"}),
        steps: {"note(value)": [Each(who: "bare", steps: [Set(name: "total", to: "4 * total + value")])]},
        turn: [Each(who: "low high bare", steps: [Do("note(me.n)")])])"#;
    let mut position = Rules::parse("it.ron", rules).unwrap().board("xy").unwrap().start().unwrap();
    position.apply("").unwrap();
    assert_eq!(position.counters(), [("total", 64 + 2 * 16 + 3 * 4)]);
}

#[test]
fn mistakes_are_named() {
    for (board, sections, message) in [
        ("", r#"turn: [Pay("sum(disc.n)")]"#, "write `top(disc.n)`, `pile(disc.n)` for their sum"),
        (
            "",
            r#"turn: [Move(who: "bot", at: "disc.n > 0", dir: "up")]"#,
            "a cell can have several `disc`",
        ),
        ("", r#"turn: [Remove(who: "disc bot")]"#, "a step on a pile is on no other kind"),
        ("", r#"turn: [Slide(who: "disc", dir: "up")]"#, "a pile goes by a plain `Move`"),
        ("", r#"turn: [Move(who: "bot", dir: "up", push: "disc")]"#, "a pile is not pushed"),
        ("", r#"turn: [Pay("max(pile(bot))")]"#, "this is about no pile"),
        ("", r#"turn: [Turn(way: "left")]"#, "`a` cannot be turned"),
        ("", r#"turn: [Add(name: "deck", value: 1)]"#, "`deck` is no list or set"),
        ("", r#"counters: {"deck": (list: 99, max: 1)}"#, "a plain number from 1 to 64"),
        ("", r#"turn: [Pay("moves")]"#, "`moves` is known in `goal` and `answer`"),
        ("hex: true,", r#"turn: [Move(who: "bot", dir: "up")]"#, "the directions are `up_left`"),
        (r#"input: [Numbers("n"), Grid(rows: "n")],"#, "", "give its size before it: `Size("),
        (r#"fill: ".", input: [Records(count: 2, of: "r")],"#, "", "this input gives no size"),
        (r#"fill: ".", input: [Size(rows: 1, cols: 1)],"#, "", "this input reads nothing"),
    ] {
        let report = Rules::parse("it.ron", &text(board, sections)).unwrap_err().report(false);
        assert!(report.contains(message), "{report}");
    }
}
