//! Every step of a move, by its line in the rule file.

use super::Trace;
use gridwright_core::game::{StepName, Store, Type};
use gridwright_core::reference::{Event, Happened, Narrowing, Obstacle};
use gridwright_core::wording::{joined, plural};

impl Trace {
    /// Each step with its line in the rule file, and indented under it, what it did.
    pub fn steps(&self) -> Vec<String> {
        let events = &self.events;
        let source = &self.stage.game.source;
        let mut lines = Vec::new();
        for (index, event) in events.iter().enumerate() {
            let indent = "  ".repeat(event.depth);
            let is_skipped =
                |next: &Event| !matches!(next.what, Happened::Began) || next.depth < event.depth;
            if matches!(event.what, Happened::TurnOf(_))
                && events.get(index + 1).is_none_or(is_skipped)
            {
                continue;
            } else if !matches!(event.what, Happened::Began) {
                lines
                    .extend(self.describe(event).into_iter().map(|line| format!("{indent}{line}")));
                continue;
            }
            let idle = events.get(index + 1).is_none_or(|next| next.depth <= event.depth);
            let StepName { name, span } = event.step;
            let remark = if idle { " (nothing to do)" } else { "" };
            lines.push(format!("{indent}line {}: {name}{remark}", source.line(span)));
        }
        lines
    }

    /// Why a move changed nothing or was refused, in one sentence.
    pub fn hindrance(&self) -> Option<String> {
        let hinders = |event: &&Event| match event.what {
            Happened::Tested { holds, .. } => !holds && event.step.name != "If",
            Happened::Blocked { .. } | Happened::NothingToMove => true,
            _ => false,
        };
        let event = self.events.iter().rfind(hinders)?;
        let line = self.stage.game.source.line(event.step.span);
        Some(format!("line {line}: {}", self.describe(event).concat()))
    }

    fn describe(&self, event: &Event) -> Vec<String> {
        let game = &*self.stage.game;
        vec![match &event.what {
            Happened::Began => return Vec::new(),
            Happened::Moved { who, dir, to, pushed, sank } => {
                let verb = if *pushed { "is pushed" } else { "moves" };
                let dir = game.tiling.spell(*dir);
                format!("{} {verb} {dir} {}", self.entity(who), self.arrival(*to, *sank))
            }
            Happened::Blocked { who, dir, by } => {
                let dir = game.tiling.spell(*dir);
                format!("{} cannot go {dir}: {}", self.entity(who), self.obstacle(by))
            }
            Happened::Picked { who, candidates, narrowed, pick, .. } => {
                const SHOWN: usize = 12;
                let Some(pick) = pick else {
                    return vec![format!("{} has no candidate", self.entity(who))];
                };
                let listed: Vec<_> =
                    candidates.iter().take(SHOWN).map(|&cell| self.cell(cell)).collect();
                let count = plural(candidates.len(), "candidate");
                let more = if candidates.len() > SHOWN { " ..." } else { "" };
                let (who, pick, listed) = (self.entity(who), self.cell(*pick), listed.join(" "));
                let mut lines = vec![format!("{who} picks {pick} of {count}: {listed}{more}")];
                for &Narrowing { key, best, left } in narrowed {
                    let verdict =
                        if left == 1 { "that decides".into() } else { format!("{left} tie") };
                    let (key, best) = (game.source.excerpt(key), Type::Number.spell(best));
                    lines.push(format!("  the best `{key}` is {best}: {verdict}"));
                }
                if narrowed.last().map_or(candidates.len(), |last| last.left) > 1 {
                    lines.push("  reading order decides".into());
                }
                return lines;
            }
            Happened::Spawned(who) => format!("{} appears", self.entity(who)),
            Happened::Removed(who) => format!("{} is removed", self.entity(who)),
            &Happened::Counter { counter, from, to } if from == to => {
                let counter = &game.counters[counter];
                format!("{} stays {}", counter.name, counter.spell(to))
            }
            &Happened::Counter { counter, from, to } => {
                let counter = &game.counters[counter];
                change(counter, from, to)
            }
            Happened::Field { who, field, from, to } => {
                let field = &game.fields[*field];
                format!("{}: {}", self.entity(who), change(field, *from, *to))
            }
            Happened::Named(var, value) => {
                format!("{} is {}", game.vars[*var], value.as_deref().unwrap_or("a grid"))
            }
            &Happened::Tested { holds, .. } if matches!(event.step.name, "by" | "Pieces") => {
                let what = if event.step.name == "by" { "action" } else { "piece" };
                let whose = if holds {
                    "the mover's"
                } else {
                    "the other player's, so the move is illegal"
                };
                format!("the {what} is {whose}")
            }
            Happened::Rolled((name, value), [weight, total]) => {
                format!("{name} is rolled: {value}, with a chance of {weight} in {total}")
            }
            &Happened::Tested { condition, holds } if event.step.name == "Rewrite" => {
                let rule = game.source.excerpt(condition).split("->").next().unwrap_or("");
                let verdict =
                    if holds { "matches" } else { "matches nowhere, so the move is illegal" };
                format!("`{}` {verdict}", joined(rule.split_whitespace(), " "))
            }
            &Happened::Tested { condition, holds } => {
                let refuses = !holds && event.step.name == "Require";
                let refused = if refuses { ", so the move is illegal" } else { "" };
                format!("`{}` is {holds}{refused}", game.source.excerpt(condition))
            }
            Happened::Listed { name, entries } => format!("{name} is now {entries}"),
            Happened::Paid(cost) => format!("that costs {cost}"),
            Happened::Said(text) => {
                return text.lines().map(|line| format!("says: {line}")).collect();
            }
            Happened::Round(round) => format!("round {round}"),
            Happened::TurnOf(who) if event.step.name == "Pieces" => {
                format!("the top is {}", self.entity(who))
            }
            Happened::TurnOf(who) => format!("me is {}", self.entity(who)),
            Happened::NothingToMove => {
                "nothing is selected, or its direction is `stay`, so the move is illegal".into()
            }
            Happened::Overflow => "(the rest is too long to show)".into(),
        }]
    }

    fn obstacle(&self, obstacle: &Obstacle) -> String {
        match obstacle {
            Obstacle::Edge => "the edge is in the way".into(),
            Obstacle::Wall => "a wall is in the way".into(),
            Obstacle::Block(cell) => format!("`block` holds on {}", self.cell(*cell as usize)),
            Obstacle::HeldBack => "another of its label does not go along".into(),
            Obstacle::Entity(other) => format!("{} is in the way", self.entity(other)),
            Obstacle::HeadOn(other) => format!("{} comes the other way", self.entity(other)),
            Obstacle::Contest(cell) => format!("another wants {} too", self.cell(*cell as usize)),
            Obstacle::PushedTwoWays => "it is pushed two ways".into(),
            Obstacle::NoLongerPushed => "what pushed it is stopped".into(),
        }
    }
}

fn change(store: &Store, from: i64, to: i64) -> String {
    format!("{} goes from {} to {}", store.name, store.spell(from), store.spell(to))
}
