//! Grids that are as large as their lines.

use super::tokens::characters;
use super::{Reader, Reading, Sheet};
use crate::game::Tiling;
use crate::wording::plural;

impl Reader<'_> {
    /// The board on `row_lines`.
    pub fn read_lines(&mut self) -> Reading {
        if self.lexer.game.tiling == Tiling::Hex
            && !self.format().words
            && let Some(drawn) = self.read_hexes()
        {
            return drawn;
        }
        let sheet = self.read_words_or_rows()?;
        if self.format().walls {
            return self.take_out_walls(&sheet);
        }
        self.warn_of_spaced_cells();
        Ok(sheet)
    }

    /// Lone words of equal length may be rows that are run together, or a column.
    fn read_words_or_rows(&self) -> Reading {
        let lexer = &self.lexer;
        let length = lexer.words(self.lines.get(self.start)).next().map_or(0, str::len);
        let lone = |(_, line)| lexer.words(line).map(str::len).eq([length]);
        if !lexer.format().words || length == 1 || !self.rows().all(lone) {
            return self.read_rows(false);
        }
        match (self.read_rows(false), self.read_rows(true)) {
            (Ok(column), Ok(joined)) => Ok(Sheet { otherwise: Some(Box::new(joined)), ..column }),
            (column, joined) => column.or(joined),
        }
    }

    fn read_rows(&self, joined: bool) -> Reading {
        let (lexer, margin) = (&self.lexer, self.margin()?);
        let tokens = |line| {
            let split = joined.then(|| lexer.words(line).flat_map(characters));
            let whole = (!joined).then(|| lexer.tokens(line).skip(margin));
            split.into_iter().flatten().chain(whole.into_iter().flatten())
        };
        let width = |line| if lexer.is_plain(line) { line.len() } else { tokens(line).count() };
        let widths: Vec<_> = self.rows().map(|(_, line)| width(line)).collect();
        let fill = lexer.format().fill;
        let cols = match fill {
            Some(_) => widths.iter().copied().max().unwrap_or(0),
            None => commonest(&widths),
        };
        self.check_size(widths.len(), cols, self.start)?;
        let mut sheet = Sheet { rows: widths.len(), cols, ..Sheet::default() };
        for ((index, line), &width) in self.rows().zip(&widths) {
            if width > 0 && !lexer.read_plain([line], width, &mut sheet.entries) {
                for token in tokens(line) {
                    let cell = lexer.lookup(token).or_else(|| lexer.empty_cell(token));
                    sheet.push(cell.ok_or_else(|| self.unknown_token(index, token))?);
                }
            }
            if let Some(fill) = fill {
                sheet.fill(sheet.entries.len() + cols - width, fill);
            }
        }
        let odd = self.rows().zip(widths).find(|&(_, width)| width != cols && fill.is_none());
        if let Some(((index, _), width)) = odd {
            let message =
                format!("this row has {}, but the others have {cols}", plural(width, "cell"));
            return self.refuse(index, message);
        }
        self.refuse_gaps().and_then(|()| self.refuse_stray_dividers()).map(|()| sheet)
    }
}

/// The most frequent width, or the greatest of several that tie.
fn commonest(widths: &[usize]) -> usize {
    let mut sorted = widths.to_vec();
    sorted.sort_unstable();
    sorted.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map_or(0, |run| run[0])
}
