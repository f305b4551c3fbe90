//! Random rule files, each with a board.

use crate::features::Features;
use crate::formulas::DEFINES;
use crate::formulas::Extent::{self, Grid, Single};
use gridwright_core::game::Type::{self, Direction, Flag, Number};

/// A rule file and a board, as a user would write them.
pub struct Case {
    pub seed: u64,
    pub rules: String,
    pub board: String,
    /// Its board is large enough for the sparse engine to keep lists and crowds.
    pub is_roomy: bool,
}

/// A counter or a field.
#[derive(Clone)]
pub struct Store {
    pub name: String,
    pub ty: Type,
    pub min: i64,
    pub max: i64,
}

#[derive(Clone)]
pub struct Kind {
    pub name: String,
    pub layer: usize,
    pub rigid: bool,
    pub fields: Vec<Store>,
}

/// Something that a formula can read.
#[derive(Clone)]
pub struct Name {
    pub text: String,
    pub ty: Type,
    pub extent: Extent,
}

/// Writes one case.
#[derive(Default)]
pub struct Author {
    pub rng: fastrand::Rng,
    /// The chance, in percent, that a formula is written with no care for faults.
    risk: u32,
    /// Whether to write freely what is slow to compile: nested loops, and many directions at once.
    pub large: bool,
    pub roomy: bool,
    /// Whether to write a setup with open choices, and mostly what the SAT engine takes.
    pub placing: bool,
    /// What a rich game has: one with pictures, piles, lists, bonds and other tilings.
    pub rich: Option<Features>,
    /// Whether to write a game with rolls or two players, and no setup.
    contested: bool,
    pub cells: usize,
    pub kinds: Vec<Kind>,
    pub counters: Vec<Store>,
    /// What is in scope: values, single entities with their fields, and whether the walk `w` is.
    pub names: Vec<Name>,
    pub entities: Vec<(String, Vec<Store>)>,
    pub has_walk: bool,
    pub variables: usize,
    /// Whether steps may pay, the names that a `Let` made, and the named lists of steps.
    pub has_costs: bool,
    pub locals: Vec<String>,
    pub lists: Vec<String>,
}

const FIRST_LARGE_SEED: u64 = 100_000;

impl Case {
    pub fn is_large(&self) -> bool {
        self.seed >= FIRST_LARGE_SEED
    }

    pub fn new(seed: u64) -> Self {
        Self::write(seed, Author::default())
    }

    pub fn roomy(seed: u64) -> Self {
        Self::write(seed, Author { roomy: true, ..Author::default() })
    }

    pub fn placing(seed: u64) -> Self {
        Self::write(seed, Author { placing: true, ..Author::default() })
    }

    pub fn rich(seed: u64) -> Self {
        let rich = Some(Features::of(seed));
        Self::write(seed, Author { rich, roomy: seed % 16 == 6, ..Author::default() })
    }

    pub fn contested(seed: u64) -> Self {
        Self::write(seed, Author { contested: true, ..Author::default() })
    }

