//! Why a placement puzzle has no solution.

use gridwright_core::game::{Expr, Game, Op};
use gridwright_search::Ending;

use crate::loading::board::Board;
use crate::options::Options;

/// An explanation is worth only a short search for each condition.
const MOST_STATES: u64 = 5_000;

impl Board {
    /// For an unsolvable placement puzzle, a few of the conditions in its `win` that cannot hold
    /// together, as they are written. There are none if it is unsolvable without them.
    pub fn conflicting_conditions(&self, options: &Options) -> Vec<String> {
        let game = self.game();
        let Some(win) = game.goal.win.as_ref().filter(|_| game.is_placement_puzzle()) else {
            return Vec::new();
        };
        let mut options = options.clone().any(true).max_states(MOST_STATES);
        options.notes = None;
        let is_unsolvable = |conditions: Vec<Expr>| {
            let mut game = Game::clone(game);
            game.goal.win =
                Some(conditions.into_iter().fold(Expr::flag(true, win.span), |all, it| all & it));
            let answer = self.in_game(game).answer(None, &options);
            answer
                .is_ok_and(|(it, _)| it.best.is_none() && !matches!(it.ending, Ending::Stopped(_)))
        };
        let mut kept = conditions(win);
        for index in (0..kept.len()).rev() {
            let mut rest = kept.clone();
            rest.remove(index);
            if is_unsolvable(rest.clone()) {
                kept = rest;
            }
        }
        kept.iter().map(|it| game.source.excerpt(it.span).to_string()).collect()
    }
}

/// What an `and` joins, unless that lies in a `define`, whose name says more.
fn conditions(formula: &Expr) -> Vec<Expr> {
    match formula.op {
        Op::And if formula.args.iter().all(|it| formula.span.contains(it.span)) => {
            formula.args.iter().flat_map(conditions).collect()
        }
        _ => vec![formula.clone()],
    }
}
