//! Finds the rules and the boards that SOURCE means.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::args::{Input, Search};
use super::guard::Guard;
use super::{Abort, Console, Done, console, files};
use crate::error::{Error, Result};
use crate::loading::rules::{is_ron, read_source};
use crate::loading::shipped;
use crate::scenarios::tree::Tree;
use crate::{Board, Rules, Scenario};
use gridwright_core::text::Source;
use gridwright_core::wording::plural;

pub(super) struct Level {
    /// From 1.
    pub number: u64,
    pub board: Result<Board>,
}

pub(super) type Levels = Box<dyn Iterator<Item = Level>>;

/// The boards that `input` names, read as they are needed. Warnings go to standard error.
pub(super) fn levels(input: &Input, limits: &Search) -> Done<Levels> {
    open(input, Some(limits), std::io::stdin()).map(with_warnings)
}

fn with_warnings(Opened { levels, rules, .. }: Opened) -> Levels {
    const MOST_WARNINGS: usize = 5;
    rules.warnings().iter().for_each(console::warn);
    let mut warned = 0;
    Box::new(levels.inspect(move |level| {
        for warning in level.board.iter().flat_map(Board::warnings) {
            warned += 1;
            if warned <= MOST_WARNINGS {
                console::warn(warning);
            } else if warned == MOST_WARNINGS + 1 {
                console::note("further warnings on boards are left out");
            }
        }
    }))
}

pub(super) struct Opened {
    pub levels: Levels,
    rules: Rules,
    /// Every file that they come from, and the names of shipped games.
    pub files: Vec<PathBuf>,
}

/// Finds what `input` names, in silence. `stdin` is what `-` means.
pub(super) fn open(
    input: &Input,
    limits: Option<&Search>,
    stdin: impl Read + Send + 'static,
) -> Done<Opened> {
    if let Some(stray) = &input.stray {
        let (boards, rules) =
            if is_ron(stray) { (&input.source, stray) } else { (stray, &input.source) };
        let mistake = Error::request(format!("`{stray}` is a second source"));
        return Err(Abort::Usage(
            mistake.help(format!("for boards under rules, write `{boards} --rules {rules}`")),
        ));
    }
    let rules = input.rules.as_deref().map(rules).transpose()?;
    let mut files: Vec<PathBuf> =
        input.rules.iter().chain([&input.source]).map(Into::into).collect();
    let source = &*input.source;
    let guard = limits.and_then(|it| Guard::of(&it.limits)).map(Arc::new);
    let prepare = |rules: &mut Rules| {
        rules.inner.guard = guard.clone().map(|guard| guard as _);
        input.set.iter().try_for_each(|(name, value)| rules.set_param(name, value))
    };
    let (boards, rules): (Box<dyn Iterator<Item = Result<Board>>>, _) = match rules {
        _ if !is_board_file(source, rules.is_some()) => {
            let mut scenario = scenario(source, rules)?;
            prepare(&mut scenario.rules)?;
            let levels = scenario.boards()?;
            files.extend(files_of(&scenario)?);
            if levels.is_empty() {
                return Err(no_levels(input).into());
            }
            (Box::new(levels.into_iter()), scenario.rules)
        }
        None => {
            let mistake =
                Error::request(format!("`{source}` is a board file, which needs `--rules`"));
            return Err(Abort::Usage(
                mistake.help("add `--rules NAME` for a shipped game, or `--rules FILE.ron`"),
            ));
        }
        Some(mut rules) => {
            prepare(&mut rules)?;
            let boards = match source {
                "-" => rules.boards("<stdin>", stdin),
                path => rules.open_boards(path)?,
            };
            (Box::new(boards), rules)
        }
    };
    let own = move |error| match &guard {
        Some(guard) => guard.own(error),
        None => error,
    };
    let mut levels =
        boards.zip(1..).map(move |(board, number)| Level { number, board: board.map_err(&own) });
    let Some(wanted) = input.level else {
        return Ok(Opened { levels: Box::new(levels), rules, files });
    };
    let mut count = 0;
    let level =
        levels.by_ref().inspect(|level| count = level.number).find(|level| level.number == wanted);
    let missing = || {
        let has = plural(count, "board");
        Error::request(format!("there is no level {wanted}: `{source}` has {has}"))
    };
    Ok(Opened { levels: Box::new(std::iter::once(level.ok_or_else(missing)?)), rules, files })
}

