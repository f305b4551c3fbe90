//! How near the boards that were tried have come to a request.

use std::collections::BTreeSet;

use gridwright_core::wording::{grouped, plural};
use gridwright_search::Limit;

use super::criteria::{Criteria, Rating};
use super::layout::Layout;
use super::needs::Without;
use crate::error::{Error, Result};

/// What some board has met, to tell why a request fails.
#[derive(Clone, Default)]
pub(super) struct Tally {
    pub tried: u64,
    pub too_large: u64,
    fault: Option<Error>,
    /// The least and the most of any solution.
    lengths: Option<(i64, i64)>,
    values: Option<(i64, i64)>,
    merits: Option<(i64, i64)>,
    /// Whether one was within the range of the length, of the score, and of the preferred measure.
    met: [bool; 3],
    pub was_unique: bool,
    /// By their index among the needs.
    pub needed: BTreeSet<usize>,
    met_all: bool,
    /// Whether one that met all was dropped as too like a level in its cells, or in its solution.
    pub had_like_cells: bool,
    pub had_like_solution: bool,
}

fn widen(range: &mut Option<(i64, i64)>, (low, high): (i64, i64)) {
    *range = Some(range.map_or((low, high), |(least, most)| (least.min(low), most.max(high))));
}

impl Tally {
    pub fn add(&mut self, other: &Self) {
        self.tried += other.tried;
        self.too_large += other.too_large;
        self.fault = self.fault.take().or_else(|| other.fault.clone());
        other.lengths.inspect(|&it| widen(&mut self.lengths, it));
        other.values.inspect(|&it| widen(&mut self.values, it));
        other.merits.inspect(|&it| widen(&mut self.merits, it));
        self.met = std::array::from_fn(|it| self.met[it] || other.met[it]);
        self.had_like_cells |= other.had_like_cells;
        self.had_like_solution |= other.had_like_solution;
        self.was_unique |= other.was_unique;
        self.needed.extend(&other.needed);
        self.met_all |= other.met_all;
    }

    /// A board that faults or is too large is passed over. Only the end of the whole run is an error.
    pub fn pass_over<T>(&mut self, result: Result<T>) -> Result<Option<T>, Limit> {
        result.map(Some).or_else(|why| {
            match why.limit() {
                Some(Limit::States | Limit::Memory) => self.too_large += 1,
                Some(limit) => return Err(limit),
                None => _ = self.fault.get_or_insert(why),
            }
            Ok(None)
        })
    }

    pub fn note(&mut self, criteria: &Criteria, rating: Rating) {
        widen(&mut self.lengths, (rating.best.length as i64, rating.best.length as i64));
        rating.best.value.inspect(|&value| widen(&mut self.values, (value, value)));
        widen(&mut self.merits, (rating.merit as i64, rating.merit as i64));
        self.met = std::array::from_fn(|it| self.met[it] || criteria.outside(rating)[it] == 0.0);
        self.met_all |= criteria.shortfall(rating) == 0.0;
    }

    /// Notes how many solutions a placement puzzle has.
    pub fn note_solutions(&mut self, count: usize) {
        if count > 0 {
            widen(&mut self.lengths, (0, 0));
            self.met = [true; 3];
        }
        self.was_unique |= count == 1;
        self.met_all |= count == 1;
    }

    pub fn has_solved(&self) -> bool {
        self.lengths.is_some()
    }

    /// Whether `layout` has each kind that is to be needed. In a tidy puzzle, whatever is there is.
    pub fn has_needed(&mut self, criteria: &Criteria, layout: &Layout) -> bool {
        let is_there = |&index: &usize| match criteria.needs[index].without {
            Without::Kind(kind) => layout.entities.iter().any(|it| it.kind == kind),
            Without::Rules(_) => false,
        };
        self.needed.extend((0..criteria.needs.len()).filter(is_there));
        (0..criteria.needs.len()).all(|it| is_there(&it))
    }

    /// Which condition no board has met.
    pub fn explain(&self, criteria: &Criteria) -> String {
        let span = |range: Option<(i64, i64)>| {
            range.map_or("none".into(), |(low, high)| format!("from {low} to {high}"))
        };
        let unneeded = (0..criteria.needs.len()).find(|it| !self.needed.contains(it));
        let unneeded = unneeded.map_or("", |index| &criteria.needs[index].text);
        let mut why = match () {
            _ if self.tried == 0 => "no board with the numbers that are asked for is valid".into(),
            _ if self.lengths.is_none() => "no board that was tried could be solved".into(),
            _ if !self.met[0] => {
                format!("no board met the length: they took {}", span(self.lengths))
            }
            _ if !self.met[1] => format!("no board met the score: they had {}", span(self.values)),
            _ if !self.met[2] => format!("no board met the range: they had {}", span(self.merits)),
            _ if criteria.unique && !self.was_unique => {
                "no board had just one best solution".into()
            }
            _ if !unneeded.is_empty() => format!("no board needed `{unneeded}`"),
            _ if !self.met_all => "no board met all the conditions at once".into(),
            _ => {
                let cells = format!("unlike the others in {}", plural(criteria.unlike, "cell"));
                match [self.had_like_cells, self.had_like_solution] {
                    [false, false] => {
                        "some boards met the conditions, but the search for more had not ended"
                            .into()
                    }
                    [true, false] => {
                        format!("some boards met the conditions, but no more were {cells}")
                    }
                    [false, true] => {
                        "some boards met the conditions, but had the solutions of others".into()
                    }
                    [true, true] => format!(
                        "some boards met the conditions, but no more were {cells}, and in their solutions"
                    ),
                }
            }
        };
        if 4 * self.too_large > self.tried {
            why +=
                &format!("; {} had more states than a search is allowed", grouped(self.too_large));
        }
        if let (Some(fault), None) = (&self.fault, self.lengths) {
            why += &format!("; one gave: {fault}");
        }
        why
    }
}
