//! Boards that start with a line of numbers.

use crate::finder::Finder;
use gridwright_core::Diagnostic;
use gridwright_core::reader::{Checked, Header, Reading, Sheet, integer};
use gridwright_core::wording::{joined, plural};

impl Finder<'_> {
    pub(crate) fn read_headed(&mut self) -> Option<Reading> {
        let mut after_row = false;
        loop {
            self.start = self.next;
            self.release_lines(1);
            if !self.reader.load(self.start) {
                return None;
            }
            self.next += 1;
            let plain = self.plain_header(self.text(self.start));
            if plain.as_ref().is_none_or(|numbers| numbers.len() == 1) && self.is_count_or_answer()
            {
                continue;
            }
            if let Some(numbers) = plain
                && !self.recovering
            {
                return Some(self.read_board(&numbers, false));
            }
            let line = self.text(self.start);
            if self.lexer.is_gap(line) {
                continue;
            }
            let wanted = self.format().header.len();
            let numbers: Header = self.lexer.words(line).map_while(integer).take(wanted).collect();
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
                let mistake = Diagnostic::new(message).help(self.header_help());
                return Some(Err(self.at_line(mistake, self.start)));
            } else if self.lexer.is_comment(line) || !self.resembles_row(line) {
                after_row = false;
                self.note_title();
            } else if std::mem::replace(&mut after_row, true) || self.follows_bad_header(line) {
                // One such line may be an ornament; two are a board whose header is damaged.
                let mistake = Diagnostic::new("these rows have no header").help(self.header_help());
                return Some(Err(self.at_line(mistake, self.start - 1)));
            }
        }
    }

    /// Whether the current line is a lone number with no rows of its own. A judge's samples have
    /// such lines, for the number of boards and for the answer to each.
    fn is_count_or_answer(&mut self) -> bool {
        if self.lone_number(self.start).is_none() {
            return false;
        }
        let next = self.reader.next_filled(self.next);
        let after = next.and_then(|next| self.next_filled(next + 1));
        let [below, after] = [next, after].map(|line| line.map_or("", |it| self.text(it)));
        if self.lexer.is_comment(self.text(self.start)) {
            return true;
        } else if self.format().header.len() > 1 {
            let is_header = self.plain_header(below).is_some() && !self.is_row(below);
            return next.map_or(self.boards > 0, |_| is_header || !self.resembles_row(below));
        }
        // A header is a lone number too, so only the lines around this one can tell.
        if self.boards > 0 {
            let is_text = below.split(|c: char| !c.is_alphabetic()).any(|word| word.len() > 2);
            return self.title.is_some()
                && (next.is_none() || is_text && !self.resembles_row(below));
        }
        let size = next.and_then(|next| self.lone_number(next)).filter(|&size| size > 1);
        size == Some(self.lexer.words(after).count() as i64) && self.is_row(after)
    }

    fn lone_number(&self, index: usize) -> Option<i64> {
        let mut words = self.lexer.words(self.text(index));
        let (Some(only), None) = (words.next(), words.next()) else { return None };
        integer(only)
    }

    pub(crate) fn header_help(&self) -> String {
        let names = self.format().header.iter().map(|sets| self.number_name(sets));
        format!("a board starts with the line `{}`", joined(names, " ").to_uppercase())
    }

    fn after_header<'a>(&self, line: &'a str) -> &'a str {
        let first = self.lexer.words(line).nth(self.format().header.len());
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

    /// Whether `line` is a row, but for a few typos.
    fn resembles_row(&self, line: &str) -> bool {
        let known = self.cells(line).filter(|it| self.lexer.lookup(it).is_some()).count();
        known * 3 >= self.cells(line).count() * 2 || self.is_row(line)
    }

    /// Whether `line` is a board's only row, under a header with a typo.
    fn follows_bad_header(&self, line: &str) -> bool {
        let above = self.title.filter(|title| title + 1 == self.start);
        above.is_some_and(|above| self.text(above).contains(|c: char| c.is_ascii_digit()))
            && self.is_row(line)
            && self.cells(line).zip(self.cells(line).skip(1)).any(|(left, right)| left != right)
    }

    /// A sheet with the size and the params that the header gives, and no cells yet.
    fn read_header(&self, numbers: &[i64]) -> Reading {
        let mut sheet = Sheet::default();
        let mut header = self.format().header.iter().zip(numbers);
        header.try_for_each(|(sets, &number)| self.assign(sets, number, self.start, &mut sheet))?;
        Ok(sheet)
    }

    fn read_board(&mut self, numbers: &[i64], cells_follow: bool) -> Reading {
        let mut sheet = self.read_header(numbers)?;
        let (rows, cols) = (sheet.rows, sheet.cols);
        // One more row leaves room for padding.
        sheet.entries.reserve((rows + 1) * cols);
        if cells_follow {
            let cells = self.after_header(self.text(self.start));
            self.read_row(self.start, cells, rows * cols, &mut sheet)?;
        } else {
            self.read_sized_rows(&mut sheet)?;
            self.refuse_extra_row(rows, cols)?;
        }
        self.skip_last_answer();
        Ok(sheet)
    }

    /// Where a header is one number, a number that ends the file is either the answer to the last
    /// board or the header of a board that was cut off, so it draws a warning.
    fn skip_last_answer(&mut self) {
        if self.format().header.len() == 1
            && let Some(index) = self.reader.next_filled(self.next)
            && self.lone_number(index).is_some()
            && self.next_filled(index + 1).is_none()
        {
            let help = "if it starts a board, its rows are missing";
            self.warn(index, "this number has no rows, so it is taken for an answer", help);
            self.next = index + 1;
        }
    }

    /// A row right under the last is no title: the header is too small.
    fn refuse_extra_row(&mut self, rows: usize, cols: usize) -> Checked {
        // The rows may have blank lines between them.
        let index = match self.row_lines[..] {
            [.., above, last] if last - above == 2 => self.next + 1,
            _ => self.next,
        };
        self.load(index);
        let index = if self.is_blank(self.next) { index } else { self.next };
        let line = self.text(index);
        let header = || self.lexer.words(line).map(integer).collect::<Option<Header>>();
        let starts_board =
            |numbers: Header| numbers.len() == self.format().header.len() && numbers[0] > 0;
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
}
