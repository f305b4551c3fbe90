//! Takes a batch of keys through a circuit: into lanes, through the gates, and back to keys.

use std::iter::zip;

use super::assembly::{Assembly, ComputedWord, Patch, Transitions};
use super::machine::{Block, Code, FIRST_INPUT, LANES, Row, Tap, transpose};
use crate::compiled::Bits;
use gridwright_search::{
    Children, Offered, Options, Setup, Standing, Verdicts, Via, Watch, Worked, Worker, by_width,
};

pub(super) struct CircuitWorker<'a> {
    circuit: &'a Assembly,
    /// In a shared circuit, the cells that every lane takes of the first offers: the board itself.
    written: &'a [Bits],
    portable: bool,
    watch: &'a Watch,
    registers: Vec<Row>,
    spare: Vec<Row>,
    /// For every 32 transitions, a word for each lane that says which of them are legal.
    legal: Vec<Block>,
    /// Each computed word of a key, for every lane. The first is all zeros.
    computed: Vec<Block>,
    /// The low and the high word of each lane's score, and of its estimate.
    scores: Vec<Block>,
    estimates: Vec<Block>,
    /// The lane and the index of each legal transition.
    listed: Vec<(u32, u32)>,
}

/// What a batch is taken through.
enum Pass<'a> {
    Only(&'a Code),
    Goal,
    Children(&'a Transitions, &'a mut Children),
}

impl<'a> CircuitWorker<'a> {
    pub fn new(
        circuit: &'a Assembly,
        written: &'a [Bits],
        portable: bool,
        watch: &'a Watch,
    ) -> Self {
        Self {
            circuit,
            written,
            portable,
            watch,
            registers: Vec::new(),
            spare: Vec::new(),
            legal: Vec::new(),
            computed: Vec::new(),
            scores: Vec::new(),
            estimates: Vec::new(),
            listed: Vec::new(),
        }
    }

    fn prepare(&mut self, code: &Code) {
        self.registers.resize(self.registers.len().max(code.registers), Row::default());
    }

    /// Loads a setup into each lane. Spare lanes repeat the first, so they never keep a loop going.
    fn choose(&mut self, setups: &[Setup]) {
        self.prepare(&self.circuit.setup.code);
        let (given, offers) = self.circuit.offers.split_at(self.written.len());
        for (offer, plane) in given.iter().zip(self.written) {
            for spot in &offer.spots {
                self.registers[FIRST_INPUT + spot.input] =
                    Row::all_of(plane.get(spot.cell as usize));
            }
        }
        for (place, offer) in offers.iter().enumerate() {
            for spot in &offer.spots {
                self.registers[FIRST_INPUT + spot.input] = Row::default();
            }
            for lane in 0..LANES {
                let setup = setups.get(lane).unwrap_or(&setups[0]);
                for cell in setup.get(place).map_or(&[][..], |cells| cells) {
                    if let Ok(at) = offer.spots.binary_search_by_key(cell, |spot| spot.cell) {
                        self.registers[FIRST_INPUT + offer.spots[at].input].set(lane);
                    }
                }
            }
        }
    }

    fn take_through(&mut self, keys: &[u32], pass: Pass) -> Worked {
        #[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
        fn with_vectors(worker: &mut CircuitWorker, keys: &[u32], pass: Pass) -> Worked {
            by_width!(worker.circuit.words, run(worker, keys, pass))
        }
        if self.portable { run::<0>(self, keys, pass) } else { with_vectors(self, keys, pass) }
    }

    fn holds(&self, tap: Tap, lane: usize) -> bool {
        tap.get(&self.registers, lane)
    }
}

/// Everything here is inlined, so that it is compiled for the caller's instruction set.
#[inline(always)]
fn run<const N: usize>(worker: &mut CircuitWorker, keys: &[u32], pass: Pass) -> Worked {
    let width = if N == 0 { worker.circuit.words } else { N };
    let code = match pass {
        Pass::Only(code) | Pass::Children(Transitions { code, .. }, _) => code,
        Pass::Goal => &worker.circuit.goal_code,
    };
    worker.prepare(code);
    let blocks: &mut [Block] =
        bytemuck::cast_slice_mut(&mut worker.registers[FIRST_INPUT..][..32 * width]);
    for (word, block) in blocks.iter_mut().enumerate() {
        let (used, spare) =
            bytemuck::cast_slice_mut::<_, u32>(block).split_at_mut(keys.len() / width);
        used.iter_mut().zip(keys.chunks_exact(width)).for_each(|(lane, key)| *lane = key[word]);
        spare.fill(keys[word]);
        transpose(block);
    }
    code.run(&mut worker.registers, &mut worker.spare, worker.watch)?;
    match pass {
        Pass::Children(transitions, out) => {
            gather(worker, transitions);
            emit::<N>(worker, transitions, keys, out);
        }
        Pass::Goal => {
            let CircuitWorker {
                circuit: Assembly { goal, .. }, registers, scores, estimates, ..
            } = worker;
            if goal.scored.read(registers).any() {
                gather_number(&goal.score, registers, scores);
            }
            if !goal.estimate.is_empty() {
                gather_number(&goal.estimate, registers, estimates);
            }
        }
        Pass::Only(_) => {}
    }
    Ok(())
}

