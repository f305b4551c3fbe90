//! The best setup of a simulation, and the proof that it is.

use gridwright_core::game::World;
use gridwright_core::reference::Halt;
use gridwright_search::{Aim, Found, Plan, Setup, Watch, Way};

use super::backend::Backend;
use super::cnf::Num;
use super::encode::{Chosen, Encoder, Options, State};
use super::{Abandoned, Tried, decline, order};
use crate::compiled::logic::{Lit, ONE, ZERO};
use crate::model::Problem;
use crate::reference::machine;
use crate::solvers::replay;

/// A simulation with no bound must end within so many turns.
const MOST_TURNS: u32 = 128;

/// A turn after which a solution may end.
struct End {
    is_solution: Lit,
    /// Its score or its cost, or else 0.
    value: Num,
}

pub(super) enum Verdict {
    /// There is a solution. From now on, only those that are as good are models.
    Best(Found),
    Fault(Way),
    Unsolvable,
    NoSetup,
}

pub(super) struct Setups<'a> {
    problem: &'a Problem,
    aim: Aim,
    watch: &'a Watch,
    encoder: Encoder<'a>,
    pub backend: Backend<'a>,
    options: Vec<Options>,
    start: State,
    is_legal: Lit,
    fault: Lit,
    /// By the number of turns.
    ends: Vec<End>,
    /// Whether the game goes on after the last of them.
    is_open: Lit,
}

impl<'a> Setups<'a> {
    /// Writes out the setup, and as many turns as any game can have.
    pub async fn new(problem: &'a Problem, plan: &Plan, aim: Aim, watch: &'a Watch) -> Tried<Self> {
        let mut encoder = Encoder::new(problem, watch)?;
        let (options, course) = encoder.course_of(|it| it.set_up(Chosen::default()));
        let mut this = Self {
            problem,
            aim,
            watch,
            start: encoder.state.clone(),
            encoder,
            backend: Backend::new(watch),
            options,
            is_legal: course.legal,
            fault: course.fault,
            ends: Vec::new(),
            is_open: course.legal,
        };
        let (steps, mut paid) = (&problem.stage.game.turn, course.paid);
        for turns in 0.. {
            this.judge(paid);
            this.encoder.cnf.check()?;
            if plan.max_moves == Some(turns) {
                break;
            } else if steps.is_empty() || this.has_ended(turns).await? {
                this.is_open = ZERO;
                break;
            } else if turns == MOST_TURNS && plan.max_moves.is_none() {
                return decline(&format!("a game could have over {MOST_TURNS} turns"));
            }
            let before = this.encoder.state.clone();
            let ((), turn) = this.encoder.course_of(|it| it.run(steps));
            this.note_fault(turn.fault);
            // Without a bound, the end is often a state that stays as it is.
            let changes = match plan.max_moves {
                None => this.encoder.differs(&this.encoder.state.clone(), &before),
                Some(_) => ONE,
            };
            this.is_open = this.encoder.cnf.all([this.is_open, turn.legal, changes]);
            paid = this.encoder.cnf.sum([paid, turn.paid]);
            watch.pause().await;
        }
        Ok(this)
    }

    fn note_fault(&mut self, fault: Lit) {
        let fault = self.encoder.cnf.and(self.is_open, fault);
        self.fault = self.encoder.cnf.or(self.fault, fault);
    }

    fn judge(&mut self, paid: Num) {
        let (verdict, course) = self.encoder.course_of(Encoder::judge);
        self.note_fault(course.fault);
        let is_solution = self.encoder.cnf.and(self.is_open, verdict.is_solution);
        self.ends.push(End { is_solution, value: verdict.score.unwrap_or(paid) });
        self.is_open = self.encoder.cnf.all([self.is_open, !verdict.lost, !verdict.won]);
    }

    /// Whether no game goes on after so many turns. That is asked only now and then.
    async fn has_ended(&mut self, turns: u32) -> Tried<bool> {
        const MOST_TRIES: u64 = 2000;
        if self.is_open == ZERO || !turns.is_power_of_two() {
            return Ok(self.is_open == ZERO);
        }
        let (cnf, assumed) = (&self.encoder.cnf, [self.is_open]);
        Ok(self.backend.solve_within(cnf, &assumed, MOST_TRIES).await? == Some(false))
    }

    async fn solve(&mut self, assumed: Lit) -> Tried<bool> {
        self.backend.solve(&self.encoder.cnf, &[assumed]).await
    }

    fn require(&mut self, flag: Lit) {
        self.backend.require(&self.encoder.cnf, &[flag]);
    }

