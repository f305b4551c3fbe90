//! How a game is shown. None of it changes what happens.

use serde::Deserialize;

use super::{Expr, Selection, Template, VarId};

pub type Rgb = [u8; 3];

/// How views draw a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
pub enum Shape {
    /// The whole cell.
    Tile,
    Square,
    Circle,
    Ring,
    Diamond,
    Triangle,
    Dot,
}

/// How some entities are drawn or, without `who`, a mark on some cells.
#[derive(Clone, Debug)]
pub struct Look {
    /// For a mark, it has no kinds.
    pub who: Selection,
    /// The one that `by` picks, from 1; for a sprite, those of its digits.
    pub colors: Vec<Rgb>,
    pub by: Option<Expr>,
    pub shape: Option<Shape>,
    pub glyph: Option<Template>,
    pub sprite: Vec<String>,
    pub hidden: bool,
    /// A mark that colours the floor of its cells.
    pub tint: bool,
}

/// What a judge is told of a board.
#[derive(Clone, Debug)]
pub struct Answer {
    pub say: Option<Template>,
    pub otherwise: Option<Template>,
    /// `level`, `moves`, `cost` and `score`.
    pub vars: [VarId; 4],
}
