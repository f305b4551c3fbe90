//! How moves and setups are spelt.

use crate::error::{Diagnostic, Error, ErrorKind, Result};
use gridwright_core::game::{
    Choice, Dir, Domain, Entity, Game, Geometry, Move, MoveSpace, Over, Pick, Placed, Placement,
    Stage, Type, World,
};
use gridwright_core::wording::{joined, plural};
use gridwright_search::Setup;

/// Whether a move's text can only be read in its state.
pub(crate) fn chooses_pieces(game: &Game) -> bool {
    let mut choices = game.actions.iter().flat_map(|action| &action.choices);
    choices.any(|choice| matches!(choice.over, Over::Pieces(_)))
}

/// `world` is the state before the move. It is needed only where rigid pieces are chosen.
pub(crate) fn spell_move(stage: &Stage, chosen: &Move, world: Option<&World>) -> String {
    let game = &*stage.game;
    let action = &stage.game.actions[chosen.action];
    let mut words = Vec::new();
    if is_named(game, chosen.action) {
        words.push(action.name.clone());
    }
    for (Choice { over, .. }, pick) in action.choices.iter().zip(&chosen.picks) {
        match (pick, over) {
            (&Pick::Cell(cell), Over::Pieces(kinds)) => {
                let letter = world
                    .and_then(|world| world.letter(world.id_at(game.kinds[kinds[0]].layer, cell)?));
                words.push(letter.map_or_else(|| stage.geometry.spell(cell), String::from));
            }
            (&Pick::Cell(cell), _) => words.push(stage.geometry.spell(cell)),
            (Pick::Dir(dir), _) => words.push(dir.to_string()),
            (&Pick::Number(index), Over::Among(names)) => words.push(names[index as usize].clone()),
            (Pick::Number(number), _) => words.push(number.to_string()),
            (Pick::Walk(walk), _) => words.extend(walk.iter().map(Dir::to_string)),
        }
    }
    if words.len() == 1 { words.swap_remove(0) } else { words.join(" ") }
}

fn is_named(game: &Game, action: usize) -> bool {
    game.actions.len() > 1 || game.actions[action].choices.is_empty()
}

/// The words of `text`, with a cell such as `2, 3` as one.
fn words(text: &str) -> Vec<String> {
    joined(text.split(',').map(str::trim), ",").split_whitespace().map(String::from).collect()
}

fn read_cell(geometry: Geometry, word: &str) -> Result<usize, Diagnostic> {
    let last = geometry.spell(geometry.cells() - 1);
    match word.split_once(',').map(|(row, col)| (row.parse::<usize>(), col.parse::<usize>())) {
        Some((Ok(row), Ok(col))) if row < geometry.rows && col < geometry.cols => {
            Ok(row * geometry.cols + col)
        }
        _ => Err(Diagnostic::new(format!("`{word}` is not a cell from 0,0 to {last}"))),
    }
}

fn read_dir(word: &str) -> Result<Dir, Diagnostic> {
    let index = Dir::NAMES.iter().position(|name| name.eq_ignore_ascii_case(word));
    index.map(|it| Dir::FOUR[it]).ok_or_else(|| {
        Diagnostic::new(format!("`{word}` is not a direction")).suggest(word, Dir::NAMES)
    })
}

pub(crate) fn read_move(
    stage: &Stage,
    moves: &MoveSpace,
    world: &World,
    text: &str,
) -> Result<Move> {
    let (mut own, mut forced) = (words(text), Vec::new());
    if stage.game.has_chance {
        own = words(&joined(text.split('=').map(str::trim), "="));
        while let Some((name, value)) = own.last().and_then(|word| word.split_once('=')) {
            let names = roll_names(&stage.game);
            if !names.contains(&name) {
                let mistake =
                    Diagnostic::new(format!("there is no roll `{name}`")).suggest(name, names);
                return Err(Error::new(
                    ErrorKind::Move,
                    mistake.within(&format!("cannot play `{text}`")),
                ));
            }
            forced.insert(0, (name.into(), value.into()));
            own.pop();
        }
    }
    let chosen = read_words(stage, moves, world, &own).map(|it| Move { forced, ..it });
    chosen.map_err(|why| Error::new(ErrorKind::Move, why.within(&format!("cannot play `{text}`"))))
}

