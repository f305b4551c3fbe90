//! The checked form of a rule file, and the values that every engine shares. Nothing here runs.

mod chance;
mod compose;
mod direction;
mod expr;
mod format;
mod geometry;
mod kind;
mod looks;
mod moves;
mod placement;
mod plane;
mod stage;
mod step;
mod world;

use std::ops::Range;

pub use chance::{Outcomes, Players, Roll, Rolled, Weighted};
pub use direction::Dir;
pub use expr::{Expr, Op, Reduce, Template, Traversal, Type, fill};
pub use format::{
    BadDrawing, Drawing, Entry, Format, Part, Pattern, RunLength, Sets, Solutions, Token, Validity,
    WALL_MARKS, Xml,
};
pub use geometry::{Geometry, Tiling};
pub use kind::{Kind, Role};
pub use looks::{Answer, Look, Rgb, Shape};
pub use moves::{Domain, Move, MoveSpace, Pick};
pub use placement::{Count, Offer, Placed, Placement};
pub use plane::{Area, Overflow, Plane};
use serde::Deserialize;
use smallvec::SmallVec;
pub use stage::Stage;
pub use step::{
    Does, Motion, Preference, Rounds, Selection, Stacking, Step, StepName, Targeting, Thing, Writes,
};
pub use world::{Entity, State, World};

use crate::error::Diagnostic;
use crate::text::{Source, Span};
use crate::wording::joined;

pub type KindId = usize;
pub type FieldId = usize;
pub type VarId = usize;

/// The most cells on a board, padding included.
pub const MAX_CELLS: usize = 1 << 24;
/// The most rounds of one `Repeat` or `Slide`.
pub const MAX_ROUNDS: u32 = 1 << 24;
/// The distance where there is no way.
pub const FAR: i64 = 1_000_000_000;
/// The most that one move, or the setup, can cost.
pub const MAX_COST: i64 = u32::MAX as i64;
/// The variable `it` of the legend.
pub const IT: VarId = 0;

/// A rule file with every name resolved and every type checked.
#[derive(Clone, Debug)]
pub struct Game {
    pub source: Source,
    pub name: String,
    pub about: String,
    pub params: Vec<Param>,
    pub counters: Vec<Store>,
    pub lists: Vec<List>,
    pub kinds: Vec<Kind>,
    /// The fields of all kinds.
    pub fields: Vec<Store>,
    pub layers: usize,
    /// The names of all variables.
    pub vars: Vec<String>,
    /// At the top and the bottom, and at the sides.
    pub edges: [Edge; 2],
    pub tiling: Tiling,
    /// How many floors a board has, where the tiling has them.
    pub floors: Option<Expr>,
    /// If steps set walls: the first of four kinds, one for each side. One of them stands on a
    /// cell if that side is not as the board drew it.
    pub wall_kinds: Option<KindId>,
    pub format: Format,
    /// The patterns as the rules draw them. One that every board must draw itself is empty.
    pub patterns: Vec<Drawing>,
    pub pattern_names: Vec<String>,
    /// Names the values that follow from a state.
    pub derive: Vec<Step>,
    pub setup: Vec<Step>,
    /// A simulation has one action, with no name, choices or steps.
    pub actions: Vec<Action>,
    pub turn: Vec<Step>,
    pub goal: Goal,
    /// An action or the turn reads a name from `derive`.
    pub moves_read_derived: bool,
    /// Some step is a `Pay`.
    pub has_costs: bool,
    /// Some step rolls.
    pub has_chance: bool,
    pub players: Option<Players>,
    pub warnings: Vec<Warning>,
    pub answer: Option<Answer>,
    pub looks: Vec<Look>,
    /// What a player is shown in place of the counters.
    pub caption: Option<Template>,
}

/// What the rules have to say of a state in which a flag holds.
#[derive(Clone, Debug)]
pub struct Warning {
    pub when: Expr,
    pub message: String,
}

impl Game {
    pub fn is_simulation(&self) -> bool {
        self.actions[0].name.is_empty()
    }

    /// Whether a roll or an opponent has a say, so that best play is no fixed list of moves.
    pub fn needs_policy(&self) -> bool {
        self.has_chance || self.players.is_some()
    }

