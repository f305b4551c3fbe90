//! Finds the entities that a step is about.

use std::borrow::Borrow;

use gridwright_core::game::{KindId, Preference, Selection, VarId};
use gridwright_core::semantics::Id;

use super::formulas::Compiler;
use super::run::Run;
use super::term::{Code, Term};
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
    /// The entity that a variable follows, if it has a cell where this holds.
    Followed(VarId, Code),
    Kinds(Vec<(KindId, Filter)>),
}

/// Which entities of one kind are selected.
enum Filter {
    All,
    /// The entities on the cells of this term.
    On(Term),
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
            Plan::Followed(var, at) => {
                let id = run.world.followed(run.var(*var));
                return out.extend(id.filter(|&id| stands_in(run, id, at)));
            }
        };
        for &(kind, ref filter) in kinds {
            match filter {
                Filter::All => run.world.members[kind].iter().for_each(|&id| out.push(id)),
                Filter::On(cells) => {
                    let layer = run.world.layer_of(kind);
                    cells.each_cell(run, |run, cell| out.extend(run.world.at(layer, cell)));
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
            return Selector { written: who.clone(), plan: Plan::Followed(var, at.code) };
        }
        let mut filter = |kind: KindId| {
            let own = who.condition(kind).map_or(Term::flag(true), |own| self.term(own));
            let is_everywhere = at.known() == Some(1);
            if is_everywhere && own.known() == Some(1) {
                Filter::All
            } else if self.stage.game.kinds[kind].rigid || !(own.is_safe || is_everywhere) {
                Filter::Touching([at.code.clone(), own.code])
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
