//! `check`.

use std::path::Path;

use anstyle::Style;

use gridwright_core::game::{Does, Game, Op, Step};
use gridwright_core::wording::plural;
use gridwright_search::Watch;
use gridwright_solve::Problem;
use gridwright_solve::compiled::Compiled;

use super::{Console, Done, Exit, args, source};
use crate::loading::rules::{is_ron, read_source};
use crate::{Board, Diagnostic, Error, Result, Rules, Scenario};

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
            console.write(&compile(board).map_or(String::new(), |program| program.to_string()))?;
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
        if !path.is_file() && !is_ron(name) {
            return self.scenario(&source::scenario(name, None)?);
        }
        let text = read_source(path)?;
        if source::is_scenario(&text) {
            let scenario = Scenario::load(text, Some(path), None)?;
            self.warn_of(&scenario.rules);
            return self.scenario(&scenario);
        }
        let rules = Rules::from_source(text).map_err(|why| match is_ron(name) {
            true => why,
            false => why.help("if this is a board file, name it in a scenario, and check that"),
        })?;
        self.warn_of(&rules);
        let Some(path) = source::scenario_beside(path) else {
            self.engines.push((describe_engine(&rules, None), Vec::new()));
            return Ok(());
        };
        self.scenario(&Scenario::load(read_source(&path)?, Some(&path), Some(rules))?)
    }

    fn warn_of(&mut self, rules: &Rules) {
        self.warnings.extend_from_slice(rules.warnings());
        self.warnings.extend(cost_in_counter(rules.game()));
    }

    fn scenario(&mut self, scenario: &Scenario) -> Result<()> {
        self.errors.extend(scenario.check_spelling().err());
        for board in scenario.check()? {
            self.boards += 1;
            match board {
                Ok(board) => self.board(&scenario.rules, board),
                Err(why) => self.errors.push(why),
            }
        }
        if self.boards == 0 {
            self.engines.push((describe_engine(&scenario.rules, None), Vec::new()));
        }
        Ok(())
    }

    fn board(&mut self, rules: &Rules, board: Board) {
        self.warnings.extend_from_slice(board.warnings());
        let sentence = describe_engine(rules, Some(&board));
        match self.engines.iter_mut().find(|(known, _)| *known == sentence) {
            Some((_, levels)) => levels.push(self.boards),
            None => self.engines.push((sentence, vec![self.boards])),
        }
        self.first.get_or_insert(board);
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

/// A counter that only adds up what is to be least multiplies the states for nothing.
fn cost_in_counter(game: &Game) -> Option<Diagnostic> {
    let score = game.goal.score.as_ref().filter(|it| !it.most && game.goal.win.is_some())?;
    let Op::Counter(own) = score.key.op else { return None };
    let (mut grows, mut is_reset) = (false, false);
    for steps in game.actions.iter().map(|action| &action.steps).chain([&game.turn]) {
        let mut note = |step: &Step| match &step.does {
            Does::SetCounter { counter, to } if *counter == own => match to.op {
                Op::Add if to.args.contains(&score.key) => grows = true,
                _ => is_reset = true,
            },
            _ => {}
        };
        steps.iter().for_each(|step| step.visit(&mut note));
    }
    let name = &game.counters[own].name;
    let message = format!(
        "`{name}` is part of the state, so each state is searched once for each of its values"
    );
    let help =
        "if it is only a cost, drop it and the score, and write `Pay(\"...\")` where it grows";
    (grows && !is_reset).then(|| game.source.diagnose(score.key.span, message).help(help).warning())
}

/// Which engine will run a game, and why. The compiler needs a board to be sure.
fn describe_engine(rules: &Rules, board: Option<&Board>) -> String {
    let compiled = match board.map(|it| Problem::new(&it.inner)) {
        Some(Ok(problem)) => match (problem.flaw(), Compiled::new(problem, &Watch::unlimited())) {
            (Some(why), _) => format!("the reference engine, as the compiler declines it: {why}"),
            (_, Ok(it)) => {
                format!("the compiled engine, as {} on bit planes", plural(it.size(), "operation"))
            }
            (_, Err(why)) => format!("the compiled engine, but only entity by entity: {why}"),
        },
        Some(Err(why)) => format!("no engine: {why}"),
        None => "the compiled engine, on any board that the compiler accepts".into(),
    };
    match rules.cache.has_native_solver() {
        true => format!(
            "is solved by the native engine, which implements these very rules, and otherwise runs on {compiled}"
        ),
        false => format!("runs on {compiled}; no native solver implements these rules"),
    }
}

/// The error says why the compiler declines.
fn compile(board: &Board) -> Result<Compiled, String> {
    Compiled::new(Problem::new(&board.inner).map_err(|why| why.to_string())?, &Watch::unlimited())
}
