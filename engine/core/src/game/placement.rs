//! A `Place`: what it lets the player choose, and how those choices are numbered.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use super::{Domain, Expr, FieldId, Pick, Stage, Thing, Type};

/// What is chosen for one `Place`: an *option* for each new entity, in rising order. An option is its
/// cell times the number of [fillings](Placement::fillings), plus its filling. Lists of options are in
/// canonical order when they are sorted as words are.
pub type Placed = SmallVec<[u32; 4]>;

#[derive(Clone, Debug, PartialEq)]
pub struct Placement {
    pub thing: Thing,
    /// The fields whose values are chosen, as they are written.
    pub open: Vec<FieldId>,
    pub count: Count,
    pub at: Expr,
}

/// How many entities a `Place` puts down. An engine may put its own formulas in.
#[derive(Clone, Debug, PartialEq)]
pub enum Count<F = Expr> {
    Exactly(F),
    Between(F, F),
    /// One on every cell that is offered.
    All,
}

impl<F> Count<F> {
    pub fn map<'a, G>(&'a self, mut change: impl FnMut(&'a F) -> G) -> Count<G> {
        match self {
            Self::Exactly(count) => Count::Exactly(change(count)),
            Self::Between(least, most) => Count::Between(change(least), change(most)),
            Self::All => Count::All,
        }
    }

    /// The counts that it allows on so many `cells`.
    pub fn range<E>(
        &self,
        cells: usize,
        mut value: impl FnMut(&F) -> Result<usize, E>,
    ) -> Result<RangeInclusive<usize>, E> {
        Ok(match self {
            Self::Exactly(count) => value(count).map(|count| count..=count)?,
            Self::Between(least, most) => value(least)?..=value(most)?,
            Self::All => cells..=cells,
        })
    }
}

impl Placement {
    /// Whether it leaves more to choose than a set number of cells.
    pub fn is_open(&self) -> bool {
        !self.open.is_empty() || !matches!(self.count, Count::Exactly(_))
    }

    /// What each open field ranges over.
    pub fn domains(&self, stage: &Stage) -> impl DoubleEndedIterator<Item = Domain> {
        self.open.iter().map(|&field| match (stage.game.fields[field].ty, stage.fields[field]) {
            (Type::Direction, bounds) if bounds.max > 0 => Domain::Directions,
            (_, bounds) => Domain::Numbers(bounds.min, bounds.max),
        })
    }

    /// In how many ways the open fields can be filled in. It saturates, as such a board is refused.
    pub fn fillings(&self, stage: &Stage) -> u32 {
        let product = self.domains(stage).fold(1, |all: u64, it| all.saturating_mul(it.size()));
        product.try_into().unwrap_or(u32::MAX)
    }

    /// The cell of an `option`, and the value that it gives each open field.
    pub fn decode(&self, stage: &Stage, mut option: u32) -> (usize, SmallVec<[i64; 2]>) {
        let mut values = SmallVec::new();
        for domain in self.domains(stage).rev() {
            let size = domain.size() as u32;
            values.push(match domain.pick(option % size) {
                Pick::Dir(dir) => dir.pack(),
                Pick::Number(number) => number,
                Pick::Cell(_) | Pick::Walk(_) => unreachable!("no field holds one"),
            });
            option /= size;
        }
        values.reverse();
        (option as usize, values)
    }

    /// The value that an `option` gives to `field`, if that is open.
    pub fn chosen(&self, stage: &Stage, option: u32, field: FieldId) -> Option<i64> {
        let index = self.open.iter().position(|&it| it == field)?;
        Some(self.decode(stage, option).1[index])
    }
}

/// What a `Place` offers when the setup comes to it.
#[derive(Clone, Debug)]
pub struct Offer {
    /// In reading order.
    pub cells: Vec<u32>,
    pub counts: RangeInclusive<usize>,
    pub fillings: u32,
}

impl Offer {
    /// Whether it has enough cells for some count.
    pub fn can_be_met(&self) -> bool {
        !self.counts.is_empty() && *self.counts.start() <= self.cells.len()
    }

    pub fn has(&self, option: u32) -> bool {
        self.cells.binary_search(&(option / self.fillings)).is_ok()
    }
}
