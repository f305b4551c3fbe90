//! Random steps of a rich game: pictures, piles, lists, bonds, walls that are set, and turns.

use gridwright_core::game::Type::{Direction, Flag, Number};

use crate::formulas::Extent::{Grid, Single};
use crate::games::{Author, Kind, Store};

/// Most games have one or two, as any of several keeps a game off the bit planes.
#[derive(Clone, Copy)]
pub struct Features {
    pub is_hex: bool,
    pub has_floors: bool,
    has_sides: bool,
    pub has_pile: bool,
    pub has_bonds: bool,
    sets_walls: bool,
}

impl Features {
    pub fn of(seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(!seed);
        let [is_hex, has_floors, has_sides, has_pile, has_bonds, sets_walls] =
            [15, 15, 15, 25, 25, 15].map(|percent| rng.u32(..100) < percent);
        Self {
            is_hex,
            has_floors: has_floors && !is_hex,
            has_sides,
            has_pile,
            has_bonds,
            sets_walls: sets_walls && !is_hex,
        }
    }

    pub fn may_draw_walls(self) -> bool {
        self.sets_walls && !self.has_floors
    }
}

impl Author {
    /// Adds to the kinds and the counters, and returns the keys that give the board its shape.
    pub fn declare_features(&mut self, entities: &mut String, counters: &mut String) -> String {
        let Some(features) = self.rich else { return String::new() };
        *counters +=
            r#""queue": (list: 3, max: 3, start: "[2]"), "bag": (set: 3, min: 1, max: 3),"#;
        for name in ["length(queue)", "length(bag)", "length(table)"] {
            self.declare(name, Number, Single);
        }
        for name in ["(col in queue)", "(row + 1 in bag)", "(row + col in table)"] {
            self.declare(name, Flag, Grid);
        }
        if features.has_pile {
            *entities += r#""heap": (layer: "l0", pile: 3, fields: {"n": (max: 2)}),"#;
            for name in ["pile(heap)", "pile(heap.n)", "top(heap.n)"] {
                self.declare(name, Number, Grid);
            }
        }
        if features.has_bonds {
            self.declare("bonded(right)", Flag, Grid);
        }
        let mut keys = format!("hex: {}, ", features.is_hex);
        if features.has_floors {
            keys += r#"header: "rows cols", floors: "if(rows % 2 == 0, 2, rows)", "#;
            self.declare("below", Direction, Single);
        }
        if features.has_sides {
            keys += &format!("sides: {}, ", self.pick(&["Block", "Drop", "Wrap"]));
        }
        keys
    }

    pub fn rich_step(&mut self, depth: u32) -> String {
        let Some(features) = self.rich else { unreachable!() };
        let is_plain =
            !(features.is_hex || features.has_floors || features.sets_walls || features.has_bonds);
        let at = self.argument(50, "at", Flag, Grid);
        match self.rng.u32(0..10) {
            _ if features.has_pile && self.chance(50) => self.pile_step(depth),
            _ if features.has_bonds && self.chance(35) => self.set_side("bonded", &at),
            _ if features.sets_walls && self.chance(40) => self.set_side("walled", &at),
            0 | 1 => self.list_step(),
            2 if is_plain => {
                let (who, way) = (self.some_kinds(false).0, self.pick(&["left", "right"]));
                let at =
                    self.pick(&["row < 2 and col < 2", "true", "k0", "row < cols and col < rows"]);
                format!(
                    "Turn(way: \"{way}\", who: \"{who}\", at: \"{at}\", ring: {})",
                    self.rng.bool()
                )
            }
            3 | 4 => {
                let (verb, who) = (self.pick(&["Move", "Move", "Slide"]), self.some_kinds(false).0);
                let (dir, push) = (self.nested(Direction, Grid, 0), self.some_kinds(false).0);
                let name = self.variable(Direction, Grid);
                format!(
                    "{verb}(who: \"{who}\", dir: \"{dir}\", push: \"{push}\", name: \"{name}\"{at}), {}",
                    self.step(depth)
                )
            }
            // Nested over all of a large board's entities, `Each` takes the reference engine minutes.
            5 if depth < 2 && !self.roomy => self.each_of_all_kinds(depth),
            _ => format!("{}, {}", self.rewrite(), self.step(depth + 1)),
        }
    }

    fn set_side(&mut self, what: &str, at: &str) -> String {
        let (dir, to) = (self.nested(Direction, Grid, 0), self.formula(Flag, Grid));
        format!("Set(name: \"{what}({dir})\", to: \"{to} or row == 0\"{at})")
    }

    fn list_step(&mut self) -> String {
        let (name, number) = (self.pick(&["queue", "bag"]), self.formula(Number, Single));
        let step = match self.rng.u32(0..6) {
            0..=2 => format!("Add(name: \"{name}\", value: \"{number} % 3 + 1\")"),
            3 => format!("Take(name: \"{name}\", value: \"{number} % 3 + 1\")"),
            4 => format!("Take(name: \"{name}\", index: \"{number} % 2\")"),
            _ => format!("Set(name: \"queue[{number} % 2]\", to: \"3 - queue[0]\")"),
        };
        let guard = match () {
            _ if self.takes_risk() => "true".into(),
            _ if step.starts_with("Add") => format!("length({name}) < 3"),
            _ => format!("length({name}) > 1 and length(queue) > 1"),
        };
        format!("If(when: \"{guard}\", then: [{step}])")
    }

