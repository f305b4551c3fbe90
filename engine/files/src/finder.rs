//! Goes through a file, and has the core's reader read each board that it finds.

use std::io::Read;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use gridwright_core::game::Game;
use gridwright_core::reader::{Reader, Reading};
use gridwright_core::wording::plural;
use gridwright_core::{Diagnostic, Error, ErrorKind, Origin, Result, Sheet};

use crate::prose;

/// The index of a line after the last.
pub(crate) const END: usize = usize::MAX / 2;

pub(crate) struct Finder<'a> {
    pub reader: Reader<'a>,
    /// The last board was bad, so the next one's start must be beyond doubt.
    pub recovering: bool,
    /// The index of the line that names the next board.
    pub title: Option<usize>,
    /// Lines before this one are notes on an earlier board.
    pub notes_end: usize,
    /// How many boards were read, including bad ones.
    pub boards: usize,
    /// Lines before this one made no valid board together, and are being read apart.
    pub split_end: usize,
    pub is_xml: bool,
}

impl<'a> Deref for Finder<'a> {
    type Target = Reader<'a>;

    fn deref(&self) -> &Reader<'a> {
        &self.reader
    }
}

impl DerefMut for Finder<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.reader
    }
}

impl<'a> Finder<'a> {
    pub fn new(game: Arc<Game>, origin: Origin, input: impl Read + Send + 'a) -> Self {
        Self {
            reader: Reader::new(game, origin, input),
            recovering: false,
            title: None,
            notes_end: 0,
            boards: 0,
            split_end: 0,
            is_xml: false,
        }
    }

    pub fn read(&mut self) -> Option<Result<Sheet>> {
        self.row_lines.clear();
        self.is_xml |= self.next == 0 && self.load(0) && self.text(0).starts_with("<?xml");
        let sheet = match self.format() {
            format if format.is_strict => self.read_input(),
            format if format.header.is_empty() => self.read_bare(),
            _ => self.read_headed(),
        };
        self.boards += 1;
        if let Some(why) = self.reader.lines.take_failure() {
            self.next = END;
            return Some(Err(Error::io(format!("cannot read {}", self.origin.file), &why)));
        }
        let sheet = sheet.or_else(|| (self.boards == 1).then(|| Err(self.no_board())))?;
        self.recovering = sheet.is_err();
        Some(sheet.map_err(|why| why.fail(ErrorKind::Board)))
    }

    /// Between the boards of a strict format there are only titles, so a bad board ends the file.
    fn read_input(&mut self) -> Option<Reading> {
        self.reader.lines.release_before(self.reader.next);
        while let Some(index) = self.reader.next_filled(self.next) {
            (self.start, self.next) = (index, index + 1);
            let (line, format) = (self.text(index), self.format());
            let is_end = |end: &String| self.lexer.words(end).eq(self.lexer.words(line));
            if format.end.as_ref().is_some_and(is_end) {
                break;
            } else if self.lexer.is_comment(line) || prose::starts_with_word(line) {
                self.note_title();
                continue;
            }
            self.next = index;
            let sheet = self.read_parts().and_then(|sheet| match self.promised {
                Some(count) if count <= self.boards as i64 => {
                    self.refuse(index, "this is a board more than the file promises")
                }
                _ => Ok(sheet),
            });
            return Some(sheet.inspect_err(|_| (self.next, self.promised) = (END, None)));
        }
        self.next = END;
        let promised = self.promised.take().filter(|&count| count > self.boards as i64)?;
        let message = format!("the file promises {}, but ends here", plural(promised, "board"));
        Some(self.refuse(self.start, message))
    }

    /// Lets go of the lines before the one at `start`, but for the title and `kept` lines above it.
    pub fn release_lines(&mut self, kept: usize) {
        let needed = self.start.saturating_sub(kept).min(self.title.unwrap_or(END));
        self.reader.lines.release_before(needed);
    }

    fn no_board(&self) -> Diagnostic {
        let place = self.origin.lines_before + 1;
        let mistake = Diagnostic::new("there is no board here").on_line(&self.origin.file, place);
        let has_header = !self.format().header.is_empty();
        mistake.help(if has_header { self.header_help() } else { self.tokens_help() })
    }
}
