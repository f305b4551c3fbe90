//! How keys build a move or a setup, one choice at a time.

use super::line::{Refusal, report};
use super::{Key, Session};
use crate::game::{Dir, Domain, Entity, Move, Over, Pick};

/// The longest jump over numbers that make no move.
const MOST_SKIPPED: i64 = 64;

/// The move in the making.
#[derive(Default)]
pub(super) struct Hand {
    pub action: usize,
    pub picks: Vec<Pick>,
    pub cursor: usize,
    pub number: i64,
    /// The piece that is an action's first choice. It stays in hand from move to move.
    pub held: Option<Entity>,
    /// Arrows lengthen the last move, which is a walk or a slide.
    pub going: bool,
}

/// What the keys are choosing.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Asking {
    Setup,
    /// The action has no choices.
    Go,
    Direction,
    Cell,
    Piece,
    Number(i64, i64),
    /// One of so many names.
    Name(i64),
    Walk(usize),
    /// The direction and the distance of a piece.
    Slide(i64, i64),
}

impl Asking {
    pub fn has_cursor(self) -> bool {
        matches!(self, Self::Setup | Self::Cell | Self::Piece)
    }
}

impl Session {
    fn choices(&self) -> &[(usize, Over)] {
        &self.line.board.stage.game.actions[self.hand.action].choices
    }

    pub fn asking(&self) -> Asking {
        let made = self.hand.picks.len();
        match self.line.position.move_space.actions[self.hand.action][made..] {
            _ if self.line.offer.is_some() => Asking::Setup,
            [] => Asking::Go,
            [Domain::Numbers(_, last), ..] if self.names(made).is_some() => Asking::Name(last + 1),
            [Domain::Directions, Domain::Numbers(low, high)]
                if made == 1 && self.hand.held.is_some() && self.names(2).is_none() =>
            {
                Asking::Slide(low, high)
            }
            [Domain::Directions, ..] => Asking::Direction,
            [Domain::Cells(_), ..] if self.choices()[made].1 == Over::Cells => Asking::Cell,
            [Domain::Cells(_), ..] => Asking::Piece,
            [Domain::Numbers(low, high), ..] => Asking::Number(low, high),
            [Domain::Walks(steps), ..] => Asking::Walk(steps as usize),
        }
    }

    /// What the choice at `index` is among, if that is a list of names.
    pub fn names(&self, index: usize) -> Option<&[String]> {
        if let (_, Over::Among(names)) = self.choices().get(index)? { Some(names) } else { None }
    }

    /// The name that the rules give to the choice at hand.
    pub fn choice_name(&self) -> &str {
        let vars = &self.line.board.stage.game.vars;
        self.choices().get(self.hand.picks.len()).map_or("", |choice| &vars[choice.0])
    }

    /// The pieces that the choice at `index` ranges over.
    fn pieces(&self, index: usize) -> Vec<Entity> {
        let Some((_, Over::Pieces(kinds))) = self.choices().get(index) else { return Vec::new() };
        self.line.position.world.entities(&self.line.board.stage.game, kinds)
    }

    /// The cells that Tab visits.
    fn stops(&self) -> Vec<usize> {
        match &self.line.offer {
            Some(offer) => offer.cells.iter().map(|&cell| cell as usize).collect(),
            None => self.pieces(self.hand.picks.len()).iter().map(|it| it.cells[0]).collect(),
        }
    }

    /// Puts the cursor, and the window, where the game begins.
    pub fn reach(&mut self) {
        let game = &*self.line.board.stage.game;
        let world = &self.line.position.world;
        let changing = game.changing_kinds();
        let alone = (0..game.kinds.len()).filter(|&it| changing[it] && world.count(game, it) == 1);
        let alone = alone.min_by_key(|&it| game.kinds[it].count.is_none());
        let hero = alone.map(|kind| world.entities(game, &[kind])[0].cells[0]);
        let stops = self.stops();
        let stop = hero.filter(|it| stops.contains(it)).or(stops.first().copied());
        self.hand.cursor = stop.or(hero).unwrap_or(0);
        self.scene = Some(self.hand.cursor);
        self.ask_anew();
    }

    /// Starts on a new move, with the piece in hand if it is still there.
    pub fn regrip(&mut self) {
        let held = self.hand.held.take().filter(|_| self.line.offer.is_none());
        let held = held.and_then(|held| self.pieces(0).into_iter().find(|it| it.id == held.id));
        (self.hand.picks, self.hand.going) = (Vec::new(), false);
        if let Some(piece) = &held {
            (self.hand.cursor, self.scene) = (piece.cells[0], Some(piece.cells[0]));
            self.hand.picks.push(Pick::Cell(piece.cells[0]));
        }
        self.hand.held = held;
        self.ask_anew();
    }

