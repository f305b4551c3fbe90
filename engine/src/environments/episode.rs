//! One game of an environment.

use gridwright_core::game::{Entity, Stage, Status, Thing};
use gridwright_core::semantics::mix;
use gridwright_core::wording::grouped;
use gridwright_search::{Aim, Failure, Setup, Watch};
use gridwright_solve::{Arrival, Interrupt, Problem, Stepper, status_of};

use super::Environment;
use super::observation::Observed;
use super::setup::{Choosing, Progress, prepare, stopped};
use crate::error::{Error, ErrorKind, Result, bad_move};
use crate::loading::board::Board;
use crate::playing::position::Position;
use crate::solving::failure::UNEXPLAINED_FAULT;
use crate::text::notation;

/// A game in an [`Environment`], played by the compiled engine. It keeps no history.
///
/// It is over when it is won or lost, when the bound on moves is used up, or when no action is legal.
/// An error of the rules ends it too. Of two players, the agent is the first, and the second replies
/// within each step.
#[derive(Clone)]
pub struct Episode {
    pub(super) environment: Environment,
    pub(super) board: usize,
    problem: Problem,
    pub(super) state: Box<dyn Stepper>,
    pub(super) choosing: Option<Choosing>,
    pub(super) played: u32,
    status: Status,
    score: Option<i64>,
    paid: u64,
    /// The board's own number for each legal move or cell, and that of its action unless it is the same.
    pub(super) legal: Vec<u32>,
    renumbered: Option<Vec<u32>>,
    are_labels: bool,
    /// Whether its engine starts at a position, and not at the board.
    is_resumed: bool,
    /// That of this game, and that of the next.
    seeds: [u64; 2],
    faces_best_play: bool,
}

impl Episode {
    pub(super) fn new(environment: Environment, board: usize) -> Result<Self> {
        let mut episode = Self::unstarted(environment, board)?;
        episode.restart(board).map(|()| episode)
    }

    fn unstarted(environment: Environment, board: usize) -> Result<Self> {
        let (problem, state) = environment.start(board)?;
        let are_labels = environment.0.actions.are_labels(problem.stage.geometry, &problem.moves);
        Ok(Self {
            seeds: [problem.stage.seed; 2],
            faces_best_play: false,
            environment,
            board,
            problem,
            state,
            choosing: None,
            played: 0,
            status: Status::Playing,
            score: None,
            paid: 0,
            legal: Vec::new(),
            renumbered: None,
            are_labels,
            is_resumed: false,
        })
    }

    /// Gives the next [restart](Self::restart) this seed, which decides its rolls and a second player's
    /// moves. Otherwise each game's seed follows from that of the one before.
    pub fn reseed(&mut self, seed: u64) {
        self.seeds[1] = seed;
    }

    /// Whether a second player chooses among the [best](Self::truth) moves, or, as by default, among
    /// all that are legal.
    pub fn face_best_play(&mut self, faces_best_play: bool) {
        self.faces_best_play = faces_best_play;
    }

    /// Starts anew, on the board that has this number.
    pub fn restart(&mut self, board: usize) -> Result<()> {
        self.clear(board)?;
        self.guarded(|this, watch| {
            this.set_up(Setup::new(), watch).and_then(|()| this.reply(watch))
        })
    }

    /// Starts anew at a position of that board, with its counters, its cost and the moves that it has
    /// used. From there the rolls are the episode's own, unless the setup is still to finish.
    pub fn restart_at(&mut self, board: usize, position: &Position) -> Result<()> {
        self.environment.board(board)?.check_own(position)?;
        if let Some([done @ .., chosen]) = position.unfinished_setup.as_deref() {
            self.reseed(position.seed());
            self.clear(board)?;
            return self.guarded(|this, watch| {
                this.set_up(done.into(), watch)?;
                this.choosing
                    .iter_mut()
                    .for_each(|it| chosen.iter().for_each(|&cell| it.take(cell)));
                this.list_cells(watch)
            });
        }
        self.clear(board)?;
        let problem = Problem { start: position.world.clone().into(), ..self.problem.clone() };
        (self.state, self.is_resumed) = (self.environment.stepper(board, &problem)?, true);
        (self.played, self.paid, self.choosing) = (position.played, position.paid, None);
        self.state.reseed(self.seeds[0], self.played);
        self.guarded(|this, watch| this.advance(None, watch).and_then(|()| this.reply(watch)))
    }

