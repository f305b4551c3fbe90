//! Runs gates on many states at once. A register holds one wire's value in every lane.

use std::iter::zip;
use std::ops::Range;

use super::netlist::{Latch, Netlist, Wire};
use crate::compiled::logic::{Lit, Node};
use gridwright_search::{Watch, Worked, set_bits};

const WORDS: usize = 16;
pub(super) const LANES: usize = 32 * WORDS;

/// Lane `i` is bit `i / WORDS` of word `i % WORDS`, which is where [`transpose`] puts it.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(super) struct Row([u32; WORDS]);

/// What an operation takes at a time. The playground is built for size, which turns off automatic
/// vectorising, so it needs an explicit vector.
#[cfg(target_family = "wasm")]
type Chunk = wide::u32x4;
#[cfg(not(target_family = "wasm"))]
type Chunk = u32;
const CHUNKS: usize = size_of::<Row>() / size_of::<Chunk>();

/// 32 wires; or, transposed, a word for each lane.
pub(super) type Block = [Row; 32];

impl Row {
    pub fn all_of(value: bool) -> Self {
        Self([if value { u32::MAX } else { 0 }; WORDS])
    }

    #[inline(always)]
    fn zip(self, other: Self, operation: impl Fn(Chunk, Chunk) -> Chunk) -> Self {
        let mut result: [Chunk; CHUNKS] = bytemuck::cast(self);
        let other: [Chunk; CHUNKS] = bytemuck::cast(other);
        // A `for_each` may be left as a call, and would then lack the vectors that were chosen at run time.
        for (own, &other) in result.iter_mut().zip(&other) {
            *own = operation(*own, other);
        }
        bytemuck::cast(result)
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        self.0.iter().fold(0, |bits, word| bits | word) != 0
    }

    pub fn all(self) -> bool {
        self.0 == [u32::MAX; WORDS]
    }

    pub fn get(&self, lane: usize) -> bool {
        self.0[lane % WORDS] >> (lane / WORDS) & 1 == 1
    }

    /// The lanes that are set, in no order.
    pub fn lanes(self) -> impl Iterator<Item = usize> {
        self.0.into_iter().enumerate().flat_map(|(index, word)| {
            set_bits(word.into()).map(move |bit| bit as usize * WORDS + index)
        })
    }

    pub fn set(&mut self, lane: usize) {
        self.0[lane % WORDS] |= 1 << (lane / WORDS);
    }
}

#[inline(always)]
pub(super) fn transpose(block: &mut Block) {
    #[inline(always)]
    fn swap<const SPAN: usize>(block: &mut Block, mask: u32) {
        let (mask, shift): (Chunk, _) = (bytemuck::cast([mask; WORDS / CHUNKS]), SPAN as u32);
        for pair in block.chunks_exact_mut(2 * SPAN) {
            let (low, high) = pair.split_at_mut(SPAN);
            for (low, high) in low.iter_mut().zip(high) {
                let differ = low.zip(*high, |low, high| (low >> shift ^ high) & mask);
                *low = low.zip(differ, |low, differ| low ^ differ << shift);
                *high = high.zip(differ, |high, differ| high ^ differ);
            }
        }
    }
    swap::<16>(block, 0x0000_ffff);
    swap::<8>(block, 0x00ff_00ff);
    swap::<4>(block, 0x0f0f_0f0f);
    swap::<2>(block, 0x3333_3333);
    swap::<1>(block, 0x5555_5555);
}

/// A register, and a mask to XOR it with: all ones for its negation.
#[derive(Clone, Copy, Default)]
pub(super) struct Tap {
    register: u32,
    flip: u32,
}

impl Tap {
    pub fn get(self, registers: &[Row], lane: usize) -> bool {
        registers[self.register as usize].get(lane) != (self.flip != 0)
    }

