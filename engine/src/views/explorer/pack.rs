//! A graph as the page reads it: JSON tables, and one Base64 string for all the states.
//!
//! That string holds LEB128 numbers. A state is: its id less the one before, its depth, its fate,
//! its number of moves, a label and a target for each, and its board.
//!
//! - A fate is flags and the distance to a win. With costs, what that way costs follows; with a score,
//!   the best one in reach and the moves to it; in a simulation, the period of its cycle and the
//!   turns to that.
//! - With values, the flags have the state's value and its tone after them. A label then has its
//!   move's worth and its place among the best moves, and with rolls the edge's chance. Values and chances are
//!   indices into the table of `words`.
//! - With costs, a label has its move's cost after it.
//! - A target is the zigzag of its offset plus one or, beyond the page, 0 and a fate.
//! - A board is its length in bytes, a caption, a score, and for each entity the step to its cell
//!   and a look.
//!
//! A score is an index into a table. It and the distance to a win are raised by one, with 0 for none.

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use foldhash::fast::RandomState;
use gridwright_search::Edge;
use gridwright_search::values::Interval;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::lookahead::Lookahead;
use super::looks::{self, Look};
use super::summary;
use crate::solving::graph::Graph;
use crate::solving::value::{Value, six_places};
use crate::views::scene::{Scene, drawn_walls};
use gridwright_core::game::{Choice, Dir, KindId, Over, Pick, Status, Tiling, World};
use gridwright_core::reference::Machine;

/// The most that a page holds: so many states, and about so many bytes before Base64.
const MOST_STATES: usize = 250_000;
const MOST_BYTES: usize = 24 << 20;

const TONES: f64 = 100.0;

type Table<T> = IndexSet<T, RandomState>;

struct Packer<'a> {
    graph: &'a Graph,
    lookahead: Lookahead<'a>,
    changing: Vec<KindId>,
    looks: Table<Look>,
    labels: Table<u32>,
    captions: Table<String>,
    scores: Table<i64>,
    words: Table<String>,
    /// The least and the greatest value that is finite.
    range: Interval,
}

/// The states that go on the page, each with its board.
#[derive(Default)]
struct Selection {
    boards: IndexMap<u32, Vec<u8>, RandomState>,
    bytes: usize,
}

impl Selection {
    /// Whether it fills less than one of so many `parts` of a page.
    fn is_under(&self, parts: usize) -> bool {
        self.boards.len() < MOST_STATES / parts && self.bytes < MOST_BYTES / parts
    }
}

/// `graph` must have a state.
pub(super) fn pack(graph: &Graph) -> Json {
    let stage = graph.stage();
    let game = &*graph.stage().game;
    let start = graph.world(0);
    let varies = looks::varying_kinds(game);
    let (changing, fixed): (Vec<_>, Vec<_>) = (0..game.kinds.len()).partition(|&kind| varies[kind]);
    let mut packer = Packer {
        graph,
        lookahead: Lookahead::new(graph),
        changing,
        looks: Table::default(),
        labels: Table::default(),
        captions: Table::default(),
        scores: Table::default(),
        words: Table::default(),
        range: value_range(graph),
    };
    let solution = graph.inner.solution().map(|path| path.states).unwrap_or_default();
    let starts = packer.lookahead.ranked_starts();
    let held = packer.choose(&solution, &starts);
    let place = |state: u32| held.binary_search_by_key(&state, |&(state, _)| state).ok();
    let states = packer.states(&held, place);
    let setups = starts
        .iter()
        .filter(|_| starts.len() > 1 || game.has_setup_to_choose())
        .filter_map(|&start| {
            let text = Some(graph.setup(start).join("; ")).filter(|it| !it.is_empty());
            Some(json!({"state": place(start)?, "text": text.unwrap_or(format!("start {start}"))}))
        });
    let setups = Vec::from_iter(setups);
    let scenery = looks::of_entities(&Scene::new(stage, &start), &fixed).into_iter();
    let scenery =
        scenery.map(|(cell, look)| json!({"cell": cell, "look": packer.looks.insert_full(look).0}));
    let scenery = Vec::from_iter(scenery);
    let setup_costs = graph.inner.starts().filter_map(|start| {
        let cost = graph.inner.setup_costs[start as usize];
        Some((place(start).filter(|_| cost > 0)?.to_string(), Json::from(cost)))
    });
    let mut pieces = start.entities(game, &game.rigid_kinds());
    pieces.sort_by_key(|piece| piece.id);
    let letters = pieces.iter().filter_map(|piece| {
        let letter = start.letter(piece.id)?;
        let layer = game.kinds[piece.kind].layer;
        Some(json!({"letter": letter, "layer": layer, "cell": piece.cells[0]}))
    });
    // On an empty board, a move names a piece by its cell. The page puts in the letter.
    let empty = World::empty(stage, Default::default());
    json!({
        "title": graph.title(),
        "about": game.about,
        "goal": graph.inner.aim.is_some().then_some(if game.goal.score.is_some() { "best" } else { "win" }),
        "simulation": game.is_simulation(),
        "costs": game.has_costs,
        "chance": game.has_chance,
        "valued": graph.value.is_some(),
        "players": graph.board.info().players,
        "setupCosts": Json::Object(setup_costs.collect()),
        "complete": graph.is_complete(),
        "bound": stage.most_moves,
        "facts": summary::facts(graph, held.len()),
        "notices": summary::notices(graph, held.len()),
        "setupsHeading": summary::setups_heading(graph, setups.len()),
        "setups": setups,
        "total": graph.inner.states().len(),
        "size": held.len(),
        "edges": held.iter().map(|&(state, _)| graph.inner.edges(state).len()).sum::<usize>(),
        "rows": stage.geometry.rows,
        "cols": stage.geometry.cols,
        "walls": drawn_walls(stage, stage.walls.clone()),
        "hex": stage.geometry.tiling == Tiling::Hex,
        "kinds": looks::describe_kinds(game),
        "looks": Vec::from_iter(packer.looks.iter().map(|look| look.describe(stage))),
        "labels": Vec::from_iter(packer.labels.iter().map(|&it| describe_move(graph, &empty, it))),
        "captions": Vec::from_iter(packer.captions),
        // JavaScript's numbers would round a large one.
        "scores": Vec::from_iter(packer.scores.iter().map(i64::to_string)),
        "words": Vec::from_iter(packer.words),
        "scenery": scenery,
        "letters": Vec::from_iter(letters),
        "solution": Vec::from_iter(solution.iter().map_while(|&state| place(state))),
        "states": BASE64_STANDARD_NO_PAD.encode(states),
    })
}