    /// The index of the player who is to move, given the counters. A lone player's is 0.
    pub fn mover(&self, counters: &[i64]) -> usize {
        self.players.as_ref().map_or(0, |players| counters[players.mover] as usize - 1)
    }

    /// What messages call a move.
    pub fn unit(&self) -> &'static str {
        if self.is_simulation() { "turn" } else { "move" }
    }

    /// One of its warnings, which `place` makes a diagnostic of.
    pub fn warning(&self, index: usize, place: impl FnOnce(&str) -> Diagnostic) -> Diagnostic {
        let Warning { when, message } = &self.warnings[index];
        let line = self.source.line(when.span);
        place(message).help(format!("the rules say so at {}:{line}", self.source.name)).warning()
    }

    pub fn has_setup_to_choose(&self) -> bool {
        self.placed().next().is_some()
    }

    /// The kinds that the rules name, without those that the checker adds.
    pub fn declared_kinds(&self) -> impl Iterator<Item = KindId> {
        let is_declared = |kind: &KindId| {
            matches!(self.kinds[*kind].role, Role::Plain | Role::Level { height: 0, .. })
        };
        (0..self.kinds.len()).filter(is_declared)
    }

    /// The kinds of all levels of a pile, from the bottom; or else just `kind`.
    pub fn levels(&self, kind: KindId) -> Range<KindId> {
        self.kinds[kind].levels(kind)
    }

    /// Whether a board can have walls between its cells.
    pub fn has_walls(&self) -> bool {
        self.format.walls || self.wall_kinds.is_some()
    }

    /// The name and the value of each counter, with a list as one.
    pub fn spell_counters(&self, values: &[i64]) -> Vec<(&str, String)> {
        let spell = |counter: usize| match self.counters[counter] {
            Store { ty: Type::Direction, .. } => self.tiling.spell(Dir::unpack(values[counter])),
            Store { ty: Type::Number, ref names, .. } if names.is_empty() => {
                values[counter].to_string()
            }
            ref store => store.spell(values[counter]),
        };
        let entry = |counter| match self.list_of(counter) {
            None => Some((&*self.counters[counter].name, spell(counter))),
            Some(list) if list.length == counter => {
                let entries = list.entries().take(values[counter] as usize).map(spell);
                Some((&*list.name, format!("[{}]", joined(entries, ", "))))
            }
            Some(_) => None,
        };
        (0..self.counters.len()).filter_map(entry).collect()
    }

    /// The list that a counter is a part of.
    pub fn list_of(&self, counter: usize) -> Option<&List> {
        self.lists.iter().find(|list| (list.length..=list.length + list.size).contains(&counter))
    }

    pub fn rigid_kinds(&self) -> Vec<KindId> {
        (0..self.kinds.len()).filter(|&kind| self.kinds[kind].rigid).collect()
    }

    /// The kinds on the layer of `kind`, which is one of them.
    pub fn kinds_beside(&self, kind: KindId) -> Vec<KindId> {
        (0..self.kinds.len()).filter(|&it| self.kinds[it].layer == self.kinds[kind].layer).collect()
    }

    /// Each `Place` of the setup.
    pub fn placed(&self) -> impl Iterator<Item = &Placement> {
        self.setup.iter().filter_map(|step| match &step.does {
            Does::Place(placement) => Some(&**placement),
            _ => None,
        })
    }

    /// Whether all that there is to do is to place things so that the game is won.
    pub fn is_placement_puzzle(&self) -> bool {
        let has_value = self.has_costs || self.has_chance || self.goal.score.is_some();
        self.has_setup_to_choose()
            && self.is_simulation()
            && self.turn.is_empty()
            && self.goal.win.is_some()
            && !has_value
    }

    /// Calls `visit` on every step, nested ones included.
    pub fn visit_steps<'a>(&'a self, visit: &mut impl FnMut(&'a Step)) {
        let actions = self.actions.iter().flat_map(|action| &action.steps);
        let steps = self.derive.iter().chain(&self.setup).chain(actions).chain(&self.turn);
        steps.for_each(|step| step.visit(visit));
    }
}

/// A param's value: one number, or the entries of a table.
pub type Numbers = SmallVec<[i64; 1]>;

