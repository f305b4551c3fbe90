//! Searches from the present position, beside the game.

use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use gridwright::{Monitor, Options, Outcome, Play, Result, Solution};

const MOST_TIME: Duration = Duration::from_secs(20);
const MOST_MEMORY: usize = 512 << 20;

#[derive(Clone, Debug)]
pub(super) enum Hint {
    /// The rules have no goal, or the game is over.
    None,
    Searching,
    Done(Result<Box<Solution>>),
}

pub(super) struct HintSearch {
    pub hint: Hint,
    /// How many moves had been played when the search began.
    began: usize,
    /// How many moves of its solution have been played since.
    pub followed: usize,
    monitor: Monitor,
    answer: Option<Receiver<Hint>>,
}

impl HintSearch {
    pub fn idle() -> Self {
        Self { hint: Hint::None, began: 0, followed: 0, monitor: Monitor::default(), answer: None }
    }

    pub fn start(play: &Play, options: Options) -> Self {
        let monitor = Monitor::default();
        let (send, answer) = channel();
        let (board, options) = (play.remainder(), options.monitor(monitor.clone()));
        // Nobody listens once the player has moved on.
        let work = move || drop(send.send(Hint::Done(board.quick_hint(&options).map(Box::new))));
        let hint = std::thread::Builder::new().spawn(work).map_or(Hint::None, |_| Hint::Searching);
        Self { hint, began: play.position().played(), followed: 0, monitor, answer: Some(answer) }
    }

    /// Whether `moves` has just grown by the next move of a solution that is only found. That
    /// solution then stays, as hints from ever new ones could lead in a circle.
    pub fn follow(&mut self, moves: &[String]) -> bool {
        let Hint::Done(Ok(solution)) = &self.hint else { return false };
        let since = moves.get(self.began..).unwrap_or_default();
        let is_followed = solution.outcome() == Outcome::Found
            && solution.setup().is_empty()
            && since.len() == self.followed + 1
            && solution.moves().starts_with(since);
        self.followed += usize::from(is_followed);
        is_followed
    }

    /// One thread, so that the keys keep a core.
    pub fn limits() -> Options {
        Options::new().threads(1).timeout(MOST_TIME).max_memory(MOST_MEMORY)
    }

    /// Takes the search's answer, if it has come.
    pub fn poll(&mut self) {
        if let Some(hint) = self.answer.as_ref().and_then(|answer| answer.try_recv().ok()) {
            self.hint = hint;
        }
    }
}

impl Drop for HintSearch {
    fn drop(&mut self) {
        self.monitor.cancel();
    }
}
