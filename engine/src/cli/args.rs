//! The commands and their flags.

use std::ops::RangeInclusive;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use gridwright::Engine::{self, Auto, Compiled, Native, Reference, Sat, Symbolic};
use gridwright::GraphFormat::{self, Dot, Graphml, Html, Json};
use gridwright::text::read_range;
use gridwright::{Measure, Options};

/// Play, solve and map grid games that are described in a page of rules.
#[derive(Parser)]
#[command(
    name = "gridwright",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  gridwright run marble-escape      watch a shipped game being solved
  gridwright list                   see the others
  gridwright new my-game            start one of your own"
)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// List the shipped rule sets and scenarios
    #[command(after_help = "Examples:\n  gridwright list\n  gridwright list --json")]
    List(List),
    /// Show a game move by move: the best solution, or the moves given
    #[command(after_help = "\
Examples:
  gridwright run castle-defense
  gridwright run marble-escape --level 2 --moves \"down; left\" --trace
  gridwright run castle-defense --setup \"archer 5,0 5,2 5,4\" --turns 2
  gridwright run tower-defense --show to_go --show \"count(creep)\"
  gridwright run rush-hour -o solution.gif")]
    Run(Run),
    /// Play in the terminal, with undo and hints; a saved rule file is reloaded
    #[command(after_help = "\
Examples:
  gridwright play sokoban
  gridwright play rush-hour --level 2
  gridwright play docs/examples/connect-four.ron --as o
  gridwright play levels.txt --rules my-game.ron")]
    Play(Play),
    /// Find the best solution of every board
    #[command(after_help = "\
Examples:
  gridwright solve marble-escape --max-moves none
  gridwright solve sokoban --letters
  gridwright solve - --rules castle-defense --answer < input.txt
  gridwright solve levels.txt --rules my-game.ron --json --timeout 10")]
    Solve(Solve),
    /// Count the reachable states, by distance from the start
    #[command(after_help = "\
Examples:
  gridwright count marble-escape --level 1
  gridwright count levels.txt --rules my-game.ron --past-goal --json")]
    Count(Count),
    /// Analyse the state graph, export it, or explore it in a browser
    #[command(after_help = "\
Examples:
  gridwright graph sokoban                     dead states, bottlenecks, the hardest start
  gridwright graph klotski -o klotski.html     a page to explore
  gridwright graph marble-escape -o - --format dot | dot -Tsvg > graph.svg
  gridwright graph levels.txt --rules my-game.ron --json")]
    Graph(Graph),
    /// Search for new levels, with a board as their template
    #[command(after_help = "\
Examples:
  gridwright generate room.txt --rules sokoban --vary \"wall box=3 goal=3 player\" --length 60..
  gridwright generate rush-hour --count 5 --prefer detours --timeout 30
  gridwright generate my-game.ron --unique --needs switch -o more.scenario.ron")]
    Generate(Generate),
    /// Measure every level, and find what it does not need
    #[command(after_help = "\
Examples:
  gridwright audit sokoban
  gridwright audit levels.txt --rules my-game.ron --json --timeout 10")]
    Audit(Audit),
    /// Start a rule file, and a scenario for it
    #[command(after_help = "\
Examples:
  gridwright new my-game                    a small game to build on
  gridwright new my-game --from sokoban     a copy of a shipped game
  gridwright new harder --from my-game.ron")]
    New(New),
    /// Find the mistakes in rule files and scenarios, and say which engine will run them
    #[command(after_help = "\
Examples:
  gridwright check my-game.ron   the rules, and the boards of their scenario
  gridwright check *.ron")]
    Check(Check),
    /// Run scenarios against their expected results
    #[command(after_help = "\
