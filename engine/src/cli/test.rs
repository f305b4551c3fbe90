//! `test`.

use anstyle::{AnsiColor, Style};

use super::bless::Edits;
use super::expect::{self, Claim, Value};
use super::scenario::{Scenario, Tree};
use super::{Console, Done, Exit, args, console, search, source};
use crate::syntax::Literal;
use crate::syntax::scenario::{self as tree, Expect};
use crate::views::paint::{self, Line};
use crate::{Board, Engine, Error, Options, Rules};

struct Tester<'a> {
    console: &'a mut Console,
    options: Options,
    bless: bool,
    passed: usize,
    failed: usize,
}

pub(super) fn test(arguments: &args::Test, console: &mut Console) -> Done {
    let mut tester = Tester {
        console,
        options: arguments.engines.options(),
        bless: arguments.bless,
        passed: 0,
        failed: 0,
    };
    let all = Rules::shipped_names().filter(|_| arguments.sources.is_empty());
    // A rule file and its scenario are one test.
    let mut tested = std::collections::HashSet::new();
    for name in arguments.sources.iter().map(String::as_str).chain(all.map(|name| name as &str)) {
        let outcome = source::scenario(name, None).map_err(Into::into).and_then(|scenario| {
            let files = (scenario.path.clone(), scenario.rules.game.source.name.clone());
            if tested.insert(files) { tester.scenario(&scenario) } else { Ok(()) }
        });
        match outcome {
            Err(super::Abort::Error(why)) => tester.fail(&why),
            other => other?,
        }
    }
    let Tester { passed, failed, .. } = tester;
    console.write(&format!("{passed} passed, {failed} failed\n"))?;
    Ok(if failed == 0 { Exit::Answered } else { Exit::Failed })
}

