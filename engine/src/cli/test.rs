//! `test`.

use std::path::Path;

use anstyle::{AnsiColor, Style};
use gridwright::text::printable;
use gridwright::{Difference, Error, ErrorKind, Finding, Options, Rules, Scenario, Verdict};

use super::advice::advised;
use super::{Abort, Console, Done, Exit, args, console, files, paint, source};

struct Tester<'a> {
    console: &'a mut Console,
    passed: usize,
    failed: usize,
    /// By a limit, so neither passed nor failed.
    stopped: usize,
}

pub(super) fn test(arguments: &args::Test, console: &mut Console) -> Done {
    console.must_finish();
    let options = arguments.limits.on(arguments.engines.options());
    let mut tester = Tester { console, passed: 0, failed: 0, stopped: 0 };
    let mut names: Vec<_> = arguments.sources.iter().map(String::as_str).collect();
    if names.is_empty() {
        names = Rules::shipped_names().collect();
    }
    // A rule file and its scenario are one test.
    let mut tested = std::collections::HashSet::new();
    for name in names {
        let outcome = source::scenario(name, None).map_err(Into::into).and_then(|scenario| {
            let mut rules = scenario.rules().clone();
            rules.limit_reading(&options);
            let files = (scenario.path().map(Path::to_path_buf), rules.source().0.to_string());
            let scenario = scenario.with_rules(rules);
            let is_new = tested.insert(files);
            if is_new { tester.scenario(&scenario, &options, arguments.bless) } else { Ok(()) }
        });
        match outcome {
            Err(Abort::Error(why)) => {
                tester.console.complain(&why);
                tester.failed += 1;
            }
            other => other?,
        }
    }
    let Tester { passed, failed, stopped, .. } = tester;
    let unknown =
        String::from_iter((stopped > 0).then(|| format!(", {stopped} stopped by a limit")));
    console.write(&format!("{passed} passed, {failed} failed{unknown}\n"))?;
    Ok(match (failed, stopped) {
        (0, 0) => Exit::Answered,
        (0, _) => Exit::Limited,
        _ => Exit::Failed,
    })
}

impl Tester<'_> {
    fn scenario(&mut self, scenario: &Scenario, options: &Options, bless: bool) -> Done<()> {
        let (name, old) = scenario.source();
        if bless && scenario.path().is_none() {
            let message = format!("{name} is inside the program, so it cannot be blessed");
            return Err(Error::request(message).into());
        }
        scenario.check_spelling()?;
        self.console.flush()?;
        scenario.rules().warnings().iter().for_each(console::warn);
        self.console.line(Style::new().bold(), name)?;
        // The console keeps what goes wrong with it for the end.
        let (true, Some(path)) = (bless, scenario.path()) else {
            return Ok(scenario.test(options, |finding| drop(self.print(&finding, false)))?);
        };
        self.console.flush()?;
        let mut findings = Vec::new();
        let text = scenario.bless(options, |finding| findings.push(finding));
        let saved = text.and_then(|text| text.map_or(Ok(()), |it| files::rewrite(path, old, &it)));
        findings.iter().try_for_each(|finding| self.print(finding, saved.is_ok()))?;
        Ok(saved?)
    }

    fn print(&mut self, finding: &Finding, is_saved: bool) -> std::io::Result<()> {
        let (word, style, tally) = match finding.verdict() {
            _ if finding.error().is_some_and(|why| why.kind() == ErrorKind::Limit) => {
                ("limit", AnsiColor::Yellow.on_default(), &mut self.stopped)
            }
            Verdict::Passed => ("ok", Style::new(), &mut self.passed),
            Verdict::Blessed if is_saved => {
                ("wrote", AnsiColor::Yellow.on_default(), &mut self.passed)
            }
            Verdict::Untested => ("--", Style::new().dimmed(), &mut 0),
            _ => ("FAIL", AnsiColor::Red.on_default().bold(), &mut self.failed),
        };
        *tally += 1;
        finding.warnings().iter().for_each(console::warn);
        if !finding.title().is_empty() {
            self.console.line(style, &format!("  {word:5} {}", finding.title()))?;
        }
        for difference in finding.differences() {
            let text = match difference {
                Difference::Rows(_, expected, got) => {
                    self.console.write(&boards_side_by_side(expected, got))?;
                    continue;
                }
                Difference::Value(text) => text,
                _ => "it states no result; `--bless` fills them in",
            };
            self.console.line(Style::new(), &format!("        {text}"))?;
        }
        finding.error().inspect(|why| self.console.remark(&advised(why).report(true)));
        self.console.flush()
    }
}

fn boards_side_by_side(expected: &[String], actual: &[String]) -> String {
    let column = |title: &str, rows: &[String]| {
        [title].into_iter().chain(rows.iter().map(String::as_str)).map(printable).collect()
    };
    let mark = |row| if expected.get(row) == actual.get(row) { "" } else { "<" }.to_string();
    let marks: Vec<_> = (0..expected.len().max(actual.len())).map(mark).collect();
    let columns = [("  ", &[][..]), ("expected", expected), ("got", actual), ("", &marks)];
    paint::side_by_side(&columns.map(|(title, rows)| column(title, rows)))
}
