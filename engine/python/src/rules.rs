//! Rule files and scenarios, and the reading of boards.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::classes::{Board, Params, Rules};
use crate::errors::{OrRaise, exception, warn};
use crate::results::{self, Object};
use crate::searching::Keywords;

impl Rules {
    fn new(py: Python, inner: gridwright::Result<gridwright::Rules>) -> PyResult<Self> {
        let inner = inner.or_raise()?;
        warn(py, inner.warnings()).map(|()| Self { inner, params: Params::new() })
    }

    fn with(&self, params: Params) -> PyResult<Self> {
        let mut inner = self.inner.clone();
        params.iter().try_for_each(|(name, value)| inner.set_param(name, value)).or_raise()?;
        Ok(Self { inner, params: self.params.clone().into_iter().chain(params).collect() })
    }
}

fn wrap_board(
    rules: &Bound<Rules>,
    board: gridwright::Result<gridwright::Board>,
) -> PyResult<Board> {
    let inner = board.or_raise()?;
    warn(rules.py(), inner.warnings()).map(|()| Board { inner, rules: rules.clone().unbind() })
}

fn wrap_boards(
    rules: &Bound<Rules>,
    boards: impl Iterator<Item = gridwright::Result<gridwright::Board>>,
) -> PyResult<Vec<Board>> {
    boards.map(|board| rules.py().check_signals().and_then(|()| wrap_board(rules, board))).collect()
}

#[pymethods]
impl Rules {
    /// One of the games that come with gridwright.
    #[staticmethod]
    fn shipped(py: Python, name: &str) -> PyResult<Self> {
        Self::new(py, gridwright::Rules::shipped(name))
    }

    /// The names that `shipped` knows.
    #[staticmethod]
    fn shipped_names() -> Vec<&'static str> {
        gridwright::Rules::shipped_names().collect()
    }

    /// Reads and checks a rule file.
    #[staticmethod]
    fn open(py: Python, path: PathBuf) -> PyResult<Self> {
        Self::new(py, gridwright::Rules::open(path))
    }

    /// Checks the text of a rule file. Messages call it `file`.
    #[staticmethod]
    #[pyo3(signature = (text, file = "rules"))]
    fn parse(py: Python, text: &str, file: &str) -> PyResult<Self> {
        Self::new(py, gridwright::Rules::parse(file, text))
    }

    #[getter]
    fn name(&self) -> &str {
        self.inner.name()
    }

    #[getter]
    fn about(&self) -> &str {
        self.inner.about()
    }

    /// The text of the rule file.
    #[getter]
    fn source(&self) -> &str {
        self.inner.source().1
    }

    /// The params that `with_params` has set.
    #[getter]
    fn params<'py>(&self, py: Python<'py>) -> Object<'py> {
        results::params(py, self.params.iter().map(|(name, value)| (&**name, &**value)))
    }

    /// A copy in which these params have these values, whatever a board's header says.
    #[pyo3(signature = (**params))]
    fn with_params(&self, params: Option<&Keywords>) -> PyResult<Self> {
        let entry = |(name, value): (Bound<PyAny>, Bound<PyAny>)| {
            let numbers = value.extract().map(|it: i64| vec![it]).or_else(|_| value.extract());
            let misfit =
                |_| format!("{name} must be a whole number or a list of them, not {value:?}");
            Ok((name.extract()?, numbers.map_err(misfit).map_err(PyTypeError::new_err)?))
        };
        self.with(params.into_iter().flatten().map(entry).collect::<PyResult<_>>()?)
    }

    /// Reads a text that holds one board.
    fn board(this: &Bound<Self>, text: &str) -> PyResult<Board> {
        wrap_board(this, this.get().inner.board(text))
    }

    /// Reads all the boards of a text. Messages call it `file`.
    #[pyo3(signature = (text, file = "boards"))]
    fn boards(this: &Bound<Self>, text: &str, file: &str) -> PyResult<Vec<Board>> {
        wrap_boards(this, this.get().inner.boards(file, text.as_bytes()))
    }

    /// Reads all the boards of a file.
    fn open_boards(this: &Bound<Self>, path: PathBuf) -> PyResult<Vec<Board>> {
        wrap_boards(this, this.get().inner.open_boards(path).or_raise()?)
    }

    /// Yields the boards of a file as it reads them, and for a bad one its error.
    fn scan(this: &Bound<Self>, path: PathBuf) -> PyResult<Scan> {
        let boards = this.get().inner.open_boards(path).or_raise()?.into();
        Ok(Scan { boards, rules: this.clone().unbind() })
    }

    #[staticmethod]
    fn _restore(file: &str, text: &str, params: Params) -> PyResult<Self> {
        let inner = gridwright::Rules::parse(file, text).or_raise()?;
        Self { inner, params: Params::new() }.with(params)
    }

    fn _unpack(this: &Bound<Self>, bytes: &[u8]) -> PyResult<Board> {
        Ok(Board {
            inner: this.get().inner.unpack(bytes).or_raise()?,
            rules: this.clone().unbind(),
        })
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> Object<'py> {
        let (Self { inner, params }, restore) = (this.get(), this.get_type().getattr("_restore")?);
        let (file, text) = inner.source();
        (restore, (file, text, params)).into_bound_py_any(this.py())
    }

    fn __deepcopy__(this: Py<Self>, _memo: &Bound<PyAny>) -> Py<Self> {
        this
    }

    fn __repr__(&self) -> String {
        format!("<Rules {:?}>", self.inner.name())
    }
}

