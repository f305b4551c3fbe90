//! A state as a key: the counters; the place and the fields of each entity of which there are few;
//! and for all others, the number of a [tree](super::tree).

use gridwright_core::game::{Bounds, Dir, KindId, Stage, Type};
use gridwright_core::semantics::{Cell, Id};

use super::world::SparseWorld;

/// The most bits that the entities of one kind take in a key.
const MOST_BITS: usize = 384;

/// How a counter or a field is written.
#[derive(Clone, Copy)]
struct Digits {
    least: i64,
    /// For a direction, the bits of each axis.
    bits: u32,
    is_direction: bool,
}

impl Digits {
    fn new(ty: Type, Bounds { min, max, .. }: Bounds) -> Self {
        let (min, max) = if ty == Type::Direction {
            (min.max(i32::MIN.into()), max.min(i32::MAX.into()))
        } else {
            (min, max)
        };
        Self {
            least: min,
            bits: 64 - max.abs_diff(min).leading_zeros(),
            is_direction: ty == Type::Direction,
        }
    }

    fn width(self) -> u32 {
        self.bits << u32::from(self.is_direction)
    }

    #[inline]
    fn write(self, value: i64) -> u64 {
        let Dir { rows, cols } = Dir::unpack(value);
        match self.is_direction {
            true => {
                i64::from(rows).abs_diff(self.least) << self.bits
                    | i64::from(cols).abs_diff(self.least)
            }
            false => value.abs_diff(self.least),
        }
    }

    #[inline]
    fn read(self, code: u64) -> i64 {
        let value = |code: u64| self.least.wrapping_add_unsigned(code);
        match self.is_direction {
            true => Dir::new(value(code >> self.bits) as i32, value(code & mask(self.bits)) as i32)
                .pack(),
            false => value(code),
        }
    }
}

#[inline(always)]
fn mask(bits: u32) -> u64 {
    ((1u128 << bits) - 1) as u64
}

/// Some bits of a key.
#[derive(Clone, Copy)]
pub struct Slot {
    start: usize,
    mask: u64,
}

impl Slot {
    #[inline(always)]
    pub fn get(self, key: &[u64]) -> u64 {
        let (word, shift) = (self.start / 64, self.start % 64);
        (key[word] >> shift | key[word + 1] << 1 << (63 - shift)) & self.mask
    }

    #[inline(always)]
    pub fn set(self, key: &mut [u64], value: u64) {
        let (word, shift, change) = (self.start / 64, self.start % 64, self.get(key) ^ value);
        key[word] ^= change << shift;
        key[word + 1] ^= change >> 1 >> (63 - shift);
    }
}

/// The entities of one kind, sorted, each as its cell from 1, its shape and its fields.
struct EntityList {
    kind: KindId,
    first: Slot,
    bits: usize,
    capacity: usize,
    cell_bits: u32,
    shape_bits: u32,
    fields: Vec<Digits>,
}

impl EntityList {
    #[inline(always)]
    fn entry(&self, index: usize) -> Slot {
        Slot { start: self.first.start + index * self.bits, ..self.first }
    }

    #[inline(always)]
    fn code(&self, world: &SparseWorld, id: Id) -> u64 {
        let body = world.body(id);
        let mut code = u64::from(body.shape) << self.cell_bits | u64::from(body.cell + 1);
        let mut shift = self.cell_bits + self.shape_bits;
        for (digits, &value) in self.fields.iter().zip(world.fields(id)) {
            code |= digits.write(value) << shift;
            shift += digits.width();
        }
        code
    }

    #[inline]
    fn write(&self, world: &SparseWorld, key: &mut [u64], codes: &mut Vec<u64>) {
        let members = &world.members[self.kind];
        if self.capacity == 1 {
            return self.first.set(key, members.first().map_or(0, |&id| self.code(world, id)));
        }
        codes.clear();
        codes.extend(members.iter().map(|&id| self.code(world, id)));
        codes.sort_unstable();
        (0..self.capacity)
            .for_each(|it| self.entry(it).set(key, codes.get(it).copied().unwrap_or(0)));
    }

    /// Calls `visit` on each code that is in `key` and not in `other`.
    #[inline(always)]
    fn each_new(&self, key: &[u64], other: &[u64], mut visit: impl FnMut(u64)) {
        let mut theirs = (0..self.capacity).map(|it| self.entry(it).get(other)).peekable();
        for code in (0..self.capacity).map(|it| self.entry(it).get(key)).take_while(|&it| it != 0) {
            while theirs.next_if(|&it| it < code).is_some() {}
            if theirs.peek() != Some(&code) {
                visit(code);
            }
        }
    }

    /// The codes in two keys, if the list has one entity and they differ at most in its cell.
    #[inline(always)]
    fn lone_mover(&self, key: &[u64], other: &[u64]) -> Option<[u64; 2]> {
        let codes = [self.first.get(key), self.first.get(other)];
        let is_alike = (codes[0] ^ codes[1]) >> self.cell_bits == 0;
        (self.capacity == 1 && is_alike && codes[0] != 0 && codes[1] != 0).then_some(codes)
    }

