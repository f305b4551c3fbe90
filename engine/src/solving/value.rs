//! The value of a game of chance or for two, as a user is told it.

use gridwright_core::game::{Game, Status};
use gridwright_core::wording::plural;
use gridwright_search::Aim;
use gridwright_search::values::{Interval, Objective, Valuation};
use gridwright_solve::objective_of;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Value {
    pub objective: Objective,
    /// Bounds on what the first player gains.
    pub bounds: Interval,
}

impl std::fmt::Debug for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.bounds.fmt(out)
    }
}

impl Value {
    pub fn of(game: &Game, aim: Aim, valuation: &Valuation) -> Self {
        let aim = if valuation.may_not_win { Aim::FewestMoves } else { aim };
        Self { objective: objective_of(game, aim), bounds: valuation.value }
    }

    /// The same, as the second player sees a win. A score stays as it is.
    pub fn for_mover(self, is_second: bool) -> Self {
        let [low, high] = self.bounds;
        let is_turned = is_second && self.objective.aim == Aim::FewestMoves;
        Self { bounds: if is_turned { [-high, -low] } else { self.bounds }, ..self }
    }

    /// Bounds on the chance of a win, of which a draw counts as half; or else on the score or the cost.
    fn shown(self) -> Interval {
        let [low, high] = self.bounds;
        match self.objective.aim {
            Aim::FewestMoves if self.objective.has_opponent => {
                self.bounds.map(|it| (1.0 + it) / 2.0)
            }
            Aim::FewestMoves | Aim::MostScore => self.bounds,
            Aim::LeastScore | Aim::LeastCost => [0.0 - high, 0.0 - low],
        }
    }

    /// It has nine places, as the last digits depend on the engine. It is infinite where a sure
    /// win is wanted, and no play has one.
    pub fn number(self) -> f64 {
        let [low, high] = self.shown();
        (low.midpoint(high) * 1e9).round() / 1e9 + 0.0
    }

    /// A power of ten that the [number](Self::number) is no further than from the truth, or 0.
    pub fn error(self) -> f64 {
        let ([low, high], number) = (self.shown(), self.number());
        let error = (high - number).max(number - low);
        let mut powers = (-9..).map(|it| format!("1e{it}").parse().unwrap_or(f64::INFINITY));
        let is_exact = !self.objective.has_chance && error == 0.0;
        if is_exact { 0.0 } else { powers.find(|&it| error * 1.001 <= it).unwrap_or(error) }
    }

    pub fn result(self) -> Option<Status> {
        self.objective.is_result().then(|| match self.bounds[0] {
            1.0 => Status::Won,
            0.0 => Status::Drawn,
            _ => Status::Lost,
        })
    }

    /// Whether it is proven that a lone player cannot win.
    pub fn is_hopeless(self) -> bool {
        let Objective { aim, has_opponent, .. } = self.objective;
        aim == Aim::FewestMoves && !has_opponent && self.bounds[1] == 0.0
    }

    /// `x wins in 5 moves`, or `expected score 7.25`. `players` has the one whose value it is first.
    pub fn words(self, players: Option<[&str; 2]>, moves: Option<usize>) -> String {
        let number = six_places(self.number());
        let length = moves.map_or(String::new(), |it| format!(" in {}", plural(it, "move")));
        match (self.result(), players, self.objective.aim) {
            (Some(Status::Won), Some([winner, _]), _)
            | (Some(Status::Lost), Some([_, winner]), _) => {
                format!("{winner} wins{length}")
            }
            (Some(_), ..) => "a draw".into(),
            (_, Some([own, _]), Aim::FewestMoves) => format!("chance {number} for {own}"),
            (.., Aim::FewestMoves) => format!("chance {number}"),
            _ if self.number().is_infinite() => "no sure win".into(),
            (.., Aim::LeastCost) => format!("expected cost {number}"),
            _ if self.objective.has_chance => format!("expected score {number}"),
            _ => format!("score {number}{length}"),
        }
    }
}

/// Without the zeros at its end.
pub(crate) fn six_places(number: f64) -> String {
    format!("{number:.6}").trim_end_matches('0').trim_end_matches('.').into()
}
