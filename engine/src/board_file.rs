//! Writes a state as the text of a board file.

use gridwright_core::game::{Sets, World};

use crate::board::Board;
use crate::legend::Legend;
use crate::rules::Rules;

impl Board {
    /// The board as a file would have it, with its header and without its padding. There is none if
    /// the reader would make another board of it, as where a counter has moved on.
    pub fn text(&self) -> Option<String> {
        let world = self.inner.world();
        let (text, read) = self.write(&world)?;
        read.inner.world().same_state(self.game(), &world).then_some(text)
    }

    /// `world` as text, and the board of the same size that the reader makes of that.
    pub(crate) fn write(&self, world: &World) -> Option<(String, Self)> {
        let stage = self.stage();
        let format = &stage.game.format;
        let [rows, cols] = self.inner.written.clone();
        let number = |sets: &Vec<Sets>| match sets[0] {
            Sets::Rows => rows.len().to_string(),
            Sets::Cols => cols.len().to_string(),
            Sets::Param(param) => stage.params[param][0].to_string(),
        };
        let header = format.header.iter().map(number).collect::<Vec<_>>().join(" ");
        let mut legend = Legend::new(stage);
        let gap = if format.words { " " } else { "" };
        let mut text = if header.is_empty() { header } else { header + "\n" };
        for row in rows {
            let token = |col| legend.token(world, row * stage.geometry.cols + col).to_string();
            text += &(cols.clone().map(token).collect::<Vec<_>>().join(gap) + "\n");
        }
        let rules = Rules { inner: gridwright_core::Rules::of(stage), native: None };
        let read = rules.board(&text).ok()?;
        (read.size() == self.size()).then_some((text, read))
    }
}
