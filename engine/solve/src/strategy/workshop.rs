//! Builds planes and a circuit for a search, each once the search has run about as long as that takes.

use std::sync::Arc;
use std::time::Duration;

use gridwright_search::clock::Instant;
use gridwright_search::{Trial, Watch};

use super::experience::Building;
use super::{Method, Strategy, build};
use crate::compiled::Compiled;
use crate::model::{Model, Problem};

#[derive(Clone)]
enum Stage<T> {
    /// With how long the search must have run, and how long building may take.
    Ordered {
        due: Duration,
        allowance: Duration,
    },
    Built(T),
    Impossible,
}

impl<T> Stage<T> {
    /// The price is a guess, so there is room for it to be wrong.
    fn ordered(price: Duration, due: Duration) -> Self {
        Self::Ordered { due, allowance: 4 * price + Duration::from_millis(3) }
    }
}

pub struct Workshop<'a> {
    strategy: &'a Strategy<'a>,
    problem: &'a Problem,
    /// What building took on the last board, if it paid off there. It is then due at once.
    last_price: Option<Duration>,
    /// Whether wide fields may be cut down, and whether they are.
    narrows: bool,
    pub is_narrowed: bool,
    compiled: Stage<Arc<Compiled>>,
    circuit: Option<Stage<Arc<dyn Model>>>,
    pub took: Duration,
}

impl<'a> Workshop<'a> {
    pub fn new(
        strategy: &'a Strategy<'a>,
        problem: &'a Problem,
        last_board: Option<Building>,
    ) -> Self {
        let last_price = last_board.and_then(|it| it.beaten.map(|_| it.took));
        let compiled = match (last_price, last_board) {
            (Some(price), _) => Stage::ordered(price, Duration::ZERO),
            (_, Some(wasted)) => Stage::ordered(Compiled::price(problem), wasted.took),
            _ => Stage::ordered(Compiled::price(problem), Compiled::price(problem) / 2),
        };
        Self {
            strategy,
            problem,
            last_price,
            narrows: true,
            is_narrowed: false,
            compiled,
            circuit: None,
            took: Duration::ZERO,
        }
    }

    /// Starts anew, with the fields as they are declared.
    pub fn widen(&mut self) {
        (self.narrows, self.circuit) = (false, None);
        self.compiled = Stage::ordered(self.took, self.took);
    }

    pub fn has_no_circuit(&self) -> bool {
        matches!(self.circuit, Some(Stage::Impossible))
    }

    /// `None` if it cannot be built, or not yet, after a search that has `spent` so long.
    pub fn build(&mut self, method: Method, spent: Duration) -> Option<Arc<dyn Model>> {
        let (problem, narrows, mut is_narrowed) = (self.problem, self.narrows, self.is_narrowed);
        self.compiled = self.advance(self.compiled.clone(), spent, "planes or circuit", |watch| {
            let narrowed = narrows.then(|| problem.narrowed()).flatten();
            is_narrowed = narrowed.is_some();
            Compiled::new(narrowed.unwrap_or_else(|| problem.clone()), watch).map(Arc::new)
        });
        self.is_narrowed = is_narrowed;
        let Stage::Built(compiled) = self.compiled.clone() else { return None };
        if method == Method::Planes {
            return build(method, compiled, self.strategy.watch).ok();
        }
        let circuit = self.circuit.take().unwrap_or_else(|| match self.last_price {
            Some(price) => Stage::ordered(price, Duration::ZERO),
            None => Stage::ordered(compiled.price_of_circuit(), compiled.price_of_circuit() / 4),
        });
        let circuit =
            self.advance(circuit, spent, "circuit", |watch| build(method, compiled, watch));
        if let Stage::Built(model) = self.circuit.insert(circuit) {
            Some(model.clone())
        } else {
            None
        }
    }

    /// Builds what is ordered, if it is due. After too little time it is ordered again.
    fn advance<T>(
        &mut self,
        stage: Stage<T>,
        spent: Duration,
        name: &str,
        make: impl FnOnce(&Watch) -> Result<T, String>,
    ) -> Stage<T> {
        let allowance = match stage {
            Stage::Ordered { due, allowance } if spent >= due => allowance.max(spent / 2),
            _ => return stage,
        };
        let (began, watch) = (Instant::now(), self.strategy.watch.on(Trial::new(allowance, None)));
        let made = make(&watch);
        self.took += began.elapsed();
        match made {
            Ok(made) => Stage::Built(made),
            Err(_) if watch.check().is_err() => Stage::Ordered { due: 8 * allowance, allowance },
            Err(why) => {
                self.strategy.note(|| format!("no {name}: {why}"));
                Stage::Impossible
            }
        }
    }
}
