//! Turns steps into closures. Each reads the board as it was before it, and then writes.

use gridwright_core::game::{
    Bounds, Does, Expr, FAR, FieldId, KindId, MAX_COST, MAX_ROUNDS, Op, Outcomes, Roll, Rounds,
    Selection, Step, Targeting, Template, Thing, Type, VarId, Weighted, Writes, fill,
};
use gridwright_core::semantics::{self, Cell, Runtime};

use super::arithmetic::{LARGEST, LONGEST, not};
use super::formulas::{Compiler, Role};
use super::profile::Meter;
use super::run::Run;
use super::term::{Code, Term};
use super::world::Source;
use crate::player::Flow;

/// A step. Its caller checks for a fault that a formula has noted.
pub type Act = Box<dyn Fn(&mut Run) -> Flow + Send + Sync>;

pub struct Metered {
    pub act: Act,
    pub meter: Meter,
}

pub fn act(work: impl Fn(&mut Run) -> Flow + Send + Sync + 'static) -> Act {
    Box::new(work)
}

/// A step that cannot refuse, and whose faults are all noted by its formulas.
fn plain(work: impl Fn(&mut Run) + Send + Sync + 'static) -> Act {
    act(move |run| {
        work(run);
        Ok(())
    })
}

/// `value`, but that it faults outside `bounds`.
fn bounded_code(value: Code, ty: Type, bounds: Bounds) -> Code {
    Code::new(move |run, cell| match value.at(run, cell) {
        value if bounds.hold(ty, value) => value,
        _ => run.fault(),
    })
}

/// Makes entities of one kind.
pub struct Maker {
    kind: KindId,
    fields: Vec<Code>,
}

impl Maker {
    /// Makes one on each of `cells`, in place of whatever is on its layer there.
    pub fn spawn(&self, run: &mut Run, cells: &[Cell]) {
        self.spawn_with(run, cells, |_| {})
    }

    /// The same, but `amend` may change the list of all their fields.
    pub fn spawn_with(&self, run: &mut Run, cells: &[Cell], amend: impl FnOnce(&mut [i64])) {
        run.with_numbers(|run, values| {
            for &cell in cells {
                self.fields.iter().for_each(|field| values.push(field.at(run, cell)));
            }
            amend(values);
            let layer = run.world.layer_of(self.kind);
            for (index, &cell) in cells.iter().enumerate() {
                if !run.tick(1) {
                    break;
                } else if let Some(old) = run.world.at(layer, cell) {
                    run.world.remove(old);
                }
                let own = &values[index * self.fields.len()..][..self.fields.len()];
                run.world.add(self.kind, 0, cell, own.iter().copied());
            }
        });
    }
}

impl<'a> Compiler<'a> {
    pub fn steps(&mut self, steps: &'a [Step]) -> Vec<Metered> {
        steps.iter().map(|step| self.step(step)).collect()
    }

    pub fn step(&mut self, step: &'a Step) -> Metered {
        Metered { act: self.act(step), meter: self.profile.meter(step.name, step.span) }
    }

