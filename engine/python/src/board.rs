//! A board, and the searches on it.

use std::ops::RangeInclusive;

use gridwright::Measure;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::classes::{Board, Rules};
use crate::errors::OrRaise;
use crate::pictures::{self, Pixels};
use crate::position::Position;
use crate::results::{self, Object};
use crate::searching::{Keywords, Search, one_of, solve};

const MEASURES: [Measure; 6] = [
    Measure::Length,
    Measure::Score,
    Measure::Dead,
    Measure::Switches,
    Measure::Detours,
    Measure::Effort,
];

/// One number, or the least and the most, either of which may be `None`.
fn span<'py, T: Copy + FromPyObjectOwned<'py>>(
    name: &str,
    given: &Bound<'py, PyAny>,
    [least, most]: [T; 2],
) -> PyResult<RangeInclusive<T>> {
    let ends = given.extract::<T>().map(|it| [Some(it); 2]).or_else(|_| given.extract());
    let [from, to] = ends.map_err(|_| {
        PyTypeError::new_err(format!(
            "{name} must be a whole number, or the least and the most, not {given:?}"
        ))
    })?;
    Ok(from.unwrap_or(least)..=to.unwrap_or(most))
}

/// A list of strings, or one.
fn strings(given: Option<&Bound<PyAny>>) -> PyResult<Vec<String>> {
    given.map_or(Ok(Vec::new()), |it| it.extract().map(|one| vec![one]).or_else(|_| it.extract()))
}

#[pymethods]
impl Board {
    /// The title or comment above the board in its file.
    #[getter]
    fn title(&self) -> Option<&str> {
        self.inner.title()
    }

    /// The numbers of rows and of columns, padding included.
    #[getter]
    fn size(&self) -> (usize, usize) {
        self.inner.size()
    }

