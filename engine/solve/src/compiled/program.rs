//! The intermediate form: a game and a board as operations on planes, with one bit per cell.
//! A number is several planes, and a single value is a plane that is the same everywhere.

use std::fmt;
use std::iter::zip;

use super::bits::Bits;
use super::logic::{Lit, Logic, Node, ZERO};
use gridwright_core::game::{Dir, Geometry};
use gridwright_core::semantics::Throw;
use gridwright_core::wording::joined;

/// What there is besides AND, XOR and NOT.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Op {
    /// A plane that never changes.
    Fixed(u32),
    /// A plane of the state.
    Slot(u32),
    /// The cell that a move chose, or the cells that a setup did.
    Choice(u32),
    /// One of the program's [`Coins`], thrown anew each turn.
    Coins(u32),
    /// Moves every bit by an offset. What leaves the board is lost.
    Shift(Lit, Dir),
    /// Everywhere, whether any bit is set.
    Any(Lit),
    /// Everywhere, the second plane's bit on the one cell of the first; anything if that has none.
    At(Lit, Lit),
    /// The first set bit in reading order, of those that rank best.
    First(Lit),
    /// Only for `First`, or another of these: a set, with one more digit of its cells' ranks.
    Ranked(Lit, Lit),
    /// The plane, or any that covers it. A circuit takes the cells that can be set, up to so many.
    Reach(Lit, u32),
    /// Has parts: the binary digits of how many bits are set.
    Count(Lit),
    /// Has parts: the planes that it carries, after its last round.
    Loop(u32),
    /// A loop's plane as a round begins.
    Carried(u32, u32),
    Part(Lit, u32),
}

/// A plane in which each cell holds so many `times` in a `total`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Coins {
    pub throw: Throw,
    pub times: i64,
    pub total: i64,
}

impl Node<Op> {
    /// What it is made from. A loop's are in its [`Loop`].
    pub fn operands(self) -> [Option<Lit>; 2] {
        match self {
            Self::And(a, b) | Self::Xor(a, b) | Self::Other(Op::At(a, b) | Op::Ranked(a, b)) => {
                [Some(a), Some(b)]
            }
            Self::Other(
                Op::Shift(a, _)
                | Op::Any(a)
                | Op::First(a)
                | Op::Reach(a, _)
                | Op::Count(a)
                | Op::Part(a, _),
            ) => [Some(a), None],
            _ => [None; 2],
        }
    }
}

/// Runs a round, and then more while `again` holds. A further round changes nothing that is
/// used, so states that need different numbers of rounds can be run together.
#[derive(Default)]
pub(super) struct Loop {
    pub first: Vec<Lit>,
    pub next: Vec<Lit>,
    /// For each plane, whether it is a single value.
    pub single: Vec<bool>,
    pub again: Lit,
}

/// What a node's value lasts for: these, or `LOOP + n` for a round of loop `n`.
pub(super) mod scope {
    pub const BOARD: u32 = 0;
    pub const STATE: u32 = 1;
    pub const CHOICE: u32 = 2;
    pub const LOOP: u32 = 3;
}

/// A plane of the state.
pub(super) struct Slot {
    pub name: String,
    /// A bit of a counter, with no cells.
    pub single: bool,
    /// It never has more than one bit set, and no move picks that one out by its cell.
    pub lone: bool,
    /// The cells that scenery leaves free for it.
    pub room: Lit,
}

/// What some steps make of a state.
pub(super) struct Effect {
    pub legal: Lit,
    pub fault: Lit,
    pub slots: Vec<Lit>,
    /// The digits of what it costs, the least first. There are none in a game without costs.
    pub cost: Vec<Lit>,
}

/// For each [`Op::Choice`], which of an action's choices it is and where it may fall.
pub(super) type CellChoices = Vec<(usize, Lit)>;

/// The moves of an action that choose their cells among the same planes.
pub(super) struct MoveGroup {
    pub action: usize,
    pub cells: CellChoices,
    /// For each way to make the other choices, their indices and the effect.
    pub variants: Vec<(Vec<u32>, Effect)>,
}

/// A `Place`, and how the setup stands when it is reached.
pub(super) struct Offer {
    pub cells: Lit,
    pub count: usize,
    pub legal: Lit,
    pub fault: Lit,
}

