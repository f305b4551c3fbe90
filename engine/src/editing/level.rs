//! One level, which can be read and written even while its rules refuse it.

use gridwright_core::game::{Game, Pattern, Stage, Token};
use gridwright_core::{Board as CoreBoard, Flaw, Sheet};

use super::edits::strip_comments;
use super::scenario_text::{Change, ScenarioText, Tree};
use crate::error::{Error, Result};
use crate::loading::board::{Board, build, written};
use crate::loading::rules::Rules;
use crate::scenarios::Scenario;

/// One of the [levels](ScenarioText::levels) of a scenario, under some rules.
#[derive(Clone, Debug)]
pub struct LevelText {
    pub(super) rules: Rules,
    scenario: ScenarioText,
}

/// A level as it is drawn, which need not be valid.
pub(super) struct Drawing {
    pub board: Box<CoreBoard>,
    /// Why the rules refuse it.
    pub flaw: Option<Flaw>,
}

impl LevelText {
    /// What messages call the text of a level, whose lines are not those of its scenario.
    pub const FILE: &str = "level";

    /// `text` is a scenario of one level.
    pub fn new(rules: Rules, text: &str) -> Self {
        Self { rules, scenario: ScenarioText::new(Self::FILE, text) }
    }

    pub(super) fn blank(rules: Rules) -> Result<Self> {
        let add =
            Change::Add { after: None, like: None, name: String::new(), board: String::new() };
        Ok(Self::new(rules, &ScenarioText::new(Self::FILE, ScenarioText::EMPTY).amend(&add)?))
    }

    /// Its board, if that is valid.
    pub fn board(&self) -> Result<Board> {
        // The reader takes some invalid boards for prose, but a level is known to be a board.
        let flaw = |why| self.drawing().ok().and_then(|it| it.flaw).map_or(why, |it| it.why.into());
        self.read(self.rules.clone()).map_err(flaw)
    }

    /// The titles, comments and notes in the text of its board, which a stroke would wipe out.
    pub fn notes(&self) -> Result<Vec<String>> {
        let source = &self.scenario.0;
        let Some(literal) = source.parse::<Tree>()?.levels.first().and_then(|it| it.board) else {
            return Ok(Vec::new());
        };
        let (text, board) = (literal.text(source)?.value, self.drawing()?.board);
        let plain = text_of(&board).unwrap_or_default();
        let cells = |line: &str| String::from_iter(line.split_whitespace());
        let rows = Vec::from_iter(plain.lines().map(cells));
        // The reader does not say what it skipped, so a note is a line, or the rest of one after its
        // first word, without which the board is the same.
        let is_note = |part: &&str| {
            let start = part.as_ptr().addr() - text.as_ptr().addr();
            let without = [&text[..start], &text[start + part.len()..]].concat();
            part.contains(char::is_alphanumeric) && self.reads_as(&without, &board)
        };
        let lines = text.split_inclusive('\n').filter(|line| !rows.contains(&cells(line)));
        let notes = lines.filter_map(|line| {
            let rest = line.trim().split_once(' ').map(|(_, rest)| rest);
            [line].into_iter().chain(rest).find(is_note)
        });
        Ok(notes.map(|note| note.trim().to_string()).collect())
    }

    /// Its text with the board written afresh, so that no note remains. It must be playable.
    pub fn without_notes(&self) -> Result<String> {
        let board = self.board()?;
        board.play()?;
        Ok(strip_comments(&self.redrawn(&board.text_in_scenario()?)?))
    }

    fn redrawn(&self, rows: &str) -> Result<String> {
        self.scenario.amend(&Change::Redraw { index: 0, board: rows.into(), notes: Vec::new() })
    }

    fn read(&self, rules: Rules) -> Result<Board> {
        if let Some(file) = self.scenario.board_files()?.first() {
            return Err(Error::request(format!(
                "This level is in {file}. Open or drop that file too."
            )));
        }
        let boards = Scenario::parse(Self::FILE, &self.scenario.0.text, rules)?.boards()?;
        boards.into_iter().next().ok_or(Error::request("There is no level."))?
    }