    fn act(&mut self, step: &'a Step) -> Act {
        self.note_writes(step);
        match &step.does {
            Does::Move(motion) => self.motion(motion),
            Does::Stack(stacking) => self.stacking(stacking),
            Does::Target(targeting) => self.target(targeting),
            Does::Spawn { thing, at } => self.spawn(thing, at),
            Does::Remove(who) => {
                let who = self.selector(who);
                plain(move |run| {
                    run.with_list(|run, ids| {
                        who.select(run, ids);
                        ids.iter().for_each(|&id| run.world.remove(id));
                    })
                })
            }
            &Does::SetCounter { counter, ref to } => {
                let ty = self.stage.game.counters[counter].ty;
                let to = self.within(to, ty, self.stage.counters[counter]);
                plain(move |run| {
                    let value = to.at(run, 0);
                    run.world.set_counter(counter, value);
                })
            }
            Does::SetField { who, fields, to } => self.set_field(who, fields, to),
            Does::SetKind { thing, at, to } => self.set_kind(thing, at, to),
            &Does::Let { var, ref be } => self.let_step(var, be),
            &Does::SetLocal { var, ref at, ref to } => self.set_local(var, at, to),
            Does::Roll(roll) => self.roll(roll),
            Does::Pay(amount) => {
                let amount = self.code(amount);
                act(move |run| match amount.at(run, 0) {
                    cost if (0..=MAX_COST - i64::from(run.paid)).contains(&cost) => {
                        run.paid += cost as u32;
                        Ok(())
                    }
                    _ => Err(run.failure(None, String::new)),
                })
            }
            Does::Say(template) => self.say(template),
            Does::If { when, then, otherwise } => {
                let (when, branches) = (self.code(when), [self.steps(otherwise), self.steps(then)]);
                act(move |run| {
                    let branch = &branches[usize::from(when.holds(run, 0))];
                    run.flow().and_then(|()| run.run_steps(branch))
                })
            }
            Does::Repeat { rounds, steps } => self.repeat(rounds, steps),
            &Does::Each { ref who, me, ref order, ref steps } => {
                self.declare(me, Role::Entity(who.kinds.clone()));
                let reads_me = order.iter().any(|it| it.key.reads(me));
                let (who, order) = (self.selector(who), self.preferences(order));
                self.followers.push(me);
                let steps = self.steps(steps);
                self.followers.pop();
                act(move |run| semantics::each(run, &who, me, (&order, reads_me), &steps))
            }
            Does::Require(that) => {
                let that = self.code(that);
                act(move |run| if that.holds(run, 0) { Ok(()) } else { Err(run.refusal()) })
            }
            Does::Assert(that, _) => {
                let that = self.code(that);
                act(
                    move |run| {
                        if that.holds(run, 0) {
                            Ok(())
                        } else {
                            Err(run.failure(None, String::new))
                        }
                    },
                )
            }
            Does::Place(_) => unreachable!("the checker keeps `Place` in the setup"),
        }
    }

    fn note_writes(&mut self, step: &Step) {
        let game = &*self.stage.game;
        let written = match step.writes() {
            Writes::Entities(kinds) => kinds.concat(),
            Writes::New { thing, .. } => game.kinds_beside(thing.kind),
            Writes::Counter => vec![game.kinds.len()],
            Writes::Local(var) => vec![game.kinds.len() + 1 + var],
            Writes::Nothing | Writes::Nested(_) => return,
        };
        self.used.extend(written.into_iter().map(|it| it as Source));
    }

    fn repeat(&mut self, rounds: &'a Rounds, written: &'a [Step]) -> Act {
        match *rounds {
            Rounds::Times(_, Some(index)) => self.declare(index, Role::Single(MAX_ROUNDS.into())),
            Rounds::Along(dir) => self.declare(dir, Role::Single(1)),
            Rounds::Times(_, None) | Rounds::Once | Rounds::UntilSettled => {}
        }
        let steps = self.steps(written);
        let rounds = match *rounds {
            Rounds::Once => return act(move |run| run.run_steps(&steps)),
            Rounds::Times(ref times, index) => Rounds::Times(self.term(times), index),
            Rounds::Along(dir) => Rounds::Along(dir),
            Rounds::UntilSettled => Rounds::UntilSettled,
        };
        let (locals, followers) = (Step::changed_locals(written), self.followers.clone());
        act(move |run| semantics::repeat(run, &rounds, &steps[..], &locals, &followers))
    }

    /// A formula that faults outside `bounds`.
    fn within(&mut self, expr: &'a Expr, ty: Type, bounds: Bounds) -> Code {
        bounded_code(self.code(expr), ty, bounds)
    }

    fn field_value(&mut self, field: FieldId, expr: &'a Expr) -> Code {
        self.within(expr, self.stage.game.fields[field].ty, self.stage.fields[field])
    }