    /// Goes to a board before its setup, with the next seed.
    #[inline]
    fn clear(&mut self, board: usize) -> Result<()> {
        if board != self.board || self.is_resumed {
            let Self { seeds, faces_best_play, .. } = *self;
            *self = Self {
                seeds,
                faces_best_play,
                ..Self::unstarted(self.environment.clone(), board)?
            };
        }
        self.seeds = [self.seeds[1], mix(self.seeds[1], 0)];
        self.state.reseed(self.seeds[0], 0);
        (self.played, self.status, self.score, self.paid) = Default::default();
        Ok(())
    }

    fn mover(&self) -> usize {
        let game = &self.problem.stage.game;
        game.players.as_ref().map_or(0, |_| game.mover(self.state.state().counters()))
    }

    /// Plays for the second player, for as long as it is their move.
    #[inline]
    fn reply(&mut self, watch: &Watch) -> Result<()> {
        while self.mover() == 1 && !self.is_over() {
            let truth = self
                .faces_best_play
                .then(|| self.truth(&self.environment.0.options))
                .transpose()?;
            let actions = truth.as_ref().map_or(self.legal_actions(), |it| it.best_actions());
            let index = mix(!self.seeds[0], self.played.into()).checked_rem(actions.len() as u64);
            let label = index.and_then(|index| self.label(actions[index as usize]));
            watch.check().map_err(stopped)?;
            self.advance(label.or(self.legal.first().copied()), watch)?;
        }
        Ok(())
    }

    /// Takes an action, and returns what that gained: the change in the [score](Self::score), where
    /// none is 0 and less is more if the goal wants the least, minus what it cost. One that is not among the
    /// [legal actions](Self::legal_actions) leaves the state as it is, but is a move if the rules charge for it.
    pub fn step(&mut self, action: u32) -> Result<i128> {
        if action >= self.environment.action_count() {
            let count = grouped(self.environment.action_count());
            return Err(bad_move(format!(
                "there is no action {action}: the numbers are below {count}"
            )));
        }
        let Some(own) = self.label(action) else { return Ok(0) };
        let before = self.total_reward();
        self.guarded(|this, watch| match this.choosing.as_mut() {
            None => this.advance(Some(own), watch).and_then(|()| this.reply(watch)),
            Some(choosing) if choosing.wanted > 1 => {
                choosing.take(own);
                this.list_cells(watch)
            }
            Some(choosing) => {
                let setup = choosing.with(&[own]);
                this.set_up(setup, watch)
            }
        })?;
        Ok(self.total_reward() - before)
    }

    /// The actions that change the state or roll, in order.
    pub fn legal_actions(&self) -> &[u32] {
        self.renumbered.as_ref().unwrap_or(&self.legal)
    }

    /// The board's own number for an action that changes the state or costs something.
    #[inline]
    fn label(&self, action: u32) -> Option<u32> {
        match self.legal_actions().binary_search(&action) {
            Ok(index) => Some(self.legal[index]),
            Err(_) if self.problem.stage.game.has_costs => self.paying_label(action),
            Err(_) => None,
        }
    }

    /// The engine lists only the moves that change the state, so any other is tried on a position.
    fn paying_label(&self, action: u32) -> Option<u32> {
        if self.is_over() || self.choosing.is_some() {
            return None;
        }
        let Problem { stage, moves, .. } = &self.problem;
        let label = self.environment.0.actions.own_label(stage.geometry, moves, action)?;
        let mut position = self.position();
        position.paid = 0;
        (position.apply_number(label).is_ok() && position.paid > 0).then_some(label)
    }

