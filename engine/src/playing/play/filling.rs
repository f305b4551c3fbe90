//! The inputs, the marks and the hints of a setup.

use gridwright_core::wording::plural;
use gridwright_solve::solvers::sat::Breach;

use super::Play;
use super::history::Refusal;
use super::input::Input;
use crate::solving::solve::Solution;
use crate::text::notation::spell_option;

/// More values than this are typed, and not listed.
const MOST_LISTED: u32 = 64;

impl Play {
    /// Takes an input during the setup, unless it only moves the cursor.
    pub(super) fn place_by(&mut self, input: Input) -> Option<Result<(), Refusal>> {
        let (cell, before) = (self.selection.cursor, self.history.setup.len());
        let (fillings, present) =
            (self.history.placing.as_ref()?.offer.fillings, self.history.filling_on(cell));
        let was_filling_in = self.history.is_filling_in();
        let typed = std::mem::take(&mut self.selection.typed);
        let outcome = match input {
            Input::Confirm => {
                let next = present.map_or(0, |filling| filling + 1);
                self.history.put(cell, (next < fillings).then_some(next))
            }
            Input::Number(index) if (0..fillings.into()).contains(&index) => {
                self.history.put(cell, Some(index as u32).filter(|&it| present != Some(it)))
            }
            Input::Letter(sign @ ('0'..='9' | '-')) => self.type_value(typed, sign),
            Input::Cancel if was_filling_in && present.is_some() => self.history.put(cell, None),
            Input::Done if was_filling_in => self.history.close(),
            Input::Number(_) | Input::Letter(_) | Input::Action(_) | Input::Done => {
                return Some(Ok(()));
            }
            _ => return None,
        };
        let has_moved_on = self.history.placing.is_none() || self.history.setup.len() != before;
        self.changed = has_moved_on || was_filling_in && outcome.is_ok();
        if has_moved_on {
            self.place_cursor();
        }
        Some(outcome)
    }

    /// Adds a digit to those `typed` on this cell, or else starts anew with it.
    fn type_value(&mut self, typed: String, sign: char) -> Result<(), Refusal> {
        let stage = self.history.board.stage();
        let open = self.history.placement().map_or(&[][..], |it| &it.open);
        let &[field] = open else { return Ok(()) };
        let bounds = stage.fields[field];
        if stage.game.fields[field].ty != gridwright_core::game::Type::Number {
            return Ok(());
        }
        let filling = |digits: &str| {
            let value = digits.parse().ok().filter(|it| (bounds.min..=bounds.max).contains(it))?;
            u32::try_from(i64::abs_diff(value, bounds.min)).ok()
        };
        let longer = format!("{typed}{sign}");
        self.selection.typed = if filling(&longer).is_some() { longer } else { sign.into() };
        match filling(&self.selection.typed) {
            None if matches!(sign, '1'..='9') && bounds.max < 10 => {
                Err(Refusal::new(format!("The number is from {} to {}.", bounds.min, bounds.max)))
            }
            filling => self.history.put(self.selection.cursor, filling),
        }
    }

    /// The values that a cell can be given, if there are several and not too many.
    pub(super) fn values(&self) -> Vec<String> {
        let (stage, Some(placement)) = (self.board().stage(), self.history.placement()) else {
            return Vec::new();
        };
        let listed = Some(placement.fillings(stage)).filter(|it| (2..=MOST_LISTED).contains(it));
        let value =
            |filling| spell_option(stage, placement, filling)["0,0=".len()..].replace('=', " ");
        (0..listed.unwrap_or(0)).map(value).collect()
    }

    /// A sentence for each condition that is broken, or else for the first that is still to be met.
    pub(super) fn conditions(&self) -> Vec<String> {
        let (stage, Some(placing)) = (self.board().stage(), &self.history.placing) else {
            return Vec::new();
        };
        let sentence = |lead: &str, Breach { condition, cells }: &Breach| {
            let place = match cells[..] {
                [] => String::new(),
                [only] => format!(", at {}", stage.geometry.spell(only)),
                [first, ref more @ ..] => {
                    format!(
                        ", at {} and {}",
                        stage.geometry.spell(first),
                        plural(more.len(), "more cell")
                    )
                }
            };
            format!("{lead}: `{}`{place}", stage.game.source.excerpt(*condition))
        };
        match &placing.broken[..] {
            [] => Vec::from_iter(placing.unmet.first().map(|it| sentence("Still to meet", it))),
            broken => broken.iter().map(|it| sentence("Broken", it)).collect(),
        }
    }

    /// The cells on which what is filled in breaks a condition, whatever else is placed. After
    /// [`Input::Done`] is refused, they are all those on which one does not hold.
    pub fn broken_cells(&self) -> Vec<(usize, usize)> {
        let broken = self.history.placing.iter().flat_map(|placing| &placing.broken);
        let mut cells = Vec::from_iter(broken.flat_map(|it| &it.cells).map(|&it| self.place(it)));
        cells.sort_unstable();
        cells.dedup();
        cells
    }

    /// The setup as [`enter`](Self::enter) takes it, in entries. While it is filled in, the last ends in `...`.
    pub fn setup(&self) -> Vec<String> {
        match &self.history.placing {
            None => self.position().setup().to_vec(),
            Some(placing)
                if placing.is_filled_in
                    && self.history.setup.concat().len() + self.history.setup.len() > 1 =>
            {
                self.history.spell_unfinished(&self.history.setup)
            }
            Some(_) => Vec::new(),
        }
    }

    /// While a setup is filled in: one change that brings it nearer to that of a [hint](Self::hint),
    /// in words, and as the text to [`enter`](Self::enter).
    pub fn step_toward(&self, hint: &Solution) -> Option<(String, String)> {
        let history = &self.history;
        let goal = &hint.answer.accepted().filter(|_| history.is_filling_in())?.setup;
        let mut setup = super::placing::sorted(&history.setup);
        let place = (0..setup.len()).find(|&it| goal.get(it) != Some(&setup[it]));
        let Some(place) = place else {
            let whole = crate::text::notation::spell_setup(self.board().stage(), goal);
            let next =
                history.spell_unfinished(&[&goal[..setup.len()], &[Default::default()]].concat());
            let text = if goal.len() > setup.len() { next } else { whole };
            return Some((
                format!("end the placing of `{}`", history.placed_kind()),
                text.join("; "),
            ));
        };
        setup.truncate(place + 1);
        let (stage, wanted) = (self.board().stage(), goal.get(place)?);
        let placement = stage.game.placed().nth(place)?;
        let (verb, option) = match setup[place].iter().position(|it| !wanted.contains(it)) {
            Some(wrong) => ("take back", setup[place].remove(wrong)),
            None => {
                let missing = *wanted.iter().find(|it| !setup[place].contains(it))?;
                setup[place].push(missing);
                ("place", missing)
            }
        };
        let (kind, option) =
            (&stage.game.kinds[placement.thing.kind].name, spell_option(stage, placement, option));
        Some((format!("{verb} `{kind} {option}`"), history.spell_unfinished(&setup).join("; ")))
    }
}
