//! The entities of a state, as programs see them.

use gridwright_core::game::{self, Dir, Stage, Type, World};

/// The value of a field, a counter or a formula. `Display` spells it as rules do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FieldValue {
    /// `true` or `false`.
    Flag(bool),
    /// A whole number.
    Number(i64),
    /// So many rows down, and so many columns right.
    Direction(i32, i32),
}

impl FieldValue {
    pub(crate) fn new(ty: Type, value: i64) -> Self {
        let dir = Dir::unpack(value);
        match ty {
            Type::Flag => Self::Flag(value != 0),
            Type::Number => Self::Number(value),
            Type::Direction => Self::Direction(dir.rows, dir.cols),
        }
    }

    /// As the engine holds it.
    pub(crate) fn typed(self) -> (Type, i64) {
        match self {
            Self::Flag(flag) => (Type::Flag, flag.into()),
            Self::Number(number) => (Type::Number, number),
            Self::Direction(rows, cols) => (Type::Direction, Dir::new(rows, cols).pack()),
        }
    }
}

impl std::fmt::Display for FieldValue {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (ty, value) = self.typed();
        out.write_str(&ty.spell(value))
    }
}

/// Something on the board: see [`Position::entities`](crate::Position::entities).
#[derive(Clone)]
pub struct Entity<'a> {
    stage: &'a Stage,
    letter: Option<&'a str>,
    /// The first row and column that are shown of the board.
    corner: [usize; 2],
    inner: game::Entity,
}

impl<'a> Entity<'a> {
    /// In the reading order of their first cells.
    pub(crate) fn all(stage: &'a Stage, world: &'a World) -> Vec<Self> {
        let kinds: Vec<_> =
            stage.game.declared_kinds().flat_map(|it| stage.game.levels(it)).collect();
        let entities = world.entities(&stage.game, &kinds).into_iter();
        let corner = stage.shown(world).map(|lines| lines.start);
        entities
            .map(|inner| Self { stage, letter: world.letter(inner.id), corner, inner })
            .collect()
    }

    /// The name of its kind.
    pub fn kind(&self) -> &'a str {
        &self.stage.game.kinds[self.inner.kind].name
    }

    /// The row and the column of each of its cells, in reading order. Only a rigid piece has several.
    pub fn cells(&self) -> Vec<(usize, usize)> {
        let places = self.inner.cells.iter().map(|&cell| self.stage.geometry.place(cell));
        places.map(|(row, col)| (row - self.corner[0], col - self.corner[1])).collect()
    }

    /// The token by which moves name a rigid piece.
    pub fn letter(&self) -> Option<&'a str> {
        self.letter
    }

    /// Each field's name and value, in the order of the rules.
    pub fn fields(&self) -> Vec<(&'a str, FieldValue)> {
        let game = &*self.stage.game;
        let fields =
            game.kinds[self.inner.kind].own_fields().iter().map(|&field| &game.fields[field]);
        let values = fields.zip(&self.inner.fields);
        values.map(|(field, &value)| (&*field.name, FieldValue::new(field.ty, value))).collect()
    }

    /// The value of one field, if its kind has one of that name.
    pub fn field(&self, name: &str) -> Option<FieldValue> {
        self.fields().into_iter().find_map(|(own, value)| (own == name).then_some(value))
    }
}

impl std::fmt::Debug for Entity<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Entity")
            .field("kind", &self.kind())
            .field("cells", &self.cells())
            .field("letter", &self.letter)
            .field("fields", &self.fields())
            .finish()
    }
}
