//! Checks a view against the rules, and lists its planes.

use gridwright_core::check::check_formula;
use gridwright_core::game::{Expr, Tiling, Type};
use gridwright_core::wording::printable;
use itertools::Itertools;

use super::planes::{self, Part, Plane, Shows, widen};
use super::view::View;
use super::{MOST_NUMBERS, too_many};
use crate::error::{Error, Result};
use crate::loading::board::Board;
use crate::options::Options;

/// Its formulas are indices.
pub(super) struct Window {
    pub around: usize,
    pub facing: Option<usize>,
    pub at: (usize, usize),
}

pub(super) struct Observer {
    pub planes: Vec<Plane>,
    /// The rows and the columns of a plane.
    pub size: (usize, usize),
    /// Of all planes together.
    pub range: (i64, i64),
    /// Each with its text.
    pub formulas: Vec<(String, Expr)>,
    pub window: Option<Window>,
    pub hidden: Option<usize>,
    pub options: Options,
}

impl Observer {
    pub fn new(
        boards: &[Board],
        size: (usize, usize),
        view: &View,
        options: &Options,
    ) -> Result<Self> {
        let mut this = Self {
            planes: Vec::new(),
            size,
            range: (0, 1),
            formulas: Vec::new(),
            window: None,
            hidden: None,
            options: options.clone(),
        };
        let mut named = planes::of_rules(&boards[0], !view.omits_params, &this.options);
        for (text, range) in &view.extra {
            let extra = this.extra(boards, text, *range)?;
            if extra.first().is_some_and(|first| named.iter().any(|it| it.0 == first.0)) {
                return Err(Error::request(format!("`{}` has a plane already", printable(text))));
            }
            named.extend(extra);
        }
        this.add_window(&boards[0], view)?;
        if let Some(text) = &view.hidden {
            this.hidden = Some(this.formula(&boards[0], "hidden", text, Some(Type::Flag))?);
        }
        if this.size.0.saturating_mul(this.size.1).saturating_mul(named.len()) > MOST_NUMBERS {
            return Err(too_many("numbers in an observation"));
        }
        this.planes = named.into_iter().map(|it| Plane::new(it, boards, &this.options)).collect();
        if view.facing.is_some() {
            // A turn swaps the two axes of a direction, and reverses one.
            for (down, right) in this.planes.iter_mut().filter(|it| it.shows.is_axis()).tuples() {
                let (low, high) = widen(down.range, right.range);
                down.range = widen((low, high), (-high, low.saturating_neg()));
                right.range = down.range;
            }
        }
        this.range = this.planes.iter().map(Plane::range).fold((0, 1), widen);
        Ok(this)
    }

    /// Checks a formula that the view has for `what`, and gives its index.
    fn formula(
        &mut self,
        board: &Board,
        what: &str,
        text: &str,
        ty: Option<Type>,
    ) -> Result<usize> {
        let expr = check_formula(&board.game().source, what, text)?;
        if let Some(ty) = ty.filter(|&ty| ty != expr.ty) {
            let (text, ty, own) = (printable(text), ty.name(), expr.ty.name());
            return Err(Error::request(format!("`{what}` must be {ty}, and `{text}` is {own}")));
        }
        self.formulas.push((text.into(), expr));
        Ok(self.formulas.len() - 1)
    }

    fn extra(
        &mut self,
        boards: &[Board],
        text: &str,
        range: Option<(i64, i64)>,
    ) -> Result<Vec<planes::Named>> {
        let named =
            planes::of_param(boards, text).or_else(|| planes::of_pattern(boards[0].game(), text));
        if let Some(named) = named {
            let why = format!("`{}` is no formula, so it takes no range", printable(text));
            return range.map_or(Ok(named), |_| Err(Error::request(why)));
        }
        let index = self.formula(&boards[0], "extra", text, None)?;
        let ty = self.formulas[index].1.ty;
        let range = range.unwrap_or(match ty {
            Type::Flag => (0, 1),
            Type::Direction => (-i64::from(i32::MAX), i32::MAX.into()),
            _ => (i64::MIN, i64::MAX),
        });
        if range.0 > range.1 {
            return Err(Error::request(format!("the range of `{}` is empty", printable(text))));
        }
        let plane = |(axis, part)| (format!("{text}{axis}"), Shows::Formula(index, part, range));
        Ok(Part::all(ty).map(plane).collect())
    }

    fn add_window(&mut self, board: &Board, view: &View) -> Result<()> {
        let Some((around, [size, at])) = &view.window else {
            let why = "`facing` turns a window, and there is none";
            return view.facing.as_ref().map_or(Ok(()), |_| Err(Error::request(why)));
        };
        if board.game().tiling != Tiling::Square {
            return Err(Error::request("a window needs square cells on one floor"));
        } else if at.0 >= size.0 || at.1 >= size.1 {
            let ((row, col), (rows, cols)) = (at, size);
            let why = format!("a window of {rows} by {cols} has no cell {row},{col}");
            return Err(Error::request(why));
        }
        let around = self.formula(board, "around", around, Some(Type::Flag))?;
        let facing = view.facing.as_ref();
        let facing = facing.map(|it| self.formula(board, "facing", it, Some(Type::Direction)));
        self.window = Some(Window { around, facing: facing.transpose()?, at: *at });
        self.size = *size;
        Ok(())
    }

    /// The memory for one observation, in the narrowest type that holds it.
    pub fn bytes(&self) -> usize {
        let ((rows, cols), (low, high)) = (self.size, self.range);
        let each = (high.abs_diff(low).ilog2() as usize / 8 + 1).next_power_of_two();
        self.planes.len() * rows * cols * each
    }
}
