//! A valid start for a game.

mod patterns;
mod reach;
mod validate;

use std::ops::Range;
use std::sync::Arc;

use crate::error::{Diagnostic, ErrorKind, Result};
use crate::game::{Action, Domain, Expr, MoveSpace, Over, Stage, World};
use crate::reader::{Origin, Reader, Sheet, Side};
use crate::rules::Rules;
use crate::wording::grouped;

#[derive(Clone, Debug)]
pub struct Board {
    pub stage: Stage,
    /// With the margin and the padding.
    pub sheet: Sheet,
    /// The rows and the columns that were written, without the margin and the padding.
    pub written: [Range<usize>; 2],
    pub title: Option<String>,
    /// As its scenario says: it is there for tests; it is too large to search whole.
    pub is_fixture: bool,
    pub is_large: bool,
    pub warnings: Vec<Diagnostic>,
    /// Which of the rules' own warnings are among `warnings`, by index.
    pub warned: Vec<usize>,
    file: Arc<str>,
    line: usize,
    /// The state to start from, in place of the sheet's.
    pub resumed: Option<World>,
}

/// A reason to refuse a board.
pub struct Flaw {
    pub why: Diagnostic,
    /// The row and the column of the flaw, as they were written.
    pub place: Option<(usize, usize)>,
    /// The board may be sound, but was not checked to the end.
    is_limit: bool,
}

impl Board {
    /// Reads the board that `text` starts with. Titles, notes and run lengths are not read.
    pub fn read(rules: &Rules, text: &str) -> Result<Self> {
        let origin = Origin { file: "board".into(), ..Origin::default() };
        let mut reader = Reader::new(rules.game.clone(), origin, text.as_bytes());
        let sheet = reader.read_parts().map_err(|why| why.fail(ErrorKind::Board))?;
        Self::admit(rules, &reader, sheet).map(|board| *board)
    }

    /// The board of the sheet that `reader` has just made, if the rules accept it. The board
    /// is boxed, as moving a small board would otherwise take as long as solving it.
    pub fn admit(rules: &Rules, reader: &Reader, mut sheet: Sheet) -> Result<Box<Self>> {
        let locate = |Flaw { why, place, .. }| reader.locate(why, place).fail(ErrorKind::Board);
        let otherwise = sheet.otherwise.take();
        let board = Self::lay_out(rules, sheet, reader.origin.file.clone(), reader.line());
        let stop_reason = rules.guard.as_ref().map(|guard| guard.begin());
        let must_stop = |bytes| stop_reason.as_ref().and_then(|stop_reason| stop_reason(bytes));
        match board.and_then(|mut it| it.validate(&must_stop).map(|()| it)) {
            Ok(board) => Ok(board),
            Err(Flaw { why, is_limit: true, .. }) => {
                Err(reader.locate(why, None).fail(ErrorKind::Limit))
            }
            Err(flaw) => otherwise.map_or(Err(locate(flaw)), |it| Self::admit(rules, reader, *it)),
        }
    }

    /// Pads `sheet` and works out the board's constants, but leaves it to [`Self::validate`] to
    /// look at its cells. Messages place the board on `line` of `file`.
    pub fn lay_out(
        rules: &Rules,
        sheet: Sheet,
        file: Arc<str>,
        line: usize,
    ) -> Result<Box<Self>, Flaw> {
        let Sheet { rows, cols, .. } = sheet;
        let mut params = rules.params.clone();
        for (param, value) in sheet.params.iter().filter(|(param, _)| !rules.firm[*param]) {
            params[*param].clone_from(value);
        }
        let stage = Stage::bare(rules.game.clone(), rows, cols, params);
        let mut board = Box::new(Self {
            stage,
            sheet,
            written: [0..rows, 0..cols],
            title: None,
            is_fixture: false,
            is_large: false,
            warnings: Vec::new(),
            warned: Vec::new(),
            file,
            line,
            resumed: None,
        });
        let grows = board.pad()?;
        board.tile()?;
        board.stage.counters = board.bounds(&rules.game.counters)?;
        board.stage.fields = board.bounds(&rules.game.fields)?;
        board.check_fillings()?;
        board.stage.most_moves =
            rules.game.goal.moves.as_ref().map(|it| board.most_moves(it)).transpose()?;
        board.stage.walls = std::mem::take(&mut board.sheet.walls);
        board.stage.patterns = board.patterns()?;
        board.stage.plane = grows.then(|| board.plane()).transpose()?;
        Ok(board)
    }

