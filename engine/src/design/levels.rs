//! Generated levels, and the files that hold them.

use gridwright_core::wording::plural;
use gridwright_search::Limit;

use super::climber::Level;
use super::measures::Measure;
use super::solver::Best;
use crate::error::{Error, Remedy, Result};
use crate::loading::board::Board;
use crate::loading::rules::Rules;
use crate::scenarios::ron_text::quoted;

/// The result of [`Generator::run`](crate::Generator::run).
#[derive(Clone, Debug, Default)]
pub struct Levels {
    boards: Vec<Board>,
    results: Vec<Best>,
    /// The formula under which they have those results.
    never: Option<String>,
    tried: u64,
    limit: Option<Limit>,
    shortfall: Option<String>,
}

impl Levels {
    /// Each title is a name and the level's figures, with that of the measure that was asked for.
    pub(super) fn new(
        levels: Vec<Level>,
        names: impl Iterator<Item = String>,
        prefer: Option<Measure>,
        never: Option<String>,
        tried: u64,
    ) -> Self {
        let titled = |(name, Level { mut board, rating, layout, .. }): (String, Level)| {
            let game = board.game();
            let size = match game.is_placement_puzzle() {
                true => plural(layout.filled_cells(), "clue"),
                false => plural(rating.best.length, game.unit()),
            };
            let is_full = game.is_placement_puzzle()
                && layout.filled_cells() == board.stage().geometry.cells();
            let mut title = if is_full { name } else { format!("{name}, {size}") };
            let value = if game.has_costs { "cost" } else { "score" };
            title.extend(rating.best.value.map(|it| format!(", {value} {it}")));
            match prefer.unwrap_or_default() {
                Measure::Length | Measure::Score => {}
                Measure::Dead => title += &format!(", {:.0}% dead", rating.merit),
                Measure::Switches => title += &format!(", switches {}", rating.merit),
                Measure::Effort => title += &format!(", effort {}", rating.merit),
                Measure::Detours => title += &format!(", detours {}", rating.merit),
            }
            board.inner.title = Some(title);
            (board, rating.best)
        };
        let (boards, results) = names.zip(levels).map(titled).unzip();
        Self { boards, results, never, tried, ..Self::default() }
    }

    /// There are too few of them.
    pub(super) fn short(self, limit: Option<Limit>, why: String) -> Self {
        Self { limit, shortfall: Some(why), ..self }
    }

    /// The easiest first, each titled with its figures.
    pub fn boards(&self) -> &[Board] {
        &self.boards
    }

    /// How many boards were searched to find them.
    pub fn tried(&self) -> u64 {
        self.tried
    }

    /// If there are fewer than were asked for, which condition no more boards met.
    pub fn shortfall(&self) -> Option<&str> {
        self.shortfall.as_deref()
    }

    /// The limit that ended the run before it had enough, if one did.
    pub fn limit(&self) -> Option<Limit> {
        self.limit
    }

    /// A board file of them all. It has their titles, unless the rules' format has no room for those.
    pub fn text(&self) -> Result<String> {
        let Some(first) = self.boards.first() else { return Ok(String::new()) };
        let (game, format) = (first.game(), &first.game().format);
        let rules = Rules::of(first.stage());
        let mark = format.titles.first().map_or(String::new(), |mark| format!("{mark} "));
        let mut files = [(); 2].map(|()| {
            String::from_iter(format.counted.then(|| format!("{}\n", self.boards.len())))
        });
        for board in &self.boards {
            let (text, title) = (board.text()?, board.title().unwrap_or(""));
            let text =
                if format.counted { text.split_once('\n').map_or("", |it| it.1) } else { &text };
            files[0] += &match format.title_is_below {
                true => format!("{text}{mark}{title}\n\n"),
                false => format!("{mark}{title}\n\n{text}\n"),
            };
            files[1] += &format!("{text}\n");
        }
        let reads_back = |text: &String| {
            let read: Result<Vec<_>> = rules.boards("levels", text.as_bytes()).collect();
            let is_same = |(read, own): (&Board, &Board)| {
                read.size() == own.size() && read.inner.world().same_state(game, &own.inner.world())
            };
            read.is_ok_and(|read| {
                read.len() == self.boards.len() && read.iter().zip(&self.boards).all(is_same)
            })
        };
        let text = files
            .into_iter()
            .find(reads_back)
            .map(|text| text.trim_end_matches('\n').to_string() + "\n");
        text.ok_or_else(|| {
            Error::request(format!("no board file of {} can hold these levels", game.name))
                .remedy(Remedy::WriteScenario)
        })
    }

    /// A scenario of them all, with their results. `rules` is a shipped game, or the path of the rule
    /// file from where the scenario will be.
    pub fn scenario(&self, rules: &str) -> Result<String> {
        let mut text = format!("Scenario(\n    format: 1,\n    rules: {rules:?},\n");
        if let Some(first) = self.boards.first() {
            let params = first.game().params.iter().zip(&first.stage().params);
            let changed =
                params.filter(|(param, value)| param.default != **value).map(|(param, value)| {
                    let value =
                        if param.table { format!("{value:?}") } else { value[0].to_string() };
                    format!("{:?}: {value}", param.name)
                });
            let changed = Vec::from_iter(changed).join(", ");
            text.extend((!changed.is_empty()).then(|| format!("    params: {{{changed}}},\n")));
        }
        text += "    levels: [\n";
        for (board, Best { length, value }) in self.boards.iter().zip(&self.results) {
            let name = if board.game().has_costs { "cost" } else { "score" };
            let mut claims = String::from_iter(value.map(|it| format!("{name}: {it}, ")))
                + &format!("moves: {length}");
            if board.stage().most_moves.is_some_and(|most| *length > most as usize) {
                claims = format!("max_moves: \"none\", {claims}");
            }
            claims = self.never.iter().fold(claims, |rest, it| format!("never: {it:?}, {rest}"));
            text += &format!("        (\n            name: {:?},\n", board.title().unwrap_or(""));
            text += &format!("            board: {},\n", quoted(&board.text()?, "            ", 0));
            text += &format!("            expect: [Solve({claims})],\n        ),\n");
        }
        Ok(text + "    ],\n)\n")
    }
}
