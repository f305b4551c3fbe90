//! Packs the bits of a state that can change into the fewest words.

use std::iter::successors;
use std::ops::Range;

use super::netlist::{Netlist, Possible, Wire};
use super::unroll::{Changes, StateBit};
use crate::compiled::bits::Bits;
use crate::compiled::logic::{Lit, ONE, ZERO};
use crate::compiled::program::Program;

/// Where a bit of the state is kept.
#[derive(Clone, Copy, Hash)]
enum Location {
    Constant(bool),
    Key(usize),
    /// The index of a [`Field`], and the value that the field has when this bit is set, from 1.
    Field(usize, usize),
}

#[derive(Clone, Copy, Hash)]
struct PlacedBit {
    slot: usize,
    cell: usize,
    location: Location,
}

/// Bits of which at most one is set, so that the key need only say which.
#[derive(Clone, Hash)]
struct Field {
    digits: Range<usize>,
    members: Vec<usize>,
}

impl Field {
    /// Which of its members is set, from 1, or 0 for none.
    fn place(&self, key: &[u32]) -> usize {
        self.digits.clone().rfold(0, |place, bit| place << 1 | digit(key, bit))
    }
}

fn digit(key: &[u32], bit: usize) -> usize {
    key[bit / 32] as usize >> (bit % 32) & 1
}

/// What a bit of the key stands for.
#[derive(Clone, Copy)]
pub(crate) struct KeyBit {
    pub slot: usize,
    /// `None` for a digit of a counter, or of a lone entity's place.
    pub cell: Option<usize>,
    pub is_place: bool,
}

#[derive(Clone, Hash)]
pub(crate) struct Layout {
    /// One for each bit of the state.
    placed: Vec<PlacedBit>,
    fields: Vec<Field>,
    pub key_bits: usize,
}

impl Layout {
    pub(super) fn new(program: &Program, bits: &[StateBit], possible: &[Possible]) -> Self {
        let mut layout = Self { placed: Vec::new(), fields: Vec::new(), key_bits: 0 };
        let constant = |bit: &StateBit| possible[bit.wire.node()].constant();
        for slot in bits.chunk_by(|a, b| a.slot == b.slot) {
            let varying = slot.iter().filter(|bit| constant(bit).is_none()).count();
            let mut field = (program.slots[slot[0].slot].lone && varying > 3).then(|| {
                let start = layout.key_bits;
                layout.key_bits += varying.ilog2() as usize + 1;
                Field { digits: start..layout.key_bits, members: Vec::new() }
            });
            for bit in slot {
                let location = match (constant(bit), &mut field) {
                    (Some(value), _) => Location::Constant(value == ONE),
                    (None, Some(field)) => {
                        field.members.push(layout.placed.len());
                        Location::Field(layout.fields.len(), field.members.len())
                    }
                    (None, None) => {
                        layout.key_bits += 1;
                        Location::Key(layout.key_bits - 1)
                    }
                };
                layout.placed.push(PlacedBit { slot: bit.slot, cell: bit.cell, location });
            }
            layout.fields.extend(field);
        }
        layout
    }

    /// For each lone entity, the bits that hold its place, and how many places it has.
    pub fn places(&self) -> Vec<(Range<usize>, usize)> {
        self.fields.iter().map(|field| (field.digits.clone(), field.members.len())).collect()
    }

    pub fn words(&self) -> usize {
        self.key_bits.div_ceil(32).max(1)
    }

    pub(super) fn bits(&self, program: &Program) -> Vec<KeyBit> {
        let mut bits = Vec::new();
        for &PlacedBit { slot, cell, location } in &self.placed {
            let cell = Some(cell).filter(|_| !program.slots[slot].single);
            match location {
                Location::Constant(_) => {}
                Location::Key(_) => bits.push(KeyBit { slot, cell, is_place: false }),
                Location::Field(field, _) => bits.resize(
                    self.fields[field].digits.end,
                    KeyBit { slot, cell: None, is_place: true },
                ),
            }
        }
        bits
    }

