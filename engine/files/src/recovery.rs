//! Recovers from a bad board: reads its lines in another way, or finds the likely cause.

use crate::finder::{END, Finder};
use crate::likeness::Seems;
use crate::prose;
use gridwright_core::{Diagnostic, Error, ErrorKind};

impl Finder<'_> {
    /// Drops the last board and returns true, if its lines can be read in another way.
    pub fn reread(&mut self) -> bool {
        let format = self.format();
        let is_reread = match self.next - self.start {
            _ if !format.header.is_empty() || format.is_strict || self.next == END => false,
            1 => self.reread_as_title(),
            _ => !format.whole_file && self.start >= self.split_end && self.split(),
        };
        self.boards -= usize::from(is_reread);
        is_reread
    }

    /// A line alone may be a ruler, or the number of a board that follows.
    fn reread_as_title(&mut self) -> bool {
        let is_last = self.reader.next_filled(self.next).is_none();
        let line = self.text(self.start);
        let is_title = prose::is_level_number(line) && !is_last || prose::is_ruler(line);
        if !is_title || is_last && self.boards == 1 {
            return false;
        }
        let own = self.line();
        self.warnings.retain(|it| it.location().is_some_and(|(_, line, _)| line != own));
        let message = "this is not a valid board, so it is taken for a title";
        self.reader.warn(self.start, message, "if it is a board, compare it with the rules");
        self.note_title();
        true
    }

    /// Several lines may be boards with rulers between them, or a board each.
    fn split(&mut self) -> bool {
        let lengths = &self.format().lone_line;
        let is_board = |(_, line)| lengths.contains(&self.lexer.tokens(line).count());
        let inner = self.start + 1..self.next - 1;
        if let Some(ruler) = inner.into_iter().find(|&it| prose::is_dashes(self.text(it))) {
            let message = "this is taken for a ruler, as it makes no valid board as a row";
            self.warn(ruler, message, "to be plain, put a blank line between boards");
        } else if self.row_lines.is_empty() || !self.rows().all(is_board) {
            return false;
        }
        self.split_end = std::mem::replace(&mut self.reader.next, self.reader.start);
        true
    }

    /// Adds a likely cause to the last board's error, from the file around that board.
    pub fn add_likely_cause(&mut self, mut error: Error) -> Error {
        if self.is_xml {
            self.next = END;
            let mistake = Diagnostic::new("this file is XML, which these rules do not read");
            let mistake = mistake.help(
                "name its elements in the rules' `board`: `xml: (board: \"Level\", row: \"L\")`",
            );
            return mistake
                .on_line(&self.origin.file, self.origin.lines_before + 1)
                .fail(ErrorKind::Board);
        }
        if let Some(blank) = self.blank_among_rows()
            && let Some(last) = error.diagnostics.pop()
        {
            let cause =
                format!("the blank line {} ends a board", self.origin.lines_before + blank + 1);
            let last =
                last.help(format!("{cause}; if the rows on both sides are one board, take it out"));
            // A spreadsheet's empty row is seldom meant to divide boards.
            let is_likely = !self.text(blank).is_empty();
            error.diagnostics.push(if is_likely { last.within(&cause) } else { last });
        }
        error
    }

    /// A blank line between the last board and a row that is just as wide.
    fn blank_among_rows(&mut self) -> Option<usize> {
        // No blank line ends a board of a strict format, and the lines before one are let go.
        (!self.format().is_strict).then_some(())?;
        let width = self.likeness(*self.row_lines.first()?).width;
        let is_judged_by_size = self.format().header.is_empty() && self.format().fill.is_none();
        let before = self.start.checked_sub(2).map(|beyond| [beyond + 1, beyond]);
        let [blank, _] = [Some([self.next, self.next + 1]), before].into_iter().flatten().find(
            |&[blank, beyond]| {
                let row = self.likeness(beyond);
                is_judged_by_size
                    && self.is_blank(blank)
                    && row.seems == Seems::Row
                    && row.width == width
            },
        )?;
        Some(blank)
    }
}
