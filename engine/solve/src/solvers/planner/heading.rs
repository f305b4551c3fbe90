//! One direction of search, and what can be learnt of it by moving one token at a time.

use super::cuts::{Cuts, SIDES, Stop};
use super::domain::{Domain, Shift, Shifts};
use super::matching::NEVER;
use super::set::Set;
use super::task::State;

#[derive(Clone, Copy)]
pub struct Heading<'a> {
    pub domain: &'a Domain,
    pub is_forward: bool,
    pub shifts: &'a Shifts,
    pub reversed: &'a Shifts,
    /// Where the tokens begin, and where they are to go.
    pub sources: Set,
    pub targets: Set,
}

#[derive(Default)]
pub struct Scratch {
    cuts: Cuts,
    stops: Vec<Stop>,
}

/// How many shifts bring a token to each target, if only some frozen tokens are in its way.
pub struct Distances {
    cuts: Cuts,
    /// A row for each position. It has a column for each target, and one for each spare token.
    table: Vec<u8>,
    width: usize,
    /// The facts from which no token comes to a target.
    pub dead: Set,
}

impl Distances {
    pub fn row(&self, domain: &Domain, fact: u16, place: u16) -> &[u8] {
        let position = usize::from(self.cuts.position(domain, fact, place));
        &self.table[position * self.width..][..self.width]
    }

    pub fn bytes(&self) -> usize {
        self.table.len() + self.cuts.bytes()
    }
}

impl<'a> Heading<'a> {
    pub fn forward(domain: &'a Domain) -> Self {
        let [shifts, reversed] = &domain.shifts;
        Self {
            domain,
            is_forward: true,
            shifts,
            reversed,
            sources: domain.task.start.facts,
            targets: domain.targets,
        }
    }

    pub fn opposite(self) -> Self {
        let Self { domain, is_forward, shifts, reversed, sources, targets } = self;
        Self {
            domain,
            is_forward: !is_forward,
            shifts: reversed,
            reversed: shifts,
            sources: targets,
            targets: sources,
        }
    }

    /// How many tokens need no target.
    pub fn spares(&self) -> usize {
        self.sources.len().saturating_sub(self.targets.len())
    }

    /// The agent's places just after it has brought a token to `target`.
    fn arrivals(&self, target: u16) -> impl Iterator<Item = u16> {
        self.reversed[usize::from(target)].iter().map(|shift| shift.from)
    }

    pub fn distances(&self, frozen: Set) -> Distances {
        let domain = self.domain;
        let mut cuts = Cuts::default();
        cuts.search(domain, &domain.blocked(frozen), 0..domain.task.places as u16);
        let open = self.targets - frozen;
        let spares = self.spares().saturating_sub((frozen - self.targets).len());
        let width = open.len() + spares;
        let mut table = vec![NEVER; domain.task.facts * SIDES * width];
        let mut dead = Set::ALL - open;
        let mut stops = Vec::new();
        for (column, target) in open.iter().enumerate() {
            let is_clear = |shift: &Shift| shift.is_clear(&frozen);
            let start = (target, self.arrivals(target));
            cuts.follow((domain, self.reversed), start, is_clear, &mut stops);
            for stop in &stops {
                let shifts = stop.shifts.min(u16::from(NEVER - 1)) as u8;
                table[usize::from(stop.position) * width + column] = shifts;
                dead.remove(stop.fact);
            }
            for side in 0..SIDES {
                table[(usize::from(target) * SIDES + side) * width + column] = 0;
            }
        }
        if spares > 0 {
            table.chunks_mut(width).for_each(|row| row[open.len()..].fill(0));
            dead = Set::default();
        }
        Distances { cuts, table, width, dead }
    }

    /// The states that a search begins from, with the agent at the first place of its region.
    pub fn roots(&self) -> Vec<State> {
        let task = &self.domain.task;
        let places =
            if self.is_forward { Set::default().with(task.start.place) } else { task.last_places };
        let regions = self.domain.regions(self.sources).into_iter();
        let firsts = regions.filter(|&it| !(it & places).is_empty()).filter_map(Set::first);
        firsts.map(|place| State { facts: self.sources, place }).collect()
    }

    /// Whether a search is through once it has reached `state`.
    pub fn is_end(&self, state: State) -> bool {
        let task = &self.domain.task;
        let region = || self.domain.region(state);
        match self.is_forward {
            true => task.goal.holds(state.facts) && !(region() & task.last_places).is_empty(),
            false => state.facts == task.start.facts && region().has(task.start.place),
        }
    }

    /// Where `allowed` shifts can bring one `token` of a state. The first stop is where it is.
    pub fn stops<'s>(
        &self,
        (state, token): (State, u16),
        allowed: impl Fn(&Shift) -> bool,
        Scratch { cuts, stops }: &'s mut Scratch,
    ) -> (&'s Cuts, &'s [Stop]) {
        let others = state.facts.without(token);
        let allowed = |it: &Shift| allowed(it) && it.is_clear(&others);
        cuts.search(self.domain, &self.domain.blocked(others), [state.place]);
        cuts.follow((self.domain, self.shifts), (token, [state.place]), allowed, stops);
        (cuts, stops)
    }
}
