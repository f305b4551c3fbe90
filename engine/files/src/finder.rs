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
    pub title: Option<usize>,
    /// Lines before this one are notes on an earlier board.
    pub notes_end: usize,
    /// How many boards were read, the bad ones too.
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
        let (recovering, title, notes_end, boards, split_end, is_xml) = Default::default();
        let reader = Reader::new(game, origin, input);
        Self { reader, recovering, title, notes_end, boards, split_end, is_xml }
    }

    pub fn read(&mut self) -> Option<Result<Sheet>> {
        self.reader.row_lines.clear();
        self.is_xml |= self.reader.next == 0
            && self.reader.lines.load(0)
            && self.reader.lines.get(0).starts_with("<?xml");
        let sheet = match self.reader.lexer.format() {
            format if format.is_strict => self.read_input(),
            format if format.header.is_empty() => self.read_bare(),
            _ => self.read_headed(),
        };
        self.boards += 1;
        if let Some(why) = self.reader.lines.take_failure() {
            self.reader.next = END;
            return Some(Err(Error::io(format!("cannot read {}", self.reader.origin.file), &why)));
        }
        let sheet = sheet.or_else(|| (self.boards == 1).then(|| Err(self.no_board())))?;
        self.recovering = sheet.is_err();
        Some(sheet.map_err(|why| why.fail(ErrorKind::Board)))
    }

    /// Between the boards of a strict format there are only titles, so a bad one ends the file.
    fn read_input(&mut self) -> Option<Reading> {
        self.reader.lines.release_before(self.reader.next);
        while let Some(index) = self.reader.next_filled(self.reader.next) {
            (self.reader.start, self.reader.next) = (index, index + 1);
            let (line, format) = (self.reader.lines.get(index), self.reader.lexer.format());
            if format
                .end
                .as_ref()
                .is_some_and(|end| self.reader.lexer.words(end).eq(self.reader.lexer.words(line)))
            {
                break;
            } else if self.reader.lexer.is_comment(line) || prose::starts_with_word(line) {
                self.offer_title();
                continue;
            }
            self.reader.next = index;
            let sheet = self.read_parts().and_then(|sheet| match self.reader.promised {
                Some(count) if count <= self.boards as i64 => {
                    self.refuse(index, "this is a board more than the file promises")
                }
                _ => Ok(sheet),
            });
            return Some(
                sheet.inspect_err(|_| (self.reader.next, self.reader.promised) = (END, None)),
            );
        }
        self.reader.next = END;
        let promised = self.reader.promised.take().filter(|&count| count > self.boards as i64)?;
        let message = format!("the file promises {}, but ends here", plural(promised, "board"));
        Some(self.refuse(self.reader.start, message))
    }

    fn no_board(&self) -> Diagnostic {
        let place = self.reader.origin.lines_before + 1;
        let mistake =
            Diagnostic::new("there is no board here").on_line(&self.reader.origin.file, place);
        match self.reader.lexer.format().header.len() {
            0 => mistake.help(self.tokens_help()),
            _ => mistake.help(self.header_help()),
        }
    }
}
