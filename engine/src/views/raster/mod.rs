//! A state as pixels.

pub(super) mod canvas;
pub(super) mod painter;

use gridwright_core::game::{Stage, World};
use gridwright_core::wording::grouped;

use painter::{Painter, Shifts};

use crate::error::{Error, Result};
use crate::loading::board::Board;
use crate::playing::position::Position;

const MOST_PIXELS: usize = 1 << 26;

impl Position {
    /// The board in the rules' looks, with each cell so many pixels wide: red, green and blue for each
    /// pixel, row by row. Needs the `views` feature.
    ///
    /// ```
    /// let position = gridwright::Rules::shipped("sokoban")?.board("@$.")?.start()?;
    /// assert_eq!(position.pixels(16)?.len(), 16 * 48 * 3);
    /// # Ok::<(), gridwright::Error>(())
    /// ```
    pub fn pixels(&self, cell: usize) -> Result<Vec<u8>> {
        let (stage, world) = self.shown();
        pixels(&stage, &world, cell)
    }
}

impl Board {
    /// Like [`Position::pixels`], before the setup.
    pub fn pixels(&self, cell: usize) -> Result<Vec<u8>> {
        pixels(self.stage(), &self.inner.world(), cell)
    }
}

fn pixels(stage: &Stage, world: &World, cell: usize) -> Result<Vec<u8>> {
    if !(1..=MOST_PIXELS)
        .contains(&stage.geometry.cells().saturating_mul(cell).saturating_mul(cell))
    {
        return Err(Error::request(format!(
            "a picture has from 1 to {} pixels",
            grouped(MOST_PIXELS)
        )));
    }
    let size = [stage.geometry.cols * cell, stage.geometry.rows * cell];
    Ok(Painter { stage, cell, margin: 0 }
        .paint(world, &Shifts::new(), size)
        .pixels
        .into_flattened())
}
