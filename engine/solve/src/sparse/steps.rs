//! Turns steps into closures. Each reads the board as it was before it, and then writes.

use std::ops::Range;

use gridwright_core::game::{
    Bounds, Does, Expr, FAR, FieldId, KindId, MAX_COST, Selection, Step, Targeting, Template,
    Thing, Type, VarId, fill,
};

use super::arithmetic::{LARGEST, LONGEST, not};
use super::formulas::{Compiler, Role};
use super::grid::Cell;
use super::run::Run;
use super::term::{Code, Source, Term};
use crate::player::{Flow, Interrupt};

/// It need not look whether its last formula has failed.
pub type Act = Box<dyn Fn(&mut Run) -> Flow + Send + Sync>;

pub fn act(work: impl Fn(&mut Run) -> Flow + Send + Sync + 'static) -> Act {
    Box::new(work)
}

/// A step that cannot refuse.
fn plain(work: impl Fn(&mut Run) + Send + Sync + 'static) -> Act {
    act(move |run| {
        work(run);
        Ok(())
    })
}

#[derive(Default)]
pub struct Steps(pub Vec<Act>);

impl Steps {
    #[inline]
    pub fn run(&self, run: &mut Run) -> Flow {
        self.run_part(run, 0..self.0.len())
    }

    #[inline]
    pub fn run_part(&self, run: &mut Run, part: Range<usize>) -> Flow {
        self.0[part].iter().try_for_each(|step| step(run).and_then(|()| run.flow()))
    }
}

/// Makes entities of one kind.
pub struct Maker {
    kind: KindId,
    fields: Vec<Code>,
}

