//! Errors and warnings, with the place in a file that each is about.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::search::Limit;
use crate::syntax::{Source, Span};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be read or written.
    Io,
    /// A rule file or a scenario has mistakes.
    Rules,
    /// A board cannot be read, or breaks its game's description.
    Board,
    /// A move or a setup is misspelt or illegal.
    Move,
    /// The rules failed while running, as by a division by zero.
    Fault,
    /// The request does not fit the game: an unknown name, an engine that does not apply.
    Request,
    /// A limit stopped work that has no partial result to give.
    Limit,
}

/// One or more mistakes. `Display` gives a line for each; [`Error::report`] shows the source too.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    diagnostics: Vec<Diagnostic>,
    limit: Option<Limit>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, diagnostics: Vec<Diagnostic>) -> Self {
        Self { kind, diagnostics, limit: None }
    }

    pub(crate) fn io(what: impl fmt::Display, cause: &std::io::Error) -> Self {
        Diagnostic::new(format!("{what}: {cause}")).fail(ErrorKind::Io)
    }

    /// `what` is the work that was cut short.
    pub(crate) fn stopped(what: &str, limit: Limit) -> Self {
        let message = format!("{what} was stopped by {limit}");
        Self { limit: Some(limit), ..Diagnostic::new(message).fail(ErrorKind::Limit) }
    }

    pub(crate) fn request(message: impl Into<String>) -> Self {
        Diagnostic::new(message).fail(ErrorKind::Request)
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        if let Some(last) = self.diagnostics.last_mut() {
            last.help.push(help.into());
        }
        self
    }

    /// Gives a place to mistakes that have none.
    pub(crate) fn or_at(mut self, source: &Source, span: Span) -> Self {
        for mistake in self.diagnostics.iter_mut().filter(|it| it.place.is_none()) {
            mistake.place = source.diagnose(span, "").place;
        }
        self
    }

    /// What the error is about.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// For [`ErrorKind::Limit`], which one it was.
    pub fn limit(&self) -> Option<Limit> {
        self.limit
    }

    /// Each mistake, in the order of the file.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Every mistake in the style of rustc, with ANSI colours if `color` is set.
    pub fn report(&self, color: bool) -> String {
        self.diagnostics.iter().map(|each| each.report(color)).collect::<Vec<_>>().join("\n\n")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let lines: Vec<_> = self.diagnostics.iter().map(Diagnostic::to_string).collect();
        out.write_str(&lines.join("\n"))
    }
}

impl std::error::Error for Error {}

/// One mistake or warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    message: String,
    help: Vec<String>,
    place: Option<Box<Place>>,
    warning: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Place {
    file: String,
    line: usize,
    column: usize,
    /// The source line, unless it is too long to show.
    excerpt: Option<(String, Range<usize>)>,
}