fn roll_names(game: &gridwright_core::game::Game) -> Vec<&str> {
    let mut names = Vec::new();
    game.visit_steps(&mut |step| match &step.does {
        gridwright_core::game::Does::Roll(roll) if !step.is_part => {
            names.push(&*game.vars[roll.var])
        }
        _ => {}
    });
    names
}

fn read_words(
    stage: &Stage,
    moves: &MoveSpace,
    world: &World,
    words: &[String],
) -> Result<Move, Diagnostic> {
    let game = &*stage.game;
    let mut words = words.iter().map(String::as_str);
    let name = is_named(game, 0).then(|| words.next().unwrap_or(""));
    let action = name.map_or(Ok(0), |name| {
        let unknown = || {
            let mistake = Diagnostic::new(format!("there is no action `{name}`"));
            match game.actions.iter().find(|action| action.is_steered()) {
                Some(it) if read_dir(name).is_ok() => {
                    mistake.help(format!("name the action first: `{} {name}`", it.name))
                }
                _ => mistake.suggest(name, game.actions.iter().map(|it| &*it.name)),
            }
        };
        game.actions.iter().position(|action| action.name == name).ok_or_else(unknown)
    })?;
    let choices = &game.actions[action].choices;
    let misshapen = || {
        let parts = choices.iter().map(|Choice { over, .. }| match over {
            Over::Directions => "DIRECTION",
            Over::Pieces(kinds) if game.kinds[kinds[0]].rigid => "LETTER",
            Over::Cells | Over::Pieces(_) => "ROW,COL",
            Over::Range(..) => "NUMBER",
            Over::Among(_) => "NAME",
            Over::Walks(_) => "DIRECTION...",
        });
        let form = name.into_iter().chain(parts).collect::<Vec<_>>().join(" ");
        Diagnostic::new(format!("a move is `{form}`")).help("moves are separated by `;`")
    };
    let mut picks = smallvec::SmallVec::new();
    for (Choice { over, .. }, &domain) in choices.iter().zip(&moves.actions[action]) {
        let word = words.next().ok_or_else(misshapen)?;
        let pick = match over {
            Over::Directions => Pick::Dir(read_dir(word)?),
            Over::Cells => Pick::Cell(read_cell(stage.geometry, word)?),
            Over::Pieces(kinds) => {
                let pieces = world.entities(game, kinds);
                let cell = read_cell(stage.geometry, word).ok();
                let lettered = |piece: &&Entity| world.letter(piece.id) == Some(word);
                let piece = pieces.iter().find(|piece| {
                    lettered(piece) || cell.is_some_and(|it| piece.cells.contains(&it))
                });
                let letters = pieces.iter().filter_map(|piece| world.letter(piece.id));
                let unknown = || Diagnostic::new(format!("`{word}` is no piece to move"));
                Pick::Cell(piece.ok_or_else(|| unknown().suggest(word, letters))?.cells[0])
            }
            Over::Range(..) => Pick::Number(word.parse().map_err(|_| misshapen())?),
            Over::Among(names) => {
                let unknown = || {
                    Diagnostic::new(format!("`{word}` is not one of the choices"))
                        .suggest(word, names.iter().map(String::as_str))
                };
                Pick::Number(names.iter().position(|it| it == word).ok_or_else(unknown)? as i64)
            }
            Over::Walks(_) => Pick::Walk(
                [word].into_iter().chain(words.by_ref()).map(read_dir).collect::<Result<_, _>>()?,
            ),
        };
        match (domain.index(&pick), domain) {
            (None, Domain::Numbers(low, high)) => {
                return Err(Diagnostic::new(format!("{word} is not from {low} to {high}")));
            }
            (None, Domain::Walks(steps)) => {
                let most = plural(steps, "step");
                return Err(Diagnostic::new(format!("a walk has at most {most}")));
            }
            _ => picks.push(pick),
        }
    }
    words.next().map_or(Ok(Move::new(action, picks)), |_| Err(misshapen()))
}

/// A cell, with the value of each open field: `2,3=5`.
pub(crate) fn spell_option(stage: &Stage, placement: &Placement, option: u32) -> String {
    let (cell, values) = placement.decode(stage, option);
    let value =
        |(&field, value): (&usize, i64)| format!("={}", stage.game.fields[field].spell(value));
    stage.geometry.spell(cell) + &String::from_iter(placement.open.iter().zip(values).map(value))
}

