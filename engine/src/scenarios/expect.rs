//! Works out what a scenario's expectation is about, and compares.

use gridwright_core::game::Status;
use gridwright_core::syntax::{Entries, Literal};
use gridwright_search::Watch;

use super::tree::{Expect, Tree, read_bound};
use super::{Scenario, bad, dedent};
use crate::error::{Error, ErrorKind, Result};
use crate::loading::board::Board;
use crate::options::Options;
use crate::playing::position::Position;
use crate::solving::replay::{Replay, Script};
use crate::solving::solve::Outcome;
use crate::text::letters::split_moves;

/// A result, in a form that can be compared and written as RON.
#[derive(Clone, PartialEq)]
pub(super) enum Figure {
    /// It does not apply, as the moves of a board that has no solution.
    Absent,
    Number(i64),
    /// It is written to six places, and compared within those.
    Fraction(f64),
    Numbers(Vec<u64>),
    /// The name of a variant.
    Word(String),
    Text(String),
    Rows(Vec<String>),
}

impl std::fmt::Display for Figure {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Absent => out.write_str("None"),
            Self::Number(number) => write!(out, "{number}"),
            Self::Fraction(number) => write!(out, "{number:.6}"),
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
    pub actual: Figure,
    /// Blessing adds it to an expectation that states nothing.
    pub usual: bool,
}

impl Claim<'_> {
    /// What is written, if that differs from the actual result.
    pub fn mismatch(&self, scenario: &Scenario) -> Option<Figure> {
        let written = self.written?;
        let text = scenario.text(written).ok().map(|text| text.value);
        let expected = match &self.actual {
            Figure::Number(_) => ron::from_str(written.0).ok().map(Figure::Number),
            Figure::Fraction(_) => ron::from_str(written.0).ok().map(Figure::Fraction),
            Figure::Numbers(_) => ron::from_str(written.0).ok().map(Figure::Numbers),
            Figure::Text(_) => text.map(|text| {
                Figure::Text(text.split(';').map(str::trim).collect::<Vec<_>>().join("; "))
            }),
            Figure::Rows(_) => text.map(|text| Figure::Rows(tidy(&text))),
            Figure::Word(_) | Figure::Absent => None,
        };
        let expected = expected.unwrap_or_else(|| Figure::Word(written.0.into()));
        // Rows of words may be aligned in any way.
        let words = |rows: &[String]| {
            rows.iter()
                .map(|row| row.split_whitespace().collect::<Vec<_>>().join(" "))
                .collect::<Vec<_>>()
        };
        match (&expected, &self.actual) {
            (Figure::Rows(a), Figure::Rows(b))
                if scenario.rules.game().format.words && words(a) == words(b) =>
            {
                None
            }
            (Figure::Fraction(a), Figure::Fraction(b)) if (a - b).abs() <= 1e-6 => None,
            _ => (expected != self.actual).then_some(expected),
        }
    }
}

/// Rows without their shared indentation, or the blank lines around them.
fn tidy(text: &str) -> Vec<String> {
    let (text, _) = dedent(text);
    let rows = text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
    rows.trim_matches('\n').lines().map(String::from).collect()
}

