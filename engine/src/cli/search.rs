//! `solve` and `count`.

use gridwright::text::{plural, printable};
use gridwright::{Board, Error, ErrorKind, Options, Outcome, Solution, Status};
use serde_json::{Value, json};

use super::batch::{self, Answered, Job};
use super::{Console, Done, args, source};

/// How the list of `--all` opens in JSON. Inside a string, its quotes would be escaped.
const ALL: &str = r#""all":["#;

pub(super) fn solve(arguments: &args::Solve, console: &mut Console) -> Done {
    let mut levels = source::levels(&arguments.input, &arguments.search)?.peekable();
    let options = arguments.search.options().any(arguments.any);
    // Scripts still get their line for each board; a person is told once.
    if let Some(Ok(board)) = levels.peek().map(|level| &level.board)
        && !(arguments.json || arguments.answer)
    {
        let (game, wants_moves) = (board.info(), arguments.any || arguments.all > Some(1));
        if !game.has_goal() && board.turns_to_answer(&options).is_none()
            || wants_moves && !game.is_puzzle()
        {
            board.solutions(arguments.all.unwrap_or(1) as usize, &options)?;
        }
    }
    if let (Some(formula), Some(Ok(board))) = (&arguments.never, levels.peek().map(|it| &it.board))
    {
        board.never(formula)?;
    }
    batch::each_board(Box::new(levels), arguments, options, console)
}

pub(super) fn count(arguments: &args::Count, console: &mut Console) -> Done {
    let options = arguments.search.options().past_goal(arguments.past_goal);
    batch::each_board(
        source::levels_to_map(&arguments.input, &arguments.search)?,
        arguments,
        options,
        console,
    )
}

impl Job for args::Solve {
    fn answer(&self, level: u64, board: &Board, options: &Options, out: &mut String) -> Answered {
        let stricter = self.never.as_ref().map(|formula| board.never(formula)).transpose()?;
        let board = stricter.as_ref().unwrap_or(board);
        if self.answer && !self.letters || !self.json && board.turns_to_answer(options).is_some() {
            return judge_answer(level, board, options, out);
        }
        let options = &options.started();
        let solutions = board.solutions(self.all.unwrap_or(1) as usize, options)?;
        let solution = &solutions[0];
        batch::warn(level, solution.warnings());
        let letters_of = |solution| match self.letters {
            true => board.letters_within(solution, options),
            false => Ok(None),
        };
        let in_time = || match (solutions.len() > 1).then(|| options.limit_met()).flatten() {
            Some(limit) => Err(Error::stopped("the list of solutions", limit)),
            None => Ok(()),
        };
        let letters = letters_of(solution)?;
        if self.answer {
            let none = if solution.limit().is_some() { "unknown" } else { "-1" };
            *out += &(printable(letters.as_deref().unwrap_or(none)) + "\n");
            return Ok(solution.limit());
        } else if self.json {
            let is_drawn = solution.result() == Some(Status::Drawn);
            let has_line = solution.length().is_some() || is_drawn;
            let has_setup = has_line || solution.error_bound().is_some();
            let mut line = json!({
                "status": solution.outcome().to_string(),
                "moves": solution.length(),
                "score": solution.score(),
                "cost": solution.cost(),
                "setup": has_setup.then(|| solution.setup()),
                "solution": has_line.then(|| solution.moves()),
                "letters": letters,
                "states": solution.states(),
                "engine": solution.engine().to_string(),
                "at_least": solution.at_least(),
                "best_found": solution.best_found().map(|it| json!({
                    "moves": it.length(),
                    "score": it.score(),
                    "cost": it.cost(),
                    "setup": it.setup(),
                    "solution": it.moves(),
                })),
            });
            if !board.info().is_puzzle() {
                add_value(&mut line, solution);
            }
            let warnings = [board.warnings(), solution.warnings()];
            if self.all.is_none() {
                *out += &batch::json_line(level, line, solution.limit(), warnings);
                return Ok(solution.limit());
            }
            // The list is written into the line, as a tree of its values would take far more memory.
            line["all"] = json!([]);
            let line = batch::json_line(level, line, solution.limit(), warnings);
            let (head, tail) = line.split_at(line.find(ALL).map_or(0, |at| at + ALL.len()));
            *out += head;
            for (index, it) in solutions.iter().filter(|it| it.length().is_some()).enumerate() {
                in_time()?;
                let entry = json!({"setup": it.setup(), "solution": it.moves(), "letters": letters_of(it)?});
                *out += &format!("{}{entry}", if index == 0 { "" } else { "," });
            }
            *out += tail;
            return Ok(solution.limit());
        }
        let effort =
            format!("{}, {} engine", plural(solution.states(), "state"), solution.engine());
        *out +=
            &format!("{}: {} ({effort})\n", board.heading(level), printable(&solution.verdict()));
        for solution in solutions.iter().map(|it| it.best_found().unwrap_or(it)) {
            in_time()?;
            let moves = letters_of(solution)?.unwrap_or_else(|| solution.moves().join("; "));
            let first =
                solution.best_move().filter(|_| solution.error_bound().is_some()).unwrap_or("");
            for (label, list) in [
                ("setup", solution.setup().join("; ")),
                ("moves", moves),
                ("best move", first.into()),
            ] {
                if !list.is_empty() {
                    *out += &format!("  {label}: {}\n", printable(&list));
                }
            }
            if board.info().is_placement_puzzle && solution.length().is_some() {
                let rows = board.start_with(&solution.setup().join("; "))?.rows();
                out.extend(rows.iter().map(|row| format!("    {}\n", printable(row))));
            }
        }
        if solution.outcome() == Outcome::Unsolvable && board.info().is_placement_puzzle {
            let cause = match &board.conflicting_conditions(options)[..] {
                [] => "the setup or `lose` rules out every placing, whatever `win` asks".into(),
                [only] => format!("nothing that can be placed meets `{only}`"),
                several => format!("these cannot all hold: `{}`", several.join("`, `")),
            };
            *out += &format!("  cause: {}\n", printable(&cause));
        }
        Ok(solution.limit())
    }

