//! Two players: results, lines of best play, scores, and the engine's guess.

use gridwright::{Environment, Options, Position, Rules, Status};
use serde_json::json;

use crate::chance::gallery;
use crate::support::project_file;

fn example(name: &str) -> Rules {
    Rules::parse("it.ron", &project_file(&format!("docs/examples/{name}.ron"))).unwrap()
}

fn sticks(sections: &str) -> gridwright::Result<Rules> {
    let head = r#"format: 1, name: "sticks", players: "north south",
        counters: {"lead": (min: -99, max: 99)}, entities: {"stick": (fields: {"size": (max: 9)})},
        board: (legend: {".": "", "1..9": "stick(size: it)"})"#;
    Rules::parse("sticks.ron", &format!("Rules({head}, {sections})"))
}

const LAST_WINS: &str =
    r#"goal: (win: "none(stick) and mover == south", lose: "none(stick) and mover == north")"#;

fn taking(most: u32, by: &str) -> String {
    format!(
        r#"(each: {{"n": Range(1, {most})}}, {by} steps: [Require(that: "count(stick) >= n"),
        Remove(who: "stick", at: "col >= count(stick) - n")])"#
    )
}

/// The end of best play for the first player, by a walk over every line: 100 less the moves for a win.
fn minimax(position: &Position) -> i32 {
    let after = |text: String| {
        let mut next = position.clone();
        next.apply(&text).unwrap();
        minimax(&next)
    };
    let values = position.legal_moves().unwrap().into_iter().map(after);
    let best = if position.mover() == Some(0) { values.max() } else { values.min() };
    match position.status() {
        Status::Won => 100 - position.played() as i32,
        Status::Lost => position.played() as i32 - 100,
        _ => best.unwrap_or(0),
    }
}

#[test]
fn the_winner_hurries_and_the_loser_delays() {
    let rules = example("tic-tac-toe");
    let mut results = Vec::new();
    for board in
        ["xo.\n...\nox.", "x..\n.o.\nx.o", "oo.\no.x\n.x.", ".o.\n.x.\nxo.", "xo.\n.o.\n.x."]
    {
        let board = rules.board(board).unwrap();
        let (solution, mut end) = (board.solve(&Options::new()).unwrap(), board.start().unwrap());
        let value = minimax(&end);
        let result = [Status::Lost, Status::Drawn, Status::Won][(value.signum() + 1) as usize];
        let length = (value != 0).then_some(100 - value.unsigned_abs() as usize);
        assert_eq!((solution.result(), solution.length()), (Some(result), length));
        solution.moves().iter().for_each(|text| end.apply(text).unwrap());
        assert_eq!(end.status(), result);
        results.push(result);
    }
    assert!([Status::Won, Status::Lost, Status::Drawn].iter().all(|it| results.contains(it)));
}

