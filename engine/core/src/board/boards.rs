//! The boards of a file.

use std::io::Read;
use std::sync::Arc;

use super::{Board, Flaw};
use crate::error::{Diagnostic, ErrorKind, Result};
use crate::reader::{Origin, Reader, Sheet};
use crate::rules::Rules;

/// A bad board is an error, and those after it follow where their start is plain.
pub struct Boards<'a> {
    pub file: Arc<str>,
    rules: Rules,
    reader: Reader<'a>,
}

impl Iterator for Boards<'_> {
    type Item = Result<Board>;

    fn next(&mut self) -> Option<Result<Board>> {
        loop {
            let read = self.reader.read()?.and_then(|mut sheet| {
                let otherwise = sheet.otherwise.take();
                self.admit(sheet).or_else(|why| otherwise.map_or(Err(why), |it| self.admit(*it)))
            });
            if read.is_err() && self.reader.retract() {
                continue;
            }
            let title = self.reader.take_title();
            let warnings = self.reader.take_warnings();
            return Some(match read {
                Ok(board) => {
                    Ok(Board { title, warnings: [warnings, board.warnings].concat(), ..board })
                }
                Err(why) => Err(self.reader.name_cause(why)),
            });
        }
    }
}

impl<'a> Boards<'a> {
    pub fn new(rules: Rules, origin: Origin, input: impl Read + Send + 'a) -> Self {
        let file = origin.file.clone();
        Self { file, reader: Reader::new(rules.game.clone(), origin, input), rules }
    }

    /// The board of a text that must hold just one.
    pub fn only(mut self) -> Result<Board> {
        let none = || Diagnostic::new("there is no board").fail(ErrorKind::Request);
        let board = self.next().unwrap_or_else(|| Err(none()))?;
        let second = Diagnostic::new("a second board starts here, where there should be one");
        self.next()
            .map_or(Ok(board), |_| Err(self.reader.locate(second, None).fail(ErrorKind::Board)))
    }

    fn admit(&self, sheet: Sheet) -> Result<Board> {
        let locate = |Flaw { why, place }| self.reader.locate(why, place).fail(ErrorKind::Board);
        let mut board = Board::lay_out(&self.rules, sheet, self.file.clone(), self.reader.line())
            .map_err(locate)?;
        board.validate().map_err(locate)?;
        Ok(board)
    }
}
