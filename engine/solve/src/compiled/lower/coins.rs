//! `chance`, in the turn of a simulation.

use super::values::Value;
use super::{Lowered, Lowering};
use crate::compiled::logic::{Lit, ZERO};
use crate::compiled::program::{Coins, Op, scope};
use gridwright_core::game::{Does, Expr, Game, Outcomes, Rounds, Step};

/// The most odds that one `chance` can have, as each takes a plane.
const MAX_ODDS: i128 = 64;

/// Planes take every branch, and so cannot count how often a roll has run. They decline a game
/// unless each is a `chance` that runs at most once in a turn.
pub(super) fn check_rolls(game: &Game) -> Lowered {
    let (mut sites, mut is_plain) = (Vec::new(), game.is_simulation());
    let mut check = |step: &Step| match &step.does {
        Does::Roll(roll) => {
            is_plain &= roll.among == Outcomes::Coins && !sites.contains(&roll.site);
            sites.push(roll.site);
        }
        Does::Repeat { rounds: Rounds::Once, .. } => {}
        Does::Repeat { .. } | Does::Each { .. } => {
            step.visit(&mut |it| is_plain &= !matches!(it.does, Does::Roll(_)))
        }
        _ => {}
    };
    game.turn.iter().for_each(|step| step.visit(&mut check));
    if is_plain || !game.has_chance {
        return Ok(());
    }
    Err("bit planes roll only with `chance`, in a simulation and outside loops".into())
}

impl Lowering<'_> {
    pub(super) fn chance(&mut self, args: &[Expr], care: Lit) -> Lowered<Value> {
        let (throw, times) = (self.number(&args[0], care)?, self.number(&args[1], care)?);
        let total = self.number(&args[2], care)?.value().filter(|&it| it > 0);
        let Some((throw, total)) =
            throw.value().zip(total).filter(|_| times.max - times.min < MAX_ODDS)
        else {
            return Err(format!(
                "a `chance` has no fixed total, or over {MAX_ODDS} different odds"
            ));
        };
        let mut holds = ZERO;
        for own in times.min.max(1)..=times.max {
            let coins = Coins { throw: throw as u64, times: own as i64, total: total as i64 };
            let plane = self.b.leaf(Op::Coins(self.coins.len() as u32), scope::STATE, true);
            self.coins.push(coins);
            let cells = self.b.is(&times, own);
            let heads = self.b.and(cells, plane);
            holds = self.b.or(holds, heads);
        }
        Ok(Value::flag(holds))
    }
}
