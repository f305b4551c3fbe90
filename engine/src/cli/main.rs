//! The `gridwright` command. It holds no game logic, and uses only the public API of the library.

mod advice;
mod args;
mod audit;
mod batch;
mod check;
mod console;
mod files;
mod generate;
mod graph;
mod list;
mod new;
mod outlet;
mod paint;
mod play;
mod probe;
mod run;
mod sample;
mod search;
mod source;
mod test;
mod unfinished;

use std::process::ExitCode;

use args::Command;
use clap::{CommandFactory, Parser};
use console::Console;
use gridwright::Error;

/// How a command went. Of several, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Answered,
    Limited,
    Failed,
    Misused,
}

/// Why a command ended early.
#[derive(Debug)]
enum Abort {
    Error(Error),
    Usage(Error),
    Output(std::io::Error),
}

type Done<T = Exit> = Result<T, Abort>;

impl From<Error> for Abort {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl From<std::io::Error> for Abort {
    fn from(error: std::io::Error) -> Self {
        Self::Output(error)
    }
}

fn main() -> ExitCode {
    let mut console = Console::new();
    let outcome = match args::Arguments::try_parse() {
        Ok(arguments) => dispatch(arguments.command, &mut console),
        Err(mistake) if mistake.use_stderr() => mistake.exit(),
        Err(help) => help.print().map(|()| Exit::Answered).map_err(Abort::from),
    };
    let exit = match outcome.and_then(|exit| Ok(console.close().map(|()| exit)?)) {
        Ok(exit) => exit,
        // Only the help and the screen of `play` are written past the console.
        Err(Abort::Output(why)) if why.kind() == std::io::ErrorKind::BrokenPipe => Exit::Answered,
        Err(Abort::Output(why)) => console.complain(&Error::io("cannot write the output", &why)),
        Err(Abort::Error(why)) => console.complain(&why),
        Err(Abort::Usage(why)) => console.complain(&why).max(Exit::Misused),
    };
    ExitCode::from([0, 3, 1, 2][exit as usize])
}

fn dispatch(command: Command, console: &mut Console) -> Done {
    match command {
        Command::List(arguments) => list::list(&arguments, console),
        Command::Run(arguments) => run::run(&arguments, console),
        Command::Play(input) => play::play(input, console),
        Command::Solve(arguments) => search::solve(&arguments, console),
        Command::Count(arguments) => search::count(&arguments, console),
        Command::Graph(arguments) => graph::graph(&arguments, console),
        Command::Generate(arguments) => generate::generate(&arguments, console),
        Command::Audit(arguments) => audit::audit(&arguments, console),
        Command::Test(arguments) => test::test(&arguments, console),
        Command::New(arguments) => new::new(&arguments, console),
        Command::Check(arguments) => check::check(&arguments, console),
        Command::Completions { shell } => completions(shell, console),
    }
}

fn completions(shell: clap_complete::Shell, console: &mut Console) -> Done {
    // Into memory first, as the generator panics where it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut args::Arguments::command(), "gridwright", &mut script);
    console.write(&String::from_utf8_lossy(&script))?;
    Ok(Exit::Answered)
}
