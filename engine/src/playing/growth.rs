//! Plays on a board that grows.

use std::borrow::Cow;
use std::sync::Arc;

use gridwright_core::game::{Geometry, MAX_CELLS, Overflow, Stage, World};
use gridwright_core::wording::grouped;

use crate::error::{Diagnostic, Error, ErrorKind, Result};
use crate::loading::board::Board;
use crate::playing::position::Position;

impl Position {
    /// Like [`size`](Self::size), but with the room that a growing board keeps for later turns. The
    /// cells of a [`Play`](crate::Play), of a formula's grid and of a drawing are counted in this.
    pub fn extent(&self) -> (usize, usize) {
        (self.stage.geometry.rows, self.stage.geometry.cols)
    }

    /// Grows the board if the next turn needs that.
    pub(crate) fn make_room(&mut self) -> Result<()> {
        if let Some((stage, world)) =
            self.stage.grown(&self.world).map_err(|it| self.overflow(it))?
        {
            (self.stage, self.world) = (Arc::new(stage), world);
        }
        Ok(())
    }

    pub(crate) fn overflow(&self, why: Overflow) -> Error {
        let message = match why {
            Overflow::TooLarge => format!("the board would grow past {} cells", grouped(MAX_CELLS)),
            Overflow::Filled => "the rules fill empty cells everywhere on the endless plane".into(),
        };
        let mistake = Diagnostic::new(message).within(&format!("at turn {}", self.played));
        Error::new(ErrorKind::Fault, mistake.help("a `margin` bounds the board"))
    }

    /// The state as users see it. Of a board that grows, that leaves out the room for later turns.
    pub(crate) fn shown(&self) -> (Cow<'_, Stage>, Cow<'_, World>) {
        if self.stage.plane.is_none() {
            return (Cow::Borrowed(&self.stage), Cow::Borrowed(&self.world));
        }
        let area = self.stage.shown(&self.world);
        let geometry = Geometry {
            rows: area[0].len(),
            cols: area[1].len(),
            wraps: [false; 2],
            ..self.stage.geometry
        };
        let world = self.world.copied(self.stage.geometry, &area, geometry, (0, 0));
        (Cow::Owned(Stage { geometry, ..Stage::clone(&self.stage) }), Cow::Owned(world))
    }

    /// Drops the room for later turns, so that a grid is printed as large as the rows.
    pub(crate) fn crop(&mut self) {
        if let (Cow::Owned(stage), Cow::Owned(world)) = self.shown() {
            (self.stage, self.world) = (Arc::new(Stage { plane: None, ..stage }), world);
        }
    }
}

impl Board {
    /// The same board, with all the room that `position` has gained.
    pub(crate) fn as_large_as(&self, position: &Position) -> Self {
        Self { inner: self.inner.on(&position.stage).into(), cache: self.cache.clone() }
    }
}
