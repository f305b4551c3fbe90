//! Each backend on its own.

use std::sync::Arc;

use gridwright_core::Board;
use gridwright_search::{self as search, Answer, Failure, Plan, Watch, finish};
use gridwright_solve::compiled::{Circuit, Compiled, System, Wide};
use gridwright_solve::reference::Reference;
use gridwright_solve::sparse::{Program, Sparse};
use gridwright_solve::{Model, Problem, aim_of};

/// One backend, without the scheduler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Backend {
    Reference,
    Sparse,
    Planes,
    Circuit,
    PortableCircuit,
}

impl Backend {
    /// `None` if it declines.
    pub fn model(self, problem: Problem, watch: &Watch) -> Option<Arc<dyn Model>> {
        let compiled = || Compiled::new(problem.clone(), watch).ok().map(Arc::new);
        let circuit = || {
            let compiled = compiled()?;
            Some(Circuit::new(compiled.clone(), &System::new(&compiled, watch).ok()?))
        };
        Some(match self {
            Self::Reference => Arc::new(Reference::new(problem)),
            _ if problem.flaw().is_some() => return None,
            Self::Sparse => {
                let program = Program::new(&problem.stage, &problem.moves);
                Arc::new(Sparse::new(problem, program.into(), watch).ok()?)
            }
            Self::Planes => Arc::new(Wide::new(compiled()?)),
            Self::Circuit => Arc::new(circuit()?),
            Self::PortableCircuit => Arc::new(circuit()?.portable()),
        })
    }

    pub fn on(self, board: &Board) -> Option<Arc<dyn Model>> {
        self.model(Problem::new(board).unwrap(), &Watch::unlimited())
    }

    /// `None` if it declines, or the game has no goal.
    pub fn solve(
        self,
        board: &Board,
        plan: &Plan,
        watch: &Watch,
    ) -> Option<Result<Answer, Failure>> {
        let reads_estimate = plan.estimate.is_some();
        let model = self.model(
            Problem { reads_estimate, ..Problem::new(board).unwrap() },
            &Watch::unlimited(),
        )?;
        Some(finish(search::solve(&*model, plan, watch, aim_of(&board.stage.game)?)))
    }
}