impl Tester<'_> {
    fn fail(&mut self, error: &Error) {
        self.console.complain(error);
        self.failed += 1;
    }

    fn scenario(&mut self, scenario: &Scenario) -> Done<()> {
        let source = &scenario.source;
        if self.bless && scenario.path.is_none() {
            return Err(Error::request(format!(
                "{} is inside the program, so it cannot be blessed",
                source.name
            ))
            .into());
        }
        let tree: Tree = source.parse()?;
        expect::check_spelling(scenario, &tree)?;
        let calls: tree::Scenario<Vec<Literal>> = source.parse()?;
        let lists: tree::Scenario<Literal> = source.parse()?;
        let mut edits = Edits::new(source);
        let mut number = 0;
        self.console.flush()?;
        scenario.rules.warnings().iter().for_each(console::warn);
        self.console.line(Style::new().bold(), &source.name)?;
        for (index, boards) in scenario.levels(&[])?.into_iter().enumerate() {
            let level = &tree.levels[index];
            let several = boards.len() > 1;
            for board in boards {
                number += 1;
                let Ok(board) = board.inspect_err(|why| self.fail(why)) else { continue };
                board.warnings().iter().for_each(console::warn);
                let expects =
                    level.expect.iter().flatten().zip(calls.levels[index].expect.iter().flatten());
                let heading = search::heading(number, &board);
                if level.expect.as_ref().is_none_or(Vec::is_empty) {
                    let place = level
                        .board
                        .or(level.file)
                        .filter(|_| self.bless && !several && board.aim().is_some());
                    let Some(place) = place else {
                        let hint =
                            if several { "; to test it, choose it with `level:`" } else { "" };
                        let line = format!("  --    {heading} expects nothing{hint}");
                        self.console.line(Style::new().dimmed(), &line)?;
                        continue;
                    };
                    let solve = Expect::Solve {
                        max_moves: None,
                        status: None,
                        moves: None,
                        score: None,
                        setup: None,
                        solution: None,
                    };
                    let claims = expect::claims(scenario, &board, &solve, &self.options);
                    let Ok(claims) = claims.inspect_err(|why| self.fail(why)) else { continue };
                    edits.add(lists.levels[index].expect, place, "Solve", &usual(&claims));
                    self.verdict(Verdict::Blessed, &format!("{heading}: Solve"))?;
                }
                for (expect, &call) in expects {
                    self.expectation(scenario, &board, (expect, call), &heading, &mut edits)?;
                }
            }
        }
        match &scenario.path {
            Some(path) if !edits.is_empty() => Ok(edits.save(path)?),
            _ => Ok(()),
        }
    }

    fn expectation(
        &mut self,
        scenario: &Scenario,
        board: &Board,
        (expect, call): (&Expect, Literal),
        heading: &str,
        edits: &mut Edits,
    ) -> Done<()> {
        let source = &scenario.source;
        let span = scenario.source.span_of(call.0);
        let title = format!("{heading}: {}", call.0.split('(').next().unwrap_or("").trim());
        // Native solvers only solve; the other expectations are still worth checking.
        let natively =
            self.options.engine == Engine::Native && !matches!(expect, Expect::Solve { .. });
        let options =
            self.options.clone().engine(if natively { Engine::Auto } else { self.options.engine });
        let claims = match expect::claims(scenario, board, expect, &options) {
            Ok(claims) => claims,
            Err(why) => {
                self.verdict(Verdict::Failed, &title)?;
                self.console.complain(&why.or_at(source, span));
                return Ok(());
            }
        };
        let empty = !claims.is_empty() && claims.iter().all(|claim| claim.written.is_none());
        let wrong: Vec<_> = claims
            .iter()
            .filter_map(|claim| Some((claim, claim.written?, claim.mismatch(scenario)?)))
            .collect();
        if !empty && wrong.is_empty() {
            return self.verdict(Verdict::Passed, &title);
        }
        if self.bless {
            if empty {
                edits.complete(call, &usual(&claims));
            }
            // An expectation must not end up stating nothing.
            let states_more =
                claims.iter().any(|it| it.written.is_some() && it.actual != Value::Absent);
            let mut stand_ins = if states_more { Vec::new() } else { usual(&claims) };
            for (claim, written, _) in wrong {
                match claim.actual {
                    Value::Absent => {
                        edits.withdraw(&claim.name, written, &std::mem::take(&mut stand_ins))
                    }
                    _ => edits.replace(written, &claim.actual),
                }
            }
            return self.verdict(Verdict::Blessed, &title);
        }
        self.verdict(
            Verdict::Failed,
            &format!("{title}, at {}:{}", source.name, source.line(span)),
        )?;
        if empty {
            self.console.write("        it states no result; `--bless` fills them in\n")?;
        }
        let unsolved = claims.iter().find(|it| {
            matches!(expect, Expect::Solve { .. })
                && it.name == "status"
                && it.usual
                && it.written.is_none()
        });
        if let Some(status) = unsolved.filter(|_| !empty) {
            self.console.write(&format!("        status: got {}\n", status.actual))?;
        }
        wrong.into_iter().try_for_each(|(claim, _, expected)| self.difference(claim, &expected))
    }

    fn difference(&mut self, claim: &Claim, expected: &Value) -> Done<()> {
        let (Value::Rows(expected), Value::Rows(actual)) = (expected, &claim.actual) else {
            let actual = if claim.actual == Value::Absent {
                "there is none".into()
            } else {
                format!("got {}", claim.actual)
            };
            return Ok(self.console.line(
                Style::new(),
                &format!("        {}: expected {expected}, but {actual}", claim.name),
            )?);
        };
        let column = |title: &str, rows: &[String]| {
            [title].into_iter().chain(rows.iter().map(String::as_str)).map(Line::plain).collect()
        };
        let differs = |row| if expected.get(row) == actual.get(row) { "" } else { "<" };
        let marks: Vec<_> =
            (0..expected.len().max(actual.len())).map(|row| differs(row).to_string()).collect();
        let columns = [
            column("  ", &[]),
            column("expected", expected),
            column("got", actual),
            column("", &marks),
        ];
        Ok(self.console.write(&paint::side_by_side(&columns))?)
    }

    fn verdict(&mut self, verdict: Verdict, title: &str) -> Done<()> {
        let (word, style, tally) = match verdict {
            Verdict::Passed => ("ok", Style::new(), &mut self.passed),
            Verdict::Blessed => ("wrote", AnsiColor::Yellow.on_default(), &mut self.passed),
            Verdict::Failed => ("FAIL", AnsiColor::Red.on_default().bold(), &mut self.failed),
        };
        *tally += 1;
        self.console.line(style, &format!("  {word:5} {title}"))?;
        Ok(self.console.flush()?)
    }
}

enum Verdict {
    Passed,
    Blessed,
    Failed,
}

fn usual<'c, 'a>(claims: &'c [Claim<'a>]) -> Vec<&'c Claim<'a>> {
    claims.iter().filter(|claim| claim.usual && claim.actual != Value::Absent).collect()
}
