//! What an author is told of rules that are correct: which engine runs them, and what slows them down.

use gridwright_core::game::{Does, Game, Op, Step};
use gridwright_core::wording::plural;
use gridwright_search::Watch;
use gridwright_solve::Problem;
use gridwright_solve::compiled::Compiled;

use crate::error::Diagnostic;
use crate::loading::board::Board;
use crate::loading::rules::Rules;

impl Rules {
    /// Warnings of what makes searches slower than they need be.
    pub fn speed_warnings(&self) -> Vec<Diagnostic> {
        Vec::from_iter(cost_in_counter(self.game()))
    }

    /// Which engine will run the game and why, as the rest of a sentence about it. The compiler
    /// needs a `board` to be sure.
    pub fn describe_engine(&self, board: Option<&Board>) -> String {
        let compiled = match board.map(|it| Problem::new(&it.inner)) {
            Some(Ok(problem)) => {
                match (problem.flaw(), Compiled::new(problem, &Watch::unlimited())) {
                    (Some(why), _) => {
                        format!("the reference engine, as the compiler declines it: {why}")
                    }
                    (_, Ok(it)) => {
                        format!(
                            "the compiled engine, as {} on bit planes",
                            plural(it.size(), "operation")
                        )
                    }
                    (_, Err(why)) => {
                        format!("the compiled engine, but only entity by entity: {why}")
                    }
                }
            }
            Some(Err(why)) => format!("no engine: {why}"),
            None => "the compiled engine, on any board that the compiler accepts".into(),
        };
        match self.cache.has_native_solver() {
            true => format!(
                "is solved by the native engine, which implements these very rules, and otherwise runs on {compiled}"
            ),
            false => format!("runs on {compiled}; no native solver implements these rules"),
        }
    }
}

impl Board {
    /// A listing of the program that the rules compile to for this board, unless the compiler declines.
    pub fn compiled_listing(&self) -> Option<String> {
        let compiled = Compiled::new(Problem::new(&self.inner).ok()?, &Watch::unlimited());
        compiled.ok().map(|program| program.to_string())
    }
}

/// A counter that only adds up what is to be least multiplies the states for nothing.
fn cost_in_counter(game: &Game) -> Option<Diagnostic> {
    let score = game.goal.score.as_ref().filter(|it| !it.most && game.goal.win.is_some())?;
    let Op::Counter(own) = score.key.op else { return None };
    let (mut grows, mut is_reset) = (false, false);
    for steps in game.actions.iter().map(|action| &action.steps).chain([&game.turn]) {
        let mut note = |step: &Step| match &step.does {
            Does::SetCounter { counter, to } if *counter == own => match to.op {
                Op::Add if to.args.contains(&score.key) => grows = true,
                _ => is_reset = true,
            },
            _ => {}
        };
        steps.iter().for_each(|step| step.visit(&mut note));
    }
    let name = &game.counters[own].name;
    let message = format!(
        "`{name}` is part of the state, so each state is searched once for each of its values"
    );
    let help =
        "if it is only a cost, drop it and the score, and write `Pay(\"...\")` where it grows";
    (grows && !is_reset).then(|| game.source.diagnose(score.key.span, message).help(help).warning())
}
