//! Walks a space layer by layer. Threads share the work of a layer, and its states are merged in
//! canonical order, so that nothing depends on how many threads there are.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::bitmap::Bitmap;
use super::piece::{Piece, Share, find_owners, gather_fresh, take_share};
use super::table::{self, Inserted, Table, by_width};
use super::trail::Trail;
use super::{Children, Found, Limit, Plan, Setup, Space, Verdicts, Watch, Worker};
use crate::game::Status;

/// Why a walk ended before its last layer.
pub(super) enum Stop {
    /// It was to stop at a win, and the last state is one.
    Won,
    Limit(Limit),
    /// The way to the fault; empty unless the trail is kept.
    Fault(Found),
}

impl From<Limit> for Stop {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

/// What a walk remembers besides the visited states. Each includes those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Keep {
    Nothing,
    Trail,
    Edges,
}

/// New states, as they are shown to a job.
pub(super) struct Reached<'a> {
    pub first: u32,
    pub keys: &'a [u32],
    pub verdicts: &'a Verdicts,
}

/// States still to expand: their keys and, with a trail, their numbers.
#[derive(Default)]
struct Layer {
    keys: Vec<u32>,
    numbers: Vec<u32>,
}

pub(super) struct Walker<'a> {
    space: &'a dyn Space,
    plan: &'a Plan,
    watch: &'a Watch,
    keep: Keep,
    pub stop_at_win: bool,
    /// In layers before this one, every child is taken to be new.
    pub first_checked: u32,
    workers: Vec<Mutex<Box<dyn Worker + 'a>>>,
    table: Table,
    /// It takes the table's place once it would be no larger.
    bitmap: Option<Bitmap>,
    pieces: Vec<Piece>,
    frontier: Layer,
    next: Layer,
    /// States in earlier walks, which count towards the limit.
    pub earlier: u64,
    pub states: u64,
    /// The states at each distance. The last is the layer being made.
    pub depths: Vec<u64>,
    pub trail: Trail,
    /// Source, target and label.
    pub edges: Vec<[u32; 3]>,
    /// The first state with moves that may be missing from `edges`.
    pub expanded: u32,
}

type Observer<'o> = dyn FnMut(u32, Reached) + 'o;

impl<'a> Walker<'a> {
    pub fn new(
        space: &'a dyn Space,
        plan: &'a Plan,
        watch: &'a Watch,
        keep: Keep,
    ) -> Result<Self, Limit> {
        Ok(Self {
            space,
            plan,
            watch,
            keep,
            stop_at_win: false,
            first_checked: 0,
            workers: vec![Mutex::new(space.worker(watch))],
            table: Table::new(space.width(), keep == Keep::Edges, plan.threads)?,
            bitmap: None,
            pieces: Vec::new(),
            frontier: Layer::default(),
            next: Layer::default(),
            earlier: 0,
            states: 0,
            depths: vec![0],
            trail: Trail::new(plan.labels),
            edges: Vec::new(),
            expanded: 0,
        })
    }

    pub fn depth(&self) -> u32 {
        self.depths.len() as u32 - 1
    }

    /// Whether states are left to expand.
    pub fn is_open(&self) -> bool {
        !self.next.keys.is_empty()
    }

    /// Adds the starts of `setups` to the first layer.
    pub fn seed(&mut self, setups: &[Setup], observe: &mut Observer) -> Result<(), Stop> {
        self.absorb(setups.len(), setups, observe, &|worker, range, out| {
            worker.start(&setups[range], out)
        })
    }

    /// Expands layer after layer, until no state is left or `bound` is reached.
    pub fn run(&mut self, bound: Option<u32>, observe: &mut Observer) -> Result<(), Stop> {
        let width = self.space.width();
        while self.is_open() && bound.is_none_or(|bound| self.depth() < bound) {
            std::mem::swap(&mut self.frontier, &mut self.next);
            self.next.keys.clear();
            self.next.numbers.clear();
            self.depths.push(0);
            let keys = std::mem::take(&mut self.frontier.keys);
            let outcome = self.absorb(keys.len() / width, &[], observe, &|worker, range, out| {
                worker.expand(&keys[range.start * width..range.end * width], out)
            });
            self.frontier.keys = keys;
            outcome?;
        }
        self.expanded = self.next.numbers.first().copied().unwrap_or(self.states as u32);
        Ok(())
    }

