//! What a program can do without the command line: positions, drafts, play and petgraph.

use std::collections::HashSet;

use gridwright::{
    Asking, Board, Engine, ErrorKind, FieldValue, Input, Options, Position, Rules, Scenario, Status,
};
use petgraph::visit::{Bfs, EdgeRef, IntoEdgeReferences, Reversed, Walker};

fn board(game: &str, text: &str) -> Board {
    Rules::shipped(game).unwrap().board(text).unwrap()
}

const CARS: &str = "..B.\nAAB.\n...C\n...C";

#[test]
fn a_search_over_positions_and_move_numbers_finds_the_graphs_states() {
    for (game, text) in
        [("rush-hour", CARS), ("klotski", "BAA.\nC...\nD..."), ("sliding-tiles", "0 3\n2 1")]
    {
        let board = board(game, text);
        let mut queue = vec![board.start().unwrap()];
        let mut seen: HashSet<Position> = queue.iter().cloned().collect();
        let mut edges = 0;
        while let Some(position) = queue.pop() {
            for number in position.legal_numbers().unwrap() {
                let text = position.move_text(number).unwrap();
                assert_eq!(position.move_number(&text).unwrap(), number, "{text}");
                let mut next = position.clone();
                next.apply_number(number).unwrap();
                edges += 1;
                queue.extend(seen.insert(next.clone()).then_some(next));
            }
        }
        let graph = board.graph(&Options::new()).unwrap();
        assert_eq!((seen.len(), edges), (graph.state_count(), graph.edge_count()), "{game}");
        assert!(seen.len() > 5);
    }
}

#[test]
fn a_number_that_names_no_move_is_refused() {
    let mut position = board("rush-hour", CARS).start().unwrap();
    let before = position.clone();
    for number in [0, position.move_count(), u32::MAX] {
        assert_eq!(position.apply_number(number).unwrap_err().kind(), ErrorKind::Move);
    }
    assert_eq!(position, before);
}

#[test]
fn a_draft_of_every_shipped_board_builds_that_board() {
    for name in Rules::shipped_names() {
        for board in Scenario::shipped(name).unwrap().boards().unwrap() {
            let board = board.unwrap();
            let built = board.to_draft().build().unwrap();
            assert!(board.text().is_ok(), "{name}");
            assert_eq!(
                (built.text().ok(), built.title()),
                (board.text().ok(), board.title()),
                "{name}"
            );
        }
    }
}

#[test]
fn a_draft_gives_pieces_letters_and_keeps_the_native_solver() {
    let mut draft = board("rush-hour", CARS).to_draft();
    let kind = draft.entities()[0].kind().to_string();
    draft.remove(&kind, &[(1, 2)]).unwrap();
    draft.put(&kind, &[(3, 0), (3, 1)], &[]).unwrap();
    draft.put(&kind, &[(0, 0), (0, 1)], &[]).unwrap();
    assert_eq!(draft.build().unwrap().text().unwrap(), "DDoo\nAAoo\noooC\nBBoC\n");

    let mut draft = board("marble-escape", "2 3\nR.O\nB..").to_draft();
    draft.put("wall", &[(0, 1)], &[]).unwrap();
    let solution = draft.build().unwrap().solve(&Options::new()).unwrap();
    assert_eq!((solution.engine(), solution.length() == Some(1)), (Engine::Native, false));
}

