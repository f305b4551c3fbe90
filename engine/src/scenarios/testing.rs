//! Holds each level to its expectations, or rewrites those.

use std::fmt;

use gridwright_core::syntax::Literal;
use gridwright_core::wording::printable;

use super::Scenario;
use super::bless::Edits;
use super::expect::{self, Claim, Figure};
use super::tree::{self, Expect, Tree};
use crate::error::{Diagnostic, Error, Result};
use crate::loading::board::Board;
use crate::options::Options;

/// How an expectation fared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The results are as it says.
    Passed,
    /// They are not, or there are none because of an [error](Finding::error).
    Failed,
    /// They are not, and the new text has the actual ones.
    Blessed,
    /// The level has no expectation.
    Untested,
}

/// What came of one expectation, or of a level that has none or cannot be read.
/// `Display` names it, and says what differs.
#[derive(Clone, Debug)]
pub struct Finding {
    level: u64,
    verdict: Verdict,
    title: String,
    differences: Vec<Difference>,
    error: Option<Error>,
    warnings: Vec<Diagnostic>,
}

/// One way in which an expectation is wrong.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Difference {
    /// It states no result.
    Unstated,
    /// A sentence that names a result, with what was expected and what it is.
    Value(String),
    /// The name of a result that is several rows, the rows expected, and the actual ones.
    Rows(String, Vec<String>, Vec<String>),
}

impl Finding {
    fn new(verdict: Verdict, title: String) -> Self {
        Self {
            level: 0,
            verdict,
            title,
            differences: Vec::new(),
            error: None,
            warnings: Vec::new(),
        }
    }

    fn failure(title: String, error: Error) -> Self {
        Self { error: Some(error), ..Self::new(Verdict::Failed, title) }
    }

    /// The level's number, from 1.
    pub fn level(&self) -> u64 {
        self.level
    }

    /// Names the level and the expectation. It is empty where the error says it all.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// What is wrong with the expectation.
    pub fn differences(&self) -> &[Difference] {
        &self.differences
    }

    /// How it fared.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Why there were no results to compare, if there were none.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// Those of the level's board, in its first finding.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut lines = vec![self.title.clone()];
        for difference in &self.differences {
            lines.extend(match difference {
                Difference::Unstated => vec!["it states no result; blessing fills them in".into()],
                Difference::Value(text) => vec![text.clone()],
                Difference::Rows(name, expected, actual) => {
                    let heading = [format!("{name} differs"), "expected:".into()];
                    [&heading[..], expected, &["got:".into()], actual].concat()
                }
            });
        }
        let mut lines = Vec::from_iter(lines.iter().map(|line| printable(line)));
        lines.extend(self.error.iter().map(Error::to_string));
        out.write_str(lines.join("\n").trim_start())
    }
}

impl Scenario {
    /// Runs every expectation, and tells `report` of each as it ends.
    /// An error is a mistake in the scenario as a whole.
    pub fn test(&self, options: &Options, mut report: impl FnMut(Finding)) -> Result<()> {
        Tester { scenario: self, options, edits: None }.run(&mut report)
    }

    /// Like [`test`](Self::test), but returns the scenario's text with the actual results in place
    /// of wrong and missing ones, unless there are none of those. Its comments and layout are kept.
    pub fn bless(
        &self,
        options: &Options,
        mut report: impl FnMut(Finding),
    ) -> Result<Option<String>> {
        let mut tester = Tester { scenario: self, options, edits: Some(Edits::new(&self.source)) };
        tester.run(&mut report)?;
        tester.edits.filter(|edits| !edits.is_empty()).map(Edits::finish).transpose()
    }

    /// Finds the results that no run could give, so that they are neither compared nor blessed away.
    pub fn check_spelling(&self) -> Result<()> {
        expect::check_spelling(self)
    }
}

struct Tester<'a> {
    scenario: &'a Scenario,
    options: &'a Options,
    /// `None` unless it is blessing.
    edits: Option<Edits<'a>>,
}

