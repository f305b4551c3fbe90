//! Many entities as one number: the root of a tree over the cells, whose equal parts are kept
//! once. So to store a state, or to go from one to another, costs what differs between them.

use gridwright_core::game::{KindId, Stage};
use gridwright_core::semantics::Cell;
use gridwright_search::{Limit, Pool, set_bits};

use super::world::SparseWorld;

/// A leaf is about so many cells. For each kind it has a bit for each cell that is the first of
/// one, and then the details of those: the shape of a rigid piece, and the fields.
const LEAF: usize = 64;
const MOST_BRANCHES: usize = 32;

#[derive(Clone, Copy)]
struct Member {
    kind: KindId,
    is_rigid: bool,
    fields: usize,
}

pub struct Tree {
    members: Vec<Member>,
    leaves: usize,
    /// The nodes between the root and a leaf, and the branches of each.
    levels: u32,
    branches: usize,
}

/// A part of the tree: its node, its first leaf and its levels.
#[derive(Clone, Copy)]
struct Part<Node> {
    node: Node,
    first: usize,
    levels: u32,
}

/// Entities to add to a world: which member each is, its cell, and all their details.
#[derive(Default)]
pub struct Additions {
    places: Vec<(Member, Cell)>,
    details: Vec<u8>,
}

impl Member {
    /// Takes the details of one entity off the front of `bytes`.
    fn take<'b>(self, bytes: &mut &'b [u8]) -> &'b [u8] {
        let mut ends = bytes.iter().enumerate().filter(|&(_, byte)| byte & 0x80 == 0);
        let last = (self.fields + usize::from(self.is_rigid)).checked_sub(1);
        let length = last.and_then(|last| ends.nth(last)).map_or(0, |(end, _)| end + 1);
        bytes.split_off(..length).unwrap_or_default()
    }

    fn is_plain(self) -> bool {
        self.fields == 0 && !self.is_rigid
    }
}

fn take_bits(bytes: &mut &[u8]) -> u64 {
    bytes.split_off(..8).map_or(0, bytemuck::pod_read_unaligned)
}

/// A bit for each of `tags` that is `tag`.
fn matches(tags: &[u8], tag: u8) -> u64 {
    let mut equal = [0; LEAF];
    equal.iter_mut().zip(tags).for_each(|(equal, &own)| *equal = u8::from(own == tag));
    // The product gathers the lowest bit of each byte in the highest.
    let gather = |&eight| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    equal.as_chunks().0.iter().rfold(0, |bits, eight| bits << 8 | gather(eight))
}

impl Tree {
    pub fn new(stage: &Stage, kinds: &[KindId]) -> Self {
        let member = |&kind: &KindId| {
            let declared = &stage.game.kinds[kind];
            Member { kind, is_rigid: declared.rigid, fields: declared.fields.len() }
        };
        let leaves = stage.geometry.cells().div_ceil(LEAF);
        let levels = (leaves - 1).checked_ilog(MOST_BRANCHES).map_or(0, |below| below + 1);
        let branches =
            (1..MOST_BRANCHES).find(|it| it.pow(levels) >= leaves).unwrap_or(MOST_BRANCHES);
        Self { members: kinds.iter().map(member).collect(), leaves, levels, branches }
    }

    pub fn leaf_of(cell: Cell) -> u32 {
        cell / LEAF as u32
    }

    /// The root of the tree for `world`'s entities.
    pub fn read(&self, pool: &mut Pool, world: &SparseWorld) -> Result<u32, Limit> {
        let mut empty = pool.add(&[])?;
        for _ in 0..self.levels {
            empty = pool.add_above(bytemuck::cast_slice(&vec![empty; self.branches]), empty)?;
        }
        self.update(pool, world, empty, &Vec::from_iter(0..self.leaves as u32), &mut Vec::new())
    }

    /// The root for `world`, given a tree that differs from it only in `leaves`, which are sorted.
    pub fn update(
        &self,
        pool: &mut Pool,
        world: &SparseWorld,
        root: u32,
        leaves: &[u32],
        bytes: &mut Vec<u8>,
    ) -> Result<u32, Limit> {
        let whole = Part { node: root, first: 0, levels: self.levels };
        if leaves.is_empty() { Ok(root) } else { self.rebuild(pool, world, whole, leaves, bytes) }
    }

