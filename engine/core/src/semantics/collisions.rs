//! The lists in which one round of a `Move` is worked out.

use std::ops::Range;

use super::event::Obstacle;
use super::runtime::{Cell, Id};
use crate::game::Dir;

/// An entity that wants to move, or is pushed.
#[derive(Clone)]
pub(super) struct Mover {
    pub id: Id,
    pub dir: Dir,
    /// The cells that it would enter, as a part of [`Collisions::targets`].
    pub targets: Range<usize>,
    pub leaves_board: bool,
    pub pushed: bool,
    pub stopped: Option<Obstacle<Id>>,
    /// The first link in the list of movers that stop if this one does.
    pub waiting: Option<u32>,
}

/// An entity in a line of pushes, with `depth` others behind it.
#[derive(Clone, Copy)]
pub(super) struct Push {
    pub id: Id,
    pub dir: Dir,
    pub depth: i64,
    /// The same entity's previous push, in another direction.
    pub earlier: Option<u32>,
}

/// What a round knows of an entity.
#[derive(Clone, Copy, Default)]
pub(super) struct Note {
    pub mover: Option<u32>,
    pub push: Option<u32>,
    /// The next entity with the same `together` label. They form a ring.
    pub mate: Option<Id>,
    /// The conditions of `push` hold for the entity.
    pub yields: bool,
    /// A step with `survive` selected the entity, so it blocks no mover.
    pub is_rival: bool,
    pub is_gone: bool,
    is_noted: bool,
}

/// An engine can keep this from step to step, to save allocations.
#[derive(Clone, Default)]
pub struct Collisions {
    pub(super) movers: Vec<Mover>,
    pub(super) targets: Vec<Cell>,
    pub(super) pushes: Vec<Push>,
    /// A waiting mover, and the next link of its list.
    links: Vec<(u32, Option<u32>)>,
    /// By id.
    pub(super) notes: Vec<Note>,
    noted: Vec<Id>,
    pub(super) newly_stopped: Vec<u32>,
    /// A layer (the high half) and a cell, and the number of an entity that wants them.
    pub(super) claims: Vec<(u64, u32)>,
    /// For each such number, the entity's keys and then its cell.
    pub(super) ranks: Vec<i64>,
}

impl Collisions {
    /// Roughly the memory that the lists hold.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.notes[..]) + 2 * size_of::<Mover>() * self.movers.capacity()
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.noted.drain(..).for_each(|id| self.notes[id as usize] = Note::default());
        self.movers.clear();
        self.targets.clear();
        self.links.clear();
        self.newly_stopped.clear();
        self.claims.clear();
        self.ranks.clear();
    }

    #[inline]
    pub(super) fn note(&self, id: Id) -> Note {
        self.notes.get(id as usize).copied().unwrap_or_default()
    }

    #[inline]
    pub(super) fn note_mut(&mut self, id: Id) -> &mut Note {
        if self.notes.len() <= id as usize {
            self.notes.resize(id as usize + 1, Note::default());
        }
        if !std::mem::replace(&mut self.notes[id as usize].is_noted, true) {
            self.noted.push(id);
        }
        &mut self.notes[id as usize]
    }

    /// Adds `push`, unless its entity moves by itself or is already pushed that way. With
    /// `only_moving`, a push passes only to a mover that is not stopped.
    #[inline]
    pub(super) fn add_push(&mut self, push: Push, only_moving: bool) -> bool {
        let Note { mover, push: earlier, .. } = self.note(push.id);
        let is_allowed = match mover.map(|it| &self.movers[it as usize]) {
            Some(mover) => mover.pushed && !(only_moving && mover.stopped.is_some()),
            None => !only_moving,
        };
        let mut others = std::iter::successors(earlier, |&it| self.pushes[it as usize].earlier);
        let is_new = is_allowed && others.all(|it| self.pushes[it as usize].dir != push.dir);
        if is_new {
            self.note_mut(push.id).push = Some(self.pushes.len() as u32);
            self.pushes.push(Push { earlier, ..push });
        }
        is_new
    }

    /// Hands `push` on to the rest of its entity's body.
    #[inline]
    pub(super) fn push_mates(&mut self, push: Push, only_moving: bool) {
        let mut id = push.id;
        while let Some(mate) = self.note(id).mate.filter(|&mate| mate != push.id) {
            id = mate;
            self.add_push(Push { id, ..push }, only_moving);
        }
    }

    #[inline]
    pub(super) fn claim(&mut self, layer: u8, cell: Cell, claimant: usize) {
        self.claims.push((u64::from(layer) << 32 | u64::from(cell), claimant as u32));
    }

    /// Keeps the claims that lose: all on a shared cell, but for the best if there are `keys`.
    pub(super) fn keep_losers(&mut self, keys: usize) {
        let rank = |claimant: u32| &self.ranks[claimant as usize * (keys + 1)..][..keys + 1];
        let mut losers = Vec::new();
        self.claims.sort_unstable();
        for rivals in self.claims.chunk_by_mut(|a, b| a.0 == b.0).filter(|it| it.len() > 1) {
            rivals.sort_unstable_by_key(|&(_, claimant)| rank(claimant));
            losers.extend(&rivals[keys.min(1)..]);
        }
        self.claims.clear();
        self.claims.append(&mut losers);
    }

    #[inline]
    pub(super) fn wait_for(&mut self, waiter: usize, ahead: u32) {
        let next = self.movers[ahead as usize].waiting.replace(self.links.len() as u32);
        self.links.push((waiter as u32, next));
    }

    #[inline]
    pub(super) fn stop(&mut self, mover: u32, by: Obstacle<Id>) {
        if let stopped @ None = &mut self.movers[mover as usize].stopped {
            *stopped = Some(by);
            self.newly_stopped.push(mover);
        }
    }

    /// Stops all that wait for the newly stopped, directly or not.
    #[inline]
    pub(super) fn stop_waiters(&mut self) {
        while let Some(ahead) = self.newly_stopped.pop() {
            let Mover { id, mut waiting, .. } = self.movers[ahead as usize];
            while let Some((waiter, next)) = waiting.map(|it| self.links[it as usize]) {
                self.stop(waiter, Obstacle::Entity(id));
                waiting = next;
            }
        }
    }

    /// The cell that an entity of one cell moves to, unless it stays.
    #[inline]
    pub(super) fn destination(&self, id: Id) -> Option<Cell> {
        let mover = &self.movers[self.note(id).mover? as usize];
        mover.stopped.is_none().then(|| self.targets[mover.targets.start])
    }
}
