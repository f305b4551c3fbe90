//! Which planes an observation has.

use gridwright_core::game::{Bounds, Dir, Game, Kind, KindId, Role, Type};

use crate::loading::board::Board;
use crate::options::Options;

/// One plane of an [observation](crate::Episode::observe): a number for each cell.
#[derive(Clone, Debug)]
pub struct Plane {
    name: String,
    pub(super) shows: Shows,
    pub(super) range: (i64, i64),
}

impl Plane {
    /// A kind, `KIND.FIELD`, a counter, a param or an [extra](crate::View::extra) formula. A name that
    /// is not the rules' own has a `:` in it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The least and the most that it can hold. They take in 0 and 1.
    pub fn range(&self) -> (i64, i64) {
        self.range
    }

    /// One that holds its values on all of `boards`.
    pub(super) fn new((name, shows): Named, boards: &[Board], options: &Options) -> Self {
        let ranges = boards.iter().map(|board| shows.range(board, options));
        Self { name, shows, range: ranges.fold((0, 1), widen) }
    }
}

pub(super) fn widen(range: (i64, i64), other: (i64, i64)) -> (i64, i64) {
    (range.0.min(other.0), range.1.max(other.1))
}

pub(super) type Named = (String, Shows);

#[derive(Clone, Copy, Debug)]
pub(super) enum Shows {
    Kind(KindId),
    /// How far each cell of a rigid piece is from its first.
    Offset(KindId, Part),
    /// With its index among the fields of its kind.
    Field(KindId, usize, Part),
    Counter(usize, Part),
    /// A param, and which of its numbers.
    Param(usize, usize),
    /// How many entries a table has.
    Length(usize),
    Wall(Dir),
    /// The number of the `Place` at hand, and the cells that are chosen for it.
    Place,
    Chosen,
    MovesLeft,
    Inside,
    /// One of the view's formulas, and the range that it is clamped to.
    Formula(usize, Part, (i64, i64)),
    Pattern(PatternPlane),
}

/// Where a pattern has a kind, or the value there of one of the kind's fields.
#[derive(Clone, Copy, Debug)]
pub(super) struct PatternPlane {
    pub pattern: usize,
    pub kind: KindId,
    /// Its index among the fields of the kind.
    pub field: Option<usize>,
    pub part: Part,
}

/// A direction takes two planes: how far it goes down, and how far right.
#[derive(Clone, Copy, Debug)]
pub(super) enum Part {
    Whole,
    Along(Dir),
}

impl Part {
    /// Each part of a value of this type, with what it adds to a name.
    pub fn all(ty: Type) -> impl Iterator<Item = (&'static str, Self)> {
        const AXES: [(&str, Part); 2] =
            [(":row", Part::Along(Dir::DOWN)), (":col", Part::Along(Dir::RIGHT))];
        if ty == Type::Direction { &AXES[..] } else { &[("", Self::Whole)] }.iter().copied()
    }

    pub fn of(self, value: i64) -> i64 {
        let Self::Along(axis) = self else { return value };
        let Dir { rows, cols } = Dir::unpack(value);
        i64::from(rows * axis.rows + cols * axis.cols)
    }
}

/// The kinds that have planes, each with its name.
fn kinds(game: &Game) -> impl Iterator<Item = (String, KindId, &Kind)> {
    game.kinds.iter().enumerate().filter_map(|(index, kind)| match kind.role {
        Role::Arrival | Role::Wall(_) => None,
        Role::Level { height, .. } => Some((format!("{}:{}", kind.name, height + 1), index, kind)),
        Role::Plain | Role::Grids => Some((kind.name.clone(), index, kind)),
    })
}

/// Each part of each of a kind's fields: what it adds to the kind's name, and the field's index.
fn fields<'a>(game: &'a Game, kind: &'a Kind) -> impl Iterator<Item = (String, usize, Part)> {
    let fields = kind.fields.iter().map(|&field| &game.fields[field]).enumerate();
    fields.flat_map(|(index, field)| {
        Part::all(field.ty).map(move |(axis, part)| (format!(".{}{axis}", field.name), index, part))
    })
}