Examples:
  gridwright test                       every shipped scenario
  gridwright test my-game.ron
  gridwright test my-game.ron --bless   write the results into the scenario")]
    Test(Test),
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = "\
Examples:
  source <(gridwright completions bash)
  gridwright completions zsh > ~/.zfunc/_gridwright
  gridwright completions fish > ~/.config/fish/completions/gridwright.fish")]
    Completions {
        /// The shell that is to read the script
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub(super) struct List {
    /// One JSON object per game
    #[arg(long)]
    pub json: bool,
}

/// Which boards, under which rules.
#[derive(Args)]
pub(super) struct Input {
    /// A shipped game, a scenario or rule file (.ron), or a board file (- for standard input)
    #[arg(value_hint = clap::ValueHint::FilePath)]
    pub source: String,
    /// A second file is a slip that deserves its own message.
    #[arg(hide = true)]
    pub stray: Option<String>,
    /// The rules for a board file: a shipped game or a rule file
    #[arg(long, value_name = "NAME|FILE", value_hint = clap::ValueHint::FilePath)]
    pub rules: Option<String>,
    /// Only the Nth board, from 1
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub level: Option<u64>,
    /// Set a param to a number, or a table to numbers with commas between
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<(String, Vec<i64>)>,
}

#[derive(Args)]
#[command(next_help_heading = "Search")]
pub(super) struct Engines {
    /// The engine that searches or simulates
    #[arg(long, default_value = "auto", value_parser = one_of(&ENGINES))]
    pub engine: Engine,
    /// How many threads to use [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Solve without the goal's `estimate`
    #[arg(long)]
    pub no_estimate: bool,
    /// Vouch for the goal's `estimate`, and do not confirm a solution without it
    #[arg(long, conflicts_with = "no_estimate")]
    pub trust_estimate: bool,
    /// Say on standard error which engine runs each board, and why
    #[arg(short, long)]
    pub verbose: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Search")]
pub(super) struct Search {
    #[command(flatten)]
    pub engines: Engines,
    /// Replace the rules' bound on moves
    #[arg(long, value_name = "N|none", value_parser = bound)]
    pub max_moves: Option<Bound>,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Args)]
#[command(next_help_heading = "Search")]
pub(super) struct Limits {
    /// Stop a board's search after this many states
    #[arg(long, value_name = "N")]
    pub max_states: Option<u64>,
    /// Stop it at this much memory, such as 500M or 2G [default: most of what is free]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub max_memory: Option<usize>,
    /// Stop it after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
}

#[derive(Args)]
pub(super) struct Run {
    #[command(flatten)]
    pub input: Input,
    /// Play these moves, separated by `;`, or as letters such as `ulLd` and `3R`
    #[arg(long, value_name = "TEXT", conflicts_with = "turns", allow_hyphen_values = true)]
    pub moves: Option<String>,
    /// Start from this setup, its entries separated by `;`
    #[arg(long, value_name = "TEXT")]
    pub setup: Option<String>,
    /// Run a simulation for N turns, or until it ends
    #[arg(long, value_name = "N")]
    pub turns: Option<u32>,
    /// Another seed gives other rolls
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,
    /// Play N games with other rolls each, and print the means of their ends
    #[arg(long, value_name = "N", conflicts_with_all = ["trace", "show", "output"], value_parser = clap::value_parser!(u64).range(1..))]
    pub runs: Option<u64>,
    /// Choose each move at random, in place of the best
    #[arg(long, conflicts_with_all = ["moves", "turns"])]
    pub random: bool,
    /// Explain each step by its line in the rule file
    #[arg(long, conflicts_with = "json")]
    pub trace: bool,
    /// Print a formula's grid, or its value, beside the board; may be repeated
    #[arg(long, value_name = "FORMULA", conflicts_with = "json", allow_hyphen_values = true)]
    pub show: Vec<String>,
    /// Record the game as an animated GIF
    #[arg(short, long, value_name = "FILE.gif", conflicts_with = "json", value_parser = gif)]
    pub output: Option<std::path::PathBuf>,
    /// Print the end of every board as one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub search: Search,
}

#[derive(Args)]
pub(super) struct Play {
    #[command(flatten)]
    pub input: Input,
    /// The same seed gives the same rolls [default: a new one for each game]
    #[arg(long, value_name = "S")]
    pub seed: Option<u64>,
    /// Which of two players you are; the engine plays the other [default: the first]
    #[arg(long = "as", value_name = "PLAYER|both")]
    pub side: Option<String>,
}

#[derive(Args)]
pub(super) struct Solve {
    #[command(flatten)]
    pub input: Input,
    /// One JSON object per board
    #[arg(long)]
    pub json: bool,
    /// One number per board: the score or the moves, or -1 for no solution
    #[arg(long, conflicts_with = "json")]
    pub answer: bool,
    /// Spell directions as letters, such as `ulLdR`, which `run --moves` reads
    #[arg(long)]
    pub letters: bool,
    /// Treat a state as lost where this formula holds
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true)]
    pub never: Option<String>,
    /// Stop at the first win, which need not be the best
    #[arg(long, conflicts_with = "all")]
    pub any: bool,
    /// List up to N best solutions
    #[arg(long, value_name = "N", conflicts_with = "answer", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub all: Option<u32>,
    #[command(flatten)]
    pub search: Search,
}

