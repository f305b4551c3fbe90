//! What a session looks like.

use anstyle::{AnsiColor, Style};
use gridwright_core::wording::{plural, printable};
use unicode_width::UnicodeWidthStr;

use super::adviser::Advice;
use super::session::Session;
use crate::cli::paint;
use crate::text::legend::Legend;
use crate::views::scene::Scene;
use crate::{Asking, Outcome, Solution, Status};

const PLAIN: Style = Style::new();
const FAINT: Style = Style::new().dimmed();
const GOOD: Style = AnsiColor::Green.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();
const WARY: Style = AnsiColor::Yellow.on_default();
const HINT: Style = AnsiColor::Cyan.on_default().bold();
const COMMON_KEYS: &str = "u undo   r restart   n/p level   ? hint   : type a move   q quit";
/// The lines kept for a note, so that the board does not jump as notes come and go.
const NOTE_LINES: usize = 3;

type Text = Vec<(Style, String)>;

/// Lines of at most `width` columns, broken at spaces where there are any.
fn wrap(text: Text, width: usize) -> Text {
    let options =
        textwrap::Options::new(width).word_splitter(textwrap::WordSplitter::NoHyphenation);
    let mut lines = Vec::new();
    for (style, line) in text {
        lines.extend(
            textwrap::wrap(&printable(&line), &options).into_iter().map(|it| (style, it.into())),
        );
    }
    lines
}

impl Session {
    /// Exactly `height` lines for a window of `width` columns.
    pub fn frame(&mut self, width: usize, height: usize, color: bool) -> Vec<String> {
        let game = self.play.line.board.game();
        let level = self.play.line.board.heading(self.level as u64 + 1);
        let title = format!("{}: {level} of {}", game.name, self.library.count());
        let mut head = wrap(vec![(PLAIN.bold(), title), (FAINT, game.about.clone())], width);
        let mut foot = wrap(vec![(PLAIN, self.tally()), self.verdict()], width);
        let mut keys = wrap(self.keys(), width);
        let mut notes = wrap(self.notes(), width);
        if height < 16 {
            head.truncate(1);
            keys.truncate(1);
        }
        let free = height.saturating_sub(head.len() + foot.len() + keys.len() + 2);
        let urgent = self.broken.is_some() || self.note.is_trouble;
        let wanted = if urgent { notes.len().max(NOTE_LINES) } else { NOTE_LINES };
        let (board, place) = self.board(width, free - wanted.min(free * 2 / 3), color);
        notes.truncate(free.saturating_sub(board.len()));
        head.push(Default::default());
        foot.insert(0, (FAINT, place));
        foot.extend(notes);
        let styled = |text: Text| {
            text.into_iter().map(move |(style, line)| match color && !line.is_empty() {
                true => format!("{style}{line}{style:#}"),
                false => line,
            })
        };
        let mut lines: Vec<_> = styled(head).chain(board).chain(styled(foot)).collect();
        lines.resize(height.saturating_sub(keys.len()).max(lines.len()), String::new());
        lines.extend(styled(keys));
        lines.truncate(height);
        lines
    }

    /// The part of the board that fits, and which part that is.
    fn board(&mut self, width: usize, height: usize, color: bool) -> (Vec<String>, String) {
        let geometry = self.play.line.position.stage.geometry;
        let size = [geometry.rows, geometry.cols];
        let scene = self.play.take_focus().map(<[usize; 2]>::from);
        let mut widest = 1;
        // How many columns fit depends on the tokens in view.
        let cells = loop {
            self.window = match self.play.line.board.game().format.walls {
                true => [height.saturating_sub(1) / 2, width.saturating_sub(2) / (widest + 3)],
                false => [height, width.saturating_sub(1) / (widest + 2)],
            };
            for (axis, size) in size.into_iter().enumerate() {
                let shown = self.window[axis].clamp(1, size);
                let margin = shown / 4;
                let mut first = self.corner[axis];
                if let Some(at) = scene.map(|scene| scene[axis]) {
                    first = first.min(at.saturating_sub(margin));
                    first = first.max((at + margin + 1).saturating_sub(shown));
                }
                self.window[axis] = shown;
                self.corner[axis] = first.min(size - shown);
            }
            let cells = self.visible();
            match cells.iter().map(|(_, token, _)| token.width()).max() {
                Some(needed) if needed > widest => widest = needed,
                _ => break cells,
            }
        };
        let chosen = self.play.chosen_cells();
        let framed = |(cell, token, style): (usize, String, Style)| {
            let ([open, close], style) = self.adorn(cell, style, &chosen);
            let padding = " ".repeat(widest - token.width());
            (format!("{open}{padding}{token}{close}"), if color { style } else { PLAIN })
        };
        let cells = Vec::from_iter(cells.into_iter().map(framed));
        let lines =
            paint::window(&self.play.line.position.stage, self.corner, self.window[1], &cells);
        let span = |axis: usize| {
            let first = self.corner[axis];
            let shown = self.window[axis];
            format!("{first} to {} of {}", first + shown - 1, size[axis])
        };
        let place = match self.window == size {
            true => String::new(),
            false => format!("rows {}, columns {}; Shift and arrows scroll", span(0), span(1)),
        };
        (
            lines.into_iter().map(|line| format!(" {}", line.text)).collect(),
            place.chars().take(width).collect(),
        )
    }

