//! What an observation holds, and how a state is written into one.

use gridwright_core::game::{Bounds, Dir, FieldId, Kind, KindId, Role, Stage, Store, Type};
use gridwright_solve::Stepper;

use super::setup::Choosing;
use super::{MOST_NUMBERS, too_many};
use crate::error::{Error, Result};
use crate::loading::board::Board;
use crate::options::Options;

/// One plane of an [observation](crate::Episode::observe): a number for each cell.
#[derive(Clone, Debug)]
pub struct Plane {
    name: String,
    shows: Shows,
    range: (i64, i64),
}

impl Plane {
    /// A kind, `KIND.FIELD`, a counter or a param. A name that is not the rules' own has a `:` in it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The least and the most that it can hold. They take in 0 and 1.
    pub fn range(&self) -> (i64, i64) {
        self.range
    }
}

#[derive(Clone, Copy, Debug)]
enum Shows {
    Kind(KindId),
    /// How far each cell of a rigid piece is from its first.
    Offset(KindId, Part),
    /// With its index among the fields of its kind.
    Field(KindId, usize, FieldId, Part),
    Counter(usize, Part),
    Param(usize),
    Wall(Dir),
    /// The number of the `Place` at hand, and the cells that are chosen for it.
    Place,
    Chosen,
    MovesLeft,
    Inside,
}

/// A direction takes two planes.
#[derive(Clone, Copy, Debug)]
enum Part {
    Whole,
    Rows,
    Cols,
}

const AXES: [(&str, Part); 2] = [(":row", Part::Rows), (":col", Part::Cols)];

impl Part {
    fn all(store: &Store) -> &'static [(&'static str, Self)] {
        if store.ty == Type::Direction { &AXES } else { &[("", Self::Whole)] }
    }

    fn of(self, value: i64) -> i64 {
        match self {
            Self::Whole => value,
            Self::Rows => Dir::unpack(value).rows.into(),
            Self::Cols => Dir::unpack(value).cols.into(),
        }
    }
}

/// All that an observation is made from.
pub(super) struct Observed<'a> {
    pub stage: &'a Stage,
    pub state: &'a dyn Stepper,
    pub choosing: Option<&'a Choosing>,
    pub moves_left: Option<u32>,
}

pub(super) struct Planes {
    pub list: Vec<Plane>,
    pub size: (usize, usize),
    /// Of all planes together.
    range: (i64, i64),
}

fn widen(range: (i64, i64), other: (i64, i64)) -> (i64, i64) {
    (range.0.min(other.0), range.1.max(other.1))
}

impl Planes {
    pub fn new(boards: &[Board], size: (usize, usize), options: &Options) -> Result<Self> {
        let plane = |(name, shows): (String, Shows)| {
            let ranges = boards.iter().map(|board| shows.range(board, options));
            Plane { name, shows, range: ranges.fold((0, 1), widen) }
        };
        let list = Vec::from_iter(contents(&boards[0], options).into_iter().map(plane));
        if size.0.saturating_mul(size.1).saturating_mul(list.len()) > MOST_NUMBERS {
            return Err(too_many("numbers in an observation"));
        }
        Ok(Self { range: list.iter().map(Plane::range).fold((0, 1), widen), list, size })
    }

