//! One search for levels, by simulated annealing: it changes a board, and seldom keeps a worse one.

use std::sync::OnceLock;

use fastrand::Rng;
use gridwright_search::{Aim, Limit, Way};

use super::criteria::{Criteria, Rating};
use super::layout::{Layout, Likeness};
use super::measures::{Measure, Playthrough};
use super::outline::Outline;
use super::solver::{Best, Solver};
use super::tally::Tally;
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
/// The states that a board may have before any is solved. That doubles each time that it is not enough.
const FIRST_ROOM: u64 = 20_000;
/// A walk back begins with less, and doubles that every so many steps until a board is solved.
const LEAST_ROOM: u64 = 2000;
const STEPS_A_DOUBLING: u64 = 5;
/// A walk back tries so many states for a short solution, before it takes one of any length.
const NEAR_WIN_STEPS: u64 = 6;
/// About what share of its merit a step may give up, to leave a local maximum.
const TEMPERATURE: f64 = 0.12;

/// What a climber is given for a while.
pub(super) struct Context<'a> {
    pub variation: &'a Variation,
    pub criteria: &'a Criteria,
    pub solver: &'a Solver,
    /// The boards on the template's way to a win, once a climber has wanted them.
    pub near_wins: &'a OnceLock<Vec<Layout>>,
    /// Whether it is to start from small random boards, however often they fail.
    pub starts_at_random: bool,
    /// Those of the levels so far.
    pub likenesses: &'a [Likeness],
    pub outlines: &'a [Outline],
}

impl Context<'_> {
    fn near_wins(&self) -> &[Layout] {
        self.near_wins.get_or_init(|| self.variation.on_way_to_win(self.solver))
    }
}

#[derive(Clone)]
pub(super) struct Level {
    pub layout: Layout,
    pub board: Board,
    pub rating: Rating,
    pub outline: Outline,
}

#[derive(Default)]
pub(super) struct Climber {
    rng: Rng,
    pub tally: Tally,
    /// It starts near a win of the template, and not from a random board.
    walks_back: bool,
    /// How often it has found no board small enough.
    doublings: u32,
    /// `None` before a climb has begun.
    layout: Option<Layout>,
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
    /// The boards of this climb that had too many states to map.
    too_large: u64,
}

