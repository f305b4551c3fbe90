//! Every figure of docs/measurements.md that needs no outside program. Each is a ratio of two whole
//! processes that run side by side. Arguments name the sections to run; by default, all.

mod boards;
mod connect_four;
mod large;
mod measure;
mod sokoban;

use std::time::{Duration, Instant};

use gridwright::{Options, Rules};
use measure::{Run, gridwright};

const SECTIONS: [(&str, fn()); 10] = [
    ("engines", engines),
    ("start", start),
    ("sokoban", sokoban::against_pathfinding),
    ("pruning", pruning),
    ("large", large::compare),
    ("generate", generate),
    ("own", own_games),
    ("scaling", scaling),
    ("graph", graph),
    ("opponent", connect_four::against_alpha_beta),
];

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|it| !it.starts_with("--")).collect();
    if let [mode, solver] = &arguments[..]
        && mode == "child"
    {
        return child(solver);
    }
    for (name, section) in SECTIONS {
        if arguments.is_empty() || arguments.iter().any(|it| it == name) {
            println!("\n## {name}\n");
            section();
        }
    }
}

/// Solves the board on standard input, in a process of its own so that its peak memory is known.
fn child(solver: &str) {
    let text = std::io::read_to_string(std::io::stdin()).expect("a board");
    let (moves, states) = match solver {
        "sokoban" => sokoban::with_rules(&text),
        "pathfinding" => (sokoban::with_pathfinding(&text), None),
        "connect-four" => (Some(connect_four::with_rules(&text)), None),
        _ => (Some(connect_four::with_alpha_beta(&text)), None),
    };
    let bytes = measure::peak_memory().unwrap_or(0);
    println!("{}", serde_json::json!({"moves": moves, "states": states, "bytes": bytes}));
}

fn ratio(a: &Run, b: &Run) -> String {
    format!("{:.2}", a.time.div_duration_f64(b.time))
}

fn millis(time: Duration) -> String {
    format!("{:.1} ms", time.as_secs_f64() * 1e3)
}

/// Each game on each engine.
fn engines() {
    println!(
        "| Game | Job | Reference | Compiled: times faster | Native: times faster |\n|---|---|--:|--:|--:|"
    );
    for (game, job, command, boards) in boards::workloads() {
        let on = |engine: &str| {
            gridwright(
                &format!("{command} - --rules {game} --engine {engine} --threads 1"),
                &boards,
            )
        };
        let reference = on("reference");
        let faster = |engine: &str| {
            let run = on(engine);
            assert_eq!(
                run.output.replace(engine, "reference"),
                reference.output,
                "{game}, {engine}"
            );
            format!("{:.1}", reference.time.div_duration_f64(run.time))
        };
        let native = if ["castle-defense", "marble-escape"].contains(&game) {
            faster("native")
        } else {
            String::new()
        };
        println!(
            "| {game} | {job} | {} | {} | {native} |",
            millis(reference.time),
            faster("compiled")
        );
    }
}

/// What compiling costs where there is next to nothing to search.
fn start() {
    println!("| Game | Reference | Compiled, over that |\n|---|--:|--:|");
    for (game, command, board) in boards::SMALL {
        let [reference, compiled] = ["reference", "compiled"].map(|engine| {
            gridwright(&format!("{command} - --rules {game} --engine {engine}"), board)
        });
        println!("| {game} | {} | {} |", millis(reference.time), ratio(&compiled, &reference));
    }
}

fn pruning() {
    const CORNERED: &str = "any(box and not goal and (look(wall, up) or look(wall, down)) and (look(wall, left) or look(wall, right)))";
    let folder = tempfile::tempdir().expect("a temporary folder");
    let rules = include_str!("../../../rules/sokoban.ron")
        .replace("goal: (", &format!("goal: (lose: \"{CORNERED}\", "));
    let path = folder.path().join("pruned.ron");
    std::fs::write(&path, rules).expect("a temporary file");
    let [plain, pruned] = ["sokoban".into(), path.display().to_string()].map(|rules| {
        gridwright(
            &format!("solve - --rules {rules} --json --threads 1 --engine compiled"),
            boards::SOKOBAN[0].1,
        )
    });
    assert_eq!(plain.number("moves"), pruned.number("moves"));
    let before = plain.number("states");
    let after = pruned.number("states");
    println!(
        "Sokoban with a `lose`: {after} states for {before}, and {} times faster",
        ratio(&plain, &pruned)
    );
}

