//! `groups`. A group is found by a flood from one of its cells, and only for the cells that are asked
//! about. Its label takes a flood from every cell, so totals over groups do without labels.

use std::rc::Rc;

use super::numbers::{Form, Num};
use super::{Cnf, Graph};
use crate::compiled::logic::{Lit, ZERO};

pub(super) struct Partition {
    /// Its links go both ways, and it enters just the members.
    graph: Rc<Graph>,
    /// By cell, the flood from there.
    floods: Vec<Option<Rc<[Lit]>>>,
    /// The label of each cell, as far as they have been needed.
    labels: Vec<Num>,
}

/// The sum of `terms` over the group of a cell, or else its label. It is 0 outside all groups.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct OfGroup {
    partition: usize,
    cell: usize,
    pub terms: Option<Rc<[Num]>>,
}

impl Cnf<'_> {
    /// The label of each cell.
    pub fn groups(&mut self, graph: Graph) -> Vec<Num> {
        let cells = graph.entry.len();
        let known = self.partitions.iter().position(|it| *it.graph == graph);
        let partition = known.unwrap_or_else(|| {
            let (graph, floods) = (graph.into(), vec![None; cells]);
            self.partitions.push(Partition { graph, floods, labels: Vec::new() });
            self.partitions.len() - 1
        });
        let label = |cell| Form::OfGroup(OfGroup { partition, cell, terms: None });
        (0..cells).map(|cell| self.add_node(label(cell), 0, cell as i128 + 1)).collect()
    }

    /// The groups whose labels these are, if they are such.
    pub fn partition_of(&self, labels: &[Num]) -> Option<usize> {
        let &Form::OfGroup(OfGroup { partition, .. }) = self.form(labels[0])? else { return None };
        let is_own = |(cell, &label): (usize, &Num)| {
            self.form(label) == Some(&Form::OfGroup(OfGroup { partition, cell, terms: None }))
        };
        labels.iter().enumerate().all(is_own).then_some(partition)
    }

    /// On each cell, the sum of `terms` over the cells with its label.
    pub fn sums_over_groups(&mut self, partition: usize, terms: Rc<[Num]>) -> Vec<Num> {
        if !self.goes_on(terms.len().pow(2)) {
            return Vec::new();
        }
        let members = self.partitions[partition].graph.entry.clone();
        let outside = members.iter().zip(&*terms).map(|(&member, &term)| match term {
            Num::Flag(flag) => self.and(!member, flag).into(),
            _ => self.either(member, Num::default(), term),
        });
        let outside = Vec::from_iter(outside);
        let outside = self.sum(outside);
        let ranges = terms.iter().map(|&term| self.range(term));
        let (min, max) = ranges.fold((0, 0), |(min, max), (low, high)| {
            (min + i128::from(low.min(0)), max + i128::from(high.max(0)))
        });
        let total = |(cell, &member): (usize, &Lit)| {
            let of = OfGroup { partition, cell, terms: Some(terms.clone()) };
            let inside = self.add_node(Form::OfGroup(of), min, max);
            self.either(member, inside, outside)
        };
        members.iter().enumerate().map(total).collect()
    }

    fn flood_from(&mut self, partition: usize, cell: usize) -> Rc<[Lit]> {
        let Partition { graph, floods, .. } = &self.partitions[partition];
        if let Some(known) = &floods[cell] {
            return known.clone();
        }
        let mut sources = vec![ZERO; floods.len()];
        sources[cell] = graph.entry[cell];
        let flood = self.reach(sources, graph.clone());
        self.partitions[partition].floods[cell].insert(flood).clone()
    }

    pub(super) fn expand(&mut self, &OfGroup { partition, cell, ref terms }: &OfGroup) -> Num {
        let Some(terms) = terms else { return self.label(partition, cell) };
        let graph = self.partitions[partition].graph.clone();
        let members = (0..terms.len()).filter(|&it| graph.entry[it] != ZERO);
        let counting = Vec::from_iter(members.clone().filter(|&it| terms[it] != Num::Const(0)));
        // Floods from a few clues serve all the cells that ask about them.
        let is_few = 2 * counting.len() <= members.count();
        let mut parts = Vec::new();
        for other in counting {
            let is_joined = match is_few {
                true => self.flood_from(partition, other)[cell],
                false => self.flood_from(partition, cell)[other],
            };
            let is_one = terms[other] == graph.entry[other].into();
            let term = if is_one { Num::Const(1) } else { terms[other] };
            parts.push(self.either(is_joined, term, Num::default()));
        }
        self.sum(parts)
    }

    /// The first cell of the group, counted from 1.
    fn label(&mut self, partition: usize, cell: usize) -> Num {
        let graph = self.partitions[partition].graph.clone();
        while let next = self.partitions[partition].labels.len()
            && next <= cell
        {
            let (mut cases, mut earlier) = (vec![(0, !graph.entry[next])], Vec::new());
            for first in (0..next).take(if self.goes_on(next) { next } else { 0 }) {
                let is_first = self.is(self.partitions[partition].labels[first], first as i64 + 1);
                if is_first != ZERO {
                    let is_joined = self.flood_from(partition, first)[next];
                    cases.push((first as i64 + 1, self.and(is_first, is_joined)));
                    earlier.push(!is_joined);
                }
            }
            cases.push((next as i64 + 1, self.all(earlier.into_iter().chain([graph.entry[next]]))));
            let label = self.listed(cases);
            self.partitions[partition].labels.push(label);
        }
        self.partitions[partition].labels[cell]
    }

    /// A group that has a cell so many steps away has more cells than that, so a bound on its size
    /// counts only the cells nearby.
    pub(super) fn group_at_least(&mut self, of: &OfGroup, bound: i64) -> Lit {
        let graph = self.partitions[of.partition].graph.clone();
        let is_one = |(&member, &term): (&Lit, &Num)| {
            member == ZERO || term == Num::Const(1) || term == member.into()
        };
        if !of.terms.as_ref().is_some_and(|terms| graph.entry.iter().zip(&**terms).all(is_one)) {
            let number = self.expand(of);
            return self.at_least(number, bound);
        }
        let flood = self.flood_from(of.partition, of.cell);
        let steps = graph.least_steps(|cell| cell == of.cell);
        let cells = steps.iter().zip(&*flood).filter_map(|(&steps, &flag)| Some((steps?, flag)));
        let mut cells = Vec::from_iter(cells);
        cells.sort_unstable();
        self.goes_on(8 * flood.len());
        let (near, far) = cells.split_at(cells.partition_point(|it| i64::from(it.0) + 1 < bound));
        let mut size = Num::default();
        for ring in near.chunk_by(|a, b| a.0 == b.0) {
            let ring = self.sum(ring.iter().map(|it| it.1.into()));
            size = self.sum([ring, size]);
        }
        let is_large = self.at_least(size, bound);
        self.any(far.iter().map(|it| it.1).chain([is_large]))
    }
}
