//! Solvers tuned by hand for one game each. A solver is used only where the checked rules are
//! structurally equal to the frozen copy beside it, so a file's name never matters.

mod castle;
mod marble;

use std::iter::zip;
use std::sync::OnceLock;

use smallvec::SmallVec;

use gridwright_core::Board;
use gridwright_core::game::Game;
use gridwright_core::text::Source;
use gridwright_search::{Answer, Plan, Watch};

#[derive(Clone, Copy, Debug)]
pub enum Native {
    Castle,
    Marble,
}

/// An answer, or why the solver will not take the board.
type Attempt = Result<Answer, &'static str>;

/// A board as a native solver reads it. Bit `k` of a cell is set where kind `k` stands.
struct Grid<'a> {
    rows: usize,
    cols: usize,
    cells: &'a [u8],
}

impl Native {
    /// The solver that implements `game`, if there is one.
    pub fn of(game: &Game) -> Option<Self> {
        // The number of kinds tells the games apart, so at most one frozen copy has to be checked.
        let (native, text) = match game.kinds.len() {
            3 if game.is_simulation() => (Self::Castle, include_str!("castle.ron")),
            4 if !game.is_simulation() && game.goal.lose.is_some() => {
                (Self::Marble, include_str!("marble.ron"))
            }
            _ => return None,
        };
        static FROZEN: [OnceLock<Option<Game>>; 2] = [const { OnceLock::new() }; 2];
        let frozen = FROZEN[native as usize].get_or_init(|| {
            gridwright_core::check::check(Source { name: String::new(), text: text.into() })
                .ok()
                .map(|(game, _)| game)
        });
        behaves_alike(frozen.as_ref()?, game).then_some(native)
    }

    /// Solves a board from its sheet.
    pub fn solve(self, board: &Board, plan: &Plan, watch: &Watch) -> Attempt {
        let stage = &board.stage;
        let mut kinds = [0u8; 256];
        for (kinds, entry) in kinds.iter_mut().zip(&stage.game.format.legend) {
            *kinds = entry.things.iter().fold(0, |bits, thing| bits | 1 << thing.kind);
        }
        let mut cells = SmallVec::<[u8; 256]>::from_slice(&board.sheet.entries);
        cells.iter_mut().for_each(|cell| *cell = kinds[usize::from(*cell)]);
        let grid = Grid { rows: stage.geometry.rows, cols: stage.geometry.cols, cells: &cells };
        match self {
            Self::Castle => {
                castle::solve(&grid, stage.params[0][0], stage.params[1][0], plan, watch)
            }
            Self::Marble => marble::solve(&grid, plan.max_moves, watch),
        }
    }
}

/// Whether two games differ only in names, looks, param defaults, board format and move bound.
fn behaves_alike(a: &Game, b: &Game) -> bool {
    let kinds = |game: &Game| {
        game.kinds.iter().map(|it| (it.layer, it.rigid, it.fields.len())).collect::<Vec<_>>()
    };
    let counters = a.counters.len() == b.counters.len()
        && zip(&a.counters, &b.counters)
            .all(|(a, b)| (&a.min, &a.max, &a.start) == (&b.min, &b.max, &b.start));
    let actions = a.actions.len() == b.actions.len()
        && zip(&a.actions, &b.actions)
            .all(|(a, b)| (&a.choices, &a.steps) == (&b.choices, &b.steps));
    actions
        && counters
        && (kinds(a), a.edges, a.tiling) == (kinds(b), b.edges, b.tiling)
        && a.format.walls == b.format.walls
        && (&a.derive, &a.setup, &a.turn) == (&b.derive, &b.setup, &b.turn)
        && (&a.goal.win, &a.goal.lose, &a.goal.score) == (&b.goal.win, &b.goal.lose, &b.goal.score)
        && a.goal.estimate == b.goal.estimate
}
