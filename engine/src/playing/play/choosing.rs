//! How inputs build a move or a setup, one choice at a time.

use gridwright_core::game::{Choice, Dir, Domain, Entity, Move, Over, Pick};

use super::Play;
use super::history::Refusal;
use super::input::{Asking, Input};

/// The longest jump over numbers that make no move.
const MOST_SKIPPED: i64 = 64;

/// The choices made so far for the next move.
#[derive(Clone, Debug, Default)]
pub(super) struct Selection {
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

fn out_of_range(low: i64, high: i64) -> Refusal {
    Refusal::new(format!("The number is from {low} to {high}."))
}

impl Play {
    pub(super) fn choices(&self) -> &[Choice] {
        &self.history.board.game().actions[self.selection.action].choices
    }

    /// The number, or the index of the name, that [`Input::Confirm`] would choose.
    pub fn number(&self) -> i64 {
        self.selection.number
    }

    /// What the next input is to choose.
    pub fn asking(&self) -> Asking {
        let made = self.selection.picks.len();
        match self.history.position.move_space.actions[self.selection.action][made..] {
            _ if self.history.placing.is_some() => Asking::Setup,
            [] => Asking::Go,
            [Domain::Numbers(_, last), ..] if self.names(made).is_some() => Asking::Name(last + 1),
            [Domain::Directions, Domain::Numbers(low, high)]
                if made == 1
                    && self.can_amend()
                    && self.selection.held.is_some()
                    && self.names(2).is_none() =>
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
    pub(super) fn names(&self, index: usize) -> Option<&[String]> {
        if let Over::Among(names) = &self.choices().get(index)?.over { Some(names) } else { None }
    }

    /// The pieces that the choice at `index` ranges over.
    pub(super) fn pieces(&self, index: usize) -> Vec<Entity> {
        let Some(Choice { over: Over::Pieces(kinds), .. }) = self.choices().get(index) else {
            return Vec::new();
        };
        self.history.position.world.entities(self.history.board.game(), kinds)
    }

    /// The cells that [`Input::Next`] visits.
    fn stops(&self) -> Vec<usize> {
        match &self.history.placing {
            Some(placing) => placing.offer.cells.iter().map(|&cell| cell as usize).collect(),
            None => self.pieces(self.selection.picks.len()).iter().map(|it| it.cells[0]).collect(),
        }
    }

    /// Puts the cursor where the game begins.
    pub(super) fn place_cursor(&mut self) {
        let game = self.history.board.game();
        let world = &self.history.position.world;
        let changing = gridwright_solve::changing_kinds(game);
        let alone = (0..game.kinds.len()).filter(|&it| changing[it] && world.count(game, it) == 1);
        let alone = alone.min_by_key(|&it| game.kinds[it].count.is_none());
        let hero = alone.map(|kind| world.entities(game, &[kind])[0].cells[0]);
        let stops = self.stops();
        let stop = hero.filter(|it| stops.contains(it)).or(stops.first().copied());
        self.selection.cursor = stop.or(hero).unwrap_or(0);
        self.focus = Some(self.selection.cursor);
        self.reset_number();
    }

    /// Starts on a new move, with the piece in hand if it is still there.
    pub(super) fn begin_move(&mut self) {
        let held = self
            .selection
            .held
            .take()
            .filter(|_| self.history.placing.is_none() && self.can_amend());
        self.take_up_own_action();
        let held = held.and_then(|held| self.pieces(0).into_iter().find(|it| it.id == held.id));
        self.selection.picks.clear();
        self.selection.going = false;
        if let Some(piece) = &held {
            self.point(piece.cells[0]);
            self.selection.picks.push(Pick::Cell(piece.cells[0]));
        }
        self.selection.held = held;
        self.reset_number();
    }

    /// Whether a move can be lengthened after it is made. It cannot once another has had a say.
    fn can_amend(&self) -> bool {
        !self.history.board.game().needs_policy()
    }

    /// If the action in hand is the other player's, takes the first that is not.
    pub(super) fn take_up_own_action(&mut self) {
        let (actions, mover) = (&self.history.board.game().actions, self.history.position.mover());
        let is_own = |&index: &usize| actions[index].player.is_none_or(|it| Some(it) == mover);
        let own = [self.selection.action].into_iter().chain(0..actions.len()).find(is_own);
        self.selection.action = own.unwrap_or(0);
    }

    fn release(&mut self) {
        self.selection.held = None;
        self.begin_move();
    }

    fn reset_number(&mut self) {
        self.selection.typed.clear();
        self.selection.number = match self.asking() {
            Asking::Number(low, high) => self.selection.number.min(high).max(low),
            Asking::Name(count) => self.selection.number.rem_euclid(count),
            _ => self.selection.number,
        };
    }

    /// Takes an input. Returns whether the position has changed, as by a move that it completes.
    pub fn input(&mut self, input: Input) -> Result<bool, Refusal> {
        let [up, down, left, right] = Dir::FOUR;
        let geometry = self.history.board.stage().geometry;
        self.story.clear();
        self.changed = false;
        if let Some(outcome) = self.place_by(input) {
            return outcome.map(|()| self.changed);
        }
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
                if self.selection.picks.is_empty()
                    && matches!(self.asking(), Asking::Number(..)) =>
            {
                self.next_action()
            }
            Input::Next => self.next_stop()?,
            Input::Confirm => self.confirm()?,
            Input::Cancel => self.release(),
            Input::Done => {}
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
        let Selection { cursor, number, .. } = self.selection;
        match self.asking() {
            Asking::Setup | Asking::Cell | Asking::Piece => {
                self.point(self.history.board.stage().geometry.step(cursor, dir).unwrap_or(cursor));
            }
            Asking::Direction => self.pick(Pick::Dir(dir))?,
            Asking::Number(low, high) => {
                let number = number.saturating_add((dir.cols - dir.rows).into());
                self.selection.number = number.min(high).max(low);
                self.selection.typed.clear();
            }
            Asking::Name(count) => {
                self.selection.number = (number + i64::from(dir.rows + dir.cols)).rem_euclid(count);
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
        let tries = [format!("{}{sign}", self.selection.typed), sign.to_string()];
        let found = tries.into_iter().find_map(|digits| Some((completion(&digits)?, digits)));
        (self.selection.number, self.selection.typed) =
            found.ok_or_else(|| out_of_range(low, high))?;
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
        self.selection.number = number;
        self.pick(Pick::Number(number))
    }

    fn next_action(&mut self) {
        self.selection.action =
            (self.selection.action + 1) % self.history.position.move_space.actions.len();
        self.release();
    }

    fn confirm(&mut self) -> Result<(), Refusal> {
        match self.asking() {
            Asking::Setup => {}
            Asking::Go => self.finish()?,
            Asking::Cell => self.pick(Pick::Cell(self.selection.cursor))?,
            Asking::Piece => self.take_piece()?,
            Asking::Number(low, high) if low > high => self.release(),
            Asking::Number(..) | Asking::Name(_) => {
                self.pick(Pick::Number(self.selection.number))?
            }
            Asking::Direction | Asking::Walk(_) | Asking::Slide(..) => self.release(),
        }
        Ok(())
    }

    fn point(&mut self, cell: usize) {
        self.selection.cursor = cell;
        self.focus = Some(cell);
    }

    /// Moves the cursor on. With a piece in hand, takes the next one instead.
    fn next_stop(&mut self) -> Result<(), Refusal> {
        let swaps = self.selection.held.is_some() && !self.asking().has_cursor();
        if swaps {
            self.release();
        }
        let stops = self.stops();
        let next = stops.iter().find(|&&cell| cell > self.selection.cursor).or(stops.first());
        next.into_iter().for_each(|&cell| self.point(cell));
        if swaps { self.take_piece() } else { Ok(()) }
    }

    /// An action without choices is played at once, and the one in hand stays.
    fn take_action(&mut self, action: usize) -> Result<(), Refusal> {
        match self.history.position.move_space.actions.get(action).map(Vec::len) {
            Some(0) => {
                self.make(self.history.try_move(&Move::new(action, Default::default()))?);
                self.begin_move();
            }
            Some(_) => {
                self.selection.action = action;
                self.release();
            }
            None => {}
        }
        Ok(())
    }

    fn take_lettered(&mut self, letter: char) -> Result<(), Refusal> {
        let anew = self.asking() != Asking::Piece;
        let pieces = self.pieces(if anew { 0 } else { self.selection.picks.len() });
        let letters = &self.history.position.world.letters;
        let named = |piece: &&Entity| letters.get(piece.id as usize) == Some(&letter.to_string());
        let Some(piece) = pieces.iter().find(named) else { return Ok(()) };
        if anew {
            self.release();
        }
        self.point(piece.cells[0]);
        self.take_piece()
    }

    fn take_piece(&mut self) -> Result<(), Refusal> {
        let made = self.selection.picks.len();
        let cursor = self.selection.cursor;
        let piece = self.pieces(made).into_iter().find(|piece| piece.cells.contains(&cursor));
        let piece = piece.ok_or(Refusal::new("There is no piece to choose here."))?;
        let pick = Pick::Cell(piece.cells[0]);
        if made == 0 && self.choices().len() > 1 {
            self.selection.held = Some(piece);
        }
        self.pick(pick)
    }

    fn pick(&mut self, pick: Pick) -> Result<(), Refusal> {
        self.selection.picks.push(pick);
        if self.selection.picks.len() == self.choices().len() {
            return self.finish();
        }
        self.reset_number();
        Ok(())
    }

    fn with(&self, more: impl IntoIterator<Item = Pick>) -> Move {
        let picks = self.selection.picks.iter().cloned().chain(more).collect();
        Move::new(self.selection.action, picks)
    }

    fn finish(&mut self) -> Result<(), Refusal> {
        let outcome = self.history.try_move(&self.with([])).map(|trial| self.make(trial));
        self.begin_move();
        outcome
    }

    /// The last move, if arrows lengthen it.
    fn ongoing(&self) -> Option<Move> {
        if self.selection.going { self.history.moves.last().cloned() } else { None }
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
                _ => self.begin_move(),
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
            Move::new(self.selection.action, picks)
        });
        self.go(&moves.collect::<Vec<_>>(), amends)
    }

    /// Plays the first of `moves` that is one. With `amends`, it takes the last move's place,
    /// and no moves at all take that one back.
    fn go(&mut self, moves: &[Move], amends: bool) -> Result<(), Refusal> {
        let last = if amends { self.ongoing() } else { None };
        if amends {
            self.history.undo()?;
        }
        let mut trials = moves.iter().map(|chosen| self.history.try_move(chosen));
        match trials.next().map(|first| first.or_else(|why| trials.flatten().next().ok_or(why))) {
            Some(Ok(trial)) => self.make(trial),
            Some(Err(why)) => {
                if let Some(last) = last {
                    self.history.commit(self.history.try_move(&last)?);
                }
                return Err(why);
            }
            None => {
                self.changed = true;
                self.begin_move();
                return Ok(());
            }
        }
        // Choices other than a piece in hand stay made until the walk ends.
        if !self.can_amend() || self.selection.picks.len() <= 1 && self.selection.held.is_some() {
            self.begin_move();
            self.selection.going = self.selection.held.is_some();
        } else {
            self.selection.going = true;
        }
        Ok(())
    }
}
