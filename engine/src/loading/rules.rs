//! A checked rule file, with values for its params.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use gridwright_core::Origin;
use gridwright_core::game::{Game, Stage};
use gridwright_core::text::Source;
use gridwright_solve::Cache;

use crate::error::{Diagnostic, Error, Result};
use crate::loading::board::{Board, Boards};
use crate::loading::guard::Guard;
use crate::loading::shipped;
use crate::options::Options;

/// A game: a rule file that has been checked. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Rules {
    pub(crate) inner: gridwright_core::Rules,
    pub(crate) cache: Arc<Cache>,
    guard: Option<Arc<Guard>>,
}

impl Rules {
    /// One of the games that come with gridwright.
    pub fn shipped(name: &str) -> Result<Self> {
        Self::from_source(shipped::find(name)?.rules()?)
    }

    /// The names that [`Rules::shipped`] knows.
    pub fn shipped_names() -> impl Iterator<Item = &'static str> {
        shipped::ALL.iter().map(|game| game.name)
    }

    /// Reads and checks a rule file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_source(read_source(path.as_ref())?)
    }

    /// Checks the text of a rule file. Messages call it `file`.
    ///
    /// ```
    /// use gridwright::{ErrorKind, Rules};
    ///
    /// let text = r#"Rules(
    ///     format: 1, name: "rain", entities: {"drop": ()},
    ///     board: (legend: {".": "", "o": "drop"}, edge: Drop),
    ///     turn: [Move(who: "drop", dir: "down")],
    /// )"#;
    /// assert_eq!(Rules::parse("rain.ron", text)?.name(), "rain");
    ///
    /// let error = Rules::parse("rain.ron", &text.replace("down", "dwon")).unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::Rules);
    /// assert_eq!(error.diagnostics()[0].location(), Some(("rain.ron", 4, 36)));
    /// # Ok::<(), gridwright::Error>(())
    /// ```
    pub fn parse(file: &str, text: &str) -> Result<Self> {
        Self::from_source(Source::read(file, text.as_bytes())?)
    }

    /// A shipped game, or else a rule file at a path from `folder`, as a scenario names its rules.
    pub fn named(name: &str, folder: &Path) -> Result<Self> {
        let path = folder.join(name);
        if is_ron(name) || path.is_file() && shipped::find(name).is_err() {
            return Self::open(path);
        }
        Self::from_source(shipped::find_near(name, folder)?.rules()?)
    }

    fn from_source(source: Source) -> Result<Self> {
        let inner = gridwright_core::Rules::check(source)?;
        Ok(Self { cache: Cache::new(&inner.game).into(), inner, guard: None })
    }

    /// The rules of `stage`, with its params, for reading boards back.
    pub(crate) fn of(stage: &Stage) -> Self {
        Self { inner: gridwright_core::Rules::of(stage), cache: Arc::default(), guard: None }
    }

    pub(crate) fn game(&self) -> &Game {
        &self.inner.game
    }

    /// The game's name.
    pub fn name(&self) -> &str {
        &self.game().name
    }

    /// The game's description.
    pub fn about(&self) -> &str {
        &self.game().about
    }

    /// What messages call the rule file, and its text.
    pub fn source(&self) -> (&str, &str) {
        (&self.game().source.name, &self.game().source.text)
    }

    /// What is legal in the rule file, but likely wrong.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.inner.warnings
    }

    /// Sets a param for the boards read from now on, whatever their headers say. `value` is one
    /// number, or the entries of a table.
    pub fn set_param(&mut self, name: &str, value: &[i64]) -> Result<()> {
        Ok(self.inner.assign(name, value, true)?)
    }

    /// Each param's name, its value, and whether it is a table.
    pub fn params(&self) -> Vec<(&str, &[i64], bool)> {
        let params = self.game().params.iter().zip(&self.inner.params);
        params.map(|(param, value)| (&*param.name, &value[..], param.table)).collect()
    }

    /// Holds the checking of each board that is read from now on to the time and the memory of `options`.
    pub fn limit_reading(&mut self, options: &Options) {
        self.guard = Guard::of(options).map(Arc::new);
        self.inner.guard = self.guard.clone().map(|guard| guard as _);
    }

    /// Reads a text that holds one board.
    pub fn board(&self, text: &str) -> Result<Board> {
        self.boards("board", text.as_bytes()).only()
    }

    /// Reads boards one after another, without holding the whole input. Messages call it `file`.
    ///
    /// ```
    /// let rules = gridwright::Rules::shipped("lights-out")?;
    /// let text = "Typo\n0l0\n\nCorner\n110\n100\n";
    /// let mut boards = rules.boards("levels.txt", text.as_bytes());
    /// assert!(boards.next().unwrap().unwrap_err().to_string().starts_with("levels.txt:2:2: "));
    /// let board = boards.next().unwrap()?;
    /// assert_eq!((board.title(), board.size()), (Some("Corner"), (2, 3)));
    /// # Ok::<(), gridwright::Error>(())
    /// ```
    pub fn boards<'a>(&self, file: &str, input: impl Read + Send + 'a) -> Boards<'a> {
        self.boards_at(Origin { file: file.into(), ..Origin::default() }, input)
    }

    pub(crate) fn boards_at<'a>(&self, origin: Origin, input: impl Read + Send + 'a) -> Boards<'a> {
        let inner = gridwright_files::Boards::new(self.inner.clone(), origin, input);
        Boards { inner, cache: self.cache.clone(), guard: self.guard.clone() }
    }

    /// Reads the boards of a file.
    pub fn open_boards(&self, path: impl AsRef<Path>) -> Result<Boards<'static>> {
        let path = path.as_ref();
        Ok(self.boards(&path.display().to_string(), open(path)?))
    }
}

fn open(path: &Path) -> Result<File> {
    File::open(path).map_err(|why| Error::io(format!("cannot read {}", path.display()), &why))
}

pub(crate) fn read_source(path: &Path) -> Result<Source> {
    Ok(Source::read(&path.display().to_string(), open(path)?)?)
}

fn is_ron(name: &str) -> bool {
    Path::new(name).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"))
}
