//! `generate`.

use std::path::Path;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use gridwright::text::{grouped, plural, printable};
use gridwright::{Board, Error, Formula, Generator, Result, Rules};

use super::{Console, Done, Exit, args, console, files, source};

pub(super) fn generate(arguments: &args::Generate, console: &mut Console) -> Done {
    let output = arguments.output.as_deref().filter(|&path| path != Path::new("-"));
    let (_, template) = source::one_level(&arguments.input, &arguments.search, output, console)?;
    if let Some(path) = output.filter(|path| path.exists()) {
        let message = format!("{} already exists, so nothing was generated", path.display());
        return Err(Error::request(message)
            .help("choose another name, or move that file away")
            .into());
    }
    let scenario = output.filter(|path| source::is_ron(&path.to_string_lossy()));
    let rules = scenario.map(|path| rules_from(path, &template)).transpose()?;
    // The generator would not know to name the flag in a mistake.
    arguments.at.iter().try_for_each(|at| Formula::new(&template, "--at", at).map(drop))?;
    let options = console::monitored(arguments.search.options());
    let (tried, found, began) = (AtomicU64::new(0), AtomicUsize::new(0), Instant::now());
    let tell = |boards, levels| {
        tried.store(boards, Relaxed);
        found.store(levels, Relaxed);
    };
    let progress = |_| {
        format!(
            "{} of {}, {} boards tried",
            found.load(Relaxed),
            plural(arguments.count, "level"),
            grouped(tried.load(Relaxed))
        )
    };
    let levels = console::working(progress, || {
        generator(arguments, &template).run_with_progress(&options, &tell)
    })?;
    let text = rules.map_or_else(|| levels.text(), |rules| levels.scenario(&rules))?;
    let made = plural(levels.boards().len(), "level");
    match output {
        Some(_) if levels.boards().is_empty() => {}
        Some(path) => {
            files::create_all(&[(path, text)])?;
            console
                .write(&format!("wrote {made} to {}\n", printable(&path.display().to_string())))?;
        }
        None => {
            console.write(&String::from_iter(text.lines().map(|line| printable(line) + "\n")))?
        }
    }
    if arguments.search.engines.verbose {
        let rate = (levels.tried() as f64 / began.elapsed().as_secs_f64()) as u64;
        console.remark(&format!(
            "note: {} boards tried, {} a second",
            grouped(levels.tried()),
            grouped(rate)
        ));
    }
    let Some(why) = levels.shortfall() else { return Ok(Exit::Answered) };
    let end = levels.limit().map_or("it gave up".into(), |limit| format!("stopped by {limit}"));
    let tried = plural(levels.tried(), "board");
    console.remark(&format!(
        "{made} of {}, {end} after {tried}: {}",
        arguments.count,
        printable(why)
    ));
    Ok(Exit::Limited)
}

fn generator(arguments: &args::Generate, template: &Board) -> Generator {
    let args::Generate {
        vary, at, count, length, score, unique, needs, prefer, unlike, seed, ..
    } = arguments;
    let mut generator = template.generator().count(*count as usize).unique(*unique).seed(*seed);
    generator = unlike.iter().copied().fold(generator, Generator::unlike);
    generator = vary.iter().fold(generator, |it, kinds| it.vary(kinds));
    generator = at.iter().fold(generator, |it, formula| it.at(formula));
    generator = length.iter().cloned().fold(generator, Generator::length);
    generator = score.iter().cloned().fold(generator, Generator::score);
    generator = arguments.range.iter().cloned().fold(generator, Generator::range);
    generator = arguments.never.iter().fold(generator, |it, formula| it.never(formula));
    generator = needs.iter().flat_map(|it| parts(it)).fold(generator, Generator::needs);
    generator =
        arguments.requires.iter().flat_map(|it| parts(it)).fold(generator, Generator::requires);
    generator = generator.curve(arguments.curve);
    prefer.iter().copied().fold(generator, Generator::prefer)
}

/// Several kinds can share one flag.
fn parts(what: &str) -> Vec<&str> {
    let is_name = |word: &str| {
        word.chars().all(|it| it.is_alphanumeric() || it == '_')
            && !["not", "and", "or", "xor", "in"].contains(&word)
    };
    let words = Vec::from_iter(what.split_whitespace());
    if words.iter().all(|it| is_name(it)) { words } else { vec![what] }
}

/// What a scenario at `path` calls the rules of `board`.
fn rules_from(path: &Path, board: &Board) -> Result<String> {
    let game = board.info();
    if Rules::shipped(game.name).is_ok_and(|shipped| shipped.source() == game.source) {
        return Ok(game.name.into());
    }
    let folder = path.parent().unwrap_or(Path::new(""));
    Ok(files::path_between(folder, Path::new(game.source.0))?.display().to_string())
}
