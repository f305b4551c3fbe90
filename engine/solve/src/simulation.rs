//! Plays a simulation's turns. The sparse backend and planes hand its one state back and forth, and
//! the faster gets most of the time.

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use gridwright_core::game::{Status, World};
use gridwright_search::schedule::{Outcome, Role, Scheduler};
use gridwright_search::{Limit, Standing, Watch, finish};

use crate::compiled::{Compiled, Wide};
use crate::model::{Problem, status_of};
use crate::player::{Flow, Interrupt, Player};
use crate::search::{announce, announce_sparse};
use crate::sparse::{self, Program};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Backend {
    Sparse,
    Planes,
}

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

pub struct Simulation<'a> {
    pub(crate) problem: &'a Problem,
    program: Arc<Program>,
    planes: OnceCell<Wide>,
    /// Those that may run it, the cheapest to start first.
    pub backends: Vec<Backend>,
    /// The one that played last.
    pub(crate) latest: Cell<Backend>,
    /// Whether states are to be scored.
    pub(crate) is_scored: bool,
}

impl<'a> Simulation<'a> {
    pub fn new(problem: &'a Problem, program: Arc<Program>) -> Self {
        let mut backends = vec![Backend::Sparse, Backend::Planes];
        backends.sort_by_key(|&backend| price(backend, problem));
        let latest = backends[0].into();
        Self { problem, program, planes: OnceCell::new(), backends, latest, is_scored: false }
    }

    /// Plays these `turns` from a start that is in play. A turn that is refused or faults is left
    /// to the reference engine.
    pub fn play(&self, turns: Range<u32>, watch: &Watch) -> Simulated {
        let mut standing = Standing::Playing;
        let mut played = turns.start;
        let mut cost = 0;
        let mut warned = vec![None; self.problem.stage.game.warnings.len()];
        let mut play = |player: &mut dyn Player, watch: &Watch| -> Flow<Option<()>> {
            player.judge()?;
            loop {
                watch.reach((played - turns.start).into());
                for (index, first) in warned.iter_mut().enumerate() {
                    if played > 0 && first.is_none() && player.warns(index)? {
                        *first = Some(played);
                    }
                }
                if played == turns.end || standing != Standing::Playing {
                    return Ok(Some(()));
                } else if u64::from(played) > watch.max_states {
                    return Err(Interrupt::Stopped(Limit::States));
                }
                watch
                    .report(played, (played - turns.start).into(), 0)
                    .map_err(Interrupt::Stopped)?;
                player.seed(self.problem.stage.seed, played + 1);
                let turn = player.turn()?;
                (standing, _) = turn.verdict;
                played += 1;
                cost += u64::from(turn.cost);
                if watch.has_slice_ended() && played < turns.end {
                    watch.reach((played - turns.start).into());
                    return Ok(None);
                }
            }
        };
        let stretch = |player: &mut dyn Player, watch: &Watch| match play(player, watch) {
            Err(Interrupt::Stopped(limit)) => Err(limit),
            flow => Ok(flow.unwrap_or(Some(()))),
        };
        let (end, world) = self.run(stretch, |()| true, watch);
        Simulated { world, status: status_of(standing), played, cost, limit: end.err(), warned }
    }

    /// Calls `stretch` until it has a result. It plays to the end of a slice, and tells its watch
    /// how many turns there have been. The world is the last one, if the result `needs_world`.
    pub(crate) fn run<T>(
        &self,
        stretch: impl FnMut(&mut dyn Player, &Watch) -> Result<Option<T>, Limit>,
        needs_world: fn(&T) -> bool,
        watch: &Watch,
    ) -> (Result<T, Limit>, World) {
        let stretch = RefCell::new(stretch);
        let world = RefCell::new(World::clone(&self.problem.start));
        let turns = Cell::new(0);
        let take_part = async |backend, watch: &Watch| loop {
            let price =
                if watch.is_leading() { Duration::ZERO } else { price(backend, self.problem) };
            let mut player =
                match watch.build(price, || self.player(backend, &world.borrow(), watch)).await {
                    Ok(player) => player,
                    Err(why) => return Outcome::Declined(why),
                };
            watch.reach(turns.get());
            while watch.progress().states == turns.get() {
                let end = stretch.borrow_mut()(&mut *player, watch);
                let has_moved = turns.replace(watch.progress().states) != turns.get();
                if has_moved
                    && end.as_ref().map_or(true, |end| end.as_ref().is_none_or(needs_world))
                {
                    world.replace(player.world());
                }
                self.latest.set(backend);
                match end {
                    Ok(Some(end)) => return Outcome::Done(Ok(end)),
                    Err(limit) if !watch.was_cut() => return Outcome::Stopped(limit, Err(limit)),
                    Ok(None) if watch.is_leading() => watch.pause().await,
                    // Its memory is free for the other backend meanwhile.
                    _ => break,
                }
            }
            drop(player);
            watch.pause().await;
        };
        let mut scheduler = Scheduler::new(watch);
        scheduler.shares_state = true;
        for (&backend, role) in self.backends.iter().zip([Role::Main, Role::Serial]) {
            let name = if backend == Backend::Sparse { "sparse backend" } else { "planes" };
            let take_part = &take_part;
            scheduler.add(name, role, async move |watch| take_part(backend, watch).await);
        }
        // Only a limit makes the sparse backend decline.
        let end = finish(scheduler.run()).into_result();
        let end = end.unwrap_or_else(|_| Err(watch.check().err().unwrap_or(Limit::Memory)));
        drop(scheduler);
        match self.planes.get().filter(|_| self.latest.get() == Backend::Planes) {
            Some(planes) => announce(planes, watch),
            None => announce_sparse(self.problem, &self.program, watch),
        }
        (end, world.into_inner())
    }

    /// A `backend` at `world`. The error says why there is none.
    pub(crate) fn player<'p>(
        &'p self,
        backend: Backend,
        world: &World,
        watch: &'p Watch,
    ) -> Result<Box<dyn Player + 'p>, String> {
        if backend == Backend::Sparse {
            let simulator =
                sparse::Simulator::new(self.problem, &self.program, world, watch, self.is_scored);
            return Ok(Box::new(simulator.map_err(|limit| format!("it is stopped by {limit}"))?));
        }
        let planes = match self.planes.get() {
            Some(planes) => planes,
            None => {
                let compiled = Compiled::new(self.problem.clone(), watch)?;
                self.planes.get_or_init(|| Wide::new(compiled.into()))
            }
        };
        Ok(Box::new(planes.player(world, watch)))
    }
}

/// About how long a backend takes to get ready.
fn price(backend: Backend, problem: &Problem) -> Duration {
    match backend {
        Backend::Sparse => Duration::from_nanos(50) * problem.stage.geometry.cells() as u32,
        Backend::Planes => Compiled::price(problem),
    }
}