#[pyclass(module = "gridwright._native", frozen)]
pub struct Scan {
    boards: Mutex<gridwright::Boards<'static>>,
    rules: Py<Rules>,
}

#[pymethods]
impl Scan {
    fn __iter__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __next__<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let next = self.boards.lock().unwrap_or_else(PoisonError::into_inner).next();
        let convert = |board: gridwright::Result<_>| match board {
            Err(error) => exception(py, &error),
            board => wrap_board(self.rules.bind(py), board)?.into_bound_py_any(py),
        };
        next.map(convert).transpose()
    }
}

/// Levels for some rules.
#[pyclass(module = "gridwright", frozen)]
pub struct Scenario {
    inner: gridwright::Scenario,
    /// Its rules, without the params that it sets.
    #[pyo3(get)]
    rules: Py<Rules>,
}

impl Scenario {
    fn new(py: Python, inner: gridwright::Scenario, rules: Option<Py<Rules>>) -> PyResult<Self> {
        Ok(match rules {
            Some(rules) => Self { inner: inner.with_rules(rules.get().inner.clone()), rules },
            None => Self { rules: Py::new(py, Rules::new(py, Ok(inner.rules().clone()))?)?, inner },
        })
    }
}

#[pymethods]
impl Scenario {
    /// The scenario of a game that comes with gridwright, with `rules` in place of its own.
    #[staticmethod]
    #[pyo3(signature = (name, rules = None))]
    fn shipped(py: Python, name: &str, rules: Option<Py<Rules>>) -> PyResult<Self> {
        Self::new(py, gridwright::Scenario::shipped(name).or_raise()?, rules)
    }

    /// Reads a scenario, with `rules` in place of those that it names.
    #[staticmethod]
    #[pyo3(signature = (path, rules = None))]
    fn open(py: Python, path: PathBuf, rules: Option<Py<Rules>>) -> PyResult<Self> {
        Self::new(py, gridwright::Scenario::open(path).or_raise()?, rules)
    }

    /// The board of each level.
    fn boards(&self, py: Python) -> PyResult<Vec<Board>> {
        wrap_boards(self.rules.bind(py), self.inner.boards().or_raise()?.into_iter())
    }

    fn __deepcopy__(this: Py<Self>, _memo: &Bound<PyAny>) -> Py<Self> {
        this
    }

    fn __repr__(&self) -> String {
        format!("<Scenario of {:?}>", self.inner.rules().name())
    }
}
