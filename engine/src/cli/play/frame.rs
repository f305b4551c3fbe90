//! What a session looks like.

use std::ops::Range;

use anstyle::{AnsiColor, Style};
use gridwright::text::{plural, printable};
use gridwright::{Asking, GameInfo, Glyph, Outcome, Prompt, Solution, Status};
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::hints::Hint;
use super::session::Session;
use crate::advice::advised;
use crate::paint;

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
        let game = self.play.board().info();
        let level = self.play.board().heading(self.level as u64 + 1);
        let title = format!("{}: {level} of {}", game.name, self.files.count());
        let mut head = wrap(vec![(PLAIN.bold(), title), (FAINT, game.about.into())], width);
        for pattern in self.play.board().patterns() {
            let rows = pattern.start().map(|it| it.rows()).unwrap_or_default();
            let rows = rows.iter().map(|row| (PLAIN, format!("  {row}")));
            let name = (FAINT, format!("{}:", pattern.title().unwrap_or("")));
            head.extend(wrap([name].into_iter().chain(rows).collect(), width));
        }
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
        let size = <[usize; 2]>::from(self.play.position().extent());
        let focus = self.play.take_focus().map(<[usize; 2]>::from);
        let mut widest = 1;
        // How many columns fit depends on the tokens in view.
        let glyphs = loop {
            self.window = match self.play.board().info().has_walls {
                true => [height.saturating_sub(1) / 2, width.saturating_sub(2) / (widest + 3)],
                false => [height, width.saturating_sub(1) / (widest + 2)],
            };
            for (axis, size) in size.into_iter().enumerate() {
                let shown = self.window[axis].clamp(1, size);
                let margin = shown / 4;
                let mut first = self.corner[axis];
                if let Some(at) = focus.map(|focus| focus[axis]) {
                    first = first.min(at.saturating_sub(margin));
                    first = first.max((at + margin + 1).saturating_sub(shown));
                }
                self.window[axis] = shown;
                self.corner[axis] = first.min(size - shown);
            }
            let glyphs = self.play.position().glyphs(self.area());
            match glyphs.iter().map(|glyph| glyph.text.width()).max() {
                Some(needed) if needed > widest => widest = needed,
                _ => break glyphs,
            }
        };
        let (chosen, broken) = (self.play.chosen_cells(), self.play.broken_cells());
        let [rows, cols] = self.area();
        let framed = |(place, glyph): (_, Glyph)| {
            let ([open, close], style) =
                self.highlight(place, paint::style(&glyph), [&chosen, &broken]);
            let style = if color { style } else { PLAIN };
            let padding = " ".repeat(widest - glyph.text.width());
            format!("{style}{open}{padding}{}{close}{style:#}", glyph.text)
        };
        let cells = Vec::from_iter(rows.cartesian_product(cols).zip(glyphs).map(framed));
        let lines = self.play.position().lines(self.area(), &cells, widest + 2);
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
            lines.into_iter().map(|line| format!(" {line}")).collect(),
            place.chars().take(width).collect(),
        )
    }

    /// The rows and the columns in the window.
    fn area(&self) -> [Range<usize>; 2] {
        [0, 1].map(|axis| self.corner[axis]..self.corner[axis] + self.window[axis])
    }

    /// The marks on either side of a cell, which need no colour, and its style.
    fn highlight(
        &self,
        place: (usize, usize),
        style: Style,
        marked: [&[(usize, usize)]; 2],
    ) -> ([char; 2], Style) {
        let [chosen, is_broken] = marked.map(|cells| cells.binary_search(&place).is_ok());
        let pointed = self.play.cursor() == Some(place);
        let lit = AnsiColor::Black.on(AnsiColor::BrightWhite);
        match (chosen, pointed) {
            _ if self.play.is_over() => ([' '; 2], style),
            (_, true) if is_broken => (['[', '!'], AnsiColor::Black.on(AnsiColor::BrightRed)),
            _ if is_broken => (['!'; 2], AnsiColor::BrightWhite.on(AnsiColor::Red)),
            (true, true) => (['{', '}'], AnsiColor::Black.on(AnsiColor::BrightYellow)),
            (true, false) => (['(', ')'], AnsiColor::Black.on(AnsiColor::Yellow)),
            (false, true) => (['[', ']'], lit),
            (false, false) => ([' '; 2], style),
        }
    }

    /// The moves so far, the counters and the score.
    fn tally(&self) -> String {
        let (position, game, prompt) =
            (self.play.position(), self.play.board().info(), self.play.prompt());
        if let Some((done, _)) = prompt.placed.filter(|_| prompt.is_filling_in) {
            return format!("Place `{}`: {done} so far", prompt.subject);
        } else if let Some((done, count)) = prompt.placed {
            let caption = position.caption().map_or(String::new(), |it| format!("   {it}"));
            return format!("Setup: place `{}`, {done} of {count} chosen{caption}", prompt.subject);
        }
        let mut parts = vec![match game.max_moves {
            Some(most) => format!("{} of {}", position.played(), plural(most, game.unit)),
            None => plural(position.played(), game.unit),
        }];
        parts.extend(position.moves().last().map(|last| format!("last `{last}`")));
        parts.extend(position.tally());
        parts.extend(game.has_chance.then(|| format!("seed {}", self.play.board().seed())));
        parts.join("   ")
    }

    /// How the game stands. Only a finished search may say that it cannot be won.
    fn verdict(&self) -> (Style, String) {
        let GameInfo { has_win, unit, players, .. } = self.play.board().info();
        let length = plural(self.play.position().played(), unit);
        let is_placed = self.play.position().played() == 0 && !self.play.setup().is_empty();
        let has_next = (self.level + 1..self.files.count()).any(|it| !self.files.is_fixture(it));
        let won = if is_placed { "Solved!".into() } else { format!("Won in {length}!") };
        match (self.play.position().status(), &self.hints.hint) {
            (status @ (Status::Won | Status::Lost), _) if players.is_some() => {
                let winner = usize::from(status == Status::Lost);
                let name = players.unwrap_or_default()[winner];
                (
                    if self.engine == Some(winner) { BAD } else { GOOD },
                    format!("{name} wins in {length}."),
                )
            }
            (Status::Drawn, _) => (WARY, format!("A draw, after {length}.")),
            (Status::Playing, _) if players.is_some() && self.play.is_over() => {
                (WARY, format!("No moves are left{}.", if has_win { ": a draw" } else { "" }))
            }
            (_, Hint::Searching) if self.is_engines_move() => {
                (FAINT, "The engine is thinking...".into())
            }
            (_, hint) if self.play.final_score().is_some() => {
                let best = if let Hint::Done(Ok(best)) = hint { Some(&**best) } else { None };
                let (words, is_best) = self.play.judge_score(best).unwrap_or_default();
                let next = if has_next { " Press n for the next level." } else { "" };
                (if is_best { GOOD } else { WARY }, words + next)
            }
            (Status::Won, _) if has_next => (GOOD, format!("{won} Press n for the next level.")),
            (Status::Won, _) => (GOOD, won),
            (Status::Lost, _) => (BAD, format!("Lost after {length}.")),
            _ if self.play.is_over() => {
                (if has_win { BAD } else { GOOD }, format!("No {unit}s are left."))
            }
            (_, Hint::None) => Default::default(),
            (_, Hint::Searching) => (FAINT, "Searching...".into()),
            (_, Hint::Done(Err(why))) => (WARY, format!("The search failed: {}", advised(why))),
            (_, Hint::Done(Ok(solution))) => self.prospect(solution),
        }
    }

    fn prospect(&self, solution: &Solution) -> (Style, String) {
        let position = self.play.position();
        let game = self.play.board().info();
        if let Some(limit) = solution.limit() {
            let what = if self.wants_hint { "No hint" } else { "The outcome is unknown" };
            return (FAINT, format!("{what}: the search was stopped by {limit}."));
        }
        if !game.is_puzzle() && matches!(solution.outcome(), Outcome::Solved | Outcome::Found) {
            return self.best_play(solution);
        }
        let Some(length) = solution.length() else {
            let is_start = position.played() == 0 && position.setup().is_empty();
            let what =
                if is_start { "This level cannot be won" } else { "This can no longer be won" };
            let bound = format!(" in the {}s that are left", game.unit);
            let is_bound = solution.outcome() == Outcome::NoneWithinMoves;
            return (BAD, format!("{what}{}.", if is_bound { &bound } else { "" }));
        };
        if let Some((words, _)) = self.play.step_toward(solution).filter(|_| self.wants_hint) {
            return (HINT, format!("Hint: {words}. Press ? to do so."));
        }
        let (length, is_proven) =
            (length - self.hints.followed, solution.outcome() == Outcome::Solved);
        let first = match solution.moves().get(self.hints.followed) {
            _ if !self.wants_hint && game.has_win && !self.play.prompt().is_filling_in => {
                return (FAINT, "This can be won.".into());
            }
            _ if !self.wants_hint => return Default::default(),
            _ if self.play.asking() == Asking::Setup => {
                format!("`{}`", solution.setup().join("; "))
            }
            _ if length == 0 && is_proven => {
                return (HINT, "Hint: stop here; nothing is better.".into());
            }
            _ if length == 0 => return (HINT, "Hint: stop here; nothing better was found.".into()),
            Some(next) => format!("`{next}`"),
            None => "going on".into(),
        };
        let gain = match (solution.score(), solution.cost()) {
            (Some(score), _) => format!("scores {score}"),
            (_, Some(cost)) if self.hints.followed == 0 => {
                format!("wins at a cost of {cost} from here")
            }
            _ => "wins".into(),
        };
        let steps = plural(length, game.unit);
        let doubt = if is_proven { "" } else { " (not proven best)" };
        (HINT, format!("Hint: {first}, which {gain} in {steps}{doubt}. Press ? to play it."))
    }

    /// What is known where a roll or an opponent has a say.
    fn best_play(&self, solution: &Solution) -> (Style, String) {
        let setup = Some(solution.setup().join("; ")).filter(|it| !it.is_empty());
        let next = setup.as_deref().or(solution.best_move()).filter(|_| self.wants_hint);
        match (next, solution.outcome()) {
            (Some(next), Outcome::Found) => {
                (HINT, format!("Hint: `{next}`, which is only a guess. Press ? to play it."))
            }
            (Some(next), _) => {
                (HINT, format!("Hint: `{next}` ({}). Press ? to play it.", solution.verdict()))
            }
            (None, Outcome::Found) => (FAINT, "The outcome is unknown.".into()),
            (None, _) => (FAINT, format!("Under best play: {}.", solution.verdict())),
        }
    }

    fn notes(&self) -> Text {
        let styled = |style, text: &str| text.lines().map(|line| (style, line.into())).collect();
        let mut note: Text =
            styled(if self.note.is_trouble { WARY } else { PLAIN }, &self.note.text);
        let tone = if self.play.broken_cells().is_empty() { FAINT } else { BAD };
        note.extend(self.play.prompt().conditions.into_iter().map(|line| (tone, line)));
        let Some(error) = &self.broken else { return note };
        let lead = styled(BAD, "The saved file has a mistake, so the old rules stay.");
        [lead, styled(WARY, &advised(error).report(false)), note].concat()
    }

    fn keys(&self) -> Text {
        if let Some(typed) = &self.typed {
            return vec![
                (PLAIN, format!(": {typed}_")),
                (FAINT, "Enter plays it   Esc cancels".into()),
            ];
        }
        let Prompt {
            actions,
            action,
            choices: (made, _),
            subject,
            names,
            holds_piece,
            has_letters,
            is_filling_in,
            values,
            ..
        } = self.play.prompt();
        let (asking, number, name) = (self.play.asking(), self.play.number(), actions[action]);
        let mut own = match asking {
            Asking::Setup if is_filling_in && !values.is_empty() => {
                "arrows point   digits or Space choose a value   Esc empties   . done".into()
            }
            Asking::Setup if is_filling_in => {
                "arrows point   Space places or removes   . done".into()
            }
            Asking::Setup => "arrows point   Tab next free cell   Space places or removes".into(),
            Asking::Direction if holds_piece => "arrows move it".into(),
            Asking::Direction => format!("arrows {name}"),
            Asking::Cell => "arrows point   Space chooses the cell".into(),
            Asking::Piece if !has_letters => {
                "arrows point   Tab next piece   Space takes it".into()
            }
            Asking::Piece => "arrows point   Tab next piece   Space or its letter takes it".into(),
            Asking::Number(low, high) => {
                format!("{subject} = {number}   digits or arrows, {low} to {high}   Space chooses")
            }
            Asking::Name(count) => {
                let (chosen, place) = (&names[number as usize], number + 1);
                format!(
                    "{subject} = {chosen} ({place} of {count})   arrows change it   Space chooses"
                )
            }
            Asking::Walk(most) => format!("arrows walk, up to {} a move", plural(most, "step")),
            Asking::Slide(..) => "arrows slide it".into(),
            _ if self.play.board().info().is_simulation => "Space next turn".into(),
            _ => format!("Space {name}"),
        };
        own += match asking {
            Asking::Direction | Asking::Walk(_) | Asking::Slide(..) if holds_piece => {
                "   Tab next piece   Space lets go"
            }
            Asking::Walk(_) => "   Space ends the walk",
            _ if made > 0 => "   Esc starts over",
            _ => "",
        };
        let entry = |(name, key)| match key == action + 1 {
            true => format!("{key} [{name}]"),
            false => format!("{key} {name}"),
        };
        let menu = (actions.len() > 1 && asking != Asking::Setup).then(|| match asking {
            Asking::Number(..) if made == 0 => format!("[{name}]   Tab next action"),
            _ => actions.iter().zip(1..=9).map(entry).join("   "),
        });
        let sides = self.play.board().info().players.map(|names| match self.engine {
            Some(engine) => format!(
                "you play {}, and the engine {}   o changes that",
                names[1 - engine],
                names[engine]
            ),
            None => "you play both sides   o changes that".into(),
        });
        let lines = [own].into_iter().chain(menu).chain(sides).map(|line| (PLAIN, line));
        lines.chain([(FAINT, COMMON_KEYS.into())]).collect()
    }
}
