//! `Roll`.

use super::dice::{MAX_OUTCOMES, TOO_MANY_OUTCOMES};
use super::event::Happened;
use super::runtime::{Cell, Outcome, Runtime};
use crate::game::{FAR, Outcomes, Roll, Weighted};

/// The fault of a move that is refused too late. Otherwise a player could see a roll, and take it back.
pub const REFUSED_AFTER_ROLL: &str =
    "this refuses the move after a roll; say what is legal before anything is rolled";

pub fn roll<E: Runtime>(engine: &mut E, roll: &Roll<E::Formula>) -> Outcome<E> {
    let throw = engine.scratch().dice.throw(roll.site);
    if let Outcomes::Coins = roll.among {
        engine.assign(roll.var, throw as i64);
        return Ok(());
    }
    let value = engine.with_numbers(|engine, values| {
        engine.with_numbers(|engine, weights| {
            list(engine, &roll.among, values, weights)?;
            if values.is_empty() {
                return Ok(None);
            }
            let index = forced(engine, roll, values);
            let index = index.or_else(|| engine.scratch().dice.pick(throw, weights));
            let index = index.ok_or_else(|| engine.failure(None, || TOO_MANY_OUTCOMES.into()))?;
            tell(engine, roll, values[index], [weights[index], weights.iter().sum()]);
            Ok(Some(values[index]))
        })
    })?;
    match (&roll.among, value) {
        (Outcomes::Cells { .. }, cell) => {
            let mut grid = engine.blank(roll.var);
            cell.inspect(|&cell| grid.set(cell as Cell, 1));
            engine.assign_grid(roll.var, grid);
        }
        (_, Some(value)) => engine.assign(roll.var, value),
        (_, None) => return Err(engine.failure(None, || "no value has a weight above 0".into())),
    }
    Ok(())
}

/// Lists the outcomes that weigh anything, in canonical order.
fn list<E: Runtime>(
    engine: &mut E,
    among: &Outcomes<E::Formula>,
    values: &mut Vec<i64>,
    weights: &mut Vec<i64>,
) -> Outcome<E> {
    let weigh = |engine: &mut E, formula, cell| match engine.value_at(formula, cell)? {
        weight @ 0..=FAR => Ok(weight),
        weight => Err(engine.failure(Some(formula), || format!("a weight cannot be {weight}"))),
    };
    match among {
        Outcomes::Values(_, all) => {
            for Weighted { first, last, weight } in all {
                let weight @ 1.. = weigh(engine, weight, 0)? else { continue };
                let first = engine.value_at(first, 0)?;
                let last = last.as_ref().map_or(Ok(first), |it| engine.value_at(it, 0))?;
                values.extend((first..=last).take(MAX_OUTCOMES + 1));
                weights.resize(values.len(), weight);
                if values.len() > MAX_OUTCOMES {
                    let why = || format!("a roll is among at most {MAX_OUTCOMES} values");
                    return Err(engine.failure(None, why));
                }
            }
        }
        Outcomes::Cells { at, weight } => engine.with_list(|engine, cells| {
            engine.list_cells(at, cells)?;
            cells.sort_unstable();
            cells.iter().try_for_each(|&cell| {
                if let weight @ 1.. = weigh(engine, weight, cell)? {
                    values.push(cell.into());
                    weights.push(weight);
                }
                Ok(())
            })
        })?,
        Outcomes::Coins => {}
    }
    engine.count_work(values.len())
}

/// The index of the value that the next forced outcome of this name spells, if one does.
fn forced<E: Runtime>(engine: &mut E, roll: &Roll<E::Formula>, values: &[i64]) -> Option<usize> {
    if engine.scratch().dice.forced.is_empty() {
        return None;
    }
    let mut forced = std::mem::take(&mut engine.scratch().dice.forced);
    let stage = engine.stage();
    let place = forced.iter().position(|(name, _)| *name == stage.game.vars[roll.var]);
    let index = place.and_then(|place| {
        let index = values.iter().position(|&it| roll.among.spell(stage, it) == forced[place].1);
        index.inspect(|_| drop(forced.remove(place)))
    });
    engine.scratch().dice.forced = forced;
    index
}

fn tell<E: Runtime>(engine: &mut E, roll: &Roll<E::Formula>, value: i64, odds: [i64; 2]) {
    if engine.scratch().dice.rolled.is_some() {
        let stage = engine.stage();
        let rolled = (stage.game.vars[roll.var].clone(), roll.among.spell(stage, value));
        engine.emit(|_| Happened::Rolled(rolled.clone(), odds));
        engine.scratch().dice.rolled.get_or_insert_default().push(rolled);
    }
}
