//! The SAT engine. The rules are [`encode`]d as a [`cnf`] formula, which the [`backend`] solves.
//!
//! It proves the best of a simulation's [`setups`], the first in canonical [`order`], and finds a
//! solution where a game's [`moves`] commute.

mod backend;
mod cnf;
mod encode;
mod moves;
mod order;
mod setups;

use std::ops::ControlFlow::Continue;
use std::time::Duration;

pub use encode::{Breach, breaches};
use gridwright_core::game::World;
use gridwright_search::schedule::{Outcome, Role, Scheduler};
use gridwright_search::{
    Aim, Answer, Ending, Estimate, Failure, Finding, Limit, Partial, Plan, Watch, Way, finish,
};
use setups::{Setups, Verdict};

use super::{Question, Solved};
use crate::model::{Engine, Problem};
use crate::reference::machine;

/// So few setups, as a power of two, are listed sooner than a formula is written.
const FEW: f64 = 11.0;
/// To list so many would take days.
const COUNTLESS: f64 = 40.0;
/// Where a formula is the only hope of a proof, a search for good scores still gets its share.
const WEIGHT_AMONG_COUNTLESS: f64 = 10.0;

/// Why there is no answer.
#[derive(Clone)]
enum Abandoned {
    Stopped(Limit),
    Declined(String),
}

type Tried<T = ()> = Result<T, Abandoned>;

impl From<Limit> for Abandoned {
    fn from(limit: Limit) -> Self {
        Self::Stopped(limit)
    }
}

fn decline<T>(why: &str) -> Tried<T> {
    Err(Abandoned::Declined(why.into()))
}

pub fn enter<'a>(question: &'a Question, scheduler: &mut Scheduler<'a, Solved>) {
    let Question { backends, plan, engine, .. } = question;
    let (game, is_asked_for) = (&backends.problem.stage.game, *engine == Engine::Sat);
    if !is_asked_for && *engine != Engine::Auto {
        return;
    } else if !game.is_simulation() {
        return enter_finder(question, scheduler);
    }
    let digits = digits_of_setups(&backends.problem, plan, scheduler.watch());
    if !is_asked_for && digits < FEW {
        return;
    }
    let is_plain = game.turn.is_empty() && question.aim == Aim::FewestMoves;
    let is_alone = is_plain && digits > COUNTLESS;
    let record = scheduler.add("SAT solver", Role::Prover, async move |watch| {
        let result = match solve(question, watch).await {
            Ok(result) => result,
            Err(Abandoned::Declined(why)) => return Outcome::Declined(why),
            Err(Abandoned::Stopped(limit)) => Ok(Answer::stopped(limit)),
        };
        let result = result.map(|answer| Answer { states: watch.progress().states, ..answer });
        let limit = result.as_ref().ok().and_then(Partial::limit);
        Outcome::of(limit.filter(|_| !is_alone), (result, Engine::Sat))
    });
    record.weight = if digits > COUNTLESS { WEIGHT_AMONG_COUNTLESS } else { 1.0 };
    record.head_start = match is_plain {
        _ if is_alone => Duration::MAX,
        true => Duration::from_millis(100),
        false => Duration::ZERO,
    };
}

fn enter_finder<'a>(question: &'a Question, scheduler: &mut Scheduler<'a, Solved>) {
    let Question { backends, plan, engine, .. } = question;
    let problem = &backends.problem;
    if *engine == Engine::Auto {
        return question.add_finder(scheduler, "SAT over passes", 0.8, async |watch| {
            if !moves::do_commute(problem, watch) {
                return Ok(Continue(()));
            }
            match moves::find(problem, plan, watch).await {
                Ok(found) => Ok(question.submit(found, watch).await),
                Err(Abandoned::Stopped(limit)) => Err(limit),
                Err(Abandoned::Declined(_)) => Ok(Continue(())),
            }
        });
    }
    scheduler.add("SAT over passes", Role::Finder, async |watch| {
        let found = match plan.finding {
            Finding::Any => moves::find(problem, plan, watch).await,
            _ => decline("where a game has moves, it finds a solution but does not prove the best"),
        };
        let states = watch.progress().states;
        let ending = match found {
            Ok(found) if question.submit(found.clone(), watch).await.is_break() => Ending::Found,
            Ok(_) => Ending::Stopped(watch.reason()),
            Err(Abandoned::Stopped(limit)) => Ending::Stopped(limit),
            Err(Abandoned::Declined(why)) => return Outcome::Declined(why),
        };
        Outcome::Done((Ok(Answer { states, ..Answer::empty(ending) }), Engine::Sat))
    });
}

