//! Finds the entities that a step is about.

use std::borrow::Borrow;

use gridwright_core::game::{KindId, Op, Preference, Role, Selection, VarId};
use gridwright_core::semantics::{Cell, Id};

use super::formulas::Compiler;
use super::run::Run;
use super::term::{Code, Region, Term};
use super::world::{Body, Source};

pub struct Selector {
    pub written: Selection,
    plan: Plan,
}

impl Borrow<Selection> for Selector {
    fn borrow(&self) -> &Selection {
        &self.written
    }
}

enum Plan {
    /// The entity that a variable follows, if it has a cell in each of the two for its kind.
    Followed(VarId, Vec<Option<[Code; 2]>>),
    Kinds(Vec<(KindId, Filter)>),
}

/// Which entities of one kind are selected.
enum Filter {
    All,
    /// The entities on the cells of this term.
    On(Term),
    /// Those that are at an offset from any entity of a kind, as in `look(hero, d)`.
    Beside(KindId, Code),
    /// The entities that have a cell in each of these.
    Touching([Code; 2]),
}

/// Whether `flag` holds on any of an entity's cells. It is read on them all, as any may fault.
#[inline]
fn stands_in(run: &mut Run, id: Id, flag: &Code) -> bool {
    let (&Body { cell, shape, .. }, mut any) = (run.world.body(id), false);
    for index in 0..run.world.shapes[shape as usize].len() {
        any |= flag.holds(run, cell + run.world.shapes[shape as usize][index]);
    }
    any
}

impl Selector {
    /// The kind, if just all entities of one kind are selected.
    pub fn whole_kind(&self) -> Option<KindId> {
        let Plan::Kinds(kinds) = &self.plan else { return None };
        if let [(kind, Filter::All)] = kinds[..] { Some(kind) } else { None }
    }

    /// Adds the selected entities to `out`, in no order.
    #[inline]
    pub fn select(&self, run: &mut Run, out: &mut Vec<Id>) {
        let kinds = match &self.plan {
            Plan::Kinds(kinds) => kinds,
            Plan::Followed(var, by_kind) => {
                let id = run.world.followed(run.var(*var));
                return out.extend(id.filter(|&id| {
                    let codes = &by_kind[usize::from(run.world.body(id).kind)];
                    codes
                        .as_ref()
                        .is_some_and(|[at, own]| stands_in(run, id, at) & stands_in(run, id, own))
                }));
            }
        };
        for &(kind, ref filter) in kinds {
            match filter {
                Filter::All => run.world.members[kind].iter().for_each(|&id| out.push(id)),
                Filter::On(cells) => {
                    let layer = run.world.layer_of(kind);
                    cells.each_cell(run, |run, cell| out.extend(run.world.at(layer, cell)));
                }
                &Filter::Beside(other, ref offset) => {
                    let (layer, back) = (run.world.layer_of(kind), offset.dir(run, 0).reversed());
                    let world = &run.world;
                    let cells = world.members[other]
                        .iter()
                        .filter_map(|&id| world.grid.step(world.body(id).cell, back));
                    let is_own =
                        |&cell: &Cell| world.tags[world.spot(layer, cell)] == kind as u8 + 1;
                    out.extend(cells.filter(is_own).filter_map(|cell| world.at(layer, cell)));
                }
                Filter::Touching([at, own]) => {
                    for index in 0..run.world.members[kind].len() {
                        let id = run.world.members[kind][index];
                        if run.tick(1) && stands_in(run, id, at) & stands_in(run, id, own) {
                            out.push(id);
                        }
                    }
                }
            }
        }
    }
}

impl<'a> Compiler<'a> {
    pub fn selector(&mut self, who: &'a Selection) -> Selector {
        self.used.extend(who.kinds.iter().map(|&kind| kind as Source));
        let at = self.term(&who.at);
        if let Some(var) = who.only {
            let mut by_kind = vec![None; self.stage.game.kinds.len()];
            for &kind in &who.kinds {
                let own = who.condition(kind).map_or(Code::constant(1), |own| self.code(own));
                by_kind[kind] = Some([at.code.clone(), own]);
            }
            return Selector { written: who.clone(), plan: Plan::Followed(var, by_kind) };
        }
        // The `grids` are on every cell, so it is always quicker to start from the other kind.
        let leads = |kind: KindId| {
            who.kinds.iter().all(|&it| self.stage.game.kinds[it].role == Role::Grids)
                && !self.stage.game.kinds[kind].rigid
        };
        let beside = match (&at.region, who.at.op, who.at.args.first().map(|it| it.op)) {
            (_, Op::Kind(kind), _) if leads(kind) => Some((kind, Code::constant(0))),
            (Region::Behind(_, offset), Op::Look, Some(Op::Kind(kind))) if leads(kind) => {
                Some((kind, offset.clone()))
            }
            _ => None,
        };
        let mut filter = |kind: KindId| {
            let own = who.condition(kind).map_or(Term::flag(true), |own| self.term(own));
            let is_everywhere = at.known() == Some(1);
            if is_everywhere && own.known() == Some(1) {
                Filter::All
            } else if self.stage.game.kinds[kind].rigid || !(own.is_safe || is_everywhere) {
                Filter::Touching([at.code.clone(), own.code])
            } else if let Some((other, offset)) = beside.clone().filter(|_| own.known() == Some(1))
            {
                Filter::Beside(other, offset)
            } else {
                let condition = self.both(&at, &own);
                let cells = self.both(&self.kind(kind), &condition);
                Filter::On(self.watched(cells))
            }
        };
        let plan = Plan::Kinds(who.kinds.iter().map(|&kind| (kind, filter(kind))).collect());
        Selector { written: who.clone(), plan }
    }

    pub fn preferences(&mut self, written: &'a [Preference]) -> Vec<Preference<Term>> {
        written.iter().map(|it| Preference { most: it.most, key: self.term(&it.key) }).collect()
    }
}
