//! Small random games, against the best of all strategies that look only at the present state.

use fastrand::Rng;

use super::*;
use crate::interner::Interner;
use crate::pausing::finish;
use crate::space::{Children, Offered, Verdicts, Via, Worked, Worker};

const STATES: usize = 9;

#[derive(Debug)]
struct State {
    standing: Standing,
    score: i64,
    /// Each move's outcomes: a target, a chance and a cost.
    moves: Vec<Vec<(u32, f64, u32)>>,
}

#[derive(Debug)]
struct Toy(Vec<State>);

impl Toy {
    fn new(seed: u64, objective: Objective) -> Self {
        let mut rng = Rng::with_seed(seed);
        let shares: &[&[f64]] = &[&[1.0], &[0.5, 0.5], &[0.125, 0.875], &[0.25, 0.25, 0.5]];
        let shares = if objective.has_chance { shares } else { &shares[..1] };
        let state = |index: usize| {
            let mut outcomes = || {
                let outcome = |&chance| (rng.u32(..STATES as u32), chance, rng.u32(..2) * 3);
                let own = shares[seed as usize % 3 * index % shares.len()];
                Vec::from_iter(own.iter().map(outcome))
            };
            let moves = vec![outcomes(), outcomes()];
            let standing = match STATES - index {
                1 => Standing::Won,
                2 => Standing::Lost,
                3 if objective.has_opponent => Standing::Drawn,
                _ if objective.has_opponent && rng.bool() => Standing::Replying,
                _ => Standing::Playing,
            };
            let is_stuck = !standing.goes_on(false) || index > 0 && rng.u8(..12) == 0;
            State {
                standing,
                score: rng.i64(-5..6),
                moves: if is_stuck { Vec::new() } else { moves },
            }
        };
        Self((0..STATES).map(state).collect())
    }

    /// The value of the start, if the player in each state takes the move that its bit in `picks` names.
    fn value(&self, picks: u32, objective: Objective) -> f64 {
        let (mut steps, mut costs) = ([[0.0; STATES]; STATES], [0.0; STATES]);
        for (index, state) in self.0.iter().enumerate() {
            let stay = vec![(index as u32, 1.0, 0)];
            for &(to, chance, cost) in state.moves.get(picks as usize >> index & 1).unwrap_or(&stay)
            {
                steps[index][to as usize] += chance;
                costs[index] += chance * f64::from(cost);
            }
        }
        let mean = |row: &[f64; STATES], of: &dyn Fn(usize) -> f64| -> f64 {
            (0..STATES).filter(|&it| row[it] > 1e-12).map(|it| row[it] * of(it)).sum()
        };
        for _ in 0..22 {
            costs = std::array::from_fn(|it| costs[it] + mean(&steps[it], &|to| costs[to]));
            steps = steps.map(|row| std::array::from_fn(|to| mean(&row, &|via| steps[via][to])));
        }
        let counts_costs = objective.aim == Aim::LeastCost;
        let payoff = |index: usize| match &self.0[index] {
            state if state.moves.is_empty() => objective.payoff(state.standing, Some(state.score)),
            _ if objective.must_win => f64::NEG_INFINITY,
            _ => 0.0,
        };
        mean(&steps[0], &payoff) - if counts_costs { costs[0] } else { 0.0 }
    }

    /// Every strategy of the player who moves in states of this standing.
    fn strategies(&self, standing: Standing) -> impl Iterator<Item = u32> + use<> {
        let own = (0..STATES).filter(|&it| self.0[it].standing == standing);
        let own = own.fold(0, |bits, state| bits | 1 << state);
        (0..=own).filter(move |picks| picks & !own == 0)
    }

    /// What a strategy of the first player is sure of.
    fn against_best(&self, first: u32, objective: Objective) -> f64 {
        let replies = self.strategies(Standing::Replying);
        replies.map(|second| self.value(first | second, objective)).fold(f64::INFINITY, f64::min)
    }

    fn minimax(&self, objective: Objective) -> f64 {
        let sure = self.strategies(Standing::Playing).map(|it| self.against_best(it, objective));
        sure.fold(f64::NEG_INFINITY, f64::max)
    }
}

impl Space for Toy {
    fn interner(&self) -> Option<&Interner> {
        None
    }

    fn worker<'a>(&'a self, _: &'a Watch) -> Box<dyn Worker + 'a> {
        Box::new(self)
    }
}

impl Worker for &Toy {
    fn offer(&mut self, _: &Setup) -> Worked<Offered> {
        Ok(Offered::Nothing)
    }

    fn start(&mut self, _: &[Setup], out: &mut Children) -> Worked {
        out.push(&[0], Via::default(), Some(0));
        out.chances.push(1.0);
        Ok(())
    }

    fn expand(&mut self, keys: &[u32], out: &mut Children) -> Worked {
        for (&key, parent) in keys.iter().zip(0..) {
            for (outcomes, label) in self.0[key as usize].moves.iter().zip(0..) {
                for &(to, chance, cost) in outcomes {
                    out.push(&[to], Via { parent, label }, Some(cost));
                    out.chances.push(chance);
                }
            }
        }
        Ok(())
    }

