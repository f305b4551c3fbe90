//! Finds the rules and the boards that SOURCE means.

use std::io::Read;
use std::path::{Path, PathBuf};

use gridwright::editing::ScenarioText;
use gridwright::text::plural;
use gridwright::{Board, Error, Options, Result, Rules, Scenario};

use super::args::{Input, Search};
use super::{Abort, Console, Done, console, files};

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

/// Those whose states can all be visited. A large level is left out, unless it is asked for.
pub(super) fn levels_to_map(input: &Input, limits: &Search) -> Done<Levels> {
    let is_asked_for = input.level.is_some();
    Ok(Box::new(levels(input, limits)?.filter(move |Level { number, board }| {
        let is_left_out = !is_asked_for && board.as_ref().is_ok_and(Board::is_large);
        if is_left_out {
            console::note(&format!("level {number} is large, and needs `--level {number}`"));
        }
        !is_left_out
    })))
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
    let prepare = |mut rules: Rules| {
        limits.inspect(|it| rules.limit_reading(&it.limits.on(Options::new())));
        input.set.iter().try_for_each(|(name, value)| rules.set_param(name, value)).map(|()| rules)
    };
    let (boards, rules): (Box<dyn Iterator<Item = Result<Board>>>, _) = match rules {
        _ if !is_board_file(source, rules.is_some()) => {
            let scenario = scenario(source, rules)?;
            let rules = prepare(scenario.rules().clone())?;
            let scenario = scenario.with_rules(rules.clone());
            let levels = scenario.boards()?;
            files.extend(files_of(&scenario)?);
            if levels.is_empty() {
                return Err(no_levels(input).into());
            }
            (Box::new(levels.into_iter()), rules)
        }
        None => {
            let mistake =
                Error::request(format!("`{source}` is a board file, which needs `--rules`"));
            return Err(Abort::Usage(
                mistake.help("add `--rules NAME` for a shipped game, or `--rules FILE.ron`"),
            ));
        }
        Some(rules) => {
            let rules = prepare(rules)?;
            let boards = match source {
                "-" => rules.boards("<stdin>", stdin),
                path => rules.open_boards(path)?,
            };
            (Box::new(boards), rules)
        }
    };
    let mut levels = boards.zip(1..).map(|(board, number)| Level { number, board });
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

pub(super) fn text_of(scenario: &Scenario) -> ScenarioText {
    let (file, text) = scenario.source();
    ScenarioText::new(file, text)
}

/// A scenario's own file, and those that it names.
fn files_of(scenario: &Scenario) -> Result<Vec<PathBuf>> {
    let text = text_of(scenario);
    let names = text.board_files()?.into_iter().chain([text.rules_name()?]);
    let named = names.map(|name| scenario.folder().join(name));
    Ok(named.chain(scenario.path().map(Into::into)).collect())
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

fn is_shipped(name: &str) -> bool {
    Rules::shipped_names().any(|known| known == name)
}

pub(super) fn is_ron(name: &str) -> bool {
    Path::new(name).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"))
}

fn is_board_file(source: &str, has_rules: bool) -> bool {
    let path = Path::new(source);
    let shipped = is_shipped(source);
    source == "-"
        || !is_ron(source)
            && if shipped { has_rules && path.is_file() } else { has_rules || path.is_file() }
}

/// The scenario that `name` means. `rules` replace its own.
pub(super) fn scenario(name: &str, rules: Option<Rules>) -> Result<Scenario> {
    let path = Path::new(name);
    if !is_ron(name) {
        // For an unknown name, `Rules::named` has the better advice.
        let advise = |why| {
            Rules::named(name, Path::new("")).err().filter(|_| !path.is_file()).unwrap_or(why)
        };
        return Ok(rules
            .into_iter()
            .fold(Scenario::shipped(name).map_err(advise)?, Scenario::with_rules));
    }
    let text = files::read(path)?;
    if Scenario::is_scenario(&text) {
        return Scenario::parse_at(path, &text, rules);
    }
    let own = Rules::parse(name, &text)?;
    match scenario_beside(path) {
        Some(path) => Scenario::parse_at(&path, &files::read(&path)?, rules.or(Some(own))),
        None if is_shipped(own.name()) => {
            Ok(Scenario::shipped(own.name())?.with_rules(rules.unwrap_or(own)))
        }
        None => {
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