#[derive(Args)]
pub(super) struct Count {
    #[command(flatten)]
    pub input: Input,
    /// Go on from winning states as well
    #[arg(long)]
    pub past_goal: bool,
    /// One JSON object per board
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub search: Search,
}

#[derive(Args)]
pub(super) struct Graph {
    #[command(flatten)]
    pub input: Input,
    /// Write the graph to a .html, .dot, .graphml or .json file (- for standard output)
    #[arg(short, long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    pub output: Option<std::path::PathBuf>,
    /// The format to write [default: by the file's extension]
    #[arg(long, requires = "output", value_parser = one_of(&FORMATS))]
    pub format: Option<GraphFormat>,
    /// Go on from winning states as well
    #[arg(long)]
    pub past_goal: bool,
    /// The report as one JSON object per board
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub search: Search,
}

#[derive(Args)]
pub(super) struct Generate {
    #[command(flatten)]
    pub input: Input,
    /// The kinds that may change, as in "wall box=2..4 goal=3" [default: those on the template]
    #[arg(long, value_name = "KINDS")]
    pub vary: Option<String>,
    /// The cells that may change [default: all, but for a border that is all of one kind]
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true)]
    pub at: Option<String>,
    /// How many levels to make
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    pub count: u32,
    /// The moves of the best solution; either end may be left out
    #[arg(long, value_name = "A..B", value_parser = |text: &str| read_range(text, 0..=usize::MAX))]
    pub length: Option<RangeInclusive<usize>>,
    /// Its score or cost
    #[arg(long, value_name = "A..B", allow_hyphen_values = true, value_parser = |text: &str| read_range(text, i64::MIN..=i64::MAX))]
    pub score: Option<RangeInclusive<i64>>,
    /// There must be just one best solution
    #[arg(long)]
    pub unique: bool,
    /// Without this the best solution must be another: a kind, an action, a step's LINE or
    /// LINE:FLAG, or a formula that some state meets; may be repeated
    #[arg(long, value_name = "WHAT")]
    pub needs: Vec<String>,
    /// Like --needs, but without it there must be no solution at all
    #[arg(long, value_name = "WHAT")]
    pub requires: Vec<String>,
    /// Solve each level as if it were lost where this formula holds
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true)]
    pub never: Option<String>,
    /// What to make the most of [default: the score or cost, or else the length]
    #[arg(long, value_name = "MEASURE", value_parser = one_of(&MEASURES))]
    pub prefer: Option<Measure>,
    /// The values that this measure may have
    #[arg(long, value_name = "A..B", allow_hyphen_values = true, value_parser = |text: &str| read_range(text, i64::MIN..=i64::MAX))]
    pub range: Option<RangeInclusive<i64>>,
    /// Spread the levels evenly over --range, --length or --score, and name each
    #[arg(long)]
    pub curve: bool,
    /// In how many cells any two levels must differ [default: 8, or 4 with --curve]
    #[arg(long, value_name = "N")]
    pub unlike: Option<usize>,
    /// Another seed gives other levels
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,
    /// Write a new board file, or with .ron a scenario with the expected results
    #[arg(short, long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    pub output: Option<std::path::PathBuf>,
    #[command(flatten)]
    pub search: Search,
}

#[derive(Args)]
pub(super) struct Audit {
    #[command(flatten)]
    pub input: Input,
    /// One JSON object per board
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub search: Search,
}

#[derive(Args)]
pub(super) struct New {
    /// The game's name: NAME.ron and NAME.scenario.ron are written, never overwritten
    pub name: String,
    /// Copy a shipped game or a rule file, with its scenario
    #[arg(long, value_name = "RULES", value_hint = clap::ValueHint::FilePath)]
    pub from: Option<String>,
}

