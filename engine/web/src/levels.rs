//! The levels of a scenario's text. A change to one leaves the rest of the text as it is.

use std::ops::Range;

use gridwright::inside::{LevelTree, ScenarioTree};
use gridwright_core::syntax::{Entries, Literal};
use gridwright_core::text::Source;
use gridwright_core::wording::{grouped, joined};
use serde::Deserialize;
use serde_json::json;

use crate::comments;
use crate::failure::{Failure, LEVELS, Reply, Result, clipped};

/// More would hold the page up while it lists them.
pub const MOST_LEVELS: usize = 2000;
pub const EMPTY: &str =
    "Scenario(\n    format: 1,\n    rules: \"rules.ron\",\n    levels: [\n    ],\n)\n";
const INDENT: &str = "        ";

/// A part of a text, and what takes its place.
pub type Edit = (Range<usize>, String);
pub type Tree<'a> = ScenarioTree<'a, Literal<'a>>;
pub type Level<'a> = LevelTree<'a, Literal<'a>>;

/// The same text again, to learn where its list of levels or each level is written.
#[derive(Deserialize)]
struct Scenario<T> {
    levels: T,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Change {
    /// The `notes` of the old board are kept as comments.
    Redraw {
        index: usize,
        board: String,
        #[serde(default)]
        notes: Vec<String>,
    },
    Rename {
        index: usize,
        name: String,
    },
    /// Without `after`, at the end. It gets the params of `like`, a scenario of one level, which
    /// may have been changed or deleted since.
    Add {
        after: Option<usize>,
        like: Option<String>,
        name: String,
        board: String,
    },
    Remove {
        index: usize,
    },
    /// With the level after it.
    Swap {
        index: usize,
    },
}

pub fn source(text: &str) -> Source {
    Source { name: LEVELS.into(), text: text.into() }
}

pub fn range(source: &Source, literal: Literal) -> Range<usize> {
    let span = source.span_of(literal.0);
    span.start..span.end
}

/// Where each level is written.
pub fn places(source: &Source) -> Result<Vec<Range<usize>>> {
    let Scenario::<Vec<Literal>> { levels } = source.parse()?;
    Ok(levels.into_iter().map(|level| range(source, level)).collect())
}

pub fn named_files(text: &str) -> Result<Vec<String>> {
    let source = source(text);
    let files = source.parse::<Tree>()?.levels.into_iter().filter_map(|level| level.file);
    files.map(|file| Ok(file.text(&source)?.value)).collect()
}

fn params(Entries(entries): &Entries<Literal>) -> Option<String> {
    let entries =
        joined(entries.iter().map(|(name, value)| format!("{}: {}", name.0, value.0)), ", ");
    (!entries.is_empty()).then(|| format!("params: {{{entries}}}"))
}

/// The name of each level, and a scenario of it alone: no comment, name or expectation is in that.
pub fn split(source: &Source) -> Result<Vec<(Option<String>, String)>> {
    let tree: Tree = source.parse()?;
    if tree.levels.len() > MOST_LEVELS {
        return Err(too_many());
    }
    let shared = params(&tree.params).map_or(String::new(), |it| it + ", ");
    if shared.len() * tree.levels.len() > 4 << 20 {
        return Err(Failure("These params are too long for so many levels.".into()));
    }
    let alone = |level: &Level| {
        let parts = [
            level.board.map(|it| format!("board: {}", it.0)),
            level.file.map(|it| format!("file: {}", it.0)),
            params(&level.params),
        ];
        let (format, parts) = (tree.format.0, joined(parts.into_iter().flatten(), ", "));
        let name = level.name.map(|it| it.text(source)).transpose()?.map(|it| clipped(&it.value));
        Ok((name, format!("Scenario(format: {format}, rules: \"\", {shared}levels: [({parts})])")))
    };
    tree.levels.iter().map(alone).collect()
}

pub fn too_many() -> Failure {
    Failure(format!("The playground holds at most {} levels.", grouped(MOST_LEVELS)))
}

pub fn outline(text: &str) -> Reply {
    let levels = split(&source(text))?.into_iter();
    Ok(levels.map(|(name, level)| json!({"name": name, "level": level})).collect())
}

/// Rows as a raw string, for a line that starts with `indent`.
fn quoted(rows: &str, indent: &str) -> String {
    let line = |row| format!("{indent}    {row}").trim_end().to_string() + "\n";
    let rows: String = rows.lines().map(line).collect();
    let fence = (0..).map(|count| "#".repeat(count)).find(|it| !rows.contains(&format!("\"{it}")));
    let fence = fence.unwrap_or_default();
    format!("r{fence}\"\n{rows}{indent}\"{fence}")
}

/// A level's text, with the params of `like`.
pub fn spell(name: Option<&str>, rows: &str, like: Option<&Level>) -> String {
    let indent = format!("{INDENT}    ");
    let parts = [
        name.map(|name| format!("name: {name:?}")),
        Some(format!("board: {}", quoted(rows, &indent))),
        like.and_then(|level| params(&level.params)),
    ];
    let parts = parts.into_iter().flatten().map(|part| format!("{indent}{part},\n"));
    format!("(\n{}{INDENT})", String::from_iter(parts))
}

/// What stands between two levels.
pub fn gap() -> String {
    format!(",\n{INDENT}")
}

/// `edits` must not overlap.
pub fn edited(source: &Source, mut edits: Vec<Edit>) -> Result<String> {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let mut changed = source.clone();
    edits.into_iter().rev().for_each(|(range, new)| changed.text.replace_range(range, &new));
    split(&changed)?;
    Ok(changed.text)
}

/// The edit that puts `new` levels after the one at `index`, or else at the end.
pub fn insertion(source: &Source, index: Option<usize>, new: &str) -> Result<Edit> {
    let places = places(source)?;
    if let Some(before) = index.and_then(|it| places.get(it)).or(places.last()) {
        return Ok((before.end..before.end, gap() + new));
    }
    let Scenario::<Literal> { levels } = source.parse()?;
    let inside = range(source, levels).start + 1;
    Ok((inside..inside, format!("\n{INDENT}{new},")))
}

/// A level with its comma, and the space before it.
fn extent(text: &str, level: Range<usize>) -> Result<Range<usize>> {
    let after = text[level.end..].trim_start();
    if after.starts_with('/') && after.lines().skip(1).any(|it| it.trim_start().starts_with(',')) {
        return Err(Failure("A comment stands between this level and its comma.".into()));
    }
    let end = after.strip_prefix(',').map_or(level.end, |rest| text.len() - rest.len());
    Ok(with_space_before(text, level.start..end))
}

/// The indentation of the line that has the offset `at`.
fn indent_at(text: &str, at: usize) -> &str {
    let line = text[..at].rsplit('\n').next().unwrap_or("");
    &line[..line.len() - line.trim_start().len()]
}

/// The edit that names the level at `place`, which has no name yet.
pub fn naming(text: &str, place: Range<usize>, name: &str) -> Edit {
    let at = place.start + comments::mask(&text[place]).find('(').unwrap_or(0) + 1;
    let space = &text[at..text.len() - text[at..].trim_start().len()];
    let after = if space.is_empty() { " " } else { "" };
    (at..at, format!("{space}name: {name:?},{after}"))
}

/// The edits that give the level at `place` these `rows` for its `file`, and keep its comments.
pub fn inlining(source: &Source, place: Range<usize>, file: Literal, rows: &str) -> Vec<Edit> {
    let text = &source.text;
    let masked = comments::mask(&text[place.clone()]);
    let file = range(source, file);
    let key = place.start + masked[..file.start - place.start].rfind("file").unwrap_or(0);
    let board = quoted(rows, indent_at(text, file.start));
    let mut edits = vec![(key..key + "file".len(), "board".into()), (file, board)];
    if let Some(start) = masked.find("level") {
        let length = masked[start..].find(',').map_or(masked.len() - 1 - start, |comma| comma + 1);
        let field = place.start + start..place.start + start + length;
        let indent = indent_at(text, field.start);
        let kept = comments::list(&text[field.clone()]).map(|it| format!("{it}\n{indent}"));
        let kept = String::from_iter(kept);
        let removed = if kept.is_empty() { with_space_before(text, field) } else { field };
        edits.push((removed, kept));
    }
    edits
}

/// `field` with the spaces before it, and with its line if nothing else is on that.
fn with_space_before(text: &str, field: Range<usize>) -> Range<usize> {
    let before = text[..field.start].trim_end_matches([' ', '\t']);
    let has_own_lines = text[field.end..].starts_with('\n') && before.ends_with('\n');
    before.len()..field.end + usize::from(has_own_lines)
}

/// The text of a new level with the params of `like`, a scenario of one level.
fn spell_like(tree: &Tree, like: Option<&str>, name: &str, rows: &str) -> Result<String> {
    let like = like.map(source);
    let like = like.as_ref().map(|it| it.parse::<Tree>()).transpose()?;
    if like.as_ref().is_some_and(|like| params(&like.params) != params(&tree.params)) {
        return Err(Failure(
            "The scenario's params have changed since this level was made.".into(),
        ));
    }
    let name = Some(name).filter(|it| !it.is_empty());
    Ok(spell(name, rows, like.as_ref().and_then(|it| it.levels.first())))
}

pub fn amend(text: &str, change: &Change) -> Result<String> {
    let source = &source(text);
    let (tree, places) = (source.parse::<Tree>()?, places(source)?);
    let level = |index: usize| {
        let found = tree.levels.get(index).zip(places.get(index).cloned());
        found.ok_or(Failure(format!("There is no level {}.", index + 1)))
    };
    let edits = match change {
        Change::Redraw { index, board, notes } => {
            let (level, place) = level(*index)?;
            let old = level.board.ok_or(Failure("This level has no `board`.".into()))?;
            let old = range(source, old);
            let indent = indent_at(text, old.start);
            let before = comments::mask(&text[place.start..old.start]);
            let key = place.start + before.rfind("board").unwrap_or(0);
            let notes = notes.iter().map(|note| format!("// {note}\n{indent}"));
            vec![(key..key, notes.collect()), (old, quoted(board, indent))]
        }
        Change::Rename { index, name } => match level(*index)? {
            (Level { name: Some(old), .. }, _) => vec![(range(source, *old), format!("{name:?}"))],
            (_, place) => vec![naming(text, place, name)],
        },
        Change::Add { after, like, name, board } => {
            vec![insertion(source, *after, &spell_like(&tree, like.as_deref(), name, board)?)?]
        }
        Change::Remove { index } => vec![(extent(text, level(*index)?.1)?, String::new())],
        Change::Swap { index } => {
            let (first, second) = (level(*index)?.1, level(index + 1)?.1);
            vec![(first.clone(), text[second.clone()].into()), (second, text[first].into())]
        }
    };
    edited(source, edits)
}
