//! Boards with one shape of observation, and their states as planes.

use std::time::Duration;

use gridwright::{Environment, Labels, View};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Width, fill, score_array, shaped};
use crate::classes::Board;
use crate::errors::OrRaise;
use crate::graph::Map;
use crate::position::Position;
use crate::results::Object;
use crate::searching::{Keywords, Search};

/// Ctrl-C is not seen inside a step, so a runaway rule must end by itself.
const STEP_TIMEOUT: Duration = Duration::from_secs(10);

type Pair = (usize, usize);

/// A `View` of `_view.py`, with every key.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct WholeView {
    size: Option<Pair>,
    extra: Vec<(String, Option<(i64, i64)>)>,
    params: bool,
    window: Option<(String, Pair, Pair)>,
    facing: Option<String>,
    hidden: Option<String>,
}

impl From<WholeView> for View {
    fn from(WholeView { size, extra, params, window, facing, hidden }: WholeView) -> Self {
        let mut view = size.into_iter().fold(Self::new().params(params), Self::size);
        view = extra.iter().fold(view, |view, (text, range)| view.extra(text, *range));
        view = window.iter().fold(view, |view, (around, size, at)| view.window(around, *size, *at));
        view = facing.as_deref().into_iter().fold(view, Self::facing);
        hidden.as_deref().into_iter().fold(view, Self::hidden)
    }
}

#[pyclass(module = "gridwright._native", frozen)]
pub struct Observer {
    pub environment: Environment,
    pub width: Width,
    pub boards: Vec<Py<Board>>,
    /// The view and the options, to be pickled.
    arguments: [Py<PyDict>; 2],
}

#[pymethods]
impl Observer {
    #[new]
    fn new(boards: Vec<Py<Board>>, view: Keywords, options: Keywords) -> PyResult<Self> {
        let own = boards.iter().map(|it| it.get().inner.clone()).collect();
        let limits = Search::new(Some(&options))?.options.timeout(STEP_TIMEOUT);
        let environment =
            Environment::with_view(own, &view.extract::<WholeView>()?.into(), &limits)
                .or_raise()?;
        let (width, arguments) =
            (Width::of(environment.planes()), [view.unbind(), options.unbind()]);
        Ok(Self { environment, width, boards, arguments })
    }

    #[getter]
    fn planes(&self) -> Vec<(&str, (i64, i64))> {
        self.environment.planes().iter().map(|it| (it.name(), it.range())).collect()
    }

    #[getter]
    fn size(&self) -> Pair {
        self.environment.size()
    }

    #[getter]
    fn shape(&self) -> (usize, usize, usize) {
        self.environment.shape().into()
    }

    #[getter]
    fn action_count(&self) -> u32 {
        self.environment.action_count()
    }

    #[getter]
    fn dtype(&self) -> &str {
        self.width.dtype()
    }

    /// Whether a seed changes anything.
    #[getter]
    fn is_random(&self) -> bool {
        !self.environment.boards()[0].info().is_puzzle()
    }

    fn write_position(
        &self,
        board: usize,
        position: &Position,
        out: &Bound<PyAny>,
    ) -> PyResult<()> {
        fill!(self.width, out, numbers => self.environment.observe(board, &position.inner, numbers))
    }

    fn write_graph(
        &self,
        board: usize,
        map: &Map,
        states: PyReadonlyArray1<u32>,
        out: &Bound<PyAny>,
    ) -> PyResult<()> {
        let states = states.as_slice()?;
        fill!(self.width, out, numbers => self.environment.observe_graph(board, &map.0, states, numbers))
    }

    /// The graph, the states that were drawn, and their distances, costs, scores and best actions.
    #[pyo3(signature = (board, most, seed, **options))]
    fn label<'py>(
        &self,
        py: Python<'py>,
        board: usize,
        most: usize,
        seed: u64,
        options: Option<&Keywords>,
    ) -> Object<'py> {
        let Labels { graph, states, distances, costs, scores, best_actions, .. } =
            Search::new(options)?.run(py, |it| self.environment.label(board, most, seed, it))?;
        let best = shaped(py, &[states.len(), self.action_count() as usize], best_actions)?;
        let distances =
            PyArray1::from_iter(py, distances.iter().map(|it| it.map_or(-1, i64::from)));
        let (states, costs) = (PyArray1::from_vec(py, states), PyArray1::from_vec(py, costs));
        let scores = score_array(py, &scores);
        (Map(graph), states, distances, costs, scores, best).into_bound_py_any(py)
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> Object<'py> {
        let [view, options] = &self.arguments;
        (&self.boards, view, options).into_bound_py_any(py)
    }

    fn __deepcopy__(this: Py<Self>, _memo: &Bound<PyAny>) -> Py<Self> {
        this
    }
}
