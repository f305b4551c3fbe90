//! Choices that the player does not make: rolls, and the moves of an opponent.

use super::{Dir, Expr, Stage, Type, VarId};

/// A `Roll`, or the throw of the coins of one `chance`. An engine may put its own formulas in.
#[derive(Clone, Debug, PartialEq)]
pub struct Roll<F = Expr> {
    /// Its place among the rolls of the rules, which keeps their random numbers apart.
    pub site: u32,
    pub var: VarId,
    pub among: Outcomes<F>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcomes<F = Expr> {
    Values(Type, Vec<Weighted<F>>),
    /// The cells of `at`. The variable becomes the grid of one, or of none if they weigh nothing.
    Cells {
        at: F,
        weight: F,
    },
    /// The variable names this throw, and [`Op::Chance`](super::Op::Chance) reads its coins.
    Coins,
}

/// A value or, with `last`, each number up to that.
#[derive(Clone, Debug, PartialEq)]
pub struct Weighted<F = Expr> {
    pub first: F,
    pub last: Option<F>,
    pub weight: F,
}

impl<F> Outcomes<F> {
    pub fn formulas(&self) -> Vec<&F> {
        match self {
            Self::Values(_, all) => all
                .iter()
                .flat_map(|it| [&it.first, &it.weight].into_iter().chain(&it.last))
                .collect(),
            Self::Cells { at, weight } => vec![at, weight],
            Self::Coins => Vec::new(),
        }
    }

    /// An outcome as a list of moves has it, in one word.
    pub fn spell(&self, stage: &Stage, value: i64) -> String {
        match *self {
            Self::Values(Type::Direction, _) => {
                stage.game.tiling.spell(Dir::unpack(value)).replace(" and ", " ").replace(' ', "_")
            }
            Self::Values(ty, _) => ty.spell(value),
            Self::Cells { .. } | Self::Coins => stage.geometry.spell(value as usize),
        }
    }
}

/// The name of a `Roll`, and its outcome as it is spelt.
pub type Rolled = (String, String);

#[derive(Clone, Debug, PartialEq)]
pub struct Players {
    pub names: [String; 2],
    /// The counter that says who is to move: 1 or 2.
    pub mover: usize,
}