/// What the goal says of a state.
pub(crate) struct GoalFlags<T = Lit> {
    pub won: T,
    pub lost: T,
    pub drawn: T,
    /// The game goes on, and the second player is to move.
    pub replying: T,
    pub fault: T,
    /// Whether a best solution could end here.
    pub scored: T,
    /// In two's complement, the least digit first; the last is the sign.
    pub score: Vec<T>,
    /// In the same form. It is empty unless the problem reads it.
    pub estimate: Vec<T>,
}

impl GoalFlags {
    pub fn all(&self) -> impl Iterator<Item = Lit> + Clone {
        [self.won, self.lost, self.drawn, self.replying, self.fault, self.scored]
            .into_iter()
            .chain(self.score.iter().chain(&self.estimate).copied())
    }

    pub fn try_map<T, E>(
        &self,
        mut change: impl FnMut(Lit) -> Result<T, E>,
    ) -> Result<GoalFlags<T>, E> {
        Ok(GoalFlags {
            score: self.score.iter().copied().map(&mut change).collect::<Result<_, _>>()?,
            estimate: self.estimate.iter().copied().map(&mut change).collect::<Result<_, _>>()?,
            won: change(self.won)?,
            lost: change(self.lost)?,
            drawn: change(self.drawn)?,
            replying: change(self.replying)?,
            fault: change(self.fault)?,
            scored: change(self.scored)?,
        })
    }

    pub fn map<T>(&self, change: impl Fn(Lit) -> T) -> GoalFlags<T> {
        let Ok(changed) = self.try_map(|lit| Ok::<_, std::convert::Infallible>(change(lit)));
        changed
    }
}

pub(super) struct Program {
    pub geometry: Geometry,
    pub logic: Logic<Op>,
    pub scopes: Vec<u32>,
    pub fixed: Vec<(String, Bits)>,
    pub coins: Vec<Coins>,
    pub loops: Vec<Loop>,
    pub slots: Vec<Slot>,
    pub offers: Vec<Offer>,
    pub setup: Effect,
    pub move_groups: Vec<MoveGroup>,
    pub goal: GoalFlags,
    /// Whether each of the rules' warnings holds. Only a simulation looks.
    pub warnings: Vec<Lit>,
}

impl Program {
    pub fn effects_of_moves(&self) -> impl Iterator<Item = &Effect> {
        self.move_groups.iter().flat_map(|group| &group.variants).map(|(_, effect)| effect)
    }

    /// The nodes that some result needs.
    pub fn used(&self) -> Vec<bool> {
        self.needs([]).0
    }

    /// Empties each plane of a loop that nothing reads, as a round would still work it out.
    pub fn drop_unread_planes(&mut self) {
        let choices = self.move_groups.iter().flat_map(|it| &it.cells).map(|&(_, among)| among);
        let rooms = self.slots.iter().map(|slot| slot.room);
        let (_, read) = self.needs(choices.chain(rooms).chain(self.warnings.iter().copied()));
        for (Loop { first, next, single, .. }, read) in zip(&mut self.loops, read) {
            for plane in (0..read.len()).filter(|&plane| !read[plane]) {
                (first[plane], next[plane], single[plane]) = (ZERO, ZERO, true);
            }
        }
    }

    /// What the results and some `others` are made from: the nodes, and the planes of each loop.
    fn needs(&self, others: impl IntoIterator<Item = Lit>) -> (Vec<bool>, Vec<Vec<bool>>) {
        let effects = self.effects_of_moves().chain([&self.setup]);
        let mut stack: Vec<_> = effects
            .flat_map(|it| {
                [it.legal, it.fault].into_iter().chain(it.slots.iter().chain(&it.cost).copied())
            })
            .collect();
        stack.extend(self.offers.iter().flat_map(|offer| [offer.cells, offer.legal, offer.fault]));
        stack.extend(self.goal.all().chain(others));
        let nodes = &self.logic.nodes;
        let mut used = vec![false; nodes.len()];
        let mut read: Vec<_> = self.loops.iter().map(|it| vec![false; it.first.len()]).collect();
        while let Some(lit) = stack.pop() {
            if std::mem::replace(&mut used[lit.node()], true) {
                continue;
            }
            stack.extend(nodes[lit.node()].operands().into_iter().flatten());
            let (owner, plane) = match nodes[lit.node()] {
                Node::Other(Op::Carried(owner, plane)) => (owner as usize, plane as usize),
                Node::Other(Op::Part(whole, plane)) => match nodes[whole.node()] {
                    Node::Other(Op::Loop(owner)) => (owner as usize, plane as usize),
                    _ => continue,
                },
                _ => continue,
            };
            let Loop { first, next, again, .. } = &self.loops[owner];
            read[owner][plane] = true;
            stack.extend([first[plane], next[plane], *again]);
        }
        (used, read)
    }

