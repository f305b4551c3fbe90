//! Takes over the terminal, and gives it back however the program ends.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use crossterm::terminal::{
    Clear, ClearType, DisableLineWrap, EnableLineWrap, EnterAlternateScreen, LeaveAlternateScreen,
};
use crossterm::{cursor, execute, queue, terminal};
use gridwright::Input;

use super::keys::Key;

static TAKEN: AtomicBool = AtomicBool::new(false);

pub(super) struct Terminal {
    shown: Vec<String>,
}

impl Terminal {
    pub fn enter() -> io::Result<Self> {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
            // After a panic in the search, the game would go on without its screen.
            std::process::exit(101);
        }));
        #[cfg(unix)]
        restore_on_signals()?;
        TAKEN.store(true, SeqCst);
        let taken = Self { shown: Vec::new() };
        terminal::enable_raw_mode()?;
        execute!(io::stdout(), EnterAlternateScreen, DisableLineWrap, cursor::Hide)?;
        Ok(taken)
    }

    /// The columns and the rows.
    pub fn size(&self) -> (usize, usize) {
        let known = terminal::size().ok().filter(|&(width, height)| width > 0 && height > 0);
        known.map_or((80, 24), |(width, height)| (width.into(), height.into()))
    }

    /// Writes the lines that differ from those on the screen.
    pub fn draw(&mut self, lines: Vec<String>) -> io::Result<()> {
        let mut bytes = Vec::new();
        for (row, line) in lines.iter().enumerate() {
            if self.shown.get(row) != Some(line) {
                queue!(bytes, cursor::MoveTo(0, row as u16), Clear(ClearType::CurrentLine))?;
                bytes.extend(line.as_bytes());
            }
        }
        self.shown = lines;
        let mut out = io::stdout().lock();
        out.write_all(&bytes)?;
        out.flush()
    }

    /// The keys that are pressed within a moment.
    pub fn keys(&mut self) -> io::Result<Vec<Key>> {
        let mut keys = Vec::new();
        while event::poll(Duration::from_millis(if keys.is_empty() { 100 } else { 1 }))? {
            match event::read()? {
                Event::Key(key) if key.kind != KeyEventKind::Release => keys.extend(translate(key)),
                Event::Resize(..) => self.shown.clear(),
                _ => {}
            }
        }
        Ok(keys)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
    }
}

fn restore() {
    if TAKEN.swap(false, SeqCst) {
        // A terminal that has gone needs no restoring.
        let _ = execute!(io::stdout(), cursor::Show, EnableLineWrap, LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}

#[cfg(unix)]
fn restore_on_signals() -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    std::thread::Builder::new().spawn(move || {
        if let Some(signal) = signals.forever().next() {
            let _no_more_frames = io::stdout().lock();
            restore();
            std::process::exit(128 + signal);
        }
    })?;
    Ok(())
}

fn translate(key: KeyEvent) -> Option<Key> {
    let arrow = |arrow| match key.modifiers.contains(KeyModifiers::SHIFT) {
        true => Key::Scroll(arrow),
        false => Key::Arrow(arrow),
    };
    Some(match key.code {
        KeyCode::Char(letter) if key.modifiers == KeyModifiers::CONTROL => {
            return matches!(letter, 'c' | 'd').then_some(Key::Interrupt);
        }
        KeyCode::Char(letter) => Key::Char(letter),
        KeyCode::Up => arrow(Input::Up),
        KeyCode::Down => arrow(Input::Down),
        KeyCode::Left => arrow(Input::Left),
        KeyCode::Right => arrow(Input::Right),
        KeyCode::PageUp => Key::Scroll(Input::Up),
        KeyCode::PageDown => Key::Scroll(Input::Down),
        KeyCode::Home => Key::Scroll(Input::Left),
        KeyCode::End => Key::Scroll(Input::Right),
        KeyCode::Enter => Key::Enter,
        KeyCode::Tab => Key::Tab,
        KeyCode::Backspace => Key::Backspace,
        KeyCode::Esc => Key::Escape,
        _ => return None,
    })
}
