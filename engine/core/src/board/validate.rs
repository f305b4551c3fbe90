//! Pads a board, builds its start, and checks that against the rules.

use std::collections::HashMap;

use smallvec::SmallVec;

use super::{Board, Flaw};
use crate::error::Diagnostic;
use crate::game::{
    Bounds, Dir, Edge, Entity, Expr, Fault, Geometry, KindId, MAX_CELLS, Placement, Plane, Store,
    Thing, Tiling, World,
};
use crate::reader::{Side, too_large};
use crate::reference::{Halt, Machine, constant};
use crate::wording::{grouped, one_of};

impl Board {
    pub(super) fn constant(&self, expr: &Expr, it: i64) -> Result<i64, Flaw> {
        constant(&self.stage, expr, it).map_err(|halt| self.flaw_in_rules(halt))
    }

    fn flaw(&self, why: Diagnostic, cell: Option<usize>) -> Flaw {
        let [rows, cols] = &self.written;
        let place = cell.and_then(|cell| {
            let (row, col) = self.stage.geometry.place(cell);
            row.checked_sub(rows.start).zip(col.checked_sub(cols.start))
        });
        Flaw { why, place, is_limit: false }
    }

    fn refuse<T>(&self, message: String, cell: Option<usize>) -> Result<T, Flaw> {
        Err(self.flaw(Diagnostic::new(message), cell))
    }

    fn flaw_in_rules(&self, halt: Halt) -> Flaw {
        let Halt::Fault(fault) = halt else {
            unreachable!("formulas that are not stopped can only fault")
        };
        let source = &self.stage.game.source;
        let line = source.line(fault.span);
        let place = format!("in `{}`, at {}:{line}", source.excerpt(fault.span), source.name);
        self.flaw(Diagnostic::new(fault.message).help(place), None)
    }

    /// Adds the margin and the padding, and tells whether the board is left to grow.
    pub(super) fn pad(&mut self) -> Result<bool, Flaw> {
        let format = &self.stage.game.format;
        let may_grow = self.stage.game.edges[0] == Edge::Grow;
        let width = format.margin.as_ref().map(|(it, _)| self.constant(it, 0)).transpose()?;
        let width = width.filter(|&width| width >= 0 || !may_grow);
        if let Some(wraps) = self.sheet.wraps {
            if width.is_some_and(|width| may_grow || width != 0) {
                return self.refuse("this board has bounds, so it takes no margin".into(), None);
            }
            self.stage.geometry.wraps = [wraps; 2];
        }
        let margin = match width.zip(format.margin.as_ref()) {
            Some((width @ 0.., &(_, token))) => {
                Side { lines: width.min(MAX_CELLS as i64) as usize, token }
            }
            Some((negative, _)) => {
                return self.refuse(format!("the margin cannot be {negative}"), None);
            }
            None if format.pad == [None; 4] => return Ok(may_grow && self.sheet.wraps.is_none()),
            None => Side::default(),
        };
        let pad = format.pad.map(|it| it.map_or(Side::default(), |token| Side { lines: 1, token }));
        let [above, below, left, right] = pad.map(|side| side.lines + margin.lines);
        self.written = [above..above + self.sheet.rows, left..left + self.sheet.cols];
        let geometry = &mut self.stage.geometry;
        geometry.rows += above + below;
        geometry.cols += left + right;
        if geometry.rows.saturating_mul(geometry.cols) > MAX_CELLS {
            return Err(self.flaw(too_large(), None));
        }
        self.sheet.surround([margin; 4]);
        self.sheet.surround(pad);
        Ok(false)
    }

    /// Divides the rows among the floors, and refuses a size that the tiling cannot have.
    pub(super) fn tile(&mut self) -> Result<(), Flaw> {
        let Geometry { rows, wraps, tiling, .. } = self.stage.geometry;
        if tiling == Tiling::Hex && self.written[0].start % 2 == 1 {
            return self.refuse("hexes need an even number of rows of padding above".into(), None);
        } else if tiling == Tiling::Hex && wraps[0] && rows % 2 == 1 {
            return self.refuse("hexes that wrap need an even number of rows".into(), None);
        }
        let Some(floors) = &self.stage.game.floors else { return Ok(()) };
        match self.constant(floors, 0)? {
            floors @ 1.. if rows as i64 % floors == 0 => {
                self.stage.geometry.floor_rows = (rows as i64 / floors) as u32;
                Ok(())
            }
            floors => {
                let why = Diagnostic::new(format!("{rows} rows do not make {floors} equal floors"));
                let help = "`rows` counts all floors; if the input gives those of one, add `Size(rows: \"floors * each\")`";
                Err(self.flaw(why.help(help), None))
            }
        }
    }

