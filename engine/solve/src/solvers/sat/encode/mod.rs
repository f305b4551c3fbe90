//! Runs the rules on a board whose cells are not yet known, and so writes them as clauses.
//!
//! It follows the reference engine cell by cell. The circuit of the compiled engine would serve less
//! well: its numbers are binary, and its rays, floods and totals per label are loops.

mod conditions;
mod formulas;
mod movement;
mod placing;
mod steps;
mod totals;
mod traversals;

use std::iter::zip;
use std::rc::Rc;

pub use conditions::{Breach, breaches};
use foldhash::HashMap;
use gridwright_core::game::{Expr, Game, Stage, VarId, World};
use gridwright_search::Watch;
pub(super) use placing::{Chosen, Options};

use super::cnf::{Cnf, Num};
use super::{Tried, decline};
use crate::compiled::logic::{Lit, ONE, ZERO};
use crate::model::Problem;
use crate::scenery::changing;

/// Steps copy the board, and some formulas grow with the square of its size.
const MOST_CELLS: usize = 10_000;

#[derive(Clone, PartialEq)]
pub(super) enum Var {
    Single(Num),
    Grid(Rc<[Num]>),
    Cell(usize),
    /// One of the [followed](State::followed) entities.
    Entity(usize),
}

/// An entity, wherever it goes.
#[derive(Clone, PartialEq)]
pub(super) struct Followed {
    pub layer: usize,
    /// The cells that it may be on, each with a flag.
    pub cells: Vec<(usize, Lit)>,
}

#[derive(Clone)]
pub(super) struct State {
    /// By kind, or by field, and then by cell.
    pub kinds: Vec<Vec<Lit>>,
    fields: Vec<Vec<Num>>,
    counters: Vec<Num>,
    pub vars: Vec<Var>,
    pub followed: Vec<Followed>,
}

/// How some steps have gone.
#[derive(Clone, Copy)]
pub(super) struct Course {
    pub legal: Lit,
    pub fault: Lit,
    pub paid: Num,
}

impl Course {
    const FRESH: Self = Self { legal: ONE, fault: ZERO, paid: Num::Const(0) };
}

/// What the goal says of a state.
pub(super) struct Verdict {
    pub lost: Lit,
    pub won: Lit,
    /// Whether a solution can end here, and with what score.
    pub is_solution: Lit,
    pub score: Option<Num>,
}

pub(super) struct Encoder<'a> {
    pub cnf: Cnf<'a>,
    pub stage: &'a Stage,
    game: &'a Game,
    pub state: State,
    course: Course,
    /// Whether a formula of the running step faults.
    bad: Lit,
    /// Whole-board results within a step, by address, and whether each faults.
    memo: HashMap<*const Expr, (Rc<[Num]>, Lit)>,
    /// The conditions that surely fail, if they are wanted.
    breaches: Option<Vec<Breach>>,
}

impl<'a> Encoder<'a> {
    pub fn new(Problem { stage, start, .. }: &'a Problem, watch: &'a Watch) -> Tried<Self> {
        let (game, cells) = (&*stage.game, stage.geometry.cells());
        if cells > MOST_CELLS || stage.plane.is_some() {
            return decline("the board is too large");
        } else if changing(game).into_iter().any(|kind| game.kinds[kind].rigid) {
            return decline("it cannot change rigid pieces");
        }
        let numbers = |values: &[i64]| values.iter().copied().map(Num::Const).collect();
        let kind = |kind| (0..cells).map(|cell| start.has(game, kind, cell).into()).collect();
        let state = State {
            kinds: (0..game.kinds.len()).map(kind).collect(),
            fields: start.fields.iter().map(|field| numbers(field)).collect(),
            counters: numbers(&start.counters),
            vars: vec![Var::Single(Num::default()); game.vars.len()],
            followed: Vec::new(),
        };
        let (cnf, course, memo) = (Cnf::new(watch), Course::FRESH, HashMap::default());
        Ok(Self { cnf, stage, game, state, course, bad: ZERO, memo, breaches: None })
    }

    fn cells(&self) -> std::ops::Range<usize> {
        0..self.stage.geometry.cells()
    }

