//! What all states of a board have in common, and how to put the rest back.

use gridwright_core::game::{Entity, Game, KindId, Stage, World, Writes};

/// For each kind, whether any step could add, remove, move or alter one.
pub fn changing_kinds(game: &Game) -> Vec<bool> {
    let mut changes = vec![false; game.kinds.len()];
    game.visit_steps(&mut |step| {
        let kinds = match step.writes() {
            Writes::Entities(kinds) => kinds.concat(),
            Writes::New { thing, replaces: true } => game.kinds_beside(thing.kind),
            Writes::New { thing, replaces: false } => vec![thing.kind],
            Writes::Nothing | Writes::Counter | Writes::Local(_) | Writes::Nested(_) => return,
        };
        kinds.into_iter().for_each(|kind| changes[kind] = true);
    });
    changes
}

/// The kinds that can change, in order.
pub(crate) fn changing(game: &Game) -> Vec<KindId> {
    let changes = changing_kinds(game);
    (0..changes.len()).filter(|&kind| changes[kind]).collect()
}

/// A copy of `world` without the kinds that can change.
pub(crate) fn scenery(game: &Game, world: &World) -> World {
    let mut scenery = world.clone();
    for kind in changing(game) {
        let cells = world.cells_of(game, kind).collect();
        scenery.take(game, &Entity { kind, id: 0, cells, fields: Default::default() });
    }
    scenery
}

/// Puts down entities that an engine kept without ids. Each rigid piece takes the first unused
/// letter that `start` has on a piece like it.
pub(crate) fn restore(world: &mut World, stage: &Stage, start: &World, entities: Vec<Entity>) {
    let game = &*stage.game;
    let outline = |piece: &Entity| stage.geometry.outline(piece);
    let mut unused = start.entities(game, &game.rigid_kinds());
    for mut entity in entities {
        let unlikeness = |piece: &Entity| {
            let shape =
                (piece.cells.len() != entity.cells.len(), outline(piece) != outline(&entity));
            (piece.kind != entity.kind, shape, piece.fields != entity.fields)
        };
        let letter = game.kinds[entity.kind]
            .rigid
            .then(|| (0..unused.len()).min_by_key(|&index| unlikeness(&unused[index])));
        entity.id = match letter.flatten() {
            Some(index) => unused.remove(index).id,
            None => world.fresh_id(),
        };
        world.put(game, &entity);
    }
}
