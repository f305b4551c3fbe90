//! The keys behind a `StateSpace` of `_space.py`, as arrays of words.

use gridwright::{StateSpace, Status, Successors};
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::arrays::{Width, fill, score_array};
use crate::classes::Board;
use crate::errors::OrRaise;
use crate::observer::Observer;
use crate::position::Position;
use crate::results::{self, Object, record};
use crate::searching::{Keywords, Search};

type Words<'py> = PyReadonlyArray1<'py, u32>;

#[pyclass(module = "gridwright._native", frozen)]
pub struct Space {
    inner: StateSpace,
    board: Py<Board>,
    width: Width,
}

#[pymethods]
impl Space {
    /// That of the observer's first board.
    #[new]
    fn new(py: Python, observer: &Observer, start: Option<&Position>) -> PyResult<Self> {
        let start = start.map(|it| &it.inner);
        let inner = py.detach(|| observer.environment.space(0, start)).or_raise()?;
        Ok(Self { inner, board: observer.boards[0].clone_ref(py), width: observer.width })
    }

    /// NumPy's type for a key: a string of bytes, which sorts and hashes.
    #[getter]
    fn dtype(&self) -> String {
        format!("S{}", 4 * self.inner.width())
    }

    fn starts<'py>(&self, py: Python<'py>) -> Object<'py> {
        self.convert(py, self.inner.starts().clone())
    }

    fn setup(&self, index: usize) -> Option<Vec<String>> {
        self.inner.setup(index)
    }

    fn successors<'py>(&self, keys: Words<'py>) -> Object<'py> {
        let (py, keys) = (keys.py(), keys.as_slice()?);
        self.convert(py, py.detach(|| self.inner.successors(keys)).or_raise()?)
    }

    fn write(&self, keys: Words, played: Words, out: &Bound<PyAny>) -> PyResult<()> {
        let (keys, played) = (keys.as_slice()?, played.as_slice()?);
        fill!(self.width, out, numbers => self.inner.observe(keys, played, numbers))
    }

    fn position(&self, key: Words, played: u32) -> PyResult<Position> {
        let inner = self.inner.position(key.as_slice()?, played).or_raise()?;
        Ok(Position { inner, board: self.board.clone_ref(key.py()) })
    }

    /// It runs on the caller's thread, so that `rate` has that thread's settings and signals.
    #[pyo3(signature = (batch, rate, **options))]
    fn find<'py>(
        &self,
        py: Python<'py>,
        batch: usize,
        rate: Py<PyAny>,
        options: Option<&Keywords>,
    ) -> Object<'py> {
        let (options, mut raised) = (Search::new(options)?.options, None);
        let rate = |keys: &[u32], played: &[u32]| {
            let ratings = Python::attach(|py| -> PyResult<_> {
                let arrays = (PyArray1::from_slice(py, keys), PyArray1::from_slice(py, played));
                Ok(rate.bind(py).call1(arrays)?.extract::<PyReadonlyArray1<f64>>()?.to_vec()?)
            });
            ratings.map_err(|why| raised = Some(why)).ok()
        };
        let solution = py.detach(|| self.inner.find(batch, &options, rate)).or_raise()?;
        raised.map_or_else(|| results::solution(py, &solution), Err)
    }
}

impl Space {
    fn convert<'py>(&self, py: Python<'py>, it: Successors) -> Object<'py> {
        let wide = |list: &[u32]| PyArray1::from_iter(py, list.iter().map(|&it| i64::from(it)));
        let is = |status| PyArray1::from_iter(py, it.statuses.iter().map(|&own| own == status));
        record!(
            py,
            Successors {
                keys: PyArray1::from_slice(py, &it.keys).call_method1("view", (self.dtype(),))?,
                parent: wide(&it.parents),
                action: wide(&it.actions),
                cost: wide(&it.costs),
                chance: PyArray1::from_slice(py, &it.chances),
                score: score_array(py, &it.scores),
                mover: PyArray1::from_iter(py, it.movers.iter().map(|&it| i64::from(it))),
                won: is(Status::Won),
                lost: is(Status::Lost),
                drawn: is(Status::Drawn),
            }
        )
    }
}