    /// The spelling of a legal action: a move, or the kind that the setup places and its cell.
    pub fn action_text(&self, action: u32) -> Option<String> {
        let own = self.legal[self.legal_actions().binary_search(&action).ok()?];
        let stage = &*self.problem.stage;
        let Some(choosing) = &self.choosing else {
            let chosen = self.problem.moves.decode(own);
            return Some(notation::spell_move(stage, &chosen, Some(&self.state.world())));
        };
        notation::spell_setup(
            stage,
            &choosing.done.iter().cloned().chain([smallvec::smallvec![own]]).collect(),
        )
        .pop()
    }

    /// Whether no action is legal.
    pub fn is_over(&self) -> bool {
        self.legal.is_empty()
    }

    /// Whether it is won, lost or still in play. Where the goal has a `win`, a game that is over in
    /// any other way is lost or, between two players, drawn.
    pub fn status(&self) -> Status {
        let game = &self.problem.stage.game;
        match self.status {
            Status::Playing if !self.is_over() || game.goal.win.is_none() => Status::Playing,
            Status::Playing if game.players.is_some() => {
                let stuck = game.goal.stuck.filter(|_| self.moves_left() != Some(0));
                stuck.map_or(Status::Drawn, |it| it.status(self.mover()))
            }
            Status::Playing => Status::Lost,
            status => status,
        }
    }

    /// The goal's score, if a solution could end here: on a win or, without a `win`, unless it is lost.
    /// With rolls or two players, every state has one.
    pub fn score(&self) -> Option<i64> {
        self.score
    }

    /// The number of its board.
    pub fn board(&self) -> usize {
        self.board
    }

    /// Writes each of the [planes](Environment::planes), row by row. It is an error unless `out` has
    /// just that many numbers, of a type that holds their [ranges](crate::Plane::range).
    pub fn observe<T: Copy + Default + TryFrom<i64>>(&self, out: &mut [T]) -> Result<()> {
        let observed = Observed {
            board: self.own_board(),
            stage: &self.problem.stage,
            state: self.state.state(),
            world: &|| self.state.world(),
            choosing: self.choosing.as_ref().map(|it| (it.done.len(), &it.chosen[..])),
            played: self.played,
        };
        self.environment.0.observer.write_one(&observed, out)
    }

    /// The state, for the reference engine. During the setup, it only shows what has been placed.
    pub fn position(&self) -> Position {
        let (Problem { stage, moves, .. }, mut world) = (&self.problem, self.state.world());
        if let Some(Choosing { done, chosen, .. }) = &self.choosing
            && let Some(&Thing { kind, .. }) =
                stage.game.placed().nth(done.len()).map(|it| &it.thing)
        {
            for &cell in chosen {
                let fields = stage.game.kinds[kind].fields.iter().map(|&it| stage.fields[it].start);
                let (id, cells) = (world.fresh_id(), [cell as usize][..].into());
                world.put(&stage.game, &Entity { kind, id, cells, fields: fields.collect() });
            }
        }
        let seeded =
            stage.game.needs_policy().then(|| Stage { seed: self.seeds[0], ..Stage::clone(stage) });
        let may_be_stuck = stage.game.goal.stuck.is_some() && self.moves_left() != Some(0);
        Position {
            stage: seeded.map_or_else(|| stage.clone(), Into::into),
            move_space: moves.clone(),
            world,
            status: if may_be_stuck { self.status() } else { self.status },
            setup: Vec::new(),
            unfinished_setup: self.choosing.as_ref().map(|it| it.with(&[])),
            history: Vec::new(),
            knows_way: false,
            played: self.played,
            paid: self.paid,
            warned: vec![None; stage.game.warnings.len()],
            warned_of_board: Vec::new(),
        }
    }

