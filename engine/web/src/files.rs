//! Games as the files of the command line, and as players get them.

use gridwright::{Board, Rules, Scenario, inside};
use gridwright_core::text::Source;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::comments;
use crate::failure::{Failure, LEVELS, Reply, Result, clipped};
use crate::levels::{self, Change, Edit, Level, MOST_LEVELS, Tree};
use crate::paint::text_of;
use crate::subject::{Subject, read_rules};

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
    let mut remarks = Remarks::default();
    for file in boards {
        levels = take_boards(&read_rules(&rules)?, &levels, file, &mut remarks)?;
    }
    Ok(json!({
        "rules": rules,
        "levels": levels,
        "ruleFile": rule_files.first().map(|it| &it.name),
        "hasScenario": !scenarios.is_empty(),
        "wantedRules": wanted,
        "leftOut": remarks.left_out,
        "warnings": remarks.warnings,
    }))
}

/// What the user is told about the board files.
#[derive(Default)]
struct Remarks {
    /// The cause of each bad board.
    left_out: Vec<String>,
    warnings: Vec<String>,
}

/// A board of a file, ready for a scenario.
struct Written {
    title: Option<String>,
    rows: String,
}

impl Written {
    fn of(board: gridwright::Result<Board>, remarks: &mut Remarks) -> Result<Self> {
        let board = board.map_err(|why| Failure(why.to_string()))?;
        let inner = inside::core_board(&board);
        let rows =
            text_of(inner).map_err(|Failure(why)| Failure(inner.diagnose(why).to_string()))?;
        remarks.warnings.extend(board.warnings().iter().map(|it| clipped(&it.to_string())));
        // A title that was not UTF-8 must not make the scenario unreadable.
        let title = board.title().map(|it| it.replace(char::REPLACEMENT_CHARACTER, "?"));
        Ok(Self { title, rows })
    }
}

/// The boards of `file` that `level` asks for, under its params; or else all of them.
fn read_boards(
    rules: &Rules,
    source: &Source,
    tree: &Tree,
    level: Option<&Level>,
    file: &File,
) -> Result<Vec<gridwright::Result<Board>>> {
    let mut own = inside::core_rules(rules).clone();
    for &(name, value) in tree.params.0.iter().chain(level.iter().flat_map(|it| &it.params.0)) {
        let (value, _) = gridwright_core::check::param_value(source, value)?;
        own.assign(&name.text(source)?.value, &value, false)?;
    }
    let mut boards = inside::rules_of(own).boards(&file.name, &file.bytes[..]);
    if let Some(number) = level.and_then(|it| it.level) {
        let board = number.checked_sub(1).and_then(|index| boards.nth(index));
        return Ok(vec![board.ok_or(Failure(format!("{} has no level {number}.", file.name)))?]);
    }
    let boards = Vec::from_iter(boards.take(MOST_LEVELS + 1));
    match boards.len() {
        0 => Err(Failure(format!("{} has no board.", file.name))),
        1..=MOST_LEVELS => Ok(boards),
        _ => Err(levels::too_many()),
    }
}

/// The edits that write the boards of `file` into the levels that name it.
fn inline_boards(
    rules: &Rules,
    source: &Source,
    file: &File,
    remarks: &mut Remarks,
) -> Result<Vec<Edit>> {
    let tree: Tree = source.parse()?;
    let mut edits = Vec::new();
    let mut first_path = None;
    for (level, place) in tree.levels.iter().zip(levels::places(source)?) {
        let Some(literal) = level.file else { continue };
        let path = literal.text(source)?.value;
        if !file.is_at(&path) {
            continue;
        }
        let first = first_path.get_or_insert_with(|| path.clone());
        if first.trim_start_matches("./") != path.trim_start_matches("./") {
            let name = &file.name;
            return Err(Failure(format!("{name} could be {first} or {path}. Rename one of them.")));
        }
        let boards = read_boards(rules, source, &tree, Some(level), file)?;
        if boards.len() > 1 && level.expect.is_some() {
            let advice = "Choose it with `level: 1`";
            return Err(Failure(format!(
                "{path} has several boards, but `expect` is for one. {advice}."
            )));
        }
        let name = level.name.map(|it| it.text(source)).transpose()?.map(|it| it.value);
        for (index, board) in boards.into_iter().enumerate() {
            let Written { title, rows } = Written::of(board, remarks)?;
            if index == 0 {
                let title = title.filter(|_| name.is_none());
                edits.extend(title.map(|it| levels::naming(&source.text, place.clone(), &it)));
                edits.extend(levels::inlining(source, place.clone(), literal, &rows));
            } else {
                let new = levels::spell(name.as_deref().or(title.as_deref()), &rows, Some(level));
                edits.push((place.end..place.end, levels::gap() + &new));
            }
        }
    }
    Ok(edits)
}

/// Unless the scenario names the file, its good boards go at the end and its bad ones are left out.
fn take_boards(rules: &Rules, text: &str, file: &File, remarks: &mut Remarks) -> Result<String> {
    let source = &levels::source(text);
    let edits = inline_boards(rules, source, file, remarks)?;
    if !edits.is_empty() {
        return levels::edited(source, edits);
    }
    let mut good = Vec::new();
    for board in read_boards(rules, source, &source.parse()?, None, file)? {
        match Written::of(board, remarks) {
            Ok(Written { title, rows }) => good.push(levels::spell(title.as_deref(), &rows, None)),
            Err(Failure(why)) => remarks.left_out.push(clipped(&why)),
        }
    }
    if good.is_empty() {
        return Err(Failure(remarks.left_out.pop().unwrap_or_default()));
    }
    levels::edited(source, vec![levels::insertion(source, None, &good.join(&levels::gap()))?])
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

/// The game with no comment, note or expectation, which could give a solution away. Each level must
/// be playable.
pub fn publish(rules: &str, text: &str) -> Reply {
    let game = read_rules(rules)?;
    Scenario::parse(LEVELS, text, game.clone())?;
    let mut levels = Vec::new();
    for ((name, level), number) in levels::split(&levels::source(text))?.into_iter().zip(1..) {
        let subject = Subject { rules: rules.into(), level };
        let unplayable = |Failure(why)| Failure(format!("Level {number} cannot be played: {why}"));
        let level = without_notes(&subject).map_err(unplayable)?;
        levels.push(json!({"name": name, "level": level}));
    }
    if levels.is_empty() {
        return Err(Failure("The game has no level yet.".into()));
    }
    let (name, about) = (clipped(game.name()), clipped(game.about()));
    Ok(json!({"name": name, "about": about, "rules": comments::strip(rules), "levels": levels}))
}

/// A playable level, with its board written afresh so that none of its notes remain.
fn without_notes(subject: &Subject) -> Result<String> {
    let board = subject.board()?;
    board.play()?;
    let rows = text_of(inside::core_board(&board))?;
    let change = Change::Redraw { index: 0, board: rows, notes: Vec::new() };
    Ok(comments::strip(&levels::amend(&subject.level, &change)?))
}
