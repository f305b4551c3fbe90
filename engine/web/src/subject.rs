//! The rules and the level that a request is about.

use std::cell::RefCell;

use gridwright::editing::{LevelText, ScenarioText};
use gridwright::{Board, Rules};
use serde::Deserialize;

use crate::failure::{LEVELS, RULES, Result};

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
    pub fn text(&self) -> Result<LevelText> {
        Ok(LevelText::new(read_rules(&self.rules)?, &self.level))
    }

    pub fn board(&self) -> Result<Board> {
        Ok(self.text()?.board()?)
    }
}

pub fn scenario(text: &str) -> ScenarioText {
    ScenarioText::new(LEVELS, text)
}
