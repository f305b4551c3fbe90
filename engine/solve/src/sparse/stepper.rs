//! The sparse engine, with moves that come from outside.

use std::sync::Arc;

use gridwright_core::game::{Entity, World};
use gridwright_search::{Offered, Setup, Watch};

use super::program::Program;
use super::run::{Cache, Run};
use super::world::SparseWorld;
use crate::model::Problem;
use crate::player::{Flow, Interrupt};
use crate::state::State;
use crate::stepper::{Arrival, Prepared, Stepper};

#[derive(Clone)]
pub struct SparseStepper {
    problem: Problem,
    program: Arc<Program>,
    /// Taken out only during a call. One savepoint is always open, and leads back to the board.
    parked: Option<(SparseWorld, Cache)>,
    /// The id of each rigid piece in the sparse world, and in the board's own. No step makes one.
    pieces: Vec<(u32, u32)>,
    seed: u64,
    played: u32,
}

impl SparseStepper {
    pub fn new(problem: Problem, program: Arc<Program>) -> Self {
        let (game, mut world) =
            (&*problem.stage.game, SparseWorld::new(&problem.stage, &problem.start));
        let ids = |piece: &Entity| {
            Some((world.at(world.layer_of(piece.kind), piece.cells[0] as u32)?, piece.id))
        };
        let pieces = problem.start.entities(game, &game.rigid_kinds());
        let pieces = pieces.iter().filter_map(ids).collect();
        world.savepoint();
        let parked = Some((world, Cache::new(program.slots)));
        Self { parked, seed: problem.stage.seed, played: 0, problem, program, pieces }
    }

    fn sparse(&self) -> &SparseWorld {
        &self.parked.as_ref().expect("no call is under way").0
    }

    #[inline(always)]
    fn run<T>(
        &mut self,
        watch: &Watch,
        work: impl FnOnce(&Problem, &Program, &mut Run) -> Flow<T>,
    ) -> Flow<T> {
        let lease = watch.lease(0).map_err(Interrupt::Stopped)?;
        let (world, cache) = self.parked.take().expect("no call is under way");
        let mut run = Run::resume(&self.problem.stage, world, cache, watch, lease);
        let result = work(&self.problem, &self.program, &mut run);
        self.parked = Some((run.world, run.cache));
        result
    }
}

impl Stepper for SparseStepper {
    fn reseed(&mut self, seed: u64, played: u32) {
        (self.seed, self.played) = (seed, played);
    }

    fn set_up(&mut self, chosen: &Setup, watch: &Watch) -> Flow<Prepared> {
        let seed = self.seed;
        self.played = 0;
        self.run(watch, |_, program, run| {
            run.dice().seed(seed, 0);
            run.world.roll_back();
            run.world.savepoint();
            Ok(match program.set_up(run, chosen)? {
                Some(Offered::Some(it)) => {
                    Prepared::Offer { cells: it.slots, count: *it.counts.start() }
                }
                _ => Prepared::Done { paid: run.paid },
            })
        })
    }

    fn advance(
        &mut self,
        label: Option<u32>,
        legal: Option<&mut Vec<u32>>,
        watch: &Watch,
    ) -> Flow<Arrival> {
        self.played = self.played.saturating_add(label.is_some().into());
        let (seed, played) = (self.seed, self.played);
        self.run(watch, |problem, program, run| {
            run.dice().seed(seed, played);
            let play = |label| program.play(run, &problem.moves, label).map(|()| run.paid);
            let paid = label.map_or(Ok(0), play)?;
            let verdict = program.judge(run, true)?;
            if let Some(legal) = legal.filter(|_| verdict.0.goes_on(false)) {
                run.dice().seed(seed, played.saturating_add(1));
                program.try_moves(run, program.turn_length(), |run, label, outcome| {
                    if outcome.is_ok() && (run.dice().throws() > 0 || run.world.has_changed()) {
                        legal.push(label);
                    }
                    if outcome == Err(Interrupt::Refused) { Ok(()) } else { outcome }
                })?;
            }
            Ok(Arrival { paid, verdict })
        })
    }

    fn warns(&mut self, warning: usize, watch: &Watch) -> Flow<bool> {
        self.run(watch, |_, program, run| program.warns(run, warning))
    }

    fn state(&self) -> &dyn State {
        self.sparse()
    }

    /// Unlike a search's, its rigid pieces keep their own letters.
    fn world(&self) -> World {
        let (Problem { stage, start, .. }, sparse) = (&self.problem, self.sparse());
        let mut world = World::empty(stage, start.letters.clone());
        world.counters = sparse.counters().to_vec();
        for (kind, declared) in stage.game.kinds.iter().enumerate() {
            for &id in &sparse.members[kind] {
                let piece = self.pieces.iter().find(|(own, _)| declared.rigid && *own == id);
                let named = piece.map_or_else(|| world.fresh_id(), |&(_, named)| named);
                world.put(&stage.game, &sparse.entity(&stage.game, id, named));
            }
        }
        world
    }

    fn duplicate(&self) -> Box<dyn Stepper> {
        Box::new(self.clone())
    }
}
