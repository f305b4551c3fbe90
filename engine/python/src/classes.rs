//! The data of the classes that other classes hold. Their methods are in `rules` and `board`.

use std::collections::BTreeMap;

use pyo3::prelude::*;

pub type Params = BTreeMap<String, Vec<i64>>;

/// A game: a rule file that has been checked.
#[pyclass(module = "gridwright", frozen)]
pub struct Rules {
    pub inner: gridwright::Rules,
    /// The params that were set.
    pub params: Params,
}

/// A valid start for a game, with the values of its params.
#[pyclass(module = "gridwright", frozen)]
pub struct Board {
    pub inner: gridwright::Board,
    #[pyo3(get)]
    pub rules: Py<Rules>,
}
