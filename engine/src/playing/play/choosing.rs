//! How inputs build a move or a setup, one choice at a time.

use gridwright_core::game::{Choice, Dir, Domain, Entity, Move, Over, Pick};

use super::Play;
use super::line::Refusal;

/// The longest jump over numbers that make no move.
const MOST_SKIPPED: i64 = 64;

/// The move in the making.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hand {
    pub action: usize,
    pub picks: Vec<Pick>,
    pub cursor: usize,
    pub number: i64,
    /// The digits of `number` that were typed, with their sign.
    pub typed: String,
    /// The piece that is an action's first choice. It stays in hand from move to move.
    pub held: Option<Entity>,
    /// Arrows lengthen the last move, which is a walk or a slide.
    pub going: bool,
}

/// What a player can do with keys or a pointer. Its meaning depends on what is being [`Asking`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input {
    /// An arrow: it gives a direction, moves the cursor, or changes a number or a name.
    Up,
    /// An arrow.
    Down,
    /// An arrow.
    Left,
    /// An arrow.
    Right,
    /// Puts the cursor on a row and a column.
    Point(usize, usize),
    /// Goes on to the next piece or free cell; where a number is the first choice, the next action.
    Next,
    /// Chooses what is at hand, or lets go of a piece.
    Confirm,
    /// Starts the move over.
    Cancel,
    /// Takes up the action with this index in the rules. One without choices is played at once.
    Action(usize),
    /// Takes up the piece that has this letter. Where a number is asked for, digits and `-` type it.
    Letter(char),
    /// Chooses this number, or the name with this index.
    Number(i64),
}

/// What the next [`Input`] of a [`Play`] is to choose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Asking {
    /// A cell for a `Place`.
    Setup,
    /// Only whether to go on, as the action has no choices.
    Go,
    /// One of the four.
    Direction,
    /// Any cell.
    Cell,
    /// A piece, by one of its cells.
    Piece,
    /// A [number](Play::number) from the first to the second.
    Number(i64, i64),
    /// One of so many names, by its [index](Play::number).
    Name(i64),
    /// A walk of up to so many steps. It is played at once, and each further arrow amends it.
    Walk(usize),
    /// A direction and a distance in this range, for the piece in hand. Arrows amend these too.
    Slide(i64, i64),
}

impl Asking {
    pub(super) fn has_cursor(self) -> bool {
        matches!(self, Self::Setup | Self::Cell | Self::Piece)
    }
}

fn out_of_range(low: i64, high: i64) -> Refusal {
    Refusal::new(format!("The number is from {low} to {high}."))
}

impl Play {
    fn choices(&self) -> &[Choice] {
        &self.line.board.game().actions[self.hand.action].choices
    }

    /// The number, or the index of the name, that [`Input::Confirm`] would choose.
    pub fn number(&self) -> i64 {
        self.hand.number
    }

