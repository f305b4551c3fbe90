//! The boundary to JavaScript. A request is written to `room`, and all that comes back is told.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use gridwright::Monitor;
use serde_json::{Value, json};

const PROGRESS_EVERY: Duration = Duration::from_millis(100);

// An import or an export cannot be declared without `unsafe`. No pointer is ever read here.
#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn milliseconds() -> f64;
    safe fn tell(text: *const u8, length: usize);
}

thread_local! {
    static REQUEST: RefCell<Vec<u8>> = RefCell::default();
    static MONITOR: RefCell<Monitor> = RefCell::default();
    static TOLD: Cell<Duration> = Cell::default();
}

fn say(message: &Value) {
    let text = message.to_string();
    tell(text.as_ptr(), text.len());
}

/// A search has no other thread to watch it, so its looks at the clock tell how far it is.
fn now() -> Duration {
    let now = Duration::from_secs_f64(milliseconds() / 1000.0);
    if now >= TOLD.get() + PROGRESS_EVERY {
        TOLD.set(now);
        MONITOR.with_borrow(|it| {
            say(&json!({"progress": {"states": it.states(), "depth": it.depth()}}));
        });
    }
    now
}

#[unsafe(no_mangle)]
extern "C" fn room(length: usize) -> *mut u8 {
    REQUEST.set(vec![0; length]);
    REQUEST.with_borrow_mut(|request| request.as_mut_ptr())
}

#[unsafe(no_mangle)]
extern "C" fn serve() {
    gridwright::set_clock(now);
    std::panic::set_hook(Box::new(|panic| say(&json!({"panic": panic.to_string()}))));
    let monitor = Monitor::default();
    MONITOR.set(monitor.clone());
    TOLD.set(Duration::from_secs_f64(milliseconds() / 1000.0));
    say(&crate::answer(&REQUEST.take(), &monitor));
}
