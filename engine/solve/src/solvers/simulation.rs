//! Solves a simulation that has nothing to choose. It has one state a turn, so it needs no table of
//! them: a cycle shows, by Brent's method, when a state equals one that was marked.

use gridwright_core::game::World;
use gridwright_search::{Aim, Answer, Ending, Failure, Limit, Standing, Watch, Way};

use crate::player::{Flow, Interrupt, Player, Verdict};
use crate::simulation::Simulation;

/// Why no more turns are played.
enum End {
    /// It is won or lost, or its next turn is refused or changes nothing.
    Over,
    /// The turn with this number faults, or the goal does after it.
    Fault(u32),
    /// The state is that of so many turns ago.
    Cycle(u32),
    OutOfTurns,
}

struct Progress {
    aim: Aim,
    played: u32,
    cost: u64,
    /// The turns of the best solution so far, and its score.
    best: Option<(u32, Option<i64>)>,
}

impl Progress {
    /// Tells whether the game goes on.
    fn note(&mut self, (standing, score): Verdict) -> bool {
        let rank = |score: Option<i64>| score.map(|score| self.aim.rank(score));
        if (standing == Standing::Won || score.is_some())
            && self.best.is_none_or(|(_, best)| rank(score) < rank(best))
        {
            self.best = Some((self.played, score));
        }
        standing == Standing::Playing
    }

    /// Plays up to turn number `most`, or to the end of the slice.
    fn play(
        &mut self,
        player: &mut dyn Player,
        most: u32,
        watch: &Watch,
    ) -> Result<Option<End>, Limit> {
        let halted = |halt, turn| match halt {
            Interrupt::Refused => Ok(Some(End::Over)),
            Interrupt::Fault => Ok(Some(End::Fault(turn))),
            Interrupt::Stopped(limit) => Err(limit),
        };
        let first = self.played;
        let (mut verdict, mut marked) = match player.judge() {
            Ok(verdict) => (verdict, None),
            Err(halt) => return halted(halt, self.played),
        };
        while self.note(verdict) {
            if let Some(marked) = marked.filter(|_| player.is_at_mark()) {
                return Ok(Some(End::Cycle(self.played - marked)));
            } else if self.played == most {
                return Ok(Some(End::OutOfTurns));
            } else if self.played > first && watch.has_slice_ended() {
                return Ok(None);
            } else if (self.played - first).is_power_of_two() {
                player.mark();
                marked = Some(self.played);
            }
            watch.report(self.played, self.played.into(), 0)?;
            match player.turn() {
                Ok(turn) if turn.has_changed => {
                    self.played += 1;
                    watch.reach(self.played.into());
                    (verdict, self.cost) = (turn.verdict, self.cost + u64::from(turn.cost));
                }
                Ok(_) => break,
                Err(halt) => return halted(halt, self.played + 1),
            }
        }
        Ok(Some(End::Over))
    }
}

