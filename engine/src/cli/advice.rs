//! The flags that apply each remedy of the library's errors.

use gridwright::{Error, ErrorKind, Remedy};

/// `error`, with help on the flags that apply.
pub(super) fn advised(error: &Error) -> Error {
    error.clone().advise(|remedy| match remedy {
        Remedy::LiftBound if error.kind() == ErrorKind::Request => {
            Some("`--max-moves none` lifts it".into())
        }
        remedy => in_flags(remedy),
    })
}

pub(super) fn in_flags(remedy: Remedy) -> Option<String> {
    let advice = match remedy {
        Remedy::Replay { setup, moves, turns } => {
            let setup = if setup.is_empty() { setup } else { format!("--setup \"{setup}\" ") };
            let play = turns.map_or(format!("--moves \"{moves}\""), |it| format!("--turns {it}"));
            return Some(format!("to get there: run {setup}{play} --trace"));
        }
        Remedy::AutoEngine => "`--engine auto` takes one that does",
        Remedy::IgnoreEstimate => "`--no-estimate` solves without it",
        Remedy::ChooseSetup => "choose one with `--setup`",
        Remedy::LiftBound => "lift the bound with `--max-moves none`",
        Remedy::AskAnswer => "`--answer` tells how it stands after the goal's `moves`",
        Remedy::Sample => "`run --runs 1000` plays many games, and gives their means",
        Remedy::PlayAtRandom => "give the moves with `--moves`, or choose them with `--random`",
        Remedy::Watch => "to watch it, use `run`",
        Remedy::WriteScenario => "write a scenario, with `-o levels.scenario.ron`",
        _ => return None,
    };
    Some(advice.into())
}
