//! What the cases that were compared put to the test, as the reference engine saw it.

use std::collections::BTreeSet;

use gridwright_core::Board;
use gridwright_core::game::{Expr, Op, World};
use gridwright_core::reference::{Event, Halt, Happened, Machine};
use gridwright_search::Setup;

/// A part of each fault's message. The compiler declines numbers that could pass 64 bits, so what
/// is too large here is a direction.
const FAULTS: [&str; 13] = [
    "holds at most",
    "has no such entry",
    "a cost cannot be",
    "can cost at most",
    "beyond `far`",
    "outside its range",
    "division by zero",
    "has no entry",
    "there is no `else`",
    "too large",
    "never settles",
    "rounds are over the limit",
    "cannot place",
];

#[rustfmt::skip]
const EFFECTS: &[&str] = &[
    "Move: Moved", "Move: pushed", "Move: sank", "Move: dropped", "Move: piece", "Move: Edge",
    "Move: Entity", "Move: HeadOn", "Move: Contest", "Move: PushedTwoWays", "Move: NoLongerPushed",
    "Move: refused", "Slide: Moved", "Slide: pushed", "Slide: sank", "Target: picked",
    "Target: preferred", "Spawn: Spawned", "Spawn: Removed", "Remove: Removed", "Set: Counter",
    "Set: Field", "Set: Spawned", "Set: Removed", "Let: Named", "If: true", "If: false",
    "Repeat: again", "Each: TurnOf", "Require: true", "Require: refused", "Place: Spawned",
    "Move: Wall", "Move: Block", "Move: HeldBack", "Move: Removed", "Set: Named", "Pay: Paid", "Say: Said",
    "Rewrite: Moved", "Rewrite: Removed", "Rewrite: Spawned", "Rewrite: Field", "Rewrite: refused",
    "Turn: Moved", "Add: Listed", "Take: Listed", "Hex", "Floors", "Solved at a cost",
    "Directions", "Cells", "Pieces", "Range", "Walks", "Among", "Block", "Drop", "Wrap",
    "Solved", "Solved with a score", "Unsolvable", "NoneWithinMoves", "simulation",
];

#[rustfmt::skip]
const OPERATIONS: &[&str] = &[
    "Const", "Param", "Table", "Counter", "Rows", "Cols", "Row", "Col", "Kind", "Field", "Var", "Not",
    "And", "Or", "Xor", "Equal", "Less", "Greater", "Negate", "Abs", "Rotate", "Add", "Subtract",
    "Multiply", "Divide", "Remainder", "Least", "Most", "If", "Look", "Ray", "Flood", "Toward",
    "Neighbours { diagonal: false }", "Neighbours { diagonal: true }",
    "Straight { diagonal: false }", "Straight { diagonal: true }", "Distance", "Groups", "Pattern",
    "Holds", "Entry", "Axis", "Walled", "Per(Any)", "Per(Sum)", "Per(Min)", "Per(Max)", "Per(First)",
    "Reduce(Any)", "Reduce(Sum)", "Reduce(Min)", "Reduce(Max)", "Reduce(First)",
];

/// How many states of a case are looked at.
pub const SAMPLE: usize = 4;

#[derive(Default)]
pub struct Coverage(BTreeSet<String>);

impl Coverage {
    pub fn add(&mut self, what: impl Into<String>) {
        self.0.insert(what.into());
    }

    pub fn missing(&self) -> Vec<&str> {
        let wanted = FAULTS.iter().chain(EFFECTS).chain(OPERATIONS).copied();
        wanted.filter(|it| !self.0.contains(*it)).collect()
    }

    pub fn add_fault(&mut self, message: &str) {
        FAULTS.iter().filter(|it| message.contains(*it)).for_each(|it| self.add(*it));
    }

    pub fn add_setup(&mut self, board: &Board, setup: &Setup) {
        let mut machine = Machine::new(&board.stage, board.world());
        machine.log = Some(Vec::new());
        machine.set_up(setup).unwrap();
        machine.log.iter().flatten().for_each(|event| self.add_event(event));
    }

    /// Plays every move from `worlds`, all of which the engines expanded.
    pub fn add_moves(&mut self, board: &Board, worlds: &[World]) {
        let game = &*board.stage.game;
        let moves = board.move_space().unwrap();
        let mut began = BTreeSet::new();
        for world in worlds {
            let mut machine = Machine::new(&board.stage, world.clone());
            machine.log = Some(Vec::new());
            let Ok(()) = machine.try_moves(&moves, &mut |label, outcome, _| {
                match outcome {
                    Ok(child) if !child.same_state(game, world) => {
                        self.add(variant(&game.edges[0]));
                        self.add(variant(&game.tiling));
                        let choices = &game.actions[moves.decode(label).action].choices;
                        choices.iter().for_each(|choice| self.add(variant(&choice.over)));
                    }
                    Err(Halt::Refused(span)) => {
                        self.add(format!("{}: refused", game.source.excerpt(span)))
                    }
                    _ => {}
                }
                Ok::<_, std::convert::Infallible>(())
            });
            for event in machine.log.iter().flatten() {
                began.insert(event.step.span.start);
                self.add_event(event);
            }
        }
        game.visit_steps(&mut |step| {
            if began.contains(&step.span.start) {
                for formula in step.formulas() {
                    formula.visit(&mut |part| self.add_operation(board, worlds, part));
                }
            }
        });
    }

    /// An operation counts once it is in a step that ran, and has had two values in one game.
    fn add_operation(&mut self, board: &Board, worlds: &[World], expr: &Expr) {
        let name = match expr.op {
            Op::Reduce(_) | Op::Neighbours { .. } | Op::Per(_) => {
                format!("{:?}", expr.op)
            }
            Op::Traverse(function) => format!("{function:?}"),
            op => variant(&op),
        };
        let values = |world: &World| Machine::new(&board.stage, world.clone()).values(expr);
        let varies = || BTreeSet::from_iter(worlds.iter().flat_map(values).flatten()).len() > 1;
        // Constants have one value, and a variable has none outside its steps.
        let exempt =
            matches!(expr.op, Op::Const(_) | Op::Param(_) | Op::Rows | Op::Cols | Op::Var(_));
        if !self.0.contains(&name) && (exempt || !expr.open && varies()) {
            self.add(name);
        }
    }

    fn add_event(&mut self, event: &Event) {
        let what = match &event.what {
            Happened::Began => return,
            Happened::Moved { sank: true, .. } => "sank".into(),
            Happened::Moved { to: None, .. } => "dropped".into(),
            Happened::Moved { pushed: true, .. } => "pushed".into(),
            Happened::Moved { who, .. } if who.cells.len() > 1 => "piece".into(),
            Happened::Blocked { by, .. } => variant(by),
            Happened::Picked { narrowed, candidates, .. }
                if narrowed.iter().any(|it| it.left < candidates.len()) =>
            {
                "preferred".into()
            }
            Happened::Picked { pick: Some(_), .. } => "picked".into(),
            Happened::Counter { from, to, .. } if from == to => return,
            Happened::Tested { holds, .. } => holds.to_string(),
            Happened::Round(2..) => "again".into(),
            other => variant(other),
        };
        self.add(format!("{}: {what}", event.step.name));
    }
}

/// The name of an enum's variant.
pub fn variant(value: &impl std::fmt::Debug) -> String {
    format!("{value:?}").chars().take_while(char::is_ascii_alphabetic).collect()
}
