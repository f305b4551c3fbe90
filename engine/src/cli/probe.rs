//! The values of `run --show`.

use gridwright::text::printable;
use gridwright::{Board, ErrorKind, FieldValue, Formula, Frame, Result};

use super::paint;

/// A formula to show beside the board.
pub(super) struct Probe {
    text: String,
    formula: Formula,
}

impl Probe {
    pub fn new(board: &Board, text: &str) -> Result<Self> {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        Ok(Self { formula: Formula::new(board, "--show", &text)?, text })
    }

    /// The formula above its grid, or one line with its single value.
    fn lines(&self, frame: &Frame) -> Vec<String> {
        let value = match self.formula.evaluate(frame.position, frame.options) {
            Ok(values) if self.formula.is_grid() => {
                let (_, cols) = frame.position.extent();
                let cells = Vec::from_iter(values.into_iter().map(brief));
                let cells =
                    paint::aligned(&Vec::from_iter(cells.iter().map(|it| &**it)), cols, true);
                return [printable(&self.text)]
                    .into_iter()
                    .chain(cells.chunks(cols).map(<[_]>::concat))
                    .collect();
            }
            Ok(values) => values[0].to_string(),
            Err(why) if why.kind() == ErrorKind::Fault => format!("(a fault: {why})"),
            Err(_) => "(stopped)".into(),
        };
        vec![printable(&format!("{} = {value}", self.text))]
    }
}

/// The columns of a frame: the board, each grid, and then the single values.
pub(super) fn beside(mut board: Vec<String>, probes: &[Probe], frame: &Frame) -> Vec<Vec<String>> {
    let (grids, singles): (Vec<_>, Vec<_>) = probes.iter().partition(|it| it.formula.is_grid());
    if !grids.is_empty() {
        board.insert(0, String::new());
    }
    let lines = |probe: &Probe| probe.lines(frame);
    let singles = singles.into_iter().flat_map(lines).collect();
    [board].into_iter().chain(grids.into_iter().map(lines)).chain([singles]).collect()
}

/// A value, as short as a grid needs it.
fn brief(value: FieldValue) -> String {
    match value {
        FieldValue::Flag(false) | FieldValue::Direction(0, 0) => ".".into(),
        FieldValue::Flag(true) => "#".into(),
        FieldValue::Direction(-1, 0) => "^".into(),
        FieldValue::Direction(1, 0) => "v".into(),
        FieldValue::Direction(0, -1) => "<".into(),
        FieldValue::Direction(0, 1) => ">".into(),
        FieldValue::Direction(rows, cols) => format!("{rows},{cols}"),
        number => number.to_string(),
    }
}
