//! What the solvers advise in a game in progress.

use std::time::Duration;

use super::{Play, Refusal};
use crate::error::Result;
use crate::loading::board::Board;
use crate::options::Options;
use crate::solving::solve::{Outcome, Solution};

/// A player would rather have some hint now than the best one later.
const PROOF_TIME: Duration = Duration::from_secs(3);

impl Board {
    /// The best solution, if that is proven in three seconds. Otherwise it is the best that was found
    /// by then or, for a puzzle, [any](Options::any) solution that is found within the limits.
    pub fn quick_hint(&self, options: &Options) -> Result<Solution> {
        let proof_time = options.timeout.map_or(PROOF_TIME, |it| it.min(PROOF_TIME));
        let best = self.solve(&options.clone().timeout(proof_time))?;
        match best.best_found() {
            Some(found) => Ok(found.clone()),
            None if best.limit().is_some() && self.info().is_puzzle() => {
                self.solve(&options.clone().any(true))
            }
            None => Ok(best),
        }
    }
}

impl Play {
    /// The best way on: the solution of the [remainder](Self::remainder).
    pub fn hint(&self, options: &Options) -> Result<Solution> {
        self.remainder().solve(options)
    }

    /// Plays the best move of a [hint](Self::hint), as an engine does for one of two players. The
    /// [story](Self::story) then says who played what, and whether that was only a guess.
    pub fn play_best(&mut self, hint: &Solution) -> Result<(), Refusal> {
        let best = hint.best_found().unwrap_or(hint);
        let text = best
            .best_move()
            .ok_or_else(|| Refusal::new(format!("No move is found: {}.", hint.verdict())))?;
        let mover = self.board().info().players.zip(self.position().mover());
        let name = mover.map_or("The engine", |(names, mover)| names[mover]);
        let doubt =
            if best.outcome() == Outcome::Found { ": its best guess, not proven" } else { "" };
        let line = format!("{name} plays `{text}`{doubt}.");
        self.enter(text).map(|()| self.story.insert(0, line))
    }
}
