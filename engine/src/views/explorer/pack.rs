//! A graph as the page reads it: JSON tables, and one Base64 string for all the states.
//!
//! That string holds LEB128 numbers. A state is: its id less the one before, its flags, its depth,
//! its distance to a win plus one (0 for none), its number of moves, a label and a target for each,
//! and its board. A target is 0 beyond the page, else the zigzag of its offset plus one. A board is
//! its length in bytes, a caption, and for each entity the step to its cell and a look.

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use foldhash::fast::RandomState;
use gridwright_search::Edge;
use indexmap::IndexSet;
use serde_json::{Value, json};
use smallvec::SmallVec;

use crate::graph::Graph;
use gridwright_core::game::{Choice, Dir, Entity, KindId, Over, Pick, Status, Type, World};
use gridwright_core::wording::{grouped, plural};

/// The most that a page holds: so many states, and about so many bytes before Base64.
const MOST_STATES: usize = 250_000;
const MOST_BYTES: usize = 24 << 20;

type Table<T> = IndexSet<T, RandomState>;

/// An entity, but for its place.
#[derive(PartialEq, Eq, Hash)]
struct Look {
    kind: KindId,
    outline: SmallVec<[Dir; 4]>,
    fields: SmallVec<[i64; 2]>,
}

struct Packer<'a> {
    graph: &'a Graph,
    changing: Vec<KindId>,
    looks: Table<Look>,
    labels: Table<u32>,
    captions: Table<String>,
}

/// `graph` must have a state.
pub(super) fn pack(graph: &Graph) -> Value {
    let stage = graph.stage();
    let game = &*graph.stage().game;
    let start = graph.world(0);
    let changes = game.changing_kinds();
    let (changing, fixed): (Vec<_>, Vec<_>) =
        (0..game.kinds.len()).partition(|&kind| changes[kind] || game.kinds[kind].rigid);
    let mut packer = Packer {
        graph,
        changing,
        looks: Table::default(),
        labels: Table::default(),
        captions: Table::default(),
    };
    let solution = graph.inner.solution().map(|path| path.states).unwrap_or_default();
    let held = packer.choose(&solution);
    let place = |state: u32| held.binary_search_by_key(&state, |&(state, _)| state).ok();
    let states = packer.states(&held, place);
    let scenery = start.entities(game, &fixed).into_iter();
    let scenery =
        Vec::from_iter(scenery.map(|it| json!({"cell": it.cells[0], "look": packer.look(&it)})));
    let mut pieces = start.entities(game, &game.rigid_kinds());
    pieces.sort_by_key(|piece| piece.id);
    let letters = pieces.iter().filter_map(|piece| {
        let letter = start.letter(piece.id)?;
        let layer = game.kinds[piece.kind].layer;
        Some(json!({"letter": letter, "layer": layer, "cell": piece.cells[0]}))
    });
    let kinds = game.kinds.iter().map(|kind| {
        json!({
            "color": kind.color,
            "shape": format!("{:?}", kind.shape),
            "layer": kind.layer,
            "rigid": kind.rigid,
            "unique": kind.count.is_some(),
        })
    });
    // On an empty board, a move names a piece by its cell. The page puts in the letter.
    let empty = World::empty(stage, Default::default());
    json!({
        "title": graph.title(),
        "about": game.about,
        "goal": graph.inner.aim.is_some().then_some(if game.goal.score.is_some() { "best" } else { "win" }),
        "notices": notices(graph, held.len(), !solution.is_empty()),
        "total": graph.inner.states().len(),
        "size": held.len(),
        "edges": held.iter().map(|&(state, _)| graph.inner.edges(state).len()).sum::<usize>(),
        "rows": stage.geometry.rows,
        "cols": stage.geometry.cols,
        "kinds": Vec::from_iter(kinds),
        "looks": Vec::from_iter(packer.looks.iter().map(|look| describe_look(graph, look))),
        "labels": Vec::from_iter(packer.labels.iter().map(|&it| describe_move(graph, &empty, it))),
        "captions": Vec::from_iter(packer.captions),
        "scenery": scenery,
        "letters": Vec::from_iter(letters),
        "solution": Vec::from_iter(solution.iter().map_while(|&state| place(state))),
        "states": BASE64_STANDARD_NO_PAD.encode(states),
    })
}

