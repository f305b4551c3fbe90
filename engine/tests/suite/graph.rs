//! `graph`: its analyses against brute force, its report, and its exports.

use gridwright::{Options, Rules};
use serde_json::{Value, json};

use crate::support::{Folder, gridwright, project_file};

/// Any graph as a game: each place has two exits in `next`, and `ends` is 1 to win and 2 to lose.
const MAZE: &str = r##"Rules(
    format: 1,
    name: "maze",
    params: {"next": [0, 0], "ends": [0]},
    counters: {"place": (max: 99)},
    entities: {"wall": (color: "gray")},
    board: (legend: {"#": "wall"}),
    actions: {"go": (each: {"exit": Range(0, 1)}, steps: [
        Set(name: "place", to: "next[2 * place + exit]"),
    ])},
    goal: (win: "ends[place] == 1", lose: "ends[place] == 2"),
)"##;

const CORRIDOR: &str = "#######\n#@ $ .#\n#######\n";

struct Maze {
    next: Vec<usize>,
    ends: Vec<usize>,
}

impl Maze {
    /// The JSON report, and the exported nodes.
    fn graph(&self, flags: &str) -> (Value, Vec<Value>) {
        let folder = Folder::with(&[("maze.ron", MAZE)]);
        let tables = format!("--set \"next={:?}\" --set \"ends={:?}\"", self.next, self.ends);
        let line = format!("graph - --rules maze.ron --json -o g.json {tables} {flags}");
        let report = folder.run(&line, "#").json().remove(0);
        let export: Value =
            serde_json::from_slice(&std::fs::read(folder.path("g.json")).unwrap()).unwrap();
        assert_eq!(report["edges"], export["edges"].as_array().unwrap().len());
        (report, export["nodes"].as_array().unwrap().clone())
    }

    fn exits(&self, place: usize) -> Vec<usize> {
        let exits = self.next[2 * place..][..2].iter().copied();
        exits.filter(|&to| to != place && self.ends[place] == 0).collect()
    }

    /// For each length up to the number of places, how many walks from `from` end at each place.
    fn walks(&self, from: usize, avoiding: Option<usize>) -> Vec<Vec<u64>> {
        let first = (0..self.ends.len()).map(|place| u64::from(place == from)).collect();
        let longer = |counts: &Vec<u64>| {
            let mut next = vec![0; counts.len()];
            for place in (0..counts.len()).filter(|&place| Some(place) != avoiding) {
                self.exits(place).into_iter().for_each(|to| next[to] += counts[place]);
            }
            Some(next)
        };
        std::iter::successors(Some(first), longer).take(self.ends.len()).collect()
    }

    fn distance(&self, from: usize, to: usize) -> Option<usize> {
        self.walks(from, None).iter().position(|counts| counts[to] > 0)
    }

    /// The length and the number of the shortest wins.
    fn wins(&self, from: usize, avoiding: Option<usize>) -> Option<(usize, u64)> {
        let won = |counts: Vec<u64>| {
            counts.iter().zip(&self.ends).filter(|it| *it.1 == 1).map(|it| it.0).sum::<u64>()
        };
        self.walks(from, avoiding).into_iter().map(won).enumerate().find(|it| it.1 > 0)
    }
}

fn place(node: &Value) -> usize {
    node["counters"]["place"].as_u64().unwrap() as usize
}

#[track_caller]
fn assert_holds(report: &Value, expected: Value) {
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&report[key], value, "`{key}` of {report}");
    }
}

#[test]
fn a_diamond_with_a_bridge_and_a_trap() {
    // 0 forks to 1 and 2, which meet at 3. 1 also leads back, and 2 to the loss 5.
    // Both exits of 3 lead to the win 4.
    let maze =
        Maze { next: vec![1, 2, 0, 3, 3, 5, 4, 4, 4, 4, 5, 5], ends: vec![0, 0, 0, 0, 1, 2] };
    let expected = json!({
        "states": 6, "edges": 8, "wins": 1, "losses": 1, "dead": 1, "moves": 3,
        "shortest_solutions": "4", "irreversible": 6, "bottlenecks": [3], "hardest_moves": 3,
        "hardest_board": "#\n", "depths": [1, 2, 2, 1], "complete": true,
    });
    assert_holds(&maze.graph("").0, expected);
}

