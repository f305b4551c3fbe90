//! Random steps.

use std::ops::RangeInclusive;

use crate::formulas::Extent::{self, Grid, Single};
use crate::games::{Author, Store};
use gridwright_core::game::Type::{self, Direction, Flag, Number};

/// How deep steps may be inside one another.
const MAX_DEPTH: u32 = 2;

impl Author {
    pub fn steps(&mut self, length: RangeInclusive<usize>, depth: u32) -> String {
        self.scoped(|this| this.list(length, |this| this.step(depth)))
    }

    pub fn inner_steps(&mut self, depth: u32) -> String {
        let most = if self.large { 2 } else { self.pick(&[1, 1, 2]) };
        self.steps(1..=most, depth + 1)
    }

    pub fn step(&mut self, depth: u32) -> String {
        let nests = depth == 0 || depth < MAX_DEPTH && (self.large || self.chance(20));
        let step = match self.rng.u32(0..if nests { 27 } else { 21 }) {
            _ if self.has_walk && depth < MAX_DEPTH && self.chance(60) => self.scoped(|this| {
                this.has_walk = false;
                this.declare("w", Direction, Single);
                format!("Repeat(along: \"w\", steps: [{}])", this.inner_steps(depth))
            }),
            _ if self.rich.is_some() && self.chance(55) => self.rich_step(depth),
            _ if self.has_costs && self.chance(25) => {
                let amount = self.formula(Number, Single);
                let amount =
                    if self.takes_risk() { amount } else { format!("min(abs({amount}), 9)") };
                format!("Pay(\"{amount}\"), {}", self.step(depth))
            }
            _ if self.chance(3) => format!("Say(\"it is {{{}}}\")", self.formula(Number, Grid)),
            _ if nests && self.chance(10) => format!("{}, {}", self.local_loop(), self.step(depth)),
            _ if nests && self.chance(5) => {
                let (argument, steps) = (
                    self.formula(Number, Grid),
                    self.scoped(|this| {
                        this.declare("given", Number, Grid);
                        this.inner_steps(MAX_DEPTH)
                    }),
                );
                let name = format!("list{}", self.lists.len());
                self.lists.push(format!("\"{name}(given)\": [{steps}]"));
                format!("Do(\"{name}({argument})\")")
            }
            _ if self.chance(30) && self.names.iter().any(|it| self.locals.contains(&it.text)) => {
                self.set_local()
            }
            0..=7 if self.placing => {
                let (who, dir) = (self.selection(25).0, self.constant(Direction));
                let block = self.argument(30, "block", Flag, Grid);
                format!("Move({who}, dir: \"{dir}\"{block}, must: {})", self.chance(15))
            }
            0..=5 => format!("Move({}, must: {})", self.motion(), self.chance(15)),
            6 | 7 => format!("Slide({})", self.motion()),
            8 | 9 => format!("{}, {}", self.target(), self.step(depth)),
            10 | 11 => format!(
                "Spawn(who: \"{}\"{})",
                self.new_thing(),
                self.argument(100, "at", Flag, Grid)
            ),
            12 => format!("Remove({})", self.selection(90).0),
            13..=17 => self.set(),
            18 | 19 => {
                let ty = self.pick(&[Flag, Number, Direction]);
                let extent = self.pick(&[Single, Grid]);
                let be = self.formula(ty, extent);
                format!(
                    "Let(name: \"{}\", be: \"{be}\"), {}",
                    self.variable(ty, extent),
                    self.step(depth)
                )
            }
            20 => format!(
                "Require(that: \"{} or {}\")",
                self.formula(Flag, Single),
                self.formula(Flag, Single)
            ),
            21 | 22 => {
                let when = self.formula(Flag, Single);
                let then = self.inner_steps(depth);
                format!(
                    "If(when: \"{when}\", then: [{then}], else: [{}])",
                    self.steps(0..=1, depth + 1)
                )
            }
            23 | 24 => self.scoped(|this| {
                let mut times = this.times();
                if !times.is_empty() && this.chance(40) {
                    times += &format!("index: \"{}\", ", this.variable(Number, Single));
                }
                format!("Repeat({times}steps: [{}])", this.inner_steps(depth))
            }),
            _ => {
                let (who, fields) = self.selection(30);
                let order = self.list(0..=2, |this| this.preference(Grid));
                let steps = self.with_me(fields, |this| this.inner_steps(depth));
                format!("Each({who}, order: [{order}], steps: [{steps}])")
            }
        };
        format!("\n{}{step}", "  ".repeat(depth as usize + 1))
    }

