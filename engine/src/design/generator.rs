//! Searches for levels.

use std::ops::RangeInclusive;
use std::sync::{Mutex, PoisonError};

use fastrand::Rng;
use gridwright_search::Limit;

use super::climber::{Climber, Context, Level};
use super::criteria::{Criteria, Rating, Tally};
use super::layout::{Layout, Likeness};
use super::levels::Levels;
use super::measures::Measure;
use super::setter::{Puzzle, Setter};
use super::solver::{Best, Solver};
use super::variation::Variation;
use crate::error::{Error, Remedy, Result};
use crate::loading::board::Board;
use crate::options::Options;

/// However many threads there are, so that a seed always gives the same levels.
const CLIMBERS: usize = 4;
const STEPS_A_ROUND: u32 = 16;
/// Without a timeout, it gives up after so many rounds without a level.
const MOST_IDLE_ROUNDS: u32 = 500;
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
    needs: Vec<String>,
    prefer: Option<Measure>,
    unlike: usize,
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
            prefer: None,
            unlike: 8,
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

    /// Adds a kind without which the best solution must have another length, score or cost.
    pub fn needs(mut self, kind: &str) -> Self {
        self.needs.push(kind.into());
        self
    }

    /// What to make the most of, and to sort by. By default it is the score or the cost where the
    /// rules have one, and otherwise the length.
    pub fn prefer(self, measure: Measure) -> Self {
        Self { prefer: Some(measure), ..self }
    }

    /// In how many cells any two levels must differ, even if one is mirrored or turned. By default, 8.
    pub fn unlike(self, cells: usize) -> Self {
        Self { unlike: cells, ..self }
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
        let threads = options.thread_count().min(CLIMBERS);
        // Each climber has a few boards at a time, and compares them with the levels so far.
        let board_bytes = Layout::bytes_for(&self.template);
        let level_bytes =
            board_bytes + Likeness::CELL_BYTES * self.template.stage().geometry.cells();
        let judge_for = |levels: usize| {
            whole.beside(3 * board_bytes + level_bytes + levels * level_bytes / CLIMBERS, CLIMBERS)
        };
        let stopped_early = |limit| {
            let why = "the search had not yet begun".into();
            Ok(Levels::new(Vec::new(), criteria.prefer, 0, Some(limit), Some(why)))
        };
        let mut solver = match judge_for(0) {
            Ok(solver) => solver,
            Err(limit) => return stopped_early(limit),
        };
        let variation = &Variation::new(&self.template, self.vary.as_deref(), self.at.as_deref())?;
        if self.template.game().is_placement_puzzle() {
            return Ok(self.set_puzzles(variation, criteria, &solver, options, tell));
        }
        let mut seeds = Rng::with_seed(self.seed);
        let context = Context { variation, criteria, solver: &solver, found: &[] };
        let climbers = (0..CLIMBERS).map(|_| Climber::new(seeds.u64(..), &context));
        let mut climbers = match climbers.collect::<Result<Vec<_>, _>>() {
            Ok(climbers) => climbers,
            Err(limit) => return stopped_early(limit),
        };
        let (mut levels, mut found, mut limit, mut idle) = (Vec::new(), Vec::new(), None, 0);
        while levels.len() < self.count
            && limit.is_none()
            && (idle < MOST_IDLE_ROUNDS || options.timeout.is_some())
        {
            let context = Context { variation, criteria, solver: &solver, found: &found };
            idle += 1;
            for result in round(&mut climbers, &context, threads) {
                limit = limit.or(result.as_ref().err().copied());
                if let Ok(Some(level)) = result
                    && let likeness = level.layout.likeness(&level.board)
                    && levels.len() < self.count
                    && criteria.likeness_shortfall(&likeness, &found) == 0
                {
                    found.push(likeness);
                    levels.push(level);
                    idle = 0;
                }
            }
            if idle == 0 {
                match judge_for(levels.len()) {
                    Ok(tighter) => solver = tighter,
                    Err(met) => limit = Some(met),
                }
            }
            tell(climbers.iter().map(|it| it.tally.tried).sum(), levels.len());
        }
        let mut tally = Tally::default();
        climbers.iter().for_each(|climber| tally.add(&climber.tally));
        let shortfall =
            (levels.len() < self.count).then(|| tally.explain(criteria, &self.template));
        Ok(Levels::new(
            levels,
            criteria.prefer,
            tally.tried,
            limit.filter(|_| shortfall.is_some()),
            shortfall,
        ))
    }

    fn set_puzzles(
        &self,
        variation: &Variation,
        criteria: &Criteria,
        solver: &Solver,
        options: &Options,
        tell: &dyn Fn(u64, usize),
    ) -> Levels {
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
                let rating = Rating { best, shortfall: 0.0, merit, states: 0 };
                found.push(likeness);
                levels.push(Level { layout, board, rating });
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
            _ => setter.tally.explain(criteria, &self.template),
        });
        Levels::new(levels, criteria.prefer, setter.tally.tried, limit, shortfall)
    }

    fn criteria(&self, options: &Options) -> Result<Criteria> {
        let (template, game) = (&self.template, self.template.game());
        template.require_puzzle("the generator")?;
        template.aim_or_error()?;
        let has_value = template.has_value();
        let most_moves =
            template.move_bound(options).filter(|&most| *self.length.start() > most as usize);
        if !has_value && (self.score.is_some() || self.prefer == Some(Measure::Score)) {
            return Err(Error::request(format!("{} has no score and no costs", game.name)));
        } else if game.is_placement_puzzle() && (*self.length.start() > 0 || self.prefer.is_some())
        {
            let message =
                format!("{} has no moves, so it has no length or other measure", game.name);
            return Err(Error::request(message));
        } else if self.length.is_empty()
            || self.score.as_ref().is_some_and(RangeInclusive::is_empty)
        {
            return Err(Error::request("a range ends before it starts"));
        } else if let Some(most) = most_moves {
            let message = format!("no board can meet the length: the bound on moves is {most}");
            return Err(Error::request(message).remedy(Remedy::LiftBound));
        }
        Ok(Criteria {
            length: self.length.clone(),
            score: self.score.clone().unwrap_or(i64::MIN..=i64::MAX),
            unique: self.unique || game.is_placement_puzzle(),
            needs: self
                .needs
                .iter()
                .map(|name| template.kind_named(name))
                .collect::<Result<_>>()?,
            prefer: self.prefer.unwrap_or(if has_value { Measure::Score } else { Measure::Length }),
            unlike: self.unlike.max(1),
        })
    }
}

/// What each climber finds in its next steps, in their order.
fn round(
    climbers: &mut [Climber],
    context: &Context,
    threads: usize,
) -> Vec<Result<Option<Level>, Limit>> {
    let mut results = vec![Ok(None); climbers.len()];
    let queue = Mutex::new(climbers.iter_mut().zip(&mut results));
    let work = || {
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        std::iter::from_fn(next)
            .for_each(|(climber, result)| *result = climber.climb(context, STEPS_A_ROUND));
    };
    std::thread::scope(|scope| {
        // A thread that the system refuses leaves its share to the others.
        (1..threads).for_each(|_| _ = std::thread::Builder::new().spawn_scoped(scope, work));
        work();
    });
    results
}
