//! Works out what a scenario's expectation is about, and compares.

use super::scenario::{Scenario, dedent};
use super::script::{Script, Wish};
use crate::error::{Diagnostic, ErrorKind};
use crate::syntax::scenario::Expect;
use crate::syntax::{Entries, Literal};
use crate::{Board, Error, Options, Position, Result};

/// A result, in a form that can be compared and written as RON.
#[derive(Clone, PartialEq)]
pub(super) enum Value {
    /// It does not apply, as the moves of a board that has no solution.
    Absent,
    Number(i64),
    Numbers(Vec<u64>),
    /// The name of a variant.
    Word(String),
    Text(String),
    Rows(Vec<String>),
}

impl std::fmt::Display for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Absent => out.write_str("None"),
            Self::Number(number) => write!(out, "{number}"),
            Self::Numbers(numbers) => write!(out, "{numbers:?}"),
            Self::Word(word) => out.write_str(word),
            Self::Text(text) => write!(out, "{text:?}"),
            Self::Rows(rows) => write!(out, "{:?}", rows.join("\n")),
        }
    }
}

/// One result that an expectation can state.
pub(super) struct Claim<'a> {
    pub name: String,
    /// What it states, if it does.
    pub written: Option<Literal<'a>>,
    pub actual: Value,
    /// Blessing adds it to an expectation that states nothing.
    pub usual: bool,
}

impl Claim<'_> {
    /// What is written, if that differs from the actual result.
    pub fn mismatch(&self, scenario: &Scenario) -> Option<Value> {
        let written = self.written?;
        let text = scenario.text(written).ok().map(|text| text.value);
        let expected = match &self.actual {
            Value::Number(_) => ron::from_str(written.0).ok().map(Value::Number),
            Value::Numbers(_) => ron::from_str(written.0).ok().map(Value::Numbers),
            Value::Text(_) => text.map(|text| {
                Value::Text(text.split(';').map(str::trim).collect::<Vec<_>>().join("; "))
            }),
            Value::Rows(_) => text.map(|text| Value::Rows(tidy(&text))),
            Value::Word(_) | Value::Absent => None,
        };
        let expected = expected.unwrap_or_else(|| Value::Word(written.0.into()));
        // Rows of words may be aligned in any way.
        let words = |rows: &[String]| {
            rows.iter()
                .map(|row| row.split_whitespace().collect::<Vec<_>>().join(" "))
                .collect::<Vec<_>>()
        };
        match (&expected, &self.actual) {
            (Value::Rows(a), Value::Rows(b))
                if scenario.rules.game.format.words && words(a) == words(b) =>
            {
                None
            }
            _ => (expected != self.actual).then_some(expected),
        }
    }
}

/// Rows without their shared indentation, or the blank lines around them.
fn tidy(text: &str) -> Vec<String> {
    let rows = dedent(text).0.lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
    rows.trim_matches('\n').lines().map(String::from).collect()
}

