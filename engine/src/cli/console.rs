//! Standard output and error, Ctrl-C, and the progress line.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{LazyLock, Once};
use std::time::{Duration, Instant};

use anstream::{AutoStream, ColorChoice};
use anstyle::Style;
use gridwright::text::printable;
use gridwright::{Diagnostic, Error, Monitor, Options};
use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressStyle};

use super::advice::advised;
use super::outlet::{HAS_FAILED, Outlet};
use super::{Exit, unfinished};

/// Set while Ctrl-C should stop a search, and not the program.
static SEARCHING: AtomicBool = AtomicBool::new(false);
static MONITOR: LazyLock<Monitor> = LazyLock::new(Monitor::default);

pub(super) struct Console {
    out: BufWriter<Outlet>,
    pub color: bool,
}

impl Console {
    pub fn new() -> Self {
        // To anstream, any value of this variable forces colour, even 0.
        let is_zero = |name| std::env::var_os(name).is_some_and(|value| value == "0");
        let on_terminal = io::stdout().is_terminal() && io::stderr().is_terminal();
        if is_zero("CLICOLOR_FORCE") && (!on_terminal || is_zero("CLICOLOR")) {
            ColorChoice::Never.write_global();
        }
        let color = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        let out: Box<dyn Write> =
            if color { Box::new(AutoStream::always(io::stdout())) } else { Box::new(io::stdout()) };
        Self { out: BufWriter::with_capacity(1 << 16, Outlet::new(out)), color }
    }

    pub fn write(&mut self, text: &str) -> io::Result<()> {
        self.out.write_all(text.as_bytes())
    }

    pub fn stream(&mut self) -> &mut dyn Write {
        &mut self.out
    }

    /// Writes a line that may hold users' text.
    pub fn line(&mut self, style: Style, text: &str) -> io::Result<()> {
        let style = if self.color { style } else { Style::new() };
        writeln!(self.out, "{style}{}{style:#}", printable(text))
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    /// From now on, the command goes on whatever becomes of its output.
    pub fn must_finish(&mut self) {
        self.out.get_mut().must_finish = true;
    }

    /// Fails if any output was lost, unless the reader only closed the pipe.
    pub fn close(&mut self) -> io::Result<()> {
        self.flush()?;
        let failure = self.out.get_mut().failure.take();
        failure.filter(|why| why.kind() != io::ErrorKind::BrokenPipe).map_or(Ok(()), Err)
    }

    pub fn complain(&mut self, error: &Error) -> Exit {
        HAS_FAILED.fetch_or(error.limit().is_none(), Relaxed);
        self.remark(&advised(error).report(true));
        if error.limit().is_some() { Exit::Limited } else { Exit::Failed }
    }

    /// Writes to standard error, after whatever is waiting for standard output.
    pub fn remark(&mut self, text: &str) {
        // There is nowhere left to report a failure to report.
        let _ = self.flush();
        let _ = writeln!(anstream::stderr(), "{text}");
    }
}

/// `options`, with searches that Ctrl-C stops and the progress line shows.
pub(super) fn monitored(options: Options) -> Options {
    handle_ctrl_c();
    options.monitor(MONITOR.clone())
}

pub(super) fn handle_ctrl_c() {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        // Without the handler, Ctrl-C ends the program as usual.
        let _ = ctrlc::set_handler(|| match SEARCHING.load(Relaxed) && !interrupted() {
            true => MONITOR.cancel(),
            false => unfinished::abandon(|| std::process::exit(130)),
        });
    });
}

pub(super) fn warn(warning: &Diagnostic) {
    let _ = writeln!(anstream::stderr(), "{}\n", warning.report(true));
}

pub(super) fn note(text: &str) {
    let _ = writeln!(io::stderr(), "note: {}", printable(text));
}

pub(super) fn interrupted() -> bool {
    MONITOR.is_cancelled()
}

/// Does `work`, and after a second shows its progress on a terminal.
pub(super) fn searching<T>(work: impl FnOnce() -> T) -> T {
    working(progress, work)
}

/// The same, with a line of its own about its `progress` after some time.
pub(super) fn working<T>(
    progress: impl Fn(Duration) -> String + Send,
    work: impl FnOnce() -> T,
) -> T {
    static ON_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stderr().is_terminal());
    SEARCHING.store(true, Relaxed);
    let result = std::thread::scope(|scope| {
        let (_running, ended) = channel::<()>();
        if *ON_TERMINAL {
            scope.spawn(move || {
                let began = Instant::now();
                let Ok(style) = ProgressStyle::with_template("{msg}") else { return };
                let mut bar = None;
                let pause = |shown: bool| Duration::from_millis(if shown { 100 } else { 1000 });
                while ended.recv_timeout(pause(bar.is_some())) == Err(RecvTimeoutError::Timeout) {
                    let shown = bar.get_or_insert_with(|| {
                        ProgressBar::new_spinner().with_style(style.clone())
                    });
                    shown.set_message(progress(began.elapsed()));
                }
                bar.inspect(ProgressBar::finish_and_clear);
            });
        }
        work()
    });
    SEARCHING.store(false, Relaxed);
    result
}

fn progress(elapsed: Duration) -> String {
    let states = MONITOR.states();
    let memory = HumanBytes(MONITOR.memory() as u64);
    let rate = HumanCount((states as f64 / elapsed.as_secs_f64()) as u64);
    let mut reach = format!("depth {}", MONITOR.depth());
    if MONITOR.bound() > 0 {
        reach = format!("no solution under {}, {reach}", HumanCount(MONITOR.bound()));
    }
    if let Some(best) = MONITOR.best() {
        reach = format!("found {best}, {reach}");
    }
    format!("{reach}, {} states, {rate} a second, {memory}", HumanCount(states))
}
