//! Turns formulas into terms.

use gridwright_core::arithmetic;
use gridwright_core::game::{
    Dir, Expr, FAR, FieldId, KindId, Op, Stage, Tiling, Traversal, Type, VarId,
};
use gridwright_core::reference::constant;
use gridwright_core::semantics::Runtime;
use gridwright_core::text::Span;

use super::arithmetic::{
    LARGEST, arithmetic, bound_of_value, bounded, not, operation, safe_region, unary,
};
use super::grid::Grid;
use super::profile::Profile;
use super::term::{Code, Region, Term};
use super::world::Source;

/// What a variable holds. The number is a [bound](Term::bound) on its values.
#[derive(Clone)]
pub enum Role {
    Single(u64),
    Grid(u64),
    Cell,
    Entity(Vec<KindId>),
}

pub struct Compiler<'a> {
    pub stage: &'a Stage,
    pub roles: Vec<Role>,
    /// The variables that some step sets again.
    pub altered: Vec<VarId>,
    /// The variables that follow an entity in the steps being compiled.
    pub followers: Vec<VarId>,
    /// How many overlays and memos there are, and how many watchers.
    pub slots: usize,
    watchers: usize,
    /// The latest functions that read the whole board. Equal ones share a memo.
    pub wholes: Vec<(&'a Expr, Term)>,
    /// What the steps so far read or write, and the variables that they declare.
    pub used: Vec<Source>,
    pub declared: Vec<VarId>,
    /// Each formula that is tried on every cell, for want of a region.
    pub sweeps: Vec<Span>,
    pub profile: Profile,
}

impl<'a> Compiler<'a> {
    pub fn new(stage: &'a Stage, altered: Vec<VarId>) -> Self {
        let slots = stage.game.vars.len();
        Self {
            stage,
            roles: vec![Role::Single(LARGEST); slots],
            altered,
            followers: Vec::new(),
            slots,
            watchers: 0,
            wholes: Vec::new(),
            used: Vec::new(),
            declared: Vec::new(),
            sweeps: Vec::new(),
            profile: Profile::default(),
        }
    }

    pub fn code(&mut self, expr: &'a Expr) -> Code {
        self.term(expr).code
    }

    /// A term whose cells are to be listed.
    pub fn finder(&mut self, expr: &'a Expr) -> Term {
        let term = self.term(expr);
        self.searched(term, expr)
    }

    /// Like `finder`, for a term that is already made.
    pub fn searched(&mut self, term: Term, written: &Expr) -> Term {
        let term = self.watched(term);
        if matches!(term.region, Region::Everywhere) && term.is_grid {
            self.sweeps.push(written.span);
        }
        term
    }

    /// The same term with a [watcher](super::run::Watcher), if it reads only nearby kinds.
    pub fn watched(&mut self, term: Term) -> Term {
        if term.fills_region || !term.is_grid || !term.is_safe || term.reach.is_none() {
            return term;
        }
        self.watchers += 1;
        let region = Region::Watched(self.watchers - 1, term.clone().into());
        Term { region, fills_region: true, ..term }
    }

    pub fn declare(&mut self, var: VarId, role: Role) {
        self.roles[var] = role;
        self.declared.push(var);
    }

    pub fn term(&mut self, expr: &'a Expr) -> Term {
        let term = self.translate(expr);
        if expr.args.is_empty() || expr.op.reads_whole_board() {
            self.used.extend(&term.sources);
        }
        term
    }

