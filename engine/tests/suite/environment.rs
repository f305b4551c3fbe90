//! Environments against the reference engine, and their truths against a search of every line of play.

use std::collections::BTreeSet;

use fastrand::Rng;
use gridwright::{
    Board, Engine, Environment, Episode, ErrorKind, FieldValue, Limit, Options, Position, Rules,
    Scenario, Status,
};

use crate::support::project_path;

/// The boards of each shipped and gallery game.
fn games() -> Vec<(Rules, Vec<Board>)> {
    let folders = ["docs/examples", "docs/examples/judge"];
    let files = folders.into_iter().flat_map(|it| std::fs::read_dir(project_path(it)).unwrap());
    let paths = files.map(|it| it.unwrap().path());
    let gallery = paths.filter(|it| it.to_string_lossy().ends_with(".scenario.ron"));
    let scenarios =
        Rules::shipped_names().map(Scenario::shipped).chain(gallery.map(Scenario::open));
    // An environment refuses a board that grows.
    let is_bounded = |board: &Board| !board.params().contains(&("margin", &[-1]));
    let game = |it: Scenario| {
        let boards = it.boards().unwrap().into_iter().flatten();
        (it.rules().clone(), boards.filter(is_bounded).collect())
    };
    scenarios.map(Result::unwrap).map(game).collect()
}

fn environment(rules: &Rules, boards: &[&str], options: &Options) -> Environment {
    Environment::new(boards.iter().map(|it| rules.board(it).unwrap()).collect(), None, options)
        .unwrap()
}

fn observe(environment: &Environment, episode: &Episode) -> Vec<i64> {
    let (rows, cols) = environment.size();
    let mut planes = vec![-7; environment.planes().len() * rows * cols];
    episode.observe(&mut planes).unwrap();
    planes
}

/// Holds the planes that follow from the public view of `position` to it, and all to their ranges.
fn check_planes(environment: &Environment, episode: &Episode, position: &Position) {
    let (rows, cols) = environment.size();
    let planes = observe(environment, episode);
    for (plane, values) in environment.planes().iter().zip(planes.chunks(rows * cols)) {
        let (name, (low, high)) = (plane.name(), plane.range());
        assert!(values.iter().all(|it| (low..=high).contains(it)), "{name}: {values:?}");
        if let Some((_, value)) = position.counters().into_iter().find(|it| it.0 == name) {
            assert_eq!(values[0], value, "{name}");
        }
        let (stem, axis) = name.split_once(':').unwrap_or((name, ""));
        let (kind, field) = stem.split_once('.').unwrap_or((stem, ""));
        if position.counts().iter().all(|it| it.0 != kind) || !["", "row", "col"].contains(&axis) {
            continue;
        }
        // An entity does not list its bonds among its fields.
        if field.starts_with("bond ") {
            continue;
        }
        let along = |rows: i64, cols: i64| if axis == "row" { rows } else { cols };
        let mut expected = vec![0; rows * cols];
        for entity in position.entities().iter().filter(|it| it.kind() == kind) {
            let (top, left) = entity.cells()[0];
            for (row, col) in entity.cells() {
                expected[row * cols + col] = match entity.field(field) {
                    Some(FieldValue::Number(number)) => number,
                    Some(FieldValue::Flag(flag)) => flag.into(),
                    Some(FieldValue::Direction(rows, cols)) => along(rows.into(), cols.into()),
                    _ if axis.is_empty() => 1,
                    _ => along(row as i64 - top as i64, col as i64 - left as i64),
                };
            }
        }
        assert_eq!(values, expected, "{name}");
    }
}

fn is_choosing(environment: &Environment, episode: &Episode) -> bool {
    let (rows, cols) = environment.size();
    let index = environment.planes().iter().position(|it| it.name() == "setup:place");
    index.is_some_and(|it| observe(environment, episode)[it * rows * cols] > 0)
}

