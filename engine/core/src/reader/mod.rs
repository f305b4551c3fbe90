//! The one reader of boards, configured by a rule file. It streams: a board at a time.

mod bare;
mod headed;
mod input;
mod likeness;
mod lines;
mod prose;
mod row_or_title;
mod run_length;
mod second_thoughts;
mod sheet;
mod spacing;
mod titles;
mod tokens;
mod walls;

use std::io::Read;
use std::sync::Arc;

use lines::Lines;
pub use sheet::{Sheet, Side};
use tokens::Lexer;

use crate::error::{Diagnostic, Error, ErrorKind, Result};
use crate::game::{Game, MAX_CELLS};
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
    origin: Origin,
    lexer: Lexer,
    lines: Lines<'a>,
    /// The index of the next line to read.
    next: usize,
    /// The line on which the last board starts, and that of each of its rows if they are plain.
    start: usize,
    row_lines: Vec<usize>,
    /// The last board was bad, so the next one's start must be beyond doubt.
    recovering: bool,
    title: Option<usize>,
    /// Lines before this one are notes on an earlier board.
    notes_end: usize,
    /// How many boards were read, the bad ones too.
    boards: usize,
    /// Lines before this one made no valid board together, and are being read apart.
    split_end: usize,
    /// How many boards the file says that it has.
    promised: Option<i64>,
    is_xml: bool,
    warnings: Vec<Diagnostic>,
}

/// The index of a line after the last.
const END: usize = usize::MAX / 2;

type Reading<T = Sheet> = Result<T, Diagnostic>;
type Checked = Reading<()>;

impl<'a> Reader<'a> {
    pub fn new(game: Arc<Game>, origin: Origin, input: impl Read + Send + 'a) -> Self {
        Self {
            origin,
            lexer: Lexer::new(game),
            lines: Lines::new(Decoder::new(input)),
            next: 0,
            start: 0,
            row_lines: Vec::new(),
            recovering: false,
            title: None,
            boards: 0,
            notes_end: 0,
            split_end: 0,
            promised: None,
            is_xml: false,
            warnings: Vec::new(),
        }
    }

    pub fn read(&mut self) -> Option<Result<Sheet>> {
        self.row_lines.clear();
        self.is_xml |=
            self.next == 0 && self.lines.load(0) && self.lines.get(0).starts_with("<?xml");
        let sheet = match self.lexer.format() {
            format if !format.input.is_empty() => self.read_input(),
            format if format.header.is_empty() => self.read_bare(),
            _ => self.read_headed(),
        };
        self.boards += 1;
        if let Some(why) = self.lines.take_failure() {
            self.next = END;
            return Some(Err(Error::io(format!("cannot read {}", self.origin.file), &why)));
        }
        let sheet = sheet.or_else(|| (self.boards == 1).then(|| Err(self.no_board())))?;
        self.recovering = sheet.is_err();
        Some(sheet.map_err(|why| why.fail(ErrorKind::Board)))
    }

    /// The line in the file on which the last board starts, from 1.
    pub fn line(&self) -> usize {
        self.origin.lines_before + self.start + 1
    }

    /// What was read in one way, but may have been meant in another, since this was last called.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings)
    }

    /// Warns of the line at `index`.
    fn warn(&mut self, index: usize, message: &str, help: &str) {
        const MOST: usize = 8;
        let doubt = self.at_line(Diagnostic::new(message).help(help), index).warning();
        if self.warnings.len() < MOST && !self.warnings.contains(&doubt) {
            self.warnings.push(doubt);
        }
    }

    /// The first line from `index` on that is neither blank nor a fence.
    #[inline]
    fn next_filled(&mut self, mut index: usize) -> Option<usize> {
        while self.lines.load(index) {
            let line = self.lines.get(index);
            if !self.lexer.is_blank(line) && !self.lexer.is_fence(line) {
                return Some(index);
            }
            index += 1;
        }
        None
    }

    fn is_blank(&self, index: usize) -> bool {
        self.lexer.is_blank(self.lines.get(index))
    }

    fn rows(&self) -> impl Iterator<Item = (usize, &str)> {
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
    fn at(&self, message: Diagnostic, index: usize, part: &str) -> Diagnostic {
        let line = self.lines.get(index);
        let start = part.as_ptr().addr().saturating_sub(line.as_ptr().addr()) + self.origin.indent;
        let line = " ".repeat(self.origin.indent) + line;
        let Origin { file, lines_before, .. } = &self.origin;
        message.at(file, lines_before + index + 1, &line, start..start + part.len())
    }

    fn refuse<T>(&self, index: usize, message: impl Into<String>) -> Reading<T> {
        Err(self.at_line(Diagnostic::new(message), index))
    }

    fn at_line(&self, message: Diagnostic, index: usize) -> Diagnostic {
        self.at(message, index, self.lines.get(index).trim_start())
    }

    fn tokens_help(&self) -> String {
        let tokens: Vec<_> =
            self.lexer.format().legend.iter().map(|it| it.pattern.to_string()).collect();
        format!("a cell is {}", one_of(&tokens))
    }

    fn unknown_token(&self, index: usize, token: &str) -> Diagnostic {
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

    fn no_board(&self) -> Diagnostic {
        let place = self.origin.lines_before + 1;
        let mistake = Diagnostic::new("there is no board here").on_line(&self.origin.file, place);
        match self.lexer.format().header.len() {
            0 => mistake.help(self.tokens_help()),
            _ => mistake.help(self.header_help()),
        }
    }

    /// Refuses a size past the limit, before anything is allocated for it.
    fn check_size(&self, rows: usize, cols: usize, index: usize) -> Checked {
        let fits = rows.saturating_mul(cols) <= MAX_CELLS;
        if fits { Ok(()) } else { Err(self.at_line(too_large(), index)) }
    }
}

pub fn too_large() -> Diagnostic {
    Diagnostic::new(format!("the board is too large: the most is {} cells", grouped(MAX_CELLS)))
}
