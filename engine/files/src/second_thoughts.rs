//! What to make of a board that turns out to be bad.

use crate::finder::{END, Finder};
use crate::likeness::Seems;
use crate::prose;
use gridwright_core::{Diagnostic, Error, ErrorKind};

impl Finder<'_> {
    /// Takes the last board back, if its lines can be read in another way.
    pub fn retract(&mut self) -> bool {
        let format = self.reader.lexer.format();
        let retracted = match self.reader.next - self.reader.start {
            _ if !format.header.is_empty() || format.is_strict || self.reader.next == END => false,
            1 => self.take_for_title(),
            _ => !format.whole_file && self.reader.start >= self.split_end && self.split(),
        };
        self.boards -= usize::from(retracted);
        retracted
    }

    /// A line alone may be a ruler, or the number of a board that follows.
    fn take_for_title(&mut self) -> bool {
        let (is_last, line) = (
            self.reader.next_filled(self.reader.next).is_none(),
            self.reader.lines.get(self.reader.start),
        );
        let is_title = prose::is_level_number(line) && !is_last || prose::is_ruler(line);
        if !is_title || is_last && self.boards == 1 {
            return false;
        }
        let own = self.line();
        self.reader.warnings.retain(|it| it.location().is_some_and(|(_, line, _)| line != own));
        let help = "if it is a board, compare it with the rules";
        self.reader.warn(
            self.reader.start,
            "this is not a valid board, so it is taken for a title",
            help,
        );
        self.offer_title();
        true
    }

    /// Several lines may be boards with rulers between them, or a board each.
    fn split(&mut self) -> bool {
        let lengths = &self.reader.lexer.format().lone_line;
        let is_board = |(_, line)| lengths.contains(&self.reader.lexer.tokens(line).count());
        let inner = self.reader.start + 1..self.reader.next - 1;
        if let Some(ruler) =
            inner.into_iter().find(|&it| prose::is_dashes(self.reader.lines.get(it)))
        {
            let help = "to be plain, put a blank line between boards";
            self.warn(
                ruler,
                "this is taken for a ruler, as it makes no valid board as a row",
                help,
            );
        } else if self.reader.row_lines.is_empty() || !self.rows().all(is_board) {
            return false;
        }
        self.split_end = std::mem::replace(&mut self.reader.next, self.reader.start);
        true
    }

    /// Adds to the last board's error what in the file as a whole is likely behind it.
    pub fn name_cause(&mut self, mut error: Error) -> Error {
        if self.is_xml {
            self.reader.next = END;
            let mistake = Diagnostic::new("this file is XML, which these rules do not read");
            let mistake = mistake.help(
                "name its elements in the rules' `board`: `xml: (board: \"Level\", row: \"L\")`",
            );
            return mistake
                .on_line(&self.reader.origin.file, self.reader.origin.lines_before + 1)
                .fail(ErrorKind::Board);
        }
        if let Some(blank) = self.blank_among_rows()
            && let Some(last) = error.diagnostics.pop()
        {
            let cause = format!(
                "the blank line {} ends a board",
                self.reader.origin.lines_before + blank + 1
            );
            let last =
                last.help(format!("{cause}; if the rows on both sides are one board, take it out"));
            // A spreadsheet's empty row is seldom meant to divide boards.
            let is_likely = !self.reader.lines.get(blank).is_empty();
            error.diagnostics.push(if is_likely { last.within(&cause) } else { last });
        }
        error
    }

    /// A blank line between the last board and a row that is just as wide.
    fn blank_among_rows(&mut self) -> Option<usize> {
        let width = self.likeness(*self.reader.row_lines.first()?).width;
        let is_judged_by_size = self.reader.lexer.format().header.is_empty()
            && self.reader.lexer.format().fill.is_none();
        let before = self.reader.start.checked_sub(2).map(|beyond| [beyond + 1, beyond]);
        let [blank, _] = [Some([self.reader.next, self.reader.next + 1]), before]
            .into_iter()
            .flatten()
            .find(|&[blank, beyond]| {
                let row = self.likeness(beyond);
                is_judged_by_size
                    && self.is_blank(blank)
                    && row.seems == Seems::Row
                    && row.width == width
            })?;
        Some(blank)
    }
}
