//! `Repeat` and `Each`.

use gridwright_core::game::{MAX_ROUNDS, Preference, Rounds, Selection, Step, VarId};

use super::formulas::{Compiler, Role};
use super::run::Run;
use super::steps::{Act, act};
use super::world::Id;
use crate::player::{Flow, Interrupt};

/// Runs `round` until it says that nothing changed, and faults if it comes back to a state instead.
/// `aside` is all that the rounds depend on besides the state.
pub fn until_settled<T, Aside: PartialEq>(
    run: &mut Run,
    own: &mut T,
    mut round: impl FnMut(&mut Run, &mut T) -> Flow<bool>,
    aside: impl Fn(&Run, &T) -> Aside,
) -> Flow {
    // By Brent's method. A savepoint is open from the milestone on.
    let mut milestone = None;
    let mut rounds = || {
        for count in 1..=MAX_ROUNDS {
            run.tick(1);
            if !round(run, own)? {
                return Ok(());
            } else if milestone.is_some()
                && !run.world.has_changed()
                && milestone == Some(aside(run, own))
            {
                break;
            } else if count >= 16 && count.is_power_of_two() {
                if milestone.replace(aside(run, own)).is_some() {
                    run.world.commit();
                }
                run.world.savepoint();
            }
        }
        run.halted(Interrupt::Fault)
    };
    let outcome = rounds();
    if milestone.is_some() {
        run.world.commit();
    }
    outcome
}

/// The first cell of the entity that each of `followers` follows.
pub fn places(run: &Run, followers: &[VarId]) -> Vec<Option<u32>> {
    let place = |&var| Some(run.world.body(run.world.followed(run.var(var))?).cell);
    followers.iter().map(place).collect()
}

/// The value of each of `locals`, and those on its cells.
fn values(run: &Run, locals: &[VarId]) -> Vec<(i64, Vec<(u32, i64)>)> {
    let value = |&var: &VarId| {
        let overlay = &run.overlays[var];
        let mut values = Vec::from_iter(overlay.cells.iter().map(|&it| (it, overlay.get(it))));
        values.sort();
        (run.var(var), values)
    };
    locals.iter().map(value).collect()
}

impl<'a> Compiler<'a> {
    pub fn each(
        &mut self,
        who: &'a Selection,
        me: VarId,
        order: &'a [Preference],
        steps: &'a [Step],
    ) -> Act {
        self.declare(me, Role::Entity(who.kinds.clone()));
        let (who, order) = (self.selector(who), self.ranks(order));
        self.followers.push(me);
        let steps = self.steps(steps);
        self.followers.pop();
        act(move |run| {
            run.with_numbers(|run, handles| {
                run.with_list(|run, ids| {
                    who.select(run, ids);
                    let place =
                        |run: &Run, id: Id| (run.world.body(id).cell, run.world.body(id).kind);
                    ids.sort_unstable_by_key(|&id| place(run, id));
                    if !order.is_empty() {
                        let mut ranked = Vec::with_capacity(ids.len());
                        for &id in ids.iter() {
                            let cell = run.world.body(id).cell;
                            ranked.push((
                                Vec::from_iter(order.iter().map(|it| it.at(run, cell))),
                                id,
                            ));
                        }
                        ranked.sort_by(|a, b| a.0.cmp(&b.0));
                        *ids = ranked.into_iter().map(|(_, id)| id).collect();
                    }
                    handles.extend(ids.iter().map(|&id| run.world.handle(id)));
                });
                handles.iter().try_for_each(|&handle| {
                    run.tick(1);
                    run.flow()?;
                    if run.world.followed(handle).is_none() {
                        return Ok(());
                    }
                    run.assign(me, handle);
                    steps.run(run)
                })
            })
        })
    }

    pub fn repeat(&mut self, rounds: &'a Rounds, written: &'a [Step]) -> Act {
        match *rounds {
            Rounds::Times(_, Some(index)) => self.declare(index, Role::Single(MAX_ROUNDS.into())),
            Rounds::Along { dir, .. } => self.declare(dir, Role::Single(1)),
            _ => {}
        }
        let steps = self.steps(written);
        match *rounds {
            Rounds::Once => act(move |run| steps.run(run)),
            Rounds::Times(ref times, index) => {
                let times = self.code(times);
                act(move |run| match times.at(run, 0) {
                    count if count > MAX_ROUNDS.into() => run.halted(Interrupt::Fault),
                    count => (0..count).try_for_each(|done| {
                        index.inspect(|&var| run.assign(var, done));
                        run.tick(1);
                        run.flow().and_then(|()| steps.run(run))
                    }),
                })
            }
            Rounds::Along { dir, .. } => act(move |run| {
                for index in 0..run.walk.len() {
                    run.assign(dir, run.walk[index].pack());
                    steps.run(run)?;
                }
                run.walked = true;
                Ok(())
            }),
            Rounds::UntilSettled => {
                let (locals, followers) = (Step::changed_locals(written), self.followers.clone());
                act(move |run| {
                    let round = |run: &mut Run, _: &mut ()| {
                        let before = values(run, &locals);
                        run.world.savepoint();
                        let outcome = run.flow().and_then(|()| steps.run(run));
                        let has_changed = run.world.has_changed();
                        run.world.commit();
                        outcome.map(|()| has_changed || before != values(run, &locals))
                    };
                    until_settled(run, &mut (), round, |run, _| {
                        (values(run, &locals), places(run, &followers))
                    })
                })
            }
        }
    }
}
