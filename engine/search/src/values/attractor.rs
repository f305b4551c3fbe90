//! The states from which a player can bring the game to a certain end.

use std::collections::VecDeque;

use super::arena::{Arena, Outcomes, Side};
use crate::space::{Standing, Worked};
use crate::watch::Watch;

/// The rank of a state that is not attracted.
pub(super) const UNRANKED: u32 = u32::MAX;

impl Arena<'_> {
    /// For each state, the fewest moves in which `side` can force a chance of an end that `is_goal`.
    /// Both players make only moves that `is_allowed` accepts.
    pub(super) async fn attract(
        self,
        side: Side,
        is_goal: impl Fn(u32) -> bool,
        is_allowed: impl Fn(u32, &Outcomes) -> bool,
        watch: &Watch,
    ) -> Worked<Vec<u32>> {
        let mut ranks = vec![UNRANKED; self.graph.states().len()];
        let ends = self.graph.states().filter(|&state| self.is_end(state) && is_goal(state));
        let mut queue = VecDeque::from_iter(ends);
        queue.iter().for_each(|&state| ranks[state as usize] = 0);
        while let Some(state) = queue.pop_front() {
            let rank = ranks[state as usize];
            for &source in self.graph.links.sources(state) {
                if ranks[source as usize] != UNRANKED {
                    continue;
                }
                let is_nearer =
                    |it: Outcomes| self.targets(&it).any(|it| ranks[it as usize] <= rank);
                let mut nearer = self
                    .moves(source)
                    .filter(|it| is_allowed(source, it))
                    .map(is_nearer)
                    .peekable();
                let is_forced = match self.mover(source) == side {
                    true => nearer.any(|it| it),
                    false => nearer.peek().is_some() && nearer.all(|it| it),
                };
                if is_forced {
                    ranks[source as usize] = rank + 1;
                    queue.push_back(source);
                }
            }
            if state % 1024 == 0 {
                watch.rest().await?;
            }
        }
        Ok(ranks)
    }

    /// For each state, whether a lone player wins from it with a chance of 1.
    pub(super) async fn sure_wins(self, watch: &Watch) -> Worked<Vec<bool>> {
        let mut is_sure = vec![true; self.graph.states().len()];
        loop {
            let is_won = |state| self.graph.standing(state) == Standing::Won;
            let is_safe = |state: u32, it: &Outcomes| {
                is_sure[state as usize] && self.targets(it).all(|it| is_sure[it as usize])
            };
            let ranks = self.attract(Side::First, is_won, is_safe, watch).await?;
            let fewer = Vec::from_iter(ranks.into_iter().map(|rank| rank != UNRANKED));
            if std::mem::replace(&mut is_sure, fewer) == is_sure {
                return Ok(is_sure);
            }
        }
    }
}