/// The planes that every view has. They follow from the rules alone, so that any two sets of boards
/// have the same.
pub(super) fn of_rules(board: &Board, has_params: bool, options: &Options) -> Vec<Named> {
    let game = board.game();
    let mut planes = Vec::from_iter(kinds(game).map(|(name, kind, _)| (name, Shows::Kind(kind))));
    let mut add = |name: String, shows| planes.push((name, shows));
    for (name, kind, declared) in kinds(game) {
        for (axis, part) in Part::all(Type::Direction).filter(|_| declared.rigid) {
            add(format!("{name}{axis}"), Shows::Offset(kind, part));
        }
        for (field, index, part) in fields(game, declared) {
            add(format!("{name}{field}"), Shows::Field(kind, index, part));
        }
    }
    for (index, counter) in game.counters.iter().enumerate() {
        for (axis, part) in Part::all(counter.ty) {
            add(format!("{}{axis}", counter.name), Shows::Counter(index, part));
        }
    }
    for (index, param) in game.params.iter().enumerate().filter(|it| has_params && !it.1.table) {
        add(param.name.clone(), Shows::Param(index, 0));
    }
    for (name, dir) in Dir::NAMES.into_iter().zip(Dir::FOUR).filter(|_| game.has_walls()) {
        add(format!("walls:{name}"), Shows::Wall(dir));
    }
    if game.has_setup_to_choose() {
        add("setup:place".into(), Shows::Place);
        add("setup:chosen".into(), Shows::Chosen);
    }
    if board.move_bound(options).is_some() {
        add("moves:left".into(), Shows::MovesLeft);
    }
    add("board:inside".into(), Shows::Inside);
    planes
}

/// The planes of the param that has this name, if one has. A table has one for each entry.
pub(super) fn of_param(boards: &[Board], name: &str) -> Option<Vec<Named>> {
    let params = &boards[0].game().params;
    let index = params.iter().position(|it| it.name == name)?;
    if !params[index].table {
        return Some(vec![(name.into(), Shows::Param(index, 0))]);
    }
    let longest = boards.iter().map(|board| board.stage().params[index].len()).max()?;
    let entries = (0..longest).map(|entry| (format!("{name}:{entry}"), Shows::Param(index, entry)));
    Some(entries.chain([(format!("{name}:length"), Shows::Length(index))]).collect())
}

/// The planes of the pattern that has this name, if one has: those of the kinds and their fields again.
pub(super) fn of_pattern(game: &Game, name: &str) -> Option<Vec<Named>> {
    let pattern = game.pattern_names.iter().position(|it| it == name)?;
    let mut planes = Vec::new();
    for (own, kind, declared) in kinds(game) {
        let shows = |field, part| Shows::Pattern(PatternPlane { pattern, kind, field, part });
        planes.push((format!("{name}:{own}"), shows(None, Part::Whole)));
        planes.extend(fields(game, declared).map(|(field, index, part)| {
            (format!("{name}:{own}{field}"), shows(Some(index), part))
        }));
    }
    Some(planes)
}

impl Shows {
    fn range(self, board: &Board, options: &Options) -> (i64, i64) {
        let (stage, (rows, cols)) = (board.stage(), board.size());
        let of = |Bounds { min, max, .. }| (min, max);
        let only = |value| (value, value);
        match self {
            Self::Offset(_, Part::Along(Dir::DOWN)) => (0, rows as i64 - 1),
            Self::Offset(..) => (1 - cols as i64, cols as i64 - 1),
            Self::Field(kind, index, _)
            | Self::Pattern(PatternPlane { kind, field: Some(index), .. }) => {
                of(stage.fields[stage.game.kinds[kind].fields[index]])
            }
            Self::Counter(counter, _) => of(stage.counters[counter]),
            Self::Param(param, entry) => only(stage.params[param].get(entry).map_or(0, |&it| it)),
            Self::Length(param) => only(stage.params[param].len() as i64),
            Self::Place => (0, stage.game.placed().count() as i64),
            Self::MovesLeft => (0, board.move_bound(options).unwrap_or(0).into()),
            Self::Formula(.., range) => range,
            Self::Kind(_) | Self::Wall(_) | Self::Chosen | Self::Inside | Self::Pattern(_) => {
                (0, 1)
            }
        }
    }

    /// What it stands for in a window that is turned a quarter clockwise: its up is the board's right.
    pub fn turned(self, game: &Game) -> Self {
        let turned = |part| match part {
            Part::Along(axis) => Part::Along(axis.rotated()),
            Part::Whole => part,
        };
        match self {
            Self::Offset(kind, part) => Self::Offset(kind, turned(part)),
            Self::Field(kind, index, part) => {
                let kind_of = &game.kinds[kind];
                let own = kind_of.own_fields().len();
                let bond = index.checked_sub(own).and_then(|bond| {
                    let dir = kind_of.bonds[bond].0.rotated();
                    kind_of.bonds.iter().position(|it| it.0 == dir)
                });
                Self::Field(kind, bond.map_or(index, |bond| own + bond), turned(part))
            }
            Self::Counter(counter, part) => Self::Counter(counter, turned(part)),
            Self::Formula(index, part, range) => Self::Formula(index, turned(part), range),
            Self::Wall(dir) => Self::Wall(dir.rotated()),
            other => other,
        }
    }

    /// Whether it is one axis of a direction that turns with a window.
    pub fn is_axis(self) -> bool {
        let (Self::Offset(_, part)
        | Self::Field(.., part)
        | Self::Counter(_, part)
        | Self::Formula(_, part, _)) = self
        else {
            return false;
        };
        matches!(part, Part::Along(_))
    }
}
