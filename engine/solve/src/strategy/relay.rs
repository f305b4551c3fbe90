//! A simulation, which the sparse engine and planes take turns to run. The faster gets the longer
//! stretches, and each goes on from where the other stopped.

use std::convert::Infallible;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use gridwright_core::Result;
use gridwright_core::game::{Status, World};
use gridwright_search::clock::Instant;
use gridwright_search::{Limit, Standing, Trial, Watch};

use super::{Method, Picking, Strategy};
use crate::compiled::{Compiled, Wide};
use crate::model::{Problem, status_of};
use crate::player::{Interrupt, Player};
use crate::sparse::{self, Program};

/// Plays on until it has a result.
pub type Leg<'a, T> = dyn FnMut(&mut dyn Player, &mut u32) -> Result<T, Limit> + 'a;

/// How far a simulation got.
pub struct Simulated {
    pub world: World,
    pub status: Status,
    pub played: u32,
    pub cost: u64,
    /// What stopped it, if a limit did.
    pub limit: Option<Limit>,
    /// For each of the rules' warnings, the first turn after which it held.
    pub warned: Vec<Option<u32>>,
}

pub struct Relay<'a> {
    strategy: &'a Strategy<'a>,
    problem: &'a Problem,
    program: Arc<Program>,
    /// `None` until it has been tried with time enough.
    planes: Option<Option<Wide>>,
    /// Whether states are to be scored.
    is_scored: bool,
    /// The sparse engine has no room.
    is_cramped: bool,
    pub leader: Method,
}

impl<'a> Relay<'a> {
    pub fn new(
        strategy: &'a Strategy<'a>,
        problem: &'a Problem,
        program: Arc<Program>,
        is_scored: bool,
    ) -> Self {
        let mut relay = Self {
            strategy,
            problem,
            program,
            planes: None,
            is_scored,
            is_cramped: false,
            leader: Method::Sparse,
        };
        relay.leader = match strategy.picking {
            Picking::Only(method) => method,
            _ => std::cmp::min_by_key(Method::Sparse, Method::Planes, |&it| relay.price(it)),
        };
        relay
    }

    /// About how long a method takes to get ready.
    fn price(&self, method: Method) -> Duration {
        match method {
            Method::Sparse => Duration::from_nanos(50) * self.problem.stage.geometry.cells() as u32,
            _ => Compiled::price(self.problem),
        }
    }

    /// Has the leader play from `world`, unless it cannot.
    pub fn lead<T>(
        &mut self,
        world: &World,
        watch: &Watch,
        play: impl FnOnce(&mut dyn Player) -> T,
    ) -> Option<T> {
        if self.leader == Method::Sparse && self.is_cramped {
            return None;
        } else if self.leader == Method::Sparse {
            let simulator =
                sparse::Simulator::new(self.problem, &self.program, world, watch, self.is_scored);
            self.is_cramped = simulator.is_err();
            return Some(play(&mut simulator.ok()?));
        }
        if self.planes.is_none() {
            self.planes = match Compiled::new(self.problem.clone(), watch) {
                Ok(compiled) => Some(Some(Wide::new(compiled.into()))),
                Err(_) if watch.check().is_err() => None,
                Err(why) => {
                    self.strategy.note(|| format!("no planes: {why}"));
                    Some(None)
                }
            };
        }
        Some(play(&mut self.planes.as_ref()?.as_ref()?.player(world, watch)))
    }

    /// Lets the leader run `leg` for about so long. It tells how many turns it played a second, or
    /// breaks off with the end.
    fn stretch<T>(
        &mut self,
        world: &mut World,
        time: Duration,
        leg: &mut Leg<T>,
        wants_end: fn(&T) -> bool,
    ) -> Result<f64, Result<T, Limit>> {
        let (began, watch, mut turns) =
            (Instant::now(), self.strategy.watch.on(Trial::new(time, None)), 0);
        let (was_sparse, mut cramped) = (self.leader == Method::Sparse, false);
        let ran = self.lead(world, &watch, |player| {
            let end = leg(player, &mut turns);
            // The other method may need less memory.
            let is_cramped = matches!(end, Err(Limit::Memory)) && was_sparse;
            let is_over = end.is_ok() || !(watch.has_lapsed() || is_cramped);
            cramped |= is_cramped;
            (
                (turns > 0 && end.as_ref().map_or(!is_over, wants_end)).then(|| player.world()),
                is_over.then_some(end),
            )
        });
        self.is_cramped |= cramped;
        let is_stuck = self.is_cramped && matches!(self.planes, Some(None));
        let limit = self.strategy.watch.check().err().or(is_stuck.then_some(Limit::Memory));
        let (reached, end) = ran.unwrap_or((None, limit.map(Err)));
        reached.into_iter().for_each(|reached| *world = reached);
        end.map_or_else(|| Ok(f64::from(turns) / began.elapsed().as_secs_f64()), Err)
    }

