//! Mutates the shipped games, and requires that nothing panics, overflows or hangs.
//!
//! Each target runs a few seeded cases. `GRIDWRIGHT_FUZZ_SECONDS=600 cargo test fuzz -- --nocapture`
//! runs each for that much processor time instead, from `GRIDWRIGHT_FUZZ_SEED` or a random seed.

mod harness;
mod mutate;

use std::sync::LazyLock;
use std::time::Duration;

use fastrand::Rng;
use gridwright::{Board, Engine, ErrorKind, Options, Position, Rules};
use harness::fuzz;
use mutate::{BOARD_PARTS, FORMULA_PARTS, MOVE_PARTS, RULE_PARTS, RUN_PARTS, mutate, pick};

use crate::support::project_file;

/// A game to start from.
struct Seed {
    name: String,
    text: String,
    rules: Rules,
    boards: Vec<String>,
}

static SEEDS: LazyLock<Vec<Seed>> = LazyLock::new(|| {
    let shipped = Rules::shipped_names()
        .map(|name| (format!("rules/{name}.ron"), format!("scenarios/{name}.ron")));
    let examples = "ice-maze knight langtons-ant wireworld hexpeg sausage snowman sokobond threes \
        judge/7569 judge/9328 judge/17406 judge/17837 judge/19236 judge/23289";
    let examples = examples.split(' ').map(|name| {
        (format!("docs/examples/{name}.ron"), format!("docs/examples/{name}.scenario.ron"))
    });
    let seed = |(name, scenario): (String, String)| {
        let (text, scenario) = (project_file(&name), project_file(&scenario));
        let rules = Rules::parse(&name, &text).unwrap();
        let boards = scenario.split("board: r\"\n").skip(1).map(|rest| {
            let rows = rest.split('"').next().unwrap().lines();
            rows.map(|row| format!("{}\n", row.get(16..).unwrap_or(""))).collect::<String>()
        });
        let boards: Vec<_> = boards.filter(|board| rules.board(board).is_ok()).collect();
        assert!(!boards.is_empty(), "{name} has no board to mutate");
        Seed { name, text, rules, boards }
    };
    shipped.chain(examples).map(seed).collect()
});

fn seed(name: &str) -> &'static Seed {
    SEEDS.iter().find(|seed| seed.name == name).unwrap()
}

/// Larger boards are read, but would be slow to play.
fn is_small(board: &Board) -> bool {
    board.size().0 * board.size().1 <= 2500
}

/// Keeps a result, having shown that its error can be printed.
fn reported<T>(result: gridwright::Result<T>) -> Option<T> {
    result.inspect_err(|why| assert!(!why.report(false).is_empty())).ok()
}

#[test]
fn formulas() {
    let make = |rng: &mut Rng| {
        let seed = pick(rng, &SEEDS);
        let mut pieces: Vec<_> = seed.text.split('"').map(String::from).collect();
        let strings = || (1..pieces.len()).step_by(2);
        let keys = [
            "at: ", "to: ", "that: ", "win: ", "pick: ", "dir: ", "Max(", "Min(", "when: ",
            "rule: ", "along: ",
        ];
        let formulas: Vec<_> =
            strings().filter(|&at| keys.iter().any(|key| pieces[at - 1].ends_with(key))).collect();
        let at = if formulas.is_empty() { 1 } else { *pick(rng, &formulas) };
        pieces[at] = match rng.bool() {
            true => mutate(rng, &pieces[at], FORMULA_PARTS),
            false => mutate::graft(rng, &pieces[at]),
        };
        (pieces.join("\""), pick(rng, &seed.boards).clone())
    };
    fuzz("formulas", 300, make, |(rules, board)| search(rules, board));
}

#[test]
fn rule_files() {
    let make = |rng: &mut Rng| {
        let (seed, other) = (pick(rng, &SEEDS), pick(rng, &SEEDS));
        let text = match rng.u8(..4) {
            0 => mutate(rng, &seed.text, RULE_PARTS),
            1 => mutate::cross(rng, &seed.text, &other.text),
            _ => mutate::substitute(rng, &seed.text),
        };
        (text, pick(rng, &seed.boards).clone())
    };
    fuzz("rule_files", 200, make, |(rules, board)| search(rules, board));
}

/// Takes a rule file to a bounded solve. The engines must agree on its answer or its error.
fn search(rules: &str, board: &str) -> bool {
    let Some(rules) = reported(Rules::parse("fuzz.ron", rules)) else { return false };
    let Some(board) = reported(rules.board(board)).filter(is_small) else { return false };
    if let [Some(expected), Some(found)] =
        [Engine::Reference, Engine::Auto].map(|engine| answer(&board, engine))
    {
        assert_eq!(found, expected, "the engines differ");
    }
    true
}

