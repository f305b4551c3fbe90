//! Solves a game in which a roll or an opponent has a say.

use std::time::Duration;

use gridwright_core::game::{Game, Status, World};
use gridwright_search::graph::StateGraph;
use gridwright_search::{Aim, Answer, Ending, Limit, Plan, Setup, Way};
use gridwright_solve::{Model, Searched};

use super::solve::Solution;
use super::value::Value;
use crate::error::{Error, Result};
use crate::loading::board::Board;
use crate::options::Options;
use crate::text::notation;

/// A guess gets a third of a timeout, but no more than this.
const GUESSING_TIME: Duration = Duration::from_secs(2);
/// The games that a guess plays out after another limit than that on time.
const GUESSING_GAMES: u32 = 4000;

/// What a [`Solution`] has besides, in such a game.
#[derive(Clone, Debug, Default)]
pub(crate) struct BestPlay {
    /// For the player who is to move. A guess has none.
    pub value: Option<Value>,
    /// The names of that player and of the other.
    pub players: Option<[String; 2]>,
    pub setup: Setup,
    /// The best first moves, with the one to play first, and how that is spelt.
    pub labels: Vec<u32>,
    pub best_move: Option<String>,
    /// Without chance, the moves of best play.
    pub line: Vec<u32>,
    /// There is a cost or a score, but no play is sure to win.
    pub may_not_win: bool,
}

/// The best move in each state that best play can come to, by that state and the moves that are left.
#[derive(Debug, Default)]
pub(crate) struct Policy(foldhash::HashMap<(Vec<i64>, Option<u32>), u32>);

fn numbers(game: &Game, world: &World) -> Vec<i64> {
    world.numbers(game, &Vec::from_iter(0..game.kinds.len()))
}

impl Policy {
    fn new(game: &Game, graph: &StateGraph, model: &dyn Model, setup: &Setup) -> Self {
        let opening = graph.openings.iter().filter(|it| it.setup == *setup);
        let mut queue = Vec::from_iter(opening.flat_map(|it| &it.outcomes).map(|it| it.0.target));
        let (mut policy, mut is_seen) = (Self::default(), vec![false; graph.states().len()]);
        while let Some(state) = queue.pop() {
            let is_new = !std::mem::replace(&mut is_seen[state as usize], true);
            let Some(label) = is_new.then(|| graph.best_moves(state).first().copied()).flatten()
            else {
                continue;
            };
            let (key, left) = graph.key(state).split_at(model.width());
            policy.0.insert((numbers(game, &model.world(key)), left.first().copied()), label);
            queue.extend(
                graph.edges(state).iter().filter(|it| it.label == label).map(|it| it.target),
            );
        }
        policy
    }

    pub fn best_move(&self, game: &Game, world: &World, moves_left: Option<u32>) -> Option<u32> {
        self.0.get(&(numbers(game, world), moves_left)).copied()
    }
}

/// What is wanted besides the value and one best move.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    Nothing,
    AllBestMoves,
    Policy,
}

impl Board {
    /// Fails if `what` takes every move to be the player's own, and some are not.
    pub(crate) fn require_puzzle(&self, what: &str) -> Result<()> {
        let game = self.game();
        if !game.needs_policy() {
            return Ok(());
        }
        let other = if game.players.is_some() { "an opponent" } else { "chance" };
        let why =
            format!("{what} is for games that one player decides, and {} has {other}", game.name);
        Err(Error::request(why))
    }

    /// With every setup, or with the given one.
    pub(crate) fn best_play(
        &self,
        setup: Option<Setup>,
        wanted: Wanted,
        options: &Options,
    ) -> Result<(Solution, Policy)> {
        let (game, aim) = (self.game(), self.aim_or_error()?);
        if options.wants_any {
            self.require_puzzle("a search for any solution")?;
        }
        let options = &options.started();
        let plan = Plan { setup, max_moves: self.move_bound(options), ..options.plan() };
        let guesses = !options.only_proves && !game.is_simulation() && !game.has_setup_to_choose();
        let kept = options.timeout.filter(|_| guesses).map(|it| GUESSING_TIME.min(it / 3));
        let watch = options.ending_early(kept.unwrap_or_default()).watch();
        let Searched { result, engine, model } = self.strategy(options, &watch).evaluate(
            &self.inner,
            (&plan, aim),
            wanted == Wanted::AllBestMoves,
        )?;
        let valuation = result.map_err(|failure| self.explain(failure, &options.watch()))?;
        let mut answer = Answer { states: valuation.states, ..Answer::empty(Ending::Solved) };
        if let Some(limit) = valuation.limit {
            answer.ending = Ending::Stopped(limit);
            let mut solution = self.spell(answer, engine, options)?;
            if guesses && limit != Limit::Cancelled {
                solution.best_found = self.guess(&solution, (&plan, aim), options)?.map(Box::new);
            }
            return Ok((solution, Policy::default()));
        }
        let value = Value::of(game, aim, &valuation);
        let way = Way { setup: valuation.setup.clone(), moves: valuation.line.clone() };
        if value.is_hopeless() {
            answer.ending =
                if plan.max_moves.is_some() { Ending::NoneWithinMoves } else { Ending::Unsolvable };
        } else if !game.has_chance && value.result() != Some(Status::Drawn) {
            answer.score = value.result().is_none().then(|| value.number() as i64);
            answer.best = Some(way.clone());
        }
        let mut solution = self.spell(answer, engine, options)?;
        solution.setup = notation::spell_setup(self.stage(), &way.setup);
        solution.moves = self.spell_moves(&way)?;
        let mut players = game.players.as_ref().map(|it| it.names.clone());
        players.iter_mut().filter(|_| valuation.is_second).for_each(|names| names.reverse());
        let first = valuation.best.first().filter(|_| !value.is_hopeless());
        solution.play = Some(Box::new(BestPlay {
            value: Some(value.for_mover(valuation.is_second)),
            players,
            best_move: first
                .map(|&label| self.spell_first(&way.setup, label))
                .transpose()?
                .flatten(),
            labels: valuation.best.clone(),
            may_not_win: valuation.may_not_win,
            setup: way.setup,
            line: way.moves,
        }));
        let sources = valuation.graph.as_ref().zip(model).filter(|_| wanted == Wanted::Policy);
        let policy =
            sources.map(|(graph, model)| Policy::new(game, graph, &*model, &valuation.setup));
        Ok((solution, policy.unwrap_or_default()))
    }

