//! Two players. Who is to move is a counter, so no engine needs to know more.

use super::{Checker, Meaning};
use crate::game::{Action, Does, Edge, Expr, Game, KindId, Op, Players, Step, Store, Type, VarId};
use crate::syntax::{Literal, Text, rules as tree};
use crate::text::Span;

/// The players, as the checker knows them.
#[derive(Clone)]
pub(super) struct Seats {
    pub players: Players,
    /// Their kinds, if they are named after two.
    kinds: Option<[KindId; 2]>,
    span: Span,
}

impl Checker<'_> {
    pub(super) fn declare_players(&mut self, names: Literal) -> Option<()> {
        let (text, span) = (self.text(names), self.span(names));
        let words = Vec::from_iter(text.iter().flat_map(Text::words));
        let Some([first, second]) = words.first_chunk().filter(|_| words.len() == 2) else {
            for word in ["mover", "mine", "theirs", "again"] {
                self.declare_broken::<()>(&Text { value: word.into(), span });
            }
            text.as_ref()?;
            return self.error_with(
                span,
                "a game has two players",
                r#"write `players: "white black"`"#,
            );
        };
        if first.value == second.value {
            return self.error(second.span, format!("`{}` is given twice", second.value));
        }
        let kinds = match [first, second].map(|it| self.meaning(&it.value)) {
            [Some(Meaning::Kind(first)), Some(Meaning::Kind(second))] => Some([first, second]),
            _ => {
                self.named_values(Some(names));
                None
            }
        };
        let name = |word: &str| Text { value: word.into(), span };
        let names = [first, second].map(|it| it.value.clone());
        let mover = self.found.counters.len();
        let [min, max] = [1, 2].map(|it| Expr::number(it, span));
        self.found.counters.push(Store {
            name: "mover".into(),
            ty: Type::Number,
            start: min.clone(),
            min,
            max,
            names: names.to_vec(),
        });
        let seats = Seats { players: Players { names, mover }, kinds, span };
        let mut meanings = vec![("mover", Meaning::Counter(mover))];
        if let Some(kinds) = kinds {
            let [first, second] = kinds.map(|it| Expr::leaf(Op::Kind(it), Type::Flag, span));
            let mine = seats.is_mover(0).choose(first.clone(), second.clone());
            let theirs = seats.is_mover(0).choose(second, first);
            meanings
                .extend([("mine", Meaning::Formula(mine)), ("theirs", Meaning::Formula(theirs))]);
        }
        for (word, meaning) in meanings {
            self.declare(&name(word), meaning);
            self.meaning(word);
        }
        self.found.seats = Some(seats);
        Some(())
    }

    /// The actions and the turn, which ends by handing the move to the other player.
    pub(super) fn moves(&mut self, tree: &tree::Rules) -> (Option<Vec<Action>>, Option<Vec<Step>>) {
        let Some(seats) = self.found.seats.clone() else {
            return (self.actions(&tree.actions), self.steps_of_mover(&tree.turn, None));
        };
        self.scoped(|this| {
            let (name, place) =
                (Text { value: "again".into(), span: seats.span }, this.scope.names.len());
            let var = this.new_var(&name);
            this.declare(&name, Meaning::Value { var, ty: Type::Flag, grid: false });
            this.found.locals.push(var);
            let mut actions = this.actions(&tree.actions);
            let mut turn = this.steps_of_mover(&tree.turn, None);
            let mover = seats.mover();
            let mut next = Expr::number(3, seats.span) - mover.clone();
            if this.scope.names.get(place).is_some_and(|it| it.used) {
                next = Expr::leaf(Op::Var(var), Type::Flag, seats.span).choose(mover, next);
                let reset = Step::part(Does::Let { var, be: Expr::flag(false, seats.span) });
                actions.iter_mut().flatten().for_each(|it| it.steps.insert(0, reset.clone()));
            }
            let does = Does::SetCounter { counter: seats.players.mover, to: next };
            let handover = Step { does, name: "players", span: seats.span, is_part: false };
            turn.iter_mut().for_each(|turn| turn.push(handover.clone()));
            (actions, turn)
        })
    }

    /// The index of the player whom an action's `by` names, and the step that refuses the other.
    pub(super) fn player(&mut self, by: Literal) -> Option<(usize, Step)> {
        let by = self.text(by)?;
        let Some(seats) = &self.found.seats else {
            return self.error_with(by.span, "these rules have no players", "add `players`");
        };
        let names = &seats.players.names;
        let Some(player) = names.iter().position(|name| *name == by.value) else {
            let mistake = self.source.diagnose(by.span, format!("unknown player `{}`", by.value));
            return self.report(mistake.suggest(&by.value, names.iter().map(String::as_str)));
        };
        let does = Does::Require(Expr { span: by.span, ..seats.is_mover(player) });
        Some((player, Step { does, name: "by", span: by.span, is_part: false }))
    }

    /// Steps in which `mine` and `theirs` are kinds. They are written out for each player, or `only` one.
    pub(super) fn steps_of_mover(
        &mut self,
        steps: &[tree::Step],
        only: Option<usize>,
    ) -> Option<Vec<Step>> {
        let check = |this: &mut Self| this.may_roll(|this| this.steps(steps));
        let (first, differs) = self.as_player(only.unwrap_or(0), check);
        let Some(seats) = self.found.seats.clone().filter(|_| differs && only.is_none()) else {
            return first;
        };
        let (then, otherwise) = (first?, self.as_player(1, check).0?);
        Some(vec![Step::part(Does::If { when: seats.is_mover(0), then, otherwise })])
    }

    /// The kinds of `Pieces`, for either player. If they differ, `var` must follow one of the mover's.
    pub(super) fn kinds_of_mover(&mut self, who: Literal, var: VarId) -> Option<Vec<KindId>> {
        let (first, differs) = self.as_player(0, |this| this.kinds(who));
        let Some(seats) = self.found.seats.clone().filter(|_| differs) else { return first };
        let sides = [first?, self.as_player(1, |this| this.kinds(who)).0?];
        let span = self.span(who);
        let [first, second] = sides.each_ref().map(|kinds| {
            Expr::any_of(kinds.iter().map(|&it| Expr::leaf(Op::Kind(it), Type::Flag, span)), span)
        });
        let own = super::fields::cells_of(var, span) & seats.is_mover(0).choose(first, second);
        let does = Does::Require(Expr { span, ..own.anywhere() });
        self.found.guards.push(Step { does, name: "Pieces", span, is_part: false });
        let mut kinds = sides.concat();
        kinds.sort_unstable();
        kinds.dedup();
        Some(kinds)
    }

    /// Runs `check` with `mine` and `theirs` as one player sees them, and tells whether it met either.
    fn as_player<T>(&mut self, player: usize, check: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let Some(Seats { kinds: Some(kinds), span, .. }) = self.found.seats else {
            return (check(self), false);
        };
        self.scoped(|this| {
            let first = this.scope.names.len();
            for (word, kind) in [("mine", kinds[player]), ("theirs", kinds[1 - player])] {
                this.bind(Text { value: word.into(), span }, Meaning::Kind(kind));
            }
            (check(this), this.scope.names[first..][..2].iter().any(|it| it.used))
        })
    }

    /// In `mover == cop`, the name of a kind means the player who is named after it.
    pub(super) fn operand(&self, operator: &str, side: Expr, other: &Expr) -> Expr {
        let seats = self.found.seats.as_ref().filter(|_| matches!(operator, "==" | "!="));
        let seats = seats.filter(|it| other.op == Op::Counter(it.players.mover));
        let player = seats.and_then(|it| it.kinds?.iter().position(|&it| side.op == Op::Kind(it)));
        player.map_or(side, |player| Expr::number(player as i64 + 1, other.span))
    }

    /// The goal is the first player's, so `mine` in it is hardly ever meant, unless beside `mover`.
    pub(super) fn warn_of_sides(&mut self, goal: &Expr) {
        let Some(seats) = &self.found.seats else { return };
        let (mut reads_mine, mut reads_mover) = (false, false);
        goal.visit(&mut |it| {
            let is_mover = it.op == Op::Counter(seats.players.mover);
            *if it.span == seats.span { &mut reads_mine } else { &mut reads_mover } |= is_mover;
        });
        if reads_mine && !reads_mover {
            let [first, second] = &seats.players.names;
            let message = format!("the goal is `{first}`'s, but `mine` is whoever is to move next");
            self.warn(goal.span, message, &format!("write `{first}` and `{second}`"));
        }
    }

    /// Refuses what has no meaning where a roll or an opponent has a say.
    pub(super) fn check_policy_game(&mut self, game: &Game, seats: Option<&Seats>, name: Span) {
        let (mut roll, mut choice) = (None, None);
        game.visit_steps(&mut |step| match step.does {
            Does::Roll(_) => roll = roll.or(Some(step.span)),
            Does::Pay(_) | Does::Place(_) => choice = choice.or(Some((step.name, step.span))),
            _ => {}
        });
        let players = seats.map(|it| it.span);
        if let Some((name, span)) = choice.filter(|_| players.is_some()) {
            let help =
                "use a `score` for what players compete for, and actions for what they choose";
            self.error_with::<()>(span, format!("a game with `players` has no `{name}`"), help);
        }
        let estimate = game.goal.estimate.as_ref().filter(|_| game.needs_policy());
        for (span, why) in [
            (players.filter(|_| game.is_simulation()), "players need `actions`"),
            (
                game.goal.draw.as_ref().filter(|_| players.is_none()).map(|it| it.span),
                "only a game with `players` can be drawn",
            ),
            (
                game.goal.stuck.filter(|_| players.is_none()).map(|_| name),
                "`stuck` is for `players`",
            ),
            (estimate.map(|it| it.span), "a game with rolls or `players` has no `estimate`"),
            (
                roll.filter(|_| game.edges[0] == Edge::Grow),
                "nothing is rolled on a board that grows",
            ),
        ] {
            span.inspect(|&span| _ = self.error::<()>(span, why));
        }
    }
}

impl Seats {
    fn mover(&self) -> Expr {
        Expr::leaf(Op::Counter(self.players.mover), Type::Number, self.span)
    }

    fn is_mover(&self, player: usize) -> Expr {
        self.mover().equals(Expr::number(player as i64 + 1, self.span))
    }
}
