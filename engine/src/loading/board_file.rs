//! Writes a state as the text of a board file.

use gridwright_core::game::{Part, RunLength, Sets, World};
use gridwright_core::wording::joined;

use crate::error::{Error, Result};
use crate::loading::board::Board;
use crate::loading::rules::Rules;
use crate::text::legend::Legend;

impl Board {
    /// The board as a file would have it, with its header and without its padding. It is an error
    /// if the reader would make another board of that, as where a counter has moved on.
    pub fn text(&self) -> Result<String> {
        self.text_of(&self.inner.world(), Vec::new())
    }

    /// The text of a board whose start, before any setup, is `world`. The error lists what no file
    /// can hold, after the `losses` that the caller knows of.
    pub(crate) fn text_of(&self, world: &World, mut losses: Vec<String>) -> Result<String> {
        let stage = self.stage();
        let game = self.game();
        for ((counter, bounds), &value) in
            game.counters.iter().zip(&stage.counters).zip(&world.counters)
        {
            let loss = || format!("the counter `{}` is {}", counter.name, counter.spell(value));
            losses.extend((value != bounds.start).then(loss));
        }
        let start = self.inner.world();
        let mut legend = Legend::new(stage);
        let [rows, cols] = &self.inner.written;
        losses.extend((0..stage.geometry.cells()).find_map(|cell| {
            let (row, col) = stage.geometry.place(cell);
            let kinds = |world: &World| {
                Vec::from_iter((0..game.layers).filter_map(|it| world.kind_at(it, cell)))
            };
            if !(rows.contains(&row) && cols.contains(&col)) {
                return (kinds(world) != kinds(&start))
                    .then(|| format!("{row},{col} is in the padding, and has changed"));
            }
            let names = || {
                joined(
                    kinds(world).iter().map(|&it| format!("`{}`", game.kinds[it].name)),
                    " with ",
                )
            };
            legend
                .exact(world, cell)
                .is_none()
                .then(|| format!("the legend has no token for {} as on {row},{col}", names()))
        }));
        let text = self.write(world);
        let rules = Rules::of(stage);
        let is_same = |read: &gridwright_core::Board| {
            let sizes = |board: &gridwright_core::Board| board.written.clone().map(|it| it.len());
            sizes(read) == sizes(&self.inner) && read.on(stage).world().same_state(game, world)
        };
        match rules.board(&text) {
            _ if !losses.is_empty() => {}
            Ok(read) if is_same(&read.inner) => return Ok(text),
            Ok(_) => losses.push("its rows would be read as another board".into()),
            Err(why) => losses
                .extend(why.diagnostics().iter().map(|it| format!("as a start, {}", it.message()))),
        }
        Err(Error::request(format!("no board file can hold it: {}", losses.join("; "))))
    }

    /// The text, whether or not it reads back.
    pub(crate) fn write(&self, world: &World) -> String {
        let stage = self.stage();
        let format = &stage.game.format;
        let [rows, cols] = &self.inner.written;
        let mut lines = Vec::from_iter(format.counted.then(|| "1".to_string()));
        for part in &format.input {
            match part {
                Part::Numbers(numbers) => {
                    let number = |sets: &Vec<Sets>| match sets[0] {
                        Sets::Rows => rows.len() as i64,
                        Sets::Cols => cols.len() as i64,
                        Sets::Param(param) => stage.params[param][0],
                    };
                    lines.push(joined(numbers.iter().map(number), " "));
                }
                Part::Size(..) => {}
                &Part::Word(param) => {
                    let sign =
                        |&it: &i64| char::from_digit(if it > 0 { it + 9 } else { 0 } as u32, 36);
                    lines.push(stage.params[param].iter().filter_map(sign).collect());
                }
                Part::Grid => lines.extend(self.grid_lines(world)),
                Part::Records { columns, .. } => {
                    let record = |index| {
                        joined(columns.iter().filter_map(|&it| stage.params[it].get(index)), " ")
                    };
                    lines.extend((0..stage.params[columns[0]].len()).map(record));
                }
                &Part::Pattern(pattern) => lines.extend(self.pattern_lines(pattern)),
            }
        }
        lines.into_iter().map(|line| line + "\n").collect()
    }

    fn grid_lines(&self, world: &World) -> Vec<String> {
        let mut legend = Legend::new(self.stage());
        match self.game().format.walls {
            true => legend.rows(world),
            _ if self.game().floors.is_some() => {
                let rows = legend.rows(world);
                rows.chunks(self.stage().geometry.floor_rows as usize)
                    .map(|it| it.join("\n") + "\n")
                    .collect()
            }
            false => self.with_bounds(legend.rows_of(world, self.inner.written.clone())),
        }
    }

    /// The `rows` in run-length form, if only that can state the board's bounds.
    fn with_bounds(&self, rows: Vec<String>) -> Vec<String> {
        let Some(RunLength { row_end, end: Some(end), accept, bounds: Some(key), .. }) =
            &self.game().format.run_length
        else {
            return rows;
        };
        let accepted = accept.iter().find(|(known, _)| known == key);
        let (Some(wraps), Some((_, values))) = (self.inner.sheet.wraps, accepted) else {
            return rows;
        };
        let [height, width] = self.inner.written.each_ref().map(|lines| lines.len());
        let shape = if wraps { 'T' } else { 'P' };
        let settings = format!("{key} = {}:{shape}{width},{height}", values[0]);
        let rows = rows.into_iter().zip(1..);
        let rows =
            rows.map(|(row, at)| format!("{row}{}", if at < height { row_end } else { end }));
        [settings].into_iter().chain(rows).collect()
    }

    /// With a blank line before it.
    fn pattern_lines(&self, pattern: usize) -> Vec<String> {
        let format = &self.game().format;
        let own = self.inner.sheet.patterns.iter().filter(|(own, _)| *own == pattern);
        let cells: Vec<_> = own.flat_map(|(_, drawing)| drawing).collect();
        let left = cells.iter().map(|(place, _)| place.cols).min().unwrap_or(0);
        let mut rows =
            vec![Vec::new(); cells.last().map_or(0, |(place, _)| place.rows as usize + 1)];
        for &(place, (entry, it)) in cells {
            let row = &mut rows[place.rows as usize];
            row.resize((place.cols - left) as usize, "?".into());
            row.push(format.legend[usize::from(entry)].pattern.write(it));
        }
        let line = |row: Vec<String>| {
            if row.is_empty() { "?".into() } else { row.join(if format.words { " " } else { "" }) }
        };
        [String::new()].into_iter().chain(rows.into_iter().map(line)).collect()
    }
}