    /// A `Let`, and a loop that changes it. It changes nothing else.
    pub fn local_loop(&mut self) -> String {
        let (ty, extent) = (self.pick(&[Flag, Number, Direction]), self.pick(&[Single, Grid]));
        let mut be = self.formula(ty, extent);
        if extent == Grid {
            be = format!("if(row < 0, {}, {be})", self.constant(ty));
        }
        // A flag would make a flag of what is meant to be a number.
        be += if ty == Number { " + 0" } else { "" };
        let name = self.variable(ty, extent);
        self.locals.push(name.clone());
        format!(
            "Let(name: \"{name}\", be: \"{be}\"), Repeat({}steps: [{}])",
            self.times(),
            self.set_local()
        )
    }

    fn set_local(&mut self) -> String {
        let local = self.names.iter().rfind(|it| self.locals.contains(&it.text)).unwrap().clone();
        let store = Store {
            name: local.text,
            ty: local.ty,
            min: -2,
            max: if local.ty == Number { 4 } else { 1 },
        };
        let at = self.argument(if local.extent == Grid { 50 } else { 0 }, "at", Flag, Grid);
        format!(
            "Set(name: \"{}\", to: \"{}\"{at})",
            store.name,
            self.value_for(&store, local.extent)
        )
    }

    /// Kinds, each with a condition of its own.
    fn conditional_kinds(&mut self) -> String {
        let (names, _) = self.some_kinds(false);
        let term = |kind| format!("{kind} and {}", self.formula(Flag, Grid));
        names.split(' ').map(term).collect::<Vec<_>>().join(" or ")
    }

    /// `, key: "formula"`, with this chance.
    pub fn argument(&mut self, percent: u32, key: &str, ty: Type, extent: Extent) -> String {
        match self.chance(percent) {
            true => format!(", {key}: \"{}\"", self.formula(ty, extent)),
            false => String::new(),
        }
    }

    pub fn preference(&mut self, extent: Extent) -> String {
        let end = self.pick(&["Min", "Max"]);
        if self.placing && extent == Grid {
            return format!("{end}(\"{}\")", self.pick(&["row", "col", "(row + col) % 2"]));
        }
        format!("{end}(\"{}\")", self.formula(Number, extent))
    }

    pub fn variable(&mut self, ty: Type, extent: Extent) -> String {
        self.variables += 1;
        let name = format!("v{}", self.variables);
        self.declare(&name, ty, extent);
        name
    }

    /// Names of kinds, and the fields that can be read on any of them.
    pub fn some_kinds(&mut self, one_layer: bool) -> (String, Vec<Store>) {
        let kinds = self.kinds.clone();
        let first = self.pick(&kinds);
        let mut names = first.name.clone();
        let mut fields = first.fields;
        for other in kinds.iter().filter(|it| it.name != first.name) {
            if (other.layer == first.layer || !one_layer) && self.chance(30) {
                names += &format!(" {}", other.name);
                fields.retain(|field| {
                    let alike = |it: &Store| (&it.name, it.ty) == (&field.name, field.ty);
                    other.layer == first.layer && other.fields.iter().any(alike)
                });
            }
        }
        (names, fields)
    }

    /// A `who`, with this chance of an `at`.
    fn selection(&mut self, percent: u32) -> (String, Vec<Store>) {
        let (who, fields) = match !self.entities.is_empty() && self.chance(60) {
            true => self.pick(&self.entities.clone()),
            false => self.some_kinds(false),
        };
        (format!("who: \"{who}\"{}", self.argument(percent, "at", Flag, Grid)), fields)
    }

    pub fn with_me(
        &mut self,
        fields: Vec<Store>,
        write: impl FnOnce(&mut Self) -> String,
    ) -> String {
        let outer = self.names.clone();
        self.names.retain(|name| !name.text.starts_with("me"));
        let text = self.scoped(|this| {
            this.declare_place("me", &fields);
            this.entities.retain(|it| it.0 != "me");
            this.entities.push(("me".into(), fields));
            write(this)
        });
        self.names = outer;
        text
    }

    pub fn new_thing(&mut self) -> String {
        let kinds: Vec<_> = self.kinds.iter().filter(|it| !it.rigid).cloned().collect();
        let kind = self.pick(&kinds);
        self.thing(&kind, |this, field| this.value_for(field, Grid))
    }

