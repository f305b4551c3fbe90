//! A game as an animated GIF.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use gridwright_core::game::{Dir, Geometry, Stage, Status, Tiling, World};
use gridwright_core::reference::{Event, Happened};

use super::raster::canvas::{Canvas, Point, Rgb, length, path, slab};
use super::raster::painter::{LIGHT, Painter, Shifts};
use crate::error::{Error, Result};
use crate::loading::board::Board;
use crate::playing::position::Position;
use crate::solving::replay::Frame;

/// How long frames stay, in hundredths of a second.
const FIRST: u16 = 90;
const AFTER_MOVE: u16 = 28;
const IN_MOTION: u16 = 3;
const LAST: u16 = 250;
/// The most rows or columns of a board.
const LONGEST_SIDE: usize = 4096;
const MUTED: Rgb = [0x9a, 0xa4, 0xb2];
const WON: Rgb = [0x4a, 0xd2, 0x82];
const SHOT: Rgb = [0xff, 0xb4, 0x1e];
const LOST: Rgb = [0xf2, 0x64, 0x5a];
/// In pixels: around the board, and under it for the number of the move.
const MARGIN: usize = 12;
const FOOTER: usize = 24;

/// An animated GIF of a [`Replay`](crate::Replay). Needs the `recording` feature.
pub struct Recording<'a> {
    stage: &'a Stage,
    painter: Painter<'a>,
    size: [usize; 2],
    encoder: gif::Encoder<Vec<u8>>,
    world: Option<World>,
    shown: Option<Canvas>,
    /// Held back, as the last frame stays longer.
    pending: Option<gif::Frame<'static>>,
}

