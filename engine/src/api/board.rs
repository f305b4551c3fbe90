//! Boards, as they come from a file.

use std::io::Read;
use std::sync::Arc;

use super::Rules;
use super::validate::Refusal;
use crate::error::{Diagnostic, Error, ErrorKind, Result, grouped};
use crate::game::{Domain, Edge, Geometry, MoveSpace, Over, Stage, World};
use crate::native::Native;
use crate::syntax::board::{Origin, Reader, Sheet};

/// A valid start for a game, with the values of its params.
#[derive(Clone, Debug)]
pub struct Board {
    pub(crate) stage: Stage,
    pub(crate) sheet: Sheet,
    pub(crate) native: Option<Native>,
    pub(crate) title: Option<String>,
    warnings: Vec<Diagnostic>,
    file: Arc<str>,
    line: usize,
    /// The state to start from, in place of the sheet's.
    resumed: Option<World>,
}

/// The boards of a file. A bad one is an error, and those after it follow where their start is plain.
pub struct Boards<'a> {
    rules: Rules,
    file: Arc<str>,
    reader: Reader<'a>,
}

impl std::fmt::Debug for Boards<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Boards").field("file", &self.file).finish_non_exhaustive()
    }
}

impl Iterator for Boards<'_> {
    type Item = Result<Board>;

    fn next(&mut self) -> Option<Result<Board>> {
        loop {
            let mut board = self.reader.read()?.and_then(|mut sheet| {
                let otherwise = sheet.otherwise.take();
                self.admit(sheet).or_else(|why| otherwise.map_or(Err(why), |it| self.admit(*it)))
            });
            if board.is_ok() || !self.reader.retract() {
                let warnings = self.reader.take_warnings();
                if let Ok(board) = &mut board {
                    board.warnings = warnings;
                }
                return Some(board);
            }
        }
    }
}

impl<'a> Boards<'a> {
    pub(crate) fn new(rules: Rules, origin: Origin, input: impl Read + Send + 'a) -> Self {
        Self {
            file: origin.file.clone(),
            reader: Reader::new(rules.game.clone(), origin, input),
            rules,
        }
    }

    /// The board of a text that must hold just one.
    pub(crate) fn only(mut self) -> Result<Board> {
        let board = self.next().unwrap_or_else(|| Err(Error::request("there is no board")))?;
        let second = Diagnostic::new("a second board starts here, where there should be one");
        self.next()
            .map_or(Ok(board), |_| Err(self.reader.locate(second, None).fail(ErrorKind::Board)))
    }

    fn admit(&self, sheet: Sheet) -> Result<Board> {
        let Rules { game, native, params, .. } = &self.rules;
        let geometry =
            Geometry { rows: sheet.rows, cols: sheet.cols, wraps: game.edge == Edge::Wrap };
        let mut values: Vec<_> = params.iter().map(|(value, _)| value.clone()).collect();
        for &(param, value) in sheet.params.iter().filter(|(param, _)| !params[*param].1) {
            values[param][0] = value;
        }
        let stage = Stage {
            game: game.clone(),
            geometry,
            params: values,
            counters: Vec::new(),
            fields: Vec::new(),
        };
        let title = self.reader.title().map(String::from);
        let file = self.file.clone();
        let line = self.reader.line();
        let mut board = Board {
            stage,
            sheet,
            native: *native,
            title,
            warnings: Vec::new(),
            file,
            line,
            resumed: None,
        };
        let mut corner = (0, 0);
        let checked = board.pad().and_then(|added| {
            corner = added;
            board.validate()
        });
        let Err(Refusal(why, cell)) = checked else { return Ok(board) };
        let cols = board.sheet.cols;
        let written = cell.and_then(|cell| {
            (cell / cols).checked_sub(corner.0).zip((cell % cols).checked_sub(corner.1))
        });
        Err(self.reader.locate(why, written).fail(ErrorKind::Board))
    }
}

impl Board {
    /// The title or comment above the board in its file.
    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    /// The numbers of rows and of columns, padding included.
    pub fn size(&self) -> (usize, usize) {
        (self.sheet.rows, self.sheet.cols)
    }

    /// What was read in one way, but may have been meant in another.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// A message about the board as a whole.
    pub(crate) fn diagnose(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).on_line(&self.file, self.line)
    }

    /// The board before its setup.
    pub(crate) fn world(&self) -> World {
        let world = self.resumed.clone().map_or_else(|| self.build_world(), Ok);
        world.unwrap_or_else(|_| unreachable!("the board was validated"))
    }

    /// A board that starts at `position`, under the same rules without their setup.
    pub(crate) fn resume(&self, position: &super::Position) -> Result<Self> {
        let (mut game, _) = crate::check::check(self.stage.game.source.clone())?;
        game.setup.clear();
        let stage = Stage { game: Arc::new(game), ..self.stage.clone() };
        // Native solvers read the sheet.
        Ok(Self { stage, native: None, resumed: Some(position.world.clone()), ..self.clone() })
    }

    pub(crate) fn move_space(&self) -> Result<MoveSpace> {
        let number = |expr| {
            self.constant(expr, 0).map_err(|Refusal(why, _)| {
                why.on_line(&self.file, self.line).fail(ErrorKind::Board)
            })
        };
        let domain = |over| match over {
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
        let actions = self
            .stage
            .game
            .actions
            .iter()
            .map(|action| action.choices.iter().map(|(_, over)| domain(over)).collect());
        let moves = MoveSpace { actions: actions.collect::<Result<_>>()? };
        if moves.size() <= u32::MAX.into() {
            return Ok(moves);
        }
        let message = format!(
            "the actions have over {} combinations of choices on this board",
            grouped(u32::MAX)
        );
        let largest =
            (0..moves.actions.len()).max_by_key(|&it| MoveSpace::action_size(&moves.actions[it]));
        let name = &self.stage.game.actions[largest.unwrap_or(0)].name;
        let help = format!("narrow the choices of `{name}`, or the params that they use");
        Err(self.diagnose(message).help(help).fail(ErrorKind::Board))
    }
}
