//! Evaluates a program on demand, so that a guard that fails saves the work behind it. A value
//! is kept for as long as its scope: across states, across the moves of a state, across rounds.

use std::iter::zip;

use foldhash::HashMap;

use super::bits::Bits;
use super::logic::{Lit, Node};
use super::program::{Coins, Effect, Loop, MoveGroup, Op, Program, scope};
use gridwright_core::game::{Dir, MoveSpace};
use gridwright_search::Worked;

/// What planes are made of: bits, to run a program, or wires, to turn it into a circuit.
pub(super) trait Algebra {
    /// By default, all zeros.
    type Plane: Clone + Default;

    fn fixed(&mut self, bits: &Bits) -> Self::Plane;
    fn negated_if(plane: Self::Plane, negate: bool) -> Self::Plane;
    /// The plane's value, if it is known to be the same everywhere.
    fn known(plane: &Self::Plane) -> Option<bool>;
    /// The cells that may be set.
    fn support(&self, plane: &Self::Plane) -> Vec<usize>;
    fn cell(&mut self, cell: usize) -> Self::Plane;
    /// The operands marked in `negate` are negated first, which saves a copy of each.
    fn and(&mut self, a: &Self::Plane, b: &Self::Plane, negate: [bool; 2]) -> Self::Plane;
    fn xor(&mut self, a: &Self::Plane, b: &Self::Plane) -> Self::Plane;
    fn shift(&mut self, plane: &Self::Plane, dir: Dir) -> Self::Plane;
    fn any(&mut self, plane: &Self::Plane) -> Self::Plane;
    fn at(&mut self, cell: &Self::Plane, plane: &Self::Plane) -> Self::Plane;
    fn first(&mut self, plane: &Self::Plane) -> Self::Plane;
    /// The first of the `cells` with the least rank, if there is a quicker way to it than digit by digit.
    fn best(&mut self, _cells: &Self::Plane, _ranks: &[Self::Plane]) -> Option<Self::Plane> {
        None
    }
    /// The plane itself, or a fixed one of at most so many cells that covers it.
    fn reach(&mut self, plane: Self::Plane, _most: usize) -> Self::Plane {
        plane
    }
    fn count(&mut self, plane: &Self::Plane, digits: usize) -> Vec<Self::Plane>;
    fn coins(&mut self, _coins: Coins) -> Self::Plane {
        unreachable!("a game that rolls has no circuit")
    }
    /// What a plane holds on the heap.
    fn bytes(_plane: &Self::Plane) -> usize {
        0
    }
    /// Called as a plane of `taken` bytes replaces one of `freed`. An error stops the work.
    fn account(&mut self, freed: usize, taken: usize) -> Worked;

    /// For a loop whose rounds cannot be counted now: replaces its planes by what any round sees.
    fn open_loop(&mut self, _planes: &mut [Self::Plane], _single: &[bool]) {}
    fn close_loop(&mut self, _old: &[Self::Plane], _new: &[Self::Plane], _again: &Self::Plane) {}
}

/// A node's value, and the epoch of its scope at the time.
#[derive(Clone, Default)]
struct Kept<Plane> {
    plane: Plane,
    epoch: u64,
}

pub(super) struct Evaluator<'p, A: Algebra> {
    pub algebra: A,
    program: &'p Program,
    slots: Vec<A::Plane>,
    choices: Vec<A::Plane>,
    /// By loop.
    carried: Vec<Vec<A::Plane>>,
    /// By node.
    values: Vec<Kept<A::Plane>>,
    parts: HashMap<usize, Vec<A::Plane>>,
    epochs: Vec<u64>,
    clock: u64,
    stack: Vec<usize>,
}

impl<'p, A: Algebra> Evaluator<'p, A> {
    pub fn new(program: &'p Program, algebra: A) -> Self {
        Self {
            algebra,
            program,
            slots: Vec::new(),
            choices: Vec::new(),
            carried: vec![Vec::new(); program.loops.len()],
            values: vec![Default::default(); program.scopes.len()],
            parts: HashMap::default(),
            epochs: vec![1; scope::LOOP as usize + program.loops.len()],
            clock: 1,
            stack: Vec::new(),
        }
    }

