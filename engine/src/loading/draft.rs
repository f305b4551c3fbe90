//! Boards that a program builds and edits.

use gridwright_core::Sheet;
use gridwright_core::game::{self, Entry, KindId, MAX_CELLS, Stage, World};
use gridwright_core::wording::grouped;

use crate::error::{Diagnostic, Error, ErrorKind, Result};
use crate::loading::board::{Board, build};
use crate::loading::entity::{Entity, FieldValue};
use crate::loading::rules::Rules;
use crate::text::legend::{Legend, is_rigid};

/// The most pieces that one entry of the legend can name.
const MOST_LETTERS: usize = 256;

/// A board in the making, which need not be valid until it is [built](Self::build).
///
/// A cell is a row and a column from 0, as in a [`Position`](crate::Position): padding that the
/// rules add is counted, and cannot be edited.
///
/// ```
/// use gridwright::{Options, Rules};
///
/// let mut draft = Rules::shipped("sokoban")?.draft(1, 4)?;
/// draft.put("box", &[(0, 1)], &[])?;
/// draft.put("goal", &[(0, 3)], &[])?;
/// assert!(draft.build().is_err()); // it has no player
/// draft.put("player", &[(0, 0)], &[])?;
/// let board = draft.build()?;
/// assert_eq!(board.text()?, "@$ .\n");
/// assert_eq!(board.solve(&Options::new())?.length(), Some(2));
/// # Ok::<(), gridwright::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Draft {
    /// Only its size, its walls, its params, its patterns and its title count.
    frame: Board,
    /// It has a letter for every piece that the legend can name.
    world: World,
}

impl Rules {
    /// An empty board of this size, before any padding.
    pub fn draft(&self, rows: usize, cols: usize) -> Result<Draft> {
        if !(1..=MAX_CELLS).contains(&rows.saturating_mul(cols)) {
            let message = format!("a board has from 1 to {} cells", grouped(MAX_CELLS));
            return Err(Error::request(message));
        }
        let sheet = Sheet::new(rows, cols, std::iter::repeat_n((0, 0), rows * cols));
        let inner = gridwright_core::Board::lay_out(&self.inner, sheet, "draft".into(), 1);
        let inner = inner.map_err(|flaw| refuse(flaw.why))?;
        let world = World::empty(&inner.stage, all_letters(&inner.stage, Vec::new()).into());
        Ok(Draft { frame: Board { inner, cache: self.cache.clone() }, world })
    }
}

impl Board {
    /// A copy to edit, as it is before its setup.
    pub fn to_draft(&self) -> Draft {
        let game = self.game();
        let old = self.inner.world();
        let mut world =
            World::empty(self.stage(), all_letters(self.stage(), old.letters.to_vec()).into());
        for mut entity in old.entities(game, &Vec::from_iter(0..game.kinds.len())) {
            if !game.kinds[entity.kind].rigid {
                entity.id = world.fresh_id();
            }
            world.put(game, &entity);
        }
        Draft { frame: self.clone(), world }
    }

    pub(crate) fn kind_named(&self, name: &str) -> Result<KindId> {
        index_of("kind", name, self.game().kinds.iter().map(|kind| &*kind.name))
    }

    /// A draft like it, with these entities and walls between cells in place of its own.
    pub(crate) fn refill(&self, entities: &[game::Entity], walls: &[u8]) -> Result<Draft> {
        let world = World::empty(self.stage(), all_letters(self.stage(), Vec::new()).into());
        let mut draft = Draft { frame: self.clone(), world };
        draft.frame.inner.stage.walls = walls.into();
        let mut entities = Vec::from_iter(entities);
        // Pieces get their letters in reading order.
        entities.sort_by_key(|entity| entity.cells[0]);
        entities.iter().try_for_each(|it| draft.place(it.kind, &it.cells, &it.fields))?;
        Ok(draft)
    }
}

impl Draft {
    /// The numbers of rows and of columns, padding included.
    pub fn size(&self) -> (usize, usize) {
        self.frame.size()
    }