impl Maker {
    /// Makes one on each of `cells`, in place of whatever is on its layer there.
    pub fn spawn(&self, run: &mut Run, cells: &[Cell]) {
        run.with_numbers(|run, values| {
            for &cell in cells {
                self.fields.iter().for_each(|field| values.push(field.at(run, cell)));
            }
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
    pub fn steps(&mut self, steps: &'a [Step]) -> Steps {
        Steps(steps.iter().map(|step| self.step(&step.does)).collect())
    }

    pub fn step(&mut self, does: &'a Does) -> Act {
        self.note_writes(does);
        match does {
            Does::Move(motion) => self.motion(motion),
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
            &Does::Let { var, ref be } => self.name(var, be),
            &Does::SetLocal { var, ref at, ref to } => self.set_local(var, at, to),
            Does::Pay(amount) => {
                let amount = self.code(amount);
                act(move |run| match amount.at(run, 0) {
                    cost if (0..=MAX_COST - i64::from(run.paid)).contains(&cost) => {
                        run.paid += cost as u32;
                        Ok(())
                    }
                    _ => run.halted(Interrupt::Fault),
                })
            }
            Does::Say(template) => self.say(template),
            Does::If { when, then, otherwise } => {
                let (when, branches) = (self.code(when), [self.steps(otherwise), self.steps(then)]);
                act(move |run| {
                    let branch = &branches[usize::from(when.holds(run, 0))];
                    run.flow().and_then(|()| branch.run(run))
                })
            }
            Does::Repeat { rounds, steps } => self.repeat(rounds, steps),
            Does::Each { who, me, order, steps } => self.each(who, *me, order, steps),
            Does::Require(condition) => {
                let condition = self.code(condition);
                act(
                    move |run| {
                        if condition.holds(run, 0) {
                            Ok(())
                        } else {
                            run.halted(Interrupt::Refused)
                        }
                    },
                )
            }
            Does::Place { .. } => unreachable!("the checker keeps `Place` in the setup"),
        }
    }

    /// Notes what a step can change, or be held up by, besides what its formulas read.
    fn note_writes(&mut self, does: &Does) {
        let kinds = &self.stage.game.kinds;
        let meeting = |own: Vec<KindId>, across: bool| {
            let meets = |&other: &KindId| {
                across || own.iter().any(|&it| kinds[it].layer == kinds[other].layer)
            };
            (0..kinds.len()).filter(meets).collect()
        };
        let used = match does {
            Does::Move(motion) => meeting(motion.kinds(), motion.across),
            Does::Spawn { thing, .. } | Does::SetKind { thing, .. } => {
                meeting(vec![thing.kind], false)
            }
            Does::Remove(who) | Does::SetField { who, .. } | Does::Each { who, .. } => {
                who.kinds.clone()
            }
            Does::Target(targeting) => targeting.by.kinds.clone(),
            Does::SetLocal { var, .. } => vec![kinds.len() + 1 + var],
            // A cost is as much the move's own as a counter is.
            Does::SetCounter { .. } | Does::Pay(_) => vec![kinds.len()],
            _ => Vec::new(),
        };
        self.used.extend(used.into_iter().map(|it| it as Source));
    }

    /// A formula that faults outside `bounds`.
    fn within(&mut self, expr: &'a Expr, ty: Type, bounds: Bounds) -> Code {
        let value = self.code(expr);
        Code::new(move |run, cell| match value.at(run, cell) {
            value if bounds.hold(ty, value) => value,
            _ => run.fault(),
        })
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
        plain(move |run| {
            run.with_list(|run, list| {
                cells.list_cells(run, list);
                maker.spawn(run, list);
            })
        })
    }

    fn set_kind(&mut self, thing: &'a Thing, at: &'a Expr, written: &'a Expr) -> Act {
        let (maker, kind) = (self.maker(thing), self.kind(thing.kind));
        let (at, to) = (self.term(at), self.term(written));
        let (set, unset) = (self.both(&at, &to), self.both(&at, &not(&to)));
        let (new, gone) = (self.both(&set, &not(&kind)), self.both(&kind, &unset));
        let (new, gone) = (self.searched(new, written), self.watched(gone));
        plain(move |run| {
            run.with_list(|run, cells| {
                gone.list_cells(run, cells);
                let (layer, first_new) = (run.world.layer_of(maker.kind), cells.len());
                new.list_cells(run, cells);
                for &cell in &cells[..first_new] {
                    run.world.at(layer, cell).inspect(|&id| run.world.remove(id));
                }
                maker.spawn(run, &cells[first_new..]);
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

    fn name(&mut self, var: VarId, be: &'a Expr) -> Act {
        let value = self.term(be);
        let size = match be.ty {
            Type::Number if self.altered.contains(&var) => value.size.max(FAR as u64),
            Type::Direction if self.altered.contains(&var) => LONGEST,
            Type::Flag => 1,
            _ => value.size,
        };
        if !be.grid {
            self.declare(var, Role::Single(size));
            return plain(move |run| {
                let value = value.code.at(run, 0);
                run.assign(var, value);
            });
        }
        self.declare(var, Role::Grid(size));
        let value = self.searched(value, be);
        plain(move |run| {
            let mut overlay = run.blank(var);
            value.each_value(run, |cell, value| overlay.set(cell, value));
            run.overlays[var] = overlay;
            run.touch(var);
        })
    }

    fn set_local(&mut self, var: VarId, at: &'a Expr, to: &'a Expr) -> Act {
        let to = match to.ty {
            Type::Number => self.within(to, to.ty, Bounds { min: -FAR, max: FAR, start: 0 }),
            _ => self.code(to),
        };
        if matches!(self.roles[var], Role::Single(_)) {
            return plain(move |run| {
                let value = to.at(run, 0);
                run.assign(var, value);
            });
        }
        let at = self.finder(at);
        plain(move |run| {
            let mut changes = Vec::new();
            at.each_cell(run, |run, cell| changes.push((cell, to.at(run, cell))));
            changes.into_iter().for_each(|(cell, value)| run.overlays[var].set(cell, value));
            run.overlays[var].tidy();
            run.touch(var);
        })
    }

    fn say(&mut self, template: &'a Template) -> Act {
        let formulas = template.iter().flat_map(|(_, formula)| formula);
        let (terms, template): (Vec<_>, _) =
            (formulas.map(|it| self.term(it)).collect(), template.clone());
        plain(move |run| {
            if run.said.is_none() {
                return terms.iter().for_each(|term| term.prove(run));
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
        let (pick, ranks) = (self.finder(&targeting.pick), self.ranks(&targeting.prefer));
        let amount = self.term(&targeting.amount);
        let cells = self.stage.geometry.cells() as u64;
        let most = amount.size.saturating_mul(cells * self.stage.game.layers as u64).min(LARGEST);
        hits.inspect(|&var| self.declare(var, Role::Grid(most)));
        aim.inspect(|&var| self.declare(var, Role::Grid(cells)));
        plain(move |run| {
            let (mut aims, mut amounts) = (aim.map(|var| run.blank(var)), Vec::new());
            run.with_list(|run, ids| {
                by.select(run, ids);
                // Where two stand on one cell, the aim of the later is kept.
                ids.sort_unstable_by_key(|&id| (run.world.body(id).cell, run.world.body(id).kind));
                for &id in ids.iter() {
                    run.assign(me, run.world.handle(id));
                    let Some(cell) = preferred(run, &pick, &ranks) else { continue };
                    amounts.push((cell, i128::from(amount.code.at(run, cell))));
                    if let Some(aims) = &mut aims {
                        let dir = run.world.grid.offset(run.world.body(id).cell, cell);
                        run.world.cells_of(id).for_each(|own| aims.set(own, dir.pack()));
                    }
                }
            });
            let mut sums = hits.map(|var| run.blank(var));
            amounts.sort_unstable();
            for shared in amounts.chunk_by(|a, b| a.0 == b.0) {
                let sum = run.or_fault(shared.iter().map(|it| it.1).sum::<i128>().try_into().ok());
                sums.iter_mut().for_each(|sums| sums.set(shared[0].0, sum));
            }
            for (var, mut overlay) in [hits.zip(sums), aim.zip(aims)].into_iter().flatten() {
                overlay.tidy();
                run.overlays[var] = overlay;
                run.touch(var);
            }
        })
    }
}

/// The first of the cells of `pick` that are left when each of `ranks` in turn keeps its least.
fn preferred(run: &mut Run, pick: &Term, ranks: &[Code]) -> Option<Cell> {
    run.with_list(|run, cells| {
        pick.list_cells(run, cells);
        for rank in ranks {
            let (mut least, mut kept) = (i64::MAX, 0);
            for index in 0..cells.len() {
                let own = rank.at(run, cells[index]);
                if own <= least {
                    kept = if own < least { 0 } else { kept };
                    cells[kept] = cells[index];
                    (least, kept) = (own, kept + 1);
                }
            }
            cells.truncate(kept);
        }
        cells.iter().min().copied()
    })
}