#[test]
fn the_analyses_agree_with_brute_force_and_a_cut_claims_no_more() {
    let (mut random, mut bottlenecks_met) = (fastrand::Rng::with_seed(6), 0);
    for round in 0..60 {
        let size = random.usize(4..16);
        let near = |exit: usize| random.usize((exit / 2).saturating_sub(2)..size.min(exit / 2 + 5));
        let next = (0..2 * size).map(near).collect();
        let end = |place| if 2 * place > size { random.usize(..7).saturating_sub(4) } else { 0 };
        let maze = Maze { next, ends: (0..size).map(end).collect() };
        let (report, nodes) = maze.graph("--engine reference");
        let places: Vec<_> = (0..size).filter(|&it| maze.distance(0, it).is_some()).collect();
        let to_win = |place| maze.wins(place, None).map(|it| it.0);
        let edges: Vec<_> = places
            .iter()
            .flat_map(|&from| maze.exits(from).into_iter().map(move |to| (from, to)))
            .collect();
        let is_bottleneck =
            |place: usize| place != 0 && to_win(0).is_some() && maze.wins(0, Some(place)).is_none();
        let bottlenecks: Vec<_> =
            nodes.iter().filter(|it| is_bottleneck(place(it))).map(|it| &it["id"]).collect();
        bottlenecks_met += bottlenecks.len();
        let expected = json!({
            "states": places.len(),
            "edges": edges.len(),
            "dead": places.iter().filter(|&&it| to_win(it).is_none()).count(),
            "moves": to_win(0),
            "shortest_solutions": maze.wins(0, None).map_or(0, |it| it.1).to_string(),
            "irreversible": edges.iter().filter(|it| maze.distance(it.1, it.0).is_none()).count(),
            "bottlenecks": to_win(0).map(|_| bottlenecks),
            "hardest_moves": places.iter().filter_map(|&it| to_win(it)).max(),
        });
        assert_holds(&report, expected);
        for node in &nodes {
            let (depth, to_win) = (maze.distance(0, place(node)), to_win(place(node)));
            assert_holds(node, json!({"depth": depth, "to_win": to_win}));
        }
        let limit = ["--max-moves", "--max-states"][round % 2];
        let (cut, nodes) = maze.graph(&format!("{limit} {}", random.usize(..size)));
        for node in nodes.iter().filter(|node| node["dead"] == true) {
            assert_eq!(to_win(place(node)), None, "{cut}");
        }
        for id in cut["bottlenecks"].as_array().into_iter().flatten() {
            assert!(is_bottleneck(place(&nodes[id.as_u64().unwrap() as usize])), "{cut}");
        }
    }
    assert!(bottlenecks_met > 10);
}

