//! Runs the examples of docs/language.md and docs/examples.

use gridwright::{ErrorKind, Options, Position, Result, Rules};

use crate::support::{Folder, gridwright, project_file, project_path};

const PAGE: &str = include_str!("../../../docs/language.md");

/// The page's fenced blocks with this tag.
fn blocks(tag: &str) -> Vec<&'static str> {
    let fenced = PAGE.split("```").skip(1).step_by(2);
    let found: Vec<_> = fenced.filter_map(|it| it.strip_prefix(tag)?.strip_prefix('\n')).collect();
    assert!(!found.is_empty(), "the page has no `{tag}` block");
    found
}

/// The rest of an example's line `// key: ...`.
fn note<'a>(example: &'a str, key: &str) -> Option<&'a str> {
    example.lines().find_map(|line| line.strip_prefix(&format!("// {key}: ")))
}

/// Plays one move in the sandbox, with `example` as its turn or as a section of its own.
fn play(example: &str, board: &str) -> Result<Position> {
    let is_section = note(example, "move").or(note(example, "setup")).is_some()
        || example.starts_with("// section");
    let section = if is_section { example.into() } else { format!("turn: [\n{example}\n]") };
    let edge = note(example, "edge").unwrap_or("Block");
    let text = blocks("ron")[1].replace("board: (", &format!("{section},\nboard: (edge: {edge}, "));
    let board = Rules::parse("sandbox.ron", &text)?.board(board)?;
    let mut position = board.start_with(note(example, "setup").unwrap_or(""))?;
    position.apply(note(example, "move").unwrap_or(""))?;
    Ok(position)
}

fn assert_holds(condition: &str, board: &str) {
    if let Err(error) = play(&format!("Require(that: \"{condition}\")"), board) {
        panic!("`{condition}` fails on\n{board}\n{}", error.report(false));
    }
}

/// The text of `source` from `start` to `end`.
fn between<'a>(source: &'a str, start: &str, end: &str) -> &'a str {
    source.split_once(start).unwrap().1.split_once(end).unwrap().0
}

#[test]
fn the_first_game_can_be_won() {
    let rules = Rules::parse("coin-run.ron", blocks("ron")[0]).unwrap();
    assert!(rules.warnings().is_empty());
    let solution = rules.board("$@E").unwrap().solve(&Options::new()).unwrap();
    assert_eq!(solution.moves(), ["left", "right", "right"]);
}

#[test]
fn steps_give_the_boards_shown() {
    for block in blocks("step") {
        let (example, pictures) = block.split_once("\n\n").unwrap();
        let lines: Vec<Vec<_>> =
            pictures.lines().map(|it| it.split_whitespace().collect()).collect();
        let picture =
            |index: usize| lines.iter().map(|it| it[index]).collect::<Vec<_>>().join("\n");
        for before in (0..lines[0].len()).step_by(3) {
            let after = match play(example, &picture(before)) {
                Ok(position) => position.rows().join("\n"),
                Err(error) if error.kind() == ErrorKind::Move => "illegal".into(),
                Err(error) if error.kind() == ErrorKind::Fault => "fault".into(),
                Err(error) => error.report(false),
            };
            assert_eq!(after, picture(before + 2), "{example}\non\n{}", picture(before));
        }
    }
}

#[test]
fn formulas_give_the_grids_shown() {
    for block in blocks("grid") {
        let columns =
            |line: &'static str| line.split("   ").map(str::trim).filter(|it| !it.is_empty());
        let lines: Vec<Vec<_>> = block.lines().map(|line| columns(line).collect()).collect();
        let (formulas, rows) = lines.split_first().unwrap();
        let board = rows.iter().map(|row| row[0]).collect::<Vec<_>>().join("\n");
        for (index, formula) in formulas.iter().enumerate().skip(1) {
            let has_arrows = rows.iter().any(|row| row[index].contains(['^', 'v', '<', '>']));
            for (row, line) in rows.iter().enumerate() {
                assert_eq!(line[index].split_whitespace().count(), line[0].len(), "{formula}");
                for (col, shown) in line[index].split_whitespace().enumerate() {
                    let value = match shown {
                        "." if has_arrows => "stay",
                        "." => "false",
                        "x" => "true",
                        "^" => "up",
                        "v" => "down",
                        "<" => "left",
                        ">" => "right",
                        number => number,
                    };
                    let cell = format!("row == {row} and col == {col}");
                    assert_holds(&format!("first({formula}, where: {cell}) == {value}"), &board);
                }
            }
        }
    }
}

