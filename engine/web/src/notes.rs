//! The titles, comments and notes in a board's text, which a stroke must not wipe out.

use gridwright::inside::core_board;

use crate::failure::Result;
use crate::levels::{self, Tree};
use crate::paint::{is_same, read_in_place, text_of};
use crate::subject::{Drawing, Subject, read_rules};

/// The reader does not say what it skipped, so a note is a line, or the rest of one after its first
/// word, without which the board is the same.
pub fn notes(subject: &Subject) -> Result<Vec<String>> {
    let source = levels::source(&subject.level);
    let tree: Tree = source.parse()?;
    let Some(literal) = tree.levels.first().and_then(|level| level.board) else {
        return Ok(Vec::new());
    };
    let text = literal.text(&source)?.value;
    let (rules, board) = (read_rules(&subject.rules)?, Drawing::of(subject)?.board);
    let plain = text_of(&board).unwrap_or_default();
    let cells = |line: &str| String::from_iter(line.split_whitespace());
    let rows = Vec::from_iter(plain.lines().map(cells));
    let is_note = |part: &&str| {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        let without = [&text[..start], &text[start + part.len()..]].concat();
        part.contains(char::is_alphanumeric)
            && read_in_place(&subject.level, &rules, &without)
                .is_ok_and(|read| is_same(core_board(&read), &board))
    };
    let lines = text.split_inclusive('\n').filter(|line| !rows.contains(&cells(line)));
    let notes = lines.filter_map(|line| {
        let rest = line.trim().split_once(' ').map(|(_, rest)| rest);
        [line].into_iter().chain(rest).find(is_note)
    });
    Ok(notes.map(|note| note.trim().to_string()).collect())
}
