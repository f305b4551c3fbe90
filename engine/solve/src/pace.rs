//! Times two engines on the first few states of a game, as no estimate foresees every slow rule.

use std::time::{Duration, Instant};

use gridwright_search::{Children, Setup, Space, Verdicts, Watch, Worker};

const SAMPLE: u32 = 8;
/// A state that takes less than this, and this for each cell, leaves too little to gain.
const BRISK: Duration = Duration::from_micros(50);
const BRISK_CELL: Duration = Duration::from_nanos(20);

/// Whether `rival` takes clearly less time than `usual` over the states nearest to the start.
/// It is not tried where `usual` is brisk, or where a limit or a fault ends the sample.
pub fn outpaces<R: Space>(
    rival: impl FnOnce() -> R,
    usual: &dyn Space,
    cells: usize,
    watch: &Watch,
) -> bool {
    let race = || {
        let mut usual = Runner::start(usual, watch)?;
        // The first state also fills an engine's caches.
        usual.step()?;
        let first = usual.step()?;
        if first < BRISK + BRISK_CELL * cells as u32 {
            return None;
        }
        let rival = rival();
        let mut rival = Runner::start(&rival, watch)?;
        rival.step()?;
        let (mut usual_time, mut rival_time) = (first, rival.step()?);
        for _ in 2..SAMPLE {
            if usual_time.max(rival_time) > 8 * usual_time.min(rival_time) {
                break;
            }
            let Some(times) = usual.step().zip(rival.step()) else { break };
            (usual_time, rival_time) = (usual_time + times.0, rival_time + times.1);
        }
        Some(3 * rival_time < 2 * usual_time)
    };
    race().unwrap_or(false)
}

/// Takes states in the order in which it meets them, so two runners take the same ones.
struct Runner<'a> {
    worker: Box<dyn Worker + 'a>,
    met: Children,
    width: usize,
    taken: usize,
}

impl<'a> Runner<'a> {
    fn start(space: &'a dyn Space, watch: &'a Watch) -> Option<Self> {
        let (mut worker, mut met) = (space.worker(watch), Children::default());
        worker.start(&[Setup::new()], &mut met).ok()?;
        Some(Self { worker, met, width: space.width(), taken: 0 })
    }

    /// The time that the next state takes.
    fn step(&mut self) -> Option<Duration> {
        let key = self.met.keys.chunks(self.width).nth(self.taken)?.to_vec();
        let began = Instant::now();
        self.taken += 1;
        self.worker.judge(&key, &mut Verdicts::default()).ok()?;
        self.worker.expand(&key, &mut self.met).ok()?;
        self.met.fault.is_none().then(|| began.elapsed())
    }
}
