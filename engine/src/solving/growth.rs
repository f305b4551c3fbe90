//! Searches on a board that grows.

use std::borrow::Cow;

use gridwright_search::Failure;

use crate::error::Result;
use crate::loading::board::Board;
use crate::options::Options;
use crate::solving::replay::Replay;

impl Board {
    /// What `search` finds, and the board that it ran on. A board that grows is searched at a fixed
    /// size, and again at a larger one for as long as the search faults for want of room.
    pub(crate) fn with_room<T>(
        &self,
        options: &Options,
        search: impl Fn(&Self) -> Result<Result<T, Failure>>,
    ) -> Result<(T, Cow<'_, Self>)> {
        let explain = |failure| self.explain(failure, &options.watch());
        if self.stage().plane.is_none() {
            return Ok((search(self)?.map_err(explain)?, Cow::Borrowed(self)));
        }
        let mut end = self.unprepared()?;
        end.make_room()?;
        loop {
            let board = self.as_large_as(&end);
            let mut fenced = board.clone();
            fenced.inner.stage = board.stage().fenced();
            let way = match search(&fenced)? {
                Ok(found) => return Ok((found, Cow::Owned(board))),
                Err(Failure::Fault(way)) => way,
                Err(failure) => return Err(explain(failure)),
            };
            let options = options.clone().for_any_job().max_moves(None);
            end = Replay::along(&board, way.clone(), &options).finish()?;
            if end.stage.geometry == board.stage().geometry {
                return Err(explain(Failure::Fault(way)));
            }
        }
    }
}
