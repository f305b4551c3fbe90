//! The boards of a file.

use std::io::{self, BufReader, Cursor, Read};
use std::sync::Arc;

use gridwright_core::{Board, Diagnostic, Error, ErrorKind, Origin, Result, Rules};

use crate::finder::Finder;
use crate::xml::{self, XmlBoards};

/// Yields an error for a bad board, and goes on from the next board whose start is beyond doubt.
pub struct Boards<'a> {
    pub file: Arc<str>,
    rules: Rules,
    source: Source<'a>,
}

enum Source<'a> {
    /// Nothing is read until the first board is wanted.
    Unread(Origin, Box<dyn Read + Send + 'a>),
    Text(Box<Finder<'a>>),
    Xml(Box<XmlBoards>),
    Failed,
}

impl Iterator for Boards<'_> {
    type Item = Result<Box<Board>>;

    fn next(&mut self) -> Option<Result<Box<Board>>> {
        if let Source::Unread(..) = self.source
            && let Source::Unread(origin, input) =
                std::mem::replace(&mut self.source, Source::Failed)
        {
            match Source::open(&self.rules, origin, input) {
                Ok(source) => self.source = source,
                Err(why) => {
                    return Some(Err(Error::io(format!("cannot read {}", self.file), &why)));
                }
            }
        }
        match &mut self.source {
            Source::Text(finder) => next_in_text(finder, &self.rules),
            Source::Xml(boards) => boards.next(&self.rules),
            Source::Unread(..) | Source::Failed => None,
        }
    }
}

impl<'a> Source<'a> {
    fn open(rules: &Rules, origin: Origin, input: Box<dyn Read + Send + 'a>) -> io::Result<Self> {
        let game = rules.game.clone();
        let Some(names) = &game.format.xml else {
            return Ok(Self::Text(Finder::new(game, origin, input).into()));
        };
        let mut input = BufReader::new(input);
        let head = xml::read_if_tagged(&mut input)?;
        Ok(match xml::decode(&head, names)? {
            Some(text) => Self::Xml(XmlBoards::new(names.clone(), origin, text).into()),
            None => Self::Text(Finder::new(game, origin, Cursor::new(head).chain(input)).into()),
        })
    }
}

fn next_in_text(finder: &mut Finder, rules: &Rules) -> Option<Result<Box<Board>>> {
    loop {
        let sheet = finder.read()?;
        let read = sheet.and_then(|sheet| Board::admit(rules, finder, sheet));
        if read.is_err() && finder.reread() {
            continue;
        }
        let title = finder.take_title();
        let warnings = finder.take_warnings();
        return Some(match read {
            Ok(mut board) => {
                board.title = title;
                if !warnings.is_empty() {
                    board.warnings.splice(..0, warnings);
                }
                Ok(board)
            }
            Err(why) => Err(finder.add_likely_cause(why)),
        });
    }
}

impl<'a> Boards<'a> {
    pub fn new(rules: Rules, origin: Origin, input: impl Read + Send + 'a) -> Self {
        Self { file: origin.file.clone(), source: Source::Unread(origin, Box::new(input)), rules }
    }

    /// The board of a text that must hold just one.
    pub fn only(mut self) -> Result<Box<Board>> {
        let none = || Diagnostic::new("there is no board").fail(ErrorKind::Request);
        let board = self.next().unwrap_or_else(|| Err(none()))?;
        let second = Diagnostic::new("a second board starts here, where there should be one");
        match (self.next(), &self.source) {
            (Some(_), Source::Text(finder)) => {
                Err(finder.locate(second, None).fail(ErrorKind::Board))
            }
            (Some(Ok(other)), _) => {
                Err(second.or_place_of(&other.diagnose("")).fail(ErrorKind::Board))
            }
            (Some(Err(why)), _) => Err(why),
            (None, _) => Ok(board),
        }
    }
}