    /// The best guess, in the time that a `stopped` search has left.
    fn guess(
        &self,
        stopped: &Solution,
        question: (&Plan, Aim),
        options: &Options,
    ) -> Result<Option<Solution>> {
        let games = if stopped.limit() == Some(Limit::Time) { u32::MAX } else { GUESSING_GAMES };
        // However late the search has stopped, a player who waits is to get a move.
        let time =
            options.timeout.map(|it| GUESSING_TIME.min(it / 3).max(Duration::from_millis(50)));
        let watch = options.anew(time).max_states(u64::MAX).watch();
        let Some(label) = self.strategy(options, &watch).guess(&self.inner, question, games) else {
            return Ok(None);
        };
        let play = BestPlay {
            labels: vec![label],
            best_move: self.spell_first(&Setup::new(), label)?,
            ..BestPlay::default()
        };
        let answer = Answer { ending: Ending::Found, ..stopped.answer.clone() };
        Ok(Some(Solution { answer, play: Some(Box::new(play)), ..stopped.clone() }))
    }

    /// A simulation's turn has no spelling.
    fn spell_first(&self, setup: &Setup, label: u32) -> Result<Option<String>> {
        let start = self.set_up(setup, &gridwright_search::Watch::unlimited(), None)?;
        Ok(Some(start.move_text(label)?).filter(|it| !it.is_empty()))
    }
}

impl Solution {
    fn value(&self) -> Option<Value> {
        self.play.as_ref()?.value
    }

    /// In a game with rolls and no score or cost: the best chance of a win, for the player who moves
    /// first. Between two players, a draw counts as half. With a score or costs it is given
    /// if a lone player cannot be sure to win.
    ///
    /// ```
    /// let rules = gridwright::Rules::parse("coin.ron", r#"Rules(format: 1, name: "coin",
    ///     entities: {"coin": ()}, board: (legend: {".": "", "o": "coin"}),
    ///     actions: {"toss": (steps: [Remove(who: "coin", at: "chance(1, 2)")])},
    ///     goal: (win: "none(coin)", moves: 2))"#)?;
    /// let solution = rules.board("o")?.solve(&gridwright::Options::new())?;
    /// assert_eq!((solution.chance(), solution.best_move()), (Some(0.75), Some("toss")));
    /// # Ok::<(), gridwright::Error>(())
    /// ```
    pub fn chance(&self) -> Option<f64> {
        let is_chance =
            |it: &Value| it.objective.has_chance && it.objective.aim == Aim::FewestMoves;
        self.value().filter(is_chance).map(Value::number)
    }

    /// In a game with rolls: the mean score or cost under best play.
    pub fn expected(&self) -> Option<f64> {
        let is_mean = |it: &Value| it.objective.has_chance && it.objective.aim != Aim::FewestMoves;
        self.value().filter(is_mean).map(Value::number)
    }

    /// How far the [chance](Self::chance) or the [expected](Self::expected) value is from the truth at most.
    pub fn error_bound(&self) -> Option<f64> {
        self.value().filter(|it| it.objective.has_chance).map(Value::error)
    }

    /// For two players, without rolls or a score: how best play ends for the one who is to move.
    pub fn result(&self) -> Option<Status> {
        self.value()?.result()
    }

    /// The move to play first. With rolls, later ones depend on how those fall.
    pub fn best_move(&self) -> Option<&str> {
        self.play
            .as_ref()
            .map_or(self.moves.first(), |it| it.best_move.as_ref())
            .map(String::as_str)
    }
}

impl BestPlay {
    /// `moves` is the length of best play, if it has one.
    pub fn verdict(&self, moves: Option<usize>) -> String {
        let Some(value) = self.value else {
            return format!("the best guess is `{}`", self.best_move.as_deref().unwrap_or(""));
        };
        let players = self.players.as_ref().map(|names| names.each_ref().map(String::as_str));
        let words = value.words(players, moves);
        match value.error() {
            error if error > 1e-6 => format!("{words}, to within {error}"),
            _ if self.may_not_win => format!("no play is sure to win; {words}"),
            _ => words,
        }
    }
}