    pub fn maker(&mut self, thing: &'a Thing) -> Maker {
        let stage = self.stage;
        let fields =
            stage.game.kinds[thing.kind].fields.iter().map(|&field| match thing.given(field) {
                Some(value) => self.field_value(field, value),
                None => Code::constant(stage.fields[field].start),
            });
        Maker { kind: thing.kind, fields: fields.collect() }
    }

    fn spawn(&mut self, thing: &'a Thing, at: &'a Expr) -> Act {
        let (maker, mut cells) = (self.maker(thing), self.term(at));
        // To replace an entity with its like changes nothing, unless a variable follows it.
        if maker.fields.is_empty() && self.followers.is_empty() {
            cells = self.both(&cells, &not(&self.kind(thing.kind)));
        }
        let cells = self.searched(cells, at);
        act(move |run| {
            run.with_list(|run, list| run.list_cells(&cells, list).map(|()| maker.spawn(run, list)))
        })
    }

    fn set_kind(&mut self, thing: &'a Thing, at: &'a Expr, written: &'a Expr) -> Act {
        let (maker, kind) = (self.maker(thing), self.kind(thing.kind));
        let (at, to) = (self.term(at), self.term(written));
        let (set, unset) = (self.both(&at, &to), self.both(&at, &not(&to)));
        let (new, gone) = (self.both(&set, &not(&kind)), self.both(&kind, &unset));
        let (new, gone) = (self.searched(new, written), self.watched(gone));
        act(move |run| {
            run.with_list(|run, cells| {
                run.list_cells(&gone, cells)?;
                let (layer, first_new) = (run.world.layer_of(maker.kind), cells.len());
                run.list_cells(&new, cells)?;
                for &cell in &cells[..first_new] {
                    run.world.at(layer, cell).inspect(|&id| run.world.remove(id));
                }
                maker.spawn(run, &cells[first_new..]);
                Ok(())
            })
        })
    }

    fn set_field(&mut self, who: &'a Selection, fields: &[FieldId], to: &'a Expr) -> Act {
        // By kind: the field's place, and its value.
        let mut setters = vec![(0, Code::constant(0)); self.stage.game.kinds.len()];
        for (&kind, &field) in who.kinds.iter().zip(fields) {
            setters[kind] = (self.owner(field).1, self.field_value(field, to));
        }
        let who = self.selector(who);
        plain(move |run| {
            run.with_list(|run, ids| {
                who.select(run, ids);
                if let [id] = ids[..] {
                    let body = *run.world.body(id);
                    let (index, to) = &setters[usize::from(body.kind)];
                    let value = to.at(run, body.cell);
                    return run.world.set_field(id, *index, value);
                }
                run.with_numbers(|run, values| {
                    for &id in ids.iter() {
                        let body = *run.world.body(id);
                        let (_, to) = &setters[usize::from(body.kind)];
                        values.push(if run.tick(1) { to.at(run, body.cell) } else { 0 });
                    }
                    for (&id, &value) in ids.iter().zip(values.iter()) {
                        let (index, _) = setters[usize::from(run.world.body(id).kind)];
                        run.world.set_field(id, index, value);
                    }
                })
            })
        })
    }

    fn let_step(&mut self, var: VarId, be: &'a Expr) -> Act {
        let value = self.term(be);
        let bound = match be.ty {
            Type::Number if self.altered.contains(&var) => value.bound.max(FAR as u64),
            Type::Direction if self.altered.contains(&var) => LONGEST,
            Type::Flag => 1,
            _ => value.bound,
        };
        if !be.grid {
            self.declare(var, Role::Single(bound));
            return plain(move |run| {
                let value = value.code.at(run, 0);
                run.assign(var, value);
            });
        }
        self.declare(var, Role::Grid(bound));
        let value = self.searched(value, be);
        plain(move |run| {
            let mut overlay = run.blank(var);
            value.each_value(run, |cell, value| overlay.set(cell, value));
            run.assign_grid(var, overlay);
        })
    }

