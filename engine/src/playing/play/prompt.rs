//! What a player is shown of the move or the setup that they are choosing.

use gridwright_core::game::Pick;

use super::Play;
use super::input::Asking;
use super::placing::Placing;

/// The details of what a [`Play`] is [asking](Play::asking) for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prompt<'a> {
    /// The name of each action of the rules.
    pub actions: Vec<&'a str>,
    /// The index of the action that is being chosen for.
    pub action: usize,
    /// How many of its choices are made, and how many it has.
    pub choices: (usize, usize),
    /// During the setup, how many cells of the present `Place` are chosen, and the most that it takes.
    pub placed: Option<(usize, usize)>,
    /// Whether that `Place` is filled in: it ends with a win or with
    /// [`Input::Done`](crate::Input::Done).
    pub is_filling_in: bool,
    /// The values that it can give to a cell, if it leaves fields open and they are 64 at most.
    pub values: Vec<String>,
    /// A sentence on each condition that is broken, or else on one that is still to be met.
    pub conditions: Vec<String>,
    /// The name of the next choice or, during the setup, of the kind to place.
    pub subject: &'a str,
    /// The names that the next choice is among, if it is among names.
    pub names: &'a [String],
    /// Whether a piece is in hand.
    pub holds_piece: bool,
    /// Whether pieces can be taken by their letters.
    pub has_letters: bool,
}

impl Play {
    /// The details of what is [asked](Self::asking) for.
    pub fn prompt(&self) -> Prompt<'_> {
        let (game, history) = (self.board().game(), &self.history);
        let made = self.selection.picks.len();
        let choice = self.choices().get(made).map_or("", |choice| &game.vars[choice.var]);
        Prompt {
            actions: game.actions.iter().map(|action| &*action.name).collect(),
            action: self.selection.action,
            choices: (made, self.choices().len()),
            placed: history.placing.as_ref().map(|Placing { offer, .. }| {
                (history.marked().len(), offer.cells.len().min(*offer.counts.end()))
            }),
            is_filling_in: history.is_filling_in(),
            values: self.values(),
            conditions: self.conditions(),
            subject: if history.placing.is_some() { history.placed_kind() } else { choice },
            names: self.names(made).unwrap_or_default(),
            holds_piece: self.selection.held.is_some(),
            has_letters: !history.position.world.letters.is_empty(),
        }
    }

    /// The free cells of the setup, or the cells of the pieces that can be taken in hand.
    pub fn targets(&self) -> Vec<(usize, usize)> {
        if let Some(Placing { offer, .. }) = &self.history.placing {
            return offer.cells.iter().map(|&cell| self.place(cell as usize)).collect();
        }
        let choice = if self.asking() == Asking::Piece { self.selection.picks.len() } else { 0 };
        self.pieces(choice).into_iter().flat_map(|it| it.cells).map(|it| self.place(it)).collect()
    }

    /// The cell that a pointer's direction is taken from: the last that was chosen, or else that of
    /// the only entity whose kind has a `count`.
    pub fn anchor(&self) -> Option<(usize, usize)> {
        let cell = |pick: &Pick| if let &Pick::Cell(cell) = pick { Some(cell) } else { None };
        let game = self.board().game();
        let counted =
            Vec::from_iter((0..game.kinds.len()).filter(|&it| game.kinds[it].count.is_some()));
        let hero = || match &self.position().world.entities(game, &counted)[..] {
            [only] => Some(only.cells[0]),
            _ => None,
        };
        self.selection.picks.iter().rev().find_map(cell).or_else(hero).map(|it| self.place(it))
    }
}