    pub(super) fn plane(&self) -> Result<Plane, Flaw> {
        let reach = super::reach::reach(&self.stage).map_err(|span| {
            let message = "the board grows, so a turn must be local: no `row`, `col`, size, ways, \
                `Slide`, `Target` or `Each`, and `Repeat` only so many constant `times`";
            let fault = Fault { span, message: message.into(), step: None };
            self.flaw_in_rules(Halt::Fault(fault.into()))
        })?;
        Ok(Plane { rim: reach.min(MAX_CELLS as u64) as usize + 1, written: self.written.clone() })
    }

    pub(super) fn most_moves(&self, bound: &Expr) -> Result<u32, Flaw> {
        let moves = self.constant(bound, 0)?;
        moves
            .try_into()
            .or_else(|_| self.refuse(format!("the bound on moves cannot be {moves}"), None))
    }

    pub(super) fn bounds(&self, stores: &[Store]) -> Result<Vec<Bounds>, Flaw> {
        let bounds = |store: &Store| {
            let min = self.constant(&store.min, 0)?;
            let max = self.constant(&store.max, 0)?;
            let bounds = Bounds { min, max, start: self.constant(&store.start, 0)? };
            if bounds.hold(store.ty, bounds.start) {
                return Ok(bounds);
            }
            let (name, start) = (&store.name, store.ty.spell(bounds.start));
            let message =
                format!("`{name}` starts at {start}, outside its range of {min} to {max}");
            self.refuse(message, None)
        };
        stores.iter().map(bounds).collect()
    }

    /// Every option of a `Place` must have a number.
    pub(super) fn check_fillings(&self) -> Result<(), Flaw> {
        let cells = self.stage.geometry.cells() as u64;
        let is_vast = |it: &&Placement| cells * u64::from(it.fillings(&self.stage)) >= 1 << 31;
        let Some(vast) = self.stage.game.placed().find(is_vast) else { return Ok(()) };
        let (kind, most) = (&self.stage.game.kinds[vast.thing.kind].name, grouped(1u32 << 31));
        self.refuse(format!("`{kind}` has {most} or more combinations of a cell and values"), None)
    }

    /// Checks the cells against the rules, and records the rules' warnings that apply.
    /// `must_stop` comes from a [guard](crate::Guard): given the bytes needed, it names any
    /// limit that is met.
    pub fn validate(&mut self, must_stop: &dyn Fn(usize) -> Option<String>) -> Result<(), Flaw> {
        let stop = |why| Err(Flaw { why: Diagnostic::new(why), place: None, is_limit: true });
        let game = &*self.stage.game;
        let has_formulas = !game.format.valid.is_empty() || !game.warnings.is_empty();
        let rigid = game.kinds.iter().any(|kind| kind.rigid);
        // Most games need no more than a count of their tokens, and their boards come by the million.
        let needs_world = rigid || !game.fields.is_empty() || has_formulas;
        let (written, world) = self.bytes();
        // A formula takes a list or two of values, one for each cell.
        let grids = if has_formulas { 16 * self.stage.geometry.cells() } else { 0 };
        needs_world.then(|| must_stop(written + world + grids)).flatten().map_or(Ok(()), stop)?;
        let world = needs_world.then(|| self.build_world()).transpose()?;
        (0..game.kinds.len()).try_for_each(|kind| self.check_count(kind, world.as_ref()))?;
        let Some(world) = world else { return Ok(()) };
        let mut machine = Machine::new(&self.stage, world).until(|| must_stop(0).is_some());
        self.warned = machine.warnings();
        let warnings = self.warned.iter().map(|&index| game.warning(index, |it| self.diagnose(it)));
        self.warnings = warnings.collect();
        let invalid = machine.first_invalid();
        must_stop(0).map_or(Ok(()), stop)?;
        match invalid.map_err(|halt| self.flaw_in_rules(halt))? {
            Some((message, Some(cell))) => self
                .refuse(format!("`{}` is not valid here: {message}", self.token(cell)), Some(cell)),
            Some((message, None)) => self.refuse(message.into(), None),
            None => Ok(()),
        }
    }

