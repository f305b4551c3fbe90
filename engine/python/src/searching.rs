//! Runs a search beside the interpreter, which stays free for other threads and for Ctrl-C.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use gridwright::{Engine, Monitor, Options};
use pyo3::exceptions::{PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::OrRaise;
use crate::results::{self, Object};

/// How long Ctrl-C may go unnoticed.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
const ENGINES: [Engine; 6] = [
    Engine::Auto,
    Engine::Compiled,
    Engine::Native,
    Engine::Reference,
    Engine::Sat,
    Engine::Symbolic,
];

pub type Keywords<'py> = Bound<'py, PyDict>;

pub struct Search {
    pub options: Options,
}

impl Search {
    pub fn new(keywords: Option<&Keywords>) -> PyResult<Self> {
        let mut options = Options::new();
        for (key, value) in keywords.into_iter().flatten() {
            let key = key.extract::<String>()?;
            let amount = || amount(&key, &value);
            options = match &*key {
                "max_moves" if value.is_none() => options.max_moves(None),
                "max_moves" => options.max_moves(Some(value.extract().map_err(|_| {
                    PyValueError::new_err(format!(
                        "max_moves must be a whole number or None, not {value:?}"
                    ))
                })?)),
                "timeout" | "max_states" | "max_memory" | "threads" if value.is_none() => options,
                "timeout" => {
                    options.timeout(Duration::try_from_secs_f64(amount()?).unwrap_or(Duration::MAX))
                }
                "max_states" => options.max_states(amount()? as u64),
                "max_memory" => options.max_memory(amount()? as usize),
                "threads" => options.threads(amount()? as usize),
                "engine" => {
                    options.engine(one_of("engine", &ENGINES, &value.extract::<String>()?)?)
                }
                "estimate" => options.estimate(value.extract()?),
                "trust_estimate" => options.trust_estimate(value.extract()?),
                "any" => options.any(value.extract()?),
                "best_found" => options.best_found(value.extract()?),
                "past_goal" => options.past_goal(value.extract()?),
                "batch" | "view" => {
                    return Err(PyTypeError::new_err(format!(
                        "{key} is only for solving with `rate`"
                    )));
                }
                _ => {
                    return Err(PyTypeError::new_err(format!(
                        "{key:?} is no option; those are timeout, max_states, max_memory, max_moves, \
                         threads, engine, any, best_found, estimate, trust_estimate and past_goal"
                    )));
                }
            };
        }
        Ok(Self { options })
    }

    /// An exception from a signal's handler cancels `work`, and is raised when that has stopped.
    pub fn run<T: Send>(
        self,
        py: Python,
        work: impl FnOnce(&Options) -> gridwright::Result<T> + Send,
    ) -> PyResult<T> {
        let (pool, monitor) = (Pool::take(self.options.thread_count())?, Monitor::default());
        let options = self.options.monitor(monitor.clone());
        let result = py.detach(|| {
            pool.threads.in_place_scope(|scope| {
                let (sender, receiver) = channel();
                scope.spawn(move |_| drop(sender.send(work(&options))));
                loop {
                    match receiver.recv_timeout(POLL_INTERVAL) {
                        Ok(result) => return Ok(result),
                        Err(RecvTimeoutError::Timeout) => {
                            Python::attach(|py| py.check_signals())
                                .inspect_err(|_| monitor.cancel())?;
                        }
                        // The scope hands on the panic, in place of this.
                        Err(_) => return Err(PyRuntimeError::new_err("the search has failed")),
                    }
                }
            })
        });
        idle().push(pool);
        result?.or_raise()
    }
}

/// Solves `start`, a board or a position, which the engine knows as `board`.
pub fn solve<'py>(
    start: &Bound<'py, PyAny>,
    board: &gridwright::Board,
    options: Option<&Keywords<'py>>,
) -> Object<'py> {
    let py = start.py();
    if options.map_or(Ok(false), |it| it.contains("rate"))? {
        return py.import("gridwright._space")?.call_method("solve_by_rating", (start,), options);
    }
    results::solution(py, &Search::new(options)?.run(py, |it| board.solve(it))?)
}

/// A float will do, so that `2e9` can be written.
fn amount(name: &str, value: &Bound<PyAny>) -> PyResult<f64> {
    match value.extract() {
        Ok(amount @ 0.0..) => Ok(amount),
        Ok(_) => Err(PyValueError::new_err(format!("{name} must be 0 or more, not {value}"))),
        Err(_) => Err(PyTypeError::new_err(format!("{name} must be a number, not {value:?}"))),
    }
}

/// The choice that has this name, in small letters.
pub fn one_of<T: Copy + std::fmt::Debug>(what: &str, choices: &[T], name: &str) -> PyResult<T> {
    let names = Vec::from_iter(choices.iter().map(|it| format!("{it:?}").to_lowercase()));
    let index = names.iter().position(|it| it == name).ok_or_else(|| {
        PyValueError::new_err(format!("{what} must be one of {}, not {name:?}", names.join(", ")))
    })?;
    Ok(choices[index])
}

/// The threads of one search at a time. Rayon's global pool would hang in a forked process, which has
/// none of its threads.
struct Pool {
    threads: ThreadPool,
    process: u32,
}

/// It is locked only with the interpreter, so never during a fork.
fn idle() -> MutexGuard<'static, Vec<Pool>> {
    static IDLE: Mutex<Vec<Pool>> = Mutex::new(Vec::new());
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Pool {
    fn take(threads: usize) -> PyResult<Self> {
        let (mut idle, process) = (idle(), std::process::id());
        let suits =
            |it: &Self| it.process == process && it.threads.current_num_threads() == threads;
        if let Some(index) = idle.iter().position(suits) {
            return Ok(idle.swap_remove(index));
        }
        let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20);
        let pool = builder.build().map_err(|why| PyRuntimeError::new_err(why.to_string()))?;
        Ok(Self { threads: pool, process })
    }
}
