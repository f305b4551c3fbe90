//! Boards without a header, which must be told from the titles and notes around them.

use super::tokens::characters;
use super::{Reader, Reading, Sheet};
use crate::error::{Diagnostic, plural};
use crate::game::MAX_CELLS;

/// How much a line looks like a row.
#[derive(Clone, Copy, Default)]
struct Likeness {
    width: usize,
    /// More than half of its tokens are in the legend.
    row: bool,
    /// Some are, and it does not read like a title.
    damaged: bool,
    /// Its first and last are.
    framed: bool,
}

impl Reader<'_> {
    pub(super) fn read_bare(&mut self) -> Option<Reading> {
        loop {
            self.start = self.next;
            self.lines.release_before(self.title.unwrap_or(self.start));
            if !self.lines.load(self.start) {
                return None;
            }
            let line = self.lines.get(self.start);
            let sheet = if self.lexer.is_blank(line) {
                None
            } else if !self.lexer.is_comment(line) && self.starts_run_length(line) {
                Some(self.read_run_length())
            } else if self.is_row_at(self.start, None) {
                Some(self.read_block())
            } else {
                self.title = Some(self.start);
                None
            };
            match sheet {
                Some(Ok(sheet)) if self.is_ornament(&sheet) => self.row_lines.clear(),
                Some(sheet) => return Some(sheet),
                None => self.next += 1,
            }
        }
    }

    fn is_ornament(&self, sheet: &Sheet) -> bool {
        let empty = |&entry: &u8| self.lexer.format().legend[usize::from(entry)].things.is_empty();
        self.lexer.demands_entities() && sheet.entries.iter().all(empty)
    }

    /// `12.` is a level's number, and not twelve of something.
    fn is_numbering(&self, line: &str) -> bool {
        let number = line.trim().strip_suffix('.').is_some_and(|it| it.parse::<u32>().is_ok());
        number && self.lexer.format().run_length.is_some()
    }

    fn likeness(&mut self, index: usize) -> Likeness {
        self.lines.load(index);
        let line = self.lines.get(index);
        if self.lexer.is_blank(line) || self.lexer.is_comment(line) || self.is_numbering(line) {
            return Likeness::default();
        }
        if line.len() > MAX_CELLS
            && !self.lexer.format().words
            && line.chars().filter(|&c| !self.lexer.is_separator(c)).count() > MAX_CELLS
        {
            return Likeness { width: line.len(), row: true, ..Likeness::default() };
        }
        let mut tokens = self.lexer.tokens(line);
        if tokens.len() == 1 && self.lexer.lookup(tokens[0]).is_none() {
            tokens = characters(tokens[0]).collect();
        }
        let width = tokens.len();
        // Spaces and repeat counts say nothing: prose is full of them.
        let counts = self.lexer.format().run_length.is_some() && self.has_runs(line);
        tokens.retain(|it| !(it.trim().is_empty() || counts && self.is_run_mark(it)));
        let known = |token: &&str| self.lexer.lookup(token).is_some();
        let hits = tokens.iter().filter(|it| known(it)).count();
        Likeness {
            width,
            row: hits * 2 > tokens.len(),
            damaged: hits > 0 && !starts_with_word(line),
            framed: tokens.first().is_some_and(known) && tokens.last().is_some_and(known),
        }
    }

    /// Whether the line at `index` is a row, given the width of the row above it.
    fn is_row_at(&mut self, index: usize, above: Option<usize>) -> bool {
        let line = self.likeness(index);
        if line.row || line.width == 0 {
            return line.row;
        }
        let below = Some(self.likeness(index + 1)).filter(|it| it.row).map(|it| it.width);
        let fits = [above, below].map(|width| width == Some(line.width));
        let between = above.is_some() && below.is_some();
        fits == [true; 2] || line.damaged && (fits.contains(&true) || between && line.framed)
    }

    fn read_block(&mut self) -> Reading {
        let (whole_file, first_width) =
            (self.lexer.format().whole_file, self.likeness(self.start).width);
        let one_line = self.lexer.format().one_line.contains(&first_width);
        let (mut width, mut widest, mut stray) = (first_width, 0, None);
        while self.lines.load(self.next) {
            let (index, line) = (self.next, self.lines.get(self.next));
            let (blank, comment) = (self.lexer.is_blank(line), self.lexer.is_comment(line));
            let row = index == self.start || self.is_row_at(index, Some(width));
            if !whole_file && (!row || one_line && index > self.start) {
                break;
            }
            self.next += 1;
            if row {
                width = self.likeness(index).width;
                widest = widest.max(width);
                stray = stray.or(self.check_size(self.row_lines.len() + 1, widest, index).err());
            }
            if !comment && stray.is_none() && (row || blank || whole_file) {
                self.row_lines.push(index);
            }
        }
        stray.map_or(Ok(()), Err)?;
        while self.row_lines.pop_if(|&mut last| self.lexer.is_blank(self.lines.get(last))).is_some()
        {
        }
        if self.row_lines.iter().any(|&index| self.has_runs(self.lines.get(index))) {
            return self.decode_runs(self.start..self.next, None);
        }
        let mut sheet = self.read_rows()?;
        if one_line {
            self.row_lines.clear();
            (sheet.rows, sheet.cols) = (first_width.isqrt(), first_width.isqrt());
        }
        Ok(sheet)
    }

    fn read_rows(&self) -> Reading {
        let lines = || self.row_lines.iter().map(|&index| (index, self.lines.get(index)));
        // Words run together are told from a single column by their equal lengths.
        let length = self.lines.get(self.start).trim().len();
        let joined = lines().all(|(_, line)| self.lexer.words(line).map(str::len).eq([length]));
        let tokens = |line| match joined {
            true => self.lexer.words(line).flat_map(characters).collect(),
            false => self.lexer.tokens(line),
        };
        let fill = self.lexer.format().fill;
        let widths: Vec<_> = lines().map(|(_, line)| tokens(line).len()).collect();
        let cols = if fill.is_some() {
            widths.iter().copied().max().unwrap_or(0)
        } else {
            commonest(&widths)
        };
        self.check_size(widths.len(), cols, self.start)?;
        let mut sheet = Sheet { rows: widths.len(), cols, ..Sheet::default() };
        let tabs = |line: &str| line.len() - line.trim_start_matches('\t').len();
        for (index, line) in lines() {
            let tokens = tokens(line);
            let aligned =
                line.split('\t').any(|field| field.chars().count() > 1) && line.contains('\t');
            if self.lexer.spaced
                && aligned
                && (line.trim_start().contains('\t') || lines().any(|it| tabs(it.1) != tabs(line)))
            {
                let mistake = Diagnostic::new("this tab could be any number of cells wide");
                let tab = line.matches('\t').next().unwrap_or(line);
                return Err(self.at(mistake.help("replace it with spaces"), index, tab));
            }
            for &token in &tokens {
                let cell = self.lexer.lookup(token).or_else(|| self.lexer.empty_cell(token));
                sheet.push(cell.ok_or_else(|| self.unknown_token(index, token))?);
            }
            if let Some(fill) = fill {
                (tokens.len()..cols).for_each(|_| sheet.push((fill, 0)));
            } else if tokens.len() != cols {
                let message = format!(
                    "this row has {}, but the others have {cols}",
                    plural(tokens.len(), "cell")
                );
                return Err(self.at_line(Diagnostic::new(message), index));
            }
        }
        Ok(sheet)
    }
}

/// A capital and two small letters, as a title begins.
fn starts_with_word(line: &str) -> bool {
    let mut letters = line.trim_start().chars();
    letters.next().is_some_and(char::is_uppercase)
        && letters.take(2).filter(|c| c.is_lowercase()).count() == 2
}

/// The most frequent width, the greatest of those that tie.
fn commonest(widths: &[usize]) -> usize {
    let mut sorted = widths.to_vec();
    sorted.sort_unstable();
    sorted.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map_or(0, |run| run[0])
}
