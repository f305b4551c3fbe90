//! What a generator may change of its template.

use std::ops::RangeInclusive;

use gridwright_core::check::check_formula;
use gridwright_core::game::{Entity, KindId, Role, Type};
use gridwright_core::wording::plural;
use gridwright_search::Watch;

use super::layout::{Item, Layout, Side, inner_cells, is_written, sides};
use super::measures::changing;
use crate::error::{Error, Result};
use crate::loading::board::Board;
use crate::text::read_range;

/// What `vary` calls the walls between cells, unless a kind has that name.
const WALLS: [&str; 2] = ["walls", "wall"];
const ANY: RangeInclusive<usize> = 0..=usize::MAX;

pub(super) struct Variation {
    pub template: Board,
    pub start: Layout,
    /// By kind, how many there may be, if it is varied. A pile has that under its lowest level.
    pub counts: Vec<Option<RangeInclusive<usize>>>,
    /// By kind, whether a level may have what play makes of it, though the template has none.
    pub comes_in_play: Vec<bool>,
    pub wall_count: RangeInclusive<usize>,
    /// By cell, whether it may change.
    pub open: Vec<bool>,
    /// By cell, whether it is inside the template's border.
    inner: Vec<bool>,
    pub cells: Vec<usize>,
    pub sides: Vec<Side>,
}

impl Variation {
    pub fn new(template: &Board, vary: Option<&str>, at: Option<&str>) -> Result<Self> {
        let (game, start) = (template.game(), Layout::of(template, &template.inner.world()));
        let count = |kind| start.count(game, kind);
        // What a template has one of is likely to be the hero or the exit.
        let is_placed = |kind| game.placed().any(|it| it.thing.kind == kind);
        let are_all_placed = (0..game.kinds.len()).all(is_placed);
        let by_default = |kind: usize| match count(kind) {
            // A puzzle's clues are the kinds that the player does not place, if there are such.
            _ if game.levels(kind).start != kind => None,
            _ if game.is_placement_puzzle() => {
                let is_clue = !game.kinds[kind].rigid
                    && (!is_placed(kind) || are_all_placed || count(kind) > 0);
                (vary.is_none() && is_clue).then_some(ANY)
            }
            1 if vary.is_none() => Some(1..=1),
            2.. if vary.is_none() => Some(ANY),
            _ => None,
        };
        let (mut counts, mut wall_count) =
            (Vec::from_iter((0..game.kinds.len()).map(by_default)), ANY);
        for entry in vary.unwrap_or("").split([' ', ',']).filter(|it| !it.is_empty()) {
            let (name, range) = entry.split_once('=').unwrap_or((entry, ".."));
            let range = read_range(range, ANY)
                .map_err(|why| Error::request(format!("`{entry}`: {why}")))?;
            match template.kind_named(name) {
                Ok(kind) if game.kinds[kind].rigid && count(kind) == 0 => {
                    let message =
                        format!("the template has no `{name}` to take the shapes of new ones from");
                    return Err(Error::request(message));
                }
                Ok(kind) => counts[kind] = Some(range),
                Err(_) if game.format.walls && WALLS.contains(&name) => wall_count = range,
                Err(why) => return Err(why),
            }
        }
        let inner = inner_cells(template);
        let open = at.map_or_else(|| Ok(inner.clone()), |formula| cells_at(template, formula))?;
        let cells = Vec::from_iter((0..open.len()).filter(|&cell| open[cell]));
        let sides = sides(template.stage(), &open);
        if cells.is_empty() || sides.is_empty() && counts.iter().all(Option::is_none) {
            return Err(Error::request("there is nothing to vary")
                .help("name some kinds, and at least one cell"));
        }
        let has_token =
            |kind| game.format.legend.iter().flat_map(|it| &it.things).any(|it| it.kind == kind);
        let comes_in_play = |kind| vary.is_none() && count(kind) == 0 && has_token(kind);
        let variation = Self {
            comes_in_play: (0..game.kinds.len()).map(comes_in_play).collect(),
            template: template.clone(),
            start,
            counts,
            wall_count,
            open,
            inner,
            cells,
            sides,
        };
        variation.impossibility().map_or(Ok(variation), Err)
    }