#[test]
fn formulas_give_the_values_shown() {
    for block in blocks("value") {
        let lines: Vec<_> = block.lines().map(|line| line.split_once("   ").unwrap()).collect();
        let board = lines.iter().map(|line| line.0).collect::<Vec<_>>().join("\n");
        for (formula, value) in lines.iter().map(|line| line.1.split_once('→').unwrap()) {
            assert_holds(&format!("({formula}) == ({value})"), board.trim_end());
        }
    }
}

#[test]
fn every_step_has_a_section_and_an_example() {
    let source = project_file("engine/core/src/syntax/rules.rs");
    let steps = between(&source, "enum Step<'a> {", "\n}");
    let steps: Vec<_> = steps
        .lines()
        .filter_map(|line| {
            [" {", "(Literal<'a>),"].iter().find_map(|end| line.trim().strip_suffix(end))
        })
        .collect();
    assert!(steps.contains(&"Move") && steps.contains(&"Pay"));
    let examples = [blocks("step"), blocks("game")].concat().concat();
    for step in steps {
        assert!(PAGE.contains(&format!("### {step}\n")), "`{step}` has no section");
        assert!(examples.contains(&format!("{step}(")), "`{step}` has no example");
    }
}

#[test]
fn every_function_and_operator_has_an_example() {
    let functions = project_file("engine/core/src/check/functions.rs");
    let functions = between(&functions, "const FUNCTIONS", "\n];").split('"').skip(1).step_by(4);
    let functions = functions.map(|name| format!("{name}("));
    let operators = project_file("engine/core/src/syntax/formula.rs");
    let operators = between(&operators, "const OPERATORS", "\n];").split('"').skip(1).step_by(2);
    let operators = operators.map(|operator| format!(" {operator} "));
    let wanted: Vec<_> = functions.chain(operators).collect();
    assert!(wanted.contains(&"look(".into()) && wanted.contains(&" xor ".into()));
    let headings = blocks("grid").into_iter().filter_map(|block| block.lines().next());
    let examples: String = headings.chain(blocks("value")).chain(blocks("step")).collect();
    for name in wanted {
        assert!(examples.contains(&name), "`{}` has no example", name.trim());
    }
}

#[test]
fn whole_games_print_the_answers_shown() {
    let others = ["boards", "placement", "chance"].map(|it| project_file(&format!("docs/{it}.md")));
    let pages = PAGE.to_owned() + &others.concat();
    let games: Vec<_> = pages.split("```").filter_map(|it| it.strip_prefix("game\n")).collect();
    assert!(!games.is_empty());
    for (rules, session) in games.iter().map(|it| it.split_once("\n\n").unwrap()) {
        let (input, answers): (Vec<_>, Vec<_>) =
            session.lines().map(|line| line.split_once(" => ").unwrap_or((line, ""))).unzip();
        let answers: Vec<_> = answers.into_iter().filter(|it| !it.is_empty()).collect();
        for engine in ["auto", "reference"] {
            let command = format!("solve - --rules it.ron --answer --engine {engine}");
            let output = Folder::with(&[("it.ron", rules)]).run(&command, &input.join("\n"));
            assert_eq!(output.stdout.lines().collect::<Vec<_>>(), answers, "{}", output.stderr);
        }
    }
}

