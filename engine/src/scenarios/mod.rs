//! Scenarios: boards for some rules, with the results that they should give.

mod bless;
mod expect;
pub(crate) mod ron_text;
mod testing;
pub(crate) mod tree;

use std::collections::hash_map::{Entry, HashMap};
use std::path::{Path, PathBuf};

use gridwright_core::Origin;
use gridwright_core::check::{check_format, param_value};
use gridwright_core::game::{Numbers, Status};
use gridwright_core::syntax::{Entries, Literal, Text};
use gridwright_core::text::Source;
use gridwright_core::wording::{joined, plural};
pub use testing::{Difference, Finding, Verdict};
use tree::{Expect, Tree};

use crate::error::{Diagnostic, Error, ErrorKind, Result};
use crate::loading::board::Board;
use crate::loading::rules::{Rules, read_source};
use crate::loading::shipped;

/// The boards of each file under each choice of params, as many levels may pick from one file.
type Files = HashMap<(String, Vec<Numbers>), Vec<Result<Board>>>;

/// Levels for some rules, each with the results that it should give.
///
/// ```
/// use gridwright::{Options, Rules, Scenario, Verdict};
///
/// let text = r#"Scenario(format: 1, rules: "sokoban", levels: [
///     (board: "@$ .", expect: [Solve(moves: 3)]),
/// ])"#;
/// let scenario = Scenario::parse("push.ron", text, Rules::shipped("sokoban")?)?;
/// let mut findings = Vec::new();
/// scenario.test(&Options::new(), |finding| findings.push(finding))?;
/// assert_eq!(findings[0].verdict(), Verdict::Failed);
/// assert!(findings[0].to_string().ends_with("moves: expected 3, but got 2"));
///
/// let blessed = scenario.bless(&Options::new(), |_| {})?;
/// assert_eq!(blessed, Some(text.replace("moves: 3", "moves: 2")));
/// # Ok::<(), gridwright::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scenario {
    source: Source,
    path: Option<PathBuf>,
    rules: Rules,
}

fn bad(mistake: Diagnostic) -> Error {
    Error::new(ErrorKind::Rules, mistake)
}

impl Scenario {
    /// The scenario of a game that comes with gridwright.
    pub fn shipped(name: &str) -> Result<Self> {
        Self::load(shipped::find(name)?.scenario()?, None, None)
    }

