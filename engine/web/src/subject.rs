//! The rules and the level that a request is about, and how it fails.

use std::cell::RefCell;

use gridwright::{Board, Diagnostic, Error, Refusal, Rules, Scenario};
use serde::Deserialize;
use serde_json::Value;

use crate::easel::Drawing;

/// What messages call the two texts, as their tabs do.
pub const RULES: &str = "Rules";
pub const LEVELS: &str = "Levels";
/// A level on its own, whose lines are not those that the user sees.
const LONE_LEVEL: &str = "level";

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

/// Nearly every request has the rules of the one before, and those remember what made them fast.
pub fn read_rules(text: &str) -> gridwright::Result<Rules> {
    thread_local! {
        static LATEST: RefCell<Option<(String, Rules)>> = RefCell::default();
    }
    let known = LATEST.take().filter(|(known, _)| known == text);
    let rules = known.map_or_else(|| Rules::parse(RULES, text), |(_, rules)| Ok(rules))?;
    LATEST.set(Some((text.into(), rules.clone())));
    Ok(rules)
}

/// All that an answer about one level depends on.
#[derive(Deserialize)]
pub struct Subject {
    pub rules: String,
    /// A scenario with one level.
    pub level: String,
}

impl Subject {
    pub fn board(&self) -> Result<Board> {
        // The reader takes some invalid boards for prose, but a drawing is known to be a board.
        let flaw =
            |why| Drawing::of(self).ok().and_then(|it| it.flaw).map_or(why, |it| it.why.into());
        self.board_under(read_rules(&self.rules)?).map_err(flaw)
    }

    pub fn board_under(&self, rules: Rules) -> Result<Board> {
        if let Some(file) = crate::levels::named_files(&self.level)?.first() {
            return Err(Failure(format!("This level is in {file}. Open or drop that file too.")));
        }
        let boards = Scenario::parse(LONE_LEVEL, &self.level, rules)?.boards()?;
        Ok(boards.into_iter().next().ok_or(Failure("There is no level.".into()))??)
    }
}