pub(super) fn check_spelling(scenario: &Scenario) -> Result<()> {
    let source = &scenario.source;
    let tree: Tree = source.parse()?;
    let game = scenario.rules.game();
    let at =
        |literal: Literal, message: String| source.diagnose(source.span_of(literal.0), message);
    let number = |written: Option<Literal>, help: &str| {
        let wrong = written.filter(|it| ron::from_str::<i64>(it.0).is_err())?;
        Some(at(wrong, "expected a whole number".into()).help(help))
    };
    let fraction = |written: Option<Literal>| {
        let wrong = written.filter(|it| ron::from_str::<f64>(it.0).is_err())?;
        Some(at(wrong, "expected a number such as 0.75".into()))
    };
    let word = |written: Option<Literal>, known: &[&str]| {
        let wrong = written.filter(|it| !known.contains(&it.0))?;
        let mistake = at(wrong, format!("`{}` is not a status", wrong.0));
        Some(mistake.suggest(wrong.0.trim_matches('"'), known.iter().copied()))
    };
    let text = |written: Option<Literal>| written?.text(source).err();
    let name = |written: Literal, what: &str, known: Vec<&str>| match written.text(source) {
        Ok(name) if known.contains(&&*name.value) => None,
        Ok(name) => Some(
            at(written, format!("unknown {what} `{}`", name.value)).suggest(&name.value, known),
        ),
        Err(why) => Some(why),
    };
    const BARE: &str = "write it without quotes";
    let mut mistakes = Vec::new();
    for expect in tree.levels.iter().flat_map(|level| level.expect.iter().flatten()) {
        match *expect {
            Expect::Solve { any: true, status, moves, score, cost, setup, solution, .. } => {
                let stated = [moves, score, cost, setup, solution].into_iter().flatten().next();
                let why = "with `any`, only the `status` can be expected, as the solution may vary";
                mistakes.push(stated.map(|it| at(it, why.into())));
                mistakes.push(word(status, &["Found", "Unsolvable", "NoneWithinMoves"]));
            }
            Expect::Solve {
                status,
                moves,
                score,
                cost,
                setup,
                solution,
                chance,
                expected,
                result,
                best_move,
                ..
            } => mistakes.extend([
                fraction(chance),
                fraction(expected),
                word(result, &["Win", "Loss", "Draw"]),
                text(best_move),
                word(status, &["Solved", "Unsolvable", "NoneWithinMoves"]),
                number(moves, "`moves` is how many; the moves themselves go in `solution`"),
                number(score, BARE),
                number(cost, BARE),
                text(setup),
                text(solution),
            ]),
            Expect::Count { states, depths, .. } => {
                let wrong = depths.filter(|it| ron::from_str::<Vec<u64>>(it.0).is_err());
                mistakes.push(number(states, BARE));
                mistakes.push(wrong.map(|it| at(it, "expected a list such as `[1, 4, 8]`".into())));
            }
            Expect::Run {
                setup,
                moves,
                status,
                score,
                cost,
                board,
                ref counts,
                ref counters,
                ..
            } => {
                mistakes.extend([setup, moves, board].map(text));
                mistakes.push(word(status, &["Playing", "Won", "Lost", "Drawn"]));
                mistakes.extend([score, cost].map(|it| number(it, BARE)));
                for &(kind, count) in &counts.0 {
                    let kinds = game.kinds.iter().map(|it| &*it.name).collect();
                    mistakes.extend([name(kind, "kind", kinds), number(Some(count), BARE)]);
                }
                for &(counter, value) in &counters.0 {
                    let known = game.counters.iter().map(|it| &*it.name).collect();
                    let help = "a flag is 0 or 1 here";
                    mistakes.extend([name(counter, "counter", known), number(Some(value), help)]);
                }
            }
            Expect::Answer { text: lines } => mistakes.push(text(lines)),
            Expect::Illegal { setup, moves, .. } => mistakes.extend([setup, Some(moves)].map(text)),
        }
    }
    let mistakes: Vec<_> = mistakes.into_iter().flatten().collect();
    let error = gridwright_core::Error::in_rules(mistakes);
    if error.diagnostics.is_empty() { Ok(()) } else { Err(error.into()) }
}

