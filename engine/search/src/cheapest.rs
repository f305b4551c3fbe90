//! Finds the cheapest solution, of those the shortest, and of those the first in canonical order.
//!
//! It is Dijkstra's method on the pair of cost and moves. Under a bound on moves, a state is visited
//! again where a dearer way to it is shorter. An estimate is added to the cost, which makes it A*.

use std::collections::{BTreeMap, VecDeque};

use crate::answer::{Answer, Ending};
use crate::chart::{Chart, Exit};
use crate::guide::{clamped, is_breach};
use crate::monitor::Limit;
use crate::setups::Setups;
use crate::space::{Children, Plan, Space, Standing, Worker};
use crate::trail::{Setup, Way};
use crate::walker::{Stop, Walked};
use crate::watch::Watch;

const NONE: u32 = u32::MAX;

/// The cost of a way with the estimate at its end, and its moves.
type Price = (u64, u32);

/// A way to a state: from a visit by a move, or from no visit by the setup with that number.
#[derive(Clone, Copy)]
struct Arrival {
    state: u32,
    from: u32,
    label: u32,
}

struct Visit {
    arrival: Arrival,
    price: Price,
    /// The visit to this state before it.
    earlier: u32,
}

struct Search<'a> {
    chart: Chart<'a>,
    plan: &'a Plan,
    watch: &'a Watch,
    setups: Vec<Setup>,
    starts: Vec<u32>,
    queue: BTreeMap<Price, Vec<Arrival>>,
    queued: usize,
    /// In the order of their prices.
    visits: Vec<Visit>,
    /// By state.
    last_visits: Vec<u32>,
}

pub(super) async fn solve_into(
    answer: &mut Answer,
    space: &dyn Space,
    plan: &Plan,
    watch: &Watch,
) -> Walked {
    let mut search = Search {
        chart: Chart::new(space, watch, plan.threads),
        plan,
        watch,
        setups: Vec::new(),
        starts: Vec::new(),
        queue: BTreeMap::new(),
        queued: 0,
        visits: Vec::new(),
        last_visits: Vec::new(),
    };
    let outcome = search.run(space).await;
    answer.states = search.visits.len() as u64;
    match outcome {
        Ok(Some((cost, moves))) => {
            answer.best = Some(search.first_way((cost, moves)));
            answer.cost = Some(cost);
        }
        Ok(None) if search.is_open() => answer.ending = Ending::NoneWithinMoves,
        Ok(None) => {}
        Err(_) => answer.depth = search.fewest_moves(),
    }
    outcome.map(drop)
}

