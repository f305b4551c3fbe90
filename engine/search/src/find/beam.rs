//! Beam search: breadth first, keeping only the most promising states of each layer. It is run again
//! and again, ever wider. What it finds does not depend on the backend or the number of threads.

use std::cmp::Reverse;

use fastrand::Rng;

use super::nodes::{Node, Nodes, Rating, expand, rate};
use crate::answer::{Aim, Found};
use crate::crew::Crew;
use crate::setups::Setups;
use crate::space::{Children, Plan, Space, Standing, Worked, Worker};
use crate::watch::Watch;

/// Gives each better solution to `take`, until that returns true or a beam has held every state.
/// Without a score, it also ends once a wider beam has not bettered its solution.
pub async fn beam(
    space: &dyn Space,
    plan: &Plan,
    aim: Aim,
    take: &dyn Fn(Found) -> bool,
    watch: &Watch,
) -> Worked {
    let mut beam = Beam { space, plan, aim, take, watch, best: None, states: 0, is_over: false };
    for round in 1.. {
        let before = beam.best;
        let has_cut = beam.run(4 << (2 * round), round).await?;
        let has_settled = matches!(before, Some((None, _))) && beam.best == before;
        if !has_cut || has_settled || beam.is_over {
            break;
        }
    }
    Ok(())
}

struct Beam<'a> {
    space: &'a dyn Space,
    plan: &'a Plan,
    aim: Aim,
    take: &'a dyn Fn(Found) -> bool,
    watch: &'a Watch,
    /// The rank of the best solution's score, and its moves.
    best: Option<(Option<i64>, u32)>,
    states: u64,
    is_over: bool,
}

/// The states of a layer that no earlier one has kept.
struct Candidates {
    states: Nodes,
    /// By how many moves each is reached. One that many lead to is seldom a dead end.
    arrivals: Vec<u32>,
}

impl Candidates {
    fn add(&mut self, key: &[u32], node: Node, kept: &Nodes) {
        if let Some(known) = self.states.find(key) {
            self.arrivals[known as usize] += 1;
        } else if kept.find(key).is_none() {
            self.states.add(key, node);
            self.arrivals.push(1);
        }
    }
}

impl Beam<'_> {
    /// One search that keeps so many states a layer. It tells whether any were left out.
    async fn run(&mut self, beam_width: usize, round: u32) -> Worked<bool> {
        /// A round gives up after so many layers without a better estimate, times its number.
        const PATIENCE: u32 = 60;
        let Self { space, watch, .. } = *self;
        let (width, batch) = (space.width(), space.batch());
        space.interner().inspect(|interner| interner.clear());
        let mut kept = Nodes::new(width, Setups::new(space, self.plan, watch).take().await?);
        let mut crew = Crew::new(space, watch, self.plan.threads);
        let mut rng = Rng::with_seed(round.into());
        let fresh = || Candidates { states: Nodes::new(width, Vec::new()), arrivals: Vec::new() };
        let mut candidates = fresh();
        for (setups, first) in kept.setups.chunks(batch).zip((0..).step_by(batch)) {
            let start = |worker: &mut dyn Worker| {
                let mut starts = Children::traced();
                worker.start(setups, &mut starts).map(|()| starts)
            };
            let starts = crew.alone(start).await?;
            for (key, via) in starts.keys.chunks_exact(width).zip(&starts.vias) {
                candidates.add(key, Node { parent: first + via.parent, label: 0, depth: 0 }, &kept);
            }
        }
        let (mut least, mut deadline, mut has_cut) = (i64::MAX, 0, false);
        for depth in 0.. {
            let Candidates { states, arrivals } = std::mem::replace(&mut candidates, fresh());
            let mut parts =
                Vec::from_iter(states.keys.chunks(batch * width).map(|it| (it, Vec::new())));
            crew.share(&mut parts, |worker, (keys, out)| rate(worker, keys, width, out)).await?;
            let mut open = Vec::new();
            for (rating, state) in parts.iter().flat_map(|(_, ratings)| ratings).zip(0..) {
                self.note(rating, states.nodes[state as usize], &kept);
                if rating.standing == Standing::Playing {
                    open.push((
                        rating.estimate,
                        Reverse(arrivals[state as usize]),
                        rng.u32(..),
                        state,
                    ));
                }
            }
            if let Some(lowest) = open.iter().map(|it| it.0).min().filter(|&it| it < least) {
                (least, deadline) = (lowest, depth + depth / 2 + PATIENCE * round);
            }
            if self.is_over || open.is_empty() || !self.may_improve_after(depth) {
                break;
            } else if depth >= deadline {
                return Ok(true);
            } else if open.len() > beam_width {
                has_cut = true;
                open.select_nth_unstable(beam_width);
                open.truncate(beam_width);
            }
            let first = kept.nodes.len();
            open.iter().for_each(|it| _ = kept.add(states.key(it.3), states.nodes[it.3 as usize]));
            let interned = space.interner().map_or(0, |interner| interner.bytes());
            self.states += states.nodes.len() as u64;
            // The next layer's children and candidates take a few times this one's.
            watch.report(depth, self.states, kept.bytes() + 4 * states.bytes() + interned)?;

            let parents = kept.keys[first * width..].chunks(batch * width);
            let mut parts = Vec::from_iter(parents.map(|keys| (keys, Children::default())));
            crew.share(&mut parts, |worker, (keys, out)| expand(worker, keys, width, out)).await?;
            for ((_, children), first) in parts.iter().zip((first as u32..).step_by(batch)) {
                for (key, via) in children.keys.chunks_exact(width).zip(&children.vias) {
                    let node =
                        Node { parent: first + via.parent, label: via.label, depth: depth + 1 };
                    candidates.add(key, node, &kept);
                }
                watch.pause().await;
            }
        }
        Ok(has_cut)
    }

    fn note(&mut self, rating: &Rating, node: Node, kept: &Nodes) {
        let rank = (rating.score.map(|score| self.aim.rank(score)), node.depth);
        if rating.is_solution() && !self.is_over && self.best.is_none_or(|best| rank < best) {
            self.best = Some(rank);
            self.is_over =
                (self.take)(Found { way: kept.way_to(node), score: rating.score, cost: None });
        }
    }

    fn may_improve_after(&self, depth: u32) -> bool {
        let shortest = self.best.filter(|_| self.aim == Aim::FewestMoves).map(|(_, moves)| moves);
        self.plan.max_moves.is_none_or(|most| depth < most)
            && shortest.is_none_or(|it| depth + 1 < it)
    }
}
