//! The levels of a scenario's text. A change to one leaves the rest of the text as it is.

use std::ops::Range;

use gridwright_core::syntax::{self, Entries, Literal};
use gridwright_core::text::Source;
use gridwright_core::wording::{grouped, joined};
use serde::Deserialize;

use super::edits::{Edit, edited, range};
use crate::error::{Error, Result};
use crate::loading::rules::Rules;
use crate::scenarios::ron_text::{Comments, indent_at, quoted};
use crate::scenarios::tree;

/// More would hold an editor up while it lists them.
pub(super) const MOST_LEVELS: usize = 2000;
const INDENT: &str = "        ";

pub(super) type Tree<'a> = tree::Scenario<'a, Literal<'a>>;
pub(super) type Level<'a> = tree::Level<'a, Literal<'a>>;

/// The same text again, to learn where its list of levels or each level is written.
#[derive(Deserialize)]
struct Scenario<T> {
    levels: T,
}

/// A change to the list of levels. Indices count from 0.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant tells of its fields")]
pub enum Change {
    /// Gives a level another `board`. The `notes` of the old one are kept as comments.
    Redraw {
        index: usize,
        board: String,
        #[serde(default)]
        notes: Vec<String>,
    },
    /// Gives a level another `name`.
    Rename { index: usize, name: String },
    /// Adds a level `after` another, or else at the end. It gets the params of `like`, a scenario of
    /// one level, which may have been changed or deleted since.
    Add { after: Option<usize>, like: Option<String>, name: String, board: String },
    /// Removes a level.
    Remove { index: usize },
    /// Swaps a level with the one after it.
    Swap { index: usize },
}

/// The text of a scenario, whose rules and boards need not be valid. Each edit returns a new text.
///
/// ```
/// use gridwright::editing::{Change, ScenarioText};
///
/// let text = r#"Scenario(format: 1, rules: "sokoban", levels: [(board: "@$.")]) // mine"#;
/// let change = Change::Rename { index: 0, name: "Push".into() };
/// let renamed = ScenarioText::new("mine.ron", text).amend(&change)?;
/// assert_eq!(renamed, text.replace("(board", r#"(name: "Push", board"#));
/// # Ok::<(), gridwright::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ScenarioText(pub(super) Source);

impl ScenarioText {
    /// A scenario without levels.
    pub const EMPTY: &str =
        "Scenario(\n    format: 1,\n    rules: \"rules.ron\",\n    levels: [\n    ],\n)\n";

    /// Messages call it `file`.
    pub fn new(file: &str, text: &str) -> Self {
        Self(Source { name: file.into(), text: text.into() })
    }

    /// What it calls its rules.
    pub fn rules_name(&self) -> Result<String> {
        Ok(self.0.parse::<Tree>()?.rules.text(&self.0)?.value)
    }

    /// The board files that its levels name.
    pub fn board_files(&self) -> Result<Vec<String>> {
        let files = self.0.parse::<Tree>()?.levels.into_iter().filter_map(|level| level.file);
        files.map(|file| Ok(file.text(&self.0)?.value)).collect()
    }

    /// The text with another name for its `rules`, and for its first [board files](Self::board_files).
    pub fn renamed(&self, rules: &str, board_files: &[String]) -> Result<String> {
        let tree: Tree = self.0.parse()?;
        let files = tree.levels.iter().filter_map(|level| level.file).zip(board_files);
        let names = files.map(|(old, new)| (old, &**new)).chain([(tree.rules, rules)]);
        let edits = names.map(|(old, new)| (range(&self.0, old), format!("{new:?}")));
        Ok(edited(&self.0.text, edits.collect()))
    }

    /// The name of each level, and a scenario of it alone: no comment, name or expectation is in that.
    pub fn levels(&self) -> Result<Vec<(Option<String>, String)>> {
        let source = &self.0;
        let tree: Tree = source.parse()?;
        if tree.levels.len() > MOST_LEVELS {
            return Err(too_many());
        }
        let shared = params(&tree.params).map_or(String::new(), |it| it + ", ");
        if shared.len() * tree.levels.len() > 4 << 20 {
            return Err(Error::request("These params are too long for so many levels."));
        }
        let alone = |level: &Level| {
            let parts = [
                level.board.map(|it| format!("board: {}", it.0)),
                level.file.map(|it| format!("file: {}", it.0)),
                params(&level.params),
                level.large.then(|| "large: true".into()),
            ];
            let (format, parts) = (tree.format.0, joined(parts.into_iter().flatten(), ", "));
            let name = level.name.map(|it| it.text(source)).transpose()?.map(|it| it.value);
            Ok((
                name,
                format!("Scenario(format: {format}, rules: \"\", {shared}levels: [({parts})])"),
            ))
        };
        tree.levels.iter().map(alone).collect()
    }

    /// For each of its [levels](Self::levels), whether it is marked as a `fixture`.
    pub fn fixtures(&self) -> Result<Vec<bool>> {
        Ok(self.0.parse::<Tree>()?.levels.iter().map(|level| level.fixture).collect())
    }