    /// Whether `plane` is just what a slot held.
    pub fn is_slot(&self, plane: Lit, slot: usize) -> bool {
        !plane.is_negated() && self.logic.nodes[plane.node()] == Node::Other(Op::Slot(slot as u32))
    }

    fn write_effect(&self, out: &mut fmt::Formatter, effect: &Effect) -> fmt::Result {
        writeln!(out, "legal {}, fault {}", effect.legal, effect.fault)?;
        if let Some(last) = effect.cost.iter().rposition(|digit| digit.constant() != Some(false)) {
            writeln!(out, "    costs [{}]", list(&effect.cost[..=last]))?;
        }
        for ((slot, &value), index) in self.slots.iter().zip(&effect.slots).zip(0..) {
            if !self.is_slot(value, index) {
                writeln!(out, "    {} = {value}", slot.name)?;
            }
        }
        Ok(())
    }
}

/// The number with these digits in two's complement, the least first.
pub(super) fn signed(digits: impl DoubleEndedIterator<Item = bool>) -> i64 {
    let mut digits = digits.map(i64::from);
    let sign = digits.next_back().unwrap_or(0);
    digits.rfold(-sign, |value, digit| value << 1 | digit)
}

fn list(lits: &[Lit]) -> String {
    joined(lits, " ")
}

impl fmt::Display for Program {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (index, _) in self.used().into_iter().enumerate().skip(1).filter(|(_, used)| *used) {
            let text = match self.logic.nodes[index] {
                Node::Zero => "0".into(),
                Node::And(a, b) => format!("{a} & {b}"),
                Node::Xor(a, b) => format!("{a} ^ {b}"),
                Node::Other(Op::Fixed(plane)) => {
                    let (name, _) = &self.fixed[plane as usize];
                    format!("fixed {name}")
                }
                Node::Other(Op::Slot(slot)) => format!("state {}", self.slots[slot as usize].name),
                Node::Other(Op::Coins(coins)) => {
                    let Coins { times, total, .. } = self.coins[coins as usize];
                    format!("chance {times} in {total}")
                }
                Node::Other(Op::Choice(choice)) => format!("choice {choice}"),
                Node::Other(Op::Shift(a, dir)) => format!("shift {a} {dir}"),
                Node::Other(Op::Any(a)) => format!("any {a}"),
                Node::Other(Op::At(a, b)) => format!("{b} at {a}"),
                Node::Other(Op::First(a)) => format!("first {a}"),
                Node::Other(Op::Ranked(a, b)) => format!("{a} ranked by {b}"),
                Node::Other(Op::Reach(a, _)) => format!("reach {a}"),
                Node::Other(Op::Count(a)) => format!("count {a}"),
                Node::Other(Op::Carried(owner, plane)) => format!("plane {plane} of loop {owner}"),
                Node::Other(Op::Part(a, part)) => format!("part {part} of {a}"),
                Node::Other(Op::Loop(owner)) => {
                    let Loop { first, next, again, .. } = &self.loops[owner as usize];
                    format!("loop {owner} from [{}] to [{}] while {again}", list(first), list(next))
                }
            };
            writeln!(out, "v{index} = {text}")?;
        }
        for offer in &self.offers {
            writeln!(out, "place {} on {}", offer.count, offer.cells)?;
        }
        write!(out, "setup: ")?;
        self.write_effect(out, &self.setup)?;
        for group in &self.move_groups {
            for (indices, effect) in &group.variants {
                let cell = |choice| {
                    let (_, among) = group.cells.iter().find(|&&(own, _)| own == choice)?;
                    Some(format!("in {among}"))
                };
                let choices = zip(0.., indices).map(|(at, it)| cell(at).unwrap_or(it.to_string()));
                write!(out, "action {} ({}): ", group.action, joined(choices, ", "))?;
                self.write_effect(out, effect)?;
            }
        }
        let GoalFlags { won, lost, fault, scored, score, .. } = &self.goal;
        let score = list(score);
        writeln!(out, "goal: won {won}, lost {lost}, fault {fault}, score [{score}] if {scored}")
    }
}