/// Chooses a setup at random, and returns it as it is spelt.
fn set_up(environment: &Environment, episode: &mut Episode, rng: &mut Rng) -> String {
    let mut entries: Vec<String> = Vec::new();
    while is_choosing(environment, episode) {
        let action = *rng.choice(episode.legal_actions()).unwrap();
        let text = episode.action_text(action).unwrap();
        let (kind, cell) = text.split_once(' ').unwrap();
        match entries.last_mut().filter(|it| it.starts_with(kind)) {
            Some(entry) => *entry += &format!(" {cell}"),
            None => entries.push(text),
        }
        episode.step(action).unwrap();
    }
    entries.join("; ")
}

#[test]
fn random_walks_agree_with_the_reference_engine() {
    let (mut rng, mut steps) = (Rng::with_seed(1), 0);
    for (rules, boards) in games().into_iter().filter(|it| it.1[0].info().players.is_none()) {
        let environment = Environment::new(boards.clone(), None, &Options::new()).unwrap();
        let mut episode = environment.episode(0).unwrap();
        for (index, board) in boards.iter().enumerate().flat_map(|it| [it; 2]) {
            episode.reseed(steps);
            episode.restart(index).unwrap();
            let board = board.clone().with_seed(steps);
            let mut position =
                board.start_with(&set_up(&environment, &mut episode, &mut rng)).unwrap();
            for _ in 0..25 {
                let context = format!("{} {index}: {:?}", rules.name(), position.rows());
                assert_eq!(episode.position().rows(), position.rows(), "{context}");
                assert_eq!(episode.position().status(), position.status(), "{context}");
                assert_eq!(episode.position().cost(), position.cost(), "{context}");
                check_planes(&environment, &episode, &position);
                let Some(&action) = rng.choice(episode.legal_actions()) else { break };
                let own =
                    episode.legal_actions().iter().map(|&it| episode.action_text(it).unwrap());
                let (mut own, legal) = (Vec::from_iter(own), position.legal_moves().unwrap());
                // Of the walks to one place, a position lists only the first.
                own.retain(|it| legal.contains(it) || it.split(' ').count() < 3);
                assert_eq!(own, legal, "{context}");
                position.apply(&episode.action_text(action).unwrap()).unwrap();
                episode.step(action).unwrap();
                steps += 1;
            }
        }
    }
    assert!(steps > 1500, "{steps}");
}

#[test]
fn the_best_actions_reach_the_solvers_result() {
    let (mut rng, options, mut count) = (Rng::with_seed(2), Options::new().threads(1), 0);
    for (rules, boards) in games().into_iter().filter(|it| it.1[0].info().is_puzzle()) {
        let environment = Environment::new(boards.clone(), None, &options).unwrap();
        for (index, board) in boards.iter().enumerate() {
            let Ok(solution) = board.solve(&options.clone().max_states(3000)) else { continue };
            if solution.limit().is_some() || solution.length() > Some(40) {
                continue;
            }
            let (mut episode, context) =
                (environment.episode(index).unwrap(), (rules.name(), index));
            let mut truth = episode.truth(&options).unwrap();
            let cells = solution.setup().iter().map(|it| it.split(' ').count() - 1).sum::<usize>();
            assert_eq!(truth.distance(), solution.length().map(|it| it + cells), "{context:?}");
            assert_eq!(truth.score(), solution.score(), "{context:?}");
            while let Some(&action) = rng.choice(truth.best_actions()) {
                episode.step(action).unwrap();
                let before = std::mem::replace(&mut truth, episode.truth(&options).unwrap());
                assert_eq!(truth.distance(), before.distance().map(|it| it - 1), "{context:?}");
            }
            if !truth.is_dead() {
                assert_eq!(truth.distance(), Some(0), "{context:?}");
                let result = (episode.score(), episode.position().cost());
                assert_eq!(result, (solution.score(), solution.cost()), "{context:?}");
                count += 1;
            }
        }
    }
    assert!(count > 50, "{count}");
}

