//! Tries every move from a state.

use super::{Machine, Ran};
use crate::game::{Domain, MoveSpace, Over, World};

/// Is shown a move's label and what came of it. An error ends the trying.
type Visit<'v, E> = dyn FnMut(u32, Ran<&World>) -> Result<(), E> + 'v;

impl Machine<'_> {
    /// Plays every move from the present world, whose status has been read, in canonical order.
    pub fn try_moves<E>(&mut self, moves: &MoveSpace, visit: &mut Visit<E>) -> Result<(), E> {
        let before = self.world.clone();
        if self.game.moves_read_derived
            && let Err(halt) = self.derive()
        {
            return visit(0, Err(halt));
        }
        (0..moves.actions.len())
            .try_for_each(|action| self.try_choices(&before, moves, action, &mut Vec::new(), visit))
    }

    /// The same for the moves of `action` that begin with `chosen`.
    fn try_choices<E>(
        &mut self,
        before: &World,
        moves: &MoveSpace,
        action: usize,
        chosen: &mut Vec<u32>,
        visit: &mut Visit<E>,
    ) -> Result<(), E> {
        let Some(&domain) = moves.actions[action].get(chosen.len()) else {
            let label = moves.label(action, chosen);
            self.world.clone_from(before);
            let outcome = self.go_on().and_then(|()| self.act(&moves.decode(label)));
            // A walk that fails on the way fails with anything added to it.
            self.walked |= outcome.is_ok();
            return visit(label, outcome.map(|()| &self.world));
        };
        let mut options: Vec<u32> = Vec::new();
        let mut plain = 0..0;
        match (&self.game.actions[action].choices[chosen.len()].over, domain) {
            (Over::Pieces(kinds), _) => options
                .extend(before.entities(self.game, kinds).iter().map(|it| it.cells[0] as u32)),
            (_, Domain::Walks(steps)) => options.extend(0..4 * steps.min(1)),
            _ => plain = 0..domain.size() as u32,
        }
        let mut listed = 0;
        while let Some(index) = plain.next().or_else(|| options.get(listed).copied()) {
            listed += 1;
            chosen.push(index);
            self.try_choices(before, moves, action, chosen, visit)?;
            chosen.pop();
            if matches!(domain, Domain::Walks(_))
                && self.walked
                && 4 * u64::from(index) + 4 < domain.size()
            {
                options.extend(4 * index + 4..4 * index + 8);
            }
        }
        Ok(())
    }
}
