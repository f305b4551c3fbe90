//! Games as the files of the command line, and as players get them.

use gridwright::editing::{LevelText, ScenarioText, strip_comments};
use gridwright::text::decode;
use gridwright::{Rules, Scenario};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::failure::{Failure, LEVELS, Reply, Result, clipped};
use crate::subject::{read_rules, scenario};

#[derive(Deserialize)]
pub struct File {
    name: String,
    bytes: Vec<u8>,
}

impl File {
    /// Whether `path` leads to it. A page is told no folders.
    fn is_at(&self, path: &str) -> bool {
        path.rsplit(['/', '\\']).next() == Some(&self.name)
    }
}

/// The game that `files` make of the one at hand. A rule file or a scenario takes the place of its
/// own. A board file's levels go where the scenario names it, or else at its end.
pub fn import(mut rules: String, mut levels: String, files: &[File]) -> Reply {
    let (ron, boards): (Vec<_>, Vec<_>) =
        files.iter().partition(|it| it.name.to_lowercase().ends_with(".ron"));
    let sources = ron.iter().map(|file| Ok((&file.name, decode(&file.name, &file.bytes[..])?)));
    let (scenarios, rule_files): (Vec<_>, Vec<_>) = sources
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .partition(|(_, text)| Scenario::is_scenario(text));
    if scenarios.len() > 1 || rule_files.len() > 1 {
        return Err(Failure(
            "Open one game at a time: a rule file, a scenario and their board files.".into(),
        ));
    }
    let mut wanted = None;
    if let Some((_, text)) = scenarios.first() {
        levels.clone_from(text);
        match scenario(text).rules_name().map(|name| (Rules::shipped(&name), name)) {
            Ok((Ok(shipped), _)) => rules = shipped.source().1.into(),
            Ok((Err(_), name)) if rule_files.is_empty() => wanted = Some(name),
            _ => {}
        }
    }
    if let Some((_, text)) = rule_files.first() {
        let named = scenario(&levels).rules_name();
        let name_of = |text: &str| read_rules(text).ok().map(|it| it.name().to_string());
        let is_same_game = named.is_ok_and(|it| ron.iter().any(|file| file.is_at(&it)))
            || name_of(&rules).is_some_and(|name| Some(name) == name_of(text))
            || boards.is_empty() && may_fit(&levels, text);
        if scenarios.is_empty() && !is_same_game {
            levels = ScenarioText::EMPTY.into();
        }
        rules.clone_from(text);
    }
    let (mut left_out, mut warnings) = (Vec::new(), Vec::new());
    for file in boards {
        let import = scenario(&levels).import(&read_rules(&rules)?, &file.name, &file.bytes)?;
        left_out.extend(import.left_out.iter().map(|it| clipped(&it.to_string())));
        warnings.extend(import.warnings.iter().map(|it| clipped(&it.to_string())));
        levels = import.text;
    }
    Ok(json!({
        "rules": rules,
        "levels": levels,
        "ruleFile": rule_files.first().map(|(name, _)| name),
        "hasScenario": !scenarios.is_empty(),
        "wantedRules": wanted,
        "leftOut": left_out,
        "warnings": warnings,
    }))
}

/// Whether most of the `levels` are boards of these `rules`. Where those have a mistake, nobody can tell.
fn may_fit(levels: &str, rules: &str) -> bool {
    let Ok(rules) = read_rules(rules) else { return true };
    let boards = Scenario::parse(LEVELS, levels, rules).and_then(|it| it.boards());
    boards.is_ok_and(|all| 2 * all.iter().flatten().count() > all.len())
}

/// The stem of the game's files, and its scenario with the name of its rule file. A text with
/// mistakes is saved as it is.
pub fn export(rules: &str, text: &str) -> Value {
    let name = read_rules(rules).map_or(String::new(), |it| it.name().into());
    let words = name.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| !it.is_empty());
    let stem: String = Vec::from_iter(words).join("-").chars().take(60).collect();
    let stem = if stem.is_empty() { "game" } else { &stem };
    let text = scenario(text).renamed(&format!("{stem}.ron"), &[]).unwrap_or(text.into());
    json!({"stem": stem, "levels": text})
}

/// The game without its fixtures, and with no comment, note or expectation, which could give a solution
/// away. Each level must be playable.
pub fn publish(rules: &str, text: &str) -> Reply {
    let game = read_rules(rules)?;
    Scenario::parse(LEVELS, text, game.clone())?;
    let mut levels = Vec::new();
    let all = scenario(text).levels()?.into_iter().zip(1..).zip(scenario(text).fixtures()?);
    for ((name, level), number) in all.filter_map(|(it, is_fixture)| (!is_fixture).then_some(it)) {
        let unplayable = |Failure(why)| Failure(format!("Level {number} cannot be played: {why}"));
        let level = LevelText::new(game.clone(), &level).without_notes();
        let level = level.map_err(|why| unplayable(why.into()))?;
        levels.push(json!({"name": name.as_deref().map(clipped), "level": level}));
    }
    if levels.is_empty() {
        return Err(Failure("The game has no level yet.".into()));
    }
    let (name, about) = (clipped(game.name()), clipped(game.about()));
    Ok(json!({"name": name, "about": about, "rules": strip_comments(rules), "levels": levels}))
}