    fn cell(&self, code: u64) -> Cell {
        (code & mask(self.cell_bits)) as Cell - 1
    }

    #[inline]
    fn add(&self, world: &mut SparseWorld, code: u64) {
        let shape = (code >> self.cell_bits & mask(self.shape_bits)) as u32;
        let mut rest = code >> (self.cell_bits + self.shape_bits);
        let fields = self.fields.iter().map(|digits| {
            let own = rest & mask(digits.width());
            rest >>= digits.width();
            digits.read(own)
        });
        world.add(self.kind, shape, self.cell(code), fields);
    }
}

pub struct Layout {
    counters: Vec<(Slot, Digits)>,
    lists: Vec<EntityList>,
    /// The kinds that change and have no list, and where the number of their tree is.
    pub in_tree: Vec<KindId>,
    pub tree: Slot,
    pub bits: usize,
}

impl Layout {
    /// Each of the `changing` kinds comes with the most that it has before and after the setup, if
    /// that is known.
    pub fn new(
        stage: &Stage,
        world: &SparseWorld,
        changing: impl Iterator<Item = (KindId, Option<usize>)>,
    ) -> Self {
        let game = &*stage.game;
        let mut is_made = vec![false; game.kinds.len()];
        for step in game.actions.iter().flat_map(|action| &action.steps).chain(&game.turn) {
            step.visit(&mut |step| step.multiplied().iter().for_each(|&it| is_made[it] = true));
        }
        let mut end = 0;
        let mut take = |bits: u32, capacity: usize| {
            end += bits as usize * capacity;
            Slot { start: end - bits as usize * capacity, mask: mask(bits) }
        };
        let counters = game
            .counters
            .iter()
            .zip(&stage.counters)
            .map(|(it, &bounds)| Digits::new(it.ty, bounds));
        let counters = counters.map(|digits| (take(digits.width(), 1), digits)).collect();
        let (mut lists, mut in_tree) = (Vec::new(), Vec::new());
        let bits_for = |most: usize| usize::BITS - most.leading_zeros();
        for (kind, most) in changing {
            let declared = &game.kinds[kind];
            let fields =
                declared.fields.iter().map(|&it| Digits::new(game.fields[it].ty, stage.fields[it]));
            let fields: Vec<_> = fields.collect();
            let cell_bits = bits_for(stage.geometry.cells());
            let shape_bits = if declared.rigid { bits_for(world.shapes.len() - 1) } else { 0 };
            let bits = fields.iter().map(|it| it.width()).sum::<u32>() + cell_bits + shape_bits;
            match most.filter(|_| !is_made[kind]) {
                Some(capacity) if bits < 64 && capacity * bits as usize <= MOST_BITS => {
                    lists.push(EntityList {
                        kind,
                        first: take(bits, capacity),
                        bits: bits as usize,
                        capacity,
                        cell_bits,
                        shape_bits,
                        fields,
                    });
                }
                _ => in_tree.push(kind),
            }
        }
        let tree = take(if in_tree.is_empty() { 0 } else { 32 }, 1);
        Self { counters, lists, in_tree, tree, bits: end }
    }

    pub fn words(&self) -> usize {
        self.bits.div_ceil(32).max(1)
    }

    /// Writes the counters, and the lists of the kinds that have `changed`.
    #[inline]
    pub fn write(
        &self,
        world: &SparseWorld,
        key: &mut [u64],
        codes: &mut Vec<u64>,
        changed: impl Fn(KindId) -> bool,
    ) {
        for (&(slot, digits), &value) in self.counters.iter().zip(&world.numbers) {
            slot.set(key, digits.write(value));
        }
        self.lists.iter().filter(|it| changed(it.kind)).for_each(|it| it.write(world, key, codes));
    }

    /// A key of zeros, with a word to spare so that no slot need look for its end.
    pub fn blank(&self) -> Vec<u64> {
        vec![0; self.bits / 64 + 2]
    }

    /// Removes the entities that are listed in `loaded`, the world's present key, but not in `key`.
    #[inline]
    pub fn clear(&self, world: &mut SparseWorld, loaded: &[u64], key: &[u64]) {
        for list in &self.lists {
            if let Some(codes) = list.lone_mover(loaded, key) {
                if codes[0] != codes[1] {
                    world.lift(world.members[list.kind][0]);
                }
                continue;
            }
            let layer = world.layer_of(list.kind);
            list.each_new(loaded, key, |code| {
                world.at(layer, list.cell(code)).inspect(|&id| world.remove(id));
            });
        }
    }

    /// After [`clear`](Self::clear), adds the entities that only `key` lists, and sets the counters.
    #[inline]
    pub fn fill(&self, world: &mut SparseWorld, loaded: &[u64], key: &[u64]) {
        for list in &self.lists {
            match list.lone_mover(loaded, key) {
                Some([from, to]) if from == to => {}
                Some([_, to]) => world.set_down(world.members[list.kind][0], list.cell(to)),
                None => list.each_new(key, loaded, |code| list.add(world, code)),
            }
        }
        for (counter, &(slot, digits)) in self.counters.iter().enumerate() {
            world.set_counter(counter, digits.read(slot.get(key)));
        }
    }
}
