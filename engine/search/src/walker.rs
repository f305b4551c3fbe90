//! Walks a space breadth first.
//!
//! A layer is cut into pieces, and a wave of pieces at a time goes through four stages: workers
//! make its children; the visited set picks out the new ones; workers judge those; and they are
//! numbered, piece after piece. So nothing depends on how many threads there are.

use std::iter::zip;
use std::ops::Range;

use crate::crew::Crew;
use crate::guide::{Guide, LayerEstimates, Sifted};
use crate::monitor::Limit;
use crate::record::{Keep, Parents, Record};
use crate::space::{Children, Plan, Space, Standing, Verdicts, Worked, Worker};
use crate::trail::{Setup, Way};
use crate::visited::{Candidates, Dedup, Visited};
use crate::watch::Watch;

/// Why a walk ended before its last layer.
pub enum Stop {
    /// It was to stop at a win, and the last state is one.
    Won,
    Limit(Limit),
    /// The way to the fault; empty unless the trail is kept.
    Fault(Way),
}

impl From<Limit> for Stop {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

/// New states, as they are shown to a job.
pub struct Reached<'a> {
    pub depth: u32,
    /// The number of the first.
    pub first: u32,
    pub keys: &'a [u32],
    pub verdicts: &'a Verdicts,
}

pub type Walked = Result<(), Stop>;
pub type Observer<'o> = dyn FnMut(Reached) + 'o;

/// States to expand: their keys and, with a trail, their numbers, and with a guide, their estimates.
#[derive(Default)]
struct Layer {
    keys: Vec<u32>,
    numbers: Vec<u32>,
    guided: LayerEstimates,
}

impl Layer {
    fn words(&self) -> usize {
        let LayerEstimates { estimates, origins } = &self.guided;
        self.keys.len() + self.numbers.len() + 2 * estimates.len() + origins.len()
    }
}

/// As many parents as a worker likes at once, and what becomes of their children.
#[derive(Default)]
struct Piece {
    range: Range<usize>,
    candidates: Candidates,
    /// Of the new children.
    verdicts: Verdicts,
    sifted: Sifted,
}

