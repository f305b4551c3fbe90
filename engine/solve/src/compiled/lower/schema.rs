//! Which planes a state has, and the way between them and a [`World`].

use std::iter::zip;
use std::ops::Range;

use super::number::width;
use crate::compiled::bits::Bits;
use crate::scenery::{changing_kinds, restore, scenery};
use gridwright_core::game::{Bounds, Dir, Entity, KindId, Stage, Type, World};

/// Entities of one kind and one shape. They are a plane of anchors, their first cells.
pub(super) struct Class {
    pub kind: KindId,
    pub layer: usize,
    /// The offset of each cell from the anchor.
    pub shape: Vec<Dir>,
    /// How many there are at the start.
    pub count: usize,
    pub changes: bool,
    /// The digits of a field that is never 0. They say where the entities are, so the anchors need no slot.
    pub implied: Option<Range<usize>>,
}

/// How a counter or a field is written in binary digits.
#[derive(Clone)]
pub(super) struct Code {
    /// Among the digits of all counters, or of all the kind's fields.
    pub digits: Range<usize>,
    pub ty: Type,
    pub bounds: Bounds,
}

impl Code {
    /// A direction is two numbers in this range, which includes 0 for an empty cell.
    pub fn range(&self) -> (i128, i128) {
        (self.bounds.min.min(0).into(), self.bounds.max.max(0).into())
    }

    pub fn write(&self, value: i64) -> u128 {
        let Dir { rows, cols } = Dir::unpack(value);
        let half = self.digits.len() / 2;
        if self.ty == Type::Direction {
            rows as u128 & ((1 << half) - 1) | (cols as u128) << half
        } else {
            value as u128
        }
    }

    fn read(&self, digit: impl Fn(usize) -> bool) -> i64 {
        let number = |digits: Range<usize>| {
            let negative = self.bounds.min < 0 && digit(digits.end - 1);
            digits.rfold(-i64::from(negative), |value, at| value << 1 | i64::from(digit(at)))
        };
        let Range { start, end } = self.digits;
        match self.ty {
            Type::Direction => {
                let middle = start.midpoint(end);
                Dir::new(number(start..middle) as i32, number(middle..end) as i32).pack()
            }
            _ => number(start..end),
        }
    }
}

/// A state's planes, whatever they are made of.
#[derive(Clone, Default)]
pub(super) struct Planes<T> {
    /// By class.
    pub anchors: Vec<T>,
    /// By class, what travels with the anchors: the digits of the fields, then any marks.
    pub attached: Vec<Vec<T>>,
    pub counters: Vec<T>,
}

pub(crate) struct Schema {
    pub(super) classes: Vec<Class>,
    pub(super) fields: Vec<Code>,
    pub(super) counters: Vec<Code>,
}

impl Schema {
    pub(super) fn new(stage: &Stage, world: &World) -> Self {
        let game = &*stage.game;
        let codes = |stores: &mut dyn Iterator<Item = (Type, Bounds)>| {
            let code = |end: &mut usize, (ty, bounds): (Type, Bounds)| {
                let length = width(bounds.min.min(0).into(), bounds.max.max(0).into())
                    << usize::from(ty == Type::Direction);
                *end += length;
                Some(Code { digits: *end - length..*end, ty, bounds })
            };
            stores.scan(0, code).collect::<Vec<_>>()
        };
        let counters =
            codes(&mut game.counters.iter().map(|it| it.ty).zip(stage.counters.iter().copied()));
        let mut fields = Vec::new();
        let mut classes = Vec::<Class>::new();
        for ((index, kind), changes) in game.kinds.iter().enumerate().zip(changing_kinds(game)) {
            let own = codes(
                &mut kind.fields.iter().map(|&field| (game.fields[field].ty, stage.fields[field])),
            );
            let implied =
                own.iter().find(|code| code.bounds.min > 0).map(|code| code.digits.clone());
            let class = |shape, count| Class {
                kind: index,
                layer: kind.layer,
                shape,
                count,
                changes,
                implied: implied.clone(),
            };
            fields.extend(own);
            if !kind.rigid {
                classes.push(class(vec![Dir::STAY], world.count(game, index)));
                continue;
            }
            for piece in world.entities(game, &[index]) {
                let shape = stage.geometry.outline(&piece);
                match classes.iter_mut().find(|class| class.kind == index && class.shape == shape) {
                    Some(class) => class.count += 1,
                    None => classes.push(class(shape, 1)),
                }
            }
        }
        Self { classes, fields, counters }
    }

    /// How many of a class's attached planes are fields.
    pub(super) fn field_digits(&self, stage: &Stage, class: usize) -> usize {
        let last = stage.game.kinds[self.classes[class].kind].fields.last();
        last.map_or(0, |&field| self.fields[field].digits.end)
    }