/// The most that can be gained and the fewest actions that gain it, by trying every line of play. It
/// checks the truth of each state on the way.
fn best_line(episode: &Episode, needs_win: bool) -> Option<(i128, usize)> {
    let may_end =
        if needs_win { episode.status() == Status::Won } else { episode.score().is_some() };
    let after = |&action: &u32| {
        let mut child = episode.clone();
        let gain = child.step(action).unwrap();
        best_line(&child, needs_win).map(|(more, length)| ((gain + more, length + 1), Some(action)))
    };
    let lines = episode.legal_actions().iter().filter_map(after);
    let lines = Vec::from_iter(lines.chain(may_end.then_some(((0, 0), None))));
    let best = lines.iter().map(|it| it.0).min_by_key(|&(gain, length)| (-gain, length));
    let actions =
        Vec::from_iter(lines.iter().filter(|it| Some(it.0) == best).filter_map(|it| it.1));
    let truth = episode.truth(&Options::new().threads(1)).unwrap();
    let expected = (best.map(|it| it.1), &actions[..]);
    assert_eq!(
        (truth.distance(), truth.best_actions()),
        expected,
        "{:?}",
        episode.position().rows()
    );
    best
}

const TOLLS: &str = r#"Rules(format: 1, name: "tolls",
    entities: {"mud": (layer: "ground"), "exit": (layer: "ground"), "hero": ()},
    board: (legend: {".": "", "~": "mud", "E": "exit", "@": "hero"}),
    setup: [Place(who: "hero", count: 1, at: "col == 0"), Require(that: "none(hero and row == 2)"),
        Pay("sum(row, where: hero)")],
    actions: {"step": (each: {"d": Directions}, steps: [
        Move(who: "hero", dir: "d", must: true), Pay("if(any(hero and mud), 3, 1)")])},
    goal: (win: "any(hero and exit)"))"#;

#[test]
fn every_truth_is_that_of_the_best_line_of_play() {
    let shipped = |name| Rules::shipped(name).unwrap();
    let least =
        shipped("2048").source().1.replace("Max(\"max(tile.value)\")", "Min(\"count(tile)\")");
    let cases = [
        (shipped("sokoban"), "@  \n $ \n  .", 5, Some((0, 5))),
        (shipped("marble-escape"), "3 3\nR..\n..O\nB..", 4, Some((0, 2))),
        (shipped("rush-hour"), "..B.\nAAB.\n....\n....", 3, Some((0, 2))),
        (shipped("castle-defense"), "2 4 1\n1 0 1 1\n0 1 1 0", 9, Some((4, 5))),
        (shipped("2048"), "2\n2 2\n4 8", 4, Some((8, 3))),
        (Rules::parse("least", &least).unwrap(), "2\n2 2\n4 8", 4, Some((3, 3))),
        (Rules::parse("tolls", TOLLS).unwrap(), ".~E\n...\n...", 4, Some((-4, 3))),
        (shipped("sokoban"), "$@.", 3, None),
    ];
    for (rules, board, moves, expected) in cases {
        let environment = environment(&rules, &[board], &Options::new().max_moves(Some(moves)));
        let best = best_line(&environment.episode(0).unwrap(), rules.name() != "2048");
        assert_eq!(best, expected, "{}", rules.name());
    }
}

const CLIFF: &str = r#"Rules(format: 1, name: "cliff",
    entities: {"cliff": (layer: "ground"), "exit": (layer: "ground"), "hero": ()},
    board: (legend: {".": "", "C": "cliff", "E": "exit", "@": "hero"}),
    actions: {"step": (each: {"d": Directions}, steps: [
        Move(who: "hero", dir: "d"), Pay("d != left"), Require(that: "d != down or any(hero and col > 0)"),
        If(when: "any(hero and cliff)", then: [Pay("99"), Set(name: "hero", to: "cell(1, 0)")])])},
    goal: (win: "any(hero and exit)"))"#;