    #[inline(always)]
    pub fn read(self, registers: &[Row]) -> Row {
        registers[self.register as usize].zip(Row([self.flip; WORDS]), |word, flip| word ^ flip)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    And,
    AndNot,
    Nor,
    Xor,
    /// An `AndNot` of the last gate's result, which stays in a processor register.
    Chain,
}

#[derive(Clone, Copy)]
struct Instruction {
    result: u32,
    operands: [u32; 2],
}

/// Some instructions that are all of one operation, or else the end of a loop.
/// A plane's gates are alike, so runs are long, and most gates need no dispatch.
enum Part {
    Gates(Operation, Range<u32>),
    Again(Box<Jump>),
}

/// The end of a loop: if `again` holds in any lane, the latches are set and the round starts anew.
struct Jump {
    again: Tap,
    /// The index of the part that a round starts with.
    to: usize,
    latches: Vec<(u32, Tap)>,
}

/// A latch whose loop has not ended yet, and the part that follows it.
struct OpenLatch {
    latch: Latch,
    round: usize,
}

/// Registers 0 and 1 hold the constants, and the inputs follow.
pub(super) const FIRST_INPUT: usize = 2;

pub(super) struct Code {
    instructions: Vec<Instruction>,
    parts: Vec<Part>,
    pub registers: usize,
    /// The register of each node. An output keeps its register to the end.
    register_of: Vec<u32>,
}

impl Code {
    /// Orders the gates that `outputs` need, and reuses the register of each after its last use.
    pub fn assemble(net: &Netlist, inputs: usize, outputs: Vec<Lit>) -> Self {
        let nodes = net.needed(&outputs, |_| false);
        let last_use = lifetimes(net, &nodes, outputs);
        // For each node, a list of the nodes that it is the last to use, linked through `also`.
        let mut frees = vec![0; net.nodes.len()];
        let mut also = vec![0; net.nodes.len()];
        for &node in &nodes {
            let owns = matches!(
                net.nodes[node],
                Node::And(..) | Node::Xor(..) | Node::Other(Wire::Latch(_))
            );
            if owns && let Some(list) = frees.get_mut(last_use[node]) {
                also[node] = std::mem::replace(list, node as u32);
            }
        }
        let mut code = Self {
            instructions: Vec::with_capacity(nodes.len()),
            parts: Vec::new(),
            registers: FIRST_INPUT + inputs,
            register_of: vec![0; net.nodes.len()],
        };
        let mut free = Vec::new();
        let mut open = Vec::<OpenLatch>::new();
        let mut last_latch_of = None;
        for node in nodes {
            let dead = std::iter::successors(Some(frees[node]), |&dead| Some(also[dead as usize]));
            free.extend(
                dead.take_while(|&dead| dead != 0).map(|dead| code.register_of[dead as usize]),
            );
            let registers = |pair: [Lit; 2]| pair.map(|lit| code.register_of[lit.node()]);
            let (operation, operands) = match net.nodes[node] {
                Node::And(a, b) => match (a.is_negated(), b.is_negated()) {
                    (true, true) => (Operation::Nor, registers([a, b])),
                    (false, true) => (Operation::AndNot, registers([a, b])),
                    (true, false) => (Operation::AndNot, registers([b, a])),
                    (false, false) => (Operation::And, registers([a, b])),
                },
                Node::Xor(a, b) => (Operation::Xor, registers([a, b])),
                Node::Other(Wire::Latch(index)) => {
                    let latch = net.latches[index as usize];
                    open.push(OpenLatch { latch, round: 0 });
                    let Latch { first, .. } = latch;
                    (Operation::Xor, [code.register_of[first.node()], first.is_negated().into()])
                }
                Node::Other(Wire::Again(again)) => {
                    let own = open.split_off(
                        open.iter().rposition(|it| it.latch.end != node).map_or(0, |at| at + 1),
                    );
                    let next =
                        |it: &OpenLatch| (code.register_of[it.latch.node], code.tap(it.latch.next));
                    let latches = own.iter().map(next).collect();
                    let to = own[own.len() - 1].round;
                    code.parts
                        .push(Part::Again(Jump { again: code.tap(again), to, latches }.into()));
                    continue;
                }
                Node::Other(Wire::Input(input)) => {
                    code.register_of[node] = FIRST_INPUT as u32 + input;
                    continue;
                }
                Node::Zero => continue,
            };
            code.register_of[node] = free.pop().unwrap_or_else(|| {
                code.registers += 1;
                code.registers as u32 - 1
            });
            // A round must start at a part, so the latches of each loop get their own part.
            let latch_of =
                matches!(net.nodes[node], Node::Other(_)).then(|| open[open.len() - 1].latch.end);
            let index = code.instructions.len() as u32;
            let goes_on = matches!(
                code.parts.last(),
                Some(Part::Gates(Operation::AndNot | Operation::Chain, _))
            ) && code.instructions[index as usize - 1].result == operands[0];
            let operation = if goes_on && operation == Operation::AndNot {
                Operation::Chain
            } else {
                operation
            };
            code.instructions.push(Instruction { result: code.register_of[node], operands });
            match code.parts.last_mut() {
                Some(Part::Gates(last, run)) if *last == operation && latch_of == last_latch_of => {
                    run.end += 1
                }
                _ => code.parts.push(Part::Gates(operation, index..index + 1)),
            }
            last_latch_of = latch_of;
            if let (Some(_), Some(last)) = (latch_of, open.last_mut()) {
                last.round = code.parts.len();
            }
        }
        code
    }

