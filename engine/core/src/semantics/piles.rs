//! What moves, removes and adds the members of piles. A pile has no gaps before or after.

use super::event::{Happened, Obstacle};
use super::runtime::{Cell, Id, Location, Outcome, Runtime};
use crate::game::{Dir, Stacking};

/// A member that leaves its place. One that falls or is new goes to its own cell.
#[derive(Clone, Copy)]
struct Flight {
    id: Id,
    dir: Dir,
    /// `None` if it leaves the board.
    to: Option<Cell>,
}

pub fn restack<E: Runtime>(
    engine: &mut E,
    step: &Stacking<E::Formula, E::Selection>,
) -> Outcome<E> {
    let leaders = engine.with_list(|engine, selected| {
        engine.select_ids(&step.who, selected)?;
        selected.sort_unstable_by_key(|&id| engine.location(id));
        leaders(engine, step, selected)
    })?;
    let (bottom, size) = (engine.stage().game.kinds[step.levels[0]].layer, step.levels.len());
    let layers = bottom as u8..(bottom + size) as u8;
    let mut flights = Vec::with_capacity(leaders.len());
    for (index, &leader) in leaders.iter().enumerate() {
        let (first, Location { cell, layer, .. }) = (flights.len(), engine.location(leader.id));
        let next = leaders.get(index + 1).map(|it| it.id);
        flights.push(leader);
        // Those above it go along, up to one that goes its own way. If it is removed, they fall.
        for above in layer + 1..layers.end {
            let Some(id) = engine.occupant(above, cell).filter(|&id| Some(id) != next) else {
                break;
            };
            let to = if step.dirs.is_empty() { Some(cell) } else { leader.to };
            flights.push(Flight { id, to, ..leader });
        }
        if let Some((reverse, to)) = step.reverse.as_ref().zip(leader.to)
            && engine.holds(reverse, to)?
        {
            flights[first..].reverse();
        }
    }
    engine.count_work(1 + flights.len())?;
    for &Flight { id, dir, to } in &flights {
        let to = to.map(|cell| cell as usize);
        if dir != Dir::STAY {
            let (pushed, sank) = (false, false);
            engine.emit(|it| Happened::Moved { who: it.entity(id), dir, to, pushed, sank });
        } else if to.is_none() {
            engine.emit(|engine| Happened::Removed(engine.entity(id)));
        }
    }
    flights.iter().for_each(|flight| engine.lift(flight.id));
    for Flight { id, to, .. } in flights {
        let Some(cell) = to else {
            engine.discard(id);
            continue;
        };
        let Some(height) = layers.clone().position(|it| engine.occupant(it, cell).is_none()) else {
            let (stage, kind) = (engine.stage(), step.levels[0]);
            let (name, place) = (&stage.game.kinds[kind].name, stage.geometry.spell(cell as usize));
            let why =
                format!("a pile of `{name}` holds at most {size}, and {place} would get more");
            return Err(engine.failure(None, || why.clone()));
        };
        engine.change_kind(id, step.levels[height]);
        engine.set_down(id, &[cell]);
    }
    Ok(())
}

/// The flights of those of the `selected` that nothing stops.
fn leaders<E: Runtime>(
    engine: &mut E,
    step: &Stacking<E::Formula, E::Selection>,
    selected: &[Id],
) -> Outcome<E, Vec<Flight>> {
    let mut leaders = Vec::with_capacity(selected.len());
    for &id in selected {
        let Location { cell, kind, .. } = engine.location(id);
        let height = usize::from(kind) - step.levels[0];
        let Some(dir) = step.dirs.get(height) else {
            let is_new = height == step.levels.len();
            leaders.push(Flight { id, dir: Dir::STAY, to: is_new.then_some(cell) });
            continue;
        };
        let dir = Dir::unpack(engine.value_at(dir, cell)?);
        let by = match (engine.neighbour(cell, dir), &step.block) {
            _ if dir == Dir::STAY => continue,
            _ if engine.is_walled(cell, dir) => Obstacle::Wall,
            (None, _) if engine.stage().is_fenced(cell as usize, dir) => Obstacle::Edge,
            (Some(to), Some(block)) if engine.holds(block, to)? => Obstacle::Block(to),
            (to, _) => {
                leaders.push(Flight { id, dir, to });
                continue;
            }
        };
        engine.emit(|engine| Happened::Blocked { who: engine.entity(id), dir, by });
    }
    engine.count_work(selected.len())?;
    if step.must && (leaders.is_empty() || leaders.len() < selected.len()) {
        if selected.is_empty() {
            engine.emit(|_| Happened::NothingToMove);
        }
        return Err(engine.refusal());
    }
    Ok(leaders)
}
