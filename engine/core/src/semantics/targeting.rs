//! `Target`.

use super::event::{Happened, Narrowing};
use super::runtime::{Cell, Id, Outcome, Runtime};
use crate::game::Targeting;

pub fn target<E: Runtime>(
    engine: &mut E,
    step: &Targeting<E::Formula, E::Selection>,
) -> Outcome<E> {
    let mut aims = step.aim.map(|var| engine.blank(var));
    let mut amounts = Vec::new();
    engine.with_list(|engine, choosers| {
        engine.select_ids(&step.by, choosers)?;
        // Where two choosers share a cell, the aim of the later is kept.
        choosers.sort_unstable_by_key(|&id| engine.location(id));
        for &id in choosers.iter() {
            let Some((cell, amount)) = pick(engine, step, id)? else { continue };
            amounts.push((cell, i128::from(amount)));
            if let Some(aims) = &mut aims {
                let from = engine.location(id).cell as usize;
                let dir = engine.stage().geometry.offset(from, cell as usize);
                engine.cells(id).for_each(|own| aims.set(own, dir.pack()));
            }
        }
        Ok(())
    })?;
    let mut hits = step.hits.map(|var| engine.blank(var));
    amounts.sort_unstable();
    for shared in amounts.chunk_by(|a, b| a.0 == b.0) {
        let Ok(sum) = shared.iter().map(|it| it.1).sum::<i128>().try_into() else {
            let why = || "the sum of the amounts is too large".into();
            return Err(engine.failure(Some(&step.amount), why));
        };
        hits.iter_mut().for_each(|hits| hits.set(shared[0].0, sum));
    }
    for (var, mut values) in [step.hits.zip(hits), step.aim.zip(aims)].into_iter().flatten() {
        values.tidy();
        engine.assign_grid(var, values);
    }
    Ok(())
}

/// The cell that one chooser picks, and its amount there. Each preference keeps the best of the
/// cells that are still tied, and reading order decides among the last.
#[inline]
fn pick<E: Runtime>(
    engine: &mut E,
    step: &Targeting<E::Formula, E::Selection>,
    chooser: Id,
) -> Outcome<E, Option<(Cell, i64)>> {
    engine.follow(step.me, engine.handle(chooser));
    let (mut candidates, mut narrowed) = (Vec::new(), Vec::new());
    let pick = engine.with_list(|engine, tied| {
        engine.list_cells(&step.pick, tied)?;
        if engine.is_traced() {
            candidates.extend(tied.iter().map(|&cell| cell as usize));
        }
        for preference in &step.prefer {
            let (mut least, mut left) = (i64::MAX, 0);
            for index in 0..tied.len() {
                let rank = preference.rank(engine.value_at(&preference.key, tied[index])?);
                if rank <= least {
                    left = if rank < least { 0 } else { left };
                    tied[left] = tied[index];
                    (least, left) = (rank, left + 1);
                }
            }
            if engine.is_traced() && tied.len() > 1 {
                let key = E::span(&preference.key);
                narrowed.push(Narrowing { key, best: preference.rank(least), left });
            }
            tied.truncate(left);
        }
        Ok(tied.iter().min().copied())
    })?;
    let amount = pick.map(|cell| engine.value_at(&step.amount, cell)).transpose()?;
    engine.emit(|engine| {
        let layers = 0..engine.stage().game.layers as u8;
        let victim = layers.rev().find_map(|layer| engine.occupant(layer, pick?));
        let (who, victim) = (engine.entity(chooser), victim.map(|id| engine.entity(id)));
        Happened::Picked { who, candidates, narrowed, pick: pick.map(|it| it as usize), victim }
    });
    Ok(pick.zip(amount))
}
