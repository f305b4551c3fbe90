//! Observations as NumPy arrays, in the narrowest type that holds them.

use gridwright::Plane;
use numpy::ndarray::{ArrayD, IxDyn};
use numpy::{Element, IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::results::Object;

#[derive(Clone, Copy)]
pub enum Width {
    Byte,
    Short,
    Int,
    Long,
}

impl Width {
    pub fn of(planes: &[Plane]) -> Self {
        fn holds<T: TryFrom<i64>>(planes: &[Plane]) -> bool {
            let ends = planes.iter().flat_map(|it| <[i64; 2]>::from(it.range()));
            ends.map(T::try_from).all(|it| it.is_ok())
        }
        match () {
            () if holds::<u8>(planes) => Self::Byte,
            () if holds::<i16>(planes) => Self::Short,
            () if holds::<i32>(planes) => Self::Int,
            () => Self::Long,
        }
    }

    pub fn dtype(self) -> &'static str {
        ["uint8", "int16", "int32", "int64"][self as usize]
    }
}

/// Evaluates `$work` with `$type` as the type of that width.
macro_rules! by_width {
    ($width:expr, $type:ident => $work:expr) => {
        crate::arrays::by_width!($width, $type => $work, Byte u8, Short i16, Int i32, Long i64)
    };
    ($width:expr, $type:ident => $work:expr, $($name:ident $own:ty),*) => {
        match $width {
            $(crate::arrays::Width::$name => {
                type $type = $own;
                $work
            })*
        }
    };
}
pub(crate) use by_width;

/// Evaluates `$write` without the GIL, with `$numbers` as those of the array `$out`.
macro_rules! fill {
    ($width:expr, $out:expr, $numbers:ident => $write:expr) => {
        crate::arrays::by_width!($width, T => {
            let mut array: numpy::PyReadwriteArrayDyn<T> = $out.extract()?;
            let $numbers = array.as_slice_mut()?;
            crate::errors::OrRaise::or_raise($out.py().detach(|| $write))
        })
    };
}
pub(crate) use fill;

pub trait Number: Element + Copy + Default + TryFrom<i64> {}
impl<T: Element + Copy + Default + TryFrom<i64>> Number for T {}

pub fn shaped<'py, T: Element>(py: Python<'py>, shape: &[usize], values: Vec<T>) -> Object<'py> {
    let array = ArrayD::from_shape_vec(IxDyn(shape), values);
    Ok(array.map_err(|why| PyValueError::new_err(why.to_string()))?.into_pyarray(py).into_any())
}

/// With NaN for none.
pub fn score_array<'py>(py: Python<'py>, scores: &[Option<i64>]) -> Bound<'py, PyArray1<f64>> {
    PyArray1::from_iter(py, scores.iter().map(|score| score.map_or(f64::NAN, |it| it as f64)))
}