/// Turns the `digits` of a number into its low and its high word for each lane.
#[inline(always)]
fn gather_number(digits: &[Tap], registers: &[Row], words: &mut Vec<Block>) {
    words.resize(2, Block::default());
    for (place, row) in words.as_flattened_mut().iter_mut().enumerate() {
        // The sign fills the digits past the last.
        *row = digits[place.min(digits.len() - 1)].read(registers);
    }
    for block in words {
        transpose(block);
    }
}

fn number_in(words: &[Block], lane: usize) -> i64 {
    let words: &[u32] = bytemuck::cast_slice(words);
    i64::from(words[LANES + lane]) << 32 | i64::from(words[lane])
}

/// Transposes the outputs, from a row for each wire to a word for each lane.
#[inline(always)]
fn gather(worker: &mut CircuitWorker, transitions: &Transitions) {
    let CircuitWorker { registers, legal, computed, .. } = worker;
    legal.resize(transitions.legal.len().div_ceil(64) * 2, Block::default());
    for (index, block) in legal.iter_mut().enumerate() {
        let taps = transitions.legal.chunks(32).nth(index).unwrap_or(&[]);
        block.iter_mut().zip(taps).for_each(|(row, tap)| *row = tap.read(registers));
        block[taps.len()..].fill(Row::default());
        if !taps.is_empty() {
            transpose(block);
        }
    }
    computed.resize(computed.len().max(transitions.computed.len() + 1), Block::default());
    for (block, ComputedWord { legal, bits }) in computed[1..].iter_mut().zip(&transitions.computed)
    {
        if legal.read(registers).any() {
            *block = Block::default();
            bits.iter().for_each(|&(bit, tap)| block[bit] = tap.read(registers));
            transpose(block);
        }
    }
}

/// Lists each lane's legal transitions, in canonical order. Returns how many there are.
#[inline(always)]
fn list_legal(legal: &[Block], lanes: usize, listed: &mut Vec<(u32, u32)>) -> usize {
    /// Entries written at a time even if fewer are legal, as a branch on each would mispredict.
    const UNCONDITIONAL: usize = 4;
    let legal: &[u32] = bytemuck::cast_slice(legal);
    let ones = |words: &[u32]| words[..lanes].iter().map(|word| word.count_ones()).sum::<u32>();
    let total = legal.chunks_exact(LANES).map(|words| ones(words) as usize).sum();
    listed.resize(listed.len().max(total + UNCONDITIONAL), (0, 0));
    let listed = &mut listed[..];
    let mut count = 0;
    for lane in 0..lanes.min(LANES) {
        for (words, first) in legal.chunks_exact(2 * LANES).zip((0..).step_by(64)) {
            let mut left = u64::from(words[lane]) | u64::from(words[LANES + lane]) << 32;
            let mut at = count;
            count += left.count_ones() as usize;
            loop {
                for entry in &mut listed[at..at + UNCONDITIONAL] {
                    *entry = (lane as u32, first + left.trailing_zeros());
                    left &= left.wrapping_sub(1);
                }
                if left == 0 {
                    break;
                }
                at += UNCONDITIONAL;
            }
        }
    }
    total
}

/// Makes the key of each listed transition from its parent's.
#[inline(always)]
fn patch<const N: usize, const IS_COMPUTED: bool>(
    worker: &CircuitWorker,
    patches: &[Patch],
    parents: &[u32],
    children: &mut [u32],
) {
    let width = if N == 0 { worker.circuit.words } else { N };
    let words_of = |index: u32| index as usize * width..(index as usize + 1) * width;
    let computed: &[[u32; LANES]] = bytemuck::cast_slice(&worker.computed);
    for (child, &(lane, index)) in children.chunks_exact_mut(width).zip(&worker.listed) {
        let (parent, patches) = (&parents[words_of(lane)], &patches[words_of(index)]);
        for word in 0..width {
            let Patch { keep, flip, computed: source } = patches[word];
            let bits =
                if IS_COMPUTED { computed[source as usize][lane as usize % LANES] } else { 0 };
            child[word] = parent[word] & keep ^ flip | bits;
        }
    }
}

/// [`patch`] for when there is one transition and every parent takes it, as in a simulation.
#[inline(always)]
fn patch_alike(worker: &CircuitWorker, patches: &[Patch], parents: &[u32], children: &mut [u32]) {
    let computed: &[[u32; LANES]] = bytemuck::cast_slice(&worker.computed);
    for (word, &Patch { keep, flip, computed: source }) in patches.iter().enumerate() {
        let keys =
            zip(children.chunks_exact_mut(patches.len()), parents.chunks_exact(patches.len()));
        for ((child, parent), bits) in zip(keys, &computed[source as usize]) {
            child[word] = parent[word] & keep ^ flip | bits;
        }
    }
}

