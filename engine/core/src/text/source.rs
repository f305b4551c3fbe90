//! The text of a RON file, and places in it.

use std::io::Read;

use super::decode::Decoder;
use crate::error::{Diagnostic, Error, ErrorKind, Result};

/// The most bytes in a rule file or a scenario.
const MAX_BYTES: usize = 4 << 20;

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn contains(self, inner: Self) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }

    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }
}

#[derive(Clone, Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
}

impl Source {
    pub fn read(name: &str, input: impl Read + Send) -> Result<Self> {
        let (mut decoder, mut text) = (Decoder::new(input), String::new());
        let unreadable = |why| Error::io(format!("cannot read {name}"), &why);
        while decoder.read(&mut text).map_err(unreadable)? && text.len() <= MAX_BYTES {}
        if text.len() > MAX_BYTES {
            let message = format!("{name} is over {} MB, the most for a RON file", MAX_BYTES >> 20);
            return Err(Diagnostic::new(message).fail(ErrorKind::Rules));
        }
        let source = Self { name: name.into(), text };
        let Some(start) = source.text.find('\u{fffd}') else { return Ok(source) };
        let mistake =
            source.diagnose(Span { start, end: start + 3 }, "this character is not UTF-8");
        Err(mistake.help("save the file as UTF-8").fail(ErrorKind::Rules))
    }

    /// The span of `part`, which must be a slice of the text.
    pub fn span_of(&self, part: &str) -> Span {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        Span { start, end: start + part.len() }
    }

    /// The number of the line on which `span` starts, from 1.
    pub fn line(&self, span: Span) -> usize {
        memchr::memchr_iter(b'\n', &self.text.as_bytes()[..span.start]).count() + 1
    }

    pub fn excerpt(&self, span: Span) -> &str {
        &self.text[span.start..span.end]
    }

    pub fn diagnose(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        let first = self.text[..span.start].rfind('\n').map_or(0, |at| at + 1);
        let line = self.text[first..].lines().next().unwrap_or("");
        let marked = span.start - first..span.end - first;
        Diagnostic::new(message).at(&self.name, self.line(span), line, marked)
    }
}