/// A shipped game, a rule file, or a pipe that has one.
fn rules(name: &str) -> Result<Rules> {
    let is_pipe = std::fs::metadata(name).is_ok_and(|it| !it.is_file() && !it.is_dir());
    if is_pipe { Rules::open(name) } else { Rules::named(name, Path::new("")) }
}

/// A scenario's own file, and those that it names.
fn files_of(scenario: &Scenario) -> Result<Vec<PathBuf>> {
    let tree: Tree = scenario.source.parse()?;
    let names = tree.levels.iter().filter_map(|level| level.file).chain([tree.rules]);
    let named = names.map(|name| Ok(scenario.folder().join(scenario.text(name)?.value)));
    named.chain(scenario.path.clone().map(Ok)).collect()
}

/// The one board of a command that shows one: the first, unless `--level` says otherwise.
/// It also makes sure that the command can write its `output`, and will get to.
pub(super) fn one_level(
    input: &Input,
    limits: &Search,
    output: Option<&Path>,
    console: &mut Console,
) -> Done<(u64, Board)> {
    output.map_or(Ok(()), files::check_folder)?;
    let opened = open(input, Some(limits), std::io::stdin())?;
    if let Some(output) = output {
        files::check_apart(output, &opened.files).map_err(Abort::Usage)?;
        console.must_finish();
    }
    let level = with_warnings(opened).next().ok_or_else(|| no_levels(input))?;
    Ok((level.number, level.board?))
}

fn no_levels(input: &Input) -> Error {
    Error::request(format!("`{}` has no levels", input.source))
}

fn is_board_file(source: &str, has_rules: bool) -> bool {
    let path = Path::new(source);
    let shipped = shipped::find(source).is_ok();
    source == "-"
        || !is_ron(source)
            && if shipped { has_rules && path.is_file() } else { has_rules || path.is_file() }
}

/// The scenario that `name` means. `rules` replace its own.
pub(super) fn scenario(name: &str, rules: Option<Rules>) -> Result<Scenario> {
    if !is_ron(name) {
        return Scenario::load(shipped::find_near(name, Path::new(""))?.scenario()?, None, rules);
    }
    let path = Path::new(name);
    let source = read_source(path)?;
    if is_scenario(&source) {
        return Scenario::load(source, Some(path), rules);
    }
    let own = Rules::from_source(source)?;
    let shipped = shipped::find(own.name());
    let rules = rules.or(Some(own));
    match (scenario_beside(path), shipped) {
        (Some(path), _) => Scenario::load(read_source(&path)?, Some(&path), rules),
        (None, Ok(shipped)) => Scenario::load(shipped.scenario()?, None, rules),
        (None, Err(_)) => {
            let mistake =
                Error::request(format!("{name} has no scenario, so there is no board to play"));
            let own = path.with_extension("scenario.ron");
            let file = path.file_name().unwrap_or_default().display();
            let levels = r#"levels: [(board: "...")]"#;
            let sample = format!("Scenario(format: 1, rules: \"{file}\", {levels})");
            let mistake =
                mistake.help(format!("type `gridwright solve BOARD_FILE --rules {name}`"));
            Err(mistake.help(format!("or write {}: `{sample}`", own.display())))
        }
    }
}

pub(super) fn is_scenario(source: &Source) -> bool {
    source.head().starts_with("Scenario")
        || source.head().starts_with('(') && source.text.contains("levels:")
}

/// Where a rule file's own scenario is, if it has one.
pub(super) fn scenario_beside(rules: &Path) -> Option<PathBuf> {
    let folder = rules.parent()?;
    let name = rules.file_name()?;
    let places = [
        rules.with_extension("scenario.ron"),
        folder.join("scenarios").join(name),
        folder.join("../scenarios").join(name),
    ];
    places.into_iter().find(|path| path.is_file())
}