    fn write(seed: u64, mut author: Author) -> Self {
        author.rng = fastrand::Rng::with_seed(seed);
        (author.risk, author.large) = (author.pick(&[0, 0, 0, 5, 25]), seed >= FIRST_LARGE_SEED);
        let edge = author.pick(&["Block", "Block", "Drop", "Wrap"]);
        let mut entities = author.declare_kinds(edge);
        let mut counters = author.declare_counters();
        let shape_keys = author.declare_features(&mut entities, &mut counters);
        let is_flat = author.rich.is_none_or(|it| it.may_draw_walls());
        let defines = match author.rich.is_some_and(|it| it.is_hex) {
            true => {
                DEFINES.replace("define: {", r#"define: {"up": "up_left", "down": "down_right", "#)
            }
            false => DEFINES.into(),
        };
        let size = author.rng.i64(-1..4);
        let table = author.list(4..=4, |it| it.rng.i64(-6..9).to_string());
        let (walls, has_costs) =
            (author.chance(25) && is_flat, author.chance(30) && !author.contested);
        author.has_costs = has_costs;
        let (legend, board) = author.board(walls);
        let shape = author.pick(&[r#""A""#, r#""?B", "A""#, r#"".A""#, r#""B", ".""#]);
        let setup = if author.placing { author.open_setup() } else { author.setup() };
        let setup = if author.contested { String::new() } else { setup };
        let derive = if author.chance(20) { author.local_loop() } else { String::new() };
        author.locals.clear();
        let actions = if author.placing { String::new() } else { author.actions() };
        let turn = match author.placing {
            true => 0..=2 * usize::from(seed.is_multiple_of(2)),
            false if actions.is_empty() => 1..=3,
            false => 0..=1,
        };
        let mut turn = author.steps(turn, 0);
        let has_players = author.contested && author.contest(&mut turn, !actions.is_empty());
        let players = if has_players { r#" players: "k0 k1","# } else { "" };
        let goal = if author.placing || author.contested {
            author.demanding_goal()
        } else {
            author.goal()
        };
        let goal = if has_players { format!("draw: \"count(theirs) == 2\", {goal}") } else { goal };
        // Most wins would otherwise come before the first turn.
        let is_later = author.placing && !turn.is_empty();
        let goal = if is_later { goal.replace("win: \"", "win: \"moves > 0 and ") } else { goal };
        let rules = format!(
            r#"Rules(format: 1, name: "random",{players}
params: {{"size": {size}, "table": [{table}]}},
counters: {{{counters}}},
entities: {{{entities}}},
board: ({shape_keys}edge: {edge}, walls: {walls}, legend: {{{legend}}}),
{defines}, patterns: {{"shape": [{shape}]}},
steps: {{{}}},
derive: [{derive}],
setup: [{setup}],
actions: {{{actions}}},
turn: [{turn}],
goal: ({goal}))"#,
            author.lists.join(", "),
        );
        Self { seed, rules, board, is_roomy: author.roomy }
    }
}

impl std::fmt::Display for Case {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "seed {}\n{}\n{}", self.seed, self.rules, self.board)
    }
}

impl Author {
    /// Adds rolls to the `turn`, or steps for two players, or both. It tells whether there are two.
    fn contest(&mut self, turn: &mut String, has_actions: bool) -> bool {
        let has_players = has_actions && self.chance(60);
        if !has_players || self.chance(40) {
            let is_plain = !has_actions && self.chance(70);
            let rolls = self.scoped(|it| it.list(1..=2, |it| it.rolling_steps(is_plain)));
            *turn = if turn.is_empty() { rolls } else { format!("{turn}, {rolls}") };
        }
        if has_players {
            let flag = self.formula(Flag, Single);
            let again = format!("Set(name: \"again\", to: \"{flag} and mover == k1\")");
            *turn = format!("Move(who: \"mine\", dir: \"right\"), {again}, {turn}");
        }
        has_players
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(0..100) < percent
    }

