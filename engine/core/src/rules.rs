//! A checked rule file, with values for its params.

use std::panic::RefUnwindSafe;
use std::sync::Arc;

use crate::error::{Diagnostic, Result};
use crate::game::{Game, Numbers, Stage};
use crate::text::Source;

#[derive(Clone, Debug)]
pub struct Rules {
    pub game: Arc<Game>,
    pub params: Vec<Numbers>,
    /// For each param, whether its value stands even against a board's header.
    pub firm: Vec<bool>,
    pub warnings: Arc<[Diagnostic]>,
    pub guard: Option<Arc<dyn Guard>>,
}

/// Limits on the checking of a board.
pub trait Guard: Send + Sync + RefUnwindSafe + std::fmt::Debug {
    /// Begins a board. The result says why the check must stop, if it holds so many bytes now.
    fn begin(&self) -> Box<dyn Fn(usize) -> Option<String> + '_>;
}

impl Rules {
    pub fn check(source: Source) -> Result<Self> {
        let (game, warnings) = crate::check::check(source)?;
        Ok(Self {
            params: game.params.iter().map(|param| param.default.clone()).collect(),
            firm: vec![false; game.params.len()],
            game: Arc::new(game),
            warnings: warnings.into(),
            guard: None,
        })
    }

    /// The rules of `stage`, with its params.
    pub fn of(stage: &Stage) -> Self {
        let Stage { game, params, .. } = stage.clone();
        Self {
            game,
            firm: vec![false; params.len()],
            params,
            warnings: Arc::default(),
            guard: None,
        }
    }

    /// Sets a param, unless it is firm and this value is not.
    pub fn assign(&mut self, name: &str, value: &[i64], firmly: bool) -> Result<(), Diagnostic> {
        let params = &self.game.params;
        let Some(index) = params.iter().position(|param| param.name == name) else {
            let unknown = Diagnostic::new(format!("{} has no param `{name}`", self.game.name));
            return Err(unknown.suggest(name, params.iter().map(|param| &*param.name)));
        };
        if !params[index].table && value.len() != 1 {
            return Err(Diagnostic::new(format!("`{name}` is one number, not a table")));
        }
        if firmly || !self.firm[index] {
            self.params[index] = value.into();
            self.firm[index] = firmly;
        }
        Ok(())
    }
}
