//! Finds a field that is only a label: no move reads it, and `win` judges each entity by it alone.

use gridwright_core::game::{Does, Expr, FieldId, Game, KindId, Op, Reduce, Rounds, Stage};

use crate::scenery::changing_kinds;

pub struct Labels<'a> {
    pub kind: KindId,
    pub field: FieldId,
    /// The parts of `win` that do not read the label.
    pub base_goal: Vec<&'a Expr>,
    /// The others. Each forbids a cell on which both its formulas hold.
    pub misfits: Vec<[&'a Expr; 2]>,
    /// A `Repeat` goes on until nothing changes, and so tells whether two labels are equal.
    pub are_compared: bool,
}

impl<'a> Labels<'a> {
    /// The error is why there are none.
    pub fn find(stage: &'a Stage) -> Result<Self, &'static str> {
        let game = &*stage.game;
        let changing = changing_kinds(game);
        let kinds = (0..game.kinds.len()).filter(|&kind| changing[kind] && !game.kinds[kind].rigid);
        let fields =
            kinds.flat_map(|kind| game.kinds[kind].fields.iter().map(move |&it| (kind, it)));
        let mut why = "`win` reads no field of a moving entity of one cell";
        for (kind, field) in fields.filter(|it| game.goal.win.iter().any(|win| reads(win, it.1))) {
            let (base_goal, misfits) = (Vec::new(), Vec::new());
            let mut labels = Self { kind, field, base_goal, misfits, are_compared: false };
            if !labels.are_passive(stage) {
                why = "the field that `win` reads takes part in the moves";
            } else if !game.goal.win.iter().all(|win| labels.split(win, game, &changing)) {
                why = "`win` does not judge each entity by its own field and cell";
            } else {
                return Ok(labels);
            }
        }
        Err(why)
    }

    fn are_passive(&mut self, stage: &Stage) -> bool {
        let game = &*stage.game;
        let mut read = Vec::from_iter(game.goal.lose.iter().chain(&stage.patterns));
        let mut is_written = false;
        let actions = game.actions.iter().flat_map(|action| &action.steps);
        for step in game.derive.iter().chain(actions).chain(&game.turn) {
            step.visit(&mut |step| {
                read.extend(step.formulas());
                is_written |= step.multiplied().contains(&self.kind)
                    || matches!(&step.does, Does::SetField { fields, .. } if fields.contains(&self.field));
                self.are_compared |= matches!(step.does, Does::Repeat { rounds: Rounds::UntilSettled, .. });
            });
        }
        !is_written && !read.iter().any(|formula| reads(formula, self.field))
    }

    /// Sorts the parts of a conjunction, and tells whether it could.
    fn split(&mut self, goal: &'a Expr, game: &Game, changing: &[bool]) -> bool {
        match (goal.op, &goal.args[..]) {
            _ if !reads(goal, self.field) => self.base_goal.push(goal),
            (Op::And, parts) => return parts.iter().all(|part| self.split(part, game, changing)),
            // This is how `all` and `none` are checked.
            (Op::Not, [Expr { op: Op::Reduce(Reduce::Any), args, .. }])
                if args.iter().all(|arg| self.is_local(arg, true, game, changing)) =>
            {
                self.misfits.push([&args[1], &args[0]]);
            }
            _ => return false,
        }
        true
    }

    /// Whether a formula reads nothing that changes, but for the entity on its own cell.
    fn is_local(&self, formula: &Expr, is_own_cell: bool, game: &Game, changing: &[bool]) -> bool {
        let looks_away = formula.op.reads_whole_board()
            || matches!(formula.op, Op::Look | Op::Neighbours { .. });
        match formula.op {
            Op::Kind(kind) => !changing[kind] || is_own_cell && kind == self.kind,
            Op::Field(field) if field == self.field => is_own_cell,
            Op::Field(field) => game
                .kinds
                .iter()
                .zip(changing)
                .all(|(kind, &it)| !it || !kind.fields.contains(&field)),
            Op::Counter(_) | Op::Var(_) | Op::Layer(_) | Op::Pattern(_) => false,
            Op::Walled | Op::Traverse(_) if game.wall_kinds.is_some() => false,
            _ => formula
                .args
                .iter()
                .all(|arg| self.is_local(arg, is_own_cell && !looks_away, game, changing)),
        }
    }
}

fn reads(formula: &Expr, field: FieldId) -> bool {
    formula.op == Op::Field(field) || formula.args.iter().any(|arg| reads(arg, field))
}
