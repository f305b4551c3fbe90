//! The states and the moves behind a `Graph` of `_graph.py`.

use gridwright::{Limit, Status};
use numpy::{Element, PyArray1};
use petgraph::visit::{EdgeRef, IntoEdgeReferences};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyIndexError, PyMemoryError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::classes::Board;
use crate::results::{Object, record, whole};

#[pyclass(module = "gridwright._native", frozen)]
pub struct Map(pub gridwright::Graph);

pub fn convert<'py>(board: &Bound<'py, Board>, graph: gridwright::Graph) -> Object<'py> {
    let py = board.py();
    let (dead_count, solutions) = py.detach(|| (graph.dead_count(), graph.shortest_solutions()));
    record!(
        py,
        Graph {
            state_count: graph.state_count(),
            edge_count: graph.edge_count(),
            win_count: graph.win_count(),
            loss_count: graph.loss_count(),
            dead_count: dead_count,
            depths: graph.depths(),
            solution_length: graph.solution_length(),
            solution_cost: graph.solution_cost(),
            shortest_solutions: whole(py, &solutions)?,
            is_complete: graph.is_complete(),
            limit: graph.limit().map(Limit::key),
            engine: graph.engine().to_string(),
            _board: board,
            _map: Map(graph),
        }
    )
}

/// A graph may have taken most of the memory, and to run out must not abort.
fn array<T: Element>(py: Python<'_>, length: usize, values: impl Iterator<Item = T>) -> Object<'_> {
    let mut list = Vec::new();
    list.try_reserve_exact(length).map_err(|why| PyMemoryError::new_err(why.to_string()))?;
    list.extend(values);
    Ok(PyArray1::from_vec(py, list).into_any())
}

#[pymethods]
impl Map {
    fn arrays<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (graph, arrays) = (&self.0, PyDict::new(py));
        let (count, edge_count) = (graph.state_count(), graph.edge_count());
        let (states, edges) = (|| 0..count as u32, || graph.edge_references());
        let depths = graph.depths().iter().zip(0i64..);
        let depths =
            depths.flat_map(|(&states, depth)| std::iter::repeat_n(depth, states as usize));
        let is = |status| states().map(move |it| graph.status_of(it) == Some(status));
        let to_win = states().map(|it| graph.to_win(it).map_or(-1, |moves| moves as i64));
        for (name, values) in [
            ("depth", array(py, count, depths)?),
            ("to_win", array(py, count, to_win)?),
            ("won", array(py, count, is(Status::Won))?),
            ("lost", array(py, count, is(Status::Lost))?),
            ("dead", array(py, count, states().map(|it| graph.is_dead(it)))?),
            ("source", array(py, edge_count, edges().map(|it| i64::from(it.source())))?),
            ("target", array(py, edge_count, edges().map(|it| i64::from(it.target())))?),
            ("move", array(py, edge_count, edges().map(|it| i64::from(*it.weight())))?),
            ("cost", array(py, edge_count, edges().map(|it| it.cost() as i64))?),
        ] {
            arrays.set_item(name, values)?;
        }
        if graph.value(0).is_some() {
            let known = |number: Option<f64>| number.unwrap_or(f64::NAN);
            for (name, values) in [
                ("value", array(py, count, states().map(|it| known(graph.value(it))))?),
                ("drawn", array(py, count, is(Status::Drawn))?),
                ("chance", array(py, edge_count, edges().map(|it| it.chance()))?),
                ("worth", array(py, edge_count, edges().map(|it| known(it.worth())))?),
            ] {
                arrays.set_item(name, values)?;
            }
        }
        Ok(arrays)
    }

    fn board(&self, state: u32) -> PyResult<String> {
        let node = self.0.node(state).ok_or_else(|| PyIndexError::new_err(state))?;
        Ok(node.rows().join("\n"))
    }

    /// The board of each state, the move of each edge, and the setup of each start.
    fn texts(&self, py: Python) -> (Vec<String>, Vec<String>, Vec<Vec<String>>) {
        py.detach(|| {
            let (nodes, edges) = self.0.to_petgraph_0_8().into_nodes_edges();
            let starts = self.0.depths().first().map_or(0, |&it| it as u32);
            (
                nodes.into_iter().map(|it| it.weight.rows().join("\n")).collect(),
                edges.into_iter().map(|it| it.weight).collect(),
                (0..starts).map(|it| self.0.setup(it)).collect(),
            )
        })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Object<'py> {
        let class = py.import("gridwright._graph")?.getattr("SpeltMap")?;
        (class, (self.arrays(py)?, self.texts(py))).into_bound_py_any(py)
    }
}
