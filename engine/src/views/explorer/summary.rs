//! What the page says of the graph as a whole. It claims no more than the terminal's report.

use gridwright_core::wording::{grouped, plural};

use crate::solving::graph::Graph;

/// The line under the title, for a page of `held` states.
pub(super) fn facts(graph: &Graph, held: usize) -> Vec<String> {
    let (so_far, at_least) = if graph.is_complete() { ("", "") } else { (" so far", "at least ") };
    let part =
        if held < graph.state_count() { format!("{} of ", grouped(held)) } else { String::new() };
    let mut facts = vec![format!("{part}{}{so_far}", plural(graph.state_count(), "state"))];
    let has_goal = graph.inner.aim.is_some();
    let (count, word) =
        if has_goal { (graph.dead_count(), "dead") } else { (graph.loss_count(), "lost") };
    if count > 0 {
        facts.push(format!("{at_least}{} {word}", grouped(count)));
    }
    if has_goal {
        facts.push(outcome(graph, so_far));
    }
    facts.extend(graph.value_words());
    facts
}

fn outcome(graph: &Graph, so_far: &str) -> String {
    let Some(moves) = graph.inner.solution_length() else { return format!("no solution{so_far}") };
    let game = &graph.stage().game;
    let length = plural(moves, game.unit());
    let broken = graph.stage().most_moves.filter(|&bound| moves > bound);
    let score = graph.inner.best_score.map(|score| format!("best score {score}"));
    let best = score.or(graph.inner.solution_cost().map(|cost| format!("least cost {cost}")));
    match (best, broken.map(|bound| plural(bound, game.unit()))) {
        // The search goes by depth, so even in a cut graph no solution is shorter.
        (None, None) => format!("solved in {length}"),
        (None, Some(bound)) => {
            format!("no solution within the rules' {bound}; a win takes {length}")
        }
        (Some(best), None) => format!("{best}{so_far}, in {length}"),
        (Some(best), Some(bound)) => {
            format!("{best}{so_far}, in {length}, past the rules' {bound}")
        }
    }
}

/// What the reader must know about states that are missing, or that the rules do not allow.
pub(super) fn notices(graph: &Graph, held: usize) -> Vec<String> {
    [cut_notice(graph), bound_notice(graph), part_notice(graph, held)]
        .into_iter()
        .flatten()
        .collect()
}

fn cut_notice(graph: &Graph) -> Option<String> {
    let cause = graph.cutoff()?;
    Some(format!("This graph is cut short {cause}. Its figures count only what was explored."))
}

fn bound_notice(graph: &Graph) -> Option<String> {
    let (game, inner) = (&graph.stage().game, &graph.inner);
    let bound = graph.exceeded_bound()?;
    let allowed = plural(bound, game.unit());
    let mut notice = format!("The rules allow {allowed}. This graph ignores that bound.");
    if let Some(aim) = inner.aim.filter(|_| game.goal.score.is_some()) {
        // The graph goes deeper, so it has every state within the bound.
        let within = inner.scores.iter().filter(|&&(state, _)| inner.depth(state) <= bound);
        notice += &match within.min_by_key(|&&(_, score)| aim.rank(score)) {
            Some((_, score)) => format!(" Within it, the best score is {score}."),
            None => " Within it, there is no solution.".into(),
        };
    }
    Some(notice)
}

fn part_notice(graph: &Graph, held: usize) -> Option<String> {
    let centre = match (graph.inner.solution_length(), graph.inner.starts().len()) {
        (Some(_), 1) => "solution",
        (Some(_), _) => "solution and the best setups",
        (None, 1) => "start",
        (None, _) => "first setups",
    };
    let part = format!("the {} states nearest to the {centre}", grouped(held));
    (held < graph.state_count())
        .then(|| format!("The graph is too large for a page. These are {part}."))
}

/// The heading of a list of `listed` setups.
pub(super) fn setups_heading(graph: &Graph, listed: usize) -> String {
    let starts = graph.inner.starts().len();
    let part = if listed < starts { format!("{} of ", grouped(listed)) } else { String::new() };
    // Only a limit that strikes before the first move can leave setups out.
    let so_far = if graph.limit().is_some() && graph.depths().len() == 1 { " so far" } else { "" };
    let order = match graph.inner.solution_length().filter(|_| starts > 1) {
        Some(_) if graph.is_complete() => ", best first",
        Some(_) => ", the best so far first",
        None if starts > 1 && graph.value.is_some() => ", best first",
        None => "",
    };
    format!("{part}{}{so_far}{order}", plural(starts, "setup"))
}