impl Search<'_> {
    async fn seed(&mut self, space: &dyn Space) -> Walked {
        let mut setups = Setups::new(space, self.plan, self.watch);
        let (mut arrivals, mut refused) = (Vec::new(), 0);
        loop {
            let taken = setups.take().await?;
            for batch in taken.chunks(space.batch()) {
                let start = |worker: &mut dyn Worker| {
                    let mut children = Children::traced();
                    worker.start(batch, &mut children).map(|()| children)
                };
                let children = self.chart.crew.alone(start).await?;
                if let Some(fault) = children.fault {
                    return Err(Stop::Fault(batch[fault.parent as usize].clone().into()));
                }
                refused += batch.len() - children.vias.len();
                for (exit, via) in self.chart.admit(&children)?.into_iter().zip(&children.vias) {
                    arrivals.push(Exit { label: self.setups.len() as u32, ..exit });
                    self.setups.push(batch[via.parent as usize].clone());
                }
            }
            self.chart.judge().await?;
            self.check_limits(space, 0)?;
            self.watch.report(0, (self.chart.standings.len() + refused) as u64, 0)?;
            self.watch.pause().await;
            if taken.is_empty() {
                break;
            }
        }
        self.starts = arrivals.iter().map(|exit| exit.target).collect();
        for exit in arrivals {
            let setup = || Stop::Fault(self.setups[exit.label as usize].clone().into());
            self.enqueue(NONE, exit, (self.rise(None, exit).ok_or_else(setup)?, 0));
        }
        setups.fault.map_or(Ok(()), |setup| Err(Stop::Fault(setup.into())))
    }

    /// The price of the best solution, if there is one.
    async fn run(&mut self, space: &dyn Space) -> Result<Option<Price>, Stop> {
        /// So many states are expanded between looks at the limits.
        const WAVE: usize = 8192;
        self.seed(space).await?;
        while let Some((price @ (cost, moves), arrivals)) = self.queue.pop_first() {
            self.plan.prove(self.watch, cost);
            let first = self.visits.len();
            self.queued -= arrivals.len();
            arrivals.into_iter().try_for_each(|arrival| self.visit(arrival, price))?;
            let new = first..self.visits.len();
            if let Some(faulty) = new.clone().find(|&visit| self.standing(visit).is_none()) {
                return Err(Stop::Fault(self.way_to(faulty)));
            } else if new.clone().any(|visit| self.standing(visit) == Some(Standing::Won)) {
                return Ok(Some(price));
            }
            let may_go_on = self.plan.max_moves.is_none_or(|bound| moves < bound);
            let open: Vec<_> = new
                .filter(|&it| may_go_on && self.standing(it) == Some(Standing::Playing))
                .collect();
            for wave in open.chunks(WAVE) {
                self.check_limits(space, moves)?;
                // No way that is dearer than a known solution is ever taken from the queue.
                let known = self.watch.known().and_then(|known| known.best()?.cost);
                let states = wave.iter().map(|&visit| self.visits[visit].arrival.state);
                self.chart.expand(states.collect(), 8 * self.visits.len() + WAVE).await?;
                self.watch.pause().await;
                for &visit in wave {
                    let fault = |search: &Self, label| {
                        let mut way = search.way_to(visit);
                        way.moves.push(label);
                        Stop::Fault(way)
                    };
                    for exit in self.exits(visit).map_err(|label| fault(self, label))?.to_vec() {
                        let rise = self.rise(Some(visit), exit);
                        let rise = rise.ok_or_else(|| fault(self, exit.label))?;
                        if known.is_none_or(|known| cost + rise <= known) {
                            self.enqueue(visit as u32, exit, (cost + rise, moves + 1));
                        }
                    }
                }
            }
        }
        Ok(None)
    }

    fn standing(&self, visit: usize) -> Option<Standing> {
        self.chart.standings[self.visits[visit].arrival.state as usize]
    }

    fn exits(&self, visit: usize) -> Result<&[Exit], u32> {
        self.chart.exits(self.visits[visit].arrival.state).unwrap_or(Ok(&[]))
    }

    /// What `exit` adds to the price of a visit, or of nothing. It is `None` where the estimate is wrong.
    fn rise(&self, visit: Option<usize>, Exit { target, cost, .. }: Exit) -> Option<u64> {
        let estimate = |state: u32| self.chart.estimates[state as usize];
        let Some(after) = estimate(target) else { return Some(cost.into()) };
        let before = visit.and_then(|visit| estimate(self.visits[visit].arrival.state));
        let is_won = self.chart.standings[target as usize] == Some(Standing::Won);
        (!is_breach(before, cost, after, is_won))
            .then(|| u64::from(cost) + clamped(after) - before.map_or(0, clamped))
    }

    fn last_visit(&self, state: u32) -> u32 {
        self.last_visits.get(state as usize).copied().unwrap_or(NONE)
    }

    /// Whether a way of so many `moves`, no cheaper than any so far, adds anything.
    fn is_news(&self, state: u32, moves: u32) -> bool {
        let last = self.visits.get(self.last_visit(state) as usize);
        last.is_none_or(|last| self.plan.max_moves.is_some() && moves < last.price.1)
    }

    fn enqueue(&mut self, from: u32, Exit { target, label, .. }: Exit, price: Price) {
        if self.is_news(target, price.1) {
            let arrivals = self.queue.entry(price).or_default();
            arrivals.push(Arrival { state: target, from, label });
            self.queued += 1;
        }
    }

    fn visit(&mut self, arrival: Arrival, price: Price) -> Result<(), Limit> {
        if !self.is_news(arrival.state, price.1) {
            return Ok(());
        } else if self.visits.len() as u64 >= self.watch.max_states.min(NONE.into()) {
            return Err(Limit::States);
        }
        self.last_visits.resize(self.chart.standings.len(), NONE);
        let last = &mut self.last_visits[arrival.state as usize];
        let earlier = std::mem::replace(last, self.visits.len() as u32);
        self.visits.push(Visit { arrival, price, earlier });
        Ok(())
    }

    fn check_limits(&self, space: &dyn Space, moves: u32) -> Result<(), Limit> {
        /// A setup's lists of cells, or an entry of the queue, roughly.
        const LIST: usize = 96;
        let own = size_of_val(&self.visits[..]) + self.queued * size_of::<Arrival>();
        let bytes = self.chart.bytes() + 2 * own + (self.setups.len() + self.queue.len()) * LIST;
        self.watch.hold(bytes);
        let interned = space.interner().map_or(0, |interner| interner.bytes());
        self.watch.report(moves, self.visits.len() as u64, bytes + interned)
    }

    /// The way by which a visit was first made.
    fn way_to(&self, visit: usize) -> Way {
        let before = |arrival: &Arrival| Some(self.visits.get(arrival.from as usize)?.arrival);
        let arrivals = std::iter::successors(Some(self.visits[visit].arrival), before);
        let mut moves: Vec<_> = arrivals.map(|arrival| arrival.label).collect();
        let setup = self.setups[moves.pop().unwrap_or(0) as usize].clone();
        moves.reverse();
        Way { setup, moves }
    }

    /// The first in canonical order of the ways to a win at the `best` price.
    fn first_way(&self, best: Price) -> Way {
        // For each visit on such a way, its first move along one, and the visit that it leads to.
        let mut onward = vec![None; self.visits.len()];
        for (visit, &Visit { price: (paid, moves), .. }) in self.visits.iter().enumerate().rev() {
            let leads_on = |exit: &Exit| {
                let price = (paid + self.rise(Some(visit), *exit)?, moves + 1);
                let mut next = self.last_visit(exit.target) as usize;
                while self.visits.get(next)?.price != price {
                    next = self.visits[next].earlier as usize;
                }
                onward[next].map(|_| (exit.label, next))
            };
            onward[visit] = match self.standing(visit) {
                Some(Standing::Won) => Some((NONE, visit)),
                _ => self.exits(visit).unwrap_or(&[]).iter().find_map(leads_on),
            };
        }
        let starts = (0..self.visits.len())
            .filter(|&it| self.visits[it].price.1 == 0 && onward[it].is_some());
        let mut visit = starts.min_by_key(|&start| self.visits[start].arrival.label).unwrap_or(0);
        let mut way = self.way_to(visit);
        while let Some((label, next)) = onward[visit].filter(|_| way.moves.len() < best.1 as usize)
        {
            way.moves.push(label);
            visit = next;
        }
        way
    }

    /// Whether some state in play takes all the moves that the bound allows.
    fn is_open(&self) -> bool {
        let mut visits =
            self.last_visits.iter().map(|&it| it as usize).filter(|&it| it < self.visits.len());
        visits.any(|it| {
            Some(self.visits[it].price.1) == self.plan.max_moves
                && self.standing(it) == Some(Standing::Playing)
        })
    }

    /// No solution is shorter than the way to the nearest state that is won, or not yet expanded.
    fn fewest_moves(&self) -> u32 {
        let mut seen = vec![false; self.chart.standings.len()];
        let mut queue: VecDeque<_> = self.starts.iter().map(|&start| (start, 0)).collect();
        while let Some((state, moves)) = queue.pop_front() {
            match self.chart.standings.get(state as usize) {
                Some(_) if std::mem::replace(&mut seen[state as usize], true) => {}
                Some(Some(Standing::Lost)) => {}
                Some(_) => {
                    let Some(Ok(exits)) = self.chart.exits(state) else { return moves };
                    queue.extend(exits.iter().map(|exit| (exit.target, moves + 1)));
                }
                None => return moves,
            }
        }
        0
    }
}
