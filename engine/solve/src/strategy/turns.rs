//! Solves a simulation that has nothing to choose. It has one state a turn, so it needs no table of
//! them: a cycle shows, by Brent's method, when a state equals one that was marked.

use gridwright_core::Result;
use gridwright_core::game::World;
use gridwright_search::{Aim, Answer, Ending, Failure, Limit, Standing, Way};

use super::Strategy;
use super::relay::Relay;
use crate::model::Problem;
use crate::player::{Interrupt, Player, Verdict};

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

    fn play(
        &mut self,
        strategy: &Strategy,
        player: &mut dyn Player,
        turns: &mut u32,
        most: u32,
    ) -> Result<End, Limit> {
        let halted = |halt, turn| match halt {
            Interrupt::Refused => Ok(End::Over),
            Interrupt::Fault => Ok(End::Fault(turn)),
            Interrupt::Stopped(limit) => Err(limit),
        };
        let (mut verdict, mut marked) = match player.judge() {
            Ok(verdict) => (verdict, None),
            Err(halt) => return halted(halt, self.played),
        };
        while self.note(verdict) {
            if let Some(marked) = marked.filter(|_| player.is_at_mark()) {
                return Ok(End::Cycle(self.played - marked));
            } else if self.played == most {
                return Ok(End::OutOfTurns);
            } else if turns.is_power_of_two() {
                player.mark();
                marked = Some(self.played);
            }
            strategy.watch.report(self.played, self.played.into(), 0)?;
            match player.turn() {
                Ok(turn) if turn.has_changed => {
                    (self.played, *turns) = (self.played + 1, *turns + 1);
                    (verdict, self.cost) = (turn.verdict, self.cost + u64::from(turn.cost));
                }
                Ok(_) => break,
                Err(halt) => return halted(halt, self.played + 1),
            }
        }
        Ok(End::Over)
    }
}

/// The state so many `turns` after `world`, which are known to be playable.
fn after(
    relay: &mut Relay,
    strategy: &Strategy,
    world: &World,
    turns: u32,
) -> Result<World, Limit> {
    let reached = relay.lead(world, strategy.watch, |player| {
        player.judge().and_then(|_| (0..turns).try_for_each(|_| player.turn().map(drop)))?;
        Ok(player.world())
    });
    match reached {
        Some(Ok(world)) => Ok(world),
        Some(Err(Interrupt::Stopped(limit))) => Err(limit),
        _ => Err(strategy.watch.reason()),
    }
}

/// After how many turns `world` comes back, if it does within `most`.
fn period(
    relay: &mut Relay,
    strategy: &Strategy,
    world: &World,
    most: u32,
) -> Result<Option<u32>, Limit> {
    let found = relay.lead(world, strategy.watch, |player| {
        player.judge()?;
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
    match found {
        Some(Err(Interrupt::Stopped(limit))) => Err(limit),
        found => Ok(found.and_then(Result::ok).flatten()),
    }
}

/// How many states differ, if they come round in `period` turns from turn `latest` or before.
fn distinct(
    relay: &mut Relay,
    strategy: &Strategy,
    problem: &Problem,
    period: u32,
    latest: u32,
) -> Result<u64, Limit> {
    let mut pair = [World::clone(&problem.start), after(relay, strategy, &problem.start, period)?];
    let (mut reached, mut low, mut high) = (0, 0, latest);
    while low < high {
        let middle = low.midpoint(high);
        let [own, later] =
            pair.each_ref().map(|world| after(relay, strategy, world, middle - reached));
        let tried = [own?, later?];
        if tried[0].same_state(&problem.stage.game, &tried[1]) {
            high = middle;
        } else {
            (pair, reached, low) = (tried, middle, middle + 1);
        }
    }
    Ok(u64::from(low) + u64::from(period))
}

impl Strategy<'_> {
    /// What a search would answer. It is `None` where one is to be made: for the reference engine,
    /// and to tell why the setup fails.
    pub fn solve_simulation(
        &self,
        mut problem: Problem,
        aim: Aim,
        max_moves: Option<u32>,
    ) -> Result<Option<Result<Answer, Failure>>> {
        let Some(program) = self.program(&problem)? else { return Ok(None) };
        let mut progress = Progress { aim, played: 0, cost: 0, best: None };
        if !problem.stage.game.setup.is_empty() {
            let Some(start) = self.replay(&problem, &Way::default())? else { return Ok(None) };
            (problem.start, progress.cost) = (start.world.into(), start.paid.into());
        }
        let Some(room) = self.watch.max_states.checked_sub(1) else { return Ok(None) };
        // One turn past the limit on states shows whether that has cut anything off.
        let most = max_moves
            .unwrap_or(u32::MAX - 1)
            .min(room.saturating_add(1).try_into().unwrap_or(u32::MAX));
        let (mut relay, mut world) =
            (Relay::new(self, &problem, program, true), World::clone(&problem.start));
        let mut leg =
            |player: &mut dyn Player, turns: &mut u32| progress.play(self, player, turns, most);
        let end = relay.run(&mut world, &mut leg, |end| matches!(end, End::OutOfTurns));
        let Progress { played, cost, best, .. } = progress;
        let mut states = u64::from(played) + 1;
        let mut settle = |end| {
            let cycle = match end {
                End::Cycle(period) => Some((period, played - period)),
                // Brent's method may be late, and a cycle is more than a bound.
                End::OutOfTurns if best.is_none() || states > room + 1 => {
                    period(&mut relay, self, &world, played)?.map(|period| (period, played))
                }
                _ => None,
            };
            if let Some((period, latest)) = cycle {
                states = states.min(distinct(&mut relay, self, &problem, period, latest)?);
            }
            match end {
                _ if states > room + 1 => Err(Limit::States),
                End::OutOfTurns if states > played.into() => Ok(Ending::NoneWithinMoves),
                _ => Ok(Ending::Unsolvable),
            }
        };
        let ending = match end {
            Ok(End::Fault(turn)) => return Ok(Some(Err(Failure::Fault(Way::of_turns(turn))))),
            end => end.and_then(&mut settle),
        };
        let ending = ending.map_or_else(Ending::Stopped, |ending| {
            if best.is_some() { Ending::Solved } else { ending }
        });
        Ok(Some(Ok(Answer {
            ending,
            best: best.map(|(turns, _)| Way::of_turns(turns)),
            score: best.and_then(|(_, score)| score),
            cost: best.filter(|_| aim == Aim::LeastCost).map(|_| cost),
            states: states.min(room + 1),
            depth: if best.is_none() { played } else { 0 },
        })))
    }
}
