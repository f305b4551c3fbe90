//! How much a line looks like a row of cells, judged alone.

use crate::prose;
use gridwright_core::reader::{Lexer, characters};

/// What a line seems to be, from the likeliest row to the least likely.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Seems {
    /// More than half of its tokens are in the legend.
    Row,
    /// A row with typos.
    Mistyped,
    /// A word, or a row in the wrong letter case.
    Recased,
    /// A short label, or a row with many typos.
    Doubtful,
    Text,
    /// A blank line or a comment.
    #[default]
    Nothing,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Likeness {
    pub seems: Seems,
    pub width: usize,
    /// The line is one word, or each of its words is one token.
    pub compact: bool,
    /// Some of the line's tokens are in the legend.
    pub has_cells: bool,
    /// The line starts and ends with a cell, and is not plainly text.
    pub framed: bool,
}

impl Likeness {
    pub fn of(lexer: &Lexer, line: &str) -> Self {
        if lexer.is_blank(line) || lexer.is_comment(line) || lexer.is_list_number(line) {
            return Self::default();
        }
        if lexer.is_plain(line) {
            return Self { seems: Seems::Row, width: line.len(), ..Self::default() };
        }
        let line = Line::new(lexer, line);
        let seems = line.seems();
        let Line { width, cells, starts_with_cell, ends_with_cell, .. } = line;
        let framed = starts_with_cell && ends_with_cell && seems != Seems::Text;
        Self { seems, width, compact: line.is_compact(), has_cells: cells > 0, framed }
    }
}

/// A line, with its tokens counted. Only `width` includes spaces and repeat counts, which prose is
/// full of too.
struct Line<'a> {
    lexer: &'a Lexer,
    text: &'a str,
    width: usize,
    /// How many tokens are in the legend.
    cells: usize,
    /// How many tokens are not.
    unknown: usize,
    /// How many unknown tokens are often typed for a cell, as `O` is for `0`.
    look_alikes: usize,
    /// The first three different letters among the unknown tokens.
    unknown_letters: Vec<char>,
    starts_with_cell: bool,
    ends_with_cell: bool,
}

impl<'a> Line<'a> {
    fn new(lexer: &'a Lexer, text: &'a str) -> Self {
        let mut line = Self {
            lexer,
            text,
            width: 0,
            cells: 0,
            unknown: 0,
            look_alikes: 0,
            unknown_letters: Vec::new(),
            starts_with_cell: false,
            ends_with_cell: false,
        };
        let has_runs = lexer.has_runs(text);
        // An alias may be a common letter, so it counts only in a line that has nothing but cells.
        let is_known = |it| lexer.lookup(it).is_some() || lexer.is_run_mark(it);
        let has_aliases = text.trim().len() > 2 && lexer.tokens(text).all(is_known);
        let count = |token| line.count(token, has_runs, has_aliases);
        let mut tokens = lexer.tokens(text);
        match (tokens.next(), tokens.next()) {
            // A lone word may be a row that is run together.
            (Some(word), None) if lexer.lookup(word).is_none() => characters(word).for_each(count),
            _ => lexer.tokens(text).for_each(count),
        }
        line
    }

    fn count(&mut self, token: &str, has_runs: bool, has_aliases: bool) {
        self.width += 1;
        if token.trim().is_empty() || has_runs && self.lexer.is_run_mark(token) {
            return;
        }
        let is_cell = self.lexer.lookup(token).is_some()
            && (has_aliases || self.lexer.format().alias(token).is_none());
        self.starts_with_cell |= is_cell && self.cells + self.unknown == 0;
        self.ends_with_cell = is_cell;
        if is_cell {
            self.cells += 1;
        } else {
            self.unknown += 1;
            self.look_alikes += usize::from(self.lexer.resembles_cell(token));
            for letter in token.chars().filter(|c| c.is_alphabetic()) {
                if self.unknown_letters.len() < 3 && !self.unknown_letters.contains(&letter) {
                    self.unknown_letters.push(letter);
                }
            }
        }
    }

    /// The first of these tests that holds decides.
    fn seems(&self) -> Seems {
        let has_cells = self.cells > 0;
        if self.is_phrase() {
            Seems::Text
        } else if self.cells > self.unknown && !self.has_number_apart() {
            Seems::Row
        } else if self.is_title() {
            Seems::Text
        } else if self.unknown_letters_spell_a_word() {
            if self.is_nearly_cells() { Seems::Recased } else { Seems::Text }
        } else if self.is_compact() && !self.is_name() && (has_cells || self.is_nearly_cells()) {
            Seems::Mistyped
        } else if has_cells || self.is_nearly_cells() || self.is_row_of_another_game() {
            Seems::Doubtful
        } else {
            Seems::Text
        }
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.lexer.words(self.text).flat_map(str::split_whitespace)
    }

    fn is_compact(&self) -> bool {
        let is_token = |word: &str| word.chars().count() == 1 || self.lexer.lookup(word).is_some();
        self.words().count() == 1 || self.words().all(is_token)
    }

    /// In a script without letter case, a word is shorter.
    fn unknown_letters_spell_a_word(&self) -> bool {
        let is_caseless = |letter: &char| !letter.is_lowercase() && !letter.is_uppercase();
        self.unknown_letters.len() == 3 || self.unknown_letters.iter().any(is_caseless)
    }

    /// Every token is a cell or a look-alike of one.
    fn is_nearly_cells(&self) -> bool {
        self.cells + self.unknown > 0 && self.look_alikes == self.unknown
    }

    /// Where the legend has capital letters, most of `LEVEL ONE` is cells. Its words give it away.
    fn is_phrase(&self) -> bool {
        let may_be_prose = !self.lexer.format().words && self.unknown > 0;
        may_be_prose && !self.is_compact() && prose::is_phrase(self.text)
    }

    /// In `-- 7 --` the 7 numbers a level. As a run length it would repeat a space.
    fn has_number_apart(&self) -> bool {
        let mut later_words = self.text.trim_start().split(' ').skip(1);
        self.lexer.has_runs(self.text)
            && !self.lexer.has_row_marks(self.text)
            && later_words.any(|word| word.parse::<u32>().is_ok())
    }

    fn is_title(&self) -> bool {
        // `10` could number a level, or be a row of digits.
        let is_digits = self.text.trim_start().parse::<u16>().is_ok();
        let may_be_row = is_digits && (self.cells > 0 || self.is_row_of_another_game());
        prose::starts_with_word(self.text)
            || prose::is_ornamental(self.text)
            || prose::is_level_number(self.text) && !may_be_row
    }

    /// A short label, such as `No.1` or `1-2`.
    fn is_name(&self) -> bool {
        // `Ol` has the shape of a label, but is the row `01` in look-alike letters.
        let is_look_alikes = self.cells == 0 && self.text.contains('l');
        prose::is_label(self.text) && !is_look_alikes
            || prose::is_numbering(self.text) && !self.is_nearly_cells()
            || self.has_number_apart()
    }

    /// The line has the shape of a row, in tokens that this legend lacks.
    fn is_row_of_another_game(&self) -> bool {
        let is_numbers = || !self.is_compact() && self.words().all(prose::is_numbering);
        prose::is_one_mark(self.text) || self.lexer.format().words && is_numbers()
    }
}
