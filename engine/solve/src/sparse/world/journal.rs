//! Changes to a world that can be taken back. Savepoints nest.

use std::iter::zip;
use std::ops::Range;

use super::{Body, GONE, Id, SparseWorld};

impl SparseWorld {
    /// Notes an entity as it is, before its first change since the innermost savepoint.
    #[inline(always)]
    pub(super) fn save(&mut self, id: Id) {
        let body = &mut self.bodies[id as usize];
        if usize::from(body.saved) < self.savepoints.len() {
            self.saved.push((id, *body));
            body.saved = self.savepoints.len() as u16;
            if self.stride > 0 {
                self.saved_values.extend_from_slice(&self.values[self.range(id as usize)]);
            }
        }
    }

    #[inline]
    pub fn savepoint(&mut self) {
        self.savepoints.push(self.saved.len());
        self.numbers[..self.counters].iter().for_each(|&it| self.saved_counters.push(it));
    }

    fn first_saved(&self) -> usize {
        self.savepoints.last().copied().unwrap_or(0)
    }

    /// A bit for each kind touched since the innermost savepoint. Kinds 64 apart share a bit.
    #[inline(always)]
    pub fn touched_kinds(&self) -> u64 {
        let saved = self.saved[self.first_saved()..].iter();
        let bit = |body: &Body| u64::from(body.cell != GONE) << (body.kind % 64);
        saved.fold(0, |kinds, (id, old)| kinds | bit(old) | bit(self.body(*id)))
    }

    /// Each entity touched since the innermost savepoint, as it was and as it is, where it exists.
    pub fn touched(&self) -> impl Iterator<Item = &Body> {
        let saved = self.saved[self.first_saved()..].iter();
        saved.flat_map(|(id, old)| [old, self.body(*id)]).filter(|body| body.cell != GONE)
    }

    /// Whether the state differs from that at the innermost savepoint.
    #[inline]
    pub fn has_changed(&self) -> bool {
        let mut births = 0;
        for (index, (id, old)) in self.saved.iter().enumerate().skip(self.first_saved()) {
            births += i32::from(self.body(*id).cell != GONE) - i32::from(old.cell != GONE);
            let is_like = |now: Id| {
                let Body { cell, shape, kind, .. } = *self.body(now);
                (cell, shape, kind) == (old.cell, old.shape, old.kind)
                    && zip(self.fields(now), &self.saved_values[self.range(index)])
                        .all(|(a, b)| a == b)
            };
            if old.cell != GONE && !self.at(old.layer, old.cell).is_some_and(is_like) {
                return true;
            }
        }
        let before = &self.saved_counters[self.saved_counters.len() - self.counters..];
        births != 0 || zip(before, &self.numbers).any(|(before, now)| before != now)
    }

    /// Takes back all changes since the innermost savepoint, and closes it.
    #[inline]
    pub fn roll_back(&mut self) {
        let first = self.first_saved();
        match self.saved[first..] {
            [] => {}
            // One plain entity has moved, which is the commonest change.
            [(id, old)]
                if self.stride == 0
                    && old.shape == 0
                    && old.cell != GONE
                    && (old.serial, old.kind) == (self.body(id).serial, self.body(id).kind) =>
            {
                self.carry_unsaved(id, old.cell);
                self.bodies[id as usize].saved = old.saved;
            }
            _ => self.restore(first..self.saved.len()),
        }
        let before = self.saved_counters.len() - self.counters;
        (0..self.counters).for_each(|it| self.set_counter(it, self.saved_counters[before + it]));
        self.close_savepoint(first);
    }

    fn restore(&mut self, saved: Range<usize>) {
        for index in saved.clone() {
            let (id, old) = self.saved[index];
            let now = *self.body(id);
            if now.cell != GONE {
                self.paint(id, false);
                if old.cell == GONE || old.kind != now.kind {
                    self.remove_member(id);
                }
            }
        }
        for index in saved.clone() {
            let (id, old) = self.saved[index];
            let now = *self.body(id);
            self.bodies[id as usize] = Body { rank: now.rank, is_spare: now.is_spare, ..old };
            if self.stride > 0 {
                let (to, from) = (self.range(id as usize), self.range(index));
                self.values[to].copy_from_slice(&self.saved_values[from]);
            }
            if old.cell != GONE {
                self.paint(id, true);
                if now.cell == GONE || old.kind != now.kind {
                    self.add_member(id);
                }
            } else if !std::mem::replace(&mut self.bodies[id as usize].is_spare, true) {
                self.spare.push(id);
            }
        }
    }

    /// Closes the innermost savepoint and keeps its changes, which an outer one can still take back.
    pub fn commit(&mut self) {
        let (mut kept, outer) = (self.first_saved(), self.savepoints.len() as u16 - 1);
        for index in self.first_saved()..self.saved.len() {
            let (id, old) = self.saved[index];
            self.bodies[id as usize].saved = outer;
            if old.saved < outer {
                self.saved[kept] = (id, old);
                let from = self.range(index);
                self.saved_values.copy_within(from, kept * self.stride);
                kept += 1;
            }
        }
        self.close_savepoint(kept);
    }

    #[inline(always)]
    fn close_savepoint(&mut self, still_saved: usize) {
        self.savepoints.pop();
        self.saved.truncate(still_saved);
        self.saved_values.truncate(still_saved * self.stride);
        self.saved_counters.truncate(self.savepoints.len() * self.counters);
    }
}