    pub(super) fn planes(&self, stage: &Stage, world: &World) -> Planes<Bits> {
        let game = &*stage.game;
        let cells = stage.geometry.cells();
        let mut planes = Planes::default();
        for class in &self.classes {
            let kind = &game.kinds[class.kind];
            let anchors = if kind.rigid {
                let pieces = world.entities(game, &[class.kind]).into_iter();
                let pieces = pieces.filter(|it| stage.geometry.outline(it) == class.shape);
                Bits::from_cells(pieces.map(|piece| piece.cells[0]), cells)
            } else {
                Bits::from_cells(world.cells_of(game, class.kind), cells)
            };
            let digits = kind.fields.iter().flat_map(|&field| {
                (0..self.fields[field].digits.len()).map(move |digit| (field, digit))
            });
            let plane = |(field, digit): (usize, usize)| {
                let code = |cell: usize| self.fields[field].write(world.fields[field][cell]);
                let set = anchors.cells(cells).filter(|&cell| code(cell) >> digit & 1 == 1);
                Bits::from_cells(set, cells)
            };
            planes.attached.push(digits.map(plane).collect());
            planes.anchors.push(anchors);
        }
        for (code, &value) in self.counters.iter().zip(&world.counters) {
            let plane = |digit| Bits::filled(code.write(value) >> digit & 1 == 1);
            planes.counters.extend((0..code.digits.len()).map(plane));
        }
        planes
    }

    /// The planes that tell one state from another, in the order of the program's slots.
    pub(super) fn slots<'a, T>(&self, planes: &'a mut Planes<T>) -> Vec<&'a mut T> {
        let classes = zip(&self.classes, zip(&mut planes.anchors, &mut planes.attached))
            .filter(|(class, _)| class.changes);
        let of_class = classes.flat_map(|(class, (anchors, attached))| {
            class.implied.is_none().then_some(anchors).into_iter().chain(attached)
        });
        of_class.chain(&mut planes.counters).collect()
    }

    /// For each slot but the counters': the kind that stands on its cells, if that is all there is to it.
    pub fn plain_kinds(&self, stage: &Stage) -> Vec<Option<KindId>> {
        let plain = |&Class { kind, .. }| {
            let declared = &stage.game.kinds[kind];
            (!declared.rigid && declared.fields.is_empty()).then_some(kind)
        };
        let digits = |class| vec![None; self.field_digits(stage, class)];
        let mut planes = Planes {
            anchors: self.classes.iter().map(plain).collect(),
            attached: (0..self.classes.len()).map(digits).collect(),
            counters: Vec::new(),
        };
        self.slots(&mut planes).into_iter().map(|kind| *kind).collect()
    }

    /// The classes in which the boards of one setting differ.
    pub(super) fn written_classes(&self) -> impl Iterator<Item = usize> {
        let classes = self.classes.iter().enumerate();
        classes.filter(|(_, class)| class.changes && class.count > 0).map(|(index, _)| index)
    }

    /// The anchors and the attached planes of those classes on one board.
    pub fn written(&self, stage: &Stage, start: &World) -> Vec<Bits> {
        let Planes { anchors, attached, .. } = self.planes(stage, start);
        let planes = |class: usize| [&anchors[class]].into_iter().chain(&attached[class]);
        self.written_classes().flat_map(planes).cloned().collect()
    }

    pub fn read(&self, stage: &Stage, world: &World) -> Vec<Bits> {
        self.slots(&mut self.planes(stage, world)).into_iter().map(std::mem::take).collect()
    }

    /// The world with these slots, and with the scenery and the letters of `start`.
    pub fn world(&self, stage: &Stage, start: &World, slots: Vec<Bits>) -> World {
        let game = &*stage.game;
        let cells = stage.geometry.cells();
        let mut planes = Planes {
            anchors: vec![Bits::default(); self.classes.len()],
            attached: (0..self.classes.len())
                .map(|class| vec![Bits::default(); self.field_digits(stage, class)])
                .collect(),
            counters: vec![Bits::default(); self.counters.last().map_or(0, |code| code.digits.end)],
        };
        self.slots(&mut planes).into_iter().zip(slots).for_each(|(plane, slot)| *plane = slot);
        let mut world = scenery(game, start);
        let counter = |code: &Code| code.read(|digit| planes.counters[digit].get(0));
        world.counters = self.counters.iter().map(counter).collect();
        let mut pieces = Vec::new();
        for ((class, anchors), attached) in
            self.classes.iter().zip(planes.anchors).zip(planes.attached)
        {
            let digits = attached[class.implied.clone().unwrap_or_default()].iter();
            let vacant = digits.fold(anchors.negated_if(true), |vacant, digit| {
                vacant.and(&digit.clone().negated_if(true), cells)
            });
            for anchor in vacant.negated_if(true).cells(cells) {
                let value = |&it: &usize| self.fields[it].read(|digit| attached[digit].get(anchor));
                let kind = &game.kinds[class.kind];
                let fields = kind.fields.iter().map(value).collect();
                let cells =
                    class.shape.iter().filter_map(|&it| stage.geometry.step(anchor, it)).collect();
                let entity = Entity { kind: class.kind, id: world.fresh_id(), cells, fields };
                if kind.rigid { pieces.push(entity) } else { world.put(game, &entity) }
            }
        }
        pieces.sort_by_key(|piece| (piece.cells[0], piece.kind));
        restore(&mut world, stage, start, pieces);
        world
    }
}
