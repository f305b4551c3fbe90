//! A scenario's rules and boards.

use std::collections::hash_map::{Entry, HashMap};
use std::path::{Path, PathBuf};

use crate::check::{check_format, param_value};
use crate::error::{Diagnostic, Error, ErrorKind, Result, plural};
use crate::game::Numbers;
use crate::syntax::board::Origin;
use crate::syntax::scenario as tree;
use crate::syntax::{Entries, Literal, Source, Text};
use crate::{Board, Boards, Rules};

pub(super) type Tree<'a> = tree::Scenario<'a, Vec<tree::Expect<'a>>>;

/// The boards of each file under each choice of params, as many levels may pick from one file.
type Files = HashMap<(String, Vec<Numbers>), Vec<Result<Board>>>;

pub(super) struct Scenario {
    pub source: Source,
    /// Its file, unless it is shipped.
    pub path: Option<PathBuf>,
    pub rules: Rules,
}

fn bad(mistake: Diagnostic) -> Error {
    mistake.fail(ErrorKind::Rules)
}

impl Scenario {
    pub fn load(source: Source, path: Option<&Path>, rules: Option<Rules>) -> Result<Self> {
        let tree: Tree = source.parse()?;
        check_format(&source, tree.format).map_err(bad)?;
        let name = tree.rules.text(&source).map_err(bad)?;
        let own = || {
            super::source::rules(&name.value, folder(path))
                .map_err(|why| why.or_at(&source, name.span))
        };
        let rules = rules.map_or_else(own, Ok)?;
        Ok(Self { source, path: path.map(Path::to_path_buf), rules })
    }

    /// The boards of each entry of `levels`. `set` beats the scenario's own params.
    pub fn levels(&self, set: &[(String, Vec<i64>)]) -> Result<Vec<Vec<Result<Board>>>> {
        let tree: Tree = self.source.parse()?;
        let mut rules = self.with_params(self.rules.clone(), &tree.params)?;
        set.iter().try_for_each(|(name, value)| rules.set_param(name, value))?;
        let mut files = Files::new();
        let levels = tree.levels.iter().zip(1..).map(|(level, number)| {
            let name = level.name.map(|name| self.text(name)).transpose()?;
            let mut boards = self.boards(
                self.with_params(rules.clone(), &level.params)?,
                level,
                number,
                &mut files,
            )?;
            for board in boards.iter_mut().flatten() {
                board.title = name.as_ref().map(|name| name.value.clone()).or(board.title.take());
            }
            Ok(boards)
        });
        levels.collect()
    }

    /// Where the files that it names are.
    pub fn folder(&self) -> &Path {
        folder(self.path.as_deref())
    }

    pub fn text(&self, literal: Literal) -> Result<Text> {
        literal.text(&self.source).map_err(bad)
    }

    pub fn mistake(&self, literal: Literal, message: impl Into<String>) -> Error {
        bad(self.source.diagnose(self.source.span_of(literal.0), message))
    }

    fn with_params(&self, mut rules: Rules, params: &Entries<Literal>) -> Result<Rules> {
        for (index, &(key, value)) in params.0.iter().enumerate() {
            let name = self.text(key)?;
            let (value, _) = param_value(&self.source, value).map_err(bad)?;
            if params.0[..index].iter().any(|(earlier, _)| earlier.0 == key.0) {
                return Err(self.mistake(key, format!("`{}` is given twice", name.value)));
            }
            rules
                .assign(&name.value, &value, false, |message| {
                    self.source.diagnose(name.span, message)
                })
                .map_err(bad)?;
        }
        Ok(rules)
    }

    fn boards<E>(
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
                let origin = Origin {
                    file: self.source.name.as_str().into(),
                    lines_before: self.source.line(text.span) - 1,
                    indent,
                };
                return Ok(vec![Boards::new(rules, origin, rows.as_bytes()).only()]);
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
        let params = rules.params.iter().map(|(value, _)| value.clone()).collect();
        let boards = match files.entry((name.value.clone(), params)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let here = |why: Error| why.or_at(&self.source, name.span);
                let boards = rules.open_boards(self.folder().join(&name.value)).map_err(here)?;
                new.insert(boards.map(|board| board.map_err(here)).collect())
            }
        };
        let has = format!("{} has {}", name.value, plural(boards.len(), "board"));
        match level.level {
            Some(wanted) if (1..=boards.len()).contains(&wanted) => {
                Ok(vec![boards[wanted - 1].clone()])
            }
            Some(wanted) => Err(self.mistake(file, format!("there is no level {wanted}: {has}"))),
            None if boards.len() > 1 && level.expect.is_some() => Err(self
                .mistake(file, format!("{has}, but `expect` is for one"))
                .help("choose it with `level: 1`")),
            None => Ok(boards.clone()),
        }
    }
}

fn folder(scenario: Option<&Path>) -> &Path {
    scenario.and_then(Path::parent).unwrap_or(Path::new(""))
}

/// `text` without the indentation that its lines share, and how long that is.
pub(super) fn dedent(text: &str) -> (String, usize) {
    let indents = text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(|line| line.len() - line.trim_ascii_start().len());
    let indent = indents.min().unwrap_or(0);
    (
        text.lines().map(|line| line.get(indent..).unwrap_or("")).collect::<Vec<_>>().join("\n"),
        indent,
    )
}
