//! Boards without a header.

use super::tokens::characters;
use super::{Checked, Reader, Reading, Sheet};
use crate::error::Diagnostic;
use crate::wording::{one_of, plural};

impl Reader<'_> {
    pub(super) fn read_bare(&mut self) -> Option<Reading> {
        loop {
            self.start = self.next;
            self.lines.release_before(self.title.unwrap_or(self.start));
            if !self.lines.load(self.start) {
                return None;
            }
            let line = self.lines.get(self.start);
            let sheet = if self.lexer.is_blank(line) || self.lexer.is_fence(line) {
                None
            } else if self.lexer.is_comment(line) {
                self.title = Some(self.start);
                self.check_comment(self.start).err().map(Err)
            } else if self.starts_run_length(line) {
                Some(self.read_run_length())
            } else if let Some(sheet) = self.read_listed() {
                Some(sheet)
            } else if let Some(width) = self.row_width(self.start, None) {
                Some(self.read_block(width))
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

    /// A board on one line that has other words too, as in a list of boards with their results.
    fn read_listed(&mut self) -> Option<Reading> {
        let (lexer, line) = (&self.lexer, self.lines.get(self.start));
        let is_board = |word: &&str| lexer.format().one_line.contains(&word.len());
        let word = lexer.words(line).find(is_board).filter(|word| word.len() < line.len())?;
        let hits = characters(word).filter(|token| lexer.lookup(token).is_some()).count();
        if hits * 2 <= word.len() {
            return None;
        }
        let side = word.len().isqrt();
        let mut sheet = Sheet { rows: side, cols: side, ..Sheet::default() };
        let read = characters(word).try_for_each(|token| {
            sheet.push(lexer.lookup(token).ok_or_else(|| self.unknown_token(self.start, token))?);
            Ok(())
        });
        self.next += 1;
        Some(read.map(|()| sheet))
    }

    fn is_ornament(&self, sheet: &Sheet) -> bool {
        let empty = |&entry: &u8| self.lexer.format().legend[usize::from(entry)].things.is_empty();
        self.lexer.demands_entities() && sheet.entries.iter().all(empty)
    }

    fn read_block(&mut self, first_width: usize) -> Reading {
        self.gather_rows(first_width)?;
        if self.rows_have_runs() {
            return match self.lexer.format().run_length.as_ref().and_then(|runs| runs.end) {
                Some(_) => self.read_run_length(),
                None => self.decode_runs(self.start..self.next, None),
            };
        }
        let mut sheet = self.read_words_or_rows()?;
        self.warn_of_spaced_cells();
        let lengths = &self.lexer.format().one_line;
        if sheet.rows == 1 && lengths.contains(&sheet.cols) {
            self.row_lines.clear();
            (sheet.rows, sheet.cols) = (sheet.cols.isqrt(), sheet.cols.isqrt());
        } else if sheet.rows == 1 && self.is_about_one_line(sheet.cols) {
            let lengths: Vec<_> = lengths.iter().map(usize::to_string).collect();
            let message =
                format!("a board on one line has {} cells, not {}", one_of(&lengths), sheet.cols);
            return Err(self.at_line(Diagnostic::new(message), self.start));
        }
        Ok(sheet)
    }

    fn is_about_one_line(&self, width: usize) -> bool {
        self.lexer.format().one_line.iter().any(|cells| cells.abs_diff(width) < cells.isqrt())
    }

    /// Finds the lines of the board that starts here, and moves past them.
    fn gather_rows(&mut self, first_width: usize) -> Checked {
        let whole_file = self.lexer.format().whole_file;
        let (mut width, mut widest, mut outcome) = (first_width, 0, Ok(()));
        // In a file of one board, text after a blank line ends it.
        let (mut after_blank, mut ended) = (false, false);
        while self.lines.load(self.next) {
            let (index, first) = (self.next, self.next == self.start);
            let above = (!after_blank).then_some(width);
            let row = if first { Some(width) } else { self.row_width(index, above) };
            let alone = |width| self.lexer.format().one_line.contains(&width);
            if !whole_file && !first && row.is_none_or(|row| alone(row) || alone(first_width)) {
                break;
            }
            self.next += 1;
            let line = self.lines.get(index);
            let is_blank = self.lexer.is_blank(line);
            ended |= after_blank && row.is_none() && !is_blank;
            after_blank = is_blank;
            if let Some(row) = row {
                width = row;
                widest = widest.max(row);
                outcome = outcome.and_then(|()| match ended {
                    true => Err(self.second_board(index)),
                    false => self.check_size(self.row_lines.len() + 1, widest, index),
                });
            }
            if outcome.is_ok() && !ended && !self.lexer.is_comment(line) {
                self.row_lines.push(index);
            }
        }
        let is_blank = |last: &mut usize| self.lexer.is_blank(self.lines.get(*last));
        while self.row_lines.pop_if(is_blank).is_some() {}
        outcome
    }

    pub(super) fn second_board(&self, index: usize) -> Diagnostic {
        let message = "a second board starts here, but these rules take one a file";
        self.at_line(Diagnostic::new(message), index)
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
            if width > 0 && !lexer.read_plain(line, width, &mut sheet.entries) {
                for token in tokens(line) {
                    let cell = lexer.lookup(token).or_else(|| lexer.empty_cell(token));
                    sheet.push(cell.ok_or_else(|| self.unknown_token(index, token))?);
                }
            }
            if let Some(fill) = fill {
                sheet.entries.resize(sheet.entries.len() + cols - width, fill);
            }
        }
        let odd = self.rows().zip(widths).find(|&(_, width)| width != cols && fill.is_none());
        if let Some(((index, _), width)) = odd {
            let message =
                format!("this row has {}, but the others have {cols}", plural(width, "cell"));
            return Err(self.at_line(Diagnostic::new(message), index));
        }
        self.refuse_gaps().and_then(|()| self.refuse_stray_dividers()).map(|()| sheet)
    }

    /// Whether the rows are in run lengths. A digit among rows that are spelt out is a typo.
    fn rows_have_runs(&self) -> bool {
        let Some(runs) = &self.lexer.format().run_length else { return false };
        let lines = || self.rows().map(|(_, line)| line.trim_start());
        let coded = || lines().filter(|line| self.lexer.has_runs(line));
        let is_spelt_out = |line: &str| {
            line.as_bytes().chunk_by(|a, b| a == b).any(|run| run.len() > 2 && run[0] != b' ')
        };
        let is_one_run =
            |line: &str| line.trim_start_matches(|c: char| c.is_ascii_digit()).len() < 2;
        if coded().next().is_none() {
            return false;
        }
        lines().any(|line| line.contains(runs.row_end))
            || runs.end.is_none() && (coded().all(is_one_run) || !lines().any(is_spelt_out))
    }
}

/// The most frequent width, the greatest of those that tie.
fn commonest(widths: &[usize]) -> usize {
    let mut sorted = widths.to_vec();
    sorted.sort_unstable();
    sorted.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map_or(0, |run| run[0])
}
