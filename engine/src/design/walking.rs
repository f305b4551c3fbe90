//! Boards that are states of other boards. Where random boards are too large to search, or hardly
//! ever have a solution, these lead back from a win.

use fastrand::Rng;
use gridwright_core::game::{Status, World};
use gridwright_search::{Setup, Watch};

use super::layout::Layout;
use super::solver::Solver;
use super::variation::Variation;
use crate::loading::board::Board;

/// Only the states of so many last moves are kept.
const MOST_STATES: usize = 64;
/// A search of so many states is over before the solvers for large boards are ready.
const SMALL_SEARCH: u64 = 20_000;
/// The template is solved only once, so it may have so many times the states of another board.
const TEMPLATE_ROOM: u64 = 4;

impl Variation {
    /// The template, and the states on some way from it to a win that can be levels. None if it has no such way.
    pub fn on_way_to_win(&self, solver: &Solver) -> Vec<Layout> {
        let (board, watch) = (&self.template, solver.watch());
        let way = match solver.within(SMALL_SEARCH, None).solve(board, None) {
            Ok(solved) => solved.map(|it| it.way),
            Err(_) => {
                let mut options = solver.options().any(true);
                options.max_states = options.max_states.map(|it| it.saturating_mul(TEMPLATE_ROOM));
                board.answer(None, &options).ok().and_then(|it| it.0.best)
            }
        };
        let Some(way) = way else { return Vec::new() };
        let mut layouts = vec![self.start.clone()];
        let position = board.set_up(&way.setup, &watch, None).ok();
        if let Some(mut position) = position.filter(|_| !board.game().has_setup_to_choose()) {
            for (&label, left) in way.moves.iter().zip((0..way.moves.len()).rev()) {
                if position.play(&position.move_space.decode(label), &watch, None).is_err() {
                    break;
                } else if left < MOST_STATES {
                    layouts.extend(self.as_level(&position.world).map(|it| it.0));
                    layouts.extend(self.still_to_do(&position.world));
                }
            }
        }
        layouts.retain(|it| self.excess(it) == 0);
        layouts
    }

    /// The board that a few random moves make of `layout`, even if it is won.
    pub fn after_some_moves(
        &self,
        layout: &Layout,
        rng: &mut Rng,
        watch: &Watch,
    ) -> Option<(Layout, Board)> {
        const MOST_MOVES: u32 = 6;
        let board = layout.build(&self.template).ok()?;
        let mut position = board.set_up(&Setup::new(), watch, None).ok()?;
        for _ in 0..rng.u32(1..=MOST_MOVES) {
            position.status = Status::Playing;
            let label = rng.choice(position.legal_numbers().ok()?)?;
            position.play(&position.move_space.decode(label), watch, None).ok()?;
        }
        self.as_level(&position.world)
    }

    fn as_level(&self, world: &World) -> Option<(Layout, Board)> {
        let mut layout = self.layout_of(world);
        let board = layout.build(&self.template).or_else(|_| layout.forget_play(&self.template));
        board.ok().filter(|_| self.excess(&layout) == 0).map(|board| (layout, board))
    }

    /// `world` without the entities that play has changed into what no board can start with, if it
    /// has such. To reset those would undo the work, and take the board far from its win again.
    fn still_to_do(&self, world: &World) -> Option<Layout> {
        let mut layout = self.layout_of(world);
        let mut reset = layout.clone();
        layout.build(&self.template).err()?;
        reset.forget_play(&self.template).ok()?;
        let mut reset = reset.entities.iter();
        layout.entities.retain(|it| reset.next().is_some_and(|own| own.fields == it.fields));
        layout.build(&self.template).is_ok().then_some(layout)
    }

    /// What may change is taken from `world`, and the rest from the template.
    fn layout_of(&self, world: &World) -> Layout {
        let mut layout = Layout::of(&self.template, world);
        layout.entities.retain(|it| self.may_change(it) || self.comes_in_play[it.kind]);
        layout
            .entities
            .extend(self.start.entities.iter().filter(|it| !self.may_change(it)).cloned());
        layout
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Options, Rules};

    /// The boards near a win of a game in which the hero does `deed` to each lamp.
    fn near_wins(deed: &str, win: &str, vary: Option<&str>) -> Vec<String> {
        let rules = format!(
            r#"Rules(format: 1, name: "lamps",
            entities: {{
                "hero": (count: 1),
                "lamp": (layer: "ground", fields: {{"lit": (start: false)}}),
                "ash": (layer: "ground"),
            }},
            board: (legend: {{".": "", "@": "hero", "o": "lamp", "x": "ash"}}),
            actions: {{"go": (each: {{"d": Directions}}, steps: [Move(who: "hero", dir: "d"), {deed}])}},
            goal: (win: "{win}"))"#
        );
        let template = Rules::parse("lamps.ron", &rules).unwrap().board("@o.o").unwrap();
        let variation = Variation::new(&template, vary, None).unwrap();
        let layouts = variation.on_way_to_win(&Solver::new(Options::new()));
        let text = |it: &Layout| it.build(&template).ok()?.text().ok();
        layouts.iter().filter_map(text).map(|it| it.trim().into()).collect()
    }

    #[test]
    fn what_play_has_made_unwritable_is_reset_or_left_out() {
        let light = r#"Set(name: "lamp.lit", to: "true", at: "hero")"#;
        let boards = near_wins(light, "all(lamp.lit, where: lamp)", None);
        assert!(boards.contains(&"..@o".into()) && boards.contains(&".o@o".into()), "{boards:?}");
    }

    #[test]
    fn a_kind_that_comes_in_play_stays_unless_the_kinds_are_named() {
        let burn = r#"Let(name: "here", be: "hero and lamp"),
            Remove(who: "lamp", at: "here"), Spawn(who: "ash", at: "here")"#;
        assert!(near_wins(burn, "count(ash) == 2", None).contains(&".x@o".into()));
        assert!(near_wins(burn, "count(ash) == 2", Some("hero lamp")).contains(&"..@o".into()));
    }
}
