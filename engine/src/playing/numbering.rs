//! The legal moves of a position, and their numbers.

use std::collections::HashMap;

use gridwright_core::game::{Choice, Move, Over, Pick, Status, World};
use gridwright_core::reference::Halt;
use gridwright_core::wording::grouped;
use gridwright_search::Watch;

use super::position::Position;
use crate::error::{Result, bad_move};
use crate::text::notation;

impl Position {
    /// The legal moves that change the state or roll, in canonical order. A simulation's turn is `""`.
    pub fn legal_moves(&self) -> Result<Vec<String>> {
        self.legal_numbers()?.into_iter().map(|number| self.move_text(number)).collect()
    }

    /// How many numbers moves have on this board. They count from 0 in canonical order, and name a
    /// piece by its first cell.
    ///
    /// ```
    /// let mut position = gridwright::Rules::shipped("sokoban")?.board("@$.")?.start()?;
    /// assert_eq!((position.move_count(), position.legal_numbers()?), (4, vec![3]));
    /// assert_eq!((position.move_text(3)?, position.move_number("up")?), ("right".into(), 0));
    /// position.apply_number(3)?;
    /// assert_eq!(position.rows(), [" @*"]);
    /// # Ok::<(), gridwright::Error>(())
    /// ```
    pub fn move_count(&self) -> u32 {
        self.move_space.size() as u32
    }

    /// The numbers of the [legal moves](Self::legal_moves).
    pub fn legal_numbers(&self) -> Result<Vec<u32>> {
        let mut legal = Vec::new();
        if self.status != Status::Playing {
            return Ok(legal);
        }
        let game = &*self.stage.game;
        let watch = Watch::unlimited();
        // Moves that differ only in their walk are one move where they end in one state, at no lower cost.
        let mut walk_ends: HashMap<u32, Vec<World>> = HashMap::new();
        let mut machine = self.machine(&watch);
        machine.dice().seed(self.stage.seed, self.played + 1);
        machine.try_moves(&self.move_space, &mut |label, outcome, dice| {
            let world = match outcome {
                Ok(world) if dice.throws() > 0 || !world.same_state(game, &self.world) => world,
                Ok(_) | Err(Halt::Refused(_)) => return Ok(()),
                // To play the move is to get its message.
                Err(_) => return self.clone().apply_number(label),
            };
            if let Some(family) =
                notation::walk_family(&self.move_space, label).filter(|_| !game.has_chance)
            {
                let ends = walk_ends.entry(family).or_default();
                if ends.iter().any(|end| end.same_state(game, world) && end.paid <= world.paid) {
                    return Ok(());
                }
                ends.push(world.clone());
            }
            legal.push(label);
            Ok(())
        })?;
        Ok(legal)
    }

    /// Like [`apply`](Self::apply), for a move's [number](Self::move_count).
    pub fn apply_number(&mut self, number: u32) -> Result<()> {
        self.play(&self.decode(number)?, &Watch::unlimited(), None)
    }

    /// The number of a move that is spelt, whether or not it is legal.
    pub fn move_number(&self, text: &str) -> Result<u32> {
        let chosen = notation::read_move(&self.stage, &self.move_space, &self.world, text)?;
        Ok(self.move_space.encode(&chosen))
    }

    /// The spelling of a move's number, whether or not it is legal.
    pub fn move_text(&self, number: u32) -> Result<String> {
        Ok(self.spell(&self.decode(number)?))
    }

    fn decode(&self, number: u32) -> Result<Move> {
        if number >= self.move_count() {
            let count = grouped(self.move_count());
            return Err(bad_move(format!(
                "there is no move {number}: the numbers are below {count}"
            )));
        }
        let game = &*self.stage.game;
        let chosen = self.move_space.decode(number);
        for (Choice { over, .. }, pick) in
            game.actions[chosen.action].choices.iter().zip(&chosen.picks)
        {
            if let (Over::Pieces(kinds), &Pick::Cell(cell)) = (over, pick) {
                let piece = self.world.entity_at(game, game.kinds[kinds[0]].layer, cell);
                if !piece.is_some_and(|it| kinds.contains(&it.kind) && it.cells[0] == cell) {
                    let cell = self.stage.geometry.spell(cell);
                    return Err(bad_move(format!(
                        "move {number} needs a piece that starts on {cell}"
                    )));
                }
            }
        }
        Ok(chosen)
    }
}
