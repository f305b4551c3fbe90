//! A level as a list of what is on it, which is quick to change.

use std::collections::BTreeSet;

use gridwright_core::game::{Dir, Entity, Game, KindId, Stage, Type, World};

use crate::error::Result;
use crate::loading::board::Board;

#[derive(Clone)]
pub(super) struct Layout {
    /// Without the padding.
    pub entities: Vec<Entity>,
    /// As a stage has them.
    pub walls: Vec<u8>,
}

/// The side of a cell that is below it or to its right.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Side {
    pub cell: usize,
    pub dir: Dir,
}

/// Something that can be taken out of a layout.
#[derive(Clone, Copy)]
pub(super) enum Item {
    Entity(usize),
    Wall(Side),
}

impl Layout {
    /// What is in `world`, which is a state of `board`.
    pub fn of(board: &Board, world: &World) -> Self {
        let game = board.game();
        let mut entities = world.entities(game, &Vec::from_iter(0..game.kinds.len()));
        entities.retain(|entity| is_written(board, entity.cells[0]));
        Self { entities, walls: board.stage().walls.clone() }
    }

    /// About how much memory the layout of `board` takes, with a board that is built from it.
    pub fn bytes_for(board: &Board) -> usize {
        let (game, world) = (board.game(), board.inner.world());
        let (written, world_bytes) = board.inner.bytes();
        let entities: usize = (0..game.kinds.len()).map(|kind| world.count(game, kind)).sum();
        entities * (size_of::<Entity>() + 16) + 2 * written + world_bytes
    }

    /// It has the size, the params and the patterns of `frame`.
    pub fn build(&self, frame: &Board) -> Result<Board> {
        frame.refill(&self.entities, &self.walls)?.build()
    }

    /// Builds it once the fields are at their `start` again that `frame` has no other value of. No
    /// token may stand for those that only the rules set.
    pub fn forget_play(&mut self, frame: &Board) -> Result<Board> {
        let (stage, written) = (frame.stage(), Self::of(frame, &frame.inner.world()).entities);
        for entity in &mut self.entities {
            for (index, &field) in stage.game.kinds[entity.kind].fields.iter().enumerate() {
                let start = stage.fields[field].start;
                if written.iter().all(|it| it.kind != entity.kind || it.fields[index] == start) {
                    entity.fields[index] = start;
                }
            }
        }
        self.build(frame)
    }

    /// On all levels, if the kind is piled.
    pub fn count(&self, game: &Game, kind: KindId) -> usize {
        self.entities.iter().filter(|it| game.levels(kind).contains(&it.kind)).count()
    }

    /// How many cells have something on them.
    pub fn filled_cells(&self) -> usize {
        BTreeSet::from_iter(self.entities.iter().flat_map(|it| &it.cells)).len()
    }

    pub fn has_wall(&self, Side { cell, dir }: Side) -> bool {
        self.walls[cell] & bit(dir) != 0
    }

    pub fn toggle_wall(&mut self, stage: &Stage, Side { cell, dir }: Side) {
        self.walls[cell] ^= bit(dir);
        stage.geometry.step(cell, dir).inspect(|&other| self.walls[other] ^= bit(dir.reversed()));
    }

    /// What lies wholly on the cells that are `open`.
    pub fn items(&self, stage: &Stage, open: &[bool]) -> Vec<Item> {
        let is_open = |&index: &usize| self.entities[index].cells.iter().all(|&cell| open[cell]);
        let entities = (0..self.entities.len()).filter(is_open).map(Item::Entity);
        let walls = sides(stage, open).into_iter().filter(|&side| self.has_wall(side));
        entities.chain(walls.map(Item::Wall)).collect()
    }

    pub fn without(&self, stage: &Stage, item: Item) -> Self {
        let mut rest = self.clone();
        match item {
            Item::Entity(index) => drop(rest.entities.remove(index)),
            Item::Wall(side) => rest.toggle_wall(stage, side),
        }
        rest
    }

