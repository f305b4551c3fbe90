//! Counts and graphs, summed up for a reader.

use gridwright_core::game::Status;
use gridwright_core::wording::{grouped, plural, printable};
use gridwright_search::Aim;
use serde::Serialize;
use serde_json::json;

use crate::error::Result;
use crate::solving::graph::Graph;
use crate::solving::solve::Count;
use crate::solving::value::Value;
use crate::text::legend::Legend;

impl Count {
    /// A line on how many states there are, and a bar chart of them by depth. Needs the `views` feature.
    pub fn report(&self) -> String {
        let states = plural(self.states(), "state");
        let extent = match self.limit() {
            Some(limit) => format!("at least {states}, stopped by {limit}"),
            None if self.is_complete() => states,
            None => format!("{states} within {}", plural(self.depths().len() - 1, "move")),
        };
        format!("{extent} ({} engine)\n{}", self.engine(), histogram(self.depths()))
    }
}

impl Graph {
    /// The figures of the [report](Self::report), under the keys that `docs/graph.md` lists.
    pub fn figures(&self) -> impl Serialize + use<> {
        let hardest = self.inner.hardest();
        json!({
            "states": self.state_count(),
            "edges": self.edge_count(),
            "wins": self.win_count(),
            "losses": self.loss_count(),
            "dead": self.has_dead_states().then(|| self.dead_count()),
            "moves": self.solution_length().or(self.to_end(0)),
            "value": self.value.map(Value::number),
            "score": self.inner.best_score,
            "cost": self.solution_cost(),
            "shortest_solutions": self.inner.is_count_proven().then(|| self.shortest_solutions()),
            "irreversible": self.inner.irreversible_moves(),
            "bottlenecks": self.inner.solution().map(|solution| self.inner.bottlenecks(&solution)),
            "hardest_moves": hardest.and_then(|state| self.inner.to_win(state)),
            "hardest_board": hardest.and_then(|state| self.board_text(state).ok()),
            "depths": self.depths(),
            "complete": self.is_complete(),
            "engine": self.engine().to_string(),
        })
    }

    /// Its size, its dead states, its best solutions, its bottlenecks and its hardest start, as text
    /// that is safe to print. Needs the `views` feature.
    pub fn report(&self) -> Result<String> {
        let unit = self.board.game().unit();
        let states = self.state_count();
        let edges = self.edge_count();
        let cut = self.cutoff().map_or(String::new(), |cause| format!(", cut short {cause}"));
        let size = format!("{} and {}", plural(states, "state"), plural(edges, "edge"));
        let mut text = format!("{size}{cut} ({} engine)\n", self.engine());
        let share = |part: usize, whole: usize| match part {
            0 => "0".into(),
            // Rounding must not make "some" look like "none" or "all".
            _ if part * 100 < whole => format!("{} (under 1%)", grouped(part)),
            _ => format!("{} ({}%)", grouped(part), part * 100 / whole),
        };
        let (so_far, at_least) =
            if self.is_complete() { ("", "") } else { (" so far", "at least ") };
        let wins = grouped(self.win_count());
        let mut rows = Vec::new();
        match self.inner.best_score {
            Some(score) => {
                rows.push(("best states", format!("{wins}, with score {score}{so_far}")))
            }
            None if self.stage().game.goal.win.is_some() => {
                rows.push(("wins", format!("{wins}{so_far}")))
            }
            None => {}
        }
        if self.stage().game.goal.lose.is_some() {
            rows.push(("losses", format!("{}{so_far}", grouped(self.loss_count()))));
        }
        if self.stage().game.goal.draw.is_some() {
            let draws = self.inner.states().filter(|&it| self.status(it) == Status::Drawn);
            rows.push(("draws", format!("{}{so_far}", grouped(draws.count()))));
        }
        if self.has_dead_states() {
            rows.push(("dead states", format!("{at_least}{}", share(self.dead_count(), states))));
        }
        rows.extend(
            self.inner.irreversible_moves().map(|it| ("irreversible edges", share(it, edges))),
        );
        rows.extend(solution_rows(self)?);
        rows.extend(self.value_rows());
        if let Some(bound) = self.exceeded_bound() {
            let note = format!("{}, which only `solve` obeys", plural(bound, unit));
            rows.push(("the rules' bound", note));
        }
        for (name, value) in rows {
            text += &format!("  {name:<20}{}\n", printable(&value));
        }
        Ok(format!("{text}\n{}{}", histogram(self.depths()), hardest_start(self)))
    }

    /// Whether it is known of any state that it cannot be won.
    fn has_dead_states(&self) -> bool {
        let is_chance =
            |it: Value| it.objective.aim == Aim::FewestMoves && !it.objective.has_opponent;
        self.inner.aim.is_some() || self.value.is_some_and(is_chance)
    }

    /// What best play makes of the start, in words.
    pub(super) fn value_words(&self) -> Option<String> {
        self.value.map(|value| value.words(self.board.info().players, self.to_end(0)))
    }

    /// The value, and the worth of each first move.
    fn value_rows(&self) -> Vec<(&'static str, String)> {
        const MOST_MOVES: usize = 12;
        let Some(words) = self.value_words() else {
            let is_missing = self.stage().game.needs_policy() && self.board.aim().is_some();
            return Vec::from_iter(
                is_missing.then(|| ("value", "unknown, as the graph is not whole".into())),
            );
        };
        let mut rows = vec![("value", words)];
        if self.inner.starts().len() == 1 && !self.stage().game.is_simulation() {
            let (world, best) = (self.world(0), self.inner.best_moves(0));
            let mut moves = Vec::from_iter(
                self.inner.edges(0).chunk_by(|a, b| a.label == b.label).map(|it| it[0]),
            );
            moves.sort_by_key(|edge| !best.contains(&edge.label));
            let worths = moves.iter().take(MOST_MOVES).filter_map(|edge| {
                let length = self.to_end(edge.target).map(|it| it + 1);
                let worth = self.worth(0, edge.label)?.words(self.board.info().players, length);
                let name = if best.contains(&edge.label) { "a best move" } else { "another move" };
                Some((name, format!("{}: {worth}", self.spell(&world, edge.label))))
            });
            rows.extend(worths);
        }
        rows
    }

