//! Errors and warnings, with the place in a file that each is about.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::wording::{joined, one_of, plural, printable};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What an error is about.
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

/// One or more mistakes, in the order of their file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    pub diagnostics: Vec<Diagnostic>,
}

impl Error {
    pub fn io(what: impl fmt::Display, cause: &std::io::Error) -> Self {
        Diagnostic::new(format!("{what}: {cause}")).fail(ErrorKind::Io)
    }

    /// Mistakes in a rule file or a scenario, which were found in any order.
    pub fn in_rules(diagnostics: Vec<Diagnostic>) -> Self {
        Self { kind: ErrorKind::Rules, diagnostics: Diagnostic::in_order(diagnostics) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&joined(&self.diagnostics, "\n"))
    }
}

impl std::error::Error for Error {}

/// What a user can do about a mistake. How to do it depends on the program that they use, so that
/// program puts it into words.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// Replay the way to a fault: this setup, and then these moves or so many turns.
    Replay { setup: String, moves: String, turns: Option<u32> },
    /// Leave the choice of engine to gridwright.
    AutoEngine,
    /// Solve without the goal's `estimate`.
    IgnoreEstimate,
    /// Give a setup.
    ChooseSetup,
    /// Lift the bound on moves.
    LiftBound,
    /// Ask for the rules' `answer`, as there is nothing to solve.
    AskAnswer,
    /// Watch the game, as there is nothing to solve.
    Watch,
    /// Play many games and take their mean, as there is no exact answer.
    Sample,
    /// Let the sampled games choose their moves at random.
    PlayAtRandom,
    /// Write a scenario in place of a board file.
    WriteScenario,
}

/// One mistake or warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    message: String,
    help: Vec<String>,
    remedies: Vec<Remedy>,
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

// For the other crates of gridwright, and no part of its stable interface.
#[doc(hidden)]
impl Diagnostic {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            help: Vec::new(),
            remedies: Vec::new(),
            place: None,
            warning: false,
        }
    }

    /// Points at the bytes `marked` of `text`, which is line number `line` of `file`.
    pub fn at(mut self, file: &str, line: usize, text: &str, marked: Range<usize>) -> Self {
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
    pub fn split_off(mut self, lines: usize, file: &str) -> Self {
        if let Some(place) = self.place.as_mut().filter(|place| place.line > lines) {
            place.file = printable(file);
            place.line -= lines;
        }
        self
    }

    /// Points at a line whose text is no longer at hand.
    pub fn on_line(mut self, file: &str, line: usize) -> Self {
        self.place =
            Some(Box::new(Place { file: printable(file), line, column: 1, excerpt: None }));
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help.push(help.into());
        self
    }

    pub fn remedy(mut self, remedy: Remedy) -> Self {
        self.remedies.push(remedy);
        self
    }

    /// Turns each remedy into the line of help that `words` gives for it.
    pub fn advise(mut self, words: impl Fn(Remedy) -> Option<String>) -> Self {
        self.help.extend(self.remedies.drain(..).filter_map(words));
        self
    }

    /// Adds the known name nearest to `unknown`, or failing that the known names, if they are few.
    pub fn suggest<'a>(self, unknown: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<_> = known.into_iter().collect();
        let lower = unknown.to_lowercase();
        let distance = |name: &str| strsim::osa_distance(&lower, &name.to_lowercase());
        match known.iter().min_by_key(|name| distance(name)) {
            Some(near) if distance(near) <= unknown.chars().count().div_ceil(3) => {
                self.help(format!("did you mean `{near}`?"))
            }
            Some(_) if known.len() <= 20 => self.help(format!("expected {}", one_of(&known))),
            _ => self,
        }
    }

    pub fn or_help(self, help: &str) -> Self {
        if self.help.is_empty() { self.help(help) } else { self }
    }

    pub fn warning(self) -> Self {
        Self { warning: true, ..self }
    }

    pub fn fail(self, kind: ErrorKind) -> Error {
        Error { kind, diagnostics: vec![self] }
    }

    /// Takes the place of `other`, if it has none of its own.
    pub fn or_place_of(self, other: &Self) -> Self {
        Self { place: self.place.or_else(|| other.place.clone()), ..self }
    }

    /// In the order of their file, and each once: a mistake in a `define` is met at each use.
    pub fn in_order(mut list: Vec<Self>) -> Vec<Self> {
        list.sort_by_key(|it| it.location().map(|(_, line, column)| (line, column)));
        list.dedup();
        list
    }
}

impl Diagnostic {
    /// The cause, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The file's name, the line and the column, both from 1.
    pub fn location(&self) -> Option<(&str, usize, usize)> {
        self.place.as_ref().map(|place| (&*place.file, place.line, place.column))
    }

    /// How many characters of its line it is about, or 0 for the line as a whole.
    pub fn width(&self) -> usize {
        let excerpt = self.place.as_ref().and_then(|place| place.excerpt.as_ref());
        excerpt.map_or(0, |(text, marked)| text[marked.clone()].chars().count())
    }

    /// The message and its help, without the place.
    pub fn cause(&self) -> String {
        Self { place: None, ..self.clone() }.to_string()
    }

    /// The same, with `context` and a colon before its message.
    #[must_use]
    pub fn within(self, context: &str) -> Self {
        Self { message: format!("{context}: {}", self.message), ..self }
    }

    /// The way to a fault is the one remedy that can be told without knowing the program.
    fn help_lines(&self) -> impl Iterator<Item = String> {
        let ways = self.remedies.iter().filter_map(|remedy| {
            let Remedy::Replay { setup, moves, turns } = remedy else { return None };
            let play = turns.map_or(format!("the moves `{moves}`"), |it| plural(it, "turn"));
            let setup =
                if setup.is_empty() { "".into() } else { format!("the setup `{setup}` and ") };
            Some(format!("to get there: {setup}{play}"))
        });
        self.help.iter().cloned().chain(ways).map(|line| printable(&line))
    }

    /// The mistake in the style of rustc, with ANSI colours if `color` is set.
    pub fn report(&self, color: bool) -> String {
        let level = if self.warning { Level::WARNING } else { Level::ERROR };
        let mut group = Group::with_title(level.primary_title(printable(&self.message)));
        if let Some(place) = &self.place {
            group = match &place.excerpt {
                Some((text, marked)) => {
                    let snippet = Snippet::source(text).path(&place.file).line_start(place.line);
                    group.element(snippet.annotation(AnnotationKind::Primary.span(marked.clone())))
                }
                None => group
                    .element(Origin::path(&place.file).line(place.line).char_column(place.column)),
            };
        }
        let group = group.elements(self.help_lines().map(|it| Level::HELP.message(it)));
        if color { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some((file, line, column)) = self.location() {
            write!(out, "{file}:{line}:{column}: ")?;
        }
        out.write_str(&printable(&self.message))?;
        self.help_lines().try_for_each(|help| write!(out, " ({help})"))
    }
}
