//! Local search over the setups of a simulation: one placed thing moves at a time.
//!
//! A change is kept if it is no worse than the present setup, or than the one some steps ago. See
//! Burke and Bykov, "The late acceptance hill-climbing heuristic" (2017).

use fastrand::Rng;

use super::nodes::{expand, rate};
use super::{Finder, Step};
use crate::answer::{Aim, Found};
use crate::space::{Children, Offered, Options, Plan, Space, Standing, Worked, Worker};
use crate::trail::{Setup, Way};
use crate::watch::Watch;

/// The lesser is better: any solution by its score or its cost and its turns, and then the others
/// by their estimate.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fitness {
    Solution(i64, u32),
    Estimate(i64),
    Illegal,
}

pub struct Climb<'a> {
    space: &'a dyn Space,
    plan: &'a Plan,
    aim: Aim,
    watch: &'a Watch,
    worker: Box<dyn Worker + 'a>,
    rng: Rng,
    setup: Setup,
    fitness: Fitness,
    /// The fitness at each of the last steps.
    history: Vec<Fitness>,
    /// The steps since the climb began, and the last one that gained.
    steps: usize,
    last_gain: usize,
    best: Fitness,
    states: u64,
}

impl<'a> Climb<'a> {
    pub fn new(
        space: &'a dyn Space,
        plan: &'a Plan,
        aim: Aim,
        seed: u64,
        watch: &'a Watch,
    ) -> Self {
        Self {
            space,
            plan,
            aim,
            watch,
            worker: space.worker(watch),
            rng: Rng::with_seed(seed),
            setup: Setup::new(),
            fitness: Fitness::Illegal,
            history: vec![Fitness::Illegal; 4],
            steps: 0,
            last_gain: 0,
            best: Fitness::Illegal,
            states: 0,
        }
    }

    /// The present setup without one of its cells, completed at random. `None` if that is illegal.
    fn neighbour(&mut self) -> Worked<Option<Setup>> {
        let mut old = self.setup.clone();
        let place = self.rng.choice(0..old.len()).filter(|&it| !old[it].is_empty());
        let dropped = place
            .map(|it| (self.rng.usize(..old[it].len()), it))
            .map(|(at, it)| old[it].remove(at));
        let mut new = Setup::new();
        for place in 0..self.plan.choices {
            let Offered::Some(options) = self.worker.offer(&new)? else { return Ok(None) };
            if !options.can_be_met() {
                return Ok(None);
            }
            let Options { mut slots, counts, fillings } = options;
            let mut cells = old.get(place).cloned().unwrap_or_default();
            cells.retain(|option| slots.binary_search(&(*option / fillings)).is_ok());
            let wanted =
                cells.len() + if counts.start() == counts.end() { 0 } else { self.rng.usize(..3) };
            let count = wanted.min(slots.len()).clamp(*counts.start(), *counts.end());
            cells.truncate(count);
            slots.retain(|&slot| cells.iter().all(|option| option / fillings != slot));
            // Half of the time it goes to a nearby cell, which changes the game less.
            if let Some(dropped) = dropped.filter(|_| cells.len() + 1 == count && self.rng.bool()) {
                let from = dropped / fillings;
                slots.sort_by_key(|&slot| (slot == from && fillings == 1, slot.abs_diff(from)));
                slots.truncate(4);
            }
            for slot in self.rng.choose_multiple(slots, count - cells.len()) {
                cells.push(
                    slot * fillings + if fillings > 1 { self.rng.u32(..fillings) } else { 0 },
                );
            }
            cells.sort_unstable();
            new.push(cells);
        }
        Ok(Some(new))
    }

    /// Plays a setup to its end or round its cycle. It gives the score too, if there is one.
    fn play(&mut self, setup: &Setup) -> Worked<(Fitness, Option<i64>)> {
        let width = self.space.width();
        let (mut state, mut ratings) = (Children::traced(), Vec::new());
        self.worker.start(std::slice::from_ref(setup), &mut state)?;
        let (mut best, mut cost, mut marked) = ((Fitness::Illegal, None), 0, Vec::new());
        for turn in 0..=self.plan.max_moves.unwrap_or(u32::MAX) {
            let key = std::mem::take(&mut state.keys);
            if key.is_empty() || key == marked || self.states > self.watch.max_states {
                break;
            }
            self.states += 1;
            cost += i64::from(state.cost(0));
            rate(&mut *self.worker, &key, width, &mut ratings)?;
            let rating = ratings[0];
            let fitness = match rating.score {
                _ if rating.standing == Standing::Lost => break,
                Some(score) => Fitness::Solution(self.aim.rank(score), turn),
                None if rating.is_solution() => Fitness::Solution(cost, turn),
                None => Fitness::Estimate(rating.estimate),
            };
            best = best.min((fitness, rating.score));
            if rating.standing == Standing::Won {
                break;
            }
            expand(&mut *self.worker, &key, width, &mut state)?;
            if turn.is_power_of_two() {
                marked = key;
            }
        }
        Ok(best)
    }
}

impl Finder for Climb<'_> {
    fn step(&mut self) -> Worked<Step> {
        /// The states of past games are forgotten once they take so many bytes.
        const MOST_INTERNED: usize = 4 << 20;
        /// A climb without a gain for so many times its history starts anew, with a longer one.
        const PATIENCE: usize = 100;
        if let Some(interner) = self.space.interner().filter(|it| it.bytes() > MOST_INTERNED) {
            self.worker = self.space.worker(self.watch);
            interner.clear();
        }
        if self.steps > self.last_gain + PATIENCE * self.history.len() {
            (self.setup, self.fitness) = (Setup::new(), Fitness::Illegal);
            self.history = vec![Fitness::Illegal; self.history.len() * 3 / 2];
            (self.steps, self.last_gain) = (0, 0);
        }
        self.steps += 1;
        self.states += 1;
        let Some(setup) = self.neighbour()? else { return Ok(Step::Going) };
        let (fitness, score) = self.play(&setup)?;
        let step = match fitness {
            Fitness::Solution(_, turns) if fitness < self.best => {
                let way = Way { setup: setup.clone(), ..Way::of_turns(turns) };
                Step::Found(Found { way, score, cost: None })
            }
            _ => Step::Going,
        };
        self.best = self.best.min(fitness);
        let slot = self.steps % self.history.len();
        if fitness < self.fitness {
            self.last_gain = self.steps;
        }
        if fitness <= self.fitness || fitness < self.history[slot] {
            (self.setup, self.fitness) = (setup, fitness);
        }
        self.history[slot] = self.history[slot].min(self.fitness);
        Ok(step)
    }

    fn states(&self) -> u64 {
        self.states
    }

    fn bytes(&self) -> usize {
        self.space.interner().map_or(0, |interner| interner.bytes())
    }
}