    pub fn set_state(&mut self, slots: Vec<A::Plane>) {
        self.slots = slots;
        self.renew(scope::STATE);
        self.renew(scope::CHOICE);
    }

    pub fn set_choices(&mut self, choices: Vec<A::Plane>) {
        self.choices = choices;
        self.renew(scope::CHOICE);
    }

    pub fn value(&mut self, lit: Lit) -> Worked<A::Plane> {
        /// A chain of operations can be very long, so recursion hands over to an explicit stack.
        const DEPTH: u32 = 24;
        let base = self.stack.len();
        self.stack.push(lit.node());
        while let Some(&node) = self.stack[base..].last() {
            if self.prepare(node, DEPTH)? {
                self.stack.pop();
            }
        }
        Ok(self.get(lit))
    }

    pub fn values(&mut self, lits: &[Lit]) -> Worked<Vec<A::Plane>> {
        lits.iter().map(|&lit| self.value(lit)).collect()
    }

    /// Makes each move's choices in turn, and shows `visit` its label and its effect.
    pub fn each_move(&mut self, moves: &MoveSpace, visit: &mut Visit<'_, 'p, A>) -> Worked {
        let mut move_groups = self.program.move_groups.iter();
        move_groups.try_for_each(|group| self.each_choice(group, moves, &mut Vec::new(), visit))
    }

    fn each_choice(
        &mut self,
        group: &'p MoveGroup,
        moves: &MoveSpace,
        chosen: &mut Vec<usize>,
        visit: &mut Visit<'_, 'p, A>,
    ) -> Worked {
        if let Some(&(_, among)) = group.cells.get(chosen.len()) {
            let among = self.value(among)?;
            return self.algebra.support(&among).into_iter().try_for_each(|cell| {
                chosen.push(cell);
                self.each_choice(group, moves, chosen, visit)
                    .inspect(|()| chosen.truncate(chosen.len() - 1))
            });
        }
        let planes = chosen.iter().map(|&cell| self.algebra.cell(cell)).collect();
        self.set_choices(planes);
        group.variants.iter().try_for_each(|(indices, effect)| {
            let mut indices = smallvec::SmallVec::<[u32; 4]>::from_slice(indices);
            zip(&group.cells, &*chosen).for_each(|(&(at, _), &cell)| indices[at] = cell as u32);
            visit(self, moves.label(group.action, &indices), effect)
        })
    }

    fn renew(&mut self, scope: u32) {
        self.clock += 1;
        self.epochs[scope as usize] = self.clock;
    }

    fn is_ready(&self, node: usize) -> bool {
        self.values[node].epoch == self.epochs[self.program.scopes[node] as usize]
    }

    fn get(&self, lit: Lit) -> A::Plane {
        A::negated_if(self.values[lit.node()].plane.clone(), lit.is_negated())
    }

    /// Makes a node ready, unless it needs one over `depth` operands away, which is then stacked.
    #[inline]
    fn prepare(&mut self, node: usize, depth: u32) -> Worked<bool> {
        if self.is_ready(node) { Ok(true) } else { self.evaluate(node, depth) }
    }

    fn evaluate(&mut self, node: usize, depth: u32) -> Worked<bool> {
        let Some(depth) = depth.checked_sub(1) else {
            self.stack.push(node);
            return Ok(false);
        };
        let operation = self.program.logic.nodes[node];
        let is_zero = |this: &Self, lit: Lit| {
            this.is_ready(lit.node())
                && A::known(&this.values[lit.node()].plane) == Some(lit.is_negated())
        };
        match operation {
            Node::And(a, b) => {
                for operand in [a, b] {
                    if is_zero(self, a) || is_zero(self, b) {
                        return self.store(node, A::Plane::default());
                    } else if !self.prepare(operand.node(), depth)? {
                        return Ok(false);
                    }
                }
                let left = &self.values[a.node()].plane;
                let right = &self.values[b.node()].plane;
                let plane = self.algebra.and(left, right, [a.is_negated(), b.is_negated()]);
                self.store(node, plane)
            }
            _ => {
                for operand in operation.operands().into_iter().flatten() {
                    if !self.prepare(operand.node(), depth)? {
                        return Ok(false);
                    }
                }
                self.apply(node, operation)
            }
        }
    }