    /// The text after `change`.
    pub fn amend(&self, change: &Change) -> Result<String> {
        let (source, text) = (&self.0, &*self.0.text);
        let (tree, places) = (source.parse::<Tree>()?, places(source)?);
        let level = |index: usize| {
            let found = tree.levels.get(index).zip(places.get(index).cloned());
            found.ok_or(Error::request(format!("There is no level {}.", index + 1)))
        };
        let edits = match change {
            Change::Redraw { index, board, notes } => {
                let (level, place) = level(*index)?;
                let old = level.board.ok_or(Error::request("This level has no `board`."))?;
                let old = range(source, old);
                let indent = indent_at(text, old.start);
                let before = Comments::of(&text[place.start..old.start]).code;
                let key = place.start + before.rfind("board").unwrap_or(0);
                let notes = notes.iter().map(|note| format!("// {note}\n{indent}"));
                vec![(key..key, notes.collect()), (old, quoted(board, indent, 0))]
            }
            Change::Rename { index, name } => match level(*index)? {
                (Level { name: Some(old), .. }, _) => {
                    vec![(range(source, *old), format!("{name:?}"))]
                }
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
        self.edited(edits)
    }

    /// The text after `edits`, if its levels can still be listed.
    pub(super) fn edited(&self, edits: Vec<Edit>) -> Result<String> {
        let changed = Self::new(&self.0.name, &edited(&self.0.text, edits));
        changed.levels()?;
        Ok(changed.0.text)
    }
}

impl Rules {
    /// The text of the rule file, with another `name` for the game.
    pub fn renamed(&self, name: &str) -> Result<String> {
        let source = &self.game().source;
        let old = source.parse::<syntax::rules::Rules>()?.name;
        Ok(edited(&source.text, vec![(range(source, old), format!("{name:?}"))]))
    }
}

/// Where each level is written.
pub(super) fn places(source: &Source) -> Result<Vec<Range<usize>>> {
    let Scenario::<Vec<Literal>> { levels } = source.parse()?;
    Ok(levels.into_iter().map(|level| range(source, level)).collect())
}

fn params(Entries(entries): &Entries<Literal>) -> Option<String> {
    let entries =
        joined(entries.iter().map(|(name, value)| format!("{}: {}", name.0, value.0)), ", ");
    (!entries.is_empty()).then(|| format!("params: {{{entries}}}"))
}

pub(super) fn too_many() -> Error {
    Error::request(format!("The playground holds at most {} levels.", grouped(MOST_LEVELS)))
}

/// A level's text, with the params of `like`.
pub(super) fn spell(name: Option<&str>, rows: &str, like: Option<&Level>) -> String {
    let indent = format!("{INDENT}    ");
    let parts = [
        name.map(|name| format!("name: {name:?}")),
        Some(format!("board: {}", quoted(rows, &indent, 0))),
        like.and_then(|level| params(&level.params)),
    ];
    let parts = parts.into_iter().flatten().map(|part| format!("{indent}{part},\n"));
    format!("(\n{}{INDENT})", String::from_iter(parts))
}

/// What stands between two levels.
pub(super) fn gap() -> String {
    format!(",\n{INDENT}")
}

/// The edit that puts `new` levels after the one at `index`, or else at the end.
pub(super) fn insertion(source: &Source, index: Option<usize>, new: &str) -> Result<Edit> {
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
        return Err(Error::request("A comment stands between this level and its comma."));
    }
    let end = after.strip_prefix(',').map_or(level.end, |rest| text.len() - rest.len());
    Ok(with_space_before(text, level.start..end))
}

/// The edit that names the level at `place`, which has no name yet.
pub(super) fn naming(text: &str, place: Range<usize>, name: &str) -> Edit {
    let at = place.start + Comments::of(&text[place]).code.find('(').unwrap_or(0) + 1;
    let space = &text[at..text.len() - text[at..].trim_start().len()];
    let after = if space.is_empty() { " " } else { "" };
    (at..at, format!("{space}name: {name:?},{after}"))
}

/// `field` with the spaces before it, and with its line if nothing else is on that.
pub(super) fn with_space_before(text: &str, field: Range<usize>) -> Range<usize> {
    let before = text[..field.start].trim_end_matches([' ', '\t']);
    let has_own_lines = text[field.end..].starts_with('\n') && before.ends_with('\n');
    before.len()..field.end + usize::from(has_own_lines)
}

/// The text of a new level with the params of `like`, a scenario of one level.
fn spell_like(tree: &Tree, like: Option<&str>, name: &str, rows: &str) -> Result<String> {
    let like = like.map(|text| ScenarioText::new("level", text).0);
    let like = like.as_ref().map(|it| it.parse::<Tree>()).transpose()?;
    if like.as_ref().is_some_and(|like| params(&like.params) != params(&tree.params)) {
        return Err(Error::request(
            "The scenario's params have changed since this level was made.",
        ));
    }
    let name = Some(name).filter(|it| !it.is_empty());
    Ok(spell(name, rows, like.as_ref().and_then(|it| it.levels.first())))
}
