//! A planner, for games in which an agent walks about and moves things one at a time.
//!
//! It knows no game: it [`translate`]s the circuit into a [`task`], and sorts its operators into a
//! [`domain`]. A [`team`] then runs a [`search`] in each [`heading`], forward and backward, and some
//! follow an [`order`] that [`unpacking`] has found. Their path is spelled out as a [`route`].

mod children;
mod cofactor;
mod cuts;
mod deadlocks;
mod domain;
mod flatten;
mod heading;
mod matching;
mod order;
mod route;
mod search;
mod set;
mod style;
mod task;
mod team;
mod translate;
mod unpacking;

use std::ops::ControlFlow::{self, Continue};
use std::sync::Arc;
use std::time::Duration;

use domain::Domain;
use flatten::flatten;
use gridwright_search::find::{Finder, Step, portfolio};
use gridwright_search::schedule::Scheduler;
use gridwright_search::{Children, Finding, Found, Setup, Space, Watch, Way, Worked};
use task::Refusal;
use team::Team;
use translate::translate;

use super::{Question, Solved};
use crate::compiled::{Circuit, Compiled, System};
use crate::model::Problem;

/// Each lone entity that is tried as the agent costs a circuit.
const MOST_AGENTS: usize = 4;

pub fn enter<'a>(question: &'a Question, scheduler: &mut Scheduler<'a, Solved>) {
    let Question { backends, plan, .. } = question;
    let game = &backends.problem.stage.game;
    let is_puzzle = game.goal.win.is_some() && !game.is_simulation() && !game.has_setup_to_choose();
    if !is_puzzle || backends.program.is_none() {
        return;
    }
    // Where it applies, it is far ahead of the other finders. Elsewhere it soon ends.
    let weight = if plan.finding == Finding::Any { 8.0 } else { 0.2 };
    question.add_finder(scheduler, "planner", weight, async |watch| {
        match domain(&backends.problem, watch).await {
            Ok(domain) => solve(question, &domain, watch).await,
            Err(Refusal::Stopped(limit)) => Err(limit),
            Err(Refusal::Declined(why)) => {
                watch.note(|| format!("the planner does not apply: {why}"));
                Ok(Continue(()))
            }
        }
    });
}

/// The domain in which some lone entity is the agent.
async fn domain(problem: &Problem, watch: &Watch) -> Result<Domain, Refusal> {
    let mut refusal = "it needs a lone thing that moves".into();
    for agent in 0..MOST_AGENTS {
        let compile = || Compiled::new(problem.clone(), watch);
        let compiled = watch.build(Compiled::price(problem), compile).await;
        let Some(compiled) = compiled.map_err(|why| unbuilt(why, watch))?.with_one_lone(agent)
        else {
            break;
        };
        match domain_of(compiled.into(), watch).await {
            Err(declined @ Refusal::Declined(_)) => refusal = declined,
            result => return result,
        }
    }
    Err(refusal)
}

async fn domain_of(compiled: Arc<Compiled>, watch: &Watch) -> Result<Domain, Refusal> {
    let system = watch.build(compiled.price_of_circuit(), || System::new(&compiled, watch)).await;
    let system = system.map_err(|why| unbuilt(why, watch))?;
    let set_up = || {
        let mut start = Children::traced();
        let circuit = Circuit::new(compiled.clone(), &system);
        circuit.worker(watch).start(&[Setup::new()], &mut start).map(|()| start.keys)
    };
    let key = watch.build(Duration::ZERO, set_up).await?;
    if key.is_empty() {
        Err("the setup fails")?;
    }
    let start = (0..system.layout.key_bits).map(|bit| key[bit / 32] >> (bit % 32) & 1 == 1);
    let flat = watch.build(Duration::ZERO, || flatten(&system, watch)).await?;
    Ok(Domain::new(translate(&flat, &Vec::from_iter(start), watch).await?)?)
}

fn unbuilt(why: String, watch: &Watch) -> Refusal {
    watch.limit_met().map_or(Refusal::Declined(why), Refusal::Stopped)
}

async fn solve(question: &Question<'_>, domain: &Domain, watch: &Watch) -> Worked<ControlFlow<()>> {
    let planner = |seed| Planner { domain, team: Team::new(domain, seed), watch };
    let mut planners = (0..question.plan.threads.max(1) as u64).map(planner).collect();
    let found = portfolio(&mut planners, watch).await?.into_iter().next();
    drop(planners);
    Ok(match found {
        Some(found) => question.submit(found, watch).await,
        None => Continue(()),
    })
}

/// The work of one thread.
struct Planner<'a> {
    domain: &'a Domain,
    team: Team<'a>,
    watch: &'a Watch,
}

impl Finder for Planner<'_> {
    fn step(&mut self) -> Worked<Step> {
        // This notes the end of the slice. A limit is met at the next report.
        let _ = self.watch.check();
        Ok(match self.team.step().and_then(|path| route::labels(self.domain, &path)) {
            Some(moves) => {
                let way = Way { setup: Setup::new(), moves };
                Step::Found(Found { way, score: None, cost: None })
            }
            None if self.team.is_exhausted() => Step::Exhausted,
            None => Step::Going,
        })
    }

    fn states(&self) -> u64 {
        self.team.states() as u64
    }

    fn bytes(&self) -> usize {
        self.team.bytes()
    }
}