impl Packer<'_> {
    /// The states that fit, in order, each with its board: the solution, the best of `starts`, and
    /// then what follows from each of those in turn, nearest first.
    fn choose(&mut self, solution: &[u32], starts: &[u32]) -> Vec<(u32, Vec<u8>)> {
        let graph = self.graph;
        let mut selection = Selection::default();
        for (states, parts) in [(solution, 1), (starts, 2)] {
            for &state in states {
                if selection.is_under(parts) {
                    self.add(&mut selection, state);
                }
            }
        }
        let mut queue = Table::from_iter(solution.iter().copied());
        let (mut starts, mut done) = (starts.iter(), 0);
        while selection.is_under(1) {
            if done == queue.len() {
                queue.extend(starts.find(|&start| !queue.contains(start)));
            }
            let Some(&state) = queue.get_index(done) else { break };
            queue.extend(graph.inner.edges(state).iter().map(|edge| edge.target));
            self.add(&mut selection, state);
            done += 1;
        }
        selection.boards.sort_unstable_keys();
        selection.boards.into_iter().collect()
    }

    fn add(&mut self, selection: &mut Selection, state: u32) {
        selection.boards.entry(state).or_insert_with(|| {
            let board = self.board(state);
            let setup: usize = self.graph.setup(state).iter().map(String::len).sum();
            selection.bytes += board.len() + setup + 4 * self.graph.inner.edges(state).len();
            board
        });
    }

    fn states(&mut self, held: &[(u32, Vec<u8>)], place: impl Fn(u32) -> Option<usize>) -> Vec<u8> {
        let (graph, mut out, mut previous) = (self.graph, Vec::new(), 0);
        for (index, &(state, ref board)) in held.iter().enumerate() {
            push(&mut out, (state - previous) as usize);
            push(&mut out, graph.inner.depth(state) as usize);
            self.fate(&mut out, state);
            push(&mut out, graph.inner.edges(state).len());
            let best = graph.inner.best_moves(state);
            let edges = (graph.inner.links.first_edge(state)..).zip(graph.inner.edges(state));
            for (edge, &Edge { target, label, cost, .. }) in edges {
                push(&mut out, self.labels.insert_full(label).0);
                if graph.value.is_some() {
                    let length = graph.to_end(target).map(|moves| moves + 1);
                    push(&mut out, self.value(graph.worth(state, label), length));
                    // The move to play is 1, and those as good follow.
                    push(&mut out, best.iter().position(|&it| it == label).map_or(0, |it| it + 1));
                }
                if graph.stage().game.has_chance {
                    push(&mut out, self.words.insert_full(six_places(graph.inner.chance(edge))).0);
                }
                if graph.stage().game.has_costs {
                    push(&mut out, cost as usize);
                }
                let offset = |to: usize| 2 * to.abs_diff(index) + usize::from(to >= index);
                let place = place(target);
                push(&mut out, place.map_or(0, offset));
                if place.is_none() {
                    self.fate(&mut out, target);
                }
            }
            push(&mut out, board.len());
            out.extend(board);
            previous = state;
        }
        out
    }

    fn fate(&mut self, out: &mut Vec<u8>, state: u32) {
        let graph = self.graph;
        let status = graph.status(state);
        let flags = usize::from(status == Status::Won)
            | usize::from(status == Status::Lost) << 1
            | usize::from(graph.is_dead(state)) << 2
            | usize::from(graph.inner.is_open(state)) << 3
            | usize::from(self.lookahead.is_unsure(state)) << 4
            | usize::from(status == Status::Drawn) << 5;
        push(out, flags);
        if let Some(value) = graph.value_of(state) {
            push(out, self.value(Some(value), graph.to_end(state)));
            push(out, self.tone(value));
        }
        push(out, graph.inner.to_win(state).map_or(0, |moves| moves as usize + 1));
        if graph.stage().game.has_costs {
            push(out, graph.inner.to_pay(state).unwrap_or(0) as usize);
        }
        if graph.stage().game.goal.score.is_some() && graph.inner.aim.is_some() {
            let prospect = self.lookahead.prospect(state);
            push(out, self.score(prospect.map(|it| it.score)));
            push(out, prospect.map_or(0, |it| it.moves as usize));
        }
        if let Some(cycle) = self.lookahead.cycle(state) {
            push(out, cycle.period as usize);
            push(out, cycle.lead as usize);
        }
    }

    fn value(&mut self, value: Option<Value>, moves: Option<usize>) -> usize {
        let words = value.map(|value| value.words(self.graph.board.info().players, moves));
        self.words.insert_full(words.unwrap_or_default()).0
    }

    /// From 0 for the value that is best for the first player to [`TONES`] for the worst.
    fn tone(&self, value: Value) -> usize {
        let [worst, best] = self.range;
        (((best - value.bounds[0]) / (best - worst)).min(1.0) * TONES).round() as usize
    }

    fn score(&mut self, score: Option<i64>) -> usize {
        score.map_or(0, |score| self.scores.insert_full(score).0 + 1)
    }

    fn board(&mut self, state: u32) -> Vec<u8> {
        let graph = self.graph;
        let world = graph.world(state);
        let game = &*graph.stage().game;
        let counters = game.spell_counters(&world.counters).into_iter();
        let counters = counters.map(|(name, value)| format!("{name} = {value}"));
        let caption = Vec::from_iter(counters).join(", ");
        let scene = Scene::new(graph.stage(), &world);
        let mut things = looks::of_entities(&scene, &self.changing);
        things.extend(looks::of_marks(&scene));
        things.sort_by_key(|&(cell, _)| cell);
        // The search scores only the states that a solution can end in. Elsewhere it may fault.
        let score = game
            .goal
            .score
            .as_ref()
            .and_then(|_| Machine::new(graph.stage(), world).score().ok()?);
        let (mut out, mut previous) = (Vec::new(), 0);
        push(&mut out, self.captions.insert_full(caption).0);
        push(&mut out, self.score(score));
        for (cell, look) in things {
            push(&mut out, cell - previous);
            push(&mut out, self.looks.insert_full(look).0);
            previous = cell;
        }
        out
    }
}

