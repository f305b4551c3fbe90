//! A game as closures. It depends on a board's size and params, but not on what stands there.

use std::collections::BTreeSet;
use std::sync::Arc;

use gridwright_core::game::{Dir, Does, Domain, MoveSpace, Over, Pick, Placed, Stage, Step, VarId};
use gridwright_core::text::Span;
use gridwright_search::{Offered, Standing};

use super::formulas::{Compiler, Role};
use super::grid::Cell;
use super::run::Run;
use super::steps::{Maker, Steps};
use super::term::{Code, Source, Term};
use crate::player::{Flow, Interrupt};

struct Place {
    /// The steps before it.
    before: Steps,
    maker: Maker,
    /// The free cells that it offers.
    cells: Term,
    count: Code,
}

struct Choice {
    var: VarId,
    domain: Domain,
    /// The kinds, if it is a choice of a piece.
    pieces: Option<Vec<usize>>,
}

struct Action {
    choices: Vec<Choice>,
    steps: Steps,
    first_label: u32,
}

pub struct Program {
    /// What it was made for. Walls are no part of that.
    stage: Stage,
    pub slots: usize,
    places: Vec<Place>,
    /// The steps after the last `Place`.
    setup: Steps,
    derive: Steps,
    actions: Vec<Action>,
    turn: Steps,
    /// For each step of the turn, what it and those after it use that they do not declare.
    turn_uses: Vec<Vec<Source>>,
    lose: Code,
    win: Option<Code>,
    score: Option<Code>,
    estimate: Option<Code>,
    warnings: Vec<Code>,
    /// The formulas that are tried on every cell.
    pub sweeps: Vec<Span>,
}

impl Program {
    pub fn new(stage: &Stage, moves: &MoveSpace) -> Self {
        let (game, mut altered) = (&*stage.game, Vec::new());
        game.visit_steps(&mut |step| {
            if let Does::SetLocal { var, .. } = step.does {
                altered.push(var);
            }
        });
        let mut compiler = Compiler::new(stage, altered);
        let (mut places, mut setup) = (Vec::new(), Steps::default());
        for part in game.setup.split_inclusive(|step| matches!(step.does, Does::Place { .. })) {
            let [before @ .., Step { does: Does::Place { thing, count, at }, .. }] = part else {
                setup = compiler.steps(part);
                continue;
            };
            let (before, layer) = (compiler.steps(before), game.kinds[thing.kind].layer as u8);
            let is_free = Code::new(move |run, cell| run.world.at(layer, cell).is_none().into());
            let free = Term { is_grid: true, reach: None, ..Term::of(is_free, 1, &[]) };
            let at = compiler.term(at);
            let (cells, count) = (compiler.both(&free, &at), compiler.code(count));
            places.push(Place { before, maker: compiler.maker(thing), cells, count });
        }
        compiler.sweeps.clear();
        let derive = compiler.steps(&game.derive);
        let actions =
            (0..game.actions.len()).map(|index| action(&mut compiler, moves, index)).collect();
        let (turn, turn_uses) = turn(&mut compiler);
        Self {
            stage: Stage { walls: Vec::new(), ..stage.clone() },
            places,
            setup,
            derive,
            actions,
            turn,
            turn_uses,
            lose: game.goal.lose.as_ref().map_or(Code::constant(0), |it| compiler.code(it)),
            win: game.goal.win.as_ref().map(|it| compiler.code(it)),
            score: game.goal.score.as_ref().map(|it| compiler.code(&it.key)),
            sweeps: std::mem::take(&mut compiler.sweeps),
            estimate: game.goal.estimate.as_ref().map(|it| compiler.code(it)),
            warnings: game.warnings.iter().map(|it| compiler.code(&it.when)).collect(),
            slots: compiler.slots,
        }
    }

    pub fn suits(&self, stage: &Stage) -> bool {
        let own = &self.stage;
        Arc::ptr_eq(&own.game, &stage.game)
            && (own.geometry, &own.params, &own.patterns)
                == (stage.geometry, &stage.params, &stage.patterns)
    }