    pub(super) fn drawing(&self) -> Result<Drawing> {
        if let Ok(valid) = self.read(self.rules.clone()) {
            return Ok(Drawing { board: valid.inner, flaw: None });
        }
        let mut rules = self.rules.clone();
        rules.inner.game = lenient(rules.game()).into();
        let board = self.read(rules)?.inner;
        let flaw = build_in(self.rules.game().clone(), &board.stage, written(&board)).err();
        Ok(Drawing { board, flaw })
    }

    /// Whether `rows`, in the place of its board, are read as `drawn`, valid or not.
    fn reads_as(&self, rows: &str, drawn: &CoreBoard) -> bool {
        let read =
            self.redrawn(rows).and_then(|text| Self::new(self.rules.clone(), &text).drawing());
        read.is_ok_and(|Drawing { board, .. }| {
            board.stage.geometry == drawn.stage.geometry
                && board.sheet.wraps == drawn.sheet.wraps
                && board.stage.walls == drawn.stage.walls
                && board.world().same_state(&drawn.stage.game, &drawn.world())
        })
    }

    /// The rows of `sheet`, spelt so that they read back as that in the place of its board.
    pub(super) fn write(&self, stage: &Stage, sheet: Sheet) -> Result<String> {
        let game = lenient(&stage.game);
        let spellings = [
            (Some(game.clone()), false),
            (without_spaces(game.clone()), false),
            (Some(game), true),
        ];
        for (game, marks_edge) in spellings {
            let Some(game) = game else { continue };
            let inner = build_in(game, stage, sheet.clone()).map_err(|flaw| flaw.why)?;
            let board = Board { inner, cache: Default::default() };
            let mut text = board.write(&board.inner.world());
            if marks_edge {
                // A scenario drops the indentation that a board's lines share, and so an empty first column.
                let mark = stage.game.format.comments.first().map_or(";", String::as_str);
                text += &format!("{mark} This line marks the left edge.\n");
            }
            if self.reads_as(&text, &board.inner) {
                return Ok(text);
            }
        }
        let advice = match stage.game.format.lookup(" ") {
            Some(_) => {
                " Spaces at its edge get lost, so give the legend another token for a space."
            }
            None => "",
        };
        Err(Error::request(format!(
            "That board cannot be written: its rows would be read as another one.{advice}"
        )))
    }
}

impl Board {
    /// Like [`text`](Self::text), but spelt so that it reads back inside a scenario, which drops indentation.
    pub fn text_in_scenario(&self) -> Result<String> {
        text_of(&self.inner)
    }
}

fn text_of(board: &CoreBoard) -> Result<String> {
    LevelText::blank(Rules::of(&board.stage))?.write(&board.stage, written(board))
}

/// The game with no demands on a board, and nothing hidden.
pub(super) fn lenient(game: &Game) -> Game {
    let mut game = game.clone();
    game.kinds.iter_mut().for_each(|kind| kind.count = None);
    game.looks.iter_mut().for_each(|look| look.hidden = false);
    (game.format.valid, game.warnings) = Default::default();
    game
}

/// The board of `sheet` in `game`, with the params of `stage`.
pub(super) fn build_in(game: Game, stage: &Stage, sheet: Sheet) -> Result<Box<CoreBoard>, Flaw> {
    let rules = gridwright_core::Rules { game: game.into(), ..gridwright_core::Rules::of(stage) };
    build(&rules, sheet, (LevelText::FILE, 1))
}

/// Spaces at the edge of a board get lost, so this writes another token for an empty cell.
fn without_spaces(mut game: Game) -> Option<Game> {
    let format = &game.format;
    let is_empty = |(entry, _): Token| format.legend[usize::from(entry)].is_blank;
    let space = format.lookup(" ").filter(|&token| is_empty(token))?;
    let own = format.legend.iter().map(|entry| entry.pattern.to_string());
    let mut tokens = own.chain(format.aliases.iter().map(|(alias, _)| alias.clone()));
    let other = tokens.find(|it| it != " " && format.lookup(it).is_some_and(is_empty))?;
    game.format.legend[usize::from(space.0)].pattern = Pattern::Exact(other);
    Some(game)
}
