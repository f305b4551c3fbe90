//! Searches from the present position, beside the game.

use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::{Board, Monitor, Options, Result, Solution};

const MOST_TIME: Duration = Duration::from_secs(20);
const MOST_MEMORY: usize = 512 << 20;

#[derive(Clone, Debug)]
pub(super) enum Advice {
    /// The rules have no goal, or the game is over.
    None,
    Searching,
    Done(Result<Solution>),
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

    pub fn start(board: Board, options: Options) -> Self {
        let monitor = Monitor::default();
        let (send, answer) = channel();
        let options = options.monitor(monitor.clone());
        std::thread::spawn(move || {
            // Nobody listens once the player has moved on.
            let _ = send.send(Advice::Done(board.solve(&options)));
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
