//! What moves make of states, as diagrams that leave out every bit that a move only hands on.
//!
//! A move in a grid game touches a few bits, so that an image need not look past the last of them.
//! A condition on states is a relation too: it hands on those that meet it.

use foldhash::HashMap;

/// A place in the order of the bits.
pub type Level = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Relation(pub u32);

impl Relation {
    pub const NEVER: Self = Self(0);
    /// Hands on all the bits that are left.
    pub const SAME: Self = Self(1);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heading {
    Forward,
    Backward,
}

/// How a relation goes on, by a bit's value before and after.
pub type Branches = [[Relation; 2]; 2];

pub struct Relations {
    nodes: Vec<(Level, Branches)>,
    known: HashMap<(Level, Branches), Relation>,
}

fn handing_on(rest: Relation) -> Branches {
    [[rest, Relation::NEVER], [Relation::NEVER, rest]]
}

impl Relations {
    pub fn new() -> Self {
        let ends = [Relation::NEVER, Relation::SAME].map(|it| (Level::MAX, handing_on(it)));
        Self { nodes: ends.into(), known: HashMap::default() }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn add(&mut self, level: Level, branches: Branches) -> Relation {
        if branches == handing_on(branches[0][0]) {
            return branches[0][0];
        }
        *self.known.entry((level, branches)).or_insert_with(|| {
            self.nodes.push((level, branches));
            Relation(self.nodes.len() as u32 - 1)
        })
    }

    /// Whether it always leaves as many bits set at these `levels`, which are in order.
    pub fn conserves(&self, relation: Relation, levels: &[Level]) -> bool {
        // What the bits before each node have gained. It must be the same on every way there.
        let (mut gains, mut open) =
            (HashMap::from_iter([(Relation::SAME, 0)]), vec![(relation, 0)]);
        while let Some((relation, gain)) = open.pop() {
            match gains.insert(relation, gain) {
                _ if relation == Relation::NEVER => {}
                Some(known) if known != gain => return false,
                Some(_) => {}
                None => {
                    let (level, [[stays_off, on], [off, stays_on]]) =
                        self.nodes[relation.0 as usize];
                    let weight = i32::from(levels.binary_search(&level).is_ok());
                    open.extend([
                        (stays_off, gain),
                        (on, gain + weight),
                        (off, gain - weight),
                        (stays_on, gain),
                    ]);
                }
            }
        }
        true
    }

    /// That of the first bit that it reads or changes.
    #[inline]
    pub fn level(&self, relation: Relation) -> Level {
        self.nodes[relation.0 as usize].0
    }

    /// At a `level` that is not past its own.
    #[inline]
    pub fn branches(&self, relation: Relation, level: Level, heading: Heading) -> Branches {
        match self.nodes[relation.0 as usize] {
            (own, _) if own != level => handing_on(relation),
            (_, branches) if heading == Heading::Forward => branches,
            (_, [[stays_off, on], [off, stays_on]]) => [[stays_off, off], [on, stays_on]],
        }
    }
}
