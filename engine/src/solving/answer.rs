//! The answer that a board prints for a contest judge: the lines of `Say`, and then those of the rules' `answer`.

use std::borrow::Cow;
use std::fmt::Write;

use gridwright_core::game::{self, Does, Game, Op, Status, Template, VarId};
use gridwright_core::reference::Ran;
use gridwright_core::semantics::Runtime;
use gridwright_search::{Aim, Answer, Ending, Limit, Plan, Way};
use gridwright_solve::{Engine, Problem};

use crate::error::{Diagnostic, Error, Result};
use crate::loading::board::Board;
use crate::options::Options;
use crate::playing::position::Position;
use crate::solving::replay::{Replay, Script};

fn has_say(game: &Game) -> bool {
    let mut has_say = false;
    game.visit_steps(&mut |step| has_say |= matches!(step.does, Does::Say(_)));
    has_say
}

/// Whether a text needs more than constants and `vars`.
fn reads_state(text: &Template, vars: &[VarId]) -> bool {
    let mut reads = false;
    for formula in text.iter().flat_map(|(_, formula)| formula) {
        formula.visit(&mut |part| {
            reads |= match part.op {
                Op::Var(var) => !vars.contains(&var),
                op => part.grid || matches!(op, Op::Counter(_)),
            }
        });
    }
    reads
}

impl Board {
    /// The rules' answer for this board, were it number `level` of its file, as a judge would read it.
    /// Each line ends in `\n`. A limit is an error.
    ///
    /// ```
    /// let board = gridwright::Rules::shipped("sokoban")?.board("@$ .")?;
    /// assert_eq!(board.answer_text(1, &gridwright::Options::new())?, "2\n");
    /// # Ok::<(), gridwright::Error>(())
    /// ```
    pub fn answer_text(&self, level: u64, options: &Options) -> Result<String> {
        let mut text = String::new();
        let limit = self.write_answer(level, options, &mut text, &mut Vec::new())?;
        limit.map_or(Ok(text), |limit| Err(Error::stopped("the search", limit)))
    }

    /// After how many turns the rules give their answer, if they are a simulation with nothing to win.
    pub fn turns_to_answer(&self, options: &Options) -> Option<u32> {
        let game = self.game();
        let is_timed = game.is_simulation() && game.answer.is_some() && self.aim().is_none();
        self.move_bound(options).filter(|_| is_timed && !game.has_setup_to_choose())
    }

