//! Boards that start with a line of numbers.

use smallvec::SmallVec;

use super::{Checked, Reader, Reading, Sheet};
use crate::error::Diagnostic;
use crate::game::Sets;
use crate::wording::{joined, plural};

type Numbers = SmallVec<[i64; 4]>;

impl Reader<'_> {
    pub(super) fn read_headed(&mut self) -> Option<Reading> {
        let mut after_row = false;
        loop {
            self.start = self.next;
            self.lines
                .release_before(self.start.saturating_sub(1).min(self.title.unwrap_or(usize::MAX)));
            if !self.lines.load(self.start) {
                return None;
            }
            self.next += 1;
            let plain = self.plain_header(self.lines.get(self.start));
            if plain.as_ref().is_none_or(|numbers| numbers.len() == 1) && self.is_tally() {
                continue;
            }
            if let Some(numbers) = plain
                && !self.recovering
            {
                return Some(self.read_board(&numbers, false));
            }
            let line = self.lines.get(self.start);
            if self.lexer.is_blank(line) || self.lexer.is_fence(line) {
                continue;
            }
            let wanted = self.lexer.format().header.len();
            let numbers: Numbers = self.lexer.words(line).map_while(integer).take(wanted).collect();
            let words = self.lexer.words(line).count();
            let cells_follow = words > wanted && self.resembles_row(self.after_header(line));
            if self.recovering {
                let whole = || self.holds_all_cells(line, &numbers);
                if numbers.len() == wanted
                    && (words == wanted || cells_follow && whole())
                    && !self.is_row(line)
                {
                    return Some(self.read_board(&numbers, cells_follow));
                }
            } else if numbers.len() == wanted && (words == wanted || cells_follow) {
                return Some(self.read_board(&numbers, cells_follow));
            } else if self.lexer.words(line).all(|word| integer(word).is_some()) {
                let message = format!("the header has {}, not {wanted}", plural(words, "number"));
                return Some(Err(
                    self.at_line(Diagnostic::new(message).help(self.header_help()), self.start)
                ));
            } else if self.lexer.is_comment(line) || !self.resembles_row(line) {
                after_row = false;
                self.offer_title();
            } else if std::mem::replace(&mut after_row, true) || self.follows_bad_header(line) {
                // One such line may be an ornament; two are a board whose header is damaged.
                let mistake = Diagnostic::new("these rows have no header").help(self.header_help());
                return Some(Err(self.at_line(mistake, self.start - 1)));
            }
        }
    }

    /// Whether the line at hand is a lone number with no rows of its own: how many boards follow,
    /// or the answer to the last, as a judge's samples have them.
    fn is_tally(&mut self) -> bool {
        if self.lone_number(self.start).is_none() {
            return false;
        }
        let next = self.next_filled(self.next);
        let after = next.and_then(|next| self.next_filled(next + 1));
        let [below, after] = [next, after].map(|line| line.map_or("", |it| self.lines.get(it)));
        if self.lexer.is_comment(self.lines.get(self.start)) {
            return true;
        } else if self.lexer.format().header.len() > 1 {
            let is_header = self.plain_header(below).is_some() && !self.is_row(below);
            return next.map_or(self.boards > 0, |_| is_header || !self.resembles_row(below));
        }
        // A header is a lone number too, so only the lines around it can tell.
        if self.boards > 0 {
            let is_text = below.split(|c: char| !c.is_alphabetic()).any(|word| word.len() > 2);
            return self.title.is_some()
                && (next.is_none() || is_text && !self.resembles_row(below));
        }
        let size = next.and_then(|next| self.lone_number(next)).filter(|&size| size > 1);
        size == Some(self.lexer.words(after).count() as i64) && self.is_row(after)
    }

    fn lone_number(&self, index: usize) -> Option<i64> {
        let mut words = self.lexer.words(self.lines.get(index));
        let (Some(only), None) = (words.next(), words.next()) else { return None };
        integer(only)
    }

    pub(super) fn number_name(&self, sets: &[Sets]) -> String {
        match sets {
            [Sets::Rows] => "rows".into(),
            [Sets::Cols] => "cols".into(),
            &[Sets::Param(param), ..] => self.lexer.param_name(param).into(),
            _ => "size".into(),
        }
    }

    pub(super) fn header_help(&self) -> String {
        let names = self.lexer.format().header.iter().map(|sets| self.number_name(sets));
        format!("a board starts with the line `{}`", joined(names, " ").to_uppercase())
    }

    /// The fast way for the usual header: just its numbers, a space apart.
    pub(super) fn plain_header(&self, line: &str) -> Option<Numbers> {
        let mut numbers = Numbers::new();
        for word in line.as_bytes().split(|&byte| byte == b' ') {
            if !(1..10).contains(&word.len()) || !word.iter().all(u8::is_ascii_digit) {
                return None;
            }
            numbers.push(word.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0')));
        }
        (numbers.len() == self.lexer.format().header.len()).then_some(numbers)
    }

    fn after_header<'a>(&self, line: &'a str) -> &'a str {
        let first = self.lexer.words(line).nth(self.lexer.format().header.len());
        first.map_or("", |first| &line[first.as_ptr().addr() - line.as_ptr().addr()..])
    }

    fn holds_all_cells(&self, line: &str, numbers: &[i64]) -> bool {
        let cells = self.lexer.tokens(self.after_header(line)).count();
        self.read_header(numbers).is_ok_and(|sheet| sheet.rows * sheet.cols == cells)
    }

    /// The tokens of a line that are not empty, with a lone word taken apart.
    fn cells<'a>(&self, line: &'a str) -> impl Iterator<Item = &'a str> {
        let lone = self.lexer.words(line).nth(1).is_none();
        let tokens = self.lexer.tokens(line).filter(|token| !token.is_empty());
        tokens.flat_map(move |token| {
            let apart = lone && self.lexer.lookup(token).is_none();
            token.split_inclusive(move |_| apart)
        })
    }

    fn is_row(&self, line: &str) -> bool {
        self.lexer.tokens(line).all(|it| it.is_empty() || self.lexer.lookup_any_case(it).is_some())
    }

    /// Whether `line` is a row, but for a few typos.
    fn resembles_row(&self, line: &str) -> bool {
        let known = self.cells(line).filter(|it| self.lexer.lookup(it).is_some()).count();
        known * 3 >= self.cells(line).count() * 2 || self.is_row(line)
    }

    /// Whether `line` is a board's only row, under a header with a typo.
    fn follows_bad_header(&self, line: &str) -> bool {
        let above = self.title.filter(|title| title + 1 == self.start);
        above.is_some_and(|above| self.lines.get(above).contains(|c: char| c.is_ascii_digit()))
            && self.is_row(line)
            && self.cells(line).zip(self.cells(line).skip(1)).any(|(left, right)| left != right)
    }

    /// A sheet without its cells.
    fn read_header(&self, numbers: &[i64]) -> Reading {
        let mut sheet = Sheet::default();
        let mut header = self.lexer.format().header.iter().zip(numbers);
        header.try_for_each(|(sets, &number)| self.assign(sets, number, self.start, &mut sheet))?;
        Ok(sheet)
    }

    /// Gives the sheet a number of the line at `index`.
    pub(super) fn assign(
        &self,
        sets: &[Sets],
        number: i64,
        index: usize,
        sheet: &mut Sheet,
    ) -> Checked {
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

    fn read_board(&mut self, numbers: &[i64], cells_follow: bool) -> Reading {
        let mut sheet = self.read_header(numbers)?;
        let (rows, cols) = (sheet.rows, sheet.cols);
        // With room for padding.
        sheet.entries.reserve((rows + 1) * cols);
        if cells_follow {
            let cells = self.after_header(self.lines.get(self.start));
            self.read_row(self.start, cells, rows * cols, &mut sheet)?;
        } else {
            self.read_sized_rows(&mut sheet)?;
            self.refuse_extra_row(rows, cols)?;
        }
        self.skip_last_answer();
        Ok(sheet)
    }

    /// Reads as many rows as the sheet has.
    pub(super) fn read_sized_rows(&mut self, sheet: &mut Sheet) -> Checked {
        let (rows, cols) = (sheet.rows, sheet.cols);
        let mut outcome = Ok(());
        for row in 0..rows {
            let Some(index) = self.next_filled(self.next) else {
                return outcome.and(Err(self.missing_rows(row, rows)));
            };
            let line = self.lines.get(index);
            if !self.lexer.read_plain(line, cols, &mut sheet.entries) {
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

    /// Where a header is one number, one that ends the file is the answer to the last board, or
    /// the start of one that was cut off.
    fn skip_last_answer(&mut self) {
        if self.lexer.format().header.len() == 1
            && let Some(index) = self.next_filled(self.next)
            && self.lone_number(index).is_some()
            && self.next_filled(index + 1).is_none()
        {
            let help = "if it starts a board, its rows are missing";
            self.warn(index, "this number has no rows, so it is taken for an answer", help);
            self.next = index + 1;
        }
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

    /// A row right under the last is no title: the header is too small.
    fn refuse_extra_row(&mut self, rows: usize, cols: usize) -> Checked {
        // The rows may have blank lines between them.
        let index = match self.row_lines[..] {
            [.., above, last] if last - above == 2 => self.next + 1,
            _ => self.next,
        };
        self.lines.load(index);
        let index = if self.lexer.is_blank(self.lines.get(self.next)) { index } else { self.next };
        let line = self.lines.get(index);
        let header = || self.lexer.words(line).map(integer).collect::<Option<Numbers>>();
        let starts_board =
            |numbers: Numbers| numbers.len() == self.lexer.format().header.len() && numbers[0] > 0;
        if line.is_empty() || self.plain_header(line).or_else(header).is_some_and(starts_board) {
            return Ok(());
        }
        let is_near = || self.cells(line).all(|token| self.lexer.resembles_cell(token));
        if self.cells(line).count() != cols
            || self.lexer.is_comment(line)
            || !is_near() && !self.resembles_row(line)
        {
            return Ok(());
        }
        let message = format!("the header promises {}, but here is one more", plural(rows, "row"));
        self.refuse(index, message)
    }

    fn read_row(&self, index: usize, line: &str, cols: usize, sheet: &mut Sheet) -> Checked {
        // Indentation and unused columns are as deep as the header's.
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
        match self.lexer.format().fill {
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

/// An integer of any length, saturating, so that a huge size is refused as one.
pub(super) fn integer(word: &str) -> Option<i64> {
    use std::num::IntErrorKind::{NegOverflow, PosOverflow};
    match word.parse::<i64>() {
        Ok(number) => Some(number),
        Err(why) if *why.kind() == PosOverflow => Some(i64::MAX),
        Err(why) => (*why.kind() == NegOverflow).then_some(i64::MIN),
    }
}
