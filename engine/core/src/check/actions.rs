//! Actions and their choices.

use super::{Checker, Meaning};
use crate::game::{Action, Choice, Expr, Op, Over, Tiling, Type, VarId};
use crate::syntax::{Entries, Literal, Text, rules as tree};

const MAX_AMONG: usize = 256;

/// What a choice's name means, and what it ranges over.
type Chosen = (Meaning, Over);

impl Checker<'_> {
    pub(super) fn actions(&mut self, tree: &Entries<tree::Action>) -> Option<Vec<Action>> {
        if tree.0.is_empty() {
            return Some(vec![Action::default()]);
        }
        let entries = self.entries(tree);
        self.each(entries, |this, (name, action)| {
            this.check_move_word(&name, "an action's");
            this.scoped(|this| {
                let choices = this.entries(&action.each);
                let last = choices.last().map(|(name, _)| name.span);
                let choices = this.each(choices, |this, (name, over)| {
                    let choice = this.choice(&name, over, last == Some(name.span));
                    choice.or_else(|| this.declare_broken(&name))
                });
                let capital = this.optional(action.capital, |this, it| this.single(it, Type::Flag));
                let (player, turn) = this.optional(action.by, Self::player).flatten().unzip();
                let steps = this.steps_of_mover(&action.steps, player);
                let guards = turn.into_iter().chain(std::mem::take(&mut this.found.guards));
                let tops = std::mem::take(&mut this.found.tops).into_iter();
                let steps = steps.map(|it| {
                    tops.fold(it, |steps, top| vec![this.for_top(top, steps, name.span)])
                });
                let action = Action {
                    name: name.value,
                    choices: choices?,
                    steps: guards.chain(steps?).collect(),
                    capital: capital?,
                    player,
                };
                match &action.capital {
                    Some(capital) if !action.is_steered() => {
                        this.error(capital.span, "only a move that is one direction has a letter")
                    }
                    _ => Some(action),
                }
            })
        })
    }

    fn choice(&mut self, name: &Text, over: &tree::Over, last: bool) -> Option<Choice> {
        let var = self.new_var(name);
        let tiling = self.found.tiling;
        let value = |ty| Meaning::Value { var, ty, grid: false };
        let (meaning, over) = match *over {
            tree::Over::Directions if tiling != Tiling::Hex => {
                (value(Type::Direction), Over::Directions)
            }
            tree::Over::Directions | tree::Over::Around => self.among_directions(name, var)?,
            tree::Over::Cells => (Meaning::Cell(var), Over::Cells),
            tree::Over::Pieces(who) => {
                let kinds = self.kinds_of_mover(who, var)?;
                if kinds
                    .iter()
                    .any(|&it| self.found.kinds[it].layer != self.found.kinds[kinds[0]].layer)
                {
                    return self.error(self.span(who), "the kinds of `Pieces` must share a layer");
                }
                let levels = self.found.kinds[kinds[0]].levels(kinds[0]);
                match levels.len() {
                    1 => (Meaning::Entity(var, kinds.clone()), Over::Pieces(kinds)),
                    _ => {
                        let top = self.hidden_var();
                        self.found.tops.push((var, top, kinds[0]));
                        (Meaning::Entity(top, levels.collect()), Over::Pieces(kinds))
                    }
                }
            }
            tree::Over::Range(low, high) => {
                let [low, high] = [low, high].map(|it| self.constant(it, Type::Number));
                (value(Type::Number), Over::Range(low?, high?))
            }
            tree::Over::Among(ref values) => self.among(name, var, values)?,
            tree::Over::Walks(_) if tiling == Tiling::Hex => {
                return self.error(name.span, "a walk is made of the four directions of squares");
            }
            tree::Over::Walks(_) if !last => {
                return self.error(name.span, "a walk must be the last choice");
            }
            tree::Over::Walks(steps) => {
                (Meaning::Walk, Over::Walks(self.constant(steps, Type::Number)?))
            }
        };
        self.declare(name, meaning);
        Some(Choice { var, over })
    }

    /// A choice among the directions that have names, and stay on a floor.
    fn among_directions(&mut self, name: &Text, var: VarId) -> Option<Chosen> {
        let named = self.found.tiling.names().filter(|(_, dir)| dir.floors().0 == 0);
        let (names, values) =
            named.map(|(it, dir)| (it.into(), Expr::direction(dir, name.span))).unzip();
        let index = Expr::leaf(Op::Var(var), Type::Number, name.span);
        Some((Meaning::Formula(self.entry_of(values, index, "`Among`")?), Over::Among(names)))
    }

    fn among(&mut self, name: &Text, var: VarId, tree: &Entries<Literal>) -> Option<Chosen> {
        if !(1..=MAX_AMONG).contains(&tree.0.len()) {
            let message = format!("`Among` needs from 1 to {MAX_AMONG} values");
            let help = r#"name each: `Among({"ne": "up + right", "sw": "down + left"})`"#;
            return self.error_with(name.span, message, help);
        }
        let entries = self.entries(tree);
        let options = self.each(entries, |this, (name, &value)| {
            this.check_move_word(&name, "a choice's");
            Some((name.value, this.any_formula(value).and_then(|it| this.expect_constant(it))?))
        });
        let (names, values) = options?.into_iter().unzip();
        let index = Expr::leaf(Op::Var(var), Type::Number, name.span);
        Some((Meaning::Formula(self.entry_of(values, index, "`Among`")?), Over::Among(names)))
    }

    fn check_move_word(&mut self, name: &Text, whose: &str) {
        let divides = |c: char| c.is_whitespace() || c == ';' || c == ',';
        if name.value.is_empty() || name.value.contains(divides) {
            let message = format!("{whose} name is one word, as it is typed in moves");
            self.error_with::<()>(name.span, message, "leave out spaces, commas and semicolons");
        }
    }
}
