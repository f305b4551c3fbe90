//! The plain evaluator: the executable specification of the language, and the source of traces.

mod candidates;
mod evaluate;
mod event;
mod movement;
mod moves;
mod repeats;
mod steps;
mod walks;

use std::collections::HashMap;
use std::rc::Rc;

pub use evaluate::constant;
pub use event::{Event, Happened, Narrowing, Obstacle};

use crate::game::{
    Choice, Dir, Does, Expr, Fault, Game, Move, Over, Pick, Placed, Stage, Status, StepName,
    Template, VarId, World, fill,
};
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

fn fault<T>(span: Span, message: impl Into<String>) -> Ran<T> {
    Err(Halt::Fault(Box::new(Fault { span, message: message.into(), step: None })))
}

/// What a variable holds.
#[derive(Clone, PartialEq)]
enum Binding {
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
    Walk(Rc<[Dir]>),
}

/// What `Place` offers: `count` of these cells.
#[derive(Clone, Debug)]
pub struct Offer {
    pub cells: Vec<u32>,
    pub count: usize,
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
    /// The move's walk has been followed to its end.
    walked: bool,
    work: u32,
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
            walked: false,
            work: 0,
        }
    }

    /// Now and then asks `must_stop`, and halts once it says so.
    pub fn until(self, must_stop: impl Fn() -> bool + 'a) -> Self {
        Self { must_stop: Box::new(must_stop), ..self }
    }

    pub fn into_world(self) -> World {
        self.world
    }

    /// Runs the setup with the cells chosen for each `Place`. Stops at the first that has none, or
    /// has cells that it does not offer, and returns its index and offer.
    pub fn set_up(&mut self, chosen: &[Placed]) -> Ran<Option<(usize, Offer)>> {
        let mut places = 0;
        self.world.paid = 0;
        for step in &self.game.setup {
            let Does::Place { thing, count, at } = &step.does else {
                self.run(step)?;
                continue;
            };
            let offer = self.within(step, |this| {
                let offer = this.offer(thing.kind, count, at)?;
                let fits = |cells: &&Placed| {
                    cells.len() == offer.count
                        && cells.iter().all(|cell| offer.cells.binary_search(cell).is_ok())
                };
                let Some(cells) = chosen.get(places).filter(fits) else { return Ok(Some(offer)) };
                this.spawn(thing, cells.iter().map(|&cell| cell as usize).collect()).map(|()| None)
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
        self.derive().and_then(|()| self.act(chosen))
    }

    /// Works out the values that follow from the present world. That is no part of any move's log.
    pub fn derive(&mut self) -> Ran {
        let log = self.log.take();
        let outcome = self.run_all(&self.game.derive);
        self.log = log;
        self.memo.clear();
        outcome
    }

    fn act(&mut self, chosen: &Move) -> Ran {
        self.choose(chosen);
        self.walked = false;
        self.world.paid = 0;
        self.run_all(&self.game.actions[chosen.action].steps)?;
        self.run_all(&self.game.turn)
    }

    /// Gives an action's choices their values.
    pub fn choose(&mut self, chosen: &Move) {
        let action = &self.game.actions[chosen.action];
        for (Choice { var, over }, pick) in action.choices.iter().zip(&chosen.picks) {
            self.vars[*var] = match (over, pick) {
                (Over::Pieces(kinds), &Pick::Cell(cell)) => {
                    let layer = self.game.kinds[kinds[0]].layer;
                    Binding::Entity {
                        layer,
                        id: self.world.id_at(layer, cell).unwrap_or(u32::MAX),
                        seen: cell,
                    }
                }
                (_, &Pick::Cell(cell)) => Binding::Cell(cell),
                (_, Pick::Dir(dir)) => Binding::Single(dir.pack()),
                (_, &Pick::Number(number)) => Binding::Single(number),
                (_, Pick::Walk(walk)) => Binding::Walk(walk[..].into()),
            };
        }
    }

    pub fn status(&mut self) -> Ran<Status> {
        let goal = &self.game.goal;
        self.derive()?;
        for (condition, status) in [(&goal.lose, Status::Lost), (&goal.win, Status::Won)] {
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

    pub fn assign(&mut self, var: VarId, value: i64) {
        self.vars[var] = Binding::Single(value);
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
                self.follow(*me, &entity);
                if self.eval(&valid.that, entity.cells[0])? == 0 {
                    return Ok(Some((&valid.message, Some(entity.cells[0]))));
                }
            }
        }
        Ok(None)
    }

    /// Counts a unit of work.
    fn tick(&mut self) -> Ran {
        self.work = self.work.wrapping_add(1);
        if self.work.is_multiple_of(1 << 14) { self.go_on() } else { Ok(()) }
    }

    fn go_on(&self) -> Ran {
        if (self.must_stop)() { Err(Halt::Stopped) } else { Ok(()) }
    }
}
