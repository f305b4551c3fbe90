//! `Pay`, through the commands that report it.

use serde_json::{Value, json};

use crate::support::{Folder, line_of, project_file};

/// The short way costs 10, and the long one 4.
const BOARD: &str = "@9E\n111";

fn terrain(edit: impl Fn(String) -> String) -> Folder {
    Folder::with(&[("it.ron", &edit(project_file("docs/examples/terrain.ron")))])
}

fn moves_and_cost(folder: &Folder, command: &str) -> Value {
    let result = &folder.run(&format!("{command} - --rules it.ron --json"), BOARD).json()[0];
    json!([result["moves"], result["cost"]])
}

#[test]
fn every_command_takes_the_cheapest_way() {
    let folder = terrain(|it| it);
    for command in ["solve", "solve --engine reference", "run", "graph"] {
        assert_eq!(moves_and_cost(&folder, command), json!([4, 4]), "{command}");
    }
    assert_eq!(moves_and_cost(&folder, "solve --max-moves 3"), json!([2, 10]));
    assert_eq!(folder.run("solve - --rules it.ron --answer", BOARD).stdout, "4\n");
}

#[test]
fn an_export_says_what_each_move_costs_and_what_is_left_to_pay() {
    let folder = terrain(|it| it);
    folder.run("graph - --rules it.ron -o out.json", BOARD).exits(0);
    let graph: Value =
        serde_json::from_slice(&std::fs::read(folder.path("out.json")).unwrap()).unwrap();
    assert_eq!(graph["graph"]["solution_cost"], 4);
    assert_eq!([&graph["nodes"][0]["to_pay"], &graph["nodes"][1]["to_pay"]], [4, 3]);
    assert_eq!([&graph["edges"][0]["cost"], &graph["edges"][1]["cost"]], [1, 9]);
}

#[test]
fn a_negative_cost_is_a_fault_and_a_score_beside_costs_is_a_mistake() {
    let negative = terrain(|it| it.replace("Pay(\"", "Pay(\"-"));
    let place = format!("it.ron:{}:", line_of("docs/examples/terrain.ron", "Pay("));
    negative.run("solve - --rules it.ron", BOARD).exits(1).complains(&place);
    let both = terrain(|it| it.replace("goal: (", "goal: (score: Min(\"count(wall)\"), "));
    both.run("check it.ron", "").exits(1).complains("`Pay` or a `score`, not both");
}

#[test]
fn under_a_bound_on_moves_the_best_solutions_are_the_cheapest_that_keep_to_it() {
    // The way round the 9 takes nine moves, through states that are all within seven.
    let (folder, board) = (terrain(|it| it), "@9111#\n111#11\n####1E");
    let run = |job: &str| {
        folder.run(&format!("{job} - --rules it.ron --json"), board).exits(0).json().remove(0)
    };
    let figures = |it: Value| json!([it["moves"], it["cost"], it["solutions"]]);
    assert_eq!(figures(run("audit")), json!([9, 9, "2"]));
    assert_eq!(figures(run("audit --max-moves 8")), json!([7, 15, "2"]));
    let all = run("solve --max-moves 8 --all 9 --letters")["all"].clone();
    let letters = all.as_array().unwrap().iter().map(|it| &it["letters"]);
    assert_eq!(Vec::from_iter(letters), ["rrrrddr", "rrrrdrd"]);
}
