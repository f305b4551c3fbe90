//! Finds the entities that a step is about.

use gridwright_core::game::{KindId, Preference, Selection, VarId};

use super::formulas::Compiler;
use super::grid::Cell;
use super::run::Run;
use super::term::{Code, Term};
use super::world::Id;

pub enum Selector {
    /// The entity that a variable follows, if it has a cell where this holds.
    Followed(VarId, Code),
    Kinds(Vec<(KindId, Filter)>),
}

/// Which entities of one kind are selected.
pub enum Filter {
    All,
    /// Those on the cells of this term.
    On(Term),
    /// Those that have a cell in each of these.
    Touching([Code; 2]),
}

/// Whether `flag` holds on any of an entity's cells, were `first` its first. It is tried on all.
#[inline]
pub fn touches(run: &mut Run, id: Id, first: Cell, flag: &Code) -> bool {
    let shape = run.world.body(id).shape as usize;
    (0..run.world.shapes[shape].len())
        .fold(false, |any, index| any | flag.holds(run, first + run.world.shapes[shape][index]))
}

impl Selector {
    /// The kind, if it selects all of one.
    pub fn whole_kind(&self) -> Option<KindId> {
        let Self::Kinds(kinds) = self else { return None };
        if let [(kind, Filter::All)] = kinds[..] { Some(kind) } else { None }
    }

    /// Adds them in no order.
    #[inline]
    pub fn select(&self, run: &mut Run, out: &mut Vec<Id>) {
        let stands_in = |run: &mut Run, id, flag| touches(run, id, run.world.body(id).cell, flag);
        let kinds = match self {
            Self::Kinds(kinds) => kinds,
            Self::Followed(var, at) => {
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
        let at = self.term(&who.at);
        if let Some(var) = who.only {
            return Selector::Followed(var, at.code);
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
        Selector::Kinds(who.kinds.iter().map(|&kind| (kind, filter(kind))).collect())
    }

    /// Keys that sort the preferred first.
    pub fn ranks(&mut self, preferences: &'a [Preference]) -> Vec<Code> {
        let mut rank = |preference: &'a Preference| match self.code(&preference.key) {
            key if preference.most => Code::new(move |run, cell| !key.at(run, cell)),
            key => key,
        };
        preferences.iter().map(&mut rank).collect()
    }
}
