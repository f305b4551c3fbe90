//! Writes a state in the tokens of its legend.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use smallvec::SmallVec;

use gridwright_core::game::{
    Entry, FieldId, Game, Geometry, KindId, Op, Role, Stage, Tiling, Token, World,
};
use gridwright_core::reference::constant;

use crate::text::frame::Frame;

/// The kinds on a cell, the top one last, then the values of their fields.
type Contents = (SmallVec<[KindId; 4]>, SmallVec<[i64; 4]>);

/// How much of a cell an entry of the legend must get right.
#[derive(Clone, Copy)]
enum Fit {
    AllFields,
    NamedFields,
    Kinds,
}

pub(crate) struct Legend<'a> {
    stage: &'a Stage,
    known: HashMap<Contents, String, foldhash::fast::RandomState>,
}

impl<'a> Legend<'a> {
    pub fn new(stage: &'a Stage) -> Self {
        Self { stage, known: HashMap::default() }
    }

    /// The rows as a board file has them, without a header.
    pub fn rows(&mut self, world: &World) -> Vec<String> {
        let Geometry { rows, cols, .. } = self.stage.geometry;
        self.rows_of(world, [0..rows, 0..cols])
    }

    /// The same, for some rows and columns.
    pub fn rows_of(&mut self, world: &World, area: [Range<usize>; 2]) -> Vec<String> {
        let (stage, first) = (self.stage, area[1].start);
        let is_spaced = stage.game.format.words && stage.game.tiling != Tiling::Hex;
        let walls = stage.game.format.walls.then(|| stage.walls_in(world));
        let frame = Frame { geometry: stage.geometry, walls, width: 1, parts_floors: false };
        frame.lines(area, |line, row, col| {
            line.extend((is_spaced && col > first).then_some(' '));
            line.push_str(self.token(world, row * stage.geometry.cols + col));
        })
    }

    /// The token that means just what is on `cell`, if the legend has one.
    pub fn exact(&mut self, world: &World, cell: usize) -> Option<Token> {
        let stage = self.stage;
        let mut ids = (0..stage.game.layers).filter_map(|layer| world.id_at(layer, cell));
        let letter = ids.find_map(|id| world.letter(id));
        let found = stage.game.format.lookup(letter.unwrap_or(self.token(world, cell)));
        found.filter(|&token| stands_for(stage, token, world, cell))
    }

    /// A piece's letter; else the first token for just what is on the cell; else one for its top entity.
    pub fn token<'s>(&'s mut self, world: &'s World, cell: usize) -> &'s str {
        let stage = self.stage;
        let game = &*self.stage.game;
        let kinds = (0..game.layers).filter_map(|layer| world.kind_at(layer, cell));
        let kinds: SmallVec<_> =
            kinds.filter(|&it| !matches!(game.kinds[it].role, Role::Wall(_))).collect();
        let letter = kinds
            .last()
            .and_then(|&top: &KindId| world.letter(world.id_at(game.kinds[top].layer, cell)?));
        if let Some(letter) = letter {
            return letter;
        }
        let fields = kinds.iter().flat_map(|&kind| &game.kinds[kind].fields);
        let body = kinds.last().and_then(|&top| body_number(stage, world, top, cell));
        let fields = fields.map(|&field| world.fields[field][cell]).chain(body).collect();
        self.known.entry((kinds, fields)).or_insert_with_key(|(kinds, _)| {
            let find = |kinds: &[KindId], values: &dyn Fn(FieldId) -> i64, fit| {
                let same_kinds = |entry: &&Entry| {
                    entry.things.len() == kinds.len()
                        && entry.things.iter().all(|it| kinds.contains(&it.kind))
                };
                let mut entries = game.format.legend.iter().filter(same_kinds);
                entries.find_map(|entry| {
                    match fit {
                        Fit::AllFields if !others_at_start(stage, entry, values) => None,
                        Fit::AllFields | Fit::NamedFields => matching(stage, entry, values),
                        Fit::Kinds => entry.pattern.values().next(),
                    }
                    .map(|it| match body.filter(|_| entry.bonds_by_letter()) {
                        Some(body) => entry.pattern.write(1 + body % entry.pattern.values().end()),
                        None => entry.pattern.write(it),
                    })
                })
            };
            // Every token has the kind that holds the `grids`.
            let is_told = |&(index, &kind): &(usize, &KindId)| {
                index + 1 == kinds.len() || game.kinds[kind].role == Role::Grids
            };
            let top = &Vec::from_iter(kinds.iter().enumerate().filter(is_told).map(|it| *it.1))[..];
            // A kind without a token must not pass for another.
            let initial = || {
                let first = top.last().and_then(|&kind| game.kinds[kind].name.chars().next());
                let letters = first.into_iter().flat_map(|it| [it, it.to_ascii_uppercase()]);
                let marks = letters.chain(top.is_empty().then_some('.')).chain("?%&¤".chars());
                let mut marks = marks.map(String::from);
                marks.find(|mark| game.format.lookup(mark).is_none()).unwrap_or_else(|| "?".into())
            };
            let closest = |kinds: &[KindId], values: &dyn Fn(FieldId) -> i64| {
                find(kinds, values, Fit::AllFields)
                    .or_else(|| find(kinds, values, Fit::NamedFields))
            };
            // The top member of a pile is told as if it lay alone.
            let alone = Vec::from_iter(top.iter().map(|&it| game.levels(it).start));
            let own = |field: FieldId| {
                let mut pairs = alone
                    .iter()
                    .zip(top)
                    .flat_map(|(&a, &b)| game.kinds[a].fields.iter().zip(&game.kinds[b].fields));
                world.fields[pairs.find(|it| *it.0 == field).map_or(field, |it| *it.1)][cell]
            };
            let found = closest(kinds, &|field| world.fields[field][cell]);
            let found =
                found.or_else(|| closest(&alone, &own)).or_else(|| find(&alone, &own, Fit::Kinds));
            found.unwrap_or_else(initial)
        })
    }
}

