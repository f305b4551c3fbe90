//! Does a job that enumerates states, on whichever backend turns out fastest.
//!
//! The sparse backend costs nothing to make, so it begins. A circuit and planes are built once the
//! job has run long enough, and start the same job afresh: to find the first states again is
//! quicker than to translate their keys.

use std::cell::OnceCell;
use std::sync::Arc;
use std::time::Duration;

use gridwright_core::wording::printable;
use gridwright_search::schedule::{Outcome, Record, Role, Scheduler};
use gridwright_search::{Failure, Limit, Partial, Space, Watch};

use crate::cache::{Cache, LastCircuit, lock};
use crate::compiled::{Circuit, Compiled, System, Wide};
use crate::model::{Engine, Model, Problem};
use crate::reference::Reference;
use crate::sparse::{self, Program, Sparse};

/// Work that enumerates states. It may be begun on several backends.
pub trait Job<T>: AsyncFn(&dyn Space, &Watch) -> Result<T, Failure> {}

impl<T, F: AsyncFn(&dyn Space, &Watch) -> Result<T, Failure>> Job<T> for F {}

/// What came of a job, and what did it.
pub struct Searched<T> {
    pub result: Result<T, Failure>,
    pub engine: Engine,
    /// It reads the keys of the result. There is none if a limit kept it from being made.
    pub model: Option<Arc<dyn Model>>,
}

impl<T: Partial> Searched<T> {
    pub(crate) fn stopped(limit: Limit, engine: Engine) -> Self {
        Self { result: Ok(T::stopped(limit)), engine, model: None }
    }

    fn outcome(self) -> Outcome<Self> {
        Outcome::of(self.result.as_ref().ok().and_then(T::limit), self)
    }
}

/// A problem, with what may run it.
#[derive(Clone)]
pub struct Backends<'a> {
    pub problem: Problem,
    /// The sparse backend's program. Without it, only the reference engine may run.
    pub program: Option<Arc<Program>>,
    pub cache: &'a Cache,
}

impl Backends<'_> {
    pub fn engine(&self) -> Engine {
        if self.program.is_some() { Engine::Compiled } else { Engine::Reference }
    }

    /// The best backend for work that takes one state at a time.
    pub fn serial(&self, watch: &Watch) -> Result<Arc<dyn Model>, Limit> {
        Ok(match self.program.clone() {
            Some(program) => Arc::new(Sparse::new(self.problem.clone(), program, watch)?),
            None => Arc::new(Reference::new(self.problem.clone())),
        })
    }

    pub async fn search<T: Partial>(
        &self,
        job: &impl Job<T>,
        watch: &Watch,
    ) -> Outcome<Searched<T>> {
        let Some(program) = &self.program else {
            let Ok(_lists) = watch.lease(Reference::bytes_for(&self.problem)) else {
                return Searched::stopped(Limit::Memory, Engine::Reference).outcome();
            };
            let reference = Reference::new(self.problem.clone());
            announce(&reference, watch);
            return run(Arc::new(reference), job, watch).await.outcome();
        };
        let on_sparse = async |watch: &Watch| {
            let make = || Sparse::new(self.problem.clone(), program.clone(), watch);
            match watch.build(Duration::ZERO, make).await {
                Ok(sparse) => {
                    announce_sparse(&self.problem, program, watch);
                    run(Arc::new(sparse), job, watch).await.outcome()
                }
                Err(limit) => Searched::stopped(limit, Engine::Compiled).outcome(),
            }
        };
        if self.problem.stage.game.has_chance {
            return on_sparse(watch).await;
        }
        match self.race(&on_sparse, job, watch).await {
            // A circuit that had taken over could not be built again for wider fields.
            Outcome::Declined(_) => on_sparse(watch).await,
            outcome => outcome,
        }
    }

    async fn race<T: Partial>(
        &self,
        on_sparse: &impl AsyncFn(&Watch) -> Outcome<Searched<T>>,
        job: &impl Job<T>,
        watch: &Watch,
    ) -> Outcome<Searched<T>> {
        let Self { problem, cache, .. } = self;
        let last = *lock(&cache.last_circuit);
        let price = Compiled::price(problem).max(last.map_or(Duration::ZERO, |it| it.building));
        let lowering = Lowering { problem, price, compiled: Default::default() };
        let shared = cache.shared_circuit(problem);
        let offer = shared.as_ref().and_then(|it| it.offer(problem, watch));

        let mut scheduler = Scheduler::new(watch);
        scheduler.add("sparse backend", Role::Main, on_sparse);
        let circuit = scheduler.add("circuit", Role::Batched, async |watch| {
            lowering.search(Role::Batched, job, watch).await
        });
        if let Some(last) = last.filter(|it| it.has_paid && offer.is_none()) {
            circuit.head_start = 2 * last.building;
        }
        scheduler.add("planes", Role::Serial, async |watch| {
            lowering.search(Role::Serial, job, watch).await
        });
        if let Some((circuit, head_start)) = offer {
            let on_shared =
                async |watch: &Watch| announced(run(Arc::new(circuit), job, watch).await, watch);
            scheduler.add("shared circuit", Role::Batched, on_shared).head_start = head_start;
        }
        let outcome = scheduler.run().await;

        let records = &scheduler.records;
        let states = records.iter().map(|it| it.progress.states).max().unwrap_or(0);
        let has_won = |record: &Record| record.progress.states == states;
        if let Some((shared, record)) = shared.zip(records.get(3)) {
            shared.settle(record.spent(), if has_won(record) { states } else { 0 });
        }
        if !records.get(3).is_some_and(has_won) {
            cache.note_search(problem, records[..3].iter().map(Record::spent).sum(), states);
        }
        if let [sparse, circuit, ..] = &records[..]
            && !circuit.building.is_zero()
        {
            let average = || sparse.searching.as_secs_f64() / sparse.progress.states.max(1) as f64;
            let sparse_pace =
                sparse.pace().or(last.map(|it| it.sparse_pace)).unwrap_or_else(average);
            let building = circuit.building;
            let has_paid =
                has_won(circuit) && sparse_pace * states as f64 > 2.0 * building.as_secs_f64();
            *lock(&cache.last_circuit) = Some(LastCircuit { building, sparse_pace, has_paid });
        }
        outcome
    }
}

