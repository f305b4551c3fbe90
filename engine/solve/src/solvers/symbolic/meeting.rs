//! Searches from the start and from the goal until they meet on every best solution.

use std::collections::BTreeMap;
use std::ops::Bound;

use gridwright_search::Worked;

use super::facts::Facts;
use super::relation::{Heading, Level};
use super::rules::Rules;
use super::sets::{Set, Sets};
use super::side::{Price, Side};

pub struct Meeting {
    pub forward: Side,
    backward: Side,
    /// That of the dearest move.
    stride: Price,
    /// Where all moves cost the same, the cheapest solution is the shortest.
    pub is_uniform: bool,
    /// The least price of a solution so far.
    pub best: Option<Price>,
    /// States that both sides have on solutions of that price, by their price from the start.
    met: BTreeMap<Price, Set>,
}

impl Meeting {
    pub fn new(rules: &Rules, Facts { start, goal, winnable, .. }: &Facts) -> Self {
        Self {
            forward: Side::new(Heading::Forward, rules.moves.clone(), start, winnable),
            backward: Side::new(Heading::Backward, rules.moves.clone(), goal, winnable),
            stride: Price::of_move(rules.moves.last().map_or(0, |it| it.0)),
            is_uniform: rules.moves.len() < 2,
            best: None,
            met: BTreeMap::new(),
        }
    }

    /// The side to advance, or `None` once each best solution has a state in both. A solution that
    /// has none passes from one horizon to the other, but for a move.
    pub fn next(&self, is_one_way: bool) -> Option<Heading> {
        let (ahead, behind) = (self.forward.horizon()?, self.backward.horizon());
        if self.backward.layers.is_empty() {
            return behind.map(|_| Heading::Backward);
        } else if self.forward.layers.is_empty() {
            return Some(Heading::Forward);
        }
        let behind = behind?;
        if self.best.is_some_and(|best| ahead > best || ahead + behind > best + self.stride) {
            return None;
        }
        let is_cheaper = self.backward.nodes < self.forward.nodes;
        Some(if is_cheaper && !is_one_way { Heading::Backward } else { Heading::Forward })
    }

    pub fn states(&self) -> u64 {
        self.forward.states.saturating_add(self.backward.states)
    }

    /// No solution costs less.
    pub fn least_cost(&self) -> u64 {
        let cost = self.horizons().cost.saturating_sub(self.stride.cost);
        self.best.map_or(cost, |best| cost.min(best.cost))
    }

    /// No solution has fewer moves.
    pub fn fewest_moves(&self) -> u64 {
        match self.is_uniform {
            true => self.horizons().moves.saturating_sub(1),
            false => self.least_cost().div_ceil(self.stride.cost),
        }
    }

    fn horizons(&self) -> Price {
        self.forward.horizon().unwrap_or_default() + self.backward.horizon().unwrap_or_default()
    }

    /// Makes the next layer of one side, and looks for it in those of the other.
    pub fn advance(&mut self, heading: Heading, sets: &Sets) -> Worked {
        let (own, other) = match heading {
            Heading::Forward => (&mut self.forward, &self.backward),
            Heading::Backward => (&mut self.backward, &self.forward),
        };
        own.advance(sets)?;
        let (Some((price, layer)), Some((&newest, _))) =
            (own.waiting(), other.layers.last_key_value())
        else {
            return Ok(());
        };
        // A solution through an older layer has met a move earlier.
        for (&rest, theirs) in
            other.layers.iter().rev().take_while(|it| *it.0 + self.stride > newest)
        {
            let (total, both) = (*price + rest, sets.and(layer, theirs)?);
            if both.is_empty() || self.best.is_some_and(|best| best < total) {
                continue;
            }
            if self.best.replace(total) != Some(total) {
                self.met.clear();
            }
            self.met.insert(if heading == Heading::Forward { *price } else { rest }, both);
        }
        Ok(())
    }

    /// Adds the states that lead from the start to those where the sides have met.
    pub fn trace_back(&mut self, rules: &Rules, sets: &Sets) -> Worked {
        let last = self.met.keys().next_back().map_or(Bound::Unbounded, Bound::Excluded);
        let earlier = self.forward.layers.range((Bound::Unbounded, last.cloned()));
        for (&price, layer) in earlier.rev() {
            for (cost, relations) in &rules.moves {
                let Some(later) = self.met.get(&(price + Price::of_move(*cost))) else { continue };
                let leading = sets.and(&sets.image(later, relations, Heading::Backward)?, layer)?;
                let known = self.met.entry(price).or_insert_with(|| sets.nothing());
                *known = sets.or(known, &leading)?;
            }
        }
        Ok(())
    }

    /// Whether a best solution goes on from `state`, if it has `paid` so much to get there.
    pub fn is_on_course(&self, state: &[Level], paid: Price) -> bool {
        let rest = self.best.and_then(|best| {
            let cost = best.cost.checked_sub(paid.cost)?;
            Some(Price { cost, moves: best.moves.checked_sub(paid.moves)? })
        });
        let from_goal = rest.and_then(|rest| self.backward.layers.get(&rest));
        self.met.get(&paid).into_iter().chain(from_goal).any(|set| set.contains(state))
    }
}
