//! What a generated level must meet, and how near the boards that were tried have come.

use std::ops::RangeInclusive;

use gridwright_core::game::KindId;
use gridwright_core::wording::{grouped, plural};
use gridwright_search::Limit;

use super::layout::{Layout, Likeness};
use super::measures::{Measure, Playthrough};
use super::solver::{Best, Solved, Solver, stopped};
use super::variation::Variation;
use crate::error::{Error, Result};
use crate::loading::board::Board;

#[derive(Clone, Debug)]
pub(super) struct Criteria {
    pub length: RangeInclusive<usize>,
    pub score: RangeInclusive<i64>,
    pub unique: bool,
    pub needs: Vec<KindId>,
    pub prefer: Measure,
    pub unlike: usize,
}

/// How good a solved board is.
#[derive(Clone, Copy)]
pub(super) struct Rating {
    pub best: Best,
    /// How far it is from meeting the conditions, roughly in moves.
    pub shortfall: f64,
    /// Its value by the preferred measure.
    pub merit: f64,
    pub states: u64,
}

/// What some board has met, to tell why a request fails.
#[derive(Clone, Default)]
pub(super) struct Tally {
    pub tried: u64,
    too_large: u64,
    fault: Option<Error>,
    /// The least and the most of any solution.
    lengths: Option<(i64, i64)>,
    values: Option<(i64, i64)>,
    met_length: bool,
    met_score: bool,
    was_unique: bool,
    needed: Vec<KindId>,
    met_all: bool,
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
        self.met_length |= other.met_length;
        self.met_score |= other.met_score;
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

    /// Notes how many solutions a placement puzzle has.
    pub fn note_solutions(&mut self, count: usize) {
        if count > 0 {
            widen(&mut self.lengths, (0, 0));
            (self.met_length, self.met_score) = (true, true);
        }
        self.was_unique |= count == 1;
        self.met_all |= count == 1;
    }

    pub fn has_solved(&self) -> bool {
        self.lengths.is_some()
    }

    /// Whether `layout` has each kind that is to be needed. In a tidy puzzle, whatever is there is.
    pub fn has_needed(&mut self, criteria: &Criteria, layout: &Layout) -> bool {
        let has = |kind: &&KindId| layout.entities.iter().any(|it| it.kind == **kind);
        self.needed.extend(criteria.needs.iter().filter(has));
        criteria.needs.iter().all(|kind| has(&kind))
    }

    /// Which condition no board has met.
    pub fn explain(&self, criteria: &Criteria, template: &Board) -> String {
        let span = |range: Option<(i64, i64)>| {
            range.map_or("none".into(), |(low, high)| format!("from {low} to {high}"))
        };
        let unneeded = criteria.needs.iter().find(|kind| !self.needed.contains(kind));
        let unneeded = unneeded.map_or("", |&kind| &template.game().kinds[kind].name);
        let mut why = match () {
            _ if self.tried == 0 => "no board with the numbers that are asked for is valid".into(),
            _ if self.lengths.is_none() => "no board could be solved".into(),
            _ if !self.met_length => {
                format!("no board met the length: they took {}", span(self.lengths))
            }
            _ if !self.met_score => {
                format!("no board met the score: they had {}", span(self.values))
            }
            _ if criteria.unique && !self.was_unique => {
                "no board had just one best solution".into()
            }
            _ if !unneeded.is_empty() => format!("no board needed `{unneeded}`"),
            _ if !self.met_all => "no board met all the conditions at once".into(),
            _ => format!(
                "some boards met the conditions, but no more were found that are tidy and unlike the others in {}",
                plural(criteria.unlike, "cell")
            ),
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

fn outside<T: Copy + Ord>(value: T, range: &RangeInclusive<T>, number: impl Fn(T) -> f64) -> f64 {
    (number(value) - number(value.clamp(*range.start(), *range.end()))).abs()
}

impl Criteria {
    /// What a condition that is either met or not counts for.
    const UNMET: f64 = 4.0;

    pub fn length_shortfall(&self, length: usize) -> f64 {
        outside(length, &self.length, |it| it as f64)
    }

    /// By how many cells it is too like the nearest of the `others`.
    pub fn likeness_shortfall(&self, own: &Likeness, others: &[Likeness]) -> usize {
        others
            .iter()
            .map(|other| self.unlike.saturating_sub(own.difference(other)))
            .max()
            .unwrap_or(0)
    }

    /// `None` unless the board takes some solving.
    pub fn rate(
        &self,
        solver: &Solver,
        variation: &Variation,
        (layout, board): (&Layout, &Board),
        tally: &mut Tally,
    ) -> Result<Option<Rating>> {
        let is_a_puzzle = |it: &Solved| it.best.length > 0 || board.game().goal.win.is_none();
        let Some(Solved { best, way, states }) = solver.solve(board, None)?.filter(is_a_puzzle)
        else {
            return Ok(None);
        };
        widen(&mut tally.lengths, (best.length as i64, best.length as i64));
        best.value.inspect(|&value| widen(&mut tally.values, (value, value)));
        let by_length = self.length_shortfall(best.length);
        let by_score = best.value.map_or(0.0, |value| outside(value, &self.score, |it| it as f64));
        tally.met_length |= by_length == 0.0;
        tally.met_score |= by_score == 0.0;
        let mut shortfall = by_length + by_score;
        if self.unique {
            let solutions: f64 = solver.count_solutions(board, best)?.parse().unwrap_or(f64::MAX);
            tally.was_unique |= solutions == 1.0;
            shortfall += solutions.min(f64::MAX).log2();
        }
        for &kind in &self.needs {
            let mut rest = layout.clone();
            rest.entities.retain(|entity| entity.kind != kind || variation.is_fixture(entity));
            if solver.is_same(rest.build(board), best).map_err(stopped)? {
                shortfall += Self::UNMET;
            } else if !tally.needed.contains(&kind) {
                tally.needed.push(kind);
            }
        }
        tally.met_all |= shortfall == 0.0;
        let merit = match self.prefer {
            Measure::Length => best.length as f64,
            Measure::Score => best.value.unwrap_or(0) as f64,
            Measure::Dead => 100.0 * solver.dead_share(board)?,
            Measure::Switches => {
                Playthrough::follow(board, &way, &solver.watch())?.switches() as f64
            }
            Measure::Detours => {
                Playthrough::follow(board, &way, &solver.watch())?.detours()? as f64
            }
        };
        Ok(Some(Rating { best, shortfall, merit, states }))
    }
}