impl Packer<'_> {
    /// The states that fit, in order, each with its board. Those nearest `solution` come first.
    fn choose(&mut self, solution: &[u32]) -> Vec<(u32, Vec<u8>)> {
        let graph = self.graph;
        let mut queue = Table::from_iter(solution.iter().copied());
        if solution.is_empty() {
            queue.extend(graph.inner.starts());
        }
        let (mut held, mut bytes) = (Vec::new(), 0);
        while held.len() < MOST_STATES && bytes < MOST_BYTES {
            if held.len() == queue.len() {
                queue.extend(graph.inner.starts());
            }
            let Some(&state) = queue.get_index(held.len()) else { break };
            queue.extend(graph.inner.edges(state).iter().map(|edge| edge.target));
            let board = self.board(state);
            bytes += board.len() + 4 * graph.inner.edges(state).len();
            held.push((state, board));
        }
        held.sort_unstable_by_key(|&(state, _)| state);
        held
    }

    fn states(&mut self, held: &[(u32, Vec<u8>)], place: impl Fn(u32) -> Option<usize>) -> Vec<u8> {
        let (graph, mut out, mut previous) = (self.graph, Vec::new(), 0);
        for (index, &(state, ref board)) in held.iter().enumerate() {
            let status = graph.status(state);
            let flags = u32::from(status == Status::Won)
                | u32::from(status == Status::Lost) << 1
                | u32::from(graph.inner.is_dead(state)) << 2
                | u32::from(graph.inner.is_open(state)) << 3;
            let to_win = graph.inner.to_win(state).map_or(0, |moves| moves + 1);
            for number in [state - previous, flags, graph.inner.depth(state), to_win] {
                push(&mut out, number as usize);
            }
            push(&mut out, graph.inner.edges(state).len());
            for &Edge { target, label, .. } in graph.inner.edges(state) {
                push(&mut out, self.labels.insert_full(label).0);
                let offset = |to: usize| 2 * to.abs_diff(index) + usize::from(to >= index);
                push(&mut out, place(target).map_or(0, offset));
            }
            push(&mut out, board.len());
            out.extend(board);
            previous = state;
        }
        out
    }

    fn board(&mut self, state: u32) -> Vec<u8> {
        let graph = self.graph;
        let world = graph.world(state);
        let game = &*graph.stage().game;
        let counters = game.counters.iter().zip(&world.counters).map(|(counter, &value)| {
            let value = match counter.ty {
                Type::Number => value.to_string(),
                Type::Flag => (value != 0).to_string(),
                Type::Direction => Dir::unpack(value).to_string(),
            };
            format!("{} = {value}", counter.name)
        });
        let mut caption = Vec::from_iter(counters).join(", ");
        if graph.inner.starts().contains(&state) && !game.setup.is_empty() {
            caption = format!("{caption}\n{}", graph.setup(state).join("; ")).trim().into();
        }
        let (mut out, mut previous) = (Vec::new(), 0);
        push(&mut out, self.captions.insert_full(caption).0);
        for entity in world.entities(game, &self.changing) {
            push(&mut out, entity.cells[0] - previous);
            push(&mut out, self.look(&entity));
            previous = entity.cells[0];
        }
        out
    }

    fn look(&mut self, entity: &Entity) -> usize {
        let outline = self.graph.stage().geometry.outline(entity).into();
        let look = Look { kind: entity.kind, outline, fields: entity.fields.clone() };
        self.looks.insert_full(look).0
    }
}

fn describe_look(graph: &Graph, look: &Look) -> Value {
    let game = &*graph.stage().game;
    let pair = |dir: Dir| json!([dir.rows, dir.cols]);
    let field = |(&field, &value): (&usize, &i64)| match game.fields[field].ty {
        // JavaScript's numbers would round a large one.
        Type::Number => json!(value.to_string()),
        Type::Flag => json!(value != 0),
        Type::Direction => pair(Dir::unpack(value)),
    };
    json!({
        "kind": look.kind,
        "outline": Vec::from_iter(look.outline.iter().copied().map(pair)),
        "fields": Vec::from_iter(game.kinds[look.kind].fields.iter().zip(&look.fields).map(field)),
    })
}

/// A move's text, and what a click or an arrow key may know it by.
fn describe_move(graph: &Graph, empty: &World, label: u32) -> Value {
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

/// What the reader must know about states that are missing.
fn notices(graph: &Graph, held: usize, solved: bool) -> Vec<String> {
    let mut notices = Vec::new();
    if !graph.is_complete() {
        let cause = match graph.limit() {
            Some(limit) => format!("by {limit}"),
            None => format!("at {}", plural(graph.depths().len() - 1, "move")),
        };
        notices.push(format!(
            "This graph is cut short {cause}. Distances count only the moves that were explored."
        ));
    }
    if held < graph.inner.states().len() {
        let centre = if solved { "solution" } else { "start" };
        let part = format!("the {} states nearest to the {centre}", grouped(held));
        notices.push(format!("The graph is too large for a page. These are {part}."));
    }
    notices
}

fn push(out: &mut Vec<u8>, number: usize) {
    // A vector takes every byte.
    let _ = leb128::write::unsigned(out, number as u64);
}
