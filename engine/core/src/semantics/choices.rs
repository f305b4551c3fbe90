//! The choices of an action.

use super::runtime::{Cell, Runtime};
use crate::game::{Choice, Dir, Domain, Over, Pick};

/// Gives a choice its value.
#[inline]
pub fn choose(engine: &mut impl Runtime, choice: &Choice, pick: &Pick) {
    match *pick {
        Pick::Dir(dir) => engine.assign(choice.var, dir.pack()),
        Pick::Number(number) => engine.assign(choice.var, number),
        Pick::Cell(cell) => engine.assign_cell(choice, cell as Cell),
        Pick::Walk(ref walk) => walk[..].clone_into(&mut engine.scratch().walk),
    }
}

/// Makes `choices` in every way, in canonical order, and calls `visit` with the move's number within
/// its action. `number` is that of the choices made so far. `visit` must leave the board as it was.
#[inline]
pub fn each_choice<E: Runtime, Error>(
    engine: &mut E,
    choices: &[Choice],
    domains: &[Domain],
    number: u32,
    visit: &mut dyn FnMut(&mut E, u32) -> Result<(), Error>,
) -> Result<(), Error> {
    let [choice, later @ ..] = choices else { return visit(engine, number) };
    let (domain, size) = (domains[0], domains[0].size() as u32);
    let mut take = |engine: &mut E, index: u32| {
        match domain {
            Domain::Directions => engine.assign(choice.var, Dir::FOUR[index as usize].pack()),
            _ => choose(engine, choice, &domain.pick(index)),
        }
        match later {
            [] => visit(engine, number * size + index),
            _ => each_choice(engine, later, &domains[1..], number * size + index, visit),
        }
    };
    match &choice.over {
        Over::Pieces(kinds) => engine.with_list(|engine, pieces| {
            engine.members(kinds, pieces);
            pieces.iter_mut().for_each(|piece| *piece = engine.location(*piece).cell);
            pieces.sort_unstable();
            pieces.iter().try_for_each(|&cell| take(engine, cell))
        }),
        Over::Walks(_) => engine.with_list(|engine, walks| {
            walks.extend(0..size.min(4));
            let mut done = 0;
            while let Some(&walk) = walks.get(done) {
                take(engine, walk)?;
                done += 1;
                // A walk that fails on the way fails with anything added to it.
                if engine.scratch().walked && 4 * u64::from(walk) + 4 < size.into() {
                    walks.extend(4 * walk + 4..4 * walk + 8);
                }
            }
            Ok(())
        }),
        _ => (0..size).try_for_each(|index| take(engine, index)),
    }
}