#[test]
fn players_can_have_their_own_actions_and_move_again() {
    let result = |sections: String, count: usize| {
        let board = sticks(&sections).unwrap().board(&"1".repeat(count)).unwrap();
        board.solve(&Options::new()).unwrap().result().unwrap()
    };
    let fair = || format!(r#"actions: {{"take": {}}}, {LAST_WINS}"#, taking(3, ""));
    for count in 1..10 {
        assert_eq!(result(fair(), count) == Status::Lost, count % 4 == 0, "{count}");
    }
    let (small, large) = (taking(1, r#"by: "north","#), taking(2, r#"by: "south","#));
    let unfair = || format!(r#"actions: {{"one": {small}, "two": {large}}}, {LAST_WINS}"#);
    assert_eq!([1, 2, 5].map(|it| result(unfair(), it)), [Status::Won, Status::Lost, Status::Lost]);
    let again = r#"turn: [Set(name: "again", to: "count(stick) == 3")]"#;
    assert_eq!(result(format!("{}, {again}", fair()), 4), Status::Won);
}

#[test]
fn a_score_gets_its_minimax_value_and_with_rolls_its_mean() {
    let rules = |roll: &str, gain: &str| {
        let sections = format!(
            r#"actions: {{"take": (each: {{"end": Among({{"first": "0", "last": "1"}})}}, steps: [{roll}
                Let(name: "place", be: "if(end == 0, min(col, where: stick), max(col, where: stick))"),
                Let(name: "size", be: "sum(stick.size, where: col == place)"),
                Set(name: "lead", to: "lead + if(mover == north, 1, -1) * {gain}"),
                Remove(who: "stick", at: "col == place")])}},
            goal: (draw: "none(stick)", score: Max("lead"))"#
        );
        sticks(&sections).unwrap().board("3912").unwrap().solve(&Options::new()).unwrap()
    };
    // To take the 3 first would lay the 9 bare.
    let sure = rules("", "size");
    assert_eq!((sure.score(), sure.best_move()), (Some(7), Some("last")));
    let rolled = rules(r#"Roll(name: "times", among: {"0..1": 1}),"#, "size * times");
    assert_eq!((rolled.expected(), rolled.best_move()), (Some(3.5), Some("last")));
}

#[test]
fn endless_play_and_a_bound_on_moves_are_draws() {
    let folder = gallery();
    let answers = |flags: &str| folder.run(&format!("solve chase.ron --answer {flags}"), "").stdout;
    assert_eq!(answers(""), "win 15\ndraw\nwin 23\n");
    assert_eq!(answers("--max-moves 15 --engine reference"), "win 15\ndraw\ndraw\n");
}

#[test]
fn a_search_that_is_cut_short_proves_nothing_and_guesses_well() {
    let board = ".......\n.......\n.......\n.......\nx......\nxooo.x.";
    let board = example("connect-four").board(board).unwrap();
    let stopped = board.solve(&Options::new().max_states(500)).unwrap();
    assert_eq!((stopped.result(), stopped.best_move()), (None, None));
    assert_eq!(stopped.best_found().unwrap().best_move(), Some("4"));
}

#[test]
fn the_graph_of_tic_tac_toe_has_the_published_figures() {
    let report = gallery().run("graph tic-tac-toe.ron --level 1 --json", "").exits(0).json();
    let figures = ["states", "wins", "losses", "value"].map(|key| report[0][key].clone());
    assert_eq!(figures, [json!(5478), json!(626), json!(316), json!(0.5)]);
}

#[test]
fn an_opponent_that_plays_best_is_never_beaten() {
    let board = example("tic-tac-toe").board("...\n...\n...").unwrap();
    let environment = Environment::new(vec![board], None, &Options::new().threads(1)).unwrap();
    let wins = [false, true].map(|faces_best_play| {
        let mut episode = environment.episode(0).unwrap();
        episode.face_best_play(faces_best_play);
        let is_won = |_: &u32| {
            episode.restart(0).unwrap();
            while !episode.is_over() {
                episode.step(episode.legal_actions()[0]).unwrap();
            }
            episode.status() == Status::Won
        };
        (0..12).filter(is_won).count()
    });
    assert!(wins[0] > 3 && wins[1] == 0, "{wins:?}");
}

#[test]
fn what_two_players_cannot_have_is_a_mistake() {
    for (sections, cause) in [
        (r#"turn: [Remove(who: "stick")]"#, "players need `actions`"),
        (r#"actions: {"rest": (steps: [Pay("1")])}"#, "has no `Pay`"),
        (r#"actions: {"rest": (by: "soth")}"#, "unknown player `soth`"),
    ] {
        let report = sticks(sections).unwrap_err().report(false);
        assert!(report.contains(cause), "{report}");
    }
}

#[test]
fn a_player_with_no_move_loses_or_wins_as_the_goal_says() {
    for (stuck, losing) in [("Loses", 0), ("Wins", 1)] {
        let rules = format!(r#"actions: {{"take": {}}}, goal: (stuck: {stuck})"#, taking(3, ""));
        for count in 0..10 {
            let board = sticks(&rules).unwrap().board(&("1".repeat(count) + ".")).unwrap();
            let result = if count % 4 == losing { Status::Lost } else { Status::Won };
            let (solution, mut end) =
                (board.solve(&Options::new()).unwrap(), board.start().unwrap());
            solution.moves().iter().for_each(|text| end.apply(text).unwrap());
            assert_eq!((solution.result(), end.status()), (Some(result), result), "{count}");
            let graph = board.graph(&Options::new()).unwrap();
            assert_eq!(graph.to_end(0), solution.length(), "{count}");
        }
    }
}

#[test]
fn mine_in_the_goal_draws_a_warning() {
    let text = project_file("docs/examples/tic-tac-toe.ron").replace("line(x)", "line(mine)");
    let warnings = Rules::parse("it.ron", &text).unwrap().warnings().to_vec();
    assert!(warnings[0].to_string().contains("whoever is to move next"), "{warnings:?}");
}