impl Diagnostic {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: Vec::new(), place: None, warning: false }
    }

    /// Points at the bytes `marked` of `text`, which is line number `line` of `file`.
    pub(crate) fn at(mut self, file: &str, line: usize, text: &str, marked: Range<usize>) -> Self {
        const LONGEST_EXCERPT: usize = 2000;
        let boundary = |at: usize| (0..=at.min(text.len())).rfind(|&i| text.is_char_boundary(i));
        let [start, end] = [marked.start, marked.end].map(|at| boundary(at).unwrap_or(0));
        self.place = Some(Box::new(Place {
            file: printable(file),
            line,
            column: text[..start].chars().count() + 1,
            excerpt: (text.len() <= LONGEST_EXCERPT).then(|| {
                let shown = |part: &str| printable(&part.replace('\t', " "));
                (shown(text), shown(&text[..start]).len()..shown(&text[..end.max(start)]).len())
            }),
        }));
        self
    }

    /// Moves a place beyond the first `lines` lines into a file of its own.
    pub(crate) fn split_off(mut self, lines: usize, file: &str) -> Self {
        if let Some(place) = self.place.as_mut().filter(|place| place.line > lines) {
            (place.file, place.line) = (printable(file), place.line - lines);
        }
        self
    }

    /// Points at a line whose text is no longer at hand.
    pub(crate) fn on_line(mut self, file: &str, line: usize) -> Self {
        self.place =
            Some(Box::new(Place { file: printable(file), line, column: 1, excerpt: None }));
        self
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.help.push(help.into());
        self
    }

    /// Adds the known name nearest to `unknown`, or failing that the known names, if they are few.
    pub(crate) fn suggest<'a>(
        self,
        unknown: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let known: Vec<_> = known.into_iter().collect();
        let lower = unknown.to_lowercase();
        let distance = |name: &str| strsim::osa_distance(&lower, &name.to_lowercase());
        match known.iter().min_by_key(|name| distance(name)) {
            Some(near) if distance(near) <= unknown.chars().count().div_ceil(3) => {
                self.help(format!("did you mean `{near}`?"))
            }
            Some(_) if known.len() <= 16 => self.help(format!("expected {}", one_of(&known))),
            _ => self,
        }
    }

    pub(crate) fn or_help(self, help: &str) -> Self {
        if self.help.is_empty() { self.help(help) } else { self }
    }

    /// Says what was being done.
    pub(crate) fn within(self, context: &str) -> Self {
        Self { message: format!("{context}: {}", self.message), ..self }
    }

    pub(crate) fn warning(self) -> Self {
        Self { warning: true, ..self }
    }

    pub(crate) fn fail(self, kind: ErrorKind) -> Error {
        Error::new(kind, vec![self])
    }

    /// The cause, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The file's name, the line and the column, both from 1.
    pub fn location(&self) -> Option<(&str, usize, usize)> {
        self.place.as_ref().map(|place| (&*place.file, place.line, place.column))
    }

    /// The mistake in the style of rustc, with ANSI colours if `color` is set.
    pub fn report(&self, color: bool) -> String {
        let level = if self.warning { Level::WARNING } else { Level::ERROR };
        let mut group = Group::with_title(level.primary_title(printable(&self.message)));
        if let Some(place) = &self.place {
            group = match &place.excerpt {
                Some((text, marked)) => group.element(
                    Snippet::source(text)
                        .path(&place.file)
                        .line_start(place.line)
                        .annotation(AnnotationKind::Primary.span(marked.clone())),
                ),
                None => group.element(
                    annotate_snippets::Origin::path(&place.file)
                        .line(place.line)
                        .char_column(place.column),
                ),
            };
        }
        let group = group.elements(self.help.iter().map(|it| Level::HELP.message(printable(it))));
        if color { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some((file, line, column)) = self.location() {
            write!(out, "{file}:{line}:{column}: ")?;
        }
        out.write_str(&printable(&self.message))?;
        self.help.iter().try_for_each(|help| write!(out, " ({})", printable(help)))
    }
}

/// Users' text, with everything that a terminal would obey replaced by a visible sign.
pub(crate) fn printable(text: &str) -> String {
    let shown = |c: char| match c {
        '\0'..='\x1f' => char::from_u32(0x2400 + c as u32).unwrap_or('\u{fffd}'),
        '\x7f'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ => c,
    };
    text.chars().map(shown).collect()
}

/// "`a`, `b` or `c`".
pub(crate) fn one_of(names: &[impl AsRef<str>]) -> String {
    let quoted: Vec<_> = names.iter().map(|name| format!("`{}`", name.as_ref())).collect();
    match quoted.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => quoted.concat(),
    }
}

/// "1 move", "1,024 moves".
pub(crate) fn plural(count: impl fmt::Display, noun: &str) -> String {
    let count = grouped(count);
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// A count with commas between its thousands.
pub(crate) fn grouped(count: impl fmt::Display) -> String {
    let mut digits = count.to_string();
    let sign = usize::from(digits.starts_with('-'));
    for at in (sign + 1..digits.len().saturating_sub(2)).rev().step_by(3) {
        digits.insert(at, ',');
    }
    digits
}
