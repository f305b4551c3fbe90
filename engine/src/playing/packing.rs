//! A position apart from its board: as bytes, and as a start to go on from.

use std::sync::Arc;

use gridwright_core::game::{Area, Entity, Stage, Status, World};
use serde::{Deserialize, Serialize};

use super::position::Position;
use crate::error::{Error, Result};
use crate::loading::board::Board;
use crate::loading::packing::{checksum, fingerprint};

const STATUSES: [Status; 4] = [Status::Playing, Status::Won, Status::Lost, Status::Drawn];

#[derive(Serialize, Deserialize)]
struct Packed {
    /// Of a board that grows: its size by now, whether it wraps, and where the written board lies.
    grown: Option<([usize; 2], [bool; 2], Area)>,
    most_moves: Option<u32>,
    seed: u64,
    /// The kind, the id, the cells and the fields of each.
    entities: Vec<(usize, u32, Vec<usize>, Vec<i64>)>,
    counters: Vec<i64>,
    status: usize,
    setup: Vec<String>,
    unfinished_setup: Option<Vec<Vec<u32>>>,
    history: Vec<String>,
    knows_way: bool,
    played: u32,
    paid: u64,
    warned: Vec<Option<u32>>,
}

/// Tells apart the boards whose positions are not each other's.
fn identity(stage: &Stage) -> u64 {
    let Stage { geometry, params, walls, patterns, plane, .. } = stage;
    let constants = (plane.is_none().then_some(geometry), params, walls, patterns);
    let text = format!("{} {constants:?}", env!("CARGO_PKG_VERSION"));
    checksum(fingerprint(&stage.game), text.as_bytes())
}

impl Position {
    /// The position with its counters, its moves and its seed, as bytes for [`Board::unpack`]. They are
    /// for passing on, and not for keeping: another release may refuse them.
    ///
    /// ```
    /// let board = gridwright::Rules::shipped("sokoban")?.board("@$ .")?;
    /// let mut position = board.start()?;
    /// position.apply("right")?;
    /// assert_eq!(board.unpack(&position.pack()?)?, position);
    /// assert_eq!(board.at(&position)?.solve(&gridwright::Options::new())?.moves(), ["right"]);
    /// # Ok::<(), gridwright::Error>(())
    /// ```
    pub fn pack(&self) -> Result<Vec<u8>> {
        let Stage { game, geometry, plane, .. } = &*self.stage;
        let entities = self.world.entities(game, &Vec::from_iter(0..game.kinds.len())).into_iter();
        let setup = self.unfinished_setup.as_ref();
        let size = [geometry.rows, geometry.cols];
        let packed = Packed {
            grown: plane.as_ref().map(|it| (size, geometry.wraps, it.written.clone())),
            most_moves: self.stage.most_moves,
            seed: self.stage.seed,
            entities: entities
                .map(|it| (it.kind, it.id, it.cells.to_vec(), it.fields.to_vec()))
                .collect(),
            counters: self.world.counters.clone(),
            status: self.status as usize,
            setup: self.setup.clone(),
            unfinished_setup: setup.map(|it| it.iter().map(|cells| cells.to_vec()).collect()),
            history: self.history.clone(),
            knows_way: self.knows_way,
            played: self.played,
            paid: self.paid,
            warned: self.warned.clone(),
        };
        let mut bytes = postcard::to_allocvec(&packed)
            .map_err(|why| Error::request(format!("cannot pack the position: {why}")))?;
        bytes.extend(checksum(identity(&self.stage), &bytes).to_le_bytes());
        Ok(bytes)
    }
}

impl Board {
    /// The position of this board that was [packed](Position::pack).
    pub fn unpack(&self, bytes: &[u8]) -> Result<Position> {
        let identity = identity(self.stage());
        let sound =
            bytes.split_last_chunk().filter(|it| *it.1 == checksum(identity, it.0).to_le_bytes());
        let packed: Packed =
            sound.and_then(|it| postcard::from_bytes(it.0).ok()).ok_or_else(|| {
                Error::request("these bytes are no position of this board and this release")
            })?;
        let start = self.unprepared()?;
        let mut stage =
            Stage { most_moves: packed.most_moves, seed: packed.seed, ..self.stage().clone() };
        if let (Some(plane), Some(([rows, cols], wraps, written))) =
            (&mut stage.plane, packed.grown)
        {
            (stage.geometry.rows, stage.geometry.cols, stage.geometry.wraps) = (rows, cols, wraps);
            plane.written = written;
        }
        let mut world = World::empty(&stage, start.world.letters.clone());
        world.counters = packed.counters;
        for (kind, id, cells, fields) in packed.entities {
            let id = if stage.game.kinds[kind].rigid { id } else { world.fresh_id() };
            world
                .put(&stage.game, &Entity { kind, id, cells: cells.into(), fields: fields.into() });
        }
        let setup = packed.unfinished_setup;
        Ok(Position {
            stage: Arc::new(stage),
            world,
            status: STATUSES[packed.status],
            setup: packed.setup,
            unfinished_setup: setup.map(|it| it.into_iter().map(Into::into).collect()),
            history: packed.history,
            knows_way: packed.knows_way,
            played: packed.played,
            paid: packed.paid,
            warned: packed.warned,
            ..start
        })
    }

    /// A board that starts at a position of this one, counters and all, with only the moves that
    /// are left. To solve it is to solve the position.
    pub fn at(&self, position: &Position) -> Result<Self> {
        self.check_own(position)?;
        if position.unfinished_setup.is_some() {
            return Err(Error::request("the setup of this position is not finished"));
        }
        Ok(self.at_own(position))
    }

    /// [`at`](Self::at), for a position that is known to be this board's and past its setup.
    pub(crate) fn at_own(&self, position: &Position) -> Self {
        let mut board = self.as_large_as(position);
        board.inner.stage.most_moves = position.stage.most_moves;
        board.resume(position.world.clone(), position.played)
    }

    pub(crate) fn fingerprint(&self) -> u64 {
        identity(self.stage())
    }

    pub(crate) fn check_own(&self, position: &Position) -> Result<()> {
        self.check_stage(&position.stage, "position")
    }

    /// Fails unless `stage` has this board's rules, size and params. The error calls its owner `what`.
    pub(crate) fn check_stage(&self, stage: &Stage, what: &str) -> Result<()> {
        match identity(stage) == self.fingerprint() {
            true => Ok(()),
            false => Err(Error::request(format!("the {what} is of another board"))),
        }
    }
}
