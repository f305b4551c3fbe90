//! Writes a state of a graph as the text of a board file.

use super::Legend;
use crate::Rules;
use crate::game::{Sets, Stage, World};
use crate::graph::Graph;
use crate::reference::constant;

/// A board that starts at `state`; for a start, after its setup. There is none where the reader
/// would make another state of it, as where a counter has moved on.
pub(crate) fn starting_at(graph: &Graph, state: u32) -> Option<String> {
    let stage = graph.stage();
    let world = graph.world(state);
    let (text, setup) = match graph.starts().contains(&state) {
        true => (text(stage, &graph.board.world())?, graph.setup(state).join("; ")),
        false => (text(stage, &world)?, String::new()),
    };
    let board = Rules::of(stage).board(&text).ok()?;
    let same = board.stage.geometry == stage.geometry
        && board.start_with(&setup).ok()?.world.same_state(&stage.game, &world);
    same.then_some(text)
}

/// With the header, and without the margin and the padding, which the reader adds again.
fn text(stage: &Stage, world: &World) -> Option<String> {
    let format = &stage.game.format;
    let geometry = stage.geometry;
    let margin = format.margin.as_ref().map_or(Ok(0), |it| constant(stage, &it.0, 0)).ok()?;
    let [above, below, left, right] =
        format.pad.map(|pad| margin as usize + usize::from(pad.is_some()));
    let rows = above..geometry.rows - below;
    let cols = left..geometry.cols - right;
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
        let token = |col| legend.token(world, row * geometry.cols + col).to_string();
        text += &(cols.clone().map(token).collect::<Vec<_>>().join(gap) + "\n");
    }
    Some(text)
}
