//! The clock. WebAssembly in a browser has none, so there the host lends one.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

/// The time since some fixed moment. By default it is the real time.
#[derive(Clone, Default)]
pub struct Clock(Option<Arc<dyn Fn() -> Duration + Send + Sync>>);

impl Clock {
    pub fn new(now: impl Fn() -> Duration + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(now)))
    }

    pub fn now(&self) -> Duration {
        static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
        self.0.as_ref().map_or_else(|| ORIGIN.elapsed(), |now| now())
    }
}

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
pub use std::time::Instant;

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub use lent::{Instant, lend};

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
mod lent {
    use std::sync::OnceLock;
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
    use std::time::Duration;

    static HOST: OnceLock<fn() -> Duration> = OnceLock::new();

    /// Until this is called, a microsecond passes with each look at the clock.
    pub fn lend(now: fn() -> Duration) {
        let _ = HOST.set(now);
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
    pub struct Instant(Duration);

    impl Instant {
        /// A browser's clock is coarse, but no two moments may be the same: paces are ratios of times.
        pub fn now() -> Self {
            static LOOKS: AtomicU64 = AtomicU64::new(0);
            let looks = LOOKS.fetch_add(1, Relaxed);
            let lent = HOST.get().map(|now| now() + Duration::from_nanos(looks));
            Self(lent.unwrap_or(Duration::from_micros(looks)))
        }

        pub fn elapsed(&self) -> Duration {
            Self::now().duration_since(*self)
        }

        pub fn duration_since(&self, earlier: Self) -> Duration {
            self.0.saturating_sub(earlier.0)
        }

        pub fn checked_add(&self, time: Duration) -> Option<Self> {
            self.0.checked_add(time).map(Self)
        }
    }
}
