//! Solving and counting, and their results.

use gridwright_core::game::{Choice, Over};
use gridwright_core::wording::{grouped, plural};
use gridwright_search::{
    self as search, Aim, Answer, Ending, Failure, Limit, Plan, Setup, Watch, Way,
};
use gridwright_solve::{Engine, Strategy};

use super::best_play::{BestPlay, Wanted};
use crate::error::{Diagnostic, Error, Remedy, Result};
use crate::loading::board::Board;
use crate::options::Options;
use crate::text::notation;

/// A large game with rolls or two players gets a guess after so many states.
const GUESS_AFTER: u64 = 10_000;

/// How a search for the best solution ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The solution is proven best. With rolls or two players, the value is proven, whatever it is.
    Solved,
    /// Every reachable state was expanded, and none wins.
    Unsolvable,
    /// There is no win within the bound on moves, and some state at the bound is still in play.
    NoneWithinMoves,
    /// A limit stopped the search: see [`Solution::limit`].
    Unknown,
    /// There is a solution, which is not claimed to be the best: see [`Options::any`].
    Found,
}

impl std::fmt::Display for Outcome {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(
            ["solved", "unsolvable", "none-within-moves", "unknown", "found"][*self as usize],
        )
    }
}

/// The result of [`Board::solve`].
#[derive(Clone, Debug)]
pub struct Solution {
    pub(crate) answer: Answer,
    pub(crate) engine: Engine,
    pub(crate) setup: Vec<String>,
    pub(crate) moves: Vec<String>,
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) best_found: Option<Box<Self>>,
    /// Only where a roll or an opponent has a say.
    pub(crate) play: Option<Box<BestPlay>>,
    /// "move" or "turn".
    pub(crate) unit: &'static str,
    /// A placement puzzle's solution has no length to tell.
    pub(crate) is_placement: bool,
    pub(crate) move_bound: Option<u32>,
    pub(crate) expanded: Option<u64>,
}

impl Solution {
    /// How the search ended.
    pub fn outcome(&self) -> Outcome {
        match self.answer.ending {
            Ending::Solved => Outcome::Solved,
            Ending::Found => Outcome::Found,
            Ending::Unsolvable => Outcome::Unsolvable,
            Ending::NoneWithinMoves => Outcome::NoneWithinMoves,
            Ending::Stopped(_) => Outcome::Unknown,
        }
    }

    /// The limit that stopped the search, if one did.
    pub fn limit(&self) -> Option<Limit> {
        if let Ending::Stopped(limit) = self.answer.ending { Some(limit) } else { None }
    }

    /// How many moves or turns the solution takes, if there is one. A draw has none, nor has a game
    /// with rolls.
    pub fn length(&self) -> Option<usize> {
        self.answer.accepted().map(|way| way.moves.len())
    }

    /// The solution's score, if there is a solution and the rules have a score.
    pub fn score(&self) -> Option<i64> {
        self.answer.accepted().and(self.answer.score)
    }

    /// What the solution costs, if there is one and the rules have a `Pay`.
    pub fn cost(&self) -> Option<u64> {
        self.answer.accepted().and(self.answer.cost)
    }

    /// The solution's setup: an entry for each `Place`.
    pub fn setup(&self) -> &[String] {
        &self.setup
    }

    /// The solution's moves: with two players, those of both. A simulation has none, nor has a game
    /// with rolls.
    pub fn moves(&self) -> &[String] {
        &self.moves
    }

    /// After a limit, or for a solution that is only found: none has fewer moves than this.
    pub fn at_least(&self) -> Option<usize> {
        let is_open = matches!(self.answer.ending, Ending::Stopped(_) | Ending::Found);
        is_open.then_some(self.answer.depth as usize)
    }

    /// After a limit: the best solution that was found by then, whose outcome is [`Outcome::Found`].
    pub fn best_found(&self) -> Option<&Self> {
        self.best_found.as_deref()
    }

    /// How many states were visited. Engines may differ in this.
    pub fn states(&self) -> u64 {
        self.answer.states
    }

    /// How many states a [search under a rating](crate::StateSpace::find) has expanded.
    pub fn expanded(&self) -> Option<u64> {
        self.expanded
    }

    /// The engine that searched.
    pub fn engine(&self) -> Engine {
        self.engine
    }

    /// What the rules warn of along the solution. What they say of the start is among the
    /// [board's warnings](Board::warnings).
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// About how much memory it takes, in a list and then printed.
    pub(crate) fn bytes(&self) -> usize {
        let entries = self.setup.iter().chain(&self.moves).map(|text| 64 + 4 * text.len());
        let warnings = 1024 * self.warnings.len();
        2 * size_of::<Self>() + warnings + 4 * self.length().unwrap_or(0) + entries.sum::<usize>()
    }

