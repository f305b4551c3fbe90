//! The part of a space that has been looked at, for a search that takes states in an order of its
//! own. A fault is only noted here: it counts once the search gets there.

use std::ops::Range;

use indexmap::IndexSet;
use smallvec::SmallVec;

use crate::crew::Crew;
use crate::monitor::Limit;
use crate::space::{Children, Space, Standing, Verdicts, Worked};
use crate::watch::Watch;

#[derive(Clone, Copy)]
pub struct Exit {
    pub target: u32,
    pub label: u32,
    pub cost: u32,
}

#[derive(Clone)]
enum Exits {
    Unknown,
    Known(Range<usize>),
    /// The move with this label faults.
    Fault(u32),
}

pub struct Chart<'a> {
    space: &'a dyn Space,
    pub crew: Crew<'a>,
    keys: IndexSet<SmallVec<[u32; 4]>, foldhash::fast::RandomState>,
    /// By state. It is `None` where the goal faults.
    pub standings: Vec<Option<Standing>>,
    /// By state, in a guided search, unless it is lost.
    pub estimates: Vec<Option<i64>>,
    exits: Vec<Exits>,
    all_exits: Vec<Exit>,
    /// The states before this one have been offered to fill up a batch.
    spare: u32,
}

impl<'a> Chart<'a> {
    pub fn new(space: &'a dyn Space, watch: &'a Watch, threads: usize) -> Self {
        Self {
            space,
            crew: Crew::new(space, watch, threads),
            keys: IndexSet::default(),
            standings: Vec::new(),
            estimates: Vec::new(),
            exits: Vec::new(),
            all_exits: Vec::new(),
            spare: 0,
        }
    }

    pub fn bytes(&self) -> usize {
        /// A key with its hash and its index, a verdict and the exits, with room for each to double.
        const STATE: usize = 2 * 88;
        let spilt = if self.space.width() > 4 { 16 + 4 * self.space.width() } else { 0 };
        self.keys.len() * (STATE + spilt) + 2 * size_of_val(&self.all_exits[..])
    }

    /// The moves from `state`, if they are known. The error is the label of one that faults.
    pub fn exits(&self, state: u32) -> Option<Result<&[Exit], u32>> {
        match &self.exits[state as usize] {
            Exits::Unknown => None,
            Exits::Known(range) => Some(Ok(&self.all_exits[range.clone()])),
            &Exits::Fault(label) => Some(Err(label)),
        }
    }

    /// Numbers the children. The new ones wait to be [judged](Self::judge).
    pub fn admit(&mut self, children: &Children) -> Result<Vec<Exit>, Limit> {
        let keys = children.keys.chunks_exact(self.space.width());
        let exit = |(child, key): (usize, &[u32])| {
            let index =
                self.keys.get_index_of(key).unwrap_or_else(|| self.keys.insert_full(key.into()).0);
            let target = index.try_into().ok().filter(|&it| it < u32::MAX).ok_or(Limit::States)?;
            Ok(Exit { target, label: children.vias[child].label, cost: children.cost(child) })
        };
        keys.enumerate().map(exit).collect()
    }

    fn keys_of(&self, states: &[u32]) -> Vec<u32> {
        states.iter().flat_map(|&state| &self.keys[state as usize]).copied().collect()
    }

    pub async fn judge(&mut self) -> Worked {
        let new = Vec::from_iter(self.standings.len() as u32..self.keys.len() as u32);
        let batches =
            new.chunks(self.space.batch()).map(|states| (self.keys_of(states), Vec::new()));
        let (mut batches, width) = (Vec::from_iter(batches), self.space.width());
        self.crew
            .share(&mut batches, |worker, (keys, judged)| {
                while judged.len() * width < keys.len() {
                    let (mut verdicts, first) = (Verdicts::default(), judged.len());
                    worker.judge(&keys[first * width..], &mut verdicts)?;
                    judged.extend(verdicts.standings.iter().enumerate().map(
                        |(index, &standing)| {
                            let estimate = verdicts.estimates.get(index).copied();
                            (Some(standing), estimate.filter(|_| standing != Standing::Lost))
                        },
                    ));
                    judged.extend((judged.len() * width < keys.len()).then_some((None, None)));
                }
                Ok(())
            })
            .await?;
        for (standing, estimate) in batches.into_iter().flat_map(|(_, judged)| judged) {
            self.standings.push(standing);
            self.estimates.push(estimate);
        }
        self.exits.resize(self.keys.len(), Exits::Unknown);
        Ok(())
    }

    /// Finds the moves from each of `wanted`. A batch takes as long half empty as full, so it is
    /// filled up with other states that are numbered below `horizon`.
    pub async fn expand(&mut self, mut wanted: Vec<u32>, horizon: usize) -> Worked {
        let batch = self.space.batch();
        loop {
            wanted.retain(|&state| self.exits(state).is_none());
            if wanted.is_empty() {
                return Ok(());
            }
            let mut states = wanted.clone();
            // An engine that interns its states takes them one by one.
            let horizon =
                if self.space.interner().is_none() { horizon.min(self.exits.len()) } else { 0 };
            while !states.len().is_multiple_of(batch) && (self.spare as usize) < horizon {
                let is_open = self.standings[self.spare as usize] == Some(Standing::Playing);
                states.extend((is_open && self.exits(self.spare).is_none()).then_some(self.spare));
                self.spare += 1;
            }
            let start = |states| (states, self.keys_of(states), Children::default());
            let mut batches = Vec::from_iter(states.chunks(batch).map(start));
            let dead_bits = self.crew.dead_bits();
            self.crew
                .share(&mut batches, |worker, (_, keys, children)| {
                    *children = Children::traced();
                    worker.expand(keys, children)?;
                    dead_bits.inspect(|dead| children.prune(dead));
                    Ok(())
                })
                .await?;
            for (states, _, children) in batches {
                self.note_exits(states, &children)?;
            }
            self.judge().await?;
        }
    }

    /// The states after one that faults stay as they were.
    fn note_exits(&mut self, states: &[u32], children: &Children) -> Result<(), Limit> {
        let (first, exits) = (self.all_exits.len(), self.admit(children)?);
        self.all_exits.extend(exits);
        let start = |parent| first + children.vias.partition_point(|via| via.parent < parent);
        for (&state, parent) in states.iter().zip(0..) {
            if let Some(fault) = children.fault.filter(|fault| fault.parent == parent) {
                self.exits[state as usize] = Exits::Fault(fault.label);
                break;
            }
            self.exits[state as usize] = Exits::Known(start(parent)..start(parent + 1));
        }
        Ok(())
    }
}
