//! Tells the rows of a board without a header from the titles and notes around them.
//!
//! A line that touches a board is a row unless it is plainly text. An error is better than a board
//! that lacks a row.

use super::Reader;
use super::prose::{is_numbering, is_ornamental, is_phrase, starts_with_word};
use super::tokens::characters;
use crate::error::Diagnostic;

/// What a line seems to be, judged alone.
#[derive(Clone, Copy, Default, PartialEq)]
enum Seems {
    /// A blank line or a comment.
    #[default]
    Nothing,
    /// More than half of its tokens are in the legend.
    Row,
    /// A row with typos, if it touches one.
    Mistyped,
    /// A word, or a row in the wrong letter case.
    Recased,
    /// A row with typos, if it is as wide as one that it touches.
    Doubtful,
    Text,
}

#[derive(Clone, Copy, Default)]
struct Likeness {
    seems: Seems,
    width: usize,
    /// It is one word, or each of its words is one token.
    compact: bool,
    /// It starts and ends with a cell.
    framed: bool,
}

impl Reader<'_> {
    /// The width of the line at `index` if it is a row, given the width of the row above it.
    pub(super) fn row_width(&mut self, index: usize, above: Option<usize>) -> Option<usize> {
        let Likeness { seems, width, compact, framed } = self.likeness(index);
        if matches!(seems, Seems::Nothing | Seems::Row) {
            return (seems == Seems::Row).then_some(width);
        }
        let next = self.likeness(index + 1);
        let is_twin = seems == Seems::Recased && (next.seems, next.width) == (seems, width);
        let beside = [above, (next.seems == Seems::Row || is_twin).then_some(next.width)];
        let (touches, fits) = (beside != [None; 2], beside.contains(&Some(width)));
        let format = self.lexer.format();
        let is_row = match seems {
            _ if beside == [Some(width); 2] || framed && !beside.contains(&None) => true,
            Seems::Mistyped => touches,
            Seems::Recased => fits || format.one_line.contains(&width),
            Seems::Doubtful => fits,
            _ => false,
        };
        let line = self.lines.get(index);
        if is_row || touches && self.holds_row(line, beside) {
            return Some(width);
        }
        let [head, tail] = self.cells_at_ends(line);
        if fits && compact || touches && (head > 2) != (tail > 2) {
            let doubt = Diagnostic::new("this could be a row, but is taken for a title")
                .help("if it is a title, put a blank line between it and the board");
            self.warn(self.at_line(doubt, index));
        }
        None
    }

    /// Whether `line` is a row with a note after it or, as the first, with a label before it.
    fn holds_row(&self, line: &str, beside: [Option<usize>; 2]) -> bool {
        let lexer = &self.lexer;
        let is_clean = |text: &&str| lexer.tokens(text).all(|it| lexer.lookup(it).is_some());
        let fits = |row: &str| {
            let cells = lexer.tokens(row).count();
            cells > 1 && beside.contains(&Some(cells))
        };
        // Where rows differ in width, only a long one can be told.
        let is_long = |row: &str| lexer.format().fill.is_some() && row.trim().len() > 3;
        let before = line.split(['<', '[']).next().unwrap_or(line);
        let clean: usize = before.split_inclusive(' ').take_while(is_clean).map(str::len).sum();
        let row = &line[..clean];
        let noted = fits(row) || is_long(row) && self.cells_at_ends(line)[1] == 0;
        let after = line.rsplit_once([':', '>', ']', '`']).map(|(_, row)| row.trim_start());
        let labelled =
            after.filter(is_clean).is_some_and(|it| it.len() > 2 && fits(it) || is_long(it));
        noted && !starts_with_word(line) || labelled && beside[0].is_none()
    }

    /// How many characters that are cells `line` starts with, and ends with.
    fn cells_at_ends(&self, line: &str) -> [usize; 2] {
        let is_cell =
            |c: &char| *c != ' ' && self.lexer.lookup(c.encode_utf8(&mut [0; 4])).is_some();
        let marks = || line.trim_start().chars();
        [marks().take_while(is_cell).count(), marks().rev().take_while(is_cell).count()]
    }

    fn likeness(&mut self, index: usize) -> Likeness {
        self.lines.load(index);
        let (lexer, line) = (&self.lexer, self.lines.get(index));
        if lexer.is_blank(line) || lexer.is_comment(line) || self.is_list_number(line) {
            return Likeness::default();
        }
        if lexer.is_plain(line) {
            return Likeness { seems: Seems::Row, width: line.len(), ..Likeness::default() };
        }
        let mut tokens = lexer.tokens(line);
        match (tokens.next(), tokens.next()) {
            (Some(word), None) if lexer.lookup(word).is_none() => {
                self.judge(line, characters(word))
            }
            _ => self.judge(line, lexer.tokens(line)),
        }
    }

    fn judge<'a>(&self, line: &str, tokens: impl Iterator<Item = &'a str>) -> Likeness {
        let (lexer, has_runs) = (&self.lexer, self.has_runs(line));
        let [mut width, mut telling, mut hits, mut look_alikes] = [0; 4];
        let (mut ends, mut strays) = ([false; 2], Letters::default());
        for token in tokens {
            width += 1;
            // Spaces and repeat counts say nothing: prose is full of them.
            if token.trim().is_empty() || has_runs && self.is_run_mark(token) {
                continue;
            }
            let known = lexer.lookup(token).is_some();
            ends = [if telling == 0 { known } else { ends[0] }, known];
            if known {
                hits += 1;
            } else {
                // After one token that is nothing like a cell, the rest need no look.
                look_alikes +=
                    usize::from(hits + look_alikes == telling && lexer.resembles_cell(token));
                strays.add(token);
            }
            telling += 1;
        }
        let words = || lexer.words(line).flat_map(str::split_whitespace);
        let is_token = |word: &str| word.chars().count() == 1 || lexer.lookup(word).is_some();
        let compact = words().count() == 1 || words().all(is_token);
        let titled = starts_with_word(line);
        // `-- 7 --` is a heading, and not seven spaces.
        let is_heading = has_runs && self.has_lone_number(line);
        // Where letters are cells, most of a title in capitals is.
        let is_text = !lexer.format().words && !compact && hits < telling && is_phrase(line);
        let is_near = hits + look_alikes == telling && telling > 0;
        let is_number = is_numbering(line);
        let seems = if hits * 2 > telling && !is_heading && !is_text {
            Seems::Row
        } else if titled || is_text || is_ornamental(line) {
            Seems::Text
        } else if strays.spell_a_word() {
            if is_near { Seems::Recased } else { Seems::Text }
        } else if compact && !is_heading && (is_near || hits > 0 && !is_number) {
            Seems::Mistyped
        } else if is_number && hits == 0 && lexer.format().fill.is_some() {
            Seems::Text
        } else {
            Seems::Doubtful
        };
        Likeness { seems, width, compact, framed: ends == [true; 2] && !titled }
    }

    /// `12.` is a level's number, and not twelve of something.
    pub(super) fn is_list_number(&self, line: &str) -> bool {
        let number = line.trim().strip_suffix('.').is_some_and(|it| it.parse::<u32>().is_ok());
        number && self.lexer.format().run_length.is_some()
    }

    fn has_lone_number(&self, line: &str) -> bool {
        !self.has_row_marks(line)
            && line.trim_start().split(' ').skip(1).any(|word| word.parse::<u32>().is_ok())
    }
}

/// The first few different letters among a line's unknown tokens.
#[derive(Default)]
struct Letters(smallvec::SmallVec<[char; 3]>);

impl Letters {
    fn add(&mut self, token: &str) {
        for letter in token.chars().filter(|c| c.is_alphabetic()) {
            if self.0.len() < 3 && !self.0.contains(&letter) {
                self.0.push(letter);
            }
        }
    }

    /// In a script without letter case, a word is shorter.
    fn spell_a_word(&self) -> bool {
        let caseless = |letter: &char| !letter.is_lowercase() && !letter.is_uppercase();
        self.0.len() == 3 || self.0.iter().any(caseless)
    }
}
