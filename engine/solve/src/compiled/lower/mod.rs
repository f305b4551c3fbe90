//! Lowers a game and a board to a [`Program`].
//!
//! Nothing branches. Every step acts where `live` holds, so an `If` runs both of its sides, and
//! every formula knows the cells that `care` about its value, which alone can fault.

mod builder;
mod coins;
mod formulas;
mod labels;
mod locals;
mod movement;
mod number;
mod pushes;
mod repeats;
mod schema;
mod steps;
mod traversals;
mod values;

use std::iter::zip;

use builder::Builder;
use foldhash::HashMap;
use number::Number;
pub(super) use schema::Schema;
use schema::{Class, Planes};
use values::Value;

use super::bits::Bits;
use super::logic::{Lit, ONE, ZERO};
use super::program::{
    CellChoices, Coins, Effect, GoalFlags, MoveGroup, Offer, Op, Program, Slot, scope,
};
use crate::model::Problem;
use gridwright_core::game::{
    Action, Choice, Count, Dir, Does, Expr, Game, KindId, MoveSpace, Op as Formula, Over, Pick,
    Placement, Stage, Tiling, Traversal, Type, World,
};
use gridwright_core::text::Span;
use gridwright_search::Watch;

/// The most operations, counting those that are built and then dropped.
const MAX_NODES: usize = 2_000_000;
/// The most combinations of directions, numbers, walks and shapes among a game's moves.
const MAX_VARIANTS: u64 = 50_000;

/// The error is why the compiler declines the game.
pub(super) type Lowered<T = ()> = Result<T, String>;

#[derive(Clone)]
enum Var {
    Value(Value),
    /// Exactly one cell.
    Cell(Lit),
    /// The cells of a piece that stands still.
    Cells(Lit),
    /// An entity, which has a mark in its attached planes. This is the mark's index, after the fields.
    Marked(usize),
}

struct Lowering<'a> {
    b: Builder,
    watch: &'a Watch,
    /// At how many operations the limits are next looked at.
    next_look: usize,
    stage: &'a Stage,
    game: &'a Game,
    schema: &'a Schema,
    /// By class, the most entities that it can have.
    population: Vec<usize>,
    state: Planes<Lit>,
    marks: usize,
    vars: Vec<Var>,
    coins: Vec<Coins>,
    /// The walk that the move chose.
    walk: Vec<Dir>,
    live: Lit,
    legal: Lit,
    fault: Lit,
    /// The digits of the move's cost so far. There are none in a game without costs.
    paid: Vec<Lit>,
    /// The cells that have a wall on each of their four sides.
    walls: [Lit; 4],
    /// The rows and the columns, once they are needed.
    coordinates: [Option<Number>; 2],
    /// Searches across the board, by what they are and their arguments, as loops are not shared.
    searches: HashMap<(Traversal, Lit, Lit), Vec<Lit>>,
}

