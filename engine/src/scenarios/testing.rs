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
    /// Empty where the error says it all.
    pub(crate) title: String,
    pub(crate) differences: Vec<Difference>,
    error: Option<Error>,
    warnings: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
pub(crate) struct Difference {
    pub text: String,
    /// For a board: the rows that were expected, and the actual ones.
    pub rows: Option<[Vec<String>; 2]>,
}

impl Finding {
    fn new(verdict: Verdict, title: String) -> Self {
        let (differences, warnings) = Default::default();
        Self { level: 0, verdict, title, differences, error: None, warnings }
    }

    fn failure(title: String, error: Error) -> Self {
        Self { error: Some(error), ..Self::new(Verdict::Failed, title) }
    }

    /// The level's number, from 1.
    pub fn level(&self) -> u64 {
        self.level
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
        let mut lines = vec![printable(&self.title)];
        for Difference { text, rows } in &self.differences {
            lines.push(printable(text));
            for (title, rows) in ["expected:", "got:"].into_iter().zip(rows.iter().flatten()) {
                lines.extend(
                    [title].into_iter().chain(rows.iter().map(String::as_str)).map(printable),
                );
            }
        }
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
    pub(crate) fn check_spelling(&self) -> Result<()> {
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
            _ if is_empty => Some("it states no result; `--bless` fills them in".into()),
            Some(unsolved) if is_solve => Some(format!("status: got {}", unsolved.actual)),
            _ => None,
        };
        let note = note.map(|text| Difference { text, rows: None });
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
    let (text, rows) = match (expected, actual) {
        (Figure::Rows(expected), Figure::Rows(actual)) => {
            (format!("{name} differs"), Some([expected, actual.clone()]))
        }
        (expected, Figure::Absent) => {
            (format!("{name}: expected {expected}, but there is none"), None)
        }
        (expected, actual) => (format!("{name}: expected {expected}, but got {actual}"), None),
    };
    Difference { text, rows }
}

fn usual<'c, 'a>(claims: &'c [Claim<'a>]) -> Vec<&'c Claim<'a>> {
    claims.iter().filter(|claim| claim.usual && claim.actual != Figure::Absent).collect()
}
