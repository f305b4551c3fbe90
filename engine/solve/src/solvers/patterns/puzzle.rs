//! A game as a graph of base states, whose edges permute labelled entities.

use std::cmp::Reverse;
use std::collections::VecDeque;

/// A cell on which a labelled entity can stand. Entity `i` starts on place `i`.
pub type Place = u16;

/// One entity's part in a move.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shift {
    pub from: Place,
    pub to: Place,
}

/// A move from one base state to another.
pub struct Edge {
    pub label: u32,
    pub source: usize,
    pub target: usize,
    /// In order, and without the entities that stay.
    pub shifts: Vec<Shift>,
}

impl Edge {
    /// Where the entity on `place` goes.
    pub fn image(&self, place: Place) -> Place {
        self.shifts.iter().find(|shift| shift.from == place).map_or(place, |shift| shift.to)
    }
}

/// A state of the game with its labels left out.
#[derive(Default)]
pub struct BaseState {
    /// In order.
    pub occupied: Vec<Place>,
    /// It is won if every entity is on one of its homes.
    pub is_goal: bool,
    /// The numbers of the edges that leave it, in canonical order, and of those that enter it.
    pub outgoing: Vec<usize>,
    pub incoming: Vec<usize>,
}

impl BaseState {
    pub fn has(&self, place: Place) -> bool {
        self.occupied.binary_search(&place).is_ok()
    }
}

#[derive(Default)]
pub struct Puzzle {
    pub places: usize,
    /// In breadth-first order from the start. None is lost.
    pub states: Vec<BaseState>,
    pub edges: Vec<Edge>,
    /// By entity, the places on which the goal accepts it, in order.
    pub homes: Vec<Vec<Place>>,
    /// Those of all edges together.
    pub shifts: usize,
}

impl Puzzle {
    /// With room for each list to double.
    pub fn bytes(&self) -> usize {
        let entities = self.states.first().map_or(0, |start| start.occupied.len());
        let homes: usize = self.homes.iter().map(Vec::len).sum();
        let lists = self.states.len() * (80 + 2 * entities) + self.edges.len() * 80;
        2 * (lists + size_of::<Shift>() * self.shifts + size_of::<Place>() * homes)
    }

    pub fn add_edge(&mut self, edge: Edge) {
        self.shifts += edge.shifts.len();
        self.states[edge.source].outgoing.push(self.edges.len());
        self.states[edge.target].incoming.push(self.edges.len());
        self.edges.push(edge);
    }

    /// Sets the homes, and rules out the goals that occupy a place which is nobody's home.
    pub fn set_homes(&mut self, homes: Vec<Vec<Place>>) {
        let mut is_home = vec![false; self.places];
        homes.iter().flatten().for_each(|&place| is_home[usize::from(place)] = true);
        for state in &mut self.states {
            state.is_goal &= state.occupied.iter().all(|&place| is_home[usize::from(place)]);
        }
        self.homes = homes;
    }

    pub fn is_won(&self, state: usize, entity_on: impl Fn(Place) -> usize) -> bool {
        let is_home = |place: &Place| self.homes[entity_on(*place)].binary_search(place).is_ok();
        self.states[state].is_goal && self.states[state].occupied.iter().all(is_home)
    }

    /// By place, the fewest shifts that take an entity from there to a home of `entity`.
    pub fn distances_home(&self, entity: usize) -> Vec<u32> {
        let mut sources = vec![Vec::new(); self.places];
        for shift in self.edges.iter().flat_map(|edge| &edge.shifts) {
            sources[usize::from(shift.to)].push(usize::from(shift.from));
        }
        let homes = self.homes[entity].iter().map(|&place| place.into());
        distances(self.places, homes, |place| sources[place].iter().copied())
    }

    /// The entities, by how many moves before a win they must be home.
    pub fn farthest_first(&self) -> Vec<usize> {
        let goals = (0..self.states.len()).filter(|&state| self.states[state].is_goal);
        let to_goal = distances(self.states.len(), goals, |state| {
            self.states[state].incoming.iter().map(|&edge| self.edges[edge].source)
        });
        let mut last_arrival = vec![u32::MAX; self.places];
        for edge in &self.edges {
            for shift in &edge.shifts {
                let arrival = &mut last_arrival[usize::from(shift.to)];
                *arrival = to_goal[edge.target].min(*arrival);
            }
        }
        let mut entities = Vec::from_iter(0..self.homes.len());
        entities.sort_by_cached_key(|&entity| {
            let homes = self.homes[entity].iter();
            homes.map(|&home| (Reverse(last_arrival[usize::from(home)]), home)).min()
        });
        entities
    }
}

/// By node, the fewest steps from any of `starts`. Where there is no way, it is the number of `nodes`.
fn distances<I: Iterator<Item = usize>>(
    nodes: usize,
    starts: impl Iterator<Item = usize>,
    neighbours: impl Fn(usize) -> I,
) -> Vec<u32> {
    let mut distances = vec![nodes as u32; nodes];
    let mut queue = VecDeque::from_iter(starts.map(|node| (node, 0)));
    while let Some((node, distance)) = queue.pop_front() {
        if distance < distances[node] {
            distances[node] = distance;
            queue.extend(neighbours(node).map(|next| (next, distance + 1)));
        }
    }
    distances
}