    /// The same board on `stage`, which is its own stage after it has [grown](Stage::grown).
    pub fn on(&self, stage: &Stage) -> Self {
        let mut board = Self { stage: stage.clone(), ..self.clone() };
        let (Some(plane), Some(token)) = (&stage.plane, stage.game.format.blank()) else {
            return board;
        };
        let (from, to) = (self.stage.geometry, stage.geometry);
        let [above, left] = [0, 1].map(|it| plane.written[it].start - self.written[it].start);
        let sides = [above, to.rows - from.rows - above, left, to.cols - from.cols - left];
        board.sheet.surround(sides.map(|lines| Side { lines, token }));
        board.written = plane.written.clone();
        let whole = [0..from.rows, 0..from.cols];
        board.resumed = board.resumed.map(|world| world.copied(from, &whole, to, (above, left)));
        board
    }

    /// The bytes of the board as written, and the bytes of each of its [`World`]s.
    pub fn bytes(&self) -> (usize, usize) {
        let (game, cells) = (&self.stage.game, self.stage.geometry.cells());
        (
            cells + 8 * self.sheet.its.len() + self.stage.walls.len(),
            cells * (5 * game.layers + 8 * game.fields.len()),
        )
    }

    /// A message about the board as a whole.
    pub fn diagnose(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).on_line(&self.file, self.line)
    }

    /// The board before its setup.
    pub fn world(&self) -> World {
        let world = self.resumed.clone().map_or_else(|| self.build_world(), Ok);
        world.unwrap_or_else(|_| unreachable!("the board was validated"))
    }

    /// A board that starts at `world`, with the setup done and so many moves `played`.
    pub fn resume(&self, world: World, played: u32) -> Self {
        let mut game = self.stage.game.clone();
        if !game.setup.is_empty() {
            Arc::make_mut(&mut game).setup.clear();
        }
        let most_moves = self.stage.most_moves.map(|most| most.saturating_sub(played));
        let stage = Stage { game, most_moves, ..self.stage.clone() };
        Self { stage, resumed: Some(world), ..self.clone() }
    }

    pub fn move_space(&self) -> Result<MoveSpace> {
        let number = |expr: &Expr| {
            self.constant(expr, 0)
                .map_err(|flaw| flaw.why.on_line(&self.file, self.line).fail(ErrorKind::Board))
        };
        let domain = |over: &Over| match over {
            &Over::Directions => Ok(Domain::Directions),
            Over::Cells | Over::Pieces(_) => Ok(Domain::Cells(self.stage.geometry.cells())),
            Over::Range(low, high) => Ok(Domain::Numbers(number(low)?, number(high)?)),
            Over::Among(names) => Ok(Domain::Numbers(0, names.len() as i64 - 1)),
            Over::Walks(steps) => match number(steps)? {
                steps @ 0.. => Ok(Domain::Walks(steps.min(30) as u32)),
                negative => {
                    let message = format!("a walk cannot have {negative} steps");
                    Err(self.stage.game.source.diagnose(steps.span, message).fail(ErrorKind::Board))
                }
            },
        };
        let domains = |action: &Action| action.choices.iter().map(|it| domain(&it.over)).collect();
        let actions = self.stage.game.actions.iter().map(domains);
        let moves = MoveSpace { actions: actions.collect::<Result<_>>()? };
        if moves.size() <= u32::MAX.into() {
            return Ok(moves);
        }
        let most = grouped(u32::MAX);
        let message = format!("the actions have over {most} combinations of choices on this board");
        let largest =
            (0..moves.actions.len()).max_by_key(|&it| MoveSpace::action_size(&moves.actions[it]));
        let name = &self.stage.game.actions[largest.unwrap_or(0)].name;
        let help = format!("narrow the choices of `{name}`, or the params that they use");
        Err(self.diagnose(message).help(help).fail(ErrorKind::Board))
    }
}
