//! Connect Four from its rule file, beside an alpha-beta search that is written for it.

use std::collections::HashMap;

use gridwright::{Options, Rules, Status};

use crate::{measure, millis, ratio};

pub fn against_alpha_beta() {
    println!("| Board | Result | gridwright | Memory | Over alpha-beta |\n|---|---|--:|--:|--:|");
    for (rows, cols) in [(4, 5), (4, 6)] {
        let board = (".".repeat(cols) + "\n").repeat(rows);
        let [ours, theirs] = ["connect-four", "alpha-beta"].map(|it| measure::child(it, &board));
        let moves = ours.number("moves");
        assert_eq!(moves, theirs.number("moves"));
        let result = if moves == 0 { "a draw".into() } else { format!("a win in {moves} moves") };
        let megabytes = ours.number("bytes") / 1_000_000;
        let (time, ratio) = (millis(ours.time), ratio(&ours, &theirs));
        println!("| {rows} by {cols} | {result} | {time} | {megabytes} MB | {ratio} |");
    }
}

/// The moves of best play, or 0 for a draw.
pub fn with_rules(text: &str) -> usize {
    let rules = include_str!("../../../docs/examples/connect-four.ron");
    let board = Rules::parse("connect-four.ron", rules).and_then(|rules| rules.board(text));
    let solution = board.and_then(|it| it.solve(&Options::new().threads(1))).expect("a board");
    solution.length().filter(|_| solution.result() != Some(Status::Drawn)).unwrap_or(0)
}

/// The same, for an empty board.
pub fn with_alpha_beta(text: &str) -> usize {
    let (rows, cols) = (text.lines().count(), text.lines().next().map_or(0, str::len));
    let mut columns = Vec::from_iter(0..cols);
    columns.sort_by_key(|&column| (2 * column).abs_diff(cols - 1));
    let mut search = Search { rows, columns, table: HashMap::default() };
    let value = search.value([0; 2], -WIN, WIN);
    if value == 0 { 0 } else { (WIN - value.abs()) as usize }
}

/// A win is worth this, less the stones on the board.
const WIN: i8 = 100;

/// Each column takes `rows + 1` bits, so that no line runs on into the next.
struct Search {
    rows: usize,
    /// From the middle outwards.
    columns: Vec<usize>,
    table: HashMap<[u64; 2], [i8; 2], foldhash::fast::RandomState>,
}

impl Search {
    fn value(&mut self, [own, other]: [u64; 2], mut alpha: i8, mut beta: i8) -> i8 {
        let (taken, stride) = (own | other, self.rows + 1);
        let landing = |column: usize| {
            let height = (taken >> (column * stride)).trailing_ones() as usize;
            (height < stride - 1).then(|| 1u64 << (column * stride + height))
        };
        let has_line = |stones: u64| {
            [1, stride - 1, stride, stride + 1].into_iter().any(|step| {
                let pairs = stones & stones >> step;
                pairs & pairs >> (2 * step) != 0
            })
        };
        let stones = taken.count_ones() as i8;
        if self.columns.iter().filter_map(|&it| landing(it)).any(|cell| has_line(own | cell)) {
            return WIN - stones - 1;
        } else if stones as usize == self.rows * self.columns.len() {
            return 0;
        }
        let [low, high] = self.table.get(&[own, other]).copied().unwrap_or([-WIN, WIN]);
        (alpha, beta) = (alpha.max(low), beta.min(high));
        if alpha >= beta {
            return if low >= beta { low } else { high };
        }
        let mut best = -WIN;
        for index in 0..self.columns.len() {
            if let (true, Some(cell)) = (best < beta, landing(self.columns[index])) {
                best = best.max(-self.value([other, own | cell], -beta, -alpha.max(best)));
            }
        }
        let bounds = [if best > alpha { best } else { low }, if best < beta { best } else { high }];
        self.table.insert([own, other], bounds);
        best
    }
}