/// If letters tell which entities of `kind` are bonded: a number for all that are bonded to `cell`,
/// so that bodies which touch get different letters.
fn body_number(stage: &Stage, world: &World, kind: KindId, cell: usize) -> Option<i64> {
    let (game, bonds) = (&*stage.game, &stage.game.kinds[kind].bonds);
    let mut entries = game.format.legend.iter().filter(|_| !bonds.is_empty());
    entries
        .find(|entry| entry.bonds_by_letter() && entry.things.iter().any(|it| it.kind == kind))?;
    let mates = |cell: usize| {
        let held = bonds.iter().filter(move |&&(_, flag)| world.fields[flag][cell] != 0);
        held.filter_map(move |&(dir, _)| stage.geometry.step(cell, dir))
    };
    let (mut body, mut unseen) = (BTreeSet::from([cell]), vec![cell]);
    while let Some(cell) = unseen.pop() {
        unseen.extend(mates(cell).filter(|&mate| body.insert(mate)));
    }
    let earlier = world.cells_of(game, kind).take_while(|cell| !body.contains(cell));
    Some(earlier.filter(|&cell| mates(cell).all(|mate| mate > cell)).count() as i64)
}

/// Whether `entry` puts down part of a rigid piece.
pub(crate) fn is_rigid(game: &Game, entry: &Entry) -> bool {
    entry.things.iter().any(|thing| game.kinds[thing.kind].rigid)
}

/// Whether the token that is entry number `index` with `it` means just what is on `cell`.
fn stands_for(stage: &Stage, (index, it): Token, world: &World, cell: usize) -> bool {
    let game = &*stage.game;
    let entry = &game.format.legend[usize::from(index)];
    let entities = (0..game.layers).filter_map(|layer| world.kind_at(layer, cell)).count();
    entities == entry.things.len()
        && entry.things.iter().all(|thing| world.has(game, thing.kind, cell))
        && others_at_start(stage, entry, &|field| world.fields[field][cell])
        && gives_fields(stage, entry, it, &|field| world.fields[field][cell])
}

/// Whether the fields that `entry` does not name have their `start` on `cell`.
fn others_at_start(stage: &Stage, entry: &Entry, values: &dyn Fn(FieldId) -> i64) -> bool {
    entry.things.iter().all(|thing| {
        stage.game.kinds[thing.kind].own_fields().iter().all(|&field| {
            thing.given(field).is_some() || values(field) == stage.fields[field].start
        })
    })
}

/// Whether the fields that `entry` names have, with this `it`, their values on `cell`.
fn gives_fields(stage: &Stage, entry: &Entry, it: i64, values: &dyn Fn(FieldId) -> i64) -> bool {
    entry
        .things
        .iter()
        .flat_map(|thing| &thing.fields)
        .all(|(field, value)| constant(stage, value, it).is_ok_and(|value| value == values(*field)))
}

/// The value of `it` with which `entry` gives the fields on `cell`.
fn matching(stage: &Stage, entry: &Entry, values: &dyn Fn(FieldId) -> i64) -> Option<i64> {
    const MOST_TRIED: usize = 1000;
    let range = entry.pattern.values();
    let fields = entry.things.iter().flat_map(|thing| &thing.fields);
    // A field that rises or falls with `it` is found by bisection, however wide the range.
    let candidates = fields.filter(|(_, value)| value.open).filter_map(|(field, value)| {
        let (mut low, mut high) = (*range.start(), (*range.end()).min(i64::MAX >> 16));
        let (wanted, at) = (values(*field), |it| constant(stage, value, it).ok());
        if matches!(value.op, Op::Var(_)) {
            return range.contains(&wanted).then_some(wanted);
        }
        let rises = at(low)? <= at(high)?;
        while low < high {
            let middle = low.midpoint(high).min(high - 1);
            let found = at(middle)?;
            (low, high) = match found != wanted && (found < wanted) == rises {
                true => (middle + 1, high),
                false => (low, middle),
            };
        }
        Some(low)
    });
    let mut candidates = candidates.chain(entry.pattern.values().take(MOST_TRIED));
    candidates.find(|&it| gives_fields(stage, entry, it, values))
}
