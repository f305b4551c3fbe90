//! Sokoban from its rule file, beside the search that one would write with the `pathfinding` crate.

use gridwright::{Options, Rules};

use crate::{boards, measure, millis, ratio};

/// The most boxes on a board here.
const BOXES: usize = 5;

pub fn against_pathfinding() {
    println!(
        "| Board | States | gridwright | Times faster | Bytes a state | `pathfinding`'s |\n|---|--:|--:|--:|--:|--:|"
    );
    for (name, board) in boards::SOKOBAN {
        let [ours, theirs] = ["sokoban", "pathfinding"].map(|it| measure::child(it, board));
        assert_eq!(ours.number("moves"), theirs.number("moves"));
        let states = ours.number("states");
        let [own, other] = [&ours, &theirs].map(|run| run.number("bytes") / states);
        println!(
            "| {name} | {states} | {} | {} | {own} | {other} |",
            millis(ours.time),
            ratio(&theirs, &ours)
        );
    }
}

/// The moves of a best solution, and the states that were visited.
pub fn with_rules(text: &str) -> (Option<usize>, Option<u64>) {
    let board = Rules::shipped("sokoban").and_then(|rules| rules.board(text));
    let options = Options::new().engine(gridwright::Engine::Compiled).threads(1);
    let solution = board.and_then(|board| board.solve(&options)).expect("a good board");
    (solution.length(), Some(solution.states()))
}

/// A state is the player's cell and the sorted cells of the boxes, with nothing on the heap.
pub fn with_pathfinding(text: &str) -> Option<usize> {
    let cols = text.lines().map(str::len).max()?;
    let cells: Vec<u8> = text.lines().flat_map(|row| format!("{row:cols$}").into_bytes()).collect();
    let find = |glyphs: &[u8]| {
        let mut found = (0..cells.len()).filter(|&cell| glyphs.contains(&cells[cell]));
        std::array::from_fn::<u16, BOXES, _>(|_| found.next().map_or(u16::MAX, |cell| cell as u16))
    };
    let start = (find(b"@+")[0], find(b"$*"));
    let goals = find(b".*+");
    let is_wall = |cell: u16| cells[usize::from(cell)] == b'#';
    let successors = |&(player, boxes): &(u16, [u16; BOXES])| {
        [-(cols as i16), cols as i16, -1, 1].into_iter().filter_map(move |step| {
            let to = player.wrapping_add_signed(step);
            let mut boxes = boxes;
            if let Some(pushed) = boxes.iter().position(|&cell| cell == to) {
                let beyond = to.wrapping_add_signed(step);
                boxes[pushed] =
                    Some(beyond).filter(|cell| !is_wall(*cell) && !boxes.contains(cell))?;
                boxes.sort_unstable();
            }
            (!is_wall(to)).then_some((to, boxes))
        })
    };
    pathfinding::directed::bfs::bfs(&start, successors, |state| state.1 == goals)
        .map(|path| path.len() - 1)
}