    pub(super) fn own_board(&self) -> &Board {
        &self.environment.0.boards[self.board]
    }

    pub(super) fn moves_left(&self) -> Option<u32> {
        self.problem.stage.most_moves.map(|bound| bound.saturating_sub(self.played))
    }

    fn total_reward(&self) -> i128 {
        let is_least = || self.own_board().aim() == Some(Aim::LeastScore);
        let score = self.score.map(i128::from).map_or(0, |it| if is_least() { -it } else { it });
        score - i128::from(self.paid)
    }

    /// Does `work` under the limits of a step. An error leaves no action legal.
    #[inline]
    fn guarded(&mut self, work: impl FnOnce(&mut Self, &Watch) -> Result<()>) -> Result<()> {
        work(self, &self.environment.0.options.watch()).inspect_err(|_| {
            self.legal.clear();
            self.renumbered = None;
        })
    }

    fn set_up(&mut self, done: Setup, watch: &Watch) -> Result<()> {
        let board = &self.environment.0.boards[self.board];
        match prepare(board, &mut *self.state, done, watch)? {
            Progress::Choosing(choosing) => {
                self.choosing = Some(choosing);
                self.list_cells(watch)
            }
            Progress::Done { paid, .. } => {
                (self.choosing, self.paid) = (None, paid.into());
                self.advance(None, watch)
            }
            // Only legal cells are offered, so this is before the first.
            Progress::Illegal => Err(board.explain(Failure::NoSetup, watch)),
        }
    }

    /// The last cell of a `Place` is legal only if the setup can go on after it.
    fn list_cells(&mut self, watch: &Watch) -> Result<()> {
        let (shared, Some(choosing)) = (&self.environment.0, &self.choosing) else { return Ok(()) };
        let (board, state) = (&shared.boards[self.board], &mut *self.state);
        self.legal.clear();
        if choosing.wanted > 1 {
            self.legal.extend(&choosing.free);
        } else {
            for &cell in &choosing.free {
                let progress = prepare(board, state, choosing.with(&[cell]), watch)?;
                if !matches!(progress, Progress::Illegal) {
                    self.legal.push(cell);
                }
            }
            // The trials have left the engine past this `Place`.
            prepare(board, state, choosing.done.clone(), watch)?;
        }
        let action = |&cell: &u32| shared.actions.of_cell(self.problem.stage.geometry, cell);
        self.renumbered = Some(self.legal.iter().map(action).collect());
        Ok(())
    }

    #[inline]
    fn advance(&mut self, label: Option<u32>, watch: &Watch) -> Result<()> {
        self.played = self.played.saturating_add(label.is_some().into());
        self.legal.clear();
        let legal = (self.moves_left() != Some(0)).then_some(&mut self.legal);
        let Arrival { paid, verdict: (standing, score) } =
            self.state.advance(label, legal, watch).map_err(|halt| self.explain(halt))?;
        (self.status, self.score) = (status_of(standing), score);
        self.paid = self.paid.saturating_add(paid.into());
        self.renumbered = (!self.are_labels).then(|| self.renumber());
        Ok(())
    }

    fn renumber(&self) -> Vec<u32> {
        let Problem { stage, moves, .. } = &self.problem;
        self.environment.0.actions.of_labels(stage.geometry, moves, self.legal.iter().copied())
    }

    /// Only legal moves are played, so a fault is in the goal or in a move from here.
    #[cold]
    fn explain(&self, halt: Interrupt) -> Error {
        if let Interrupt::Stopped(limit) = halt {
            return stopped(limit);
        }
        let again = self.position().find_fault(&self.environment.0.options.watch());
        again.err().unwrap_or_else(|| self.own_board().error(ErrorKind::Fault, UNEXPLAINED_FAULT))
    }
}

impl std::fmt::Debug for Episode {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Episode")
            .field("board", &self.board)
            .field("played", &self.played)
            .field("status", &self.status())
            .finish_non_exhaustive()
    }
}
