//! `play`. A [`Session`] takes keys and gives frames; only `terminal` knows the terminal.

mod frame;
mod hints;
mod keys;
mod levels;
mod session;
mod terminal;
#[cfg(test)]
mod tests;

use std::io::IsTerminal;

use gridwright::Error;
use levels::LevelFiles;
use session::Session;
use terminal::Terminal;

use super::{Console, Done, Exit, args};

pub(super) fn play(arguments: args::Play, console: &mut Console) -> Done {
    if !std::io::stdout().is_terminal() {
        let mistake = Error::request("`play` needs a terminal, but its output goes elsewhere");
        return Err(mistake.help("to play moves from a script, use `run --moves`").into());
    }
    let files = LevelFiles::open(arguments.input, std::io::stdin())?;
    let mut session = Session::new(files, arguments.seed, arguments.side.as_deref())?;
    let unusable = |why| Error::io("cannot use the terminal", &why);
    let mut terminal = Terminal::enter().map_err(unusable)?;
    loop {
        session.tick();
        let (width, height) = terminal.size();
        terminal.draw(session.frame(width, height, console.color))?;
        for key in terminal.keys().map_err(unusable)? {
            if session.quits_on(key) {
                return Ok(Exit::Answered);
            }
            session.press(key);
        }
    }
}
