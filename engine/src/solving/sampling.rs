//! Plays a game many times, each with other rolls, and sums the ends up.

use gridwright_core::game::{Game, Status, Type, World};
use gridwright_core::reference::Machine;
use gridwright_core::semantics::mix;
use gridwright_search::{Limit, Watch};
use gridwright_solve::{Interrupt, Problem, Stepper, status_of};
use rayon::prelude::*;

use super::replay::{Moves, Replay};
use crate::error::{Error, ErrorKind, Result};
use crate::text::notation;

/// So many standard errors to either side of a mean hold the true one 95 times in 100.
const Z: f64 = 1.959_964;
/// A simulation of more cells may go faster on planes.
const MOST_CELLS_STEPPED: usize = 1024;
const ENDS: [Status; 4] = [Status::Playing, Status::Won, Status::Lost, Status::Drawn];

/// A mean over some games, with its 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mean {
    /// The mean of the games that were played.
    pub mean: f64,
    /// The ends of the interval. After one game they are infinite, unless it is a share.
    pub interval: (f64, f64),
}

/// A running mean, and the sum of squares about it: Welford's method.
#[derive(Clone, Copy, Debug, Default)]
struct Moments {
    mean: f64,
    squares: f64,
}

/// How many games ended: see [`Replay::sample`].
#[derive(Clone, Debug)]
pub struct Sample {
    runs: u64,
    limit: Option<Limit>,
    ends: [u64; ENDS.len()],
    /// The moves, the score and the cost, and then the `counters` and the `kinds`.
    figures: Vec<Moments>,
    has_score: bool,
    has_costs: bool,
    counters: Vec<String>,
    kinds: Vec<String>,
}

/// The end of one game.
struct End {
    status: Status,
    figures: Vec<f64>,
}

impl Sample {
    fn new(game: &Game) -> Self {
        let counters = game.counters.iter().filter(|it| it.ty != Type::Direction);
        Self {
            runs: 0,
            limit: None,
            ends: [0; _],
            figures: Vec::new(),
            has_score: game.goal.score.is_some(),
            has_costs: game.has_costs,
            counters: counters.map(|it| it.name.clone()).collect(),
            kinds: game.declared_kinds().map(|kind| game.kinds[kind].name.clone()).collect(),
        }
    }

    fn add(&mut self, End { status, figures }: End) {
        self.runs += 1;
        self.ends[status as usize] += 1;
        self.figures.resize(figures.len(), Moments::default());
        for (moments, figure) in self.figures.iter_mut().zip(figures) {
            let offset = figure - moments.mean;
            moments.mean += offset / self.runs as f64;
            moments.squares += offset * (figure - moments.mean);
        }
    }

    /// How many games were played: as many as were asked for, but for a [limit](Self::limit).
    pub fn runs(&self) -> u64 {
        self.runs
    }

    /// The limit that stopped the games, if one did.
    pub fn limit(&self) -> Option<Limit> {
        self.limit
    }

    /// The share of the games that ended so, with Wilson's interval.
    pub fn share(&self, status: Status) -> Mean {
        let (runs, count) = (self.runs as f64, self.ends[status as usize] as f64);
        let centre = (count + Z * Z / 2.0) / (runs + Z * Z);
        let half = Z * (count * (runs - count) / runs + Z * Z / 4.0).sqrt() / (runs + Z * Z);
        let mean = count / runs;
        Mean {
            mean,
            interval: ((centre - half).clamp(0.0, mean), (centre + half).clamp(mean, 1.0)),
        }
    }

    fn mean(&self, index: usize) -> Mean {
        let (Moments { mean, squares }, runs) = (self.figures[index], self.runs as f64);
        let half =
            if self.runs > 1 { Z * (squares / (runs - 1.0) / runs).sqrt() } else { f64::INFINITY };
        Mean { mean, interval: (mean - half, mean + half) }
    }

