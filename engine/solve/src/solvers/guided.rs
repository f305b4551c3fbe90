//! Follows an estimate that may be wrong. That finds a good solution early, and proves nothing.

use std::ops::ControlFlow::Continue;

use gridwright_search::schedule::Scheduler;
use gridwright_search::{Estimate, Finding};

use super::{Question, Solved, exhaustive};

pub fn enter<'a>(question: &'a Question, scheduler: &mut Scheduler<'a, Solved>) {
    if question.plan.estimate != Some(Estimate::Guide) || question.plan.finding != Finding::Beside {
        return;
    }
    question.add_finder(scheduler, "search under the estimate", 0.4, async |watch| {
        let outcome = exhaustive::solve(question, Some(Estimate::Guide), watch).await;
        // A breach of the estimate is no fault of the game.
        let answer = outcome.into_result().ok().and_then(|(result, _)| result.ok());
        Ok(match answer.and_then(|answer| answer.found()) {
            Some(found) => question.submit(found, watch).await,
            None => Continue(()),
        })
    });
}
