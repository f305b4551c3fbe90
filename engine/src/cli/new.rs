//! `new`.

use std::path::Path;

use anstyle::Style;
use gridwright::{Error, Result, Rules, Scenario};

use super::{Abort, Console, Done, Exit, args, files, source};

pub(super) fn new(arguments: &args::New, console: &mut Console) -> Done {
    let stem = arguments.name.strip_suffix(".ron").unwrap_or(&arguments.name);
    let name = stem.rsplit(std::path::is_separator).next().unwrap_or("");
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_');
    if !is_plain || !name.starts_with(char::is_alphanumeric) {
        let mistake = Error::request(format!("`{}` cannot name a game", arguments.name));
        return Err(Abort::Usage(
            mistake.help("use letters, digits, `-` and `_`, as in `my-game`"),
        ));
    }
    let model = arguments.from.as_deref().map_or_else(starter, |it| source::scenario(it, None))?;
    let [rules, scenario] = [format!("{stem}.ron"), format!("{stem}.scenario.ron")];
    let folder = Path::new(stem).parent().unwrap_or(Path::new(""));
    files::create_all(&[
        (Path::new(&rules), model.rules().renamed(name)?),
        (Path::new(&scenario), renamed_scenario(&model, name, folder)?),
    ])?;
    console.line(Style::new().bold(), &format!("Wrote {rules} and {scenario}. Next:"))?;
    let file = if rules.contains(' ') { format!("\"{rules}\"") } else { rules };
    for (command, purpose) in [
        ("play ", "play it; saving the file reloads it"),
        ("run  ", "watch it, move by move"),
        ("check", "find the mistakes after an edit"),
        ("test ", "compare with the scenario's results"),
    ] {
        console.line(Style::new(), &format!("  gridwright {command} {file}   # {purpose}"))?;
    }
    Ok(Exit::Answered)
}

fn starter() -> Result<Scenario> {
    let rules = Rules::parse("rules.ron", include_str!("starter/rules.ron"))?;
    Scenario::parse("scenario.ron", include_str!("starter/scenario.ron"), rules)
}

/// The text of `model` for a file in `folder`, from where it still finds its board files.
fn renamed_scenario(model: &Scenario, name: &str, folder: &Path) -> Result<String> {
    let text = source::text_of(model);
    let moved = |file: String| {
        Ok(files::path_between(folder, &model.folder().join(file))?.display().to_string())
    };
    let files = text.board_files()?.into_iter().map(moved).collect::<Result<Vec<_>>>()?;
    text.renamed(&format!("{name}.ron"), &files)
}
