//! `run --runs`.

use gridwright::text::{plural, printable};
use gridwright::{Board, Error, Mean, Options, Sample, Status};
use serde_json::{Map, Value, json};

use super::args;
use super::batch::{self, Answered, Job};

pub(super) struct Sampling<'a> {
    pub arguments: &'a args::Run,
    pub runs: u64,
}

const ENDS: [(&str, Status); 4] = [
    ("won", Status::Won),
    ("lost", Status::Lost),
    ("drawn", Status::Drawn),
    ("playing", Status::Playing),
];

impl Job for Sampling<'_> {
    fn answer(&self, level: u64, board: &Board, options: &Options, out: &mut String) -> Answered {
        let board = board.clone().with_seed(self.arguments.seed);
        let replay = self.arguments.replay(&board, options)?;
        let sample = replay.sample(self.runs)?;
        if self.arguments.json {
            *out +=
                &batch::json_line(level, to_json(&sample), sample.limit(), [board.warnings(), &[]]);
            return Ok(sample.limit());
        }
        let stopped = sample.limit().map_or(String::new(), |it| format!(", stopped by {it}"));
        let runs = plural(sample.runs(), "run");
        *out +=
            &format!("{}: {runs}{stopped}, with 95% confidence intervals\n", board.heading(level));
        if let Some(solution) = replay.solution() {
            *out += &format!("  best play: {}\n", printable(&solution.verdict()));
        }
        *out += &table(&board, &sample);
        Ok(sample.limit())
    }

    fn failure(&self, level: u64, error: &Error, out: &mut String) {
        if self.arguments.json {
            let keys = "runs won lost drawn playing moves score cost counters counts";
            *out += &batch::failure_json(level, error, keys);
        }
    }
}

fn to_json(sample: &Sample) -> Value {
    let mean = |it: Mean| json!({"mean": it.mean, "low": it.interval.0, "high": it.interval.1});
    let named = |all: Vec<(&str, Mean)>| {
        Map::from_iter(all.into_iter().map(|it| (it.0.into(), mean(it.1))))
    };
    let mut line = json!({"runs": sample.runs()});
    ENDS.into_iter().for_each(|(key, status)| line[key] = mean(sample.share(status)));
    line["moves"] = mean(sample.moves());
    line["score"] = sample.score().map(mean).into();
    line["cost"] = sample.cost().map(mean).into();
    line["counters"] = named(sample.counters()).into();
    line["counts"] = named(sample.counts()).into();
    line
}

fn table(board: &Board, sample: &Sample) -> String {
    let game = board.info();
    let shares = ENDS.into_iter().filter_map(|(word, status)| {
        let name = match (status, game.players) {
            (Status::Won, Some([name, _])) | (Status::Lost, Some([_, name])) => {
                format!("{name} won")
            }
            (Status::Playing, _) => "unfinished".into(),
            _ => word.into(),
        };
        let share = sample.share(status);
        let is_shown = share.mean > 0.0 || status == Status::Won;
        (is_shown && (game.has_win || status != Status::Won && share.mean < 1.0))
            .then_some((name, share))
    });
    let mut rows = Vec::from_iter(shares.chain([(format!("{}s", game.unit), sample.moves())]));
    rows.extend(sample.score().map(|it| ("score".into(), it)));
    rows.extend(sample.cost().map(|it| ("cost".into(), it)));
    let counters =
        sample.counters().into_iter().filter(|it| game.players.is_none() || it.0 != "mover");
    rows.extend(counters.map(|(name, it)| (name.into(), it)));
    rows.extend(sample.counts().into_iter().map(|(kind, it)| (format!("count({kind})"), it)));
    let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    let row = |(name, Mean { mean, interval: (low, high), .. }): &(String, Mean)| {
        format!("  {:<width$}  {mean:>12.4}  ({low:.4} to {high:.4})\n", printable(name))
    };
    rows.iter().map(row).collect()
}
