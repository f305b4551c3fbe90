//! Boards as people bring them, and the examples of docs/boards.md.

use std::io::Read;

use gridwright::{Board, Result, Rules};

use crate::support::{Folder, project_file};

/// A board's rows with `/` between them and `?LINE` for each warning, or `LINE:COLUMN: message`.
fn describe(board: Result<Board>) -> String {
    match board {
        Ok(board) => {
            let warnings =
                board.warnings().iter().map(|it| format!(" ?{}", it.location().unwrap().1));
            // With a setup to choose, there is no start to show.
            let rows =
                board.start().map_or(format!("{:?}", board.size()), |it| it.rows().join("/"));
            rows + &warnings.collect::<String>()
        }
        Err(why) => {
            let mistake = &why.diagnostics()[0];
            let (_, line, column) = mistake.location().unwrap();
            format!("{line}:{column}: {}", mistake.message())
        }
    }
}

/// Each text must give these results, which have ` & ` between them. An error may be cut short.
#[track_caller]
pub fn assert_reads(game: &str, cases: &[(&str, &str)]) {
    let rules = Rules::shipped(game).or_else(|_| Rules::parse("game.ron", game)).unwrap();
    let misread = |&(text, expected): &(&str, &str)| {
        let found: Vec<_> = rules.boards("boards.txt", text.as_bytes()).map(describe).collect();
        let fits = |(found, wanted): (&String, &str)| {
            found == wanted || wanted.contains(':') && found.starts_with(wanted)
        };
        let right = found.len() == expected.split(" & ").count()
            && found.iter().zip(expected.split(" & ")).all(fits);
        (!right).then(|| format!("{text:?} gives {found:?}, not {expected:?}"))
    };
    let misreads: Vec<_> = cases.iter().filter_map(misread).collect();
    assert!(misreads.is_empty(), "{}", misreads.join("\n"));
}

#[test]
fn the_manual_reads_as_it_says() {
    let page = project_file("docs/boards.md");
    for block in page.split("```").skip(1).step_by(2).filter(|it| !it.starts_with("game\n")) {
        let (info, body) = block.split_once('\n').unwrap();
        let Some(game) = info.strip_prefix("board ") else {
            let output = Folder::with(&[("it.ron", body)]).run("test it.ron", "").exits(0);
            assert!(output.stdout.ends_with("3 passed, 0 failed\n"), "{}", output.stdout);
            continue;
        };
        let (text, results): (Vec<_>, Vec<_>) =
            body.lines().map(|line| line.split_once(" => ").unwrap_or((line, ""))).unzip();
        let results: Vec<_> = results.into_iter().filter(|it| !it.is_empty()).collect();
        assert_reads(game, &[(&text.join("\n"), &results.join(" & "))]);
    }
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let rules = Rules::shipped("marble-escape").unwrap();
    // Long enough for a line end and a wide character to straddle the decoder's chunks.
    let clean = "Étage 😀\n2\u{a0}3\nR.O\u{200b}\n#B.\n".repeat(3000);
    for end in ["\n", "\r\n", "\r", "\r\r\n", "\x0b"] {
        let text = format!("\u{feff}{}\u{1a}", clean.replace('\n', end));
        let utf16 = |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
        for bytes in [text.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
            let boards = rules.boards("boards.txt", &bytes[..]).map(Result::unwrap);
            let right = |it: &Board| it.title() == Some("Étage 😀") && it.size() == (2, 3);
            assert_eq!(boards.filter(right).count(), 3000, "with {end:?}");
        }
    }
}

