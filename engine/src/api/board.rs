//! From a board's text to a valid start.

use std::collections::HashMap;
use std::io::Read;
use std::sync::Arc;

use super::Rules;
use crate::error::{Diagnostic, Error, ErrorKind, Result, grouped};
use crate::game::{
    Bounds, Dir, Domain, Edge, Entity, Expr, Geometry, MAX_CELLS, MoveSpace, Over, Stage, Store,
    World,
};
use crate::native::Native;
use crate::reference::{Halt, Machine, constant};
use crate::search::Watch;
use crate::syntax::board::{Origin, Reader, Sheet, too_large};

/// A valid start for a game, with the values of its params.
#[derive(Clone, Debug)]
pub struct Board {
    pub(crate) stage: Stage,
    pub(crate) sheet: Sheet,
    pub(crate) native: Option<Native>,
    pub(crate) title: Option<String>,
    file: Arc<str>,
    line: usize,
    /// The state to start from, in place of the sheet's.
    resumed: Option<World>,
}

/// The boards of a file. A bad one is an error, and those after it follow where their start is plain.
pub struct Boards<'a> {
    rules: Rules,
    file: Arc<str>,
    reader: Reader<'a>,
}

/// A reason to refuse a board, and the cell that it is about.
struct Refusal(Diagnostic, Option<usize>);

fn refuse<T>(message: String, cell: Option<usize>) -> Result<T, Refusal> {
    Err(Refusal(Diagnostic::new(message), cell))
}

impl Iterator for Boards<'_> {
    type Item = Result<Board>;

    fn next(&mut self) -> Option<Result<Board>> {
        Some(self.reader.read()?.and_then(|mut sheet| {
            let otherwise = sheet.otherwise.take();
            self.admit(sheet).or_else(|why| otherwise.map_or(Err(why), |it| self.admit(*it)))
        }))
    }
}

impl<'a> Boards<'a> {
    pub(crate) fn new(rules: Rules, origin: Origin, input: impl Read + Send + 'a) -> Self {
        Self {
            file: origin.file.clone(),
            reader: Reader::new(rules.game.clone(), origin, input),
            rules,
        }
    }

    /// The board of a text that must hold just one.
    pub(crate) fn only(mut self) -> Result<Board> {
        let board = self.next().unwrap_or_else(|| Err(Error::request("there is no board")))?;
        let second = Diagnostic::new("a second board starts here, where there should be one");
        self.next()
            .map_or(Ok(board), |_| Err(self.reader.locate(second, None).fail(ErrorKind::Board)))
    }

    fn admit(&self, sheet: Sheet) -> Result<Board> {
        let Rules { game, native, params, .. } = &self.rules;
        let geometry =
            Geometry { rows: sheet.rows, cols: sheet.cols, wraps: game.edge == Edge::Wrap };
        let mut values: Vec<_> = params.iter().map(|(value, _)| value.clone()).collect();
        for &(param, value) in sheet.params.iter().filter(|(param, _)| !params[*param].1) {
            values[param][0] = value;
        }
        let stage = Stage {
            game: game.clone(),
            geometry,
            params: values,
            counters: Vec::new(),
            fields: Vec::new(),
        };
        let (title, file, line) =
            (self.reader.title().map(String::from), self.file.clone(), self.reader.line());
        let mut board = Board { stage, sheet, native: *native, title, file, line, resumed: None };
        let mut corner = (0, 0);
        let checked = board.pad().and_then(|added| {
            corner = added;
            board.validate()
        });
        let Err(Refusal(why, cell)) = checked else { return Ok(board) };
        let cols = board.sheet.cols;
        let written = cell.and_then(|cell| {
            (cell / cols).checked_sub(corner.0).zip((cell % cols).checked_sub(corner.1))
        });
        Err(self.reader.locate(why, written).fail(ErrorKind::Board))
    }
}

impl Board {
    /// The title or comment above the board in its file.
    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    /// The numbers of rows and of columns, padding included.
    pub fn size(&self) -> (usize, usize) {
        (self.sheet.rows, self.sheet.cols)
    }

