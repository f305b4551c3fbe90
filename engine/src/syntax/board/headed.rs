//! Boards that start with a line of numbers.

use smallvec::SmallVec;

use super::tokens::characters;
use super::{Reader, Reading, Sheet};
use crate::error::{Diagnostic, plural};
use crate::game::Sets;

type Numbers = SmallVec<[i64; 4]>;

impl Reader<'_> {
    pub(super) fn read_headed(&mut self) -> Option<Reading> {
        let mut rowlike = 0;
        loop {
            self.start = self.next;
            self.lines
                .release_before(self.start.saturating_sub(1).min(self.title.unwrap_or(usize::MAX)));
            if !self.lines.load(self.start) {
                return None;
            }
            self.next += 1;
            let line = self.lines.get(self.start);
            if let Some(numbers) = self.plain_header(line).filter(|_| !self.recovering) {
                return Some(self.read_board(&numbers, false));
            }
            if self.lexer.is_blank(line) {
                continue;
            }
            let wanted = self.lexer.format().header.len();
            let numbers: Numbers = self.lexer.words(line).map_while(integer).take(wanted).collect();
            let words = self.lexer.words(line).count();
            let cells_follow = words > wanted && self.is_row(self.after_header(line));
            if self.recovering {
                if numbers.len() == wanted && words == wanted && !self.is_row(line) {
                    return Some(self.read_board(&numbers, false));
                }
            } else if numbers.len() == wanted && (words == wanted || cells_follow) {
                return Some(self.read_board(&numbers, cells_follow));
            } else if self.lexer.words(line).all(|word| integer(word).is_some()) {
                let message = format!("the header has {}, not {wanted}", plural(words, "number"));
                return Some(Err(
                    self.at_line(Diagnostic::new(message).help(self.header_help()), self.start)
                ));
            } else if self.lexer.is_comment(line) || !self.is_row(line) {
                (rowlike, self.title) = (0, Some(self.start));
            } else if std::mem::replace(&mut rowlike, 1) == 1 {
                // One such line may be an ornament; two are a board whose header is damaged.
                let mistake = Diagnostic::new("these rows have no header").help(self.header_help());
                return Some(Err(self.at_line(mistake, self.start - 1)));
            }
        }
    }

    pub(super) fn header_help(&self) -> String {
        let name = |sets: &Vec<Sets>| match sets[..] {
            [Sets::Rows] => "ROWS".into(),
            [Sets::Cols] => "COLS".into(),
            [Sets::Param(param), ..] => self.lexer.param_name(param).to_uppercase(),
            _ => "SIZE".into(),
        };
        let names: Vec<String> = self.lexer.format().header.iter().map(name).collect();
        format!("a board starts with the line `{}`", names.join(" "))
    }

    /// The fast way for the usual header: just its numbers, a space apart.
    fn plain_header(&self, line: &str) -> Option<Numbers> {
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

    fn is_row(&self, line: &str) -> bool {
        self.lexer.tokens(line).iter().all(|token| self.lexer.lookup(token).is_some())
    }

    fn read_board(&mut self, numbers: &[i64], cells_follow: bool) -> Reading {
        let mut sheet = Sheet::default();
        for (sets, &number) in self.lexer.format().header.iter().zip(numbers) {
            for set in sets {
                match *set {
                    Sets::Param(param) => sheet.params.push((param, number)),
                    _ if number < 1 => {
                        let message = format!("a board's size must be at least 1, not {number}");
                        return Err(self.at_line(Diagnostic::new(message), self.start));
                    }
                    Sets::Rows => sheet.rows = number as usize,
                    Sets::Cols => sheet.cols = number as usize,
                }
            }
        }
        let (rows, cols) = (sheet.rows, sheet.cols);
        self.check_size(rows, cols, self.start)?;
        // With room for padding.
        sheet.entries.reserve((rows + 1) * cols);
        if cells_follow {
            let cells = self.after_header(self.lines.get(self.start));
            return self.read_row(self.start, cells, rows * cols, &mut sheet).map(|()| sheet);
        }
        let mut outcome = Ok(());
        for row in 0..rows {
            let Some(index) = self.next_filled() else {
                return outcome.and(Err(self.missing_rows(row, rows)));
            };
            let line = self.lines.get(index);
            if !self.lexer.read_plain(line, cols, &mut sheet.entries) {
                let read = self.read_row(index, line, cols, &mut sheet);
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
        outcome.and_then(|()| self.refuse_extra_row(rows, cols)).map(|()| sheet)
    }

    /// The next line that is not blank.
    fn next_filled(&mut self) -> Option<usize> {
        let mut index = self.next;
        while self.lines.load(index) {
            if !self.lexer.is_blank(self.lines.get(index)) {
                return Some(index);
            }
            index += 1;
        }
        None
    }

    fn missing_rows(&self, found: usize, rows: usize) -> Diagnostic {
        let message =
            format!("the header promises {}, but the board has {found}", plural(rows, "row"));
        self.at_line(Diagnostic::new(message), self.start)
    }

    /// A row right under the last is no title: the header is too small.
    fn refuse_extra_row(&mut self, rows: usize, cols: usize) -> Reading<()> {
        self.lines.load(self.next);
        let line = self.lines.get(self.next);
        let header = || self.lexer.words(line).map(integer).collect::<Option<Numbers>>();
        let starts_board =
            |numbers: Numbers| numbers.len() == self.lexer.format().header.len() && numbers[0] > 0;
        if line.is_empty() || self.plain_header(line).or_else(header).is_some_and(starts_board) {
            return Ok(());
        }
        if self.lexer.tokens(line).len() != cols || !self.is_row(line) {
            return Ok(());
        }
        let message = format!("the header promises {}, but here is one more", plural(rows, "row"));
        Err(self.at_line(Diagnostic::new(message), self.next))
    }

    fn read_row(&self, index: usize, line: &str, cols: usize, sheet: &mut Sheet) -> Reading<()> {
        let mut tokens = self.lexer.tokens(line);
        if tokens.len() == 1 && tokens[0].chars().count() == cols {
            tokens = characters(tokens[0]).collect();
        }
        for &token in &tokens {
            let cell = self.lexer.lookup_any_case(token).or_else(|| self.lexer.empty_cell(token));
            sheet.push(cell.ok_or_else(|| self.unknown_token(index, token))?);
        }
        match self.lexer.format().fill {
            _ if tokens.len() == cols => {}
            Some(fill) if tokens.len() < cols => {
                (tokens.len()..cols).for_each(|_| sheet.push((fill, 0)))
            }
            _ => {
                let message = format!(
                    "found {}, but the header promises {cols}",
                    plural(tokens.len(), "cell")
                );
                return Err(self.at(Diagnostic::new(message), index, line.trim_start()));
            }
        }
        Ok(())
    }
}

/// An integer of any length, saturating, so that a huge size is refused as one.
fn integer(word: &str) -> Option<i64> {
    use std::num::IntErrorKind::{NegOverflow, PosOverflow};
    match word.parse::<i64>() {
        Ok(number) => Some(number),
        Err(why) if *why.kind() == PosOverflow => Some(i64::MAX),
        Err(why) => (*why.kind() == NegOverflow).then_some(i64::MIN),
    }
}
