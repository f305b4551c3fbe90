//! Hexagonal boards that are drawn: a space between cells, and every second row half a cell in.

use super::tokens::characters;
use super::{Reader, Reading, Sheet};
use crate::error::Diagnostic;

impl Reader<'_> {
    /// The board on `row_lines`, unless no line has a space, so that they are plain rows.
    pub(super) fn read_hexes(&self) -> Option<Reading> {
        let is_drawn = self.rows().any(|(_, line)| line.trim_start().contains(' '));
        let indents = || self.rows().map(|(_, line)| line.len() - line.trim_start().len());
        (is_drawn || indents().min() != indents().max()).then(|| self.read_drawn_hexes())
    }

    fn read_drawn_hexes(&self) -> Reading {
        // Each token with its row, and how many half cells it is from the start of that row.
        let mut cells = Vec::new();
        for ((index, line), row) in self.rows().zip(0..) {
            for (token, place) in characters(line).zip(0..).filter(|(token, _)| *token != " ") {
                let found =
                    self.lexer.lookup(token).ok_or_else(|| self.unknown_token(index, token));
                cells.push((row, place - row as i64 % 2, found?, index, token));
            }
        }
        let left = cells.iter().map(|cell| cell.1).min().unwrap_or(0);
        let help = "leave one space between cells, and start every second row one space further in";
        if let Some(&(.., index, token)) = cells.iter().find(|it| (it.1 - cells[0].1) % 2 != 0) {
            let mistake = Diagnostic::new("this is out of line with the other hexes").help(help);
            return Err(self.at(mistake, index, token));
        }
        let col = |place: i64| ((place - left) / 2) as usize;
        let (rows, cols) =
            (self.row_lines.len(), cells.iter().map(|it| col(it.1) + 1).max().unwrap_or(1));
        self.check_size(rows, cols, self.start)?;
        let mut tokens = vec![self.lexer.empty_cell(""); rows * cols];
        cells.iter().for_each(|&(row, at, token, ..)| tokens[row * cols + col(at)] = Some(token));
        let Some(gap) = tokens.iter().position(Option::is_none) else {
            return Ok(Sheet::new(rows, cols, tokens.into_iter().flatten()));
        };
        let help = format!("{help}; for other outlines, the rules need a `fill`");
        let mistake = Diagnostic::new("this row does not reach both sides of the board").help(help);
        Err(self.at_line(mistake, self.row_lines[gap / cols]))
    }
}
