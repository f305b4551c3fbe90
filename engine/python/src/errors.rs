//! Errors as exceptions, and warnings as warnings.

use gridwright::{Diagnostic, Error, ErrorKind, Limit};
use pyo3::prelude::*;

const MODULE: &str = "gridwright._errors";

/// The fields of a `Mistake`.
fn mistake(it: &Diagnostic) -> (String, &str, Option<&str>, Option<usize>, Option<usize>) {
    let place = it.location();
    (it.to_string(), it.message(), place.map(|it| it.0), place.map(|it| it.1), place.map(|it| it.2))
}

pub fn exception<'py>(py: Python<'py>, error: &Error) -> PyResult<Bound<'py, PyAny>> {
    let class = match error.kind() {
        ErrorKind::Io => "FileError",
        ErrorKind::Rules => "RulesError",
        ErrorKind::Board => "BoardError",
        ErrorKind::Move => "MoveError",
        ErrorKind::Fault => "FaultError",
        ErrorKind::Limit => "LimitError",
        _ => "RequestError",
    };
    let mistakes = Vec::from_iter(error.diagnostics().iter().map(mistake));
    py.import(MODULE)?.getattr(class)?.call1((mistakes, error.limit().map(Limit::key)))
}

pub fn warn(py: Python, warnings: &[Diagnostic]) -> PyResult<()> {
    let warn = |it: &Diagnostic| py.import(MODULE)?.call_method1("warn", (it.to_string(),));
    warnings.iter().try_for_each(|it| warn(it).map(drop))
}

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for gridwright::Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| {
            Python::attach(|py| exception(py, &error).map_or_else(|it| it, PyErr::from_value))
        })
    }
}
