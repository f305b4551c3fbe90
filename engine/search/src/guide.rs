//! Holds a search to the author's estimate of what is still needed, and the estimate to its promises.

use std::hint::select_unpredictable;
use std::iter::zip;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::space::{Children, Standing, Verdicts, Worked, Worker};

/// An estimate as a search uses it. To cut it off at either end keeps its promises.
pub fn clamped(estimate: i64) -> u64 {
    estimate.clamp(0, u32::MAX.into()) as u64
}

/// Whether the estimate is wrong `after` a move, given what it was `before` and what the move costs.
/// A start has nothing before it.
pub fn is_breach(before: Option<i64>, cost: u32, after: i64, is_won: bool) -> bool {
    is_won && after != 0 || before.is_some_and(|it| it > after.saturating_add(cost.into()))
}

/// Keeps one walk to the states through which a solution could have at most `ceiling` moves.
pub(super) struct Guide {
    ceiling: u64,
    /// Whether the walk is to stop at the first win that it can find: none is under the ceiling.
    pub dives: bool,
    /// The fewest moves of a solution through a state that was left out.
    least_cut: AtomicU64,
    /// By how much the ceiling was raised at least, and the states of the walk before.
    step: u64,
    last_states: u64,
}

impl Guide {
    pub fn first() -> Self {
        Self { ceiling: 0, dives: false, least_cut: u64::MAX.into(), step: 0, last_states: 0 }
    }

    /// That of the walk after one of so many `states`, which has shown that a solution takes at
    /// `least` so many moves. Each walk is to be a few times the last, and so most of the work.
    pub fn next(&self, least: u64, states: u64) -> Self {
        /// A dive recurses for each move, and does not pay in a small walk.
        const DEEPEST_DIVE: u64 = 500;
        const SMALLEST_DIVE: u64 = 10_000;
        let growth = states / self.last_states.max(1);
        let step = match growth {
            0..2 => (2 * self.step).clamp(1, u32::MAX.into()),
            2 => self.step,
            _ => self.step / 2,
        };
        let ceiling = least.max(self.ceiling + step);
        // While walks grow so fast, few states have room to come again at a greater depth.
        let dives =
            ceiling == least && growth >= 3 && states >= SMALLEST_DIVE && ceiling <= DEEPEST_DIVE;
        Self { ceiling, dives, step, last_states: states, ..Self::first() }
    }

    pub fn least_cut(&self) -> Option<u64> {
        Some(self.least_cut.load(Relaxed)).filter(|&it| it < u64::MAX)
    }

    /// Leaves those `children` at `depth` that are under the ceiling, up to the first breach, and
    /// tells what it has found of them. Their parents are those of `guided` from the `first` on.
    pub fn sift(
        &self,
        worker: &mut dyn Worker,
        (children, width, depth): (&mut Children, usize, u32),
        (guided, first): (&LayerEstimates, usize),
        Sifted { verdicts, kept }: &mut Sifted,
    ) -> Worked {
        verdicts.truncate(0);
        worker.judge(&children.keys, verdicts)?;
        let (mut sound, mut least_cut, mut count) = (verdicts.standings.len(), u64::MAX, 0);
        kept.resize(sound, 0);
        for (child, (&standing, via)) in zip(&verdicts.standings, &children.vias).enumerate() {
            kept[count] = child as u32;
            if standing == Standing::Lost {
                count += 1;
                continue;
            }
            let estimate = verdicts.estimates[child];
            let parent = first + via.parent as usize;
            let before = guided.estimates.get(parent).copied();
            if is_breach(before, 1, estimate, standing == Standing::Won) {
                sound = child;
                break;
            }
            let moves = u64::from(depth) + clamped(estimate);
            // Either is as likely, so there is no branch on it.
            let is_kept = moves <= self.ceiling;
            least_cut = least_cut.min(select_unpredictable(is_kept, u64::MAX, moves));
            let origin = guided.origins.get(parent * width..(parent + 1) * width);
            let differs = |origin| {
                zip(origin, &children.keys[child * width..])
                    .fold(0, |bits, (a, b): (&u32, _)| bits | a ^ b)
            };
            count += usize::from(is_kept & (origin.map(differs) != Some(0)));
        }
        self.least_cut.fetch_min(least_cut, Relaxed);
        children.fault = children.vias.get(sound).copied().or(children.fault);
        children.keep(&kept[..count], width);
        Ok(())
    }
}

/// What a guide knows of the states of a layer. It is empty for starts.
#[derive(Default)]
pub(super) struct LayerEstimates {
    pub estimates: Vec<i64>,
    /// In a dive, the keys of their parents. Its tables cannot tell a move that goes straight back.
    pub origins: Vec<u32>,
}

/// What a guide has found of some children.
#[derive(Default)]
pub(super) struct Sifted {
    verdicts: Verdicts,
    /// The indices of the children that are left.
    kept: Vec<u32>,
}

impl Sifted {
    /// The verdicts on the children that are left, at these `indices` among them.
    pub fn recall(&self, indices: &[u32], out: &mut Verdicts) {
        let children = indices.iter().map(|&index| self.kept[index as usize] as usize);
        out.standings.extend(children.clone().map(|child| self.verdicts.standings[child]));
        out.estimates.extend(children.map(|child| self.verdicts.estimates[child]));
    }
}
