//! Boards without a header.

use crate::finder::Finder;
use gridwright_core::game::Format;
use gridwright_core::reader::{Checked, Reading, Sheet};
use gridwright_core::reader::{after_mark, characters};
use gridwright_core::wording::one_of;

impl Finder<'_> {
    pub(crate) fn read_bare(&mut self) -> Option<Reading> {
        loop {
            self.start = self.next;
            self.release_lines(2);
            if !self.reader.load(self.start) {
                return None;
            }
            let line = self.text(self.start);
            let sheet = if self.lexer.is_gap(line) {
                None
            } else if self.lexer.is_comment(line) {
                self.row_width(self.start, None);
                self.note_title();
                self.check_comment(self.start).err().map(Err)
            } else if self.starts_run_length(line) {
                Some(self.read_run_length())
            } else if let Some(sheet) = self.read_among_words() {
                Some(sheet)
            } else if let Some(width) = self.row_width(self.start, None) {
                Some(self.read_block(width))
            } else {
                self.note_title();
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
    fn read_among_words(&mut self) -> Option<Reading> {
        let (lexer, line) = (&self.lexer, self.text(self.start));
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

    /// Lines of empty cells are no board where the rules need an entity, so they only decorate.
    fn is_ornament(&self, sheet: &Sheet) -> bool {
        let empty = |&entry: &u8| self.format().legend[usize::from(entry)].is_blank;
        self.lexer.demands_entities() && sheet.entries.iter().all(empty)
    }

    pub(crate) fn read_block(&mut self, first_width: usize) -> Reading {
        self.gather_rows(first_width)?;
        if self.rows_have_runs() {
            return match self.format().run_length.as_ref().and_then(|runs| runs.end) {
                Some(_) => self.read_run_length(),
                None => self.decode_runs(self.start..self.next, [0; 2]),
            };
        }
        let mut sheet = self.read_lines()?;
        if self.format().walls {
            return Ok(sheet);
        }
        let Format { one_line, lone_line, .. } = self.format();
        // A line with one of these lengths is a square board, row after row.
        let fold = |sheet: &mut Sheet| {
            if sheet.rows == 1 && one_line.iter().chain(lone_line).any(|&it| it == sheet.cols) {
                [sheet.rows, sheet.cols] = [sheet.cols.isqrt(); 2];
            }
        };
        fold(&mut sheet);
        sheet.otherwise.iter_mut().for_each(|it| fold(it));
        let is_near_miss = |cells: &usize| (1..cells.isqrt()).contains(&cells.abs_diff(sheet.cols));
        if sheet.rows == 1 && one_line.iter().any(is_near_miss) {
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
        let whole_file = self.format().whole_file;
        let (mut width, mut widest) = (first_width, 0);
        let mut outcome = Ok(());
        // In a file of one board, text after a blank line ends the board.
        let (mut after_blank, mut ended) = (false, false);
        // The first line with a mark that starts a board.
        let mut mark = None;
        while self.reader.load(self.next) {
            let (index, first) = (self.next, self.next == self.start);
            let above = (!after_blank).then_some(width);
            let row = if first { Some(width) } else { self.row_width(index, above) };
            let Format { one_line, lone_line, starts, .. } = self.reader.lexer.format();
            let alone = |width| {
                one_line.contains(&width) || index < self.split_end && lone_line.contains(&width)
            };
            if !whole_file && !first && row.is_none_or(|row| alone(row) || alone(first_width)) {
                break;
            }
            self.reader.next += 1;
            let line = self.text(index);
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

    pub(crate) fn second_board(&self, index: usize) -> Checked {
        self.refuse(index, "a second board starts here, but these rules take one a file")
    }

    /// Whether the rows are in run lengths. Among rows that are spelt out, a digit is a typo unless
    /// it makes its row as wide as those beside it.
    fn rows_have_runs(&self) -> bool {
        let Some(runs) = &self.format().run_length else { return false };
        let is_coded = |index| self.lexer.has_runs(self.text(index).trim_start());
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
