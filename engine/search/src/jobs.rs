//! The three things that a walk is for.

use crate::answer::{Aim, Answer, Ending};
use crate::cheapest;
use crate::guide::Guide;
use crate::monitor::Limit;
use crate::record::{Edge, Keep, Opening, Record};
use crate::setups::Setups;
use crate::space::{Plan, Space, Standing};
use crate::trail::{Setup, Way};
use crate::walker::{Observer, Reached, Stop, Walked, Walker};
use crate::watch::Watch;

/// Where nothing is chosen after the setup, states never multiply, and the table is needed only to
/// end a cycle. Most such games are over within this many turns, which therefore do without it.
const UNCHECKED_TURNS: u32 = 32;

/// Why a search has no result at all.
#[derive(Debug)]
pub enum Failure {
    /// The rules fault at the end of this way.
    Fault(Way),
    NoSetup,
}

/// The limit that cut a walk short, if one did. A walk that went wrong has no result.
fn limit_of(walk: Walked, states: u64) -> Result<Option<Limit>, Failure> {
    match walk {
        Err(Stop::Fault(way)) => Err(Failure::Fault(way)),
        Err(Stop::Limit(limit)) => Ok(Some(limit)),
        Ok(()) | Err(Stop::Won) if states == 0 => Err(Failure::NoSetup),
        Ok(()) | Err(Stop::Won) => Ok(None),
    }
}

pub async fn solve(
    space: &dyn Space,
    plan: &Plan,
    watch: &Watch,
    aim: Aim,
) -> Result<Answer, Failure> {
    let mut answer = Answer::empty(Ending::Unsolvable);
    let walk = match aim {
        Aim::LeastCost => cheapest::solve_into(&mut answer, space, plan, watch).await,
        _ if plan.estimate.is_some() => solve_guided(&mut answer, space, plan, watch).await,
        _ => solve_into(&mut answer, space, plan, watch, aim, None).await,
    };
    if let Some(limit) = limit_of(walk, answer.states)? {
        answer.ending = Ending::Stopped(limit);
    } else if answer.best.is_some() {
        answer.ending = Ending::Solved;
    }
    Ok(answer)
}

/// Walks again and again under a rising ceiling. An estimate that keeps its promises leaves out no
/// state of a solution under the ceiling, so the first that is found is the one that a blind walk finds.
async fn solve_guided(
    answer: &mut Answer,
    space: &dyn Space,
    plan: &Plan,
    watch: &Watch,
) -> Walked {
    let (mut guide, mut proven) = (Guide::first(), 0);
    loop {
        *answer = Answer::empty(Ending::Unsolvable);
        let walk = solve_into(answer, space, plan, watch, Aim::FewestMoves, Some(&guide)).await;
        answer.depth = proven;
        walk?;
        let is_settled = answer.best.is_some() || answer.ending == Ending::NoneWithinMoves;
        let Some(least) = guide.least_cut().filter(|_| !is_settled) else { return Ok(()) };
        // States at the bound on moves were not expanded, so nothing is known past the next.
        let known = plan.max_moves.map_or(u32::MAX, |bound| bound.saturating_add(1));
        proven = least.min(known.into()) as u32;
        plan.prove(watch, proven.into());
        watch.forget();
        guide = guide.next(least, answer.states);
    }
}

async fn solve_into(
    answer: &mut Answer,
    space: &dyn Space,
    plan: &Plan,
    watch: &Watch,
    aim: Aim,
    guide: Option<&Guide>,
) -> Walked {
    let mut setups = Setups::new(space, plan, watch);
    let (mut bound, mut earlier) = (plan.max_moves, 0);
    // The rank of the best score so far, and the moves that it takes.
    let mut to_beat = None;
    let mut batch = setups.take().await?;
    while !batch.is_empty() {
        let following = setups.take().await?;
        space.interner().inspect(|interner| interner.clear());
        let mut walker = Walker::new(space, plan, watch, Keep::Trail)?;
        (walker.earlier, walker.guide) = (earlier, guide);
        walker.stop_at_win = aim == Aim::FewestMoves;
        if plan.labels == 1 && plan.max_moves.is_none() && batch.len() > 1 {
            walker.first_checked = UNCHECKED_TURNS;
        }
        let mut best = None;
        let is_only_batch = answer.states == 0 && following.is_empty();
        let mut observe = |Reached { depth, first, verdicts, .. }: Reached| {
            if aim == Aim::FewestMoves {
                return watch.prove(if is_only_batch && guide.is_none() {
                    depth.into()
                } else {
                    0
                });
            }
            for &(index, score) in &verdicts.scores {
                if to_beat.is_none_or(|to_beat| (aim.rank(score), depth) < to_beat) {
                    to_beat = Some((aim.rank(score), depth));
                    best = Some(first + index);
                    answer.score = Some(score);
                }
            }
        };
        let walk = match walker.seed(&batch, &mut observe).await {
            Ok(()) if guide.is_some_and(|it| it.dives) && bound.is_none() => {
                walker.dive(&mut observe).await
            }
            Ok(()) => walker.run(bound, &mut observe).await,
            stopped => stopped,
        };
        let record = &walker.record;
        if matches!(walk, Err(Stop::Won)) {
            best = Some(record.states as u32 - 1);
        }
        if let Some(state) = best {
            answer.best = Some(record.trail.way_to(state));
        }
        answer.depth = if is_only_batch && answer.best.is_none() { record.depth() } else { 0 };
        answer.states += record.states;
        earlier = walker.earlier + record.states;
        match walk {
            Err(Stop::Won) if record.depth() == 0 => return Ok(()),
            Err(Stop::Won) => bound = Some(record.depth() - 1),
            Err(stop) => return Err(stop),
            Ok(()) if walker.is_open() => answer.ending = Ending::NoneWithinMoves,
            Ok(()) => {}
        }
        batch = following;
    }
    setups.fault.map_or(Ok(()), |setup| Err(Stop::Fault(setup.into())))
}

