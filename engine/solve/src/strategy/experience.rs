//! What earlier boards of the same rules have shown. It saves time, and changes no answer.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use gridwright_search::Pace;

use crate::model::Problem;
use crate::sparse::Program;

#[derive(Default)]
pub struct Experience(Mutex<Lessons>);

#[derive(Default)]
struct Lessons {
    /// For boards of a few sizes, the latest last.
    programs: Vec<Arc<Program>>,
    building: Option<Building>,
}

/// How it went when a search last built planes or a circuit.
#[derive(Clone, Copy)]
pub(super) struct Building {
    pub took: Duration,
    /// The sparse engine's pace, if a circuit saved more time than that.
    pub beaten: Option<Pace>,
}

impl Experience {
    fn lessons(&self) -> MutexGuard<'_, Lessons> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn program(&self, Problem { stage, moves, .. }: &Problem) -> Arc<Program> {
        const KEPT: usize = 64;
        if let Some(program) = self.lessons().programs.iter().rfind(|it| it.suits(stage)) {
            return program.clone();
        }
        let program = Arc::new(Program::new(stage, moves));
        let programs = &mut self.lessons().programs;
        programs.drain(..programs.len().saturating_sub(KEPT));
        programs.push(program.clone());
        program
    }

    pub(super) fn building(&self) -> Option<Building> {
        self.lessons().building
    }

    pub(super) fn learn(&self, building: Building) {
        self.lessons().building = Some(building);
    }
}

impl std::fmt::Debug for Experience {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Experience").finish_non_exhaustive()
    }
}