    /// Takes in the children of `parents` things, which `produce` makes a batch at a time.
    fn absorb(
        &mut self,
        parents: usize,
        setups: &[Setup],
        observe: &mut Observer,
        produce: &Produce,
    ) -> Result<(), Stop> {
        /// Enough work in a wave to pay for waking the threads.
        const PIECES_A_THREAD: usize = 40;
        let (batch, width, threads) = (self.space.batch(), self.space.width(), self.plan.threads);
        let (mut offset, traced) = (0, self.keep >= Keep::Trail);
        while offset < parents {
            let left = (parents - offset).div_ceil(batch);
            let count =
                if threads > 1 && left >= 4 { left.min(threads * PIECES_A_THREAD) } else { 1 };
            let mut pieces = std::mem::take(&mut self.pieces);
            pieces.resize_with(pieces.len().max(count), Piece::default);
            let wave = &mut pieces[..count];
            wave.iter_mut()
                .zip((offset..).step_by(batch))
                .for_each(|(piece, offset)| piece.offset = offset);
            let in_table = self.bitmap.is_none() && self.depth() >= self.first_checked;
            let shape = self.table.shape;
            let shared = in_table && count > 1 && self.keep != Keep::Edges;
            self.each_piece(wave, &|worker, piece| {
                piece.clear();
                piece.children.traced = traced;
                produce(
                    worker,
                    piece.offset..parents.min(piece.offset + batch),
                    &mut piece.children,
                )?;
                if shared {
                    by_width!(width, find_owners(piece, shape, threads));
                }
                Ok(())
            })?;
            self.report(wave, parents * width)?;
            if shared { self.insert_shared(wave) } else { self.insert_alone(wave) }?;
            self.each_piece(wave, &|worker, piece| {
                if shared {
                    piece.merge_fresh();
                }
                by_width!(width, gather_fresh(piece, width));
                worker.judge(&piece.fresh_keys, &mut piece.verdicts)
            })?;
            wave.iter_mut().try_for_each(|piece| self.commit(piece, setups, observe))?;
            self.consider_bitmap()?;
            self.pieces = pieces;
            offset += count * batch;
        }
        Ok(())
    }

    fn each_piece(&mut self, wave: &mut [Piece], work: &Work) -> Result<(), Limit> {
        if let [only] = wave {
            return work(
                &mut **self.workers[0].get_mut().unwrap_or_else(PoisonError::into_inner),
                only,
            );
        }
        self.workers.resize_with(self.plan.threads, || Mutex::new(self.space.worker(self.watch)));
        let queue = Mutex::new(wave.iter_mut());
        self.workers.par_iter_mut().try_for_each(|worker| {
            let worker = worker.get_mut().unwrap_or_else(PoisonError::into_inner);
            std::iter::from_fn(|| queue.lock().ok()?.next())
                .try_for_each(|piece| work(&mut **worker, piece))
        })
    }

    /// Checks the limits before a wave's children are taken in.
    fn report(&self, wave: &[Piece], frontier_words: usize) -> Result<(), Limit> {
        let children: usize =
            wave.iter().map(|piece| piece.children.keys.len() / self.space.width()).sum();
        let buffers = children * (3 * self.space.width() + 5);
        let layers = frontier_words
            + self.frontier.numbers.len()
            + self.next.keys.len()
            + self.next.numbers.len();
        // A map is then copied into a graph, which has some words for each state and edge.
        let map = if self.keep == Keep::Edges {
            self.edges.len() * 12 + self.states as usize * (16 + self.space.width())
        } else {
            0
        };
        let visited =
            self.bitmap.as_ref().map_or_else(|| self.table.peak_bytes(children), Bitmap::size);
        let bytes = visited + (buffers + layers + map) * 4 + self.trail.bytes();
        self.watch.hold(bytes);
        let interned = self.space.interner().map_or(0, |interner| interner.bytes());
        self.watch.report(self.depth(), self.earlier + self.states, bytes + interned)
    }

    fn consider_bitmap(&mut self) -> Result<(), Limit> {
        let wanted = self.bitmap.is_none() && self.keep != Keep::Edges;
        let affordable = |&bytes: &usize| {
            bytes <= self.table.peak_bytes(0) && self.watch.afford(2 * bytes).is_ok()
        };
        if let Some(bytes) =
            Bitmap::bytes(self.space.key_bits()).filter(|_| wanted).filter(affordable)
        {
            self.bitmap = Some(Bitmap::from_table(&self.table, bytes)?);
            self.table.shards.clear();
        }
        Ok(())
    }

    fn insert_alone(&mut self, wave: &mut [Piece]) -> Result<(), Limit> {
        if self.depth() < self.first_checked {
            wave.iter_mut().for_each(|piece| {
                piece.fresh.extend(0..(piece.children.keys.len() / self.space.width()) as u32)
            });
            return Ok(());
        }
        if let Some(bitmap) = &mut self.bitmap {
            wave.iter_mut().for_each(|piece| bitmap.insert(&piece.children.keys, &mut piece.fresh));
            return Ok(());
        }
        let mut next = self.states as u32;
        for piece in wave {
            let out = Inserted { fresh: &mut piece.fresh, numbers: &mut piece.numbers, next };
            table::insert(&mut self.table.shards, 0, self.table.shape, &piece.children.keys, out)?;
            next = next.wrapping_add(piece.fresh.len() as u32);
        }
        Ok(())
    }