    fn judge(&mut self, keys: &[u32], out: &mut Verdicts) -> Worked {
        let states = keys.iter().map(|&key| &self.0[key as usize]);
        states.for_each(|state| out.push(state.standing, Some(state.score)));
        Ok(())
    }
}

fn plan() -> Plan {
    Plan { labels: 2, threads: 1, ..Plan::default() }
}

#[test]
fn bounds_hold_the_value_and_the_best_moves_achieve_it() {
    let kinds = [Aim::FewestMoves, Aim::MostScore, Aim::LeastScore]
        .map(|it| [(it, false, false), (it, true, false)]);
    let mut unsure = 0;
    let sure = [Aim::LeastCost, Aim::MostScore, Aim::LeastScore].map(|it| (it, false, true));
    for (aim, has_opponent, must_win) in kinds.into_iter().flatten().chain(sure) {
        for seed in 0..150 {
            let mut objective = Objective { aim, has_opponent, has_chance: true, must_win };
            let toy = Toy::new(seed, objective);
            let found = finish(on_graph(&toy, &plan(), &Watch::unlimited(), objective)).unwrap();
            assert_eq!(found.may_not_win, toy.minimax(objective).is_infinite(), "{toy:?}");
            if found.may_not_win {
                objective = objective.for_any_win();
                unsure += 1;
            }
            let (value, [low, high]) = (toy.minimax(objective), found.value);
            assert!(
                high - low < 1e-9 && (value - low).abs() < 1e-7,
                "{low}, {high} for {value}: {toy:?}"
            );
            let graph = found.graph.unwrap();
            let own = graph.states().filter(|&it| graph.standing(it) == Standing::Playing);
            let picks =
                own.filter_map(|it| Some(graph.best_moves(it).first()? << graph.key(it)[0]));
            let achieved = toy.against_best(picks.sum(), objective);
            assert!(achieved > value - 1e-7, "{achieved} for {value}: {toy:?}");
        }
    }
    assert!((60..390).contains(&unsure));
}

#[test]
fn pruning_agrees_with_the_whole_graph() {
    let (watch, mut pruned) = (Watch::unlimited(), 0);
    for (aim, seed) in (0..400).flat_map(|it| [(Aim::FewestMoves, it), (Aim::LeastScore, it)]) {
        let objective = Objective { aim, has_opponent: true, has_chance: false, must_win: false };
        let toy = Toy::new(seed, objective);
        let unbounded = finish(evaluate(&toy, &plan(), &watch, objective, false)).unwrap();
        assert_eq!(unbounded.value, [toy.minimax(objective); 2], "{toy:?}");
        let timed = Timed { inner: &toy, moves: seed as u32 % 7 };
        for space in [&toy as &dyn Space, &timed] {
            let whole = finish(on_graph(space, &plan(), &watch, objective)).unwrap();
            let Ok(found) = finish(Pruner::new(space, &watch, objective, true).solve(1000)) else {
                assert_eq!(space.width(), 1, "only a cycle can keep it from a proof");
                continue;
            };
            assert_eq!(found.value, whole.value, "{toy:?}");
            if aim == Aim::FewestMoves || space.width() == 2 {
                assert_eq!((found.best, found.line), (whole.best, whole.line), "{toy:?}");
            }
            pruned += 1;
        }
    }
    assert!(pruned > 1000);
}

#[test]
fn a_cycle_that_is_left_very_seldom_does_not_hold_up_the_proof() {
    let state = |standing, moves| State { standing, score: 0, moves };
    let gamble = vec![(2, 0.25, 0), (3, 0.25, 0), (1, 0.5, 0)];
    let wander = |to| vec![(to, 1.0 - 1e-13, 0), (3, 1e-13, 0)];
    let toy = Toy(vec![
        state(Standing::Playing, vec![wander(1), gamble]),
        state(Standing::Playing, vec![wander(0), vec![(0, 1.0, 0)]]),
        state(Standing::Won, Vec::new()),
        state(Standing::Lost, Vec::new()),
    ]);
    let objective =
        Objective { aim: Aim::FewestMoves, has_opponent: false, has_chance: true, must_win: false };
    let [low, high] =
        finish(on_graph(&toy, &plan(), &Watch::unlimited(), objective)).unwrap().value;
    assert!(low <= 0.5 && 0.5 <= high && high - low < 1e-9);
}

#[test]
fn a_guess_avoids_the_move_that_lets_the_opponent_win() {
    let state = |standing, to: &[u32]| State {
        standing,
        score: 0,
        moves: to.iter().map(|&it| vec![(it, 1.0, 0)]).collect(),
    };
    let toy = Toy(vec![
        state(Standing::Playing, &[1, 2]),
        state(Standing::Replying, &[3, 3, 3, 4]),
        state(Standing::Replying, &[5]),
        state(Standing::Won, &[]),
        state(Standing::Lost, &[]),
        state(Standing::Drawn, &[]),
    ]);
    let objective =
        Objective { aim: Aim::FewestMoves, has_opponent: true, has_chance: false, must_win: false };
    assert_eq!(guess(&toy, objective, None, 50, &Watch::unlimited()), Some(1));
}
