//! `Repeat` and `Each`.

use super::event::Happened;
use super::runtime::{Outcome, Runtime};
use crate::game::{MAX_ROUNDS, Preference, Rounds, VarId};

/// Runs `steps` for each selected entity that is still there when its turn comes.
pub fn each<E: Runtime>(
    engine: &mut E,
    who: &E::Selection,
    me: VarId,
    (order, order_reads_me): (&[Preference<E::Formula>], bool),
    steps: &E::Steps,
) -> Outcome<E> {
    engine.with_numbers(|engine, queue| {
        engine.with_list(|engine, ids| {
            engine.select_ids(who, ids)?;
            ids.sort_unstable_by_key(|&id| engine.location(id));
            if !order.is_empty() {
                let mut ranked = Vec::with_capacity(ids.len());
                for &id in ids.iter() {
                    let cell = engine.location(id).cell;
                    if order_reads_me {
                        engine.follow(me, engine.handle(id));
                    }
                    let rank = order.iter().map(|it| Ok(it.rank(engine.value_at(&it.key, cell)?)));
                    ranked.push((rank.collect::<Outcome<E, Vec<_>>>()?, id));
                }
                ranked.sort_by(|a, b| a.0.cmp(&b.0));
                *ids = ranked.into_iter().map(|(_, id)| id).collect();
            }
            queue.extend(ids.iter().map(|&id| engine.handle(id)));
            Ok(())
        })?;
        queue.iter().try_for_each(|&handle| {
            engine.count_work(1)?;
            let Some(id) = engine.follow(me, handle) else { return Ok(()) };
            engine.emit(|engine| Happened::TurnOf(engine.entity(id)));
            engine.run_steps(steps)
        })
    })
}

/// `locals` are the variables that `steps` change, and `followers` those that follow an entity.
#[inline]
pub fn repeat<E: Runtime>(
    engine: &mut E,
    rounds: &Rounds<E::Formula>,
    steps: &E::Steps,
    locals: &[VarId],
    followers: &[VarId],
) -> Outcome<E> {
    let run_round = |engine: &mut E, round: u32| {
        engine.emit(|_| Happened::Round(round));
        engine.count_work(1)?;
        engine.run_steps(steps)
    };
    match *rounds {
        Rounds::Once => engine.run_steps(steps),
        Rounds::Times(ref times, index) => match engine.value_at(times, 0)? {
            count if count > MAX_ROUNDS.into() => {
                let why = || format!("{count} rounds are over the limit of {MAX_ROUNDS}");
                Err(engine.failure(Some(times), why))
            }
            count => (0..count).try_for_each(|done| {
                index.inspect(|&var| engine.assign(var, done));
                run_round(engine, done as u32 + 1)
            }),
        },
        Rounds::Along(dir) => {
            for index in 0..engine.scratch().walk.len() {
                let step = engine.scratch().walk[index];
                engine.assign(dir, step.pack());
                run_round(engine, index as u32 + 1)?;
            }
            engine.scratch().walked = true;
            Ok(())
        }
        Rounds::UntilSettled => {
            let values = |engine: &E| Vec::from_iter(locals.iter().map(|&var| engine.local(var)));
            let round = |engine: &mut E, _: &mut (), round: u32| {
                let (state, before) = (engine.checkpoint(), values(engine));
                let outcome = run_round(engine, round);
                let has_changed = engine.has_changed(&state) || before != values(engine);
                engine.release(state);
                outcome.map(|()| has_changed)
            };
            until_settled(engine, &mut (), followers, round, |engine, _| values(engine))
        }
    }
}

/// Runs `round` until it reports no change, and faults if it cycles. A cycle must repeat the state,
/// the cells of the followed entities, and `rest`, which is all else that the rounds depend on.
pub(super) fn until_settled<E: Runtime, Data, Rest: PartialEq>(
    engine: &mut E,
    data: &mut Data,
    followers: &[VarId],
    mut round: impl FnMut(&mut E, &mut Data, u32) -> Outcome<E, bool>,
    rest: impl Fn(&E, &Data) -> Rest,
) -> Outcome<E> {
    let context = |engine: &E, data: &Data| {
        (Vec::from_iter(followers.iter().map(|&var| engine.followed(var))), rest(engine, data))
    };
    // Brent's method: each round is compared with the last whose number was a power of two.
    let mut milestone = None;
    let mut rounds = || {
        for count in 1..=MAX_ROUNDS {
            let throws = engine.scratch().dice.throws();
            if !round(engine, data, count)? {
                return Ok(());
            } else if engine.scratch().dice.throws() != throws {
                // After a roll, the same state can have another end.
                milestone.take().into_iter().for_each(|(state, _)| engine.release(state));
            } else if let Some((state, earlier)) = &milestone
                && !engine.has_changed(state)
                && *earlier == context(engine, data)
            {
                let why = || "this never settles: the same states come round again".into();
                return Err(engine.failure(None, why));
            } else if count >= 16 && count.is_power_of_two() {
                milestone.take().into_iter().for_each(|(state, _)| engine.release(state));
                milestone = Some((engine.checkpoint(), context(engine, data)));
            }
        }
        Err(engine.failure(None, || format!("this has not settled after {MAX_ROUNDS} rounds")))
    };
    let outcome = rounds();
    milestone.into_iter().for_each(|(state, _)| engine.release(state));
    outcome
}
