//! One line of search for levels: a walk from board to board that seldom goes downhill.

use fastrand::Rng;
use gridwright_search::{Aim, Limit};

use super::judge::Judge;
use super::measures::Measure;
use super::plot::{Likeness, Plot};
use super::variety::Variety;
use super::wishes::{Rating, Tally, Wishes};
use crate::loading::board::Board;

/// A climb gives a level only after so many steps and so much work, so that the level is more than
/// the first that will do. Work is counted in states, and a step takes some of its own.
const LEAST_STEPS: u64 = 150;
const LEAST_WORK: u64 = 600_000;
const STEP_WORK: u64 = 300;
/// It starts anew after so many steps without a solved board, or without getting higher.
const LOST_AFTER: u64 = 30;
const STUCK_AFTER: u64 = 1500;
/// About what share of its merit a step may give up, to get off a small hill.
const WARMTH: f64 = 0.12;

/// What all climbers share for a while.
pub(super) struct Setting<'a> {
    pub variety: &'a Variety,
    pub wishes: &'a Wishes,
    pub judge: &'a Judge,
    /// The levels so far.
    pub found: &'a [Likeness],
}

#[derive(Clone)]
pub(super) struct Level {
    pub plot: Plot,
    pub board: Board,
    pub rating: Rating,
}

pub(super) struct Climber {
    rng: Rng,
    pub tally: Tally,
    plot: Plot,
    /// That of `plot`, if it is solved.
    rating: Option<Rating>,
    /// A length beyond which there is no more merit, so that the levels spread over a range.
    enough: usize,
    /// The best level of this climb that meets the conditions.
    candidate: Option<Level>,
    highest: f64,
    steps: u64,
    last_gain: u64,
    work: u64,
}

impl Climber {
    pub fn new(seed: u64, Setting { variety, wishes, judge, .. }: &Setting) -> Result<Self, Limit> {
        let mut rng = Rng::with_seed(seed);
        let enough = match *wishes.length.end() {
            usize::MAX => usize::MAX,
            most => rng.usize(wishes.length.start().max(&(most / 2)).to_owned()..=most),
        };
        let (plot, tally) = (variety.scramble(&mut rng, &judge.watch())?, Tally::default());
        Ok(Self {
            rng,
            tally,
            plot,
            rating: None,
            enough,
            candidate: None,
            highest: f64::MIN,
            steps: 0,
            last_gain: 0,
            work: 0,
        })
    }

    fn is_ripe(&self) -> bool {
        self.steps >= LEAST_STEPS && self.work >= LEAST_WORK
    }

    fn start_anew(&mut self, setting: &Setting) -> Result<(), Limit> {
        let fresh = Self::new(self.rng.u64(..), setting)?;
        *self = Self { tally: std::mem::take(&mut self.tally), ..fresh };
        Ok(())
    }

    /// Takes so many `steps`, or fewer if it has a level by then.
    pub fn climb(&mut self, setting: &Setting, steps: u32) -> Result<Option<Level>, Limit> {
        for _ in 0..steps {
            setting.judge.check()?;
            let was_ripe = self.is_ripe();
            self.steps += 1;
            self.work += STEP_WORK + self.rating.map_or(0, |it| it.states);
            self.step(setting)?;
            let patience = if self.rating.is_some() { STUCK_AFTER } else { LOST_AFTER };
            let is_stuck = self.steps - self.last_gain > patience;
            if (self.is_ripe() || is_stuck || setting.judge.is_late())
                && let Some(level) = self.candidate.take()
                && let Some(level) = self.tidy(setting, level)?
            {
                // After a long climb it is quicker to go on along the ridge.
                if !was_ripe {
                    // A limit must not lose this level, and will stop the next step.
                    let _ = self.start_anew(setting);
                }
                (self.highest, self.last_gain) = (f64::MIN, self.steps);
                return Ok(Some(level));
            }
            if is_stuck {
                self.start_anew(setting)?;
            }
        }
        Ok(None)
    }

    /// What it climbs by.
    fn height(&self, setting: &Setting, plot: &Plot, rating: Rating) -> f64 {
        let Setting { variety, wishes, found, .. } = setting;
        let likeness = wishes.likeness_shortfall(&plot.likeness(&variety.template), found);
        self.reward(wishes, rating.merit)
            - 2.0 * (rating.shortfall + likeness as f64)
            - bulk(rating.states)
    }

    fn reward(&self, wishes: &Wishes, merit: f64) -> f64 {
        if wishes.prefer == Measure::Length { merit.min(self.enough as f64) } else { merit }
    }

