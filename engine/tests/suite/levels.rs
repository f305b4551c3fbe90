//! The shipped and gallery games as a player meets them: their levels, and what they show.

use gridwright::{Board, Input, Options, Play, Rules, Scenario};

use crate::support::{gridwright, project_path};

fn for_players(scenario: &Scenario) -> Vec<Board> {
    let boards = scenario.boards().unwrap().into_iter().map(Result::unwrap);
    boards.filter(|board| !board.is_fixture()).collect()
}

fn gallery(folder: &str) -> Vec<Scenario> {
    let paths = project_path(folder).read_dir().unwrap().map(|it| it.unwrap().path());
    let paths = paths.filter(|it| it.to_string_lossy().ends_with(".scenario.ron"));
    paths.map(|it| Scenario::open(it).unwrap()).collect()
}

#[test]
fn the_next_level_can_always_be_won() {
    let shipped = Rules::shipped_names().map(|it| (Scenario::shipped(it).unwrap(), 8..=12));
    let puzzles = ["docs/examples", "docs/examples/pencil"].into_iter().flat_map(gallery);
    let problems = gallery("docs/examples/judge").into_iter().map(|it| (it, 1..=9));
    for (scenario, wanted) in shipped.chain(puzzles.map(|it| (it, 3..=3))).chain(problems) {
        let (name, boards) = (scenario.rules().name(), for_players(&scenario));
        let game = boards[0].info();
        assert!(wanted.contains(&boards.len()) || !game.has_goal() && *wanted.end() == 3, "{name}");
        for board in boards.iter().filter(|_| game.has_goal() && game.is_puzzle()) {
            let solution = board.solve(&Options::new().any(true)).unwrap();
            let context = format!("{name}: {:?}", board.title());
            assert!(solution.length().is_some(), "{context}");
            assert!(!board.play().unwrap().is_over(), "{context}");
        }
    }
}

#[test]
fn shipped_puzzles_get_longer() {
    for name in
        ["marble-escape", "sokoban", "rush-hour", "klotski", "sliding-tiles", "peg-solitaire"]
    {
        let boards = for_players(&Scenario::shipped(name).unwrap());
        let lengths = boards
            .iter()
            .filter(|it| !it.is_large())
            .map(|it| it.solve(&Options::new()).unwrap().length());
        assert!(lengths.is_sorted() && boards.is_sorted_by_key(Board::is_large), "{name}");
    }
}

#[test]
fn a_large_level_gets_any_solution_and_is_mapped_only_if_asked_for() {
    let solved = gridwright("solve sliding-tiles --json", "").exits(0).json();
    assert_eq!([&solved[0]["status"], &solved[10]["status"]], ["solved", "found"]);
    let counted = gridwright("count sliding-tiles --json", "").exits(0).complains("--level 11");
    assert_eq!(counted.json().len(), 9);
    gridwright("count sliding-tiles --level 11 --max-states 99", "").exits(3);
    let audited = gridwright("audit sliding-tiles --level 11", "").exits(0).stdout;
    assert!(audited.contains("found"), "{audited}");
}

fn castle() -> Play {
    let rules = Rules::shipped("castle-defense").unwrap();
    rules.board("2 5 1\n0 0 0 0 1\n1 0 0 0 1").unwrap().play().unwrap()
}

#[test]
fn an_archer_appears_as_it_is_placed_with_the_cells_in_its_reach() {
    let mut play = castle();
    [Input::Point(2, 1), Input::Confirm].into_iter().for_each(|it| _ = play.input(it).unwrap());
    assert_eq!(play.position().rows()[2], "= A = = =");
    let tinted = play.position().glyphs([1..2, 0..5]).into_iter().map(|it| it.background.is_some());
    assert_eq!(Vec::from_iter(tinted), [false, true, false, false, false]);
    assert_eq!(play.position().tally(), ["Range 1 · 0 shot · 3 to come"]);
}

#[test]
fn a_kill_is_told_from_an_enemy_that_gets_through_and_a_score_from_the_best() {
    let mut play = castle();
    play.enter("archer 2,0 2,1 2,2").unwrap();
    let shots = play.position().trace("").unwrap().shots();
    assert_eq!((shots.aims, shots.destroyed[0].1, shots.escaped[0].1), (vec![(10, 5)], 5, 9));
    play.enter("").unwrap();
    let story = play.story().join("; ");
    assert!(story.contains("enemy 1,0 is destroyed; enemy 1,4 gets through"), "{story}");
    play.enter("").unwrap();
    let best = play.board().solve(&Options::new()).unwrap();
    assert_eq!(play.judge_score(Some(&best)), Some(("Score 1 of a possible 3.".into(), false)));
}

#[test]
fn a_story_counts_entities_and_keeps_to_the_order_of_events() {
    let rules = Rules::parse(
        "it.ron",
        r#"Rules(format: 1, name: "it",
        entities: {"ball": (fields: {"n": (max: 9)})}, board: (legend: {".": "", "o": "ball"}),
        turn: [Repeat(times: 2, steps: [Move(who: "ball", dir: "down"), Set(name: "ball.n", to: "row")])])"#,
    );
    let story =
        rules.unwrap().board("oo\n..\n..").unwrap().start().unwrap().trace("").unwrap().story();
    let verbs = Vec::from_iter(story.iter().map(|it| it.split(' ').nth(2).unwrap()));
    assert_eq!(
        verbs,
        ["moves", "moves", "has", "has", "moves", "moves", "has", "has"],
        "{story:?}"
    );
}

#[test]
fn a_tile_follows_a_swipe_and_a_tap() {
    let play = |game, board| Rules::shipped(game).unwrap().board(board).unwrap().play().unwrap();
    let (tiles, hero) = (play("sliding-tiles", "1 0 2\n3 4 5"), play("sokoban", "#@ $.#"));
    assert_eq!(tiles.arrow_for(Input::Right, None), Input::Left);
    assert_eq!(tiles.arrow_for(Input::Left, Some((1, 1))), Input::Down);
    assert_eq!(
        [Input::Left, Input::Right].map(|it| hero.arrow_for(it, None)),
        [Input::Left, Input::Right]
    );
}

#[test]
fn a_level_shows_the_pattern_that_it_brings() {
    let scenario = Scenario::open(project_path("docs/examples/atomix.scenario.ron")).unwrap();
    let molecule = for_players(&scenario)[1].patterns().remove(0);
    assert_eq!(molecule.title(), Some("molecule"));
    assert_eq!(molecule.start().unwrap().rows(), [".O.", "HCH"]);
}