#[test]
fn a_row_with_typos_is_never_taken_for_a_title() {
    let lights = [
        ("11\nOl", "2:1: `O`"),
        ("13\n10", "1:2: `3`"),
        ("l\n1\n0", "1:1: `l`"),
        ("0 1 0\n1 1 1\nO l O", "3:1: `O`"),
        ("0ll0\n111\n010", "1:2: `l`"),
        ("010 top row\n111\n010", "1:5: `t`"),
        ("010\n111\n010 <- the last", "3:5: `<`"),
    ];
    assert_reads("lights-out", &lights);
    assert_reads("rush-hour", &[("bbccdd\nAA....", "1:1: `b`"), ("AA....\nbbccdd", "2:1: `b`")]);
    assert_reads("sokoban", &[("####\n#@$.#\n##xx", "3:3: `x`")]);
    let pegs = [
        ("  OOO\n  o.o\nooooooo", "1:3: `O`"),
        ("ooooooo\nooo.ooo\n  op", "3:4: `p`"),
        ("  xox\nooo.ooo", "1:3: `x`"),
        ("  …\nooo.ooo", "1:3: `…`"),
    ];
    assert_reads("peg-solitaire", &pegs);
    assert_reads("life", &[("!Glider\n.X\n..O\nOOO", "2:2: `X`"), ("0\n..O\nOOO", "1:1: `0`")]);
    let klotski =
        [("BAAC\nBAAC\nIooJ", "3:2: `o`"), ("Ixxx\nBAAC", "1:2: `x`"), ("baac\nbaac", "1:1: `b`")];
    assert_reads("klotski", &klotski);
    assert_reads(
        "sliding-tiles",
        &[("1 0 2\n3 4 5\n6. 7. 8.", "3:1: `6.`"), ("1 0 2\nthree 4 5", "2:1: `three`")],
    );
}

#[test]
fn a_row_of_unknown_tokens_is_never_taken_for_a_title() {
    let lights = [
        ("222\n010\n111", "1:1: `2`"),
        ("010\n111\n~~~", "3:1: `~`"),
        ("01010\nlllO\n01010", "2:1: `l`"),
    ];
    assert_reads("lights-out", &lights);
    assert_reads("rush-hour", &[("______\nAA....", "1:1: `_`"), ("AA....\n……", "2:1: `…`")]);
}

#[test]
fn a_row_with_markup_or_a_note_is_never_taken_for_a_title() {
    let lights = [
        ("<pre>010\n111", "1:1: `<`"),
        ("```010\n111\n010\n```", "1:1: ```"),
        ("111\n010</pre>", "2:4: `<`"),
    ];
    assert_reads("lights-out", &lights);
    assert_reads("klotski", &[("BAAC  Level 1\nBAAC", "1:8: `e`")]);
    assert_reads("peg-solitaire", &[("ooo.ooo\n  oooo  <- last", "2:9: `<`")]);
    assert_reads(
        "tower-defense",
        &[("[code]#_#_\n3..E", "1:1: `[`"), ("3..E\n#_#_[/code]", "2:5: `[`")],
    );
    assert_reads("sokoban", &[("#####  Title: Corner\n#@$.###\n#######", "1:8: `T`")]);
}

#[test]
fn no_single_typo_gives_a_board() {
    let boards = [
        ("lights-out", "01\n11\n10"),
        ("lights-out", "0 1 0\n1 1 1"),
        ("sliding-tiles", "1 2\n3 0"),
        ("rush-hour", "ooB\nAAB\nCCo"),
        ("klotski", "AA\nBC\n.."),
        ("peg-solitaire", "  oo\noo.oo\n oo"),
        ("sokoban", " ###\n##@#\n#.$#\n####"),
        ("life", ".O\n..O\nOOO"),
        ("tower-defense", "3._\n#._\nE.#"),
        ("marble-escape", "2 3\nR.O\n#B."),
        ("2048", "2\n2 4\n0 8"),
    ];
    for (game, text) in boards {
        let rules = Rules::shipped(game).unwrap();
        for (at, _) in text.match_indices(|c: char| !c.is_whitespace()) {
            for typo in ["?", ",", "q", "/", "'", "é"] {
                let text = format!("{}{typo}{}", &text[..at], &text[at + 1..]);
                let found: Vec<_> = rules.boards("boards.txt", text.as_bytes()).collect();
                assert!(found.iter().all(Result::is_err), "{game} reads {text:?}");
            }
        }
    }
}

