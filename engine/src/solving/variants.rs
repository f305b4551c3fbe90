//! Other questions about a board's solutions: those that avoid something, and all the best.

use gridwright_core::check::check_formula;
use gridwright_core::game::{Expr, Game, Op, Type};
use gridwright_search::{Answer, Limit, Optimal, Partial, Plan, Watch, Way};

use crate::error::{Error, Result};
use crate::loading::board::Board;
use crate::options::Options;
use crate::solving::graph::Graph;
use crate::solving::solve::Solution;

impl Board {
    /// The same board, in a game that is also lost wherever `formula` holds.
    ///
    /// ```
    /// let board = gridwright::Rules::shipped("sokoban")?.board("@$ .")?;
    /// let solution = board.never("any(player and col == 2)")?.solve(&gridwright::Options::new())?;
    /// assert_eq!(solution.outcome(), gridwright::Outcome::Unsolvable);
    /// # Ok::<(), gridwright::Error>(())
    /// ```
    pub fn never(&self, formula: &str) -> Result<Self> {
        if self.game().players.is_some() {
            self.require_puzzle("`never`")?;
        }
        let mut game = Game::clone(self.game());
        let never = check_formula(&game.source, "never", formula)?;
        if never.ty != Type::Flag || never.grid {
            let what = if never.grid {
                "has a value on each cell".into()
            } else {
                format!("is {}", never.ty.name())
            };
            return Err(Error::request(format!(
                "`{formula}` {what}, and must be true or false of a whole state"
            ))
            .help("`any(player and switch)` says that something holds on some cell"));
        }
        // That is where the formula's spans lie.
        game.source.text += &format!("\n{formula}");
        let span = never.span;
        game.goal.lose = Some(Expr::fold(
            Op::Or,
            Type::Flag,
            game.goal.lose.take().into_iter().chain([never]).collect(),
            span,
        ));
        Ok(self.in_game(game))
    }

    /// Up to so many of the best solutions, in canonical order. Where there is none, or a limit stops
    /// the search for the first, it has just the result of [`solve`](Self::solve). A later limit is an error.
    /// A timeout is for all of that.
    ///
    /// ```
    /// let board = gridwright::Rules::shipped("lights-out")?.board("11011")?;
    /// assert_eq!(board.solutions(5, &gridwright::Options::new())?.len(), 4);
    /// # Ok::<(), gridwright::Error>(())
    /// ```
    pub fn solutions(&self, most: usize, options: &Options) -> Result<Vec<Solution>> {
        if most > 1 {
            self.require_puzzle("a list of the best solutions")?;
        }
        let options = &options.started();
        let first = self.solve(options)?;
        let Some(length) = first.length().filter(|_| most > 1 && !options.wants_any) else {
            return Ok(vec![first]);
        };
        let list = |ways: &mut dyn Iterator<Item = Way>, watch: &Watch| {
            let (mut solutions, mut bytes) = (Vec::new(), 0);
            for way in ways.take(most) {
                let answer = Answer { best: Some(way), ..first.answer.clone() };
                let warnings = self.warnings_along(&answer, options);
                let solution =
                    Solution { warnings, ..self.spell(answer, first.engine(), options)? };
                bytes += solution.bytes();
                watch.afford(bytes).and_then(|()| watch.check()).map_err(stopped)?;
                solutions.push(solution);
            }
            Ok(solutions)
        };
        match self.ways_by_sat(most, true, options)? {
            Some(ways) => list(&mut ways.into_iter(), &options.watch()),
            None => self.with_best(length, options, |_, best, watch| list(&mut best.ways(), watch)),
        }
    }

    /// Any `most` of the best solutions, or all that there are. A limit is an error.
    pub(crate) fn some_best_ways(&self, most: usize, options: &Options) -> Result<Vec<Way>> {
        if let Some(ways) = self.ways_by_sat(most, false, options)? {
            return Ok(ways);
        }
        let (answer, _) = self.answer(None, &options.clone().any(false).best_found(false))?;
        answer.limit().map_or(Ok(()), |limit| Err(stopped(limit)))?;
        let Some(first) = answer.best else { return Ok(Vec::new()) };
        self.with_best(first.moves.len(), options, |_, best, _| {
            Ok(best.ways().take(most).collect())
        })
    }

    /// `None` unless the SAT solver is the one to list them.
    fn ways_by_sat(
        &self,
        most: usize,
        are_first: bool,
        options: &Options,
    ) -> Result<Option<Vec<Way>>> {
        let (plan, watch) =
            (Plan { max_moves: self.move_bound(options), ..options.plan() }, options.watch());
        let question = (&plan, self.aim_or_error()?);
        let ways =
            self.strategy(options, &watch).best_ways(&self.inner, question, most, are_first)?;
        ways.transpose().map_err(stopped)
    }

    /// Does `work` on the best solutions, which have that `length`. A limit is an error.
    pub(crate) fn with_best<T>(
        &self,
        length: usize,
        options: &Options,
        work: impl FnOnce(&Graph, &Optimal, &Watch) -> Result<T>,
    ) -> Result<T> {
        let length = length as u32;
        let options = options.clone().for_any_job().max_moves(Some(length)).past_goal(false);
        let graph = self.graph(&options)?;
        graph.limit().map_or(Ok(()), |limit| Err(stopped(limit)))?;
        let watch = options.watch();
        work(&graph, &Optimal::new(&graph.inner, length, &watch).map_err(stopped)?, &watch)
    }
}

fn stopped(limit: Limit) -> Error {
    Error::stopped("the search for all the best solutions", limit)
}
