//! Which cells a walk from some sources reaches.
//!
//! The clauses say only that a cell is reached just if it is a source or is entered from one that
//! is. A ring of cells can then hold itself up, so each model is checked, and such a ring is ruled
//! out by a *loop formula*: see Lin and Zhao, "ASSAT" (2004).

use std::rc::Rc;

use smallvec::SmallVec;

use super::Cnf;
use crate::compiled::logic::{Lit, ONE, ZERO};

/// For each cell, the cells that a step can come from, each with a flag.
pub type Links = Vec<SmallVec<[(u32, Lit); 4]>>;

#[derive(PartialEq, Eq, Hash)]
pub struct Graph {
    /// Whether a step may enter each cell.
    pub entry: Vec<Lit>,
    pub links: Links,
    pub has_cycles: bool,
}

/// A search of a graph that has cycles.
pub struct Reach {
    sources: Vec<Lit>,
    reached: Rc<[Lit]>,
    /// Each flag says that the other cell is reached, and linked to this one.
    supports: Links,
}

/// Cells that are reached only if something leads into them.
pub struct Ring {
    pub members: Vec<Lit>,
    pub ways_in: Vec<Lit>,
}

/// The fewest steps from a source to each cell, over the links that are `open`.
pub(super) fn steps(
    links: &Links,
    is_source: impl Fn(usize) -> bool,
    is_open: impl Fn(usize, Lit) -> bool,
) -> Vec<Option<u32>> {
    let mut onward = vec![SmallVec::<[u32; 4]>::new(); links.len()];
    for (to, links) in links.iter().enumerate() {
        let open = links.iter().filter(|&&(_, link)| is_open(to, link));
        open.for_each(|&(from, _)| onward[from as usize].push(to as u32));
    }
    let mut steps = Vec::from_iter((0..links.len()).map(|cell| is_source(cell).then_some(0)));
    let mut queue = Vec::from_iter((0..links.len()).filter(|&cell| steps[cell].is_some()));
    let mut done = 0;
    while let Some(&cell) = queue.get(done) {
        done += 1;
        for next in onward[cell].iter().map(|&next| next as usize) {
            if steps[next].is_none() {
                steps[next] = steps[cell].map(|steps| steps + 1);
                queue.push(next);
            }
        }
    }
    steps
}

impl Graph {
    /// The fewest steps to each cell, if all went well.
    pub(super) fn least_steps(&self, is_source: impl Fn(usize) -> bool) -> Vec<Option<u32>> {
        steps(&self.links, is_source, |to, link| link != ZERO && self.entry[to] != ZERO)
    }
}

impl Cnf<'_> {
    pub fn reach(&mut self, sources: Vec<Lit>, graph: Rc<Graph>) -> Rc<[Lit]> {
        if !self.goes_on(8 * sources.len()) {
            return sources.into();
        }
        let key = (sources, graph);
        if let Some(known) = self.floods.get(&key) {
            return known.clone();
        }
        let (sources, graph @ Graph { entry, links, has_cycles }) = (&key.0, &*key.1);
        let sure =
            steps(links, |it| sources[it] == ONE, |to, link| link == ONE && entry[to] == ONE);
        let possible = graph.least_steps(|cell| sources[cell] != ZERO);
        let flag = |(sure, possible): (&Option<u32>, &Option<u32>)| match (sure, possible) {
            (None, Some(_)) => self.variable(),
            _ => sure.is_some().into(),
        };
        let reached: Rc<[Lit]> = sure.iter().zip(&possible).map(flag).collect();
        let mut supports: Links = vec![SmallVec::new(); links.len()];
        for (cell, &own) in reached.iter().enumerate().filter(|(_, it)| it.constant().is_none()) {
            for &(from, link) in &links[cell] {
                let support = self.and(reached[from as usize], link);
                self.define(own, [!support, !entry[cell], own]);
                supports[cell].push((from, support));
            }
            self.define(own, [!sources[cell], own]);
            self.define(own, [!own, sources[cell], entry[cell]]);
            self.define(own, supports[cell].iter().map(|it| it.1).chain([!own, sources[cell]]));
        }
        if *has_cycles {
            self.reaches.push(Reach {
                sources: sources.clone(),
                reached: reached.clone(),
                supports,
            });
        }
        self.floods.insert(key, reached.clone());
        reached
    }
}

impl Reach {
    /// The sets of cells that a model takes for reached, though no walk leads to them.
    pub fn rings(&self, holds: impl Fn(Lit) -> bool) -> Vec<Ring> {
        let Self { sources, reached, supports } = self;
        if !reached.iter().any(|&it| it != ONE && holds(it)) {
            return Vec::new();
        }
        let is_source = |cell: usize| reached[cell] == ONE || holds(sources[cell]);
        let founded = steps(supports, is_source, |to, link| holds(link) && holds(reached[to]));
        // By cell, the first cell of the last ring that had it.
        let (mut rings, mut ring_of) = (Vec::new(), vec![None; reached.len()]);
        for first in (0..reached.len()).filter(|&it| holds(reached[it]) && founded[it].is_none()) {
            if ring_of[first].is_some() {
                continue;
            }
            let (mut cells, mut done) = (vec![first], 0);
            ring_of[first] = Some(first);
            while let Some(&cell) = cells.get(done) {
                done += 1;
                for &(from, _) in supports[cell].iter().filter(|it| holds(it.1)) {
                    if ring_of[from as usize].replace(first) != Some(first) {
                        cells.push(from as usize);
                    }
                }
            }
            let links = cells.iter().flat_map(|&cell| &supports[cell]);
            let outer = links.filter(|it| ring_of[it.0 as usize] != Some(first)).map(|it| it.1);
            rings.push(Ring {
                members: cells.iter().map(|&cell| reached[cell]).collect(),
                ways_in: outer.chain(cells.iter().map(|&cell| sources[cell])).collect(),
            });
        }
        rings
    }
}
