//! What earlier boards of the same rules have shown. It saves time, and changes no answer.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use gridwright_search::Pace;

use super::family::Family;
use crate::compiled::Setting;
use crate::model::Problem;
use crate::sparse::Program;

#[derive(Default)]
pub struct Experience(Mutex<Lessons>);

#[derive(Default)]
struct Lessons {
    /// For boards of a few sizes, the latest last.
    programs: Vec<Arc<Program>>,
    families: Vec<Arc<Family>>,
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

    /// That of `problem`, if it has been founded.
    pub(super) fn family(&self, problem: &Problem) -> Option<Arc<Family>> {
        if self.lessons().families.is_empty() {
            return None;
        }
        let setting = Setting::of(problem).ok()?;
        self.lessons().families.iter().find(|it| it.setting == setting).cloned()
    }

    /// The error says why there can be none.
    pub(super) fn found_family(&self, problem: &Problem) -> Result<Arc<Family>, &'static str> {
        const KEPT: usize = 32;
        let setting = Setting::of(problem)?;
        let families = &mut self.lessons().families;
        if let Some(family) = families.iter().find(|it| it.setting == setting) {
            return Ok(family.clone());
        }
        let family = Arc::new(Family::new(setting));
        families.drain(..families.len().saturating_sub(KEPT));
        families.push(family.clone());
        Ok(family)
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