    /// `me` is of kinds that may be on any layer and lack the field.
    fn each_of_all_kinds(&mut self, depth: u32) -> String {
        let first = self.kinds.iter().find_map(|kind| kind.fields.first().cloned());
        let is_alike = |kind: &&Kind| {
            kind.fields.first().is_none_or(|it| Some(it.ty) == first.as_ref().map(|it| it.ty))
        };
        let who =
            Vec::from_iter(self.kinds.iter().filter(is_alike).map(|it| it.name.clone())).join(" ");
        let (limit, is_nested) = (
            self.argument(50, "limit", Number, Single),
            self.entities.iter().any(|it| it.0 == "me"),
        );
        // Another kind's bounds may be narrower, so the field is only read.
        self.with_me(Vec::new(), |this| {
            first.iter().for_each(|field| this.declare("me.f0", field.ty, Single));
            let order = this.list(0..=usize::from(!is_nested), |this| this.preference(Grid));
            format!(
                "Each(who: \"{who}\", order: [{order}]{limit}, steps: [{}])",
                this.inner_steps(depth)
            )
        })
    }

    fn pile_step(&mut self, depth: u32) -> String {
        let field = Store { name: "n".into(), ty: Number, min: 0, max: 2 };
        let at = format!("{} or heap.n == {}", self.formula(Flag, Grid), self.rng.u32(0..3));
        match self.rng.u32(0..8) {
            0..=2 => {
                let [one, other] = [0; 2].map(|_| self.nested(Direction, Grid, 0));
                let options = self.argument(30, "block", Flag, Grid)
                    + &self.argument(50, "reverse", Flag, Grid);
                let must = self.chance(10);
                format!(
                    "Move(who: \"heap\", at: \"{at}\", dir: \"if(heap.n == 1, {one}, {other})\"{options}, must: {must})"
                )
            }
            3 => format!("Remove(who: \"heap\", at: \"heap.n == 1 and {at}\")"),
            4 => {
                let (value, at) = (self.value_for(&field, Grid), self.formula(Flag, Grid));
                format!(
                    "Spawn(who: \"heap(n: {value})\", at: \"pile(heap) < 2 and col == 0 and {at}\")"
                )
            }
            5 if depth < 2 => {
                let steps = self.with_me(vec![field], |this| {
                    this.entities.pop();
                    this.declare("me.height", Number, Single);
                    let own = format!(
                        "Move(who: \"me\", dir: \"{}\")",
                        this.nested(Direction, Single, 0)
                    );
                    format!(
                        "{own}, Set(name: \"me.n\", to: \"me.height % 3\"), {}",
                        this.inner_steps(depth)
                    )
                });
                format!("Each(who: \"heap\", steps: [{steps}])")
            }
            _ => {
                format!("Set(name: \"heap.n\", to: \"(heap.n + pile(heap.n)) % 3\", at: \"{at}\")")
            }
        }
    }

    fn rewrite(&mut self) -> String {
        let [a, b] = [0; 2].map(|_| self.pick(&self.kinds.clone()));
        let (new, flag) = (self.new_thing(), self.formula(Flag, Grid));
        let rules = [
            "A | empty -> empty | A",
            "A | ? -> ? | A",
            "A | A -> A | empty",
            "A | A | empty -> empty | empty | A",
            "A | B | empty -> empty | A | B",
            "A | empty ; ? | empty -> empty | empty ; ? | A",
            "empty ; A -> @ ; ?",
            "A and not (not $) | ? -> empty | @",
            "A(f0: x) | A(f0: y) -> A(f0: y) | A(f0: x)",
            "A(f0: x) | ? | A(f0: x) -> empty | A(f0: x) | ?",
        ];
        let rule = self.pick(&rules[..if a.fields.is_empty() { 8 } else { 10 }]);
        let rule =
            rule.replace('A', &a.name).replace('B', &b.name).replace('@', &new).replace('$', &flag);
        let along = match self.rng.u32(0..4) {
            0 => "any".into(),
            1 => "[left, down]".into(),
            _ => format!("if(any(k0), {}, up)", self.nested(Direction, Grid, 0)),
        };
        let options = self.argument(25, "at", Flag, Grid);
        let prefer = self.list(0..=1, |this| this.preference(Grid));
        let [mirrored, best, must] = [20, 20, 10].map(|percent| self.chance(percent));
        format!(
            "Rewrite(rule: \"{rule}\", along: \"{along}\"{options}, prefer: [{prefer}], \
             mirrored: {mirrored}, best: {best}, must: {must}, name: \"{}\")",
            self.variable(Flag, Grid)
        )
    }
}
