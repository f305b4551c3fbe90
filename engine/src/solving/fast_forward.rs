//! Plays many moves on the sparse engine, as the reference engine takes the board's area for each.

use gridwright_core::game::{Does, Move, Status};
use gridwright_search::{Setup, Watch};
use gridwright_solve::{Interrupt, Prepared, Problem, Stepper, status_of};

use crate::error::{Error, Result};
use crate::loading::board::Board;
use crate::options::Options;
use crate::playing::position::Position;
use crate::text::notation::chooses_pieces;

impl Board {
    /// As [`set_up`](Self::set_up), with no trace. A long setup of a large board runs on the sparse
    /// engine, unless it halts there.
    pub(crate) fn set_up_fast(
        &self,
        setup: &Setup,
        options: &Options,
        watch: &Watch,
    ) -> Result<Position> {
        const LARGE: usize = 256;
        let (game, stage) = (self.game(), self.stage());
        let has_loop =
            game.setup.iter().any(|it| matches!(it.does, Does::Repeat { .. } | Does::Each { .. }));
        let is_plain =
            stage.plane.is_none() && !game.has_setup_to_choose() && game.warnings.is_empty();
        if has_loop && is_plain && stage.geometry.cells() >= LARGE {
            let mut options = options.clone().for_any_job();
            options.notes = None;
            if let Ok(mut stepper) =
                self.strategy(&options, watch).stepper(&Problem::new(&self.inner)?)
                && let Ok(Prepared::Done { paid }) = stepper.set_up(setup, watch)
                && let Ok(arrival) = stepper.advance(None, None, watch)
            {
                let (world, status) = (stepper.world(), status_of(arrival.verdict.0));
                return Ok(Position { world, status, paid: paid.into(), ..self.unprepared()? });
            }
        }
        self.set_up(setup, watch, None)
    }

    /// Plays on from the `position` after `setup`, for as long as `next` gives a move. It stops before
    /// one that is illegal or faults, so that the reference engine can say why.
    pub(crate) fn fast_forward(
        &self,
        position: &mut Position,
        setup: &Setup,
        (options, watch): (&Options, &Watch),
        next: impl Fn(&Position) -> Option<Move>,
    ) -> Result<()> {
        let mut options = options.clone().for_any_job();
        options.notes = None;
        let problem = Problem::new(&self.inner)?;
        let Ok(mut stepper) = self.strategy(&options, watch).stepper(&problem) else {
            return Ok(());
        };
        let stopped = |limit| Error::stopped("the game", limit);
        if restart(&mut *stepper, setup, &[], watch).is_err() {
            return Ok(());
        }
        let mut labels = Vec::new();
        while let Some(chosen) = next(position).filter(|_| position.status == Status::Playing) {
            watch.check().map_err(stopped)?;
            let label = position.move_space.encode(&chosen);
            let played = stepper.advance(Some(label), None, watch).and_then(|arrival| {
                let warnings = (0..position.warned.len()).map(|index| stepper.warns(index, watch));
                Ok((arrival, warnings.collect::<Result<Vec<_>, _>>()?))
            });
            let Ok((arrival, warnings)) = played else {
                // These moves have been played once, so only a limit can halt them.
                restart(&mut *stepper, setup, &labels, watch)
                    .map_err(|_| stopped(watch.limit_met().unwrap_or(watch.reason())))?;
                break;
            };
            labels.push(label);
            let spelt = position.spell(&chosen);
            position.history.extend((!spelt.is_empty()).then_some(spelt));
            position.played += 1;
            position.paid += u64::from(arrival.paid);
            position.status = status_of(arrival.verdict.0);
            for (first, holds) in position.warned.iter_mut().zip(warnings) {
                *first = first.or(holds.then_some(position.played));
            }
            if chooses_pieces(self.game()) {
                position.world = stepper.world();
            }
        }
        position.world = stepper.world();
        Ok(())
    }
}

fn restart(
    stepper: &mut dyn Stepper,
    setup: &Setup,
    labels: &[u32],
    watch: &Watch,
) -> Result<(), Interrupt> {
    stepper.set_up(setup, watch)?;
    let mut moves = [None].into_iter().chain(labels.iter().copied().map(Some));
    moves.try_for_each(|label| stepper.advance(label, None, watch).map(drop))
}
