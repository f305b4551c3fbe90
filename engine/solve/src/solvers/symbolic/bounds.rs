//! Which bits can be set together with each place of the leading entity.
//!
//! From the start, this shows that the entity never shares a cell with what it pushes. From the
//! goal, it shows the cells from which a thing can never get home. Both err on the safe side.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use gridwright_search::Worked;

use super::MAX_BITS;
use super::relation::{Heading, Level, Relation, Relations};
use super::sets::{Set, Sets};

/// A set of levels.
#[derive(Clone, Copy, PartialEq)]
pub struct Mask([u64; MAX_BITS / 64]);

impl Mask {
    const NONE: Self = Self([0; _]);

    pub fn of(levels: impl IntoIterator<Item = Level>) -> Self {
        levels.into_iter().fold(Self::NONE, Self::with)
    }

    fn with(mut self, level: Level) -> Self {
        self.0[level as usize / 64] |= 1 << (level % 64);
        self
    }

    pub fn has(&self, level: Level) -> bool {
        self.0[level as usize / 64] >> (level % 64) & 1 == 1
    }

    fn zip(self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|word| operation(self.0[word], other.0[word])))
    }

    fn or(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }

    /// Its levels from `first` on, and before `end`.
    fn between(self, first: Level, end: Level) -> Self {
        let from = |level: Level, word: usize| {
            u64::MAX.unbounded_shl(level.saturating_sub(64 * word as u32))
        };
        Self(std::array::from_fn(|word| self.0[word] & from(first, word) & !from(end, word)))
    }
}

/// By the value of the first `head` bits, the other bits that may be set.
#[derive(Clone)]
pub struct Bounds {
    head: Level,
    masks: BTreeMap<u32, Mask>,
}

impl Bounds {
    /// Those of one state, by the levels of its set bits.
    pub fn of(head: Level, state: &[Level]) -> Self {
        let (own, rest) = state.split_at(state.partition_point(|&level| level < head));
        let place = own.iter().map(|level| 1 << level).sum();
        Self { head, masks: [(place, Mask::of(rest.iter().copied()))].into() }
    }

    /// The bits that may be set at some place, and those of the head.
    pub fn anywhere(&self) -> Mask {
        let head = Mask::of(0..self.head);
        self.masks.values().copied().fold(head, Mask::or)
    }

    /// Widens them until `moves` lead to nothing outside them, but never past the `outer` bounds.
    pub fn close(
        mut self,
        sets: &Sets,
        moves: &[Relation],
        heading: Heading,
        outer: Option<&Self>,
    ) -> Worked<Self> {
        let mut open = BTreeSet::from_iter(self.masks.keys().copied());
        let mut follower = Follower::new(&sets.relations, heading, self.head);
        while !open.is_empty() {
            for place in std::mem::take(&mut open) {
                sets.watch.check()?;
                for (to, mut mask) in follower.follow(place, self.masks[&place], moves) {
                    if let Some(outer) = outer {
                        let Some(&most) = outer.masks.get(&to) else { continue };
                        mask = mask.zip(most, |a, b| a & b);
                    }
                    let wider = self.masks.get(&to).map_or(mask, |&known| known.or(mask));
                    open.extend((self.masks.insert(to, wider) != Some(wider)).then_some(to));
                }
            }
        }
        Ok(self)
    }

    /// Those of the states of `set`.
    pub fn around(head: Level, set: &Set) -> Self {
        let masks = set.supports(head).into_iter().map(|(place, levels)| (place, Mask::of(levels)));
        Self { head, masks: masks.collect() }
    }

    /// All the states within them.
    pub fn states(&self, sets: &Sets) -> Worked<Set> {
        self.masks.iter().try_fold(sets.nothing(), |all, (place, mask)| {
            let head = (0..self.head).filter(|level| place >> level & 1 == 1).map(|it| (it, true));
            let rest =
                (self.head..MAX_BITS as Level).filter(|&it| mask.has(it)).map(|it| (it, false));
            sets.or(&all, &sets.product(&Vec::from_iter(head.chain(rest)))?)
        })
    }
}

/// Takes a place and its mask through relations.
struct Follower<'a> {
    relations: &'a Relations,
    heading: Heading,
    head: Level,
    mask: Mask,
    done: HashMap<Relation, Option<Mask>>,
}

impl<'a> Follower<'a> {
    fn new(relations: &'a Relations, heading: Heading, head: Level) -> Self {
        Self { relations, heading, head, mask: Mask::NONE, done: HashMap::default() }
    }

    fn follow(&mut self, place: u32, mask: Mask, moves: &[Relation]) -> Vec<(u32, Mask)> {
        self.mask = mask;
        self.done.clear();
        let mut ways = Vec::from_iter(moves.iter().map(|&relation| (0, relation)));
        for level in 0..self.head {
            let onward = |(to, relation): (u32, Relation)| {
                let branches = self.relations.branches(relation, level, self.heading);
                let [clear, set] = branches[place as usize >> level & 1];
                [(to, clear), (to | 1 << level, set)]
            };
            ways = ways.into_iter().flat_map(onward).filter(|it| it.1 != Relation::NEVER).collect();
        }
        ways.into_iter().filter_map(|(to, rest)| Some((to, self.after(rest, self.head)?))).collect()
    }

    /// The bits from the `first` on that may be set after `relation`, if it applies at all.
    fn after(&mut self, relation: Relation, first: Level) -> Option<Mask> {
        let level = self.relations.level(relation);
        let own = match (relation, self.done.get(&relation)) {
            (Relation::NEVER, _) => None,
            (Relation::SAME, _) => Some(Mask::NONE),
            (_, Some(&known)) => known,
            _ => {
                let branches = self.relations.branches(relation, level, self.heading);
                let possible = &branches[..1 + usize::from(self.mask.has(level))];
                let each = possible.iter().flat_map(|&[clear, set]| {
                    [
                        self.after(clear, level + 1),
                        self.after(set, level + 1).map(|it| it.with(level)),
                    ]
                });
                let own = each.flatten().reduce(Mask::or);
                *self.done.entry(relation).or_insert(own)
            }
        };
        Some(own?.or(self.mask.between(first, level)))
    }
}