async fn run<T>(model: Arc<dyn Model>, job: &impl Job<T>, watch: &Watch) -> Searched<T> {
    Searched { result: job(&*model, watch).await, engine: model.engine(), model: Some(model) }
}

pub(crate) fn announce(model: &dyn Model, watch: &Watch) {
    watch.note(|| format!("{} engine: {}", model.engine(), model.method()));
}

/// Also names the formulas that keep the sparse backend from being fast.
pub(crate) fn announce_sparse(Problem { stage, .. }: &Problem, program: &Program, watch: &Watch) {
    /// On a smaller board it hardly matters.
    const LARGE: usize = 256;
    watch.note(|| format!("compiled engine: {}", sparse::METHOD));
    let source = &stage.game.source;
    for &span in program.sweeps.iter().filter(|_| stage.geometry.cells() >= LARGE) {
        watch.note(|| {
            let (text, file) = (printable(source.excerpt(span)), printable(&source.name));
            format!("`{text:.60}`, at {file}:{}, is tried on every cell", source.line(span))
        });
    }
}

/// Tells of a backend that has taken a job over from the sparse one.
fn announced<T: Partial>(searched: Searched<T>, watch: &Watch) -> Outcome<Searched<T>> {
    if let Some(model) =
        searched.model.as_deref().filter(|_| watch.is_leading() || watch.limit_met().is_none())
    {
        announce(model, watch);
    }
    searched.outcome()
}

/// The program that planes and a circuit are both made from.
struct Lowering<'a> {
    problem: &'a Problem,
    /// About how long it takes to make.
    price: Duration,
    /// With [narrowed](Problem::narrowed) fields, and with the declared ones.
    compiled: [OnceCell<Result<Arc<Compiled>, String>>; 2],
}

impl Lowering<'_> {
    /// Does `job` on a circuit if the role is batched, and otherwise on planes.
    async fn search<T: Partial>(
        &self,
        role: Role,
        job: &impl Job<T>,
        watch: &Watch,
    ) -> Outcome<Searched<T>> {
        let attempt = async |problem: &Problem, compiled| {
            let compiled = self.compile(problem, compiled, watch).await?;
            let model: Arc<dyn Model> = if role == Role::Batched {
                let build =
                    || System::new(&compiled, watch).map(|it| Circuit::new(compiled.clone(), &it));
                Arc::new(watch.build(compiled.price_of_circuit(), build).await?)
            } else {
                Arc::new(Wide::new(compiled))
            };
            Ok(run(model, job, watch).await)
        };
        // Waiting comes first, as most jobs are over before it is worth a look at their fields.
        let narrowed = watch.build(self.price, || Ok::<_, ()>(self.problem.narrowed())).await;
        let mut searched = None;
        if let Ok(Some(narrowed)) = narrowed {
            // A fault may only be a value that has outgrown its narrowed field.
            let attempted = attempt(&narrowed, &self.compiled[0]).await;
            searched =
                Some(attempted).filter(|it| !matches!(it, Ok(Searched { result: Err(_), .. })));
            watch.forget();
        }
        let searched = match searched {
            Some(searched) => searched,
            None => attempt(self.problem, &self.compiled[1]).await,
        };
        searched.map_or_else(Outcome::Declined, |searched| announced(searched, watch))
    }

    async fn compile(
        &self,
        problem: &Problem,
        compiled: &OnceCell<Result<Arc<Compiled>, String>>,
        watch: &Watch,
    ) -> Result<Arc<Compiled>, String> {
        let compile = || match compiled.get() {
            Some(known) => known.clone(),
            None => Compiled::new(problem.clone(), watch).map(Arc::new),
        };
        let result = watch.build(Duration::ZERO, compile).await;
        compiled.get_or_init(|| result).clone()
    }
}
