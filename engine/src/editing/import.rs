//! Writes the boards of a board file into a scenario.

use std::ops::Range;

use gridwright_core::check::param_value;
use gridwright_core::syntax::Literal;
use gridwright_core::text::{Source, Span};

use super::edits::{Edit, range};
use super::scenario_text::{
    Level, MOST_LEVELS, ScenarioText, Tree, gap, insertion, naming, places, spell, too_many,
    with_space_before,
};
use crate::error::{Diagnostic, Error, Result};
use crate::loading::board::Board;
use crate::loading::rules::Rules;
use crate::scenarios::ron_text::{Comments, indent_at, quoted};

/// The result of [`ScenarioText::import`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Import {
    /// The scenario's new text.
    pub text: String,
    /// The cause of each bad board.
    pub left_out: Vec<Error>,
    /// The warnings of the good boards.
    pub warnings: Vec<Diagnostic>,
}

impl ScenarioText {
    /// Writes the boards in the `bytes` of a `file` into the levels that name it, in whatever folder.
    /// If none does, its good boards go at the end and its bad ones are left out.
    pub fn import(&self, rules: &Rules, file: &str, bytes: &[u8]) -> Result<Import> {
        let (source, mut import) = (&self.0, Import::default());
        let mut edits = inline_boards(rules, source, (file, bytes), &mut import)?;
        if edits.is_empty() {
            let mut good = Vec::new();
            for board in read_boards(rules, source, &source.parse()?, None, (file, bytes))? {
                match Written::of(board, &mut import) {
                    Ok(Written { title, rows }) => good.push(spell(title.as_deref(), &rows, None)),
                    Err(why) => import.left_out.push(why),
                }
            }
            if let Some(why) = import.left_out.pop_if(|_| good.is_empty()) {
                return Err(why);
            }
            edits.push(insertion(source, None, &good.join(&gap()))?);
        }
        Ok(Import { text: self.edited(edits)?, ..import })
    }
}

/// A board of a file, ready for a scenario.
struct Written {
    title: Option<String>,
    rows: String,
}

impl Written {
    fn of(board: Result<Board>, import: &mut Import) -> Result<Self> {
        let board = board?;
        let rows =
            board.text_in_scenario().map_err(|it| it.or_place_of(&board.inner.diagnose("")))?;
        import.warnings.extend_from_slice(board.warnings());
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
    (file, bytes): (&str, &[u8]),
) -> Result<Vec<Result<Board>>> {
    let mut own = rules.clone();
    for &(name, value) in tree.params.0.iter().chain(level.iter().flat_map(|it| &it.params.0)) {
        let (value, _) = param_value(source, value)?;
        own.inner.assign(&name.text(source)?.value, &value, false)?;
    }
    let mut boards = own.boards(file, bytes);
    if let Some(number) = level.and_then(|it| it.level) {
        let board = number.checked_sub(1).and_then(|index| boards.nth(index));
        return Ok(vec![board.ok_or(Error::request(format!("{file} has no level {number}.")))?]);
    }
    let boards = Vec::from_iter(boards.take(MOST_LEVELS + 1));
    match boards.len() {
        0 => Err(Error::request(format!("{file} has no board."))),
        1..=MOST_LEVELS => Ok(boards),
        _ => Err(too_many()),
    }
}

/// The edits that write the boards of `file` into the levels that name it.
fn inline_boards(
    rules: &Rules,
    source: &Source,
    file @ (file_name, _): (&str, &[u8]),
    import: &mut Import,
) -> Result<Vec<Edit>> {
    let tree: Tree = source.parse()?;
    let mut edits = Vec::new();
    let mut first_path = None;
    for (level, place) in tree.levels.iter().zip(places(source)?) {
        let Some(literal) = level.file else { continue };
        let path = literal.text(source)?.value;
        if path.rsplit(['/', '\\']).next() != Some(file_name) {
            continue;
        }
        let first = first_path.get_or_insert_with(|| path.clone());
        if first.trim_start_matches("./") != path.trim_start_matches("./") {
            return Err(Error::request(format!(
                "{file_name} could be {first} or {path}. Rename one of them."
            )));
        }
        let boards = read_boards(rules, source, &tree, Some(level), file)?;
        if boards.len() > 1 && level.expect.is_some() {
            let advice = "Choose it with `level: 1`";
            return Err(Error::request(format!(
                "{path} has several boards, but `expect` is for one. {advice}."
            )));
        }
        let name = level.name.map(|it| it.text(source)).transpose()?.map(|it| it.value);
        for (index, board) in boards.into_iter().enumerate() {
            let Written { title, rows } = Written::of(board, import)?;
            if index == 0 {
                let title = title.filter(|_| name.is_none());
                edits.extend(title.map(|it| naming(&source.text, place.clone(), &it)));
                edits.extend(inlining(source, place.clone(), literal, &rows));
            } else {
                let new = spell(name.as_deref().or(title.as_deref()), &rows, Some(level));
                edits.push((place.end..place.end, gap() + &new));
            }
        }
    }
    Ok(edits)
}

/// The edits that give the level at `place` these `rows` for its `file`, and keep its comments.
fn inlining(source: &Source, place: Range<usize>, file: Literal, rows: &str) -> Vec<Edit> {
    let text = &source.text;
    let comments = Comments::of(&text[place.clone()]);
    let masked = &comments.code;
    let file = range(source, file);
    let key = place.start + masked[..file.start - place.start].rfind("file").unwrap_or(0);
    let board = quoted(rows, indent_at(text, file.start), 0);
    let mut edits = vec![(key..key + "file".len(), "board".into()), (file, board)];
    if let Some(start) = masked.find("level") {
        let length = masked[start..].find(',').map_or(masked.len() - 1 - start, |comma| comma + 1);
        let field = place.start + start..place.start + start + length;
        let indent = indent_at(text, field.start);
        let span = Span { start, end: start + length };
        let kept = comments.within(span).iter().map(|it| &text[place.start..][it.start..it.end]);
        let kept = kept.map(|it| format!("{it}\n{indent}"));
        let kept = String::from_iter(kept);
        let removed = if kept.is_empty() { with_space_before(text, field) } else { field };
        edits.push((removed, kept));
    }
    edits
}