/// Games as their authors write them, each at two sizes.
fn own_games() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let edited = folder.path().join("edited.ron");
    let marbles = include_str!("../../../rules/marble-escape.ron");
    std::fs::write(&edited, marbles.replace("none(red)", "none(red) and none(hole and wall)"))
        .expect("a temporary file");
    let judge =
        |name: &str| format!("{}/docs/examples/judge/{name}.ron", env!("CARGO_MANIFEST_DIR"));
    let mazes =
        |wall, floor, first| [316, 1000].map(|side| boards::winding(side, wall, floor, first));
    let fire = concat!(env!("CARGO_MANIFEST_DIR"), "/engine/benches/ratios/fire.ron");
    let chases = [316, 1000].map(boards::chase);
    let jobs = [
        ("One hero in a winding maze, with a fire behind", fire.into(), chases),
        ("One hero in a winding maze", judge("2206"), mazes("1", "0", "0")),
        ("Ripening along that maze, turn by turn", judge("7576"), mazes("-1 ", "0 ", "1 ")),
        (
            "Boards of an edited marble game",
            edited.display().to_string(),
            [2000, 20_000].map(|count| boards::marbles(count, 10)),
        ),
    ];
    println!(
        "| Job | Time | States a second | Times as long as a tenth of the job |\n|---|--:|--:|--:|"
    );
    for (job, rules, boards) in jobs {
        let solve =
            |form, board| gridwright(&format!("solve - --rules {rules} {form} --threads 1"), board);
        let [small, large] = boards.each_ref().map(|board| solve("--answer", board));
        let states = solve("--json", &boards[1]).number("states") as f64 / large.time.as_secs_f64();
        println!(
            "| {job} | {} | {:.1} million | {} |",
            millis(large.time),
            states / 1e6,
            ratio(&large, &small)
        );
    }
}

/// On two threads, in this process.
fn generate() {
    let example = |name: &str| format!("{}/docs/examples/{name}.ron", env!("CARGO_MANIFEST_DIR"));
    let room = "########\n#      #\n# $$$  #\n#   @  #\n#      #\n#  ... #\n#      #\n########";
    let lot = "BBoCoo\noooCoD\nAAoEoD\nFooEoD\nFGGGoo\noooooo";
    let jobs = [
        (
            "Sokoban, 6 by 6 inside: ten of 100 moves or more",
            "sokoban".into(),
            room,
            "wall box=3 goal=3 player",
            10,
            100,
        ),
        ("Rush Hour: three of 35 or more", "rush-hour".into(), lot, "red car", 3, 35),
        (
            "Theseus, 3 by 5: ten of 15 or more",
            example("theseus"),
            boards::LABYRINTH,
            "theseus=1 minotaur=1 exit=1",
            10,
            15,
        ),
    ];
    println!("| Request | Time | Boards tried a second |\n|---|--:|--:|");
    for (request, rules, template, vary, count, length) in jobs {
        let rules =
            if rules.ends_with(".ron") { Rules::open(rules) } else { Rules::shipped(&rules) };
        let template = rules.and_then(|it| it.board(template)).expect("a template");
        let generator = template.generator().vary(vary).count(count).length(length..=usize::MAX);
        let began = Instant::now();
        let levels = generator.run(&Options::new().threads(2)).expect("a sound request");
        assert_eq!(levels.shortfall(), None, "{request}");
        let seconds = began.elapsed().as_secs_f64();
        println!("| {request} | {seconds:.1} s | {:.0} |", levels.tried() as f64 / seconds);
    }
}

fn scaling() {
    let count = |states: u32, threads: u32| {
        gridwright(
            &format!(
                "count - --rules sliding-tiles --past-goal --json --max-states {states} --threads {threads}"
            ),
            boards::FIFTEEN,
        )
    };
    let million = count(1_000_000, 1);
    let ten_million = count(10_000_000, 1);
    println!(
        "Ten million states over one million: {} times the time",
        ratio(&ten_million, &million)
    );
    println!(
        "Ten million states on two threads: {} times faster",
        ratio(&ten_million, &count(10_000_000, 2))
    );
    let life = |side| gridwright("run - --rules life --turns 100 --json", &boards::soup(side));
    let (small, large) = (life(632), life(2000));
    println!(
        "Life on 2,000 by 2,000 over a tenth of that: {} times the time ({})",
        ratio(&large, &small),
        millis(large.time)
    );
    let maze = |side| {
        gridwright(
            "solve - --rules marble-escape --answer --engine compiled --threads 1",
            &boards::marbles(1, side),
        )
    };
    let (small, large) = (maze(316), maze(1000));
    println!(
        "A compiled marble maze of 1,000 by 1,000 over a tenth of that: {} times the time ({})",
        ratio(&large, &small),
        millis(large.time)
    );
    let file = |count| {
        gridwright(
            "solve - --rules marble-escape --answer --threads 1",
            &boards::marbles(count, 10),
        )
    };
    let few = file(100_000);
    let many = file(1_000_000);
    println!(
        "A file of a million boards over a tenth of that: {} times the time ({})",
        ratio(&many, &few),
        millis(many.time)
    );
}

fn graph() {
    let [count, graph] = ["count", "graph"].map(|command| {
        gridwright(&format!("{command} - --rules sliding-tiles"), "8 6 7\n2 5 4\n3 0 1")
    });
    println!(
        "The 8-puzzle's `graph` report over its `count`: {} times the time ({})",
        ratio(&graph, &count),
        millis(graph.time)
    );
}
