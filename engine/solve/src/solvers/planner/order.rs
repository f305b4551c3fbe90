//! An order in which to fill the targets, and how far a state has come in it.

use super::set::Set;

/// With tokens on all of `base`, those of `next` can be filled in any order.
#[derive(Clone, Copy)]
struct Stage {
    base: Set,
    next: Set,
    /// How many moves of a token are left once `base` is filled.
    left: u16,
}

/// Its stages, the last first.
#[derive(Clone, Default)]
pub struct Order(Vec<Stage>);

impl Order {
    /// The order in which any target may come first.
    pub fn free(targets: Set) -> Self {
        let mut order = Self::default();
        order.precede(Set::default(), targets);
        order
    }

    /// Adds a stage before the others.
    pub fn precede(&mut self, base: Set, next: Set) {
        let left = self.0.last().map_or(0, |stage| stage.left) + next.len().max(1) as u16;
        self.0.push(Stage { base, next, left });
    }

    /// The stages that `tokens` are at, or that one move could bring them to.
    pub fn near(&self, tokens: Set) -> Nearby {
        let near = |stage: &Stage| {
            let lacking = stage.base - tokens;
            let left = stage.left - (stage.next & tokens).len() as u16;
            (lacking.len() <= 1).then(|| (lacking.first(), Stage { left, ..*stage }))
        };
        Nearby(self.0.iter().filter_map(near).collect())
    }
}

/// Stages, each with the fact of its base that is lacking.
pub struct Nearby(Vec<(Option<u16>, Stage)>);

impl Nearby {
    /// How many moves of a token are left.
    pub fn left(&self) -> u16 {
        self.0.iter().find(|(lacking, _)| lacking.is_none()).map_or(0, |(_, stage)| stage.left)
    }

    /// The same, after a token has moved.
    pub fn left_after(&self, take: u16, put: u16) -> u16 {
        let mut stages = self.0.iter().filter(|(lacking, _)| lacking.is_none_or(|it| it == put));
        stages.find(|(_, stage)| !stage.base.has(take)).map_or(
            0,
            |(_, Stage { next, left, .. })| {
                left + u16::from(next.has(take)) - u16::from(next.has(put))
            },
        )
    }
}