    /// Finds the best value and the fewest turns, or with `any`, just a solution.
    pub async fn find_best(&mut self, any: bool) -> Tried<Verdict> {
        self.backend.observe(&self.encoder.cnf, self.options.iter().flatten().map(|it| it.1));
        if let Some(way) = self.first_fault().await? {
            return Ok(Verdict::Fault(way));
        }
        let mut ends = Vec::from_iter(self.ends.iter().map(|end| end.is_solution));
        let is_solution = self.encoder.cnf.any(ends.iter().copied());
        // A puzzle has nothing to tell apart from its being unsolvable, and is simpler this way.
        if self.problem.stage.game.is_placement_puzzle() && self.is_open == ZERO {
            self.require(is_solution);
        }
        self.backend.observe(&self.encoder.cnf, ends.iter().copied());
        if !self.solve(is_solution).await? {
            return self.why_none().await;
        }
        let mut best = self.found(&ends)?;
        self.require(is_solution);
        let mut may_improve = self.aim != Aim::FewestMoves && !any;
        while may_improve {
            self.watch.offer(best.clone(), self.aim);
            let better = self.as_good_as(best.value(), true);
            let is_better = self.encoder.cnf.any(better.iter().copied());
            self.backend.observe(&self.encoder.cnf, better.iter().copied());
            may_improve = self.solve(is_better).await?;
            if may_improve {
                best = self.found(&better)?;
                self.require(is_better);
            } else {
                ends = self.as_good_as(best.value(), false);
            }
        }
        for turns in (0..best.way.moves.len()).take(if any { 0 } else { usize::MAX }) {
            if self.solve(ends[turns]).await? {
                best = self.replayed(order::chosen(&self.backend, &self.options), turns)?;
                break;
            }
        }
        self.require(ends[best.way.moves.len()]);
        Ok(Verdict::Best(best))
    }

    /// For each end, whether it is a solution that is as good as `value`, or else better.
    fn as_good_as(&mut self, value: i64, is_better: bool) -> Vec<Lit> {
        let cnf = &mut self.encoder.cnf;
        let end = |&End { is_solution, value: own }: &End| {
            let is_good = match (self.aim == Aim::MostScore, is_better) {
                (true, true) => !cnf.at_most(own, value),
                (true, false) => cnf.at_least(own, value),
                (false, true) => !cnf.at_least(own, value),
                (false, false) => cnf.at_most(own, value),
            };
            cnf.and(is_solution, is_good)
        };
        self.ends.iter().map(end).collect()
    }

    /// The model's solution, which ends at the first of `ends` that holds.
    fn found(&self, ends: &[Lit]) -> Tried<Found> {
        let turns = ends.iter().position(|&end| self.backend.holds(end)).unwrap_or(0);
        self.replayed(order::chosen(&self.backend, &self.options), turns)
    }

    fn replayed(&self, setup: Setup, turns: usize) -> Tried<Found> {
        let found = replay(self.problem, Way { setup, moves: vec![0; turns] }, self.watch);
        found.ok_or_else(|| self.disagreement())
    }

    fn disagreement(&self) -> Abandoned {
        let bug = "the reference engine refuses its answer: a bug in gridwright";
        self.watch.limit_met().map_or(Abandoned::Declined(bug.into()), Into::into)
    }

    /// The fault that a search in canonical order would meet, if it would meet one.
    async fn first_fault(&mut self) -> Tried<Option<Way>> {
        if !self.solve(self.fault).await? {
            return Ok(None);
        } else if !self.problem.stage.game.turn.is_empty() || self.aim == Aim::LeastCost {
            // Which fault a search meets first then depends on more than the order of setups.
            return decline("the rules can fault; the other engines tell where");
        }
        // A search for the fewest moves stops at its first win.
        let stops = if self.aim == Aim::FewestMoves { self.ends[0].is_solution } else { ZERO };
        let stops = self.encoder.cnf.or(self.fault, stops);
        let setup = order::chosen(&self.backend, &self.options);
        let (cnf, options) = (&mut self.encoder.cnf, &self.options);
        let setup = order::first(&mut self.backend, cnf, options, stops, setup).await?;
        let mut machine =
            machine(&self.problem.stage, World::clone(&self.problem.start), self.watch);
        for places in 0..=setup.len() {
            machine.world.clone_from(&self.problem.start);
            if let Err(Halt::Fault(_)) = machine.set_up(&setup[..places]) {
                return Ok(Some(Setup::from(&setup[..places]).into()));
            }
        }
        let is_sound = replay(self.problem, setup.clone().into(), self.watch).is_some();
        self.watch.check()?;
        if is_sound {
            self.require(!self.fault);
        }
        Ok((!is_sound).then(|| setup.into()))
    }

    async fn why_none(&mut self) -> Tried<Verdict> {
        if self.solve(self.is_open).await? {
            // Whether that state is new, or was met sooner after another setup, takes a search to say.
            return decline("no solution is within the bound on moves, and a game goes on there");
        }
        Ok(if self.solve(self.is_legal).await? { Verdict::Unsolvable } else { Verdict::NoSetup })
    }

    /// The first in canonical order of the solutions that are as good as this one.
    pub async fn first(&mut self, Found { way, .. }: Found) -> Tried<Found> {
        let (cnf, options) = (&mut self.encoder.cnf, &self.options);
        let setup = order::first(&mut self.backend, cnf, options, ONE, way.setup).await?;
        self.replayed(setup, way.moves.len())
    }

    /// Rules out the start of a solution, and finds another as good.
    pub async fn another(&mut self, Found { way, .. }: &Found) -> Tried<Option<Found>> {
        let Problem { stage, start, .. } = self.problem;
        let mut machine = machine(stage, World::clone(start), self.watch);
        machine.set_up(&way.setup).map_err(|_| self.disagreement())?;
        let differs =
            self.encoder.differs(&self.start, &self.start.with(&stage.game, &machine.world));
        self.require(differs);
        if !self.solve(ONE).await? {
            return Ok(None);
        }
        self.replayed(order::chosen(&self.backend, &self.options), way.moves.len()).map(Some)
    }
}
