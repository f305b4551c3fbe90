//! The planner, which finds solutions where an agent moves things about.

use crate::support::{Folder, project_file};

const STEP: &str = r#"Move(who: "player", dir: "d", push: "box", strength: 1)"#;
const WIN: &str = r#"win: "all(goal, where: box)""#;

/// A room with pillars, whose boxes were pulled off their goals at random.
fn scrambled(seed: u64, boxes: usize) -> String {
    const SIZE: usize = 10;
    let mut rng = fastrand::Rng::with_seed(seed);
    let is_inside =
        |cell: &usize| [cell / SIZE, cell % SIZE].iter().all(|it| (1..SIZE - 1).contains(it));
    let mut floor = Vec::from_iter((0..SIZE * SIZE).filter(is_inside));
    rng.shuffle(&mut floor);
    floor.truncate(54);
    let (goals, mut player) = (&floor[..boxes], floor[boxes]);
    let mut boxes = goals.to_vec();
    for _ in 0..2000 {
        let step = [1, -1, SIZE as isize, -(SIZE as isize)][rng.usize(..4)];
        let [ahead, behind] = [step, -step].map(|it| player.wrapping_add_signed(it));
        if floor.contains(&ahead) && !boxes.contains(&ahead) {
            boxes.iter_mut().filter(|it| **it == behind && rng.bool()).for_each(|it| *it = player);
            player = ahead;
        }
    }
    let letter = |cell: usize| {
        let letters = match () {
            _ if !floor.contains(&cell) => "##",
            _ if cell == player => "@+",
            _ if boxes.contains(&cell) => "$*",
            _ => " .",
        };
        &letters[usize::from(goals.contains(&cell))..][..1]
    };
    (0..SIZE).map(|row| String::from_iter((row * SIZE..).take(SIZE).map(letter)) + "\n").collect()
}

/// What `solve --any` prints and notes, on Sokoban's rules with some `edits`.
fn solve(edits: &[(&str, &str)], board: &str, flags: &str) -> (serde_json::Value, String) {
    let rules = edits.iter().fold(project_file("rules/sokoban.ron"), |rules, (old, new)| {
        assert!(rules.contains(old), "{old}");
        rules.replace(old, new)
    });
    // Under a limit on states the solvers run one after another, the planner first.
    let line =
        format!("solve - --rules game.ron --any --json --verbose --max-states 50000 {flags}");
    let output = Folder::with(&[("game.ron", &rules)]).run(&line, board).exits(0);
    (output.json().remove(0), output.stderr)
}

fn assert_plans(edits: &[(&str, &str)], board: &str) {
    let (line, notes) = solve(edits, board, "--threads 1");
    assert!(line["status"] == "found" && notes.contains("found by planner"), "{board}\n{notes}");
}

#[test]
fn it_wins_scrambled_rooms() {
    (0..6).for_each(|seed| assert_plans(&[], &scrambled(seed, 8)));
}

#[test]
fn it_finds_the_same_solution_on_one_thread_and_some_on_several() {
    let board = scrambled(7, 10);
    let [first, second] = [0, 1].map(|_| solve(&[], &board, "--threads 1").0);
    assert!(first["solution"].is_array() && first["solution"] == second["solution"]);
    assert!(solve(&[], &board, "--threads 3").1.contains("found by planner"));
}

#[test]
fn it_pushes_two_boxes_at_once_where_the_rules_allow() {
    let stronger = STEP.replace("strength: 1", "strength: 2");
    assert_plans(&[(STEP, &stronger)], "#########\n#@ $$ ..#\n#########");
}

#[test]
fn it_pushes_a_line_of_any_length() {
    assert_plans(&[(", strength: 1", "")], "###########\n#@ $$$ ...#\n###########");
}

#[test]
fn it_walks_through_a_flood_where_a_move_is_a_whole_push() {
    let edits = [
        (r#"each: {"d""#, r#"each: {"b": Pieces("box"), "d""#),
        (r#"capital: "any(player and look(box, d))","#, ""),
        (r#"solutions: (letters: "udlr", marks: "Solution:"),"#, ""),
        (
            STEP,
            r#"Require(that: "any(flood(player, through: not (wall or box)) and look(b, d))"),
            Set(name: "player", to: "look(b, d)"),
            Move(who: "player", dir: "d", push: "box", strength: 1, must: true)"#,
        ),
    ];
    (0..2).for_each(|seed| assert_plans(&edits, &scrambled(seed, 8)));
}

#[test]
fn it_reads_a_goal_that_counts() {
    assert_plans(&[(WIN, r#"win: "count(box and goal) >= 8""#)], &scrambled(1, 8));
}

#[test]
fn it_leaves_spare_goals_empty_and_spare_boxes_anywhere() {
    assert_plans(&[], "########\n#.    .#\n# $ $  #\n#@    .#\n########");
    let every_goal = [(WIN, r#"win: "all(box, where: goal)""#)];
    assert_plans(&every_goal, "########\n#$    .#\n# $ $  #\n#@    .#\n########");
}

#[test]
fn it_ends_where_the_goal_wants_the_agent_and_avoids_what_loses() {
    let goal = r#"win: "all(goal, where: box) and any(player and col == 1)",
        lose: "any((player or box) and row == 2 and col == 4)""#;
    let board = "#########\n#       #\n#@$    .#\n#  $   .#\n#       #\n#########";
    assert_plans(&[(WIN, goal)], board);
}

#[test]
fn it_tells_kinds_of_boxes_apart() {
    let edits = [
        (r#""wall": ("#, r#""ball": (), "pit": (layer: "ground"), "wall": ("#),
        (r#""$": "box","#, r#""$": "box", "o": "ball", "x": "pit","#),
        (r#"push: "box""#, r#"push: "box or ball""#),
        (WIN, r#"win: "all(goal, where: box) and all(pit, where: ball)""#),
    ];
    assert_plans(&edits, "########\n#      #\n# $  x #\n#@o  . #\n# $  . #\n#      #\n########");
}

#[test]
fn other_solvers_answer_where_it_does_not_apply_or_finds_nothing() {
    let swallow = format!(r#"{STEP}, Remove(who: "box", at: "goal")"#);
    let (line, notes) = solve(&[(STEP, &swallow)], "#######\n#@$ $.#\n#     #\n#######", "");
    assert!(line["status"] == "found" && notes.contains("the planner does not apply"), "{notes}");
    assert_eq!(solve(&[], "#######\n#@$$..#\n#######", "").0["status"], "unsolvable");
}
