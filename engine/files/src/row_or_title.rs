//! Tells the rows of a board without a header from the titles and notes around them.
//!
//! A line that touches a board is a row unless it is plainly text. An error is better than a board
//! that lacks a row.

use crate::finder::Finder;
use crate::likeness::{Likeness, Seems};
use crate::prose;
use gridwright_core::reader::characters;

/// The widths of the rows that touch a line.
#[derive(Clone, Copy)]
struct Neighbours {
    above: Option<usize>,
    below: Option<usize>,
}

impl Neighbours {
    fn count(self) -> usize {
        self.above.iter().chain(&self.below).count()
    }

    fn count_of_width(self, width: usize) -> usize {
        self.above.iter().chain(&self.below).filter(|&&other| other == width).count()
    }
}

impl Finder<'_> {
    /// The width of the line at `index` if it is a row, given the width of the row above it.
    pub(crate) fn row_width(&mut self, index: usize, above: Option<usize>) -> Option<usize> {
        let own = self.likeness(index);
        let line = self.text(index);
        if self.lexer.is_blank(line) || index < self.split_end && prose::is_dashes(line) {
            return None;
        } else if own.seems == Seems::Row {
            return Some(own.width);
        }
        let next = self.likeness(index + 1);
        let line = self.text(index);
        // Two lines of one width are both rows if they are in the wrong letter case, or if the
        // first is a wall of one letter.
        let is_wall =
            own.width > 3 && prose::is_one_mark(line) && line.ends_with(char::is_alphabetic);
        let is_pair = [own.seems, next.seems] == [Seems::Recased; 2] || is_wall && next.compact;
        let is_row_below = next.seems == Seems::Row || is_pair && own.width == next.width;
        let neighbours = Neighbours { above, below: is_row_below.then_some(next.width) };
        if own.seems == Seems::Nothing {
            if neighbours.count() > 0 && self.is_row_in_comment(line) {
                let help = "if it is a comment, put a blank line between it and the board";
                self.warn(index, "this could be a row, but starts with a comment mark", help);
            }
        } else if self.is_damaged_row(own, neighbours) || self.is_row_with_text(line, neighbours) {
            return Some(own.width);
        } else if neighbours.count() > 0 && self.could_be_row(line, own, neighbours) {
            let help = "if it is a title, put a blank line between it and the board";
            self.warn(index, "this could be a row, but is taken for a title", help);
        }
        None
    }

    pub(crate) fn likeness(&mut self, index: usize) -> Likeness {
        self.load(index);
        Likeness::of(&self.lexer, self.text(index))
    }

    /// The less a line looks like a row, the more evidence its neighbours must give.
    fn is_damaged_row(&self, own: Likeness, neighbours: Neighbours) -> bool {
        let as_wide = neighbours.count_of_width(own.width);
        let is_inside_a_board = as_wide == 2 || own.framed && neighbours.count() == 2;
        is_inside_a_board
            || match own.seems {
                Seems::Row => true,
                Seems::Mistyped => neighbours.count() > 0,
                Seems::Recased => as_wide > 0 || self.format().one_line.contains(&own.width),
                Seems::Doubtful => as_wide > 0,
                Seems::Text | Seems::Nothing => false,
            }
    }

    /// Whether `line` is a row with a note after it or, as a first row, with markup before it.
    fn is_row_with_text(&self, line: &str, neighbours: Neighbours) -> bool {
        let lexer = &self.lexer;
        let is_cells = |text: &&str| lexer.tokens(text).all(|it| lexer.lookup(it).is_some());
        let is_as_wide = |row: &str| {
            let cells = lexer.tokens(row).count();
            cells > 1 && neighbours.count_of_width(cells) > 0
        };
        // Where rows may differ in width, only length sets a row apart from a title's first marks.
        let is_long = |row: &str| lexer.format().fill.is_some() && row.trim().len() > 3;

        let before_markup = line.split(['<', '[']).next().unwrap_or(line);
        let length = before_markup.split_inclusive(' ').take_while(is_cells).map(str::len).sum();
        let row = line[..length].trim_end();
        let has_note = is_as_wide(row)
            || is_long(row) && characters(line).last().is_none_or(|it| lexer.lookup(it).is_none());
        let is_title = prose::starts_with_word(line) || prose::is_heading(line);

        let after_markup = line.rsplit_once(['>', ']', '`']).map(|(_, row)| row).filter(is_cells);
        let has_markup = after_markup.is_some_and(|row| is_as_wide(row) || is_long(row));
        neighbours.count() > 0
            && (has_note && !is_title || has_markup && neighbours.above.is_none())
    }

    fn is_row_in_comment(&self, line: &str) -> bool {
        let marks = self.format().comments.concat() + ";";
        let rest = line.trim_start().trim_start_matches(|c| marks.contains(c));
        !rest.starts_with(' ')
            && !rest.is_empty()
            && !prose::is_dashes(rest)
            && self.share_of_cells(rest) == 1.0
    }

    /// Whether a line that touches a board, and is taken for a title, deserves a warning.
    fn could_be_row(&self, line: &str, own: Likeness, neighbours: Neighbours) -> bool {
        let is_ragged = self.format().fill.is_some();
        let is_as_wide = |width| neighbours.count_of_width(width) > 0;
        if own.compact {
            let is_near = own.has_cells || is_ragged && line.contains(char::is_alphabetic);
            return is_as_wide(own.width)
                || own.seems == Seems::Doubtful && is_near && !prose::is_numbering(line);
        }
        // One end may be a row with a typo, and the rest a note. A title has marks at both ends.
        let is_row = |word: &str| {
            let width = word.chars().count();
            let is_long = is_ragged && width > 3 && !word.starts_with(char::is_alphabetic);
            self.share_of_cells(word) > 0.5 && (is_long || width > 1 && is_as_wide(width))
        };
        let mut words = line.split_whitespace();
        // Where cells are words, the row is as many of them as its neighbours have.
        let width = neighbours.above.or(neighbours.below).unwrap_or(0);
        let cells =
            self.lexer.words(line).take(width).filter(|it| self.lexer.lookup(it).is_some()).count();
        cells > 1 && 2 * cells > width
            || words.next().is_some_and(is_row) != words.next_back().is_some_and(is_row)
    }

    fn share_of_cells(&self, text: &str) -> f32 {
        let cells = characters(text).filter(|token| self.lexer.lookup(token).is_some());
        cells.count() as f32 / text.chars().count() as f32
    }
}
