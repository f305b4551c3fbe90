//! Finds a solution of a game whose moves can be made in many orders.
//!
//! A *pass* goes through all moves in one order, and may make each. So a puzzle whose moves commute
//! takes one pass, however long its solution is: see Balyo, "Relaxing the relaxed exist-step parallel
//! planning semantics" (2013). Passes go forth and back by turns.

use std::iter::zip;

use gridwright_core::game::{Move, Over, Pick, Status, World};
use gridwright_search::{Found, Plan, Watch, Way};

use super::backend::Backend;
use super::cnf::Num;
use super::encode::{Chosen, Encoder, Var};
use super::{Tried, decline};
use crate::compiled::logic::{Lit, ONE, ZERO};
use crate::model::Problem;
use crate::reference::machine;

const MOST_MOVES: u64 = 20_000;
const MOST_PASSES: usize = 64;
/// To prove that so many passes are too few takes far longer than to find a solution in more.
const TRIES_A_PASS: u64 = 2000;

/// Whether most pairs of the first moves lead to one state in either order.
pub(super) fn do_commute(problem: &Problem, watch: &Watch) -> bool {
    const PAIRS: usize = 12;
    let mut machine = machine(&problem.stage, World::clone(&problem.start), watch);
    if problem.moves.size() > MOST_MOVES || machine.set_up(&[]).is_err() {
        return false;
    }
    let (game, start) = (&problem.stage.game, machine.world.clone());
    let mut legal = Vec::new();
    let _ = machine.try_moves(&problem.moves, &mut |label, after, _| {
        legal.extend(after.is_ok_and(|it| !it.same_state(game, &start)).then_some(label));
        watch.check()
    });
    let mut after = |labels: [u32; 2]| {
        machine.world.clone_from(&start);
        labels.iter().try_for_each(|&it| machine.play(&problem.moves.decode(it))).ok()?;
        Some(machine.world.clone())
    };
    let pairs = Vec::from_iter(zip(&legal, &legal[legal.len().div_ceil(2)..]).take(PAIRS));
    let commute = |&&(&a, &b): &&(&u32, &u32)| {
        after([a, b]).zip(after([b, a])).is_some_and(|(ab, ba)| ab.same_state(game, &ba))
    };
    2 * pairs.iter().filter(commute).count() > pairs.len()
}

pub(super) async fn find(problem: &Problem, plan: &Plan, watch: &Watch) -> Tried<Found> {
    let (game, labels) = (&*problem.stage.game, problem.moves.size());
    if game.has_setup_to_choose() || game.goal.win.is_none() {
        return decline("a game with moves must have a `win`, and no setup to choose");
    } else if labels > MOST_MOVES {
        return decline("the game has too many moves");
    }
    let (mut encoder, mut backend) = (Encoder::new(problem, watch)?, Backend::new(watch));
    let (_, setup) = encoder.course_of(|it| it.set_up(Chosen::default()));
    backend.require(&encoder.cnf, &[setup.legal]);
    let mut offered = Vec::new();
    for pass in 0..MOST_PASSES {
        for index in 0..labels as u32 {
            let label = if pass % 2 == 0 { index } else { labels as u32 - 1 - index };
            let (is_made, course) = encoder.course_of(|it| offer(it, &problem.moves.decode(label)));
            encoder.cnf.check()?;
            backend.require(&encoder.cnf, &[course.legal]);
            backend.require(&encoder.cnf, &[!course.fault]);
            offered.push((label, is_made));
            watch.pause().await;
        }
        let (verdict, _) = encoder.course_of(Encoder::judge);
        let length = encoder.cnf.sum(offered.iter().map(|it| it.1.into()));
        let is_short = plan.max_moves.map_or(ONE, |most| encoder.cnf.at_most(length, most.into()));
        let tries = TRIES_A_PASS * (pass as u64 + 1);
        if backend.solve_within(&encoder.cnf, &[verdict.won, is_short], tries).await? == Some(true)
        {
            let made = offered.iter().filter(|it| backend.holds(it.1)).map(|it| it.0);
            return Ok(up_to_win(problem, made, watch));
        }
    }
    decline("it finds no solution, and cannot prove that there is none")
}

/// Lets a move be made, and says whether it is.
fn offer(encoder: &mut Encoder, chosen: &Move) -> Lit {
    let game = &*encoder.stage.game;
    let action = &game.actions[chosen.action];
    let pieces = Vec::from_iter(zip(&action.choices, &chosen.picks).filter_map(|it| match it {
        (gridwright_core::game::Choice { over: Over::Pieces(kinds), .. }, &Pick::Cell(cell)) => {
            Some((kinds, cell))
        }
        _ => None,
    }));
    let mut conditions = Vec::new();
    for &(kinds, cell) in &pieces {
        conditions.push(encoder.cnf.any(kinds.iter().map(|&it| encoder.state.kinds[it][cell])));
    }
    if conditions.contains(&ZERO) {
        return ZERO;
    } else if game.goal.lose.is_some() {
        conditions.push(!encoder.judge().lost);
    } else if game.moves_read_derived {
        encoder.run(&game.derive);
    }
    let is_made = encoder.cnf.variable();
    conditions.into_iter().for_each(|condition| encoder.cnf.define(is_made, [!is_made, condition]));
    encoder.branch(is_made, |encoder, is_made| {
        if !is_made {
            return;
        }
        for (choice, pick) in zip(&action.choices, &chosen.picks) {
            match (&choice.over, pick) {
                (Over::Pieces(kinds), &Pick::Cell(cell)) => {
                    if let [kind] = kinds[..] {
                        encoder.state.kinds[kind][cell] = ONE;
                    }
                    encoder.follow(choice.var, game.kinds[kinds[0]].layer, cell)
                }
                (_, &Pick::Cell(cell)) => encoder.state.vars[choice.var] = Var::Cell(cell),
                (_, &Pick::Dir(dir)) => encoder.state.vars[choice.var] = single(dir.pack()),
                (_, &Pick::Number(number)) => encoder.state.vars[choice.var] = single(number),
                (_, Pick::Walk(_)) => encoder.cnf.decline("it has no `Walks`"),
            }
        }
        encoder.run(&action.steps);
        encoder.run(&game.turn);
        encoder.state.followed.clear();
    });
    is_made
}

fn single(value: i64) -> Var {
    Var::Single(Num::Const(value))
}

/// Only the end is asked to be won, so the game may be over sooner.
fn up_to_win(problem: &Problem, labels: impl Iterator<Item = u32>, watch: &Watch) -> Found {
    let mut machine = machine(&problem.stage, World::clone(&problem.start), watch);
    let is_set_up = machine.set_up(&[]).is_ok();
    let goes_on = |label: &u32| {
        is_set_up
            && matches!(machine.status(), Ok(Status::Playing))
            && machine.play(&problem.moves.decode(*label)).is_ok()
    };
    let way = Way { moves: labels.take_while(goes_on).collect(), ..Way::default() };
    Found { way, score: None, cost: None }
}