    /// Each bit of the state, from the bits of the key, which are the first inputs.
    pub fn unpack(&self, net: &mut Netlist) -> Vec<Lit> {
        let key: Vec<_> =
            (0..self.key_bits as u32).map(|bit| net.shared(Wire::Input(bit))).collect();
        let wire = |bit: &PlacedBit| match bit.location {
            Location::Constant(value) => value.into(),
            Location::Key(bit) => key[bit],
            Location::Field(field, place) => {
                let digits = key[self.fields[field].digits.clone()].iter().enumerate();
                let matches: Vec<_> =
                    digits.map(|(digit, wire)| wire.negated_if(place >> digit & 1 == 0)).collect();
                // Each half is shared by many members.
                let (low, high) = matches.split_at(matches.len() / 2);
                let halves = [low, high].map(|half| net.all(half.to_vec()));
                net.all(halves)
            }
        };
        self.placed.iter().map(wire).collect()
    }

    /// The bits of the key that `changes` to the state alter. `before` has the state's wires.
    pub fn pack(&self, net: &mut Netlist, before: &[Lit], changes: &Changes) -> Changes {
        let (mut packed, mut fields) = (Vec::new(), Vec::new());
        for &(bit, wire) in changes.iter().filter(|(bit, wire)| before[*bit] != *wire) {
            match self.placed[bit].location {
                Location::Constant(_) => {}
                Location::Key(bit) => packed.push((bit, wire)),
                Location::Field(field, _) => fields.push(field),
            }
        }
        fields.dedup();
        for Field { digits, members } in fields.into_iter().map(|field| &self.fields[field]) {
            let after = |bit: usize| {
                let found = changes.binary_search_by_key(&bit, |&(changed, _)| changed);
                found.map(|at| changes[at]).map_or(before[bit], |(_, wire)| wire)
            };
            // Pairs of members share the higher digits, so each digit takes half the gates of the last.
            let mut wires: Vec<_> =
                [ZERO].into_iter().chain(members.iter().map(|&bit| after(bit))).collect();
            for bit in digits.clone() {
                packed.push((bit, net.either(wires.iter().copied().skip(1).step_by(2))));
                wires = wires.chunks(2).map(|pair| net.either(pair.to_vec())).collect();
            }
        }
        packed
    }

    /// For each bit of a key that is one bit of the state, the slot and the cell of that.
    pub(super) fn owners(&self) -> Vec<Option<(usize, usize)>> {
        let mut owners = vec![None; 32 * self.words()];
        for &PlacedBit { slot, cell, location } in &self.placed {
            if let Location::Key(bit) = location {
                owners[bit] = Some((slot, cell));
            }
        }
        owners
    }

    /// The slot and the cell of each bit of the state that is set under the key `to`, and not `from`.
    pub(super) fn gains(
        &self,
        owners: &[Option<(usize, usize)>],
        from: &[u32],
        to: &[u32],
    ) -> impl Iterator<Item = (usize, usize)> {
        let words = owners.chunks_exact(32).zip(from.iter().zip(to));
        let bits = words.flat_map(|(owners, (from, to))| {
            let rests = successors(Some(to & !from), |bits| Some(bits & bits.wrapping_sub(1)));
            rests
                .take_while(|&bits| bits != 0)
                .filter_map(|it| owners[it.trailing_zeros() as usize])
        });
        bits.chain(self.fields.iter().filter_map(move |field| {
            let place = Some(field.place(to)).filter(|&it| it != field.place(from))?;
            let PlacedBit { slot, cell, .. } = self.placed[field.members[place.checked_sub(1)?]];
            Some((slot, cell))
        }))
    }

    /// The planes of the state that has this key.
    pub(super) fn slots(&self, program: &Program, key: &[u32]) -> Vec<Bits> {
        let places: Vec<_> = self.fields.iter().map(|field| field.place(key)).collect();
        let mut cells = vec![Vec::new(); program.slots.len()];
        for &PlacedBit { slot, cell, location } in &self.placed {
            let set = match location {
                Location::Constant(value) => value,
                Location::Key(bit) => digit(key, bit) == 1,
                Location::Field(field, place) => places[field] == place,
            };
            cells[slot].extend(set.then_some(cell));
        }
        let slots = program.slots.iter().zip(cells);
        let planes = slots.map(|(slot, cells)| match slot.single {
            true => Bits::filled(!cells.is_empty()),
            false => Bits::from_cells(cells, program.geometry.cells()),
        });
        planes.collect()
    }
}