    fn check_count(&self, kind: KindId, world: Option<&World>) -> Result<(), Flaw> {
        let game = &*self.stage.game;
        let Some(count) = &game.kinds[kind].count else { return Ok(()) };
        let wanted = self.constant(count, 0)?;
        let entries = || {
            let legend = game.format.legend.iter().zip(0..=u8::MAX);
            legend.filter(|(entry, _)| entry.things.iter().any(|thing| thing.kind == kind))
        };
        let uses = |index| memchr::memchr_iter(index, &self.sheet.entries).count();
        let found = match world {
            Some(world) => world.count(game, kind),
            None => entries().map(|(_, index)| uses(index)).sum(),
        };
        if found as i64 == wanted {
            return Ok(());
        }
        let entities = self.build_world()?.entities(game, &[kind]);
        let name = &game.kinds[kind].name;
        let tokens: Vec<_> = entries().map(|(entry, _)| entry.pattern.to_string()).collect();
        let why = Diagnostic::new(format!("the board needs {wanted} `{name}`, but has {found}"))
            .help(format!("`{name}` is written {}", one_of(&tokens)));
        Err(self.flaw(why, entities.get(wanted as usize).map(|extra| extra.cells[0])))
    }

    fn token(&self, cell: usize) -> String {
        let (entry, it) = self.sheet.cell(cell);
        self.stage.game.format.legend[usize::from(entry)].pattern.write(it)
    }

    pub(super) fn build_world(&self) -> Result<World, Flaw> {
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
            let kind = &game.kinds[thing.kind];
            let fields = kind.fields.iter().map(|&field| self.field_value(thing, field, cell));
            let mut fields: SmallVec<_> = fields.collect::<Result<_, _>>()?;
            for (flag, &(dir, _)) in fields[kind.own_fields().len()..].iter_mut().zip(&kind.bonds) {
                *flag = self.starts_bonded(cell, dir).into();
            }
            let piece = pieces.get(&(self.sheet.cell(cell), thing.kind)).copied();
            let id = piece.unwrap_or_else(|| world.fresh_id());
            let cells = smallvec::smallvec![cell];
            world.put(game, &Entity { kind: thing.kind, id, cells, fields });
        }
        let pieces = world.entities(game, &game.rigid_kinds());
        match pieces.iter().find_map(|piece| self.detached_cell(piece)) {
            Some(cell) => {
                self.refuse(format!("piece `{}` is in two parts", self.token(cell)), Some(cell))
            }
            None => Ok(world),
        }
    }

    fn starts_bonded(&self, cell: usize, dir: Dir) -> bool {
        let token = self.sheet.cell(cell);
        self.stage.game.format.legend[usize::from(token.0)].bonds_by_letter()
            && self.stage.geometry.step(cell, dir).is_some_and(|it| self.sheet.cell(it) == token)
    }

    fn field_value(&self, thing: &Thing, field: usize, cell: usize) -> Result<i64, Flaw> {
        let Store { name, ty, .. } = &self.stage.game.fields[field];
        let bounds @ Bounds { min, max, start } = self.stage.fields[field];
        let (_, it) = self.sheet.cell(cell);
        let value = thing.given(field).map_or(Ok(start), |value| self.constant(value, it))?;
        if bounds.hold(*ty, value) {
            return Ok(value);
        }
        let value = ty.spell(value);
        self.refuse(format!("`{name}` is {value}, outside its range of {min} to {max}"), Some(cell))
    }

    /// A cell of `piece` that is not joined to its first cell.
    fn detached_cell(&self, piece: &Entity) -> Option<usize> {
        let mut joined = vec![false; piece.cells.len()];
        let mut stack = vec![piece.cells[0]];
        while let Some(cell) = stack.pop() {
            let index = piece.cells.binary_search(&cell);
            if index.is_ok_and(|index| !std::mem::replace(&mut joined[index], true)) {
                stack.extend(
                    Dir::FOUR.iter().filter_map(|&dir| self.stage.geometry.step(cell, dir)),
                );
            }
        }
        joined.iter().position(|joined| !joined).map(|index| piece.cells[index])
    }
}