    /// Each cell in the window, with its token and style.
    fn visible(&self) -> Vec<(usize, String, Style)> {
        let stage = &self.play.line.position.stage;
        let world = &self.play.line.position.world;
        let range = |axis: usize| self.corner[axis]..self.corner[axis] + self.window[axis];
        let cells = range(0).flat_map(|row| range(1).map(move |it| row * stage.geometry.cols + it));
        let (scene, mut legend) = (Scene::new(stage, world), Legend::new(stage));
        let painted = |cell| {
            let (token, style) = paint::cell(&scene, &mut legend, cell);
            (cell, token, style)
        };
        cells.map(painted).collect()
    }

    /// The marks on either side of a cell, which need no colour, and its style.
    fn adorn(&self, cell: usize, style: Style, chosen: &[(usize, usize)]) -> ([char; 2], Style) {
        let line = &self.play.line;
        let place = line.position.stage.geometry.place(cell);
        let chosen = chosen.binary_search(&place).is_ok();
        let pointed = self.play.cursor() == Some(place);
        let lit = AnsiColor::Black.on(AnsiColor::BrightWhite);
        match (chosen, pointed) {
            _ if line.is_over() => ([' '; 2], style),
            (true, true) => (['{', '}'], AnsiColor::Black.on(AnsiColor::BrightYellow)),
            (true, false) => (['(', ')'], AnsiColor::Black.on(AnsiColor::Yellow)),
            (false, true) => (['[', ']'], lit),
            (false, false) => ([' '; 2], style),
        }
    }

    /// The moves so far, the counters and the score.
    fn tally(&self) -> String {
        let line = &self.play.line;
        let position = &self.play.line.position;
        let game = &*position.stage.game;
        if let Some(offer) = &line.offer {
            let kind = line.placing();
            let done = line.marked().len();
            return format!("Setup: place `{kind}`, {done} of {} chosen", offer.count);
        }
        let mut parts = vec![match position.stage.most_moves {
            Some(most) => format!("{} of {}", position.played, plural(most, game.unit())),
            None => plural(position.played, line.board.game().unit()),
        }];
        parts.extend(position.history.last().map(|last| format!("last `{last}`")));
        let counters = game.counters.iter().zip(&position.world.counters);
        parts.extend(counters.map(|(it, &value)| format!("{} {}", it.name, it.spell(value))));
        parts.extend(position.score().ok().flatten().map(|score| format!("score {score}")));
        parts.extend(position.cost().map(|cost| format!("cost {cost}")));
        parts.join("   ")
    }

    /// How the game stands. Only a finished search may say that it cannot be won.
    fn verdict(&self) -> (Style, String) {
        let line = &self.play.line;
        let played = line.position.played;
        let winnable = line.board.game().goal.win.is_some();
        let unit = line.board.game().unit();
        let length = plural(played, unit);
        match (line.position.status, &self.adviser.advice) {
            (Status::Won, _) if self.level + 1 < self.library.count() => {
                (GOOD, format!("Won in {length}! Press n for the next level."))
            }
            (Status::Won, _) => (GOOD, format!("Won in {length}!")),
            (Status::Lost, _) => (BAD, format!("Lost after {length}.")),
            _ if line.is_over() => {
                (if winnable { BAD } else { GOOD }, format!("No {unit}s are left."))
            }
            (_, Advice::None) => Default::default(),
            (_, Advice::Searching) => (FAINT, "Searching...".into()),
            (_, Advice::Done(Err(why))) => (WARY, format!("The search failed: {why}")),
            (_, Advice::Done(Ok(solution))) => self.prospect(solution),
        }
    }