#[test]
fn a_draft_says_what_is_wrong_with_it() {
    let says = |result: gridwright::Result<_>, text: &str| {
        let message = Result::<(), _>::unwrap_err(result).to_string();
        assert!(message.contains(text), "no `{text}` in: {message}");
    };
    let tiles = Rules::shipped("sliding-tiles").unwrap();
    says(tiles.draft(0, 3).map(drop), "from 1 to");
    says(tiles.draft(usize::MAX, 3).map(drop), "from 1 to");
    let mut draft = tiles.draft(1, 3).unwrap();
    says(draft.put("tyle", &[(0, 0)], &[]), "did you mean `tile`");
    says(draft.put("tile", &[(1, 0)], &[]), "1,0 is not a cell from 0,0 to 0,2");
    says(draft.put("tile", &[(0, 0)], &[("value", FieldValue::Flag(true))]), "is a number");
    draft.put("tile", &[(0, 0), (0, 2)], &[("value", FieldValue::Number(2))]).unwrap();
    says(draft.build().map(drop), "on 0,0: `2` is not valid here");
    draft.put("tile", &[(0, 2)], &[]).unwrap();
    assert_eq!(draft.build().unwrap().text().unwrap(), "2 0 1\n");

    let mut draft = board("sokoban", "@$.").to_draft();
    draft.put("wall", &[(0, 2)], &[]).unwrap();
    says(draft.build().map(drop), "no token for what is on 0,2");
}

#[test]
fn a_number_is_chosen_in_one_input() {
    let text = r#"Rules(format: 1, name: "dial", counters: {"at": (max: 20)}, entities: {"o": ()},
        board: (legend: {".": "", "o": "o"}),
        actions: {"dial": (each: {"n": Range(1, 20)}, steps: [Set(name: "at", to: "n")])})"#;
    let mut play = Rules::parse("dial.ron", text).unwrap().board("o").unwrap().play().unwrap();
    assert!(play.input(Input::Number(21)).is_err());
    assert!(play.input(Input::Number(17)).unwrap());
    assert_eq!(play.position().counters(), [("at", 17)]);
}

#[test]
fn inputs_build_a_setup_and_a_move() {
    let mut play = board("tower-defense", "_#_#_\n11..E").play().unwrap();
    assert_eq!((play.asking(), play.cursor()), (Asking::Setup, Some((0, 0))));
    assert!(!play.input(Input::Confirm).unwrap());
    assert_eq!(play.chosen_cells(), [(0, 0)]);
    assert!(play.input(Input::Point(2, 0)).is_err());
    play.input(Input::Point(0, 4)).unwrap();
    assert!(play.input(Input::Confirm).unwrap());
    assert_eq!(play.asking(), Asking::Go);

    let mut play = board("rush-hour", CARS).play().unwrap();
    let moved = [Input::Letter('B'), Input::Down, Input::Down].map(|it| play.input(it).unwrap());
    assert_eq!(moved, [false, true, true]);
    assert_eq!(play.hint(&Options::new()).unwrap().moves(), ["A right 2"]);
    let (replayed, stopped) = play.replay(&board("rush-hour", "..B.\nAAB.\n....\n....")).unwrap();
    assert_eq!((replayed.position().rows()[3].as_str(), stopped), ("ooBo", None));
    play.enter("A right 2").unwrap();
    assert_eq!(play.position().status(), Status::Won);
}

#[test]
fn petgraph_reads_the_graph_as_it_reads_the_copy() {
    let graph =
        board("sokoban", "#####\n#@  #\n# $ #\n#  .#\n#####").graph(&Options::new()).unwrap();
    let copy = graph.to_petgraph_0_8();
    let own =
        graph.edge_references().map(|it| (it.source() as usize, it.target() as usize, it.text()));
    let copied = copy.edge_references();
    assert!(own.eq(copied.map(|it| (
        it.source().index(),
        it.target().index(),
        it.weight().clone()
    ))));

    let states = 0..graph.state_count() as u32;
    let wins = states.filter(|&state| graph.node(state).unwrap().to_win() == Some(0));
    let back = Reversed(&graph);
    let alive: HashSet<_> = wins.flat_map(|win| Bfs::new(back, win).iter(back)).collect();
    assert!(graph.dead_count() > 0);
    assert_eq!(alive.len(), graph.state_count() - graph.dead_count());
    assert!(graph.node(graph.state_count() as u32).is_none());
}
