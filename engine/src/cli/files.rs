//! Writes files so that a failure loses nothing.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::error::{Error, Result};

/// Fails if `path` has no folder, which is better known before a long search than after it.
pub(super) fn check_folder(path: &Path) -> Result<()> {
    folder_of(path).metadata().map(drop).map_err(|why| cannot_write(path, &why))
}

fn cannot_write(path: &Path, why: &io::Error) -> Error {
    Error::io(format!("cannot write {}", path.display()), why)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Writes a temporary file and renames it to `path`, so that the old file stays whole until then.
pub(super) fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let attempt = || {
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        // A plain create, so that the file gets the usual permissions and not a temporary file's.
        let mut file = tempfile::Builder::new()
            .make_in(folder_of(&path), |path| std::fs::File::create_new(path))?;
        if let Ok(old) = path.metadata() {
            if !old.is_file() {
                return Err(io::Error::other("it is not a plain file"));
            }
            file.as_file().set_permissions(old.permissions())?;
        }
        let mut buffered = BufWriter::new(file.as_file_mut());
        write(&mut buffered)?;
        buffered.into_inner()?.sync_all()?;
        file.persist(path).map(drop).map_err(io::Error::from)
    };
    attempt().map_err(|why| cannot_write(path, &why))
}

/// Replaces a text file, with the encoding and the line ends that it has.
pub(super) fn rewrite(path: &Path, mut text: String) -> Result<()> {
    let old = std::fs::read(path)
        .map_err(|why| Error::io(format!("cannot read {}", path.display()), &why))?;
    if old.contains(&b'\r') {
        text = text.replace('\n', "\r\n");
    }
    let wide = |unit: fn(u16) -> [u8; 2]| {
        [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(unit).collect()
    };
    let bytes: Vec<u8> = match old[..] {
        [0xff, 0xfe, ..] => wide(u16::to_le_bytes),
        [0xfe, 0xff, ..] => wide(u16::to_be_bytes),
        [0xef, 0xbb, 0xbf, ..] => format!("\u{feff}{text}").into(),
        _ => text.into(),
    };
    replace(path, |file| file.write_all(&bytes))
}