/// About how many binary digits the number of setups has, if every `Place` offers what the first does.
fn digits_of_setups(problem: &Problem, plan: &Plan, watch: &Watch) -> f64 {
    if plan.choices == 0 || objection(plan).is_some() {
        return 0.0;
    }
    let offer = machine(&problem.stage, World::clone(&problem.start), watch).set_up(&[]);
    let Ok(Some((_, offer))) = offer else { return 0.0 };
    let (cells, fillings) = (offer.cells.len(), f64::from(offer.fillings));
    let commonest = (cells as f64 * fillings / (fillings + 1.0)) as usize;
    let count = commonest.max(*offer.counts.start()).min(*offer.counts.end()).min(cells);
    let choices = (0..count).map(|it| (fillings * (cells - it) as f64 / (it + 1) as f64).log2());
    let later_open = problem.stage.game.placed().skip(1).filter(|it| it.is_open()).count();
    choices.sum::<f64>() * plan.choices as f64
        + (later_open * problem.stage.geometry.cells()) as f64
}

fn objection(plan: &Plan) -> Option<&'static str> {
    if plan.choices == 0 {
        Some("there is no setup to choose")
    } else if plan.setup.is_some() {
        Some("it chooses the setup itself")
    } else {
        (plan.estimate == Some(Estimate::Bound)).then_some("it does not check a trusted estimate")
    }
}

async fn solve(question: &Question<'_>, watch: &Watch) -> Tried<Result<Answer, Failure>> {
    let Question { backends, plan, aim, .. } = question;
    objection(plan).map_or(Ok(()), decline)?;
    let mut setups = Setups::new(&backends.problem, plan, *aim, watch).await?;
    let any = plan.finding == Finding::Any;
    let (ending, found) = match setups.find_best(any).await? {
        Verdict::Best(found) if any => (Ending::Found, found),
        Verdict::Best(found) => {
            watch.offer(found.clone(), *aim);
            (Ending::Solved, setups.first(found).await?)
        }
        Verdict::Unsolvable => return Ok(Ok(Answer::empty(Ending::Unsolvable))),
        Verdict::NoSetup => return Ok(Err(Failure::NoSetup)),
        Verdict::Fault(way) => return Ok(Err(Failure::Fault(way))),
    };
    let mut answer = Answer::empty(ending);
    answer.set_found(found);
    Ok(Ok(answer))
}

/// Up to so many of the best solutions, which lead to different starts. `None` where a search is to
/// list them: the setups are few, the rules fault, or it declines.
pub(crate) fn best_ways(
    problem: &Problem,
    (plan, aim, engine): (&Plan, Aim, Engine),
    (most, are_first): (usize, bool),
    watch: &Watch,
) -> Option<Result<Vec<Way>, Limit>> {
    let is_due = engine == Engine::Sat && objection(plan).is_none()
        || engine == Engine::Auto && digits_of_setups(problem, plan, watch) >= FEW;
    let list = async {
        let mut setups = Setups::new(problem, plan, aim, watch).await?;
        let (mut ways, mut next) = match setups.find_best(false).await? {
            Verdict::Best(found) => (Vec::new(), Some(found)),
            Verdict::Unsolvable | Verdict::NoSetup => return Ok(Vec::new()),
            Verdict::Fault(_) => return decline("the rules fault"),
        };
        while let Some(found) = next {
            let found = if are_first { setups.first(found).await? } else { found };
            next = if ways.len() + 1 < most { setups.another(&found).await? } else { None };
            ways.push(found.way);
        }
        Ok(ways)
    };
    match (is_due && problem.stage.game.is_simulation()).then(|| finish(list))? {
        Ok(ways) => Some(Ok(ways)),
        Err(Abandoned::Stopped(limit)) => Some(Err(limit)),
        Err(Abandoned::Declined(_)) => None,
    }
}
