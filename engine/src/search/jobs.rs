//! The three things that a walk is for.

use super::setups::Setups;
use super::walker::{Keep, Reached, Stop, Walker};
use super::{Answer, Ending, Failure, Found, Limit, Plan, Setup, Space, Watch};
use crate::game::Status;

/// A solver searches this many setups together, and then forgets their states. Every engine uses
/// the same number, so that they all meet the same fault first.
const SETUPS_AT_ONCE: usize = 4096;

/// Where nothing is chosen after the setup, states never multiply, and the table is needed only to
/// end a cycle. Most such games are over within this many turns, which therefore do without it.
const UNCHECKED_TURNS: u32 = 32;

/// Which solution is best.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Aim {
    FewestMoves,
    LeastScore,
    MostScore,
}

impl Aim {
    /// Maps scores so that the best is the least.
    pub fn rank(self, score: i64) -> i64 {
        if self == Self::MostScore { !score } else { score }
    }
}

pub(crate) fn solve(
    space: &dyn Space,
    plan: &Plan,
    watch: &Watch,
    aim: Aim,
) -> Result<Answer, Failure> {
    let mut answer = Answer { ending: Ending::Unsolvable, best: None, states: 0, depth: 0 };
    match solve_into(&mut answer, space, plan, watch, aim) {
        Err(Stop::Fault(way)) => return Err(Failure::Fault(way)),
        Err(Stop::Limit(limit)) => answer.ending = Ending::Stopped(limit),
        _ if answer.states == 0 => return Err(Failure::NoSetup),
        _ if answer.best.is_some() => answer.ending = Ending::Solved,
        _ => {}
    }
    Ok(answer)
}

fn solve_into(
    answer: &mut Answer,
    space: &dyn Space,
    plan: &Plan,
    watch: &Watch,
    aim: Aim,
) -> Result<(), Stop> {
    let (mut setups, mut worker) = (Setups::new(plan), space.worker(watch));
    let mut bound = plan.max_moves;
    let rank = |score: Option<i64>, moves: usize| (score.map(|it| aim.rank(it)), moves);
    let mut batch = setups.take(SETUPS_AT_ONCE, &mut *worker)?;
    while !batch.is_empty() {
        let following = setups.take(SETUPS_AT_ONCE, &mut *worker)?;
        space.interner().inspect(|interner| interner.clear());
        let mut walker = Walker::new(space, plan, watch, Keep::Trail)?;
        (walker.earlier, walker.stop_at_win) = (answer.states, aim == Aim::FewestMoves);
        if plan.labels == 1 && plan.max_moves.is_none() && batch.len() > 1 {
            walker.first_checked = UNCHECKED_TURNS;
        }
        let mut to_beat = answer.best.as_ref().map(|best| rank(best.score, best.moves.len()));
        let mut best = None;
        let mut observe = |depth: u32, reached: Reached| {
            for &(index, score) in &reached.verdicts.scores {
                let rank = rank(Some(score), depth as usize);
                if to_beat.is_none_or(|to_beat| rank < to_beat) {
                    (to_beat, best) = (Some(rank), Some((reached.first + index, Some(score))));
                }
            }
        };
        let outcome =
            walker.seed(&batch, &mut observe).and_then(|()| walker.run(bound, &mut observe));
        let won = matches!(outcome, Err(Stop::Won));
        if let Some((state, score)) = won.then(|| (walker.states as u32 - 1, None)).or(best) {
            answer.best = Some(Found { score, ..walker.trail.way_to(state) });
        }
        let alone = answer.states == 0 && following.is_empty() && answer.best.is_none();
        (answer.states, answer.depth) =
            (answer.states + walker.states, if alone { walker.depth() } else { 0 });
        match outcome {
            Err(Stop::Won) if walker.depth() == 0 => return Ok(()),
            Err(Stop::Won) => bound = Some(walker.depth() - 1),
            Err(stop) => return Err(stop),
            Ok(()) if walker.is_open() => answer.ending = Ending::NoneWithinMoves,
            Ok(()) => {}
        }
        batch = following;
    }
    setups.fault.map_or(Ok(()), |setup| Err(Stop::Fault(Found { setup, ..Found::default() })))
}

/// The reachable states, by distance from the start.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    pub depths: Vec<u64>,
    pub complete: bool,
    pub limit: Option<Limit>,
}

/// Walks from every setup at once.
fn explore<'a>(
    space: &'a dyn Space,
    plan: &'a Plan,
    watch: &'a Watch,
    keep: Keep,
    observe: &mut dyn FnMut(u32, Reached),
) -> Result<(Tally, Option<Walker<'a>>), Failure> {
    let mut walker = match Walker::new(space, plan, watch, keep) {
        Ok(walker) => walker,
        Err(limit) => return Ok((Tally { limit: Some(limit), ..Tally::default() }, None)),
    };
    let (mut setups, mut worker) = (Setups::new(plan), space.worker(watch));
    let mut walk = || loop {
        match (setups.take(SETUPS_AT_ONCE, &mut *worker)?, &setups.fault) {
            (batch, _) if !batch.is_empty() => walker.seed(&batch, observe)?,
            (_, Some(setup)) => {
                return Err(Stop::Fault(Found { setup: setup.clone(), ..Found::default() }));
            }
            (_, None) => return walker.run(plan.max_moves, observe),
        }
    };
    let limit = match walk() {
        Err(Stop::Fault(way)) => return Err(Failure::Fault(way)),
        Err(Stop::Limit(limit)) => Some(limit),
        _ if walker.states == 0 => return Err(Failure::NoSetup),
        _ => None,
    };
    let mut depths = std::mem::take(&mut walker.depths);
    depths.pop_if(|last| *last == 0);
    Ok((Tally { depths, complete: limit.is_none() && !walker.is_open(), limit }, Some(walker)))
}

pub(crate) fn count(space: &dyn Space, plan: &Plan, watch: &Watch) -> Result<Tally, Failure> {
    let tally = |keep| explore(space, plan, watch, keep, &mut |_, _| {}).map(|(tally, _)| tally);
    // Counting keeps no trail, so the way to a fault takes a second walk.
    tally(Keep::Nothing).or_else(|_| tally(Keep::Trail))
}

/// Every state and move. States are numbered in canonical order, the starts first.
#[derive(Default)]
pub(crate) struct Map {
    pub tally: Tally,
    pub keys: Vec<u32>,
    pub statuses: Vec<Status>,
    /// The number and the score of each state that a best solution could end in.
    pub scores: Vec<(u32, i64)>,
    /// The setup of each start.
    pub setups: Vec<Setup>,
    /// Source, target and label, sorted by source and label.
    pub edges: Vec<[u32; 3]>,
    /// States before this one have all their edges. From it on, those in play may lack some.
    pub expanded: u32,
}

pub(crate) fn map(space: &dyn Space, plan: &Plan, watch: &Watch) -> Result<Map, Failure> {
    let mut map = Map::default();
    let (tally, walker) = explore(space, plan, watch, Keep::Edges, &mut |_, reached| {
        map.keys.extend_from_slice(reached.keys);
        map.statuses.extend_from_slice(&reached.verdicts.statuses);
        map.scores.extend(
            reached.verdicts.scores.iter().map(|&(index, score)| (reached.first + index, score)),
        );
    })?;
    if let Some(walker) = walker {
        (map.setups, map.edges, map.expanded) =
            (walker.trail.setups, walker.edges, walker.expanded);
    }
    Ok(Map { tally, ..map })
}
