//! Solvers for games that permute labelled entities, with bounds that follow from the rules alone.
//!
//! If a field holds mere [`labels`], the game without it is the same game, and may be small enough
//! for [`mapping`] into a [`puzzle`]. Its [`parity`] may rule out a win. Otherwise [`deepening`] finds
//! the best solution under [`table`]s of costs, and [`placing`] finds some solution far sooner.
//!
//! See Korf and Felner, "Disjoint pattern database heuristics" (2002).

mod deepening;
mod labels;
mod mapping;
mod meter;
mod parity;
mod placing;
mod probe;
mod pruning;
mod puzzle;
mod table;

use std::cell::OnceCell;
use std::future::poll_fn;
use std::ops::ControlFlow::Continue;
use std::pin::pin;
use std::rc::Rc;
use std::task::Poll;

use gridwright_search::schedule::{Outcome, Role, Scheduler};
use gridwright_search::{
    Aim, Answer, Ending, Estimate, Finding, Found, Limit, Partial, Watch, Way,
};
use labels::Labels;
use meter::Meter;
use probe::Probed;
use puzzle::Puzzle;

use super::{Question, Solved};
use crate::model::{Engine, Problem};

/// Under a lower limit on states a search is short, and not worth building tables for.
const FEW_STATES: u64 = 1 << 20;
/// The finder's weights where any solution will do, and beside a proof. It seldom fails.
const WEIGHTS: [f64; 2] = [4.0, 0.8];

/// Why there is no answer.
#[derive(Debug)]
pub enum Abandoned {
    Stopped(Limit),
    Declined(&'static str),
}

type Tried<T = ()> = Result<T, Abandoned>;

impl From<Limit> for Abandoned {
    fn from(limit: Limit) -> Self {
        Self::Stopped(limit)
    }
}

pub fn enter<'a>(question: &'a Question, scheduler: &mut Scheduler<'a, Solved>) {
    let Question { backends, plan, aim, engine, max_states, .. } = question;
    let game = &backends.problem.stage.game;
    let is_plain = *aim == Aim::FewestMoves && !game.has_setup_to_choose() && !game.is_simulation();
    if *engine != Engine::Auto || !is_plain || game.fields.is_empty() {
        return;
    }
    let patterns = Rc::new(Patterns::new(&backends.problem));
    if Labels::find(&backends.problem.stage).is_ok() {
        add_finder(question, patterns.clone(), scheduler);
    }
    // An estimate that is trusted but wrong changes the answer, which must not depend on the clock.
    if plan.estimate == Some(Estimate::Bound) || max_states.is_some_and(|most| most <= FEW_STATES) {
        return;
    }
    scheduler.add("pattern databases", Role::Prover, async move |watch| {
        let answer = match patterns.solve(plan.max_moves, watch).await {
            Ok(answer) => answer,
            Err(Abandoned::Stopped(limit)) => Answer::empty(Ending::Stopped(limit)),
            Err(Abandoned::Declined(why)) => return Outcome::Declined(why.into()),
        };
        let answer = Answer { states: watch.progress().states.min(watch.max_states), ..answer };
        Outcome::of(answer.limit(), (Ok(answer), Engine::Compiled))
    });
}

fn add_finder<'a>(
    question: &'a Question,
    patterns: Rc<Patterns<'a>>,
    scheduler: &mut Scheduler<'a, Solved>,
) {
    let weight = WEIGHTS[usize::from(question.plan.finding != Finding::Any)];
    question.add_finder(scheduler, "placing one by one", weight, async move |watch| match patterns
        .find(watch)
        .await
    {
        Ok(way) => Ok(question.submit(Found { way, score: None, cost: None }, watch).await),
        Err(Abandoned::Stopped(limit)) => Err(limit),
        Err(Abandoned::Declined(_)) => Ok(Continue(())),
    });
}

/// The solvers of one problem, which has no score, costs or choice of setup.
pub struct Patterns<'a> {
    problem: &'a Problem,
    /// It is `None` if parity forbids a win, and an error where the solvers decline.
    puzzle: OnceCell<Result<Option<Puzzle>, &'static str>>,
}

impl<'a> Patterns<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        Self { problem, puzzle: OnceCell::new() }
    }

    /// The answer that a breadth-first search gives.
    pub async fn solve(&self, max_moves: Option<u32>, watch: &Watch) -> Tried<Answer> {
        let mut meter = Meter::new(watch);
        let Some(puzzle) = self.puzzle(watch).await? else { return unsolvable(max_moves) };
        let _puzzle = watch.lease(puzzle.bytes())?;
        let most = max_moves.map_or(usize::MAX, |most| most as usize);
        match deepening::solve(puzzle, most, &mut meter).await? {
            Probed::Won(moves) => Ok(Answer {
                best: Some(Way { moves, ..Way::default() }),
                ..Answer::empty(Ending::Solved)
            }),
            Probed::Unsolvable => unsolvable(max_moves),
            // A longer solution shows that the game goes on past the bound.
            Probed::Beyond(_) => match placing::solve(puzzle, &mut meter).await? {
                Some(_) => Ok(Answer::empty(Ending::NoneWithinMoves)),
                None => unsolvable(max_moves),
            },
        }
    }

    /// A way to a win, which may pass an earlier one.
    pub async fn find(&self, watch: &Watch) -> Tried<Way> {
        let puzzle = self.puzzle(watch).await?.ok_or(Abandoned::Declined("it cannot be won"))?;
        let _puzzle = watch.lease(puzzle.bytes())?;
        let moves = placing::solve(puzzle, &mut Meter::new(watch)).await?;
        Ok(Way { moves: moves.ok_or(Abandoned::Declined("an entity is stuck"))?, ..Way::default() })
    }

    /// Whichever solver has the more time makes it for both.
    async fn puzzle(&self, watch: &Watch) -> Tried<Option<&Puzzle>> {
        let mut make = pin!(async {
            let puzzle = mapping::map(self.problem, watch).await?;
            let _puzzle = watch.lease(puzzle.bytes())?;
            let is_unsolvable = parity::forbids_a_win(&puzzle, &mut Meter::new(watch)).await?;
            Ok((!is_unsolvable).then_some(puzzle))
        });
        let made = poll_fn(|context| match self.puzzle.get() {
            Some(made) => Poll::Ready(Ok(made)),
            None => make.as_mut().poll(context).map(|made| match made {
                Ok(puzzle) => Ok(self.puzzle.get_or_init(|| Ok(puzzle))),
                Err(Abandoned::Declined(why)) => Ok(self.puzzle.get_or_init(|| Err(why))),
                Err(Abandoned::Stopped(limit)) => Err(limit),
            }),
        });
        made.await?.as_ref().map(Option::as_ref).map_err(|why| Abandoned::Declined(why))
    }
}

/// Under a bound on moves, only a search of all states tells whether the game ends within it.
fn unsolvable(max_moves: Option<u32>) -> Tried<Answer> {
    match max_moves {
        None => Ok(Answer::empty(Ending::Unsolvable)),
        Some(_) => Err(Abandoned::Declined("it finds no solution, within the bound or past it")),
    }
}