/// Runs what `expect` is about, and returns every result that it could state.
pub(super) fn claims<'a>(
    scenario: &Scenario,
    board: &Board,
    expect: &Expect<'a>,
    options: &Options,
) -> Result<Vec<Claim<'a>>> {
    let text = |literal: Option<Literal>| {
        literal.map(|it| scenario.text(it).map(|text| text.value)).transpose()
    };
    let bounded = |max_moves: Option<Literal>| match max_moves {
        Some(literal) => match super::args::bound(&scenario.text(literal)?.value) {
            Ok(bound) => Ok(options.clone().max_moves(bound.0)),
            Err(why) => Err(scenario.mistake(literal, why)),
        },
        None => Ok(options.clone()),
    };
    let claim =
        |name: &str, written, actual, usual| Claim { name: name.into(), written, actual, usual };
    let number = |number: Option<i64>| number.map_or(Value::Absent, Value::Number);
    let stopped = |limit| {
        Diagnostic::new(format!("the search was stopped by {limit}")).fail(ErrorKind::Limit)
    };
    Ok(match *expect {
        Expect::Solve { max_moves, status, moves, score, setup, solution } => {
            let found = board.solve(&bounded(max_moves)?)?;
            found.limit().map_or(Ok(()), |limit| Err(stopped(limit)))?;
            let list = |list: &[String]| {
                found.length().map_or(Value::Absent, |_| Value::Text(list.join("; ")))
            };
            vec![
                claim(
                    "status",
                    status,
                    Value::Word(format!("{:?}", found.outcome())),
                    found.length().is_none(),
                ),
                claim("score", score, number(found.score()), true),
                claim("moves", moves, number(found.length().map(|it| it as i64)), true),
                claim("setup", setup, list(found.setup()), false),
                claim("solution", solution, list(found.moves()), false),
            ]
        }
        Expect::Count { max_moves, past_goal, states, depths } => {
            let count = board.count(&bounded(max_moves)?.past_goal(past_goal))?;
            count.limit().map_or(Ok(()), |limit| Err(stopped(limit)))?;
            vec![
                claim("states", states, Value::Number(count.states() as i64), true),
                claim("depths", depths, Value::Numbers(count.depths().into()), false),
            ]
        }
        Expect::Run {
            setup,
            moves,
            turns,
            status,
            score,
            board: rows,
            ref counts,
            ref counters,
        } => {
            let (setup, moves) = (text(setup)?, text(moves)?);
            let end = Script::new(
                board,
                Wish { setup: setup.as_deref(), moves: moves.as_deref(), turns },
                options,
            )?
            .finish()?;
            let mut claims = vec![
                claim("status", status, Value::Word(format!("{:?}", end.status())), true),
                claim("score", score, number(end.score().ok().flatten()), false),
                claim("board", rows, Value::Rows(tidy(&end.rows().join("\n"))), true),
            ];
            claims.extend(named(
                scenario,
                counts,
                end.counts().iter().map(|&(kind, count)| (kind, count as i64)).collect(),
            )?);
            claims.extend(named(scenario, counters, end.counters())?);
            claims
        }
        Expect::Illegal { setup, moves } => {
            let (mut position, spelt) =
                (board.start_with(&text(setup)?.unwrap_or_default())?, scenario.text(moves)?.value);
            refuses_last(&mut position, &spelt).map(|()| Vec::new())?
        }
    })
}

fn named<'a>(
    scenario: &Scenario,
    written: &Entries<'a, Literal<'a>>,
    actual: Vec<(&str, i64)>,
) -> Result<Vec<Claim<'a>>> {
    let claim = |&(key, value): &(Literal, Literal<'a>)| {
        let name = scenario.text(key)?;
        let unknown = || {
            let mistake =
                scenario.source.diagnose(name.span, format!("unknown name `{}`", name.value));
            mistake.suggest(&name.value, actual.iter().map(|it| it.0)).fail(ErrorKind::Rules)
        };
        let actual =
            Value::Number(actual.iter().find(|it| it.0 == name.value).ok_or_else(unknown)?.1);
        Ok(Claim { name: name.value, written: Some(value), actual, usual: false })
    };
    written.0.iter().map(claim).collect()
}

/// Fails unless the rules allow every move but the last, and refuse that one.
fn refuses_last(position: &mut Position, moves: &str) -> Result<()> {
    let mut moves = position.split_moves(moves);
    let last = moves.pop().unwrap_or_default();
    moves.iter().try_for_each(|earlier| position.apply(earlier))?;
    // A misspelt move is a mistake in the scenario, and proves nothing.
    position.read_move(&last)?;
    match position.apply(&last) {
        Err(why) if why.kind() == ErrorKind::Move => Ok(()),
        Err(why) => Err(why),
        Ok(()) => Err(Error::request(format!("`{last}` is legal")).help(
            "only `Require` and `must` make a move illegal; a blocked one just changes nothing",
        )),
    }
}
