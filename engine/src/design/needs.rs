//! What a level can be asked to depend on: a kind, an action, a step of the rules or a situation.

use gridwright_core::game::{Does, Expr, Game, KindId, Op, Step, Type, Writes};
use gridwright_core::text::Span;

use super::layout::Layout;
use super::measures::changing;
use super::solver::{Best, Solver, stopped};
use super::variation::Variation;
use crate::error::{Error, Result};
use crate::loading::board::Board;
use crate::loading::rules::Rules;

#[derive(Clone, Debug)]
pub(super) struct Need {
    /// As it was asked for.
    pub text: String,
    /// Without it there must be no solution, and not just another.
    pub is_essential: bool,
    pub without: Without,
}

#[derive(Clone, Debug)]
pub(super) enum Without {
    Kind(KindId),
    /// The template, under rules that forbid it.
    Rules(Board),
}

impl Without {
    pub fn read(template: &Board, text: &str) -> Result<Self> {
        let (head, condition) = text.split_once(':').map_or((text, None), |(a, b)| (a, Some(b)));
        let mut game = Game::clone(template.game());
        if let Ok(line) = head.trim().parse() {
            let step = step_on(&game, line)?;
            game = match condition {
                Some(condition) => never_reaching(&game, step.span, condition)?,
                None => never_using(&game, step)?,
            };
        } else if let Some(action) = game.actions.iter_mut().find(|it| it.name == text)
            && template.kind_named(text).is_err()
        {
            action.steps.insert(0, Step::part(Does::Require(Expr::flag(false, Span::default()))));
        } else if text.chars().all(|it| it.is_alphanumeric() || it == '_') {
            let formula = |why| template.never(text).map(Self::Rules).or(Err(why));
            return template.kind_named(text).map(Self::Kind).or_else(formula);
        } else {
            return template.never(text).map(Self::Rules);
        }
        Ok(Self::Rules(template.in_game(game)))
    }
}

impl Need {
    /// How far `layout`, whose solution comes to `best`, is from depending on it: from 0 to 1.
    pub fn shortfall(
        &self,
        solver: &Solver,
        variation: &Variation,
        layout: &Layout,
        best: Best,
    ) -> Result<f64> {
        let board = match self.without {
            Without::Rules(ref frame) => layout.build(frame),
            Without::Kind(kind) => {
                let mut rest = layout.clone();
                rest.entities.retain(|it| {
                    !variation.template.game().levels(kind).contains(&it.kind)
                        || variation.is_fixed(it)
                });
                rest.build(&variation.template)
            }
        };
        match board.and_then(|board| solver.solve(&board, None)) {
            Ok(Some(other)) if self.is_essential || other.best == best => {
                // The longer the way round it, the nearer that is to being none.
                Ok(((best.length + 1) as f64 / (other.best.length + 1) as f64).min(1.0))
            }
            Ok(_) => Ok(0.0),
            Err(why) => why.limit().map_or(Ok(0.0), |limit| Err(stopped(limit))),
        }
    }
}

/// The first that starts on that line.
fn step_on(game: &Game, line: usize) -> Result<&Step> {
    let mut steps = Vec::new();
    let lists = game.actions.iter().map(|it| &it.steps).chain([&game.turn]);
    lists.flatten().for_each(|step| step.visit(&mut |it| steps.push(it)));
    steps.retain(|it| it.name.starts_with(char::is_uppercase) && it.name != "Pieces");
    let line_of = |step: &Step| game.source.line(step.span);
    let on_line = steps.iter().copied().filter(|it| line_of(it) == line);
    on_line.min_by_key(|it| (it.span.start, !changes_state(it))).ok_or_else(|| {
        let all = steps.iter().map(|it| (line_of(it), it.name));
        let all = std::collections::BTreeSet::from_iter(all).into_iter();
        let all = Vec::from_iter(all.map(|(line, name)| format!("{line} ({name})")));
        Error::request(format!("no step of a move starts on line {line} of {}", game.source.name))
            .help(format!("they start on {}", all.join(", ")))
    })
}

fn changes_state(step: &Step) -> bool {
    let mut changes = false;
    step.visit(&mut |it| {
        changes |= matches!(it.writes(), Writes::Entities(_) | Writes::New { .. })
            || matches!(it.does, Does::SetCounter { .. });
    });
    changes
}

/// The condition is written into the rules, so that it sees the names of its place, such as `me`.
fn never_reaching(game: &Game, step: Span, condition: &str) -> Result<Game> {
    let (before, after) = game.source.text.split_at(step.start);
    let guard = format!("not ({})", condition.trim());
    let text = format!("{before}Require(that: {guard:?}), {after}");
    Ok(Rules::parse(&game.source.name, &text)?.game().clone())
}

/// Rules under which a move is illegal if `step` changes the state in it.
fn never_using(game: &Game, step: &Step) -> Result<Game> {
    let span = step.span;
    if !changes_state(step) {
        let line = game.source.line(span);
        return Err(Error::request(format!("the `{}` on line {line} changes nothing", step.name))
            .help(format!("`{line}:true` asks that a move comes to it")));
    }
    let mut state = Vec::new();
    for kind in changing(game) {
        let field = |&it: &usize| Expr::leaf(Op::Field(it), game.fields[it].ty, span);
        state.extend(game.kinds[kind].fields.iter().map(field));
        state.push(Expr::leaf(Op::Kind(kind), Type::Flag, span));
    }
    let counters = game.counters.iter().enumerate();
    state.extend(counters.map(|(index, it)| Expr::leaf(Op::Counter(index), it.ty, span)));
    let mut game = game.clone();
    for steps in game.actions.iter_mut().map(|it| &mut it.steps).chain([&mut game.turn]) {
        guard(steps, span, &state, &mut game.vars);
    }
    Ok(game)
}

/// Makes each step at `span` leave the `state` as it was. Its parts stand side by side.
fn guard(steps: &mut Vec<Step>, span: Span, state: &[Expr], vars: &mut Vec<String>) {
    for run in std::mem::take(steps).chunk_by_mut(|a, b| a.span == b.span) {
        let mut checks = Vec::new();
        for now in state.iter().filter(|_| run[0].span == span) {
            let var = vars.len();
            vars.push(String::new());
            steps.push(Step::part(Does::Let { var, be: now.clone() }));
            let before = Expr { grid: now.grid, ..Expr::leaf(Op::Var(var), now.ty, span) };
            let differs = !before.equals(now.clone());
            let differs = if now.grid { differs.anywhere() } else { differs };
            checks.push(Step::part(Does::Require(!differs)));
        }
        for step in run.iter_mut().filter(|it| it.span != span) {
            let inner = match &mut step.does {
                Does::If { then, otherwise, .. } => vec![then, otherwise],
                Does::Repeat { steps, .. } | Does::Each { steps, .. } => vec![steps],
                _ => Vec::new(),
            };
            inner.into_iter().for_each(|steps| guard(steps, span, state, vars));
        }
        steps.extend(run.iter().cloned().chain(checks));
    }
}