#[derive(Clone, Debug)]
pub struct Param {
    pub name: String,
    pub default: Numbers,
    pub table: bool,
}

/// A counter or a field. Its formulas are constant for a board.
#[derive(Clone, Debug)]
pub struct Store {
    pub name: String,
    pub ty: Type,
    pub min: Expr,
    pub max: Expr,
    pub start: Expr,
    /// The names of its values, from 1.
    pub names: Vec<String>,
}

impl Store {
    pub fn spell(&self, value: i64) -> String {
        let name = self.names.get(value.wrapping_sub(1) as usize);
        name.cloned().unwrap_or_else(|| self.ty.spell(value))
    }
}

/// A list or a set. Its length is one counter, and its entries are the next `size`. An entry that
/// is not in use has its blank value, so that equal lists are equal states.
#[derive(Clone, Debug, PartialEq)]
pub struct List {
    pub name: String,
    pub length: usize,
    pub size: usize,
    pub blank: Expr,
    /// Its entries rise, and none is there twice.
    pub is_set: bool,
}

impl List {
    pub fn entries(&self) -> Range<usize> {
        self.length + 1..self.length + 1 + self.size
    }
}

/// A [`Store`]'s values for one board. For a direction they bound the rows and the columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: i64,
    pub max: i64,
    pub start: i64,
}

impl Bounds {
    pub fn hold(self, ty: Type, value: i64) -> bool {
        let within = |value: i64| (self.min..=self.max).contains(&value);
        match (ty, Dir::unpack(value)) {
            (Type::Direction, dir) => within(dir.rows.into()) && within(dir.cols.into()),
            _ => within(value),
        }
    }
}

/// What happens at the edge of the board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum Edge {
    #[default]
    Block,
    Drop,
    Wrap,
    /// There is none: see [`Plane`].
    Grow,
}

#[derive(Clone, Debug, Default)]
pub struct Action {
    pub name: String,
    pub choices: Vec<Choice>,
    pub steps: Vec<Step>,
    /// If this holds before a move, its letter is a capital.
    pub capital: Option<Expr>,
    /// The index of the only player who has it. One of its steps refuses the other.
    pub player: Option<usize>,
}

impl Action {
    /// Whether its one choice is a direction, so that a letter can stand for a move.
    pub fn is_steered(&self) -> bool {
        matches!(self.choices[..], [Choice { over: Over::Directions, .. }])
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    pub var: VarId,
    pub over: Over,
}

/// What one choice of an action ranges over.
#[derive(Clone, Debug, PartialEq)]
pub enum Over {
    Directions,
    Cells,
    Pieces(Vec<KindId>),
    Range(Expr, Expr),
    Walks(Expr),
    /// An index into these names. The checker has written their values into the formulas.
    Among(Vec<String>),
}

#[derive(Clone, Debug, Default)]
pub struct Goal {
    pub win: Option<Expr>,
    pub lose: Option<Expr>,
    pub draw: Option<Expr>,
    pub stuck: Option<Stuck>,
    pub score: Option<Preference>,
    pub estimate: Option<Expr>,
    pub guide: Option<Expr>,
    pub moves: Option<Expr>,
}

/// What becomes of a player who has no move, unless that is a draw.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub enum Stuck {
    Loses,
    Wins,
}

impl Stuck {
    /// The first player's status, if the one with this index is stuck.
    pub fn status(self, mover: usize) -> Status {
        if (mover == 0) == (self == Self::Loses) { Status::Lost } else { Status::Won }
    }
}

/// Where a game stands. With two players, it is won or lost by the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[non_exhaustive]
pub enum Status {
    /// It goes on.
    #[default]
    Playing,
    /// The goal's `win` holds, and its `lose` does not.
    Won,
    /// The goal's `lose` holds.
    Lost,
    /// The goal's `draw` holds, and neither of the others does.
    Drawn,
}

impl std::fmt::Display for Status {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(["playing", "won", "lost", "drawn"][*self as usize])
    }
}

/// A failure of the rules at run time.
#[derive(Clone, Debug)]
pub struct Fault {
    pub span: Span,
    pub message: String,
    /// The step that was running.
    pub step: Option<StepName>,
}
