//! The boards of a file.

use std::io::Read;
use std::sync::Arc;

use gridwright_core::{Board, Diagnostic, ErrorKind, Origin, Result, Rules};

use crate::finder::Finder;

/// A bad board is an error, and those after it follow where their start is plain.
pub struct Boards<'a> {
    pub file: Arc<str>,
    rules: Rules,
    reader: Finder<'a>,
}

impl Iterator for Boards<'_> {
    type Item = Result<Box<Board>>;

    fn next(&mut self) -> Option<Result<Box<Board>>> {
        loop {
            let sheet = self.reader.read()?;
            let read = sheet.and_then(|sheet| Board::admit(&self.rules, &self.reader, sheet));
            if read.is_err() && self.reader.retract() {
                continue;
            }
            let title = self.reader.take_title();
            let warnings = self.reader.take_warnings();
            return Some(match read {
                Ok(mut board) => {
                    board.title = title;
                    if !warnings.is_empty() {
                        board.warnings.splice(..0, warnings);
                    }
                    Ok(board)
                }
                Err(why) => Err(self.reader.name_cause(why)),
            });
        }
    }
}

impl<'a> Boards<'a> {
    pub fn new(rules: Rules, origin: Origin, input: impl Read + Send + 'a) -> Self {
        let file = origin.file.clone();
        Self { file, reader: Finder::new(rules.game.clone(), origin, input), rules }
    }

    /// The board of a text that must hold just one.
    pub fn only(mut self) -> Result<Box<Board>> {
        let none = || Diagnostic::new("there is no board").fail(ErrorKind::Request);
        let board = self.next().unwrap_or_else(|| Err(none()))?;
        let second = Diagnostic::new("a second board starts here, where there should be one");
        self.next()
            .map_or(Ok(board), |_| Err(self.reader.locate(second, None).fail(ErrorKind::Board)))
    }
}