impl Tester<'_> {
    fn run(&mut self, report: &mut dyn FnMut(Finding)) -> Result<()> {
        let source = &self.scenario.source;
        self.scenario.check_spelling()?;
        // Three readings: what each expectation says, where it is written, and where their list is.
        let tree: Tree = source.parse()?;
        let calls: tree::Scenario<Vec<Literal>> = source.parse()?;
        let lists: tree::Scenario<Literal> = source.parse()?;
        let mut numbers = 1..;
        for (index, boards) in self.scenario.levels()?.into_iter().enumerate() {
            let expects = tree.levels[index].expect.as_deref().unwrap_or_default();
            let is_alone = boards.len() == 1;
            for (board, level) in boards.into_iter().zip(&mut numbers) {
                let mut warnings = board.iter().flat_map(Board::warnings).cloned().collect();
                let mut tell = |finding| {
                    report(Finding { level, warnings: std::mem::take(&mut warnings), ..finding })
                };
                let Ok(board) =
                    board.inspect_err(|why| tell(Finding::failure(String::new(), why.clone())))
                else {
                    continue;
                };
                let heading = board.heading(level);
                if expects.is_empty() {
                    tell(self.expect_nothing(&board, &lists.levels[index], is_alone, &heading));
                }
                for (expect, &call) in
                    expects.iter().zip(calls.levels[index].expect.iter().flatten())
                {
                    tell(self.compare(&board, expect, call, &heading));
                }
            }
        }
        Ok(())
    }

    /// Blessing gives such a level a `Solve`, if it is one board with a goal.
    fn expect_nothing(
        &mut self,
        board: &Board,
        level: &tree::Level<Literal>,
        is_alone: bool,
        heading: &str,
    ) -> Finding {
        let (Some(edits), Some(place), Some(_), true) =
            (&mut self.edits, level.board.or(level.file), board.aim(), is_alone)
        else {
            let hint = if is_alone { "" } else { "; to test it, choose it with `level:`" };
            return Finding::new(Verdict::Untested, format!("{heading} expects nothing{hint}"));
        };
        match expect::claims(self.scenario, board, &Expect::SOLVE, self.options) {
            Ok(claims) => edits.add(level.expect, place, "Solve", &usual(&claims)),
            Err(why) => return Finding::failure(String::new(), why),
        }
        Finding::new(Verdict::Blessed, format!("{heading}: Solve"))
    }

    fn compare(&mut self, board: &Board, expect: &Expect, call: Literal, heading: &str) -> Finding {
        let source = &self.scenario.source;
        let span = source.span_of(call.0);
        let title = format!("{heading}: {}", call.0.split('(').next().unwrap_or("").trim());
        let is_solve = matches!(expect, Expect::Solve { .. });
        let options =
            if is_solve { self.options.clone() } else { self.options.clone().for_any_job() };
        let claims = match expect::claims(self.scenario, board, expect, &options) {
            Ok(claims) => claims,
            Err(why) => {
                return Finding::failure(title, why.or_place_of(&source.diagnose(span, "")));
            }
        };
        let is_empty = !claims.is_empty() && claims.iter().all(|claim| claim.written.is_none());
        let mismatch = |claim| Some((claim, Claim::mismatch(claim, self.scenario)?));
        let wrong: Vec<_> = claims.iter().filter_map(mismatch).collect();
        if !is_empty && wrong.is_empty() {
            return Finding::new(Verdict::Passed, title);
        }
        if let Some(edits) = &mut self.edits {
            if is_empty {
                edits.complete(call, &usual(&claims));
            }
            correct(edits, &claims, wrong.iter().map(|&(claim, _)| claim));
            return Finding::new(Verdict::Blessed, title);
        }
        let is_unstated = |it: &&Claim| it.name == "status" && it.usual && it.written.is_none();
        let note = match claims.iter().find(is_unstated) {
            _ if is_empty => Some(Difference::Unstated),
            Some(unsolved) if is_solve => {
                Some(Difference::Value(format!("status: got {}", unsolved.actual)))
            }
            _ => None,
        };
        let wrong = wrong.into_iter().map(|(claim, expected)| difference(claim, expected));
        let title = format!("{title}, at {}:{}", source.name, source.line(span));
        Finding {
            differences: note.into_iter().chain(wrong).collect(),
            ..Finding::new(Verdict::Failed, title)
        }
    }
}

fn correct<'c>(edits: &mut Edits, claims: &[Claim], wrong: impl Iterator<Item = &'c Claim<'c>>) {
    // An expectation must not end up stating nothing.
    let states_more = claims.iter().any(|it| it.written.is_some() && it.actual != Figure::Absent);
    let mut stand_ins = if states_more { Vec::new() } else { usual(claims) };
    for (claim, written) in wrong.filter_map(|claim| Some((claim, claim.written?))) {
        match claim.actual {
            Figure::Absent => edits.withdraw(&claim.name, written, &std::mem::take(&mut stand_ins)),
            _ => edits.replace(written, &claim.actual),
        }
    }
}

fn difference(Claim { name, actual, .. }: &Claim, expected: Figure) -> Difference {
    Difference::Value(match (expected, actual) {
        (Figure::Rows(expected), Figure::Rows(actual)) => {
            return Difference::Rows(name.clone(), expected, actual.clone());
        }
        (expected, Figure::Absent) => format!("{name}: expected {expected}, but there is none"),
        (expected, actual) => format!("{name}: expected {expected}, but got {actual}"),
    })
}

fn usual<'c, 'a>(claims: &'c [Claim<'a>]) -> Vec<&'c Claim<'a>> {
    claims.iter().filter(|claim| claim.usual && claim.actual != Figure::Absent).collect()
}