    /// Like [`answer_text`](Self::answer_text), but adds the text to `out`, and what the rules warn of
    /// to `warnings`. It returns the limit that stopped the search, if one did.
    pub fn write_answer(
        &self,
        level: u64,
        options: &Options,
        out: &mut String,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Option<Limit>> {
        let game = self.game();
        if game.needs_policy() {
            return self.write_value(options, out);
        }
        let (answer, end) = match self.turns_to_answer(options) {
            Some(_) => self.run_turns(options).map(|(answer, end)| (answer, Some(end)))?,
            None => match self.play_to_win(options)? {
                Some(found) => found,
                None => (self.answer(None, &options.clone().best_found(false))?.0, None),
            },
        };
        if let Ending::Stopped(limit) = answer.ending {
            return Ok(Some(limit));
        }
        warnings.extend(match &end {
            Some(end) => end.warnings(),
            None => self.warnings_along(&answer, options),
        });
        let moves = answer.best.as_ref().map(|way| way.moves.len() as i64);
        let cost = answer.cost.map(|cost| cost as i64);
        let (text, vars) = match &game.answer {
            Some(own) => (
                if moves.is_some() { own.say.as_ref() } else { own.otherwise.as_ref() },
                &own.vars[..],
            ),
            None => (None, &[][..]),
        };
        let (is_said, needs_end) = (has_say(game), text.is_some_and(|it| reads_state(it, vars)));
        let end = match (end, &answer.best) {
            (end, Some(way)) if is_said || needs_end && end.is_none() => {
                Some(self.follow(way, is_said.then_some(out), options)?)
            }
            (Some(end), None) if is_said => {
                let turns = Way::of_turns(end.played);
                Some(self.follow(&turns, Some(out), options)?)
            }
            (None, None) if needs_end && !game.has_setup_to_choose() => Some(self.start()?),
            (end, _) => end,
        };
        let Some(text) = text else {
            // A string takes all that is written to it.
            let _ = writeln!(out, "{}", answer.score.or(cost).or(moves).unwrap_or(-1));
            return Ok(None);
        };
        let (mut end, watch) = (end.map_or_else(|| self.unprepared(), Ok)?, options.watch());
        end.crop();
        let mut machine = end.machine(&watch);
        let values = [Some(level as i64), moves, cost, answer.score];
        vars.iter().zip(values).for_each(|(&var, value)| machine.assign(var, value.unwrap_or(0)));
        let derived = if needs_end { machine.derive() } else { Ok(()) };
        let filled = derived.and_then(|()| machine.fill(text, None));
        let filled = filled.map_err(|halt| end.explain(halt, &watch, "the answer"))?;
        out.extend(filled.lines().flat_map(|line| [line, "\n"]));
        Ok(None)
    }

    /// Where a roll or an opponent has a say, there is no one last state to word an answer from.
    fn write_value(&self, options: &Options, out: &mut String) -> Result<Option<Limit>> {
        self.aim_or_error()?;
        if self.game().answer.is_some() {
            self.require_puzzle("the rules' `answer`")?;
        }
        let solution = self.solve(&options.clone().best_found(false))?;
        let number = solution.chance().or(solution.expected()).map(|it| format!("{it:.6}"));
        let text = match (solution.result(), solution.length()) {
            (Some(Status::Won), Some(moves)) => Some(format!("win {moves}")),
            (Some(_), Some(moves)) => Some(format!("loss {moves}")),
            (Some(_), None) => Some("draw".into()),
            // A chance would be read as a cost or a score.
            _ if solution.play.as_ref().is_some_and(|it| it.may_not_win) => Some("-1".into()),
            (None, _) => number.or(solution.score().map(|it| it.to_string())),
        };
        out.extend(text.map(|it| it + "\n"));
        Ok(solution.limit())
    }

    /// A simulation that is not lost by its last turn counts as solved.
    fn run_turns(&self, options: &Options) -> Result<(Answer, Position)> {
        let end = Replay::new(self, Script::default(), options)?.finish()?;
        let way = Way::of_turns(end.played);
        let answer = match end.status() {
            Status::Lost => Answer::empty(Ending::Unsolvable),
            _ => Answer { best: Some(way), cost: end.cost(), ..Answer::empty(Ending::Solved) },
        };
        Ok((answer, end))
    }

    /// The answer and the last position of a simulation whose `say` reads that, in one run.
    fn play_to_win(&self, options: &Options) -> Result<Option<(Answer, Option<Position>)>> {
        let game = self.game();
        let reads_end = |it: &game::Answer| it.say.iter().any(|text| reads_state(text, &it.vars));
        let is_plain =
            game.is_simulation() && !game.has_setup_to_choose() && game.warnings.is_empty();
        if !is_plain
            || self.stage().plane.is_some()
            || self.aim() != Some(Aim::FewestMoves)
            || !game.answer.iter().any(reads_end)
        {
            return Ok(None);
        }
        let (watch, plan) =
            (options.watch(), Plan { max_moves: self.move_bound(options), ..options.plan() });
        let Some((answer, world)) = self.strategy(options, &watch).play_to_win(&self.inner, &plan)
        else {
            return Ok(None);
        };
        let played = answer.best.as_ref().map_or(0, |way| way.moves.len() as u32);
        let end = |world| {
            self.unprepared().map(|it| Position { world, played, status: Status::Won, ..it })
        };
        Ok(Some((answer, world.map(end).transpose()?)))
    }

    /// The state at the end of `way`, which is known to be legal. What is said on it goes to `out`.
    fn follow(&self, way: &Way, out: Option<&mut String>, options: &Options) -> Result<Position> {
        let engine = if options.engine == Engine::Native { Engine::Auto } else { options.engine };
        let options = &options.clone().engine(engine);
        if out.is_none() && self.game().is_simulation() {
            return Replay::along(self, way.clone(), options).finish();
        }
        let mut board = Cow::Borrowed(self);
        if self.stage().plane.is_some() {
            let end = Replay::along(self, way.clone(), options).finish()?;
            board = Cow::Owned(self.as_large_as(&end));
        }
        let (watch, problem) = (options.watch(), Problem::new(&board.inner)?);
        let mut end = board.unprepared()?;
        let said;
        (end.world, said) = match self.strategy(options, &watch).replay(&problem, way)? {
            Some(replayed) => (replayed.world, replayed.said),
            None => {
                let mut machine = end.machine(&watch);
                machine.said = Some(Vec::new());
                let mut play = || -> Ran {
                    machine.set_up(&way.setup)?;
                    way.moves
                        .iter()
                        .try_for_each(|&label| machine.play(&problem.moves.decode(label)))
                };
                play().map_err(|halt| end.explain(halt, &watch, "the answer"))?;
                (machine.world, machine.said.unwrap_or_default())
            }
        };
        out.into_iter().for_each(|out| out.extend(said.iter().flat_map(|line| [line, "\n"])));
        Ok(end)
    }
}
