//! Terms made of one or two others, on the same cell.

use gridwright_core::game::{Dir, Op, Type};

use super::term::{Code, Region, Term};

/// The bounds that a number and a direction cannot pass without a fault.
pub const LARGEST: u64 = i64::MAX as u64;
pub const LONGEST: u64 = 1 << 30;

pub fn bound_of_value(ty: Type, value: i64) -> u64 {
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

fn binary(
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

/// The code for [`Op::apply`].
pub fn operation(op: Op, ty: Type, args: &[Term]) -> Code {
    // Each of these gets a closure of its own, in which the choice of operation is compiled away.
    macro_rules! specialised {
        ($($ty:ident: $($op:ident)+;)+) => {
            match (op, ty, args) {
                $($((Op::$op, Type::$ty, [a, b]) => binary(a, b, |a, b| Op::$op.apply(Type::$ty, a, b)),)+)+
                (Op::Negate, _, [a]) => unary(a, |a| Op::Negate.apply(Type::Number, a, 0)),
                (Op::Abs, _, [a]) => unary(a, |a| Op::Abs.apply(Type::Number, a, 0)),
                (Op::Rotate, _, [a]) => unary(a, |a| Op::Rotate.apply(Type::Direction, a, 0)),
                (Op::Axis(axis), _, [a]) => unary(a, move |a| Op::Axis(axis).apply(ty, a, 0)),
                (.., [a]) => unary(a, move |a| op.apply(ty, a, 0)),
                _ => binary(&args[0], &args[1], move |a, b| op.apply(ty, a, b)),
            }
        };
    }
    specialised! {
        Flag: Xor Equal Less Greater;
        Number: Add Subtract Multiply Divide Remainder Least Most;
        Direction: Add Subtract Multiply;
    }
}

/// Marks a term as able to fault if its bound is past what its type holds.
pub fn bounded(term: Term, ty: Type) -> Term {
    let most = if ty == Type::Direction { LONGEST } else { LARGEST };
    Term { is_safe: term.is_safe && term.bound <= most, bound: term.bound.min(most + 1), ..term }
}

pub fn arithmetic(op: Op, ty: Type, args: &[Term]) -> Term {
    let (a, b) = (&args[0], &args[args.len() - 1]);
    let bound = match op {
        Op::Axis(_) | Op::Rotate | Op::Negate | Op::Abs | Op::Divide => a.bound,
        Op::Xor => 1,
        Op::Least | Op::Most => a.bound.max(b.bound),
        Op::Add | Op::Subtract => a.bound.saturating_add(b.bound),
        Op::Multiply => a.bound.saturating_mul(b.bound),
        Op::Remainder => b.bound,
        // Nothing is known of any other, so it may fault, and be anything anywhere.
        _ => return Term { is_safe: false, ..Term::of(operation(op, ty, args), LARGEST, &[a, b]) },
    };
    let term = Term::of(operation(op, ty, args), bound, &[a, b]);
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
