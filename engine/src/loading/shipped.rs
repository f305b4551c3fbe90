//! The rule files and scenarios inside the binary.

use crate::error::{Diagnostic, Error, Result};
use gridwright_core::text::Source;

pub(crate) struct Shipped {
    pub name: &'static str,
    rules: &'static str,
    scenario: &'static str,
}

macro_rules! shipped {
    ($($name:literal),* $(,)?) => {
        &[$(Shipped {
            name: $name,
            rules: include_str!(concat!("../../../rules/", $name, ".ron")),
            scenario: include_str!(concat!("../../../scenarios/", $name, ".ron")),
        }),*]
    };
}

pub(crate) const ALL: &[Shipped] = shipped![
    "castle-defense",
    "marble-escape",
    "sokoban",
    "rush-hour",
    "klotski",
    "sliding-tiles",
    "lights-out",
    "peg-solitaire",
    "2048",
    "life",
    "laboratory",
    "baby-shark",
    "tower-defense"
];

pub(crate) fn find(name: &str) -> Result<&'static Shipped> {
    ALL.iter().find(|game| game.name == name).ok_or_else(|| {
        let mistake = Diagnostic::new(format!("`{name}` is neither a shipped game nor a file"));
        mistake.suggest(name, ALL.iter().map(|game| game.name)).into()
    })
}

/// The same, for a user in `folder`, who easily types a game's own name for that of its file.
pub(crate) fn find_near(name: &str, folder: &std::path::Path) -> Result<&'static Shipped> {
    find(name).map_err(|unknown| match folder.join(format!("{name}.ron")).is_file() {
        true => Error::request(format!("`{name}` is not a shipped game"))
            .help(format!("for your own file, write `{name}.ron`")),
        false => unknown,
    })
}

impl Shipped {
    pub fn rules(&self) -> Result<Source> {
        Ok(Source::read(&format!("rules/{}.ron", self.name), self.rules.as_bytes())?)
    }

    pub fn scenario(&self) -> Result<Source> {
        Ok(Source::read(&format!("scenarios/{}.ron", self.name), self.scenario.as_bytes())?)
    }
}
