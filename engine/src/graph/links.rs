//! The edges of a graph in flat arrays, forwards and backwards.

use super::paths::FAR;
use crate::game::MoveSpace;

pub(super) struct Links {
    /// Source, target and label, sorted by source.
    pub edges: Vec<[u32; 3]>,
    /// Where each state's edges begin, and where the last one's end.
    firsts: Vec<usize>,
}

/// For each state, the states with a move to it.
pub(super) struct Sources {
    sources: Vec<u32>,
    firsts: Vec<usize>,
}

/// For each state, and one more, how many of `owners` are no greater.
fn running_counts(states: usize, owners: impl Iterator<Item = u32>) -> Vec<usize> {
    let mut counts = vec![0; states + 1];
    let mut sum = 0;
    owners.for_each(|owner| counts[owner as usize] += 1);
    for count in &mut counts {
        sum += *count;
        *count = sum;
    }
    counts
}

/// Keeps the first of the moves that differ only in their walk and reach one state.
pub(super) fn merge_walks(edges: &mut Vec<[u32; 3]>, states: usize, moves: &MoveSpace) {
    // A family's labels are consecutive, so the latest edge to a state is the only one to compare.
    let mut latest = vec![(FAR, 0); states];
    edges.retain(|&[source, target, label]| {
        let (from, by) = std::mem::replace(&mut latest[target as usize], (source, label));
        from != source
            || moves.walk_family(label).is_none_or(|it| Some(it) != moves.walk_family(by))
    });
}

impl Links {
    pub fn new(states: usize, edges: Vec<[u32; 3]>) -> Self {
        Self { firsts: running_counts(states, edges.iter().map(|edge| edge[0] + 1)), edges }
    }

    pub fn states(&self) -> usize {
        self.firsts.len() - 1
    }

    pub fn leaving(&self, state: u32) -> &[[u32; 3]] {
        &self.edges[self.firsts[state as usize]..self.firsts[state as usize + 1]]
    }

    pub fn targets(&self, state: u32) -> impl Iterator<Item = u32> {
        self.leaving(state).iter().map(|edge| edge[1])
    }

    pub fn sources(&self) -> Sources {
        let mut firsts = running_counts(self.states(), self.edges.iter().map(|edge| edge[1]));
        let mut sources = vec![0; self.edges.len()];
        for &[source, target, _] in self.edges.iter().rev() {
            firsts[target as usize] -= 1;
            sources[firsts[target as usize]] = source;
        }
        Sources { sources, firsts }
    }

    /// How many edges join two strongly connected components.
    pub fn between_components(&self, starts: usize) -> usize {
        let components = self.components(starts);
        let crosses =
            |edge: &&[u32; 3]| components[edge[0] as usize] != components[edge[1] as usize];
        self.edges.iter().filter(crosses).count()
    }

    /// Which states can go back to state 0, if a few sweeps settle that. They do where most moves
    /// can be undone, and are much quicker than a search in depth.
    fn returning(&self) -> Option<Vec<bool>> {
        let mut returns: Vec<_> = (0..self.states()).map(|state| state == 0).collect();
        let mut sweep = || {
            self.edges.iter().fold(false, |grew, &[source, target, _]| {
                let new = returns[target as usize] && !returns[source as usize];
                returns[source as usize] |= new;
                grew | new
            })
        };
        (0..3).any(|_| !sweep()).then_some(returns)
    }

    /// A number for each state's strongly connected component, by Pearce's form of Tarjan's algorithm.
    fn components(&self, starts: usize) -> Vec<u32> {
        // 0 until a state is met; then the earliest visit that it is known to reach; at last its
        // component. Those count down from the top, and so never pass for an early visit.
        let mut marks = vec![0; self.states()];
        // A lone start reaches every state, so those that return to it are its component.
        let returning = (starts == 1).then(|| self.returning()).flatten().unwrap_or_default();
        marks
            .iter_mut()
            .zip(returning)
            .for_each(|(mark, returns)| *mark = if returns { u32::MAX } else { 0 });
        let (mut visits, mut component) = (0, u32::MAX - 1);
        let mut trail = Vec::new();
        let mut waiting = Vec::<u32>::new();
        for root in 0..self.states() as u32 {
            if marks[root as usize] != 0 {
                continue;
            }
            visits += 1;
            marks[root as usize] = visits;
            // A state, its visit, and how many of its edges are done.
            trail.push((root, visits, 0u32));
            'trail: while let Some((state, visit, done)) = trail.pop() {
                let mut earliest = marks[state as usize];
                for (&[_, target, _], at) in self.leaving(state)[done as usize..].iter().zip(done..)
                {
                    if marks[target as usize] == 0 {
                        visits += 1;
                        (marks[state as usize], marks[target as usize]) = (earliest, visits);
                        trail.extend([(state, visit, at), (target, visits, 0)]);
                        continue 'trail;
                    }
                    earliest = earliest.min(marks[target as usize]);
                }
                if earliest < visit {
                    marks[state as usize] = earliest;
                    waiting.push(state);
                    continue;
                }
                while let Some(member) = waiting.pop_if(|it| marks[*it as usize] >= visit) {
                    marks[member as usize] = component;
                }
                marks[state as usize] = component;
                (visits, component) = (visit - 1, component - 1);
            }
        }
        marks
    }
}

impl Sources {
    /// The fewest moves from each state to one of `goals`, or [`FAR`].
    pub fn distances_to(&self, goals: Vec<u32>) -> Vec<u32> {
        let mut distances = vec![FAR; self.firsts.len() - 1];
        goals.iter().for_each(|&goal| distances[goal as usize] = 0);
        let (mut layer, mut next, mut distance) = (goals, Vec::new(), 0);
        while !layer.is_empty() {
            distance += 1;
            for state in layer.drain(..).map(|state| state as usize) {
                for &source in &self.sources[self.firsts[state]..self.firsts[state + 1]] {
                    if distances[source as usize] == FAR {
                        distances[source as usize] = distance;
                        next.push(source);
                    }
                }
            }
            std::mem::swap(&mut layer, &mut next);
        }
        distances
    }
}