/// A program that `is_shared` takes the [written](Schema::written) planes as its first offers.
pub(super) fn lower(
    problem: &Problem,
    is_shared: bool,
    watch: &Watch,
) -> Lowered<(Program, Schema)> {
    let (stage, moves, start) = (&*problem.stage, &*problem.moves, &problem.start);
    let game = &*stage.game;
    problem.flaw().map_or(Ok(()), Err)?;
    if game.tiling != Tiling::Square || game.edges[0] != game.edges[1] {
        return Err("bit planes need flat squares with one kind of edge".into());
    } else if game.wall_kinds.is_some() || game.kinds.iter().any(|kind| kind.is_piled()) {
        return Err("bit planes have no piles, and no walls that steps set".into());
    }
    coins::check_rolls(game)?;
    let schema = Schema::new(stage, start);
    let mut this = Lowering {
        b: Builder::new(stage.geometry),
        watch,
        next_look: 0,
        stage,
        game,
        schema: &schema,
        population: Vec::new(),
        state: Planes::default(),
        marks: 0,
        vars: vec![Var::Cell(ZERO); game.vars.len()],
        coins: Vec::new(),
        walk: Vec::new(),
        live: ONE,
        legal: ONE,
        fault: ZERO,
        paid: vec![ZERO; if game.has_costs { u32::BITS as usize } else { 0 }],
        walls: [ZERO; 4],
        coordinates: [None, None],
        searches: HashMap::default(),
    };
    this.count_population(is_shared)?;
    this.load(start);
    let mut offers = if is_shared { this.leave_start_open() } else { Vec::new() };
    // A game that rolls is only simulated here, from a state after its setup.
    let setup = if game.has_chance { this.effect() } else { this.setup(&mut offers)? };
    let slots = this.declare_slots();
    let state = this.state.clone();
    this.begin(&state);
    this.run(&game.derive)?;
    // A state is judged before it is expanded, so the goal alone reports this fault.
    let underived = this.fault;
    let move_groups = this.move_groups(&state, moves)?;
    this.begin(&state);
    this.fault = underived;
    let goal = this.goal(problem.reads_estimate)?;
    let warnings = game.warnings.iter().map(|warning| {
        this.begin(&state);
        this.narrow(ONE, &warning.when).map(|holds| this.b.and(holds, !this.fault))
    });
    let warnings = warnings.collect::<Lowered<_>>()?;
    let scopes = this.b.scopes();
    let Builder { geometry, logic, fixed, loops, .. } = this.b;
    let mut program = Program {
        geometry,
        logic,
        scopes,
        fixed,
        coins: this.coins,
        loops,
        slots,
        offers,
        setup,
        move_groups,
        goal,
        warnings,
    };
    program.drop_unread_planes();
    Ok((program, schema))
}

fn set_count(placement: &Placement) -> Lowered<&Expr> {
    match &placement.count {
        Count::Exactly(count) if placement.open.is_empty() => Ok(count),
        _ => Err("a `Place` leaves its count or a field open".into()),
    }
}

/// Whether a `Set` of a kind leaves at most one: it covers the board, and wants the kind only on
/// a cell that a move has chosen, or at an offset from that.
fn is_jump(game: &Game, kind: KindId, at: &Expr, to: &Expr) -> bool {
    let is_single = |over: &Over| match over {
        Over::Pieces(kinds) => kinds.iter().all(|&kind| !game.kinds[kind].rigid),
        over => *over == Over::Cells,
    };
    let mut choices = game.actions.iter().flat_map(|action| &action.choices);
    match (to.op, &to.args[..]) {
        _ if at.op != Formula::Const(1) || game.kinds[kind].rigid => false,
        (Formula::Look, [seen, offset]) => !offset.grid && is_jump(game, kind, at, seen),
        (Formula::Var(var), _) => choices.any(|it| it.var == var && is_single(&it.over)),
        _ => false,
    }
}

