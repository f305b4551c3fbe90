//! Random walks, one move at a time, on the sparse engine beside the reference engine.

use fastrand::Rng;
use gridwright_core::Board;
use gridwright_search::{Setup, Watch};
use gridwright_solve::{Engine, Interrupt, Prepared, Problem, Stepper, Strategy};

/// Returns how many moves were played.
pub fn compare(board: &Board, seed: u64) -> u64 {
    let (problem, watch) = (Problem::new(board).unwrap(), &Watch::unlimited());
    let stepper =
        |engine| Strategy { engine, watch, cache: &Default::default() }.stepper(&problem).unwrap();
    let mut both = [Engine::Auto, Engine::Reference].map(stepper);
    let mut rng = Rng::with_seed(seed);
    // The second and the third walk begin wherever the one before ended, even on a fault.
    (0..3).map(|_| walk(board, &mut both, &mut rng, watch)).sum()
}

fn walk(board: &Board, both: &mut [Box<dyn Stepper>; 2], rng: &mut Rng, watch: &Watch) -> u64 {
    let mut setup = Setup::new();
    loop {
        let [own, expected] = both.each_mut().map(|it| match it.set_up(&setup, watch) {
            Ok(Prepared::Offer { cells, count }) => Ok((Some(cells), count)),
            Ok(Prepared::Done { paid }) => Ok((None, paid as usize)),
            Err(halt) => Err(halt == Interrupt::Fault),
        });
        assert_eq!(own, expected, "after the setup {setup:?}");
        match own {
            Ok((Some(cells), count)) if count <= cells.len() => {
                setup.push(rng.choose_multiple(cells, count).into());
                setup.last_mut().unwrap().sort_unstable();
            }
            Ok((None, _)) => break,
            _ => return 0,
        }
    }
    let mut label = None;
    for played in 0..12 {
        let [own, expected] = both.each_mut().map(|it| {
            let mut legal = Vec::new();
            let arrival = it.advance(label, Some(&mut legal), watch).ok();
            arrival.map(|it| (it.paid, it.verdict, legal))
        });
        assert_eq!(own, expected, "after {played} moves, the last of them {label:?}");
        let [own, reference] = both.each_ref().map(|it| sight(board, &**it));
        assert_eq!(own, reference, "after {played} moves");
        label = expected.and_then(|(.., legal)| rng.choice(legal));
        if label.is_none() {
            return played;
        } else if rng.u8(..4) == 0 {
            *both = both.clone();
        }
    }
    12
}

/// All that a stepper shows of its state.
fn sight(board: &Board, state: &dyn Stepper) -> impl PartialEq + std::fmt::Debug + use<> {
    let (game, world) = (&*board.stage.game, state.world());
    let pieces = world.entities(game, &game.rigid_kinds());
    let letters = Vec::from_iter(pieces.iter().map(|it| world.letter(it.id).map(String::from)));
    (crate::findings::contents(game, state.state()), letters, world.fields)
}
