//! Bounds on the value of every state, which close in from both sides: see Haddad and Monmege,
//! "Interval iteration algorithm for MDPs and IMDPs" (2018).

use super::Interval;
use super::arena::{Arena, Side, components};
use super::attractor::UNRANKED;
use super::end_components::{EndComponent, Scratch};
use crate::answer::Aim;
use crate::space::{Standing, Worked};
use crate::watch::Watch;

/// How much wider all the cycles together may leave an interval.
const TOLERANCE: f64 = 1e-10;
const UNKNOWN: Interval = [f64::NEG_INFINITY, f64::INFINITY];
const SIDES: [Side; 2] = [Side::Second, Side::First];

impl Arena<'_> {
    /// The bounds of each state, and whether it is on a cycle.
    pub(super) async fn bounds(self, watch: &Watch) -> Worked<(Vec<Interval>, Vec<bool>)> {
        let mut bounds = self.known_bounds(watch).await?;
        let mut scratch = Scratch::new(bounds.len());
        let mut is_cyclic = vec![self.objective.is_result(); bounds.len()];
        let is_open = |state: &u32| bounds[*state as usize] == UNKNOWN;
        let successors = |state| self.graph.edges(state).iter().map(|it| it.target).filter(is_open);
        let open = Vec::from_iter(self.graph.states().filter(is_open));
        // A sure win is not worked out, but its moves must still make progress.
        self.graph.states().filter(|it| !is_open(it)).for_each(|it| is_cyclic[it as usize] = true);
        let components = components(&open, &mut scratch.places, successors);
        let has_cycle = |states: &&Vec<u32>| {
            states.len() > 1 || self.graph.edges(states[0]).iter().any(|it| it.target == states[0])
        };
        let tolerance = TOLERANCE / components.iter().filter(has_cycle).count() as f64;
        for (index, states) in components.iter().enumerate() {
            if has_cycle(&states) {
                states.iter().for_each(|&state| is_cyclic[state as usize] = true);
                self.iterate(states, tolerance, &mut bounds, &mut scratch, watch).await?;
            } else {
                self.tighten(states[0], &mut bounds);
            }
            if index % 1024 == 0 {
                watch.rest().await?;
            }
        }
        Ok((bounds, is_cyclic))
    }

    /// The values that follow from the shape of the graph alone. The others are [`UNKNOWN`].
    async fn known_bounds(self, watch: &Watch) -> Worked<Vec<Interval>> {
        let (graph, objective) = (self.graph, self.objective);
        let mut bounds = vec![UNKNOWN; graph.states().len()];
        for state in graph.states().filter(|&state| self.is_end(state)) {
            let payoff = objective.payoff(graph.standing(state), graph.score(state));
            let is_exact =
                payoff.abs() < (1u64 << f64::MANTISSA_DIGITS) as f64 || payoff.is_infinite();
            bounds[state as usize] =
                if is_exact { [payoff; 2] } else { [payoff.next_down(), payoff.next_up()] };
        }
        if objective.is_result() {
            bounds.fill([0.0; 2]);
            for (side, end) in [(Side::First, Standing::Won), (Side::Second, Standing::Lost)] {
                let ranks = self.attract(side, |it| graph.standing(it) == end, |_, _| true, watch);
                let won = bounds.iter_mut().zip(ranks.await?).filter(|it| it.1 != UNRANKED);
                won.for_each(|(bounds, _)| *bounds = [side.gain(1.0); 2]);
            }
        } else if !objective.has_opponent
            && (objective.aim == Aim::FewestMoves || objective.must_win)
        {
            for (bounds, is_sure) in bounds.iter_mut().zip(self.sure_wins(watch).await?) {
                match (objective.must_win, is_sure) {
                    (true, false) => *bounds = [f64::NEG_INFINITY; 2],
                    (false, true) => *bounds = [1.0; 2],
                    _ => {}
                }
            }
        }
        Ok(bounds)
    }

    /// One bound on what the best move of a state is worth.
    #[inline]
    fn best(self, state: u32, bounds: &[Interval], side: Side) -> f64 {
        let mover = self.mover(state);
        let worths = self.moves(state).map(|outcomes| self.worth(&outcomes, bounds, side));
        worths.fold(mover.gain(f64::NEG_INFINITY), |a, b| mover.better(a, b))
    }

    /// Applies the Bellman equation to both bounds of a state. Tells whether either moved.
    #[inline]
    fn tighten(self, state: u32, bounds: &mut [Interval]) -> bool {
        let best = SIDES.map(|side| self.best(state, bounds, side));
        let [low, high] = bounds[state as usize];
        bounds[state as usize] = [low.max(best[0]), high.min(best[1])];
        bounds[state as usize] != [low, high]
    }

    /// Narrows the bounds of a strongly connected component, whose successors have theirs.
    async fn iterate(
        self,
        states: &[u32],
        tolerance: f64,
        bounds: &mut [Interval],
        scratch: &mut Scratch,
        watch: &Watch,
    ) -> Worked {
        let targets = states.iter().flat_map(|&state| self.graph.edges(state));
        let exits = targets.map(|edge| bounds[edge.target as usize]).filter(|it| it[0].is_finite());
        let (mut range, mut width) = ([0.0f64; 2], 0.0f64);
        for [low, high] in exits {
            (range, width) = ([range[0].min(low), range[1].max(high)], width.max(high - low));
        }
        if self.counts_costs() {
            range[0] -= self.most_cost(states, bounds, watch).await?;
        }
        states.iter().for_each(|&state| bounds[state as usize] = range);
        let (mut sets, mut was_still) = (Vec::new(), false);
        for sweep in 1u64.. {
            // Only an opponent's best moves change the sets, and those settle with the bounds.
            let is_due = self.objective.has_opponent && sweep.is_power_of_two() || sweep == 1;
            if is_due || was_still {
                sets.clear();
                for side in
                    SIDES.into_iter().filter(|&it| it == Side::First || !self.objective.must_win)
                {
                    sets.extend(self.end_components(states, side, bounds, scratch, watch).await?);
                }
            }
            let (mut has_moved, mut widest) = (false, 0.0f64);
            for state in in_sweep(states, sweep) {
                has_moved |= self.tighten(state, bounds);
                widest = widest.max(bounds[state as usize][1] - bounds[state as usize][0]);
                if (u64::from(state) + sweep).is_multiple_of(1024) {
                    watch.rest().await?;
                }
            }
            sets.iter().for_each(|set| has_moved |= self.deflate(set, bounds));
            if widest <= width + tolerance || was_still && !has_moved {
                break;
            }
            was_still = !has_moved;
            if sweep >= 64 && sweep.is_power_of_two() {
                for side in
                    SIDES.into_iter().filter(|&it| it == Side::First || self.objective.has_opponent)
                {
                    let margin = side.gain(tolerance / 2.0);
                    self.guess_bound(states, (side, margin), &sets, sweep / 2, bounds, watch)
                        .await?;
                }
            }
        }
        Ok(())
    }

    /// Tries for so many `sweeps` to prove that `side` can hope for only a `margin` more than it is sure of.
    ///
    /// Where play can wander almost for ever, hope falls too slowly to wait for. But a bound holds if
    /// no move betters it, and endless play does not: see Hartmanns and Kaminski, "Optimistic value
    /// iteration" (2020).
    async fn guess_bound(
        self,
        states: &[u32],
        (side, margin): (Side, f64),
        sets: &[EndComponent],
        sweeps: u64,
        bounds: &mut [Interval],
        watch: &Watch,
    ) -> Worked {
        let (hope, sure) = (side as usize, side.other() as usize);
        let before = Vec::from_iter(states.iter().map(|&state| bounds[state as usize][hope]));
        states
            .iter()
            .for_each(|&it| bounds[it as usize][hope] = bounds[it as usize][sure] + margin);
        let mut holds = false;
        for sweep in 0..sweeps {
            holds = true;
            for state in in_sweep(states, sweep) {
                let best = self.best(state, bounds, side);
                holds &= side.gain(best)
                    <= side.gain(std::mem::replace(&mut bounds[state as usize][hope], best));
                if (u64::from(state) + sweep).is_multiple_of(1024) {
                    watch.rest().await?;
                }
            }
            if holds {
                break;
            }
        }
        // An opponent's end components are only those of their present best moves.
        let covers_endless = |&state: &u32| side.gain(bounds[state as usize][hope]) >= 0.0;
        holds &= match self.objective.has_opponent {
            true => states.iter().all(covers_endless),
            false => {
                self.objective.must_win || sets.iter().flat_map(|it| &it.states).all(covers_endless)
            }
        };
        for (&state, before) in states.iter().zip(before) {
            let guessed = &mut bounds[state as usize][hope];
            *guessed = if holds { side.other().better(*guessed, before) } else { before };
        }
        Ok(())
    }

    /// A bound on what it costs, in the mean, to leave a component for a state that wins for sure.
    ///
    /// Each state gets a plan that has left with a chance of at least a half. To follow such plans
    /// one after another costs at most twice as much as the dearest.
    async fn most_cost(self, states: &[u32], bounds: &[Interval], watch: &Watch) -> Worked<f64> {
        let mut plans: foldhash::HashMap<u32, (f64, f64)> =
            states.iter().map(|&state| (state, (1.0, 0.0))).collect();
        while plans.values().any(|&(stays, _)| stays > 0.49) {
            for &state in states {
                let is_safe = |target: u32| bounds[target as usize][1] > f64::NEG_INFINITY;
                let safe = self.moves(state).filter(|it| self.targets(it).all(is_safe));
                let plan = |outcomes| {
                    self.chances(&outcomes).fold((0.0, 0.0), |(stays, cost), (edge, chance)| {
                        let later = plans.get(&edge.target).copied().unwrap_or_default();
                        (stays + chance * later.0, cost + chance * (later.1 + f64::from(edge.cost)))
                    })
                };
                let surest = safe.map(plan).min_by(|a, b| a.0.total_cmp(&b.0));
                plans.extend(surest.map(|plan| (state, plan)));
            }
            watch.rest().await?;
        }
        Ok(2.0 * plans.values().fold(0.0, |most, &(_, cost)| cost.max(most)))
    }
}

/// News travels far only in the direction of a sweep, so every other one goes backwards.
fn in_sweep(states: &[u32], sweep: u64) -> impl Iterator<Item = u32> {
    let last = states.len() - 1;
    (0..=last).map(move |index| states[if sweep.is_multiple_of(2) { index } else { last - index }])
}
