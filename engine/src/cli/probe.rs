//! The values of `run --show`.

use super::paint::{self, Line};
use crate::{Position, Result};
use gridwright_core::game::{Dir, Expr, FAR, Game, Type};
use gridwright_core::reference::Halt;
use gridwright_search::Watch;

/// A formula to show beside the board.
pub(crate) struct Probe {
    text: String,
    expr: Expr,
}

impl Probe {
    pub fn new(game: &Game, text: &str) -> Result<Self> {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        Ok(Self {
            expr: gridwright_core::check::check_formula(&game.source, "--show", &text)?,
            text,
        })
    }

    /// The formula above its grid, or one line with its single value.
    fn lines(&self, position: &Position, watch: &Watch) -> Vec<Line> {
        let mut machine = position.machine(watch);
        let Self { text, expr } = self;
        let single = |value: &str| vec![Line::plain(&format!("{text} = {value}"))];
        let lines = match expr.grid {
            true => machine.values(expr).map(|values| {
                let cells = values.iter().map(|&it| (brief(expr.ty, it), Default::default()));
                let cols = position.stage.geometry.cols;
                let rows = paint::rows(&cells.collect::<Vec<_>>(), cols);
                [vec![Line::plain(text)], rows].concat()
            }),
            false => machine.value(expr).map(|value| single(&expr.ty.spell(value))),
        };
        lines.unwrap_or_else(|halt| match halt {
            Halt::Fault(fault) => single(&format!("(a fault: {})", fault.message)),
            _ => single("(stopped)"),
        })
    }
}

/// The columns of a frame: the board, each grid, and then the single values.
pub(crate) fn beside(
    mut board: Vec<Line>,
    probes: &[Probe],
    position: &Position,
    watch: &Watch,
) -> Vec<Vec<Line>> {
    let (grids, singles): (Vec<_>, Vec<_>) = probes.iter().partition(|probe| probe.expr.grid);
    if !grids.is_empty() {
        board.insert(0, Line::default());
    }
    let lines = |probe: &Probe| probe.lines(position, watch);
    let singles = singles.into_iter().flat_map(lines).collect();
    [board].into_iter().chain(grids.into_iter().map(lines)).chain([singles]).collect()
}

/// A value, as short as a grid needs it.
fn brief(ty: Type, value: i64) -> String {
    let dir = Dir::unpack(value);
    match (ty, Dir::FOUR.iter().position(|&it| it == dir)) {
        (Type::Number, _) if value == FAR => "far".into(),
        (Type::Number, _) => value.to_string(),
        _ if value == 0 => ".".into(),
        (Type::Flag, _) => "#".into(),
        (Type::Direction, Some(index)) => "^v<>"[index..=index].into(),
        (Type::Direction, None) => format!("{},{}", dir.rows, dir.cols),
    }
}
