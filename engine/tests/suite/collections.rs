//! What a rule file declares of its format: titles, aliases, marks and warnings.

use gridwright::Rules;

use crate::reading::assert_reads;
use crate::support::{gridwright, project_file};

const LEVEL: &str = "#####\n#@$.#\n#####";
const READ: &str = "#####/#@$.#/#####";

fn titles(game: &str, text: &str) -> Vec<String> {
    let rules = Rules::shipped(game).unwrap();
    let boards = rules.boards("boards.txt", text.as_bytes());
    boards.map(|board| board.unwrap().title().unwrap_or("none").into()).collect()
}

#[test]
fn a_marked_title_is_on_the_side_that_the_rules_declare() {
    let cases = [
        ("L\nTitle: Ant\nAuthor: me\n\nL\nAuthor: me\nTitle: Bee\n", ["Ant", "Bee"]),
        ("1\nL\nTitle: Ant\nAuthor: me\n\n2\nL\n", ["Ant", "2"]),
        ("L\n\nTitle: Ant\n\nL\n\ntitle: Bee", ["Ant", "Bee"]),
        ("Title: Ant\nAuthor: me\nL\n\nTitle: Bee\nL", ["Ant", "Bee"]),
        ("L\nTitle: Ant\nAuthor: me\n\nL", ["Ant", "none"]),
        ("; Ant\n\nL\n\n; Bee\n\nL", ["Ant", "Bee"]),
    ];
    for (text, expected) in cases {
        assert_eq!(titles("sokoban", &text.replace('L', LEVEL)), expected, "{text:?}");
    }
    assert_eq!(titles("life", "!Name: Brick\n!It stays.\nOO\nOO"), ["Brick"]);
    assert_eq!(titles("life", "#N Brick\n#C It stays.\nx = 2, y = 2\n2o$2o!"), ["Brick"]);
}

#[test]
fn a_solution_names_no_board() {
    let cases = [
        ("B\nTitle: Ant\n\nSolution\nR\n\nB\n", ["Ant", "none"]),
        ("B\n\nBest Solution (3 pushes)\nDrruL\n3r2(uL)\n\nB\n", ["none", "none"]),
        ("B\nSolution: R\nB\n", ["none", "none"]),
        ("B\n\nrrUUld\n\nB\n", ["none", "none"]),
        ("Ant\nB\n\nSolution/Moves\nrR\n\nBee\nB\n", ["Ant", "Bee"]),
        ("Ant\nB\n\nBee\nSolution: rR\nB\n", ["Ant", "Bee"]),
        ("C\n\nB\n\nD\n\nB\n", ["C", "D"]),
        ("L1\nB\n\nL2\nB\n", ["L1", "L2"]),
        ("Drab\nB\n\nDull\nB\n", ["Drab", "Dull"]),
    ];
    for (text, expected) in cases {
        let text = text.replace("B\n", &format!("{LEVEL}\n"));
        assert_eq!(titles("sokoban", &text), expected, "{text:?}");
    }
}

#[test]
fn the_gallerys_pushes_has_sokobans_board_section() {
    let section = |path| {
        let text = project_file(path);
        let (section, _) = text.split_once("board: (").unwrap().1.split_once("\n    ),").unwrap();
        section.replace([' ', '\n'], "")
    };
    assert_eq!(section("docs/examples/pushes.ron"), section("rules/sokoban.ron"));
    let pushes = project_file("docs/examples/pushes.ron");
    assert_reads(&pushes, &[("#p-b_.#", "#@ $ .#"), ("5#|#@$.#|5#", READ)]);
}

#[test]
fn aliases_are_read_and_never_make_a_title_a_row() {
    let sokoban = [
        ("#####\n#pb.#\n#####", READ),
        ("#####\n#PbB#\n#####", "#####/#+$*#/#####"),
        ("Bob\n#####\n#@$.#\n#####", READ),
        ("B\n#####\n#@$.#\n#####\npb", READ),
        ("xxxxx\nxpb.x\nxxxxx", "1:1: `x`"),
    ];
    assert_reads("sokoban", &sokoban);
    assert_reads("life", &[("x = 2, y = 2\n2A$A.!", "OO/O."), ("A\nOO\nOO\n#P 0 0", "OO/OO")]);
}