    /// What has cut it short: `by the limit on time`, or `at 5 moves`.
    pub(super) fn cutoff(&self) -> Option<String> {
        match self.limit() {
            Some(limit) => Some(format!("by {limit}")),
            None if self.is_complete() => None,
            None => {
                Some(format!("at {}", plural(self.depths().len() - 1, self.board.game().unit())))
            }
        }
    }

    /// The rules' bound on moves, if the graph goes past it.
    pub(super) fn exceeded_bound(&self) -> Option<u32> {
        // The cheapest solution can be longer than the graph is deep.
        let solution = self.inner.solution_length().unwrap_or(0) as usize;
        let longest = self.depths().len().saturating_sub(1).max(solution);
        self.stage().most_moves.filter(|&bound| longest > bound as usize)
    }
}

fn solution_rows(graph: &Graph) -> Result<Vec<(&'static str, String)>> {
    let Some(solution) = graph.inner.solution() else {
        let none = if graph.is_complete() { "none" } else { "none so far" };
        return Ok(Vec::from_iter(graph.inner.aim.is_some().then(|| ("solutions", none.into()))));
    };
    let moves = solution.way.moves.len();
    let count = grouped(graph.inner.count_shortest());
    let so_far = if graph.inner.is_count_proven() { "" } else { " so far" };
    let length = plural(moves, graph.board.game().unit());
    let mut rows = vec![match graph.inner.solution_cost() {
        cost if !graph.inner.is_solution_proven() => {
            let cost = cost.map_or(String::new(), |cost| format!("cost {cost} in "));
            ("best so far", format!("{cost}{length}; a better solution may be cut off"))
        }
        Some(cost) => ("best solutions", format!("{count}{so_far}, of cost {cost} in {length}")),
        None => ("shortest solutions", format!("{count}{so_far}, of {length}")),
    }];
    let bottlenecks = graph.inner.bottlenecks(&solution);
    let depths = bottlenecks.iter().map(|&state| graph.inner.depth(state).to_string());
    let at_least = if graph.is_complete() { "" } else { "at least " };
    rows.push(match bottlenecks.len() {
        0 => ("bottlenecks", format!("{at_least}0")),
        count => {
            let depths = abridged(depths, ", ", 8);
            ("bottlenecks", format!("{at_least}{}, at depth {depths}", grouped(count)))
        }
    });
    let lists = [
        ("setup", graph.setup(solution.states[0])),
        ("moves", graph.board.spell_moves(&solution.way)?),
    ];
    for (name, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
        rows.push((name, abridged(list.into_iter(), "; ", 12)));
    }
    Ok(rows)
}

fn abridged(items: impl ExactSizeIterator<Item = String>, gap: &str, most: usize) -> String {
    let more = items.len().saturating_sub(most);
    let shown = items.take(most).collect::<Vec<_>>().join(gap);
    if more == 0 { shown } else { format!("{shown} and {} more", grouped(more)) }
}

/// The board is not indented, so that it can be copied into a file.
fn hardest_start(graph: &Graph) -> String {
    let Some((state, moves @ 1..)) =
        graph.inner.hardest().and_then(|it| Some((it, graph.inner.to_win(it)?)))
    else {
        return String::new();
    };
    let goal = match (graph.inner.best_score, graph.solution_cost()) {
        (Some(_), _) => "the best score",
        (_, Some(_)) => "its cheapest win",
        _ => "a win",
    };
    let mut text =
        format!("\nThe hardest start is {} from {goal}", plural(moves, graph.board.game().unit()));
    let setup = graph.setup(state);
    if !setup.is_empty() {
        text += &format!(", with the setup `{}`", setup.join("; "));
    }
    let mut remark = String::new();
    let board = graph.board_text(state).unwrap_or_else(|why| {
        remark = format!("\nThat is only a picture, as {why}.");
        Legend::new(graph.stage()).rows(&graph.world(state)).join("\n")
    });
    format!("{text}:\n{board}{remark}").lines().map(|line| printable(line) + "\n").collect()
}

/// States by depth, as bars. Many depths share a bar.
fn histogram(depths: &[u64]) -> String {
    const MOST_BARS: usize = 40;
    const LONGEST_BAR: u64 = 50;
    let step = depths.len().div_ceil(MOST_BARS).max(1);
    let bars = depths.chunks(step).zip((0..).step_by(step)).map(|(counts, first)| {
        let last = first + counts.len() - 1;
        let label = if last == first { first.to_string() } else { format!("{first}-{last}") };
        (label, counts.iter().sum::<u64>())
    });
    let bars: Vec<_> = bars.collect();
    let most = bars.iter().map(|&(_, count)| count).max().unwrap_or(0);
    let labels = bars.iter().map(|(label, _)| label.len()).fold(5, usize::max);
    let counts = grouped(most).len().max(6);
    let mut text = format!("  {:>labels$}  {:>counts$}\n", "depth", "states");
    for (label, count) in bars {
        let bar = "█".repeat((count * LONGEST_BAR).div_ceil(most.max(LONGEST_BAR)) as usize);
        text += &format!("  {label:>labels$}  {:>counts$}  {bar}\n", grouped(count));
    }
    text
}
