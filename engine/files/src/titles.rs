//! Which line names a board.

use crate::finder::Finder;
use crate::likeness::Seems;
use crate::prose;
use gridwright_core::reader::after_mark;

/// How far under a board its title may be.
const MOST_NOTES: usize = 200;

impl Finder<'_> {
    /// Takes the current line for the next board's title, unless a marked title came first.
    pub(crate) fn note_title(&mut self) {
        let start = self.start;
        if after_mark(&self.format().solutions.marks, self.text(start)).is_some() {
            return;
        } else if self.is_moves(start) {
            // The line above a solution is that solution's name.
            self.title = self.title.filter(|&it| it + 1 < start || self.marked(it).is_some());
            return;
        }
        // A title that belongs under a board names the next board only if it touches that board.
        let is_near =
            |title| !self.format().title_is_below || self.last_blank(title..self.start).is_none();
        let stays = self.title.is_some_and(|title| self.marked(title).is_some() && is_near(title));
        if self.start >= self.notes_end && (!stays || self.marked(self.start).is_some()) {
            self.title = Some(self.start);
        }
    }

    /// Whether a line after a board is moves, in the letters that the rules declare and run lengths.
    /// At the start of a paragraph, `D` or `Dull` is a title all the same.
    fn is_moves(&self, index: usize) -> bool {
        let letters = &self.format().solutions.letters;
        let line = self.text(index).trim_start();
        let is_letter = |c: char| c.to_lowercase().all(|it| letters.contains(it));
        self.boards > 0
            && line.trim_end_matches(')').ends_with(is_letter)
            && line.chars().all(|c| is_letter(c) || c.is_ascii_digit() || "()".contains(c))
            && !(self.is_blank(index - 1) && (line.len() == 1 || prose::starts_with_word(line)))
    }

    /// The last board's title. Call this once for each board.
    pub fn take_title(&mut self) -> Option<String> {
        if self.format().title_is_below {
            self.read_notes();
        }
        let index = self.title.take()?;
        let is_ornament = |c: char| c.is_whitespace() || ";:#!%*=-/`~_>".contains(c);
        let title = self.marked(index).unwrap_or(self.text(index).trim_start_matches(is_ornament));
        (!title.is_empty()).then(|| title.into())
    }

    /// Looks for a title under the board, but not in a paragraph that touches only the next board.
    fn read_notes(&mut self) {
        let first = self.next;
        let mut lines = first..first + MOST_NOTES;
        let next = lines.find(|&index| !self.load(index) || self.starts_board(index));
        let mut end = next.unwrap_or(lines.end);
        if self.load(end) {
            end = self.last_blank(first..end).unwrap_or(end);
        }
        let title = (first..end).find(|&index| self.marked(index).is_some());
        let last = title.map_or(first, |title| title + 1);
        self.notes_end = (last..=end).find(|&index| self.is_blank(index)).unwrap_or(last);
        self.title = title.or(self.title);
    }

    fn starts_board(&mut self, index: usize) -> bool {
        self.likeness(index).seems == Seems::Row || self.plain_header(self.text(index)).is_some()
    }

    /// The title on the line at `index`, if that line starts with a title's mark.
    fn marked(&self, index: usize) -> Option<&str> {
        after_mark(&self.format().titles, self.text(index))
    }

    fn last_blank(&self, lines: std::ops::Range<usize>) -> Option<usize> {
        lines.rev().take(MOST_NOTES).find(|&index| self.is_blank(index))
    }
}
