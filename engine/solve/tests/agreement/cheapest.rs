//! Holds the cheapest-first search to a plain table of the best way of each length to each state.

use std::collections::BTreeMap;

use gridwright_search::graph::StateGraph;
use gridwright_search::{Aim, Map, Plan, Standing, Way};

use crate::findings::{Backend, Findings, read, whole_plan};

pub fn check(board: &gridwright_core::Board, findings: &Findings, plan: &Plan) {
    if let (true, Some(Ok(answer)), Ok(map)) =
        (board.stage.game.has_costs, &findings.answer, &findings.map)
    {
        assert_eq!(answer.cost.zip(answer.best.clone()), by_table(map, plan.max_moves));
    }
}

fn by_table(map: &Map, bound: Option<u32>) -> Option<(u64, Way)> {
    let starts = map.setups.iter().zip(&map.setup_costs).zip(0u32..);
    let mut ways: BTreeMap<_, _> = starts
        .map(|((setup, &cost), start)| (start, (u64::from(cost), setup.clone(), Vec::new())))
        .collect();
    let mut wins = Vec::new();
    for moves in 0..=bound.unwrap_or(map.standings.len() as u32) {
        let mut longer = BTreeMap::new();
        for (state, (cost, setup, labels)) in ways {
            match map.standings[state as usize] {
                Standing::Won => wins.push((cost, moves, setup, labels)),
                Standing::Lost | Standing::Drawn => {}
                Standing::Playing | Standing::Replying => {
                    for edge in map.edges.iter().filter(|edge| edge.source == state) {
                        let way = (
                            cost + u64::from(edge.cost),
                            setup.clone(),
                            [&labels[..], &[edge.label]].concat(),
                        );
                        let best = longer.entry(edge.target).or_insert(way.clone());
                        *best = way.min(best.clone());
                    }
                }
            }
        }
        ways = longer;
    }
    wins.into_iter().min().map(|(cost, _, setup, moves)| (cost, Way { setup, moves }))
}

/// Mazes are full of ties, of moves that are free, and of long ways that are cheap.
#[test]
fn mazes_are_crossed_at_the_least_cost_within_any_bound() {
    const RULES: &str = r#"Rules(format: 1, name: "toll",
        entities: {"land": (layer: "ground", fields: {"toll": (max: 9)}), "hero": ()},
        board: (legend: {"0..9": "land(toll: it)"}), define: {"toll": "sum(land.toll, where: hero)"},
        setup: [Place(who: "hero", at: "col == 0"), Pay("toll")],
        actions: {"step": (each: {"d": Directions}, steps: [Move(who: "hero", dir: "d"), Pay("toll")])},
        goal: (win: "any(hero and col == cols - 1 and row % 3 == 0)"))"#;
    let mut dearer = 0;
    for seed in 0..25 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let row =
            |_| String::from_iter((0..6).map(|_| char::from(b"000119"[rng.usize(..6)]))) + "\n";
        let board = read(RULES, &(0..5).map(row).collect::<String>());
        let plans = [None, Some(4), Some(5), Some(6), Some(8)].map(|max_moves| Plan {
            max_moves,
            threads: 2,
            ..whole_plan(&board)
        });
        for backend in [Backend::Reference, Backend::Sparse, Backend::Planes, Backend::Circuit] {
            let model = backend.on(&board).unwrap();
            let found = plans.each_ref().map(|plan| Findings::of(&board, &*model, plan));
            found.iter().zip(&plans).for_each(|(findings, plan)| check(&board, findings, plan));
            let cost = |index: usize| found[index].answer.as_ref().unwrap().as_ref().unwrap().cost;
            dearer += usize::from(cost(2) > cost(0));
        }
        let map =
            Findings::of(&board, &*Backend::Reference.on(&board).unwrap(), &plans[0]).map.unwrap();
        let best = by_table(&map, None);
        let graph = StateGraph::new(map, Some(Aim::LeastCost), false);
        assert_eq!(graph.solution_cost().zip(graph.solution().map(|path| path.way)), best);
    }
    assert!(dearer > 10, "the bound seldom mattered");
}