    /// Reads a scenario, and the rules that it names.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::load(read_source(path.as_ref())?, Some(path.as_ref()), None)
    }

    /// Reads the text of a scenario, with `rules` for those that it names. Messages call it `file`.
    pub fn parse(file: &str, text: &str, rules: Rules) -> Result<Self> {
        Self::load(Source::read(file, text.as_bytes())?, None, Some(rules))
    }

    /// Like [`open`](Self::open), for the `text` that was read from `path`. Any `rules` replace those
    /// that it names, which then need not exist.
    pub fn parse_at(path: &Path, text: &str, rules: Option<Rules>) -> Result<Self> {
        Self::load(Source::read(&path.display().to_string(), text.as_bytes())?, Some(path), rules)
    }

    /// Whether RON `text` is a scenario, even one with mistakes, rather than a rule file.
    pub fn is_scenario(text: &str) -> bool {
        let source = Source { name: String::new(), text: text.into() };
        source.head().starts_with("Scenario")
            || source.head().starts_with('(') && text.contains("levels:")
    }

    fn load(source: Source, path: Option<&Path>, rules: Option<Rules>) -> Result<Self> {
        let tree: Tree = source.parse()?;
        check_format(&source, tree.format).map_err(bad)?;
        let name = tree.rules.text(&source).map_err(bad)?;
        let here = |why: Error| why.or_place_of(&source.diagnose(name.span, ""));
        let rules =
            rules.map_or_else(|| Rules::named(&name.value, folder(path)).map_err(here), Ok)?;
        Ok(Self { source, path: path.map(Path::to_path_buf), rules })
    }

    /// The same levels, under other rules.
    #[must_use]
    pub fn with_rules(self, rules: Rules) -> Self {
        Self { rules, ..self }
    }

    /// Its rules, without the params that it sets.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// What messages call it, and its text.
    pub fn source(&self) -> (&str, &str) {
        (&self.source.name, &self.source.text)
    }

    /// Its file, if it comes from one.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The board of each level, or why it cannot be read. This opens the files that it names.
    pub fn boards(&self) -> Result<Vec<Result<Board>>> {
        Ok(self.levels()?.concat())
    }

    /// Like [`boards`](Self::boards), but each is also started. One that faults there is an error,
    /// and one that is over before its first move has a warning.
    pub fn check(&self) -> Result<Vec<Result<Board>>> {
        let tree: Tree = self.source.parse()?;
        let boards = tree.levels.iter().zip(self.levels()?).flat_map(|(level, boards)| {
            let may_be_won = level.expect.iter().flatten().any(Expect::allows_a_won_start);
            boards.into_iter().map(move |board| (board, may_be_won))
        });
        let check = |((board, may_be_won), level)| check_start(board?, level, may_be_won);
        Ok(boards.zip(1..).map(check).collect())
    }

    /// The boards of each entry of `levels`.
    fn levels(&self) -> Result<Vec<Vec<Result<Board>>>> {
        let tree: Tree = self.source.parse()?;
        let rules = self.with_params(self.rules.clone(), &tree.params)?;
        let mut files = Files::new();
        let levels = tree.levels.iter().zip(1..).map(|(level, number)| {
            let name = level.name.map(|name| self.text(name)).transpose()?;
            let rules = self.with_params(rules.clone(), &level.params)?;
            let mut boards = self.read_level(rules, level, number, &mut files)?;
            for Board { inner, .. } in boards.iter_mut().flatten() {
                inner.title = name.as_ref().map(|it| it.value.clone()).or(inner.title.take());
                (inner.is_fixture, inner.is_large) = (level.fixture, level.large);
            }
            Ok(boards)
        });
        levels.collect()
    }

    /// Where the files that it names are.
    pub fn folder(&self) -> &Path {
        folder(self.path.as_deref())
    }

    fn text(&self, literal: Literal) -> Result<Text> {
        literal.text(&self.source).map_err(bad)
    }

    fn mistake(&self, literal: Literal, message: impl Into<String>) -> Error {
        bad(self.source.diagnose(self.source.span_of(literal.0), message))
    }

    fn with_params(&self, mut rules: Rules, params: &Entries<Literal>) -> Result<Rules> {
        for (index, &(key, value)) in params.0.iter().enumerate() {
            let name = self.text(key)?;
            let (value, _) = param_value(&self.source, value).map_err(bad)?;
            if params.0[..index].iter().any(|(earlier, _)| earlier.0 == key.0) {
                return Err(self.mistake(key, format!("`{}` is given twice", name.value)));
            }
            let here = |why: Diagnostic| bad(why.or_place_of(&self.source.diagnose(name.span, "")));
            rules.inner.assign(&name.value, &value, false).map_err(here)?;
        }
        Ok(rules)
    }

    fn read_level<E>(
        &self,
        rules: Rules,
        level: &tree::Level<E>,
        number: usize,
        files: &mut Files,
    ) -> Result<Vec<Result<Board>>> {
        let file = match (level.board, level.file) {
            (Some(board), None) if level.level.is_none() => {
                let text = self.text(board)?;
                let (rows, indent) = dedent(&text.value);
                let lines_before = self.source.line(text.span) - 1;
                let origin =
                    Origin { file: self.source.name.as_str().into(), lines_before, indent };
                return Ok(vec![rules.boards_at(origin, rows.as_bytes()).only()]);
            }
            (None, Some(file)) => file,
            (board, _) => {
                let message = format!(
                    "level {number} needs either a `board`, or a `file` and perhaps its `level`"
                );
                let tree: Tree = self.source.parse()?;
                return Err(self.mistake(board.or(level.name).unwrap_or(tree.rules), message));
            }
        };
        let name = self.text(file)?;
        let params = rules.inner.params.clone();
        let boards = match files.entry((name.value.clone(), params)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let here = |why: Error| why.or_place_of(&self.source.diagnose(name.span, ""));
                let boards = rules.open_boards(self.folder().join(&name.value)).map_err(here)?;
                new.insert(boards.map(|board| board.map_err(here)).collect())
            }
        };
        let has = format!("{} has {}", name.value, plural(boards.len(), "board"));
        match level.level {
            Some(level @ 1..) if level <= boards.len() => Ok(vec![boards[level - 1].clone()]),
            Some(wanted) => Err(self.mistake(file, format!("there is no level {wanted}: {has}"))),
            None if boards.len() > 1 && level.expect.is_some() => Err(self
                .mistake(file, format!("{has}, but `expect` is for one"))
                .help("choose it with `level: 1`")),
            None => Ok(boards.clone()),
        }
    }
}

fn check_start(mut board: Board, level: usize, may_be_won: bool) -> Result<Board> {
    let game = board.game();
    // With a setup to choose, there is no one start.
    if game.has_setup_to_choose() {
        return Ok(board);
    }
    let (ending, key, flag) = match board.start()?.status() {
        Status::Won if !may_be_won => ("won", "win", &game.goal.win),
        Status::Lost => ("lost", "lose", &game.goal.lose),
        _ => return Ok(board),
    };
    let line = flag.as_ref().map_or(1, |flag| game.source.line(flag.span));
    let warning = board
        .inner
        .diagnose(format!("level {level} is {ending} before the first move"))
        .help(format!("`{key}`, at {}:{line}, already holds on this board", game.source.name));
    board.inner.warnings.push(warning.warning());
    Ok(board)
}

fn folder(scenario: Option<&Path>) -> &Path {
    scenario.and_then(Path::parent).unwrap_or(Path::new(""))
}

/// `text` without the indentation that its lines share, and how long that is.
fn dedent(text: &str) -> (String, usize) {
    let filled = text.lines().filter(|line| !line.trim().is_empty());
    let indents = filled.map(|line| line.len() - line.trim_ascii_start().len());
    let indent = indents.min().unwrap_or(0);
    (joined(text.lines().map(|line| line.get(indent..).unwrap_or("")), "\n"), indent)
}
