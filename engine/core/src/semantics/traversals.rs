//! The functions that traverse the board. Each looks at a cell a few times at most.
//!
//! `flood`, `distance`, `toward`, `manhattan` and `chebyshev` are views of one search, which can be
//! paused. Its overlay has each cell's *nearness*: [`FAR`] less the distance, so that 0 is unreached.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::overlay::Overlay;
use super::runtime::{Cell, Outcome, Runtime};
use crate::game::{Dir, FAR, Traversal};

/// Writes a function's value on every cell to `out`, which starts as zeros.
pub fn evaluate<E: Runtime>(
    engine: &mut E,
    function: Traversal,
    args: &[E::Formula],
    out: &mut Overlay,
) -> Outcome<E> {
    let view: fn(&E, &Overlay, Cell) -> i64 = match function {
        Traversal::Ray => return ray(engine, args, out),
        Traversal::Groups => return groups(engine, args, out),
        Traversal::Flood => |_, nearness, cell| (nearness.get(cell) != 0).into(),
        Traversal::Distance | Traversal::Straight { .. } => {
            |_, nearness, cell| FAR - nearness.get(cell)
        }
        Traversal::Toward => first_step,
    };
    let mut nearness = out.clone();
    let done = start_search(engine, args, &mut nearness)?;
    continue_search(engine, function, &args[1], &mut nearness, done, None)?;
    (0..out.values.len() as Cell).for_each(|cell| out.set(cell, view(engine, &nearness, cell)));
    Ok(())
}

/// Marks the sources, and returns how many of the overlay's cells have been expanded: none, unless
/// steps have a cost, in which case the whole search is done at once, cheapest first.
pub fn start_search<E: Runtime>(
    engine: &mut E,
    args: &[E::Formula],
    nearness: &mut Overlay,
) -> Outcome<E, usize> {
    let (from, through) = (&args[0], &args[1]);
    engine.for_cells(from, |_, cell| {
        nearness.set(cell, FAR);
        Ok(())
    })?;
    engine.check_everywhere(through)?;
    let Some(cost) = args.get(2) else { return Ok(0) };
    engine.for_cells(through, |engine, cell| match engine.value_at(cost, cell)? {
        value @ ..0 => Err(engine.failure(Some(cost), || format!("a cost cannot be {value}"))),
        _ => Ok(()),
    })?;
    let mut queue: BinaryHeap<_> = nearness.cells.iter().map(|&it| (FAR, Reverse(it))).collect();
    while let Some((own, Reverse(cell))) = queue.pop() {
        engine.count_work(4)?;
        for &dir in engine.stage().geometry.tiling.directions() {
            // A cell costs the same from any side, so the first way to it is the cheapest.
            if let Some(next) = engine.pass(cell, dir).filter(|&next| nearness.get(next) == 0)
                && engine.holds(through, next)?
                && let near @ 1.. = own - engine.value_at(cost, next)?
            {
                nearness.set(next, near);
                queue.push((near, Reverse(next)));
            }
        }
    }
    Ok(nearness.cells.len())
}

/// Searches breadth-first until `wanted` is reached, or else to the end. `done` cells have been
/// expanded before, and the new number is returned.
pub fn continue_search<E: Runtime>(
    engine: &mut E,
    function: Traversal,
    through: &E::Formula,
    nearness: &mut Overlay,
    mut done: usize,
    wanted: Option<Cell>,
) -> Outcome<E, usize> {
    let tiling = engine.stage().geometry.tiling;
    let dirs = tiling.neighbours(function == Traversal::Straight { diagonal: true });
    let ignores_walls = matches!(function, Traversal::Straight { .. });
    while let Some(&cell) = nearness.cells.get(done)
        && wanted.is_none_or(|wanted| nearness.get(wanted) == 0)
    {
        engine.count_work(4)?;
        for &dir in dirs {
            if let Some(next) = engine.neighbour(cell, dir)
                && nearness.get(next) == 0
                && (ignores_walls || !engine.is_walled(cell, dir))
                && engine.holds(through, next)?
            {
                nearness.set(next, nearness.get(cell) - 1);
            }
        }
        done += 1;
    }
    Ok(done)
}

/// The first direction that leads nearer to the sources, or `stay`.
pub fn first_step(engine: &impl Runtime, nearness: &Overlay, cell: Cell) -> i64 {
    let is_nearer = |next| nearness.get(next) == nearness.get(cell) + 1;
    let mut dirs = engine.stage().geometry.tiling.directions().iter().copied();
    dirs.find(|&dir| engine.pass(cell, dir).is_some_and(is_nearer)).map_or(0, Dir::pack)
}

fn ray<E: Runtime>(engine: &mut E, args: &[E::Formula], lit: &mut Overlay) -> Outcome<E> {
    let (from, dir, through) = (&args[0], &args[1], &args[2]);
    engine.check_everywhere(through)?;
    // Until the end, a cell has the direction of its last ray: another like it has nothing to add.
    engine.for_cells(from, |engine, mut cell| {
        let dir = engine.value_at(dir, cell)?;
        while let Some(next) = engine.pass(cell, Dir::unpack(dir))
            && dir != 0
            && lit.get(next) != dir
            && engine.holds(through, next)?
        {
            engine.count_work(1)?;
            lit.set(next, dir);
            cell = next;
        }
        Ok(())
    })?;
    lit.cells.iter().for_each(|&cell| lit.values[cell as usize] = 1);
    Ok(())
}

/// Labels each group by its first cell, counted from 1.
fn groups<E: Runtime>(engine: &mut E, args: &[E::Formula], labels: &mut Overlay) -> Outcome<E> {
    // Union-find: until the end, a cell has the label of an earlier one of its group, or its own.
    let root = |labels: &mut Overlay, cell: Cell| {
        let mut label = i64::from(cell) + 1;
        while let earlier = labels.get(label as Cell - 1)
            && earlier != label
        {
            labels.set(label as Cell - 1, labels.get(earlier as Cell - 1));
            label = earlier;
        }
        label
    };
    engine.for_cells(&args[0], |_, cell| {
        labels.set(cell, i64::from(cell) + 1);
        Ok(())
    })?;
    let forward: smallvec::SmallVec<[Dir; 3]> = engine.stage().geometry.tiling.forward().collect();
    for index in 0..labels.cells.len() {
        engine.count_work(2)?;
        let cell = labels.cells[index];
        for (dir, joins) in forward.iter().copied().zip(&args[1..]) {
            if let Some(next) = engine.pass(cell, dir)
                && labels.get(next) != 0
                && engine.holds(joins, cell)?
            {
                let (own, other) = (root(labels, cell), root(labels, next));
                labels.set(own.max(other) as Cell - 1, own.min(other));
            }
        }
    }
    for index in 0..labels.cells.len() {
        let label = root(labels, labels.cells[index]);
        labels.set(labels.cells[index], label);
    }
    Ok(())
}