    fn release(&mut self) {
        self.hand.held = None;
        self.regrip();
    }

    fn ask_anew(&mut self) {
        self.hand.number = match self.asking() {
            Asking::Number(low, high) => self.hand.number.min(high).max(low),
            Asking::Name(count) => self.hand.number.rem_euclid(count),
            _ => self.hand.number,
        };
    }

    pub fn choose(&mut self, key: Key) -> Result<(), Refusal> {
        let asking = self.asking();
        let cursor = self.hand.cursor;
        match (key, asking) {
            (Key::Escape, _) => self.release(),
            (Key::Tab, _) => self.next_stop()?,
            (Key::Arrow(dir), _) if asking.has_cursor() => {
                self.point(self.line.board.stage.geometry.step(cursor, dir).unwrap_or(cursor));
            }
            (Key::Enter, Asking::Setup) => {
                let places = self.line.setup.len();
                self.line.toggle(cursor)?;
                if self.line.offer.is_none() || self.line.setup.len() != places {
                    self.changed();
                    self.reach();
                }
            }
            (_, Asking::Setup) => {}
            (Key::Char(digit @ '1'..='9'), _) => self.take_action(digit as usize - '1' as usize)?,
            (Key::Char(letter), _) => self.take_lettered(letter)?,
            (Key::Arrow(dir), Asking::Go) => self.scroll(dir),
            (Key::Enter, Asking::Go) => self.finish()?,
            (Key::Arrow(dir), Asking::Direction) => self.pick(Pick::Dir(dir))?,
            (Key::Enter, Asking::Cell) => self.pick(Pick::Cell(cursor))?,
            (Key::Enter, Asking::Piece) => self.take_piece()?,
            (Key::Arrow(dir), Asking::Number(low, high)) => {
                let number = self.hand.number.saturating_add((dir.cols - dir.rows).into());
                self.hand.number = number.min(high).max(low);
            }
            (Key::Enter, Asking::Number(low, high)) if low <= high => {
                self.pick(Pick::Number(self.hand.number))?;
            }
            (Key::Arrow(dir), Asking::Name(count)) => {
                self.hand.number =
                    (self.hand.number + i64::from(dir.rows + dir.cols)).rem_euclid(count);
            }
            (Key::Enter, Asking::Name(_)) => self.pick(Pick::Number(self.hand.number))?,
            (Key::Arrow(dir), Asking::Walk(most @ 1..)) => self.walk(dir, most)?,
            (Key::Arrow(dir), Asking::Slide(low, high)) => self.slide(dir, low, high)?,
            (Key::Enter, _) => self.release(),
            _ => {}
        }
        Ok(())
    }

    fn point(&mut self, cell: usize) {
        (self.hand.cursor, self.scene) = (cell, Some(cell));
    }

    /// Moves the cursor on. With a piece in hand, takes the next one instead.
    fn next_stop(&mut self) -> Result<(), Refusal> {
        let swaps = self.hand.held.is_some() && !self.asking().has_cursor();
        if swaps {
            self.release();
        }
        let stops = self.stops();
        let next = stops.iter().find(|&&cell| cell > self.hand.cursor).or(stops.first());
        next.into_iter().for_each(|&cell| self.point(cell));
        if swaps { self.take_piece() } else { Ok(()) }
    }

    /// An action without choices is played at once, and the one in hand stays.
    fn take_action(&mut self, action: usize) -> Result<(), Refusal> {
        match self.line.position.move_space.actions.get(action).map(Vec::len) {
            Some(0) => {
                self.make(self.line.try_move(&Move { action, picks: Default::default() })?);
                self.regrip();
            }
            Some(_) => {
                self.hand.action = action;
                self.release();
            }
            None => {}
        }
        Ok(())
    }

    fn take_lettered(&mut self, letter: char) -> Result<(), Refusal> {
        let anew = self.asking() != Asking::Piece;
        let pieces = self.pieces(if anew { 0 } else { self.hand.picks.len() });
        let letters = &self.line.position.world.letters;
        let named = |piece: &&Entity| letters.get(piece.id as usize) == Some(&letter.to_string());
        let Some(piece) = pieces.iter().find(named) else { return Ok(()) };
        if anew {
            self.release();
        }
        self.point(piece.cells[0]);
        self.take_piece()
    }

