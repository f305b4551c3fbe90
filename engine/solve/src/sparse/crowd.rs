//! Many entities as one number: the root of a tree over the cells, whose equal parts are kept
//! once. So to store a state, or to go from one to another, costs what differs between them.

use gridwright_core::game::{KindId, Stage};
use gridwright_search::{Limit, Pool};

use super::grid::Cell;
use super::table::Table;

/// A leaf lists the entities whose first cells are among so many, by kind and cell. Each is its
/// kind, its place in the leaf, its shape and its fields.
const LEAF: usize = 32;
const BRANCHES: usize = 8;

pub struct Crowd {
    /// With how many fields each has.
    kinds: Vec<(KindId, usize)>,
    /// How many leaves are under a branch of the root; 0 if the root is a leaf.
    span: usize,
    leaves: usize,
}

fn write(out: &mut Vec<u8>, number: i64) {
    // A vector takes every byte.
    let _ = leb128::write::signed(out, number);
}

fn branches(pool: &Pool, node: u32) -> [u32; BRANCHES] {
    bytemuck::pod_read_unaligned(pool.get(node))
}

impl Crowd {
    pub fn new(stage: &Stage, kinds: &[KindId]) -> Self {
        let kinds = kinds.iter().map(|&kind| (kind, stage.game.kinds[kind].fields.len())).collect();
        let leaves = stage.geometry.cells().div_ceil(LEAF);
        let span = (leaves - 1).checked_ilog(BRANCHES).map_or(0, |levels| BRANCHES.pow(levels));
        Self { kinds, span, leaves }
    }

    pub fn leaf_of(cell: Cell) -> u32 {
        cell / LEAF as u32
    }

    /// The crowd that is on `table`.
    pub fn read(&self, pool: &mut Pool, table: &Table) -> Result<u32, Limit> {
        let mut empty = pool.add(&[])?;
        for _ in 0..self.span.checked_ilog(BRANCHES).map_or(0, |levels| levels + 1) {
            empty = pool.add(bytemuck::bytes_of(&[empty; BRANCHES]))?;
        }
        self.update(pool, table, empty, &Vec::from_iter(0..self.leaves as u32), &mut Vec::new())
    }

    /// The same, given a crowd that differs from it only in `leaves`, which are sorted.
    pub fn update(
        &self,
        pool: &mut Pool,
        table: &Table,
        root: u32,
        leaves: &[u32],
        bytes: &mut Vec<u8>,
    ) -> Result<u32, Limit> {
        if leaves.is_empty() {
            Ok(root)
        } else {
            self.rebuild(pool, table, (root, self.span), leaves, bytes)
        }
    }

    fn rebuild(
        &self,
        pool: &mut Pool,
        table: &Table,
        (node, span): (u32, usize),
        leaves: &[u32],
        bytes: &mut Vec<u8>,
    ) -> Result<u32, Limit> {
        if span == 0 {
            self.write_leaf(table, leaves[0] as usize * LEAF, bytes);
            return pool.add(bytes);
        }
        let mut below = branches(pool, node);
        for own in leaves.chunk_by(|&a, &b| a as usize / span == b as usize / span) {
            let branch = &mut below[own[0] as usize / span % BRANCHES];
            *branch = self.rebuild(pool, table, (*branch, span / BRANCHES), own, bytes)?;
        }
        pool.add(bytemuck::bytes_of(&below))
    }

    fn write_leaf(&self, table: &Table, first: usize, out: &mut Vec<u8>) {
        out.clear();
        for &(kind, fields) in &self.kinds {
            let (layer, cells) = (table.layer_of(kind), LEAF.min(table.grid.cells() - first));
            let tags = &table.tags[table.spot(layer, first as Cell)..][..cells];
            for (place, _) in tags.iter().enumerate().filter(|&(_, &tag)| tag == kind as u8 + 1) {
                let cell = (first + place) as Cell;
                let Some(id) = table.at(layer, cell).filter(|&id| table.body(id).cell == cell)
                else {
                    continue;
                };
                out.extend([kind as u8, place as u8]);
                write(out, table.body(id).shape.into());
                table.fields(id)[..fields].iter().for_each(|&value| write(out, value));
            }
        }
    }

    /// The first entry of a leaf, and the rest.
    fn split<'b>(&self, leaf: &'b [u8]) -> (&'b [u8], &'b [u8]) {
        let Some(&own) = leaf.first() else { return (leaf, leaf) };
        let fields = self.kinds.iter().find(|it| it.0 == own.into()).map_or(0, |it| it.1);
        let mut ends = leaf.iter().enumerate().skip(2).filter(|&(_, byte)| byte & 0x80 == 0);
        leaf.split_at(ends.nth(fields).map_or(leaf.len(), |(end, _)| end + 1))
    }

    /// Takes off `table` those of the crowd `from` that the crowd `to` lacks. Adds to `new` what it
    /// has besides, each after the first cell of its leaf.
    pub fn clear(&self, pool: &Pool, table: &mut Table, [from, to]: [u32; 2], new: &mut Vec<u8>) {
        self.compare(pool, table, [from, to], (0, self.span), new);
    }

    fn compare(
        &self,
        pool: &Pool,
        table: &mut Table,
        [from, to]: [u32; 2],
        (leaf, span): (usize, usize),
        new: &mut Vec<u8>,
    ) {
        if span > 0 {
            let pairs = branches(pool, from).into_iter().zip(branches(pool, to)).enumerate();
            for (index, (from, to)) in pairs.filter(|(_, (from, to))| from != to) {
                self.compare(pool, table, [from, to], (leaf + index * span, span / BRANCHES), new);
            }
            return;
        }
        let first = (leaf * LEAF) as Cell;
        let (mut old, mut wanted) = (self.split(pool.get(from)), self.split(pool.get(to)));
        while !old.0.is_empty() || !wanted.0.is_empty() {
            if old.0 == wanted.0 {
                (old, wanted) = (self.split(old.1), self.split(wanted.1));
            } else if wanted.0.is_empty() || !old.0.is_empty() && old.0 < wanted.0 {
                let (layer, cell) = (table.layer_of(old.0[0].into()), first + Cell::from(old.0[1]));
                table.at(layer, cell).inspect(|&id| table.remove(id));
                old = self.split(old.1);
            } else {
                new.extend(first.to_le_bytes().iter().chain(wanted.0));
                wanted = self.split(wanted.1);
            }
        }
    }

    /// Adds the entities that [`clear`](Self::clear) has listed.
    pub fn fill(&self, table: &mut Table, mut new: &[u8]) {
        while let Some((first, rest)) = new.split_first_chunk() {
            let (entry, mut numbers);
            (entry, new) = self.split(rest);
            numbers = &entry[2..];
            let mut numbers = std::iter::from_fn(|| leb128::read::signed(&mut numbers).ok());
            let cell = Cell::from_le_bytes(*first) + Cell::from(entry[1]);
            table.add(entry[0].into(), numbers.next().unwrap_or(0) as u32, cell, numbers);
        }
    }
}