#[test]
fn the_gallery_is_linked_and_narrow_and_passes_its_scenarios() {
    let page = project_file("docs/gallery.md");
    for place in ["examples", "examples/judge", "examples/pencil"] {
        let folder = project_path(&format!("docs/{place}"));
        let files =
            folder.read_dir().unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
        let games: Vec<_> =
            files.filter(|it| it.ends_with(".ron") && !it.contains(".scenario")).collect();
        assert!(!games.is_empty());
        for game in games {
            assert!(page.contains(&format!("({place}/{game})")), "{game} is not linked");
            let text = project_file(&format!("docs/{place}/{game}"));
            assert!(text.lines().all(|line| line.chars().count() <= 100), "{game}");
            assert!(Rules::open(folder.join(&game)).unwrap().warnings().is_empty(), "{game}");
            let scenario = folder.join(game.replace(".ron", ".scenario.ron"));
            gridwright(&format!("test \"{}\"", scenario.display()), "").exits(0);
        }
    }
}

#[test]
fn a_token_that_names_no_field_prints_only_where_no_other_fits() {
    let text = r#"Rules(format: 1, name: "ages", entities: {"tree": (fields: {"age": (max: 9)})},
        board: (legend: {"t": "tree", "T": "tree(age: 1)"}),
        turn: [Set(name: "tree.age", to: "col")])"#;
    let mut position =
        Rules::parse("ages.ron", text).unwrap().board("ttt").unwrap().start().unwrap();
    position.apply("").unwrap();
    assert_eq!(position.rows(), ["tTt"]);
}

#[test]
fn rule_files_stay_narrow() {
    for name in Rules::shipped_names() {
        let text = project_file(&format!("rules/{name}.ron"));
        assert!(text.lines().all(|line| line.chars().count() <= 100), "{name}");
    }
}

fn coins(sections: &str) -> gridwright::Result<Rules> {
    let head = r#"format: 1, name: "coins", entities: {"coin": (fields: {"v": (max: 9)})},
        board: (legend: {".": "", "1..9": "coin(v: it)"})"#;
    Rules::parse("coins.ron", &format!("Rules({head}, {sections})"))
}

#[test]
fn a_field_that_is_an_argument_can_be_set() {
    let steps = r#"steps: {
        "add(what, n)": [Set(name: "what", to: "what + n")], "double(it)": [Do("add(it, it)")]}"#;
    for (turn, row) in [
        (r#"Do("double(coin.v)")"#, "2.6"),
        (r#"Each(who: "coin", at: "col > 0", steps: [Do("add(me.v, me.col)")])"#, "1.5"),
    ] {
        let rules = coins(&format!("{steps}, turn: [{turn}]")).unwrap();
        let mut position = rules.board("1.3").unwrap().start().unwrap();
        position.apply("").unwrap();
        assert_eq!(position.rows(), [row]);
    }
    let sum = coins(&format!(r#"{steps}, turn: [Do("double(coin.v + 1)")]"#));
    assert!(sum.unwrap_err().to_string().contains("cannot be set"));
}

/// Each of these would take days to write out.
#[test]
fn reuse_that_multiplies_is_refused_at_a_limit() {
    let nested = |innermost: &str| {
        let list = |it| format!(r#""s{it}": [{}],"#, format!(r#"Do("s{}"),"#, it + 1).repeat(60));
        format!(r#"steps: {{{} "s7": [{innermost}]}}"#, String::from_iter((0..7).map(list)))
    };
    let doubled = |body: fn(usize) -> String| {
        let defines = (0..50).map(|it| format!(r#""f{it}(x)": "{}","#, body(it + 1)));
        format!(r#"define: {{{} "f50(x)": "x"}}, turn: [Pay("f0(1)")]"#, String::from_iter(defines))
    };
    for (sections, limit) in [
        (nested("") + r#", turn: [Do("s0")]"#, "200,000 operations"),
        (nested(""), "200,000 operations"),
        (nested(r#"Pay("broken")"#) + r#", define: {"broken": "+"}"#, "200,000 operations"),
        (nested(&format!(r#"Say("{}")"#, "a".repeat(9000))), "16,777,216 bytes"),
        (doubled(|next| format!("f{next}(x) + f{next}(x)")), "200,000 operations"),
        (doubled(|next| format!("f{next}(x + x)")), "200,000 operations"),
    ] {
        let report = coins(&sections).unwrap_err().report(false);
        assert_eq!(report.matches(&format!("at most {limit}")).count(), 1, "{report}");
    }
}
