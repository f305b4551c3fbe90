//! `gridwright._native`. It only converts to and from the public API of the `gridwright` crate, and
//! `_native.pyi` documents it.

mod board;
mod classes;
mod episodes;
mod errors;
mod graph;
mod pictures;
mod position;
mod results;
mod rules;
mod searching;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        classes::{Board, Rules},
        episodes::Episodes,
        graph::Map,
        position::Position,
        rules::{Scan, Scenario},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
