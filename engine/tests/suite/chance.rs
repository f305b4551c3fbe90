//! Rolls: seeds, forced rolls, exact values, and the means of many runs.

use gridwright::{
    Environment, ErrorKind, Options, Position, Replay, Rules, Scenario, Script, Status,
};
use serde_json::{Value, json};

use crate::support::{Folder, project_file};

/// A folder with the gallery's games that have rolls or two players.
pub fn gallery() -> Folder {
    let folder = Folder::with(&[]);
    for game in ["frozen-lake", "dice-2048", "wild-archers", "forest-fire", "tic-tac-toe", "chase"]
    {
        for file in [format!("{game}.ron"), format!("{game}.scenario.ron")] {
            let text = project_file(&format!("docs/examples/{file}"));
            std::fs::write(folder.path(&file), text).unwrap();
        }
    }
    folder
}

fn first_json(folder: &Folder, line: &str) -> Value {
    folder.run(&format!("{line} --json"), "").exits(0).json().remove(0)
}

fn dice(sections: &str) -> gridwright::Result<Rules> {
    let head = r#"format: 1, name: "dice", counters: {"total": (max: 99)}, entities: {"coin": ()},
        board: (legend: {".": "", "o": "coin"})"#;
    Rules::parse("dice.ron", &format!("Rules({head}, {sections})"))
}

const THROW: &str = r#"Roll(name: "die", among: {"1..6": 1}), Set(name: "total", to: "die")"#;

#[test]
fn the_manual_prints_what_it_shows() {
    let (page, folder) = (project_file("docs/chance.md"), gallery());
    let blocks = page.split("```").filter_map(|it| it.strip_prefix("console"));
    let examples = Vec::from_iter(blocks.flat_map(|it| it.split("\n$ ").skip(1)));
    assert_eq!(examples.len(), 4);
    examples.into_iter().for_each(|example| crate::tutorial::run(&folder, example));
}

#[test]
fn a_seed_gives_one_game_on_every_engine_and_any_number_of_threads() {
    let folder = gallery();
    for game in [
        "forest-fire.ron --level 2 --turns 30",
        "dice-2048.ron --level 3 --random",
        "wild-archers.ron --level 2",
        "frozen-lake.ron --level 3 --random --runs 700",
        "forest-fire.ron --level 1 --turns 9 --runs 300",
    ] {
        let end = |flags: &str| first_json(&folder, &format!("run {game} {flags}"));
        let expected = end("--seed 7 --engine reference --threads 1");
        assert_eq!(end("--seed 7 --engine compiled --threads 1"), expected, "{game}");
        assert_eq!(end("--seed 7 --threads 3"), expected, "{game}");
        assert!((8..16).any(|seed| end(&format!("--seed {seed}")) != expected), "{game}");
    }
}

