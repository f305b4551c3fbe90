//! Writes a state as the text of a board file.

use gridwright_core::game::{Sets, World};
use gridwright_core::wording::joined;

use crate::board::Board;
use crate::error::{Error, Result};
use crate::legend::Legend;
use crate::rules::Rules;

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
            let loss = || format!("the counter `{}` is {}", counter.name, counter.ty.spell(value));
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
        let rules = Rules { inner: gridwright_core::Rules::of(stage), native: None };
        match rules.board(&text) {
            _ if !losses.is_empty() => {}
            Ok(read)
                if read.size() == self.size() && read.inner.world().same_state(game, world) =>
            {
                return Ok(text);
            }
            Ok(_) => losses.push("its rows would be read as another board".into()),
            Err(why) => losses
                .extend(why.diagnostics().iter().map(|it| format!("as a start, {}", it.message()))),
        }
        Err(Error::request(format!("no board file can hold it: {}", losses.join("; "))))
    }

    fn write(&self, world: &World) -> String {
        let stage = self.stage();
        let format = &stage.game.format;
        let [rows, cols] = self.inner.written.clone();
        let number = |sets: &Vec<Sets>| match sets[0] {
            Sets::Rows => rows.len().to_string(),
            Sets::Cols => cols.len().to_string(),
            Sets::Param(param) => stage.params[param][0].to_string(),
        };
        let header = format.header.iter().map(number).collect::<Vec<_>>().join(" ");
        let mut legend = Legend::new(stage);
        let gap = if format.words { " " } else { "" };
        let mut text = if header.is_empty() { header } else { header + "\n" };
        for row in rows {
            let token = |col| legend.token(world, row * stage.geometry.cols + col).to_string();
            text += &(cols.clone().map(token).collect::<Vec<_>>().join(gap) + "\n");
        }
        text
    }
}