    /// Runs the setup with the cells chosen for each `Place`. Stops at the first that has none, or
    /// has cells that it does not offer, and returns its offer.
    pub fn set_up(&self, run: &mut Run, chosen: &[Placed]) -> Flow<Option<Offered>> {
        run.paid = 0;
        run.tick(8);
        run.flow()?;
        for (index, place) in self.places.iter().enumerate() {
            place.before.run(run)?;
            place.cells.prove(run);
            let count = place.count.at(run, 0);
            let count = usize::try_from(count).or_else(|_| run.halted(Interrupt::Fault))?;
            let fits = |cells: &&Placed| {
                cells.len() == count && cells.iter().all(|&cell| place.cells.code.holds(run, cell))
            };
            let Some(cells) = chosen.get(index).filter(fits) else {
                let mut options = Vec::new();
                place.cells.list_cells(run, &mut options);
                options.sort_unstable();
                return run.flow().map(|()| Some(Offered::Some { options, count }));
            };
            place.maker.spawn(run, cells);
            run.flow()?;
        }
        self.setup.run(run).map(|()| None)
    }

    pub fn derive(&self, run: &mut Run) -> Flow {
        self.derive.run(run)
    }

    /// Where the state stands, with its score if a best solution could end there and it `is_scored`.
    #[inline]
    pub fn judge(&self, run: &mut Run, is_scored: bool) -> Flow<(Standing, Option<i64>)> {
        self.derive.run(run)?;
        let (standing, counts) = match &self.win {
            _ if self.lose.holds(run, 0) => (Standing::Lost, false),
            Some(win) if win.holds(run, 0) => (Standing::Won, true),
            win => (Standing::Playing, win.is_none()),
        };
        let score = self.score.as_ref().filter(|_| counts && is_scored).map(|it| it.at(run, 0));
        run.flow().map(|()| (standing, score))
    }

    /// The estimate of a state that has just been judged.
    pub fn estimate(&self, run: &mut Run) -> Flow<Option<i64>> {
        let estimate = self.estimate.as_ref().map(|it| it.at(run, 0));
        run.flow().map(|()| estimate)
    }

    /// Whether a warning holds in a state that has been judged. One that faults does not.
    pub fn warns(&self, run: &mut Run, index: usize) -> Flow<bool> {
        let holds = self.warnings[index].holds(run, 0);
        match run.flow() {
            Err(Interrupt::Fault) => Ok(false),
            flow => flow.map(|()| holds),
        }
    }

    /// The first step of the turn from which it uses only sources that `is_apart` accepts.
    pub fn tail(&self, is_apart: impl Fn(usize) -> bool) -> usize {
        let is_tail = |uses: &&Vec<Source>| uses.iter().all(|&it| is_apart(it as usize));
        self.turn_uses.iter().take_while(|uses| !is_tail(uses)).count()
    }

    pub fn turn_length(&self) -> usize {
        self.turn_uses.len()
    }

    /// Runs the turn from the step `tail` on.
    pub fn end_turn(&self, run: &mut Run, tail: usize) -> Flow {
        self.turn.run_part(run, tail..self.turn_length())
    }

    /// Runs an action, and the turn up to the step `tail`.
    fn act(&self, run: &mut Run, action: &Action, tail: usize) -> Flow {
        (run.paid, run.walked) = (0, false);
        run.tick(4);
        run.flow()?;
        action.steps.run(run)?;
        self.turn.run_part(run, 0..tail)
    }

    /// Plays one move from a state that has been judged.
    pub fn play(&self, run: &mut Run, moves: &MoveSpace, label: u32) -> Flow {
        let chosen = moves.decode(label);
        let action = &self.actions[chosen.action];
        action.choices.iter().zip(chosen.picks).for_each(|(choice, pick)| choice.make(run, pick));
        self.act(run, action, self.turn_length())
    }

    /// Plays every move in canonical order, up to the turn's step `tail`. Each is shown to `visit`,
    /// with its label, before it is taken back.
    pub fn try_moves(
        &self,
        run: &mut Run,
        tail: usize,
        mut visit: impl FnMut(&mut Run, u32, Flow) -> Flow,
    ) -> Flow {
        if self.stage.game.moves_read_derived
            && let halt @ Err(_) = self.derive.run(run)
        {
            return visit(run, 0, halt);
        }
        self.actions.iter().try_for_each(|action| {
            choose(run, &action.choices, 0, &mut |run, number| {
                run.world.savepoint();
                let outcome = self.act(run, action, tail);
                // A walk that fails on the way fails with anything added to it.
                run.walked |= outcome.is_ok();
                let visited = visit(run, action.first_label + number, outcome);
                run.world.roll_back();
                visited
            })
        })
    }
}