#[derive(Args)]
pub(super) struct Check {
    /// Rule files, scenarios or shipped games
    #[arg(value_name = "FILE", required = true, value_hint = clap::ValueHint::FilePath)]
    pub files: Vec<String>,
    /// Print the program that the rules compile to for the first board
    #[arg(long)]
    pub program: bool,
}

#[derive(Args)]
pub(super) struct Test {
    /// Shipped games, scenarios or rule files [default: all shipped]
    #[arg(value_name = "SOURCE", value_hint = clap::ValueHint::FilePath)]
    pub sources: Vec<String>,
    /// Write the actual results into the scenario files, keeping their comments and layout
    #[arg(long, requires = "sources")]
    pub bless: bool,
    #[command(flatten)]
    pub engines: Engines,
    #[command(flatten)]
    pub limits: Limits,
}

impl Engines {
    pub fn options(&self) -> Options {
        let mut options = Options::new().engine(self.engine).estimate(!self.no_estimate);
        options = options.trust_estimate(self.trust_estimate);
        if self.verbose {
            options = options.notes(super::console::note);
        }
        options = self.threads.map(usize::from).into_iter().fold(options, Options::threads);
        if self.threads > Some(1) {
            options.start_pool();
        }
        options
    }
}

impl Search {
    pub fn options(&self) -> Options {
        let options = self.limits.on(self.engines.options());
        self.max_moves.into_iter().fold(options, |it, Bound(moves)| it.max_moves(moves))
    }
}

impl Limits {
    pub fn on(&self, mut options: Options) -> Options {
        options = self.max_states.into_iter().fold(options, Options::max_states);
        options = self.max_memory.into_iter().fold(options, Options::max_memory);
        self.timeout.into_iter().fold(options, Options::timeout)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Bound(pub Option<u32>);

fn bound(text: &str) -> Result<Bound, &'static str> {
    let moves = (text != "none").then(|| text.parse()).transpose();
    moves.map(Bound).map_err(|_| "expected a number of moves, or `none`")
}

type Named<T, const N: usize> = [(&'static str, T); N];
const ENGINES: Named<Engine, 6> = [
    ("auto", Auto),
    ("reference", Reference),
    ("compiled", Compiled),
    ("native", Native),
    ("symbolic", Symbolic),
    ("sat", Sat),
];
const MEASURES: Named<Measure, 6> = [
    ("length", Measure::Length),
    ("score", Measure::Score),
    ("dead", Measure::Dead),
    ("switches", Measure::Switches),
    ("detours", Measure::Detours),
    ("effort", Measure::Effort),
];
pub(super) const FORMATS: Named<GraphFormat, 4> =
    [("html", Html), ("dot", Dot), ("graphml", Graphml), ("json", Json)];

fn one_of<T: Copy + Send + Sync, const N: usize>(
    all: &'static Named<T, N>,
) -> impl TypedValueParser<Value = T> {
    let value = |name: String| all.iter().find(|&&(it, _)| it == name).map(|&(_, value)| value);
    PossibleValuesParser::new(all.map(|(name, _)| name))
        .try_map(move |it| value(it).ok_or("unknown"))
}

fn gif(text: &str) -> Result<std::path::PathBuf, &'static str> {
    let path = std::path::PathBuf::from(text);
    let is_gif = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("gif"));
    is_gif.then_some(path).ok_or("a recording is a GIF, so its name ends in .gif")
}

fn assignment(text: &str) -> Result<(String, Vec<i64>), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    let numbers =
        value.trim_matches(['[', ']', ' ']).split(',').map(|number| number.trim().parse());
    let wrong = "the value is a whole number, or several with commas between";
    Ok((name.trim().into(), numbers.collect::<Result<_, _>>().map_err(|_| wrong)?))
}

fn size(text: &str) -> Result<usize, &'static str> {
    let upper = text.to_uppercase();
    let number = upper.trim_end_matches(['B', 'I']);
    let power =
        ['K', 'M', 'G', 'T'].iter().position(|&unit| number.ends_with(unit)).map_or(0, |it| it + 1);
    let number = number[..number.len() - power.min(1)].trim().parse::<f64>();
    let number = number.ok().filter(|it| it.is_finite() && *it > 0.0);
    number
        .map(|number| (number * 1024f64.powi(power as i32)) as usize)
        .ok_or("expected a size such as 500M or 2G")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    duration.ok_or("expected a number of seconds")
}
