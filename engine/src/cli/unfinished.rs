//! Files that are being written, which no signal that can be caught leaves behind.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// While this is held, no signal ends the program.
pub(super) fn hold() -> MutexGuard<'static, Vec<PathBuf>> {
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A hidden file in `folder`, which is removed unless it is given another name.
pub(super) fn create(folder: &Path) -> io::Result<NamedTempFile> {
    #[cfg(unix)]
    {
        static HANDLER: std::sync::Once = std::sync::Once::new();
        // Without the handler, the file is still written.
        HANDLER.call_once(|| drop(handle_signals()));
    }
    let mut paths = hold();
    // A plain create, so that the file gets the usual permissions and not a temporary file's.
    let file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    paths.push(file.path().into());
    Ok(file)
}

/// Removes the files, and then has `end` end the program.
pub(super) fn abandon(end: impl FnOnce()) {
    let paths = hold();
    paths.iter().for_each(|path| drop(std::fs::remove_file(path)));
    end();
}

#[cfg(unix)]
fn handle_signals() -> io::Result<()> {
    use std::io::IsTerminal;

    use signal_hook::consts::{SIGHUP, SIGQUIT, SIGTERM, SIGXFSZ};
    // Under `nohup` there is no terminal, and a hangup must stay ignored.
    let hangup = io::stderr().is_terminal().then_some(SIGHUP);
    let mut signals =
        signal_hook::iterator::Signals::new([SIGTERM, SIGQUIT, SIGXFSZ].into_iter().chain(hangup))?;
    std::thread::Builder::new().spawn(move || {
        // Once it is caught, a limit on the size of files is a plain error of the write.
        for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
            abandon(|| drop(signal_hook::low_level::emulate_default_handler(signal)));
        }
    })?;
    Ok(())
}
