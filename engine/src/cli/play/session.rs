//! The state of `play`, and the keys that every game has.

use gridwright::text::plural;
use gridwright::{Asking, Error, GameInfo, Input, Options, Play, Refusal, Result};

use super::hints::{Hint, HintSearch};
use super::keys::Key;
use super::levels::LevelFiles;
use crate::advice::in_flags;

/// What the last key brought about.
#[derive(Default)]
pub(super) struct Note {
    pub text: String,
    pub is_trouble: bool,
}

pub(super) struct Session {
    pub files: LevelFiles,
    /// From 0.
    pub level: usize,
    pub play: Play,
    pub note: Note,
    /// Why the saved files are not in use.
    pub broken: Option<Error>,
    pub hints: HintSearch,
    pub limits: Options,
    /// The seed of every game, if one was given.
    seed: Option<u64>,
    /// The index of the player for whom the engine moves.
    pub engine: Option<usize>,
    /// The position has changed since the search for a hint began.
    stale: bool,
    pub wants_hint: bool,
    /// A move that is being typed.
    pub typed: Option<String>,
    /// The first row and column in the window, and how many it holds.
    pub corner: [usize; 2],
    pub window: [usize; 2],
}

/// Short enough to type again.
fn new_seed() -> u64 {
    fastrand::u64(..1_000_000)
}

fn engine_beside(side: Option<&str>, game: GameInfo) -> Result<Option<usize>> {
    match (side, game.players) {
        (None, _) => Ok(Some(1)),
        (Some(side), Some(names)) => match names.iter().position(|&name| name == side) {
            Some(own) => Ok(Some(1 - own)),
            None if side == "both" => Ok(None),
            None => Err(Error::request(format!("`--as` takes {}, {} or both", names[0], names[1]))),
        },
        (Some(_), None) => {
            Err(Error::request(format!("`--as` is for two players, and {} has one", game.name)))
        }
    }
}

impl Session {
    /// `side` names the player whom the person plays.
    pub fn new(files: LevelFiles, seed: Option<u64>, side: Option<&str>) -> Result<Self> {
        let play = files.board(files.first)?.with_seed(seed.unwrap_or_else(new_seed)).play()?;
        Ok(Self {
            seed,
            engine: engine_beside(side, play.board().info())?,
            level: files.first,
            files,
            note: Note { text: play.story().join("\n"), is_trouble: false },
            play,
            broken: None,
            hints: HintSearch::idle(),
            limits: HintSearch::limits(),
            stale: true,
            wants_hint: false,
            typed: None,
            corner: [0; 2],
            window: [1; 2],
        })
    }

    /// Does what needs no key: reloads saved files, and keeps the search going.
    pub fn tick(&mut self) {
        if let Some(read) = self.files.refresh() {
            self.broken = read.and_then(|()| self.reload()).err();
        }
        if std::mem::take(&mut self.stale) && self.has_goal() {
            // A final score is held against the best of the whole level.
            let whole = self.play.final_score().and_then(|_| self.play.board().play().ok());
            if let Some(play) = whole.as_ref().or(Some(&self.play).filter(|it| !it.is_over())) {
                self.hints = HintSearch::start(play, self.limits.clone());
            }
        }
        self.hints.poll();
        if let (true, Hint::Done(Ok(solution))) = (self.is_engines_move(), self.hints.hint.clone())
        {
            match self.play.play_best(&solution) {
                Ok(()) => self.changed(),
                Err(why) => {
                    self.note = Note { text: why.advise(in_flags).to_string(), is_trouble: true }
                }
            }
        }
    }

    pub fn is_engines_move(&self) -> bool {
        let mover = self.play.position().mover();
        mover.is_some() && mover == self.engine && self.has_goal() && !self.play.is_over()
    }

    pub fn quits_on(&self, key: Key) -> bool {
        key == Key::Interrupt || key == Key::Char('q') && self.typed.is_none()
    }

    pub fn press(&mut self, key: Key) {
        self.note = Note::default();
        let outcome = match self.typed.take() {
            Some(text) => self.type_on(text, key),
            None => self.handle(key.meaning()),
        };
        if let Err(why) = outcome {
            self.note = Note { text: why.advise(in_flags).to_string(), is_trouble: true };
        }
    }

    fn handle(&mut self, key: Key) -> Result<(), Refusal> {
        match key {
            Key::Char('u') if self.play.undo()? => {
                while self.is_engines_move() && self.play.undo()? {}
                self.changed()
            }
            Key::Char('u') => return Err(Refusal::new("There is nothing to undo.")),
            Key::Char('r') => self.open(self.level)?,
            Key::Char('n') => self.turn_to(self.level + 1..self.files.count(), "last")?,
            Key::Char('p') => self.turn_to((0..self.level).rev(), "first")?,
            Key::Char('o') if self.play.position().mover().is_some() => {
                self.engine = self.engine.map_or(Some(1), |it| it.checked_sub(1));
            }
            _ if self.is_engines_move() => {}
            Key::Char('?') => self.hint()?,
            Key::Char(':') => self.typed = Some(String::new()),
            Key::Scroll(arrow) => self.scroll(arrow),
            Key::Arrow(arrow) if self.play.asking() == Asking::Go => self.scroll(arrow),
            key => {
                if key
                    .input(self.play.asking())
                    .map_or(Ok(false), |input| self.play.input(input))?
                {
                    self.advanced();
                }
            }
        }
        Ok(())
    }