    pub fn takes_risk(&mut self) -> bool {
        self.chance(self.risk)
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())].clone()
    }

    pub fn list(
        &mut self,
        length: std::ops::RangeInclusive<usize>,
        mut item: impl FnMut(&mut Self) -> String,
    ) -> String {
        (0..self.rng.usize(length)).map(|_| item(self)).collect::<Vec<_>>().join(", ")
    }

    pub fn declare(&mut self, text: impl Into<String>, ty: Type, extent: Extent) {
        self.names.push(Name { text: text.into(), ty, extent });
    }

    /// Declares a name for one cell, or for one entity with these fields.
    pub fn declare_place(&mut self, name: &str, fields: &[Store]) {
        self.declare(name, Flag, Grid);
        for axis in ["row", "col"] {
            self.declare(format!("{name}.{axis}"), Number, Single);
        }
        for field in fields {
            self.declare(format!("{name}.{}", field.name), field.ty, Single);
        }
    }

    /// Forgets the names that `write` declares.
    pub fn scoped(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let names = self.names.len();
        let entities = self.entities.clone();
        let has_walk = self.has_walk;
        let text = write(self);
        self.names.truncate(names);
        (self.entities, self.has_walk) = (entities, has_walk);
        text
    }

    fn store(&mut self, name: String) -> Store {
        let ty = self.pick(&[Flag, Number, Number, Direction]);
        let min = self.pick(&[0, 0, 1, 2, -1, -5]);
        let max = if ty == Direction {
            1 + i64::from(self.rich.is_some_and(|it| it.is_hex) || self.large && self.rng.bool())
        } else {
            min + self.pick(&[0, 1, 2, 3, 4, 7])
        };
        Store { name, ty, min, max }
    }

    fn content(&mut self, store: &Store) -> String {
        match store.ty {
            Number => self.rng.i64(store.min..=store.max).to_string(),
            ty => self.constant(ty),
        }
    }

    fn declarations(&mut self, stores: &[Store]) -> String {
        let declarations = stores.iter().map(|store| {
            let bounds = match store.ty {
                Flag => String::new(),
                Number => format!("min: {}, max: {}", store.min, store.max),
                Direction => format!("max: {}", store.max),
            };
            format!(r#""{}": (start: "{}", {bounds}),"#, store.name, self.content(store))
        });
        declarations.collect()
    }

    fn declare_counters(&mut self) -> String {
        for index in 0..self.rng.usize(0..=3) {
            let counter = self.store(format!("c{index}"));
            self.declare(&counter.name, counter.ty, Single);
            self.counters.push(counter);
        }
        self.declarations(&self.counters.clone())
    }

    fn declare_kinds(&mut self, edge: &str) -> String {
        let mut text = String::new();
        let layers = self.pick(&[1, 1, 2, 2, 3]);
        for index in 0..self.rng.usize(2..=4) {
            let name = format!("k{index}");
            let layer = self.rng.usize(..layers);
            let rigid = index > 0
                && !self.placing
                && self.rich.is_none()
                && self.chance(if edge == "Wrap" { 2 } else { 25 });
            let bonds = self.rich.is_some_and(|it| it.has_bonds)
                && layer == self.kinds.first().map_or(layer, |it| it.layer);
            let count = self.pick(&[0, 0, 1, 1, 2]);
            let fields: Vec<_> = (0..count).map(|field| self.store(format!("f{field}"))).collect();
            for field in &fields {
                self.declare(format!("{name}.{}", field.name), field.ty, Grid);
            }
            self.declare(&name, Flag, Grid);
            let declared = self.declarations(&fields);
            text += &format!(
                "\n  \"{name}\": (layer: \"l{layer}\", rigid: {rigid}, bonds: {bonds}, fields: {{{declared}}}),"
            );
            self.kinds.push(Kind { name, layer, rigid, fields });
        }
        text
    }

    /// `kind(field: value, ...)`, with some of its fields.
    pub fn thing(&mut self, kind: &Kind, value: fn(&mut Self, &Store) -> String) -> String {
        let mut given = Vec::new();
        for field in &kind.fields {
            if self.chance(70) {
                given.push(format!("{}: {}", field.name, value(self, field)));
            }
        }
        if given.is_empty() {
            kind.name.clone()
        } else {
            format!("{}({})", kind.name, given.join(", "))
        }
    }

    /// The legend and the board. A few boards fill more than one word.
    fn board(&mut self, walls: bool) -> (String, String) {
        let (rows, cols) = match self.chance(6) {
            _ if self.roomy => self.pick(&[(12, 13), (17, 19), (3, 100), (9, 30)]),
            _ if self.placing => self.pick(&[(1, 4), (2, 2), (2, 3), (3, 2), (3, 3), (3, 4)]),
            true => self.pick(&[(9, 8), (2, 33), (1, 70), (8, 8), (5, 14)]),
            false => (self.pick(&[1, 2, 3, 3, 4, 4]), self.pick(&[1, 2, 3, 4, 4, 5])),
        };
        let rows = if self.rich.is_some_and(|it| it.is_hex) { rows + rows % 2 } else { rows };
        let (mut legend, mut cells) = (String::from(r#"".": """#), vec!['.'; rows * cols]);
        self.cells = cells.len();
        let kinds = self.kinds.clone();
        let most = (rows * cols).div_ceil(match self.roomy {
            true => self.pick(&[1, 2, 40]),
            false => self.pick(&[4, 6, 12]),
        });
        for (token, kind) in ('A'..='Z').zip(kinds.iter().chain(&kinds).rev()) {
            let mut things = self.thing(kind, Self::content);
            let other = self.pick(&kinds);
            if other.layer != kind.layer && !other.rigid && self.chance(40) {
                things += &format!(" {}", self.thing(&other, Self::content));
            }
            legend += &format!(r#", "{token}": "{things}""#);
            let mut cell = self.rng.usize(..cells.len());
            for _ in 0..if kind.rigid { self.rng.usize(1..=4) } else { self.rng.usize(0..=most) } {
                if cells[cell] == '.' {
                    cells[cell] = token;
                } else if kind.rigid {
                    break;
                }
                cell = match self.rng.u32(0..3) {
                    _ if !kind.rigid => self.rng.usize(..cells.len()),
                    0 if !cell.is_multiple_of(cols) => cell - 1,
                    1 if cell % cols + 1 < cols => cell + 1,
                    _ if cell + cols < cells.len() => cell + cols,
                    _ => cell,
                };
            }
        }
        if self.rich.is_some_and(|it| it.has_pile) {
            legend += r#", "Y": "heap(n: 1)", "Z": "heap(n: 2) heap""#;
            for token in "YZYZ".chars() {
                let cell = self.rng.usize(..cells.len());
                cells[cell] = token;
            }
        }
        let plain: String = cells.chunks(cols).map(|row| String::from_iter(row) + "\n").collect();
        let has_header = self.rich.is_some_and(|it| it.has_floors);
        let plain = if has_header { format!("{rows} {cols}\n{plain}") } else { plain };
        (legend, if walls { with_walls(&cells, cols, &mut self.rng) } else { plain })
    }

    fn setup(&mut self) -> String {
        let length = if self.chance(30) { 1..=3 } else { 0..=0 };
        let mut places = 0;
        self.scoped(|this| {
            this.list(length, |this| {
                if places == 2 || this.chance(45) {
                    return this.step(1);
                }
                places += 1;
                let who = this.new_thing();
                let at = this.formula(Flag, Grid);
                let count =
                    if this.takes_risk() { -1 } else { this.pick(&[0, 1, 1, 1, 3 - places]) };
                let at =
                    format!("(row + col) % 2 == 0 and col < 5 and row < 3 and (col == 0 or {at})");
                format!("\n  Place(who: \"{who}\", count: {count}, at: \"{at}\")")
            })
        })
    }

    fn open_setup(&mut self) -> String {
        let places = self.pick(&[1, 1, 1, 2]);
        self.scoped(|this| {
            let mut steps = Vec::new();
            for _ in 0..places {
                steps.extend(this.chance(20).then(|| this.step(1)));
                let kind = this.pick(&this.kinds.clone());
                let who = this.thing(&kind, |this, field| match this.chance(50) {
                    true => "any".into(),
                    false => this.value_for(field, Grid),
                });
                let count =
                    this.pick(&["any", "any", "any", "all", "1..2", "2..", "..2", "2", "size..3"]);
                let most = if who.contains(": any") { 4 } else { 9 } / places;
                let at = if this.chance(30) { this.formula(Flag, Grid) } else { "true".into() };
                let at = format!("(row * cols + col) * 5 % 12 < {most} and (col == 0 or {at})");
                steps.push(format!("\n  Place(who: \"{who}\", count: \"{count}\", at: \"{at}\")"));
            }
            steps.extend((0..this.pick(&[0, 0, 1, 2])).map(|_| this.step(0)));
            steps.join(", ")
        })
    }

    /// A goal that tells apart the values of a formula on each cell.
    fn demanding_goal(&mut self) -> String {
        let [number, flag] = [Number, Flag].map(|ty| self.nested(ty, Grid, 2));
        let digest = format!("sum(({number}) % 3 * (1 + row) + ({flag}) * (1 + col))");
        let lose = if self.chance(15) { self.formula(Flag, Single) } else { "false".into() };
        let kind = self.pick(&self.kinds.clone()).name;
        let win = format!("({digest} + count({kind})) % 3 == {}", self.rng.u32(0..3));
        match self.rng.u32(0..if self.has_costs { 1 } else { 4 }) {
            0 | 1 => format!("win: \"{win}\", lose: \"{lose}\""),
            2 => format!("score: Max(\"{digest}\"), lose: \"{lose}\""),
            _ => format!("win: \"{win}\", score: {}", self.preference(Single)),
        }
    }

    fn actions(&mut self) -> String {
        let count = self.pick(&[0, 0, 1, 1, 1, 1, 2, 2]);
        let mut index = 0;
        self.list(count..=count, |this| {
            index += 1;
            this.scoped(|this| {
                let each = this.choices();
                format!(
                    "\n \"a{index}\": (each: {{{each}}}, steps: [{}])",
                    this.steps(1..=2 + usize::from(this.large), 0)
                )
            })
        })
    }

    fn choices(&mut self) -> String {
        let mut text = String::new();
        let count = self.pick(&[0, 1, 1, 1, 1, 2]);
        for index in 0..count {
            let name = format!("x{index}");
            let over = match self.rng.u32(0..10) {
                0 | 1 if index == 0 => {
                    self.declare_place(&name, &[]);
                    "Cells".into()
                }
                2..=4 => {
                    let (who, fields) = self.some_kinds(true);
                    self.declare_place(&name, &fields);
                    self.entities.push((name.clone(), fields));
                    format!("Pieces(\"{who}\")")
                }
                5 => {
                    self.declare(&name, Number, Single);
                    format!("Range({}, \"{}\")", self.rng.i64(-2..=1), self.pick(&["1", "2"]))
                }
                6 => {
                    let ty = self.pick(&[Flag, Number, Direction]);
                    self.declare(&name, ty, Single);
                    let values =
                        ["p", "q", "r"].map(|it| format!(r#""{it}": "{}""#, self.constant(ty)));
                    format!("Among({{{}}})", values.join(", "))
                }
                7 if index + 1 == count && self.rich.is_none() => {
                    self.has_walk = true;
                    return text + &format!("\"w\": Walks({})", self.pick(&[1, 1, 2]));
                }
                _ => {
                    self.declare(&name, Direction, Single);
                    if self.rich.is_some() && self.chance(15) { "Around" } else { "Directions" }
                        .into()
                }
            };
            text += &format!("\"{name}\": {over}, ");
        }
        text
    }

    fn goal(&mut self) -> String {
        let mut text = String::new();
        for (key, percent) in [("win", 60), ("lose", 25)] {
            if self.chance(percent) {
                // Most conditions that hold at all would hold at the start.
                let flag = self.formula(Flag, Single);
                let cells = self.pick(&self.kinds.clone()).name;
                let rest = self.rng.u32(0..3);
                text += &format!(
                    "{key}: \"sum(1 + row + col, where: {cells}) % 3 == {rest} and {flag}\", "
                );
            }
        }
        if self.chance(45) && !self.has_costs {
            text += &format!("score: {}", self.preference(Single));
        }
        text
    }
}

/// A drawing of `cells`, with a wall on some of their sides.
pub fn with_walls(cells: &[char], cols: usize, rng: &mut fastrand::Rng) -> String {
    let mut mark = |row: usize, col: usize| match (row % 2, col % 2) {
        (0, 0) => '+',
        (1, 1) => cells[row / 2 * cols + col / 2],
        _ if rng.u32(..5) > 0 => ' ',
        (0, _) => '-',
        _ => '|',
    };
    let line = |row| String::from_iter((0..=2 * cols).map(|col| mark(row, col))) + "\n";
    (0..=2 * cells.len() / cols).map(line).collect()
}
