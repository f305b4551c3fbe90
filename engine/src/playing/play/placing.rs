//! A setup in the making, one cell at a time.
//!
//! A `Place` with a set count ends with its last cell. One that is open, or that ends a placement
//! puzzle, is *filled in*: it ends with a win or when the player says so.

use gridwright_core::game::{Offer, Placed, Placement, Status, World};
use gridwright_search::Setup;
use gridwright_solve::Problem;
use gridwright_solve::solvers::sat::{Breach, breaches};

use super::history::{History, Refusal, watch};
use crate::error::Result;
use crate::loading::board::Board;
use crate::text::notation;

/// What follows the last entry of a setup that is not finished.
const UNFINISHED: &str = "...";

/// The `Place` at hand.
#[derive(Clone, Debug)]
pub(super) struct Placing {
    pub offer: Offer,
    /// The board before it.
    blank: World,
    pub is_filled_in: bool,
    /// The conditions that no further cell can mend, and those that do not hold as things stand.
    pub broken: Vec<Breach>,
    pub unmet: Vec<Breach>,
}

pub(super) fn sorted(setup: &[Placed]) -> Setup {
    let mut setup = Setup::from(setup);
    setup.iter_mut().for_each(|cells| cells.sort_unstable());
    setup
}

impl History {
    /// The start after the finished entries of a setup.
    pub(super) fn after_setup(board: Board, mut setup: Setup) -> Result<Self> {
        let mut position = board.unprepared()?;
        let (watch, game) = (watch(), board.game());
        let placing = loop {
            let mut machine = position.machine(&watch);
            let unmet = machine.set_up(&sorted(&setup));
            match unmet.map_err(|halt| position.explain(halt, &watch, "the setup"))? {
                Some((place, offer)) if place == setup.len() && offer.can_be_met() => {
                    setup.push(Placed::new());
                    if *offer.counts.end() > 0 && !offer.cells.is_empty() {
                        let blank = machine.into_world();
                        position.world = blank.clone();
                        let is_last = game.placed().count() == setup.len();
                        let is_filled_in = game.placed().nth(place).is_some_and(Placement::is_open)
                            || is_last && game.is_placement_puzzle();
                        let (broken, unmet) = (Vec::new(), Vec::new());
                        break Some(Placing { offer, blank, is_filled_in, broken, unmet });
                    }
                }
                _ => {
                    drop(machine);
                    position = board.set_up(&sorted(&setup), &watch, None)?;
                    break None;
                }
            }
        };
        let mut history = Self::at(board, position, setup, placing);
        history.show_placed()?;
        Ok(history)
    }

    /// The start with a setup whose last entry is not finished.
    pub(super) fn during_setup(board: Board, setup: &[Placed]) -> Result<Self, Refusal> {
        let Some((last, done)) = setup.split_last() else { return Ok(Self::new(board)?) };
        let mut history = Self::after_setup(board, done.into())?;
        let offer = history.placing.as_ref().map(|it| &it.offer);
        let Some(offer) = offer.filter(|_| history.setup.len() == setup.len()) else {
            return Err(Refusal::new("That entry of the setup leaves nothing to choose."));
        };
        if let Some(&option) = last.iter().find(|&&option| !offer.has(option)) {
            return Err(history.misplaced((option / offer.fillings) as usize));
        }
        history.setup[done.len()].clone_from(last);
        history.show_placed()?;
        Ok(history)
    }

    /// Goes to a setup as it is spelt.
    pub fn enter_setup(&mut self, text: &str) -> Result<(), Refusal> {
        match text.trim_end().strip_suffix(UNFINISHED) {
            Some(text) => self.edit(notation::read_first_entries(self.board.stage(), text)?),
            None => {
                self.go_to(Self::after_setup(self.board.clone(), self.board.read_setup(text)?)?)
            }
        }
    }

    /// What has been chosen, as [`enter_setup`](Self::enter_setup) takes it.
    pub fn spell_unfinished(&self, setup: &[Placed]) -> Vec<String> {
        let mut entries = notation::spell_setup(self.board.stage(), &sorted(setup));
        entries.last_mut().into_iter().for_each(|last| *last += &format!(" {UNFINISHED}"));
        entries
    }

    /// The `Place` at hand.
    pub fn placement(&self) -> Option<&Placement> {
        self.placing.as_ref().and(self.board.game().placed().nth(self.setup.len().checked_sub(1)?))
    }

    /// The name of what it puts down.
    pub fn placed_kind(&self) -> &str {
        self.placement().map_or("", |it| &self.board.game().kinds[it.thing.kind].name)
    }

    /// Its options that are chosen so far.
    pub fn marked(&self) -> &[u32] {
        self.placing.as_ref().and(self.setup.last()).map_or(&[], |cells| cells)
    }