    fn prospect(&self, solution: &Solution) -> (Style, String) {
        let position = self.play.position();
        let game = &*position.stage.game;
        if let Some(limit) = solution.limit() {
            let what = if self.wants_hint { "No hint" } else { "The outcome is unknown" };
            return (FAINT, format!("{what}: the search was stopped by {limit}."));
        }
        let Some(length) = solution.length() else {
            let is_start = position.played == 0 && position.setup.is_empty();
            let what =
                if is_start { "This level cannot be won" } else { "This can no longer be won" };
            let bound = format!(" in the {}s that are left", game.unit());
            let is_bound = solution.outcome() == Outcome::NoneWithinMoves;
            return (BAD, format!("{what}{}.", if is_bound { &bound } else { "" }));
        };
        let first = match solution.moves().first() {
            _ if !self.wants_hint && game.goal.win.is_some() => {
                return (FAINT, "This can be won.".into());
            }
            _ if !self.wants_hint => return Default::default(),
            _ if self.play.asking() == Asking::Setup => {
                format!("`{}`", solution.setup().join("; "))
            }
            _ if length == 0 => return (HINT, "Hint: stop here; nothing is better.".into()),
            Some(next) => format!("`{next}`"),
            None => "going on".into(),
        };
        let gain = match (solution.score(), solution.cost()) {
            (Some(score), _) => format!("scores {score}"),
            (_, Some(cost)) => format!("wins at a cost of {cost} from here"),
            _ => "wins".into(),
        };
        let steps = plural(length, game.unit());
        (HINT, format!("Hint: {first}, which {gain} in {steps}. Press ? to play it."))
    }

    fn notes(&self) -> Text {
        let styled = |style, text: &str| text.lines().map(|line| (style, line.into())).collect();
        let note: Text = styled(if self.note.is_trouble { WARY } else { PLAIN }, &self.note.text);
        let Some(error) = &self.broken else { return note };
        let lead = styled(BAD, "The saved file has a mistake, so the old rules stay.");
        [lead, styled(WARY, &error.report(false)), note].concat()
    }

    fn keys(&self) -> Text {
        if let Some(typed) = &self.typed {
            return vec![
                (PLAIN, format!(": {typed}_")),
                (FAINT, "Enter plays it   Esc cancels".into()),
            ];
        }
        let game = self.play.line.board.game();
        let hand = &self.play.hand;
        let choice = game.actions[hand.action].choices.get(hand.picks.len());
        let name = choice.map_or("", |choice| &game.vars[choice.var]);
        let mut own = match self.play.asking() {
            Asking::Setup => "arrows point   Tab next free cell   Space places or removes".into(),
            Asking::Go if game.is_simulation() => "Space next turn".into(),
            Asking::Go => format!("Space {}", game.actions[hand.action].name),
            Asking::Direction if hand.held.is_some() => "arrows move it".into(),
            Asking::Direction => format!("arrows {}", game.actions[hand.action].name),
            Asking::Cell => "arrows point   Space chooses the cell".into(),
            Asking::Piece if self.play.line.position.world.letters.is_empty() => {
                "arrows point   Tab next piece   Space takes it".into()
            }
            Asking::Piece => "arrows point   Tab next piece   Space or its letter takes it".into(),
            Asking::Number(low, high) => {
                let number = hand.number;
                format!("{name} = {number}   digits or arrows, {low} to {high}   Space chooses")
            }
            Asking::Name(count) => {
                let names = self.play.names(hand.picks.len()).unwrap_or_default();
                let chosen = &names[hand.number as usize];
                let place = hand.number + 1;
                format!("{name} = {chosen} ({place} of {count})   arrows change it   Space chooses")
            }
            Asking::Walk(most) => format!("arrows walk, up to {} a move", plural(most, "step")),
            Asking::Slide(..) => "arrows slide it".into(),
        };
        match (&hand.held, self.play.asking()) {
            (Some(_), Asking::Direction | Asking::Walk(_) | Asking::Slide(..)) => {
                own += "   Tab next piece   Space lets go";
            }
            (None, Asking::Walk(_)) => own += "   Space ends the walk",
            _ if !hand.picks.is_empty() => own += "   Esc starts over",
            _ => {}
        }
        let mut keys = vec![(PLAIN, own), (FAINT, COMMON_KEYS.into())];
        if game.actions.len() > 1 && self.play.line.offer.is_none() {
            let actions = game.actions.iter().zip(1..=9).map(|(action, key)| match &action.name {
                name if key == hand.action + 1 => format!("{key} [{name}]"),
                name => format!("{key} {name}"),
            });
            let actions = actions.collect::<Vec<_>>().join("   ");
            keys.insert(
                1,
                (
                    PLAIN,
                    match self.play.asking() {
                        Asking::Number(..) if hand.picks.is_empty() => {
                            format!("[{}]   Tab next action", game.actions[hand.action].name)
                        }
                        _ => actions,
                    },
                ),
            );
        }
        keys
    }
}
