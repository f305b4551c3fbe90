//! A space under a bound on moves. The best move depends on how many are left, so that is a part
//! of the state: the last word of its key.

use crate::interner::Interner;
use crate::space::{Children, Offered, Space, Verdicts, Worked, Worker};
use crate::trail::Setup;
use crate::watch::Watch;

pub(super) struct Timed<'a> {
    pub inner: &'a dyn Space,
    pub moves: u32,
}

impl Space for Timed<'_> {
    fn width(&self) -> usize {
        self.inner.width() + 1
    }

    fn batch(&self) -> usize {
        self.inner.batch()
    }

    fn interner(&self) -> Option<&Interner> {
        self.inner.interner()
    }

    fn worker<'a>(&'a self, watch: &'a Watch) -> Box<dyn Worker + 'a> {
        let (width, moves) = (self.inner.width(), self.moves);
        Box::new(TimedWorker { inner: self.inner.worker(watch), width, moves })
    }
}

struct TimedWorker<'a> {
    inner: Box<dyn Worker + 'a>,
    /// That of the inner keys.
    width: usize,
    moves: u32,
}

impl TimedWorker<'_> {
    /// Adds to each child's key the moves that are `left` after its parent's.
    fn stamp(&self, out: &mut Children, left: impl Fn(usize) -> u32) {
        let keys = std::mem::take(&mut out.keys);
        for (key, via) in keys.chunks_exact(self.width).zip(&out.vias) {
            out.keys.extend(key.iter().copied().chain([left(via.parent as usize)]));
        }
    }
}

impl Worker for TimedWorker<'_> {
    fn offer(&mut self, chosen: &Setup) -> Worked<Offered> {
        self.inner.offer(chosen)
    }

    fn start(&mut self, setups: &[Setup], out: &mut Children) -> Worked {
        out.traced = true;
        self.inner.start(setups, out)?;
        self.stamp(out, |_| self.moves);
        Ok(())
    }

    fn expand(&mut self, keys: &[u32], out: &mut Children) -> Worked {
        let all = (0..).zip(keys.chunks_exact(self.width + 1));
        let open: Vec<(u32, _)> = all.filter(|(_, key)| key[self.width] > 0).collect();
        if open.is_empty() {
            return Ok(());
        }
        let inner = Vec::from_iter(open.iter().flat_map(|(_, key)| &key[..self.width]).copied());
        out.traced = true;
        self.inner.expand(&inner, out)?;
        self.stamp(out, |parent| open[parent].1[self.width] - 1);
        for via in out.vias.iter_mut().chain(&mut out.fault) {
            via.parent = open[via.parent as usize].0;
        }
        Ok(())
    }

    fn judge(&mut self, keys: &[u32], out: &mut Verdicts) -> Worked {
        let inner = keys.chunks_exact(self.width + 1).flat_map(|key| &key[..self.width]);
        self.inner.judge(&Vec::from_iter(inner.copied()), out)
    }
}
