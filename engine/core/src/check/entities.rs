//! The kinds: those that the rules declare, and those that stand for piles and `grids`.

use super::{Checker, Meaning, looks};
use crate::game::{Edge, Expr, Kind, KindId, Op, Role, Shape, Store, Tiling, Type};
use crate::syntax::{Entries, Literal, Text, formula, rules as tree};

pub(super) const MAX_KINDS: usize = 200;
const MAX_PILE: usize = 32;

impl Checker<'_> {
    /// A layer above all so far. Kinds can share only one that has a `name`.
    pub(super) fn new_layer(&mut self, name: Option<Option<String>>) -> usize {
        self.found.layers.push(name);
        self.found.layers.len() - 1
    }

    pub(super) fn kinds_on(&self, layer: usize) -> impl Iterator<Item = KindId> {
        (0..self.found.kinds.len()).filter(move |&kind| self.found.kinds[kind].layer == layer)
    }

    fn add_fields(&mut self, stores: impl IntoIterator<Item = Store>) -> Vec<usize> {
        let first = self.found.fields.len();
        self.found.fields.extend(stores);
        (first..self.found.fields.len()).collect()
    }

    pub(super) fn declare_grids(&mut self, grids: &Entries<tree::Store>) {
        let (grids, kind) = (self.entries(grids), self.found.kinds.len());
        let Some((first, _)) = grids.first() else { return };
        if self.found.edges[0] == Edge::Grow {
            self.error::<()>(first.span, "the endless plane has no `grids`");
        }
        let layer = self.new_layer(None);
        self.found.kinds.push(Kind::hidden("cell".into(), layer, Role::Grids, Shape::Tile));
        for (name, store) in grids {
            let store = self.store(&name, store);
            let value = Expr::leaf(Op::Field(self.found.fields.len()), store.ty, name.span);
            let field = self.add_fields([store]);
            self.found.kinds[kind].fields.extend(field);
            let owner = Meaning::Kind(kind).into();
            self.declare(&name, Meaning::Field { owner, name: name.value.clone(), value });
        }
    }

    pub(super) fn declare_kind(&mut self, name: &Text, entity: &tree::Entity, index: usize) {
        let layer = Some(entity.layer.and_then(|it| self.text(it)).map(|it| it.value));
        let known = self.found.layers.iter().position(|it| *it == layer);
        let layer = known.unwrap_or_else(|| self.new_layer(layer));
        let mut stores = Vec::new();
        for (field, store) in self.entries(&entity.fields) {
            if !formula::is_name(&field.value) {
                self.error::<()>(field.span, format!("`{}` cannot be a name", field.value));
            }
            stores.push(self.store(&field, store));
        }
        let color = entity.color.and_then(|it| self.text(it)).and_then(|it| self.color(it));
        let mut kind = Kind {
            rigid: entity.rigid,
            count: entity.count.and_then(|it| self.constant(it, Type::Number)),
            color: color.unwrap_or_else(|| looks::default_color(&name.value, index)),
            ..Kind::hidden(
                name.value.clone(),
                layer,
                Role::Plain,
                entity.shape.unwrap_or(looks::default_shape(entity.rigid)),
            )
        };
        self.check_traits(name, entity, layer);
        self.declare(name, Meaning::Kind(self.found.kinds.len()));
        if let Some(size) = entity.pile.and_then(|it| self.pile_size(it)) {
            self.found.piles.push((self.found.kinds.len(), layer));
            for role in (0..size).map(|height| Role::Level { height, size }).chain([Role::Arrival])
            {
                let (layer, fields) = (self.new_layer(None), self.add_fields(stores.clone()));
                self.found.kinds.push(Kind { layer, fields, role, ..kind.clone() });
            }
            return;
        }
        kind.fields = self.add_fields(stores);
        let tiling = self.found.tiling;
        for &dir in tiling.directions().iter().filter(|_| entity.bonds) {
            let [min, max] = [0, 1].map(|it| Expr::number(it, name.span));
            let (start, name) =
                (Expr::flag(false, name.span), format!("bond {}", tiling.spell(dir)));
            let flag = self.add_fields([Store {
                name,
                ty: Type::Flag,
                min,
                max,
                start,
                names: Vec::new(),
            }]);
            kind.bonds.push((dir, flag[0]));
            kind.fields.extend(flag);
        }
        self.found.kinds.push(kind);
    }

    fn pile_size(&mut self, size: Literal) -> Option<usize> {
        let levels = self.bound(size, 2, MAX_PILE)?;
        self.found.spare_kinds = self.found.spare_kinds.checked_sub(levels + 1).or_else(|| {
            self.too_many(
                self.span(size),
                MAX_KINDS,
                "kinds, where a pile counts as two more than it holds",
            )
        })?;
        Some(levels)
    }

    fn check_traits(&mut self, name: &Text, entity: &tree::Entity, layer: usize) {
        let is_piled = entity.pile.is_some();
        let mut bonding = self.found.kinds.iter().filter(|it| !it.bonds.is_empty());
        let message =
            if usize::from(entity.rigid) + usize::from(entity.bonds) + usize::from(is_piled) > 1 {
                "a kind has only one of `rigid`, `bonds` and `pile`"
            } else if is_piled && entity.count.is_some() {
                "a pile has no `count`; say it in `valid`"
            } else if entity.rigid && self.found.tiling == Tiling::Hex {
                "hexes have no rigid pieces; give the kind `bonds: true`"
            } else if entity.bonds && bonding.any(|it| it.layer != layer) {
                "all kinds with `bonds` share a layer"
            } else {
                return;
            };
        self.error::<()>(name.span, message);
    }
}