    fn translate(&mut self, expr: &'a Expr) -> Term {
        let (stage, grid) = (self.stage, Grid::new(self.stage.geometry));
        let along = |code, lines: u32| Term { is_grid: true, ..Term::of(code, lines.into(), &[]) };
        match expr.op {
            Op::Row => along(Code::new(move |_, cell| grid.place(cell).0.into()), grid.rows),
            Op::Col => along(Code::new(move |_, cell| grid.place(cell).1.into()), grid.cols),
            Op::Kind(kind) => self.kind(kind),
            Op::Field(field) => self.field(field),
            Op::Var(var) => self.var(var),
            Op::Pattern(index) => self.term(&stage.patterns[index]),
            Op::Counter(counter) => {
                let bounds = stage.counters[counter];
                let bound = bounds.min.unsigned_abs().max(bounds.max.unsigned_abs());
                let sources = vec![stage.game.kinds.len() as Source];
                Term { sources, reach: None, ..Term::of(Code::number(counter), bound, &[]) }
            }
            Op::Reduce(how) => {
                self.whole(expr, |this, args, slot, base| this.total(expr, how, &args, slot, base))
            }
            Op::Per(how) => self.whole(expr, |this, args, slot, base| {
                this.total_per_label(expr, how, &args, slot, base)
            }),
            Op::Traverse(function) => self.whole(expr, |this, args, slot, base| {
                this.traversal(expr, function, args, slot, base)
            }),
            Op::Not if expr.args[0].op == Op::Not => self.term(&expr.args[0].args[0]),
            Op::Not if expr.args[0].op == Op::Equal && expr.args[0].args[1].op == Op::Const(0) => {
                let value = self.term(&expr.args[0].args[0]);
                Term { code: unary(&value, |it| Some((it != 0).into())), bound: 1, ..value }
            }
            Op::Const(_) | Op::Param(_) | Op::Rows | Op::Cols | Op::Table(_) | Op::Entry => {
                self.compound(expr)
            }
            Op::Layer(var) => {
                let code = Code::new(move |run, _| {
                    run.world.followed(run.var(var)).map_or(0, |id| run.world.body(id).layer.into())
                });
                let (bound, region) = (stage.game.layers as u64, Region::Everywhere);
                Term { code, bound, region, is_grid: false, fills_region: false, ..self.var(var) }
            }
            Op::Length(param) => {
                let length = stage.params[param].len();
                Term::constant(length as i64, length as u64)
            }
            Op::Holds(_) | Op::Chance => self.compound(expr),
            Op::Walled | Op::Look | Op::Neighbours { .. } => self.compound(expr),
            Op::Not | Op::And | Op::Or | Op::If | arithmetic!() => self.compound(expr),
        }
    }

    /// The value of an operation on constants, unless it faults.
    fn fold(&self, expr: &Expr, args: &[Term]) -> Option<i64> {
        let known =
            |(arg, term): (&Expr, &Term)| Some(Expr::constant(term.known()?, arg.ty, arg.span));
        let args = expr.args.iter().zip(args).map(known).collect::<Option<_>>()?;
        constant(self.stage, &Expr { args, ..*expr }, 0).ok()
    }

    pub fn kind(&self, kind: KindId) -> Term {
        let declared = &self.stage.game.kinds[kind];
        Term {
            is_grid: true,
            sources: vec![kind as Source],
            reach: Some(vec![Dir::STAY]),
            region: Region::Kind(kind, declared.rigid),
            fills_region: true,
            ..Term::of(Code::kind(kind, declared.layer * self.stage.geometry.cells()), 1, &[])
        }
    }

    /// A term that reads whatever walls steps can set.
    pub fn walls(&mut self) -> Term {
        let Some(first) = self.stage.game.wall_kinds else { return Term::flag(false) };
        let sides = [0, 1, 2, 3].map(|side| self.kind(first + side));
        let walls = Term::of(Code::constant(0), 0, &sides.each_ref());
        self.used.extend(&walls.sources);
        walls
    }

    /// The kind that has a field, and the field's place among that kind's.
    pub fn owner(&self, field: FieldId) -> (KindId, usize) {
        let kinds = self.stage.game.kinds.iter().enumerate();
        let mut places = kinds
            .filter_map(|(kind, it)| Some((kind, it.fields.iter().position(|&own| own == field)?)));
        places.next().unwrap_or_default()
    }

    fn field(&self, field: FieldId) -> Term {
        let ((kind, index), bounds) = (self.owner(field), self.stage.fields[field]);
        let first = self.stage.game.kinds[kind].layer * self.stage.geometry.cells();
        let code = Code::new(move |run, cell| match first + cell as usize {
            spot if run.world.tags[spot] == kind as u8 + 1 => run.world.field_on(spot, index),
            _ => 0,
        });
        let bound = bounds.min.unsigned_abs().max(bounds.max.unsigned_abs());
        Term { code, bound, fills_region: false, ..self.kind(kind) }
    }

    fn var(&self, var: VarId) -> Term {
        let game = &*self.stage.game;
        let mut sources = vec![(game.kinds.len() + 1 + var) as Source];
        let (code, bound, region) = match self.roles[var] {
            Role::Single(bound) => {
                (Code::number(game.counters.len() + var), bound, Region::Everywhere)
            }
            Role::Grid(bound) => {
                let code = Code::new(move |run, cell| run.cache.overlays[var].get(cell));
                (code, bound, Region::Overlay(var, Code::constant(0)))
            }
            Role::Cell => {
                let code = Code::new(move |run, cell| (run.var(var) == cell.into()).into());
                (code, 1, Region::Chosen(var))
            }
            Role::Entity(ref kinds) => {
                sources.splice(..0, kinds.iter().map(|&kind| kind as Source));
                sources.sort_unstable();
                let code = Code::new(move |run, cell| {
                    let id = run.world.followed(run.var(var));
                    id.is_some_and(|id| run.world.at(run.world.body(id).layer, cell) == Some(id))
                        .into()
                });
                (code, 1, Region::Followed(var))
            }
        };
        let is_grid = !matches!(region, Region::Everywhere);
        Term {
            code,
            is_grid,
            bound,
            is_safe: true,
            sources,
            reach: None,
            region,
            fills_region: is_grid,
        }
    }

