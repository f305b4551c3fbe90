//! What a generated level must meet, and the shares of that along a curve.

use std::ops::RangeInclusive;

use gridwright_search::Way;

use super::layout::{Layout, Likeness};
use super::measures::{Measure, Playthrough};
use super::needs::Need;
use super::solver::{Best, Solved, Solver};
use super::tally::Tally;
use super::variation::Variation;
use crate::error::Result;
use crate::loading::board::Board;

#[derive(Clone, Debug)]
pub(super) struct Criteria {
    pub length: RangeInclusive<usize>,
    pub score: RangeInclusive<i64>,
    /// That of the preferred measure.
    pub range: RangeInclusive<i64>,
    pub unique: bool,
    pub needs: Vec<Need>,
    pub prefer: Measure,
    pub unlike: usize,
}

/// How good a solved board is.
#[derive(Clone, Copy)]
pub(super) struct Rating {
    pub best: Best,
    /// How far it is from meeting the conditions that are no ranges, roughly in moves.
    pub unmet: f64,
    /// Its value by the preferred measure.
    pub merit: f64,
    pub states: u64,
}

impl Rating {
    /// Its length, its score, or else its merit.
    pub fn by(self, measure: Measure) -> f64 {
        match measure {
            Measure::Length => self.best.length as f64,
            Measure::Score => self.best.value.unwrap_or(0) as f64,
            _ => self.merit,
        }
    }
}

impl Criteria {
    /// What a need that is not met at all counts for.
    const UNMET: f64 = 6.0;

    pub fn length_shortfall(&self, length: usize) -> f64 {
        length.abs_diff(length.clamp(*self.length.start(), *self.length.end())) as f64
    }

    /// How far it is from the ranges of the length, the score and the preferred measure.
    pub fn outside(&self, rating: Rating) -> [f64; 3] {
        let gap = |measure: Measure, range: &RangeInclusive<i64>| {
            let value = rating.by(measure).round();
            let nearest = value.clamp(*range.start() as f64, *range.end() as f64);
            (measure.scaled(value) - measure.scaled(nearest)).abs()
        };
        let by_length = self.length_shortfall(rating.best.length);
        [by_length, gap(Measure::Score, &self.score), gap(self.prefer, &self.range)]
    }

    /// How far it is from meeting all the conditions, roughly in moves.
    pub fn shortfall(&self, rating: Rating) -> f64 {
        rating.unmet + self.outside(rating).iter().sum::<f64>()
    }

    /// By how many cells it is too like the nearest of the `others`.
    pub fn likeness_shortfall(&self, own: &Likeness, others: &[Likeness]) -> usize {
        let shortfall = |other| self.unlike.saturating_sub(own.difference(other));
        others.iter().map(shortfall).max().unwrap_or(0)
    }

    /// The ends of the range of `measure`, where it has them.
    pub fn ends(&self, measure: Measure) -> [Option<i64>; 2] {
        let length = [self.length.start(), self.length.end()];
        let [low, high] = match measure {
            Measure::Length => length.map(|&it| it.try_into().unwrap_or(i64::MAX)),
            Measure::Score => [*self.score.start(), *self.score.end()],
            _ => [*self.range.start(), *self.range.end()],
        };
        let least = if measure == Measure::Length { 0 } else { i64::MIN };
        [Some(low).filter(|&it| it > least), Some(high).filter(|&it| it < i64::MAX)]
    }

    /// The same, with `measure` from `low` to `high`.
    pub fn with(&self, measure: Measure, [low, high]: [i64; 2]) -> Self {
        match measure {
            Measure::Length => Self { length: low as usize..=high as usize, ..self.clone() },
            Measure::Score => Self { score: low..=high, ..self.clone() },
            _ => Self { range: low..=high, ..self.clone() },
        }
    }

    /// Those for each of so many levels that rise evenly in `measure`. A level may be a quarter of a
    /// step off its mark.
    pub fn along(&self, measure: Measure, ends: [i64; 2], count: usize) -> Vec<Self> {
        let [low, high] = ends.map(|it| measure.scaled(it as f64));
        let step = (high - low) / (count.max(2) - 1) as f64;
        let one = |index: usize| {
            let mark = if count == 1 { high } else { low + step * index as f64 };
            let at = |offset: f64| measure.unscaled(mark + offset * step);
            let nearest = at(0.0).round();
            let near = [at(-0.25).ceil().min(nearest), at(0.25).floor().max(nearest)];
            self.with(measure, near.map(|it| (it as i64).clamp(ends[0], ends[1])))
        };
        (0..count).map(one).collect()
    }

    /// With its best solution. `None` unless the board takes some solving.
    pub fn rate(
        &self,
        solver: &Solver,
        variation: &Variation,
        (layout, board): (&Layout, &Board),
        tally: &mut Tally,
    ) -> Result<Option<(Rating, Way)>> {
        let is_a_puzzle = |it: &Solved| it.best.length > 0 || board.game().goal.win.is_none();
        let Some(Solved { best, way, states }) = solver.solve(board, None)?.filter(is_a_puzzle)
        else {
            return Ok(None);
        };
        let mut unmet = 0.0;
        if self.unique {
            let solutions: f64 = solver.count_solutions(board, best)?.parse().unwrap_or(f64::MAX);
            tally.was_unique |= solutions == 1.0;
            unmet += solutions.min(f64::MAX).log2();
        }
        for (index, need) in self.needs.iter().enumerate() {
            match need.shortfall(solver, variation, layout, best)? {
                0.0 => _ = tally.needed.insert(index),
                share => unmet += share * Self::UNMET,
            }
        }
        let fails = unmet > 0.0 || !self.length.contains(&best.length);
        let merit = match self.prefer {
            // Effort would draw a climb towards large boards before it has met the conditions.
            Measure::Effort if fails => 0.0,
            Measure::Length => best.length as f64,
            Measure::Score => best.value.unwrap_or(0) as f64,
            Measure::Dead => 100.0 * solver.dead_share(board)?,
            Measure::Effort => solver.effort(board, best)? as f64,
            Measure::Switches => {
                Playthrough::follow(board, &way, &solver.watch())?.switches() as f64
            }
            Measure::Detours => {
                Playthrough::follow(board, &way, &solver.watch())?.detours()? as f64
            }
        };
        let rating = Rating { best, unmet, merit, states };
        tally.note(self, rating);
        Ok(Some((rating, way)))
    }
}