    /// The moves or the turns of a game.
    pub fn moves(&self) -> Mean {
        self.mean(0)
    }

    /// The score at the end, if the rules have one.
    pub fn score(&self) -> Option<Mean> {
        self.has_score.then(|| self.mean(1))
    }

    /// The cost of a game, if the rules have a `Pay`.
    pub fn cost(&self) -> Option<Mean> {
        self.has_costs.then(|| self.mean(2))
    }

    /// Each counter at the end, but for directions.
    pub fn counters(&self) -> Vec<(&str, Mean)> {
        self.counters.iter().zip(3..).map(|(name, index)| (&**name, self.mean(index))).collect()
    }

    /// How many entities each kind has at the end.
    pub fn counts(&self) -> Vec<(&str, Mean)> {
        let kinds = self.kinds.iter().zip(3 + self.counters.len()..);
        kinds.map(|(name, index)| (&**name, self.mean(index))).collect()
    }
}

impl End {
    fn new(game: &Game, world: &World, status: Status, [moves, score, cost]: [f64; 3]) -> Self {
        let counters = crate::playing::position::numeric_counters(game, world).into_iter();
        let counts = world.counts(game).into_iter().map(|(_, count)| count as f64);
        let figures = [moves, score, cost].into_iter().chain(counters.map(|it| it.1 as f64));
        Self { status, figures: figures.chain(counts).collect() }
    }
}