    fn rebuild(
        &self,
        pool: &mut Pool,
        world: &SparseWorld,
        part: Part<u32>,
        mut leaves: &[u32],
        bytes: &mut Vec<u8>,
    ) -> Result<u32, Limit> {
        let Some(levels) = part.levels.checked_sub(1) else {
            self.write_leaf(world, part.first * LEAF, bytes);
            return pool.add(bytes);
        };
        let (mut below, span) = ([0; MOST_BRANCHES], self.branches.pow(levels));
        let below = &mut below[..self.branches];
        bytemuck::cast_slice_mut(below).copy_from_slice(pool.get(part.node));
        while let Some(&leaf) = leaves.first() {
            let index = (leaf as usize - part.first) / span;
            let (first, own) = (part.first + index * span, leaves);
            leaves = &own[own.partition_point(|&it| (it as usize) < first + span)..];
            let own = &own[..own.len() - leaves.len()];
            below[index] =
                self.rebuild(pool, world, Part { node: below[index], first, levels }, own, bytes)?;
        }
        pool.add_above(bytemuck::cast_slice(below), below.iter().copied().max().unwrap_or(0))
    }

    fn write_leaf(&self, world: &SparseWorld, first: usize, out: &mut Vec<u8>) {
        out.clear();
        for &member in &self.members {
            let (layer, cells) =
                (world.layer_of(member.kind), LEAF.min(world.grid.cells() - first));
            let mut bits = matches(
                &world.tags[world.spot(layer, first as Cell)..][..cells],
                member.kind as u8 + 1,
            );
            let start = out.len();
            out.extend([0; 8]);
            for place in set_bits(if member.is_plain() { 0 } else { bits }) {
                let cell = first as Cell + place;
                let Some(id) = world.at(layer, cell).filter(|&id| world.body(id).cell == cell)
                else {
                    bits ^= 1 << place;
                    continue;
                };
                let shape = member.is_rigid.then_some(world.body(id).shape.into());
                for &number in shape.iter().chain(&world.fields(id)[..member.fields]) {
                    // Writing to a vector cannot fail.
                    let _ = leb128::write::signed(out, number);
                }
            }
            out[start..][..8].copy_from_slice(&bits.to_ne_bytes());
        }
    }

    /// Changes `world`'s entities from the first of `roots` to the second.
    pub fn change(
        &self,
        pool: &Pool,
        world: &mut SparseWorld,
        roots: [u32; 2],
        new: &mut Additions,
    ) {
        self.compare(pool, world, Part { node: roots, first: 0, levels: self.levels }, new);
        let mut details = &new.details[..];
        for (member, cell) in new.places.drain(..) {
            let mut own = member.take(&mut details);
            let mut numbers = std::iter::from_fn(|| leb128::read::signed(&mut own).ok());
            let shape = if member.is_rigid { numbers.next().unwrap_or(0) } else { 0 };
            world.add(member.kind, shape as u32, cell, numbers.take(member.fields));
        }
        new.details.clear();
    }

    /// Removes the entities that only the first of two parts has, and lists those of only the second.
    fn compare(
        &self,
        pool: &Pool,
        world: &mut SparseWorld,
        part: Part<[u32; 2]>,
        new: &mut Additions,
    ) {
        let (mut from, mut to) = (pool.get(part.node[0]), pool.get(part.node[1]));
        if let Some(levels) = part.levels.checked_sub(1) {
            for (index, (from, to)) in from.as_chunks().0.iter().zip(to.as_chunks().0).enumerate() {
                if from != to {
                    let (node, first) = (
                        [*from, *to].map(u32::from_ne_bytes),
                        part.first + index * self.branches.pow(levels),
                    );
                    self.compare(pool, world, Part { node, first, levels }, new);
                }
            }
            return;
        }
        for &member in &self.members {
            let (had, has) = (take_bits(&mut from), take_bits(&mut to));
            for place in set_bits(if member.is_plain() { had ^ has } else { had | has }) {
                let cell = (part.first * LEAF) as Cell + place;
                let old = (had >> place & 1 == 1).then(|| member.take(&mut from));
                let wanted = (has >> place & 1 == 1).then(|| member.take(&mut to));
                if old.is_some() && old != wanted {
                    world.at(world.layer_of(member.kind), cell).inspect(|&id| world.remove(id));
                }
                if let Some(details) = wanted.filter(|_| old != wanted) {
                    new.places.push((member, cell));
                    new.details.extend(details);
                }
            }
        }
    }
}