/// The reachable states, by distance from the start.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub depths: Vec<u64>,
    pub complete: bool,
    pub limit: Option<Limit>,
}

/// Walks from every setup at once.
async fn explore(
    space: &dyn Space,
    plan: &Plan,
    watch: &Watch,
    keep: Keep,
    observe: &mut Observer<'_>,
) -> Result<(Tally, Record), Failure> {
    let mut walker = match Walker::new(space, plan, watch, keep) {
        Ok(walker) => walker,
        Err(limit) => return Ok((Tally::stopped(limit), Record::new(keep, 0))),
    };
    let mut setups = Setups::new(space, plan, watch);
    let mut walk = async || loop {
        match (setups.take().await?, &setups.fault) {
            (batch, _) if !batch.is_empty() => walker.seed(&batch, observe).await?,
            (_, Some(setup)) => return Err(Stop::Fault(setup.clone().into())),
            (_, None) => return walker.run(plan.max_moves, observe).await,
        }
    };
    let limit = limit_of(walk().await, walker.record.states)?;
    let mut depths = std::mem::take(&mut walker.record.depths);
    depths.pop_if(|last| *last == 0);
    Ok((Tally { depths, complete: limit.is_none() && !walker.is_open(), limit }, walker.record))
}

pub async fn count(space: &dyn Space, plan: &Plan, watch: &Watch) -> Result<Tally, Failure> {
    let tally = async |keep| Ok(explore(space, plan, watch, keep, &mut |_| {}).await?.0);
    match tally(Keep::Nothing).await {
        // Counting keeps no trail, so the way to a fault takes a second walk.
        Err(Failure::Fault(_)) => {
            watch.forget();
            tally(Keep::Trail).await
        }
        counted => counted,
    }
}

/// Every state and move. States are numbered in canonical order, the starts first.
#[derive(Default)]
pub struct Map {
    pub tally: Tally,
    pub keys: Vec<u32>,
    pub standings: Vec<Standing>,
    /// The number and the score of each state that a best solution could end in.
    pub scores: Vec<(u32, i64)>,
    /// The setup of each start, and what it costs.
    pub setups: Vec<Setup>,
    pub setup_costs: Vec<u32>,
    /// Sorted by source and label.
    pub edges: Vec<Edge>,
    /// In a game with rolls: the chance of each edge, and every legal setup.
    pub chances: Vec<f64>,
    pub openings: Vec<Opening>,
    /// States before this one have all their edges. From it on, those in play may lack some.
    pub expanded: u32,
}

pub async fn map(space: &dyn Space, plan: &Plan, watch: &Watch) -> Result<Map, Failure> {
    let mut map = Map::default();
    let (tally, Record { trail, edges, chances, openings, setup_costs, expanded, .. }) =
        explore(space, plan, watch, Keep::Edges, &mut |reached| {
            map.keys.extend_from_slice(reached.keys);
            map.standings.extend_from_slice(&reached.verdicts.standings);
            map.scores.extend(
                reached
                    .verdicts
                    .scores
                    .iter()
                    .map(|&(index, score)| (reached.first + index, score)),
            );
        })
        .await?;
    Ok(Map { tally, setups: trail.setups, setup_costs, edges, chances, openings, expanded, ..map })
}

/// The result of a job, which a limit may cut short.
pub trait Partial {
    /// The result where `limit` has kept the job from starting.
    fn stopped(limit: Limit) -> Self;

    fn limit(&self) -> Option<Limit>;
}

impl Partial for Answer {
    fn stopped(limit: Limit) -> Self {
        Self::empty(Ending::Stopped(limit))
    }

    fn limit(&self) -> Option<Limit> {
        if let Ending::Stopped(limit) = self.ending { Some(limit) } else { None }
    }
}

impl Partial for Tally {
    fn stopped(limit: Limit) -> Self {
        Self { limit: Some(limit), ..Self::default() }
    }

    fn limit(&self) -> Option<Limit> {
        self.limit
    }
}

impl Partial for Map {
    fn stopped(limit: Limit) -> Self {
        Self { tally: Tally::stopped(limit), ..Self::default() }
    }

    fn limit(&self) -> Option<Limit> {
        self.tally.limit
    }
}
