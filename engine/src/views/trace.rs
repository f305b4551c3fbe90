//! Every step of a move, by its line in the rule file.

use super::story::Names;
use crate::error::plural;
use crate::game::Type;
use crate::reference::{Event, Happened, Obstacle};

pub(crate) fn trace(names: &Names, events: &[Event]) -> Vec<String> {
    let source = &names.stage.game.source;
    let mut lines = Vec::new();
    for (index, event) in events.iter().enumerate() {
        let indent = "  ".repeat(event.depth);
        if !matches!(event.what, Happened::Began) {
            lines.extend(describe(names, event).into_iter().map(|line| format!("{indent}{line}")));
            continue;
        }
        let idle = events.get(index + 1).is_none_or(|next| next.depth <= event.depth);
        let (name, span) = event.step;
        lines.push(format!(
            "{indent}line {}: {name}{}",
            source.line(span),
            if idle { " (nothing to do)" } else { "" }
        ));
    }
    lines
}

fn describe(names: &Names, event: &Event) -> Vec<String> {
    let game = &*names.stage.game;
    vec![match &event.what {
        Happened::Began => return Vec::new(),
        Happened::Moved { who, dir, to, pushed, sank } => {
            let verb = if *pushed { "is pushed" } else { "moves" };
            format!("{} {verb} {dir} {}", names.entity(who), names.arrival(*to, *sank))
        }
        Happened::Blocked { who, dir, by } => {
            format!("{} cannot go {dir}: {}", names.entity(who), obstacle(names, by))
        }
        Happened::Picked { who, candidates, narrowed, pick, .. } => {
            const SHOWN: usize = 12;
            let Some(pick) = pick else {
                return vec![format!("{} has no candidate", names.entity(who))];
            };
            let listed: Vec<_> =
                candidates.iter().take(SHOWN).map(|&cell| names.cell(cell)).collect();
            let count = plural(candidates.len(), "candidate");
            let more = if candidates.len() > SHOWN { " ..." } else { "" };
            let mut lines = vec![format!(
                "{} picks {} of {count}: {}{more}",
                names.entity(who),
                names.cell(*pick),
                listed.join(" ")
            )];
            for &(span, best, left) in narrowed {
                let verdict = if left == 1 { "that decides".into() } else { format!("{left} tie") };
                lines.push(format!(
                    "  the best `{}` is {}: {verdict}",
                    game.source.excerpt(span),
                    Type::Number.spell(best)
                ));
            }
            if narrowed.last().map_or(candidates.len(), |last| last.2) > 1 {
                lines.push("  reading order decides".into());
            }
            return lines;
        }
        Happened::Spawned(who) => format!("{} appears", names.entity(who)),
        Happened::Removed(who) => format!("{} is removed", names.entity(who)),
        &Happened::Counter { counter, from, to } if from == to => {
            let counter = &game.counters[counter];
            format!("{} stays {}", counter.name, counter.ty.spell(to))
        }
        &Happened::Counter { counter, from, to } => {
            let counter = &game.counters[counter];
            format!(
                "{} goes from {} to {}",
                counter.name,
                counter.ty.spell(from),
                counter.ty.spell(to)
            )
        }
        Happened::Field { who, field, from, to } => {
            let field = &game.fields[*field];
            format!(
                "{}: {} goes from {} to {}",
                names.entity(who),
                field.name,
                field.ty.spell(*from),
                field.ty.spell(*to)
            )
        }
        Happened::Named(var, value) => {
            format!("{} is {}", game.vars[*var], value.as_deref().unwrap_or("a grid"))
        }
        &Happened::Tested { condition, holds } => {
            let refused =
                if !holds && event.step.0 == "Require" { ", so the move is illegal" } else { "" };
            format!("`{}` is {holds}{refused}", game.source.excerpt(condition))
        }
        Happened::Round(round) => format!("round {round}"),
        Happened::TurnOf(who) => format!("me is {}", names.entity(who)),
        Happened::NothingToMove => {
            "nothing is selected, or its direction is `stay`, so the move is illegal".into()
        }
        Happened::Overflow => "(the rest is too long to show)".into(),
    }]
}

fn obstacle(names: &Names, obstacle: &Obstacle) -> String {
    match obstacle {
        Obstacle::Edge => "the edge is in the way".into(),
        Obstacle::Entity(other) => format!("{} is in the way", names.entity(other)),
        Obstacle::HeadOn(other) => format!("{} comes the other way", names.entity(other)),
        Obstacle::Contest(cell) => format!("another wants {} too", names.cell(*cell)),
        Obstacle::PushedTwoWays => "it is pushed two ways".into(),
        Obstacle::NoLongerPushed => "what pushed it is stopped".into(),
    }
}

/// Why a move changed nothing or was refused, in one sentence.
pub(crate) fn hindrance(names: &Names, events: &[Event]) -> Option<String> {
    let hinders = |event: &&Event| match event.what {
        Happened::Tested { holds, .. } => !holds && event.step.0 == "Require",
        Happened::Blocked { .. } | Happened::NothingToMove => true,
        _ => false,
    };
    let event = events.iter().rfind(hinders)?;
    Some(format!(
        "line {}: {}",
        names.stage.game.source.line(event.step.1),
        describe(names, event).concat()
    ))
}
