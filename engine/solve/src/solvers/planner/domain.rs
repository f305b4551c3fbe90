//! Sorts a task's operators into *walks*, which change only the agent's place, and *shifts*, which
//! trade one fact for another. So the facts that hold are tokens, which move and are never lost.

use smallvec::SmallVec;

use super::set::Set;
use super::task::{Operator, State, Task};

#[derive(Clone)]
pub struct Shift {
    pub label: Option<u32>,
    /// The agent's place before and after.
    pub from: u16,
    pub to: u16,
    /// The token's fact before and after.
    pub take: u16,
    pub put: u16,
    /// What it asks of other facts.
    present: SmallVec<[u16; 4]>,
    absent: SmallVec<[u16; 4]>,
}

impl Shift {
    /// Whether none of these tokens is in its way.
    pub fn is_clear(&self, tokens: &Set) -> bool {
        !tokens.has(self.put) && !self.absent.iter().any(|&fact| tokens.has(fact))
    }

    /// Whether it needs no other tokens than these.
    pub fn is_supported(&self, tokens: &Set) -> bool {
        self.present.iter().all(|&fact| tokens.has(fact))
    }

    fn reversed(&self) -> Self {
        Self { from: self.to, to: self.from, take: self.put, put: self.take, ..self.clone() }
    }
}

/// By the fact that they take.
pub type Shifts = [Vec<Shift>];

pub struct Domain {
    pub task: Task,
    /// By place, where a walk leads. Each can be walked back.
    neighbours: Vec<SmallVec<[u16; 8]>>,
    /// The labels of those walks.
    pub walks: Vec<Vec<Option<u32>>>,
    /// By fact, the place that it keeps the agent from.
    pub blocks: Vec<Option<u16>>,
    /// Forward and backward.
    pub shifts: [Vec<Vec<Shift>>; 2],
    /// The facts that the goal wants tokens on.
    pub targets: Set,
}

impl Domain {
    /// The error says why the task has another shape.
    pub fn new(task: Task) -> Result<Self, &'static str> {
        let blockers = blockers(&task);
        let mut blocks = vec![None; task.facts];
        for (place, facts) in (0..).zip(&blockers) {
            for fact in facts.iter() {
                if blocks[usize::from(fact)].replace(place).is_some() {
                    return Err("one thing blocks several places");
                }
            }
        }
        let mut neighbours = vec![SmallVec::new(); task.places];
        let mut walks = vec![Vec::new(); task.places];
        let mut shifts = [vec![Vec::new(); task.facts], vec![Vec::new(); task.facts]];
        for &Operator { label, from, to, condition, flips } in &task.operators {
            let [here, there] = [from, to].map(|place| blockers[usize::from(place)]);
            let (taken, put) = (flips & condition.present, flips & condition.absent);
            let (present, absent) = (condition.present - flips, condition.absent | here | there);
            let occupied = condition.present.iter().filter_map(|fact| blocks[usize::from(fact)]);
            // No state has two things on one place.
            if occupied.clone().count() >= Set::from_iter(occupied).with(from).len() {
                continue;
            }
            match (taken.first(), put.first()) {
                (None, None) if present.is_empty() && absent == here | there => {
                    neighbours[usize::from(from)].push(to);
                    walks[usize::from(from)].push(label);
                }
                (Some(take), Some(put)) if flips.len() == 2 => {
                    let [present, absent] = [present, absent - flips].map(|it| it.iter().collect());
                    let shift = Shift { label, from, to, take, put, present, absent };
                    shifts[1][usize::from(put)].push(shift.reversed());
                    shifts[0][usize::from(take)].push(shift);
                }
                _ => return Err("a move does more than walk or move one thing"),
            }
        }
        let leads_back = |from, to: &u16| neighbours[usize::from(*to)].contains(&from);
        if !(0..).zip(&neighbours).all(|(from, all)| all.iter().all(|to| leads_back(from, to))) {
            return Err("a walk cannot be undone");
        }
        let allowed = Set::from_iter(0..task.facts as u16) - task.goal.absent;
        let tokens = task.start.facts.len();
        if !(task.goal.present.len()..=allowed.len()).contains(&tokens) {
            return Err("its goal has too few or too many things");
        }
        let is_demanded = !task.goal.present.is_empty() || task.goal.absent.is_empty();
        let targets = if is_demanded { task.goal.present } else { allowed };
        Ok(Self { task, neighbours, walks, blocks, shifts, targets })
    }

    /// The places that `tokens` keep the agent from.
    pub fn blocked(&self, tokens: Set) -> Set {
        tokens.iter().filter_map(|fact| self.blocks[usize::from(fact)]).collect()
    }

    /// Whether a token on `fact` blocks a place of `area`.
    pub fn is_within(&self, fact: u16, area: &Set) -> bool {
        self.blocks[usize::from(fact)].is_some_and(|place| area.has(place))
    }

    /// Those of `tokens` that block a place next to `area`.
    pub fn around(&self, area: Set, tokens: Set) -> Set {
        let touches = |place| self.next_to(place).iter().any(|&next| area.has(next));
        tokens.iter().filter(|&fact| self.blocks[usize::from(fact)].is_some_and(touches)).collect()
    }

    pub fn next_to(&self, place: u16) -> &[u16] {
        &self.neighbours[usize::from(place)]
    }

    /// Adds to `seen` the places that the agent can walk to from `start`, through none of `seen`.
    pub fn flood(&self, start: u16, seen: &mut Set) {
        let mut stack = SmallVec::<[u16; 128]>::from_slice(&[start]);
        seen.insert(start);
        while let Some(place) = stack.pop() {
            for &next in self.next_to(place) {
                if !seen.has(next) {
                    seen.insert(next);
                    stack.push(next);
                }
            }
        }
    }

    /// The places that the agent can walk to.
    pub fn region(&self, state: State) -> Set {
        let blocked = self.blocked(state.facts);
        let mut seen = blocked;
        self.flood(state.place, &mut seen);
        (seen - blocked).with(state.place)
    }

    /// The free places, by the region that they are in.
    pub fn regions(&self, tokens: Set) -> Vec<Set> {
        let mut seen = self.blocked(tokens);
        let mut regions = Vec::new();
        for place in 0..self.task.places as u16 {
            if !seen.has(place) {
                let before = seen;
                self.flood(place, &mut seen);
                regions.push(seen - before);
            }
        }
        regions
    }
}

/// By place, the facts that never hold while the agent is there.
fn blockers(task: &Task) -> Vec<Set> {
    let mut blockers = vec![None; task.places];
    for Operator { to, condition, flips, .. } in &task.operators {
        let absent_after = (condition.absent - *flips) | (condition.present & *flips);
        let known = blockers[usize::from(*to)].get_or_insert(absent_after);
        *known = *known & absent_after;
    }
    blockers.into_iter().map(Option::unwrap_or_default).collect()
}