#[test]
fn titles_and_notes_are_left_out() {
    let around = |game, titles: &[&str], rows: &str| {
        for title in titles {
            assert_reads(game, &[(&format!("{title}\n{rows}\n{title}"), &rows.replace('\n', "/"))]);
        }
    };
    let any =
        ["Level 1", "LEVEL 1", "level one", "Hardest", "=======", "```", "예제 입력 1", "'A.K.K.'"];
    around("lights-out", &any, "010\n111");
    around("lights-out", &["sep=,", "# 1", "corner", "#123", "II", "; 1"], "010\n111");
    around("sliding-tiles", &any, "1 2 3\n4 5 0");
    around("sliding-tiles", &["# Level 1", "--- 1 ---"], "1 2\n3 0");
    around(
        "klotski",
        &["Level 1", "LEVEL 1", "Hardest", "classic", "No. 1", "Good luck..."],
        "BAAC\nBAAC",
    );
    around("peg-solitaire", &["Level 1", "corner", "The cross"], "ooo.o\noo.oo");
    around("sokoban", &any, "#####\n#@$.#\n#####");
    let titles = [
        "-- 1 --",
        "#12",
        "12.",
        "1-2",
        "- 12 -",
        "### Title",
        "(c) 2001",
        "; 3",
        "Solution: 3R",
        "* by me",
    ];
    around("sokoban", &titles, "#####\n#@$.#\n#####");
    let life = [
        ("```text\n.O\n\nOO\n```\n", ".O/../OO"),
        ("1.\n.O\nOO\n\nIt stays.", ".O/OO"),
        ("x = 2, y = 1, rule = Life\n2o!\nIt dies.", "OO"),
    ];
    assert_reads("life", &life);
    let level = "#####\n#@$.#\n#####";
    let headed = format!("{level}\n-- Level 2 --\n{level}\n*** Level 3 ***\n{level}");
    assert_reads("sokoban", &[(&headed, &["#####/#@$.#/#####"; 3].join(" & "))]);
    let ruled = format!("*****\n\n{level}\n\n* * *\n\n{level}\n\n##########");
    assert_reads("sokoban", &[(&ruled, "#####/#@$.#/##### ?1 & #####/#@$.#/##### ?7")]);
}

#[test]
fn what_could_be_read_two_ways_draws_a_warning() {
    let lights = [("a,b,c\n010\n111", "010/111 ?1"), ("010\n111\n===", "010/111 ?3")];
    assert_reads("lights-out", &lights);
    let labels = [("Input: 010\n111", "111 ?1"), ("Lv.1\n111", "111 ?1"), ("3x3\n111", "111 ?1")];
    assert_reads("lights-out", &labels);
    assert_reads(
        "sokoban",
        &[("Difficulty: ****\n#@$.#", "#@$.# ?1"), ("#### First\n#@$.#", "#@$.# ?1")],
    );
    assert_reads("klotski", &[("Easy\nBAAC", "BAAC ?1"), ("LEVEL 1\n\nBAAC", "BAAC")]);
    assert_reads("sliding-tiles", &[("1\n\n1 0\n\n2", "1 0 ?1 & 5:1: ")]);
    assert_reads("peg-solitaire", &[("o o o\no . o", "o#o#o/o#.#o ?1"), ("o,  , .", "o#.")]);
    let output = Folder::with(&[]).run("solve - --rules klotski --answer", "Easy\nBAAC");
    assert_eq!(output.exits(0).complains("warning: this could be a row").stdout, "0\n");
}

