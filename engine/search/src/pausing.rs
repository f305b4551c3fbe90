//! How a solver pauses. A solver is an `async` function, which Rust turns into a value that can be
//! resumed. Nothing here waits for input, so there is no runtime: the scheduler polls it for a slice.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::slice::{Event, Slice};
use crate::watch::Watch;

/// Runs `work` to its end, with no other solver beside it.
pub fn finish<T>(work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    loop {
        if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return result;
        }
    }
}

/// Gives the rest of the slice back to the scheduler.
pub(crate) async fn give_way() {
    let mut has_paused = false;
    let poll = |_: &mut Context| match std::mem::replace(&mut has_paused, true) {
        true => Poll::Ready(()),
        false => Poll::Pending,
    };
    poll_fn(poll).await
}

impl Watch {
    /// Whether the slice is over.
    pub(crate) fn is_due(&self) -> bool {
        self.slice.as_ref().is_some_and(|slice| slice.end.has_come(&self.clock))
    }

    /// Whether [`check`](Self::check) has seen the slice end. This reads no clock.
    pub fn has_slice_ended(&self) -> bool {
        self.slice.as_ref().is_some_and(|slice| slice.has_ended.load(Relaxed))
    }

    /// Whether [`check`](Self::check) has failed only to end the slice.
    pub fn was_cut(&self) -> bool {
        self.slice.as_ref().is_some_and(|slice| slice.was_cut.load(Relaxed))
    }

    /// Whether this solver gets most of the time at present.
    pub fn is_leading(&self) -> bool {
        self.slice.as_ref().is_none_or(|slice| slice.is_leading.load(Relaxed))
    }

    /// Lets other solvers run, if the slice is over.
    pub async fn pause(&self) {
        if self.is_due() || self.was_cut() {
            give_way().await;
        }
    }

    /// Does `work` that cannot pause. If that runs far past the slice, [`check`](Self::check) cuts it
    /// off, and it is begun again in a longer one.
    pub async fn retry<T, E>(&self, mut work: impl FnMut() -> Result<T, E>) -> Result<T, E> {
        loop {
            match work() {
                Err(_) if self.was_cut() => give_way().await,
                result => return result,
            }
        }
    }

    /// Like [`retry`](Self::retry), for getting ready. It waits until its `price` in time is earned,
    /// and its time does not count against the solver's pace.
    pub async fn build<T, E>(
        &self,
        price: Duration,
        mut work: impl FnMut() -> Result<T, E>,
    ) -> Result<T, E> {
        let Some(slice) = &self.slice else { return work() };
        if !price.is_zero() {
            slice.price.set(price);
            give_way().await;
        }
        let timed = || {
            let began = self.clock.now();
            let result = work();
            let took = self.clock.now().saturating_sub(began);
            slice.building.add(took);
            slice.end.add(took);
            slice.cut.add(took);
            slice.has_ended.store(false, Relaxed);
            result
        };
        self.retry(timed).await
    }

    /// Does `work` on a thread of its own, which pauses wherever it looks at its limits. That suits
    /// recursive work. It is `None` if the system gives no thread.
    pub async fn on_thread<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Watch) -> T + Send + 'static,
    ) -> Option<T> {
        let (tell, events) = channel();
        let (resume, resumed) = channel();
        let gate = Some(Mutex::new((tell.clone(), resumed)));
        let watch = Arc::new(self.child(Some(Slice { gate, ..Slice::default() })));
        let slice = watch.slice.as_ref()?;
        slice.cut.set(Duration::MAX);
        let pass_on_slice = || {
            slice.end.set(self.slice.as_ref().map_or(Duration::MAX, |own| own.end.get()));
            watch.set_beside(self.outside());
        };
        pass_on_slice();
        let (own_watch, on_exit) = (watch.clone(), TellsEnd(tell));
        let spawned = std::thread::Builder::new().spawn(move || {
            let _on_exit = on_exit;
            work(&own_watch)
        });
        let mut thread = Thread { resume: Some(resume), handle: Some(spawned.ok()?) };
        while let Ok(Event::Paused) = events.recv() {
            self.adopt(watch.progress());
            give_way().await;
            pass_on_slice();
            thread.resume.as_ref()?.send(()).ok()?;
        }
        self.adopt(watch.progress());
        thread.join()
    }
}

/// Tells that a thread ends, even by a panic.
struct TellsEnd(Sender<Event>);

impl Drop for TellsEnd {
    fn drop(&mut self) {
        let _ = self.0.send(Event::Ended);
    }
}

/// To drop it cancels the thread's work and waits for its end.
struct Thread<T> {
    resume: Option<Sender<()>>,
    handle: Option<JoinHandle<T>>,
}

impl<T> Thread<T> {
    /// A panic of the thread goes on in the caller.
    fn join(&mut self) -> Option<T> {
        self.resume = None;
        match self.handle.take()?.join() {
            Err(panic) if !std::thread::panicking() => std::panic::resume_unwind(panic),
            joined => joined.ok(),
        }
    }
}

impl<T> Drop for Thread<T> {
    fn drop(&mut self) {
        self.join();
    }
}
