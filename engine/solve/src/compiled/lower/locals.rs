//! What a move keeps beside the state: its cost, and the locals that `Set` changes.

use super::number::Number;
use super::values::{Range, Value};
use super::{Lowered, Lowering, Var};
use crate::compiled::logic::Lit;
use gridwright_core::game::{Does, Expr, FAR, MAX_COST, Step, Tiling, Type, VarId};

/// A local that a loop changes, with all that it can become.
pub(super) type Local = (VarId, Range);

impl Lowering<'_> {
    pub(super) fn pay(&mut self, amount: &Expr) -> Lowered {
        let cost = self.number(amount, self.live)?;
        self.fault_if(self.live, cost.sign());
        let cost = cost.within(0, cost.max.max(0)).map(|digit| self.b.and(digit, self.live));
        let total = self.b.add(&Number::unsigned(&self.paid), &cost);
        let too_dear = self.b.outside(&total, 0, MAX_COST);
        self.fault_if(self.live, too_dear);
        self.paid.iter_mut().zip(0..).for_each(|(own, digit)| *own = total.digit(digit));
        Ok(())
    }

    fn local(&self, var: VarId) -> &Value {
        let Var::Value(value) = &self.vars[var] else { unreachable!("a `Let` holds a value") };
        value
    }

    pub(super) fn set_local(&mut self, var: VarId, at: &Expr, to: &Expr) -> Lowered {
        let cells = self.narrow(self.live, at)?;
        let mut value = self.value(to, cells)?;
        if let Value::Number(number) = &mut value {
            let beyond = self.b.outside(number, -FAR, FAR);
            self.fault_if(cells, beyond);
            let [min, max] =
                [number.min, number.max].map(|end| end.clamp((-FAR).into(), FAR.into()));
            *number = number.within(min, max);
        }
        self.vars[var] = Var::Value(self.either_value(cells, value, self.local(var).clone())?);
        Ok(())
    }

    /// The locals that a loop over `steps` must carry.
    pub(super) fn changed_locals(&self, steps: &[Step]) -> Vec<Local> {
        let describe = |var: VarId| {
            let mut is_flag = false;
            let mut note = |step: &Step| {
                is_flag |= matches!(&step.does, Does::SetLocal { var: own, to, .. } if *own == var && to.ty == Type::Flag);
            };
            steps.iter().for_each(|step| step.visit(&mut note));
            let range = match Range::of(self.local(var)) {
                _ if is_flag => Range::Number(0, 1),
                Range::Number(min, max) => {
                    Range::Number(min.min((-FAR).into()), max.max(FAR.into()))
                }
                Range::Direction(mut dirs) => {
                    dirs.extend(Tiling::Square.neighbours(true));
                    dirs.sort_unstable();
                    dirs.dedup();
                    Range::Direction(dirs)
                }
            };
            (var, range)
        };
        Step::changed_locals(steps).into_iter().map(describe).collect()
    }

    pub(super) fn local_planes(&self, locals: &[Local]) -> Lowered<Vec<Lit>> {
        let planes = locals.iter().map(|(var, range)| range.planes(self.local(*var)));
        Ok(planes.collect::<Lowered<Vec<_>>>()?.concat())
    }
}
