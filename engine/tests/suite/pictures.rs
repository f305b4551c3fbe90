//! `Rewrite`. Every engine runs the steps that the checker makes of it, so here it is held to a
//! plain reading of the manual.

use gridwright::Rules;

use crate::support::Folder;

fn rules(board: &str, turn: &str) -> gridwright::Result<Rules> {
    let text = format!(
        r##"Rules(format: 1, name: "pictures",
        entities: {{"mud": (layer: "ground"), "a": (), "b": (), "n": (fields: {{"v": (max: 9)}})}},
        board: ({board} legend: {{".": "", "_": "mud", "a": "a", "b": "b", "1..9": "n(v: it)"}}),
        turn: [{turn}])"##
    );
    Rules::parse("pictures.ron", &text)
}

fn after(board: &str, turn: &str, rows: &str) -> String {
    let mut position = rules(board, turn).unwrap().board(rows).unwrap().start().unwrap();
    position.apply("").unwrap();
    position.rows().join("/")
}

type Grid = Vec<Vec<char>>;

/// Takes the matches one by one. Each way is the offsets of a column and of a row of the picture.
fn by_hand(
    grid: &Grid,
    [before, after]: &[Grid; 2],
    ways: &[[(i32, i32); 2]],
    is_by_col: bool,
) -> Grid {
    let places = Vec::from_iter(
        (0..before.len()).flat_map(|row| (0..before[0].len()).map(move |col| (row, col))),
    );
    let mut matches = Vec::new();
    for (index, [along, across]) in ways.iter().enumerate() {
        for (top, left) in (0..grid.len() as i32)
            .flat_map(|it| (0..grid[0].len() as i32).map(move |col| (it, col)))
        {
            let cell = |(row, col): (usize, usize)| {
                let (row, col) = (row as i32, col as i32);
                (
                    (top + col * along.0 + row * across.0) as usize,
                    (left + col * along.1 + row * across.1) as usize,
                )
            };
            let fits = |&place: &(usize, usize)| {
                let found = grid.get(cell(place).0).and_then(|row| row.get(cell(place).1));
                found.is_some_and(|it| ['?', *it].contains(&before[place.0][place.1]))
            };
            if places.iter().all(fits) {
                let changes = places.iter().filter(|&&(row, col)| after[row][col] != '?');
                let changes = Vec::from_iter(changes.map(|&it| (cell(it), after[it.0][it.1])));
                let order = [across, along].map(|it| top * it.0 + left * it.1);
                matches.push((if is_by_col { -left } else { 0 }, index, order, changes));
            }
        }
    }
    matches.sort();
    let (mut result, mut taken) = (grid.clone(), Vec::new());
    for (.., changes) in matches {
        if changes.iter().all(|(cell, _)| !taken.contains(cell)) {
            for (cell, token) in changes {
                result[cell.0][cell.1] = token;
                taken.push(cell);
            }
        }
    }
    result
}

#[test]
fn random_pictures_do_what_matches_taken_one_by_one_do() {
    let mut changed = 0;
    for seed in 0..300 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (rows, cols) = (rng.usize(1..=2), rng.usize(2..=3));
        let mut draw = |rows, cols, tokens: &str| -> Grid {
            let mut token = || tokens.as_bytes()[rng.usize(..tokens.len())] as char;
            (0..rows).map(|_| (0..cols).map(|_| token()).collect()).collect()
        };
        let (grid, mut before, mut after) =
            (draw(5, 6, "aab.."), draw(rows, cols, "aab.??"), draw(rows, cols, "ab..?"));
        (before[0][0], after[0][0]) = ('a', '.');
        // A cell that is written alike may or may not be changed, by how entities are paired.
        for (old, new) in before.iter().flatten().zip(after.iter_mut().flatten()) {
            *new = if old == new { '?' } else { *new };
        }
        let spell = |picture: &Grid| {
            let row = |row: &Vec<char>| {
                Vec::from_iter(row.iter().map(|it| it.to_string().replace('.', "empty")))
                    .join(" | ")
            };
            Vec::from_iter(picture.iter().map(row)).join(" ; ")
        };
        let (along, dirs) = [
            ("right", &[(0, 1)][..]),
            ("[left, down]", &[(0, -1), (1, 0)]),
            ("any", &[(-1, 0), (1, 0), (0, -1), (0, 1)]),
        ][rng.usize(..3)];
        let (mirrored, is_by_col) = (rng.bool(), rng.bool());
        let ways = dirs.iter().flat_map(|&(down, right)| {
            let across = (right, -down);
            [[(down, right), across], [(-down, -right), across]]
                .into_iter()
                .take(1 + usize::from(mirrored))
        });
        let mut ways = Vec::from_iter(ways);
        // A picture of one row is the same whichever side its rows would be on.
        for index in (0..ways.len()).rev().filter(|_| rows == 1) {
            if ways[..index].iter().any(|it| it[0] == ways[index][0]) {
                ways.remove(index);
            }
        }
        let prefer = if is_by_col { r#"Max("col")"# } else { "" };
        let step = format!(
            r#"Rewrite(rule: "{} -> {}", along: "{along}", mirrored: {mirrored}, prefer: [{prefer}])"#,
            spell(&before),
            spell(&after)
        );
        let text = |grid: &Grid, gap| Vec::from_iter(grid.iter().map(String::from_iter)).join(gap);
        let expected = by_hand(&grid, &[before, after], &ways, is_by_col);
        assert_eq!(
            self::after("", &step, &text(&grid, "\n")),
            text(&expected, "/"),
            "{step}\n{}",
            text(&grid, "\n")
        );
        changed += usize::from(expected != grid);
    }
    assert!(changed > 150, "{changed}");
}