    /// What the search found, in words, such as `solved in 3 moves`.
    pub fn verdict(&self) -> String {
        if let Some(play) = self.play.as_ref().filter(|_| self.limit().is_none()) {
            return play.verdict(self.length());
        } else if let Some((limit, guess)) =
            self.limit().zip(self.best_found().filter(|it| it.play.is_some()))
        {
            return format!("unknown, stopped by {limit}; {}", guess.verdict());
        }
        let unit = self.unit;
        let value = match (self.answer.score, self.answer.cost) {
            (Some(score), _) => Some(format!("score {score}")),
            (_, cost) => cost.map(|cost| format!("cost {cost}")),
        };
        let moves = self.answer.best.as_ref().map(|best| plural(best.moves.len(), unit));
        let found = |moves| match (&value, self.answer.depth) {
            _ if self.is_placement => "found a solution".into(),
            (Some(value), _) => format!("found {value} in {moves}, not proven best"),
            (None, 0) => format!("found {moves}, not proven best"),
            (None, least) => format!("found {moves}; none has fewer than {}", grouped(least)),
        };
        match (self.answer.ending, moves) {
            (Ending::Found, Some(moves)) => found(moves),
            (Ending::Stopped(limit), Some(moves)) => {
                format!("unknown, stopped by {limit}; {}", found(moves))
            }
            (Ending::Stopped(limit), None) if self.answer.depth > 0 => {
                let least = plural(self.answer.depth, unit);
                format!("unknown, stopped by {limit}; any solution takes at least {least}")
            }
            (Ending::Stopped(limit), None) => format!("unknown, stopped by {limit}"),
            (_, Some(_)) if self.is_placement => "solved".into(),
            (_, Some(moves)) => format!("{} in {moves}", value.as_deref().unwrap_or("solved")),
            (Ending::NoneWithinMoves, _) => {
                format!("no solution within {}", plural(self.move_bound.unwrap_or(0), unit))
            }
            _ => "unsolvable".into(),
        }
    }
}

/// The result of [`Board::count`].
#[derive(Clone, Debug)]
pub struct Count {
    tally: search::Tally,
    engine: Engine,
    warnings: Vec<Diagnostic>,
}

impl Count {
    /// How many states were reached, with the starts and the won and lost ones.
    pub fn states(&self) -> u64 {
        self.tally.depths.iter().sum()
    }

    /// How many states are at distance 0, 1, 2 and so on from the start.
    pub fn depths(&self) -> &[u64] {
        &self.tally.depths
    }

    /// False if a bound or a limit left states unexpanded.
    pub fn is_complete(&self) -> bool {
        self.tally.complete
    }

    /// The limit that stopped the count, if one did.
    pub fn limit(&self) -> Option<Limit> {
        self.tally.limit
    }

    /// What the rules warn of in some state after the start.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The engine that counted.
    pub fn engine(&self) -> Engine {
        self.engine
    }
}

impl Board {
    /// Finds the fewest moves to a win or, where the rules have them, the least cost or the best score.
    /// With rolls or two players, it finds what best play is worth: a [chance](Solution::chance), an
    /// [expected](Solution::expected) value, a [result](Solution::result) or a score.
    /// A limit is no error: the outcome is then unknown, with any [best found](Solution::best_found).
    ///
    /// ```
    /// use gridwright::{Limit, Options, Outcome, Rules};
    ///
    /// let board = Rules::shipped("sliding-tiles")?.board("4 1 3\n0 2 5")?;
    /// assert_eq!(board.solve(&Options::new())?.moves(), ["up", "right", "down", "right"]);
    ///
    /// let stopped = board.solve(&Options::new().max_states(3))?;
    /// assert_eq!((stopped.outcome(), stopped.limit()), (Outcome::Unknown, Some(Limit::States)));
    /// # Ok::<(), gridwright::Error>(())
    /// ```
    pub fn solve(&self, options: &Options) -> Result<Solution> {
        let solution = match self.game().needs_policy() {
            true if self.is_endless(options) => {
                self.best_play(None, Wanted::Nothing, &options.clone().max_states(GUESS_AFTER))?.0
            }
            true => self.best_play(None, Wanted::Nothing, options)?.0,
            false => self.solve_from(None, options)?,
        };
        Ok(Solution { warnings: self.warnings_along(&solution.answer, options), ..solution })
    }

    /// Counts the reachable states.
    ///
    /// ```
    /// let board = gridwright::Rules::shipped("marble-escape")?.board("1 5\nOR.B.")?;
    /// assert_eq!(board.count(&gridwright::Options::new())?.depths(), [1, 2]);
    /// # Ok::<(), gridwright::Error>(())
    /// ```
    pub fn count(&self, options: &Options) -> Result<Count> {
        let (plan, watch) = (options.plan(), options.watch());
        let ((tally, engine), _) = self.with_room(options, |board| {
            let searched = board.strategy(options, &watch).count(&board.inner, &plan)?;
            Ok(searched.result.map(|tally| (tally, searched.engine)))
        })?;
        let warnings = self.warnings_within(&tally, options, &watch);
        Ok(Count { tally, engine, warnings })
    }

