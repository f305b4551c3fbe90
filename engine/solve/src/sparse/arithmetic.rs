//! Terms made of one or two others, on the same cell.

use gridwright_core::game::{Dir, Op, Type};

use super::regions::Region;
use super::term::{Code, Term};

/// The sizes that a number and a direction cannot pass without a fault.
pub const LARGEST: u64 = i64::MAX as u64;
pub const LONGEST: u64 = 1 << 30;

pub fn size_of_value(ty: Type, value: i64) -> u64 {
    match (ty, Dir::unpack(value)) {
        (Type::Direction, dir) => dir.rows.unsigned_abs().max(dir.cols.unsigned_abs()).into(),
        _ => value.unsigned_abs(),
    }
}

/// A term's region, if to find that cannot fault.
pub fn safe_region(term: &Term) -> &Region {
    if term.is_safe || matches!(term.region, Region::Kind(..) | Region::Followed(_)) {
        &term.region
    } else {
        &Region::Everywhere
    }
}

pub fn unary(a: &Term, op: impl Fn(i64) -> Option<i64> + Send + Sync + 'static) -> Code {
    let a = a.code.clone();
    Code::new(move |run, cell| {
        let value = op(a.at(run, cell));
        run.or_fault(value)
    })
}

pub fn binary(
    a: &Term,
    b: &Term,
    op: impl Fn(i64, i64) -> Option<i64> + Send + Sync + 'static,
) -> Code {
    let (a, b) = (a.code.clone(), b.code.clone());
    Code::new(move |run, cell| {
        let value = op(a.at(run, cell), b.at(run, cell));
        run.or_fault(value)
    })
}

pub fn not(flag: &Term) -> Term {
    match flag.known() {
        Some(value) => Term::flag(value == 0),
        None => Term::of(unary(flag, |it| Some(1 - it)), 1, &[flag]),
    }
}

/// The quotient, rounded down, and what remains.
fn divide(a: i64, b: i64) -> (Option<i64>, Option<i64>) {
    if b == 0 {
        return (None, None);
    }
    let rest = a.wrapping_rem(b);
    let is_over = rest != 0 && (rest < 0) != (b < 0);
    (
        a.checked_div(b).map(|it| it - i64::from(is_over)),
        Some(if is_over { rest + b } else { rest }),
    )
}

fn sum_of(a: i64, times: i64, b: i64) -> Option<i64> {
    Dir::unpack(a).plus(times, Dir::unpack(b)).map(Dir::pack)
}

/// A term whose size may be past what its type holds, in which case it can fault.
pub fn bounded(term: Term, ty: Type) -> Term {
    let most = if ty == Type::Direction { LONGEST } else { LARGEST };
    Term { is_safe: term.is_safe && term.size <= most, size: term.size.min(most + 1), ..term }
}

pub fn arithmetic(op: Op, ty: Type, args: &[Term]) -> Term {
    let (a, b) = (&args[0], &args[args.len() - 1]);
    let (sum, product) = (a.size.saturating_add(b.size), a.size.saturating_mul(b.size));
    let (code, size) = match (op, ty) {
        (Op::Axis(0), _) => (unary(a, |a| Some(Dir::unpack(a).rows.into())), a.size),
        (Op::Axis(_), _) => (unary(a, |a| Some(Dir::unpack(a).cols.into())), a.size),
        (Op::Rotate, _) => (unary(a, |a| Some(Dir::unpack(a).rotated().pack())), a.size),
        (Op::Negate, _) => (unary(a, i64::checked_neg), a.size),
        (Op::Abs, _) => (unary(a, i64::checked_abs), a.size),
        (Op::Xor, _) => (binary(a, b, |a, b| Some(a ^ b)), 1),
        (Op::Least, _) => (binary(a, b, |a, b| Some(a.min(b))), a.size.max(b.size)),
        (Op::Most, _) => (binary(a, b, |a, b| Some(a.max(b))), a.size.max(b.size)),
        (Op::Add, Type::Direction) => (binary(a, b, |a, b| sum_of(a, 1, b)), sum),
        (Op::Subtract, Type::Direction) => (binary(a, b, |a, b| sum_of(a, -1, b)), sum),
        (Op::Multiply, Type::Direction) => (binary(a, b, |a, b| sum_of(0, a, b)), product),
        (Op::Add, _) => (binary(a, b, i64::checked_add), sum),
        (Op::Subtract, _) => (binary(a, b, i64::checked_sub), sum),
        (Op::Multiply, _) => (binary(a, b, i64::checked_mul), product),
        (Op::Divide, _) => (binary(a, b, |a, b| divide(a, b).0), a.size),
        (Op::Remainder, _) => (binary(a, b, |a, b| divide(a, b).1), b.size),
        _ => unreachable!("{op:?} is no arithmetic"),
    };
    let term = Term::of(code, size, &[a, b]);
    let region = match op {
        _ if args.len() == 1 => a.region.clone(),
        Op::Divide | Op::Remainder if b.known().is_none_or(|divisor| divisor == 0) => {
            return Term { is_safe: false, ..term };
        }
        Op::Divide | Op::Remainder => a.region.clone(),
        Op::Multiply if term.is_safe => Region::smaller(&a.region, &b.region),
        Op::Multiply => Region::Everywhere,
        _ => Region::union(safe_region(a), safe_region(b)),
    };
    Term { region, ..term }
}
