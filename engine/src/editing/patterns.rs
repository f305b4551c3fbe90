//! The patterns that a level brings, as small boards that any view can draw.

use gridwright_core::Sheet;
use gridwright_core::game::Drawing;

use super::level::{build_in, lenient};
use crate::loading::board::Board;

impl Board {
    /// Each pattern that its text draws, as a board with the pattern's name for its title. A cell
    /// that stands for anything is empty.
    pub fn patterns(&self) -> Vec<Self> {
        let drawn = self.inner.sheet.patterns.iter();
        drawn.filter_map(|(index, drawing)| self.pattern(*index, drawing)).collect()
    }

    fn pattern(&self, index: usize, drawing: &Drawing) -> Option<Self> {
        let game = lenient(self.game());
        let blank = game.format.legend.iter().position(|it| it.is_blank)? as u8;
        let (top, left) = drawing
            .iter()
            .fold((0, 0), |least, (at, _)| (at.rows.min(least.0), at.cols.min(least.1)));
        let places = drawing
            .iter()
            .map(|(at, token)| ((at.rows - top) as usize, (at.cols - left) as usize, *token));
        let (rows, cols) = places
            .clone()
            .fold((1, 1), |size, (row, col, _)| (size.0.max(row + 1), size.1.max(col + 1)));
        let mut cells = vec![(blank, 0); rows * cols];
        places.for_each(|(row, col, token)| cells[row * cols + col] = token);
        let sheet =
            Sheet { patterns: self.inner.sheet.patterns.clone(), ..Sheet::new(rows, cols, cells) };
        let mut inner = build_in(game, self.stage(), sheet).ok()?;
        inner.title = Some(self.game().pattern_names[index].clone());
        Some(Self { inner, cache: Default::default() })
    }
}