    /// Does `work` as if nothing had gone before, and tells how it went.
    pub fn course_of<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Course) {
        let outer = std::mem::replace(&mut self.course, Course::FRESH);
        self.memo.clear();
        let result = work(self);
        self.settle_faults();
        (result, std::mem::replace(&mut self.course, outer))
    }

    pub fn judge(&mut self) -> Verdict {
        let goal = &self.game.goal;
        self.run(&self.game.derive);
        let mut test = |condition: &Option<Expr>, guard, wanted| {
            let Some(condition) = condition else { return ZERO };
            self.note_breaches(condition, wanted);
            let holds = self.guarded(guard, |this| this.flag(condition, 0));
            self.cnf.and(guard, holds)
        };
        let lost = test(&goal.lose, ONE, false);
        let won = test(&goal.win, !lost, true);
        let is_solution = if goal.win.is_some() { won } else { !lost };
        let score = goal.score.as_ref();
        let score = score.map(|it| self.guarded(is_solution, |this| this.eval(&it.key, 0)));
        Verdict { lost, won, is_solution, score }
    }

    /// Whether the present state is another than `other`.
    pub fn differs(&mut self, own: &State, other: &State) -> Lit {
        let mut differences = Vec::new();
        for (&a, &b) in zip(own.kinds.iter().flatten(), other.kinds.iter().flatten()) {
            differences.push(self.cnf.xor(a, b));
        }
        for (a, b) in zip(own.numbers(), other.numbers()) {
            differences.push(!self.cnf.equal(a, b));
        }
        self.cnf.any(differences)
    }

    /// Evaluates `work`, whose faults count only where `guard` holds.
    fn guarded<T: Default>(&mut self, guard: Lit, work: impl FnOnce(&mut Self) -> T) -> T {
        if guard == ZERO {
            return T::default();
        }
        let outer = std::mem::replace(&mut self.bad, ZERO);
        let result = work(self);
        let inner = self.cnf.and(guard, self.bad);
        self.bad = self.cnf.or(outer, inner);
        result
    }

    fn fault_if(&mut self, bad: Lit) {
        self.bad = self.cnf.or(self.bad, bad);
    }

    /// Formulas that have been read fault, unless the move was refused before.
    fn settle_faults(&mut self) {
        let bad = self.cnf.and(self.course.legal, std::mem::replace(&mut self.bad, ZERO));
        self.course.fault = self.cnf.or(self.course.fault, bad);
    }

    fn require(&mut self, condition: Lit) {
        self.settle_faults();
        self.course.legal = self.cnf.and(self.course.legal, condition);
    }

    /// Runs `steps` twice, for where `condition` holds and for where it does not, and joins the results.
    pub fn branch(&mut self, condition: Lit, mut steps: impl FnMut(&mut Self, bool)) {
        self.settle_faults();
        if let Some(side) = condition.constant() {
            return steps(self, side);
        } else if !self.cnf.goes_on(self.state.size() / 4) {
            return;
        }
        // Nothing that depends on the condition is sure to fail.
        let (before, breaches) = (self.state.clone(), self.breaches.take());
        let ((), then) = self.course_of(|this| steps(this, true));
        let taken = std::mem::replace(&mut self.state, before);
        let ((), otherwise) = self.course_of(|this| steps(this, false));
        self.breaches = breaches;
        self.state.merge(&mut self.cnf, condition, taken);
        let fault = self.cnf.select(condition, then.fault, otherwise.fault);
        self.fault_if(fault);
        let paid = self.cnf.either(condition, then.paid, otherwise.paid);
        let legal = self.cnf.select(condition, then.legal, otherwise.legal);
        // A cost that is too large is a fault where it is paid, before any later refusal.
        if self.course.paid != Num::Const(0) && paid != Num::Const(0) {
            let most = [self.course.paid, paid].map(|it| self.cnf.range(it).1);
            if most[0] + most[1] > gridwright_core::game::MAX_COST {
                self.cnf.decline::<()>("a cost could be too large");
            }
        }
        self.course.paid = self.cnf.sum([self.course.paid, paid]);
        self.require(legal);
    }

    /// Makes `var` follow the entity on `cell`.
    pub fn follow(&mut self, var: VarId, layer: usize, cell: usize) {
        self.state.vars[var] = Var::Entity(self.state.followed.len());
        self.state.followed.push(Followed { layer, cells: vec![(cell, ONE)] });
    }
}

impl State {
    /// The same, with the entities and the counters of `world`.
    pub fn with(&self, game: &Game, world: &World) -> Self {
        let mut state = self.clone();
        for (kind, cells) in state.kinds.iter_mut().enumerate() {
            zip(0.., cells).for_each(|(cell, flag)| *flag = world.has(game, kind, cell).into());
        }
        let values = world.fields.iter().flatten().chain(&world.counters);
        let numbers = state.fields.iter_mut().flatten().chain(&mut state.counters);
        zip(numbers, values).for_each(|(number, &value)| *number = Num::Const(value));
        state
    }

    fn numbers(&self) -> impl Iterator<Item = Num> {
        self.fields.iter().flatten().chain(&self.counters).copied()
    }

    fn size(&self) -> usize {
        (self.kinds.len() + self.fields.len()) * self.kinds[0].len() + 8 * self.followed.len()
    }

    /// Becomes `other` where `condition` holds.
    fn merge(&mut self, cnf: &mut Cnf, condition: Lit, other: Self) {
        for (own, &new) in zip(self.kinds.iter_mut().flatten(), other.kinds.iter().flatten()) {
            *own = cnf.select(condition, new, *own);
        }
        let numbers = self.fields.iter_mut().flatten().chain(&mut self.counters);
        zip(numbers, other.numbers())
            .for_each(|(own, new)| *own = cnf.either(condition, new, *own));
        // A variable whose forms differ was declared in the branch, and has ended with it.
        for (own, new) in zip(&mut self.vars, other.vars).filter(|(own, new)| **own != *new) {
            match (own, new) {
                (Var::Single(own), Var::Single(new)) => *own = cnf.either(condition, new, *own),
                (Var::Grid(own), Var::Grid(new)) => {
                    *own = zip(&*new, &**own).map(|(&a, &b)| cnf.either(condition, a, b)).collect()
                }
                _ => {}
            }
        }
        for (own, new) in zip(&mut self.followed, other.followed).filter(|(own, new)| **own != *new)
        {
            let mut cells = Vec::from_iter(own.cells.iter().chain(&new.cells).map(|it| it.0));
            cells.sort_unstable();
            cells.dedup();
            let flag = |cell| (cell, cnf.select(condition, new.on(cell), own.on(cell)));
            own.cells = cells.into_iter().map(flag).collect();
        }
    }
}

impl Followed {
    fn on(&self, cell: usize) -> Lit {
        self.cells.iter().find(|it| it.0 == cell).map_or(ZERO, |it| it.1)
    }
}
