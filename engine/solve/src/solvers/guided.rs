//! Follows an estimate that may be wrong. That finds a solution early, and proves nothing.

use gridwright_search::Estimate;
use gridwright_search::schedule::{Outcome, Role, Scheduler};

use super::{Question, Solved, exhaustive};
use crate::model::Engine;

pub fn enter<'a>(question: &'a Question, scheduler: &mut Scheduler<'a, Solved>) {
    if question.plan.estimate != Some(Estimate::Guide) || question.engine == Engine::Symbolic {
        return;
    }
    scheduler.add("proof from the estimate", Role::Finder, async |watch| {
        let outcome = exhaustive::solve(question, Some(Estimate::Guide), watch).await;
        let Ok((Ok(answer), _)) = outcome.into_result() else {
            return Outcome::Declined("it breaks a promise, or the rules fault".into());
        };
        if let Some((known, found)) = watch.known().zip(answer.found()) {
            known.offer(found, question.aim);
        }
        Outcome::Declined("it is not vouched for".into())
    });
}
