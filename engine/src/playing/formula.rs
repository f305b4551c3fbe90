//! Formulas that a user asks for the value of.

use std::sync::Arc;

use gridwright_core::check::check_formula;
use gridwright_core::game::{Expr, Game};
use gridwright_core::reference::Halt;

use super::position::Position;
use crate::error::{Diagnostic, Error, ErrorKind, Result};
use crate::loading::board::Board;
use crate::loading::entity::FieldValue;
use crate::options::Options;

/// A formula in the names of a board's rules, such as `count(box and not goal)`.
#[derive(Clone, Debug)]
pub struct Formula {
    game: Arc<Game>,
    expr: Expr,
}

impl Formula {
    /// Checks `text`. Messages call it `file`.
    pub fn new(board: &Board, file: &str, text: &str) -> Result<Self> {
        let game = board.stage().game.clone();
        Ok(Self { expr: check_formula(&game.source, file, text)?, game })
    }

    /// Whether it has a value on each cell.
    pub fn is_grid(&self) -> bool {
        self.expr.grid
    }

    /// Its one value in a position of its board, or one for each cell of the position's
    /// [extent](Position::extent), in reading order.
    pub fn evaluate(&self, position: &Position, options: &Options) -> Result<Vec<FieldValue>> {
        if !Arc::ptr_eq(&self.game, &position.stage.game) {
            return Err(Error::request("the formula is for another board"));
        }
        let watch = options.watch();
        let mut machine = position.machine(&watch);
        let typed = |value| FieldValue::new(self.expr.ty, value);
        let values = match self.is_grid() {
            true => machine.values(&self.expr).map(|all| all.iter().copied().map(typed).collect()),
            false => machine.value(&self.expr).map(|value| vec![typed(value)]),
        };
        values.map_err(|halt| match halt {
            Halt::Fault(fault) => Error::new(ErrorKind::Fault, Diagnostic::new(fault.message)),
            _ => Error::stopped("the formula", watch.reason()),
        })
    }
}
