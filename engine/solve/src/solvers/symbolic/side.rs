//! One end of a search: Dijkstra's method on sets of states. Without costs it is breadth first.

use std::collections::BTreeMap;
use std::ops::Add;

use gridwright_search::Worked;

use super::relation::{Heading, Relation};
use super::sets::{Set, Sets};

/// Solutions are ranked by cost, and then by moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Price {
    pub cost: u64,
    pub moves: u64,
}

impl Price {
    pub fn of_move(cost: u32) -> Self {
        Self { cost: cost.into(), moves: 1 }
    }
}

impl Add for Price {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { cost: self.cost + other.cost, moves: self.moves + other.moves }
    }
}

pub struct Side {
    heading: Heading,
    /// By cost.
    moves: Vec<(u32, Vec<Relation>)>,
    /// The states that are worth a visit, and have had none.
    unseen: Set,
    /// Some states there may have been seen since.
    queue: BTreeMap<Price, Set>,
    /// The states by their price from this end, in its order.
    pub layers: BTreeMap<Price, Set>,
    /// The last layer, if its moves are still to be followed.
    waiting: Option<(Price, Set)>,
    /// The nodes of the last layer, which tell what the next will cost.
    pub nodes: usize,
    pub states: u64,
    /// With this, a state is visited again where a dearer way to it is shorter.
    pub max_moves: Option<u64>,
}

impl Side {
    /// From the states of `first`, and only to those `within` a set.
    pub fn new(
        heading: Heading,
        moves: Vec<(u32, Vec<Relation>)>,
        first: &Set,
        within: &Set,
    ) -> Self {
        let queue = [(Price::default(), first.clone())].into();
        Self {
            heading,
            moves,
            unseen: within.clone(),
            queue,
            layers: Default::default(),
            waiting: Default::default(),
            nodes: Default::default(),
            states: Default::default(),
            max_moves: Default::default(),
        }
    }

    /// No state that is in no layer yet has a lower price. It is `None` if there is no such state.
    pub fn horizon(&self) -> Option<Price> {
        let cheapest = self.moves.first().map_or(0, |it| it.0);
        let onward = self.waiting.as_ref().map(|it| it.0 + Price::of_move(cheapest));
        self.queue.keys().next().copied().into_iter().chain(onward).min()
    }

    pub fn waiting(&self) -> Option<&(Price, Set)> {
        self.waiting.as_ref()
    }

    /// Makes the next layer, unless that is empty.
    pub fn advance(&mut self, sets: &Sets) -> Worked {
        if let Some((price, layer)) =
            self.waiting.take().filter(|it| Some(it.0.moves) != self.max_moves)
        {
            for (cost, relations) in &self.moves {
                let image = sets.image(&layer, relations, self.heading)?;
                let queued = self.queue.entry(price + Price::of_move(*cost));
                let queued = queued.or_insert_with(|| sets.nothing());
                *queued = sets.or(queued, &image)?;
            }
        }
        let Some((price, queued)) = self.queue.pop_first() else { return Ok(()) };
        let mut layer = sets.and(&queued, &self.unseen)?;
        if self.max_moves.is_none() {
            self.unseen = sets.without(&self.unseen, &layer)?;
        } else {
            for (_, cheaper) in self.layers.iter().filter(|it| it.0.moves <= price.moves) {
                layer = sets.without(&layer, cheaper)?;
            }
        }
        if !layer.is_empty() {
            let size = layer.size();
            self.nodes = size.nodes;
            // The goal is given, and often has far more states than could ever be reached.
            let is_given = self.heading == Heading::Backward && self.layers.is_empty();
            self.states = self.states.saturating_add(if is_given { 0 } else { size.states });
            self.layers.insert(price, layer.clone());
            self.waiting = Some((price, layer));
        }
        Ok(())
    }
}