#[test]
fn a_match_lies_across_no_wall_and_on_hexes_too() {
    let step = r#"Rewrite(rule: "a | empty -> empty | a")"#;
    let walled = after("walls: true,", step, "+-+-+\n|a|.|\n+ + +\n|a .|\n+-+-+");
    assert_eq!(walled, "+-+-+/|a|.|/+ + +/|. a|/+-+-+");
    let spread = r#"Rewrite(along: "any", rule: "a | empty -> a | b")"#;
    assert_eq!(after("hex: true,", spread, ". . .\n . a .\n. . ."), ". b b/ b a b/. b b");
}

#[test]
fn the_direction_is_read_before_anything_changes() {
    let step = r#"Rewrite(along: "if(any(b), right, left)", rule: "a | b -> empty | a")"#;
    assert_eq!(after("", step, ".ab"), "..a");
}

#[test]
fn what_a_picture_carries_has_moved_and_its_parts_stay_out_of_the_trace() {
    let text =
        rules("", r#"Rewrite(rule: "a | b | empty -> empty | empty | a", must: true)"#).unwrap();
    let folder = Folder::with(&[("it.ron", text.board("ab.").unwrap().info().source.1)]);
    let trace = folder.run("run - --rules it.ron --turns 2 --trace", "ab.");
    let lines =
        Vec::from_iter(trace.stdout.lines().map(str::trim).skip_while(|it| *it != "Turn 1"));
    let expected = [
        "line 4: Rewrite",
        "`a | b | empty` matches",
        "b 0,1 is removed",
        "a 0,0 moves 2 right to 0,2",
    ];
    assert_eq!(lines[1..5], expected, "{}", trace.stdout);
    assert!(trace.stdout.contains("`a | b | empty` matches nowhere, so the move is illegal"));
}

#[test]
fn mistakes_in_a_picture_are_named() {
    for (rule, message) in [
        ("a | empty", "a rule is a picture before, `->`, and a picture after"),
        ("a | empty -> a", "the two pictures differ in shape"),
        ("a | -> empty | a", "this cell is blank"),
        ("a -> not b", "a picture after cannot make this so"),
        ("a -> bb", "unknown kind `bb`"),
        ("aa -> empty", "unknown name `aa`"),
        ("a b -> empty", "this cell already has `a` on that layer"),
        ("a -> (a or b)", "this is not in the picture before"),
        ("(a or mud) -> empty", "an entity in a picture is on one layer"),
        ("n(w: 1) -> empty", "`n` has no field `w`"),
        ("n -> n(v: x)", "unknown name `x`"),
        ("a | b -> a | ?", "this rule changes nothing"),
    ] {
        let error = rules("", &format!(r#"Rewrite(along: "any", rule: "{rule}")"#)).unwrap_err();
        assert_eq!(error.diagnostics().len(), 1, "{rule}");
        assert!(error.to_string().contains(message), "{rule}: {error}");
    }
    let typo = rules("", r#"Rewrite(rule: "n(v: tow) -> empty")"#).unwrap();
    assert!(typo.warnings()[0].message().contains("`tow` is not known"));
}