    /// `a and b`, of which `b` may be a number.
    pub fn both(&mut self, a: &Term, b: &Term) -> Term {
        match (a.known(), b.known()) {
            (Some(0), _) | (_, Some(1)) => return a.clone(),
            (Some(_), _) => return b.clone(),
            _ => {}
        }
        let (first, second) = (a.code.clone(), b.code.clone());
        let code = Code::new(
            move |run, cell| if first.holds(run, cell) { second.at(run, cell) } else { 0 },
        );
        let term = Term::of(code, b.bound, &[a, b]);
        let [a, b] = self.parts(&term, [a, b]);
        let region = match (&a.region, &b.region) {
            (Region::Lines(Some(_), None), Region::Lines(None, _)) if a.fills_region => {
                Region::smaller(&a.region, &b.region)
            }
            (own, _) if a.is_safe => Region::smaller(own, safe_region(&b)),
            (own, _) => own.clone(),
        };
        Term { region, ..term }
    }

    /// The `parts` of a term, each watched if it can be and the `whole` cannot.
    fn parts<const N: usize>(&mut self, whole: &Term, parts: [&Term; N]) -> [Term; N] {
        let is_watchable = whole.is_safe && whole.reach.is_some();
        parts.map(|part| if is_watchable { part.clone() } else { self.watched(part.clone()) })
    }

