//! A game as closures. A program depends on a board's size and params, but not on what stands there.

use std::collections::BTreeSet;
use std::iter::zip;
use std::sync::Arc;

use gridwright_core::game::{
    Count, Does, Domain, Goal, MoveSpace, Over, Placed, Placement, Stage, Step,
};
use gridwright_core::semantics::{self, Runtime};
use gridwright_core::text::Span;
use gridwright_search::{Offered, Options, Standing};

use super::formulas::{Compiler, Role};
use super::profile::Meter;
use super::run::Run;
use super::steps::{Maker, Metered};
use super::term::{Code, Term};
use super::world::Source;
use crate::model::in_play;
use crate::player::{Flow, Interrupt};

struct Place {
    /// The steps between the previous `Place` and this one.
    before: Vec<Metered>,
    maker: Maker,
    /// The free cells on offer.
    cells: Term,
    count: Count<Code>,
    fillings: u32,
}

struct Action {
    domains: Vec<Domain>,
    steps: Vec<Metered>,
    first_label: u32,
}

pub struct Program {
    /// The stage that the program was made for, without walls: those are read as it runs.
    stage: Stage,
    pub slots: usize,
    places: Vec<Place>,
    /// The steps after the last `Place`.
    setup: Vec<Metered>,
    derive: Vec<Metered>,
    actions: Vec<Action>,
    turn: Vec<Metered>,
    /// For each step of the turn, the sources that it and later steps use but do not declare.
    turn_uses: Vec<Vec<Source>>,
    goal: Meter,
    lose: Code,
    win: Option<Code>,
    draw: Code,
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
        let (mut places, mut setup) = (Vec::new(), Vec::new());
        for part in game.setup.split_inclusive(|step| matches!(step.does, Does::Place(_))) {
            let [before @ .., Step { does: Does::Place(placement), .. }] = part else {
                setup = compiler.steps(part);
                continue;
            };
            let Placement { thing, count, at, .. } = &**placement;
            let (before, layer) = (compiler.steps(before), game.kinds[thing.kind].layer as u8);
            let is_free = Code::new(move |run, cell| run.world.at(layer, cell).is_none().into());
            let free = Term { is_grid: true, reach: None, ..Term::of(is_free, 1, &[]) };
            let at = compiler.term(at);
            let (cells, count) = (compiler.both(&free, &at), count.map(|it| compiler.code(it)));
            let (maker, fillings) = (compiler.maker(thing), placement.fillings(stage));
            places.push(Place { before, maker, cells, count, fillings });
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
            goal: compiler.profile.meter("goal", goal_span(&game.goal)),
            lose: game.goal.lose.as_ref().map_or(Code::constant(0), |it| compiler.code(it)),
            win: game.goal.win.as_ref().map(|it| compiler.code(it)),
            draw: game.goal.draw.as_ref().map_or(Code::constant(0), |it| compiler.code(it)),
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

    /// Runs the setup with what is chosen for each `Place`. Stops at the first that has no choice, or
    /// one that it does not offer, and returns its offer.
    pub fn set_up(&self, run: &mut Run, chosen: &[Placed]) -> Flow<Option<Offered>> {
        run.paid = 0;
        run.dice().begin();
        run.count_work(8)?;
        for (index, (place, written)) in zip(&self.places, self.stage.game.placed()).enumerate() {
            let Place { before, maker, cells, count, fillings } = place;
            run.run_steps(before)?;
            cells.check_everywhere(run);
            let all = if let Count::All = count { cells.count_cells(run) } else { 0 };
            let counts = count.range(all, |count| match count.at(run, 0) {
                count @ 0.. => Ok(count.try_into().unwrap_or(usize::MAX)),
                _ => Err(run.failure(None, String::new)),
            })?;
            let fits = |options: &&Placed| {
                counts.contains(&options.len())
                    && options.iter().all(|option| cells.code.holds(run, option / fillings))
            };
            let Some(options) = chosen.get(index).filter(fits) else {
                let mut slots = Vec::new();
                run.list_cells(cells, &mut slots)?;
                slots.sort_unstable();
                let options = Options { slots, counts, fillings: *fillings };
                return run.flow().map(|()| Some(Offered::Some(options)));
            };
            let cells = Placed::from_iter(options.iter().map(|option| option / fillings));
            maker.spawn_with(run, &cells, |values| {
                let fields = &self.stage.game.kinds[written.thing.kind].fields;
                let all =
                    options.iter().flat_map(|&it| fields.iter().map(move |&field| (it, field)));
                for (value, (option, field)) in zip(values, all) {
                    *value = written.chosen(&self.stage, option, field).unwrap_or(*value);
                }
            });
            run.flow()?;
        }
        run.run_steps(&self.setup).map(|()| None)
    }

    pub fn derive(&self, run: &mut Run) -> Flow {
        run.run_steps(&self.derive)
    }

    /// Where the state stands, with its score if a best solution could end there and `is_scored`.
    #[inline]
    pub fn judge(&self, run: &mut Run, is_scored: bool) -> Flow<(Standing, Option<i64>)> {
        run.run_steps(&self.derive)?;
        let (standing, counts) = match &self.win {
            _ if self.lose.holds(run, 0) => (Standing::Lost, false),
            Some(win) if win.holds(run, 0) => (Standing::Won, true),
            _ if self.draw.holds(run, 0) => (Standing::Drawn, false),
            win => (in_play(&self.stage.game, &run.world.numbers), win.is_none()),
        };
        let counts = counts || self.stage.game.needs_policy();
        let score = self.score.as_ref().filter(|_| counts && is_scored).map(|it| it.at(run, 0));
        run.charge(&self.goal);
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

    /// The first step of the turn from which on all steps use only sources that `is_apart` accepts.
    pub fn tail(&self, is_apart: impl Fn(usize) -> bool) -> usize {
        let is_tail = |uses: &&Vec<Source>| uses.iter().all(|&it| is_apart(it as usize));
        self.turn_uses.iter().take_while(|uses| !is_tail(uses)).count()
    }

    /// The step of the turn from which on a move can be run again for each outcome: that of the
    /// first roll. Where there is no such step, it is the turn's length.
    pub fn rolling_tail(&self) -> usize {
        let game = &*self.stage.game;
        let rolls = |step: &Step| {
            let mut rolls = false;
            step.visit(&mut |it| rolls |= matches!(it.does, Does::Roll(_)));
            rolls
        };
        let first = game.turn.iter().take_while(|it| !rolls(it)).count();
        // A rollback does not restore a variable.
        let is_apart = !game.actions.iter().flat_map(|it| &it.steps).any(rolls)
            && Step::changed_locals(&game.turn[first..]).is_empty();
        if is_apart { first } else { game.turn.len() }
    }

    pub fn turn_length(&self) -> usize {
        self.turn_uses.len()
    }

    /// Runs the turn from the step `tail` on.
    pub fn end_turn(&self, run: &mut Run, tail: usize) -> Flow {
        run.run_steps(&self.turn[tail..])
    }

    /// Runs an action, and the turn up to the step `tail`.
    fn act(&self, run: &mut Run, action: &Action, tail: usize) -> Flow {
        (run.paid, run.cache.scratch.walked) = (0, false);
        run.dice().begin();
        run.count_work(4)?;
        run.run_steps(&action.steps)?;
        run.run_steps(&self.turn[..tail])
    }

    /// Plays one move from a state that has been judged.
    pub fn play(&self, run: &mut Run, moves: &MoveSpace, label: u32) -> Flow {
        let chosen = moves.decode(label);
        let choices = &self.stage.game.actions[chosen.action].choices;
        zip(choices, &chosen.picks).for_each(|(choice, pick)| semantics::choose(run, choice, pick));
        self.act(run, &self.actions[chosen.action], self.turn_length())
    }

    /// Plays every move in canonical order, up to the turn's step `tail`. Each outcome that the dice
    /// give is shown to `visit`, with the move's label, before it is taken back.
    pub fn try_moves(
        &self,
        run: &mut Run,
        tail: usize,
        mut visit: impl FnMut(&mut Run, u32, Flow) -> Flow,
    ) -> Flow {
        if self.stage.game.moves_read_derived
            && let halt @ Err(_) = run.run_steps(&self.derive)
        {
            return visit(run, 0, halt);
        }
        let mover = self.stage.game.mover(&run.world.numbers);
        let actions = zip(&self.actions, &self.stage.game.actions);
        actions.filter(|(_, it)| it.player.is_none_or(|it| it == mover)).try_for_each(
            |(action, written)| {
                semantics::each_choice(
                    run,
                    &written.choices,
                    &action.domains,
                    0,
                    &mut |run, number| {
                        loop {
                            run.world.savepoint();
                            let outcome = self.act(run, action, tail);
                            run.cache.scratch.walked |= outcome.is_ok();
                            let visited = visit(run, action.first_label + number, outcome);
                            run.world.roll_back();
                            if visited.is_err() || !run.dice().next_outcome() {
                                return visited;
                            }
                        }
                    },
                )
            },
        )
    }
}

fn goal_span(goal: &Goal) -> Span {
    let formulas = goal.win.iter().chain(&goal.lose).chain(goal.score.iter().map(|it| &it.key));
    formulas.map(|it| it.span).min().unwrap_or_default()
}

fn action<'a>(compiler: &mut Compiler<'a>, moves: &MoveSpace, index: usize) -> Action {
    let written = &compiler.stage.game.actions[index];
    let domains = moves.actions[index].clone();
    for (choice, &domain) in zip(&written.choices, &domains) {
        compiler.roles[choice.var] = match (&choice.over, domain) {
            (Over::Pieces(kinds), _) => {
                compiler.followers.push(choice.var);
                Role::Entity(kinds.clone())
            }
            (_, Domain::Cells(_)) => Role::Cell,
            (_, Domain::Numbers(low, high)) => {
                Role::Single(low.unsigned_abs().max(high.unsigned_abs()))
            }
            (_, Domain::Directions | Domain::Walks(_)) => Role::Single(1),
        };
    }
    let steps = compiler.steps(&written.steps);
    compiler.followers.clear();
    Action { domains, steps, first_label: moves.label(index, &[]) }
}

/// The turn's steps, and [what they use](Program::turn_uses).
fn turn(compiler: &mut Compiler) -> (Vec<Metered>, Vec<Vec<Source>>) {
    let game = &*compiler.stage.game;
    let (mut steps, mut parts) = (Vec::new(), Vec::new());
    for step in &game.turn {
        compiler.used.clear();
        compiler.declared.clear();
        steps.push(compiler.step(step));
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
    (steps, uses)
}
