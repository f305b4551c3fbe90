//! Resolves names and types into a [`Game`]. Every mistake in a rule file is found here.

mod actions;
mod declarations;
mod defines;
mod entities;
mod fields;
mod format;
mod formula;
mod functions;
mod goal;
mod input;
mod lints;
mod lists;
mod looks;
mod movement;
mod parts;
mod piles;
mod placement;
mod players;
mod rewrite;
mod rolls;
mod selections;
mod set;
mod sides;
mod steps;
mod turning;

use std::fmt::Display;

use crate::error::{Diagnostic, Error, ErrorKind, Result};
use crate::game::{
    Does, Edge, Expr, Game, Kind, KindId, List, Param, Step, Store, Tiling, Type, VarId, Warning,
};
use crate::syntax::formula::is_name;
use crate::syntax::{Entries, Literal, Text, rules as tree};
use crate::text::{Source, Span};
use crate::wording::grouped;

pub use declarations::{check_format, param_value};

/// Checks a rule file. On success, also returns its warnings.
pub fn check(source: Source) -> Result<(Game, Vec<Diagnostic>)> {
    let tree = source.parse()?;
    let mut checker = Checker::new(&source);
    let game = checker.game(&tree);
    let Checker { errors, warnings, .. } = checker;
    match game {
        Some(game) if errors.is_empty() => Ok((game, Diagnostic::in_order(warnings))),
        _ => Err(Error::in_rules(errors)),
    }
}

/// Checks a formula from outside a rule file, with the file's names. Messages call it `file`.
pub fn check_formula(rules: &Source, file: &str, formula: &str) -> Result<Expr> {
    // One source holds both, so that spans in the rules' `define`s stay true.
    let joined = Source { name: rules.name.clone(), text: format!("{}\n{formula}", rules.text) };
    let span = Span { start: rules.text.len() + 1, end: joined.text.len() };
    let tree = rules.parse()?;
    let mut checker = Checker::new(rules);
    checker.declarations(&tree);
    checker.derive(&tree.derive);
    checker.source = &joined;
    let parsed = crate::syntax::formula::parse(&joined, &Text { value: formula.into(), span });
    let expr = checker.accept(parsed).and_then(|parsed| checker.expr(&parsed));
    if let (Some(expr), []) = (expr, &checker.errors[..]) {
        return Ok(expr);
    }
    let errors = checker.errors.into_iter().map(|it| it.split_off(joined.line(span) - 1, file));
    Err(Error { kind: ErrorKind::Rules, diagnostics: errors.collect() })
}

/// A method that returns `None` has reported why; its caller goes on, to find more mistakes.
struct Checker<'a> {
    source: &'a Source,
    found: Found<'a>,
    scope: Scope,
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    /// A limit was met, so the rest of the file is skipped.
    has_given_up: bool,
}

/// The declarations so far.
#[derive(Default)]
struct Found<'a> {
    /// The names that `derive` will give, which the setup cannot read.
    derived: Vec<String>,
    params: Vec<Param>,
    counters: Vec<Store>,
    lists: Vec<List>,
    /// The counter of the moves made, once the goal has read it.
    moves: Option<usize>,
    seats: Option<players::Seats>,
    /// The steps that hold the present action's choices to the mover's own pieces.
    guards: Vec<Step>,
    /// The variable of each `Roll` and each `chance`, in order.
    rolls: Vec<VarId>,
    edges: [Edge; 2],
    tiling: Tiling,
    floors: Option<Expr>,
    may_have_walls: bool,
    /// The `layer` that kinds give, which may be none, for each layer that they can share.
    layers: Vec<Option<Option<String>>>,
    kinds: Vec<Kind>,
    /// How many more kinds the levels of piles may take.
    spare_kinds: usize,
    /// Each pile's bottom kind, and the layer that it is declared on.
    piles: Vec<(KindId, usize)>,
    /// For each pile that the present action chooses: the variables of its bottom and of its top
    /// member, and its kind.
    tops: Vec<(VarId, VarId, KindId)>,
    wall_kinds: Option<KindId>,
    fields: Vec<Store>,
    defines: Vec<defines::Define<'a>>,
    patterns: Vec<String>,
    vars: Vec<String>,
    /// The variables that `Set` may change.
    locals: Vec<VarId>,
    /// Operations in all formulas, with each `define` and `Do` written out.
    size: usize,
    /// Bytes in all texts, with each `define` and `Do` written out.
    bytes: usize,
}

#[derive(Default)]
struct Scope {
    /// The innermost name is last.
    names: Vec<Declared>,
    /// The `define`s being written out.
    expanding: Vec<usize>,
    /// The first of `names` that the current list of steps declared. It may hide its caller's.
    first_own: usize,
    /// How many operations enclose the one being checked.
    depth: usize,
    member: Option<piles::Member>,
    is_in_goal: bool,
    may_roll: bool,
}

struct Declared {
    name: Text,
    meaning: Meaning,
    used: bool,
}

