//! Searches for levels.

use std::ops::RangeInclusive;

use fastrand::Rng;

use super::climber::Level;
use super::criteria::{Criteria, Rating};
use super::levels::Levels;
use super::measures::Measure;
use super::needs::{Need, Without};
use super::setter::{Puzzle, Setter};
use super::solver::{Best, Solver};
use super::tally::Tally;
use super::team::{Missing, Team};
use super::titles::titles;
use super::variation::Variation;
use crate::error::{Error, Remedy, Result};
use crate::loading::board::Board;
use crate::options::Options;

const ANY: RangeInclusive<i64> = i64::MIN..=i64::MAX;
/// Unless the options allow more, a board with more states is passed over.
const STATES: u64 = 300_000;

/// A request for new levels, made by [`Board::generator`].
///
/// ```
/// let room = gridwright::Rules::shipped("sokoban")?.board("######\n#@   #\n# $ .#\n#    #\n######")?;
/// let generator = room.generator().vary("wall box=1 goal=1 player").count(2).length(6..=9).unlike(3);
/// let levels = generator.run(&gridwright::Options::new())?;
/// assert_eq!(levels.boards().len(), 2);
/// # Ok::<(), gridwright::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Generator {
    template: Board,
    vary: Option<String>,
    at: Option<String>,
    count: usize,
    length: RangeInclusive<usize>,
    score: Option<RangeInclusive<i64>>,
    unique: bool,
    /// Each with whether there must be no solution without it.
    needs: Vec<(String, bool)>,
    never: Option<String>,
    range: Option<RangeInclusive<i64>>,
    curve: bool,
    prefer: Option<Measure>,
    unlike: Option<usize>,
    seed: u64,
}

impl Board {
    /// Asks for ten levels like this one, in which all its kinds vary. What it has one of stays one.
    pub fn generator(&self) -> Generator {
        Generator {
            template: self.clone(),
            vary: None,
            at: None,
            count: 10,
            length: 0..=usize::MAX,
            score: None,
            unique: false,
            needs: Vec::new(),
            never: None,
            range: None,
            curve: false,
            prefer: None,
            unlike: None,
            seed: 0,
        }
    }
}

impl Generator {
    /// The kinds that may change, each with how many there must be if that matters: `wall box=2..4 goal=3`.
    pub fn vary(self, kinds: &str) -> Self {
        Self { vary: Some(kinds.into()), ..self }
    }

    /// The cells that may change, as a formula on the template. By default they are all but a border
    /// that is all of one kind.
    pub fn at(self, formula: &str) -> Self {
        Self { at: Some(formula.into()), ..self }
    }

    /// How many levels to make.
    pub fn count(self, count: usize) -> Self {
        Self { count, ..self }
    }

    /// How many moves the best solution may have.
    pub fn length(self, length: RangeInclusive<usize>) -> Self {
        Self { length, ..self }
    }

    /// What score or cost it may have.
    pub fn score(self, score: RangeInclusive<i64>) -> Self {
        Self { score: Some(score), ..self }
    }

    /// Whether there must be just one best solution.
    pub fn unique(self, unique: bool) -> Self {
        Self { unique, ..self }
    }

    /// Adds something without which the best solution must have another length, score or cost. It is a
    /// kind; an action; a step, by its line (`"16"`), perhaps with a flag that holds as it is reached
    /// (`"16: d == up"`); or a formula that some state meets.
    pub fn needs(mut self, what: &str) -> Self {
        self.needs.push((what.into(), false));
        self
    }

    /// Like [`needs`](Self::needs), but without it there must be no solution at all.
    pub fn requires(mut self, what: &str) -> Self {
        self.needs.push((what.into(), true));
        self
    }

    /// Solves and measures each level as if it were [lost where the formula holds](Board::never).
    pub fn never(self, formula: &str) -> Self {
        Self { never: Some(formula.into()), ..self }
    }

    /// The values that the [preferred](Self::prefer) measure may have. A share is in percent.
    pub fn range(self, range: RangeInclusive<i64>) -> Self {
        Self { range: Some(range), ..self }
    }

    /// Spreads the levels evenly over the first that is given of the [range](Self::range), the length
    /// and the score, and names each. Where that has no upper end, the first level that is found ends it.
    pub fn curve(self, curve: bool) -> Self {
        Self { curve, ..self }
    }

    /// What to make the most of, and without a curve to sort by. By default it is the score or the cost
    /// where the rules have one; otherwise the effort along a curve of lengths, or else the length.
    pub fn prefer(self, measure: Measure) -> Self {
        Self { prefer: Some(measure), ..self }
    }

    /// In how many cells any two levels must differ, even if one is mirrored or turned. By default 8,
    /// or 4 along a curve, whose first levels have little on them. They differ in their solutions too.
    pub fn unlike(self, cells: usize) -> Self {
        Self { unlike: Some(cells), ..self }
    }

