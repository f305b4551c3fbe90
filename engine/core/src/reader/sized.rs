//! Grids whose size is given by numbers before them.

use smallvec::SmallVec;

use super::{Checked, Reader, Sheet};
use crate::error::Diagnostic;
use crate::game::Sets;
use crate::wording::plural;

pub type Header = SmallVec<[i64; 4]>;

impl Reader<'_> {
    pub fn number_name(&self, sets: &[Sets]) -> String {
        match sets {
            [Sets::Rows] => "rows".into(),
            [Sets::Cols] => "cols".into(),
            &[Sets::Param(param), ..] => self.lexer.param_name(param).into(),
            _ => "size".into(),
        }
    }

    /// Stores `number`, from the line at `index`, as each size or param that it `sets`.
    pub fn assign(&self, sets: &[Sets], number: i64, index: usize, sheet: &mut Sheet) -> Checked {
        for set in sets {
            match *set {
                Sets::Param(param) if number == i64::MAX || number == i64::MIN => {
                    return self
                        .refuse(index, format!("`{}` is too large", self.lexer.param_name(param)));
                }
                Sets::Param(param) => sheet.params.push((param, [number].into())),
                _ if number < 1 => {
                    return self
                        .refuse(index, format!("a board's size must be at least 1, not {number}"));
                }
                Sets::Rows => sheet.rows = number as usize,
                Sets::Cols => sheet.cols = number as usize,
            }
        }
        self.check_size(sheet.rows, sheet.cols, index)
    }

    /// Reads as many rows as the sheet has.
    pub fn read_sized_rows(&mut self, sheet: &mut Sheet) -> Checked {
        let (rows, cols) = (sheet.rows, sheet.cols);
        if self.read_plain_rows(sheet) {
            return Ok(());
        }
        let mut outcome = Ok(());
        for row in 0..rows {
            let Some(index) = self.next_filled(self.next) else {
                return outcome.and(Err(self.missing_rows(row, rows)));
            };
            let line = self.lines.get(index);
            if !self.lexer.read_plain([line], cols, &mut sheet.entries) {
                let read = self.read_row(index, line, cols, sheet);
                if read.is_err()
                    && self.lexer.words(line).count() != cols
                    && self.plain_header(line).is_some()
                    && !self.is_row(line)
                {
                    return outcome.and(Err(self.missing_rows(row, rows)));
                }
                outcome = outcome.and(read);
            }
            self.row_lines.push(index);
            self.next = index + 1;
        }
        outcome?;
        self.refuse_split_word(cols)?;
        self.refuse_stray_dividers()
    }

    /// The fast path for the usual board, whose rows are plain and loaded. It reads all or nothing.
    fn read_plain_rows(&mut self, sheet: &mut Sheet) -> bool {
        let indices = self.next..self.next + sheet.rows;
        let lines = indices.clone().map(|index| self.lines.get(index));
        let is_plain = self.lexer.read_plain(lines, sheet.cols, &mut sheet.entries);
        if is_plain {
            self.next = indices.end;
            self.row_lines.extend(indices);
        }
        is_plain
    }

    /// The fast path for the usual header: just its numbers, a space apart.
    pub fn plain_header(&self, line: &str) -> Option<Header> {
        let mut numbers = Header::new();
        for word in line.as_bytes().split(|&byte| byte == b' ') {
            if !(1..10).contains(&word.len()) || !word.iter().all(u8::is_ascii_digit) {
                return None;
            }
            numbers.push(word.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0')));
        }
        (numbers.len() == self.format().header.len()).then_some(numbers)
    }

    pub fn is_row(&self, line: &str) -> bool {
        self.lexer.tokens(line).all(|it| it.is_empty() || self.lexer.lookup_any_case(it).is_some())
    }

    /// Among rows with separators, a word of the legend is one cell, and not a row run together.
    fn refuse_split_word(&self, cols: usize) -> Checked {
        let lexer = &self.lexer;
        let is_lone = |line: &str| line.len() < 2 * cols - 1 && lexer.words(line).count() == 1;
        let is_cell = |line| lexer.words(line).all(|word| lexer.lookup(word).is_some());
        if !lexer.format().words || lexer.format().fill.is_some() {
            return Ok(());
        }
        match self.rows().find(|&(_, line)| is_lone(line) && is_cell(line)) {
            Some((index, _)) if self.rows().any(|(_, line)| lexer.words(line).count() > 1) => {
                let message = format!("found 1 cell, but the header promises {cols}");
                self.refuse(index, message)
            }
            _ => Ok(()),
        }
    }

    fn missing_rows(&self, found: usize, rows: usize) -> Diagnostic {
        let message =
            format!("the header promises {}, but the board has {found}", plural(rows, "row"));
        self.at_line(Diagnostic::new(message), self.start)
    }

    pub fn read_row(&self, index: usize, line: &str, cols: usize, sheet: &mut Sheet) -> Checked {
        // Indentation and unused columns are at most as deep as the header's.
        let margin = self.lexer.margin(line);
        let margin = margin.min(self.lexer.margin(self.lines.get(self.start)));
        let tokens = || self.lexer.tokens(line).skip(margin);
        let joined = tokens().map(|token| token.chars().count()).eq([cols]);
        let mut found = 0;
        for token in tokens().flat_map(|token| token.split_inclusive(move |_| joined)) {
            let cell = self.lexer.lookup_any_case(token).or_else(|| self.lexer.empty_cell(token));
            let cell = cell.ok_or_else(|| self.unknown_token(index, token))?;
            found += 1;
            if found <= cols {
                sheet.push(cell);
            }
        }
        match self.format().fill {
            _ if found == cols => {}
            Some(fill) if found < cols => (found..cols).for_each(|_| sheet.push(fill)),
            _ => {
                let message =
                    format!("found {}, but the header promises {cols}", plural(found, "cell"));
                return Err(self.at(Diagnostic::new(message), index, line.trim_start()));
            }
        }
        Ok(())
    }
}

/// An integer of any length, saturating, so that a huge size is refused as too large.
pub fn integer(word: &str) -> Option<i64> {
    use std::num::IntErrorKind::{NegOverflow, PosOverflow};
    match word.parse::<i64>() {
        Ok(number) => Some(number),
        Err(why) if *why.kind() == PosOverflow => Some(i64::MAX),
        Err(why) => (*why.kind() == NegOverflow).then_some(i64::MIN),
    }
}
