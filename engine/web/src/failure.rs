//! How a request fails.

use gridwright::{Diagnostic, Error, Refusal};
use serde_json::Value;

/// What messages call the two texts, as their tabs do.
pub const RULES: &str = "Rules";
pub const LEVELS: &str = "Levels";
/// A level on its own, whose lines are not those that the user sees.
pub const LONE_LEVEL: &str = "level";

/// Why there is no answer, for the user.
pub struct Failure(pub String);

pub type Result<T> = std::result::Result<T, Failure>;
pub type Reply = Result<Value>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let spell = |mistake: &Diagnostic| match mistake.location() {
            Some((RULES, line, _)) => format!("line {line}: {}", mistake.cause()),
            Some((LONE_LEVEL, ..)) => mistake.cause(),
            // Its advice is for the command line.
            None if ["`--", "`run`"].iter().any(|it| mistake.cause().contains(it)) => {
                mistake.message().into()
            }
            _ => mistake.to_string(),
        };
        Self(Vec::from_iter(error.diagnostics().iter().map(spell)).join("\n"))
    }
}

impl From<gridwright_core::Error> for Failure {
    fn from(error: gridwright_core::Error) -> Self {
        Error::from(error).into()
    }
}

impl From<Diagnostic> for Failure {
    fn from(mistake: Diagnostic) -> Self {
        mistake.fail(gridwright::ErrorKind::Request).into()
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self(refusal.to_string())
    }
}

/// A stranger's text may be of any length, and a page is slow to set megabytes of it.
pub fn clipped(text: &str) -> String {
    const LONGEST: usize = 2000;
    text.char_indices().nth(LONGEST).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}
