//! Searches from the present position, beside the game.

use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::{Board, Limit, Monitor, Options, Outcome, Position, Result};

const MOST_TIME: Duration = Duration::from_secs(20);
const MOST_MEMORY: usize = 512 << 20;

#[derive(Clone, Debug)]
pub(super) enum Advice {
    /// The rules have no goal, or the game is over.
    None,
    Searching,
    /// The best way on, proven. `setup` is empty once the game has begun.
    Best {
        setup: Vec<String>,
        next: Option<String>,
        length: usize,
        score: Option<i64>,
    },
    /// Proven: there is no win, or none in the moves that are left.
    Hopeless {
        within_bound: bool,
    },
    Unknown(Limit),
    Failed(String),
}

pub(super) struct Adviser {
    pub advice: Advice,
    monitor: Monitor,
    answer: Option<Receiver<Advice>>,
}

impl Adviser {
    pub fn idle() -> Self {
        Self { advice: Advice::None, monitor: Monitor::default(), answer: None }
    }

    /// Starts a search from `position`, or over every setup if there is none yet.
    pub fn start(board: Board, position: Option<Position>, options: Options) -> Self {
        let monitor = Monitor::default();
        let (send, answer) = channel();
        let options = options.monitor(monitor.clone());
        std::thread::spawn(move || {
            let advice = advise(board, position, options);
            // Nobody listens once the player has moved on.
            let _ = send.send(advice.unwrap_or_else(|why| Advice::Failed(why.to_string())));
        });
        Self { advice: Advice::Searching, monitor, answer: Some(answer) }
    }

    /// One thread, so that the keys keep a core.
    pub fn limits() -> Options {
        Options::new().threads(1).timeout(MOST_TIME).max_memory(MOST_MEMORY)
    }

    /// Takes the search's answer, if it has come.
    pub fn listen(&mut self) {
        if let Some(advice) = self.answer.as_ref().and_then(|answer| answer.try_recv().ok()) {
            self.advice = advice;
        }
    }
}

impl Drop for Adviser {
    fn drop(&mut self) {
        self.monitor.cancel();
    }
}

fn advise(mut board: Board, position: Option<Position>, mut options: Options) -> Result<Advice> {
    if let Some(position) = &position {
        let left = board.stage.game.goal.moves.map(|most| most.saturating_sub(position.played));
        (board, options) = (board.resume(position)?, options.max_moves(left));
    }
    let solution = board.solve(&options)?;
    Ok(match (solution.limit(), solution.length()) {
        (Some(limit), _) => Advice::Unknown(limit),
        (None, Some(length)) => Advice::Best {
            setup: solution.setup().to_vec(),
            next: solution.moves().first().cloned(),
            length,
            score: solution.score(),
        },
        (None, None) => {
            Advice::Hopeless { within_bound: solution.outcome() == Outcome::NoneWithinMoves }
        }
    })
}
