//! Searches from the present position, beside the game.

use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use gridwright::{Board, Monitor, Options, Result, Solution};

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
    monitor: Monitor,
    answer: Option<Receiver<Hint>>,
}

impl HintSearch {
    pub fn idle() -> Self {
        Self { hint: Hint::None, monitor: Monitor::default(), answer: None }
    }

    pub fn start(board: Board, options: Options) -> Self {
        let monitor = Monitor::default();
        let (send, answer) = channel();
        let options = options.monitor(monitor.clone());
        std::thread::spawn(move || {
            // Nobody listens once the player has moved on.
            let _ = send.send(Hint::Done(board.solve(&options).map(Box::new)));
        });
        Self { hint: Hint::Searching, monitor, answer: Some(answer) }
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
