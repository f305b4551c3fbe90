//! Tells the rows of a board without a header from the titles and notes around them.
//!
//! A line that touches a board is a row unless it is plainly text. An error is better than a board
//! that lacks a row.

use super::likeness::{Likeness, Seems};
use super::{Reader, prose};
use crate::error::Diagnostic;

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

impl Reader<'_> {
    /// The width of the line at `index` if it is a row, given the width of the row above it.
    pub(super) fn row_width(&mut self, index: usize, above: Option<usize>) -> Option<usize> {
        let own = self.likeness(index);
        match own.seems {
            Seems::Row => return Some(own.width),
            Seems::Nothing => return None,
            Seems::Mistyped | Seems::Recased | Seems::Doubtful | Seems::Text => {}
        }
        let next = self.likeness(index + 1);
        // Two lines of one width in the wrong letter case vouch for each other.
        let is_twin = [own.seems, next.seems] == [Seems::Recased; 2] && own.width == next.width;
        let below = (next.seems == Seems::Row || is_twin).then_some(next.width);
        let neighbours = Neighbours { above, below };
        let line = self.lines.get(index);
        if self.is_damaged_row(own, neighbours) || self.is_row_with_text(line, neighbours) {
            return Some(own.width);
        }
        if self.could_be_row(line, own, neighbours) {
            let doubt = Diagnostic::new("this could be a row, but is taken for a title")
                .help("if it is a title, put a blank line between it and the board");
            self.warn(self.at_line(doubt, index));
        }
        None
    }

    fn likeness(&mut self, index: usize) -> Likeness {
        self.lines.load(index);
        Likeness::of(&self.lexer, self.lines.get(index))
    }

    /// The less a line looks like a row, the more its neighbours must say for it.
    fn is_damaged_row(&self, own: Likeness, neighbours: Neighbours) -> bool {
        let as_wide = neighbours.count_of_width(own.width);
        let is_inside_a_board = as_wide == 2 || own.framed && neighbours.count() == 2;
        is_inside_a_board
            || match own.seems {
                Seems::Row => true,
                Seems::Mistyped => neighbours.count() > 0,
                Seems::Recased => as_wide > 0 || self.lexer.format().one_line.contains(&own.width),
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
        let has_note = is_as_wide(row) || is_long(row) && self.cells_at(line.chars().rev()) == 0;
        let is_title = prose::starts_with_word(line) || prose::is_heading(line);

        let after_markup = line.rsplit_once(['>', ']', '`']).map(|(_, row)| row).filter(is_cells);
        let has_markup = after_markup.is_some_and(|row| is_as_wide(row) || is_long(row));
        neighbours.count() > 0
            && (has_note && !is_title || has_markup && neighbours.above.is_none())
    }

    /// Whether a line that is taken for a title deserves a warning.
    fn could_be_row(&self, line: &str, own: Likeness, neighbours: Neighbours) -> bool {
        let is_as_wide = neighbours.count_of_width(own.width) > 0;
        let is_near_miss =
            own.seems == Seems::Doubtful && own.has_cells && !prose::is_numbering(line);
        neighbours.count() > 0
            && (own.compact && (is_as_wide || is_near_miss) || self.has_cells_at_one_end(line))
    }

    /// Titles have a few marks at an end too, or many at both.
    fn has_cells_at_one_end(&self, line: &str) -> bool {
        let line_from_text = line.trim_start();
        let first = self.cells_at(line_from_text.chars());
        let last = self.cells_at(line.chars().rev());
        let in_capitals = line_from_text.starts_with(char::is_uppercase);
        let starts = first > 2 + usize::from(prose::is_heading(line)) && !in_capitals;
        let ends = last > 2 && !line.ends_with("...");
        starts && last <= 2 || ends && first <= 2
    }

    /// How many of `characters`, from the first on, are cells other than spaces.
    fn cells_at(&self, characters: impl Iterator<Item = char>) -> usize {
        let is_cell = |c: char| self.lexer.lookup(c.encode_utf8(&mut [0; 4])).is_some();
        characters.take_while(|&c| c != ' ' && is_cell(c)).count()
    }
}