#[test]
fn a_line_of_tiles_is_a_square_if_it_can_be() {
    let tiles = [
        ("1 2 3 0 4 6 7 5 8", "1 2 3/0 4 6/7 5 8"),
        ("1 2 3 0 4 6 7 5 8\n1 2 3 4 5 6 7 8 0", "1 2 3/0 4 6/7 5 8 & 1 2 3/4 5 6/7 8 0"),
        ("1 2 0 3", "1 2 0 3 ?1"),
        ("1 0 2", "1 0 2"),
    ];
    assert_reads("sliding-tiles", &tiles);
}

#[test]
fn a_blank_row_or_column_in_a_spreadsheet_is_named() {
    let tiles = [
        ("1,2,,3\n4,5,,0", "1:5: a cell or a whole column is blank"),
        ("1,2\n,\n3,0", "1:3: the blank line 2 ends a board & 3:1: the blank line 2 ends a board"),
    ];
    assert_reads("sliding-tiles", &tiles);
}

#[test]
fn no_row_loses_its_cells_or_itself_without_a_word() {
    let sokoban = [
        ("#######\n#@# $.#\n#\t#\n#######", "3:2: this tab"),
        ("#####\n#@$.#\n;####", "#####/#@$.# ?3"),
        ("8#\n#@$---.#\n#6-#\n8#", "########/#@$   .#/#      #/########"),
        ("8#\n#@$---.#\n#5-#\n########", "1:1: `8`"),
    ];
    assert_reads("sokoban", &sokoban);
    assert_reads(
        "sokoban",
        &[(&format!("{LEVEL}\n-----\n{LEVEL}"), &format!("{READ} ?4 & {READ}"))],
    );
    let life = [
        ("XX\nOO\nOO", "1:1: `X`"),
        ("OO  OO\nOO  OO", "1:5: this cell is out of line"),
        ("#P 0 0\n**\n**\n#P 9 9\n**", "4:1: a second board"),
    ];
    assert_reads("life", &life);
    assert_reads("lights-out", &[("0l0 top row\n111\n010", "111/010 ?1")]);
}

#[test]
fn run_lengths_that_golly_reads_are_read() {
    let life = [
        ("x = 2, y = 2\n2o$2o", "OO/OO ?2"),
        ("x = 1, y = 1\n2o$2o!", "OO/OO ?1"),
        ("x = 2, y = 2\n2o$2o!\n\nIt stays, unlike\n3o!", "OO/OO"),
        ("x = 2, y = 2, rule = B3/S23:K9,7\n2o$2o!", "1:22: `rule` is `B3/S23:K9,7`"),
    ];
    assert_reads("life", &life);
}

#[test]
fn a_warning_of_the_rules_names_its_first_turn_on_every_engine() {
    let glider = ".O...\n..O..\nOOO..\n.....\n.....\n";
    let run = |flags: &str| {
        gridwright(&format!("run - --rules life --json {flags}"), glider).exits(0).stderr
    };
    let warning = run("--turns 20 --set margin=0 --engine reference");
    assert!(warning.contains("`margin`") && warning.contains("turn 8"), "{warning}");
    assert_eq!(run("--turns 20 --set margin=0 --engine compiled"), warning);
    assert_eq!(run("--turns 20 --set margin=9") + &run("--turns 20"), "");
}

#[test]
fn a_range_of_the_legend_may_fill_and_a_wide_space_may_be_a_token() {
    const HILLS: &str = r#"Rules(
        format: 1, name: "hills", entities: {"hill": (fields: {"height": (max: 50)})},
        board: (cells: Words, legend: {"0..50": "hill(height: it)"}, fill: "1", pad: (below: "7")),
        turn: [Remove(who: "hill")],
    )"#;
    assert_reads(HILLS, &[("2 3\n4", "2 3/4 1/7 7")]);
    const WIDE: &str = r#"Rules(
        format: 1, name: "wide", entities: {"tree": ()},
        board: (legend: {"\u{3000}": "", "T": "tree"}), turn: [Remove(who: "tree")],
    )"#;
    assert_reads(WIDE, &[("T\u{3000}T", "T\u{3000}T")]);
}
