//! A checked rule file, with values for its params.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use super::{Board, Boards, shipped};
use crate::error::{Diagnostic, Error, ErrorKind, Result};
use crate::game::{Game, Numbers, Stage};
use crate::native::Native;
use crate::syntax::Source;
use crate::syntax::board::Origin;

/// A game: a rule file that has been checked. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Rules {
    pub(crate) game: Arc<Game>,
    pub(crate) native: Option<Native>,
    /// Each param's value, and whether it stands even against a board's header.
    pub(crate) params: Vec<(Numbers, bool)>,
    warnings: Arc<[Diagnostic]>,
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
        Self::from_source(Source::open(path.as_ref())?)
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

    pub(crate) fn from_source(source: Source) -> Result<Self> {
        let (game, warnings) = crate::check::check(source)?;
        let params = game.params.iter().map(|param| (param.default.clone(), false)).collect();
        Ok(Self {
            native: Native::of(&game),
            game: Arc::new(game),
            params,
            warnings: warnings.into(),
        })
    }

    /// The rules of `stage`, with its params.
    pub(crate) fn of(stage: &Stage) -> Self {
        let params = stage.params.iter().map(|value| (value.clone(), false)).collect();
        Self { game: stage.game.clone(), native: None, params, warnings: Arc::default() }
    }

    /// The game's name.
    pub fn name(&self) -> &str {
        &self.game.name
    }

    /// The game's description.
    pub fn about(&self) -> &str {
        &self.game.about
    }

    /// What is legal in the rule file, but likely wrong.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Sets a param for the boards read from now on, whatever their headers say. `value` is one
    /// number, or the entries of a table.
    pub fn set_param(&mut self, name: &str, value: &[i64]) -> Result<()> {
        self.assign(name, value, true, Diagnostic::new).map_err(|why| why.fail(ErrorKind::Request))
    }

    /// Sets a param. `mistake` gives a message its place.
    pub(crate) fn assign(
        &mut self,
        name: &str,
        value: &[i64],
        firmly: bool,
        mistake: impl Fn(String) -> Diagnostic,
    ) -> Result<(), Diagnostic> {
        let params = &self.game.params;
        let Some(index) = params.iter().position(|param| param.name == name) else {
            let unknown = mistake(format!("{} has no param `{name}`", self.name()));
            return Err(unknown.suggest(name, params.iter().map(|param| &*param.name)));
        };
        if !params[index].table && value.len() != 1 {
            return Err(mistake(format!("`{name}` is one number, not a table")));
        }
        if firmly || !self.params[index].1 {
            self.params[index] = (value.into(), firmly);
        }
        Ok(())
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
        Boards::new(self.clone(), Origin { file: file.into(), ..Origin::default() }, input)
    }

    /// Reads the boards of a file.
    pub fn open_boards(&self, path: impl AsRef<Path>) -> Result<Boards<'static>> {
        let name = path.as_ref().display().to_string();
        let file = std::fs::File::open(path)
            .map_err(|why| Error::io(format!("cannot read {name}"), &why))?;
        Ok(self.boards(&name, file))
    }
}