#[test]
fn a_move_that_changes_nothing_is_charged() {
    let rules = Rules::parse("cliff", CLIFF).unwrap();
    for engine in [Engine::Auto, Engine::Reference] {
        let options = Options::new().engine(engine).max_moves(Some(5));
        let mut episode = environment(&rules, &["...\n@CE"], &options).episode(0).unwrap();
        let truth = |episode: &Episode| episode.truth(&Options::new()).unwrap().cost();
        // Down is illegal and left is free, so neither is a move.
        let gains = [1, 2, 3].map(|action| episode.step(action).unwrap());
        assert_eq!(
            (gains, episode.legal_actions(), truth(&episode)),
            ([0, 0, -100], &[0][..], Some(4))
        );
        assert_eq!((episode.step(3).unwrap(), truth(&episode)), (-100, None));
        assert_eq!([3; 4].map(|action| episode.step(action).unwrap()), [-100, -100, -100, 0]);
        assert_eq!((episode.status(), episode.position().cost()), (Status::Lost, Some(500)));
    }
}

#[test]
fn a_padded_board_charges_for_its_own_cells_only() {
    let text = r#"Rules(format: 1, name: "mop", entities: {"dirt": ()},
        board: (legend: {".": "", "o": "dirt"}), goal: (win: "none(dirt)"),
        actions: {"wipe": (each: {"at": Cells}, steps: [
            Remove(who: "dirt", at: "at"), Pay("1 + 10 * at.row + at.col")])})"#;
    let rules = Rules::parse("mop", text).unwrap();
    let mut episode =
        environment(&rules, &["o.\n..", "o..\n...\n..."], &Options::new()).episode(0).unwrap();
    let gains = [1, 2, 3, 4, 5, 6].map(|action| episode.step(action).unwrap());
    assert_eq!(gains, [-2, 0, -11, -12, 0, 0]);
}

#[test]
fn a_cell_that_makes_the_setup_illegal_is_no_action() {
    let environment =
        environment(&Rules::parse("tolls", TOLLS).unwrap(), &[".E\n..\n.."], &Options::new());
    let mut episode = environment.episode(0).unwrap();
    assert_eq!((environment.action_count(), episode.legal_actions()), (10, &[4, 6][..]));
    assert_eq!((episode.step(8).unwrap(), episode.step(6).unwrap()), (0, -1));
    assert_eq!(episode.step(10).unwrap_err().kind(), ErrorKind::Move);
}

#[test]
fn a_cell_has_one_number_on_boards_of_any_size() {
    let boards = ["10\n01", "101\n010\n101"];
    let environment = environment(&Rules::shipped("lights-out").unwrap(), &boards, &Options::new());
    let [small, large] = [0, 1].map(|it| environment.episode(it).unwrap());
    assert_eq!(small.legal_actions(), [0, 1, 3, 4]);
    assert_eq!(
        [small.action_text(3), large.action_text(3)],
        [Some("1,0".into()), Some("1,0".into())]
    );
    assert_eq!(
        observe(&environment, &small),
        [1, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 1, 1, 0, 0, 0, 0]
    );
    assert!(small.observe(&mut [0u8; 17]).is_err());
}

#[test]
fn the_bound_on_moves_is_shown_and_ends_the_game() {
    let rules = Rules::shipped("sokoban").unwrap();
    let environment = environment(&rules, &["@  $."], &Options::new().max_moves(Some(2)));
    let mut episode = environment.episode(0).unwrap();
    let plane = environment.planes().iter().position(|it| it.name() == "moves:left").unwrap();
    for (action, left) in [(2, 2), (3, 1), (3, 0)] {
        episode.step(action).unwrap();
        assert_eq!(observe(&environment, &episode)[plane * 5], left);
    }
    assert_eq!((episode.is_over(), episode.status()), (true, Status::Lost));
}

#[test]
fn rigid_pieces_on_a_torus_are_played_too() {
    let text = r#"Rules(format: 1, name: "ring", entities: {"bar": (rigid: true)},
        board: (legend: {".": "", "A": "bar"}, edge: Wrap), turn: [Move(who: "bar", dir: "right")])"#;
    let rules = Rules::parse("ring", text).unwrap();
    let mut episode = environment(&rules, &[".AA"], &Options::new()).episode(0).unwrap();
    episode.step(0).unwrap();
    assert_eq!(episode.position().rows(), ["A.A"]);
}