    /// Each thread has its own shards, and meets their keys in canonical order.
    fn insert_shared(&mut self, wave: &[Piece]) -> Result<(), Limit> {
        let (shape, share) = (self.table.shape, self.table.shape.shards / self.plan.threads);
        // A thread that grew a shard alone would keep the others waiting.
        let more = wave.iter().map(|piece| piece.children.keys.len()).sum::<usize>() / shape.width;
        let due: Vec<_> =
            self.table.shards[..share].iter().map(|shard| shard.is_due(shape, more / 2)).collect();
        self.table.shards.par_chunks_mut(share).enumerate().try_for_each(|(thread, shards)| {
            shards
                .iter_mut()
                .zip(&due)
                .filter(|it| *it.1)
                .try_for_each(|(shard, _)| shard.grow(shape))?;
            let (mut own, mut fresh) = (Share::default(), Vec::new());
            for piece in wave {
                by_width!(shape.width, take_share(piece, thread, shape.width, &mut own));
                let out = Inserted { fresh: &mut fresh, numbers: &mut Vec::new(), next: 0 };
                table::insert(shards, thread * share, shape, &own.keys, out)?;
                piece.note_fresh(thread, &own, &fresh);
            }
            Ok(())
        })
    }

    /// Numbers a piece's new states, up to the first reason to stop.
    fn commit(
        &mut self,
        piece: &mut Piece,
        setups: &[Setup],
        observe: &mut Observer,
    ) -> Result<(), Stop> {
        let (width, first) = (self.space.width(), self.states as u32);
        let most = self.watch.max_states.min(if self.keep == Keep::Nothing {
            u64::MAX
        } else {
            u64::from(u32::MAX) + self.earlier
        });
        let allowed =
            usize::try_from(most.saturating_sub(self.earlier + self.states)).unwrap_or(usize::MAX);
        let statuses = &mut piece.verdicts.statuses;
        let faulty = statuses.len() < piece.fresh.len() && statuses.len() < allowed;
        statuses.truncate(allowed);
        let win = statuses
            .iter()
            .take_while(|_| self.stop_at_win)
            .position(|&status| status == Status::Won);
        statuses.truncate(win.map_or(usize::MAX, |at| at + 1));
        let taken = statuses.len();
        piece.verdicts.scores.retain(|&(index, _)| (index as usize) < taken);
        self.enqueue(&piece.fresh_keys[..taken * width], &piece.verdicts.statuses);
        let parent = |this: &Self, index: u32| this.frontier.numbers[piece.offset + index as usize];
        if self.keep >= Keep::Trail {
            for &child in &piece.fresh[..taken] {
                let (index, label) = piece.children.sources[child as usize];
                self.trail.setups.extend(setups.get(piece.offset + index as usize).cloned());
                self.trail.push(if setups.is_empty() { parent(self, index) } else { 0 }, label);
            }
        }
        self.states += taken as u64;
        *self.depths.last_mut().unwrap_or(&mut 0) += taken as u64;
        if self.keep == Keep::Edges && setups.is_empty() {
            for (&(index, label), &target) in piece.children.sources.iter().zip(&piece.numbers) {
                self.expanded = parent(self, index);
                if u64::from(target) >= self.states {
                    break;
                }
                self.edges.push([self.expanded, target, label]);
            }
        }
        observe(
            self.depth(),
            Reached { first, keys: &piece.fresh_keys[..taken * width], verdicts: &piece.verdicts },
        );
        let (index, label) = match piece.children.fault {
            _ if win.is_some() => return Err(Stop::Won),
            _ if faulty && self.keep == Keep::Nothing => return Err(Stop::Fault(Found::default())),
            _ if faulty => piece.children.sources[piece.fresh[taken] as usize],
            _ if taken < piece.fresh.len() => return Err(Limit::States.into()),
            Some(source) => source,
            None => return Ok(()),
        };
        Err(Stop::Fault(match setups.get(piece.offset + index as usize) {
            Some(setup) => Found { setup: setup.clone(), ..Found::default() },
            None if self.keep == Keep::Nothing => Found::default(),
            None => {
                let mut way = self.trail.way_to(parent(self, index));
                way.moves.push(label);
                way
            }
        }))
    }

    /// Queues those of the new states that the game goes on from.
    fn enqueue(&mut self, keys: &[u32], statuses: &[Status]) {
        let (width, past_goal) = (self.space.width(), self.plan.past_goal);
        let ends =
            |status: &Status| *status == Status::Lost || *status == Status::Won && !past_goal;
        let mut start = 0;
        for run in statuses.split(ends) {
            self.next.keys.extend_from_slice(&keys[start * width..][..run.len() * width]);
            if self.keep >= Keep::Trail {
                self.next
                    .numbers
                    .extend((start..start + run.len()).map(|it| self.states as u32 + it as u32));
            }
            start += run.len() + 1;
        }
    }
}

type Produce<'p> =
    dyn Fn(&mut dyn Worker, std::ops::Range<usize>, &mut Children) -> Result<(), Limit> + Sync + 'p;
type Work<'w> = dyn Fn(&mut dyn Worker, &mut Piece) -> Result<(), Limit> + Sync + 'w;
