//! A board, and the searches on it.

use gridwright::Measure;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::errors::OrRaise;
use crate::pictures::{self, Pixels};
use crate::position::Position;
use crate::results::{self, Object};
use crate::rules::Rules;
use crate::searching::{Keywords, Search, one_of};

const MEASURES: [Measure; 5] =
    [Measure::Length, Measure::Score, Measure::Dead, Measure::Switches, Measure::Detours];

/// A valid start for a game, with the values of its params.
#[pyclass(module = "gridwright", frozen)]
pub struct Board {
    pub inner: gridwright::Board,
    #[pyo3(get)]
    pub rules: Py<Rules>,
}

/// One number, or the least and the most, either of which may be `None`.
#[derive(FromPyObject)]
enum Span<T> {
    Just(T),
    Between([Option<T>; 2]),
}

impl<T: Copy> Span<T> {
    fn within(self, least: T, most: T) -> std::ops::RangeInclusive<T> {
        match self {
            Self::Just(it) => it..=it,
            Self::Between([from, to]) => from.unwrap_or(least)..=to.unwrap_or(most),
        }
    }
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

    /// The board as a file would have it.
    fn text(&self) -> PyResult<String> {
        self.inner.text().or_raise()
    }

    /// Finds the fewest moves to a win or, where the rules have them, the least cost or the best score.
    /// A limit is no error: the outcome is then "unknown".
    #[pyo3(signature = (**options))]
    fn solve<'py>(&self, py: Python<'py>, options: Option<&Keywords>) -> Object<'py> {
        results::solution(py, &Search::new(options)?.run(py, |it| self.inner.solve(it))?)
    }

    /// Counts the reachable states.
    #[pyo3(signature = (**options))]
    fn count<'py>(&self, py: Python<'py>, options: Option<&Keywords>) -> Object<'py> {
        results::count(py, &Search::new(options)?.run(py, |it| self.inner.count(it))?)
    }

    /// Maps every reachable state and every move.
    #[pyo3(signature = (**options))]
    fn graph<'py>(&self, py: Python<'py>, options: Option<&Keywords>) -> Object<'py> {
        crate::graph::convert(py, Search::new(options)?.run(py, |it| self.inner.graph(it))?)
    }

    /// Measures the level, and takes out each of its parts in turn.
    #[pyo3(signature = (**options))]
    fn audit<'py>(&self, py: Python<'py>, options: Option<&Keywords>) -> Object<'py> {
        results::audit(py, &Search::new(options)?.run(py, |it| self.inner.audit(it))?)
    }

    /// Makes levels like this one. The arguments are the flags of `gridwright generate`.
    #[pyo3(signature = (
        count = 10, *, vary = None, at = None, length = None, score = None, unique = false, needs = None,
        prefer = None, unlike = 8, seed = 0, **options
    ))]
    #[expect(clippy::too_many_arguments, reason = "in Python they are keywords")]
    fn generate<'py>(
        &self,
        py: Python<'py>,
        count: usize,
        vary: Option<&str>,
        at: Option<&str>,
        length: Option<Span<usize>>,
        score: Option<Span<i64>>,
        unique: bool,
        needs: Option<Vec<String>>,
        prefer: Option<&str>,
        unlike: usize,
        seed: u64,
        options: Option<&Keywords>,
    ) -> Object<'py> {
        let mut wish = self.inner.generator().count(count).unique(unique).unlike(unlike).seed(seed);
        wish = vary.into_iter().fold(wish, gridwright::Generator::vary);
        wish = at.into_iter().fold(wish, gridwright::Generator::at);
        wish = length.into_iter().fold(wish, |wish, it| wish.length(it.within(0, usize::MAX)));
        wish = score.into_iter().fold(wish, |wish, it| wish.score(it.within(i64::MIN, i64::MAX)));
        wish = needs.iter().flatten().fold(wish, |wish, kind| wish.needs(kind));
        if let Some(name) = prefer {
            wish = wish.prefer(one_of("prefer", &MEASURES, name)?);
        }
        results::levels(py, &Search::new(options)?.run(py, |it| wish.run(it))?, self)
    }

    /// The first position, after a setup such as "archer 5,0 5,2 5,4" or a solution's `setup`.
    #[pyo3(signature = (setup = None))]
    fn start(this: &Bound<Self>, setup: Option<&Bound<PyAny>>) -> PyResult<Position> {
        let joined = |it: &Bound<PyAny>| it.extract::<Vec<String>>().map(|it| it.join("; "));
        let setup = setup.map(|it| it.extract().or_else(|_| joined(it))).transpose()?;
        Position::start(this, setup.unwrap_or_default())
    }

    /// A picture of it: rows, columns and RGB, with each cell so many pixels wide.
    #[pyo3(signature = (cell = 32))]
    fn pixels<'py>(&self, py: Python<'py>, cell: usize) -> Pixels<'py> {
        pictures::array(py, self.size(), cell, &|cell| self.inner.pixels(cell))
    }

    fn _repr_png_(&self, py: Python) -> PyResult<Vec<u8>> {
        pictures::png(py, self.size(), &|cell| self.inner.pixels(cell))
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
