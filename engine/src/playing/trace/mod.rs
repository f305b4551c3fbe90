//! What the steps of a move did, in words.

mod shots;
mod steps;
mod story;

use std::collections::HashSet;
use std::sync::Arc;

use gridwright_core::game::{Entity, Role, Stage, World};
use gridwright_core::reference::{Event, Happened};
use gridwright_core::wording::joined;
pub use shots::Shots;

/// What a move or a setup did, or how far it got: see [`Position::trace`](crate::Position::trace).
#[derive(Clone, Debug)]
pub struct Trace {
    stage: Arc<Stage>,
    letters: Arc<[String]>,
    pub(crate) events: Vec<Event>,
    pub(crate) has_rolled: bool,
}

impl Trace {
    /// Nothing has happened yet in `world`.
    pub(crate) fn new(stage: &Arc<Stage>, world: &World) -> Self {
        Self {
            stage: stage.clone(),
            letters: world.letters.clone(),
            events: Vec::new(),
            has_rolled: false,
        }
    }

    /// What moved, in rounds that an animation can show one after another: each entity's id in a
    /// picture, and the number of the cell that it goes to, unless it leaves the board.
    pub fn motions(&self) -> Vec<Vec<(u32, Option<usize>)>> {
        let mut rounds = Vec::<Vec<_>>::new();
        let mut moved = HashSet::new();
        let mut latest = None;
        for Event { step, what, .. } in &self.events {
            let Happened::Moved { who, to, .. } = what else { continue };
            if latest.replace(step.span) != Some(step.span) || !moved.insert(who.id) {
                moved = HashSet::from([who.id]);
                rounds.push(Vec::new());
            }
            rounds.last_mut().into_iter().for_each(|round| round.push((who.id, *to)));
        }
        rounds
    }

    fn kind(&self, who: &Entity) -> &str {
        &self.stage.game.kinds[who.kind].name
    }

    fn cell(&self, cell: usize) -> String {
        self.stage.geometry.spell(cell)
    }

    /// `car B`, or `box 2,3`. In a pile, its fields tell it from the others: `disc(size: 2) 0,1`.
    fn entity(&self, who: &Entity) -> String {
        let (game, kind) = (&self.stage.game, &self.stage.game.kinds[who.kind]);
        if matches!(kind.role, Role::Level { .. } | Role::Arrival) && !who.fields.is_empty() {
            let fields = kind.fields.iter().map(|&it| &game.fields[it]).zip(&who.fields);
            let fields = joined(
                fields.map(|(it, &value)| format!("{}: {}", it.name, it.spell(value))),
                ", ",
            );
            return format!("{}({fields}) {}", kind.name, self.cell(who.cells[0]));
        }
        let letter = self.letters.get(who.id as usize).cloned();
        format!("{} {}", self.kind(who), letter.unwrap_or_else(|| self.cell(who.cells[0])))
    }

    /// Where a moving entity ends up.
    fn arrival(&self, to: Option<usize>, sank: bool) -> String {
        match to {
            Some(cell) if sank => format!("and drops at {}", self.cell(cell)),
            Some(cell) => format!("to {}", self.cell(cell)),
            None => "off the board".into(),
        }
    }
}