    fn motion(&mut self) -> String {
        let dir = match self.rng.u32(0..10) {
            // Movers that meet one another.
            0 | 1 => {
                "if(row % 2 == 0, if(col % 2 == 0, right, down), if(col == 1, up, left))".into()
            }
            2..=6 if !self.large => self.nested(Direction, Grid, 0),
            _ => self.formula(Direction, Grid),
        };
        let single = self.pick(&self.kinds.clone());
        let block = self.argument(15, "block", Flag, Grid);
        if !single.rigid && self.chance(10) {
            let best = self.preference(Grid);
            return format!(
                "who: \"k0 {}\", dir: \"{dir}\", survive: [{best}]{block}",
                single.name
            );
        }
        let who = if self.chance(12) {
            format!("who: \"{}\"", self.conditional_kinds())
        } else {
            self.selection(25).0
        };
        let mut text =
            format!("{who}, dir: \"{dir}\"{block}{}", self.argument(15, "together", Number, Grid));
        if self.chance(50) {
            let kinds = format!("{} {}", self.some_kinds(false).0, self.some_kinds(false).0);
            let kinds = if self.chance(25) { self.conditional_kinds() } else { kinds };
            text += &format!(", push: \"{kinds}\", across: {}", self.chance(30));
            text += &match self.chance(30) {
                true => format!(", strength: {}", self.rng.u32(0..=4)),
                false => self.argument(25, "strength", Number, Single),
            };
        }
        let most = self.pick(&[0, 2]);
        let prefer = self.list(0..=most, |this| this.preference(Grid));
        format!("{text}, prefer: [{prefer}]{}", self.argument(20, "sink", Flag, Grid))
    }

    fn target(&mut self) -> String {
        let (who, fields) = self.selection(25);
        let choice = self.with_me(fields, |this| {
            let prefer = this.list(0..=2, |this| this.preference(Grid));
            let amount = this.argument(50, "amount", Number, Grid);
            format!("{}, prefer: [{prefer}]{amount}", this.argument(100, "pick", Flag, Grid))
        });
        let mut text = format!("Target({who}{choice}, name: \"{}\"", self.variable(Number, Grid));
        if (self.cells <= 6 || self.large) && !self.placing && self.chance(50) {
            text += &format!(", aim: \"{}\"", self.variable(Direction, Grid));
        }
        text + ")"
    }

    fn set(&mut self) -> String {
        if !self.counters.is_empty() && self.chance(40) {
            let counter = self.pick(&self.counters.clone());
            return format!(
                "Set(name: \"{}\", to: \"{}\")",
                counter.name,
                self.value_for(&counter, Single)
            );
        }
        let kind = self.pick(&self.kinds.clone());
        let (owner, fields) = match !self.entities.is_empty() && self.chance(50) {
            true => self.pick(&self.entities.clone()),
            false => (kind.name.clone(), kind.fields),
        };
        let (name, to) = if fields.is_empty() {
            (if kind.rigid { "k0".into() } else { kind.name }, self.formula(Flag, Grid))
        } else {
            let field = self.pick(&fields);
            (format!("{owner}.{}", field.name), self.value_for(&field, Grid))
        };
        format!("Set(name: \"{name}\", to: \"{to}\"{})", self.argument(50, "at", Flag, Grid))
    }

    /// Few rounds, or so many that they fault at once, or as many as it takes to settle.
    fn times(&mut self) -> String {
        let times = match self.rng.u32(0..10) {
            _ if self.takes_risk() => format!("if({}, far, 1)", self.formula(Flag, Single)),
            0..=3 if !self.placing => return String::new(),
            4..=6 => format!("min({}, 3)", self.formula(Number, Single)),
            _ => self.pick(&["0", "2", "2", "3", "13"]).into(),
        };
        format!("times: \"{times}\", ")
    }

    /// A step that rolls, and one that may use the outcome. Few cells have a coin, so that the
    /// outcomes can be listed.
    pub fn rolling_steps(&mut self, is_plain: bool) -> String {
        let odds = self.pick(&["1, 3", "col + 1, 3", "2, 2", "size, 2"]);
        let coins = format!("row == 0 and col < 2 and chance({odds})");
        let roll = match self.rng.u32(..if is_plain { 3 } else { 8 }) {
            0 => return format!("Spawn(who: \"{}\", at: \"{coins}\")", self.new_thing()),
            1 => return format!("If(when: \"chance(1, 2)\", then: [{}])", self.inner_steps(2)),
            2 => format!("Let(name: \"{}\", be: \"{coins}\")", self.variable(Flag, Grid)),
            3 => {
                let (first, weight) =
                    (self.nested(Direction, Single, 0), self.formula(Flag, Single));
                let name = self.variable(Direction, Single);
                format!("Roll(name: \"{name}\", among: {{\"{first}\": \"{weight}\", \"left\": 2}})")
            }
            4 => format!(
                "Roll(name: \"{}\", among: {{\"0..1\": 3, \"size\": 1}})",
                self.variable(Number, Single)
            ),
            5 | 6 => {
                let at = format!("col < 3 and row < 2 and {}", self.formula(Flag, Grid));
                format!(
                    "Roll(name: \"{}\", at: \"{at}\", weight: \"col + row\")",
                    self.variable(Flag, Grid)
                )
            }
            _ => {
                return self.scoped(|this| {
                    format!("Repeat(times: 2, steps: [{}])", this.rolling_steps(true))
                });
            }
        };
        format!("{roll}, {}", self.step(2))
    }
}
