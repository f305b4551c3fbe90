//! The rules and the level that a request is about.

use std::cell::RefCell;
use std::sync::Arc;

use gridwright::inside::{self, written};
use gridwright::{Board, Rules, Scenario};
use gridwright_core::game::{Game, Stage};
use gridwright_core::{Board as CoreBoard, Flaw, Sheet};
use serde::Deserialize;

use crate::failure::{Failure, LONE_LEVEL, RULES, Result};
use crate::levels::named_files;

/// Nearly every request has the rules of the one before, and those remember what made them fast.
pub fn read_rules(text: &str) -> gridwright::Result<Rules> {
    thread_local! {
        static LATEST: RefCell<Option<(String, Rules)>> = RefCell::default();
    }
    let known = LATEST.take().filter(|(known, _)| known == text);
    let rules = known.map_or_else(|| Rules::parse(RULES, text), |(_, rules)| Ok(rules))?;
    LATEST.set(Some((text.into(), rules.clone())));
    Ok(rules)
}

/// All that an answer about one level depends on.
#[derive(Deserialize)]
pub struct Subject {
    pub rules: String,
    /// A scenario with one level.
    pub level: String,
}

impl Subject {
    pub fn board(&self) -> Result<Board> {
        // The reader takes some invalid boards for prose, but a drawing is known to be a board.
        let flaw =
            |why| Drawing::of(self).ok().and_then(|it| it.flaw).map_or(why, |it| it.why.into());
        self.board_under(read_rules(&self.rules)?).map_err(flaw)
    }

    pub fn board_under(&self, rules: Rules) -> Result<Board> {
        if let Some(file) = named_files(&self.level)?.first() {
            return Err(Failure(format!("This level is in {file}. Open or drop that file too.")));
        }
        let boards = Scenario::parse(LONE_LEVEL, &self.level, rules)?.boards()?;
        Ok(boards.into_iter().next().ok_or(Failure("There is no level.".into()))??)
    }
}

/// The game with no demands on a board, and nothing hidden.
pub fn lenient(game: &Game) -> Game {
    let mut game = game.clone();
    game.kinds.iter_mut().for_each(|kind| kind.count = None);
    game.looks.iter_mut().for_each(|look| look.hidden = false);
    (game.format.valid, game.warnings) = Default::default();
    game
}

pub fn lenient_rules(rules: &Rules) -> Rules {
    let strict = inside::core_rules(rules);
    inside::rules_of(gridwright_core::Rules {
        game: lenient(&strict.game).into(),
        ..strict.clone()
    })
}

/// The board of `sheet` in `game`, with the params of `stage`.
pub fn build(
    game: Arc<Game>,
    stage: &Stage,
    sheet: Sheet,
) -> std::result::Result<Box<CoreBoard>, Flaw> {
    let rules = gridwright_core::Rules { game, ..gridwright_core::Rules::of(stage) };
    let mut board = CoreBoard::lay_out(&rules, sheet, "level".into(), 1)?;
    board.validate(&|_| None).map(|()| board)
}

/// A level as it is drawn, which need not be valid.
pub struct Drawing {
    pub strict: Arc<Game>,
    pub board: CoreBoard,
    /// Why the rules refuse it.
    pub flaw: Option<Flaw>,
}

impl Drawing {
    pub fn of(subject: &Subject) -> Result<Self> {
        let rules = read_rules(&subject.rules)?;
        let strict = inside::core_rules(&rules).game.clone();
        let read = subject.board_under(rules.clone());
        let is_valid = read.is_ok();
        let board = read.or_else(|_| subject.board_under(lenient_rules(&rules)))?;
        let board = inside::core_board(&board).clone();
        let flaw = (!is_valid).then(|| build(strict.clone(), &board.stage, written(&board)).err());
        Ok(Self { strict, board, flaw: flaw.flatten() })
    }

    /// The cell that its flaw is about.
    pub fn flawed_cell(&self) -> Option<usize> {
        let CoreBoard { stage, written: [rows, cols], .. } = &self.board;
        let (row, col) = self.flaw.as_ref()?.place?;
        Some((rows.start + row) * stage.geometry.cols + cols.start + col)
    }
}
