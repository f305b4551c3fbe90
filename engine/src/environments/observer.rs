//! Checks a view against the rules, and writes a state into its planes.

use gridwright_core::check::check_formula;
use gridwright_core::game::{Dir, Expr, Geometry, Stage, Tiling, Type, World};
use gridwright_core::reference::{Halt, constant};
use gridwright_core::wording::printable;
use gridwright_solve::{State, reference};
use itertools::Itertools;

use super::planes::{self, Part, Plane, Shows, widen};
use super::view::View;
use super::{MOST_NUMBERS, too_many};
use crate::error::{Diagnostic, Error, ErrorKind, Result};
use crate::loading::board::Board;
use crate::options::Options;

/// A type of number that planes can be written in.
pub(super) trait Number: Copy + Default + TryFrom<i64> {}

impl<T: Copy + Default + TryFrom<i64>> Number for T {}

/// For a value that the plane's range holds.
fn number<T: Number>(value: i64) -> T {
    T::try_from(value).unwrap_or_default()
}

/// All that an observation is made from.
pub(super) struct Observed<'a> {
    pub board: &'a Board,
    /// The board's stage, or a copy of it that is in the cache already.
    pub stage: &'a Stage,
    pub state: &'a dyn State,
    /// The same state, for formulas.
    pub world: &'a dyn Fn() -> World,
    /// During the setup: the index of the `Place` at hand, and the cells that are chosen for it.
    pub choosing: Option<(usize, &'a [u32])>,
    pub played: u32,
}

/// Its formulas are indices.
struct Window {
    around: usize,
    facing: Option<usize>,
    at: (usize, usize),
}

pub(super) struct Observer {
    pub planes: Vec<Plane>,
    /// The rows and the columns of a plane.
    pub size: (usize, usize),
    /// Of all planes together.
    range: (i64, i64),
    /// Each with its text.
    formulas: Vec<(String, Expr)>,
    window: Option<Window>,
    hidden: Option<usize>,
    options: Options,
}

impl Observer {
    pub fn new(
        boards: &[Board],
        size: (usize, usize),
        view: &View,
        options: &Options,
    ) -> Result<Self> {
        let (planes, formulas, window, hidden) = Default::default();
        let options = options.clone();
        let mut this = Self { planes, size, range: (0, 1), formulas, window, hidden, options };
        let mut named = planes::of_rules(&boards[0], !view.omits_params, &this.options);
        for (text, range) in &view.extra {
            named.extend(this.extra(boards, text, *range)?);
        }
        let mut names = foldhash::HashSet::default();
        if let Some((name, _)) = named.iter().find(|it| !names.insert(&it.0)) {
            return Err(Error::request(format!("`{}` has a plane already", printable(name))));
        }
        this.add_window(&boards[0], view)?;
        if let Some(text) = &view.hidden {
            this.hidden = Some(this.formula(&boards[0], "hidden", text, Some(Type::Flag))?);
        }
        if this.size.0.saturating_mul(this.size.1).saturating_mul(named.len()) > MOST_NUMBERS {
            return Err(too_many("numbers in an observation"));
        }
        this.planes = named.into_iter().map(|it| Plane::new(it, boards, &this.options)).collect();
        if view.facing.is_some() {
            // A turn swaps the two axes of a direction, and reverses one.
            for (down, right) in this.planes.iter_mut().filter(|it| it.shows.is_axis()).tuples() {
                let (low, high) = widen(down.range, right.range);
                down.range = widen((low, high), (-high, low.saturating_neg()));
                right.range = down.range;
            }
        }
        this.range = this.planes.iter().map(Plane::range).fold((0, 1), widen);
        Ok(this)
    }