    fn has_goal(&self) -> bool {
        self.play.board().info().has_goal()
    }

    /// Forgets all that was known of the position before.
    fn changed(&mut self) {
        self.note.text = self.play.story().join("\n");
        self.hints = HintSearch::idle();
        self.stale = true;
        self.wants_hint = false;
    }

    /// Like `changed`, after a move or a part of one.
    fn advanced(&mut self) {
        // While a setup is filled in, the search is of the whole board, and still holds.
        if self.play.prompt().is_filling_in {
            self.wants_hint = false;
        } else if self.hints.follow(self.play.position().moves()) {
            self.note.text = self.play.story().join("\n");
        } else {
            self.changed();
        }
    }

    fn scroll(&mut self, arrow: Input) {
        let axis = usize::from(matches!(arrow, Input::Left | Input::Right));
        let sign = if matches!(arrow, Input::Up | Input::Left) { -1 } else { 1 };
        let step = sign * self.window[axis].div_ceil(2) as isize;
        self.corner[axis] = self.corner[axis].saturating_add_signed(step);
    }

    fn open(&mut self, level: usize) -> Result<(), Refusal> {
        // While the saved files are broken, the board in play is the one to restart.
        let board = if level == self.level {
            self.play.board().clone()
        } else {
            self.files.board(level)?
        };
        self.play = board.with_seed(self.seed.unwrap_or_else(new_seed)).play()?;
        self.level = level;
        self.corner = [0; 2];
        self.changed();
        Ok(())
    }

    /// Opens the first of `levels` that can be played.
    fn turn_to(&mut self, levels: impl Iterator<Item = usize>, end: &str) -> Result<(), Refusal> {
        let mut skipped = None;
        for level in Vec::from_iter(levels.filter(|&it| !self.files.is_fixture(it))) {
            let Err(why) = self.open(level) else { return skipped.map_or(Ok(()), Err) };
            let why = why.advise(in_flags);
            skipped.get_or_insert(Refusal::new(format!("Level {} is skipped:\n{why}", level + 1)));
        }
        Err(skipped.unwrap_or_else(|| Refusal::new(format!("This is the {end} level."))))
    }

    fn reload(&mut self) -> Result<()> {
        let stopped;
        (self.play, stopped) =
            self.play.replay(&self.files.board(self.level)?.with_seed(self.play.board().seed()))?;
        self.changed();
        let moves = plural(self.play.position().played(), self.play.board().info().unit);
        self.note = match stopped.map(|why| why.advise(in_flags)) {
            Some(why) => Note { text: format!("Reloaded.\n{why}"), is_trouble: true },
            None => Note { text: format!("Reloaded, and replayed {moves}."), is_trouble: false },
        };
        Ok(())
    }

    /// Asks for a hint, or plays the one that is shown.
    fn hint(&mut self) -> Result<(), Refusal> {
        if !self.has_goal() {
            return Err(Refusal::new("There is no hint: the rules have no `win` or `score`."));
        }
        let was_shown = std::mem::replace(&mut self.wants_hint, true) && !self.play.is_over();
        let (true, Hint::Done(Ok(best))) = (was_shown, self.hints.hint.clone()) else {
            return Ok(());
        };
        if let Some((_, text)) = self.play.step_toward(&best) {
            self.enter(&text)?;
            self.wants_hint = self.play.asking() == Asking::Setup;
            return Ok(());
        }
        match best.length() {
            _ if self.play.asking() == Asking::Setup && !best.setup().is_empty() => {
                self.enter(&best.setup().join("; "))?
            }
            None => best.best_move().map_or(Ok(()), |next| self.enter(next))?,
            Some(length) if length > self.hints.followed => {
                self.enter(best.moves().get(self.hints.followed).map_or("", String::as_str))?;
                self.wants_hint = true;
            }
            _ => {}
        }
        Ok(())
    }

    fn type_on(&mut self, mut text: String, key: Key) -> Result<(), Refusal> {
        match key {
            Key::Enter if self.play.asking() == Asking::Setup => return self.enter(&text),
            Key::Enter => {
                let moves = self.play.board().split_moves(&text)?;
                return moves.iter().try_for_each(|text| self.enter(text));
            }
            Key::Escape => return Ok(()),
            Key::Char(letter) => text.push(letter),
            Key::Backspace => drop(text.pop()),
            _ => {}
        }
        self.typed = Some(text);
        Ok(())
    }

    fn enter(&mut self, text: &str) -> Result<(), Refusal> {
        self.play.enter(text)?;
        self.advanced();
        Ok(())
    }
}