    /// The value of each param: a number, or a list for a table that has more or fewer than one.
    #[getter]
    fn params<'py>(&self, py: Python<'py>) -> Object<'py> {
        results::params(py, self.inner.params())
    }

    /// The board as a file would have it.
    fn text(&self) -> PyResult<String> {
        self.inner.text().or_raise()
    }

    /// Finds the fewest moves to a win or, where the rules have them, the least cost or the best score.
    /// A limit is no error: the outcome is then "unknown". With `any`, it takes a function to `rate` states by.
    #[pyo3(signature = (**options))]
    fn solve<'py>(this: &Bound<'py, Self>, options: Option<&Keywords<'py>>) -> Object<'py> {
        solve(this.as_any(), &this.get().inner, options)
    }

    /// Counts the reachable states.
    #[pyo3(signature = (**options))]
    fn count<'py>(&self, py: Python<'py>, options: Option<&Keywords>) -> Object<'py> {
        results::count(py, &Search::new(options)?.run(py, |it| self.inner.count(it))?)
    }

    /// Maps every reachable state and every move.
    #[pyo3(signature = (**options))]
    fn graph<'py>(this: &Bound<'py, Self>, options: Option<&Keywords>) -> Object<'py> {
        let (py, board) = (this.py(), &this.get().inner);
        let graph = Search::new(options)?.run(py, |it| board.graph(it))?;
        crate::errors::warn(py, graph.warnings())?;
        crate::graph::convert(this, graph)
    }

    /// Measures the level, and takes out each of its parts in turn.
    #[pyo3(signature = (**options))]
    fn audit<'py>(&self, py: Python<'py>, options: Option<&Keywords>) -> Object<'py> {
        results::audit(py, &Search::new(options)?.run(py, |it| self.inner.audit(it))?)
    }

    /// Whether its scenario marks it as being for tests, and not for players.
    #[getter]
    fn is_fixture(&self) -> bool {
        self.inner.is_fixture()
    }

    /// Makes levels like this one. The arguments are the flags of `gridwright generate`.
    #[pyo3(signature = (
        count = 10, *, vary = None, at = None, length = None, score = None, unique = false, needs = None,
        requires = None, never = None, prefer = None, range = None, curve = false, unlike = None, seed = 0, **options
    ))]
    #[expect(clippy::too_many_arguments, reason = "in Python they are keywords")]
    fn generate<'py>(
        &self,
        py: Python<'py>,
        count: usize,
        vary: Option<&str>,
        at: Option<&str>,
        length: Option<&Bound<'py, PyAny>>,
        score: Option<&Bound<'py, PyAny>>,
        unique: bool,
        needs: Option<&Bound<PyAny>>,
        requires: Option<&Bound<PyAny>>,
        never: Option<&str>,
        prefer: Option<&str>,
        range: Option<&Bound<'py, PyAny>>,
        curve: bool,
        unlike: Option<usize>,
        seed: u64,
        options: Option<&Keywords>,
    ) -> Object<'py> {
        let mut wish = self.inner.generator().count(count).unique(unique).seed(seed);
        wish = unlike.into_iter().fold(wish, gridwright::Generator::unlike);
        wish = vary.into_iter().fold(wish, gridwright::Generator::vary);
        wish = at.into_iter().fold(wish, gridwright::Generator::at);
        wish = strings(needs)?.iter().fold(wish, |wish, kind| wish.needs(kind));
        if let Some(length) = length {
            wish = wish.length(span("length", length, [0, usize::MAX])?);
        }
        if let Some(score) = score {
            wish = wish.score(span("score", score, [i64::MIN, i64::MAX])?);
        }
        wish = strings(requires)?.iter().fold(wish.curve(curve), |wish, what| wish.requires(what));
        wish = never.into_iter().fold(wish, gridwright::Generator::never);
        if let Some(range) = range {
            wish = wish.range(span("range", range, [i64::MIN, i64::MAX])?);
        }
        if let Some(name) = prefer {
            wish = wish.prefer(one_of("prefer", &MEASURES, name)?);
        }
        results::levels(py, &Search::new(options)?.run(py, |it| wish.run(it))?, self)
    }

    /// The first position, after a setup such as "archer 5,0 5,2 5,4" or a solution's `setup`. The
    /// seed decides its rolls.
    #[pyo3(signature = (setup = None, seed = 0))]
    fn start(this: &Bound<Self>, setup: Option<&Bound<PyAny>>, seed: u64) -> PyResult<Position> {
        Position::start(this, &strings(setup)?.join("; "), seed)
    }

    /// A picture of it: rows, columns and RGB, with each cell so many pixels wide.
    #[pyo3(signature = (cell_pixels = 32))]
    fn pixels<'py>(&self, py: Python<'py>, cell_pixels: usize) -> Pixels<'py> {
        pictures::array(py, self.size(), cell_pixels, &|cell| self.inner.pixels(cell))
    }

    fn _repr_png_(&self, py: Python) -> PyResult<Vec<u8>> {
        pictures::png(py, self.size(), &|cell| self.inner.pixels(cell))
    }

    fn _unpack(this: &Bound<Self>, bytes: &[u8]) -> PyResult<Position> {
        let inner = this.get().inner.unpack(bytes).or_raise()?;
        Ok(Position { inner, board: this.clone().unbind() })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Object<'py> {
        let unpack = py.get_type::<Rules>().getattr("_unpack")?;
        (unpack, (&self.rules, self.inner.pack().or_raise()?)).into_bound_py_any(py)
    }

    fn __deepcopy__(this: Py<Self>, _memo: &Bound<PyAny>) -> Py<Self> {
        this
    }

    fn __str__(&self) -> String {
        self.inner.text().map_or_else(|_| self.__repr__(), |it| it.trim_end_matches('\n').into())
    }

    fn __repr__(&self) -> String {
        let ((rows, cols), game) = (self.size(), self.rules.get().inner.name());
        let title = self.title().map_or(String::new(), |it| format!(" {it:?}"));
        format!("<Board{title} of {game:?}, {rows} by {cols}>")
    }
}