    /// A term that is made of the terms of its arguments.
    fn compound(&mut self, expr: &'a Expr) -> Term {
        let args = &Vec::from_iter(expr.args.iter().map(|arg| self.term(arg)))[..];
        let is_single = args.is_empty() || !expr.grid && !expr.open;
        let is_fixed = is_single && args.iter().all(|it| it.known().is_some());
        if let Some(value) = is_fixed.then(|| self.fold(expr, args)).flatten() {
            return Term::constant(value, bound_of_value(expr.ty, value));
        }
        let (all, grid) = (Vec::from_iter(args), Grid::new(self.stage.geometry));
        let code = |index: usize| args[index].code.clone();
        match (expr.op, args) {
            (Op::And, [a, b]) => self.both(a, b),
            (Op::Or, [a, b]) => {
                let (first, second) = (code(0), code(1));
                let code = Code::new(move |run, cell| {
                    (first.holds(run, cell) || second.holds(run, cell)).into()
                });
                let term = Term::of(code, 1, &all);
                let [a, b] = self.parts(&term, [a, b]);
                Term { region: Region::union(safe_region(&a), safe_region(&b)), ..term }
            }
            (Op::If, [when, then, otherwise]) => match when.known() {
                Some(holds) => if holds == 1 { then } else { otherwise }.clone(),
                None => {
                    let region =
                        Region::union(safe_region(&self.both(when, then)), safe_region(otherwise));
                    let bound = then.bound.max(otherwise.bound);
                    let (when, then, otherwise) = (code(0), code(1), code(2));
                    let code = Code::new(move |run, cell| {
                        if when.holds(run, cell) { &then } else { &otherwise }.at(run, cell)
                    });
                    Term { region, ..Term::of(code, bound, &all) }
                }
            },
            (Op::Table(param), [index]) => {
                let table = self.stage.params[param].to_vec();
                let bound = table.iter().map(|it| it.unsigned_abs()).max().unwrap_or(0);
                let code =
                    unary(index, move |index| table.get(usize::try_from(index).ok()?).copied());
                Term { is_safe: false, ..Term::of(code, bound, &all) }
            }
            (Op::Holds(param), [value]) => {
                let mut table = self.stage.params[param].to_vec();
                table.sort_unstable();
                Term::of(
                    unary(value, move |it| Some(table.binary_search(&it).is_ok().into())),
                    1,
                    &all,
                )
            }
            (Op::Entry, [index, entries @ ..]) => {
                let bound = entries.iter().map(|it| it.bound).max().unwrap_or(0);
                let (index, entries) =
                    (index.code.clone(), Vec::from_iter((1..args.len()).map(code)));
                let code =
                    Code::new(move |run, cell| match entries.get(index.at(run, cell) as usize) {
                        Some(entry) => entry.at(run, cell),
                        None => run.fault(),
                    });
                let term = Term::of(code, bound, &all);
                // The checker gives every layer its entry.
                Term { is_safe: term.is_safe && matches!(expr.args[0].op, Op::Layer(_)), ..term }
            }
            (Op::Chance, [.., known_total]) => {
                let (throw, times, total) = (code(0), code(1), code(2));
                let code = Code::new(move |run, cell| {
                    let (throw, times) = (throw.at(run, cell) as u64, times.at(run, cell));
                    let total = Some(total.at(run, cell)).filter(|&it| it > 0);
                    let holds =
                        total.and_then(|it| run.dice().flip(throw, cell as usize, times, it));
                    run.or_fault(holds.map(i64::from))
                });
                let term = Term::of(code, 1, &all);
                Term {
                    is_grid: true,
                    is_safe: term.is_safe && known_total.known() > Some(0),
                    ..term
                }
            }
            (Op::Walled, _) => {
                let dir = code(0);
                let code = Code::new(move |run, cell| {
                    let dir = dir.dir(run, cell);
                    run.is_walled(cell, dir).into()
                });
                Term { is_grid: true, ..Term::of(code, 1, &[&args[0], &self.walls()]) }
            }
            (Op::Look, [seen, way]) => {
                let (value, dir) = (code(0), code(1));
                let code = Code::new(move |run, cell| {
                    grid.step(cell, dir.dir(run, cell)).map_or(0, |there| value.at(run, there))
                });
                let reach = way.known().and_then(|dir| seen.reach_along(&[Dir::unpack(dir)]));
                let term = Term { is_grid: true, reach, ..Term::of(code, seen.bound, &all) };
                if way.is_grid || !way.is_safe {
                    return term;
                }
                let [seen] = self.parts(&term, [seen]);
                Term {
                    region: safe_region(&seen).within(|it| Region::Behind(it, way.code.clone())),
                    ..term
                }
            }
            (Op::Neighbours { diagonal }, [seen]) => {
                let (value, dirs) = (code(0), grid.tiling.neighbours(diagonal));
                let code = Code::new(move |run, cell| {
                    let mut sum = 0i128;
                    if run.tick(1) {
                        let cells = dirs.iter().filter_map(|&dir| grid.step(cell, dir));
                        cells.for_each(|there| sum += i128::from(value.at(run, there)));
                    }
                    run.or_fault(sum.try_into().ok())
                });
                let term = bounded(
                    Term::of(code, seen.bound.saturating_mul(dirs.len().max(8) as u64), &all),
                    Type::Number,
                );
                let region =
                    safe_region(seen).within(|it| Region::Near(it, Code::constant(1), diagonal));
                Term { is_grid: true, reach: seen.reach_along(dirs), region, ..term }
            }
            (Op::Not, [a]) => match &expr.args[0] {
                Expr { op: Op::Greater, args, .. } => {
                    Term { region: self.near(&args[0], &args[1]), ..not(a) }
                }
                _ => not(a),
            },
            (Op::Equal | Op::Less | Op::Greater, _) => self.comparison(expr, args),
            (op, _) => bounded(arithmetic(op, expr.ty, args), expr.ty),
        }
    }

    fn comparison(&mut self, expr: &'a Expr, args: &[Term]) -> Term {
        let (a, b) = (&args[0], &args[1]);
        let term = Term::of(operation(expr.op, expr.ty, args), 1, &[a, b]);
        let line = || Some(b.code.clone());
        let (region, fills_region) = match (expr.op, expr.args[0].op, b.known()) {
            (Op::Equal, Op::Row, _) if !b.is_grid => (Region::Lines(line(), None), true),
            (Op::Equal, Op::Col, _) if !b.is_grid => (Region::Lines(None, line()), true),
            (Op::Equal | Op::Less, Op::Traverse(Traversal::Straight { .. }), _) => {
                (self.near(&expr.args[0], &expr.args[1]), false)
            }
            (.., Some(value)) if expr.op.apply(expr.ty, 0, value) == Some(0) => {
                (a.region.clone(), false)
            }
            _ => (Region::Everywhere, false),
        };
        Term { region, fills_region, ..term }
    }

    /// Where a `distance` can be at most `steps`.
    fn near(&mut self, distance: &'a Expr, steps: &'a Expr) -> Region {
        let (Op::Traverse(Traversal::Straight { diagonal }), false, Tiling::Square) =
            (distance.op, steps.grid, self.stage.geometry.tiling)
        else {
            return Region::Everywhere;
        };
        match (self.term(&distance.args[0]), self.term(steps)) {
            (from, steps) if from.is_safe && steps.is_safe && steps.bound < FAR as u64 => {
                from.region.within(|it| Region::Near(it, steps.code, diagonal))
            }
            _ => Region::Everywhere,
        }
    }
}