fn value_range(graph: &Graph) -> Interval {
    let values = graph.inner.values.iter().flat_map(|it| &it.bounds).map(|it| it[0]);
    let (least, most) =
        values.filter(|it| it.is_finite()).minmax().into_option().unwrap_or_default();
    [least, most.max(least + 1e-9)]
}

/// A move's text, and what a click or an arrow key may know it by.
fn describe_move(graph: &Graph, empty: &World, label: u32) -> Json {
    let game = &*graph.stage().game;
    let chosen = graph.move_space.decode(label);
    let (mut pieces, mut cells, mut arrow) = (Vec::new(), Vec::new(), None);
    for (Choice { over, .. }, pick) in game.actions[chosen.action].choices.iter().zip(&chosen.picks)
    {
        match (pick, over) {
            (Pick::Cell(cell), Over::Pieces(kinds)) => {
                pieces.push(json!({"layer": game.kinds[kinds[0]].layer, "cell": cell}));
            }
            (Pick::Cell(cell), _) => cells.push(cell),
            (Pick::Dir(dir), _) => arrow = arrow.or(Some(dir)),
            (Pick::Walk(walk), _) if walk.len() == 1 => arrow = arrow.or(walk.first()),
            _ => {}
        }
    }
    let text = graph.spell(empty, label);
    let arrow = arrow.map(Dir::to_string);
    json!({"text": text, "pieces": pieces, "cells": cells, "arrow": arrow})
}

fn push(out: &mut Vec<u8>, number: usize) {
    // A vector takes every byte.
    let _ = leb128::write::unsigned(out, number as u64);
}
