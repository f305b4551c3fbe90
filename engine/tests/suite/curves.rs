//! `generate` for a designer's set: curves, signature moves, and games that random boards do not suit.

use gridwright::{Board, Measure, Options, Outcome, Rules};

use crate::support::{Folder, gridwright, line_of, project_file};

const ROOM: &str = "#######\n#@    #\n# $ . #\n#     #\n#     #\n#######";

/// A jump takes the hero over one cell. A coin is picked up where it stands, on line 7.
const HOPS: &str = r##"Rules(format: 1, name: "hops",
    entities: {"exit": (layer: "ground", count: 1), "coin": (layer: "ground"), "wall": (), "hero": (count: 1)},
    board: (legend: {".": "", "#": "wall", "E": "exit", "$": "coin", "@": "hero"}),
    actions: {
        "step": (each: {"d": Directions}, steps: [Move(who: "hero", dir: "d")]),
        "jump": (each: {"d": Directions}, steps: [Move(who: "hero", dir: "2 * d")])},
    turn: [Remove(who: "coin", at: "hero")],
    goal: (win: "any(hero and exit)"))"##;

fn length(board: &Board) -> Option<usize> {
    board.solve(&Options::new()).unwrap().length()
}

#[test]
fn the_manual_makes_what_it_shows() {
    let files = ["snowman.ron", "snowman.scenario.ron"];
    let texts = files.map(|file| project_file(&format!("docs/examples/{file}")));
    let folder = Folder::with(&[(files[0], &texts[0]), (files[1], &texts[1])]);
    let page = project_file("docs/design.md");
    let examples =
        Vec::from_iter(page.split("```").filter_map(|it| it.strip_prefix("console\n$ ")));
    assert_eq!((examples.len(), line_of("docs/examples/snowman.ron", "Move(who: \"me\"")), (2, 16));
    examples.into_iter().for_each(|example| crate::tutorial::run(&folder, example));
    let lengths = folder.run("solve marbles.scenario.ron --answer", "").stdout.replace('\n', " ");
    assert_eq!(lengths, "2 3 4 5 6 6 7 8 9 10 ");
    let unstacking = texts[0].replace("me.height < 3", "me.height < 2");
    std::fs::write(folder.path("other.ron"), unstacking).unwrap();
    let answers = folder.run("solve knocks.scenario.ron --rules other.ron --answer", "").stdout;
    assert_eq!(answers, "-1\n-1\n");
}

#[test]
fn a_curve_rises_evenly_and_has_names() {
    let room = Rules::shipped("sokoban").unwrap().board(ROOM).unwrap();
    let generator = room.generator().vary("wall box=1 goal=1 player").curve(true).count(3);
    let levels = generator.clone().length(4..=10).run(&Options::new()).unwrap();
    assert_eq!(Vec::from_iter(levels.boards().iter().filter_map(length)), [4, 7, 10]);
    let mut names =
        Vec::from_iter(levels.boards().iter().map(|it| it.title().unwrap().split(',').next()));
    names.dedup();
    assert!(names.len() == 3 && !names[0].unwrap().starts_with("Number"), "{names:?}");
    let levels = generator.prefer(Measure::Effort).range(10..=90).run(&Options::new()).unwrap();
    let effort =
        |it: &Board| it.title().unwrap().rsplit(' ').next().unwrap().parse::<u32>().unwrap();
    let efforts = Vec::from_iter(levels.boards().iter().map(effort));
    assert!(matches!(efforts[..], [10..=13, 23..=39, 69..=90]), "{efforts:?}");
}

#[test]
fn each_kind_of_need_is_met() {
    let board = Rules::parse("hops.ron", HOPS).unwrap().board("@.$..\n.#...\n..$.E").unwrap();
    let options = Options::new();
    for (what, from, to) in [
        ("jump", "2 * d", "stay"),
        ("6", "2 * d", "stay"),
        ("6: d == up", "\"2 * d\"", "\"if(d == up, stay, 2 * d)\""),
        ("7", "turn: [", "turn: [Require(that: \"none(coin and hero)\"), "),
        ("any(hero and row == 1)", "goal: (", "goal: (lose: \"any(hero and row == 1)\", "),
    ] {
        let without = Rules::parse("hops.ron", &HOPS.replace(from, to)).unwrap();
        let generator = board.generator().vary("wall coin hero exit").count(1).length(2..=4);
        let is_essential = what.starts_with(char::is_alphabetic);
        let wish = if is_essential { generator.requires(what) } else { generator.needs(what) };
        let level = wish.run(&options).unwrap().boards()[0].clone();
        let other = length(&without.board(&level.text().unwrap()).unwrap());
        assert!(other != length(&level) && !(is_essential && other.is_some()), "{what}");
    }
    let refusal = |what| board.generator().needs(what).run(&options).unwrap_err().report(false);
    assert!(refusal("2").contains("5 (Move), 6 (Move), 7 (Remove)"));
    assert!(refusal("jmp").contains("jmp") && refusal("6: e == up").contains("unknown name `e`"));
}

#[test]
fn a_level_is_measured_under_never() {
    let folder = Folder::with(&[("hops.ron", HOPS), ("it.txt", "@....\n.....\n....E")]);
    let flags =
        "--never \"any(hero and col == 2)\" --length 5.. --count 1 --vary \"wall hero exit\"";
    folder.run(&format!("generate it.txt --rules hops.ron {flags} -o out.ron"), "").exits(0);
    assert!(std::fs::read_to_string(folder.path("out.ron")).unwrap().contains("Solve(never: "));
    folder.run("test out.ron", "").exits(0);
}

#[test]
fn to_pad_a_puzzle_with_walking_makes_no_new_level() {
    // In a corridor there is nothing to do but to push the box some way.
    let corridor =
        Rules::shipped("sokoban").unwrap().board("#########\n#@$ .   #\n#########").unwrap();
    let generator = corridor.generator().vary("box=1 goal=1 player").unlike(1).count(2);
    let levels = generator.length(2..=2).run(&Options::new()).unwrap();
    let letters = |it: &Board| it.letters(&it.solve(&Options::new()).unwrap()).unwrap().unwrap();
    let pushes = levels.boards().iter().map(|it| letters(it).matches(char::is_uppercase).count());
    assert_eq!(pushes.sum::<usize>(), 1 + 2);
}

#[test]
fn it_walks_back_from_a_win_where_random_boards_are_too_large() {
    let solved = "1 2 3 4\n5 6 7 8\n9 10 11 12\n13 14 15 0";
    let board = Rules::shipped("sliding-tiles").unwrap().board(solved).unwrap();
    let levels = board.generator().length(8..=12).count(2).run(&Options::new()).unwrap();
    assert_eq!(levels.boards().len(), 2);
    for level in levels.boards() {
        let solution = level.solve(&Options::new()).unwrap();
        assert_eq!(solution.outcome(), Outcome::Solved);
        assert!((8..=12).contains(&solution.length().unwrap()));
    }
}

#[test]
fn numbers_that_no_board_can_have_are_refused_at_once() {
    for (vary, cause) in [
        ("wall=2..7", "wall=24..29"),
        ("player=2", "the rules want 1 `player`"),
        ("box=30", "19 cells for 30 `box`"),
    ] {
        let line = format!("generate - --rules sokoban --vary {vary}");
        gridwright(&line, ROOM).exits(1).complains(cause);
    }
}
