//! A graph of ANDs and XORs with free negation. It folds constants and shares equal parts as it
//! is built. The program over planes and the circuit over cells are both made of it.

use std::hash::Hash;

use foldhash::HashMap;

/// A node, or its negation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Lit(u32);

pub(crate) const ZERO: Lit = Lit(0);
pub(crate) const ONE: Lit = Lit(1);

impl Lit {
    pub fn of(node: usize) -> Self {
        Self((node as u32) << 1)
    }

    pub fn node(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }

    pub fn constant(self) -> Option<bool> {
        (self.node() == 0).then_some(self == ONE)
    }
}

impl From<bool> for Lit {
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}

impl std::ops::Not for Lit {
    type Output = Self;

    fn not(self) -> Self {
        self.negated_if(true)
    }
}

impl std::fmt::Display for Lit {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.constant() {
            Some(value) => write!(out, "{}", u8::from(value)),
            None => write!(out, "{}v{}", if self.is_negated() { "!" } else { "" }, self.node()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node<Other> {
    Zero,
    And(Lit, Lit),
    Xor(Lit, Lit),
    Other(Other),
}

type Gate<L> = fn(&mut L, Lit, Lit) -> Lit;

/// Nodes come after their operands.
pub(crate) struct Logic<Other> {
    pub nodes: Vec<Node<Other>>,
    /// ANDs by their operands in order, and XORs by theirs in reverse.
    gates: HashMap<u64, Lit>,
    others: HashMap<Other, Lit>,
}

impl<Other> Default for Logic<Other> {
    fn default() -> Self {
        Self { nodes: vec![Node::Zero], gates: HashMap::default(), others: HashMap::default() }
    }
}

impl<Other: Copy + Eq + Hash> Logic<Other> {
    pub fn reserve(&mut self, gates: usize) {
        self.nodes.reserve(gates);
        self.gates.reserve(gates);
    }

    pub fn unshared(&mut self, node: Node<Other>) -> Lit {
        self.nodes.push(node);
        Lit::of(self.nodes.len() - 1)
    }

    /// A node that is shared with no other.
    pub fn push(&mut self, other: Other) -> Lit {
        self.unshared(Node::Other(other))
    }

    pub fn shared(&mut self, other: Other) -> Lit {
        *self.others.entry(other).or_insert_with(|| {
            self.nodes.push(Node::Other(other));
            Lit::of(self.nodes.len() - 1)
        })
    }

    fn gate(&mut self, first: Lit, second: Lit, node: Node<Other>) -> Lit {
        *self.gates.entry(u64::from(first.0) << 32 | u64::from(second.0)).or_insert_with(|| {
            self.nodes.push(node);
            Lit::of(self.nodes.len() - 1)
        })
    }

    #[inline]
    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        match (a.min(b), a.max(b)) {
            (ZERO, _) => ZERO,
            (ONE, b) => b,
            (a, b) if a == b => a,
            (a, b) if a == !b => ZERO,
            (a, b) => self.and_unknown(a, b),
        }
    }

    fn and_unknown(&mut self, a: Lit, b: Lit) -> Lit {
        // The later operand may be an AND that already says something about the earlier.
        if let Node::And(left, right) = self.nodes[b.node()] {
            for (one, other) in [(left, right), (right, left)] {
                if one == !a {
                    return if b.is_negated() { a } else { ZERO };
                } else if one == a {
                    return if b.is_negated() { self.and(a, !other) } else { b };
                }
            }
        }
        self.gate(a, b, Node::And(a, b))
    }

    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        let plain = match (Lit::of(a.min(b).node()), Lit::of(a.max(b).node())) {
            (ZERO, b) => b,
            (a, b) if a == b => ZERO,
            (a, b) => self.gate(b, a, Node::Xor(a, b)),
        };
        plain.negated_if(a.is_negated() != b.is_negated())
    }

    /// Built from ANDs, through which constants can be traced where XORs would hide them.
    pub fn select(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        if then == otherwise {
            return then;
        }
        let then = self.and(condition, then);
        let otherwise = self.and(!condition, otherwise);
        self.or(then, otherwise)
    }

    /// Joins the planes of two lists, place by place.
    pub fn pairwise(&mut self, a: &[Lit], b: &[Lit], gate: Gate<Self>) -> Vec<Lit> {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    pub fn all(&mut self, flags: impl IntoIterator<Item = Lit>) -> Lit {
        flags.into_iter().fold(ONE, |all, flag| self.and(all, flag))
    }

    pub fn either(&mut self, flags: impl IntoIterator<Item = Lit>) -> Lit {
        flags.into_iter().fold(ZERO, |any, flag| self.or(any, flag))
    }

    /// The sum and the carry.
    pub fn full_add(&mut self, a: Lit, b: Lit, c: Lit) -> (Lit, Lit) {
        // A constant goes last, where it folds away the most.
        let (a, b, c) = if a.constant().is_some() {
            (c, b, a)
        } else if b.constant().is_some() {
            (a, c, b)
        } else {
            (a, b, c)
        };
        let half = self.xor(a, b);
        let both = self.and(a, b);
        let carry = if c == ONE { self.or(a, b) } else { self.and(half, c) };
        (self.xor(half, c), if c == ONE { carry } else { self.or(both, carry) })
    }

    /// Adds up bits, where those of `columns[i]` are worth 2 to the `i`. The sum wraps at that width.
    pub fn add_columns(&mut self, columns: Vec<Vec<Lit>>) -> Vec<Lit> {
        let mut carries = Vec::new();
        let add = |mut column: Vec<Lit>| {
            column.append(&mut carries);
            column.retain(|&bit| bit != ZERO);
            while let (2.., Some(a)) = (column.len(), column.last().copied()) {
                column.pop();
                let [b, c] = [column.pop(), column.pop()].map(|bit| bit.unwrap_or(ZERO));
                let (sum, carry) = self.full_add(a, b, c);
                column.push(sum);
                carries.push(carry);
            }
            column.pop().unwrap_or(ZERO)
        };
        columns.into_iter().map(add).collect()
    }
}