/// Makes `choices` in every way, after earlier ones that have this `number`, and calls `visit` with
/// the number of them all.
#[inline]
fn choose(
    run: &mut Run,
    choices: &[Choice],
    number: u32,
    visit: &mut dyn FnMut(&mut Run, u32) -> Flow,
) -> Flow {
    let [choice, later @ ..] = choices else { return visit(run, number) };
    let size = choice.domain.size() as u32;
    let mut take = |run: &mut Run, index: u32| {
        match choice.domain {
            Domain::Directions => run.assign(choice.var, Dir::FOUR[index as usize].pack()),
            domain => choice.make(run, domain.pick(index)),
        }
        let number = number * size + index;
        if later.is_empty() { visit(run, number) } else { choose(run, later, number, visit) }
    };
    match (&choice.pieces, choice.domain) {
        (Some(kinds), _) => run.with_list(|run, cells| {
            let ids = kinds.iter().flat_map(|&kind| &run.world.members[kind]);
            cells.extend(ids.map(|&id| run.world.body(id).cell));
            cells.sort_unstable();
            cells.iter().try_for_each(|&cell| take(run, cell))
        }),
        (_, Domain::Walks(_)) => run.with_list(|run, walks| {
            let mut done = 0;
            walks.extend(0..size.min(4));
            while let Some(&walk) = walks.get(done) {
                take(run, walk)?;
                done += 1;
                if run.walked && 4 * u64::from(walk) + 4 < size.into() {
                    walks.extend(4 * walk + 4..4 * walk + 8);
                }
            }
            Ok(())
        }),
        _ => (0..size).try_for_each(|index| take(run, index)),
    }
}

impl Choice {
    fn make(&self, run: &mut Run, pick: Pick) {
        let value = match (pick, &self.pieces) {
            (Pick::Cell(cell), Some(kinds)) => {
                let piece = run.world.at(run.world.layer_of(kinds[0]), cell as Cell);
                piece.map_or(-1, |id| run.world.handle(id))
            }
            (Pick::Cell(cell), None) => cell as i64,
            (Pick::Dir(dir), _) => dir.pack(),
            (Pick::Number(number), _) => number,
            (Pick::Walk(walk), _) => return walk[..].clone_into(&mut run.walk),
        };
        run.assign(self.var, value);
    }
}

fn action<'a>(compiler: &mut Compiler<'a>, moves: &MoveSpace, index: usize) -> Action {
    let written = &compiler.stage.game.actions[index];
    let mut choices = Vec::new();
    for (choice, &domain) in written.choices.iter().zip(&moves.actions[index]) {
        let pieces =
            if let Over::Pieces(kinds) = &choice.over { Some(kinds.clone()) } else { None };
        compiler.followers.extend(pieces.as_ref().map(|_| choice.var));
        compiler.roles[choice.var] = match (&pieces, domain) {
            (Some(kinds), _) => Role::Entity(kinds.clone()),
            (_, Domain::Cells(_)) => Role::Cell,
            (_, Domain::Numbers(low, high)) => {
                Role::Single(low.unsigned_abs().max(high.unsigned_abs()))
            }
            _ => Role::Single(1),
        };
        choices.push(Choice { var: choice.var, domain, pieces });
    }
    let steps = compiler.steps(&written.steps);
    compiler.followers.clear();
    Action { choices, steps, first_label: moves.label(index, &[]) }
}

/// The turn's steps, and [what they use](Program::turn_uses).
fn turn(compiler: &mut Compiler) -> (Steps, Vec<Vec<Source>>) {
    let game = &*compiler.stage.game;
    let (mut steps, mut parts) = (Vec::new(), Vec::new());
    for step in &game.turn {
        compiler.used.clear();
        compiler.declared.clear();
        steps.push(compiler.step(&step.does));
        parts.push((BTreeSet::from_iter(compiler.used.drain(..)), compiler.declared.clone()));
    }
    let (mut uses, mut later) = (Vec::new(), BTreeSet::new());
    for (used, declared) in parts.into_iter().rev() {
        later.extend(used);
        declared
            .into_iter()
            .for_each(|var| _ = later.remove(&((game.kinds.len() + 1 + var) as Source)));
        uses.insert(0, Vec::from_iter(later.iter().copied()));
    }
    (Steps(steps), uses)
}