    pub fn write<T: Copy + Default + TryFrom<i64>>(
        &self,
        Observed { stage, state, choosing, moves_left }: Observed,
        out: &mut [T],
    ) -> Result<()> {
        let (geometry, (rows, cols), (low, high)) = (stage.geometry, self.size, self.range);
        let length = self.list.len() * rows * cols;
        if out.len() != length || T::try_from(low).is_err() || T::try_from(high).is_err() {
            let message = format!("an observation is {length} numbers from {low} to {high}");
            return Err(Error::request(message));
        }
        let number = |value: i64| T::try_from(value).unwrap_or_default();
        let (zero, one, cells) = (number(0), number(1), geometry.cells());
        for (plane, padded) in self.list.iter().zip(out.chunks_exact_mut(rows * cols)) {
            let out = &mut padded[..cells];
            match plane.shows {
                Shows::Kind(kind) => {
                    let (tags, own) = (state.layer(stage.game.kinds[kind].layer), kind as u8 + 1);
                    for (out, &tag) in out.iter_mut().zip(tags) {
                        *out = if tag == own { one } else { zero };
                    }
                }
                Shows::Offset(kind, part) => {
                    out.fill(zero);
                    state.visit(kind, &mut |it| {
                        out[it.cell] =
                            number(part.of(geometry.offset(it.first_cell, it.cell).pack()));
                    });
                }
                Shows::Field(kind, index, _, part) => {
                    out.fill(zero);
                    state.visit(kind, &mut |it| out[it.cell] = number(part.of(it.fields[index])));
                }
                Shows::Counter(counter, part) => {
                    out.fill(number(part.of(state.counters()[counter])))
                }
                Shows::Param(param) => out.fill(number(stage.params[param][0])),
                Shows::Wall(dir) => {
                    let kind =
                        stage.game.wall_kinds.zip(Dir::FOUR.iter().position(|&it| it == dir));
                    let changes =
                        kind.map(|(first, side)| state.layer(stage.game.kinds[first + side].layer));
                    for (cell, out) in out.iter_mut().enumerate() {
                        let is_changed = changes.is_some_and(|tags| tags[cell] != 0);
                        *out = number((stage.is_walled(cell, dir) != is_changed).into());
                    }
                }
                Shows::Place => out.fill(number(choosing.map_or(0, |it| it.done.len() as i64 + 1))),
                Shows::Chosen => {
                    out.fill(zero);
                    let chosen = choosing.iter().flat_map(|it| &it.chosen);
                    chosen.for_each(|&cell| out[cell as usize] = one);
                }
                Shows::MovesLeft => out.fill(number(moves_left.unwrap_or(0).into())),
                Shows::Inside => out.fill(one),
            }
            if cells < padded.len() {
                padded[geometry.rows * cols..].fill(zero);
                // From the last row back, so that none is overwritten before it has moved.
                for row in (0..geometry.rows).rev() {
                    padded.copy_within(row * geometry.cols..(row + 1) * geometry.cols, row * cols);
                    padded[row * cols + geometry.cols..(row + 1) * cols].fill(zero);
                }
            }
        }
        Ok(())
    }
}

/// They follow from the rules alone, so that any two sets of boards have the same.
fn contents(board: &Board, options: &Options) -> Vec<(String, Shows)> {
    let game = board.game();
    let kinds = || {
        game.kinds
            .iter()
            .enumerate()
            .filter(|(_, it)| !matches!(it.role, Role::Arrival | Role::Wall(_)))
    };
    let name_of = |kind: &Kind| match kind.role {
        Role::Level { height, .. } => format!("{}:{}", kind.name, height + 1),
        _ => kind.name.clone(),
    };
    let mut planes = Vec::from_iter(kinds().map(|(kind, it)| (name_of(it), Shows::Kind(kind))));
    let mut add = |name: String, shows| planes.push((name, shows));
    for (kind, declared) in kinds() {
        for (axis, part) in AXES.into_iter().filter(|_| declared.rigid) {
            add(format!("{}{axis}", declared.name), Shows::Offset(kind, part));
        }
        for (index, &field) in declared.fields.iter().enumerate() {
            for &(axis, part) in Part::all(&game.fields[field]) {
                let name = format!("{}.{}{axis}", name_of(declared), game.fields[field].name);
                add(name, Shows::Field(kind, index, field, part));
            }
        }
    }
    for (index, counter) in game.counters.iter().enumerate() {
        for &(axis, part) in Part::all(counter) {
            add(format!("{}{axis}", counter.name), Shows::Counter(index, part));
        }
    }
    for (index, param) in game.params.iter().enumerate().filter(|(_, param)| !param.table) {
        add(param.name.clone(), Shows::Param(index));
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

impl Shows {
    fn range(self, board: &Board, options: &Options) -> (i64, i64) {
        let (stage, (rows, cols)) = (board.stage(), board.size());
        let of = |Bounds { min, max, .. }| (min, max);
        match self {
            Self::Offset(_, Part::Rows) => (0, rows as i64 - 1),
            Self::Offset(..) => (1 - cols as i64, cols as i64 - 1),
            Self::Field(_, _, field, _) => of(stage.fields[field]),
            Self::Counter(counter, _) => of(stage.counters[counter]),
            Self::Param(param) => (stage.params[param][0], stage.params[param][0]),
            Self::Place => (0, stage.game.placed().count() as i64),
            Self::MovesLeft => (0, board.move_bound(options).unwrap_or(0).into()),
            Self::Kind(_) | Self::Wall(_) | Self::Chosen | Self::Inside => (0, 1),
        }
    }
}