    /// Why no board can have the numbers that are asked for, where that is plain.
    fn impossibility(&self) -> Option<Error> {
        let (game, most_walls) = (self.template.game(), self.sides.len());
        let refuse =
            |why: String| Some(Error::request(format!("no board has those numbers: {why}")));
        let mut room = vec![self.cells.len(); game.layers];
        for entity in self.start.entities.iter().filter(|it| !self.may_change(it)) {
            let taken = entity.cells.iter().filter(|&&cell| self.open[cell]).count();
            room[game.kinds[entity.kind].layer] -= taken;
        }
        for (kind, range) in self.counts.iter().enumerate() {
            let (Some(range), own) = (range, &game.kinds[kind]) else { continue };
            let all = self.start.entities.iter().filter(|it| game.levels(kind).contains(&it.kind));
            let (name, count) = (&own.name, all.clone().count());
            let fixed = all.filter(|it| !self.may_change(it)).count();
            if fixed > *range.end() {
                let (least, most) = (fixed + range.start(), fixed + range.end());
                let help = format!("they count too, so `{name}={least}..{most}` adds so many");
                return refuse(format!("the template has {fixed} `{name}` that may not change"))
                    .map(|it| it.help(help));
            } else if own.count.is_some() && !range.contains(&count) {
                return refuse(format!("the rules want {count} `{name}`"));
            }
            let piled = game.levels(kind).len();
            let Some(left) =
                room[own.layer].checked_sub(range.start().saturating_sub(fixed).div_ceil(piled))
            else {
                let left = plural(room[own.layer], "cell");
                return refuse(format!("there are {left} for {} `{name}`", range.start() - fixed));
            };
            room[own.layer] = left;
        }
        let are_too_many = *self.wall_count.start() > most_walls;
        refuse(format!("only {} can have a wall", plural(most_walls, "side")))
            .filter(|_| are_too_many)
    }

    fn varies(&self, kind: KindId) -> bool {
        self.counts[self.template.game().levels(kind).start].is_some()
    }

    pub fn may_change(&self, entity: &Entity) -> bool {
        self.varies(entity.kind) && entity.cells.iter().all(|&cell| self.open[cell])
    }

    /// Whether it stays when `needs` takes out its kind: of a kind that varies, all that may not
    /// change, and of another, the border. Every level has those, so they could meet it for all.
    pub fn is_fixed(&self, entity: &Entity) -> bool {
        let cells = if self.varies(entity.kind) { &self.open } else { &self.inner };
        !entity.cells.iter().all(|&cell| cells[cell])
    }

    /// Whether any state of a level could be a level too.
    pub fn covers_play(&self) -> bool {
        let game = self.template.game();
        changing(game)
            .into_iter()
            .all(|kind| self.varies(kind) || game.kinds[kind].role == Role::Arrival)
    }

    /// Whether `layout` has just those entities of the template that may not change.
    pub fn keeps_the_rest(&self, layout: &Layout) -> bool {
        let fixed = |layout: &Layout| {
            let fixed = layout.entities.iter().filter(|it| !self.may_change(it));
            let mut fixed =
                Vec::from_iter(fixed.map(|it| (it.kind, it.cells.clone(), it.fields.clone())));
            fixed.sort();
            fixed
        };
        fixed(layout) == fixed(&self.start)
    }

    /// By how many entities and walls the numbers of `layout` are out of their ranges.
    pub fn excess(&self, layout: &Layout) -> usize {
        let outside = |count: usize, range: &RangeInclusive<usize>| {
            range.start().saturating_sub(count) + count.saturating_sub(*range.end())
        };
        let of_kind = |(kind, range): (usize, &Option<_>)| {
            Some(outside(layout.count(self.template.game(), kind), range.as_ref()?))
        };
        let walls = self.sides.iter().filter(|&&side| layout.has_wall(side)).count();
        self.counts.iter().enumerate().filter_map(of_kind).sum::<usize>()
            + outside(walls, &self.wall_count)
    }

    /// What of `layout` may be taken out.
    pub fn items(&self, layout: &Layout) -> Vec<Item> {
        let mut items = layout.items(self.template.stage(), &self.open);
        items.retain(
            |item| !matches!(item, &Item::Entity(index) if !self.may_change(&layout.entities[index])),
        );
        items
    }
}

fn cells_at(template: &Board, formula: &str) -> Result<Vec<bool>> {
    let expr = check_formula(&template.game().source, "at", formula)?;
    if expr.ty != Type::Flag {
        let message = format!(
            "`{formula}` is {}, and must say of each cell whether it may change",
            expr.ty.name()
        );
        return Err(Error::request(message));
    }
    let (position, watch) = (template.unprepared()?, Watch::unlimited());
    let values = position.machine(&watch).values(&expr);
    let values =
        values.map_err(|_| Error::request(format!("`{formula}` faults on the template")))?;
    Ok(values
        .iter()
        .enumerate()
        .map(|(cell, &value)| value != 0 && is_written(template, cell))
        .collect())
}
