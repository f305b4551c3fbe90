//! Finds solutions in any game, by a [distance](super::distance) that its rules give.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;

use gridwright_core::game::{Game, Stage};
use gridwright_search::find::{Climb, Finder, Greedy, Step, beam, portfolio};
use gridwright_search::schedule::{Outcome, Scheduler};
use gridwright_search::{Aim, Answer, Ending, Limit, Partial, Plan, Setups, Space, Watch, finish};

use super::distance::distance;
use super::{Question, Solved};
use crate::cache::Cache;
use crate::model::{Model, Problem};
use crate::search::Backends;
use crate::sparse::Program;

pub fn enter<'a>(question: &'a Question, scheduler: &mut Scheduler<'a, Solved>) {
    let game = &question.backends.problem.stage.game;
    if !game.is_simulation() {
        question.add_finder(scheduler, "greedy search", 0.4, async |watch| {
            greedily(question, watch).await
        });
        question.add_finder(scheduler, "beam search", 0.4, async |watch| {
            by_beams(question, watch).await
        });
    } else if game.has_setup_to_choose() && question.plan.setup.is_none() {
        question.add_finder(scheduler, "local search", 1.0, async |watch| {
            locally(question, watch).await
        });
    }
}

/// The same backends, with the distance for their estimate.
fn with_distance<'a>(
    Backends { problem, program, .. }: &Backends,
    cache: &'a Cache,
) -> Backends<'a> {
    let mut game = Game::clone(&problem.stage.game);
    game.goal.estimate = Some(distance(&game, &problem.start));
    let stage = Arc::new(Stage { game: game.into(), ..Stage::clone(&problem.stage) });
    let program = program.as_ref().map(|_| Program::new(&stage, &problem.moves).into());
    Backends { problem: Problem { stage, reads_estimate: true, ..problem.clone() }, program, cache }
}

/// One for each thread.
fn models(question: &Question, watch: &Watch) -> Result<Vec<Arc<dyn Model>>, Limit> {
    let cache = Cache::default();
    let backends = with_distance(&question.backends, &cache);
    (0..question.plan.threads.max(1)).map(|_| backends.serial(watch)).collect()
}

async fn greedily(question: &Question<'_>, watch: &Watch) -> Result<ControlFlow<()>, Limit> {
    let Question { plan, aim, .. } = question;
    let models = models(question, watch)?;
    let setups = Setups::new(&*models[0], plan, watch).take().await?;
    let seeded = models.iter().zip(0..);
    let finders = seeded
        .map(|(it, seed)| Greedy::new(&**it, plan, *aim, setups.clone(), seed, watch))
        .collect();
    // Only a score can be bettered by going on.
    run(question, finders, matches!(aim, Aim::LeastScore | Aim::MostScore), watch).await
}

/// How many states a greedy search meets before it has a solution, with the best `score` if there
/// is one. It is the median of a few, as luck breaks their ties.
pub fn effort(
    backends: &Backends,
    (plan, aim): (&Plan, Aim),
    score: Option<i64>,
    watch: &Watch,
) -> Result<u64, Limit> {
    let model = with_distance(backends, &Cache::default()).serial(watch)?;
    let setups = finish(Setups::new(&*model, plan, watch).take())?;
    let mut states = [0; 3];
    for (states, seed) in states.iter_mut().zip(0..) {
        let mut greedy = Greedy::new(&*model, plan, aim, setups.clone(), seed, watch);
        while match greedy.step()? {
            Step::Going => true,
            Step::Found(found) => found.score.is_some() && found.score != score,
            Step::Exhausted => false,
        } {
            watch.report(0, greedy.states(), greedy.bytes())?;
        }
        *states = greedy.states();
    }
    states.sort_unstable();
    Ok(states[1])
}

async fn locally(question: &Question<'_>, watch: &Watch) -> Result<ControlFlow<()>, Limit> {
    let models = models(question, watch)?;
    let mut finders = Vec::new();
    for (model, seed) in models.iter().zip(0..) {
        finders.push(Climb::new(&**model, &question.plan, question.aim, seed, watch));
    }
    run(question, finders, true, watch).await
}

async fn run(
    question: &Question<'_>,
    mut finders: Vec<impl Finder>,
    goes_on: bool,
    watch: &Watch,
) -> Result<ControlFlow<()>, Limit> {
    while !finders.is_empty() {
        for found in portfolio(&mut finders, watch).await? {
            if question.submit(found, watch).await.is_break() {
                return Ok(Break(()));
            } else if !goes_on {
                finders.clear();
            }
        }
    }
    Ok(Continue(()))
}

async fn by_beams(question: &Question<'_>, watch: &Watch) -> Result<ControlFlow<()>, Limit> {
    let take = |found| finish(question.submit(found, watch)).is_break();
    let job = async |space: &dyn Space, watch: &Watch| {
        let searched = beam(space, &question.plan, question.aim, &take, watch).await;
        Ok(searched.map_or_else(Answer::stopped, |()| Answer::empty(Ending::Found)))
    };
    match with_distance(&question.backends, &Cache::default()).search(&job, watch).await {
        Outcome::Stopped(limit, _) => Err(limit),
        _ if question.is_answered(watch) => Ok(Break(())),
        _ => Ok(Continue(())),
    }
}