impl Simulation<'_> {
    /// Does `work` from `world` on the backend that played last. It is `None` if the game ends.
    fn follow<T>(
        &self,
        world: &World,
        watch: &Watch,
        work: impl FnOnce(&mut dyn Player) -> Flow<T>,
    ) -> Result<Option<T>, Limit> {
        let player = self.player(self.latest.get(), world, watch);
        let mut player = player.map_err(|_| watch.limit_met().unwrap_or(Limit::Memory))?;
        match player.judge().and_then(|_| work(&mut *player)) {
            Err(Interrupt::Stopped(limit)) => Err(limit),
            flow => Ok(flow.ok()),
        }
    }

    /// The state so many `turns` after `world`, which are known to be playable.
    fn after(&self, world: &World, turns: u32, watch: &Watch) -> Result<World, Limit> {
        let reached = self.follow(world, watch, |player| {
            (0..turns).try_for_each(|_| player.turn().map(drop)).map(|()| player.world())
        });
        reached?.ok_or_else(|| watch.reason())
    }

    /// After how many turns `world` comes back, if it does within `most`.
    fn period(&self, world: &World, most: u32, watch: &Watch) -> Result<Option<u32>, Limit> {
        let found = self.follow(world, watch, |player| {
            player.mark();
            for turns in 1..=most {
                match player.turn()?.verdict {
                    (Standing::Playing, _) if player.is_at_mark() => return Ok(Some(turns)),
                    (Standing::Playing, _) => {}
                    _ => break,
                }
            }
            Ok(None)
        });
        Ok(found?.flatten())
    }

    /// How many states differ, if they come round in `period` turns from turn `latest` or before.
    fn distinct(&self, period: u32, latest: u32, watch: &Watch) -> Result<u64, Limit> {
        let start = &*self.problem.start;
        let mut pair = [start.clone(), self.after(start, period, watch)?];
        let (mut reached, mut low, mut high) = (0, 0, latest);
        while low < high {
            let middle = low.midpoint(high);
            let [own, later] = pair.each_ref().map(|it| self.after(it, middle - reached, watch));
            let tried = [own?, later?];
            if tried[0].same_state(&self.problem.stage.game, &tried[1]) {
                high = middle;
            } else {
                (pair, reached, low) = (tried, middle, middle + 1);
            }
        }
        Ok(u64::from(low) + u64::from(period))
    }

    /// What a search would answer from a start whose setup has cost so much. If there is a `last`,
    /// it gets the state in which the game ends.
    pub fn solve(
        mut self,
        aim: Aim,
        max_moves: Option<u32>,
        setup_cost: u64,
        last: Option<&mut Option<World>>,
        watch: &Watch,
    ) -> Result<Answer, Failure> {
        self.is_scored = true;
        let Some(room) = watch.max_states.checked_sub(1) else {
            return Ok(Answer::empty(Ending::Stopped(Limit::States)));
        };
        // One turn past the limit on states shows whether that has cut anything off.
        let most = max_moves
            .unwrap_or(u32::MAX - 1)
            .min(room.saturating_add(1).try_into().unwrap_or(u32::MAX));
        let mut progress = Progress { aim, played: 0, cost: setup_cost, best: None };
        let stretch = |player: &mut dyn Player, watch: &Watch| progress.play(player, most, watch);
        let needs_world: fn(&End) -> bool = match last {
            Some(_) => |_| true,
            None => |end| matches!(end, End::OutOfTurns),
        };
        let (end, world) = self.run(stretch, needs_world, watch);
        let Progress { played, cost, best, .. } = progress;
        let mut states = u64::from(played) + 1;
        let mut settle = |end| {
            let cycle = match end {
                End::Cycle(period) => Some((period, played - period)),
                // Brent's method may be late, and a cycle is more than a bound.
                End::OutOfTurns if best.is_none() || states > room + 1 => {
                    self.period(&world, played, watch)?.map(|period| (period, played))
                }
                _ => None,
            };
            if let Some((period, latest)) = cycle {
                states = states.min(self.distinct(period, latest, watch)?);
            }
            match end {
                _ if states > room + 1 => Err(Limit::States),
                End::OutOfTurns if states > played.into() => Ok(Ending::NoneWithinMoves),
                _ => Ok(Ending::Unsolvable),
            }
        };
        let ending = match end {
            Ok(End::Fault(turn)) => return Err(Failure::Fault(Way::of_turns(turn))),
            end => end.and_then(&mut settle),
        };
        let ending = ending.map_or_else(Ending::Stopped, |ending| {
            if best.is_some() { Ending::Solved } else { ending }
        });
        if let Some(last) = last {
            *last = Some(world);
        }
        Ok(Answer {
            ending,
            best: best.map(|(turns, _)| Way::of_turns(turns)),
            score: best.and_then(|(_, score)| score),
            cost: best.filter(|_| aim == Aim::LeastCost).map(|_| cost),
            states: states.min(room + 1),
            depth: if best.is_none() { played } else { 0 },
        })
    }
}
