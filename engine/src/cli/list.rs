//! `list`.

use gridwright::Rules;
use gridwright::text::plural;
use serde_json::{Map, json};

use super::{Console, Done, Exit, args, source};

pub(super) fn list(arguments: &args::List, console: &mut Console) -> Done {
    let width = Rules::shipped_names().map(str::len).max().unwrap_or(0);
    for name in Rules::shipped_names() {
        let scenario = source::scenario(name, None)?;
        let game = scenario.rules();
        let levels = scenario.boards()?.len();
        if !arguments.json {
            let levels = plural(levels, "level");
            console.write(&format!("{name:width$}  {levels:8}  {}\n", game.about()))?;
            continue;
        }
        let params = game.params().into_iter().map(|(name, value, is_table)| {
            (name.into(), if is_table { json!(value) } else { json!(value[0]) })
        });
        let line = json!({
            "level": null,
            "name": name,
            "about": game.about(),
            "levels": levels,
            "params": params.collect::<Map<_, _>>(),
        });
        console.write(&format!("{line}\n"))?;
    }
    if !arguments.json {
        console.write("\nEach is a rule set and a scenario. Try `gridwright run NAME`.\n")?;
    }
    Ok(Exit::Answered)
}
