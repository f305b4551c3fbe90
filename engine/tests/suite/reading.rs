//! Boards as people bring them, and the examples of docs/boards.md.

use std::io::Read;

use gridwright::{Board, Result, Rules};

use crate::support::{Folder, project_file};

/// A board's rows with `/` between them, or `LINE:COLUMN: message`.
fn describe(board: Result<Board>) -> String {
    match board {
        Ok(board) => board.start().unwrap().rows().join("/"),
        Err(why) => {
            let mistake = &why.diagnostics()[0];
            let (_, line, column) = mistake.location().unwrap();
            format!("{line}:{column}: {}", mistake.message())
        }
    }
}

/// Each text must give these results, which have ` & ` between them. An error may be cut short.
#[track_caller]
fn assert_reads(game: &str, cases: &[(&str, &str)]) {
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
    for block in page.split("```").skip(1).step_by(2) {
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
    for end in ["\n", "\r\n", "\r", "\r\r\n"] {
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
        ("l\n1\n0", "1:1: `l`"),
        ("0 1 0\n1 1 1\nO l O", "3:1: `O`"),
        ("0ll0\n111\n010", "1:2: `l`"),
        ("010 top row\n111\n010", "1:5: `t`"),
        ("010\n111\n010 <- the last", "3:5: `<`"),
    ];
    assert_reads("lights-out", &lights);
    assert_reads("rush-hour", &[("bbccdd\nAA....", "1:1: `b`"), ("AA....\nbbccdd", "2:1: `b`")]);
    assert_reads("peg-solitaire", &[("  OOO\n  o.o\nooooooo", "1:3: `O`")]);
    assert_reads("sokoban", &[("####\n#@$.#\n##xx", "3:3: `x`")]);
}

#[test]
fn titles_and_notes_are_left_out() {
    let titles = ["Level 1", "Easy", "a,b,c", "sep=,", "===", "# 1", "```"];
    for title in titles {
        assert_reads("lights-out", &[(&format!("{title}\n010\n111\n{title}"), "010/111")]);
    }
    for title in ["-- 1 --", "#12", "12.", "## Title", "; 3", "Solution: 3R", "* by me"] {
        let text = format!("{title}\n#####\n#@$.#\n#####\n{title}");
        assert_reads("sokoban", &[(&text, "#####/#@$.#/#####")]);
    }
    assert_reads("life", &[("```text\n.O\n\nOO\n```\n", ".O/../OO")]);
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
    let sokoban = [("\t####\n\t#@$.#", "#### /#@$.#"), ("\t###\n#@$.#", "1:1: this tab")];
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
        ("16000000#|16000000|@", "1:19: the board is too large"),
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
}
