//! Spells a solution in letters, such as `ulLdR`.

use gridwright_core::game::{Action, Pick};

use crate::error::{Error, Result};
use crate::loading::board::Board;
use crate::options::Options;
use crate::solving::solve::Solution;
use crate::text::letters::{direction, steered};
use crate::text::notation::chooses_pieces;

impl Board {
    /// The moves of one of this board's solutions as compact text, unless it has none. A direction is
    /// its first letter, which is a capital where the action's `capital` holds. Other moves are spelt
    /// out, with `; ` between.
    ///
    /// ```
    /// let board = gridwright::Rules::shipped("sokoban")?.board("@ $ .")?;
    /// let solution = board.solve(&gridwright::Options::new())?;
    /// assert_eq!(board.letters(&solution)?.unwrap(), "rRR");
    /// # Ok::<(), gridwright::Error>(())
    /// ```
    pub fn letters(&self, solution: &Solution) -> Result<Option<String>> {
        self.letters_within(solution, &Options::new())
    }

    /// Like [`letters`](Self::letters), within the limits of `options`.
    pub fn letters_within(&self, solution: &Solution, options: &Options) -> Result<Option<String>> {
        let Some(way) = solution.answer.accepted() else { return Ok(None) };
        let (game, watch) = (self.game(), &options.watch());
        // An action's name comes before letters that would spell it.
        let is_letters = |it: &Action| it.name.chars().all(|c| direction(c).is_some());
        let is_clear = game.actions.len() == 1 || !game.actions.iter().any(is_letters);
        // Only capitals and the names of pieces depend on the state.
        let is_replayed =
            chooses_pieces(game) || game.actions.iter().any(|it| it.capital.is_some());
        let mut position = self.set_up(&way.setup, watch, None)?;
        let mut text = String::new();
        let mut after_letter = false;
        for spelt in solution.moves() {
            watch.check().map_err(|limit| Error::stopped("the spelling of a solution", limit))?;
            let chosen = position.read_move(spelt)?;
            let action = &game.actions[chosen.action];
            let letter = match &chosen.picks[..] {
                [Pick::Dir(dir)] if is_clear && steered(game).is_some() => {
                    dir.to_string().chars().next()
                }
                _ => None,
            };
            let capital = action.capital.as_ref().map_or(Ok(0), |flag| {
                let mut machine = position.machine(watch);
                machine.choose(&chosen);
                machine.value(flag)
            });
            let is_capital =
                capital.map_err(|halt| position.explain(halt, watch, "a letter"))? == 1;
            if !(text.is_empty() || after_letter && letter.is_some()) {
                text += "; ";
            }
            match letter {
                Some(letter) => {
                    text.push(if is_capital { letter.to_ascii_uppercase() } else { letter })
                }
                None => text += spelt,
            }
            after_letter = letter.is_some();
            if is_replayed {
                position.play(&chosen, watch, None)?;
            }
        }
        Ok(Some(text))
    }
}
