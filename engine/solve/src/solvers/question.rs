//! What solvers are asked, and how those that only find solutions hand them in.

use std::cell::Cell;
use std::ops::ControlFlow::{self, Break, Continue};

use gridwright_core::game::Status;
use gridwright_search::find::shorten;
use gridwright_search::schedule::{Outcome, Role, Scheduler};
use gridwright_search::{Aim, Answer, Ending, Failure, Finding, Found, Limit, Plan, Watch, Way};

use crate::model::{Engine, Problem, enumerates};
use crate::reference::machine;
use crate::search::Backends;

/// Where any solution will do, finders get so many times their usual share.
const URGENCY: f64 = 100.0;
/// A new solution is shortened through so many states near it, or fewer if it took fewer to find.
const NEARBY_STATES: usize = 10_000;
/// While the proof goes on, it is shortened through ever more, up to so many.
const MOST_NEARBY_STATES: usize = 1_000_000;

/// The answer, and the engine that has found it.
pub type Solved = (Result<Answer, Failure>, Engine);

pub struct Question<'a> {
    pub backends: Backends<'a>,
    pub plan: Plan,
    pub aim: Aim,
    /// The engine that the user has asked for.
    pub engine: Engine,
    /// The limit on states, under which no answer may depend on the clock.
    pub max_states: Option<u64>,
    /// Whether a finder is at work on shortening the best solution.
    pub is_polishing: Cell<bool>,
}

impl Question<'_> {
    /// Adds a solver that [submits](Self::submit) solutions, if any are wanted, with a `weight` for
    /// its share of the finders' time. It breaks off once the question is answered.
    pub fn add_finder<'a>(
        &'a self,
        scheduler: &mut Scheduler<'a, Solved>,
        name: &'static str,
        weight: f64,
        find: impl AsyncFnOnce(&Watch) -> Result<ControlFlow<()>, Limit> + 'a,
    ) {
        if self.plan.finding == Finding::Off || !enumerates(self.engine) {
            return;
        }
        let solver = async move |watch: &Watch| match find(watch).await {
            Ok(Break(())) => {
                watch.note(|| format!("found by {name}"));
                let answer =
                    Answer { states: watch.progress().states, ..Answer::empty(Ending::Found) };
                Outcome::Done((Ok(answer), self.backends.engine()))
            }
            Ok(Continue(())) => {
                self.polish(watch).await;
                Outcome::Declined("it has nothing more to try".into())
            }
            Err(limit) => Outcome::Declined(format!("it is stopped by {limit}")),
        };
        let urgency = if self.plan.finding == Finding::Any { URGENCY } else { 1.0 };
        scheduler.add(name, Role::Finder, solver).weight = weight * urgency;
    }

    /// Shortens a solution, has the reference engine replay it, and keeps it if it is the best so
    /// far. Only its way need be right. It breaks if that answers the question.
    pub async fn submit(&self, found: Found, watch: &Watch) -> ControlFlow<()> {
        let best = watch.known().and_then(|known| known.best());
        let is_scored = found.score.is_some();
        if is_scored && best.is_some_and(|best| best.rank(self.aim) < found.rank(self.aim)) {
            return Continue(());
        }
        let nearby = (NEARBY_STATES as u64).min(watch.progress().states / 4) as usize;
        let shorter = self.shorten(&found.way, nearby, watch).await;
        self.keep(shorter.unwrap_or(found.way), watch);
        if self.is_answered(watch) { Break(()) } else { Continue(()) }
    }

    pub fn is_answered(&self, watch: &Watch) -> bool {
        self.plan.finding == Finding::Any && watch.known().is_some_and(|it| it.best().is_some())
    }

    /// Shortens the best solution for as long as that is cheap.
    async fn polish(&self, watch: &Watch) {
        // Which solution is best just now depends on the clock.
        if self.max_states.is_some() || self.is_polishing.replace(true) {
            return;
        }
        let mut states = NEARBY_STATES / 4;
        while let Some(best) =
            watch.known().and_then(|it| it.best()).filter(|_| states <= MOST_NEARBY_STATES)
        {
            match self.shorten(&best.way, states, watch).await {
                Some(way) if way.moves.len() < best.way.moves.len() => self.keep(way, watch),
                Some(way) => {
                    states *= 4;
                    self.keep(way, watch);
                }
                None => break,
            }
        }
        self.is_polishing.set(false);
    }

    /// `None` where a shorter way could have a worse score, or a limit is met.
    async fn shorten(&self, way: &Way, states: usize, watch: &Watch) -> Option<Way> {
        let is_simulation = self.backends.problem.stage.game.is_simulation();
        if is_simulation || matches!(self.aim, Aim::LeastScore | Aim::MostScore) {
            return None;
        }
        let shorter =
            shorten(&*self.backends.serial(watch).ok()?, way, states, watch).await.ok()?;
        shorter.filter(|it| self.is_within_bound(it))
    }

    fn is_within_bound(&self, way: &Way) -> bool {
        self.plan.max_moves.is_none_or(|most| way.moves.len() <= most as usize)
    }

    fn keep(&self, way: Way, watch: &Watch) {
        let is_known = watch.known().and_then(|it| it.best()).is_some_and(|best| best.way == way);
        if !is_known
            && self.is_within_bound(&way)
            && let Some(found) = replay(&self.backends.problem, way, watch)
        {
            watch.offer(found, self.aim);
        }
    }
}

/// What the reference engine makes of `way`, if it takes that for a solution.
pub fn replay(
    Problem { stage, moves, start, .. }: &Problem,
    way: Way,
    watch: &Watch,
) -> Option<Found> {
    let game = &*stage.game;
    let mut machine = machine(stage, (**start).clone(), watch);
    machine.set_up(&way.setup).ok()?.is_none().then_some(())?;
    let mut cost = u64::from(machine.world.paid);
    for &label in &way.moves {
        (machine.status().ok()? == Status::Playing).then_some(())?;
        machine.play(&moves.decode(label)).ok()?;
        cost += u64::from(machine.world.paid);
    }
    let status = machine.status().ok()?;
    let is_solution = status == Status::Won || status == Status::Playing && game.goal.win.is_none();
    let score = machine.score().ok()?;
    is_solution.then_some(Found { way, score, cost: game.has_costs.then_some(cost) })
}