    pub fn is_filling_in(&self) -> bool {
        self.placing.as_ref().is_some_and(|it| it.is_filled_in)
    }

    /// The filling that is chosen on `cell`.
    pub fn filling_on(&self, cell: usize) -> Option<u32> {
        let fillings = self.placing.as_ref()?.offer.fillings;
        self.marked().iter().find(|&it| it / fillings == cell as u32).map(|it| it % fillings)
    }

    /// Chooses `cell` with a filling, or with none takes it back.
    pub fn put(&mut self, cell: usize, filling: Option<u32>) -> Result<(), Refusal> {
        let mut setup = self.setup.clone();
        let (Some(Placing { offer, .. }), Some(options)) = (&self.placing, setup.last_mut()) else {
            return Ok(());
        };
        if offer.cells.binary_search(&(cell as u32)).is_err() {
            return Err(self.misplaced(cell));
        }
        options.retain(|option| *option / offer.fillings != cell as u32);
        options.extend(filling.map(|filling| cell as u32 * offer.fillings + filling));
        if options.len() > *offer.counts.end() {
            let (kind, most) = (self.placed_kind(), offer.counts.end());
            return Err(Refusal::new(format!("There are only {most} `{kind}`: take one back.")));
        }
        self.edit(setup)
    }

    fn misplaced(&self, cell: usize) -> Refusal {
        let cell = self.board.stage().geometry.spell(cell);
        Refusal::new(format!("`{}` cannot go on {cell}.", self.placed_kind()))
    }

    /// Goes to an unfinished `setup`, or past its `Place` if that is then at its end.
    fn edit(&mut self, setup: Setup) -> Result<(), Refusal> {
        let mut new = Self::during_setup(self.board.clone(), &setup)?;
        let Some(Placing { offer, is_filled_in, .. }) = &new.placing else {
            return self.go_to(new);
        };
        if offer.counts.contains(&new.marked().len()) {
            let after = Self::after_setup(self.board.clone(), setup);
            match after {
                _ if !is_filled_in => new = after?,
                Ok(after) if self.board.game().is_placement_puzzle() && after.is_won() => {
                    new = after
                }
                _ => {}
            }
        }
        self.go_to(new)
    }

    fn is_won(&self) -> bool {
        self.placing.is_none() && self.position.status == Status::Won
    }

    /// Ends the `Place` at hand. A puzzle that this does not win stays open, and shows what is wrong.
    pub fn close(&mut self) -> Result<(), Refusal> {
        let after = Self::after_setup(self.board.clone(), self.setup.clone());
        let is_puzzle = self.board.game().is_placement_puzzle();
        match (after, &mut self.placing) {
            (_, None) => Ok(()),
            (Ok(after), _) if !is_puzzle || after.placing.is_some() || after.is_won() => {
                self.go_to(after)
            }
            (after, Some(placing)) => {
                placing.broken.clone_from(&placing.unmet);
                match after {
                    Err(why) if placing.unmet.is_empty() => Err(why.into()),
                    _ => Err(Refusal::new("That is not a solution yet.")),
                }
            }
        }
    }

    fn go_to(&mut self, new: Self) -> Result<(), Refusal> {
        let mut edits = std::mem::take(&mut self.edits);
        edits.extend((self.is_filling_in() || new.is_filling_in()).then(|| self.setup.clone()));
        *self = Self { edits, ..new };
        Ok(())
    }

    /// Puts what is chosen on the board, and if it is filled in, sees which conditions that breaks.
    fn show_placed(&mut self) -> Result<()> {
        let (watch, setup) = (watch(), sorted(&self.setup));
        let (Some(placing), Some(options)) = (&mut self.placing, setup.last()) else {
            return Ok(());
        };
        let placement = self.board.game().placed().nth(setup.len() - 1);
        let Some(placement) = placement else { return Ok(()) };
        self.position.world = placing.blank.clone();
        let mut machine = self.position.machine(&watch);
        // A `Let` of the setup is not known here, and a field that reads one shows once the `Place` ends.
        let known = placement.thing.fields.iter().filter(|(_, value)| !value.open).cloned();
        let mut shown = placement.clone();
        shown.thing.fields = known.collect();
        let placed = machine.place(&shown, options);
        placed.map_err(|halt| self.position.explain(halt, &watch, "the setup"))?;
        self.position.world = machine.into_world();
        if !placing.is_filled_in {
            return Ok(());
        }
        let problem = Problem::new(&self.board.inner)?;
        placing.broken = breaches(&problem, &setup, false, &watch);
        placing.unmet = breaches(&problem, &setup, true, &watch);
        Ok(())
    }
}