#[test]
fn a_judges_counts_and_answers_are_no_headers() {
    let marbles = [
        ("2\n1 3\nRBO\n1 3\nROB\n", "RBO & ROB"),
        ("Input\n1 3\nRBO\nOutput\n-1\nInput\n1 3\nROB\nOutput\n1", "RBO & ROB"),
        ("1 3\n```\nRBO\n```", "RBO"),
        ("3\nRBO", "1:1: the header has 1 number"),
    ];
    assert_reads("marble-escape", &marbles);
    let tiles = [
        ("2\n2\n2 4\n0 8\n1\n2", "2 4/0 8 & 2"),
        ("2\n2 4\n0 8\nOutput\n8\nInput\n1\n2\nOutput\n2", "2 4/0 8 & 2"),
        ("3\n2 2 2\n4 4 4\n128", "4:1: found 1 cell"),
        ("2\n24\n08", "2 4/0 8"),
        ("1\n2\nLevel 2\n1\n4", "2 & 4"),
        ("; 1\n1\n2\n; 2\n1\n4", "2 & 4"),
        ("1\n2\nNext\n2\n. 2\n. 4", "2 & 5:1: `.`"),
        ("1\n2\n3", "2 ?3"),
    ];
    assert_reads("2048", &tiles);
    let line = format!("AA{}", "o".repeat(23));
    let board = "AAooo/ooooo/ooooo/ooooo/ooooo";
    assert_reads(
        "rush-hour",
        &[(&format!("1 {line} 4\n1 {line} 4"), &format!("{board} & {board}"))],
    );
}

#[test]
fn a_file_of_one_pattern_is_not_cut_short_or_joined_to_another() {
    let life = [
        (".O\n..O\nOOO!", "3:4: `!`"),
        (".O.!\n..O\nOOO", "2:1: a second board"),
        ("OO\nOO\n\n!Next\nOO\nOO", "5:1: a second board"),
        ("x = 1, y = 1\no!\nx = 2, y = 1\n2o!", "O ?3"),
        ("#Life 1.05\n#P 0 0\n**\n#P 5 5\n**", "1:7: these rules do not read"),
        ("#r 23/36\nx = 1, y = 1\no!", "1:4: `#r` is `23/36`"),
        ("#r 23/3\n#R 0 0\nx = 1, y = 1\no!", "O"),
        ("> x = 1, y = 1, rule = B36/S23\no!", "1:1: `> x` is not a setting"),
    ];
    assert_reads("life", &life);
}

#[test]
fn spreadsheets_and_indentation_are_read() {
    let lights = [("\"0\",\"1\",\n\"1\",\"1\",\n,,\n", "01/11"), (",0,1\n,1,1", "01/11")];
    assert_reads("lights-out", &lights);
    assert_reads("marble-escape", &[(";;\n;1;3\n;R;B;O\n;;", "RBO"), ("\t1 3\n\tRBO", "RBO")]);
    let life = [
        ("O\t\tO\n\tO", "O.O/.O."),
        ("O,,O\n,O", "O.O/.O."),
        ("\t.O.\n\tO", ".O./O.."),
        ("  . O\n  O", ".O/O."),
        (" O\nO O", "2:1: this cell is out of line"),
    ];
    assert_reads("life", &life);
    let sokoban = [
        ("\t####\n\t#@$.#", "#### /#@$.#"),
        ("\t###\n#@$.#", "1:1: this tab"),
        (";;#;#\n#;@;$;.", "  ##/#@$."),
        ("\"####\",\n\"#@$.\"", "####/#@$."),
        ("#####\n#@$,#", "2:4: `,`"),
    ];
    assert_reads("sokoban", &sokoban);
}

#[test]
fn a_word_is_taken_apart_only_if_it_must_be() {
    const PILES: &str = r#"Rules(
        format: 1, name: "piles", entities: {"pile": (fields: {"size": (max: 999)})},
        board: (cells: Words, legend: {"0": "", "1..": "pile(size: it)"}),
        turn: [Remove(who: "pile")],
    )"#;
    assert_reads(PILES, &[("100", "100"), ("100\n200", "100/200"), ("012\n340", "0 1 2/3 4 0")]);
    assert_reads("sliding-tiles", &[("123\n450", "1 2 3/4 5 0")]);
}

