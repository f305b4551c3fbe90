//! Lists of moves, in which a direction may be a letter: `LURD`, `3R`, `2(ll)`.

use gridwright_core::game::{Action, Dir, Game};
use gridwright_core::wording::grouped;
use gridwright_files::{Misfit, Runs};

use crate::error::{Result, bad_move};

/// The most moves that run lengths can stand for.
const MAX_REPEATS: usize = 1_000_000;

/// The action that a letter stands for: the only one whose choice is just a direction.
pub(crate) fn steered(game: &Game) -> Option<&Action> {
    let mut all = game.actions.iter().filter(|action| action.is_steered());
    if let (Some(only), None) = (all.next(), all.next()) { Some(only) } else { None }
}

pub(crate) fn direction(letter: char) -> Option<&'static str> {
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
        if first.is_some_and(|action| !action.choices.is_empty())
            || game.has_chance && part.contains('=')
        {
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