    pub fn gates(&self) -> usize {
        self.instructions.len()
    }

    pub fn tap(&self, output: Lit) -> Tap {
        Tap {
            register: self.register_of[output.node()],
            flip: if output.is_negated() { u32::MAX } else { 0 },
        }
    }

    #[inline(always)]
    pub fn run(&self, registers: &mut [Row], spare: &mut Vec<Row>, watch: &Watch) -> Worked {
        registers[1] = Row::all_of(true);
        let mut rest = self.parts.iter();
        let mut rounds = 0u32;
        while let Some(part) = rest.next() {
            match part {
                Part::Gates(operation, run) => {
                    let run = &self.instructions[run.start as usize..run.end as usize];
                    match operation {
                        Operation::And => apply(run, registers, |a, b| a & b),
                        Operation::AndNot => apply(run, registers, |a, b| a & !b),
                        Operation::Nor => apply(run, registers, |a, b| !(a | b)),
                        Operation::Xor => apply(run, registers, |a, b| a ^ b),
                        Operation::Chain => chain(run, registers),
                    }
                }
                Part::Again(jump) if jump.again.read(registers).any() => {
                    let Jump { to, latches, .. } = &**jump;
                    // The values go through a copy, as one latch may be the next value of another.
                    spare.clear();
                    spare.extend(latches.iter().map(|(_, next)| next.read(registers)));
                    zip(latches, &*spare)
                        .for_each(|(&(it, _), &next)| registers[it as usize] = next);
                    rest = self.parts[*to..].iter();
                    rounds = rounds.wrapping_add(1);
                    if rounds.is_multiple_of(64) {
                        watch.check()?;
                    }
                }
                Part::Again(_) => {}
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn apply(run: &[Instruction], registers: &mut [Row], operation: impl Fn(Chunk, Chunk) -> Chunk) {
    for &Instruction { result, operands: [a, b] } in run {
        registers[result as usize] = registers[a as usize].zip(registers[b as usize], &operation);
    }
}

#[inline(always)]
fn chain(run: &[Instruction], registers: &mut [Row]) {
    let mut left = registers[run[0].operands[0] as usize];
    for &Instruction { result, operands: [_, b] } in run {
        left = left.zip(registers[b as usize], |a, b| a & !b);
        registers[result as usize] = left;
    }
}

/// For each node, the last node that needs its register. A value that a loop reads from outside
/// lives until the loop ends.
fn lifetimes(net: &Netlist, nodes: &[usize], outputs: impl IntoIterator<Item = Lit>) -> Vec<usize> {
    let mut last_use = vec![0; net.nodes.len()];
    // The loops around the current node, outermost first: the last latch and the end of each.
    let mut loops: Vec<(usize, usize)> = Vec::new();
    let mut use_at = |loops: &[(usize, usize)], operand: Lit, user: usize| {
        let outermost = loops.iter().find(|(latch, _)| operand.node() <= *latch);
        last_use[operand.node()] =
            last_use[operand.node()].max(outermost.map_or(user, |&(_, end)| end));
    };
    let mut latches: Vec<Latch> = Vec::new();
    for &node in nodes {
        match net.nodes[node] {
            Node::And(a, b) | Node::Xor(a, b) => {
                [a, b].into_iter().for_each(|operand| use_at(&loops, operand, node))
            }
            Node::Other(Wire::Latch(index)) => {
                let latch = net.latches[index as usize];
                loops.pop_if(|(_, end)| *end == latch.end);
                use_at(&loops, latch.first, node);
                loops.push((node, latch.end));
                use_at(&loops, Lit::of(node), node);
                latches.push(latch);
            }
            Node::Other(Wire::Again(again)) => {
                use_at(&loops, again, node);
                while let Some(latch) = latches.pop_if(|latch| latch.end == node) {
                    use_at(&loops, latch.next, node);
                }
                loops.pop();
            }
            _ => {}
        }
    }
    outputs.into_iter().for_each(|output| last_use[output.node()] = usize::MAX);
    last_use
}
