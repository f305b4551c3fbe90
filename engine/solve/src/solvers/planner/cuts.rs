//! Which places stay connected when one more is blocked: Hopcroft and Tarjan's cut vertices.
//!
//! With that, one token can be followed across the board with no flood fill at each step.

use super::domain::{Domain, Shift, Shifts};
use super::set::Set;

/// A token parts its region into at most so many sides that are told apart.
pub const SIDES: usize = 4;

/// A place in the tree of a depth-first search.
#[derive(Clone, Copy, Default)]
struct Vertex {
    /// Its number in the order of the search, from 1.
    number: u16,
    /// The number of its tree's root.
    root: u16,
    /// The ranges of numbers that it cuts off from the root.
    parts: [[u16; 2]; SIDES - 1],
    count: u8,
}

#[derive(Clone, Default)]
pub struct Cuts {
    vertices: Vec<Vertex>,
    visited: u16,
}

/// Where a token can be brought while all others stay.
#[derive(Clone, Copy)]
pub struct Stop {
    pub fact: u16,
    /// The agent's place.
    pub place: u16,
    /// The [position](Cuts::position) that those two make.
    pub position: u16,
    pub shifts: u16,
    /// The index of the stop before it, and of the shift from there.
    pub via: (u16, u16),
}

impl Cuts {
    /// Searches the regions of `roots`.
    pub fn search(&mut self, domain: &Domain, blocked: &Set, roots: impl IntoIterator<Item = u16>) {
        self.vertices.clear();
        self.vertices.resize(domain.task.places, Vertex::default());
        self.visited = 0;
        for root in roots {
            if !self.has(root) && !blocked.has(root) {
                self.visit(domain, blocked, root, self.visited + 1);
            }
        }
    }

    /// Gives the least number that is next to the subtree of `place`.
    fn visit(&mut self, domain: &Domain, blocked: &Set, place: u16, root: u16) -> u16 {
        self.visited += 1;
        let number = self.visited;
        self.vertices[usize::from(place)] = Vertex { number, root, ..Vertex::default() };
        let mut low = number;
        for &next in domain.next_to(place) {
            let known = self.vertices[usize::from(next)].number;
            if known != 0 {
                low = low.min(known);
            } else if !blocked.has(next) {
                let first = self.visited + 1;
                let below = self.visit(domain, blocked, next, root);
                low = low.min(below);
                // A root's first subtree stands for the side towards the root.
                let vertex = &mut self.vertices[usize::from(place)];
                if below >= number && first != root + 1 && usize::from(vertex.count) < SIDES - 1 {
                    vertex.parts[usize::from(vertex.count)] = [first, self.visited + 1];
                    vertex.count += 1;
                }
            }
        }
        low
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.vertices[..])
    }

    pub fn has(&self, place: u16) -> bool {
        self.vertices[usize::from(place)].number != 0
    }

    /// The vertex that a token blocks.
    fn under(&self, domain: &Domain, fact: u16) -> Option<&Vertex> {
        domain.blocks[usize::from(fact)].map(|place| &self.vertices[usize::from(place)])
    }

    /// How many more regions there are with a token on `fact`.
    pub fn splits(&self, domain: &Domain, fact: u16) -> usize {
        self.under(domain, fact).map_or(0, |vertex| vertex.count.into())
    }

    /// How many of the searched places the agent can walk to.
    pub fn room(&self, domain: &Domain, stop: &Stop) -> u16 {
        let Some(vertex) = self.under(domain, stop.fact) else { return self.visited };
        let sizes = vertex.parts.map(|[first, end]| end - first);
        match usize::from(stop.position) % SIDES {
            0 => self.visited - 1 - sizes.iter().sum::<u16>(),
            side => sizes[side - 1],
        }
    }

    /// A number for a token's fact together with the side of it that the agent is on.
    pub fn position(&self, domain: &Domain, fact: u16, place: u16) -> u16 {
        let number = self.vertices[usize::from(place)].number;
        let side = self.under(domain, fact).and_then(|vertex| {
            let parts = &vertex.parts[..vertex.count.into()];
            parts.iter().position(|&[first, end]| (first..end).contains(&number))
        });
        fact * SIDES as u16 + side.map_or(0, |side| side as u16 + 1)
    }

    /// Lists in `stops`, the nearest first, where `allowed` shifts can bring the token on `fact`.
    /// The agent begins at any of `places`, and those are the first stops.
    pub fn follow(
        &self,
        (domain, shifts): (&Domain, &Shifts),
        (fact, places): (u16, impl IntoIterator<Item = u16>),
        allowed: impl Fn(&Shift) -> bool,
        stops: &mut Vec<Stop>,
    ) {
        let mut seen = [Set::default(); SIDES];
        let mut add = |stops: &mut Vec<Stop>, fact, place, shifts, via| {
            let position = self.position(domain, fact, place);
            let seen = &mut seen[usize::from(position) % SIDES];
            if self.has(place) && !seen.has(fact) {
                seen.insert(fact);
                stops.push(Stop { fact, place, position, shifts, via });
            }
        };
        stops.clear();
        places.into_iter().for_each(|place| add(stops, fact, place, 0, (0, 0)));
        let root = |place: u16| self.vertices[usize::from(place)].root;
        let mut next = 0;
        while let Some(&stop) = stops.get(usize::from(next)) {
            for (index, shift) in (0..).zip(&shifts[usize::from(stop.fact)]) {
                if root(shift.from) == root(stop.place)
                    && allowed(shift)
                    && self.position(domain, stop.fact, shift.from) == stop.position
                {
                    add(stops, shift.put, shift.to, stop.shifts + 1, (next, index));
                }
            }
            next += 1;
        }
    }
}
