//! One search for levels, by simulated annealing: it changes a board, and seldom keeps a worse one.

use fastrand::Rng;
use gridwright_search::{Aim, Limit};

use super::criteria::{Criteria, Rating, Tally};
use super::layout::{Layout, Likeness};
use super::measures::Measure;
use super::solver::Solver;
use super::variation::Variation;
use crate::loading::board::Board;

/// A climb gives a level only after so many steps and so much work, so that the level is more than
/// the first that will do. Work is counted in states, and a step takes some of its own.
const LEAST_STEPS: u64 = 150;
const LEAST_WORK: u64 = 600_000;
const STEP_WORK: u64 = 300;
/// It starts anew after so many steps without a solved board, or without getting higher.
const LOST_AFTER: u64 = 30;
const STUCK_AFTER: u64 = 1500;
/// About what share of its merit a step may give up, to leave a local maximum.
const TEMPERATURE: f64 = 0.12;

/// What all climbers share for a while.
pub(super) struct Context<'a> {
    pub variation: &'a Variation,
    pub criteria: &'a Criteria,
    pub solver: &'a Solver,
    /// The levels so far.
    pub found: &'a [Likeness],
}

#[derive(Clone)]
pub(super) struct Level {
    pub layout: Layout,
    pub board: Board,
    pub rating: Rating,
}

pub(super) struct Climber {
    rng: Rng,
    pub tally: Tally,
    layout: Layout,
    /// The rating of `layout`, if that is solvable.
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
    pub fn new(
        seed: u64,
        Context { variation, criteria, solver, .. }: &Context,
    ) -> Result<Self, Limit> {
        let mut rng = Rng::with_seed(seed);
        let enough = match *criteria.length.end() {
            usize::MAX => usize::MAX,
            most => rng.usize(criteria.length.start().max(&(most / 2)).to_owned()..=most),
        };
        let (layout, tally) = (variation.scramble(&mut rng, &solver.watch())?, Tally::default());
        Ok(Self {
            rng,
            tally,
            layout,
            rating: None,
            enough,
            candidate: None,
            highest: f64::MIN,
            steps: 0,
            last_gain: 0,
            work: 0,
        })
    }

    fn has_searched_enough(&self) -> bool {
        self.steps >= LEAST_STEPS && self.work >= LEAST_WORK
    }

    fn restart(&mut self, context: &Context) -> Result<(), Limit> {
        let fresh = Self::new(self.rng.u64(..), context)?;
        *self = Self { tally: std::mem::take(&mut self.tally), ..fresh };
        Ok(())
    }

    /// Takes so many `steps`, or fewer if it has a level by then.
    pub fn climb(&mut self, context: &Context, steps: u32) -> Result<Option<Level>, Limit> {
        for _ in 0..steps {
            context.solver.check()?;
            let had_searched_enough = self.has_searched_enough();
            self.steps += 1;
            self.work += STEP_WORK + self.rating.map_or(0, |it| it.states);
            self.step(context)?;
            let patience = if self.rating.is_some() { STUCK_AFTER } else { LOST_AFTER };
            let is_stuck = self.steps - self.last_gain > patience;
            if (self.has_searched_enough() || is_stuck || context.solver.is_late())
                && let Some(level) = self.candidate.take()
                && let Some(level) = self.tidy(context, level)?
            {
                // After a long climb it is quicker to go on from this level.
                if !had_searched_enough {
                    // A limit must not lose this level, and will stop the next step.
                    let _ = self.restart(context);
                }
                (self.highest, self.last_gain) = (f64::MIN, self.steps);
                return Ok(Some(level));
            }
            if is_stuck {
                self.restart(context)?;
            }
        }
        Ok(None)
    }

    /// What the search maximises: the merit, less penalties for unmet criteria and for size.
    fn fitness(&self, context: &Context, layout: &Layout, rating: Rating) -> f64 {
        let Context { variation, criteria, found, .. } = context;
        let likeness = criteria.likeness_shortfall(&layout.likeness(&variation.template), found);
        self.reward(criteria, rating.merit)
            - 2.0 * (rating.shortfall + likeness as f64)
            - size_penalty(rating.states)
    }

    fn reward(&self, criteria: &Criteria, merit: f64) -> f64 {
        if criteria.prefer == Measure::Length { merit.min(self.enough as f64) } else { merit }
    }