/// Runs what `expect` is about, and returns every result that it could state.
pub(super) fn claims<'a>(
    scenario: &Scenario,
    level: &Board,
    expect: &Expect<'a>,
    options: &Options,
) -> Result<Vec<Claim<'a>>> {
    // No one engine is sure to end on a large level.
    let engine = if level.is_large() { crate::Engine::Auto } else { options.engine };
    let options = &options.started().engine(engine);
    let text = |literal: Option<Literal>| {
        literal.map(|it| scenario.text(it).map(|text| text.value)).transpose()
    };
    let bounded = |max_moves: Option<Literal>| match max_moves {
        Some(literal) => match read_bound(&scenario.text(literal)?.value) {
            Ok(bound) => Ok(options.clone().max_moves(bound)),
            Err(why) => Err(scenario.mistake(literal, why)),
        },
        None => Ok(options.clone()),
    };
    let claim =
        |name: &str, written, actual, usual| Claim { name: name.into(), written, actual, usual };
    let number = |number: Option<i64>| number.map_or(Figure::Absent, Figure::Number);
    let stopped = |limit| Error::stopped("the search", limit);
    Ok(match *expect {
        Expect::Solve {
            max_moves,
            never,
            any,
            status,
            moves,
            score,
            cost,
            setup,
            solution,
            chance,
            expected,
            result,
            best_move,
        } => {
            let stricter = text(never)?.map(|formula| level.never(&formula)).transpose()?;
            let found = stricter
                .as_ref()
                .unwrap_or(level)
                .solve(&bounded(max_moves)?.any(any).best_found(false))?;
            found.limit().map_or(Ok(()), |limit| Err(stopped(limit)))?;
            let list = |list: &[String]| {
                let has_list = found.length().is_some() || !list.is_empty();
                if has_list { Figure::Text(list.join("; ")) } else { Figure::Absent }
            };
            let fraction = |number: Option<f64>| number.map_or(Figure::Absent, Figure::Fraction);
            let ending = found.result().map_or(Figure::Absent, |result| {
                Figure::Word(
                    match result {
                        Status::Won => "Win",
                        Status::Lost => "Loss",
                        _ => "Draw",
                    }
                    .into(),
                )
            });
            let first = found.best_move().map_or(Figure::Absent, |it| Figure::Text(it.into()));
            let outcome = Figure::Word(format!("{:?}", found.outcome()));
            if any {
                return Ok(vec![claim("status", status, outcome, true)]);
            }
            vec![
                claim("status", status, outcome, found.outcome() != Outcome::Solved),
                claim("chance", chance, fraction(found.chance()), true),
                claim("expected", expected, fraction(found.expected()), true),
                claim("result", result, ending, true),
                claim("best_move", best_move, first, false),
                claim("score", score, number(found.score()), true),
                claim("cost", cost, number(found.cost().map(|it| it as i64)), true),
                claim("moves", moves, number(found.length().map(|it| it as i64)), true),
                claim("setup", setup, list(found.setup()), false),
                claim("solution", solution, list(found.moves()), false),
            ]
        }
        Expect::Count { max_moves, past_goal, states, depths } => {
            let count = level.count(&bounded(max_moves)?.past_goal(past_goal))?;
            count.limit().map_or(Ok(()), |limit| Err(stopped(limit)))?;
            vec![
                claim("states", states, Figure::Number(count.states() as i64), true),
                claim("depths", depths, Figure::Numbers(count.depths().into()), false),
            ]
        }
        Expect::Run {
            seed,
            setup,
            moves,
            turns,
            status,
            score,
            cost,
            board,
            ref counts,
            ref counters,
        } => {
            let (setup, moves) = (text(setup)?, text(moves)?);
            let script = Script { setup: setup.as_deref(), moves: moves.as_deref(), turns };
            let end = Replay::new(&level.clone().with_seed(seed), script, options)?.finish()?;
            let mut claims = vec![
                claim("status", status, Figure::Word(format!("{:?}", end.status())), true),
                claim("score", score, number(end.score().ok().flatten()), false),
                claim("cost", cost, number(end.cost().map(|it| it as i64)), false),
                claim("board", board, Figure::Rows(tidy(&end.rows().join("\n"))), true),
            ];
            let actual = end.counts().into_iter().map(|(kind, count)| (kind, count as i64));
            claims.extend(named(scenario, counts, actual.collect())?);
            let values = end.counters();
            if counters.0.is_empty() && !values.is_empty() {
                let entries = values.iter().map(|(name, value)| format!("{name:?}: {value}"));
                let map = format!("{{{}}}", entries.collect::<Vec<_>>().join(", "));
                claims.insert(1, claim("counters", None, Figure::Word(map), true));
            }
            claims.extend(named(scenario, counters, values)?);
            claims
        }
        Expect::Answer { text } => {
            vec![claim("text", text, Figure::Rows(tidy(&level.answer_text(1, options)?)), true)]
        }
        Expect::Illegal { seed, setup, moves } => {
            let level = level.clone().with_seed(seed);
            let (setup, watch) = (text(setup)?.unwrap_or_default(), options.watch());
            let mut position = level.set_up(&level.read_setup(&setup)?, &watch, None)?;
            let spelt = scenario.text(moves)?.value;
            refuses_last(&mut position, &spelt, &watch).map(|()| Vec::new())?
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
            bad(mistake.suggest(&name.value, actual.iter().map(|&(known, _)| known)))
        };
        let &(_, actual) =
            actual.iter().find(|(known, _)| *known == name.value).ok_or_else(unknown)?;
        let actual = Figure::Number(actual);
        Ok(Claim { name: name.value, written: Some(value), actual, usual: false })
    };
    written.0.iter().map(claim).collect()
}

/// Fails unless the rules allow every move but the last, and refuse that one.
fn refuses_last(position: &mut Position, moves: &str, watch: &Watch) -> Result<()> {
    let mut moves = split_moves(&position.stage.game, moves)?;
    let last = moves.pop().unwrap_or_default();
    for earlier in moves {
        watch.check().map_err(|limit| Error::stopped("the game", limit))?;
        position.play(&position.read_move(&earlier)?, watch, None)?;
    }
    // A misspelt move is a mistake in the scenario, and proves nothing.
    let chosen = position.read_move(&last)?;
    match position.play(&chosen, watch, None) {
        Err(why) if why.kind() == ErrorKind::Move => Ok(()),
        Err(why) => Err(why),
        Ok(()) => Err(Error::request(format!("`{last}` is legal")).help(
            "only `Require` and `must` make a move illegal; a blocked one just changes nothing",
        )),
    }
}
