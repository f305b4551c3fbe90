//! Writes a state into the planes of an observation.

use gridwright_core::game::{Dir, Expr, Geometry, Stage, World};
use gridwright_core::reference::{Halt, constant};
use gridwright_core::wording::{grouped, printable};
use gridwright_solve::{Model, State, reference};

use super::Environment;
use super::observer::{Observer, Window};
use super::planes::{PatternPlane, Shows};
use crate::error::{Diagnostic, Error, ErrorKind, Result};
use crate::loading::board::Board;
use crate::playing::position::Position;
use crate::solving::graph::Graph;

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
    /// The board's stage, or an equal one that the processor has in its cache already.
    pub stage: &'a Stage,
    pub state: &'a dyn State,
    /// The same state, for formulas.
    pub world: &'a dyn Fn() -> World,
    /// During the setup: the index of the `Place` at hand, and the cells that are chosen for it.
    pub choosing: Option<(usize, &'a [u32])>,
    pub played: u32,
}

impl Environment {
    /// Writes the [observation](Episode::observe) of a position of the board that has this number.
    pub fn observe<T: Copy + Default + TryFrom<i64>>(
        &self,
        board: usize,
        position: &Position,
        out: &mut [T],
    ) -> Result<()> {
        let (board, Position { world, unfinished_setup, played, .. }) =
            (self.board(board)?, position);
        board.check_own(position)?;
        let choosing =
            unfinished_setup.as_ref().and_then(|it| Some((it.len() - 1, &it.last()?[..])));
        let observed = Observed {
            board,
            stage: board.stage(),
            state: world,
            world: &|| world.clone(),
            choosing,
            played: *played,
        };
        self.0.observer.write_one(&observed, out)
    }

    /// Writes the observations of some `states` of that board's graph, one after another. Each has the
    /// moves that are left after the shortest way to it.
    pub fn observe_graph<T: Copy + Default + TryFrom<i64>>(
        &self,
        board: usize,
        graph: &Graph,
        states: &[u32],
        out: &mut [T],
    ) -> Result<()> {
        self.board(board)?.check_stage(graph.stage(), "graph")?;
        if let Some(state) = states.iter().find(|it| !graph.inner.states().contains(it)) {
            let count = grouped(graph.state_count());
            return Err(Error::request(format!(
                "there is no state {state}: the numbers are below {count}"
            )));
        }
        let Some(model) = graph.model.as_deref() else { return Ok(()) };
        let keys = Vec::from_iter(states.iter().flat_map(|&it| graph.inner.key(it)).copied());
        let has_bound = self.board(board)?.move_bound(&self.0.options).is_some();
        let played = |index| if has_bound { graph.inner.depth(states[index]) } else { 0 };
        self.observe_keys(board, model, &keys, played, out)
    }

    /// `played` gives the moves before the key with an index.
    pub(super) fn observe_keys<T: Number>(
        &self,
        board: usize,
        model: &dyn Model,
        keys: &[u32],
        played: impl Fn(usize) -> u32,
        out: &mut [T],
    ) -> Result<()> {
        let (board, observer, each) =
            (self.board(board)?, &self.0.observer, keys.chunks(model.width()));
        let mut outs = observer.split(out, each.len())?.zip(each).enumerate();
        let mut written = Ok(());
        model.read(keys, &mut |state| {
            if let (Ok(()), Some((index, (out, key)))) = (&written, outs.next()) {
                let (stage, world, played) = (board.stage(), &|| model.world(key), played(index));
                let observed = Observed { board, stage, state, world, choosing: None, played };
                written = observer.write(&observed, out);
            }
        });
        written
    }
}

impl Observer {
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
            if let Shows::Pattern(pattern) = plane.shows {
                self.draw(pattern, observed.board, out)?;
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
            // A pattern covers no cell of the board.
            Shows::Pattern(_) => out.fill(zero),
        }
    }

    /// Writes a plane of a pattern, which lies as near to the top left as it fits.
    fn draw<T: Number>(&self, plane: PatternPlane, board: &Board, out: &mut [T]) -> Result<()> {
        let PatternPlane { pattern, kind, field, part } = plane;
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
            let value = field.map_or(Some(1), |index| {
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
