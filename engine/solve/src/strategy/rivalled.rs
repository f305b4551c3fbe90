//! A space whose search gives turns to a [`Rival`], and leaves out the states that it finds hopeless.

use gridwright_search::{
    Children, Interner, Offered, Setup, Space, Verdicts, Watch, Worked, Worker,
};

use super::rival::Rival;

pub struct Rivalled<'a> {
    pub space: &'a dyn Space,
    pub rival: &'a Rival<'a>,
    /// Not under a bound on moves, where a hopeless state at the bound makes a difference.
    pub prunes: bool,
}

impl Space for Rivalled<'_> {
    fn width(&self) -> usize {
        self.space.width()
    }

    fn key_bits(&self) -> usize {
        self.space.key_bits()
    }

    fn batch(&self) -> usize {
        self.space.batch()
    }

    fn interner(&self) -> Option<&Interner> {
        self.space.interner()
    }

    fn worker<'a>(&'a self, watch: &'a Watch) -> Box<dyn Worker + 'a> {
        let (inner, layout) = (self.space.worker(watch), self.space.layout());
        Box::new(Yielding { space: self, inner, layout, watch, until_review: 0, kept: Vec::new() })
    }
}

struct Yielding<'a> {
    space: &'a Rivalled<'a>,
    inner: Box<dyn Worker + 'a>,
    layout: Option<u64>,
    watch: &'a Watch,
    /// In words of keys.
    until_review: usize,
    kept: Vec<u32>,
}

impl Worker for Yielding<'_> {
    fn offer(&mut self, chosen: &Setup) -> Worked<Offered> {
        self.inner.offer(chosen)
    }

    fn start(&mut self, setups: &[Setup], out: &mut Children) -> Worked {
        self.inner.start(setups, out)
    }

    fn expand(&mut self, keys: &[u32], out: &mut Children) -> Worked {
        /// A look at the clock would show in the time of a single state.
        const BETWEEN_REVIEWS: usize = 256;
        let Rivalled { space, rival, prunes } = *self.space;
        self.until_review = self.until_review.saturating_sub(keys.len());
        if self.until_review == 0 {
            rival.review(self.watch, space.interner().map_or(0, Interner::bytes))?;
            self.until_review = BETWEEN_REVIEWS;
        }
        self.inner.expand(keys, out)?;
        if let Some(hopeless) = rival.hopeless.get().filter(|it| prunes && it.layout == self.layout)
        {
            let has_hope =
                |key: &[u32]| key.iter().zip(&hopeless.mask).all(|(word, mask)| word & mask == 0);
            let children = (0..).zip(out.keys.chunks_exact(space.width()));
            self.kept.clear();
            self.kept.extend(children.filter(|(_, key)| has_hope(key)).map(|(child, _)| child));
            if self.kept.len() * space.width() < out.keys.len() {
                out.keep(&self.kept, space.width());
            }
        }
        Ok(())
    }

    fn judge(&mut self, keys: &[u32], out: &mut Verdicts) -> Worked {
        self.inner.judge(keys, out)
    }
}
