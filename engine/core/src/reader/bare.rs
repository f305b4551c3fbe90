//! Boards without a header.

use super::tokens::{after_mark, characters};
use super::{Checked, END, Reader, Reading, Sheet};
use crate::game::Format;
use crate::wording::{one_of, plural};

impl Reader<'_> {
    pub(super) fn read_bare(&mut self) -> Option<Reading> {
        loop {
            self.start = self.next;
            self.lines.release_before(self.start.saturating_sub(2).min(self.title.unwrap_or(END)));
            if !self.lines.load(self.start) {
                return None;
            }
            let line = self.lines.get(self.start);
            let sheet = if self.lexer.is_blank(line) || self.lexer.is_fence(line) {
                None
            } else if self.lexer.is_comment(line) {
                self.row_width(self.start, None);
                self.offer_title();
                self.check_comment(self.start).err().map(Err)
            } else if self.starts_run_length(line) {
                Some(self.read_run_length())
            } else if let Some(sheet) = self.read_listed() {
                Some(sheet)
            } else if let Some(width) = self.row_width(self.start, None) {
                Some(self.read_block(width))
            } else {
                self.offer_title();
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

    pub(super) fn read_block(&mut self, first_width: usize) -> Reading {
        self.gather_rows(first_width)?;
        if self.rows_have_runs() {
            return match self.lexer.format().run_length.as_ref().and_then(|runs| runs.end) {
                Some(_) => self.read_run_length(),
                None => self.decode_runs(self.start..self.next, [0; 2]),
            };
        }
        let mut sheet = self.read_words_or_rows()?;
        if self.lexer.format().walls {
            return self.take_out_walls(&sheet);
        }
        self.warn_of_spaced_cells();
        let Format { one_line, lone_line, .. } = self.lexer.format();
        let fold = |sheet: &mut Sheet| {
            if sheet.rows == 1 && one_line.iter().chain(lone_line).any(|&cells| cells == sheet.cols)
            {
                [sheet.rows, sheet.cols] = [sheet.cols.isqrt(); 2];
            }
        };
        fold(&mut sheet);
        sheet.otherwise.iter_mut().for_each(|it| fold(it));
        if sheet.rows == 1
            && one_line.iter().any(|it| (1..it.isqrt()).contains(&it.abs_diff(sheet.cols)))
        {
            let lengths: Vec<_> = one_line.iter().map(usize::to_string).collect();
            let message =
                format!("a board on one line has {} cells, not {}", one_of(&lengths), sheet.cols);
            return self.refuse(self.start, message);
        }
        if sheet.rows > self.row_lines.len() {
            self.row_lines.clear();
        }
        Ok(sheet)
    }

    /// Finds the lines of the board that starts here, and moves past them.
    fn gather_rows(&mut self, first_width: usize) -> Checked {
        let whole_file = self.lexer.format().whole_file;
        let (mut width, mut widest, mut outcome) = (first_width, 0, Ok(()));
        // In a file of one board, text after a blank line ends it.
        let (mut after_blank, mut ended, mut mark) = (false, false, None);
        while self.lines.load(self.next) {
            let (index, first) = (self.next, self.next == self.start);
            let above = (!after_blank).then_some(width);
            let row = if first { Some(width) } else { self.row_width(index, above) };
            let Format { one_line, lone_line, starts, .. } = self.lexer.format();
            let alone = |width| {
                one_line.contains(&width) || index < self.split_end && lone_line.contains(&width)
            };
            if !whole_file && !first && row.is_none_or(|row| alone(row) || alone(first_width)) {
                break;
            }
            self.next += 1;
            let line = self.lines.get(index);
            let is_blank = self.lexer.is_blank(line);
            ended |= after_blank && row.is_none() && !is_blank;
            after_blank = is_blank;
            mark = mark.or(after_mark(starts, line).map(|_| index));
            if let Some(row) = row {
                width = row;
                widest = widest.max(row);
                outcome = outcome.and_then(|()| match mark.or(ended.then_some(index)) {
                    Some(start) => self.second_board(start),
                    None => self.check_size(self.row_lines.len() + 1, widest, index),
                });
            }
            if outcome.is_ok() && !ended && !self.lexer.is_comment(line) {
                self.row_lines.push(index);
            }
        }
        let last = self.row_lines.iter().rposition(|&index| !self.is_blank(index));
        self.row_lines.truncate(last.map_or(0, |last| last + 1));
        outcome
    }

    pub(super) fn second_board(&self, index: usize) -> Checked {
        self.refuse(index, "a second board starts here, but these rules take one a file")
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

    /// Whether the rows are in run lengths. Among rows that are spelt out, a digit is a typo unless
    /// it makes its row as wide as those beside it.
    fn rows_have_runs(&self) -> bool {
        let Some(runs) = &self.lexer.format().run_length else { return false };
        let is_coded = |index| self.lexer.has_runs(self.lines.get(index).trim_start());
        let is_spelt_out = |(_, line): (_, &str)| {
            line.as_bytes().chunk_by(|a, b| a == b).any(|run| run.len() > 2 && run[0] != b' ')
        };
        let width = |index| self.expand(index..index + 1).map_or(0, |row| row.chars().count());
        let fits = |&index: &usize| {
            let beside = [index.wrapping_sub(1), index + 1]
                .into_iter()
                .filter(|it| (self.start..self.next).contains(it));
            let is_as_wide = |other| width(other) == width(index);
            beside.clone().all(is_as_wide) || beside.filter(|&it| !is_coded(it)).any(is_as_wide)
        };
        let mut coded = self.row_lines.iter().filter(|&&index| is_coded(index)).peekable();
        coded.peek().is_some()
            && (self.rows().any(|(_, line)| line.contains(runs.row_end))
                || runs.end.is_none() && (!self.rows().any(is_spelt_out) || coded.all(fits)))
    }
}

/// The most frequent width, the greatest of those that tie.
fn commonest(widths: &[usize]) -> usize {
    let mut sorted = widths.to_vec();
    sorted.sort_unstable();
    sorted.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map_or(0, |run| run[0])
}
