//! A guess at the best move, where there is no time to prove one: Monte Carlo tree search, after
//! Kocsis and Szepesvári, "Bandit based Monte-Carlo planning" (2006).

use std::ops::Range;

use super::Objective;
use crate::answer::Aim;
use crate::space::{Children, Space, Standing, Verdicts, Worker};
use crate::trail::Setup;
use crate::watch::Watch;

/// A game is played out for at most so many moves.
const HORIZON: u32 = 400;
/// What each move of a game is worth to its loser. It decides where all games end alike.
const DELAY: f64 = 1e-4;
const EXPLORATION: f64 = 0.7;
/// The tree stops growing at so many states.
const MOST_NODES: usize = 1 << 19;

struct Node {
    key: Vec<u32>,
    chance: f64,
    standing: Standing,
    payoff: f64,
    /// It is `None` until the state is expanded.
    moves: Option<Range<usize>>,
}

struct Arm {
    label: u32,
    outcomes: Range<usize>,
    visits: f64,
    total: f64,
}

struct Tree<'a> {
    worker: Box<dyn Worker + 'a>,
    width: usize,
    objective: Objective,
    nodes: Vec<Node>,
    arms: Vec<Arm>,
    /// The least and the greatest reward so far.
    range: [f64; 2],
    random: fastrand::Rng,
}

/// The move that does best in up to so many `games`, or until a limit. There is none without a
/// single start, or where not even its moves can be listed.
pub fn guess(
    space: &dyn Space,
    objective: Objective,
    most_moves: Option<u32>,
    games: u32,
    watch: &Watch,
) -> Option<u32> {
    let objective = if objective.must_win { objective.for_any_win() } else { objective };
    let mut tree = Tree {
        worker: space.worker(watch),
        width: space.width(),
        objective,
        nodes: Vec::new(),
        arms: Vec::new(),
        range: [f64::INFINITY, f64::NEG_INFINITY],
        random: fastrand::Rng::with_seed(0),
    };
    tree.expand(None).filter(|_| tree.nodes.len() == 1)?;
    let horizon = most_moves.map_or(HORIZON, |moves| moves.min(HORIZON));
    let _ = (0..games).try_for_each(|_| tree.play(horizon).filter(|()| watch.check().is_ok()));
    let arms = tree.arms[tree.nodes[0].moves.clone()?].iter();
    arms.min_by(|a, b| b.visits.total_cmp(&a.visits)).map(|arm| arm.label)
}

impl Tree<'_> {
    /// Adds the moves of a node, or else the start. It is `None` after a fault or a limit.
    fn expand(&mut self, parent: Option<usize>) -> Option<Range<usize>> {
        let (mut children, mut verdicts) = (Children::traced(), Verdicts::default());
        match parent {
            Some(parent) => self.worker.expand(&self.nodes[parent].key, &mut children).ok()?,
            None => self.worker.start(&[Setup::new()], &mut children).ok()?,
        }
        self.worker.judge(&children.keys, &mut verdicts).ok()?;
        if children.fault.is_some() || verdicts.standings.len() < children.vias.len() {
            return None;
        }
        let (first_node, first_arm) = (self.nodes.len(), self.arms.len());
        for (index, key) in children.keys.chunks_exact(self.width).enumerate() {
            let standing = verdicts.standings[index];
            let payoff = self.objective.payoff(standing, verdicts.scores.get(index).map(|it| it.1));
            let chance = children.chances.get(index).copied().unwrap_or(1.0);
            let moves = (!standing.goes_on(false)).then_some(0..0);
            self.nodes.push(Node { key: key.into(), chance, standing, payoff, moves });
        }
        children.vias.chunk_by(|a, b| a == b).fold(first_node, |first, outcomes| {
            let (label, outcomes) = (outcomes[0].label, first..first + outcomes.len());
            self.arms.push(Arm { label, outcomes: outcomes.clone(), visits: 0.0, total: 0.0 });
            outcomes.end
        });
        Some(first_arm..self.arms.len())
    }

    /// Plays one game. The tree keeps the first state of it that is new.
    fn play(&mut self, horizon: u32) -> Option<()> {
        let (mut node, mut path, mut kept) = (0, Vec::new(), None);
        while path.len() < horizon as usize {
            let arms = match self.nodes[node].moves.clone() {
                Some(arms) => arms,
                None if kept.is_none() && self.nodes.len() < MOST_NODES => {
                    self.nodes[node].moves = Some(self.expand(Some(node))?);
                    kept = Some((self.nodes.len(), self.arms.len()));
                    continue;
                }
                None => {
                    kept.get_or_insert((self.nodes.len(), self.arms.len()));
                    self.expand(Some(node))?
                }
            };
            let Some(arm) = self.choose(node, arms) else { break };
            path.push(arm);
            let (outcomes, mut rest) = (self.arms[arm].outcomes.clone(), self.random.f64());
            let mut falls = |&outcome: &usize| {
                rest -= self.nodes[outcome].chance;
                rest < 0.0
            };
            node = outcomes.clone().find(&mut falls).unwrap_or(outcomes.start);
        }
        let reward = self.reward(node, path.len());
        self.range = [self.range[0].min(reward), self.range[1].max(reward)];
        for arm in path {
            self.arms[arm].visits += 1.0;
            self.arms[arm].total += reward;
        }
        if let Some((nodes, arms)) = kept {
            self.nodes.truncate(nodes);
            self.arms.truncate(arms);
        }
        Some(())
    }

    fn reward(&self, end: usize, moves: usize) -> f64 {
        let (payoff, delay) = (self.nodes[end].payoff, DELAY * moves as f64);
        match self.objective.aim {
            Aim::FewestMoves if payoff > 0.0 => payoff - delay,
            Aim::FewestMoves if payoff < 0.0 || !self.objective.has_opponent => payoff + delay,
            _ => payoff,
        }
    }

    /// A move that wins at once, or else one that is untried, or else the one with the highest
    /// upper confidence bound.
    fn choose(&mut self, node: usize, arms: Range<usize>) -> Option<usize> {
        let (sign, won) = match self.nodes[node].standing {
            Standing::Replying => (-1.0, Standing::Lost),
            _ => (1.0, Standing::Won),
        };
        let wins = |&arm: &usize| {
            self.objective.aim == Aim::FewestMoves
                && self.nodes[self.arms[arm].outcomes.clone()].iter().all(|it| it.standing == won)
        };
        let untried = Vec::from_iter(arms.clone().filter(|&arm| self.arms[arm].visits == 0.0));
        let visits: f64 = self.arms[arms.clone()].iter().map(|arm| arm.visits).sum();
        let spread = EXPLORATION * (self.range[1] - self.range[0]).max(f64::MIN_POSITIVE);
        let bound = |&arm: &usize| {
            let Arm { visits: own, total, .. } = self.arms[arm];
            sign * total / own + spread * (visits.ln() / own).sqrt()
        };
        let winning = arms.clone().find(wins);
        winning
            .or_else(|| self.random.choice(untried))
            .or_else(|| arms.max_by(|a, b| bound(a).total_cmp(&bound(b))))
    }
}
