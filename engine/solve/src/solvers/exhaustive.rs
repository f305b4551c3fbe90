//! Visits every state that could be on a best solution: breadth first, or the cheapest first.

use gridwright_search::schedule::{Outcome, Role, Scheduler};
use gridwright_search::{Estimate, Plan, Space, Watch};

use super::{Question, Solved};
use crate::model::enumerates;

pub fn enter<'a>(question: &'a Question, scheduler: &mut Scheduler<'a, Solved>) {
    if enumerates(question.engine) {
        let estimate = question.plan.estimate.filter(|&it| it == Estimate::Bound);
        scheduler
            .add("search", Role::Main, async move |watch| solve(question, estimate, watch).await);
    }
}

pub async fn solve(
    question: &Question<'_>,
    estimate: Option<Estimate>,
    watch: &Watch,
) -> Outcome<Solved> {
    let plan = Plan { estimate, ..question.plan.clone() };
    let mut backends = question.backends.clone();
    backends.problem.reads_estimate = estimate.is_some();
    let job = async |space: &dyn Space, watch: &Watch| {
        gridwright_search::solve(space, &plan, watch, question.aim).await
    };
    backends.search(&job, watch).await.map(|searched| (searched.result, searched.engine))
}