impl Replay<'_> {
    /// Plays the game so many times, each with a seed of its own that follows from the
    /// [board's](crate::Board::with_seed). A list of moves is played until the game ends or one is illegal.
    /// The result is the same on any engine and any number of threads. A limit is an error only if
    /// it stops the first game.
    pub fn sample(&self, runs: u64) -> Result<Sample> {
        if let Some(limit) = self.solution().and_then(|it| it.limit()) {
            let why = Error::stopped("the search for best play", limit);
            return Err(why.remedy(crate::error::Remedy::PlayAtRandom));
        }
        let (board, options) = (self.board, self.options.clone().for_any_job());
        let cells = board.stage().geometry.cells();
        let is_stepped = !(board.game().is_simulation() && cells > MOST_CELLS_STEPPED
            || board.stage().plane.is_some()
            || board.game().goal.stuck.is_some());
        let threads = if options.thread_count() > 1 && options.start_pool() {
            options.thread_count()
        } else {
            1
        };
        let mut options = options.clone().max_memory(options.memory_for_each(threads));
        options.notes = None;
        let each = Self { options, ..self.clone() };
        let problem = Problem::new(&board.inner)?;
        let stepper = || board.strategy(&each.options, &Watch::unlimited()).stepper(&problem);
        let steppers = (0..threads).map(|_| is_stepped.then(stepper).transpose());
        let mut steppers = steppers.collect::<Result<Vec<_>, _>>()?;
        let share = if is_stepped { 256 } else { 1 };
        let mut sample = Sample::new(board.game());
        while sample.runs < runs.max(1) {
            let play = |(thread, stepper): (usize, &mut Option<Box<dyn Stepper>>)| {
                let first = sample.runs + (thread * share) as u64;
                let seeds =
                    (first..runs.max(1)).take(share).map(|run| mix(board.stage().seed, run));
                let mut ends = Vec::new();
                for seed in seeds {
                    ends.push(match stepper {
                        Some(stepper) => each.step_through(&mut **stepper, &problem, seed),
                        None => each.play_to_end(seed),
                    });
                    if ends.last().is_some_and(Result::is_err) {
                        break;
                    }
                }
                ends
            };
            let ends: Vec<_> = match threads {
                1 => steppers.iter_mut().enumerate().map(play).collect(),
                _ => steppers.par_iter_mut().enumerate().map(play).collect(),
            };
            for end in ends.into_iter().flatten() {
                match end {
                    Ok(end) => sample.add(end),
                    Err(why) if why.kind() == ErrorKind::Limit && sample.runs > 0 => {
                        return Ok(Sample { limit: why.limit(), ..sample });
                    }
                    Err(why) => return Err(why),
                }
            }
        }
        Ok(sample)
    }

    fn play_to_end(&self, seed: u64) -> Result<End> {
        let board = self.board.clone().with_seed(seed);
        let end = Replay { board: &board, ..self.clone() }.finish()?;
        let figures = [end.played as f64, end.score()?.unwrap_or(0) as f64, end.paid as f64];
        Ok(End::new(board.game(), &end.world, end.status, figures))
    }

    fn step_through(&self, stepper: &mut dyn Stepper, problem: &Problem, seed: u64) -> Result<End> {
        let (watch, mut labels) = (self.options.watch(), Vec::new());
        stepper.reseed(seed, 0);
        let mut end = self.step_on(stepper, problem, seed, &mut labels, &watch)?;
        if matches!(end, Err(Interrupt::Refused)) && labels.pop().is_some() {
            let shorter =
                Self { moves: Moves::Labels(std::mem::take(&mut labels)), ..self.clone() };
            end = shorter.step_on(stepper, problem, seed, &mut labels, &watch)?;
        }
        match end {
            Ok(end) => Ok(end),
            Err(Interrupt::Stopped(limit)) => Err(Error::stopped("the game", limit)),
            // The reference engine says why.
            Err(_) => Self { moves: Moves::Labels(labels), ..self.clone() }.play_to_end(seed),
        }
    }

    /// Plays one game, and adds the moves that it tries to `labels`.
    fn step_on(
        &self,
        stepper: &mut dyn Stepper,
        Problem { stage, moves, .. }: &Problem,
        seed: u64,
        labels: &mut Vec<u32>,
        watch: &Watch,
    ) -> Result<Result<End, Interrupt>> {
        let (game, mut legal) = (&*stage.game, Vec::new());
        let mut paid = match watch
            .check()
            .map_err(Interrupt::Stopped)
            .and_then(|()| stepper.set_up(&self.setup, watch))
        {
            Ok(gridwright_solve::Prepared::Done { paid }) => u64::from(paid),
            other => return Ok(Err(other.err().unwrap_or(Interrupt::Fault))),
        };
        let (standing, score) = loop {
            legal.clear();
            let wanted = matches!(self.moves, Moves::Random).then_some(&mut legal);
            let arrival = match stepper.advance(labels.last().copied(), wanted, watch) {
                Ok(arrival) => arrival,
                Err(why) => return Ok(Err(why)),
            };
            paid += u64::from(arrival.paid);
            let played = labels.len() as u32;
            let label = match &self.moves {
                _ if !arrival.verdict.0.goes_on(false) => None,
                Moves::Spelt(_) if self.board.move_bound(&self.options) == Some(played) => None,
                Moves::Spelt(list) => match list.get(labels.len()) {
                    Some(text) => match notation::read_move(stage, moves, &stepper.world(), text) {
                        Ok(chosen) if chosen.forced.is_empty() => Some(moves.encode(&chosen)),
                        Ok(_) => {
                            return Err(Error::request(format!(
                                "`{text}` forces a roll, so it is not sampled"
                            )));
                        }
                        Err(why) => return Err(why),
                    },
                    None => None,
                },
                _ => self.next_label(played, seed, || stepper.world(), || Ok(legal.clone()))?,
            };
            match label {
                Some(label) => labels.push(label),
                None => break arrival.verdict,
            }
        };
        let world = stepper.world();
        let own_score = || Machine::new(stage, world.clone()).score().ok();
        let Some(score) = score.map(Some).or_else(own_score) else {
            return Ok(Err(Interrupt::Fault));
        };
        let figures = [labels.len() as f64, score.unwrap_or(0) as f64, paid as f64];
        Ok(Ok(End::new(game, &world, status_of(standing), figures)))
    }
}
