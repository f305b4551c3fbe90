//! Pads a board, builds its start, and holds it to what the rules demand.

use std::collections::HashMap;

use super::Board;
use crate::error::{Diagnostic, one_of};
use crate::game::{Bounds, Dir, Entity, Expr, MAX_CELLS, Store, World};
use crate::reference::{Halt, Machine, constant};
use crate::search::Watch;
use crate::syntax::board::too_large;

/// A reason to refuse a board, and the cell that it is about.
pub(super) struct Refusal(pub Diagnostic, pub Option<usize>);

fn refuse<T>(message: String, cell: Option<usize>) -> Result<T, Refusal> {
    Err(Refusal(Diagnostic::new(message), cell))
}

impl Board {
    pub(super) fn constant(&self, expr: &Expr, it: i64) -> Result<i64, Refusal> {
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
    pub(super) fn pad(&mut self) -> Result<(usize, usize), Refusal> {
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
        let rows = self.sheet.rows + pad[0].0 + pad[1].0;
        let cols = self.sheet.cols + pad[2].0 + pad[3].0;
        if (rows + 2 * margin.0).saturating_mul(cols + 2 * margin.0) > MAX_CELLS {
            return Err(Refusal(too_large(), None));
        }
        self.sheet.surround([margin; 4]);
        self.sheet.surround(pad);
        (self.stage.geometry.rows, self.stage.geometry.cols) = self.size();
        Ok((margin.0 + pad[0].0, margin.0 + pad[2].0))
    }

    pub(super) fn validate(&mut self) -> Result<(), Refusal> {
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
                let help = format!("`{}` is written {}", kind.name, one_of(&tokens));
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
        let min = self.constant(&store.min, 0)?;
        let max = self.constant(&store.max, 0)?;
        let start = self.constant(&store.start, 0)?;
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

    pub(super) fn build_world(&self) -> Result<World, Refusal> {
        let game = &*self.stage.game;
        let things =
            |cell: usize| &game.format.legend[usize::from(self.sheet.entries[cell])].things;
        let cells = || (0..self.stage.geometry.cells()).filter(|&cell| !things(cell).is_empty());
        let mut pieces = HashMap::new();
        let mut letters = Vec::new();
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
                let store = &game.fields[field];
                let bounds = self.stage.fields[field];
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