impl Climber {
    pub fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), ..Self::default() }
    }

    /// It goes on from its board, towards other criteria.
    pub fn change_aim(&mut self) {
        (self.candidate, self.enough) = (None, 0);
        (self.highest, self.last_gain) = (f64::MIN, self.steps);
    }

    pub fn has_random_start(&self) -> bool {
        !self.walks_back && self.rating.is_some()
    }

    fn restart(&mut self) {
        let (walks_back, doublings, seed) = (self.walks_back, self.doublings, self.rng.u64(..));
        *self = Self {
            tally: std::mem::take(&mut self.tally),
            walks_back,
            doublings,
            ..Self::new(seed)
        };
    }

    fn has_searched_enough(&self) -> bool {
        // More steps are for getting further, which a range with an end does not ask for.
        let wants_steps = !self.walks_back && self.enough == usize::MAX;
        (self.steps >= LEAST_STEPS || !wants_steps) && self.work >= LEAST_WORK
    }

    /// Takes so many `steps`, or fewer if it has a level by then.
    pub fn climb(&mut self, context: &Context, steps: u32) -> Result<Option<Level>, Limit> {
        if self.walks_back && context.starts_at_random {
            (self.walks_back, self.doublings) = (false, 0);
            self.restart();
        }
        for _ in 0..steps {
            let had_searched_enough = self.has_searched_enough();
            if let Err(limit) = self.step(context) {
                // The next round meets the limit again.
                return self.candidate.take().map(Some).ok_or(limit);
            }
            let patience = if self.rating.is_some() { STUCK_AFTER } else { LOST_AFTER };
            let is_too_large = self.rating.is_none() && !self.walks_back && self.too_large >= 3;
            let is_stuck = self.steps - self.last_gain > patience || is_too_large;
            if (self.has_searched_enough() || is_stuck || context.solver.is_late())
                && let Some(level) = self.candidate.take()
                && let Some(level) = self.tidy(context, level)
            {
                // After a long climb it is quicker to go on from this level.
                if !had_searched_enough {
                    self.restart();
                }
                (self.highest, self.last_gain) = (f64::MIN, self.steps);
                return Ok(Some(level));
            }
            if is_stuck {
                if self.rating.is_none() && !context.starts_at_random {
                    self.doublings = (self.doublings + u32::from(is_too_large)).min(24);
                    self.walks_back = !self.walks_back && !context.near_wins().is_empty();
                }
                self.restart();
            }
        }
        Ok(None)
    }

    /// What the search maximises: the merit, less penalties for unmet criteria and for size.
    fn fitness(&self, context: &Context, layout: &Layout, rating: Rating) -> f64 {
        let Context { variation, criteria, likenesses, .. } = context;
        let likeness =
            criteria.likeness_shortfall(&layout.likeness(&variation.template), likenesses);
        let enough = match criteria.prefer {
            Measure::Length => self.enough as f64,
            _ => *criteria.range.end() as f64,
        };
        criteria.prefer.scaled(rating.merit.min(enough))
            - 2.0 * (criteria.shortfall(rating) + likeness as f64)
            - self.size_penalty(rating.states)
    }

    /// What so many states take off a board's fitness. Small boards are favoured, as more of them can
    /// be tried; but a walk back from a win must take larger ones with each move.
    fn size_penalty(&self, states: u64) -> f64 {
        let size = states as f64 / 1500.0;
        if self.walks_back { size.ln_1p() } else { size }
    }

    /// The states that the next board may have.
    fn room(&self) -> u64 {
        match (self.rating.map(|it| 2 * it.states + LEAST_ROOM), self.walks_back) {
            (Some(room), true) => room.max(FIRST_ROOM),
            (Some(room), false) => room,
            // The smallest boards near a win make the best starts, and are the quickest to try.
            (None, true) => LEAST_ROOM << (self.steps / STEPS_A_DOUBLING).min(24),
            (None, false) => FIRST_ROOM << self.doublings,
        }
    }

    /// The board to try next.
    fn propose(&mut self, context: &Context) -> Result<Option<(Layout, Board)>, Limit> {
        let (Context { variation, criteria, solver, .. }, rng) = (context, &mut self.rng);
        let watch = solver.watch();
        watch.check()?;
        if self.enough == 0 {
            self.enough = match *criteria.length.end() {
                usize::MAX => usize::MAX,
                most => rng.usize(*criteria.length.start().max(&(most / 2))..=most),
            };
        }
        if self.walks_back && self.rating.is_none() {
            self.layout = rng.choice(context.near_wins()).cloned();
        }
        let layout = match &self.layout {
            Some(layout) => layout,
            None => self.layout.insert(variation.scramble(rng, &watch)?),
        };
        let moved = (self.walks_back && rng.bool())
            .then(|| variation.after_some_moves(layout, rng, &watch))
            .flatten();
        if moved.is_none() && self.walks_back && self.rating.is_none() {
            return Ok(layout.build(&variation.template).ok().map(|board| (layout.clone(), board)));
        }
        moved.map_or_else(|| variation.neighbour(layout, rng, &watch), |it| Ok(Some(it)))
    }

    fn step(&mut self, context: &Context) -> Result<(), Limit> {
        self.steps += 1;
        self.work += STEP_WORK + self.rating.map_or(0, |it| it.states);
        let Some((mut layout, mut board)) = self.propose(context)? else { return Ok(()) };
        self.tally.tried += 1;
        let (floor, mut states) = (self.floor(context), 0);
        if self.should_map(context, &board) {
            match self.hardest_start(context, &board, floor)? {
                Start::Found(size, other) => {
                    (states, (layout, board)) = (size, other.unwrap_or((layout, board)))
                }
                Start::Hopeless if self.rating.is_some() => return Ok(()),
                Start::Hopeless => {
                    self.layout = Some(layout);
                    return Ok(());
                }
            }
        }
        let rated = self.rate(context, &layout, &board)?;
        let rated = rated.map(|(it, way)| (Rating { states: it.states.max(states), ..it }, way));
        let fitness = rated.as_ref().map_or(f64::MIN, |it| self.fitness(context, &layout, it.0));
        if fitness >= floor {
            self.accept(context, (layout, board), rated, fitness);
        }
        Ok(())
    }

    /// The least fitness that this step may move to. Luck lowers it.
    fn floor(&mut self, context: &Context) -> f64 {
        let luck = self.rng.f64().ln();
        self.rating.zip(self.layout.as_ref()).map_or(f64::MIN, |(rating, own)| {
            // The scale of effort is one of factors, on which a share of it would be far too much.
            let is_effort = context.criteria.prefer == Measure::Effort;
            let scale = if is_effort { 4.0 } else { rating.merit.abs() };
            self.fitness(context, own, rating) + (0.3 + TEMPERATURE * scale) * luck
        })
    }

    /// Whether to look for the [hardest start](Self::hardest_start) of `board`.
    fn should_map(&self, Context { variation, criteria, .. }: &Context, board: &Board) -> bool {
        let lacks_length =
            |it: Rating| it.unmet > 0.0 || !criteria.length.contains(&it.best.length);
        let wants_length =
            criteria.prefer == Measure::Length || self.rating.is_none_or(lacks_length);
        // A graph that is cut short costs much, and is seldom of use.
        let is_due = !self.walks_back || self.too_large < 2 + self.steps / 4;
        let is_mappable = !board.game().has_setup_to_choose() && variation.covers_play();
        wants_length && board.aim() == Some(Aim::FewestMoves) && is_due && is_mappable
    }

    /// The rating and a best solution of a board, if it is solved within the room that it gets.
    fn rate(
        &mut self,
        Context { variation, criteria, solver, .. }: &Context,
        layout: &Layout,
        board: &Board,
    ) -> Result<Option<(Rating, Way)>, Limit> {
        // No state near a win has been short enough, so a longer board must be shortened.
        let takes_any = self.walks_back && self.rating.is_none() && self.steps > NEAR_WIN_STEPS;
        let room = match self.rating {
            Some(_) if !self.walks_back => u64::MAX,
            _ => 2 * self.room(),
        };
        // A search for a win that is too far, or for none, would take the longest. But what a level
        // needs is not to be judged under such a bound.
        let counts_moves = board.aim() == Some(Aim::FewestMoves);
        let is_bounded = self.walks_back && counts_moves && criteria.needs.is_empty() && !takes_any;
        let longest = self.rating.map_or(0, |it| it.best.length).max(*criteria.length.end());
        let most_moves = u32::try_from(longest).into_iter();
        let most_moves = most_moves.chain(board.move_bound(&solver.options())).min();
        let near = solver.within(room, most_moves.filter(|_| is_bounded));
        let rated = criteria.rate(&near, variation, (layout, board), &mut self.tally);
        let is_too_large = rated.as_ref().is_err_and(|why| why.limit() == Some(Limit::States));
        self.too_large += u64::from(is_too_large && !self.walks_back);
        Ok(self.tally.pass_over(rated)?.flatten())
    }

    /// Moves to a board, which becomes the candidate if it is the best level of this climb.
    fn accept(
        &mut self,
        context: &Context,
        (layout, board): (Layout, Board),
        rated: Option<(Rating, Way)>,
        fitness: f64,
    ) {
        if rated.is_some() && (fitness > self.highest || self.rating.is_none()) {
            (self.highest, self.last_gain) = (fitness, self.steps);
        }
        let is_best = |it: &Level| fitness > self.fitness(context, &it.layout, it.rating);
        if let Some((rating, way)) = &rated
            && context.criteria.shortfall(*rating) == 0.0
            && self.candidate.as_ref().is_none_or(is_best)
            && let Some(level) = self.new_level(context, (layout.clone(), board), *rating, way)
        {
            self.candidate = Some(level);
        }
        (self.layout, self.rating) = (Some(layout), rated.map(|it| it.0));
    }

    /// `None` if it is too like a level so far, or cannot be written.
    fn new_level(
        &mut self,
        Context { criteria, solver, likenesses, outlines, .. }: &Context,
        (layout, board): (Layout, Board),
        rating: Rating,
        way: &Way,
    ) -> Option<Level> {
        if criteria.likeness_shortfall(&layout.likeness(&board), likenesses) > 0 {
            self.tally.had_like_cells = true;
            return None;
        }
        board.text().ok()?;
        let outline = Playthrough::follow(&board, way, &solver.watch()).ok()?.outline();
        let is_alike = outlines.iter().any(|it| outline.is_like(it));
        self.tally.had_like_solution |= is_alike;
        (!is_alike).then_some(Level { layout, board, rating, outline })
    }

    /// Each state of a board is a board too, so one search rates them all by their length.
    fn hardest_start(
        &mut self,
        context: &Context,
        board: &Board,
        floor: f64,
    ) -> Result<Start, Limit> {
        const TRIES: usize = 8;
        /// Few starts need a certain move, and one that does not is soon found out.
        const TRIES_FOR_NEEDS: usize = 48;
        let Context { variation, criteria, solver, .. } = context;
        // The largest graphs would take most of the time, and seldom have the longest ways.
        let room = self.room();
        let graph = solver.within(room, None).map_from_anywhere(board);
        let Some(graph) = self.tally.pass_over(graph)? else { return Ok(Start::Hopeless) };
        let is_cut = graph.limit().is_some();
        self.too_large += u64::from(is_cut);
        self.tally.too_large += u64::from(is_cut && self.rating.is_none());
        if is_cut && !self.walks_back {
            return Ok(Start::Hopeless);
        }
        let states = if is_cut { 0 } else { graph.state_count() as u64 };
        let most = self
            .enough
            .min(board.move_bound(&solver.options()).map_or(usize::MAX, |it| it as usize));
        let length =
            |state| graph.inner.to_win(state).map(|it| it as usize).filter(|&it| it <= most);
        let longest = graph.inner.states().filter_map(length).max().unwrap_or(0);
        let hope =
            longest as f64 - 2.0 * criteria.length_shortfall(longest) - self.size_penalty(states);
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
        let meets_needs = |state: u32, layout: &Layout| {
            let best = Best { length: length(state).unwrap_or(0), value: None };
            let near = solver.within(2 * room, None);
            criteria
                .needs
                .iter()
                .all(|it| it.shortfall(&near, variation, layout, best).is_ok_and(|it| it == 0.0))
        };
        let tries = if criteria.needs.is_empty() { TRIES } else { TRIES_FOR_NEEDS };
        let mut farthest = None;
        for (state, start) in
            starts.into_iter().take(tries).filter_map(|it| Some((it, as_level(it)?)))
        {
            self.work += STEP_WORK * criteria.needs.len() as u64;
            if meets_needs(state, &start.0) {
                return Ok(Start::Found(states, Some(start)));
            }
            farthest.get_or_insert(start);
        }
        // The board itself may still meet them.
        let had_met_needs =
            !criteria.needs.is_empty() && self.rating.is_some_and(|it| it.unmet == 0.0);
        Ok(Start::Found(states, farthest.filter(|_| !had_met_needs)))
    }

    /// Takes out whatever is shown to make no difference. `None` if that leaves it too like another level.
    fn tidy(&mut self, context: &Context, level: Level) -> Option<Level> {
        let Context { variation, criteria, solver, .. } = context;
        let (stage, mut tidiest) = (variation.template.stage(), None);
        let (mut layout, mut is_tidy) = (level.layout.clone(), false);
        while !std::mem::replace(&mut is_tidy, true) {
            // From the last, so that the indices of the others stay true.
            for item in
                variation.items(&layout).into_iter().rev().take_while(|_| solver.check().is_ok())
            {
                let rest = layout.without(stage, item);
                let board = rest.build(&variation.template).ok();
                let Some(board) = board.filter(|_| variation.excess(&rest) == 0) else { continue };
                if let Ok(Some((rating, way))) =
                    criteria.rate(solver, variation, (&rest, &board), &mut self.tally)
                    && rating.best == level.rating.best
                    && criteria.shortfall(rating) == 0.0
                    && board.text().is_ok()
                {
                    (layout, tidiest, is_tidy) = (rest, Some((board, rating, way)), false);
                }
            }
        }
        let rating = tidiest.as_ref().map_or(level.rating, |it| it.1);
        let states = self.rating.map_or(0, |it| it.states).max(rating.states);
        (self.layout, self.rating) = (Some(layout.clone()), Some(Rating { states, ..rating }));
        match tidiest.filter(|_| solver.check().is_ok()) {
            Some((board, rating, way)) => self.new_level(context, (layout, board), rating, &way),
            None => Some(level),
        }
    }
}

/// Where a board had best start.
enum Start {
    /// No state of it is good enough.
    Hopeless,
    /// With the states of its graph, and another board if that starts farther from a win.
    Found(u64, Option<(Layout, Board)>),
}
