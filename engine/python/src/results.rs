//! Results, as the plain data classes of `_results.py`.

use gridwright::{Audit, Count, Entity, FieldValue, Levels, Limit, Solution, Status, Truth};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::classes::Board;
use crate::errors::warn;

pub type Object<'py> = PyResult<Bound<'py, PyAny>>;

/// Calls a class of the package with keywords.
macro_rules! record {
    ($py:expr, $class:ident { $($key:ident: $value:expr),* $(,)? }) => {{
        let fields = pyo3::types::PyDict::new($py);
        $(fields.set_item(stringify!($key), $value)?;)*
        $py.import("gridwright")?.getattr(stringify!($class))?.call((), Some(&fields))
    }};
}
pub(crate) use record;

/// A number that no integer type of Rust is sure to hold.
pub fn whole<'py>(py: Python<'py>, digits: &str) -> Object<'py> {
    // `int` alone refuses more than a few thousand digits.
    py.import("decimal")?.call_method1("Decimal", (digits,))?.call_method0("__int__")
}

/// As `with_params` takes them.
pub fn params<'a, 'py>(
    py: Python<'py>,
    params: impl IntoIterator<Item = (&'a str, &'a [i64])>,
) -> Object<'py> {
    let values = PyDict::new(py);
    for (name, value) in params {
        match value {
            [only] => values.set_item(name, only)?,
            table => values.set_item(name, table)?,
        }
    }
    Ok(values.into_any())
}

pub fn solution<'py>(py: Python<'py>, it: &Solution) -> Object<'py> {
    warn(py, it.warnings())?;
    record!(
        py,
        Solution {
            outcome: it.outcome().to_string(),
            length: it.length(),
            score: it.score(),
            cost: it.cost(),
            setup: it.setup(),
            moves: it.moves(),
            chance: it.chance(),
            expected: it.expected(),
            error_bound: it.error_bound(),
            result: it.result().map(|result| match result {
                Status::Won => "win",
                Status::Lost => "loss",
                _ => "draw",
            }),
            best_move: it.best_move(),
            limit: it.limit().map(Limit::key),
            at_least: it.at_least(),
            best_found: it.best_found().map(|found| solution(py, found)).transpose()?,
            states: it.states(),
            expanded: it.expanded(),
            engine: it.engine().to_string(),
        }
    )
}

pub fn count<'py>(py: Python<'py>, it: &Count) -> Object<'py> {
    warn(py, it.warnings())?;
    record!(
        py,
        Count {
            states: it.states(),
            depths: it.depths(),
            is_complete: it.is_complete(),
            limit: it.limit().map(Limit::key),
            engine: it.engine().to_string(),
        }
    )
}

pub fn audit<'py>(py: Python<'py>, it: &Audit) -> Object<'py> {
    let parts =
        it.unneeded().map(|parts| Vec::from_iter(parts.iter().map(|it| (it.kind(), it.cells()))));
    record!(
        py,
        Audit {
            solution: solution(py, it.solution())?,
            best_solutions: it.best_solutions().map(|it| whole(py, it)).transpose()?,
            is_unique: it.is_unique(),
            dead_share: it.dead_share(),
            switches: it.switches(),
            detours: it.detours(),
            unneeded: parts,
            unused_steps: it.unused_steps(),
            limit: it.limit().map(Limit::key),
        }
    )
}

pub fn levels<'py>(py: Python<'py>, it: &Levels, template: &Board) -> Object<'py> {
    let board = |inner: &gridwright::Board| Board {
        inner: inner.clone(),
        rules: template.rules.clone_ref(py),
    };
    record!(
        py,
        Levels {
            boards: Vec::from_iter(it.boards().iter().map(board)),
            tried: it.tried(),
            shortfall: it.shortfall(),
            limit: it.limit().map(Limit::key),
        }
    )
}

pub fn truth<'py>(py: Python<'py>, it: &Truth) -> Object<'py> {
    record!(
        py,
        Truth {
            distance: it.distance(),
            best_actions: it.best_actions(),
            is_dead: it.is_dead(),
            value: it.value(),
            score: it.score(),
            cost: it.cost(),
        }
    )
}

pub fn entity<'py>(py: Python<'py>, it: &Entity) -> Object<'py> {
    let fields = PyDict::new(py);
    for (name, value) in it.fields() {
        let value = match value {
            FieldValue::Flag(flag) => flag.into_py_any(py),
            FieldValue::Number(number) => number.into_py_any(py),
            FieldValue::Direction(rows, cols) => (rows, cols).into_py_any(py),
            _ => Ok(py.None()),
        };
        fields.set_item(name, value?)?;
    }
    record!(py, Entity { kind: it.kind(), cells: it.cells(), letter: it.letter(), fields: fields })
}
