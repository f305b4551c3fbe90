//! Formulas.

use super::number::Number;
use super::values::{Offsets, Value, limit_ways, plane_of};
use super::{Lowered, Lowering, Var};
use crate::compiled::bits::Bits;
use crate::compiled::logic::{Lit, ONE, ZERO};
use gridwright_core::arithmetic;
use gridwright_core::game::{Dir, Expr, FieldId, Op, Reduce, Tiling, Type};

const MAX_TABLE: usize = 4096;

impl Lowering<'_> {
    pub(super) fn number(&mut self, expr: &Expr, care: Lit) -> Lowered<Number> {
        match self.value(expr, care)? {
            Value::Number(number) => Ok(number),
            Value::Direction(_) => unreachable!("the checker keeps numbers and directions apart"),
        }
    }

    pub(super) fn direction(&mut self, expr: &Expr, care: Lit) -> Lowered<Offsets> {
        match self.value(expr, care)? {
            Value::Direction(ways) => Ok(ways),
            Value::Number(_) => unreachable!("the checker keeps numbers and directions apart"),
        }
    }

    pub(super) fn flag(&mut self, expr: &Expr, care: Lit) -> Lowered<Lit> {
        Ok(self.number(expr, care)?.digit(0))
    }

    /// Those of `cells` on which `flag` holds.
    pub(super) fn narrow(&mut self, cells: Lit, flag: &Expr) -> Lowered<Lit> {
        let holds = self.flag(flag, cells)?;
        Ok(self.b.and(cells, holds))
    }

    pub(super) fn value(&mut self, expr: &Expr, care: Lit) -> Lowered<Value> {
        self.check_size()?;
        let args = &expr.args[..];
        let geometry = self.stage.geometry;
        let value = match expr.op {
            Op::Const(value) => Value::constant(expr.ty, value),
            Op::Param(param) => Value::constant(expr.ty, self.stage.params[param][0]),
            Op::Length(param) => Value::constant(expr.ty, self.stage.params[param].len() as i64),
            Op::Holds(param) => {
                let (value, table) = (self.number(&args[0], care)?, &self.stage.params[param]);
                if table.len() > MAX_TABLE {
                    return Err(format!("a table has over {MAX_TABLE} entries"));
                }
                let equal = Vec::from_iter(table.iter().map(|&it| self.b.is(&value, it.into())));
                Value::flag(self.b.either(equal))
            }
            Op::Layer(var) => {
                let Var::Marked(mark) = self.vars[var] else {
                    return Err("a `Target` reads a field of kinds on several layers".into());
                };
                Value::Number(self.all_classes().into_iter().fold(
                    Number::constant(0),
                    |others, class| {
                        let marked = *self.mark(class, mark);
                        let (is_own, layer) =
                            (self.b.any(marked), self.schema.classes[class].layer);
                        self.b.choose(is_own, &Number::constant(layer as i128), &others)
                    },
                ))
            }
            Op::Rows => Value::constant(expr.ty, geometry.rows as i64),
            Op::Cols => Value::constant(expr.ty, geometry.cols as i64),
            Op::Row | Op::Col => Value::Number(self.coordinate(usize::from(expr.op == Op::Col))),
            Op::Counter(counter) => {
                let code = &self.schema.counters[counter];
                self.b.decode(code, &self.state.counters[code.digits.clone()])?
            }
            Op::Kind(kind) => Value::flag(
                self.cells_of(&self.classes(&[kind]), |this, class| this.state.anchors[class]),
            ),
            Op::Field(field) => self.field(field)?,
            Op::Var(var) => match self.vars[var].clone() {
                Var::Value(value) => value,
                Var::Cell(cells) | Var::Cells(cells) => Value::flag(cells),
                Var::Marked(mark) => Value::flag(
                    self.cells_of(&self.all_classes(), |this, class| *this.mark(class, mark)),
                ),
            },
            Op::Pattern(index) => self.value(&self.stage.patterns[index], care)?,
            Op::Entry => self.entry(expr, care)?,
            Op::Axis(axis) => {
                let ways = self.direction(&args[0], care)?;
                let along = |&(dir, _): &(Dir, Lit)| i128::from([dir.rows, dir.cols][axis]);
                let [min, max] =
                    [i128::min, i128::max].map(|end| ways.iter().map(along).fold(0, end));
                Value::Number(Number::new(min, max, |digit| {
                    self.b.union(ways.iter().filter(|way| along(way) >> digit & 1 == 1))
                }))
            }
            Op::Walled => {
                let ways = self.direction(&args[0], care)?;
                let stopped: Vec<_> = ways
                    .iter()
                    .map(|&(dir, cells)| {
                        let wall = self.walled(dir);
                        self.b.and(cells, wall)
                    })
                    .collect();
                Value::flag(self.b.either(stopped))
            }
            Op::Chance => self.chance(args, care)?,
            Op::Not => Value::flag(!self.flag(&args[0], care)?),
            Op::And | Op::Or => {
                let or = expr.op == Op::Or;
                let open = self.flag(&args[0], care)?.negated_if(or);
                let care = self.b.and(care, open);
                let second = self.flag(&args[1], care)?.negated_if(or);
                Value::flag(self.b.and(open, second).negated_if(or))
            }
            Op::If => {
                let condition = self.flag(&args[0], care)?;
                let cares = [condition, !condition].map(|side| self.b.and(care, side));
                let then = self.value(&args[1], cares[0])?;
                let otherwise = self.value(&args[2], cares[1])?;
                self.either_value(condition, then, otherwise)?
            }
            Op::Look => self.look(args, care)?,
            Op::Neighbours { diagonal } => {
                Value::Number(self.neighbours(&args[0], diagonal, care)?)
            }
            Op::Reduce(how) => self.reduce(how, args, care)?,
            Op::Per(how) => self.reduce_per_label(how, args, care)?,
            Op::Traverse(function) => self.traversal(function, args, care)?,
            Op::Equal if args[0].ty == Type::Direction => {
                Value::flag(self.same_direction(args, care)?)
            }
            arithmetic!() if expr.ty == Type::Direction => {
                Value::Direction(self.offset(expr, care)?)
            }
            Op::Table(_) | arithmetic!() => Value::Number(self.arithmetic(expr, care)?),
        };
        match &value {
            Value::Number(number) => self.within_64_bits(number, expr).map(|()| value),
            Value::Direction(_) => Ok(value),
        }
    }

    pub(super) fn within_64_bits(&self, number: &Number, expr: &Expr) -> Lowered {
        if number.min >= i64::MIN.into() && number.max <= i64::MAX.into() {
            return Ok(());
        }
        let source = &self.game.source;
        let line = source.line(expr.span);
        Err(format!("`{}` on line {line} could pass 64 bits", source.excerpt(expr.span)))
    }

    fn entry(&mut self, expr: &Expr, care: Lit) -> Lowered<Value> {
        let index = self.number(&expr.args[0], care)?;
        let missing = self.b.outside(&index, 0, expr.args.len() as i64 - 2);
        self.fault_if(care, missing);
        let mut found = Value::constant(expr.ty, 0);
        for (entry, place) in expr.args[1..].iter().zip(0..) {
            let here = self.b.is(&index, place);
            if here != ZERO {
                let care = self.b.and(care, here);
                let value = self.value(entry, care)?;
                found = self.either_value(here, value, found)?;
            }
        }
        Ok(found)
    }

    pub(super) fn either_value(
        &mut self,
        condition: Lit,
        then: Value,
        otherwise: Value,
    ) -> Lowered<Value> {
        if let (Value::Number(then), Value::Number(otherwise)) = (&then, &otherwise) {
            return Ok(Value::Number(self.b.choose(condition, then, otherwise)));
        }
        let then = then.map(|it| self.b.and(it, condition));
        let otherwise = otherwise.map(|it| self.b.and(it, !condition));
        self.b.overlay(then, otherwise)
    }

    /// Each cell's row (0) or column (1).
    pub(super) fn coordinate(&mut self, axis: usize) -> Number {
        let geometry = self.stage.geometry;
        let number = self.coordinates[axis].get_or_insert_with(|| {
            Number::new(0, [geometry.rows, geometry.cols][axis] as i128 - 1, |digit| {
                let rows = (0..geometry.rows).filter(|row| axis == 1 || row >> digit & 1 == 1);
                let cells = rows.flat_map(|row| {
                    (0..geometry.cols)
                        .filter(|col| axis == 0 || col >> digit & 1 == 1)
                        .map(move |col| row * geometry.cols + col)
                });
                let name = || format!("{}#{digit}", ["row", "col"][axis]);
                self.b.constant(name, Bits::from_cells(cells, geometry.cells()))
            })
        });
        number.clone()
    }

    fn field(&mut self, field: FieldId) -> Lowered<Value> {
        let owner = self.game.kinds.iter().position(|kind| kind.fields.contains(&field));
        let classes = self.classes(owner.as_slice());
        let code = &self.schema.fields[field];
        let plane =
            |digit: usize| self.cells_of(&classes, |this, class| this.state.attached[class][digit]);
        let digits: Vec<Lit> = code.digits.clone().map(plane).collect();
        self.b.decode(code, &digits)
    }

    fn arithmetic(&mut self, expr: &Expr, care: Lit) -> Lowered<Number> {
        let a = self.number(&expr.args[0], care)?;
        let b = expr.args.get(1).map_or(Ok(Number::constant(0)), |arg| self.number(arg, care))?;
        Ok(match expr.op {
            Op::Table(param) => {
                let table = &self.stage.params[param];
                if let Some(&entry) = a.value().and_then(|it| table.get(usize::try_from(it).ok()?))
                {
                    return Ok(Number::constant(entry.into()));
                } else if table.len() > MAX_TABLE {
                    return Err(format!("a table has over {MAX_TABLE} entries"));
                }
                let missing = self.b.outside(&a, 0, table.len() as i64 - 1);
                self.fault_if(care, missing);
                table.iter().zip(0..).fold(b, |others, (&entry, index)| {
                    let here = self.b.is(&a, index);
                    self.b.choose(here, &Number::constant(entry.into()), &others)
                })
            }
            Op::Xor => Number::flag(self.b.xor(a.digit(0), b.digit(0))),
            Op::Equal => Number::flag(self.b.equal(&a, &b)),
            Op::Less => Number::flag(self.b.less(&a, &b)),
            Op::Greater => Number::flag(self.b.less(&b, &a)),
            Op::Negate => self.b.subtract(&b, &a),
            Op::Abs => self.b.magnitude(&a),
            Op::Add => self.b.add(&a, &b),
            Op::Subtract => self.b.subtract(&a, &b),
            Op::Multiply if a.value().is_some() => self.b.multiply(&b, &a),
            Op::Multiply => self.b.multiply(&a, &b),
            Op::Least | Op::Most => self.extreme(expr.op == Op::Most, &a, &b),
            Op::Divide | Op::Remainder => {
                let zero = self.b.is(&b, 0);
                let (quotient, remainder) = self.b.divide(&a, &b);
                self.fault_if(care, zero);
                if expr.op == Op::Divide { quotient } else { remainder }
            }
            op => return Err(format!("{op:?} has no circuit")),
        })
    }

    pub(super) fn extreme(&mut self, most: bool, a: &Number, b: &Number) -> Number {
        let less = self.b.less(a, b);
        let pick = if most { i128::max } else { i128::min };
        self.b.choose(less.negated_if(most), a, b).within(pick(a.min, b.min), pick(a.max, b.max))
    }

    /// Arithmetic on directions: the operation on each pair of offsets, where both apply.
    fn offset(&mut self, expr: &Expr, care: Lit) -> Lowered<Offsets> {
        let terms: Vec<(Dir, i64, Lit)> = match expr.op {
            Op::Multiply => {
                let factor = self.number(&expr.args[0], care)?;
                limit_ways(factor.max - factor.min + 1)?;
                (factor.min..=factor.max)
                    .map(|times| (Dir::STAY, times as i64, self.b.is(&factor, times)))
                    .collect()
            }
            Op::Negate => vec![(Dir::STAY, -1, ONE)],
            Op::Rotate => vec![(Dir::STAY, 1, ONE)],
            op @ (Op::Add | Op::Subtract) => {
                let first = self.direction(&expr.args[0], care)?;
                let sign = if op == Op::Add { 1 } else { -1 };
                let ways = self.b.with_stay(&first).into_iter();
                ways.map(|(dir, cells)| (dir, sign, cells)).collect()
            }
            op => return Err(format!("{op:?} has no circuit")),
        };
        let last = self.direction(&expr.args[expr.args.len() - 1], care)?;
        let mut ways = Vec::new();
        for (dir, there) in self.b.with_stay(&last) {
            for &(base, times, here) in &terms {
                let both = self.b.and(here, there);
                match base.plus(times, if expr.op == Op::Rotate { dir.rotated() } else { dir }) {
                    Some(dir) => ways.push((dir, both)),
                    None => self.fault_if(care, both),
                }
            }
        }
        self.b.ways(ways)
    }

    fn same_direction(&mut self, args: &[Expr], care: Lit) -> Lowered<Lit> {
        let a = self.direction(&args[0], care)?;
        let b = self.direction(&args[1], care)?;
        let a = self.b.with_stay(&a);
        let b = self.b.with_stay(&b);
        let agree = a.iter().map(|&(dir, cells)| self.b.and(cells, plane_of(&b, dir)));
        let agree: Vec<_> = agree.collect();
        Ok(self.b.either(agree))
    }

    /// The cells that are looked at from those that care.
    fn looked_at(&mut self, ways: &[(Dir, Lit)], care: Lit) -> Lit {
        ways.iter().fold(ZERO, |seen, &(dir, cells)| {
            let lookers = self.b.and(care, cells);
            let there = self.b.shift(lookers, dir);
            self.b.or(seen, there)
        })
    }

    fn look(&mut self, args: &[Expr], care: Lit) -> Lowered<Value> {
        let ways = self.direction(&args[1], care)?;
        let ways = self.b.with_stay(&ways);
        let care = self.looked_at(&ways, care);
        let grid = self.value(&args[0], care)?;
        ways.into_iter().try_fold(Value::constant(args[0].ty, 0), |seen, (dir, cells)| {
            let there = grid.map(|plane| {
                let there = self.b.shift(plane, dir.reversed());
                self.b.and(there, cells)
            });
            self.b.overlay(seen, there)
        })
    }

    fn neighbours(&mut self, grid: &Expr, diagonal: bool, care: Lit) -> Lowered<Number> {
        let ways: Offsets =
            Tiling::Square.neighbours(diagonal).iter().map(|&dir| (dir, ONE)).collect();
        let care = self.looked_at(&ways, care);
        let grid = self.number(grid, care)?;
        let terms: Vec<_> =
            ways.iter().map(|&(dir, _)| (grid.map(|plane| self.b.shift(plane, dir)), 0)).collect();
        let count = terms.len() as i128;
        Ok(self.b.total(&terms, grid.min.min(0) * count, grid.max.max(0) * count))
    }

    fn reduce(&mut self, how: Reduce, args: &[Expr], care: Lit) -> Lowered<Value> {
        let care = self.b.any(care);
        let mut cells = self.flag(&args[1], care)?;
        if how == Reduce::First && !self.is_one_cell(&args[1]) {
            cells = self.b.first(cells);
        }
        let read = self.b.and(care, cells);
        let some = self.b.any(cells);
        let values = self.value(&args[0], read)?;
        let best = self.total(how, &values, cells);
        if !matches!(how, Reduce::Min | Reduce::Max) {
            return Ok(best);
        }
        let Some(otherwise) = args.get(2) else {
            self.fault_if(care, !some);
            return Ok(best);
        };
        let care = self.b.and(care, !some);
        let otherwise = self.value(otherwise, care)?;
        self.either_value(some, best, otherwise)
    }

    /// What `values` come to on `cells`; for `First`, that is one cell. Of none, it is 0.
    pub(super) fn total(&mut self, how: Reduce, values: &Value, mut cells: Lit) -> Value {
        match (how, values) {
            (Reduce::Sum, Value::Number(number)) => return Value::Number(self.sum(number, cells)),
            (Reduce::Min | Reduce::Max, Value::Number(number)) => {
                let ranks = [number.ranks(how == Reduce::Max)];
                self.b.keep_best(std::slice::from_mut(&mut cells), &ranks);
            }
            _ => {}
        }
        values.map(|plane| self.b.meet(plane, cells))
    }

    pub(super) fn is_one_cell(&self, expr: &Expr) -> bool {
        matches!(expr.op, Op::Var(var) if matches!(self.vars[var], Var::Cell(_)))
    }

    fn sum(&mut self, number: &Number, cells: Lit) -> Number {
        let mut terms = Vec::new();
        for (power, &digit) in number.digits.iter().enumerate() {
            let set = self.b.and(digit, cells);
            let count = Number::unsigned(&self.b.count(set));
            let is_sign = number.min < 0 && power + 1 == number.digits.len();
            let term = if is_sign { self.b.subtract(&Number::constant(0), &count) } else { count };
            terms.push((term, power));
        }
        let cells = self.stage.geometry.cells() as i128;
        self.b.total(&terms, number.min.min(0) * cells, number.max.max(0) * cells)
    }
}
