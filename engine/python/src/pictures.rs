//! Pixels, for NumPy and for notebooks.

use numpy::{PyArray1, PyArray3, PyArrayMethods};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::errors::OrRaise;

/// Draws a board, with each cell so many pixels wide.
pub type Draw<'a> = &'a (dyn Fn(usize) -> gridwright::Result<Vec<u8>> + Sync);
pub type Pixels<'py> = PyResult<Bound<'py, PyArray3<u8>>>;

pub fn array<'py>(
    py: Python<'py>,
    (rows, cols): (usize, usize),
    cell: usize,
    draw: Draw,
) -> Pixels<'py> {
    let pixels = py.detach(|| draw(cell)).or_raise()?;
    PyArray1::from_vec(py, pixels).reshape([rows * cell, cols * cell, 3])
}

pub fn png(py: Python, (rows, cols): (usize, usize), draw: Draw) -> PyResult<Vec<u8>> {
    let cell = (800 / rows.max(cols)).clamp(1, 36);
    let (pixels, mut file) = (py.detach(|| draw(cell)).or_raise()?, Vec::new());
    let mut encoder = png::Encoder::new(&mut file, (cols * cell) as u32, (rows * cell) as u32);
    encoder.set_color(png::ColorType::Rgb);
    let written = encoder.write_header().and_then(|mut it| it.write_image_data(&pixels));
    written.map(|()| file).map_err(|why| PyRuntimeError::new_err(why.to_string()))
}