    fn failure(&self, level: u64, error: &Error, out: &mut String) {
        if self.json {
            let keys = "moves score cost setup solution letters states engine at_least best_found";
            let all = if self.all.is_some() { "all" } else { "" };
            *out += &batch::failure_json(level, error, &format!("{keys} {all}"));
        } else if self.answer {
            *out += if error.kind() == ErrorKind::Limit { "unknown\n" } else { "error\n" };
        }
    }
}

/// The keys that only a game with rolls or two players has.
fn add_value(line: &mut Value, solution: &Solution) {
    line["chance"] = solution.chance().into();
    line["expected"] = solution.expected().into();
    line["error_bound"] = solution.error_bound().into();
    line["result"] = Value::from(solution.result().map(|result| match result {
        Status::Won => "win",
        Status::Lost => "loss",
        _ => "draw",
    }));
    line["best_move"] = solution.best_move().into();
    if let Some(guess) = solution.best_found() {
        line["best_found"]["best_move"] = guess.best_move().into();
    }
}

fn judge_answer(level: u64, board: &Board, options: &Options, out: &mut String) -> Answered {
    let start = out.len();
    let mut warnings = Vec::new();
    let limit = board.write_answer(level, &options.started(), out, &mut warnings)?;
    batch::warn(level, &warnings);
    if limit.is_some() {
        *out += "unknown\n";
    } else if !out[start..].bytes().all(|byte| byte == b'\n' || byte.is_ascii_graphic()) {
        let text = out.split_off(start);
        out.extend(text.lines().map(|line| printable(line) + "\n"));
    }
    Ok(limit)
}

impl Job for args::Count {
    fn answer(&self, level: u64, board: &Board, options: &Options, out: &mut String) -> Answered {
        let count = board.count(options)?;
        batch::warn(level, count.warnings());
        if self.json {
            let line = json!({
                "states": count.states(),
                "depths": count.depths(),
                "complete": count.is_complete(),
                "engine": count.engine().to_string(),
            });
            *out +=
                &batch::json_line(level, line, count.limit(), [board.warnings(), count.warnings()]);
            return Ok(count.limit());
        }
        *out += &format!("{}: {}", board.heading(level), count.report());
        Ok(count.limit())
    }

    fn failure(&self, level: u64, error: &Error, out: &mut String) {
        if self.json {
            *out += &batch::failure_json(level, error, "states depths complete engine");
        }
    }
}
