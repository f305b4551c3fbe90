//! Mistakes and warnings, for the editor to mark.

use gridwright::{Board, Diagnostic, ErrorKind, Scenario};
use serde_json::{Value, json};

use crate::failure::{Failure, LEVELS, RULES, Reply, clipped};
use crate::subject::{Subject, read_rules, scenario};

const MOST_MARKS: usize = 100;

/// What is about another file goes on the first line, with its place.
fn marks<'a>(
    file: &str,
    severity: &str,
    mistakes: impl IntoIterator<Item = &'a Diagnostic>,
) -> Vec<Value> {
    let mark = |mistake: &Diagnostic| {
        let (line, column, width, message) = match mistake.location() {
            Some((own, line, column)) if own == file => {
                (line, column, mistake.width(), mistake.cause())
            }
            _ => (1, 1, 0, mistake.to_string()),
        };
        let message = clipped(&message);
        json!({"line": line, "column": column, "width": width, "message": message, "severity": severity})
    };
    mistakes.into_iter().take(MOST_MARKS).map(mark).collect()
}

pub fn rules(text: &str) -> Value {
    match read_rules(text) {
        Ok(rules) => json!({
            "game": {"name": clipped(rules.name()), "about": clipped(rules.about())},
            "marks": marks(RULES, "warning", rules.warnings()),
        }),
        Err(why) => json!({"game": null, "marks": marks(RULES, "error", why.diagnostics())}),
    }
}

pub fn levels(rules: &str, text: &str) -> Reply {
    let checked = Scenario::parse(LEVELS, text, read_rules(rules)?).and_then(|it| it.check());
    let boards = checked.unwrap_or_else(|why| vec![Err(why)]);
    let levels = scenario(text).levels().unwrap_or_default();
    let errors =
        boards.iter().enumerate().filter_map(|(index, it)| Some((index, it.as_ref().err()?)));
    let errors = errors.take(MOST_MARKS).flat_map(|(index, error)| {
        let mut marks = marks(LEVELS, "error", error.diagnostics());
        // A page knows better why a level is no board, or why its file cannot be read.
        if let (ErrorKind::Board | ErrorKind::Io, [mark], Some((_, level))) =
            (error.kind(), &mut marks[..], levels.get(index))
            && let Err(Failure(why)) =
                (Subject { rules: rules.into(), level: level.clone() }).board()
        {
            mark["message"] = clipped(&why).into();
        }
        marks
    });
    let warnings = boards.iter().flatten().flat_map(Board::warnings);
    Ok(errors.take(MOST_MARKS).chain(marks(LEVELS, "warning", warnings)).collect())
}
