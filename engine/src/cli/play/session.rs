//! The state of `play`, and the keys that every game has.

use super::adviser::{Advice, Adviser};
use super::choosing::Hand;
use super::line::{Line, Refusal, Trial, report};
use super::{Key, Library};
use crate::error::plural;
use crate::game::Dir;
use crate::{Error, Options, Result};

/// What the last key brought about.
#[derive(Default)]
pub(super) struct Note {
    pub lines: Vec<String>,
    pub is_trouble: bool,
}

pub(super) struct Session {
    pub library: Library,
    /// From 0.
    pub level: usize,
    pub line: Line,
    pub hand: Hand,
    pub note: Note,
    /// Why the saved files are not in use.
    pub broken: Option<Error>,
    pub adviser: Adviser,
    pub limits: Options,
    /// The position has changed since the adviser began.
    stale: bool,
    pub wants_hint: bool,
    /// A move that is being typed.
    pub typed: Option<String>,
    /// The first row and column in the window, and how many it holds.
    pub corner: [usize; 2],
    pub window: [usize; 2],
    /// A cell to bring into the window.
    pub scene: Option<usize>,
}

impl Session {
    pub fn new(library: Library) -> Result<Self> {
        let line = Line::new(library.board(library.first)?)?;
        let mut session = Self {
            level: library.first,
            library,
            line,
            hand: Hand::default(),
            note: Note::default(),
            broken: None,
            adviser: Adviser::idle(),
            limits: Adviser::limits(),
            stale: true,
            wants_hint: false,
            typed: None,
            corner: [0; 2],
            window: [1; 2],
            scene: None,
        };
        session.begin();
        Ok(session)
    }

    /// Does what needs no key: reloads saved files, and keeps the search going.
    pub fn tick(&mut self) {
        if let Some(read) = self.library.refresh() {
            self.broken = read.and_then(|()| self.reload()).err();
        }
        let line = &self.line;
        if std::mem::take(&mut self.stale) && line.board.aim().is_some() && !line.is_over() {
            let position = line.offer.is_none().then(|| line.position.clone());
            self.adviser = Adviser::start(line.board.clone(), position, self.limits.clone());
        }
        self.adviser.listen();
    }

    pub fn quits_on(&self, key: Key) -> bool {
        key == Key::Interrupt || key == Key::Char('q') && self.typed.is_none()
    }

    pub fn press(&mut self, key: Key) {
        self.note = Note::default();
        let outcome = match (self.typed.take(), key.meaning()) {
            (Some(text), _) => self.type_on(text, key),
            (None, Key::Char('u')) => self.undo(),
            (None, Key::Char('r')) => self.open(self.level),
            (None, Key::Char('n')) => self.turn_to(self.level + 1..self.library.count(), "last"),
            (None, Key::Char('p')) => self.turn_to((0..self.level).rev(), "first"),
            (None, Key::Char('?')) => self.hint(),
            (None, Key::Char(':')) => {
                self.typed = Some(String::new());
                Ok(())
            }
            (None, Key::Scroll(dir)) => {
                self.scroll(dir);
                Ok(())
            }
            (None, key) => self.choose(key),
        };
        if let Err(lines) = outcome {
            self.note = Note { lines, is_trouble: true };
        }
    }

    /// Forgets all that was known of the position before.
    pub fn changed(&mut self) {
        (self.adviser, self.stale, self.wants_hint) = (Adviser::idle(), true, false);
    }

    pub fn make(&mut self, mut trial: Trial) {
        self.note.lines = std::mem::take(&mut trial.story);
        self.scene = trial.scene;
        self.line.commit(trial);
        self.changed();
    }

    pub fn scroll(&mut self, dir: Dir) {
        for (axis, by) in [dir.rows, dir.cols].into_iter().enumerate() {
            let step = self.window[axis].div_ceil(2) as isize;
            self.corner[axis] = self.corner[axis].saturating_add_signed(by as isize * step);
        }
    }

    fn begin(&mut self) {
        (self.hand, self.corner) = (Hand::default(), [0; 2]);
        self.changed();
        self.reach();
    }

    fn open(&mut self, level: usize) -> Result<(), Refusal> {
        // While the saved files are broken, the board in play is the one to restart.
        let board = match level == self.level {
            true => Ok(self.line.board.clone()),
            false => self.library.board(level),
        };
        self.line = board.and_then(Line::new).map_err(|why| report(&why))?;
        self.level = level;
        self.begin();
        Ok(())
    }

    /// Opens the first of `levels` that can be played.
    fn turn_to(&mut self, levels: impl Iterator<Item = usize>, end: &str) -> Result<(), Refusal> {
        let mut skipped = None;
        for level in levels {
            match self.open(level) {
                Ok(()) => return skipped.map_or(Ok(()), Err),
                Err(why) => skipped.get_or_insert(
                    [vec![format!("Level {} is skipped:", level + 1)], why].concat(),
                ),
            };
        }
        Err(skipped.unwrap_or_else(|| vec![format!("This is the {end} level.")]))
    }

    fn undo(&mut self) -> Result<(), Refusal> {
        if !self.line.undo().map_err(|why| report(&why))? {
            return Err(vec!["There is nothing to undo.".into()]);
        }
        self.changed();
        self.regrip();
        Ok(())
    }

    fn reload(&mut self) -> Result<()> {
        let (line, stopped) = self.line.replay(self.library.board(self.level)?)?;
        let replayed = format!("Reloaded, and replayed {}.", plural(line.moves.len(), line.unit()));
        self.note = Note {
            is_trouble: stopped.is_some(),
            lines: stopped.map_or(vec![replayed], |why| [vec!["Reloaded.".into()], why].concat()),
        };
        let name = &self.line.board.stage.game.actions[self.hand.action].name;
        let action = line.board.stage.game.actions.iter().position(|it| it.name == *name);
        self.line = line;
        self.hand = Hand { action: action.unwrap_or(0), ..Hand::default() };
        self.changed();
        self.reach();
        Ok(())
    }

    /// Asks for a hint, or plays the one that is shown.
    fn hint(&mut self) -> Result<(), Refusal> {
        if self.line.board.aim().is_none() {
            return Err(vec!["There is no hint: the rules have no `win` or `score`.".into()]);
        }
        match (std::mem::replace(&mut self.wants_hint, true), self.adviser.advice.clone()) {
            (true, Advice::Best { setup, .. }) if self.line.offer.is_some() => {
                self.enter(&setup.join("; "))
            }
            (true, Advice::Best { next, length: 1.., .. }) => {
                self.enter(&next.unwrap_or_default())?;
                self.wants_hint = true;
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn type_on(&mut self, mut text: String, key: Key) -> Result<(), Refusal> {
        match key {
            Key::Enter if self.line.offer.is_some() => return self.enter(&text),
            Key::Enter => {
                return self
                    .line
                    .position
                    .split_moves(&text)
                    .iter()
                    .try_for_each(|it| self.enter(it));
            }
            Key::Escape => return Ok(()),
            Key::Char(letter) => text.push(letter),
            Key::Backspace => drop(text.pop()),
            _ => {}
        }
        self.typed = Some(text);
        Ok(())
    }

    /// Plays a move or a setup, as it is spelt.
    fn enter(&mut self, text: &str) -> Result<(), Refusal> {
        if self.line.offer.is_some() {
            self.line.set_up(text).map_err(|why| report(&why))?;
            self.begin();
            return Ok(());
        }
        let chosen = self.line.position.read_move(text).map_err(|why| report(&why))?;
        self.make(self.line.try_move(&chosen)?);
        self.regrip();
        Ok(())
    }
}
