//! The best moves of every state of a graph.

use super::arena::{Arena, Outcomes, Side};
use super::attractor::UNRANKED;
use super::{Interval, Objective, Valuation};
use crate::graph::StateGraph;
use crate::record::Opening;
use crate::space::Worked;
use crate::watch::Watch;

pub struct Values {
    /// Where no play wins for certain, it is to win, whatever that costs.
    pub objective: Objective,
    pub bounds: Vec<Interval>,
    /// For a state on a cycle: the fewest moves to an end that the player who is ahead can hope for.
    ranks: Vec<u32>,
    is_cyclic: Vec<bool>,
}

impl Arena<'_> {
    /// Whether the bounds leave it open that the move keeps the value of its state.
    fn may_keep_value(self, state: u32, outcomes: &Outcomes, bounds: &[Interval]) -> bool {
        let mover = self.mover(state);
        mover.gain(self.worth(outcomes, bounds, mover))
            >= mover.gain(bounds[state as usize][mover.other() as usize])
    }

    /// The player who is better off than with endless play, if one is.
    fn leader(self, [low, high]: Interval) -> Option<Side> {
        match () {
            _ if low > 0.0 || self.objective.must_win && low.is_finite() => Some(Side::First),
            _ if high < 0.0 && self.objective.has_opponent => Some(Side::Second),
            _ => None,
        }
    }

    async fn values(self, watch: &Watch) -> Worked<Values> {
        let (bounds, is_cyclic) = self.bounds(watch).await?;
        let mut keeps = vec![false; self.graph.links.edges.len()];
        for state in self.graph.states() {
            self.moves(state)
                .for_each(|it| keeps[it.start] = self.may_keep_value(state, &it, &bounds));
        }
        let mut ranks = vec![UNRANKED; bounds.len()];
        for side in [Side::First, Side::Second] {
            let leads = |state: u32| self.leader(bounds[state as usize]) == Some(side);
            let is_allowed = |state, outcomes: &Outcomes| keeps[outcomes.start] && leads(state);
            let own = self.attract(side, leads, is_allowed, watch).await?;
            ranks.iter_mut().zip(own).for_each(|(rank, own)| *rank = own.min(*rank));
        }
        Ok(Values { objective: self.objective, bounds, ranks, is_cyclic })
    }

    /// The best setup, with its value.
    fn best_opening<'o>(
        self,
        all: &'o [Opening],
        bounds: &[Interval],
    ) -> (Option<&'o Opening>, Interval) {
        let worth = |opening: &Opening, side| {
            self.mean(opening.outcomes.iter().map(|(edge, chance)| (edge, *chance)), bounds, side)
        };
        let best = |side| all.iter().map(|it| worth(it, side)).reduce(f64::max);
        let value =
            [Side::Second, Side::First].map(|it| best(it).unwrap_or(bounds[0][it as usize]));
        (all.iter().find(|it| worth(it, Side::First) >= value[0]), value)
    }
}

impl StateGraph {
    /// Works out the [values](Self::values) of a complete graph.
    pub async fn evaluate(&mut self, objective: Objective, watch: &Watch) -> Worked<Valuation> {
        let mut arena = Arena { graph: self, objective };
        let mut values = arena.values(watch).await?;
        let may_not_win =
            arena.best_opening(&self.openings, &values.bounds).1[1] == f64::NEG_INFINITY;
        if may_not_win {
            arena.objective = objective.for_any_win();
            values = arena.values(watch).await?;
        }
        let (opening, value) = arena.best_opening(&self.openings, &values.bounds);
        let start = match opening.map(|it| &it.outcomes[..]) {
            Some([(only, _)]) => Some(only.target),
            Some(_) => None,
            None => Some(0),
        };
        let mut valuation = Valuation {
            states: self.states().len() as u64,
            value,
            may_not_win,
            is_second: start.is_some_and(|start| arena.mover(start) == Side::Second),
            setup: opening.map(|it| it.setup.clone()).unwrap_or_default(),
            ..Valuation::default()
        };
        self.values = Some(values);
        valuation.best = start.map_or(Vec::new(), |start| self.best_moves(start));
        if !objective.has_chance {
            valuation.line = self.line();
        }
        Ok(valuation)
    }

    fn arena(&self) -> Option<(Arena<'_>, &Values)> {
        self.values
            .as_ref()
            .map(|values| (Arena { graph: self, objective: values.objective }, values))
    }

    /// The labels of the moves that keep a state's value, with the one to play first. On a cycle,
    /// the player who is ahead must also get on, and the other holds out.
    pub fn best_moves(&self, state: u32) -> Vec<u32> {
        let Some((arena, Values { bounds, ranks, is_cyclic, .. })) = self.arena() else {
            return Vec::new();
        };
        let mut best =
            Vec::from_iter(arena.moves(state).filter(|it| arena.may_keep_value(state, it, bounds)));
        let rank = ranks[state as usize];
        if is_cyclic[state as usize] && rank != UNRANKED {
            // Where the other player is ahead, a rank counts towards their end.
            let leader = |state: u32| arena.leader(bounds[state as usize]);
            let rank_of =
                |to: u32| if leader(to) == leader(state) { ranks[to as usize] } else { UNRANKED };
            best.retain(|it| arena.targets(it).map(rank_of).min() == Some(rank - 1));
            // A move that only may get nearer can take exponentially long.
            let mean_rank = |outcomes: &Outcomes| -> f64 {
                let own = |target: u32| f64::from(rank_of(target).min(2 * rank + 2));
                arena.chances(outcomes).map(|(edge, chance)| chance * own(edge.target)).sum()
            };
            best.sort_by_cached_key(|it| (mean_rank(it) * 1e6).round() as u64);
        }
        best.iter().map(|it| arena.edges(it)[0].label).collect()
    }

    /// Bounds on what the move with this label is worth.
    pub fn worth(&self, state: u32, label: u32) -> Option<Interval> {
        let (arena, values) = self.arena()?;
        let outcomes = arena.moves(state).find(|it| arena.edges(it)[0].label == label)?;
        Some([Side::Second, Side::First].map(|side| arena.worth(&outcomes, &values.bounds, side)))
    }

    /// Where the result is a win or a loss for certain: the moves of both players under best play.
    pub fn moves_to_end(&self, state: u32) -> Option<u32> {
        let values = self.values.as_ref().filter(|it| it.objective.is_result())?;
        Some(values.ranks[state as usize]).filter(|&rank| rank != UNRANKED)
    }

    fn line(&self) -> Vec<u32> {
        let (mut line, mut state, mut seen) = (Vec::new(), 0, foldhash::HashSet::default());
        while let Some(&label) = self.best_moves(state).first().filter(|_| seen.insert(state)) {
            line.push(label);
            state = self.edges(state).iter().find(|it| it.label == label).map_or(0, |it| it.target);
        }
        line
    }
}
