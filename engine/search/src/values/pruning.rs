//! Alpha-beta search with null windows, for two players and no chance.
//!
//! A *probe* asks whether a value reaches a threshold. It keeps only proven bounds, so the table of
//! positions holds for every later probe, whatever way led to a state. A win in `n` moves is worth
//! `WIN - n`, which gives a probe for a quick win its horizon.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::table::Table;
use super::{Objective, Valuation};
use crate::answer::Aim;
use crate::crew::Crew;
use crate::jobs::Failure;
use crate::monitor::Limit;
use crate::space::{Children, Space, Standing, Verdicts};
use crate::trail::{Setup, Way};
use crate::watch::{Lease, Watch};

const WIN: i64 = 1 << 32;
/// The probe for a quick win takes this many steps in turn, and the one for the value eight times as many.
const QUICK_STEPS: u32 = 128;
/// The history tells apart so many labels, and so many repeats of one.
const LABELS: usize = 1 << 10;
const REPEATS: usize = 16;

pub(super) enum Unfinished {
    /// It has met a cycle, and used up the states that it was allowed.
    Paused,
    /// Cycles keep it from a proof.
    Stuck,
    Limit(Limit),
    Failure(Failure),
}

impl From<Limit> for Unfinished {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

type Searched<T = ()> = Result<T, Unfinished>;

#[derive(Clone)]
struct Node {
    key: SmallVec<[u32; 4]>,
    /// The move that led here.
    label: u32,
    is_second: bool,
    is_tried: bool,
    /// The value if the game ends here, and what is proven of it.
    payoff: i64,
    bounds: [i64; 2],
}

struct Frame {
    /// The indices of its node, of its first child, and of its entry in the table.
    node: usize,
    first_child: usize,
    entry: usize,
    threshold: i64,
    /// How many states its probe had expanded before.
    began: u64,
}

/// A depth-first search that can be paused. It is over once it has no frame.
#[derive(Default)]
struct Probe {
    nodes: Vec<Node>,
    frames: Vec<Frame>,
    /// Its number, if it has no horizon. It then enters no state twice.
    visit: Option<u32>,
    expanded: u64,
    /// By label, how often that move is made on the way to the last frame.
    repeats: Vec<u32>,
}

impl Probe {
    /// The kind of a move from the last frame. One that was made before, such as a drop into a
    /// column, is not the same move again.
    fn kind_of(&self, child: &Node) -> usize {
        let label = child.label as usize % LABELS;
        2 * (label * REPEATS + self.repeats[label] as usize % REPEATS)
            + usize::from(child.is_second)
    }
}

pub(super) struct Pruner<'a> {
    crew: Crew<'a>,
    watch: &'a Watch,
    lease: Option<Lease<'a>>,
    space: &'a dyn Space,
    objective: Objective,
    lists_all_best: bool,
    table: Table,
    /// By kind of move, the size of the searches that it has settled: Schaeffer's history heuristic.
    history: Vec<u64>,
    children: Children,
    verdicts: Verdicts,
    /// The moves to the state that is being probed.
    line: Vec<u32>,
    visits: u32,
    has_cycles: bool,
    expanded: u64,
    pauses_at: u64,
}

impl<'a> Pruner<'a> {
    pub fn new(
        space: &'a dyn Space,
        watch: &'a Watch,
        objective: Objective,
        lists_all_best: bool,
    ) -> Self {
        Self {
            crew: Crew::new(space, watch, 1),
            watch,
            lease: watch.lease(0).ok(),
            space,
            objective,
            lists_all_best,
            table: Table::new(space.width()),
            history: vec![0; 2 * LABELS * REPEATS],
            children: Children::traced(),
            verdicts: Verdicts::default(),
            line: Vec::new(),
            visits: 0,
            has_cycles: false,
            expanded: 0,
            pauses_at: 0,
        }
    }

    pub fn states(&self) -> u64 {
        self.table.entries.len() as u64
    }

    /// Once it has met a cycle, it pauses after expanding so many states. What it has proven is kept.
    pub async fn solve(&mut self, allowance: u64) -> Searched<Valuation> {
        self.pauses_at = self.expanded.saturating_add(allowance);
        self.line.clear();
        let mut node = self.children_of(None, &mut Vec::new(), &[]).await?.swap_remove(0);
        let (mut value, is_second) = (self.settle(&node).await?, node.is_second);
        let worth = if self.objective.is_result() { value.signum() } else { value } as f64;
        let (mut best, mut seen) = (Vec::new(), foldhash::HashSet::default());
        while seen.insert(node.key.clone()) {
            let is_first_move = self.line.is_empty();
            let kept = self.keeping(&node, value, is_first_move && self.lists_all_best).await?;
            best.extend(kept.iter().filter(|_| is_first_move).map(|child| child.label));
            let Some(next) = kept.into_iter().next() else { break };
            if seen.contains(&next.key) && value != 0 {
                return Err(Unfinished::Stuck);
            }
            self.line.push(next.label);
            (node, value) = (next, self.before_move(value));
        }
        let (states, line) = (self.states(), self.line.clone());
        Ok(Valuation { states, value: [worth; 2], is_second, best, line, ..Valuation::default() })
    }

