//! A large board for each shipped and gallery game, with and without the symbolic engine and estimates.

use fastrand::Rng;

use crate::boards::{self, grid};
use crate::measure::once;

const SECONDS: u32 = 10;

const WAREHOUSE: &str = "\
#########
#   #   #
# $   $ #
#  $.$  #
# ..@.. #
#  $.$  #
# $ . $ #
#  . .  #
#########";

/// The classic English board.
const CROSS: &str = "##ooo##\n##ooo##\nooooooo\nooo.ooo\nooooooo\n##ooo##\n##ooo##";

pub fn compare() {
    println!(
        "| Game | Board | Result | Plain search | Symbolic | `auto` |\n|---|---|---|--:|--:|--:|"
    );
    for (game, what, board) in boards() {
        let example = format!("{}/docs/examples/{game}.ron", env!("CARGO_MANIFEST_DIR"));
        let rules = if std::path::Path::new(&example).exists() { &example } else { game };
        let limits = format!("--threads 1 --timeout {SECONDS} --max-memory 4G");
        let runs = ["compiled --no-estimate", "symbolic", "auto"].map(|engine| {
            let run =
                once(&format!("solve - --rules {rules} --json {limits} --engine {engine}"), &board);
            (
                serde_json::from_str::<serde_json::Value>(&run.output).expect("a line of JSON"),
                run.time,
            )
        });
        let mut results = Vec::from_iter(runs.iter().filter_map(|(line, _)| result(line)));
        results.dedup();
        assert!(results.len() < 2, "the engines differ on {game}: {results:?}");
        let cells = runs.map(|(line, time)| match line["status"].as_str() {
            Some("error") => "declines".into(),
            Some("unknown") => format!("({})", line["at_least"]),
            _ => format!("{:.2} s", time.as_secs_f64()),
        });
        println!("| {game} | {what} | {} | {} |", results.concat(), cells.join(" | "));
    }
}

fn result(line: &serde_json::Value) -> Option<String> {
    match line["status"].as_str()? {
        "error" | "unknown" => None,
        "solved" if !line["score"].is_null() => Some(format!("score {}", line["score"])),
        "solved" if !line["cost"].is_null() => Some(format!("cost {}", line["cost"])),
        "solved" => Some(format!("{} moves", line["moves"])),
        other => Some(other.into()),
    }
}

fn boards() -> Vec<(&'static str, &'static str, String)> {
    let random = |seed, side, cells: &str, once: &str| {
        let [cells, once] = [cells, once].map(|it| Vec::from_iter(it.split_inclusive(|_| true)));
        grid(&mut Rng::with_seed(seed), side, &cells, &once, "")
    };
    let spaced = |header: &str, board: String| format!("{header}\n{}", board.replace("", " "));
    let lines = |rows: &str| rows.replace('|', "\n");
    vec![
        ("sokoban", "8 boxes", WAREHOUSE.into()),
        ("pushes", "5 boxes", boards::SOKOBAN[0].1.into()),
        ("sliding-tiles", "4 by 4, shuffled", lines("7 12 3 10|14 0 9 5|2 15 1 8|11 6 13 4")),
        ("lights-out", "6 by 6, all lit", "111111\n".repeat(6)),
        ("peg-solitaire", "33 holes", CROSS.into()),
        (
            "rush-hour",
            "8 by 8, 21 vehicles",
            lines("BBCoDDEo|FoCGGHEI|FJJKoHoI|AAoKLHMN|oOOoLoMN|PoQQQRoo|PSSoTRUU|ooooTooo"),
        ),
        ("klotski", "6 by 6, 19 blocks", lines("BCAADE|BCAADE|FFGGHH|IJKKLM|INOPQM|R....S")),
        ("marble-escape", "60 by 60", boards::marbles(1, 60)),
        ("2048", "12 by 12", spaced("12", random(1, 12, "02248", ""))),
        ("castle-defense", "40 by 40", spaced("40 40 10", random(1, 40, "001", ""))),
        ("laboratory", "12 by 12", spaced("12 12", random(1, 12, "00001", "22"))),
        ("baby-shark", "60 by 60", spaced("60", random(1, 60, "011234", "9"))),
        (
            "tower-defense",
            "4 towers",
            lines("9.8.7.6.5.|_########.|.4.5.6.7..|._#_#_#_#_|.3.2.9.8..|_#_#_#_#_.|E........."),
        ),
        ("atomix", "12 by 12, 5 atoms", random(1, 12, "....#", "HHHHC") + "\n.H.\nHCH\n.H."),
        (
            "baba",
            "7 by 9",
            lines("B=Y..#...|.....#.f.|.W=S.#...|.r...#.F.|b.R=P#.=.|...r.#..!|.....#..."),
        ),
        ("bloxorz", "30 by 30", random(1, 30, "########w=.", "BOsss")),
        ("flood-it", "12 by 12", random(1, 12, "1234", "")),
        ("ice-maze", "16 by 16", random(3, 16, ".....#", "@ME1122")),
        (
            "jelly",
            "7 jellies",
            lines("###########|#.........#|#r.g...b.r#|##.#.g.#.##|#b.#.#...r#|###########"),
        ),
        ("knight", "1,000 by 1,000", random(1, 1000, "..#", "NF")),
        ("laser", "22 mirrors", random(5, 9, ".", &("/\\".repeat(11) + ">v++*****"))),
        ("lunar-lockout", "11 by 11, 7 pieces", random(9, 11, ".", "Prrrrrr")),
        ("ricochet", "16 by 16, 5 robots", walled(&random(10, 16, ".", "RBBBB*"), 16)),
        ("samegame", "7 by 7", random(1, 7, "123", "")),
        (
            "snakebirds",
            "2 snakes, 3 fruit",
            lines("..........|.F......E.|......F...|.....#....|cba.123..F|###.####.#|.........."),
        ),
        ("terrain", "300 by 300", random(1, 300, "123456789#", "@E")),
        ("theseus", "30 by 30", walled(&random(2, 30, ".", "TME"), 4)),
    ]
}

/// The same square, with a wall on one in so many sides of its cells.
fn walled(board: &str, rarity: u32) -> String {
    let (rows, mut rng) = (Vec::from_iter(board.lines()), Rng::with_seed(1));
    let end = 2 * rows.len();
    let mut mark = |row: usize, col: usize| match (row % 2, col % 2) {
        (0, 0) => '+',
        (1, 1) => char::from(rows[row / 2].as_bytes()[col / 2]),
        _ if (1..end).contains(&row) && (1..end).contains(&col) && rng.u32(..rarity) > 0 => ' ',
        (0, _) => '-',
        _ => '|',
    };
    (0..=end).map(|row| String::from_iter((0..=end).map(|col| mark(row, col))) + "\n").collect()
}