#[derive(Clone, PartialEq)]
enum Meaning {
    Param(usize),
    Counter(usize),
    List(usize),
    Kind(KindId),
    Define(usize),
    Value {
        var: VarId,
        ty: Type,
        grid: bool,
    },
    Cell(VarId),
    /// One entity, of one of these kinds.
    Entity(VarId, Vec<KindId>),
    Walk,
    Pattern(usize),
    /// An argument, a named value, or how to find the value of an `Among` from its index.
    Formula(Expr),
    /// One of the `grids`, or an argument such as `coin.value`, which can be set as well as read.
    Field {
        owner: Box<Self>,
        name: String,
        value: Expr,
    },
    /// A name whose declaration had a mistake. Its uses are not reported as well.
    Broken,
}

const MAX_NAMES: usize = 2000;
const MAX_BYTES: usize = 16 << 20;
const WRITTEN_OUT: &str = "with each `define` and `Do` written out";
/// More errors than this would help no one.
const MAX_ERRORS: usize = 100;

impl<'a> Checker<'a> {
    fn new(source: &'a Source) -> Self {
        let found = Found { vars: vec!["it".into()], ..Found::default() };
        Self {
            source,
            found,
            scope: Scope::default(),
            errors: Vec::new(),
            warnings: Vec::new(),
            has_given_up: false,
        }
    }

    fn game(&mut self, tree: &'a tree::Rules<'a>) -> Option<Game> {
        self.accept(check_format(self.source, tree.format));
        self.check_sizes(tree)?;
        let name = self.text(tree.name);
        let about = self.optional(tree.about, Self::text);
        self.declarations(tree);
        let format = self.format(&tree.board);
        let patterns = format.as_ref().and_then(|format| self.patterns(tree, format));
        for step in &tree.derive {
            if let tree::Step::Let { name, .. } = *step {
                let name = self.text(name);
                self.found.derived.extend(name.map(|it| it.value));
            }
        }
        let setup = self.setup(&tree.setup);
        let derived = self.scope.names.len();
        let derive = self.derive(&tree.derive);
        self.scope.names[derived..].iter_mut().for_each(|name| name.used = false);
        let (actions, turn) = self.moves(tree);
        let moves_read_derived = self.scope.names[derived..].iter().any(|name| name.used);
        self.scope.is_in_goal = true;
        let goal = self.goal(&tree.goal);
        self.scope.is_in_goal = false;
        let warnings = self.each(&tree.warn, |this, warning| {
            let when = this.single(warning.when, Type::Flag);
            Some(Warning { message: this.text(warning.say)?.value, when: when? })
        });
        let answer = self
            .optional(tree.answer.as_ref(), |this, it| this.answer(it, tree.goal.score.is_some()));
        let looks = self.each(&tree.looks, Self::look);
        let caption = self.optional(tree.caption, Self::template);
        self.may_roll(Self::check_unused_defines);
        let counting = self.counting_step();
        let seats = self.found.seats.clone();
        let Found {
            params,
            counters,
            lists,
            edges,
            tiling,
            floors,
            layers,
            kinds,
            wall_kinds,
            fields,
            vars,
            patterns: pattern_names,
            ..
        } = std::mem::take(&mut self.found);
        let mut game = Game {
            source: self.source.clone(),
            name: name?.value,
            about: about?.map_or(String::new(), |about| about.value),
            edges,
            tiling,
            floors,
            wall_kinds,
            lists,
            format: format?,
            patterns: patterns?,
            pattern_names,
            derive: derive?,
            moves_read_derived,
            setup: setup?,
            actions: actions?,
            turn: turn?.into_iter().chain(counting).collect(),
            goal: goal?,
            has_costs: false,
            has_chance: false,
            players: seats.as_ref().map(|it| it.players.clone()),
            warnings: warnings?,
            answer: answer?,
            looks: looks?,
            caption: caption?,
            params,
            counters,
            kinds,
            fields,
            layers: layers.len(),
            vars,
        };
        let (mut payment, mut has_chance) = (None, false);
        game.visit_steps(&mut |it| {
            payment = payment.or(matches!(it.does, Does::Pay(_)).then_some(it.span));
            has_chance |= matches!(it.does, Does::Roll(_));
        });
        if let Some(span) = payment.filter(|_| game.goal.score.is_some()) {
            let help = "the solver looks for the least cost or for the best score; drop one";
            return self.error_with(span, "rules have `Pay` or a `score`, not both", help);
        }
        (game.has_costs, game.has_chance) = (payment.is_some(), has_chance);
        self.check_policy_game(&game, seats.as_ref(), self.span(tree.name));
        self.check_shape(&game, &tree.board, self.span(tree.name))?;
        self.warn_of_unused(&game);
        Some(game)
    }

    fn report<T>(&mut self, mistake: Diagnostic) -> Option<T> {
        if !self.has_given_up {
            self.errors.push(mistake);
            self.has_given_up = self.errors.len() == MAX_ERRORS;
        }
        None
    }