impl Lowering<'_> {
    fn count_population(&mut self, is_shared: bool) -> Lowered {
        let (mut made, mut jumping) = (Vec::new(), Vec::new());
        let cells = self.stage.geometry.cells();
        self.game.visit_steps(&mut |step| {
            let count = if let Does::Place(it) = &step.does { set_count(it).ok() } else { None };
            match &step.does {
                Does::SetKind { thing, at, to } if is_jump(self.game, thing.kind, at, to) => {
                    jumping.push(thing.kind)
                }
                _ => made.extend(step.made().map(|thing| (thing, count))),
            }
        });
        for class in &self.schema.classes {
            let is_any = is_shared && class.changes && class.count > 1;
            let mut most = if is_any { cells } else { class.count };
            most = most.max(jumping.contains(&class.kind).into());
            for (_, count) in made.iter().filter(|(thing, _)| thing.kind == class.kind) {
                most += count.map_or(Ok(cells), |count| {
                    self.number(count, ZERO).map(|it| it.max.clamp(0, cells as i128) as usize)
                })?;
            }
            self.population.push(most.min(cells));
        }
        Ok(())
    }

    /// The name of each plane.
    fn names(&self) -> Planes<String> {
        let digits = |name: &str, code: &schema::Code| {
            (0..code.digits.len()).map(|digit| format!("{name}#{digit}")).collect::<Vec<_>>()
        };
        let mut names = Planes::default();
        for (index, class) in self.schema.classes.iter().enumerate() {
            let kind = &self.game.kinds[class.kind];
            let name =
                if kind.rigid { format!("{}/{index}", kind.name) } else { kind.name.clone() };
            let fields = kind.fields.iter().flat_map(|&it| {
                digits(&format!("{name}.{}", self.game.fields[it].name), &self.schema.fields[it])
            });
            names.attached.push(fields.collect());
            names.anchors.push(name);
        }
        let counters = zip(&self.game.counters, &self.schema.counters);
        names.counters = counters.flat_map(|(it, code)| digits(&it.name, code)).collect();
        names
    }

    /// Makes the state the board as it is written.
    fn load(&mut self, start: &World) {
        let planes = self.schema.planes(self.stage, start);
        let names = self.names();
        let mut fix = |planes: Vec<_>, names: Vec<String>| {
            zip(planes, names).map(|(bits, name)| self.b.constant(|| name, bits)).collect()
        };
        self.state = Planes {
            anchors: fix(planes.anchors, names.anchors),
            counters: fix(planes.counters, names.counters),
            attached: zip(planes.attached, names.attached)
                .map(|(it, names)| fix(it, names))
                .collect(),
        };
        let walls = &self.stage.walls;
        for side in (0..4).filter(|_| !walls.is_empty()) {
            let cells = (0..walls.len()).filter(|&cell| walls[cell] >> side & 1 == 1);
            let name = || format!("wall {}", Dir::NAMES[side]);
            self.walls[side] = self.b.constant(name, Bits::from_cells(cells, walls.len()));
        }
    }

    /// Makes the state any board of this setting.
    fn leave_start_open(&mut self) -> Vec<Offer> {
        let mut offers = Vec::new();
        for class in self.schema.written_classes() {
            let cells = self.room(class);
            let Planes { anchors, attached, .. } = &mut self.state;
            for plane in [&mut anchors[class]].into_iter().chain(&mut attached[class]) {
                let given = self.b.leaf(Op::Choice(offers.len() as u32), scope::CHOICE, true);
                offers.push(Offer { cells, count: 0, legal: ONE, fault: ZERO });
                *plane = self.b.and(given, cells);
            }
        }
        offers
    }

    /// The cells on which an entity of `class` can ever be anchored.
    fn room(&mut self, class: usize) -> Lit {
        let Class { layer, shape, .. } = &self.schema.classes[class];
        let scenery = self.occupied(*layer, |class| !class.changes);
        let free: Vec<_> = shape.iter().map(|it| self.b.shift(!scenery, it.reversed())).collect();
        if self.population[class] == 0 { ZERO } else { self.b.all(free) }
    }

    /// Makes the state any state: what can change becomes a slot.
    fn declare_slots(&mut self) -> Vec<Slot> {
        let choices = || self.game.actions.iter().flat_map(|action| &action.choices);
        let mut traits = Planes {
            counters: vec![(true, false, ONE); self.state.counters.len()],
            ..Planes::default()
        };
        for (index, class) in self.schema.classes.iter().enumerate() {
            let room = self.room(index);
            let chosen = choices().any(
                |choice| matches!(&choice.over, Over::Pieces(kinds) if kinds.contains(&class.kind)),
            );
            traits.anchors.push((false, self.population[index] <= 1 && !chosen, room));
            traits.attached.push(vec![(false, false, room); self.state.attached[index].len()]);
        }
        let (mut names, mut slots) = (self.names(), Vec::new());
        let described =
            self.schema.slots(&mut names).into_iter().zip(self.schema.slots(&mut traits));
        for (plane, (name, &mut (single, lone, room))) in
            self.schema.slots(&mut self.state).into_iter().zip(described)
        {
            *plane = self.b.leaf(Op::Slot(slots.len() as u32), scope::STATE, !single);
            slots.push(Slot { name: std::mem::take(name), single, lone, room });
        }
        for (index, class) in
            self.schema.classes.iter().enumerate().filter(|(_, class)| class.changes)
        {
            if let Some(digits) = class.implied.clone() {
                self.state.anchors[index] =
                    self.b.either(self.state.attached[index][digits].to_vec());
            }
        }
        slots
    }

    fn begin(&mut self, state: &Planes<Lit>) {
        self.state = state.clone();
        self.marks = 0;
        self.legal = ONE;
        self.fault = ZERO;
        self.paid.fill(ZERO);
    }

    fn effect(&mut self) -> Effect {
        self.drop_marks(0);
        let slots = self.schema.slots(&mut self.state).into_iter().map(|plane| *plane).collect();
        Effect { legal: self.legal, fault: self.fault, slots, cost: self.paid.clone() }
    }

    fn setup(&mut self, offers: &mut Vec<Offer>) -> Lowered<Effect> {
        for step in &self.game.setup {
            let Does::Place(placement) = &step.does else {
                self.run(std::slice::from_ref(step))?;
                continue;
            };
            let (Placement { thing, at, .. }, count) = (&**placement, set_count(placement)?);
            let free = !self.occupied(self.game.kinds[thing.kind].layer, |_| true);
            // After a sure refusal no step is lowered, so the variables in `at` have no values.
            let cells = if self.legal == ZERO { ZERO } else { self.narrow(free, at)? };
            let count = self.number(count, ONE)?;
            self.fault_if(ONE, count.sign());
            let chosen = self.b.leaf(Op::Choice(offers.len() as u32), scope::CHOICE, true);
            let count = count.max.max(0) as usize;
            offers.push(Offer { cells, count, legal: self.legal, fault: self.fault });
            let chosen = self.b.and(chosen, cells);
            if self.legal != ZERO {
                self.spawn(thing, chosen, false)?;
            }
        }
        Ok(self.effect())
    }

    fn move_groups(&mut self, state: &Planes<Lit>, moves: &MoveSpace) -> Lowered<Vec<MoveGroup>> {
        let (mut move_groups, mut variants) = (Vec::new(), 0u64);
        for (index, action) in self.game.actions.iter().enumerate() {
            // Directions, numbers, walks and a piece's class are known in each variant; cells are not.
            let (mut classes, mut sizes) = (Vec::new(), Vec::new());
            for (Choice { over, .. }, domain) in action.choices.iter().zip(&moves.actions[index]) {
                classes.push(if let Over::Pieces(it) = over { self.classes(it) } else { vec![0] });
                let is_cell = matches!(over, Over::Cells | Over::Pieces(_));
                sizes.push(if is_cell { 1 } else { domain.size() });
            }
            let counts = zip(&sizes, &classes).map(|(size, it)| size * it.len() as u64);
            variants += counts.fold(1, u64::saturating_mul);
            if variants > MAX_VARIANTS {
                return Err(format!(
                    "the actions have over {MAX_VARIANTS} combinations of directions, numbers and walks"
                ));
            }
            let others: Vec<Vec<u32>> =
                sizes.iter().map(|&size| (0..size as u32).collect()).collect();
            for classes in product(&classes) {
                let mut group =
                    MoveGroup { action: index, cells: Vec::new(), variants: Vec::new() };
                for indices in product(&others) {
                    self.begin(state);
                    let picks = zip(&moves.actions[index], &indices).map(|(it, &at)| it.pick(at));
                    group.cells = self.choose(action, picks.collect(), &classes);
                    self.run(&action.steps)?;
                    self.run(&self.game.turn)?;
                    group.variants.push((indices, self.effect()));
                }
                group.variants.retain(|(_, effect)| (effect.legal, effect.fault) != (ZERO, ZERO));
                move_groups.push(group);
            }
        }
        Ok(move_groups)
    }

    /// Gives an action's variables their values.
    fn choose(&mut self, action: &Action, picks: Vec<Pick>, classes: &[usize]) -> CellChoices {
        let mut cells = Vec::new();
        for (choice, (Choice { var, over }, pick)) in action.choices.iter().zip(picks).enumerate() {
            self.vars[*var] = match pick {
                Pick::Dir(dir) => Var::Value(Value::direction(dir)),
                Pick::Number(number) => Var::Value(Value::Number(Number::constant(number.into()))),
                Pick::Walk(walk) => {
                    self.walk = walk.to_vec();
                    continue;
                }
                Pick::Cell(_) => {
                    let cell = self.b.leaf(Op::Choice(cells.len() as u32), scope::CHOICE, true);
                    let is_piece = *over != Over::Cells;
                    let among = if is_piece { self.state.anchors[classes[choice]] } else { ONE };
                    cells.push((choice, among));
                    if *over == Over::Cells {
                        Var::Cell(cell)
                    } else {
                        let present = self.b.meet(cell, among);
                        self.require(present);
                        Var::Marked(self.add_mark(&[(classes[choice], cell)]))
                    }
                }
            };
        }
        cells
    }

    fn goal(&mut self, reads_estimate: bool) -> Lowered<GoalFlags> {
        let goal = &self.game.goal;
        let lost = goal.lose.as_ref().map_or(Ok(ZERO), |lose| self.narrow(ONE, lose))?;
        let won = goal.win.as_ref().map_or(Ok(ZERO), |win| self.narrow(!lost, win))?;
        let score = goal.score.as_ref().map(|it| &it.key);
        let open = self.b.and(!lost, !won);
        let drawn = goal.draw.as_ref().map_or(Ok(ZERO), |draw| self.narrow(open, draw))?;
        let replying = self.game.players.as_ref().map_or(Ok(ZERO), |players| {
            let mover = Expr::leaf(Formula::Counter(players.mover), Type::Number, Span::default());
            let open = self.b.and(open, !drawn);
            self.narrow(open, &mover.equals(Expr::number(2, Span::default())))
        })?;
        let scored = match score {
            None => ZERO,
            _ if self.game.needs_policy() => ONE,
            _ if goal.win.is_some() => won,
            _ => !lost,
        };
        let mut digits = |formula, care| -> Lowered<Vec<Lit>> {
            let number = self.number(formula, care)?;
            Ok(number.digits.iter().copied().chain([number.sign()]).collect())
        };
        let score = score.map_or(Ok(vec![ZERO]), |it| digits(it, scored))?;
        let estimate = goal.estimate.as_ref().filter(|_| reads_estimate);
        let estimate = estimate.map_or(Ok(Vec::new()), |it| digits(it, !lost))?;
        Ok(GoalFlags { won, lost, drawn, replying, fault: self.fault, scored, score, estimate })
    }

    /// The cells from which a wall stops a step of `dir`.
    fn walled(&self, dir: Dir) -> Lit {
        Dir::FOUR.iter().position(|&it| it == dir).map_or(ZERO, |side| self.walls[side])
    }

    fn require(&mut self, condition: Lit) {
        let refused = self.b.and(self.live, !condition);
        self.legal = self.b.and(self.legal, !refused);
    }

    /// Faults if `bad` holds on a cell that is cared about, unless the move is already refused.
    fn fault_if(&mut self, care: Lit, bad: Lit) {
        let bad = self.b.meet(care, bad);
        let bad = self.b.and(bad, self.legal);
        self.fault = self.b.or(self.fault, bad);
    }

    fn check_size(&mut self) -> Lowered {
        /// An operation, with what is known of it and its place in the table of operations.
        const BYTES: usize = 100;
        let size = self.b.nodes.len() + self.b.loops.len() * 20;
        if size > MAX_NODES {
            return Err(format!("the program would have over {MAX_NODES} operations"));
        } else if size >= self.next_look {
            self.next_look = size + 512;
            let limits = self.watch.afford(BYTES * size).and_then(|()| self.watch.check());
            limits.map_err(|limit| format!("compiling was stopped by {limit}"))?;
        }
        Ok(())
    }
}

/// Every way to take one from each list, in order.
fn product<T: Clone>(lists: &[Vec<T>]) -> Vec<Vec<T>> {
    lists.iter().fold(vec![Vec::new()], |ways, list| {
        ways.iter()
            .flat_map(|way| {
                list.iter().map(move |item| [&way[..], std::slice::from_ref(item)].concat())
            })
            .collect()
    })
}