    /// What the next input is to choose.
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
            [Domain::Cells(_), ..] if self.choices()[made].over == Over::Cells => Asking::Cell,
            [Domain::Cells(_), ..] => Asking::Piece,
            [Domain::Numbers(low, high), ..] => Asking::Number(low, high),
            [Domain::Walks(steps), ..] => Asking::Walk(steps as usize),
        }
    }

    /// What the choice at `index` is among, if that is a list of names.
    pub(crate) fn names(&self, index: usize) -> Option<&[String]> {
        if let Over::Among(names) = &self.choices().get(index)?.over { Some(names) } else { None }
    }

    /// The pieces that the choice at `index` ranges over.
    fn pieces(&self, index: usize) -> Vec<Entity> {
        let Some(Choice { over: Over::Pieces(kinds), .. }) = self.choices().get(index) else {
            return Vec::new();
        };
        self.line.position.world.entities(self.line.board.game(), kinds)
    }

    /// The cells that [`Input::Next`] visits.
    fn stops(&self) -> Vec<usize> {
        match &self.line.offer {
            Some(offer) => offer.cells.iter().map(|&cell| cell as usize).collect(),
            None => self.pieces(self.hand.picks.len()).iter().map(|it| it.cells[0]).collect(),
        }
    }

    /// Puts the cursor where the game begins.
    pub(super) fn reach(&mut self) {
        let game = self.line.board.game();
        let world = &self.line.position.world;
        let changing = gridwright_solve::changing_kinds(game);
        let alone = (0..game.kinds.len()).filter(|&it| changing[it] && world.count(game, it) == 1);
        let alone = alone.min_by_key(|&it| game.kinds[it].count.is_none());
        let hero = alone.map(|kind| world.entities(game, &[kind])[0].cells[0]);
        let stops = self.stops();
        let stop = hero.filter(|it| stops.contains(it)).or(stops.first().copied());
        self.hand.cursor = stop.or(hero).unwrap_or(0);
        self.focus = Some(self.hand.cursor);
        self.ask_anew();
    }

    /// Starts on a new move, with the piece in hand if it is still there.
    pub(super) fn regrip(&mut self) {
        let held = if self.line.offer.is_none() { self.hand.held.take() } else { None };
        let held = held.and_then(|held| self.pieces(0).into_iter().find(|it| it.id == held.id));
        self.hand.picks.clear();
        self.hand.going = false;
        if let Some(piece) = &held {
            self.point(piece.cells[0]);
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
        self.hand.typed.clear();
        self.hand.number = match self.asking() {
            Asking::Number(low, high) => self.hand.number.min(high).max(low),
            Asking::Name(count) => self.hand.number.rem_euclid(count),
            _ => self.hand.number,
        };
    }

    /// Takes an input. Returns whether the position has changed, as by a move that it completes.
    pub fn input(&mut self, input: Input) -> Result<bool, Refusal> {
        let [up, down, left, right] = Dir::FOUR;
        let geometry = self.line.board.stage().geometry;
        self.story.clear();
        self.changed = false;
        match input {
            Input::Up => self.arrow(up)?,
            Input::Down => self.arrow(down)?,
            Input::Left => self.arrow(left)?,
            Input::Right => self.arrow(right)?,
            Input::Point(row, col) if row < geometry.rows && col < geometry.cols => {
                self.point(row * geometry.cols + col);
            }
            Input::Point(row, col) => {
                return Err(Refusal::new(format!("{row},{col} is off the board.")));
            }
            Input::Next
                if self.hand.picks.is_empty() && matches!(self.asking(), Asking::Number(..)) =>
            {
                self.next_action()
            }
            Input::Next => self.next_stop()?,
            Input::Confirm => self.confirm()?,
            Input::Cancel => self.release(),
            Input::Action(_) | Input::Letter(_) if self.asking() == Asking::Setup => {}
            Input::Letter(sign @ ('0'..='9' | '-'))
                if matches!(self.asking(), Asking::Number(..)) =>
            {
                self.type_number(sign)?
            }
            Input::Action(action) => self.take_action(action)?,
            Input::Letter(letter) => self.take_lettered(letter)?,
            Input::Number(number) => self.take_number(number)?,
        }
        Ok(self.changed)
    }

    fn arrow(&mut self, dir: Dir) -> Result<(), Refusal> {
        let Hand { cursor, number, .. } = self.hand;
        match self.asking() {
            Asking::Setup | Asking::Cell | Asking::Piece => {
                self.point(self.line.board.stage().geometry.step(cursor, dir).unwrap_or(cursor));
            }
            Asking::Direction => self.pick(Pick::Dir(dir))?,
            Asking::Number(low, high) => {
                let number = number.saturating_add((dir.cols - dir.rows).into());
                self.hand.number = number.min(high).max(low);
                self.hand.typed.clear();
            }
            Asking::Name(count) => {
                self.hand.number = (number + i64::from(dir.rows + dir.cols)).rem_euclid(count);
            }
            Asking::Go | Asking::Walk(0) => {}
            Asking::Walk(most) => self.walk(dir, most)?,
            Asking::Slide(low, high) => self.slide(dir, low, high)?,
        }
        Ok(())
    }

    /// Adds a digit to those typed, or starts anew with it where no number in the range begins so.
    fn type_number(&mut self, sign: char) -> Result<(), Refusal> {
        let Asking::Number(low, high) = self.asking() else { return Ok(()) };
        // The first number that begins with `digits` and is in the range.
        let completion = |digits: &str| {
            let stem: i128 = digits.parse().ok().or((digits == "-").then_some(-1))?;
            let mut spans =
                (0..19).map(|more| 10i128.pow(more)).take(if stem == 0 { 1 } else { 19 });
            spans.find_map(|span| {
                let [near, far] = [stem * span, stem * span + stem.signum() * (span - 1)];
                let nearest = near.min(high.into()).max(low.into());
                (near.min(far)..=near.max(far)).contains(&nearest).then_some(nearest as i64)
            })
        };
        let tries = [format!("{}{sign}", self.hand.typed), sign.to_string()];
        let found = tries.into_iter().find_map(|digits| Some((completion(&digits)?, digits)));
        (self.hand.number, self.hand.typed) = found.ok_or_else(|| out_of_range(low, high))?;
        Ok(())
    }

    fn take_number(&mut self, number: i64) -> Result<(), Refusal> {
        let (low, high) = match self.asking() {
            Asking::Number(low, high) => (low, high),
            Asking::Name(count) => (0, count - 1),
            _ => return Ok(()),
        };
        if !(low..=high).contains(&number) {
            return Err(out_of_range(low, high));
        }
        self.hand.number = number;
        self.pick(Pick::Number(number))
    }

    fn next_action(&mut self) {
        self.hand.action = (self.hand.action + 1) % self.line.position.move_space.actions.len();
        self.release();
    }

    fn confirm(&mut self) -> Result<(), Refusal> {
        match self.asking() {
            Asking::Setup => {
                let places = self.line.setup.len();
                self.line.toggle(self.hand.cursor)?;
                if self.line.offer.is_none() || self.line.setup.len() != places {
                    self.changed = true;
                    self.reach();
                }
            }
            Asking::Go => self.finish()?,
            Asking::Cell => self.pick(Pick::Cell(self.hand.cursor))?,
            Asking::Piece => self.take_piece()?,
            Asking::Number(low, high) if low > high => self.release(),
            Asking::Number(..) | Asking::Name(_) => self.pick(Pick::Number(self.hand.number))?,
            Asking::Direction | Asking::Walk(_) | Asking::Slide(..) => self.release(),
        }
        Ok(())
    }

    fn point(&mut self, cell: usize) {
        self.hand.cursor = cell;
        self.focus = Some(cell);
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
        let piece = piece.ok_or(Refusal::new("There is no piece to choose here."))?;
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
        if self.hand.going { self.line.moves.last().cloned() } else { None }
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
        let last = if amends { self.ongoing() } else { None };
        if amends {
            self.line.undo()?;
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
                self.changed = true;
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