pub struct Walker<'a> {
    space: &'a dyn Space,
    plan: &'a Plan,
    watch: &'a Watch,
    pub stop_at_win: bool,
    pub(super) guide: Option<&'a Guide>,
    /// In layers before this one, every child is taken to be new.
    pub first_checked: u32,
    /// States in earlier walks, and setups that were refused. They count towards the limit.
    pub earlier: u64,
    pub record: Record,
    crew: Crew<'a>,
    visited: Visited,
    /// What a dive has in the tables of other depths.
    other_bytes: usize,
    is_diving: bool,
    /// The layer being made, and the words in those that it is made from.
    next: Layer,
    earlier_words: usize,
    /// Kept from layer to layer, for their memory.
    pieces: Vec<Piece>,
}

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
            stop_at_win: false,
            guide: None,
            first_checked: 0,
            earlier: 0,
            record: Record::new(keep, plan.labels),
            crew: Crew::new(space, watch, plan.threads),
            visited: Visited::new(space, keep == Keep::Edges, plan.threads)?,
            other_bytes: 0,
            is_diving: false,
            next: Layer::default(),
            earlier_words: 0,
            pieces: Vec::new(),
        })
    }

    /// Whether states are left to expand.
    pub fn is_open(&self) -> bool {
        !self.next.keys.is_empty()
    }

    /// Adds the starts of `setups` to the first layer.
    pub async fn seed(&mut self, setups: &[Setup], observe: &mut Observer<'_>) -> Walked {
        self.absorb(Parents::Setups(setups), 0..setups.len(), &LayerEstimates::default(), observe)
            .await
    }

    /// Expands layer after layer, until no state is left or `bound` is reached.
    pub async fn run(&mut self, bound: Option<u32>, observe: &mut Observer<'_>) -> Walked {
        let mut layer = Layer::default();
        while self.is_open() && bound.is_none_or(|bound| self.record.depth() < bound) {
            std::mem::swap(&mut layer, &mut self.next);
            self.next.keys.clear();
            self.next.numbers.clear();
            self.next.guided.estimates.clear();
            self.earlier_words = layer.words();
            self.record.depths.push(0);
            let parents = Parents::States { keys: &layer.keys, numbers: &layer.numbers };
            self.absorb(parents, 0..layer.keys.len() / self.space.width(), &layer.guided, observe)
                .await?;
        }
        let all = self.record.states as u32;
        self.record.expanded = self.next.numbers.first().copied().unwrap_or(all);
        Ok(())
    }

    /// Like [`run`](Self::run), but takes part of a layer at a time, and all that follows from it
    /// before the next. Ways still come in canonical order, so it finds the first win of a depth
    /// without the rest of the layers before it. A state is new at each depth at which it comes.
    pub async fn dive(&mut self, observe: &mut Observer<'_>) -> Walked {
        self.is_diving = true;
        self.dive_from(&mut Vec::new(), observe).await
    }

    /// `tables` has the states of each depth after the first.
    async fn dive_from(&mut self, tables: &mut Vec<Visited>, observe: &mut Observer<'_>) -> Walked {
        const PART: usize = 1 << 14;
        let (layer, depth) = (std::mem::take(&mut self.next), self.record.depth() as usize);
        let all = Parents::States { keys: &layer.keys, numbers: &layer.numbers };
        if tables.len() == depth {
            tables.push(Visited::new(self.space, false, self.plan.threads)?);
        }
        self.earlier_words += layer.words();
        for first in (0..layer.numbers.len()).step_by(PART) {
            let range = first..layer.numbers.len().min(first + PART);
            self.record.depths.push(0);
            std::mem::swap(&mut self.visited, &mut tables[depth]);
            self.other_bytes = tables.iter().map(|table| table.peak_bytes(0)).sum();
            self.absorb(all, range, &layer.guided, observe).await?;
            std::mem::swap(&mut self.visited, &mut tables[depth]);
            Box::pin(self.dive_from(tables, observe)).await?;
            self.record.depths.pop();
        }
        self.earlier_words -= layer.words();
        Ok(())
    }

    /// Takes in the children of a `range` of the parents, a wave at a time.
    async fn absorb(
        &mut self,
        parents: Parents<'_>,
        range: Range<usize>,
        guided: &LayerEstimates,
        observe: &mut Observer<'_>,
    ) -> Walked {
        let batch = self.space.batch();
        let mut starts = range.clone().step_by(batch);
        let mut pieces = std::mem::take(&mut self.pieces);
        while starts.len() > 0 {
            let size = self.crew.wave_size(starts.len());
            pieces.resize_with(pieces.len().max(size), Piece::default);
            let wave = &mut pieces[..size];
            for (piece, start) in wave.iter_mut().zip(&mut starts) {
                piece.range = start..range.end.min(start + batch);
            }
            self.find_new_children(parents, guided, wave).await?;
            for piece in wave {
                self.commit(piece, parents.part(piece.range.clone(), self.space.width()), observe)?;
            }
            self.watch.reach(self.earlier + self.record.states);
            self.visited.compact(self.watch)?;
            self.watch.pause().await;
        }
        self.pieces = pieces;
        Ok(())
    }

    /// The first three stages, which threads share.
    async fn find_new_children(
        &mut self,
        parents: Parents<'_>,
        guided: &LayerEstimates,
        wave: &mut [Piece],
    ) -> Worked {
        let width = self.space.width();
        let traced = self.record.keep >= Keep::Trail;
        let is_checked = self.record.depth() >= self.first_checked;
        let dedup = if is_checked { self.visited.dedup(wave.len()) } else { Dedup::Off };
        let (guide, depth) = (self.guide, self.record.depth());
        let dead_bits = self.crew.dead_bits();
        let expand = |worker: &mut dyn Worker,
                      Piece { range, candidates, sifted, .. }: &mut Piece| {
            candidates.clear();
            let children = &mut candidates.children;
            children.traced = traced;
            match parents.part(range.clone(), width) {
                Parents::Setups(setups) => worker.start(setups, children)?,
                Parents::States { keys, .. } => {
                    worker.expand(keys, children)?;
                    dead_bits.inspect(|dead| children.prune(dead));
                }
            }
            if let Some(guide) = guide {
                guide.sift(worker, (children, width, depth), (guided, range.start), sifted)?;
            }
            candidates.prepare(dedup);
            Ok(())
        };
        self.crew.share(wave, expand).await?;
        let words: usize = wave.iter().map(|piece| piece.candidates.children.keys.len()).sum();
        self.check_limits(words / width)?;
        let candidates = wave.iter_mut().map(|piece| &mut piece.candidates);
        self.visited.insert(candidates, dedup, self.record.states as u32)?;
        let judge = |worker: &mut dyn Worker,
                     Piece { candidates, verdicts, sifted, .. }: &mut Piece| {
            candidates.finish(dedup, width);
            verdicts.truncate(0);
            if guide.is_none() {
                return worker.judge(&candidates.fresh_keys, verdicts);
            }
            sifted.recall(&candidates.fresh, verdicts);
            Ok(())
        };
        self.crew.share(wave, judge).await
    }

    /// Fails unless there is time and room to take in so many `children`.
    fn check_limits(&self, children: usize) -> Result<(), Limit> {
        let width = self.space.width();
        let wave_words = children * (3 * width + 5);
        let layer_words = self.earlier_words + self.next.words();
        let bytes = self.visited.peak_bytes(children)
            + self.other_bytes
            + self.record.bytes(width)
            + (wave_words + layer_words) * size_of::<u32>();
        self.watch.hold(bytes);
        let interned = self.space.interner().map_or(0, |interner| interner.bytes());
        self.watch.report(self.record.depth(), self.earlier + self.record.states, bytes + interned)
    }

    /// How many more states the walk may take.
    fn room(&self) -> usize {
        let allowed = self.watch.max_states.saturating_sub(self.earlier);
        let allowed = allowed.min(self.plan.most_states.unwrap_or(u64::MAX));
        // The trail numbers states in 32 bits.
        let most = if self.record.keep == Keep::Nothing { u64::MAX } else { u32::MAX.into() };
        allowed.min(most).saturating_sub(self.record.states).try_into().unwrap_or(usize::MAX)
    }

    /// The last stage: numbers a piece's new states, up to the first reason to stop.
    fn commit(&mut self, piece: &mut Piece, parents: Parents, observe: &mut Observer) -> Walked {
        let Piece { candidates, verdicts, .. } = piece;
        if let Parents::Setups(setups) = parents {
            let tried = candidates.children.fault.map_or(setups.len(), |via| via.parent as usize);
            let started = candidates.children.keys.len() / self.space.width();
            self.earlier += tried.saturating_sub(started) as u64;
        }
        let room = self.room();
        verdicts.truncate(room);
        let first_win = || verdicts.standings.iter().position(|&it| it == Standing::Won);
        let win = if self.stop_at_win { first_win() } else { None };
        if let Some(win) = win {
            verdicts.truncate(win + 1);
        }
        let taken = verdicts.standings.len();
        let keys = &candidates.fresh_keys[..taken * self.space.width()];
        let first = self.record.states as u32;
        self.enqueue(keys, &verdicts.standings, first);
        if self.guide.is_some() {
            self.note_estimates(candidates, verdicts, parents);
        }
        self.record.add(candidates, taken, parents);
        observe(Reached { depth: self.record.depth(), first, keys, verdicts });

        let Children { vias, fault, .. } = &candidates.children;
        let fault = match candidates.fresh.get(taken) {
            _ if win.is_some() => return Err(Stop::Won),
            Some(_) if taken == room => return Err(Limit::States.into()),
            // A new state that has no verdict is one on which the goal faults.
            Some(&unjudged) => Some(vias.get(unjudged as usize).copied().unwrap_or_default()),
            None => *fault,
        };
        fault.map_or(Ok(()), |via| Err(Stop::Fault(self.record.way_to(via, parents))))
    }

    /// Keeps what a guide needs of the new states that are queued.
    fn note_estimates(&mut self, candidates: &Candidates, verdicts: &Verdicts, parents: Parents) {
        let (width, LayerEstimates { estimates, origins }) =
            (self.space.width(), &mut self.next.guided);
        let keys = match parents {
            Parents::States { keys, .. } if self.is_diving => Some(keys),
            _ => None,
        };
        for ((&standing, &estimate), &child) in
            zip(zip(&verdicts.standings, &verdicts.estimates), &candidates.fresh)
        {
            if standing == Standing::Playing {
                estimates.push(estimate);
                let parent = candidates.children.vias[child as usize].parent as usize;
                keys.inspect(|keys| {
                    origins.extend(keys[parent * width..][..width].iter().copied())
                });
            }
        }
    }

    /// Queues those of the new states, numbered from `first`, that the game goes on from.
    fn enqueue(&mut self, keys: &[u32], standings: &[Standing], first: u32) {
        let width = self.space.width();
        let mut start = 0;
        for run in standings.split(|standing| !standing.goes_on(self.plan.past_goal)) {
            let end = start + run.len();
            self.next.keys.extend_from_slice(&keys[start * width..end * width]);
            if self.record.keep >= Keep::Trail {
                self.next.numbers.extend(first + start as u32..first + end as u32);
            }
            start = end + 1;
        }
    }
}
