//! The boards that are measured. Random ones are seeded.

use fastrand::Rng;

pub const FIFTEEN: &str = "1 2 3 4\n5 6 7 8\n9 10 11 12\n13 14 15 0";

pub const LABYRINTH: &str =
    "+-+-+-+-+-+\n|M . . . E|\n+ + + + + +\n|. . . . .|\n+ + + + + +\n|. . T . .|\n+-+-+-+-+-+";

pub const SOKOBAN: [(&str, &str); 2] = [
    (
        "8 by 8, five boxes",
        "\
########
#..  # #
#.  $  #
#  $ $ #
# #@$  #
#.  $  #
#.     #
########",
    ),
    (
        "11 by 12, 77 cells of floor, three boxes",
        "\
############
#.    #   .#
#     #    #
#  ##   ## #
#    $ $   #
#  # @$ #  #
#  #    #  #
#          #
#   ###    #
#.         #
############",
    ),
];

/// For each game, a command and a board with only a few states.
pub const SMALL: [(&str, &str, &str); 13] = [
    ("castle-defense", "solve", "3 4 2\n1 0 0 1\n0 1 1 0\n1 0 1 0"),
    ("marble-escape", "solve", "5 6\n######\n#R..B#\n#.##.#\n#.#O.#\n######"),
    ("sokoban", "solve", "######\n#    #\n# $@ #\n#   .#\n######"),
    ("rush-hour", "solve", "ooooBo\nooooBo\nAAoCBo\noooCoo\nDDoooo\noooooo"),
    ("klotski", "solve", "BAAC\n.AA.\n.DD.\n...."),
    ("sliding-tiles", "solve", "1 2 3\n0 5 6\n4 7 8"),
    ("lights-out", "solve", "110\n101\n011"),
    ("peg-solitaire", "solve", "oo.o\n..o.\n.oo."),
    ("2048", "solve", "3\n2 2 4\n0 4 0\n8 0 2"),
    ("life", "run --json --turns 8", ".O...\n..O..\nOOO..\n.....\n....."),
    ("laboratory", "solve", "3 4\n2 0 0 0\n0 0 1 0\n0 1 0 0"),
    ("baby-shark", "solve", "4\n1 0 0 2\n0 3 0 0\n0 0 9 1\n2 0 0 1"),
    ("tower-defense", "solve", "3.2._\n_##._\nE..._"),
];

/// For each game: what the job is, its command, and boards that keep the reference engine busy.
pub fn workloads() -> [(&'static str, &'static str, &'static str, String); 13] {
    const SOLVE: &str = "solve --answer";
    const COUNT: &str = "count --past-goal --json";
    let mut rng = Rng::with_seed(1);
    let mut random =
        |count: usize, header: &str, side: usize, cells: &[&str], once: &[&str]| -> String {
            (0..count)
                .map(|_| format!("{header}\n{}", grid(&mut rng, side, cells, once, " ")))
                .collect()
        };
    let towers =
        "9.8.7.6.5.\n_########.\n.4.5.6.7..\n._#_#_#_#_\n.3.2.9.8..\n_#_#_#_#_.\nE.........\n";
    [
        (
            "castle-defense",
            "solve 3 boards of 15 by 15",
            SOLVE,
            random(3, "15 15 6", 15, &["0", "0", "1"], &[]),
        ),
        ("marble-escape", "solve 500 boards of 10 by 10", SOLVE, marbles(500, 10)),
        (
            "sokoban",
            "count three boxes in a room",
            COUNT,
            "#######\n#     #\n# $ $ #\n#  @  #\n#. $ .#\n#  .  #\n#######".into(),
        ),
        (
            "rush-hour",
            "count nine vehicles",
            COUNT,
            "BBoCoo\noooCoD\nAAoEoD\nFooEoo\nFGGooH\noooIIH".into(),
        ),
        ("klotski", "count a board of six blocks", COUNT, "BAAC\nBAAC\n.DD.\nE..F\n....".into()),
        ("sliding-tiles", "count the 8-puzzle", COUNT, "1 2 3\n4 5 6\n7 8 0".into()),
        ("lights-out", "count 3 by 5", COUNT, "00000\n00000\n00000".into()),
        (
            "peg-solitaire",
            "count 4 by 5 without corners",
            COUNT,
            "#ooo#\noo.oo\nooooo\n#ooo#".into(),
        ),
        (
            "2048",
            "solve 10 boards of 6 by 6",
            SOLVE,
            random(10, "6", 6, &["0", "2", "2", "4", "8"], &[]),
        ),
        ("life", "50 turns on 200 by 200", "run --json --turns 50", soup(200)),
        (
            "laboratory",
            "solve 8 by 8",
            SOLVE,
            random(1, "8 8", 8, &["0", "0", "0", "0", "1"], &["2", "2"]),
        ),
        (
            "baby-shark",
            "solve 5 boards of 20 by 20",
            SOLVE,
            random(5, "20", 20, &["0", "1", "1", "2", "3", "4"], &["9"]),
        ),
        ("tower-defense", "solve with four towers", "solve --answer --set towers=4", towers.into()),
    ]
}

pub fn marbles(count: usize, side: usize) -> String {
    let mut rng = Rng::with_seed(2);
    (0..count)
        .map(|_| {
            format!(
                "{side} {side}\n{}",
                grid(&mut rng, side, &[".", ".", ".", "#"], &["R", "B", "O"], "")
            )
        })
        .collect()
}

pub fn soup(side: usize) -> String {
    grid(&mut Rng::with_seed(3), side, &[".", ".", "O"], &[], "")
}

/// A square of random `cells`, with each of `once` somewhere.
pub fn grid(rng: &mut Rng, side: usize, cells: &[&str], once: &[&str], between: &str) -> String {
    let mut all: Vec<_> = (once.len()..side * side)
        .map(|_| cells[rng.usize(..cells.len())])
        .chain(once.iter().copied())
        .collect();
    rng.shuffle(&mut all);
    all.chunks(side).map(|row| row.join(between) + "\n").collect()
}

/// One corridor that winds through a square, after a line with its size.
pub fn winding(side: usize, wall: &str, floor: &str, first: &str) -> String {
    let cell = |row: usize, col: usize| match (row % 4, col) {
        _ if row + col == 0 => first,
        (0 | 2, _) | (3, 0) => floor,
        (1, _) if col == side - 1 => floor,
        _ => wall,
    };
    let row = |row| (0..side).map(|col| cell(row, col)).collect::<String>() + "\n";
    format!("{side} {side}\n") + &(0..side).map(row).collect::<String>()
}

/// The same corridor, walled in but for its far end, with a fire and a hero at its start.
pub fn chase(side: usize) -> String {
    let maze = winding(side - 3, "#", ".", "F").replacen("F..", "F.J", 1);
    let rows: String = maze.lines().skip(1).map(|row| format!("#{row}#\n")).collect();
    format!("{} {}\n{}\n{rows}", side - 2, side - 1, "#".repeat(side - 1))
}