    /// How it looks, to be told from others.
    pub fn likeness(&self, frame: &Board) -> Likeness {
        let (stage, game, [rows, cols]) = (frame.stage(), frame.game(), &frame.inner.written);
        let width = 2 * cols.len() - 1;
        let mut marks = vec![0; (2 * rows.len() - 1) * width];
        let place = |cell| {
            let (row, col) = stage.geometry.place(cell);
            2 * (row - rows.start) * width + 2 * (col - cols.start)
        };
        for entity in &self.entities {
            // A direction would turn with the board.
            let fields = game.kinds[entity.kind].fields.iter().zip(&entity.fields);
            let plain =
                fields.filter(|it| game.fields[*it.0].ty != Type::Direction).map(|it| *it.1);
            let mix = |mark: u64, part| {
                (mark ^ part as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
            };
            let mark = plain.fold(mix(0, entity.kind as i64 + 1), mix);
            entity.cells.iter().for_each(|&cell| marks[place(cell)] ^= mark);
        }
        let written = Vec::from_iter((0..stage.geometry.cells()).map(|it| is_written(frame, it)));
        for side in sides(stage, &written).into_iter().filter(|&side| self.has_wall(side)) {
            marks[place(side.cell) + if side.dir == Dir::DOWN { width } else { 1 }] = 1;
        }
        Likeness { marks, width }
    }
}

fn bit(dir: Dir) -> u8 {
    1 << Dir::FOUR.iter().position(|&it| it == dir).unwrap_or(0)
}

pub(super) fn is_written(board: &Board, cell: usize) -> bool {
    let ((row, col), [rows, cols]) = (board.stage().geometry.place(cell), &board.inner.written);
    rows.contains(&row) && cols.contains(&col)
}

/// The cells that were written, but for a border that is all of one kind, with the same fields.
pub(super) fn inner_cells(board: &Board) -> Vec<bool> {
    let (geometry, [rows, cols]) = (board.stage().geometry, &board.inner.written);
    let is_border = |&cell: &usize| {
        let (row, col) = geometry.place(cell);
        [rows.start, rows.end - 1].contains(&row) || [cols.start, cols.end - 1].contains(&col)
    };
    let mut open = Vec::from_iter((0..geometry.cells()).map(|cell| is_written(board, cell)));
    let border = Vec::from_iter((0..geometry.cells()).filter(|&cell| open[cell]).filter(is_border));
    let (game, world) = (board.game(), board.inner.world());
    let contents = |&cell: &usize| {
        let kinds = Vec::from_iter((0..game.layers).filter_map(|layer| world.kind_at(layer, cell)));
        (kinds, Vec::from_iter(world.fields.iter().map(|field| field[cell])))
    };
    let first = contents(&border[0]);
    let is_frame = first.0.len() == 1 && border.iter().all(|cell| contents(cell) == first);
    if is_frame && rows.len().min(cols.len()) > 2 {
        border.iter().for_each(|&cell| open[cell] = false);
    }
    open
}

/// The sides between two cells that are `open`, on a board that has walls between its cells.
pub(super) fn sides(stage: &Stage, open: &[bool]) -> Vec<Side> {
    let all = (0..stage.walls.len())
        .flat_map(|cell| [Dir::DOWN, Dir::RIGHT].map(|dir| Side { cell, dir }));
    let is_inside = |&Side { cell, dir }: &Side| {
        open[cell]
            && stage.geometry.step(cell, dir).is_some_and(|other| other > cell && open[other])
    };
    all.filter(is_inside).collect()
}

/// A mark for each cell, and between those for each side.
#[derive(Clone)]
pub(super) struct Likeness {
    marks: Vec<u64>,
    width: usize,
}

impl Likeness {
    pub const CELL_BYTES: usize = 4 * size_of::<u64>();

    /// In how many cells and walls they differ, if one is mirrored and turned to suit the other best.
    pub fn difference(&self, other: &Self) -> usize {
        let (height, width) = (self.marks.len() / self.width, self.width);
        let difference = |way: usize| {
            let differs = |&(index, mark): &(usize, &u64)| {
                let (row, col) = (index / width, index % width);
                let row = if way & 1 == 1 { height - 1 - row } else { row };
                let col = if way & 2 == 2 { width - 1 - col } else { col };
                *mark
                    != other.marks[if way & 4 == 4 { col * width + row } else { row * width + col }]
            };
            self.marks.iter().enumerate().filter(differs).count()
        };
        (0..if height == width { 8 } else { 4 }).map(difference).fold(usize::MAX, usize::min)
    }
}
