//! Plays by keys, and reads the frames.

use std::time::Duration;

use super::hints::Hint;
use super::keys::{ARROWS, Key};
use super::levels::LevelFiles;
use super::session::Session;
use crate::args::Input;

struct Player(Session);

const MARBLES: &str = "3 7\n#######\n#B#R.O#\n#######\n";

fn play(rules: &str, boards: &str) -> Player {
    play_with(rules, boards, Vec::new())
}

fn play_with(rules: &str, boards: &str, set: Vec<(String, Vec<i64>)>) -> Player {
    let input =
        Input { source: "-".into(), stray: None, rules: Some(rules.into()), level: None, set };
    Player(
        Session::new(LevelFiles::open(input, boards.as_bytes()).unwrap(), Some(0), None).unwrap(),
    )
}

impl Player {
    /// `^`, `v`, `<` and `>` are the arrows.
    fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            self.0.press(match (key, "^v<>".find(key)) {
                (_, Some(index)) => Key::Arrow(ARROWS[index]),
                ('\t', _) => Key::Tab,
                ('\n', _) => Key::Enter,
                _ => Key::Char(key),
            });
        }
        self
    }

    /// Waits for the search.
    fn think(&mut self) -> &mut Self {
        self.0.tick();
        while matches!(self.0.hints.hint, Hint::Searching) {
            std::thread::sleep(Duration::from_millis(1));
            self.0.tick();
        }
        self
    }

    #[track_caller]
    fn sees(&mut self, text: &str) -> &mut Self {
        let screen = self.0.frame(100, 30, false).join("\n");
        assert!(screen.contains(text), "no `{text}` in:\n{screen}");
        self
    }
}

#[test]
fn a_frame_has_the_board_the_verdict_and_the_keys() {
    let frame = play("marble-escape", MARBLES).think().0.frame(80, 16, false);
    let lines: Vec<_> = frame.iter().map(|it| it.trim_end()).filter(|it| !it.is_empty()).collect();
    let expected = [
        "marble-escape: Level 1 of 1",
        "Tilt the board to drop the red marble into the hole without the blue one.",
        "  #  #  #  #  #  #  #",
        "  #  B  #  R  .  O  #",
        "  #  #  #  #  #  #  #",
        "0 of 10 moves",
        "This can be won.",
        "arrows tilt",
        "u undo   r restart   n/p level   ? hint   : type a move   q quit",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn moves_undo_restart_and_levels() {
    let mut player = play("sokoban", "#@ $.#\n\n#$.#\n\n#.$@#\n");
    player.press("<").sees("`left` changes nothing").sees("wall 0,0 is in the way").sees("0 moves");
    player.press("dl").sees("Won in 2 moves!").press(">").sees("The game is over");
    player.press("u").sees("#     @  $  .  #").press("r").sees("#  @     $  .  #");
    player.press("u").sees("nothing to undo").press("p").sees("This is the first level");
    player.press("n").sees("Level 2 is skipped").sees("Level 3 of 3").press("<").sees("Won in 1");
}

#[test]
fn hints_come_from_the_present_position() {
    let mut player = play("sokoban", "#.$ @ #");
    player.press(">?").think().sees("Hint: `left`, which wins in 3 moves");
    player.press("?").think().press("?").think().press("?").sees("Won in 4 moves");
}

#[test]
fn hints_follow_one_solution_that_is_only_found() {
    let mut player = play("sliding-tiles", "8 6 7\n2 5 4\n3 0 1");
    player.0.limits = player.0.limits.clone().any(true);
    player.press("?").think().sees("(not proven best)");
    let Hint::Done(Ok(found)) = player.0.hints.hint.clone() else { panic!("no hint") };
    // Under this limit, a new search would give no hint.
    player.0.limits = player.0.limits.clone().max_states(1);
    for _ in found.moves() {
        player.think().press("?");
    }
    player.sees(&format!("Won in {} moves", found.moves().len()));
}

#[test]
fn only_a_finished_search_says_that_a_game_is_lost() {
    let board = "#######\n#     #\n#.$@$.#\n#     #\n#######";
    let mut player = play("sokoban", board);
    player.think().sees("This can be won").press("^<v").think().sees("can no longer be won");
    player.0.limits = player.0.limits.clone().max_states(2);
    player.press("u").think().sees("unknown: the search was stopped by the limit on states");
}

#[test]
fn the_bound_on_moves_counts_those_made() {
    let mut player = play("marble-escape", "4 5\nR..#B\n##.##\n##..O\n#####");
    player.press("><><><>").think().sees("This can be won");
    player.press("<").think().sees("can no longer be won in the moves that are left");
    player.press("><").sees("No moves are left").press(">").sees("10 of 10 moves");
}

#[test]
fn arrows_slide_a_piece_in_one_move() {
    let mut player = play("rush-hour", "..B..\nAAB..\n.....\n.....\n.....");
    player.sees("[A]").press(" >").sees("`A right 1` is illegal").sees("car B is in the way");
    player.press("Bvvv").sees("1 move   last `B down 3`").press("v").sees("last `B down 3`");
    player.press("^").sees("last `B down 2`").press("^^").sees("0 moves");
    player.press("vv\t").sees("(A)(A)").press(">>>").sees("Won in 2 moves");
}

#[test]
fn a_walk_is_one_move_up_to_its_length() {
    let mut player = play_with("klotski", "A...\n....\n....", vec![("steps".into(), vec![2])]);
    player.press(" >v").sees("1 move   last `A right down`");
    player.press(">").sees("2 moves   last `A right`").press("<").sees("1 move ");
}

#[test]
fn a_cursor_chooses_cells_and_pieces() {
    play("lights-out", "000\n000\n001").press("^< ").sees("last `1,1`");
    let mut player = play("peg-solitaire", ".oo.o");
    player.press("< ").sees("no piece to choose").press("\t >").sees("last `0,1 right`");
    player.press(" \t <").sees("Won in 2 moves");
}

#[test]
fn a_setup_is_placed_and_then_space_runs_the_turns() {
    let mut player = play("tower-defense", "_#_#_\n11..E");
    player.press("> ").sees("`tower` cannot go on 0,1").press("< ").sees("{T}").sees("1 of 2");
    player.press("\t ").sees("T  #  T").press(" ").sees("1 turn").press("uu").sees("1 of 2");
    player
        .press("?")
        .think()
        .sees("Hint: `tower ")
        .press("?  ")
        .think()
        .sees("Score 2: the best possible!");
}

const GARDEN: &str = r##"Rules(format: 1, name: "garden",
    counters: {"days": (max: 9)},
    entities: {"seed": (fields: {"size": (min: 1, max: 3)})},
    board: (legend: {".": "", "1..3": "seed(size: it)"}),
    actions: {
        "sow": (each: {"c": Cells, "n": Range(1, 3)}, steps: [Spawn(who: "seed(size: n)", at: "c")]),
        "wait": (steps: [Set(name: "days", to: "days + 1")]),
        "blow": (each: {"d": Directions}, steps: [Move(who: "seed", dir: "d")]),
        "leap": (each: {"d": Among({"west": "2 * left", "east": "2 * right"})}, steps: [
            Move(who: "seed", dir: "d"),
        ]),
    })"##;

fn garden(board: &str) -> (tempfile::TempDir, Player) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("garden.ron");
    std::fs::write(&path, GARDEN).unwrap();
    (folder, play(path.to_str().unwrap(), board))
}

