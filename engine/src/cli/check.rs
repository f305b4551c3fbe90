//! `check`.

use std::path::Path;

use anstyle::Style;

use super::scenario::{Scenario, Tree};
use super::{Console, Done, Exit, args, expect, source};
use crate::error::{Diagnostic, Error, Result, plural};
use crate::syntax::Source;
use crate::syntax::scenario::Expect;
use crate::{Board, Rules, Status, engines};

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
    let mut exit = Exit::Answered;
    for name in &arguments.files {
        let mut findings = Findings::default();
        if let Err(why) = findings.file(name) {
            findings.errors.push(why);
        }
        findings.print(name, console)?;
        if let Some(board) = findings.first.as_ref().filter(|_| arguments.program) {
            console.write(&board.compile().map_or(String::new(), |program| program.to_string()))?;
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
        if !path.is_file() && !source::is_ron(name) {
            return self.scenario(&source::scenario(name, None)?);
        }
        let text = Source::open(path)?;
        if source::is_scenario(&text) {
            let scenario = Scenario::load(text, Some(path), None)?;
            self.warnings.extend_from_slice(scenario.rules.warnings());
            return self.scenario(&scenario);
        }
        let rules = Rules::from_source(text).map_err(|why| match source::is_ron(name) {
            true => why,
            false => why.help("if this is a board file, name it in a scenario, and check that"),
        })?;
        self.warnings.extend_from_slice(rules.warnings());
        let Some(path) = source::scenario_beside(path) else {
            self.engines.push((engines::describe(&rules, None), Vec::new()));
            return Ok(());
        };
        self.scenario(&Scenario::load(Source::open(&path)?, Some(&path), Some(rules))?)
    }

    fn scenario(&mut self, scenario: &Scenario) -> Result<()> {
        let tree: Tree = scenario.source.parse()?;
        self.errors.extend(expect::check_spelling(scenario, &tree).err());
        for (level, boards) in tree.levels.iter().zip(scenario.levels(&[])?) {
            let is_meant = level.expect.iter().flatten().any(allows_a_won_start);
            for board in boards {
                self.boards += 1;
                let outcome = board.and_then(|it| self.board(&scenario.rules, &it, is_meant));
                self.errors.extend(outcome.err());
            }
        }
        if self.boards == 0 {
            self.engines.push((engines::describe(&scenario.rules, None), Vec::new()));
        }
        Ok(())
    }

    fn board(&mut self, rules: &Rules, board: &Board, may_be_won: bool) -> Result<()> {
        self.first.get_or_insert_with(|| board.clone());
        self.warnings.extend_from_slice(board.warnings());
        let sentence = engines::describe(rules, Some(board));
        match self.engines.iter_mut().find(|it| it.0 == sentence) {
            Some((_, levels)) => levels.push(self.boards),
            None => self.engines.push((sentence, vec![self.boards])),
        }
        // With a setup to choose, there is no one start.
        if rules.game.placed().next().is_some() {
            return Ok(());
        }
        let (ending, key, flag) = match board.start()?.status() {
            Status::Won if !may_be_won => ("won", "win", &rules.game.goal.win),
            Status::Lost => ("lost", "lose", &rules.game.goal.lose),
            _ => return Ok(()),
        };
        let source = &rules.game.source;
        let line = flag.as_ref().map_or(1, |flag| source.line(flag.span));
        let warning = board
            .diagnose(format!("level {} is {ending} before the first move", self.boards))
            .help(format!("`{key}`, at {}:{line}, already holds on this board", source.name));
        self.warnings.push(warning.warning());
        Ok(())
    }

    fn print(&self, name: &str, console: &mut Console) -> Done<()> {
        let warnings = self.warnings.iter().map(|it| it.report(true));
        for report in warnings.chain(self.errors.iter().map(|it| it.report(true))) {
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

fn allows_a_won_start(expect: &Expect) -> bool {
    match expect {
        Expect::Solve { moves, .. } => moves.is_some_and(|moves| moves.0 == "0"),
        Expect::Count { past_goal, .. } => *past_goal,
        _ => false,
    }
}