    /// Checks a formula that the view has for `what`, and gives its index.
    fn formula(
        &mut self,
        board: &Board,
        what: &str,
        text: &str,
        ty: Option<Type>,
    ) -> Result<usize> {
        let expr = check_formula(&board.game().source, what, text)?;
        if let Some(ty) = ty.filter(|&ty| ty != expr.ty) {
            let (text, ty, own) = (printable(text), ty.name(), expr.ty.name());
            return Err(Error::request(format!("`{what}` must be {ty}, and `{text}` is {own}")));
        }
        self.formulas.push((text.into(), expr));
        Ok(self.formulas.len() - 1)
    }

    fn extra(
        &mut self,
        boards: &[Board],
        text: &str,
        range: Option<(i64, i64)>,
    ) -> Result<Vec<planes::Named>> {
        let named =
            planes::of_param(boards, text).or_else(|| planes::of_pattern(boards[0].game(), text));
        if let Some(named) = named {
            let why = format!("`{}` is no formula, so it takes no range", printable(text));
            return range.map_or(Ok(named), |_| Err(Error::request(why)));
        }
        let index = self.formula(&boards[0], "extra", text, None)?;
        let ty = self.formulas[index].1.ty;
        let range = range.unwrap_or(match ty {
            Type::Flag => (0, 1),
            Type::Direction => (-i64::from(i32::MAX), i32::MAX.into()),
            _ => (i64::MIN, i64::MAX),
        });
        if range.0 > range.1 {
            return Err(Error::request(format!("the range of `{}` is empty", printable(text))));
        }
        let plane = |(axis, part)| (format!("{text}{axis}"), Shows::Formula(index, part, range));
        Ok(Part::all(ty).map(plane).collect())
    }

    fn add_window(&mut self, board: &Board, view: &View) -> Result<()> {
        let Some((around, [size, at])) = &view.window else {
            let why = "`facing` turns a window, and there is none";
            return view.facing.as_ref().map_or(Ok(()), |_| Err(Error::request(why)));
        };
        if board.game().tiling != Tiling::Square {
            return Err(Error::request("a window needs square cells on one floor"));
        } else if at.0 >= size.0 || at.1 >= size.1 {
            let ((row, col), (rows, cols)) = (at, size);
            let why = format!("a window of {rows} by {cols} has no cell {row},{col}");
            return Err(Error::request(why));
        }
        let around = self.formula(board, "around", around, Some(Type::Flag))?;
        let facing = view.facing.as_ref();
        let facing = facing.map(|it| self.formula(board, "facing", it, Some(Type::Direction)));
        self.window = Some(Window { around, facing: facing.transpose()?, at: *at });
        self.size = *size;
        Ok(())
    }

    /// The memory for one observation, in the narrowest type that holds it.
    pub fn bytes(&self) -> usize {
        let span = self.range.1.abs_diff(self.range.0);
        self.planes.len()
            * self.size.0
            * self.size.1
            * (span.ilog2() as usize / 8 + 1).next_power_of_two()
    }

