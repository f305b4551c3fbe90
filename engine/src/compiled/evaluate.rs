//! Evaluates a program on demand, so that a guard that fails saves the work behind it. A value
//! is kept for as long as its scope: across states, across the moves of a state, across rounds.

use foldhash::HashMap;

use super::bits::Bits;
use super::logic::{Lit, Node};
use super::program::{Effect, Family, Loop, Op, Program, scope};
use crate::game::{Dir, MoveSpace};
use crate::search::Limit;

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
    fn and(&mut self, a: &Self::Plane, b: &Self::Plane) -> Self::Plane;
    fn xor(&mut self, a: &Self::Plane, b: &Self::Plane) -> Self::Plane;
    fn shift(&mut self, plane: &Self::Plane, dir: Dir) -> Self::Plane;
    fn any(&mut self, plane: &Self::Plane) -> Self::Plane;
    fn at(&mut self, cell: &Self::Plane, plane: &Self::Plane) -> Self::Plane;
    fn first(&mut self, plane: &Self::Plane) -> Self::Plane;
    fn count(&mut self, plane: &Self::Plane, digits: usize) -> Vec<Self::Plane>;
    /// Called as `new` is stored over `old`. It may stop the work.
    fn account(&mut self, old: &Self::Plane, new: &Self::Plane) -> Result<(), Limit>;

    /// For a loop whose rounds cannot be counted now: replaces its planes by what any round sees.
    fn open_loop(&mut self, _planes: &mut [Self::Plane], _single: &[bool]) {}
    fn close_loop(
        &mut self,
        _carried: &[Self::Plane],
        _next: &[Self::Plane],
        _again: &Self::Plane,
    ) {
    }
}

pub(super) struct Evaluator<'p, A: Algebra> {
    pub algebra: A,
    program: &'p Program,
    slots: Vec<A::Plane>,
    choices: Vec<A::Plane>,
    /// By loop.
    carried: Vec<Vec<A::Plane>>,
    /// By node: the value, and the epoch of its scope at the time.
    values: Vec<(A::Plane, u64)>,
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

    pub fn value(&mut self, lit: Lit) -> Result<A::Plane, Limit> {
        // An explicit stack, as a chain of operations can be very long.
        let base = self.stack.len();
        self.stack.push(lit.node());
        while let Some(&node) = self.stack[base..].last() {
            if self.is_ready(node) {
                self.stack.pop();
            } else if let Some(plane) = self.attempt(node)? {
                self.algebra.account(&self.values[node].0, &plane)?;
                self.values[node] = (plane, self.epochs[self.program.scopes[node] as usize]);
                self.stack.pop();
            }
        }
        Ok(self.get(lit))
    }

    pub fn values(&mut self, lits: &[Lit]) -> Result<Vec<A::Plane>, Limit> {
        lits.iter().map(|&lit| self.value(lit)).collect()
    }

    /// Makes each move's choices in turn, and shows `visit` its label and its effect.
    pub fn each_move(
        &mut self,
        moves: &MoveSpace,
        visit: &mut Visit<'_, 'p, A>,
    ) -> Result<(), Limit> {
        self.program
            .families
            .iter()
            .try_for_each(|family| self.each_choice(family, moves, &mut Vec::new(), visit))
    }

    fn each_choice(
        &mut self,
        family: &'p Family,
        moves: &MoveSpace,
        chosen: &mut Vec<usize>,
        visit: &mut Visit<'_, 'p, A>,
    ) -> Result<(), Limit> {
        if let Some(&(_, among)) = family.cells.get(chosen.len()) {
            let among = self.value(among)?;
            return self.algebra.support(&among).into_iter().try_for_each(|cell| {
                chosen.push(cell);
                self.each_choice(family, moves, chosen, visit)
                    .inspect(|()| chosen.truncate(chosen.len() - 1))
            });
        }
        let planes = chosen.iter().map(|&cell| self.algebra.cell(cell)).collect();
        self.set_choices(planes);
        family.variants.iter().try_for_each(|(indices, effect)| {
            let mut indices = smallvec::SmallVec::<[u32; 4]>::from_slice(indices);
            family
                .cells
                .iter()
                .zip(&*chosen)
                .for_each(|(&(choice, _), &cell)| indices[choice] = cell as u32);
            visit(self, moves.label(family.action, &indices), effect)
        })
    }

    fn renew(&mut self, scope: u32) {
        self.clock += 1;
        self.epochs[scope as usize] = self.clock;
    }

    fn is_ready(&self, node: usize) -> bool {
        self.values[node].1 == self.epochs[self.program.scopes[node] as usize]
    }

    fn get(&self, lit: Lit) -> A::Plane {
        A::negated_if(self.values[lit.node()].0.clone(), lit.is_negated())
    }

    /// An operand, or `None` after asking for it.
    fn need(&mut self, lit: Lit) -> Option<A::Plane> {
        if self.is_ready(lit.node()) {
            return Some(self.get(lit));
        }
        self.stack.push(lit.node());
        None
    }

    /// A node's value, or `None` if an operand must be evaluated first.
    fn attempt(&mut self, node: usize) -> Result<Option<A::Plane>, Limit> {
        let is_zero = |lit: Lit| {
            self.is_ready(lit.node())
                && A::known(&self.values[lit.node()].0) == Some(lit.is_negated())
        };
        Ok(match self.program.logic.nodes[node] {
            Node::Zero => Some(A::Plane::default()),
            Node::And(a, b) if is_zero(a) || is_zero(b) => Some(A::Plane::default()),
            Node::And(a, b) => {
                self.need(a).and_then(|a| self.need(b).map(|b| self.algebra.and(&a, &b)))
            }
            Node::Xor(a, b) => {
                self.need(a).and_then(|a| self.need(b).map(|b| self.algebra.xor(&a, &b)))
            }
            Node::Other(op) => match op {
                Op::Fixed(plane) => Some(self.algebra.fixed(&self.program.fixed[plane as usize].1)),
                Op::Slot(slot) => Some(self.slots[slot as usize].clone()),
                Op::Choice(choice) => {
                    Some(self.choices.get(choice as usize).cloned().unwrap_or_default())
                }
                Op::Carried(owner, plane) => {
                    Some(self.carried[owner as usize][plane as usize].clone())
                }
                Op::Shift(a, dir) => self.need(a).map(|a| self.algebra.shift(&a, dir)),
                Op::Any(a) => self.need(a).map(|a| self.algebra.any(&a)),
                Op::At(a, b) => {
                    self.need(a).and_then(|a| self.need(b).map(|b| self.algebra.at(&a, &b)))
                }
                Op::First(a) => self.need(a).map(|a| self.algebra.first(&a)),
                Op::Part(whole, part) => {
                    self.need(whole).map(|_| self.parts[&whole.node()][part as usize].clone())
                }
                Op::Count(a) => self.need(a).map(|a| {
                    let digits =
                        self.algebra.count(&a, self.program.geometry.cells().ilog2() as usize + 1);
                    self.parts.insert(node, digits);
                    A::Plane::default()
                }),
                Op::Loop(owner) => {
                    let planes = self.run_loop(owner)?;
                    self.parts.insert(node, planes);
                    Some(A::Plane::default())
                }
            },
        })
    }

    fn run_loop(&mut self, owner: u32) -> Result<Vec<A::Plane>, Limit> {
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

pub(super) type Visit<'v, 'p, A> =
    dyn FnMut(&mut Evaluator<'p, A>, u32, &'p Effect) -> Result<(), Limit> + 'v;
