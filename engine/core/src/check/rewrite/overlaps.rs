//! Which matches are applied, where two would change one cell or only the best is wanted.

use super::rule::Rule;
use super::{Checker, Matches, Parts};
use crate::game::{Does, Expr, Op, Reduce, Rounds, Type};

/// A match that would change a cell that another changes too, as seen from that other.
struct Rival {
    /// The index of its orientation.
    index: usize,
    offset: Expr,
    wins_ties: bool,
}

/// The rivals of a match in the orientation `own`. If `is_single`, that has no other match.
fn rivals(rule: &Rule, all: &[Matches], own: usize, is_single: bool) -> Vec<Rival> {
    let (changed, mut rivals) = (rule.changed(), Vec::<Rival>::new());
    let pairs = changed.iter().flat_map(|&a| changed.iter().map(move |&b| (a, b)));
    for (a, b) in pairs.filter(|&(a, b)| !rule.contradict(a, b)) {
        let (here, there) = (rule.cells[a].place, rule.cells[b].place);
        for (index, other) in all.iter().enumerate() {
            let (offset, wins_ties) = match index == own {
                true if is_single || a == b => continue,
                true => {
                    (other.orientation.offset((here.0 - there.0, here.1 - there.1)), here < there)
                }
                false => (
                    all[own].orientation.offset(here) - other.orientation.offset(there),
                    index < own,
                ),
            };
            if !rivals.iter().any(|it| (it.index, &it.offset) == (index, &offset)) {
                rivals.push(Rival { index, offset, wins_ties });
            }
        }
    }
    rivals
}

/// Where a match has that rival, and it goes first.
fn is_beaten(all: &[Matches], own: usize, Rival { index, offset, wins_ties }: &Rival) -> Expr {
    let other = &all[*index];
    let mut is_better = Expr::flag(*wins_ties, offset.span);
    for (own, theirs) in all[own].ranks.iter().zip(&other.ranks).rev() {
        let theirs = theirs.clone().look(offset.clone());
        is_better = theirs.clone().less(own.clone()) | is_better & theirs.equals(own.clone());
    }
    match is_better.op {
        Op::Const(0) => is_better,
        _ => other.cells.clone().look(offset.clone()) & is_better,
    }
}

impl Checker<'_> {
    /// Takes the matches in order, and drops each that overlaps one that was taken. In rounds, that
    /// is to take all that no rival goes before, and to drop their rivals.
    pub(super) fn settle_overlaps(
        &mut self,
        parts: &mut Parts,
        rule: &Rule,
        all: &mut [Matches],
        is_single: bool,
    ) -> Option<()> {
        let span = rule.span;
        let mut lists = Vec::new();
        for own in 0..all.len() {
            lists.push(rivals(rule, all, own, is_single));
            self.count_operations(lists[own].len() * (1 + all[own].ranks.len()), 0, span)?;
        }
        if lists.iter().all(Vec::is_empty) {
            return Some(());
        }
        let nowhere = Expr { grid: true, ..Expr::flag(false, span) };
        let taken = Vec::from_iter(all.iter().map(|_| self.local(parts, nowhere.clone())));
        let mut round = Parts::default();
        for (own, rivals) in lists.iter().enumerate() {
            let is_beaten = Expr::any_of(rivals.iter().map(|it| is_beaten(all, own, it)), span);
            round.set(&taken[own], all[own].cells.clone() & !is_beaten, Expr::flag(true, span));
        }
        for (Matches { cells, .. }, rivals) in all.iter().zip(&lists) {
            let near = rivals.iter().map(|it| taken[it.index].clone().look(it.offset.clone()));
            round.set(cells, cells.clone() & Expr::any_of(near, span), Expr::flag(false, span));
        }
        parts.push(Does::Repeat { rounds: Rounds::UntilSettled, steps: round.0 });
        all.iter_mut().zip(taken).for_each(|(matches, taken)| matches.cells = taken);
        Some(())
    }

    /// Narrows the matches by each key in turn, then by orientation, and then by reading order.
    pub(super) fn keep_best(&mut self, parts: &mut Parts, all: &mut [Matches]) {
        let span = all[0].cells.span;
        for (index, matches) in all.iter_mut().enumerate() {
            matches.ranks.extend([Expr::number(index as i64, span), Expr::place(span)]);
        }
        for key in 0..all[0].ranks.len() {
            let least = all.iter().map(|Matches { cells, ranks, .. }| {
                let worst = Expr::number(i64::MAX, span);
                ranks[key].clone().reduce(Reduce::Min, cells.clone(), Some(worst))
            });
            let least =
                self.local(parts, Expr::fold(Op::Least, Type::Number, least.collect(), span));
            for matches in all.iter_mut() {
                let is_least = matches.ranks[key].clone().equals(least.clone());
                matches.cells = self.local(parts, matches.cells.clone() & is_least);
            }
        }
    }
}