    /// What is on it, in the reading order of their first cells.
    pub fn entities(&self) -> Vec<Entity<'_>> {
        Entity::all(self.frame.stage(), &self.world)
    }

    /// Puts an entity of `kind` on each of `cells`, or one rigid piece on them all, in place of
    /// whatever is on its layer there. Fields that are not given have their `start`.
    pub fn put(
        &mut self,
        kind: &str,
        cells: &[(usize, usize)],
        fields: &[(&str, FieldValue)],
    ) -> Result<()> {
        let kind = self.frame.kind_named(kind)?;
        let cells = self.cells(cells)?;
        let fields = self.field_values(kind, fields)?;
        self.place(kind, &cells, &fields)
    }

    fn place(&mut self, kind: KindId, cells: &[usize], fields: &[i64]) -> Result<()> {
        let game = self.frame.game();
        let piece = game.kinds[kind].rigid.then(|| self.free_letter(kind, cells)).transpose()?;
        let layer = game.kinds[kind].layer;
        for &cell in cells {
            self.world.entity_at(game, layer, cell).inspect(|old| self.world.take(game, old));
        }
        let mut entity =
            game::Entity { kind, id: 0, cells: Default::default(), fields: fields.into() };
        for &cell in cells {
            entity.id = piece.unwrap_or_else(|| self.world.fresh_id());
            entity.cells = smallvec::smallvec![cell];
            self.world.put(game, &entity);
        }
        Ok(())
    }

    /// Takes away each entity of `kind` that is on any of `cells`.
    pub fn remove(&mut self, kind: &str, cells: &[(usize, usize)]) -> Result<()> {
        let kind = self.frame.kind_named(kind)?;
        let game = self.frame.game();
        for cell in self.cells(cells)? {
            let found = self.world.entity_at(game, game.kinds[kind].layer, cell);
            found.filter(|it| it.kind == kind).inspect(|old| self.world.take(game, old));
        }
        Ok(())
    }

    /// The board, if it is valid and the legend has a token for what is on each cell.
    pub fn build(&self) -> Result<Board> {
        let stage = self.frame.stage();
        let [rows, cols] = self.frame.inner.written.clone();
        let cells = rows.clone().flat_map(|row| cols.clone().map(move |col| (row, col)));
        let mut legend = Legend::new(stage);
        let token = |(row, col)| {
            legend.exact(&self.world, row * stage.geometry.cols + col).ok_or_else(|| {
                refuse(Diagnostic::new(format!(
                    "the legend has no token for what is on {row},{col}"
                )))
            })
        };
        let mut sheet =
            Sheet::new(rows.len(), cols.len(), cells.map(token).collect::<Result<Vec<_>>>()?);
        sheet.walls.clone_from(&stage.walls);
        sheet.wraps = self.frame.inner.sheet.wraps;
        sheet.patterns.clone_from(&self.frame.inner.sheet.patterns);
        let rules = gridwright_core::Rules::of(stage);
        let mut inner = build(&rules, sheet, ("draft", 1)).map_err(|flaw| {
            let on = flaw
                .place
                .map(|(row, col)| format!("on {},{}", rows.start + row, cols.start + col));
            refuse(on.iter().fold(flaw.why, |why, on| why.within(on)))
        })?;
        inner.title.clone_from(&self.frame.inner.title);
        Ok(Board { inner, cache: self.frame.cache.clone() })
    }

    fn cells(&self, places: &[(usize, usize)]) -> Result<Vec<usize>> {
        let [rows, cols] = &self.frame.inner.written;
        let cell = |(row, col): &(usize, usize)| {
            if rows.contains(row) && cols.contains(col) {
                return Ok(row * self.frame.stage().geometry.cols + col);
            }
            let range =
                format!("{},{} to {},{}", rows.start, cols.start, rows.end - 1, cols.end - 1);
            Err(Error::request(format!("{row},{col} is not a cell from {range}")))
        };
        places.iter().map(cell).collect()
    }

    fn field_values(&self, kind: KindId, given: &[(&str, FieldValue)]) -> Result<Vec<i64>> {
        let Stage { game, fields: bounds, .. } = self.frame.stage();
        let fields = &game.kinds[kind].fields;
        let names = fields.iter().map(|&field| &*game.fields[field].name);
        let mut values: Vec<_> = fields.iter().map(|&field| bounds[field].start).collect();
        for &(name, value) in given {
            let index = index_of("field", name, names.clone())?;
            let wanted = game.fields[fields[index]].ty;
            let (ty, value) = value.typed();
            if ty != wanted {
                let message = format!("`{name}` is {}, not {}", wanted.name(), ty.name());
                return Err(Error::request(message));
            }
            values[index] = value;
        }
        Ok(values)
    }

    /// The id of a letter for a piece of `kind`, which no piece has but one that `cells` replace.
    fn free_letter(&self, kind: KindId, cells: &[usize]) -> Result<u32> {
        let game = self.frame.game();
        let mut pieces = self.world.entities(game, &game.rigid_kinds());
        pieces.retain(|piece| {
            game.kinds[piece.kind].layer != game.kinds[kind].layer
                || !piece.cells.iter().any(|cell| cells.contains(cell))
        });
        let names_kind = |letter: &String| {
            let entry =
                game.format.lookup(letter).map(|(it, _)| &game.format.legend[usize::from(it)]);
            entry.is_some_and(|entry| entry.things.iter().any(|thing| thing.kind == kind))
        };
        let mut ids = self.world.letters.iter().zip(0..).filter(|(letter, _)| names_kind(letter));
        let free = ids.find_map(|(_, id)| pieces.iter().all(|piece| piece.id != id).then_some(id));
        free.ok_or_else(|| {
            Error::request(format!("the legend has no letter left for `{}`", game.kinds[kind].name))
        })
    }
}

/// `letters`, and after them the other tokens of rigid pieces.
fn all_letters(stage: &Stage, mut letters: Vec<String>) -> Vec<String> {
    let game = &*stage.game;
    for Entry { pattern, .. } in game.format.legend.iter().filter(|it| is_rigid(game, it)) {
        for letter in pattern.values().take(MOST_LETTERS).map(|it| pattern.write(it)) {
            if !letters.contains(&letter) {
                letters.push(letter);
            }
        }
    }
    letters
}

fn refuse(why: Diagnostic) -> Error {
    Error::new(ErrorKind::Board, why)
}

fn index_of<'a>(
    what: &str,
    name: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize> {
    let index = known.clone().position(|it| it == name);
    Ok(index
        .ok_or_else(|| Diagnostic::new(format!("unknown {what} `{name}`")).suggest(name, known))?)
}
