//! Standard output, which may close or fill up before a command is done.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

/// Whether an error has been reported.
pub(super) static HAS_FAILED: AtomicBool = AtomicBool::new(false);

/// What a shell reports for a program that a closed pipe ended.
const CUT_SHORT: i32 = 141;
/// After its output has closed, a command may go on this long to learn its true exit code.
const GRACE: Duration = Duration::from_secs(1);

pub(super) struct Outlet {
    inner: Box<dyn Write>,
    /// After this, nothing more is written.
    pub failure: Option<io::Error>,
    /// The command writes a file or gives a verdict, so it goes on whatever becomes of its output.
    pub must_finish: bool,
}

impl Outlet {
    pub fn new(inner: Box<dyn Write>) -> Self {
        Self { inner, failure: None, must_finish: false }
    }

    fn attempt(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        if self.failure.is_some() {
            return Ok(());
        }
        let Err(why) = write(&mut self.inner) else { return Ok(()) };
        if !self.must_finish {
            if why.kind() != io::ErrorKind::BrokenPipe {
                return Err(why);
            }
            // Where threads are refused, the command runs to its end.
            let _ = std::thread::Builder::new().spawn(|| {
                std::thread::sleep(GRACE);
                std::process::exit(if HAS_FAILED.load(Relaxed) { 1 } else { CUT_SHORT });
            });
        }
        self.failure = Some(why);
        Ok(())
    }
}

impl Write for Outlet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|inner| inner.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(|inner| inner.flush())
    }
}
