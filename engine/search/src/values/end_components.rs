//! Sets of states in which play can go on for ever. Iteration alone would leave their bounds
//! resting on each other: see Kelmendi and others, "Value iteration for simple stochastic games:
//! stopping criterion and learning algorithm" (2018).

use super::Interval;
use super::arena::{Arena, Outcomes, Side, components};
use crate::space::Worked;
use crate::watch::Watch;

/// States in which the other player can keep the game, unless `side` takes one of the `exits`.
pub(super) struct EndComponent {
    side: Side,
    pub states: Vec<u32>,
    exits: Vec<Outcomes>,
}

/// An entry for each state, kept from one search to the next.
pub(super) struct Scratch {
    pub places: Vec<u32>,
    /// The first state of the set that each is in, or [`NO_SET`].
    sets: Vec<u32>,
}

const NO_SET: u32 = u32::MAX;

impl Scratch {
    pub fn new(states: usize) -> Self {
        Self { places: vec![0; states], sets: vec![NO_SET; states] }
    }
}

impl Arena<'_> {
    /// The largest ones among `states`, where the other player makes only the moves that are best
    /// for them by the bound that `side` is sure of.
    pub(super) async fn end_components(
        self,
        states: &[u32],
        side: Side,
        bounds: &[Interval],
        Scratch { places, sets }: &mut Scratch,
        watch: &Watch,
    ) -> Worked<Vec<EndComponent>> {
        let stays = |state: u32, outcomes: &Outcomes, sets: &[u32]| {
            self.edges(outcomes).iter().all(|edge| {
                sets[edge.target as usize] == sets[state as usize]
                    && !(self.counts_costs() && edge.cost > 0)
            })
        };
        let worth = |outcomes: &Outcomes| self.worth(outcomes, bounds, side.other());
        let mut inside = Vec::from_iter(states.iter().map(|&state| {
            let mut moves = Vec::from_iter(self.moves(state));
            if self.mover(state) != side {
                let best = moves.iter().map(worth).reduce(|a, b| side.other().better(a, b));
                moves.retain(|it| Some(worth(it)) == best);
            }
            (state, moves)
        }));
        inside.sort_unstable_by_key(|it| it.0);
        states.iter().for_each(|&state| sets[state as usize] = states[0]);
        let mut found = Vec::new();
        for round in 0.. {
            let mut has_shrunk = round == 0;
            for (state, moves) in &mut inside {
                let before = moves.len();
                moves.retain(|it| stays(*state, it, sets));
                has_shrunk |= moves.len() < before;
            }
            if !has_shrunk {
                break;
            }
            let own = Vec::from_iter(inside.iter().map(|it| it.0));
            found = components(&own, places, |state| {
                let (_, moves) = &inside[own.partition_point(|&it| it < state)];
                moves.iter().flat_map(|it| self.targets(it))
            });
            found.iter().for_each(|set| set.iter().for_each(|&it| sets[it as usize] = set[0]));
            watch.rest().await?;
        }
        let can_stay = |state| !inside[inside.partition_point(|it| it.0 < state)].1.is_empty();
        let found = found.into_iter().filter(|set| can_stay(set[0])).map(|states| {
            let own = states.iter().filter(|&&state| self.mover(state) == side);
            let sets = &*sets;
            let exits = own.flat_map(|&it| self.moves(it).filter(move |way| !stays(it, way, sets)));
            EndComponent { side, exits: exits.collect(), states }
        });
        let found = found.collect();
        states.iter().for_each(|&state| sets[state as usize] = NO_SET);
        Ok(found)
    }

    /// Holds what `side` can hope for to its best exit, or else endless play. Tells whether a bound moved.
    pub(super) fn deflate(self, set: &EndComponent, bounds: &mut [Interval]) -> bool {
        let side = set.side;
        let endless = if self.objective.must_win { f64::NEG_INFINITY } else { 0.0 };
        let exits = set.exits.iter().map(|it| self.worth(it, bounds, side));
        let best = exits.fold(endless, |a, b| side.better(a, b));
        set.states.iter().fold(false, |has_moved, &state| {
            let hope = &mut bounds[state as usize][side as usize];
            has_moved | (std::mem::replace(hope, side.other().better(*hope, best)) != *hope)
        })
    }
}
