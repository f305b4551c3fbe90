//! Lists of moves, in which a direction may be a letter: `LURD`, `3R`, `2(ll)`.

use gridwright_core::game::{Action, Dir, Game, Pick};
use gridwright_core::wording::grouped;
use gridwright_files::{Misfit, Runs};
use gridwright_search::Watch;

use crate::board::Board;
use crate::error::{Error, Result};
use crate::notation::chooses_pieces;
use crate::position::bad_move;
use crate::solve::Solution;

/// The most moves that run lengths can stand for.
const MAX_REPEATS: usize = 1_000_000;

/// The action that a letter stands for: the only one whose choice is just a direction.
fn steered(game: &Game) -> Option<&Action> {
    let mut all = game.actions.iter().filter(|action| action.is_steered());
    if let (Some(only), None) = (all.next(), all.next()) { Some(only) } else { None }
}

fn direction(letter: char) -> Option<&'static str> {
    Dir::NAMES.into_iter().find(|name| name.starts_with(letter.to_ascii_lowercase()))
}

/// The directions that `text` spells, if it is all letters and run lengths.
fn read_letters(text: &str) -> Result<Option<Vec<&'static str>>> {
    let mut runs = Runs::new(MAX_REPEATS.max(text.len()));
    let push = |c| if direction(c).is_some() { runs.push(c) } else { runs.push_mark(c) };
    match text.chars().filter(|c| !c.is_whitespace()).try_for_each(push) {
        Ok(()) if runs.is_finished() => Ok(runs.text.chars().map(direction).collect()),
        Ok(()) | Err(Misfit::Stray) => Ok(None),
        Err(Misfit::TooDeep) => Err(bad_move(Misfit::too_deep())),
        Err(Misfit::TooLong) => Err(bad_move(format!(
            "run lengths can stand for at most {} moves",
            grouped(MAX_REPEATS)
        ))),
    }
}

/// The moves in a list, each as it is spelt in full. Where letters apply, spaces divide moves too.
pub(crate) fn split_moves(game: &Game, text: &str) -> Result<Vec<String>> {
    let parts = text.split([';', '\n']).map(str::trim).filter(|part| !part.is_empty());
    let Some(steered) = steered(game) else { return Ok(parts.map(String::from).collect()) };
    let is_named = game.actions.len() > 1;
    let action = |word: &str| game.actions.iter().find(|action| is_named && action.name == word);
    let spell = |dir: &str| if is_named { format!("{} {dir}", steered.name) } else { dir.into() };
    // A bracket or a count may span the lines of a long solution.
    if text.split_whitespace().all(|word| action(word).is_none())
        && let Some(directions) = read_letters(text)?
    {
        return Ok(directions.into_iter().map(spell).collect());
    }
    let mut moves = Vec::new();
    for part in parts {
        let first = part.split_whitespace().next().and_then(action);
        if first.is_some_and(|action| !action.choices.is_empty()) {
            moves.push(part.into());
            continue;
        }
        for word in part.split([' ', ',']) {
            let is_direction = Dir::NAMES.iter().any(|name| name.eq_ignore_ascii_case(word));
            match (action(word), read_letters(word)?) {
                (None, Some(directions)) => moves.extend(directions.into_iter().map(spell)),
                (None, None) if is_direction => moves.push(spell(word)),
                _ => moves.push(word.into()),
            }
        }
    }
    Ok(moves)
}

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
        self.letters_within(solution, &Watch::unlimited())
    }

    pub(crate) fn letters_within(
        &self,
        solution: &Solution,
        watch: &Watch,
    ) -> Result<Option<String>> {
        let Some(way) = solution.answer.proven() else { return Ok(None) };
        let game = self.game();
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