    /// The same seed gives the same levels on any number of threads, unless time runs short.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// A timeout is for the whole run, and the limit on states for each board. To find too few levels is no error.
    pub fn run(&self, options: &Options) -> Result<Levels> {
        self.run_with_progress(options, &|_, _| {})
    }

    /// Like [`run`](Self::run), and now and then gives `tell` the boards tried and the levels found.
    pub fn run_with_progress(
        &self,
        options: &Options,
        tell: &dyn Fn(u64, usize),
    ) -> Result<Levels> {
        let mut each = options.clone().threads(1).max_states(options.max_states.unwrap_or(STATES));
        each.notes = None;
        let (whole, criteria) = (Solver::new(each), &self.criteria(options)?);
        let solver = match Team::solver_for(&whole, &self.template, 0) {
            Ok(solver) => solver,
            Err(limit) => {
                let why = "the search had not yet begun".into();
                return Ok(Levels::default().short(Some(limit), why));
            }
        };
        let template = self.restricted(&self.template)?;
        let variation = &Variation::new(&template, self.vary.as_deref(), self.at.as_deref())?;
        if template.game().is_placement_puzzle() {
            return self.set_puzzles(variation, criteria, &solver, options, tell);
        }
        let mut team = Team::new(variation, &whole, options.thread_count(), self.seed);
        let along = self.curve_measure(criteria.prefer);
        let missing = match along {
            Some(measure) => self.follow_curve(&mut team, criteria, measure, tell),
            None => team.find(&[(criteria.clone(), self.count)], tell),
        };
        let levels = self.finish(team.levels, criteria, team.tried)?;
        let Some(first) = missing.criteria.first() else { return Ok(levels) };
        let marks = along
            .into_iter()
            .flat_map(|along| missing.criteria.iter().map(move |it| it.ends(along)));
        let mut marks = Vec::from_iter(marks.filter_map(|[low, high]| match low.zip(high)? {
            (low, high) if low == high => Some(low.to_string()),
            (low, high) => Some(format!("{low}..{high}")),
        }));
        marks.dedup();
        let gaps = (!marks.is_empty())
            .then(|| format!("the curve lacks {}, and there ", marks.join(", ")));
        Ok(levels.short(missing.limit, gaps.unwrap_or_default() + &missing.tally.explain(first)))
    }

    fn restricted(&self, board: &Board) -> Result<Board> {
        self.never.as_ref().map_or_else(|| Ok(board.clone()), |formula| board.never(formula))
    }

    fn curve_measure(&self, prefer: Measure) -> Option<Measure> {
        self.curve.then_some(match () {
            _ if self.range.is_some() => prefer,
            _ if self.length != (0..=usize::MAX) => Measure::Length,
            _ if self.score.is_some() => Measure::Score,
            _ => prefer,
        })
    }

    fn follow_curve(
        &self,
        team: &mut Team,
        criteria: &Criteria,
        measure: Measure,
        tell: &dyn Fn(u64, usize),
    ) -> Missing {
        let [low, mut high] = criteria.ends(measure);
        if high.is_none() {
            let is_free = self.range.is_none() && self.prefer.is_none();
            let prefer = if is_free { measure } else { criteria.prefer };
            let missing =
                team.find(&[(Criteria { prefer, ..criteria.clone() }, self.count.min(1))], tell);
            let Some(hardest) = team.levels.first() else { return missing };
            high = Some(hardest.rating.by(measure).round() as i64);
        }
        let high = high.unwrap_or_default();
        let start = measure.unscaled(measure.scaled(high as f64) / self.count.clamp(1, 4) as f64);
        let ends = [low.unwrap_or(start.ceil() as i64).min(high), high];
        let mut wanted = criteria.along(measure, ends, self.count);
        wanted.truncate(self.count - team.levels.len());
        team.find(&Vec::from_iter(wanted.into_iter().map(|it| (it, 1))), tell)
    }