impl<'a> Recording<'a> {
    /// An empty recording of a game on `board`.
    pub fn new(board: &'a Board) -> Result<Self> {
        let stage = board.stage();
        if stage.geometry.rows.max(stage.geometry.cols) > LONGEST_SIDE {
            let why = format!("the board has over {LONGEST_SIDE} rows or columns");
            return Err(unrecorded(why));
        }
        let Geometry { rows, cols, .. } = stage.geometry;
        let cell = (900 / rows.max(cols)).clamp(1, 48);
        let painter = Painter { stage, cell, margin: MARGIN };
        let shift = if stage.geometry.tiling == Tiling::Hex { cell / 2 } else { 0 };
        let size = [cols * cell + shift + 2 * MARGIN, rows * cell + 2 * MARGIN + FOOTER];
        let [width, height] = size.map(|pixels| pixels as u16);
        let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[]).map_err(unrecorded)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(unrecorded)?;
        Ok(Self { stage, painter, size, encoder, world: None, shown: None, pending: None })
    }

    /// Adds a frame of its board's replay, and before it the aims and the motion of the move.
    pub fn add(&mut self, frame: &Frame) -> Result<()> {
        let &Position { ref stage, ref world, played, status, .. } = frame.position;
        if frame.failed {
            return Ok(());
        } else if !Arc::ptr_eq(&stage.game, &self.stage.game)
            || stage.geometry.cells() < self.stage.geometry.cells()
        {
            return Err(Error::request("the frame is of another board"));
        }
        let afforded = frame.options.watch().afford(self.bytes());
        afforded.map_err(|limit| Error::stopped("the recording", limit))?;
        let events = &frame.trace.events;
        let before = self.world.replace(world.clone());
        let shots = frame.trace.shots();
        if let Some(before) = &before
            && !(shots.aims.is_empty() && shots.escaped.is_empty())
        {
            let mut canvas = self.paint(before, &Shifts::new(), played, Status::Playing);
            shots.aims.iter().for_each(|&(from, to)| self.aim(&mut canvas, from, to));
            shots.destroyed.iter().for_each(|it| self.burst(&mut canvas, it.1));
            shots.escaped.iter().for_each(|it| self.alarm(&mut canvas, it.1));
            self.show(canvas, 2 * AFTER_MOVE)?;
        }
        let before = before.map(|mut world| {
            let kinds = Vec::from_iter(0..stage.game.kinds.len());
            let mut gone = world.entities(&stage.game, &kinds);
            let fates = shots.destroyed.iter().chain(&shots.escaped);
            let places = foldhash::HashSet::from_iter(fates.copied());
            gone.retain(|it| places.contains(&(it.id, it.cells[0])));
            gone.iter().for_each(|it| world.take(&stage.game, it));
            world
        });
        let journeys = straight_journeys(self.stage.geometry, events);
        let longest = journeys.values().map(|way| way.rows.abs().max(way.cols.abs()).min(5)).max();
        if let (Some(before), Some(longest), true) = (&before, longest, self.painter.is_roomy()) {
            let steps = (3 + 2 * longest).min(12);
            for step in 1..steps {
                let time = step as f32 / steps as f32;
                let eased = time * time * (3.0 - 2.0 * time);
                let shift = |&way: &Dir| self.painter.shift(way).map(|it| it * eased);
                let shifts = journeys.iter().map(|(&id, way)| (id, shift(way))).collect();
                self.show(self.paint(before, &shifts, played, Status::Playing), IN_MOTION)?;
            }
        }
        let delay = if before.is_some() { AFTER_MOVE } else { FIRST };
        self.show(self.paint(world, &Shifts::new(), played, status), delay)
    }

    /// The most memory that it takes while a position is added.
    fn bytes(&self) -> usize {
        /// Two canvases and a copy of what differs, and the colour indices of two frames.
        const PIXEL_BYTES: usize = 3 * size_of::<Rgb>() + 2;
        let game = &self.stage.game;
        let world = self.stage.geometry.cells() * (5 * game.layers + 8 * game.fields.len());
        self.encoder.get_ref().capacity() + self.size[0] * self.size[1] * PIXEL_BYTES + 5 * world
    }

    /// The bytes of the file.
    pub fn finish(mut self) -> Result<Vec<u8>> {
        if let Some(last) = self.pending.take() {
            self.encoder.write_frame(&gif::Frame { delay: LAST, ..last }).map_err(unrecorded)?;
        }
        self.encoder.into_inner().map_err(unrecorded)
    }

    fn paint(&self, world: &World, shifts: &Shifts, played: u32, status: Status) -> Canvas {
        let mut canvas = self.painter.paint(world, shifts, self.size);
        let color = match status {
            Status::Won => WON,
            Status::Lost => LOST,
            _ => MUTED,
        };
        let width = canvas.width as f32;
        let height = canvas.height as f32;
        let centre = [width / 2.0, height - (MARGIN + FOOTER) as f32 / 2.0];
        canvas.write(centre, 12.0, color, &played.to_string());
        if status != Status::Playing {
            let half = [width / 2.0, height / 2.0];
            canvas.fill(half, half, color, |at| (slab(at, half, 10.0) + 4.0).abs() - 1.0);
        }
        canvas
    }

    /// A star, where a shot has destroyed something.
    fn burst(&self, canvas: &mut Canvas, cell: usize) {
        let (centre, size) = (self.painter.centre(cell, [0.0; 2]), self.painter.cell as f32);
        let star = |at: Point| length(at) - size * (0.34 + 0.12 * (8.0 * at[1].atan2(at[0])).cos());
        canvas.fill(centre, [size / 2.0; 2], SHOT, star);
    }

    /// An exclamation mark, where something gets through.
    fn alarm(&self, canvas: &mut Canvas, cell: usize) {
        let (centre, size) = (self.painter.centre(cell, [0.0; 2]), self.painter.cell as f32);
        canvas.fill(centre, [size / 2.0; 2], LOST, |at| slab(at, [0.46 * size; 2], 0.1 * size));
        canvas.write(centre, 0.6 * size, LIGHT, "!");
    }

    /// A beam from one cell to that which it targets, and a ring around that.
    fn aim(&self, canvas: &mut Canvas, from: usize, to: usize) {
        let [from, to] = [from, to].map(|cell| self.painter.centre(cell, [0.0; 2]));
        let back = [from[0] - to[0], from[1] - to[1]];
        let size = self.painter.cell as f32;
        let radius = 0.45 * size;
        let pen = (size / 32.0).max(0.5);
        let shape = |at| {
            let outside = length(at) - radius;
            let beam = if from == to { f32::MAX } else { path(at, &[[0.0; 2], back]) };
            outside.abs().min(beam.max(-outside)) - pen
        };
        canvas.fill(to, back.map(|it| it.abs() + size), SHOT, shape);
    }

    fn show(&mut self, canvas: Canvas, delay: u16) -> Result<()> {
        let frame = gif::Frame { delay, ..difference(self.shown.as_ref(), &canvas) };
        self.shown = Some(canvas);
        let Some(earlier) = self.pending.replace(frame) else { return Ok(()) };
        self.encoder.write_frame(&earlier).map_err(unrecorded)
    }
}