#[test]
fn digits_choose_actions_and_any_move_can_be_typed() {
    let (_folder, mut player) = garden("....");
    player.press("> ^^^").sees("n = 3").press(" ").sees("last `sow 0,1 3`");
    player.press("2").sees("days 1").sees("1 [sow]").press("3>").sees(".  .  3  .");
    player.press(":sow 0,0 2").sees(": sow 0,0 2_");
    assert!(!player.0.quits_on(Key::Char('q')) && player.0.quits_on(Key::Interrupt));
    player.press("\n").sees("2  .  3  .").press("?").sees("There is no hint");
    player.press(":blow right\n4").sees("d = east (2 of 2)").press("> ").sees("`leap west`");
}

#[test]
fn digits_type_a_number_that_is_asked_for() {
    let (_folder, mut player) = garden("....");
    player.press(" 3").sees("n = 3").press("2").sees("n = 2").press(" ").sees("last `sow 0,0 2`");
    player.press("> 0").sees("The number is from 1 to");
}

#[test]
fn a_saved_rule_file_is_reloaded_and_a_broken_one_is_not() {
    let (folder, mut player) = garden("1....");
    let save = |from, to| {
        std::fs::write(folder.path().join("garden.ron"), GARDEN.replace(from, to)).unwrap()
    };
    player.press("3>>").sees(".  .  1  .  .");
    save(r#"dir: "d""#, r#"dir: "2 * d""#);
    player.think().sees("replayed 2 moves").sees(".  .  .  .  1");
    save("days + 1", "dayz + 1");
    player.think().sees("the old rules stay").sees("`dayz`").press("3<").sees(".  .  1  .  .");
    save("blow", "sweep");
    player.think().sees("The replay stops after 0 moves").sees("there is no action `blow`");
}

#[test]
fn a_large_board_scrolls_and_every_window_holds_its_frame() {
    let mut player = play("sokoban", &format!("{}@{}$.", "-".repeat(60), "-".repeat(60)));
    player.sees("@").sees("of 123").press(&">".repeat(60)).sees("@  $  .");
    (0..9).for_each(|_| player.0.press(Key::Scroll(ARROWS[2])));
    player.sees("columns 0 to 32");
    for (width, height) in [(1, 1), (5, 3), (20, 9), (40, 16), (200, 60)] {
        let frame = player.press("^").0.frame(width, height, false);
        assert_eq!(frame.len(), height);
        assert!(frame.iter().all(|line| line.chars().count() <= width.max(4)), "{frame:?}");
    }
}

#[test]
fn the_engine_replies_and_undo_takes_back_both_moves() {
    let rules = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/examples/tic-tac-toe.ron");
    let mut player = play(rules, "oo.\n...\nxx.");
    player.press(":1,1\n").think().think().sees("o wins in 2 moves");
    player.press("u").think().sees("0 moves").press("o").think().think().sees("x wins in 1 move");
    player.press("ro:1,1\n").think().think().sees("1 move").press(":1,0\n").think().sees("2 moves");
}