#[test]
fn a_digit_among_plain_rows_is_no_run_length() {
    let sokoban = [
        ("#####\n#@$.#\n##3##", "3:3: `3`"),
        ("#####\n#@$.#\n# 3 #\n#####", "3:3: `3`"),
        ("######\n#@$ .#\n#3 # #\n# 3  #", "3:2: `3`"),
        ("###\n#@#\n#$#\n#4#\n#.#", "4:2: `4`"),
        ("5#|#@$.0##|5#", "1:8: `0`"),
        ("#####\n#@$.#\n5#", "#####/#@$.#/#####"),
        ("5#\n#@$.#\n#3 #", "#####/#@$.#/#   #"),
    ];
    assert_reads("sokoban", &sokoban);
    assert_reads("life", &[(".O.\n.0O\nOOO", "2:2: `0`"), (".O.\n.2O\nOOO", "2:2: `2`")]);
}

#[test]
fn a_bad_board_neither_hides_nor_takes_its_neighbours() {
    let marbles = [
        ("1 3\nRBO\nl 3\nrob\n1 3\nBOR", "RBO & 3:1: these rows have no header & BOR"),
        ("2 3\nRBO\n1 3\nROB", "1:1: the header promises 2 rows & ROB"),
        ("1 3 RB?\n1 3 ROB", "1:7: `?` & ROB"),
        ("1 3\nRBO\n.?.", "3:1: the header promises 1 row"),
        ("2 3\n\nRBO\n\n...\n\n...", "7:1: the header promises 2 rows"),
    ];
    assert_reads("marble-escape", &marbles);
    let line = format!("AA{}", "o".repeat(23));
    let board = "AAooo/ooooo/ooooo/ooooo/ooooo";
    let expected = format!("1:1: a board on one line has & {board}");
    assert_reads("rush-hour", &[(&format!("{}\n{line}", &line[..24]), &expected)]);
}

#[test]
fn a_size_past_the_limit_is_refused_where_it_is_given() {
    let headers = [
        ("4097 4096 1\n0", "1:1: the board is too large"),
        ("99999999999999999999 1 1\n0", "1:1: the board is too large"),
        ("1 3 99999999999999999999\n0 1 0", "1:1: `range` is too large"),
    ];
    assert_reads("castle-defense", &headers);
    let deep = format!("{}#{}|@", "(".repeat(65), ")".repeat(65));
    let runs = [
        ("16000000(16000000(#))|@", "1:21: the board is too large"),
        ("16000000#|16000000|@", "1:1: the board is too large"),
        (&deep, "1:65: brackets nest"),
    ];
    assert_reads("sokoban", &runs);
    assert_reads("life", &[("x = 5000, y = 5000\n!", "1:1: the board is too large")]);
}

#[test]
fn boards_are_streamed() {
    let rules = Rules::shipped("marble-escape").unwrap();
    let endless = "1 3\nRBO\n1 3\nBOR\n".as_bytes().chain(std::io::repeat(b'\n'));
    assert_eq!(rules.boards("boards.txt", endless).map(describe).take(2).last().unwrap(), "BOR");
}

#[test]
#[cfg(target_os = "linux")]
fn a_closed_pipe_is_quiet_and_a_full_disk_is_an_error() {
    let solve = |output: std::process::Stdio| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_gridwright"));
        command.args(["solve", "marble-escape"]).stdout(output).output().unwrap()
    };
    let closed = solve(std::io::pipe().unwrap().1.into());
    assert_eq!(String::from_utf8_lossy(&closed.stderr), "");
    let full = solve(std::fs::File::create("/dev/full").unwrap().into());
    assert_eq!(full.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&full.stderr).contains("No space left"));
    let mut help = std::process::Command::new(env!("CARGO_BIN_EXE_gridwright"));
    help.arg("--help").stdout(std::fs::File::create("/dev/full").unwrap());
    assert_eq!(help.output().unwrap().status.code(), Some(1));
}