fn unrecorded(why: impl ToString) -> Error {
    Error::io("cannot record the game", &io::Error::other(why.to_string()))
}

/// How far each entity went that went just one way, and across no edge.
fn straight_journeys(geometry: Geometry, events: &[Event]) -> HashMap<u32, Dir> {
    let mut journeys = HashMap::new();
    for event in events {
        let Happened::Moved { who, dir, to, .. } = &event.what else { continue };
        let (first, so_far) = journeys.entry(who.id).or_insert((*dir, Some(Dir::STAY)));
        let step = to.map_or(*dir, |to| geometry.offset(who.cells[0], to));
        let forward =
            i64::from(step.rows) * i64::from(dir.rows) + i64::from(step.cols) * i64::from(dir.cols);
        let is_straight = first == dir && forward > 0;
        *so_far = if is_straight { so_far.and_then(|it| it.plus(1, step)) } else { None };
    }
    journeys.into_iter().filter_map(|(id, (_, way))| Some((id, way?))).collect()
}

/// The smallest part of `new` that covers all that differs from `old`.
fn difference(old: Option<&Canvas>, new: &Canvas) -> gif::Frame<'static> {
    let differs = |&at: &usize| old.is_none_or(|old| old.pixels[at] != new.pixels[at]);
    let mut left = new.width - 1;
    let mut top = new.height - 1;
    let mut right = 0;
    let mut bottom = 0;
    for at in (0..new.pixels.len()).filter(differs) {
        let x = at % new.width;
        let y = at / new.width;
        (left, right) = (left.min(x), right.max(x));
        (top, bottom) = (top.min(y), bottom.max(y));
    }
    (right, bottom) = (right.max(left), bottom.max(top));
    let rows = (top..=bottom).map(|y| &new.pixels[y * new.width..][left..=right]);
    let (palette, indices) = index(&rows.collect::<Vec<_>>().concat());
    gif::Frame {
        left: left as u16,
        top: top as u16,
        width: (right - left + 1) as u16,
        height: (bottom - top + 1) as u16,
        palette: Some(palette.concat()),
        buffer: indices.into(),
        dispose: gif::DisposalMethod::Keep,
        ..Default::default()
    }
}

/// The 256 commonest colours, which stay exact, and the nearest of them for each pixel.
fn index(pixels: &[Rgb]) -> (Vec<Rgb>, Vec<u8>) {
    let runs = || pixels.chunk_by(|a, b| a == b);
    let mut counts = foldhash::HashMap::<Rgb, usize>::default();
    runs().for_each(|run| *counts.entry(run[0]).or_default() += run.len());
    let mut palette: Vec<_> = counts.keys().copied().collect();
    palette.sort_by_key(|color| (std::cmp::Reverse(counts[color]), *color));
    palette.truncate(256);
    let nearest = |color: Rgb| {
        let distance =
            |other: Rgb| (0..3).map(move |it| u32::from(color[it].abs_diff(other[it])).pow(2));
        (0..palette.len()).min_by_key(|&it| distance(palette[it]).sum::<u32>()).unwrap_or(0) as u8
    };
    let known: foldhash::HashMap<_, _> = counts.keys().map(|&it| (it, nearest(it))).collect();
    let indices = runs().flat_map(|run| std::iter::repeat_n(known[&run[0]], run.len())).collect();
    (palette, indices)
}