    /// Whether a search for a proof would not end.
    fn is_endless(&self, options: &Options) -> bool {
        self.is_large() && options.timeout.is_none() && options.max_states.is_none()
    }

    pub(crate) fn strategy<'a>(&'a self, options: &Options, watch: &'a Watch) -> Strategy<'a> {
        Strategy { engine: options.engine, watch, cache: &self.cache }
    }

    pub(crate) fn aim(&self) -> Option<Aim> {
        gridwright_solve::aim_of(self.game())
    }

    pub(crate) fn aim_or_error(&self) -> Result<Aim> {
        self.aim().ok_or_else(|| {
            let game = self.game();
            let has_answer = game.is_simulation() && game.answer.is_some();
            let why = format!("there is nothing to solve: {} has no `win` or `score`", game.name);
            if game.has_setup_to_choose() && game.is_simulation() && game.turn.is_empty() {
                let help = "if any legal setup solves it, write `goal: (win: \"true\")`";
                return Error::request(why).help(help);
            }
            let remedy = if has_answer { Remedy::AskAnswer } else { Remedy::Watch };
            Error::request(why).remedy(if game.has_chance { Remedy::Sample } else { remedy })
        })
    }

    pub(crate) fn move_bound(&self, options: &Options) -> Option<u32> {
        options.max_moves.unwrap_or(self.stage().most_moves)
    }

    /// Solves with every setup, or with the given one.
    pub(crate) fn solve_from(&self, setup: Option<Setup>, options: &Options) -> Result<Solution> {
        let (answer, engine) = self.answer(setup, options)?;
        self.spell(answer, engine, options)
    }

    pub(crate) fn spell(
        &self,
        answer: Answer,
        engine: Engine,
        options: &Options,
    ) -> Result<Solution> {
        let (setup, moves) = match answer.accepted() {
            Some(way) => (notation::spell_setup(self.stage(), &way.setup), self.spell_moves(way)?),
            None => Default::default(),
        };
        let is_stopped = matches!(answer.ending, Ending::Stopped(_)) && answer.best.is_some();
        let spell_found =
            || self.spell(Answer { ending: Ending::Found, ..answer.clone() }, engine, options);
        let best_found = is_stopped.then(spell_found).transpose()?.map(Box::new);
        let (unit, move_bound, warnings) =
            (self.game().unit(), self.move_bound(options), Vec::new());
        Ok(Solution {
            answer,
            engine,
            setup,
            moves,
            warnings,
            best_found,
            play: None,
            unit,
            is_placement: self.game().is_placement_puzzle(),
            move_bound,
            expanded: None,
        })
    }

    /// The best solution, not yet spelt.
    pub(crate) fn answer(
        &self,
        setup: Option<Setup>,
        options: &Options,
    ) -> Result<(Answer, Engine)> {
        let any = self.is_endless(options).then(|| options.clone().any(true));
        let options = any.as_ref().unwrap_or(options);
        let watch = options.watch();
        let solve = |board: &Self| board.solve_within(setup.clone(), options, &watch);
        Ok(self.with_room(options, solve)?.0)
    }

    /// Like [`answer`](Self::answer), on a board that does not grow.
    pub(crate) fn solve_within(
        &self,
        setup: Option<Setup>,
        options: &Options,
        watch: &Watch,
    ) -> Result<Result<(Answer, Engine), Failure>> {
        self.require_puzzle("a search for a list of moves")?;
        let plan =
            Plan { setup, max_moves: self.move_bound(options), past_goal: false, ..options.plan() };
        let (result, engine) =
            self.strategy(options, watch).solve(&self.inner, &plan, self.aim_or_error()?)?;
        Ok(result.map(|answer| (answer, engine)))
    }

    pub(crate) fn spell_moves(&self, way: &Way) -> Result<Vec<String>> {
        let game = self.game();
        let is_lettered = |choice: &Choice| match &choice.over {
            Over::Pieces(kinds) => kinds.iter().any(|&kind| game.kinds[kind].rigid),
            _ => false,
        };
        if game.is_simulation() {
            return Ok(Vec::new());
        }
        if !way.moves.is_empty()
            && game.actions.iter().flat_map(|action| &action.choices).any(is_lettered)
        {
            // Search forgets which piece is which, so the letters take a replay.
            return Ok(self.position_after(way, &Watch::unlimited())?.history);
        }
        let moves = self.inner.move_space()?;
        let spell = |&label| notation::spell_move(self.stage(), &moves.decode(label), None);
        Ok(way.moves.iter().map(spell).collect())
    }
}
