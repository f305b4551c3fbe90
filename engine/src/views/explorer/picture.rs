//! One state, as the explorer's `board.js` draws it.

use gridwright_core::game::{Stage, Tiling, World};
use gridwright_core::wording::grouped;
use indexmap::IndexSet;
use serde::Serialize;
use serde_json::{Value, json};

use super::looks::{describe_kinds, of_entities, of_marks};
use crate::error::{Error, Result};
use crate::loading::board::Board;
use crate::playing::position::Position;
use crate::views::scene::{Scene, drawn_walls};

/// More would hold a page up while it draws.
const MOST_CELLS: usize = 1 << 18;
const MOST_STROKES: usize = 1 << 20;
/// Pieces beyond these all have one shade.
const MOST_LETTERS: usize = 256;

impl Position {
    /// The state as the explorer's `board.js` draws it. Its form may change with that script.
    pub fn picture(&self) -> Result<impl Serialize + use<>> {
        picture(&self.stage, &self.world)
    }
}

impl Board {
    /// Like [`Position::picture`], before the setup.
    pub fn picture(&self) -> Result<impl Serialize + use<>> {
        picture(self.stage(), &self.inner.world())
    }
}

/// Its pieces have the ids of their entities, by which a page can follow them from state to state.
pub(crate) fn picture(stage: &Stage, world: &World) -> Result<Value> {
    let too_large = |what: String| Error::request(format!("this board has {what} to draw here"));
    if stage.geometry.cells() > MOST_CELLS {
        return Err(too_large(format!("over {} cells, too many", grouped(MOST_CELLS))));
    }
    let (game, scene) = (&*stage.game, Scene::new(stage, world));
    let kinds = Vec::from_iter(0..game.kinds.len());
    let ids = scene.world.entities(game, &kinds).into_iter().map(|entity| Some(entity.id));
    let entities = of_entities(&scene, &kinds).into_iter().zip(ids);
    let (mut looks, mut pieces, mut strokes) = (IndexSet::new(), Vec::new(), 0);
    for ((cell, look), id) in entities.chain(of_marks(&scene).map(|mark| (mark, None))) {
        strokes += look.strokes(game);
        if strokes > MOST_STROKES {
            return Err(too_large("too much on it".into()));
        }
        let letter = id.and_then(|id| world.letter(id));
        pieces.push(
            json!({"look": looks.insert_full(look).0, "cell": cell, "id": id, "letter": letter}),
        );
    }
    let letters = world.letters.iter().take(MOST_LETTERS).map(|it| json!({"letter": it}));
    Ok(json!({
        "rows": stage.geometry.rows,
        "cols": stage.geometry.cols,
        "walls": drawn_walls(stage, stage.walls.clone()),
        "hex": stage.geometry.tiling == Tiling::Hex,
        "kinds": describe_kinds(game),
        "looks": Vec::from_iter(looks.iter().map(|look| look.describe(stage))),
        "letters": Vec::from_iter(letters),
        "scenery": [],
        "pieces": pieces,
    }))
}