    fn set_local(&mut self, var: VarId, at: &'a Expr, to: &'a Expr) -> Act {
        let (written, value) = (to, self.term(to));
        let to = match written.ty {
            Type::Number => bounded_code(
                value.code.clone(),
                Type::Number,
                Bounds { min: -FAR, max: FAR, start: 0 },
            ),
            _ => value.code.clone(),
        };
        if matches!(self.roles[var], Role::Single(_)) {
            return plain(move |run| {
                let value = to.at(run, 0);
                run.assign(var, value);
            });
        }
        if at.op == Op::Const(1) {
            // The whole grid is new, and so is worked out only where it may not be 0.
            let (value, spare) = (Term { code: to, ..self.searched(value, written) }, self.slots);
            self.slots += 1;
            return plain(move |run| {
                let mut overlay = run.blank(spare);
                value.each_value(run, |cell, value| overlay.set(cell, value));
                run.cache.overlays[spare] = std::mem::take(&mut run.cache.overlays[var]);
                run.assign_grid(var, overlay);
            });
        }
        let at = self.finder(at);
        plain(move |run| {
            let mut changes = Vec::new();
            at.each_cell(run, |run, cell| changes.push((cell, to.at(run, cell))));
            changes.into_iter().for_each(|(cell, value)| run.cache.overlays[var].set(cell, value));
            run.cache.overlays[var].tidy();
            run.touch(var);
        })
    }

    fn roll(&mut self, &Roll { site, var, ref among }: &'a Roll) -> Act {
        let (among, role) = match among {
            Outcomes::Values(ty, all) => {
                let weighted = |Weighted { first, last, weight }: &'a Weighted| Weighted {
                    first: self.term(first),
                    last: last.as_ref().map(|it| self.term(it)),
                    weight: self.term(weight),
                };
                let all = Vec::from_iter(all.iter().map(weighted));
                let ends = all.iter().flat_map(|it| it.last.iter().chain([&it.first]));
                let bound = ends.map(|it| it.bound).max().unwrap_or(0);
                (Outcomes::Values(*ty, all), Role::Single(bound))
            }
            Outcomes::Cells { at, weight } => {
                (Outcomes::Cells { at: self.finder(at), weight: self.term(weight) }, Role::Grid(1))
            }
            Outcomes::Coins => (Outcomes::Coins, Role::Single(LARGEST)),
        };
        self.declare(var, role);
        let roll = Roll { site, var, among };
        act(move |run| semantics::roll(run, &roll))
    }

    fn say(&mut self, template: &'a Template) -> Act {
        let formulas = template.iter().flat_map(|(_, formula)| formula);
        let (terms, template): (Vec<_>, _) =
            (formulas.map(|it| self.term(it)).collect(), template.clone());
        plain(move |run| {
            if run.said.is_none() {
                return terms.iter().for_each(|term| term.check_everywhere(run));
            }
            let (stage, mut terms) = (run.stage, terms.iter());
            let Ok(line) = fill(stage, &template, |expr| {
                let (term, cells) =
                    (terms.next(), if expr.grid { stage.geometry.cells() } else { 1 });
                let values = (0..cells as Cell).filter_map(|cell| Some(term?.code.at(run, cell)));
                Ok::<_, std::convert::Infallible>(values.collect())
            });
            run.said.iter_mut().for_each(|lines| lines.push(line.clone()));
        })
    }

    fn target(&mut self, targeting: &'a Targeting) -> Act {
        let &Targeting { me, hits, aim, .. } = targeting;
        let by = self.selector(&targeting.by);
        self.declare(me, Role::Entity(targeting.by.kinds.clone()));
        let (pick, prefer) = (self.finder(&targeting.pick), self.preferences(&targeting.prefer));
        let amount = self.term(&targeting.amount);
        let cells = self.stage.geometry.cells() as u64;
        let most = amount.bound.saturating_mul(cells * self.stage.game.layers as u64).min(LARGEST);
        hits.inspect(|&var| self.declare(var, Role::Grid(most)));
        aim.inspect(|&var| self.declare(var, Role::Grid(cells)));
        let step = Targeting { by, me, pick, prefer, amount, hits, aim };
        act(move |run| semantics::target(run, &step))
    }
}