    /// The first child that keeps the `value` of `node`, or all that do.
    async fn keeping(&mut self, node: &Node, value: i64, wants_all: bool) -> Searched<Vec<Node>> {
        let mut kept = Vec::new();
        if node.bounds[0] == node.bounds[1] && self.table.find(&node.key).is_none() {
            return Ok(kept);
        }
        let threshold = self.before_move(value).saturating_add(node.is_second.into());
        for child in self.children_of(Some(node), &mut Vec::new(), &[]).await? {
            self.line.push(child.label);
            let mut probe = self.probe(&child, threshold).await?;
            while self.advance(&mut probe, u32::MAX).await? {}
            self.line.pop();
            let [low, high] = self.bounds(&child);
            if low < threshold && threshold <= high {
                return Err(Unfinished::Stuck);
            } else if (low >= threshold) != node.is_second {
                kept.push(child);
                if !wants_all {
                    break;
                }
            }
        }
        Ok(kept)
    }

    /// The value of a state. A probe for a quick win, ever deeper, takes turns with one that
    /// narrows the bounds from within.
    async fn settle(&mut self, node: &Node) -> Searched<i64> {
        let (mut quick, mut main) = (Probe::default(), Probe::default());
        let mut asked = None;
        loop {
            let [low, high] = self.bounds(node);
            let is_open = |threshold: &i64| (low.saturating_add(1)..=high).contains(threshold);
            if low == high {
                return Ok(low);
            } else if !asked.as_ref().is_some_and(is_open) {
                // From the bound that is nearer to 0, which the last probe has moved.
                let threshold = if low >= 0 { low + 1 } else { high.min(0) };
                (main, asked) = (self.probe(node, threshold).await?, Some(threshold));
            } else if main.frames.is_empty() {
                return Err(Unfinished::Stuck);
            }
            if self.objective.is_result() && quick.frames.is_empty() {
                quick = self.probe(node, if high >= -low { high } else { low + 1 }).await?;
            }
            self.advance(&mut quick, QUICK_STEPS).await?;
            self.advance(&mut main, 8 * QUICK_STEPS).await?;
        }
    }

    /// What a child must be worth for its parent to be worth `value`.
    fn before_move(&self, value: i64) -> i64 {
        let is_distance = self.objective.is_result() && value.abs() > 1;
        if is_distance { value + value.signum() } else { value }
    }

    /// What a child's value is worth to its parent.
    fn after_move(&self, value: i64) -> i64 {
        if self.objective.is_result() { value - value.signum() } else { value }
    }

    fn bounds(&self, node: &Node) -> [i64; 2] {
        self.table.find(&node.key).map_or(node.bounds, |entry| self.table.entries[entry].bounds)
    }

    async fn probe(&mut self, node: &Node, threshold: i64) -> Searched<Probe> {
        self.visits += 1;
        let has_horizon = self.before_move(threshold) != threshold;
        let visit = (!has_horizon).then_some(self.visits);
        let mut repeats = vec![0; LABELS];
        self.line.iter().rev().skip(1).for_each(|&label| repeats[label as usize % LABELS] += 1);
        // The start counts as the move 0, and so needs no case of its own.
        repeats[0] += u32::from(!self.line.is_empty());
        let mut probe = Probe { nodes: vec![node.clone()], visit, repeats, ..Probe::default() };
        self.enter(&mut probe, 0, threshold).await.map(|()| probe)
    }

    /// Gives a node a frame, unless the table answers for it.
    async fn enter(&mut self, probe: &mut Probe, index: usize, threshold: i64) -> Searched {
        let node = &mut probe.nodes[index];
        let known = self.table.find(&node.key);
        node.is_tried = true;
        node.bounds = known.map_or(node.bounds, |entry| self.table.entries[entry].bounds);
        if node.bounds[0] >= threshold || node.bounds[1] < threshold {
            return Ok(());
        }
        let entry = known.unwrap_or_else(|| self.table.add(&node.key, node.bounds));
        if let Some(visit) = probe.visit
            && std::mem::replace(&mut self.table.entries[entry].visit, visit) == visit
        {
            self.has_cycles = true;
            return Ok(());
        }
        let (node, first_child) = (node.clone(), probe.nodes.len());
        probe.frames.push(Frame {
            node: index,
            first_child,
            entry,
            threshold,
            began: probe.expanded,
        });
        probe.expanded += 1;
        probe.repeats[node.label as usize % LABELS] += 1;
        self.children_of(Some(&node), &mut probe.nodes, &probe.frames).await?;
        self.expanded += 1;
        if self.expanded.is_multiple_of(64) || self.states() > self.watch.max_states {
            let bytes = self.table.bytes() + 2 * size_of_val(&probe.nodes[..]);
            self.lease.as_mut().ok_or(Limit::Memory)?.resize(bytes)?;
            let interned = self.space.interner().map_or(0, |it| it.bytes());
            self.watch.report(0, self.states(), interned)?;
            self.watch.pause().await;
        }
        if self.has_cycles && self.expanded >= self.pauses_at {
            Err(Unfinished::Paused)
        } else {
            Ok(())
        }
    }

