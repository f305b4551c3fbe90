//! A space in which a player who has no move has lost, or has won.

use crate::interner::Interner;
use crate::space::{Children, Offered, Space, Standing, Verdicts, Worked, Worker};
use crate::trail::Setup;
use crate::watch::Watch;

pub struct Stalemate<'a> {
    pub inner: &'a dyn Space,
    pub loses: bool,
}

impl Space for Stalemate<'_> {
    fn width(&self) -> usize {
        self.inner.width()
    }

    fn batch(&self) -> usize {
        self.inner.batch()
    }

    fn interner(&self) -> Option<&Interner> {
        self.inner.interner()
    }

    fn worker<'a>(&'a self, watch: &'a Watch) -> Box<dyn Worker + 'a> {
        let (inner, children) = (self.inner.worker(watch), Children::traced());
        Box::new(StalemateWorker { space: self, inner, children })
    }
}

struct StalemateWorker<'a> {
    space: &'a Stalemate<'a>,
    inner: Box<dyn Worker + 'a>,
    children: Children,
}

impl Worker for StalemateWorker<'_> {
    fn offer(&mut self, chosen: &Setup) -> Worked<Offered> {
        self.inner.offer(chosen)
    }

    fn start(&mut self, setups: &[Setup], out: &mut Children) -> Worked {
        self.inner.start(setups, out)
    }

    fn expand(&mut self, keys: &[u32], out: &mut Children) -> Worked {
        self.inner.expand(keys, out)
    }

    fn judge(&mut self, keys: &[u32], out: &mut Verdicts) -> Worked {
        let (first, width) = (out.standings.len(), self.space.width());
        self.inner.judge(keys, out)?;
        let all = keys.chunks_exact(width).zip(&mut out.standings[first..]);
        let mut open = Vec::from_iter(all.filter(|it| it.1.goes_on(false)));
        let mut rest = &mut open[..];
        while !rest.is_empty() {
            let count = rest.len().min(self.space.batch());
            let keys = Vec::from_iter(rest[..count].iter().flat_map(|it| it.0).copied());
            self.children.clear();
            self.inner.expand(&keys, &mut self.children)?;
            // A move that faults is a move, and ends the batch.
            let Children { vias, fault, .. } = &self.children;
            let mut has_move = vec![false; fault.map_or(count, |it| it.parent as usize + 1)];
            vias.iter().chain(fault).for_each(|it| has_move[it.parent as usize] = true);
            let done;
            (done, rest) = rest.split_at_mut(has_move.len());
            for ((_, standing), _) in done.iter_mut().zip(has_move).filter(|it| !it.1) {
                let is_lost = (**standing == Standing::Playing) == self.space.loses;
                **standing = if is_lost { Standing::Lost } else { Standing::Won };
            }
        }
        Ok(())
    }
}