    fn step(&mut self, context: &Context) -> Result<(), Limit> {
        let Context { variation, criteria, solver, .. } = context;
        let Some((mut layout, mut board)) =
            variation.neighbour(&self.layout, &mut self.rng, &solver.watch())?
        else {
            return Ok(());
        };
        self.tally.tried += 1;
        let floor = self.rating.map_or(f64::MIN, |rating| {
            let temperature = 0.3 + TEMPERATURE * rating.merit.abs();
            self.fitness(context, &self.layout, rating) + temperature * self.rng.f64().ln()
        });
        let mut states = 0;
        let wants_length = criteria.prefer == Measure::Length
            || self.rating.is_none_or(|it| it.best.length < *criteria.length.start());
        if wants_length
            && board.aim() == Some(Aim::FewestMoves)
            && !board.game().has_setup_to_choose()
            && variation.covers_play()
        {
            match self.hardest_start(context, &board, floor)? {
                Start::Hopeless if self.rating.is_some() => return Ok(()),
                Start::Hopeless => {
                    self.layout = layout;
                    return Ok(());
                }
                Start::Found(size, other) => {
                    (states, (layout, board)) = (size, other.unwrap_or((layout, board)))
                }
            }
        }
        let rated = criteria.rate(solver, variation, (&layout, &board), &mut self.tally);
        let rating = self.tally.pass_over(rated)?.flatten();
        let rating = rating.map(|it| Rating { states: it.states.max(states), ..it });
        let fitness = rating.map_or(f64::MIN, |rating| self.fitness(context, &layout, rating));
        if fitness < floor {
            return Ok(());
        }
        if fitness > self.highest {
            (self.highest, self.last_gain) = (fitness, self.steps);
        }
        if let Some(rating) = rating.filter(|it| it.shortfall == 0.0)
            && self
                .candidate
                .as_ref()
                .is_none_or(|it| fitness > self.fitness(context, &it.layout, it.rating))
            && criteria.likeness_shortfall(&layout.likeness(&board), context.found) == 0
            && board.text().is_ok()
        {
            self.candidate = Some(Level { layout: layout.clone(), board, rating });
        }
        (self.layout, self.rating) = (layout, rating);
        Ok(())
    }

    /// Each state of a board is a board too, so one search rates them all by their length.
    fn hardest_start(
        &mut self,
        context: &Context,
        board: &Board,
        floor: f64,
    ) -> Result<Start, Limit> {
        const TRIES: usize = 8;
        let Context { variation, criteria, solver, .. } = context;
        // The largest graphs would take most of the time, and seldom have the longest ways.
        let room = self.rating.map(|it| 2 * it.states + 2000);
        let graph = match solver.map_from_anywhere(board, room) {
            Err(why) if room.is_some() && why.limit() == Some(Limit::States) => None,
            graph => self.tally.pass_over(graph)?,
        };
        let Some(graph) = graph else { return Ok(Start::Hopeless) };
        let states = graph.state_count() as u64;
        let most = self
            .enough
            .min(board.move_bound(&solver.options()).map_or(usize::MAX, |it| it as usize));
        let length =
            |state| graph.inner.to_win(state).map(|it| it as usize).filter(|&it| it <= most);
        let longest = graph.inner.states().filter_map(length).max().unwrap_or(0);
        let hope = longest as f64 - 2.0 * criteria.length_shortfall(longest) - size_penalty(states);
        if longest == 0 || criteria.prefer == Measure::Length && hope < floor {
            return Ok(Start::Hopeless);
        }
        let is_near = |&state: &u32| length(state).is_some_and(|it| it + 2 >= longest);
        let mut starts = Vec::from_iter(graph.inner.states().filter(is_near));
        self.rng.shuffle(&mut starts);
        starts.sort_by_key(|&state| std::cmp::Reverse(length(state)));
        let as_level = |state| {
            let world = graph.world(state);
            let mut layout = Layout::of(board, &world);
            let fits = world.counters == board.inner.world().counters
                && variation.excess(&layout) == 0
                && variation.keeps_the_rest(&layout);
            let board =
                fits.then(|| layout.build(board).or_else(|_| layout.forget_play(board)).ok())??;
            Some((layout, board))
        };
        Ok(Start::Found(states, starts.into_iter().take(TRIES).find_map(as_level)))
    }

    /// Takes out whatever makes no difference. `None` if that leaves it too like another level.
    fn tidy(&mut self, context: &Context, mut level: Level) -> Result<Option<Level>, Limit> {
        let Context { variation, criteria, solver, found, .. } = context;
        let stage = variation.template.stage();
        let mut is_tidy = false;
        while !std::mem::replace(&mut is_tidy, true) {
            // From the last, so that the indices of the others stay true.
            for item in variation.items(&level.layout).into_iter().rev() {
                solver.check()?;
                let layout = level.layout.without(stage, item);
                let Some(board) = layout
                    .build(&variation.template)
                    .ok()
                    .filter(|_| variation.excess(&layout) == 0)
                else {
                    continue;
                };
                let rated = criteria.rate(solver, variation, (&layout, &board), &mut self.tally);
                let is_known = !rated.as_ref().is_err_and(|why| why.limit().is_some());
                let rating = self.tally.pass_over(rated)?.flatten();
                if !is_known {
                    return Ok(None);
                } else if let Some(rating) =
                    rating.filter(|it| it.best == level.rating.best && it.shortfall == 0.0)
                    && board.text().is_ok()
                {
                    (level, is_tidy) = (Level { layout, board, rating }, false);
                }
            }
        }
        let states = self.rating.map_or(0, |it| it.states).max(level.rating.states);
        (self.layout, self.rating) =
            (level.layout.clone(), Some(Rating { states, ..level.rating }));
        Ok((criteria.likeness_shortfall(&level.layout.likeness(&level.board), found) == 0)
            .then_some(level))
    }
}

/// What so many states take off a board's fitness. Small boards are favoured, as more of them can be tried.
fn size_penalty(states: u64) -> f64 {
    states as f64 / 1500.0
}

/// Where a board had best start.
enum Start {
    /// No state of it is good enough.
    Hopeless,
    /// With the states of its graph, and another board if that starts farther from a win.
    Found(u64, Option<(Layout, Board)>),
}
