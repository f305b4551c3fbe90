//! Reads a board as its rule file declares it, and guesses nothing. The file is streamed.

mod hexes;
mod input;
mod lines;
mod sheet;
mod sized;
mod spacing;
mod tokens;
mod unsized_grid;
mod walls;

use std::io::Read;
use std::sync::Arc;

pub use lines::Lines;
pub use sheet::{Sheet, Side};
pub use sized::{Header, integer};
pub use tokens::{Lexer, after_mark, characters};

use crate::error::{Diagnostic, Result};
use crate::game::{Format, Game, MAX_CELLS};
use crate::text::Decoder;
use crate::wording::{grouped, one_of};

/// Where text stands in a larger file: how many lines precede it, and the indentation cut from it.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub file: Arc<str>,
    pub lines_before: usize,
    pub indent: usize,
}

pub struct Reader<'a> {
    pub origin: Origin,
    pub lexer: Lexer,
    pub lines: Lines<'a>,
    /// The index of the next line to read.
    pub next: usize,
    /// The index of the line on which the last board starts.
    pub start: usize,
    /// The index of the line of each of that board's rows. Empty unless each row is one line.
    pub row_lines: Vec<usize>,
    /// The number of boards that the file says it has.
    pub promised: Option<i64>,
    pub warnings: Vec<Diagnostic>,
}

pub type Reading<T = Sheet> = Result<T, Diagnostic>;
pub type Checked = Reading<()>;

impl<'a> Reader<'a> {
    pub fn new(game: Arc<Game>, origin: Origin, input: impl Read + Send + 'a) -> Self {
        Self {
            origin,
            lexer: Lexer::new(game),
            lines: Lines::new(Decoder::new(input)),
            next: 0,
            start: 0,
            row_lines: Vec::new(),
            promised: None,
            warnings: Vec::new(),
        }
    }

    #[inline]
    pub fn format(&self) -> &Format {
        self.lexer.format()
    }

    /// Loads the line at `index`, if the file has one.
    #[inline]
    pub fn load(&mut self, index: usize) -> bool {
        self.lines.load(index)
    }

    /// The line at `index`, trimmed on the right; empty if it is not loaded.
    #[inline]
    pub fn text(&self, index: usize) -> &str {
        self.lines.get(index)
    }

    /// The line in the file on which the last board starts, from 1.
    pub fn line(&self) -> usize {
        self.origin.lines_before + self.start + 1
    }

    /// The warnings since the last call, of text that may have been meant in another way.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings)
    }

    /// Warns of the line at `index`.
    pub fn warn(&mut self, index: usize, message: &str, help: &str) {
        const MOST: usize = 8;
        let doubt = self.at_line(Diagnostic::new(message).help(help), index).warning();
        if self.warnings.len() < MOST && !self.warnings.contains(&doubt) {
            self.warnings.push(doubt);
        }
    }

    /// The first line from `index` on that is neither blank nor a fence.
    #[inline]
    pub fn next_filled(&mut self, mut index: usize) -> Option<usize> {
        while self.lines.load(index) {
            if !self.lexer.is_gap(self.text(index)) {
                return Some(index);
            }
            index += 1;
        }
        None
    }

    pub fn is_blank(&self, index: usize) -> bool {
        self.lexer.is_blank(self.lines.get(index))
    }

    pub fn rows(&self) -> impl Iterator<Item = (usize, &str)> {
        self.row_lines.iter().map(|&index| (index, self.lines.get(index)))
    }

    /// Points at a cell of the last board, or else at the board's start.
    pub fn locate(&self, message: Diagnostic, cell: Option<(usize, usize)>) -> Diagnostic {
        let row = cell.and_then(|(row, col)| Some((*self.row_lines.get(row)?, col)));
        let Some((index, col)) = row else { return self.at_line(message, self.start) };
        let line = self.lines.get(index);
        let unused = if self.lexer.empty_cell("").is_none() { self.lexer.margin(line) } else { 0 };
        let token = self.lexer.tokens(line).nth(unused + col);
        let joined = || self.lexer.words(line).flat_map(tokens::characters).nth(col);
        self.at(message, index, token.or_else(joined).unwrap_or(line))
    }

    /// Points at `part`, a slice of the line at `index`.
    pub fn at(&self, message: Diagnostic, index: usize, part: &str) -> Diagnostic {
        let line = self.lines.get(index);
        let start = part.as_ptr().addr().saturating_sub(line.as_ptr().addr()) + self.origin.indent;
        let line = " ".repeat(self.origin.indent) + line;
        let Origin { file, lines_before, .. } = &self.origin;
        message.at(file, lines_before + index + 1, &line, start..start + part.len())
    }

    pub fn refuse<T>(&self, index: usize, message: impl Into<String>) -> Reading<T> {
        Err(self.at_line(Diagnostic::new(message), index))
    }

    pub fn at_line(&self, message: Diagnostic, index: usize) -> Diagnostic {
        self.at(message, index, self.lines.get(index).trim_start())
    }

    pub fn tokens_help(&self) -> String {
        let tokens: Vec<_> = self.format().legend.iter().map(|it| it.pattern.to_string()).collect();
        format!("a cell is {}", one_of(&tokens))
    }

    pub fn unknown_token(&self, index: usize, token: &str) -> Diagnostic {
        let shown: String = token.chars().take(40).collect();
        let message = match token {
            "" => "a cell or a whole column is blank".into(),
            _ => format!("`{shown}` is not in the legend"),
        };
        let help = match token.contains('\u{fffd}') {
            true => "this is not UTF-8: save the file as UTF-8".into(),
            false => self.tokens_help(),
        };
        self.at(Diagnostic::new(message).help(help), index, token)
    }

    /// Refuses a size past the limit, before anything is allocated.
    pub fn check_size(&self, rows: usize, cols: usize, index: usize) -> Checked {
        let fits = rows.saturating_mul(cols) <= MAX_CELLS;
        if fits { Ok(()) } else { Err(self.at_line(too_large(), index)) }
    }
}

pub fn too_large() -> Diagnostic {
    Diagnostic::new(format!("the board is too large: the most is {} cells", grouped(MAX_CELLS)))
}