fn read_option(stage: &Stage, placement: &Placement, word: &str) -> Result<u32, Diagnostic> {
    let mut parts = word.split('=');
    let mut option = read_cell(stage.geometry, parts.next().unwrap_or(""))? as u32;
    let values = Vec::from_iter(parts);
    if values.len() != placement.open.len() {
        return Err(Diagnostic::new(format!(
            "`{word}` is not `{}`",
            option_form(stage, placement)
        )));
    }
    for ((&field, domain), value) in placement.open.iter().zip(placement.domains(stage)).zip(values)
    {
        let store = &stage.game.fields[field];
        let named = store.names.iter().position(|name| name == value).map(|it| it as i64 + 1);
        let number = match store.ty {
            Type::Flag => value.parse::<bool>().ok().map(i64::from),
            Type::Number => named.or(value.parse().ok()),
            Type::Direction => (value == "stay").then_some(0),
        };
        let pick = number.map(Pick::Number).or(read_dir(value).ok().map(Pick::Dir));
        let Some(index) = pick.and_then(|pick| domain.index(&pick)) else {
            return Err(Diagnostic::new(format!("`{}` cannot be `{value}`", store.name)));
        };
        option = option * domain.size() as u32 + index;
    }
    Ok(option)
}

fn option_form(stage: &Stage, placement: &Placement) -> String {
    let names = placement.open.iter().map(|&field| stage.game.fields[field].name.to_uppercase());
    names.fold("ROW,COL".into(), |form, name| format!("{form}={name}"))
}

pub(crate) fn spell_setup(stage: &Stage, setup: &Setup) -> Vec<String> {
    let entry = |(placement, options): (&Placement, &Placed)| {
        let name = stage.game.kinds[placement.thing.kind].name.clone();
        options.iter().fold(name, |entry, &it| entry + " " + &spell_option(stage, placement, it))
    };
    stage.game.placed().zip(setup).map(entry).collect()
}

pub(crate) fn read_setup(stage: &Stage, text: &str) -> Result<Setup> {
    read_entries(stage, text, usize::MAX)
}

/// A setup that may leave out its last entries.
pub(crate) fn read_first_entries(stage: &Stage, text: &str) -> Result<Setup> {
    read_entries(stage, text, text.split(';').count())
}

fn read_entries(stage: &Stage, text: &str, most: usize) -> Result<Setup> {
    let kind = |placement: &Placement| &*stage.game.kinds[placement.thing.kind].name;
    let kinds: Vec<_> = stage.game.placed().map(kind).collect();
    let entries: Vec<_> = text.split(';').map(words).filter(|words| !words.is_empty()).collect();
    let form = |it: &Placement| format!("{} {} ...", kind(it), option_form(stage, it));
    let form: Vec<_> = stage.game.placed().map(form).collect();
    let options = |(words, placement): (&Vec<String>, &Placement)| {
        let options = words[1..].iter().map(|word| read_option(stage, placement, word));
        let mut options = options.collect::<Result<Placed, _>>()?;
        options.sort_unstable();
        let cells = Vec::from_iter(options.iter().map(|&it| placement.decode(stage, it).0));
        match cells.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => {
                Err(Diagnostic::new(format!("{} is given twice", stage.geometry.spell(pair[0]))))
            }
            None => Ok(options),
        }
    };
    let setup = match entries.iter().map(|words| &*words[0]).eq(kinds.iter().copied().take(most)) {
        true => entries.iter().zip(stage.game.placed()).map(options).collect(),
        false if kinds.is_empty() => Err(Diagnostic::new("this game has no setup to choose")),
        false => Err(Diagnostic::new(format!("this game's setup is `{}`", form.join("; ")))),
    };
    let context = match entries[..] {
        [] => "a setup is needed".into(),
        _ => format!("cannot set up `{text}`"),
    };
    setup.map_err(|why| Error::new(ErrorKind::Move, why.within(&context)))
}

/// For a move that ends in a walk, the first label of those that differ only in the walk.
pub(crate) fn walk_family(moves: &MoveSpace, label: u32) -> Option<u32> {
    let chosen = moves.decode(label);
    let last = moves.actions[chosen.action].last().filter(|it| matches!(it, Domain::Walks(_)))?;
    Some(label - last.index(chosen.picks.last()?)?)
}
