//! What the page draws on a board: each entity and mark, but for its place.

use gridwright_core::game::{Dir, Expr, FieldId, Game, KindId, Op, Role, Stage, Tiling, Type};
use serde_json::{Value, json};
use smallvec::{SmallVec, smallvec};

use crate::views::scene::{Appearance, Scene};

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Look {
    /// Marks are a kind after all the others.
    kind: KindId,
    appearance: Appearance,
    outline: SmallVec<[Dir; 4]>,
    fields: SmallVec<[i64; 2]>,
}

/// For each kind, whether one of it can be placed or drawn differently from state to state.
pub(super) fn varying_kinds(game: &Game) -> Vec<bool> {
    let changes = gridwright_solve::changing_kinds(game);
    let owner = |field: FieldId| game.kinds.iter().position(|kind| kind.fields.contains(&field));
    let mut varies =
        Vec::from_iter(game.kinds.iter().zip(&changes).map(|(kind, &it)| it || kind.rigid));
    for look in &game.looks {
        let glyph = look.glyph.iter().flatten().flat_map(|(_, formula)| formula);
        let mut note = |part: &Expr| {
            let is_state = match part.op {
                Op::Kind(kind) => changes[kind],
                Op::Field(field) => owner(field).is_some_and(|kind| changes[kind]),
                Op::Walled | Op::Traverse(_) => game.wall_kinds.is_some(),
                op => matches!(op, Op::Counter(_) | Op::Var(_) | Op::Pattern(_)),
            };
            look.who.kinds.iter().for_each(|&kind| varies[kind] |= is_state);
        };
        glyph
            .chain(&look.by)
            .chain(&look.who.each_at)
            .chain([&look.who.at])
            .for_each(|it| it.visit(&mut note));
    }
    varies
}

/// The first cell and the look of each entity of `kinds`.
pub(super) fn of_entities(scene: &Scene, kinds: &[KindId]) -> Vec<(usize, Look)> {
    let looks = scene.world.entities(&scene.stage.game, kinds).into_iter().map(|entity| {
        let (appearance, outline) = (
            scene.appearance(entity.kind, entity.id),
            scene.stage.geometry.outline(&entity).into(),
        );
        (entity.cells[0], Look { kind: entity.kind, appearance, outline, fields: entity.fields })
    });
    looks.collect()
}

pub(super) fn of_marks(scene: &Scene) -> impl Iterator<Item = (usize, Look)> {
    let kind = scene.stage.game.kinds.len();
    let look = move |mark: &Appearance| Look {
        kind,
        appearance: mark.clone(),
        outline: smallvec![Dir::STAY],
        fields: smallvec![],
    };
    scene
        .marks
        .iter()
        .flat_map(move |(&cell, marks)| marks.iter().map(move |mark| (cell, look(mark))))
}

pub(super) fn describe_kinds(game: &Game) -> Vec<Value> {
    let kind = |layer, rigid, unique, role| {
        let side = if let Role::Wall(side) = role { Some(side) } else { None };
        let height = if let Role::Level { height, .. } = role { height } else { 0 };
        json!({"layer": layer, "rigid": rigid, "unique": unique, "mark": layer == game.layers, "side": side, "height": height})
    };
    let own = game.kinds.iter().map(|it| kind(it.layer, it.rigid, it.count.is_some(), it.role));
    own.chain([kind(game.layers, false, true, Role::Plain)]).collect()
}

impl Look {
    /// About how much work it is to draw, in pixels of a sprite.
    pub fn strokes(&self, game: &Game) -> usize {
        let pixels = self.appearance.sprite.map_or(0, |look| game.looks[look].sprite.len().pow(2));
        let writing = self.appearance.glyph.as_ref().map_or(8 * self.fields.len(), String::len);
        self.outline.len() * (16 + pixels) + writing
    }

    pub fn describe(&self, stage: &Stage) -> Value {
        let game = &*stage.game;
        let pair = |dir: Dir| json!([dir.rows, dir.cols]);
        let bonds = game.kinds.get(self.kind).map_or(&[][..], |kind| &kind.bonds);
        let (own, flags) = self.fields.split_at(self.fields.len() - bonds.len());
        let bonds =
            bonds.iter().zip(flags).filter(|&(&(dir, _), &flag)| flag != 0 && dir.floors().0 == 0);
        let across = if game.tiling == Tiling::Hex { 0.5 } else { 1.0 };
        let field = |(index, &value): (usize, &i64)| {
            let field = &game.fields[game.kinds[self.kind].fields[index]];
            match field.ty {
                // JavaScript's numbers would round a large one.
                Type::Number if field.names.is_empty() => json!(value.to_string()),
                Type::Number => json!(field.spell(value)),
                Type::Flag => json!(value != 0),
                Type::Direction => pair(Dir::unpack(value)),
            }
        };
        let fields = match (&self.appearance.glyph, self.appearance.sprite) {
            (None, None) => own.iter().enumerate().map(field).collect(),
            (glyph, _) => Vec::from_iter(glyph.iter().map(|it| json!(it))),
        };
        json!({
            "kind": self.kind,
            "color": self.appearance.color,
            "shape": format!("{:?}", self.appearance.shape),
            "tint": self.appearance.is_tint,
            "sprite": self.appearance.pixels(stage),
            "outline": Vec::from_iter(self.outline.iter().copied().map(pair)),
            "fields": fields,
            "bonds": Vec::from_iter(bonds.map(|((dir, _), _)| [dir.rows.into(), across * f64::from(dir.cols)])),
        })
    }
}