    /// Sorts and titles them, under the rules as they are written.
    fn finish(&self, mut levels: Vec<Level>, criteria: &Criteria, tried: u64) -> Result<Levels> {
        let order = self.curve_measure(criteria.prefer).unwrap_or(criteria.prefer);
        let key = |it: &Level| [order, criteria.prefer, Measure::Length].map(|by| it.rating.by(by));
        levels.sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(std::cmp::Ordering::Equal));
        for level in levels.iter_mut().filter(|_| self.never.is_some()) {
            level.board = level.layout.build(&self.template)?;
        }
        let name = |(number, own): (usize, String)| {
            if self.curve { own } else { format!("Number {number}") }
        };
        Ok(Levels::new(
            levels,
            (1..).zip(titles(self.seed)).map(name),
            self.prefer,
            self.never.clone(),
            tried,
        ))
    }

    fn set_puzzles(
        &self,
        variation: &Variation,
        criteria: &Criteria,
        solver: &Solver,
        options: &Options,
        tell: &dyn Fn(u64, usize),
    ) -> Result<Levels> {
        const MOST_IDLE_ATTEMPTS: u32 = 12;
        let (rng, tally) = (Rng::with_seed(self.seed), Tally::default());
        let mut setter = Setter { variation, solver, rng, tally };
        let (mut levels, mut limit, mut idle) = (Vec::new(), None, 0);
        let (template, mut found) = (variation.start.likeness(&self.template), Vec::new());
        while levels.len() < self.count
            && limit.is_none()
            && (idle < MOST_IDLE_ATTEMPTS || options.timeout.is_some() && setter.tally.has_solved())
        {
            idle += 1;
            let result = setter.set();
            limit = result.as_ref().err().copied();
            if let Ok(Some(Puzzle { layout, board, .. })) = result
                && let likeness = layout.likeness(&board)
                && setter.tally.has_needed(criteria, &layout)
                && likeness.difference(&template) > 0
                && criteria.likeness_shortfall(&likeness, &found) == 0
            {
                // The fewer its clues, the later it comes.
                let (best, merit) =
                    (Best { length: 0, value: None }, -(layout.filled_cells() as f64));
                let rating = Rating { best, unmet: 0.0, merit, states: 0 };
                found.push(likeness);
                levels.push(Level { layout, board, rating, outline: Default::default() });
                idle = 0;
            }
            tell(setter.tally.tried, levels.len());
        }
        let shortfall = (levels.len() < self.count).then(|| match levels.is_empty() {
            true if setter.tally.has_solved() && criteria.needs.is_empty() => {
                "changing one clue at a time led to no new puzzle with just one solution; \
                 `valid` in the rules can keep clues to where they mean something"
                    .into()
            }
            _ => setter.tally.explain(criteria),
        });
        let levels = self.finish(
            levels,
            &Criteria { prefer: Measure::Effort, ..criteria.clone() },
            setter.tally.tried,
        )?;
        Ok(shortfall.into_iter().fold(levels, |levels, why| levels.short(limit, why)))
    }

    fn criteria(&self, options: &Options) -> Result<Criteria> {
        let (template, game) = (&self.template, self.template.game());
        template.require_puzzle("the generator")?;
        template.aim_or_error()?;
        let has_value = template.has_value();
        let is_closed = self.curve && *self.length.end() < usize::MAX;
        let longest = if is_closed { self.length.end() } else { self.length.start() };
        let most_moves = template.move_bound(options).filter(|&most| *longest > most as usize);
        if !has_value && (self.score.is_some() || self.prefer == Some(Measure::Score)) {
            return Err(Error::request(format!("{} has no score and no costs", game.name)));
        } else if game.is_placement_puzzle()
            && (*self.length.start() > 0
                || self.prefer.is_some()
                || self.curve
                || self.range.is_some())
        {
            let message =
                format!("{} has no moves, so it has no length or other measure", game.name);
            return Err(Error::request(message));
        } else if self.length.is_empty()
            || self.score.iter().chain(&self.range).any(RangeInclusive::is_empty)
        {
            return Err(Error::request("a range ends before it starts"));
        } else if let Some(most) = most_moves {
            let message = format!("no board can meet the length: the bound on moves is {most}");
            return Err(Error::request(message).remedy(Remedy::LiftBound));
        }
        let need = |(text, is_essential): &(String, bool)| {
            let without = match Without::read(template, text)? {
                Without::Rules(_) if game.is_placement_puzzle() => {
                    return Err(Error::request(format!(
                        "{} has no moves, so it can need only kinds",
                        game.name
                    )));
                }
                Without::Rules(board) => Without::Rules(self.restricted(&board)?),
                kind => kind,
            };
            Ok(Need { text: text.clone(), is_essential: *is_essential, without })
        };
        let has_lengths = self.curve && self.range.is_none() && self.length != (0..=usize::MAX);
        let prefer = self.prefer.unwrap_or(match () {
            _ if has_value => Measure::Score,
            _ if has_lengths => Measure::Effort,
            _ => Measure::Length,
        });
        let criteria = Criteria {
            length: self.length.clone(),
            score: self.score.clone().unwrap_or(ANY),
            range: ANY,
            unique: self.unique || game.is_placement_puzzle(),
            needs: self.needs.iter().map(need).collect::<Result<_>>()?,
            prefer,
            unlike: self.unlike.unwrap_or(if self.curve { 4 } else { 8 }).max(1),
        };
        let Some(range) = &self.range else { return Ok(criteria) };
        let least = if prefer == Measure::Score { i64::MIN } else { 0 };
        Ok(criteria.with(prefer, [range.start(), range.end()].map(|&it| it.max(least))))
    }
}