/// What an engine says of a board, unless a limit stops it. Without a goal, that is its count.
fn answer(board: &Board, engine: Engine) -> Option<String> {
    let options = Options::new().engine(engine).threads(1).max_memory(64 << 20);
    let options = options.max_states(60).timeout(Duration::from_millis(200));
    let said = match board.solve(&options) {
        Err(why) if why.kind() == ErrorKind::Request => {
            board.count(&options).map(|it| (it.limit(), format!("{:?}", it.depths())))
        }
        solved => solved.map(|it| {
            (it.limit(), format!("{:?}", (it.outcome(), it.score(), it.setup(), it.moves())))
        }),
    };
    match said {
        Ok((limit, answer)) => limit.is_none().then_some(answer),
        // The time can also run out on the way to a fault.
        Err(why) if why.to_string().contains("the limit on time") => None,
        Err(why) => Some(why.report(false)),
    }
}

#[test]
fn boards() {
    let make = |rng: &mut Rng| {
        let seed = pick(rng, &SEEDS);
        let boards: Vec<_> = (0..rng.u8(1..3)).map(|_| &**pick(rng, &seed.boards)).collect();
        let text = mutate(rng, &boards.join("\n"), BOARD_PARTS);
        // A character for each byte.
        (seed.name.clone(), mutate::encode(rng, &text).into_iter().map(char::from).collect())
    };
    fuzz("boards", 2000, make, |(name, bytes)| {
        read(name, &bytes.chars().map(|c| c as u8).collect::<Vec<_>>())
    });
}

#[test]
fn run_lengths() {
    const SAMPLES: &[(&str, &str)] = &[
        ("rules/sokoban.ron", "2-5#|3#3-#|#-$-#-#|#.2-@-#|7#\n"),
        ("rules/sokoban.ron", "; Twins\n7#\n2(#-$-.-#|)\n#@2(2-)#\n7#\n"),
        ("rules/life.ron", "#N Glider\nx = 3, y = 3, rule = B3/S23\nbo$2bo$\n3o!\nA note\n"),
        ("rules/life.ron", "2(o2b)3$12o!\n"),
    ];
    let make = |rng: &mut Rng| {
        let &(name, text) = pick(rng, SAMPLES);
        (name.to_string(), mutate(rng, text, RUN_PARTS))
    };
    fuzz("run_lengths", 2000, make, |(name, text)| read(name, text.as_bytes()));
}

/// Reads every board. A bad one must say where it is.
fn read(name: &str, bytes: &[u8]) -> bool {
    let (mut any_good, mut results) = (false, 0);
    for board in seed(name).rules.boards("fuzz.txt", bytes) {
        results += 1;
        assert!(results <= bytes.len() + 1, "the boards never end");
        if let Err(why) = &board {
            let placed = why.diagnostics().iter().all(|it| it.location().is_some());
            assert!(placed || why.kind() == ErrorKind::Io, "no place is given for: {why}");
        }
        let Some(board) = reported(board) else { continue };
        any_good = true;
        assert!(board.size().0 > 0 && board.size().1 > 0, "a board has no cells");
        if let Some(start) = is_small(&board).then(|| reported(board.start())).flatten() {
            assert_eq!(start.rows().len(), board.size().0);
        }
    }
    assert!(results > 0, "there was neither a board nor an error");
    any_good
}

#[test]
fn moves_and_setups() {
    const SETUPS: &[&str] = &["archer 2,0 2,1 2,2", "tower 0,4 1,1", "wall 0,1 1,0 1,1"];
    const MOVES: &[&str] = &["left", "1,2", "B down 2", "2,3 up", "G down right", "nne", ""];
    let make = |rng: &mut Rng| {
        let seed = pick(rng, &SEEDS);
        let kind = |setup: &&&str| seed.text.contains(&format!("Place(who: \"{}", &setup[..4]));
        let setup = SETUPS.iter().find(kind).unwrap_or(&"");
        let mut sometimes = |text: &str| match rng.u8(..3) {
            0 => mutate(rng, text, MOVE_PARTS),
            _ => text.to_string(),
        };
        let script: Vec<_> = [setup].into_iter().chain(MOVES).map(|it| sometimes(it)).collect();
        (format!("{}\n{}", seed.name, pick(rng, &seed.boards)), script.join("\n"))
    };
    fuzz("moves_and_setups", 500, make, |(game, script)| {
        let (name, board) = game.split_once('\n').unwrap();
        let (board, mut lines) = (seed(name).rules.board(board).unwrap(), script.split('\n'));
        let start = reported(board.start_with(lines.next().unwrap()));
        start.is_some_and(|mut it| lines.filter(|line| play(&mut it, line)).count() > 0)
    });
}

/// Plays a move. A refused one must change nothing.
fn play(position: &mut Position, text: &str) -> bool {
    let before = (position.rows(), position.status());
    let played = reported(position.apply(text)).is_some();
    assert!(played || before == (position.rows(), position.status()), "a refused move was played");
    played
}
