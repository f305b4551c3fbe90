//! The rules' own warnings, as a search meets them.

use gridwright_core::game::{Expr, Game, Goal, Op, Type};
use gridwright_search::graph::StateGraph;
use gridwright_search::{Answer, Standing, Tally, Watch};

use crate::error::Diagnostic;
use crate::loading::board::Board;
use crate::options::Options;
use crate::playing::position::warning_after;
use crate::solving::replay::Replay;

impl Board {
    /// The indices of the warnings that do not hold on the board as it was read, but could later.
    fn pending_warnings(&self) -> impl Iterator<Item = usize> {
        let reads_state = |when: &Expr| {
            let mut reads = when.open;
            when.visit(&mut |part| reads |= part.grid || matches!(part.op, Op::Counter(_)));
            reads
        };
        let warnings = self.game().warnings.iter().enumerate();
        let pending = warnings.filter(move |(_, warning)| reads_state(&warning.when));
        pending.map(|(index, _)| index).filter(|index| !self.inner.warned.contains(index))
    }

    /// The warnings that come to hold along the solution, if `answer` has one.
    pub(crate) fn warnings_along(&self, answer: &Answer, options: &Options) -> Vec<Diagnostic> {
        let way = answer.accepted().filter(|_| self.pending_warnings().next().is_some());
        let Some(way) = way else { return Vec::new() };
        let end = Replay::along(self, way.clone(), &options.clone().for_any_job()).finish();
        end.map_or(Vec::new(), |end| end.warnings())
    }

    /// The warnings that come to hold in some state of a `tally`. Each is looked for as a win would
    /// be, in the time that the `watch` has left.
    pub(crate) fn warnings_within(
        &self,
        tally: &Tally,
        options: &Options,
        watch: &Watch,
    ) -> Vec<Diagnostic> {
        let depth = tally.depths.len().saturating_sub(1) as u32;
        let bounded =
            &options.clone().for_any_job().max_moves(Some(depth)).any(false).best_found(false);
        let find = |index| {
            let board = self.aiming_at_warning(index, options.past_goal);
            if self.game().needs_policy() {
                let moves = board.depth_of_first_win(bounded, watch)?;
                return Some(warning_after(self.game(), index, moves));
            }
            let found = board.with_room(bounded, |it| it.solve_within(None, bounded, watch));
            let ((answer, _), _) = found.ok()?;
            let moves = answer.proven()?.moves.len() as u32;
            Some(warning_after(self.game(), index, moves))
        };
        self.pending_warnings().filter_map(find).collect()
    }

    /// The fewest moves to a win, were every roll and the opponent to help.
    fn depth_of_first_win(&self, options: &Options, watch: &Watch) -> Option<u32> {
        let plan = options.clone().past_goal(false).plan();
        let map = self.strategy(options, watch).map(&self.inner, &plan).ok()?.result.ok()?;
        let first = map.standings.iter().position(|&it| it == Standing::Won)?;
        Some(StateGraph::new(map, None, false).depth(first as u32))
    }

    /// The same board, in a game that is won where a warning holds and lost at its other ends.
    fn aiming_at_warning(&self, index: usize, past_goal: bool) -> Self {
        let mut game = Game::clone(self.game());
        let when = game.warnings[index].when.clone();
        let Goal { win, lose, draw, .. } = std::mem::take(&mut game.goal);
        let ends = Vec::from_iter(lose.into_iter().chain(draw).chain(win.filter(|_| !past_goal)));
        let join = |op, flags| Expr::fold(op, Type::Flag, flags, when.span);
        game.goal.lose = (!ends.is_empty())
            .then(|| join(Op::And, vec![join(Op::Or, ends), when.clone().negation(when.span)]));
        game.goal.win = Some(when);
        self.in_game(game)
    }
}