    /// Splits `out` into `count` observations.
    pub fn split<'a, T: Number>(
        &self,
        out: &'a mut [T],
        count: usize,
    ) -> Result<impl Iterator<Item = &'a mut [T]> + use<'a, T>> {
        let (length, (low, high)) = (self.planes.len() * self.size.0 * self.size.1, self.range);
        let holds = T::try_from(low).is_ok() && T::try_from(high).is_ok();
        if Some(out.len()) != length.checked_mul(count) || !holds {
            let message = format!("an observation is {length} numbers from {low} to {high}");
            return Err(Error::request(message));
        }
        Ok(out.chunks_exact_mut(length))
    }

    pub fn write_one<T: Number>(&self, observed: &Observed, out: &mut [T]) -> Result<()> {
        self.split(out, 1)?.try_for_each(|out| self.write(observed, out))
    }

    /// `out` is from [`split`](Self::split).
    pub fn write<T: Number>(&self, observed: &Observed, out: &mut [T]) -> Result<()> {
        let (stage, (rows, cols)) = (observed.stage, self.size);
        let (geometry, cells) = (stage.geometry, stage.geometry.cells());
        let grids = if self.formulas.is_empty() { Vec::new() } else { self.evaluate(observed)? };
        let hidden = self.hidden.map_or(&[][..], |it| &grids[it]);
        let window = self.window.as_ref().map(|it| self.place(it, geometry, &grids)).transpose()?;
        let mut whole = vec![T::default(); if window.is_some() { cells } else { 0 }];
        let fill = |shows, out: &mut [T]| {
            self.fill(shows, observed, &grids, out);
            out.iter_mut().zip(hidden).filter(|it| *it.1 != 0).for_each(|it| *it.0 = T::default());
        };
        for (plane, out) in self.planes.iter().zip(out.chunks_exact_mut(rows * cols)) {
            if let Shows::Drawn(..) = plane.shows {
                self.draw(plane.shows, observed.board, out)?;
            } else if let Some((turns, shown)) = &window {
                fill((0..*turns).fold(plane.shows, |it, _| it.turned(&stage.game)), &mut whole);
                for (out, cell) in out.iter_mut().zip(shown) {
                    *out = cell.map_or(T::default(), |cell| whole[cell]);
                }
            } else {
                fill(plane.shows, &mut out[..cells]);
                pad(out, geometry, cols);
            }
        }
        Ok(())
    }

    /// Each formula on every cell.
    fn evaluate(&self, Observed { stage, world, .. }: &Observed) -> Result<Vec<Vec<i64>>> {
        let watch = self.options.watch();
        let mut machine = reference::machine(stage, world(), &watch);
        let evaluate = |(text, expr): &(String, Expr)| {
            machine.values(expr).map_err(|halt| match halt {
                Halt::Fault(fault) => {
                    let message = format!("fault in `{}`: {}", printable(text), fault.message);
                    Error::new(ErrorKind::Fault, Diagnostic::new(message))
                }
                _ => Error::stopped("the observation", watch.reason()),
            })
        };
        self.formulas.iter().map(evaluate).collect()
    }

    /// How many quarters a window is turned clockwise, and the board's cell for each of its own.
    fn place(
        &self,
        window: &Window,
        geometry: Geometry,
        grids: &[Vec<i64>],
    ) -> Result<(usize, Vec<Option<usize>>)> {
        let ((rows, cols), (own_row, own_col)) = (self.size, window.at);
        let Some(origin) = grids[window.around].iter().position(|&it| it != 0) else {
            return Ok((0, vec![None; rows * cols]));
        };
        let turn = |dir, turns| (0..turns).fold(dir, |dir: Dir, _| dir.rotated());
        let facing = window.facing.map_or(Dir::STAY, |it| Dir::unpack(grids[it][origin]));
        let is_ahead = |&turns: &usize| [Dir::STAY, turn(Dir::FOUR[0], turns)].contains(&facing);
        let turns = (0..4).find(is_ahead).ok_or_else(|| {
            let message = format!("a window can face up, down, left or right, and not {facing}");
            Error::new(ErrorKind::Fault, Diagnostic::new(message))
        })?;
        let cell = |at: usize| {
            let offset =
                Dir::new((at / cols) as i32 - own_row as i32, (at % cols) as i32 - own_col as i32);
            geometry.step(origin, turn(offset, turns))
        };
        Ok((turns, (0..rows * cols).map(cell).collect()))
    }

    /// Writes a number for each cell of the board.
    #[inline]
    fn fill<T: Number>(&self, shows: Shows, it: &Observed, grids: &[Vec<i64>], out: &mut [T]) {
        let &Observed { stage, state, choosing, played, .. } = it;
        let (game, zero, one) = (&*stage.game, number(0), number(1));
        match shows {
            Shows::Kind(kind) => {
                let (tags, own) = (state.layer(game.kinds[kind].layer), kind as u8 + 1);
                for (out, &tag) in out.iter_mut().zip(tags) {
                    *out = if tag == own { one } else { zero };
                }
            }
            Shows::Offset(kind, part) => {
                out.fill(zero);
                state.visit(game, kind, &mut |it| {
                    let offset = stage.geometry.offset(it.first_cell, it.cell);
                    out[it.cell] = number(part.of(offset.pack()));
                });
            }
            Shows::Field(kind, index, part) => {
                out.fill(zero);
                state.visit(game, kind, &mut |it| out[it.cell] = number(part.of(it.fields[index])));
            }
            Shows::Counter(counter, part) => out.fill(number(part.of(state.counters()[counter]))),
            Shows::Param(param, entry) => {
                out.fill(stage.params[param].get(entry).map_or(zero, |&it| number(it)))
            }
            Shows::Length(param) => out.fill(number(stage.params[param].len() as i64)),
            Shows::Wall(dir) => {
                let kind = game.wall_kinds.zip(Dir::FOUR.iter().position(|&it| it == dir));
                let changes = kind.map(|(first, side)| state.layer(game.kinds[first + side].layer));
                for (cell, out) in out.iter_mut().enumerate() {
                    let is_changed = changes.is_some_and(|tags| tags[cell] != 0);
                    *out = number((stage.is_walled(cell, dir) != is_changed).into());
                }
            }
            Shows::Place => out.fill(number(choosing.map_or(0, |it| it.0 as i64 + 1))),
            Shows::Chosen => {
                out.fill(zero);
                choosing.iter().flat_map(|it| it.1).for_each(|&cell| out[cell as usize] = one);
            }
            Shows::MovesLeft => {
                let bound = self.options.max_moves.unwrap_or(stage.most_moves).unwrap_or(0);
                out.fill(number(bound.saturating_sub(played).into()))
            }
            Shows::Inside => out.fill(one),
            Shows::Formula(index, part, (low, high)) => {
                for (out, &value) in out.iter_mut().zip(&grids[index]) {
                    *out = number(part.of(value).clamp(low, high));
                }
            }
            Shows::Drawn(..) => unreachable!("a pattern is not on the board"),
        }
    }

    /// Writes a plane of a pattern, which lies as near to the top left as it fits.
    fn draw<T: Number>(&self, shows: Shows, board: &Board, out: &mut [T]) -> Result<()> {
        let Shows::Drawn(pattern, kind, index, part) = shows else { return Ok(()) };
        let (stage @ Stage { game, .. }, (rows, cols)) = (board.stage(), self.size);
        let own = board.inner.sheet.patterns.iter().find(|it| it.0 == pattern);
        let drawing = own.map_or(&game.patterns[pattern], |it| &it.1);
        let geometry = Geometry { rows, cols, wraps: [false; 2], ..stage.geometry };
        let cells_from = |first| drawing.iter().map(|it| geometry.step(first, it.0)).collect();
        let cells: Vec<_> = (0..out.len()).find_map(cells_from).ok_or_else(|| {
            let name = &game.pattern_names[pattern];
            board.error(ErrorKind::Request, format!("`{name}` does not fit in {rows} by {cols}"))
        })?;
        out.fill(T::default());
        for (cell, &(_, (entry, it))) in cells.into_iter().zip(drawing) {
            let things = &game.format.legend[usize::from(entry)].things;
            let Some(thing) = things.iter().find(|thing| thing.kind == kind) else { continue };
            let value = index.map_or(Some(1), |index| {
                constant(stage, thing.given(game.kinds[kind].fields[index])?, it).ok()
            });
            out[cell] = number(part.of(value.unwrap_or(0)));
        }
        Ok(())
    }
}

/// Spreads a board's cells, which are the first of `plane`, over rows of `cols` numbers.
#[inline]
fn pad<T: Number>(plane: &mut [T], geometry: Geometry, cols: usize) {
    if geometry.cells() == plane.len() {
        return;
    }
    plane[geometry.rows * cols..].fill(T::default());
    // From the last row back, so that none is overwritten before it has moved.
    for row in (0..geometry.rows).rev() {
        plane.copy_within(row * geometry.cols..(row + 1) * geometry.cols, row * cols);
        plane[row * cols + geometry.cols..(row + 1) * cols].fill(T::default());
    }
}
