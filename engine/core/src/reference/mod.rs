//! The plain evaluator: the executable specification of the language, and the source of traces.

mod candidates;
mod evaluate;
mod runtime;
mod steps;

use std::collections::HashMap;
use std::rc::Rc;

pub use evaluate::constant;

use crate::game::{
    Does, Entity, Expr, Fault, Game, Move, MoveSpace, Offer, Placed, Stage, Status, StepName,
    Template, World, fill,
};
use crate::semantics::{self, Dice, Runtime, Scratch};
pub use crate::semantics::{Event, Happened, Narrowing, Obstacle};
use crate::text::Span;

/// Why steps did not run to their end.
#[derive(Debug)]
pub enum Halt {
    /// The move is illegal, by the step at this span.
    Refused(Span),
    Fault(Box<Fault>),
    /// The caller asked for it: see [`Machine::until`].
    Stopped,
}

pub type Ran<T = ()> = Result<T, Halt>;

type Visit<'a, E> = dyn FnMut(u32, Ran<&World>, &Dice) -> Result<(), E> + 'a;

fn fault<T>(span: Span, message: impl Into<String>) -> Ran<T> {
    Err(Halt::Fault(Box::new(Fault { span, message: message.into(), step: None })))
}

/// What a variable holds.
#[derive(Clone, PartialEq)]
pub enum Binding {
    Single(i64),
    Grid(Rc<[i64]>),
    Cell(usize),
    /// An entity, wherever it goes.
    Entity {
        layer: usize,
        id: u32,
        /// A cell that it once stood on.
        seen: usize,
    },
}

/// Runs steps on a world.
pub struct Machine<'a> {
    pub world: World,
    /// What the steps did, if it is wanted.
    pub log: Option<Vec<Event>>,
    /// The lines of the `Say` steps, if they are wanted.
    pub said: Option<Vec<String>>,
    stage: &'a Stage,
    game: &'a Game,
    must_stop: Box<dyn Fn() -> bool + 'a>,
    vars: Vec<Binding>,
    /// Whole-board results within a step, by address, and whether each reads a variable.
    memo: HashMap<*const Expr, (bool, Rc<[i64]>), foldhash::fast::FixedState>,
    /// The step that is running, and how deep it is nested.
    step: StepName,
    depth: usize,
    /// It is a [part](crate::game::Step::is_part), whose workings are kept out of the log.
    is_in_part: bool,
    /// The entities that the running step has met, and their indices by their ids in the world.
    met: Vec<Entity>,
    ids: foldhash::HashMap<u32, u32>,
    scratch: Scratch,
    work: usize,
}

impl<'a> Machine<'a> {
    pub fn new(stage: &'a Stage, world: World) -> Self {
        Self {
            world,
            log: None,
            said: None,
            stage,
            game: &stage.game,
            must_stop: Box::new(|| false),
            vars: vec![Binding::Single(0); stage.game.vars.len()],
            memo: HashMap::default(),
            step: StepName::default(),
            depth: 0,
            is_in_part: false,
            met: Vec::new(),
            ids: HashMap::default(),
            scratch: Scratch::default(),
            work: 0,
        }
    }

    /// Now and then asks `must_stop`, and halts once it says so.
    pub fn until(self, must_stop: impl Fn() -> bool + 'a) -> Self {
        Self { must_stop: Box::new(must_stop), ..self }
    }

    pub fn dice(&mut self) -> &mut Dice {
        &mut self.scratch.dice
    }

    pub fn into_world(self) -> World {
        self.world
    }

    /// Runs the setup with what is chosen for each `Place`. Stops at the first that has no choice, or
    /// one that it does not offer, and returns its index and offer.
    pub fn set_up(&mut self, chosen: &[Placed]) -> Ran<Option<(usize, Offer)>> {
        let mut places = 0;
        self.world.paid = 0;
        self.scratch.dice.begin();
        for step in &self.game.setup {
            let Does::Place(placement) = &step.does else {
                self.run_steps(std::slice::from_ref(step))?;
                continue;
            };
            let offer = self.within(step, |this| {
                let offer = this.offer(placement)?;
                let fits = |options: &&Placed| {
                    offer.counts.contains(&options.len()) && options.iter().all(|&it| offer.has(it))
                };
                let Some(options) = chosen.get(places).filter(fits) else { return Ok(Some(offer)) };
                this.place(placement, options).map(|()| None)
            })?;
            if let Some(offer) = offer {
                return Ok(Some((places, offer)));
            }
            places += 1;
        }
        Ok(None)
    }

    /// Runs an action and the turn after it. After a halt the world is of no further use.
    pub fn play(&mut self, chosen: &Move) -> Ran {
        self.derive()?;
        self.choose(chosen);
        self.act(chosen.action)
    }

