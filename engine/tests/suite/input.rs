//! Drawings with walls, and input with records: as they are saved, and when they are wrong.

use gridwright::{Options, Rules};

use crate::support::project_path;

const MAZE: &str = "+-+-+-+\n|T|E|M|\n+ + +-+\n|. . .|\n+-+-+-+\n";
const SNAKE: &str = "4\n1\n1 2\n1\n2 D\n";

fn moves(game: &str, text: &str) -> Result<usize, String> {
    let rules = Rules::open(project_path(&format!("docs/examples/{game}.ron"))).unwrap();
    let board = rules.boards("in.txt", text.as_bytes()).next().unwrap();
    let board = board.map_err(|why| {
        let mistake = &why.diagnostics()[0];
        format!("{}: {}", mistake.location().unwrap().1, mistake.message())
    })?;
    Ok(board.solve(&Options::new()).unwrap().length().unwrap() as usize)
}

#[test]
fn line_ends_and_stray_spaces_change_nothing() {
    for (game, text, length) in [("theseus", MAZE, 3), ("judge/3190", SNAKE, 6)] {
        for end in ["\n", "\r\n", "  \n", "\n  "] {
            let saved = format!("\u{feff}{end}{}", text.replace('\n', end));
            assert_eq!(moves(game, &saved), Ok(length), "{saved:?}");
        }
    }
}

#[test]
fn a_broken_drawing_is_refused_at_its_line() {
    for (right, wrong, error) in [
        ("+ + +-+", "+ + +", "3: this line of corners is shorter than the drawing"),
        ("|T|E|", "|.TE|", "2: this stands between cells, where only a wall can"),
        ("+ + +-+", "++ +-+", "3: this is out of line with the corners above it"),
        ("+ + +-+", "|.|.|.|", "3: this is out of line with the corners above it"),
        ("|. . .|", "|. . . .|", "4: this line is longer than the drawing's first"),
        ("|. . .|", "|. .|", "4: this row has fewer cells than the drawing"),
        (".|\n+-+-+-+", ".|", "4: this drawing does not end at a corner"),
    ] {
        assert_eq!(moves("theseus", &MAZE.replace(right, wrong)), Err(error.into()));
    }
}

#[test]
fn a_missing_or_mistyped_record_is_refused_at_its_line() {
    assert_eq!(
        moves("judge/3190", "4\n2\n1 2\n"),
        Err("3: `r` of record 2 of 2 is missing after this".into())
    );
    let error = moves("judge/3190", &SNAKE.replace('D', "X")).unwrap_err();
    assert!(error.starts_with("5: `X` is no `side`"), "{error}");
}

#[test]
fn a_record_from_beyond_a_blank_line_draws_a_warning() {
    let rules = Rules::open(project_path("docs/examples/judge/3190.ron")).unwrap();
    let warnings = |text| rules.board(text).unwrap().warnings().len();
    assert_eq!([warnings("4 2\n\n1 2\n1 3\n\n0"), warnings("4 2\n1 2\n\n1 3\n0")], [0, 1]);
}

#[test]
fn a_pattern_divides_its_cells_as_the_grid_does() {
    for text in ["H.O\n\nHO\n", "H . O\n\nH O\n", "H,.,O\n\nH,O\n"] {
        assert_eq!(moves("atomix", text), Ok(1), "{text}");
    }
    assert_eq!(moves("atomix", "H.O\n\nH O\n"), Ok(0));
}

#[test]
fn a_mistake_in_a_pattern_has_its_own_place() {
    for (text, place) in [("H.O\n\nH\nO\n?%\n", (5, 2)), ("H,.,O\n\nH\nO,,%\n", (4, 4))] {
        let rules = Rules::open(project_path("docs/examples/atomix.ron")).unwrap();
        let error = rules.board(text).unwrap_err();
        assert_eq!(error.diagnostics()[0].location(), Some(("board", place.0, place.1)), "{error}");
    }
    let text = r#"Rules(format: 1, name: "it", entities: {"o": ()}, board: (legend: {"o": "o"}),
        patterns: {"ell": [
"o?",
"oQ"]})"#;
    let error = Rules::parse("it.ron", text).unwrap_err();
    assert_eq!(error.diagnostics()[0].location(), Some(("it.ron", 4, 3)));
}
