//! `run -o`, `--show` and `--trace`.

use crate::support::{Folder, gridwright, project_path};

const GREEN: [u8; 3] = [0x2f, 0xa8, 0x60];
const BLUE: [u8; 3] = [0x3b, 0x82, 0xe6];
const ORANGE: [u8; 3] = [0xe6, 0x8a, 0x1e];
const RED: [u8; 3] = [0xe0, 0x48, 0x3e];

/// The whole picture after each frame of a GIF.
struct Film {
    width: usize,
    pictures: Vec<Vec<[u8; 3]>>,
}

impl Film {
    fn record(flags: &str, board: &str) -> Self {
        let folder = Folder::with(&[]);
        folder.run(&format!("run - -o out.gif {flags}"), board).exits(0);
        let file = std::fs::File::open(folder.path("out.gif")).unwrap();
        let mut decoder = gif::DecodeOptions::new().read_info(file).unwrap();
        let width = usize::from(decoder.width());
        let mut picture = vec![[0; 3]; width * usize::from(decoder.height())];
        let mut pictures = Vec::new();
        while let Some(frame) = decoder.read_next_frame().unwrap() {
            let [left, top, across] = [frame.left, frame.top, frame.width].map(usize::from);
            for (at, &index) in frame.buffer.iter().enumerate() {
                let color = &frame.palette.as_ref().unwrap()[3 * usize::from(index)..][..3];
                picture[(top + at / across) * width + left + at % across].copy_from_slice(color);
            }
            pictures.push(picture.clone());
        }
        Self { width, pictures }
    }

    /// The colour halfway down the first row of a small board, `cols` cells from its left edge.
    fn color(&self, picture: usize, cols: f32) -> [u8; 3] {
        self.pictures[picture][(12 + 24) * self.width + 12 + (cols * 48.0) as usize]
    }
}

#[test]
fn a_recording_goes_from_the_start_to_the_win_in_the_colours_of_the_rules() {
    let film = Film::record("--rules sokoban", "@$-.");
    let last = film.pictures.len() - 1;
    assert!(last > 2, "moves are animated");
    assert_eq!([film.color(0, 0.5), film.color(0, 1.5)], [BLUE, ORANGE]);
    assert_eq!([film.color(last, 2.5), film.color(last, 3.5)], [BLUE, GREEN]);
    assert_eq!(film.color(last, 0.5), film.color(0, 2.5), "the floor is left behind");
}

#[test]
fn a_rigid_piece_is_one_body_apart_from_its_neighbour() {
    let film = Film::record("--rules rush-hour", "AABB\n....");
    assert_eq!(film.color(0, 1.0), RED);
    assert_eq!(film.color(0, 2.0), film.pictures[0][0]);
}

#[test]
fn fields_are_drawn() {
    let start = |board| Film::record("--rules 2048", board).pictures.swap_remove(0);
    assert!(start("1\n2") != start("1\n4"));
}

#[test]
fn a_large_board_gets_small_cells() {
    let film = Film::record(
        "--rules life --turns 1 --set margin=0",
        &format!("{}\n", ".".repeat(300)).repeat(120),
    );
    assert_eq!((film.width, film.pictures.len()), (924, 2));
}

#[test]
fn a_failed_run_leaves_the_old_file() {
    let folder = Folder::with(&[("old.gif", "old")]);
    folder.run("run sokoban --moves sideways -o old.gif", "").exits(1);
    assert_eq!(std::fs::read_to_string(folder.path("old.gif")).unwrap(), "old");
    let refused = folder.run("run sokoban -o out.png", "").exits(2).complains(".gif");
    assert!(refused.stdout.is_empty() && !folder.path("out.png").exists());
}

#[test]
fn show_prints_grids_and_single_values() {
    let shows = r#"--show to_go --show "toward(exit, through: road)" --show "kills + range""#;
    let line = format!("run - --rules tower-defense --set towers=0 --turns 1 {shows}");
    let out = gridwright(&line, "1.#\n#.E").exits(0).stdout;
    for part in ["1.#      3   2 far    > v .", "#.E    far   1   0    . > .", "kills + range = 2"]
    {
        assert!(out.contains(part), "no `{part}` in:\n{out}");
    }
}

#[test]
fn a_mistake_in_show_points_into_the_formula() {
    let out = gridwright(r#"run sokoban --show "box and gaol""#, "").exits(1);
    assert!(out.stdout.is_empty());
    out.complains("--show:1:9").complains("`goal`");
    let out = gridwright(r#"run sokoban --show "1 / count(box and wall)""#, "").exits(0);
    assert!(out.stdout.contains("a fault"), "{}", out.stdout);
}

#[test]
fn a_trace_explains_each_step_by_its_line() {
    let explains = |flags: &str, board, lines: &[&str]| {
        let out = gridwright(&format!("run - --trace --rules {flags}"), board).stdout;
        lines.iter().for_each(|line| assert!(out.contains(line), "no `{line}` in:\n{out}"));
    };
    let pushes = [": Move", "box 0,1 is pushed right to 0,2", "wall 0,3 is in the way"];
    explains("sokoban --moves RR", "@$-#.", &pushes);
    explains(r#"rush-hour --moves "A right 2""#, "AA..\n....", &["round 1", "round 2"]);
    let refusal = [": Require", "is false, so the move is illegal"];
    explains(r#"rush-hour --moves "A down 1""#, "AA..\n....", &refusal);
    let choice = ["picks 1,1 of 2 candidates: 1,0 1,1", "the best `to_go` is 2: that decides"];
    explains("tower-defense --set towers=1", "_###\n11.E", &choice);
}

#[test]
fn play_needs_a_terminal() {
    gridwright("play sokoban", "").exits(1).complains("needs a terminal");
}

fn gallery(game: &str) -> String {
    format!("--rules \"{}\"", project_path(&format!("docs/examples/{game}.ron")).display())
}

#[test]
fn a_look_takes_its_colour_from_the_state() {
    let film = Film::record(&gallery("flood-it"), "13");
    assert_eq!([film.color(0, 0.5), film.color(0, 1.5)], [RED, BLUE]);
    assert_eq!(film.color(film.pictures.len() - 1, 0.5), BLUE);
}

#[test]
fn a_wall_is_drawn_between_its_cells() {
    let film = Film::record(&gallery("theseus"), "+-+-+-+\n|T E|M|\n+-+-+-+");
    assert_eq!(film.color(0, 2.0), film.color(0, 0.0));
    assert_ne!(film.color(0, 2.0), film.color(0, 1.0));
}
