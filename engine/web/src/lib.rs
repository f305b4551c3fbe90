//! What the playground asks of the engine, as JSON in and out. `page/requests.js` has the types.
//!
//! Only the game in play is kept from one request to the next, so a worker that is stopped loses
//! nothing that cannot be asked for again.

mod checks;
mod failure;
mod files;
#[cfg(target_family = "wasm")]
mod host;
mod jobs;
mod play;
mod subject;

use gridwright::Monitor;
use gridwright::editing::{Change, Stroke};
use serde::Deserialize;
use serde_json::{Value, json};

use failure::{Failure, Reply, clipped};
use subject::{Subject, read_rules, scenario};

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "camelCase")]
enum Request {
    CheckRules { rules: String },
    CheckLevels { rules: String, levels: String },
    Outline { levels: String },
    Amend { levels: String, change: Change },
    Sketch { subject: Subject },
    Easel { subject: Subject },
    Paint { subject: Subject, stroke: Stroke },
    Notes { subject: Subject },
    Blank { rules: String },
    Open { subject: Subject, line: play::Line },
    Press { presses: Vec<play::Press> },
    Formula { text: String },
    Trace { subject: Subject, line: play::Line },
    Search { job: jobs::Job, limits: jobs::Limits },
    Import { rules: String, levels: String, files: Vec<files::File> },
    Export { rules: String, levels: String },
    Publish { rules: String, levels: String },
}

/// `{"value": ...}` or `{"failure": ...}`. Searches tell `monitor` how far they are.
pub fn answer(request: &[u8], monitor: &Monitor) -> Value {
    let request = serde_json::from_slice(request).map_err(|why| Failure(why.to_string()));
    match request.and_then(|request| serve(request, monitor)) {
        Ok(value) => Value::from_iter([("value", value)]),
        Err(Failure(why)) => json!({"failure": clipped(&why)}),
    }
}

fn serve(request: Request, monitor: &Monitor) -> Reply {
    match request {
        Request::CheckRules { rules } => Ok(checks::rules(&rules)),
        Request::CheckLevels { rules, levels } => checks::levels(&rules, &levels),
        Request::Outline { levels } => {
            let scenario = scenario(&levels);
            let describe = |((name, level), is_fixture): ((Option<String>, String), bool)| json!({"name": name.as_deref().map(clipped), "level": level, "isFixture": is_fixture});
            Ok(scenario.levels()?.into_iter().zip(scenario.fixtures()?).map(describe).collect())
        }
        Request::Amend { levels, change } => Ok(scenario(&levels).amend(&change)?.into()),
        Request::Sketch { subject } => {
            let (picture, is_valid) = subject.text()?.picture()?;
            Ok(json!({"picture": picture, "isValid": is_valid}))
        }
        Request::Easel { subject } => Ok(json!(subject.text()?.palette()?)),
        Request::Paint { subject, stroke } => Ok(subject.text()?.paint(&stroke)?.into()),
        Request::Notes { subject } => Ok(subject.text()?.notes()?.into()),
        Request::Blank { rules } => Ok(read_rules(&rules)?.blank_board()?.into()),
        Request::Open { subject, line } => play::open(&subject, &line),
        Request::Press { presses } => play::press(&presses),
        Request::Formula { text } => play::formula(&text),
        Request::Trace { subject, line } => play::trace(&subject, &line),
        Request::Search { job, limits } => jobs::run(&job, &limits, monitor),
        Request::Import { rules, levels, files } => files::import(rules, levels, &files),
        Request::Export { rules, levels } => Ok(files::export(&rules, &levels)),
        Request::Publish { rules, levels } => files::publish(&rules, &levels),
    }
}