    fn step(&mut self, setting: &Setting) -> Result<(), Limit> {
        let Setting { variety, wishes, judge, .. } = setting;
        let Some((mut plot, mut board)) =
            variety.neighbour(&self.plot, &mut self.rng, &judge.watch())?
        else {
            return Ok(());
        };
        self.tally.tried += 1;
        let floor = self.rating.map_or(f64::MIN, |rating| {
            let warmth = 0.3 + WARMTH * rating.merit.abs();
            self.height(setting, &self.plot, rating) + warmth * self.rng.f64().ln()
        });
        let mut states = 0;
        let wants_length = wishes.prefer == Measure::Length
            || self.rating.is_none_or(|it| it.best.length < *wishes.length.start());
        if wants_length
            && board.aim() == Some(Aim::FewestMoves)
            && !board.game().has_setup_to_choose()
            && variety.covers_play()
        {
            match self.hardest_start(setting, &board, floor)? {
                Start::Hopeless if self.rating.is_some() => return Ok(()),
                Start::Hopeless => {
                    self.plot = plot;
                    return Ok(());
                }
                Start::Found(size, other) => {
                    (states, (plot, board)) = (size, other.unwrap_or((plot, board)))
                }
            }
        }
        let rated = wishes.rate(judge, variety, (&plot, &board), &mut self.tally);
        let rating = self.tally.pass_over(rated)?.flatten();
        let rating = rating.map(|it| Rating { states: it.states.max(states), ..it });
        let height = rating.map_or(f64::MIN, |rating| self.height(setting, &plot, rating));
        if height < floor {
            return Ok(());
        }
        if height > self.highest {
            (self.highest, self.last_gain) = (height, self.steps);
        }
        if let Some(rating) = rating.filter(|it| it.shortfall == 0.0)
            && self
                .candidate
                .as_ref()
                .is_none_or(|it| height > self.height(setting, &it.plot, it.rating))
            && wishes.likeness_shortfall(&plot.likeness(&board), setting.found) == 0
            && board.text().is_ok()
        {
            self.candidate = Some(Level { plot: plot.clone(), board, rating });
        }
        (self.plot, self.rating) = (plot, rating);
        Ok(())
    }

    /// Each state of a board is a board too, so one search rates them all by their length.
    fn hardest_start(
        &mut self,
        setting: &Setting,
        board: &Board,
        floor: f64,
    ) -> Result<Start, Limit> {
        const TRIES: usize = 8;
        let Setting { variety, wishes, judge, .. } = setting;
        // The largest graphs would take most of the time, and seldom have the longest ways.
        let room = self.rating.map(|it| 2 * it.states + 2000);
        let graph = match judge.map_from_anywhere(board, room) {
            Err(why) if room.is_some() && why.limit() == Some(Limit::States) => None,
            graph => self.tally.pass_over(graph)?,
        };
        let Some(graph) = graph else { return Ok(Start::Hopeless) };
        let states = graph.state_count() as u64;
        let most = self
            .enough
            .min(board.move_bound(&judge.options()).map_or(usize::MAX, |it| it as usize));
        let length =
            |state| graph.inner.to_win(state).map(|it| it as usize).filter(|&it| it <= most);
        let longest = graph.inner.states().filter_map(length).max().unwrap_or(0);
        let hope = longest as f64 - 2.0 * wishes.length_shortfall(longest) - bulk(states);
        if longest == 0 || wishes.prefer == Measure::Length && hope < floor {
            return Ok(Start::Hopeless);
        }
        let is_near = |&state: &u32| length(state).is_some_and(|it| it + 2 >= longest);
        let mut starts = Vec::from_iter(graph.inner.states().filter(is_near));
        self.rng.shuffle(&mut starts);
        starts.sort_by_key(|&state| std::cmp::Reverse(length(state)));
        let as_level = |state| {
            let world = graph.world(state);
            let mut plot = Plot::of(board, &world);
            let fits = world.counters == board.inner.world().counters
                && variety.excess(&plot) == 0
                && variety.keeps_the_rest(&plot);
            let board =
                fits.then(|| plot.build(board).or_else(|_| plot.forget_play(board)).ok())??;
            Some((plot, board))
        };
        Ok(Start::Found(states, starts.into_iter().take(TRIES).find_map(as_level)))
    }

    /// Takes out whatever makes no difference. `None` if that leaves it too like another level.
    fn tidy(&mut self, setting: &Setting, mut level: Level) -> Result<Option<Level>, Limit> {
        let Setting { variety, wishes, judge, found, .. } = setting;
        let stage = variety.template.stage();
        let mut is_tidy = false;
        while !std::mem::replace(&mut is_tidy, true) {
            // From the last, so that the indices of the others stay true.
            for item in variety.items(&level.plot).into_iter().rev() {
                judge.check()?;
                let plot = level.plot.without(stage, item);
                let Some(board) =
                    plot.build(&variety.template).ok().filter(|_| variety.excess(&plot) == 0)
                else {
                    continue;
                };
                let rated = wishes.rate(judge, variety, (&plot, &board), &mut self.tally);
                let is_known = !rated.as_ref().is_err_and(|why| why.limit().is_some());
                let rating = self.tally.pass_over(rated)?.flatten();
                if !is_known {
                    return Ok(None);
                } else if let Some(rating) =
                    rating.filter(|it| it.best == level.rating.best && it.shortfall == 0.0)
                    && board.text().is_ok()
                {
                    (level, is_tidy) = (Level { plot, board, rating }, false);
                }
            }
        }
        let states = self.rating.map_or(0, |it| it.states).max(level.rating.states);
        (self.plot, self.rating) = (level.plot.clone(), Some(Rating { states, ..level.rating }));
        Ok((wishes.likeness_shortfall(&level.plot.likeness(&level.board), found) == 0)
            .then_some(level))
    }
}

/// What so many states take off a board's height. Small boards are favoured, as more of them can be tried.
fn bulk(states: u64) -> f64 {
    states as f64 / 1500.0
}

/// Where a board had best start.
enum Start {
    /// No state of it is good enough.
    Hopeless,
    /// With the states of its graph, and another board if that starts farther from a win.
    Found(u64, Option<(Plot, Board)>),
}
