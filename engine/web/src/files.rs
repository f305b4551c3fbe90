//! Games as the files of the command line, and as players get them.

use gridwright::{Board, Rules, Scenario, inside};
use gridwright_core::text::Source;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::levels::{self, Level, MOST_LEVELS, Tree};
use crate::subject::{Failure, LEVELS, Reply, Result, Subject, clipped, read_rules};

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

/// Whether the text is a scenario, even one with mistakes.
fn is_scenario(source: &Source) -> bool {
    let start =
        source.text.lines().map(str::trim).find(|it| !it.is_empty() && !it.starts_with("//"));
    source.parse::<Tree>().is_ok() || start.is_some_and(|line| line.starts_with("Scenario"))
}

/// The game that `files` make of the one at hand. A rule file or a scenario takes the place of its
/// own. A board file's levels go where the scenario names it, or else at its end.
pub fn import(mut rules: String, mut levels: String, files: &[File]) -> Reply {
    let (ron, boards): (Vec<_>, Vec<_>) =
        files.iter().partition(|it| it.name.to_lowercase().ends_with(".ron"));
    let sources = ron.iter().map(|file| Ok(Source::read(&file.name, &file.bytes[..])?));
    let (scenarios, rule_files): (Vec<_>, Vec<_>) =
        sources.collect::<Result<Vec<_>>>()?.into_iter().partition(is_scenario);
    if scenarios.len() > 1 || rule_files.len() > 1 {
        return Err(Failure(
            "Open one game at a time: a rule file, a scenario and their board files.".into(),
        ));
    }
    let mut wanted = None;
    if let Some(scenario) = scenarios.first() {
        levels.clone_from(&scenario.text);
        let named = scenario.parse::<Tree>().ok().and_then(|tree| tree.rules.text(scenario).ok());
        match named.map(|name| (Rules::shipped(&name.value), name.value)) {
            Some((Ok(shipped), _)) => {
                rules.clone_from(&inside::core_rules(&shipped).game.source.text)
            }
            Some((Err(_), name)) if rule_files.is_empty() => wanted = Some(name),
            _ => {}
        }
    }
    if let Some(source) = rule_files.first() {
        let asks_for_it = levels::source(&levels);
        let named =
            asks_for_it.parse::<Tree>().ok().and_then(|it| it.rules.text(&asks_for_it).ok());
        let name_of = |text: &str| read_rules(text).ok().map(|it| it.name().to_string());
        let is_same_game = named.is_some_and(|it| ron.iter().any(|file| file.is_at(&it.value)))
            || name_of(&rules).is_some_and(|name| Some(name) == name_of(&source.text));
        if scenarios.is_empty() && !is_same_game {
            levels = levels::EMPTY.into();
        }
        rules.clone_from(&source.text);
    }
    let mut left_out = Vec::new();
    for file in boards {
        levels = take_boards(&read_rules(&rules)?, &levels, file, &mut left_out)?;
    }
    Ok(json!({
        "rules": rules,
        "levels": levels,
        "isNew": !ron.is_empty(),
        "ruleFile": rule_files.first().map(|it| &it.name),
        "wantedRules": wanted,
        "leftOut": left_out,
    }))
}

/// Unless the scenario names the file, each bad board is `left_out`, with its cause.
fn take_boards(
    rules: &Rules,
    text: &str,
    file: &File,
    left_out: &mut Vec<String>,
) -> Result<String> {
    let source = &levels::source(text);
    let tree: Tree = source.parse()?;
    let read = |level: Option<&Level>| {
        let mut own = inside::core_rules(rules).clone();
        for &(name, value) in tree.params.0.iter().chain(level.iter().flat_map(|it| &it.params.0)) {
            let (value, _) = gridwright_core::check::param_value(source, value)?;
            own.assign(&name.text(source)?.value, &value, false)?;
        }
        let boards =
            inside::rules_of(own).boards(&file.name, &file.bytes[..]).take(MOST_LEVELS + 1);
        Result::Ok(Vec::from_iter(boards))
    };
    let spell = |boards: &[Board], like: Option<&Level>| {
        let name = like.and_then(|it| it.name).map(|it| it.text(source)).transpose()?;
        let one = |board: &Board| {
            // A title that was not UTF-8 must not make the scenario unreadable.
            let title = board.title().map(|it| it.replace(char::REPLACEMENT_CHARACTER, "?"));
            let name = name.as_ref().map(|it| &*it.value).or(title.as_deref());
            Ok(levels::spell(name, &crate::paint::text_of(board)?, like, true))
        };
        Result::Ok(boards.iter().map(one).collect::<Result<Vec<_>>>()?.join(&levels::gap()))
    };
    let mut edits = Vec::new();
    for (level, place) in tree.levels.iter().zip(levels::places(source)?) {
        if level.file.and_then(|it| it.text(source).ok()).is_some_and(|it| file.is_at(&it.value)) {
            let boards = read(Some(level))?;
            let picked =
                level.level.map_or(Some(&boards[..]), |it| boards.get(it.checked_sub(1)?..it));
            let missing =
                || Failure(format!("{} has no level {}.", file.name, level.level.unwrap_or(0)));
            let picked = picked.ok_or_else(missing)?.iter().cloned();
            edits.push((
                place,
                spell(&picked.collect::<gridwright::Result<Vec<_>>>()?, Some(level))?,
            ));
        }
    }
    if edits.is_empty() {
        let boards = read(None)?;
        let good = Vec::from_iter(boards.iter().flatten().cloned());
        let bad = boards.into_iter().filter_map(|it| Some(clipped(&it.err()?.to_string())));
        left_out.extend(bad);
        if good.is_empty() {
            return Err(Failure(left_out.pop().unwrap_or(format!("{} has no board.", file.name))));
        }
        edits.push(levels::insertion(source, None, &spell(&good, None)?)?);
    }
    levels::edited(source, edits)
}

/// The stem of the game's files, and its scenario with the name of its rule file. A text with
/// mistakes is saved as it is.
pub fn export(rules: &str, text: &str) -> Value {
    let name = read_rules(rules).map_or(String::new(), |it| it.name().into());
    let words = name.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| !it.is_empty());
    let stem: String = Vec::from_iter(words).join("-").chars().take(60).collect();
    let stem = if stem.is_empty() { "game" } else { &stem };
    let (source, mut text) = (levels::source(text), text.to_string());
    if let Ok(tree) = source.parse::<Tree>() {
        text.replace_range(levels::range(&source, tree.rules), &format!("\"{stem}.ron\""));
    }
    json!({"stem": stem, "levels": text})
}

/// The levels with no comment or expectation, which could give a solution away. Each must be playable.
pub fn publish(rules: &str, text: &str) -> Reply {
    let game = read_rules(rules)?;
    Scenario::parse(LEVELS, text, game.clone())?;
    let mut levels = Vec::new();
    for ((name, level), number) in levels::split(&levels::source(text))?.into_iter().zip(1..) {
        let subject = Subject { rules: rules.into(), level };
        let play = subject.board().and_then(|board| Ok(board.play()?));
        play.map_err(|Failure(why)| Failure(format!("Level {number} cannot be played: {why}")))?;
        levels.push(json!({"name": name, "level": subject.level}));
    }
    if levels.is_empty() {
        return Err(Failure("The game has no level yet.".into()));
    }
    let (name, about) = (clipped(game.name()), clipped(game.about()));
    Ok(json!({"name": name, "about": about, "rules": rules, "levels": levels}))
}
