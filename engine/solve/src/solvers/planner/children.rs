//! Lists the moves from a state, and rates each without making it.

use foldhash::HashMap;

use super::cuts::Stop;
use super::deadlocks::Deadlocks;
use super::domain::Shift;
use super::heading::{Distances, Heading, Scratch};
use super::matching::Matching;
use super::order::Order;
use super::set::Set;
use super::style::Style;
use super::task::State;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Features {
    /// How many moves are left by the order of packing.
    pub left: u16,
    pub regions: u8,
}

/// A token's move, and what it leads to.
#[derive(Clone, Copy)]
pub struct Child {
    pub take: u16,
    pub put: u16,
    pub place: u16,
    /// It is less for a move that there is more reason to make.
    pub weight: u8,
    pub features: Features,
    /// About how many shifts bring all tokens to targets.
    pub distance: u16,
    /// How many places the agent cannot walk to.
    pub barred: u16,
}

impl Child {
    /// The least is tried first. The moves before it weigh `before`.
    pub fn rank(&self, style: &Style, before: u32) -> u32 {
        let [weight, left, regions, distance, barred] = style.factors;
        weight * (before + u32::from(self.weight))
            + left * u32::from(self.features.left)
            + regions * u32::from(self.features.regions)
            + distance * u32::from(self.distance)
            + barred * u32::from(self.barred)
    }
}

pub struct Expander<'a> {
    heading: Heading<'a>,
    order: Order,
    style: Style,
    deadlocks: Deadlocks<'a>,
    /// By the tokens that are frozen.
    distances: HashMap<Set, Distances>,
    table_bytes: usize,
    matching: Matching,
    scratch: Scratch,
    /// By token, where it could go before the last move.
    earlier: Vec<Set>,
}

impl<'a> Expander<'a> {
    pub fn new(heading: Heading<'a>, order: Order, style: Style) -> Self {
        Self {
            heading,
            order,
            style,
            deadlocks: Deadlocks::new(heading, heading.distances(Set::default()).dead),
            distances: HashMap::default(),
            table_bytes: 0,
            matching: Matching::default(),
            scratch: Scratch::default(),
            earlier: vec![Set::default(); heading.domain.task.facts],
        }
    }

    pub fn bytes(&self) -> usize {
        self.table_bytes + self.deadlocks.bytes()
    }

    /// A state's features and its children, the best first, unless it is dead. The agent has the
    /// `region`, and has `moved` a token by one of the `siblings`.
    pub fn expand(
        &mut self,
        state: State,
        region: Set,
        moved: Option<u16>,
        siblings: &[Child],
    ) -> Option<(Features, Box<[Child]>)> {
        let heading @ Heading { domain, shifts, .. } = self.heading;
        let frozen = self.deadlocks.frozen(state.facts, region)?;
        let regions = domain.regions(state.facts);
        let is_new = |corral: Set| {
            corral != region && !domain.around(corral, Set::from_iter(moved)).is_empty()
        };
        if regions.iter().any(|&corral| is_new(corral) && self.deadlocks.is_shut(state, corral)) {
            return None;
        }
        let distances = &*self.distances.entry(frozen).or_insert_with(|| {
            let distances = heading.distances(frozen);
            self.table_bytes += distances.bytes();
            distances
        });
        let loose = state.facts - frozen;
        let rows = Vec::from_iter(loose.iter().map(|it| distances.row(domain, it, state.place)));
        let distance = self.matching.solve(&rows)?;
        let stages = self.order.near(state.facts);
        let features = Features { left: stages.left(), regions: regions.len() as u8 };

        loose.iter().for_each(|token| self.earlier[usize::from(token)] = Set::default());
        siblings.iter().for_each(|it| self.earlier[usize::from(it.take)].insert(it.put));
        let mut children = Vec::new();
        // To move the same token again leads to a sibling.
        for (take, row) in loose.iter().zip(rows).filter(|(token, _)| Some(*token) != moved) {
            let others = state.facts.without(take);
            let allowed = |it: &Shift| !distances.dead.has(it.put) && it.is_supported(&others);
            let mut firsts = shifts[usize::from(take)].iter();
            if !firsts.any(|it| region.has(it.from) && allowed(it) && it.is_clear(&others)) {
                continue;
            }
            let (cuts, stops) = heading.stops((state, take), allowed, &mut self.scratch);
            let regions = regions.len().saturating_sub(cuts.splits(domain, take));
            let rest = distance - self.matching.reduced(row);
            for stop @ &Stop { fact: put, place, .. } in stops.iter().skip(1) {
                let distance = rest + self.matching.reduced(distances.row(domain, put, place));
                let Ok(distance) = u16::try_from(distance.max(0)) else { continue };
                let regions = (regions + cuts.splits(domain, put)) as u8;
                let features = Features { left: stages.left_after(take, put), regions };
                let is_old = self.earlier[usize::from(take)].has(put);
                let weight = if is_old { self.style.unrelated } else { 1 };
                let barred = domain.task.places as u16 - cuts.room(domain, stop);
                children.push(Child { take, put, place, weight, features, distance, barred });
            }
        }
        advise(&mut children, &self.style, features, (domain.task.places - region.len()) as u16);
        children.sort_unstable_by_key(|child| child.rank(&self.style, 0));
        Some((features, children.into()))
    }
}

/// Takes the weight off the best move for each of three aims. `barred` is the state's own.
fn advise(children: &mut [Child], style: &Style, now: Features, barred: u16) {
    let rank =
        |it: &Child| (it.features.regions, it.features.left, style.lot(it.take), it.distance);
    // The cost is `None` for a move that does not serve the aim.
    let mut favour = |cost: &dyn Fn(&Child) -> Option<u16>| {
        let harmless = children.iter_mut().filter(|it| it.features.left <= now.left);
        let helpful = harmless.filter_map(|it| Some((cost(it)?, it)));
        if let Some((_, best)) = helpful.min_by_key(|(cost, it)| (*cost, rank(it))) {
            best.weight = 0;
        }
    };
    favour(&|it| (it.features.left < now.left).then_some(0));
    favour(&|it| (it.features.regions < now.regions).then_some(0));
    favour(&|it| (it.barred + 1 < barred).then_some(it.barred));
}