    fn accept<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_or_else(|mistake| self.report(mistake), Some)
    }

    fn error<T>(&mut self, span: Span, message: impl Into<String>) -> Option<T> {
        self.report(self.source.diagnose(span, message))
    }

    /// Reports a limit once, and then checks no more: other errors would only follow from that one.
    fn too_many<T>(&mut self, span: Span, most: usize, what: &str) -> Option<T> {
        self.error::<()>(span, format!("a rule file can have at most {} {what}", grouped(most)));
        self.has_given_up = true;
        None
    }

    fn span(&self, literal: Literal) -> Span {
        self.source.span_of(literal.0)
    }

    fn error_with<T>(&mut self, span: Span, why: impl Display, help: impl Display) -> Option<T> {
        self.report(self.source.diagnose(span, why.to_string()).help(help.to_string()))
    }

    fn text(&mut self, literal: Literal) -> Option<Text> {
        self.found.bytes += literal.0.len();
        if self.found.bytes > MAX_BYTES {
            return self.too_many(self.span(literal), MAX_BYTES, &format!("bytes, {WRITTEN_OUT}"));
        }
        self.accept(literal.text(self.source))
    }

    /// Checks `item` if it is given, and otherwise returns `Some(None)`.
    fn optional<A, B>(
        &mut self,
        item: Option<A>,
        check: impl FnOnce(&mut Self, A) -> Option<B>,
    ) -> Option<Option<B>> {
        item.map_or(Some(None), |item| check(self, item).map(Some))
    }

    /// Checks every item, even after one has failed.
    fn each<A, B>(
        &mut self,
        items: impl IntoIterator<Item = A>,
        mut check: impl FnMut(&mut Self, A) -> Option<B>,
    ) -> Option<Vec<B>> {
        let mut checked = Some(Vec::new());
        for item in items {
            if self.has_given_up {
                return None;
            }
            match (check(self, item), &mut checked) {
                (Some(item), Some(checked)) => checked.push(item),
                _ => checked = None,
            }
        }
        checked
    }

    /// A key that only lacks its quotes still counts, so that its uses are not reported as well.
    fn key(&mut self, key: Literal) -> Option<Text> {
        (!self.has_given_up).then_some(())?;
        let bare = Text { value: key.0.into(), span: self.span(key) };
        self.text(key).or(is_name(key.0).then_some(bare))
    }

    /// The entries of a map, without those whose keys repeat.
    fn entries<'t, T>(&mut self, map: &'t Entries<T>) -> Vec<(Text, &'t T)> {
        let mut seen = std::collections::HashSet::new();
        let unique = |(key, value): &'t (Literal, T)| match self.key(*key)? {
            key if seen.insert(key.value.clone()) => Some((key, value)),
            key => self.error(key.span, format!("`{}` is given twice", key.value)),
        };
        map.0.iter().filter_map(unique).collect()
    }

    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.names.len();
        let checked = check(self);
        self.scope.names.truncate(outer);
        checked
    }

    fn new_var(&mut self, name: &Text) -> VarId {
        self.found.vars.push(name.value.clone());
        self.found.vars.len() - 1
    }

    /// Declares a name of the author's, which may hide a built-in but no other name of theirs.
    fn declare(&mut self, name: &Text, meaning: Meaning) {
        if !is_name(&name.value) {
            let help =
                "a name has letters, digits and `_`, starts with a letter, and is no operator";
            self.error_with::<()>(name.span, format!("`{}` cannot be a name", name.value), help);
        } else if let Some(earlier) =
            self.scope.names[self.scope.first_own..].iter().find(|it| it.name.value == name.value)
        {
            let line = self.source.line(earlier.name.span);
            let message = format!("`{}` is already declared on line {line}", name.value);
            self.error_with::<()>(name.span, message, "choose another name");
            if self.scope.names.len() < MAX_NAMES {
                self.bind(name.clone(), Meaning::Broken);
            }
        } else if self.scope.names.len() >= MAX_NAMES {
            self.too_many::<()>(name.span, MAX_NAMES, "names");
        } else {
            self.bind(name.clone(), meaning);
        }
    }

    fn declare_broken<T>(&mut self, name: &Text) -> Option<T> {
        self.bind(name.clone(), Meaning::Broken);
        None
    }

    fn bind(&mut self, name: Text, meaning: Meaning) {
        self.scope.names.push(Declared { name, meaning, used: false });
    }

    fn meaning(&mut self, name: &str) -> Option<Meaning> {
        let declared = self.scope.names.iter_mut().rfind(|it| it.name.value == name)?;
        declared.used = true;
        Some(declared.meaning.clone())
    }

    /// Reports an unknown name, and suggests the nearest of `builtins` and the names that `fits`.
    fn unknown<T>(
        &mut self,
        what: &str,
        name: &Text,
        fits: fn(&Meaning) -> bool,
        builtins: &[&str],
    ) -> Option<T> {
        let own = self.scope.names.iter().filter(|it| fits(&it.meaning)).map(|it| &*it.name.value);
        let mistake = self.source.diagnose(name.span, format!("unknown {what} `{}`", name.value));
        let mistake = mistake.suggest(&name.value, own.chain(builtins.iter().copied()));
        self.report(mistake.or_help("declare it in `entities`, `params`, `counters` or `define`"))
    }
}