/// Writes each lane's children, in canonical order.
#[inline(always)]
fn emit<const N: usize>(
    worker: &mut CircuitWorker,
    transitions: &Transitions,
    keys: &[u32],
    out: &mut Children,
) {
    let width = if N == 0 { worker.circuit.words } else { N };
    let most = list_legal(&worker.legal, keys.len() / width, &mut worker.listed);
    out.keys.resize(most * width, 0);
    let patches = &transitions.patches[..];
    if patches.len() == width && out.keys.len() == keys.len() {
        patch_alike(worker, patches, keys, &mut out.keys);
    } else if transitions.computed.is_empty() {
        patch::<N, false>(worker, patches, keys, &mut out.keys);
    } else {
        patch::<N, true>(worker, patches, keys, &mut out.keys);
    }
    if out.traced || !transitions.faults.is_empty() {
        let via = |&(parent, index)| Via { parent, label: transitions.labels[index as usize] };
        out.vias.extend(worker.listed[..most].iter().map(via));
    }
    if !transitions.costs.is_empty() {
        out.costs.extend(worker.listed[..most].iter().map(|&(lane, index)| {
            let digits = transitions.costs[index as usize].iter();
            digits
                .map(|&(digit, tap)| u32::from(worker.holds(tap, lane as usize)) << digit)
                .sum::<u32>()
        }));
    }
    let faults = transitions.faults.iter().filter(|(_, tap)| tap.read(&worker.registers).any());
    let first_lane = |tap: Tap| (0..keys.len() / width).position(|lane| worker.holds(tap, lane));
    out.fault = faults
        .filter_map(|&(label, tap)| Some(Via { parent: first_lane(tap)? as u32, label }))
        .min();
    if let Some(fault) = out.fault {
        let sound = out.vias.partition_point(|&via| via < fault);
        out.keys.truncate(sound * width);
        out.vias.truncate(sound);
        out.costs.truncate(sound);
    }
}

impl Worker for CircuitWorker<'_> {
    fn offer(&mut self, chosen: &Setup) -> Worked<Offered> {
        let circuit = self.circuit;
        let offer = &self.circuit.offers[self.written.len() + chosen.len()];
        self.watch.check()?;
        self.choose(std::slice::from_ref(chosen));
        self.take_through(&vec![0; circuit.words], Pass::Only(&circuit.setup.code))?;
        let offered = offer.spots.iter().filter(|spot| self.holds(spot.offered, 0));
        let options = offered.map(|spot| spot.cell).collect();
        Ok(match (self.holds(offer.fault, 0), self.holds(offer.legal, 0)) {
            (true, _) => Offered::Fault,
            (_, true) => Offered::Some(Options::exactly(offer.count, options)),
            _ => Offered::Nothing,
        })
    }

    fn start(&mut self, setups: &[Setup], out: &mut Children) -> Worked {
        self.choose(setups);
        let zeros = vec![0; setups.len() * self.circuit.words];
        self.take_through(&zeros, Pass::Children(&self.circuit.setup, out))
    }

    fn expand(&mut self, keys: &[u32], out: &mut Children) -> Worked {
        self.take_through(keys, Pass::Children(&self.circuit.moves, out))
    }

    fn judge(&mut self, keys: &[u32], out: &mut Verdicts) -> Worked {
        let goal = &self.circuit.goal;
        let width = self.circuit.words;
        for keys in keys.chunks(LANES * width) {
            self.take_through(keys, Pass::Goal)?;
            let first = out.standings.len();
            let count = keys.len() / width;
            out.standings.resize(first + count, Standing::Playing);
            let [fault, scored] = [goal.fault, goal.scored].map(|flag| flag.read(&self.registers));
            for (flag, standing) in [
                (goal.won, Standing::Won),
                (goal.lost, Standing::Lost),
                (goal.drawn, Standing::Drawn),
                (goal.replying, Standing::Replying),
            ] {
                let (row, mut mark) =
                    (flag.read(&self.registers), |it| out.standings[first + it] = standing);
                // Spare lanes repeat the first, and may be far more than those in use.
                match count < LANES / 16 {
                    true => (0..count).filter(|&lane| row.get(lane)).for_each(&mut mark),
                    false => row.lanes().filter(|&lane| lane < count).for_each(&mut mark),
                }
            }
            let sound = fault.lanes().fold(count, usize::min);
            if scored.any() {
                let entry = |lane| ((first + lane) as u32, number_in(&self.scores, lane));
                match scored.all() {
                    true => out.scores.extend((0..sound).map(entry)),
                    false => out.scores.extend((0..sound).filter(|&it| scored.get(it)).map(entry)),
                }
            }
            if !goal.estimate.is_empty() {
                out.estimates.extend((0..sound).map(|lane| number_in(&self.estimates, lane)));
            }
            if sound < count {
                out.standings.truncate(first + sound);
                break;
            }
        }
        Ok(())
    }
}