    /// Takes up to so many steps, and tells whether the probe goes on.
    async fn advance(&mut self, probe: &mut Probe, steps: u32) -> Searched<bool> {
        for _ in 0..steps {
            let Some(&Frame { node, first_child, entry, threshold, began }) = probe.frames.last()
            else {
                return Ok(false);
            };
            let (Node { is_second, payoff, .. }, children) =
                (&probe.nodes[node], &probe.nodes[first_child..]);
            let [low, high] = [0, 1].map(|side| {
                let values = children.iter().map(|it| self.after_move(it.bounds[side]));
                if *is_second { values.min() } else { values.max() }.unwrap_or(*payoff)
            });
            let wanted = self.before_move(threshold);
            if low < threshold && threshold <= high {
                let is_open =
                    |it: &Node| !it.is_tried && it.bounds[0] < wanted && wanted <= it.bounds[1];
                let open = (first_child..).zip(children).filter(|(_, child)| is_open(child));
                let next =
                    open.min_by_key(|(_, child)| Reverse(self.history[probe.kind_of(child)]));
                if let Some((index, _)) = next {
                    self.enter(probe, index, wanted).await?;
                    continue;
                }
            } else if (low >= threshold) != *is_second {
                let has_served = |it: &&Node| {
                    if *is_second { it.bounds[1] < wanted } else { it.bounds[0] >= wanted }
                };
                if let Some(child) = children.iter().find(has_served) {
                    self.history[probe.kind_of(child)] += probe.expanded - began;
                }
            }
            let bounds = &mut self.table.entries[entry].bounds;
            *bounds = [low.max(bounds[0]), high.min(bounds[1])];
            probe.nodes[node].bounds = *bounds;
            probe.repeats[probe.nodes[node].label as usize % LABELS] -= 1;
            probe.nodes.truncate(first_child);
            probe.frames.pop();
        }
        Ok(!probe.frames.is_empty())
    }

    /// Adds the children of `parent`, or else the start, to `nodes`. With no `frames`, it returns them.
    async fn children_of(
        &mut self,
        parent: Option<&Node>,
        nodes: &mut Vec<Node>,
        frames: &[Frame],
    ) -> Searched<Vec<Node>> {
        let Self { crew, children, verdicts, table, objective, .. } = self;
        let expand = |worker: &mut dyn crate::Worker| {
            children.clear();
            verdicts.truncate(0);
            match parent {
                Some(parent) => worker.expand(&parent.key, children)?,
                None => worker.start(&[Setup::new()], children)?,
            }
            worker.judge(&children.keys, verdicts)
        };
        crew.alone(expand).await?;
        if let Some(via) = children.vias.get(verdicts.standings.len()).or(children.fault.as_ref()) {
            let probed = frames.iter().skip(1).map(|frame| nodes[frame.node].label);
            let moves = self.line.iter().copied().chain(probed).chain(parent.map(|_| via.label));
            let way = Way { setup: Setup::new(), moves: moves.collect() };
            return Err(Unfinished::Failure(Failure::Fault(way)));
        } else if parent.is_none() && children.keys.is_empty() {
            return Err(Unfinished::Failure(Failure::NoSetup));
        }
        let keys = children.keys.chunks_exact(self.space.width());
        for (index, (key, via)) in keys.zip(&children.vias).enumerate() {
            let (standing, score) = (verdicts.standings[index], verdicts.scores.get(index));
            let (payoff, unknown) = match (objective.aim, score) {
                (Aim::LeastScore, Some(&(_, score))) => (score.saturating_neg(), i64::MAX),
                (Aim::MostScore, Some(&(_, score))) => (score.max(-i64::MAX), i64::MAX),
                _ => (objective.payoff(standing, None) as i64 * WIN, WIN - 1),
            };
            let known = || table.find(key).map(|entry| table.entries[entry].bounds);
            nodes.push(Node {
                key: key.into(),
                label: via.label,
                is_second: standing == Standing::Replying,
                is_tried: false,
                payoff,
                bounds: match standing.goes_on(false) {
                    true => known().unwrap_or([-unknown, unknown]),
                    false => [payoff; 2],
                },
            });
        }
        Ok(if frames.is_empty() { std::mem::take(nodes) } else { Vec::new() })
    }
}
