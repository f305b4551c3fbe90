//! Writes files so that a failure loses nothing, and leaves nothing behind.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use gridwright::text::decode;
use gridwright::{Error, Limit, Result};
use same_file::Handle;
use tempfile::NamedTempFile;

use super::{console, unfinished};

/// The text of a rule file or a scenario.
pub(super) fn read(path: &Path) -> Result<String> {
    decode(&path.display().to_string(), File::open(path).map_err(|why| cannot_read(path, &why))?)
}

fn cannot_read(path: &Path, why: &io::Error) -> Error {
    Error::io(format!("cannot read {}", path.display()), why)
}

/// Fails if `path` has no folder, which is better known before a long search than after it.
pub(super) fn check_folder(path: &Path) -> Result<()> {
    folder_of(path).metadata().map(drop).map_err(|why| cannot_write(path, &why))
}

/// Fails if `output` is one of `inputs` under any name. Of those, `-` is standard input.
pub(super) fn check_apart(output: &Path, inputs: &[PathBuf]) -> Result<()> {
    // To open a named pipe would be to wait for its other end.
    let open = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let Some(written) = open(output) else { return Ok(()) };
    let read =
        |path: &PathBuf| if path == Path::new("-") { Handle::stdin().ok() } else { open(path) };
    if inputs.iter().filter_map(read).all(|input| input != written) {
        return Ok(());
    }
    Err(Error::request(format!("`{}` is both read and written", output.display()))
        .help("choose another name for the output"))
}

/// How to get to `file` from `folder`.
pub(super) fn path_between(folder: &Path, file: &Path) -> Result<PathBuf> {
    let real = |path: &Path| {
        let found = Path::new(".").join(path).canonicalize();
        found.map_err(|why| Error::io(format!("cannot find {}", path.display()), &why))
    };
    let file = real(file)?;
    Ok(pathdiff::diff_paths(&file, real(folder)?).unwrap_or(file))
}

fn cannot_write(path: &Path, why: &io::Error) -> Error {
    Error::io(format!("cannot write {}", path.display()), why)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

type Contents<'a> = &'a dyn Fn(&mut dyn Write) -> io::Result<()>;

/// Writes a file beside `path`, which can then take its name in one step.
fn prepare(path: &Path, write: Contents) -> io::Result<NamedTempFile> {
    console::handle_ctrl_c();
    let mut file = unfinished::create(folder_of(path))?;
    let mut buffered = BufWriter::new(file.as_file_mut());
    write(&mut buffered)?;
    buffered.into_inner()?.sync_all()?;
    Ok(file)
}

/// The number of the open file that `path` stands for, as `/dev/stdout` and `/dev/fd/3` do.
fn descriptor(path: &Path) -> Option<u32> {
    /// As many as Linux follows.
    const MOST_LINKS: usize = 40;
    let descriptors = Path::new("/dev/fd").canonicalize().ok()?;
    let follow = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
    let mut links = std::iter::successors(Some(path.into()), follow).take(MOST_LINKS);
    let link = links.find(|it| folder_of(it).canonicalize().is_ok_and(|it| it == descriptors))?;
    link.file_name()?.to_str()?.parse().ok()
}

pub(super) fn is_standard_output(path: &Path) -> bool {
    path == Path::new("-") || descriptor(path) == Some(1)
}

/// The old file stays whole until the new one is, and stays if Ctrl-C has cut the work short.
/// A file that the shell has opened is only added to.
pub(super) fn replace(path: &Path, write: Contents) -> Result<()> {
    if console::interrupted() {
        let stopped = Error::stopped("the search", Limit::Cancelled);
        return Err(stopped.help(format!("nothing was written to {}", path.display())));
    } else if descriptor(path).is_none() {
        return replace_if(path, write, || Ok(()));
    }
    let append = || {
        let mut file = BufWriter::new(File::options().append(true).open(path)?);
        write(&mut file).and_then(|()| file.flush())
    };
    append().map_err(|why| cannot_write(path, &why))
}

fn replace_if(path: &Path, write: Contents, check: impl FnOnce() -> Result<()>) -> Result<()> {
    let failed = |why| cannot_write(path, &why);
    let real = path.canonicalize().unwrap_or_else(|_| path.into());
    let old = real.metadata().ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(failed(io::Error::other("it is not a plain file")));
    }
    let file = prepare(&real, write).map_err(failed)?;
    old.map_or(Ok(()), |old| file.as_file().set_permissions(old.permissions())).map_err(failed)?;
    check()?;
    file.persist(real).map(drop).map_err(|why| failed(why.error))
}

/// Creates all of the files, or none.
pub(super) fn create_all(files: &[(&Path, String)]) -> Result<()> {
    let prepared = files.iter().map(|(path, text)| {
        prepare(path, &|out| out.write_all(text.as_bytes())).map_err(|why| cannot_write(path, &why))
    });
    let prepared = prepared.collect::<Result<Vec<_>>>()?;
    let _uninterrupted = unfinished::hold();
    for (done, (file, (path, _))) in prepared.into_iter().zip(files).enumerate() {
        let Err(why) = file.persist_noclobber(path) else { continue };
        files[..done].iter().for_each(|(path, _)| drop(std::fs::remove_file(path)));
        return Err(match why.error.kind() {
            io::ErrorKind::AlreadyExists => {
                Error::request(format!("{} already exists, so nothing was written", path.display()))
                    .help("choose another name, or move that file away")
            }
            _ => cannot_write(path, &why.error),
        });
    }
    Ok(())
}

/// Replaces the file that was read as `old` with `text`, in the same encoding. It is refused if the
/// file has changed since.
pub(super) fn rewrite(path: &Path, old: &str, text: &str) -> Result<()> {
    let read = || std::fs::read(path).map_err(|why| cannot_read(path, &why));
    let name = path.display().to_string();
    let changed = || {
        Error::request(format!(
            "{name} was changed while it was being tested, so nothing was written"
        ))
        .help("bless it again")
    };
    let bytes = read()?;
    if !decode(&name, &bytes[..]).is_ok_and(|now| now == old) {
        return Err(changed());
    }
    let (saved, encoding, _) = encoding_rs::UTF_8.decode(&bytes);
    let mark = if encoding_rs::Encoding::for_bom(&bytes).is_some() { "\u{feff}" } else { "" };
    let text = mark.to_string() + &as_saved(text, old, &saved);
    let new: Vec<u8> = match encoding.name() {
        "UTF-16LE" => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "UTF-16BE" => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into(),
    };
    let is_unchanged = || if read()? == bytes { Ok(()) } else { Err(changed()) };
    replace_if(path, &|out| out.write_all(&new), is_unchanged)
}

/// `text`, with each line that `old` has too as it was `saved`, odd spaces and all, and the others
/// with the same line ends.
fn as_saved(text: &str, old: &str, saved: &str) -> String {
    let mut spellings = HashMap::<_, VecDeque<_>>::new();
    if old.lines().count() == saved.lines().count() {
        for (line, spelt) in old.split_inclusive('\n').zip(saved.split_inclusive('\n')) {
            spellings.entry(line).or_default().push_back(spelt);
        }
    }
    let end = if saved.contains('\r') { "\r\n" } else { "\n" };
    let spell = |line| match spellings.get_mut(line).and_then(VecDeque::pop_front) {
        Some(spelt) => spelt.into(),
        None => str::replace(line, '\n', end),
    };
    text.split_inclusive('\n').map(spell).collect()
}
