//! Parses the rule of a `Rewrite`: a picture before, `->`, and a picture after.

use super::Text;
use super::formula::{Formula, parse_terms};
use crate::error::Diagnostic;
use crate::text::Source;

const MAX_CELLS: usize = 25;

pub struct Cell {
    /// Its row and its column in the picture.
    pub place: (i64, i64),
    /// The terms of each side. A `?` has none.
    pub before: Vec<Formula>,
    pub after: Vec<Formula>,
}

/// The cells in reading order.
pub fn parse(source: &Source, rule: &Text) -> Result<Vec<Cell>, Diagnostic> {
    let example = "as in `sand ; empty -> empty ; sand`, where `|` divides cells and `;` rows";
    let [before, after] = &split(rule, "->")[..] else {
        let message = "a rule is a picture before, `->`, and a picture after";
        return Err(source.diagnose(rule.span, message).help(example));
    };
    let [before, after] = [before, after].map(|side| {
        let rows = split(side, ";").into_iter().zip(0..);
        let cells = |(row, down)| split(&row, "|").into_iter().zip((0..).map(move |it| (down, it)));
        Vec::from_iter(rows.flat_map(cells))
    });
    if !before.iter().map(|it| it.1).eq(after.iter().map(|it| it.1)) {
        let message = "the two pictures differ in shape";
        return Err(source
            .diagnose(rule.span, message)
            .help("write `?` for a cell that stays as it is"));
    } else if before.len() > MAX_CELLS {
        return Err(source.diagnose(rule.span, format!("a picture has at most {MAX_CELLS} cells")));
    }
    let terms = |text: &Text| match text.value.trim() {
        "?" => Ok(Vec::new()),
        "" => Err(source
            .diagnose(text.span, "this cell is blank")
            .help("write `empty`, or `?` for anything")),
        _ => parse_terms(source, text),
    };
    let cell = |((before, place), (after, _))| {
        Ok(Cell { place, before: terms(&before)?, after: terms(&after)? })
    };
    before.into_iter().zip(after).map(cell).collect()
}

fn split(text: &Text, mark: &str) -> Vec<Text> {
    let part = |part: &str| {
        let start = part.as_ptr().addr() - text.value.as_ptr().addr();
        text.slice(start, start + part.len())
    };
    text.value.split(mark).map(part).collect()
}
