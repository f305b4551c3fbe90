//! A game in progress, played by the reference engine.

use std::hash::{DefaultHasher, Hash, Hasher};

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyString};

use crate::classes::Board;
use crate::errors::OrRaise;
use crate::pictures::{self, Pixels};
use crate::results::{self, Object};
use crate::searching::{Keywords, solve};

/// A game in progress. Two are equal if they are one state, by whatever moves they came.
#[pyclass(module = "gridwright")]
pub struct Position {
    pub inner: gridwright::Position,
    /// The board that it is a state of.
    #[pyo3(get)]
    pub board: Py<Board>,
}

impl Position {
    pub fn start(board: &Bound<Board>, setup: &str, seed: u64) -> PyResult<Self> {
        let own = &board.get().inner;
        let inner =
            board.py().detach(|| own.clone().with_seed(seed).start_with(setup)).or_raise()?;
        Ok(Self { inner, board: board.clone().unbind() })
    }
}

#[pymethods]
impl Position {
    /// "playing", "won", "lost" or "drawn". With two players, it is the first one's.
    #[getter]
    fn status(&self) -> String {
        self.inner.status().to_string()
    }

    /// With two players, the index of the one who is to move.
    #[getter]
    fn mover(&self) -> Option<usize> {
        self.inner.mover()
    }

    /// The goal's score here, if the rules have one.
    #[getter]
    fn score(&self) -> PyResult<Option<i64>> {
        self.inner.score().or_raise()
    }

    /// What the setup and the moves so far have cost, if the rules have a `Pay`.
    #[getter]
    fn cost(&self) -> Option<u64> {
        self.inner.cost()
    }

    /// How many moves or turns have led to it.
    #[getter]
    fn played(&self) -> usize {
        self.inner.played()
    }

    /// The bound on those: the rules', or that of the environment that it is from.
    #[getter]
    fn max_moves(&self) -> Option<u32> {
        self.inner.max_moves()
    }

    /// How many numbers moves have on this board.
    #[getter]
    fn move_count(&self) -> u32 {
        self.inner.move_count()
    }

    /// The rows of the board, in the tokens of the legend.
    fn rows(&self) -> Vec<String> {
        self.inner.rows()
    }

    /// How many entities each kind has.
    fn counts<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.inner.counts().into_py_dict(py)
    }

    /// The value of each counter. A flag is 0 or 1; directions are left out.
    fn counters<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.inner.counters().into_py_dict(py)
    }

    /// What is on the board, in the reading order of their first cells.
    fn entities<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.inner.entities().iter().map(|it| results::entity(py, it)).collect()
    }

    /// The legal moves that change the state, in canonical order. A simulation's turn is "".
    fn legal_moves(&self) -> PyResult<Vec<String>> {
        self.inner.legal_moves().or_raise()
    }

    /// The numbers of the legal moves.
    fn legal_numbers(&self) -> PyResult<Vec<u32>> {
        self.inner.legal_numbers().or_raise()
    }

    /// The number of a move that is spelt, whether or not it is legal.
    fn move_number(&self, text: &str) -> PyResult<u32> {
        self.inner.move_number(text).or_raise()
    }

    /// The spelling of a move's number, whether or not it is legal.
    fn move_text(&self, number: u32) -> PyResult<String> {
        self.inner.move_text(number).or_raise()
    }

    /// Plays one move, by its spelling or its number. After an error the position is as it was.
    fn apply(&mut self, r#move: &Bound<PyAny>) -> PyResult<()> {
        let py = r#move.py();
        let Ok(text) = r#move.cast::<PyString>() else {
            let number = r#move.extract().map_err(|_| {
                PyTypeError::new_err(format!("a move is its spelling or its number, not {move:?}"))
            })?;
            return py.detach(|| self.inner.apply_number(number)).or_raise();
        };
        let text = text.to_str()?;
        py.detach(|| self.inner.apply(text)).or_raise()
    }

    /// A position that goes its own way from here.
    fn copy(&self, py: Python) -> Self {
        Self { inner: self.inner.clone(), board: self.board.clone_ref(py) }
    }

    /// As `Board.solve`, from here and within the moves that are left. The cost is what is still to pay.
    #[pyo3(signature = (**options))]
    fn solve<'py>(this: &Bound<'py, Self>, options: Option<&Keywords<'py>>) -> Object<'py> {
        let rest = this.try_borrow().map(|it| it.board.get().inner.at(&it.inner))?;
        solve(this.as_any(), &rest.or_raise()?, options)
    }

    /// What an environment with this `view` and `max_moves` observes of it.
    #[pyo3(signature = (*, view = None, **bound))]
    fn planes<'py>(
        this: &Bound<'py, Self>,
        view: Option<&Bound<'py, PyAny>>,
        bound: Option<&Keywords<'py>>,
    ) -> Object<'py> {
        this.py().import("gridwright._view")?.call_method("planes_of", (this, view), bound)
    }

    /// A picture of it: rows, columns and RGB, with each cell so many pixels wide.
    #[pyo3(signature = (cell_pixels = 32))]
    fn pixels<'py>(&self, py: Python<'py>, cell_pixels: usize) -> Pixels<'py> {
        pictures::array(py, self.inner.size(), cell_pixels, &|cell| self.inner.pixels(cell))
    }

    fn _repr_png_(&self, py: Python) -> PyResult<Vec<u8>> {
        pictures::png(py, self.inner.size(), &|cell| self.inner.pixels(cell))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Object<'py> {
        let unpack = py.get_type::<Board>().getattr("_unpack")?;
        (unpack, (&self.board, self.inner.pack().or_raise()?)).into_bound_py_any(py)
    }

    fn __copy__(&self, py: Python) -> Self {
        self.copy(py)
    }

    fn __deepcopy__(&self, memo: &Bound<PyAny>) -> Self {
        self.copy(memo.py())
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.inner == other.inner
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.inner.hash(&mut hasher);
        hasher.finish()
    }

    fn __str__(&self) -> String {
        self.rows().join("\n")
    }

    fn __repr__(&self) -> String {
        let (rows, cols) = self.inner.size();
        format!("<Position, {}, {rows} by {cols}>", self.status())
    }
}
