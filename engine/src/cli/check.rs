//! `check`.

use std::path::Path;

use anstyle::Style;
use gridwright::text::plural;
use gridwright::{Board, Diagnostic, Error, Result, Rules, Scenario};

use super::advice::advised;
use super::{Console, Done, Exit, args, files, source};

/// What one file, with its rules or its scenario, turned out to hold.
#[derive(Default)]
struct Findings {
    errors: Vec<Error>,
    warnings: Vec<Diagnostic>,
    boards: usize,
    first: Option<Board>,
    /// Each sentence on an engine, with the levels that it is true of.
    engines: Vec<(String, Vec<usize>)>,
}

pub(super) fn check(arguments: &args::Check, console: &mut Console) -> Done {
    console.must_finish();
    let mut exit = Exit::Answered;
    for name in &arguments.files {
        let mut findings = Findings::default();
        if let Err(why) = findings.file(name) {
            findings.errors.push(why);
        }
        findings.print(name, console)?;
        if let Some(board) = &findings.first
            && arguments.program
        {
            console.write(&board.compiled_listing().unwrap_or_default())?;
        }
        if !findings.errors.is_empty() {
            exit = Exit::Failed;
        }
    }
    Ok(exit)
}

impl Findings {
    fn file(&mut self, name: &str) -> Result<()> {
        let path = Path::new(name);
        if (!path.exists() || path.is_dir()) && !source::is_ron(name) {
            return self.scenario(&source::scenario(name, None)?);
        }
        let text = files::read(path)?;
        if Scenario::is_scenario(&text) {
            let scenario = Scenario::parse_at(path, &text, None)?;
            self.warn_of(scenario.rules());
            return self.scenario(&scenario);
        }
        let rules = Rules::parse(name, &text).map_err(|why| match source::is_ron(name) {
            true => why,
            false => why.help("if this is a board file, name it in a scenario, and check that"),
        })?;
        self.warn_of(&rules);
        let Some(path) = source::scenario_beside(path) else {
            self.engines.push((rules.describe_engine(None), Vec::new()));
            return Ok(());
        };
        self.scenario(&Scenario::parse_at(&path, &files::read(&path)?, Some(rules))?)
    }

    fn warn_of(&mut self, rules: &Rules) {
        self.warnings.extend_from_slice(rules.warnings());
        self.warnings.extend(rules.speed_warnings());
    }

    fn scenario(&mut self, scenario: &Scenario) -> Result<()> {
        self.errors.extend(scenario.check_spelling().err());
        for board in scenario.check()? {
            self.boards += 1;
            match board {
                Ok(board) => self.board(scenario.rules(), board),
                Err(why) => self.errors.push(why),
            }
        }
        if self.boards == 0 {
            self.engines.push((scenario.rules().describe_engine(None), Vec::new()));
        }
        Ok(())
    }

    fn board(&mut self, rules: &Rules, board: Board) {
        self.warnings.extend_from_slice(board.warnings());
        let sentence = rules.describe_engine(Some(&board));
        match self.engines.iter_mut().find(|(known, _)| *known == sentence) {
            Some((_, levels)) => levels.push(self.boards),
            None => self.engines.push((sentence, vec![self.boards])),
        }
        self.first.get_or_insert(board);
    }

    fn print(&self, name: &str, console: &mut Console) -> Done<()> {
        let warnings = self.warnings.iter().map(|it| it.report(true));
        for report in warnings.chain(self.errors.iter().map(|it| advised(it).report(true))) {
            console.remark(&format!("{report}\n"));
        }
        let errors: usize = self.errors.iter().map(|it| it.diagnostics().len()).sum();
        let mut parts = vec![if errors == 0 { "ok".into() } else { plural(errors, "error") }];
        parts.extend((!self.warnings.is_empty()).then(|| plural(self.warnings.len(), "warning")));
        parts.extend((errors == 0 && self.boards > 0).then(|| plural(self.boards, "board")));
        console.line(Style::new().bold(), &format!("{name}: {}", parts.join(", ")))?;
        for (sentence, levels) in self.engines.iter().filter(|_| errors == 0) {
            let which = match levels[..] {
                _ if self.engines.len() == 1 => "It".into(),
                [only] => format!("Level {only}"),
                _ => format!("Level {}, like {} more,", levels[0], levels.len() - 1),
            };
            console.line(Style::new(), &format!("  {which} {sentence}."))?;
        }
        Ok(())
    }
}
