//! A pattern database: what it costs to bring a few entities home, wherever they and the base state are.

use gridwright_search::{Lease, Limit};

use super::meter::{BATCH, Meter};
use super::puzzle::{Place, Puzzle};

/// The cost where there is no way home. Any other is cut down to less.
pub const DEAD: u8 = u8::MAX;

#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    /// The shifts of its own entities, until the base state is a goal too. Such tables add up.
    Shifts,
    /// All moves, to any base state.
    Moves,
}

pub struct Table<'a> {
    /// The index is the base state, plus each entity's place times its stride.
    pub costs: Vec<u8>,
    pub entities: Vec<usize>,
    pub strides: Vec<usize>,
    _lease: Lease<'a>,
}

/// The entries of a table for so many entities.
pub fn size(puzzle: &Puzzle, entities: usize) -> u64 {
    let arrangements = (puzzle.places as u64).saturating_pow(entities as u32);
    arrangements.saturating_mul(puzzle.states.len() as u64)
}

impl<'a> Table<'a> {
    /// Dijkstra's search, backward from the goals.
    pub async fn new(
        puzzle: &Puzzle,
        entities: Vec<usize>,
        measure: Measure,
        meter: &mut Meter<'a>,
    ) -> Result<Self, Limit> {
        let entries = i32::try_from(size(puzzle, entities.len())).or(Err(Limit::Memory))? as usize;
        let _lease = meter.watch.lease(entries)?;
        let strides = Vec::from_iter((0..entities.len()).map(|it| size(puzzle, it) as usize));
        let mut table = Self { costs: Vec::with_capacity(entries), entities, strides, _lease };
        while table.costs.len() < entries {
            table.costs.resize(entries.min(table.costs.len() + 64 * BATCH), DEAD);
            meter.checkpoint(0).await?;
        }
        let mut open = vec![Vec::new(); DEAD.into()];
        open[0] = table.goals(puzzle, measure, meter).await?;
        open[0].iter().for_each(|&index| table.costs[index as usize] = 0);
        let mut frontier =
            Frontier { open, pattern: None, places: Vec::new(), strides: vec![0; puzzle.places] };
        for cost in 0..DEAD {
            while table.expand(puzzle, measure, cost, &mut frontier) {
                meter.checkpoint(frontier.open.iter().map(|it| 4 * it.capacity()).sum()).await?;
            }
            frontier.open[usize::from(cost)] = Vec::new();
        }
        Ok(table)
    }

    /// The indices at which all its entities are home.
    async fn goals(
        &self,
        puzzle: &Puzzle,
        measure: Measure,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<u32>, Limit> {
        let states = puzzle.states.iter().enumerate();
        let ends = states.filter(|(_, state)| state.is_goal || measure == Measure::Moves);
        let mut partial = Vec::from_iter(ends.map(|(number, state)| (state, number, Vec::new())));
        let mut goals = Vec::new();
        while let Some((state, index, taken)) = partial.pop() {
            let Some(&entity) = self.entities.get(taken.len()) else {
                goals.push(index as u32);
                continue;
            };
            for &home in &puzzle.homes[entity] {
                if state.has(home) && !taken.contains(&home) {
                    let index = index + usize::from(home) * self.strides[taken.len()];
                    partial.push((state, index, [&taken[..], &[home]].concat()));
                }
            }
            if meter.is_due(1 + puzzle.homes[entity].len()) {
                meter.checkpoint(4 * goals.capacity()).await?;
            }
        }
        Ok(goals)
    }

    /// Expands a batch of the entries that have this `cost`, and tells whether more may be left.
    fn expand(&mut self, puzzle: &Puzzle, measure: Measure, cost: u8, at: &mut Frontier) -> bool {
        let states = puzzle.states.len() as u32;
        for _ in 0..BATCH / 2 {
            let Some(index) = at.open[usize::from(cost)].pop() else { return false };
            if self.costs[index as usize] < cost {
                continue;
            }
            let state = (index % states) as usize;
            at.decode(index / states, &self.strides);
            for edge in puzzle.states[state].incoming.iter().map(|&edge| &puzzle.edges[edge]) {
                let mut before = index as isize + edge.source as isize - state as isize;
                let mut shifts = 0;
                for shift in &edge.shifts {
                    let stride = at.strides[usize::from(shift.to)] as isize;
                    before += (shift.from as isize - shift.to as isize) * stride;
                    shifts += u8::from(stride != 0);
                }
                let step = if measure == Measure::Shifts { shifts } else { 1 };
                let total = cost.saturating_add(step).min(DEAD - 1);
                if total < self.costs[before as usize] {
                    self.costs[before as usize] = total;
                    at.open[usize::from(total)].push(before as u32);
                }
            }
        }
        true
    }
}

struct Frontier {
    /// By cost, the indices that are still to be expanded.
    open: Vec<Vec<u32>>,
    /// The entities' places in the entry that was last expanded, as one number and as a list.
    pattern: Option<u32>,
    places: Vec<Place>,
    /// By place, the stride of the entity there, or 0.
    strides: Vec<usize>,
}

impl Frontier {
    fn decode(&mut self, mut pattern: u32, strides: &[usize]) {
        // Most entries follow one that differs only in its base state.
        if self.pattern.replace(pattern) == Some(pattern) {
            return;
        }
        self.places.drain(..).for_each(|place| self.strides[usize::from(place)] = 0);
        let radix = self.strides.len() as u32;
        for &stride in strides {
            self.places.push((pattern % radix) as Place);
            self.strides[(pattern % radix) as usize] = stride;
            pattern /= radix;
        }
    }
}