#[test]
fn a_fault_has_the_reference_engines_message_and_ends_the_game() {
    let text = r#"Rules(format: 1, name: "drain", counters: {"n": (start: 2, max: 9)}, entities: {"o": ()},
        board: (legend: {".": "", "o": "o"}),
        turn: [Set(name: "n", to: "n - 1")])"#;
    for engine in [Engine::Auto, Engine::Reference] {
        let rules = Rules::parse("drain.ron", text).unwrap();
        let mut episode =
            environment(&rules, &["o."], &Options::new().engine(engine)).episode(0).unwrap();
        episode.step(0).unwrap();
        let error = episode.step(0).unwrap_err();
        assert_eq!(
            (error.kind(), error.diagnostics()[0].location().unwrap().1),
            (ErrorKind::Fault, 3)
        );
        assert!(error.to_string().ends_with("(the board was o.)"), "{error}");
        assert!(episode.is_over());
        episode.restart(0).unwrap();
        assert_eq!(episode.position().counters(), [("n", 2)]);
    }
}

#[test]
fn a_limit_is_an_error_and_never_a_dead_state() {
    let board = "@     \n  $  .\n $   .\n-     ";
    let episode = environment(&Rules::shipped("sokoban").unwrap(), &[board], &Options::new())
        .episode(0)
        .unwrap();
    assert_eq!(
        episode.truth(&Options::new().max_states(5)).unwrap_err().limit(),
        Some(Limit::States)
    );
    assert!(!episode.truth(&Options::new()).unwrap().is_dead());
}

#[test]
fn boards_that_do_not_fit_together_are_refused() {
    let board = |game, text| Rules::shipped(game).unwrap().board(text).unwrap();
    let refusal =
        |boards, size| Environment::new(boards, size, &Options::new()).unwrap_err().to_string();
    let (push, lights) = (board("sokoban", "@$."), board("lights-out", "1"));
    assert!(refusal(vec![], None).contains("at least one board"));
    assert!(refusal(vec![push.clone(), lights], None).contains("other rules"));
    assert!(refusal(vec![push.clone()], Some((2, 2))).contains("1 by 3, and the size is 2 by 2"));
    assert!(refusal(vec![push], Some((usize::MAX, 9))).contains("at most 16,777,216"));
}

#[test]
fn every_board_survives_packing() {
    let mut packs = BTreeSet::new();
    for (rules, boards) in games() {
        let (file, text) = rules.source();
        let copy = Rules::parse(file, text).unwrap();
        for board in boards {
            let bytes = board.pack().unwrap();
            let unpacked = copy.unpack(&bytes).unwrap();
            let count = |it: &Board| {
                let moves = if it.info().has_chance { 0 } else { 2 };
                it.count(&Options::new().max_moves(Some(moves))).unwrap().depths().to_vec()
            };
            assert_eq!((unpacked.title(), count(&unpacked)), (board.title(), count(&board)));
            assert_eq!(unpacked.pixels(4).unwrap(), board.pixels(4).unwrap());
            assert_eq!(unpacked.pack().unwrap(), bytes);
            assert!(copy.unpack(&bytes[..bytes.len() - 1]).is_err());
            packs.insert(bytes);
        }
    }
    let edited =
        Rules::parse("it", &format!("{} ", Rules::shipped("sokoban").unwrap().source().1)).unwrap();
    assert!(packs.len() > 50 && packs.iter().all(|it| edited.unpack(it).is_err()));
}

#[test]
fn a_player_too_pays_for_a_move_that_changes_nothing() {
    let board = Rules::parse("cliff", CLIFF).unwrap().board("...\n@CE").unwrap();
    let mut play = board.play().unwrap();
    assert!(play.enter("left").unwrap_err().to_string().contains("changes nothing"));
    play.enter("right").unwrap();
    assert_eq!(play.position().cost(), Some(100));
}
