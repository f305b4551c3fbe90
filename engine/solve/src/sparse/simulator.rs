//! The sparse engine on one line of play.

use gridwright_core::game::{KindId, World};
use gridwright_search::{Limit, Watch, Way};

use super::program::Program;
use super::run::Run;
use crate::model::Problem;
use crate::player::{Flow, Player, Replayed, Turn, Verdict};
use crate::scenery::changing;

pub struct Simulator<'a> {
    problem: &'a Problem,
    program: &'a Program,
    run: Run<'a>,
    changing: Vec<KindId>,
    is_scored: bool,
    /// A savepoint is open from the mark on.
    is_marked: bool,
}

impl<'a> Simulator<'a> {
    pub fn new(
        problem: &'a Problem,
        program: &'a Program,
        world: &World,
        watch: &'a Watch,
        is_scored: bool,
    ) -> Result<Self, Limit> {
        let run = Run::new(&problem.stage, world, None, watch, program.slots)?;
        Ok(Self {
            problem,
            program,
            run,
            changing: changing(&problem.stage.game),
            is_scored,
            is_marked: false,
        })
    }
}

impl Player for Simulator<'_> {
    fn judge(&mut self) -> Flow<Verdict> {
        self.program.judge(&mut self.run, self.is_scored)
    }

    fn seed(&mut self, seed: u64, number: u32) {
        self.run.dice().seed(seed, number);
    }

    fn turn(&mut self) -> Flow<Turn> {
        self.run.world.savepoint();
        let turn = self.program.play(&mut self.run, &self.problem.moves, 0).and_then(|()| {
            Ok(Turn {
                cost: self.run.paid,
                has_changed: self.run.world.has_changed(),
                verdict: self.judge()?,
            })
        });
        if turn.is_ok() {
            self.run.world.commit()
        } else {
            self.run.world.roll_back()
        }
        turn
    }

    fn warns(&mut self, warning: usize) -> Flow<bool> {
        self.program.warns(&mut self.run, warning)
    }

    fn mark(&mut self) {
        if std::mem::replace(&mut self.is_marked, true) {
            self.run.world.commit();
        }
        self.run.world.savepoint();
    }

    fn is_at_mark(&self) -> bool {
        !self.run.world.has_changed()
    }

    fn world(&self) -> World {
        self.run.world.to_world(&self.problem.stage, &self.problem.start, &self.changing)
    }
}

/// `None` if something on the way halts.
pub fn replay(problem: &Problem, program: &Program, way: &Way, watch: &Watch) -> Option<Replayed> {
    let mut simulator = Simulator::new(problem, program, &problem.start, watch, false).ok()?;
    let run = &mut simulator.run;
    run.said = Some(Vec::new());
    run.dice().seed(problem.stage.seed, 0);
    program.set_up(run, &way.setup).ok()?;
    for (number, &label) in (1..).zip(&way.moves) {
        run.dice().seed(problem.stage.seed, number);
        program.derive(run).and_then(|()| program.play(run, &problem.moves, label)).ok()?;
    }
    let (paid, said) = (run.paid, run.said.take()?);
    Some(Replayed { world: simulator.world(), paid, said })
}