    #[inline(always)]
    fn store(&mut self, node: usize, plane: A::Plane) -> Worked<bool> {
        self.algebra.account(A::bytes(&self.values[node].plane), A::bytes(&plane))?;
        self.values[node] = Kept { plane, epoch: self.epochs[self.program.scopes[node] as usize] };
        Ok(true)
    }

    /// Evaluates a node other than an AND, whose operands are ready.
    fn apply(&mut self, node: usize, operation: Node<Op>) -> Worked<bool> {
        let algebra = &mut self.algebra;
        let values = &self.values;
        let get = |lit: Lit| A::negated_if(values[lit.node()].plane.clone(), lit.is_negated());
        let plane = match operation {
            Node::Zero | Node::And(..) => A::Plane::default(),
            // The operands of a XOR are never negated.
            Node::Xor(a, b) => algebra.xor(&values[a.node()].plane, &values[b.node()].plane),
            Node::Other(op) => match op {
                Op::Fixed(plane) => {
                    let (_, bits) = &self.program.fixed[plane as usize];
                    algebra.fixed(bits)
                }
                Op::Coins(coins) => algebra.coins(self.program.coins[coins as usize]),
                Op::Slot(slot) => self.slots[slot as usize].clone(),
                Op::Choice(index) => self.choices.get(index as usize).cloned().unwrap_or_default(),
                Op::Carried(owner, plane) => self.carried[owner as usize][plane as usize].clone(),
                Op::Shift(a, dir) => algebra.shift(&get(a), dir),
                Op::Any(a) => algebra.any(&get(a)),
                Op::At(a, b) => algebra.at(&get(a), &get(b)),
                Op::First(mut a) => {
                    let mut ranks = Vec::new();
                    while let Node::Other(Op::Ranked(rest, digit)) =
                        self.program.logic.nodes[a.node()]
                    {
                        ranks.insert(0, get(digit));
                        a = rest;
                    }
                    best(algebra, get(a), &ranks)
                }
                Op::Ranked(..) => A::Plane::default(),
                Op::Reach(a, most) => algebra.reach(get(a), most as usize),
                Op::Part(whole, part) => self.parts[&whole.node()][part as usize].clone(),
                Op::Count(a) => {
                    let digits = self.program.geometry.cells().ilog2() as usize + 1;
                    self.parts.insert(node, algebra.count(&get(a), digits));
                    A::Plane::default()
                }
                Op::Loop(owner) => {
                    let planes = self.run_loop(owner)?;
                    self.parts.insert(node, planes);
                    A::Plane::default()
                }
            },
        };
        self.store(node, plane)
    }

    fn run_loop(&mut self, owner: u32) -> Worked<Vec<A::Plane>> {
        let Loop { first, next, single, again } = &self.program.loops[owner as usize];
        let round = |this: &mut Self, planes| {
            this.carried[owner as usize] = planes;
            this.renew(scope::LOOP + owner);
            this.value(*again)
        };
        let mut planes = self.values(first)?;
        while let Some(more) = A::known(&round(self, planes)?) {
            planes = self.values(next)?;
            if !more {
                return Ok(planes);
            }
        }
        let mut planes = std::mem::take(&mut self.carried[owner as usize]);
        self.algebra.open_loop(&mut planes, single);
        let again = round(self, planes)?;
        let next = self.values(next)?;
        self.algebra.close_loop(&self.carried[owner as usize], &next, &again);
        Ok(next)
    }
}

/// The first of the `cells` with the least rank. `ranks` has its digits, the highest first.
fn best<A: Algebra>(algebra: &mut A, cells: A::Plane, ranks: &[A::Plane]) -> A::Plane {
    algebra.best(&cells, ranks).unwrap_or_else(|| {
        let tied = ranks.iter().fold(cells, |tied, digit| {
            let better = algebra.and(&tied, digit, [false, true]);
            let has_better = algebra.any(&better);
            let beaten = algebra.and(&has_better, digit, [false; 2]);
            algebra.and(&tied, &beaten, [false, true])
        });
        algebra.first(&tied)
    })
}

pub(super) type Visit<'v, 'p, A> = dyn FnMut(&mut Evaluator<'p, A>, u32, &'p Effect) -> Worked + 'v;