#[test]
fn undo_does_not_roll_again() {
    let rules = dice(&format!(r#"actions: {{"throw": (steps: [{THROW}])}}"#)).unwrap();
    let mut play = rules.board(".").unwrap().with_seed(3).play().unwrap();
    let mut throws = std::collections::BTreeSet::new();
    for _ in 0..40 {
        play.enter("throw").unwrap();
        let seen = play.position().clone();
        assert!(play.undo().unwrap());
        play.enter("throw").unwrap();
        assert!(*play.position() == seen);
        throws.insert(seen.counters()[0].1);
    }
    assert_eq!(Vec::from_iter(throws), [1, 2, 3, 4, 5, 6]);
}

#[test]
fn the_moves_of_a_game_repeat_it_under_any_seed() {
    let rules = Rules::parse("it.ron", &project_file("docs/examples/dice-2048.ron")).unwrap();
    let board = rules.board("2 0 0\n0 0 0\n0 0 2").unwrap();
    let seeded = board.clone().with_seed(5);
    let mut position = seeded.start().unwrap();
    while let Some(first) = position.legal_moves().unwrap().first() {
        position.apply(first).unwrap();
    }
    assert_eq!(position.status(), Status::Lost);
    let again = |moves: &[String]| -> Position {
        let script = Script { moves: Some(&moves.join("; ")), ..Script::default() };
        Replay::new(&board, script, &Options::new()).unwrap().finish().unwrap()
    };
    assert!(position.moves().len() > 10);
    assert_eq!(again(position.moves()).rows(), position.rows());
}

#[test]
fn a_roll_that_cannot_fall_so_is_refused() {
    let folder = gallery();
    for (moves, cause) in [("down way=up", "way"), ("down wya=left", "wya")] {
        folder
            .run(&format!("run frozen-lake.ron --moves \"{moves}\""), "")
            .exits(1)
            .complains(cause);
    }
}

#[test]
fn sampled_means_agree_with_the_exact_values() {
    let folder = gallery();
    for (game, exact, sampled) in [
        ("frozen-lake.ron --level 2", "chance", "won"),
        ("frozen-lake.ron --level 1 --max-moves 10", "chance", "won"),
        ("dice-2048.ron --level 1", "chance", "won"),
        ("wild-archers.ron --level 2", "expected", "score"),
    ] {
        let exact = first_json(&folder, &format!("solve {game}"))[exact].as_f64().unwrap();
        let sample = first_json(&folder, &format!("run {game} --runs 20000 --seed 1"));
        let [mean, high] = ["mean", "high"].map(|key| sample[sampled][key].as_f64().unwrap());
        // Twice the interval is four standard errors.
        assert!((mean - exact).abs() < 2.0 * (high - mean), "{game}: {mean} for {exact}");
        assert!(high - mean < 0.05 * exact, "{game}: up to {high}");
    }
}

#[test]
fn values_match_those_worked_out_by_hand() {
    let solve = |sections: &str| {
        let solution = dice(sections).unwrap().board("oo").unwrap().solve(&Options::new()).unwrap();
        assert!(solution.error_bound().unwrap() < 1e-6, "{sections}");
        (solution.chance(), solution.expected())
    };
    let is_near = |value: Option<f64>, exact: f64| (value.unwrap() - exact).abs() < 1e-6;
    // With three throws of a die, of which the last counts, the best play makes 14 / 3.
    let stopping = format!(
        r#"actions: {{"throw": (steps: [{THROW}]), "stop": (steps: [Remove(who: "coin")])}},
        goal: (win: "none(coin)", score: Max("total"), moves: 4)"#
    );
    assert!(is_near(solve(&stopping).1, 14.0 / 3.0));
    // Two coins are tossed until both have shown heads, which takes 8 / 3 tosses.
    let tossing = |pay: &str, bound: &str| {
        format!(
            r#"actions: {{"toss": (steps: [{pay} Remove(who: "coin", at: "chance(1, 2)")]), "wait": ()}},
            goal: (win: "none(coin)", {bound})"#
        )
    };
    assert!(is_near(solve(&tossing(r#"Pay("1"),"#, "")).1, 8.0 / 3.0));
    assert!(is_near(solve(&tossing("", "moves: 2")).0, 9.0 / 16.0));
    assert!(is_near(solve(&tossing("", "")).0, 1.0));
}

#[test]
fn too_many_outcomes_point_to_runs() {
    let rules = r#"Rules(format: 1, name: "rain", entities: {"coin": ()},
        board: (legend: {".": "", "o": "coin"}), turn: [Remove(who: "coin", at: "chance(1, 2)")],
        goal: (win: "none(coin)"))"#;
    let (folder, board) = (Folder::with(&[("rain.ron", rules)]), "o".repeat(40));
    folder.run("solve - --rules rain.ron", &board).exits(1).complains("65,536").complains("--runs");
    let sample = folder.run("run - --rules rain.ron --runs 50 --json", &board).exits(0).json();
    assert_eq!(sample[0]["won"]["mean"], 1.0);
}

#[test]
fn a_move_cannot_be_taken_back_after_its_roll() {
    let steps = format!(r#"{THROW}, Require(that: "die == 6")"#);
    let rules = format!(r#"actions: {{"throw": (steps: [{steps}])}}, goal: (win: "total == 6")"#);
    let failure = dice(&rules).unwrap().board(".").unwrap().solve(&Options::new()).unwrap_err();
    assert_eq!(failure.kind(), ErrorKind::Fault);
}

#[test]
fn rolls_in_the_wrong_place_are_mistakes() {
    for (sections, cause) in [
        (r#"goal: (win: "chance(1, 2)")"#, "only `setup`, `actions` and `turn` can roll"),
        (r#"turn: [Roll(name: "it")]"#, "among values or among cells"),
        (r#"turn: [Roll(name: "it", among: {"1": 1, "up": 1})]"#, "direction"),
        (&format!(r#"setup: [{THROW}, Place(who: "coin")]"#), "only after its last `Place`"),
        (&format!(r#"turn: [{THROW}], goal: (win: "true", estimate: "0")"#), "no `estimate`"),
    ] {
        let report = dice(sections).unwrap_err().report(false);
        assert!(report.contains(cause), "{report}");
    }
}

#[test]
fn what_takes_every_move_to_be_the_players_own_declines() {
    let folder = gallery();
    for (game, other) in [("frozen-lake", "chance"), ("tic-tac-toe", "opponent")] {
        for job in ["audit", "generate", "solve --any", "solve --all 2"] {
            let output = folder.run(&format!("{job} {game}.ron"), "").exits(1).complains(other);
            assert_eq!(output.stderr.matches("error").count(), 1, "{job}: {}", output.stderr);
        }
        for engine in ["symbolic", "sat"] {
            folder.run(&format!("solve {game}.ron --engine {engine}"), "").exits(1);
        }
    }
}

#[test]
fn each_worth_in_a_graph_is_the_mean_of_its_outcomes() {
    let graph = gallery().run("graph frozen-lake.ron --level 2 -o - --format json", "").exits(0);
    let graph: Value = serde_json::from_str(&graph.stdout).unwrap();
    let number = |it: &Value| it.as_f64().unwrap();
    let value = |id: &Value| number(&graph["nodes"][number(id) as usize]["value"]);
    let edges = graph["edges"].as_array().unwrap();
    assert!((value(&json!(0)) - 37.0 / 47.0).abs() < 1e-6);
    for outcomes in edges.chunk_by(|a, b| a["source"] == b["source"] && a["move"] == b["move"]) {
        let mean: f64 =
            outcomes.iter().map(|it| number(&it["chance"]) * value(&it["target"])).sum();
        let (first, best) = (&outcomes[0], value(&outcomes[0]["source"]));
        assert!((number(&first["worth"]) - mean).abs() < 1e-6 && mean < best + 1e-6, "{first}");
        assert!(first["best"] == false || mean > best - 1e-6, "{first}");
    }
}

#[test]
fn an_agent_that_follows_the_truth_wins_as_often_as_it_says() {
    let scenario = Scenario::open(gallery().path("frozen-lake.scenario.ron")).unwrap();
    let board = scenario.boards().unwrap().remove(1).unwrap();
    let options = Options::new().threads(1);
    let environment = Environment::new(vec![board], None, &options).unwrap();
    let mut episode = environment.episode(0).unwrap();
    let chance = episode.truth(&options).unwrap().value().unwrap();
    let mut is_won = |seed| {
        episode.reseed(seed);
        episode.restart(0).unwrap();
        while !episode.is_over() {
            episode.step(episode.truth(&options).unwrap().best_actions()[0]).unwrap();
        }
        episode.status() == Status::Won
    };
    let share = (0..2000).filter(|&seed| is_won(seed)).count() as f64 / 2000.0;
    assert!((share - chance).abs() < 0.035, "{share} for {chance}");
}

#[test]
fn a_loss_is_never_a_good_score() {
    let rules = |way_out: &str| {
        format!(
            r#"actions: {{"quit": (steps: [Set(name: "total", to: 1)]),
                "try": (steps: [Roll(name: "die", among: {{{way_out}: 1}}), Set(name: "total", to: "die")])}},
            goal: (win: "total > 1", lose: "total == 1", score: Min("total"))"#
        )
    };
    let solve = |way_out| dice(&rules(way_out)).unwrap().board(".").unwrap().solve(&Options::new());
    let (sure, risky) = (solve(r#""2..6""#).unwrap(), solve(r#""1..4""#).unwrap());
    assert_eq!((sure.expected(), sure.best_move()), (Some(4.0), Some("try")));
    assert_eq!((risky.expected(), risky.chance()), (None, Some(0.75)));
}
