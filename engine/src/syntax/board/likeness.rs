//! Tells the rows of a board without a header from the titles and notes around them.

use super::Reader;
use super::tokens::characters;

/// How much a line looks like a row.
#[derive(Clone, Copy, Default)]
struct Likeness {
    width: usize,
    /// More than half of its tokens are in the legend.
    row: bool,
    /// It may be a row with typos: some of its tokens are in the legend, and it is no title.
    damaged: bool,
    /// It is very likely one, whatever its width.
    mistyped: bool,
    /// Its first and last tokens are in the legend.
    framed: bool,
    /// How many tokens come before the first that is not in the legend.
    prefix: usize,
}

impl Reader<'_> {
    /// The width of the line at `index` if it is a row, given the width of the row above it.
    /// In doubt it is one: an error is better than a board that lacks a row.
    pub(super) fn row_width(&mut self, index: usize, above: Option<usize>) -> Option<usize> {
        let line = self.likeness(index);
        if line.row || line.width == 0 {
            return line.row.then_some(line.width);
        }
        let below = Some(self.likeness(index + 1)).filter(|it| it.row).map(|it| it.width);
        let beside = [above, below];
        let between = above.is_some() && below.is_some();
        let row = beside == [Some(line.width); 2]
            || line.damaged && (beside.contains(&Some(line.width)) || between && line.framed)
            || line.mistyped && beside != [None; 2]
            // A row with a note after it.
            || line.prefix > 1 && beside.contains(&Some(line.prefix));
        row.then_some(line.width)
    }

    fn likeness(&mut self, index: usize) -> Likeness {
        self.lines.load(index);
        let (lexer, line) = (&self.lexer, self.lines.get(index));
        if lexer.is_blank(line) || lexer.is_comment(line) {
            return Likeness::default();
        }
        if lexer.is_plain(line) {
            return Likeness { width: line.len(), row: true, ..Likeness::default() };
        }
        if self.is_numbering(line) {
            return Likeness::default();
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
        let counts = self.has_runs(line);
        let [mut width, mut telling, mut hits, mut misses, mut prefix] = [0; 5];
        let mut ends = [false; 2];
        for token in tokens {
            width += 1;
            // Spaces and repeat counts say nothing: prose is full of them.
            if token.trim().is_empty() || counts && self.is_run_mark(token) {
                continue;
            }
            let known = self.lexer.lookup(token).is_some();
            ends = [if telling == 0 { known } else { ends[0] }, known];
            telling += 1;
            hits += usize::from(known);
            // One token that is nothing like a cell is enough to know.
            misses += usize::from(!known && (misses > 0 || !self.lexer.resembles_cell(token)));
            prefix = if hits == telling { width } else { prefix };
        }
        let (title, one_word) = (starts_with_word(line), !line.trim_start().contains(' '));
        // `-- 7 --` is a heading, unless it is as wide as a row.
        let numbered = counts && self.has_lone_number(line);
        let ragged = self.lexer.format().fill.is_some();
        Likeness {
            width,
            row: hits * 2 > telling && !numbered,
            damaged: !title && (hits > 0 || telling > 0 && misses == 0),
            mistyped: !title
                && one_word
                && (hits > 1 && hits * 2 >= telling || ragged && telling > 1 && misses == 0),
            framed: ends == [true; 2],
            prefix: if title || one_word { 0 } else { prefix },
        }
    }

    /// `12.` is a level's number, and not twelve of something.
    fn is_numbering(&self, line: &str) -> bool {
        let number = line.trim().strip_suffix('.').is_some_and(|it| it.parse::<u32>().is_ok());
        number && self.lexer.format().run_length.is_some()
    }

    fn has_lone_number(&self, line: &str) -> bool {
        !self.has_row_marks(line)
            && line.trim_start().split(' ').skip(1).any(|word| word.parse::<u32>().is_ok())
    }
}

/// A capital and two small letters, as a title begins.
fn starts_with_word(line: &str) -> bool {
    let mut letters = line.trim_start().chars();
    letters.next().is_some_and(char::is_uppercase)
        && letters.take(2).filter(|c| c.is_lowercase()).count() == 2
}
