//! The one error type.

use std::fmt;

pub(crate) use gridwright_core::{Diagnostic, ErrorKind, Remedy};
use gridwright_search::Limit;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// One or more mistakes. `Display` gives a line for each; [`Error::report`] shows the source too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    inner: gridwright_core::Error,
    limit: Option<Limit>,
}

#[doc(hidden)]
impl From<gridwright_core::Error> for Error {
    fn from(inner: gridwright_core::Error) -> Self {
        Self { inner, limit: None }
    }
}

impl From<Diagnostic> for Error {
    fn from(mistake: Diagnostic) -> Self {
        Self::new(ErrorKind::Request, mistake)
    }
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, mistake: Diagnostic) -> Self {
        mistake.fail(kind).into()
    }

    /// An [`ErrorKind::Io`]. `what` is what could not be done.
    pub fn io(what: impl fmt::Display, cause: &std::io::Error) -> Self {
        gridwright_core::Error::io(what, cause).into()
    }

    /// An [`ErrorKind::Limit`]. `what` is the work that was cut short.
    pub fn stopped(what: &str, limit: Limit) -> Self {
        let mistake = Diagnostic::new(format!("{what} was stopped by {limit}"));
        Self { limit: Some(limit), ..Self::new(ErrorKind::Limit, mistake) }
    }

    pub(crate) fn with_limit(self, limit: Option<Limit>) -> Self {
        Self { limit, ..self }
    }

    /// An [`ErrorKind::Request`], so that a program can report its own like the others.
    pub fn request(message: impl Into<String>) -> Self {
        Diagnostic::new(message).into()
    }

    /// Adds a line of help to the last mistake.
    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        self.amend_last(|last| last.help(help))
    }

    pub(crate) fn remedy(self, remedy: Remedy) -> Self {
        self.amend_last(|last| last.remedy(remedy))
    }

    /// Adds the help that `words` gives for each [`Remedy`], such as the flag that applies it.
    #[must_use]
    pub fn advise(self, words: impl Fn(Remedy) -> Option<String>) -> Self {
        self.amend_last(|last| last.advise(words))
    }

    fn amend_last(mut self, change: impl FnOnce(Diagnostic) -> Diagnostic) -> Self {
        let last = self.inner.diagnostics.pop();
        self.inner.diagnostics.extend(last.map(change));
        self
    }

    /// Gives the place of `other` to mistakes that have none.
    pub(crate) fn or_place_of(mut self, other: &Diagnostic) -> Self {
        let mistakes = self.inner.diagnostics.into_iter();
        self.inner.diagnostics = mistakes.map(|mistake| mistake.or_place_of(other)).collect();
        self
    }

    /// What the error is about.
    pub fn kind(&self) -> ErrorKind {
        self.inner.kind
    }

    /// For [`ErrorKind::Limit`], which one it was.
    pub fn limit(&self) -> Option<Limit> {
        self.limit
    }

    /// Each mistake, in the order of the file.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.inner.diagnostics
    }

    /// Every mistake in the style of rustc, with ANSI colours if `color` is set.
    pub fn report(&self, color: bool) -> String {
        self.diagnostics().iter().map(|each| each.report(color)).collect::<Vec<_>>().join("\n\n")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.inner.fmt(out)
    }
}

impl std::error::Error for Error {}

pub(crate) fn bad_move(message: String) -> Error {
    Error::new(ErrorKind::Move, Diagnostic::new(message))
}
