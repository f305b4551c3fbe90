//! Tells the rows of a board without a header from the titles and notes around them.
//!
//! A line that touches a board is a row unless it is plainly text. An error is better than a board
//! that lacks a row.

use super::Reader;
use super::prose::{
    is_heading, is_label, is_level_number, is_numbering, is_one_mark, is_ornamental, is_phrase,
    starts_with_word,
};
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
    /// Some of its tokens are in the legend.
    has_cells: bool,
    /// It starts and ends with a cell.
    framed: bool,
}

/// How a line's tokens compare with the legend.
#[derive(Default)]
struct Tally {
    width: usize,
    /// The tokens other than spaces and repeat counts, which prose is full of.
    telling: usize,
    /// Those of them that are in the legend.
    hits: usize,
    /// Each of them is in the legend, or is often typed for one that is.
    is_near: bool,
    /// Whether the first and the last of them are in the legend.
    ends: [bool; 2],
    strays: Letters,
}

impl Reader<'_> {
    /// The width of the line at `index` if it is a row, given the width of the row above it.
    pub(super) fn row_width(&mut self, index: usize, above: Option<usize>) -> Option<usize> {
        let Likeness { seems, width, compact, has_cells, framed } = self.likeness(index);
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
        let is_near_miss = seems == Seems::Doubtful && compact && has_cells && !is_numbering(line);
        if fits && compact || touches && (is_near_miss || self.may_hold_row(line)) {
            let doubt = Diagnostic::new("this could be a row, but is taken for a title")
                .help("if it is a title, put a blank line between it and the board");
            self.warn(self.at_line(doubt, index));
        }
        None
    }

    /// Whether `line` is a row with a note after it or, as the first, with markup before it.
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
        let row = line[..clean].trim_end();
        let noted = fits(row) || is_long(row) && self.cells_at_ends(line)[1] == 0;
        let after = line.rsplit_once(['>', ']', '`']).map(|(_, row)| row);
        let marked_up = after.filter(is_clean).is_some_and(|row| fits(row) || is_long(row));
        noted && !starts_with_word(line) && !is_heading(line) || marked_up && beside[0].is_none()
    }

    /// Whether several cells stand at one end of `line`, other than as a title often has them.
    fn may_hold_row(&self, line: &str) -> bool {
        let [head, tail] = self.cells_at_ends(line);
        let in_capitals = line.trim_start().starts_with(char::is_uppercase);
        let starts = head > 2 + usize::from(is_heading(line)) && !in_capitals;
        let ends = tail > 2 && !line.ends_with("...");
        starts && tail <= 2 || ends && head <= 2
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
        let tally = match (tokens.next(), tokens.next()) {
            (Some(word), None) if lexer.lookup(word).is_none() => {
                self.tally(line, characters(word))
            }
            _ => self.tally(line, lexer.tokens(line)),
        };
        self.judge(line, tally)
    }

    fn tally<'a>(&self, line: &str, tokens: impl Iterator<Item = &'a str>) -> Tally {
        let has_runs = self.has_runs(line);
        let mut tally = Tally { is_near: true, ..Tally::default() };
        for token in tokens {
            tally.width += 1;
            if token.trim().is_empty() || has_runs && self.is_run_mark(token) {
                continue;
            }
            let known = self.lexer.lookup(token).is_some();
            tally.ends = [if tally.telling == 0 { known } else { tally.ends[0] }, known];
            tally.telling += 1;
            if known {
                tally.hits += 1;
            } else {
                tally.is_near = tally.is_near && self.lexer.resembles_cell(token);
                tally.strays.add(token);
            }
        }
        Tally { is_near: tally.is_near && tally.telling > 0, ..tally }
    }

    fn judge(&self, line: &str, tally: Tally) -> Likeness {
        let Tally { width, telling, hits, is_near, ends, strays } = tally;
        let lexer = &self.lexer;
        let words = || lexer.words(line).flat_map(str::split_whitespace);
        let is_token = |word: &str| word.chars().count() == 1 || lexer.lookup(word).is_some();
        let compact = words().count() == 1 || words().all(is_token);
        // `-- 7 --` is a level's number, and not seven spaces.
        let is_numbered = self.has_runs(line) && self.has_lone_number(line);
        // Where letters are cells, most of a title in capitals is.
        let is_text = !lexer.format().words && !compact && hits < telling && is_phrase(line);
        // `Ol` is no name, but a row in look-alikes.
        let is_name = is_label(line) && (hits > 0 || !line.contains('l'))
            || !is_near && is_numbering(line)
            || is_numbered;
        let are_numbers = || lexer.format().words && !compact && words().all(is_numbering);
        let is_foreign_row = is_one_mark(line) || are_numbers();
        let has_only_digits = line.trim_start().parse::<u16>().is_ok();
        let is_level = is_level_number(line) && !(has_only_digits && (hits > 0 || is_foreign_row));
        let seems = if hits * 2 > telling && !is_numbered && !is_text {
            Seems::Row
        } else if is_text || starts_with_word(line) || is_ornamental(line) || is_level {
            Seems::Text
        } else if strays.spell_a_word() {
            if is_near { Seems::Recased } else { Seems::Text }
        } else if compact && !is_name && (is_near || hits > 0) {
            Seems::Mistyped
        } else if hits > 0 || is_near || is_foreign_row {
            Seems::Doubtful
        } else {
            Seems::Text
        };
        let framed = ends == [true; 2] && seems != Seems::Text;
        Likeness { seems, width, compact, has_cells: hits > 0, framed }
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
