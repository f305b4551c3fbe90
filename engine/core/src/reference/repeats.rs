//! `Repeat` and `Each`.

use super::{Binding, Happened, Machine, Ran, fault};
use crate::game::{Entity, MAX_ROUNDS, Preference, Rounds, Selection, Step, VarId, World};

impl<'a> Machine<'a> {
    pub(super) fn each(
        &mut self,
        who: &Selection,
        me: VarId,
        order: &[Preference],
        steps: &'a [Step],
    ) -> Ran {
        let mut queue = Vec::new();
        for entity in self.select(who)? {
            queue.push((self.ranks(order, entity.cells[0])?, entity));
        }
        queue.sort_by(|(a, _), (b, _)| a.cmp(b));
        for (_, entity) in queue {
            if let Some(entity) = self.world.find(self.game, &entity) {
                self.follow(me, &entity);
                self.emit(|_| Happened::TurnOf(entity));
                self.run_all(steps)?;
            }
        }
        Ok(())
    }

    pub(super) fn repeat(&mut self, rounds: &Rounds, steps: &'a [Step]) -> Ran {
        let run_round = |this: &mut Self, round: u32| {
            this.emit(|_| Happened::Round(round));
            this.tick().and_then(|()| this.run_all(steps))
        };
        match *rounds {
            Rounds::UntilSettled => {
                let locals = Step::changed_locals(steps);
                self.until_settled(&[], &locals, |this, round| {
                    let (world, values) = (this.world.clone(), this.bindings(&locals));
                    run_round(this, round)?;
                    Ok(!world.same_state(this.game, &this.world)
                        || values != this.bindings(&locals))
                })
            }
            Rounds::Once => self.run_all(steps),
            Rounds::Times(ref times, index) => match self.eval(times, 0)? {
                count if count > MAX_ROUNDS.into() => {
                    fault(times.span, format!("{count} rounds are over the limit of {MAX_ROUNDS}"))
                }
                count => (0..count).try_for_each(|done| {
                    index.inspect(|&var| self.assign(var, done));
                    run_round(self, done as u32 + 1)
                }),
            },
            Rounds::Along { walk, dir } => {
                let Binding::Walk(walk) = self.vars[walk].clone() else { return Ok(()) };
                for (step, round) in walk.iter().zip(1..) {
                    self.vars[dir] = Binding::Single(step.pack());
                    run_round(self, round)?;
                }
                self.walked = true;
                Ok(())
            }
        }
    }

    fn bindings(&self, vars: &[VarId]) -> Vec<Binding> {
        vars.iter().map(|&var| self.vars[var].clone()).collect()
    }

    /// Runs `round` until it says that nothing changed. A cycle is found by Brent's method; the
    /// places of followed entities and of those in `also`, and `locals`, count as part of the state.
    pub(super) fn until_settled(
        &mut self,
        also: &[Entity],
        locals: &[VarId],
        mut round: impl FnMut(&mut Self, u32) -> Ran<bool>,
    ) -> Ran {
        let mut milestone: Option<(World, Vec<Binding>)> = None;
        for count in 1..=MAX_ROUNDS {
            if !round(self, count)? {
                return Ok(());
            }
            if let Some((world, values)) = &milestone
                && *values == self.bindings(locals)
                && self.has_returned_to(world, also)
            {
                let message = "this never settles: the same states come round again";
                return fault(self.step.span, message);
            }
            if count.is_power_of_two() && count >= 16 {
                milestone = Some((self.world.clone(), self.bindings(locals)));
            }
        }
        fault(self.step.span, format!("this has not settled after {MAX_ROUNDS} rounds"))
    }

    fn has_returned_to(&self, earlier: &World, also: &[Entity]) -> bool {
        let places = |world: &World| {
            let followed = self.vars.iter().filter_map(|value| match *value {
                Binding::Entity { layer, id, .. } => Some((layer, id)),
                _ => None,
            });
            let place = |it: &Entity| world.first_cell(self.game.kinds[it.kind].layer, it.id);
            let mut also: Vec<_> = also.iter().map(place).collect();
            also.sort_unstable();
            (followed.map(|(layer, id)| world.first_cell(layer, id)).collect::<Vec<_>>(), also)
        };
        earlier.same_state(self.game, &self.world) && places(earlier) == places(&self.world)
    }
}