#[test]
fn every_distance_of_a_cut_graph_is_that_of_the_whole() {
    let paying = MAZE.replace("steps: [", r#"steps: [Pay("place * (exit + 1) % 4"),"#);
    let scoring = MAZE.replace("goal: (", r#"goal: (score: Max("place"), "#);
    let mut random = fastrand::Rng::with_seed(7);
    for text in [MAZE, &paying, &scoring] {
        let mut rules = Rules::parse("maze.ron", text).unwrap();
        let (mut given, mut withheld) = (0, 0);
        for _ in 0..40 {
            rules.set_param("next", &[0; 40].map(|_| random.i64(0..20))).unwrap();
            let ends = Vec::from_iter((0..20).map(|place| i64::from(place > 16)));
            rules.set_param("ends", &ends).unwrap();
            let board = rules.board("#").unwrap();
            let options = Options::new().threads(1).engine(gridwright::Engine::Reference);
            let export = |graph: &gridwright::Graph| {
                let mut bytes = Vec::new();
                graph.export(gridwright::GraphFormat::Json, &mut bytes).unwrap();
                serde_json::from_slice::<Value>(&bytes).unwrap()["nodes"].take()
            };
            let whole = board.graph(&options).unwrap();
            let whole_nodes = export(&whole);
            let by_states = (1..20).map(|most| options.clone().max_states(most));
            for options in by_states.chain((0..6).map(|it| options.clone().max_moves(Some(it)))) {
                let cut = board.graph(&options).unwrap();
                for (node, state) in export(&cut).as_array().unwrap().iter().zip(0..) {
                    let own = &whole_nodes[state as usize];
                    assert_eq!(place(node), place(own));
                    assert_eq!(node["to_win"], json!(cut.to_win(state)));
                    assert_eq!(cut.node(state).unwrap().to_win(), cut.to_win(state));
                    if node["to_win"].is_null() {
                        assert!(node["to_pay"].is_null());
                        withheld += usize::from(!own["to_win"].is_null());
                    } else {
                        assert_eq!(
                            [&node["to_win"], &node["to_pay"]],
                            [&own["to_win"], &own["to_pay"]]
                        );
                        given += usize::from(!cut.is_complete() && node["to_win"] != 0);
                    }
                }
                let best = |it: &gridwright::Graph| (it.solution_length(), it.solution_cost());
                assert!([best(&whole), (None, None)].contains(&best(&cut)));
                assert!(
                    [whole.shortest_solutions(), "0".into()].contains(&cut.shortest_solutions())
                );
                if text == MAZE && cut.win_count() > 0 {
                    assert_eq!(best(&cut), best(&whole));
                }
            }
        }
        assert!(withheld > 100 && (given > 100 || text == scoring), "{given} {withheld}");
    }
}

#[test]
fn a_cut_report_calls_no_solution_best_that_could_be_bettered() {
    // The win next door costs 9, and the way round costs 2.
    let rules = MAZE.replace("steps: [", r#"steps: [Pay("if(place + exit == 0, 9, 1)"),"#);
    let folder = Folder::with(&[("maze.ron", &rules)]);
    let line = "graph - --rules maze.ron --set next=1,2,1,1,1,2 --set ends=0,1,0";
    let report = |flags: &str| folder.run(&format!("{line} {flags}"), "#").exits(0);
    let unknown = json!({"moves": null, "cost": null, "shortest_solutions": null});
    assert_holds(&report("--json --max-moves 1").json()[0], unknown);
    assert!(report("--max-moves 1").stdout.contains("best so far         cost 9 in 1 move;"));
    assert_holds(&report("--json").json()[0], json!({"moves": 2, "cost": 2}));
}

#[test]
fn a_graph_may_be_a_million_moves_deep() {
    let rules = r##"Rules(
        format: 1, name: "clock", counters: {"time": (max: 1_000_000)},
        entities: {"wall": (color: "gray")}, board: (legend: {"#": "wall"}),
        turn: [Set(name: "time", to: "time + 1")], goal: (win: "time == 1000000"),
    )"##;
    let report =
        Folder::with(&[("clock.ron", rules)]).run("graph - --rules clock.ron", "#").exits(0);
    for fact in ["1,000,001 states", "1,000,000 (100%)", "1, of 1,000,000 turns", "999,999, at"] {
        assert!(report.stdout.contains(fact), "no `{fact}` in:\n{}", report.stdout);
    }
}

#[test]
fn shortest_solutions_are_counted_past_64_bits() {
    // The player crosses the room by any 35 steps right and 35 down, and pushes once.
    let wall = "#".repeat(40) + "\n";
    let row = |first: char, last: &str| format!("#{first}{}{last}#\n", " ".repeat(35));
    let room = [wall.clone(), row('@', "##"), row(' ', "##").repeat(34), row(' ', "$."), wall];
    let board = Rules::shipped("sokoban").unwrap().board(&room.concat()).unwrap();
    let graph = board.graph(&Options::new()).unwrap();
    assert_eq!(graph.shortest_solutions(), "112186277816662845432");
}

#[test]
fn every_edge_is_a_legal_move_on_its_nodes_board() {
    // With two steps to a move, several walks reach one state.
    let mut rules = Rules::shipped("klotski").unwrap();
    rules.set_param("steps", &[2]).unwrap();
    let graph = rules.board("AAB.\nAAC.\n.D..").unwrap().graph(&Options::new()).unwrap();
    let network = graph.to_petgraph_0_8();
    assert_eq!(network.edge_count(), graph.edge_count());
    for node in network.node_indices().step_by(7) {
        let position = rules.board(&network[node].rows().join("\n")).unwrap().start().unwrap();
        let mut moves: Vec<_> = network.edges(node).map(|edge| edge.weight().clone()).collect();
        moves.reverse();
        assert_eq!(moves, position.legal_moves().unwrap());
    }
}

#[test]
fn the_hardest_start_is_a_board_that_takes_as_long_as_is_said() {
    for (game, board) in [
        ("marble-escape", "5 6\n######\n#R..B#\n#.#..#\n#..O.#\n######"),
        ("castle-defense", "2 4 1\n1 0 0 1\n0 1 0 0"),
        ("sliding-tiles", "1 2 3\n4 0 5"),
        ("sokoban", CORRIDOR),
    ] {
        let run = |command: &str, board| {
            gridwright(&format!("{command} - --rules {game} --max-moves none"), board).exits(0)
        };
        let report = run("graph --json", board).json().remove(0);
        let hardest = report["hardest_board"].as_str().expect(game);
        assert!(run("graph", board).stdout.ends_with(hardest), "{game}");
        assert_eq!(run("solve --json", hardest).json()[0]["moves"], report["hardest_moves"]);
    }
    let detour = Maze { next: vec![1, 2, 1, 1, 0, 0], ends: vec![0, 1, 0] };
    assert_holds(&detour.graph("").0, json!({"hardest_moves": 2, "hardest_board": null}));
}

#[test]
fn with_a_score_only_the_best_states_win() {
    // An archer must stand under the enemy, and three of the four setups have one there.
    let output = gridwright("graph - --rules castle-defense --json", "1 4 1\n1 0 0 0");
    let expected = json!({
        "depths": [4, 4], "wins": 3, "dead": 2, "score": 1, "moves": 1, "shortest_solutions": "3",
    });
    assert_holds(&output.json()[0], expected);
}

#[test]
fn without_a_goal_nothing_is_dead() {
    let output = gridwright("graph - --rules life --json", "...\nOOO\n...");
    assert_holds(
        &output.json()[0],
        json!({"states": 2, "edges": 2, "dead": null, "irreversible": 0}),
    );
}

#[test]
fn past_the_goal_a_win_has_moves() {
    let edges = |flag| {
        gridwright(&format!("graph - --rules lights-out --json {flag}"), "1").json()[0]["edges"]
            .clone()
    };
    assert_eq!((edges(""), edges("--past-goal")), (json!(1), json!(2)));
}

#[test]
fn a_cut_graph_says_so_in_every_form() {
    let cut = |flags: &str| {
        gridwright(&format!("graph - --rules sokoban --max-states 2 {flags}"), CORRIDOR).exits(3)
    };
    let expected = json!({"complete": false, "dead": 0, "irreversible": null, "moves": null});
    assert_holds(&cut("--json").json()[0], expected);
    for (flags, mark) in [
        ("", "cut short by the limit on states"),
        ("", "none so far"),
        ("-o - --format dot", "(cut short)"),
        ("-o - --format graphml", r#"<data key="complete">false<"#),
        ("-o - --format json", r#""complete":false"#),
    ] {
        assert!(cut(flags).stdout.contains(mark), "{flags}");
    }
}

#[test]
fn titles_and_names_stay_text() {
    const HOSTILE: &str = "</script>\"&lt;\\N\n\u{1b}[2J";
    let name = serde_json::to_string(HOSTILE).unwrap().replace("\\u001b", "\\u{1b}");
    let rules = project_file("rules/sokoban.ron").replace("\"sokoban\"", &name);
    let folder = Folder::with(&[("rules.ron", &rules)]);
    let export = |format: &str, title: &str| {
        let line = format!("graph - --rules rules.ron -o - --format {format}");
        folder.run(&line, &format!("{title}{CORRIDOR}")).exits(0).stdout
    };
    assert!(export("dot", "").contains(r#"label="</script>\"&amp;lt;\\N\n␛[2J""#));
    assert!(export("graphml", "").contains(">&lt;/script&gt;\"&amp;lt;\\N&#10;\u{fffd}[2J<"));
    let json: Value = serde_json::from_str(&export("json", "")).unwrap();
    assert_eq!(json["graph"]["title"], HOSTILE);
    let title = "; </script><b>\"&\u{1b}[2J\n";
    assert!(export("dot", title).contains(r#"</script><b>\"&amp;␛[2J""#));
    let report = folder.run("graph - --rules rules.ron", &format!("{title}{CORRIDOR}")).stdout;
    assert!(report.contains("</script><b>\"&␛[2J"), "{report}");
}

#[test]
fn a_wrong_output_is_refused_before_any_board_is_read() {
    let folder = Folder::with(&[("levels.json", "no board")]);
    for (flags, complaint) in [
        ("-o graph.png", ".graphml"),
        ("-o -", "--format"),
        ("--format dot", "--output"),
        ("-o - --format dot --json", "standard output"),
        ("-o levels.json", "both read and written"),
    ] {
        folder
            .run(&format!("graph levels.json --rules sokoban {flags}"), "")
            .exits(2)
            .complains(complaint);
    }
}

#[test]
#[cfg(unix)]
fn a_failed_write_leaves_the_old_file() {
    let folder = Folder::with(&[("old.dot", "old"), ("board.txt", "1 2 3\n4 0 5")]);
    let script =
        "trap '' XFSZ; ulimit -f 1; \"$0\" graph board.txt --rules sliding-tiles -o old.dot";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_gridwright")]).current_dir(folder.path(""));
    let output = shell.output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write old.dot"));
    assert_eq!(std::fs::read_to_string(folder.path("old.dot")).unwrap(), "old");
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 2);
}
