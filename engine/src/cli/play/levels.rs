//! The levels that can be played, read again when their files change.

use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use gridwright::text::plural;
use gridwright::{Board, Error, Result};

use crate::{Abort, Done, args::Input, source};

/// When a file was saved, and its length.
type Stamp = Option<(SystemTime, u64)>;

pub(super) struct LevelFiles {
    input: Input,
    /// Standard input, which can be read only once.
    piped: Arc<[u8]>,
    levels: Vec<Result<Board>>,
    watched: Vec<(PathBuf, Stamp)>,
    /// The index of the level to start on.
    pub first: usize,
}

fn stamp(path: &Path) -> Stamp {
    let file = std::fs::metadata(path).ok().filter(|it| it.is_file())?;
    Some((file.modified().ok()?, file.len()))
}

impl LevelFiles {
    pub fn open(mut input: Input, mut stdin: impl Read) -> Done<Self> {
        let mut piped = Vec::new();
        if input.source == "-" && input.rules.is_some() {
            stdin.read_to_end(&mut piped).map_err(|why| Error::io("cannot read <stdin>", &why))?;
        }
        let wanted = input.level.take().map(|level| level as usize - 1);
        let mut files =
            Self { input, piped: piped.into(), levels: Vec::new(), watched: Vec::new(), first: 0 };
        files.read()?;
        files.first = wanted.or((0..files.count()).find(|&it| !files.is_fixture(it))).unwrap_or(0);
        Ok(files)
    }

    fn read(&mut self) -> Done<()> {
        let opened = source::open(&self.input, None, Cursor::new(self.piped.clone()))?;
        self.levels = opened.levels.map(|level| level.board).collect();
        for path in opened.files {
            if self.watched.iter().all(|(known, _)| *known != path) {
                self.watched.extend(stamp(&path).map(|stamp| (path, Some(stamp))));
            }
        }
        Ok(())
    }

    pub fn count(&self) -> usize {
        self.levels.len()
    }

    pub fn is_fixture(&self, index: usize) -> bool {
        self.levels.get(index).is_some_and(|it| it.as_ref().is_ok_and(Board::is_fixture))
    }

    pub fn board(&self, index: usize) -> Result<Board> {
        self.levels.get(index).cloned().unwrap_or_else(|| {
            let source = &self.input.source;
            let has = plural(self.count(), "board");
            Err(Error::request(format!("there is no level {}: `{source}` has {has}", index + 1)))
        })
    }

    /// If a file was saved, reads everything again. After an error the levels are as they were.
    pub fn refresh(&mut self) -> Option<Result<()>> {
        let mut saved = false;
        for (path, known) in &mut self.watched {
            let now = stamp(path);
            // Some editors take a file away for a moment as they save it.
            saved |= now.is_some() && std::mem::replace(known, now) != now;
        }
        saved.then(|| {
            self.read().map_err(|abort| match abort {
                Abort::Error(why) | Abort::Usage(why) => why,
                Abort::Output(why) => Error::io("cannot reload", &why),
            })
        })
    }
}
