//! The values of formulas, and how counters and fields hold them.

use super::Lowered;
use super::builder::Builder;
use super::number::{Number, width};
use super::schema::Code;
use crate::compiled::logic::{Lit, ONE, ZERO};
use gridwright_core::game::{Dir, Type};

/// The most offsets that one direction can have.
const MAX_OFFSETS: usize = 1024;

/// A direction: each offset that it can have other than `stay`, in order, with the cells where it does.
pub(super) type Offsets = Vec<(Dir, Lit)>;

#[derive(Clone)]
pub(super) enum Value {
    /// A flag is a number of one digit.
    Number(Number),
    Direction(Offsets),
}

impl Value {
    pub fn flag(flag: Lit) -> Self {
        Self::Number(Number::flag(flag))
    }

    pub fn direction(dir: Dir) -> Self {
        Self::Direction(if dir == Dir::STAY { Vec::new() } else { vec![(dir, ONE)] })
    }

    pub fn constant(ty: Type, value: i64) -> Self {
        match ty {
            Type::Direction => Self::direction(Dir::unpack(value)),
            _ => Self::Number(Number::constant(value.into())),
        }
    }

    /// Changes each plane in a way that may also leave 0.
    pub fn map(&self, mut change: impl FnMut(Lit) -> Lit) -> Self {
        match self {
            Self::Number(number) => Self::Number(number.map(change)),
            Self::Direction(ways) => {
                let changed = ways.iter().map(|&(dir, cells)| (dir, change(cells)));
                Self::Direction(changed.filter(|&(_, cells)| cells != ZERO).collect())
            }
        }
    }
}

/// What a value can be, and so which planes a loop needs to carry it.
#[derive(Clone)]
pub(super) enum Range {
    Number(i128, i128),
    Direction(Vec<Dir>),
}

impl Range {
    /// The range of `value`, with 0 or `stay`.
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Number(number) => Self::Number(number.min.min(0), number.max.max(0)),
            Value::Direction(ways) => Self::Direction(ways.iter().map(|&(dir, _)| dir).collect()),
        }
    }

    pub fn planes(&self, value: &Value) -> Lowered<Vec<Lit>> {
        match (self, value) {
            (&Self::Number(min, max), Value::Number(number)) => {
                Ok((0..width(min, max)).map(|digit| number.digit(digit)).collect())
            }
            (Self::Direction(dirs), Value::Direction(ways))
                if ways.iter().all(|(dir, _)| dirs.contains(dir)) =>
            {
                Ok(dirs.iter().map(|&dir| plane_of(ways, dir)).collect())
            }
            _ => Err("a loop makes a local direction longer than one cell".into()),
        }
    }

    /// Takes [`width`](Self::width) planes, and makes a value of them.
    pub fn value(&self, planes: &mut impl Iterator<Item = Lit>) -> Value {
        match self {
            &Self::Number(min, max) => {
                Value::Number(Number::new(min, max, |_| planes.next().unwrap_or(ZERO)))
            }
            Self::Direction(dirs) => Value::Direction(
                dirs.iter().copied().zip(planes).filter(|&(_, it)| it != ZERO).collect(),
            ),
        }
    }

    pub fn width(&self) -> usize {
        match self {
            &Self::Number(min, max) => width(min, max),
            Self::Direction(dirs) => dirs.len(),
        }
    }
}

/// The plane that is paired with `key`, or else none of the cells.
pub(super) fn plane_of<T: PartialEq>(pairs: &[(T, Lit)], key: T) -> Lit {
    pairs.iter().find(|(own, _)| *own == key).map_or(ZERO, |&(_, plane)| plane)
}

pub(super) fn limit_ways(count: i128) -> Lowered {
    let too_many = || format!("a direction can have over {MAX_OFFSETS} different offsets");
    if count <= MAX_OFFSETS as i128 { Ok(()) } else { Err(too_many()) }
}

impl Builder {
    /// The cells that are in any of some planes, whatever each is paired with.
    pub fn union<'a, T: 'a>(&mut self, pairs: impl IntoIterator<Item = &'a (T, Lit)>) -> Lit {
        self.either(pairs.into_iter().map(|&(_, plane)| plane))
    }

    /// Sorts offsets, and joins those that are equal.
    pub fn ways(&mut self, mut ways: Offsets) -> Lowered<Offsets> {
        ways.retain(|&(dir, cells)| dir != Dir::STAY && cells != ZERO);
        ways.sort();
        let joined: Offsets = ways
            .chunk_by(|(a, _), (b, _)| a == b)
            .filter_map(|same| same.first().map(|&(dir, _)| (dir, self.union(same))))
            .collect();
        limit_ways(joined.len() as i128).map(|()| joined)
    }

    pub fn with_stay(&mut self, ways: &Offsets) -> Offsets {
        let stays = !self.union(ways);
        ways.iter().copied().chain((stays != ZERO).then_some((Dir::STAY, stays))).collect()
    }

    /// Two values of which, on each cell, at most one is not 0.
    pub fn overlay(&mut self, a: Value, b: Value) -> Lowered<Value> {
        Ok(match (a, b) {
            (Value::Number(a), Value::Number(b)) => {
                Value::Number(Number::new(a.min.min(b.min), a.max.max(b.max), |digit| {
                    self.or(a.digit(digit), b.digit(digit))
                }))
            }
            (Value::Direction(a), Value::Direction(b)) => {
                Value::Direction(self.ways([a, b].concat())?)
            }
            _ => unreachable!("the checker keeps numbers and directions apart"),
        })
    }

    pub fn decode(&mut self, code: &Code, digits: &[Lit]) -> Lowered<Value> {
        let (min, max) = code.range();
        let number = |digits: &[Lit]| Number::new(min, max, |digit| digits[digit]);
        if code.ty != Type::Direction {
            return Ok(Value::Number(number(digits)));
        }
        limit_ways((max - min + 1).saturating_pow(2))?;
        let (rows, cols) = digits.split_at(digits.len() / 2);
        let mut ways = Vec::new();
        for (down, right) in
            (min..=max).flat_map(|down| (min..=max).map(move |right| (down, right)))
        {
            let axes = [self.is(&number(rows), down), self.is(&number(cols), right)];
            ways.push((Dir::new(down as i32, right as i32), self.all(axes)));
        }
        self.ways(ways).map(Value::Direction)
    }

    /// A value's digits, and where it is outside its bounds.
    pub fn encode(&mut self, code: &Code, value: &Value) -> (Vec<Lit>, Lit) {
        let digits = 0..code.digits.len();
        match value {
            Value::Number(number) => (
                digits.map(|digit| number.digit(digit)).collect(),
                self.outside(number, code.bounds.min, code.bounds.max),
            ),
            Value::Direction(ways) => {
                let mut cells_where = |holds: &dyn Fn(i64) -> bool| {
                    self.union(ways.iter().filter(|(dir, _)| holds(dir.pack())))
                };
                let digits = digits
                    .map(|digit| cells_where(&|value| code.write(value) >> digit & 1 == 1))
                    .collect();
                (digits, cells_where(&|value| !code.bounds.hold(code.ty, value)))
            }
        }
    }
}
