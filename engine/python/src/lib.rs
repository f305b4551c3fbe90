//! `gridwright._native`. It only converts to and from the public API of the `gridwright` crate, and
//! `_native.pyi` documents it.

mod arrays;
mod board;
mod classes;
mod episodes;
mod errors;
mod graph;
mod observer;
mod pictures;
mod position;
mod results;
mod rules;
mod searching;
mod space;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        classes::{Board, Rules},
        episodes::Episodes,
        graph::Map,
        observer::Observer,
        position::Position,
        rules::{Scan, Scenario},
        space::Space,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
