//! How a request fails.

use gridwright::editing::LevelText;
use gridwright::{Diagnostic, Error, Refusal};
use serde_json::Value;

/// What messages call the two texts, as their tabs do.
pub const RULES: &str = "Rules";
pub const LEVELS: &str = "Levels";

/// Why there is no answer, for the user.
pub struct Failure(pub String);

pub type Result<T> = std::result::Result<T, Failure>;
pub type Reply = Result<Value>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let spell = |mistake: &Diagnostic| match mistake.location() {
            Some((RULES, line, _)) => format!("line {line}: {}", mistake.cause()),
            Some((LevelText::FILE, ..)) => mistake.cause(),
            _ => mistake.to_string(),
        };
        Self(Vec::from_iter(error.diagnostics().iter().map(spell)).join("\n"))
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        let (text, error) = refusal.parts();
        Self(error.into_iter().fold(text.into(), |text, error| text + &Self::from(error.clone()).0))
    }
}

/// A stranger's text may be of any length, and a page is slow to set megabytes of it.
pub fn clipped(text: &str) -> String {
    const LONGEST: usize = 2000;
    text.char_indices().nth(LONGEST).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}
