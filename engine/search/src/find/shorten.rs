//! Shortens a solution, by the best way through the states near it.
//!
//! See Nakhost and Müller, "Action elimination and plan neighborhood graph search" (2010).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::nodes::{Node, Nodes, expand, rate};
use crate::space::{Children, Space, Standing, Worked};
use crate::trail::Way;
use crate::watch::Watch;

/// The cheapest and then shortest way to a win among the states of `way`, and about so many `more`
/// that are nearest to them. It is `None` if there is no such way.
pub async fn shorten(
    space: &dyn Space,
    way: &Way,
    more: usize,
    watch: &Watch,
) -> Worked<Option<Way>> {
    let (width, mut worker) = (space.width(), space.worker(watch));
    let mut nodes = Nodes::new(width, vec![way.setup.clone()]);
    let unreached = Node { parent: 0, label: 0, depth: 0 };
    let mut children = Children::traced();
    worker.start(&nodes.setups, &mut children)?;
    let mut key = children.keys.clone();
    for label in way.moves.iter().map(Some).chain([None]) {
        if key.is_empty() {
            return Ok(None);
        }
        nodes.find(&key).unwrap_or_else(|| nodes.add(&key, unreached));
        let Some(label) = label else { break };
        expand(&mut *worker, &key, width, &mut children)?;
        // A move that changes nothing has no child.
        if let Some(child) = children.vias.iter().position(|via| via.label == *label) {
            key = children.keys[child * width..][..width].to_vec();
        }
    }

    // By state, where its edges begin. An edge has its target, label and cost.
    let (mut starts, mut edges) = (vec![0], Vec::new());
    let (most, mut wins, mut ratings) = (nodes.nodes.len() + more, Vec::new(), Vec::new());
    while wins.len() < nodes.nodes.len() {
        let key = nodes.key(wins.len() as u32).to_vec();
        rate(&mut *worker, &key, width, &mut ratings)?;
        wins.push(ratings[0].standing == Standing::Won);
        if ratings[0].standing == Standing::Playing {
            expand(&mut *worker, &key, width, &mut children)?;
            for (child, key) in children.keys.chunks_exact(width).enumerate() {
                let has_room = nodes.nodes.len() < most;
                let target =
                    nodes.find(key).or_else(|| has_room.then(|| nodes.add(key, unreached)));
                edges.extend(
                    target.map(|it| (it, children.vias[child].label, children.cost(child))),
                );
            }
        }
        starts.push(edges.len());
        if wins.len() % 64 == 0 {
            let interned = space.interner().map_or(0, |interner| interner.bytes());
            watch.afford(2 * (nodes.bytes() + size_of_val(&edges[..])) + interned)?;
            watch.pause().await;
        }
    }

    let mut is_settled = vec![false; wins.len()];
    let mut queue = BinaryHeap::from([Reverse((0u64, 0, 0, 0, 0))]);
    while let Some(Reverse((cost, depth, state, parent, label))) = queue.pop() {
        if std::mem::replace(&mut is_settled[state as usize], true) {
            continue;
        }
        nodes.nodes[state as usize] = Node { parent, label, depth };
        if wins[state as usize] {
            return Ok(Some(nodes.way_to(nodes.nodes[state as usize])));
        }
        for &(target, label, more) in &edges[starts[state as usize]..starts[state as usize + 1]] {
            if !is_settled[target as usize] {
                queue.push(Reverse((cost + u64::from(more), depth + 1, target, state, label)));
            }
        }
    }
    Ok(None)
}
