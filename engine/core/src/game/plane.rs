//! The endless plane. It is played on a torus whose entities keep clear of the seam, so that no
//! formula can tell the two apart. The torus grows whenever an entity comes near.

use std::ops::Range;
use std::sync::Arc;

use super::{Does, Expr, Geometry, MAX_CELLS, Op, Stage, Step, Type, World};
use crate::text::Span;

/// A rectangle of cells: its rows and its columns.
pub type Area = [Range<usize>; 2];

#[derive(Clone, Debug)]
pub struct Plane {
    /// So many lines along each side must be empty before a turn. That is one more than a turn reaches.
    pub rim: usize,
    /// Where the board that was written lies.
    pub written: Area,
}

/// Why the plane cannot hold a state.
#[derive(Clone, Copy, Debug)]
pub enum Overflow {
    /// The state needs more than [`MAX_CELLS`].
    TooLarge,
    /// Entities have appeared out of the reach of all others, and so on endlessly many cells.
    Filled,
}

impl Stage {
    /// A larger stage with `world` on it, if that needs more room for a turn.
    pub fn grown(&self, world: &World) -> Result<Option<(Self, World)>, Overflow> {
        let Some(Plane { rim, written }) = &self.plane else { return Ok(None) };
        self.check_plane(world)?;
        let (Geometry { rows, cols, .. }, wraps) = (self.geometry, self.geometry.wraps());
        let [down, across] = world.extent(self.geometry).unwrap_or_else(|| written.clone());
        let gaps = [down.start, rows - down.end, across.start, cols - across.end];
        if wraps && (gaps.iter().all(|gap| gap >= rim) || world.extent(self.geometry).is_none()) {
            return Ok(None);
        }
        // Growth by a share of the size keeps the copying linear.
        let sides = |share: usize| {
            [0, 1, 2, 3].map(|side| match rim.saturating_sub(gaps[side]) {
                0 => 0,
                lack if !wraps => lack + 1,
                lack => lack + 1 + [rows, cols][side / 2] / share,
            })
        };
        let fits = |[above, below, left, right]: &[usize; 4]| {
            (above + rows + below).saturating_mul(left + cols + right) <= MAX_CELLS
        };
        let [above, below, left, right] =
            [8, 32, 128].map(sides).into_iter().find(fits).ok_or(Overflow::TooLarge)?;
        let size = (above + rows + below, left + cols + right);
        let geometry = Geometry { rows: size.0, cols: size.1, wraps: [true; 2], ..self.geometry };
        let shift = |lines: &Range<usize>, by| lines.start + by..lines.end + by;
        let written = [shift(&written[0], above), shift(&written[1], left)];
        let world = world.copied(self.geometry, &[0..rows, 0..cols], geometry, (above, left));
        let plane = Some(Plane { rim: *rim, written });
        Ok(Some((Self { geometry, plane, ..self.clone() }, world)))
    }

    /// Fails if the last turn has filled the plane: only then does an entity stand on the seam.
    pub fn check_plane(&self, world: &World) -> Result<(), Overflow> {
        let is_torus = self.plane.is_some() && self.geometry.wraps();
        match is_torus.then(|| world.extent(self.geometry)).flatten() {
            Some([rows, _]) if rows.start == 0 => Err(Overflow::Filled),
            _ => Ok(()),
        }
    }

    /// What is shown of the plane: the board that was written, and as much more as the entities need.
    pub fn shown(&self, world: &World) -> Area {
        let Geometry { rows, cols, .. } = self.geometry;
        let Some(Plane { written, .. }) = &self.plane else { return [0..rows, 0..cols] };
        let extent = world.extent(self.geometry).unwrap_or_else(|| written.clone());
        [0, 1]
            .map(|it| written[it].start.min(extent[it].start)..written[it].end.max(extent[it].end))
    }

    /// A stage that does not grow, on which a turn faults where this one would grow before it.
    /// An engine that runs it need know nothing of the plane.
    pub fn fenced(&self) -> Self {
        let Some(Plane { rim, .. }) = self.plane else { return self.clone() };
        let span = Span::default();
        let flag = |op, args| Expr::new(op, Type::Flag, args, span);
        let number = |value: usize| Expr::constant(value as i64, Type::Number, span);
        let any_of = |flags| Expr::fold(Op::Or, Type::Flag, flags, span);
        let sides = [(Op::Row, self.geometry.rows), (Op::Col, self.geometry.cols)];
        let sides = sides.into_iter().flat_map(|(axis, size)| {
            let place = || Expr::leaf(axis, Type::Number, span);
            let last = number(size.saturating_sub(rim + 1));
            [flag(Op::Less, vec![place(), number(rim)]), flag(Op::Greater, vec![place(), last])]
        });
        let kinds = (0..self.game.kinds.len()).map(|kind| flag(Op::Kind(kind), Vec::new()));
        let in_rim = flag(Op::And, vec![any_of(kinds.collect()), any_of(sides.collect())]);
        let mut game = (*self.game).clone();
        game.turn.insert(0, Step::part(Does::Assert(!in_rim.anywhere(), "it needs room".into())));
        Self { game: Arc::new(game), plane: None, ..self.clone() }
    }
}
