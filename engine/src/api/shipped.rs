//! The rule files and scenarios inside the binary.

use crate::error::{Diagnostic, ErrorKind, Result};
use crate::syntax::Source;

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
        mistake.suggest(name, ALL.iter().map(|game| game.name)).fail(ErrorKind::Request)
    })
}

impl Shipped {
    pub fn rules(&self) -> Result<Source> {
        Source::read(&format!("rules/{}.ron", self.name), self.rules.as_bytes())
    }

    pub fn scenario(&self) -> Result<Source> {
        Source::read(&format!("scenarios/{}.ron", self.name), self.scenario.as_bytes())
    }
}