    fn take_piece(&mut self) -> Result<(), Refusal> {
        let made = self.hand.picks.len();
        let cursor = self.hand.cursor;
        let piece = self.pieces(made).into_iter().find(|piece| piece.cells.contains(&cursor));
        let piece = piece.ok_or(vec!["There is no piece to choose here; Tab finds one.".into()])?;
        let pick = Pick::Cell(piece.cells[0]);
        if made == 0 && self.choices().len() > 1 {
            self.hand.held = Some(piece);
        }
        self.pick(pick)
    }

    fn pick(&mut self, pick: Pick) -> Result<(), Refusal> {
        self.hand.picks.push(pick);
        if self.hand.picks.len() == self.choices().len() {
            return self.finish();
        }
        self.ask_anew();
        Ok(())
    }

    fn with(&self, more: impl IntoIterator<Item = Pick>) -> Move {
        let picks = self.hand.picks.iter().cloned().chain(more).collect();
        Move { action: self.hand.action, picks }
    }

    fn finish(&mut self) -> Result<(), Refusal> {
        let outcome = self.line.try_move(&self.with([])).map(|trial| self.make(trial));
        self.regrip();
        outcome
    }

    /// The last move, if arrows lengthen it.
    fn ongoing(&self) -> Option<Move> {
        self.line.moves.last().filter(|_| self.hand.going).cloned()
    }

    fn walk(&mut self, dir: Dir, most: usize) -> Result<(), Refusal> {
        if let Some(mut longer) = self.ongoing()
            && let Some(Pick::Walk(steps)) = longer.picks.last_mut()
        {
            if steps.last() == Some(&dir.reversed()) {
                steps.pop();
            } else {
                steps.push(dir);
            }
            match steps.len() {
                0 => return self.go(&[], true),
                length if length <= most => return self.go(&[longer], true),
                _ => self.regrip(),
            }
            if self.asking() != Asking::Walk(most) {
                return Ok(());
            }
        }
        self.go(&[self.with([Pick::Walk([dir][..].into())])], false)
    }

    fn slide(&mut self, dir: Dir, low: i64, high: i64) -> Result<(), Refusal> {
        let ongoing = self.ongoing();
        let (stem, from, by, amends) = match ongoing.as_ref().map(|it| &it.picks[..]) {
            Some([stem @ .., Pick::Number(far)]) if stem.last() == Some(&Pick::Dir(dir)) => {
                (stem.into(), far.saturating_add(1), 1, *far < high)
            }
            Some([stem @ .., Pick::Number(far)])
                if stem.last() == Some(&Pick::Dir(dir.reversed())) =>
            {
                if *far <= low.max(1) {
                    return self.go(&[], true);
                }
                (stem.into(), far - 1, -1, true)
            }
            _ => (Default::default(), 0, 0, false),
        };
        let (stem, from, by) = match amends {
            true => (stem, from, by),
            false => (self.with([Pick::Dir(dir)]).picks, low.max(1).min(high), 1),
        };
        let numbers = (0..MOST_SKIPPED).map(|skipped| from.saturating_add(by * skipped));
        let moves = numbers.take_while(|it| (low..=high).contains(it)).map(|number| {
            let picks = stem.iter().cloned().chain([Pick::Number(number)]).collect();
            Move { action: self.hand.action, picks }
        });
        self.go(&moves.collect::<Vec<_>>(), amends)
    }

    /// Plays the first of `moves` that is one. With `amends`, it takes the last move's place,
    /// and no moves at all take that one back.
    fn go(&mut self, moves: &[Move], amends: bool) -> Result<(), Refusal> {
        let last = self.ongoing().filter(|_| amends);
        if amends {
            self.line.undo().map_err(|why| report(&why))?;
        }
        let mut trials = moves.iter().map(|chosen| self.line.try_move(chosen));
        match trials.next().map(|first| first.or_else(|why| trials.flatten().next().ok_or(why))) {
            Some(Ok(trial)) => self.make(trial),
            Some(Err(why)) => {
                if let Some(last) = last {
                    self.line.commit(self.line.try_move(&last)?);
                }
                return Err(why);
            }
            None => {
                self.changed();
                self.regrip();
                return Ok(());
            }
        }
        // Choices other than a piece in hand stay made until the walk ends.
        if self.hand.picks.len() <= 1 && self.hand.held.is_some() {
            self.regrip();
            self.hand.going = self.hand.held.is_some();
        } else {
            self.hand.going = true;
        }
        Ok(())
    }
}