    /// A message about the board as a whole.
    pub(crate) fn diagnose(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).on_line(&self.file, self.line)
    }

    /// The board before its setup.
    pub(crate) fn world(&self) -> World {
        let world = self.resumed.clone().map_or_else(|| self.build_world(), Ok);
        world.unwrap_or_else(|_| unreachable!("the board was validated"))
    }

    /// A board that starts at `position`, under the same rules without their setup.
    pub(crate) fn resume(&self, position: &super::Position) -> Result<Self> {
        let (mut game, _) = crate::check::check(self.stage.game.source.clone())?;
        game.setup.clear();
        let stage = Stage { game: Arc::new(game), ..self.stage.clone() };
        // Native solvers read the sheet.
        Ok(Self { stage, native: None, resumed: Some(position.world.clone()), ..self.clone() })
    }

    pub(crate) fn move_space(&self) -> Result<MoveSpace> {
        let number = |expr| {
            self.constant(expr, 0).map_err(|Refusal(why, _)| {
                why.on_line(&self.file, self.line).fail(ErrorKind::Board)
            })
        };
        let domain = |over| match over {
            &Over::Directions => Ok(Domain::Directions),
            Over::Cells | Over::Pieces(_) => Ok(Domain::Cells(self.stage.geometry.cells())),
            Over::Range(low, high) => Ok(Domain::Numbers(number(low)?, number(high)?)),
            Over::Among(names) => Ok(Domain::Numbers(0, names.len() as i64 - 1)),
            Over::Walks(steps) => Ok(Domain::Walks(number(steps)?.clamp(0, 30) as u32)),
        };
        let actions = self
            .stage
            .game
            .actions
            .iter()
            .map(|action| action.choices.iter().map(|(_, over)| domain(over)).collect());
        let moves = MoveSpace { actions: actions.collect::<Result<_>>()? };
        if moves.size() <= u32::MAX.into() {
            return Ok(moves);
        }
        let message = format!(
            "the actions have over {} combinations of choices on this board",
            grouped(u32::MAX)
        );
        Err(self.diagnose(message).fail(ErrorKind::Board))
    }

    fn constant(&self, expr: &Expr, it: i64) -> Result<i64, Refusal> {
        constant(&self.stage, expr, it).map_err(|halt| self.refusal(halt))
    }

    fn refusal(&self, halt: Halt) -> Refusal {
        let Halt::Fault(fault) = halt else {
            unreachable!("formulas without limits can only fault")
        };
        let source = &self.stage.game.source;
        let place = format!(
            "in `{}`, at {}:{}",
            source.excerpt(fault.span),
            source.name,
            source.line(fault.span)
        );
        Refusal(Diagnostic::new(fault.message).help(place), None)
    }

    /// Adds the margin and the padding. Returns how many rows and columns went before the first cell.
    fn pad(&mut self) -> Result<(usize, usize), Refusal> {
        let format = &self.stage.game.format;
        let margin = match &format.margin {
            Some((width, entry)) => match self.constant(width, 0)? {
                width @ 0.. => (width.min(MAX_CELLS as i64) as usize, *entry),
                negative => return refuse(format!("the margin cannot be {negative}"), None),
            },
            None if format.pad == [None; 4] => return Ok((0, 0)),
            None => (0, 0),
        };
        let pad = format.pad.map(|entry| entry.map_or((0, 0), |entry| (1, entry)));
        let (rows, cols) =
            (self.sheet.rows + pad[0].0 + pad[1].0, self.sheet.cols + pad[2].0 + pad[3].0);
        if (rows + 2 * margin.0).saturating_mul(cols + 2 * margin.0) > MAX_CELLS {
            return Err(Refusal(too_large(), None));
        }
        self.sheet.surround([margin; 4]);
        self.sheet.surround(pad);
        (self.stage.geometry.rows, self.stage.geometry.cols) = self.size();
        Ok((margin.0 + pad[0].0, margin.0 + pad[2].0))
    }

    fn validate(&mut self) -> Result<(), Refusal> {
        let bounds = |stores: &[Store]| {
            stores.iter().map(|store| self.bounds(store)).collect::<Result<_, _>>()
        };
        (self.stage.counters, self.stage.fields) =
            (bounds(&self.stage.game.counters)?, bounds(&self.stage.game.fields)?);
        let game = &*self.stage.game;
        let rigid = game.kinds.iter().any(|kind| kind.rigid);
        // Most games need no more than a count of their tokens, and their boards come by the million.
        let world = (rigid || !game.fields.is_empty() || !game.format.valid.is_empty())
            .then(|| self.build_world())
            .transpose()?;
        for (index, kind) in game.kinds.iter().enumerate() {
            let Some(wanted) =
                kind.count.as_ref().map(|count| self.constant(count, 0)).transpose()?
            else {
                continue;
            };
            let entries = || {
                game.format
                    .legend
                    .iter()
                    .zip(0..)
                    .filter(|it| it.0.things.iter().any(|thing| thing.kind == index))
            };
            let tokens = || {
                entries()
                    .map(|(_, entry)| memchr::memchr_iter(entry, &self.sheet.entries).count())
                    .sum()
            };
            let found = world.as_ref().map_or_else(tokens, |world| world.count(game, index));
            if found as i64 != wanted {
                let extra = self
                    .build_world()?
                    .entities(game, &[index])
                    .get(wanted as usize)
                    .map(|it| it.cells[0]);
                let message = format!("the board needs {wanted} `{}`, but has {found}", kind.name);
                let tokens: Vec<_> =
                    entries().map(|(entry, _)| entry.pattern.to_string()).collect();
                let help = format!("`{}` is written {}", kind.name, crate::error::one_of(&tokens));
                return Err(Refusal(Diagnostic::new(message).help(help), extra));
            }
        }
        let Some(world) = world else { return Ok(()) };
        match Machine::new(&self.stage, world, &Watch::unlimited())
            .first_invalid()
            .map_err(|halt| self.refusal(halt))?
        {
            Some((message, Some(cell))) => {
                refuse(format!("`{}` is not valid here: {message}", self.token(cell)), Some(cell))
            }
            Some((message, None)) => refuse(message.into(), None),
            None => Ok(()),
        }
    }

    fn bounds(&self, store: &Store) -> Result<Bounds, Refusal> {
        let (min, max, start) = (
            self.constant(&store.min, 0)?,
            self.constant(&store.max, 0)?,
            self.constant(&store.start, 0)?,
        );
        match (Bounds { min, max, start }) {
            bounds if bounds.hold(store.ty, start) => Ok(bounds),
            _ => refuse(
                format!(
                    "`{}` starts at {}, outside its range of {min} to {max}",
                    store.name,
                    store.ty.spell(start)
                ),
                None,
            ),
        }
    }

    fn token(&self, cell: usize) -> String {
        let (entry, it) = self.sheet.cell(cell);
        self.stage.game.format.legend[usize::from(entry)].pattern.write(it)
    }

    fn build_world(&self) -> Result<World, Refusal> {
        let game = &*self.stage.game;
        let things =
            |cell: usize| &game.format.legend[usize::from(self.sheet.entries[cell])].things;
        let cells = || (0..self.stage.geometry.cells()).filter(|&cell| !things(cell).is_empty());
        let (mut pieces, mut letters) = (HashMap::new(), Vec::new());
        for cell in cells().filter(|_| game.kinds.iter().any(|kind| kind.rigid)) {
            for thing in things(cell).iter().filter(|thing| game.kinds[thing.kind].rigid) {
                pieces.entry((self.sheet.cell(cell), thing.kind)).or_insert_with(|| {
                    letters.push(self.token(cell));
                    letters.len() as u32 - 1
                });
            }
        }
        let mut world = World::empty(&self.stage, letters.into());
        for (cell, thing) in
            cells().flat_map(|cell| things(cell).iter().map(move |thing| (cell, thing)))
        {
            let value = |&field: &usize| {
                let (store, bounds) = (&game.fields[field], self.stage.fields[field]);
                let given = thing.fields.iter().find(|it| it.0 == field);
                match given.map_or(Ok(bounds.start), |(_, value)| {
                    self.constant(value, self.sheet.cell(cell).1)
                })? {
                    value if bounds.hold(store.ty, value) => Ok(value),
                    value => refuse(
                        format!(
                            "`{}` is {}, outside its range of {} to {}",
                            store.name,
                            store.ty.spell(value),
                            bounds.min,
                            bounds.max
                        ),
                        Some(cell),
                    ),
                }
            };
            let kind = &game.kinds[thing.kind];
            let fields = kind.fields.iter().map(value).collect::<Result<_, _>>()?;
            let id = if kind.rigid {
                pieces[&(self.sheet.cell(cell), thing.kind)]
            } else {
                world.fresh_id()
            };
            world.put(
                game,
                &Entity { kind: thing.kind, id, cells: smallvec::smallvec![cell], fields },
            );
        }
        let pieces = world.entities(game, &game.rigid_kinds());
        match pieces.iter().find_map(|piece| self.detached_cell(piece)) {
            Some(cell) => {
                refuse(format!("piece `{}` is in two parts", self.token(cell)), Some(cell))
            }
            None => Ok(world),
        }
    }

    /// A cell of `piece` that is not joined to its first.
    fn detached_cell(&self, piece: &Entity) -> Option<usize> {
        let mut joined = vec![false; piece.cells.len()];
        let mut stack = vec![piece.cells[0]];
        while let Some(cell) = stack.pop() {
            if piece
                .cells
                .binary_search(&cell)
                .is_ok_and(|index| !std::mem::replace(&mut joined[index], true))
            {
                stack.extend(
                    Dir::FOUR.iter().filter_map(|&dir| self.stage.geometry.step(cell, dir)),
                );
            }
        }
        joined.iter().position(|joined| !joined).map(|index| piece.cells[index])
    }
}