    /// Works out the values that follow from the present world. That is no part of any move's log.
    pub fn derive(&mut self) -> Ran {
        let log = self.log.take();
        let outcome = self.run_steps(&self.game.derive);
        self.log = log;
        self.memo.clear();
        outcome
    }

    fn act(&mut self, action: usize) -> Ran {
        self.scratch.walked = false;
        self.world.paid = 0;
        self.scratch.dice.begin();
        self.run_steps(&self.game.actions[action].steps)?;
        self.run_steps(&self.game.turn)
    }

    /// Gives an action's choices their values.
    pub fn choose(&mut self, chosen: &Move) {
        for (choice, pick) in self.game.actions[chosen.action].choices.iter().zip(&chosen.picks) {
            semantics::choose(self, choice, pick);
        }
    }

    /// Plays every move from the present world, whose status has been read, in canonical order.
    /// `visit` gets each move's label with each outcome that the dice give, and ends the trying with
    /// an error.
    pub fn try_moves<E>(&mut self, moves: &MoveSpace, visit: &mut Visit<E>) -> Result<(), E> {
        let before = self.world.clone();
        if self.game.moves_read_derived
            && let Err(halt) = self.derive()
        {
            return visit(0, Err(halt), &self.scratch.dice);
        }
        self.game.actions.iter().enumerate().try_for_each(|(index, action)| {
            let (domains, first_label) = (&moves.actions[index], moves.label(index, &[]));
            semantics::each_choice(self, &action.choices, domains, 0, &mut |this, number| {
                loop {
                    let outcome = this.go_on().and_then(|()| this.act(index));
                    this.scratch.walked |= outcome.is_ok();
                    visit(first_label + number, outcome.map(|()| &this.world), &this.scratch.dice)?;
                    this.world.clone_from(&before);
                    if !this.scratch.dice.next_outcome() {
                        return Ok(());
                    }
                }
            })
        })
    }

    pub fn status(&mut self) -> Ran<Status> {
        let goal = &self.game.goal;
        self.derive()?;
        let ends =
            [(&goal.lose, Status::Lost), (&goal.win, Status::Won), (&goal.draw, Status::Drawn)];
        for (condition, status) in ends {
            if condition.as_ref().map(|it| self.eval(it, 0)).transpose()? == Some(1) {
                return Ok(status);
            }
        }
        Ok(Status::Playing)
    }

    pub fn score(&mut self) -> Ran<Option<i64>> {
        self.game.goal.score.as_ref().map(|score| self.value(&score.key)).transpose()
    }

    pub fn estimate(&mut self) -> Ran<Option<i64>> {
        self.game.goal.estimate.as_ref().map(|estimate| self.value(estimate)).transpose()
    }

    /// The indices of the rules' warnings that hold. One whose formula faults does not.
    pub fn warnings(&mut self) -> Vec<usize> {
        let all = 0..self.game.warnings.len();
        all.filter(|&index| matches!(self.value(&self.game.warnings[index].when), Ok(1))).collect()
    }

    /// The value of a formula that is no grid.
    pub fn value(&mut self, expr: &Expr) -> Ran<i64> {
        self.derive().and_then(|()| self.eval(expr, 0))
    }

    /// The value of a formula on every cell.
    pub fn values(&mut self, expr: &Expr) -> Ran<Vec<i64>> {
        self.derive().and_then(|()| self.grid(expr))
    }

    /// A text with its formulas filled in. A grid takes a line for each row, unless a `cell` is given.
    pub fn fill(&mut self, template: &Template, cell: Option<usize>) -> Ran<String> {
        fill(self.stage, template, |expr| match cell {
            None if expr.grid => self.grid(expr),
            _ => Ok(vec![self.eval(expr, cell.unwrap_or(0))?]),
        })
    }

    /// The first of the board's `valid` conditions that fails, with the cell where it does.
    pub fn first_invalid(&mut self) -> Ran<Option<(&'a str, Option<usize>)>> {
        for valid in &self.game.format.valid {
            self.memo.clear();
            let Some((who, me)) = &valid.who else {
                match self.grid(&valid.that)?.iter().position(|&holds| holds == 0) {
                    Some(cell) => {
                        return Ok(Some((&valid.message, valid.that.grid.then_some(cell))));
                    }
                    None => continue,
                }
            };
            for entity in self.select(who)? {
                self.bind(*me, self.game.kinds[entity.kind].layer, entity.cells[0]);
                if self.eval(&valid.that, entity.cells[0])? == 0 {
                    return Ok(Some((&valid.message, Some(entity.cells[0]))));
                }
            }
        }
        Ok(None)
    }

    fn go_on(&mut self) -> Ran {
        self.work = 0;
        if (self.must_stop)() { Err(Halt::Stopped) } else { Ok(()) }
    }
}