    /// Runs `leg` to its end, on whichever method is faster. It counts the turns that it plays. For
    /// an end that `wants_end` accepts, `world` is left as the last of them made it.
    pub fn run<T>(
        &mut self,
        world: &mut World,
        leg: &mut Leg<T>,
        wants_end: fn(&T) -> bool,
    ) -> Result<T, Limit> {
        let other = |method| if method == Method::Sparse { Method::Planes } else { Method::Sparse };
        let mut time = match self.strategy.picking {
            Picking::ByTheClock => self.price(other(self.leader)),
            Picking::Eagerly => Duration::from_micros(1),
            Picking::Only(_) => Duration::MAX,
        };
        let mut race = || -> Result<Infallible, _> {
            loop {
                let (leader, challenger) = (self.leader, other(self.leader));
                let rate = self.stretch(world, time, leg, wants_end)?;
                // A trial takes twice the price, so a leader that gets on keeps going until then.
                if rate > 0.0
                    && time < 4 * self.price(challenger)
                    && self.strategy.picking == Picking::ByTheClock
                {
                    time *= 4;
                    continue;
                }
                self.leader = challenger;
                if matches!(self.planes, Some(None)) {
                    (self.leader, time) = (Method::Sparse, Duration::MAX);
                    continue;
                }
                let trial = (time / 8).saturating_add(2 * self.price(challenger));
                if self.stretch(world, trial, leg, wants_end)? < rate {
                    self.leader = leader;
                }
                time = time.saturating_mul(if rate > 0.0 { 6 } else { 2 });
            }
        };
        let Err(end) = race();
        match &self.planes {
            Some(Some(planes)) if self.leader == Method::Planes => self.strategy.announce(planes),
            _ => self.strategy.announce_sparse(self.problem, &self.program),
        }
        end
    }
}

impl Strategy<'_> {
    /// Runs a simulation from a start that is in play, for as many of `turns` as a faster engine
    /// will. The reference engine is to do the rest: all of them, or from the one that fails.
    pub fn simulate(&self, problem: &Problem, turns: Range<u32>) -> Result<Option<Simulated>> {
        let Some(program) = self.program(problem)? else { return Ok(None) };
        let (mut world, mut standing, mut played, mut cost) =
            (World::clone(&problem.start), Standing::Playing, turns.start, 0);
        let mut warned = vec![None; problem.stage.game.warnings.len()];
        let mut leg = |player: &mut dyn Player, own_turns: &mut u32| {
            let mut play = || {
                player.judge()?;
                loop {
                    for (index, first) in warned.iter_mut().enumerate() {
                        if played > 0 && first.is_none() && player.warns(index)? {
                            *first = Some(played);
                        }
                    }
                    if played == turns.end || standing != Standing::Playing {
                        return Ok(());
                    }
                    self.watch.report(played, played.into(), 0).map_err(Interrupt::Stopped)?;
                    let turn = player.turn()?;
                    (standing, _) = turn.verdict;
                    (played, *own_turns) = (played + 1, *own_turns + 1);
                    cost += u64::from(turn.cost);
                }
            };
            if let Err(Interrupt::Stopped(limit)) = play() { Err(limit) } else { Ok(()) }
        };
        let limit =
            Relay::new(self, problem, program, false).run(&mut world, &mut leg, |_| true).err();
        Ok(Some(Simulated { world, status: status_of(standing), played, cost, limit, warned }))
    }
}
