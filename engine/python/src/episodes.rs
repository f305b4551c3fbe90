//! The games behind the Gymnasium environments, with their observations as arrays.

use std::time::Duration;

use gridwright::{Environment, Episode, Plane, Status};
use numpy::ndarray::{ArrayD, IxDyn};
use numpy::{Element, IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyIndexError, PyTypeError, PyValueError};
use pyo3::prelude::*;

use crate::classes::Board;
use crate::errors::OrRaise;
use crate::position::Position;
use crate::results::{self, Object};
use crate::searching::{Keywords, Search};

/// Ctrl-C is not seen inside a step, so a runaway rule must end by itself.
const STEP_TIMEOUT: Duration = Duration::from_secs(10);
/// In all the observations and masks of one step.
const MOST_NUMBERS: usize = 1 << 28;
const MOST_GAMES: usize = 1 << 18;

/// The narrowest type that holds every plane.
#[derive(Clone, Copy)]
enum Width {
    Byte,
    Short,
    Int,
    Long,
}

impl Width {
    fn of(planes: &[Plane]) -> Self {
        fn holds<T: TryFrom<i64>>(planes: &[Plane]) -> bool {
            let ends = planes.iter().flat_map(|it| <[i64; 2]>::from(it.range()));
            ends.map(T::try_from).all(|it| it.is_ok())
        }
        match () {
            () if holds::<u8>(planes) => Self::Byte,
            () if holds::<i16>(planes) => Self::Short,
            () if holds::<i32>(planes) => Self::Int,
            () => Self::Long,
        }
    }
}

macro_rules! by_width {
    ($this:ident.$method:ident($($argument:expr),*)) => {
        match $this.width {
            Width::Byte => $this.$method::<u8>($($argument),*),
            Width::Short => $this.$method::<i16>($($argument),*),
            Width::Int => $this.$method::<i32>($($argument),*),
            Width::Long => $this.$method::<i64>($($argument),*),
        }
    };
}

trait Number: Element + Copy + Default + TryFrom<i64> {}
impl<T: Element + Copy + Default + TryFrom<i64>> Number for T {}

/// What is added to an episode's gain.
#[derive(Clone, Copy)]
struct Rewards {
    step: f64,
    win: f64,
    loss: f64,
}

impl Rewards {
    fn step(self, episode: &mut Episode, action: u32) -> gridwright::Result<f64> {
        let gain = episode.step(action)? as f64 + self.step;
        Ok(match episode.status() {
            Status::Won => gain + self.win,
            Status::Lost => gain + self.loss,
            _ => gain,
        })
    }
}

#[pyclass(module = "gridwright._native")]
#[derive(Clone)]
pub struct Episodes {
    environment: Environment,
    episodes: Vec<Episode>,
    rewards: Rewards,
    width: Width,
}

#[pymethods]
impl Episodes {
    /// Without a reward for a win, that is 1 where there is no score or cost to go by.
    #[new]
    #[pyo3(signature = (boards, count, size, rewards, faces_best_play, **options))]
    fn new(
        boards: Vec<Bound<Board>>,
        count: usize,
        size: Option<[usize; 2]>,
        rewards: (f64, Option<f64>, f64),
        faces_best_play: bool,
        options: Option<&Keywords>,
    ) -> PyResult<Self> {
        let boards = boards.iter().map(|it| it.get().inner.clone()).collect();
        let options = Search::new(options)?.options.timeout(STEP_TIMEOUT);
        let environment = Environment::new(boards, size.map(Into::into), &options).or_raise()?;
        let numbers =
            shape(&environment).iter().product::<usize>() + environment.action_count() as usize;
        let most = (MOST_NUMBERS / numbers).min(MOST_GAMES);
        if !(1..=most).contains(&count) {
            return Err(PyValueError::new_err(format!(
                "num_envs must be from 1 to {most}, not {count}"
            )));
        }
        let (step, win, loss) = rewards;
        let mut episode = environment.episode(0).or_raise()?;
        episode.face_best_play(faces_best_play);
        Ok(Self {
            episodes: vec![episode; count],
            rewards: Rewards {
                step,
                win: win.unwrap_or(f64::from(!environment.has_gains())),
                loss,
            },
            width: Width::of(environment.planes()),
            environment,
        })
    }

    #[getter]
    fn planes(&self) -> Vec<(&str, (i64, i64))> {
        self.environment.planes().iter().map(|it| (it.name(), it.range())).collect()
    }

    #[getter]
    fn size(&self) -> (usize, usize) {
        self.environment.size()
    }

    #[getter]
    fn action_count(&self) -> u32 {
        self.environment.action_count()
    }

    #[getter]
    fn dtype(&self) -> &str {
        ["uint8", "int16", "int32", "int64"][self.width as usize]
    }

    /// Whether a seed changes anything.
    #[getter]
    fn is_random(&self) -> bool {
        !self.environment.boards()[0].info().is_puzzle()
    }

    fn reseed(&mut self, index: usize, seed: u64) {
        self.episodes.get_mut(index).into_iter().for_each(|it| it.reseed(seed));
    }

    fn restart_first<'py>(&mut self, py: Python<'py>, board: usize) -> Object<'py> {
        self.episodes[0].restart(board).or_raise()?;
        by_width!(self.show_first(py, 0.0))
    }

    fn step_first<'py>(&mut self, py: Python<'py>, action: i64) -> Object<'py> {
        let action = self.action(action)?;
        let reward = self.rewards.step(&mut self.episodes[0], action).or_raise()?;
        by_width!(self.show_first(py, reward))
    }

    /// Restarts each game for which `boards` has a number of 0 or more, and steps the others.
    fn advance<'py>(
        &mut self,
        boards: PyReadonlyArray1<'py, i64>,
        actions: Option<PyReadonlyArray1<'py, i64>>,
    ) -> Object<'py> {
        let mut orders =
            Vec::from_iter(boards.as_slice()?.iter().map(|&it| (it.try_into().ok(), None)));
        // All are checked before any is taken.
        for ((board, action), &given) in
            orders.iter_mut().zip(actions.as_ref().map_or(Ok(&[][..]), |it| it.as_slice())?)
        {
            *action = Option::is_none(board).then(|| self.action(given)).transpose()?;
        }
        by_width!(self.advance_all(boards.py(), &orders))
    }

    #[pyo3(signature = (index, **options))]
    fn truth<'py>(&self, py: Python<'py>, index: usize, options: Option<&Keywords>) -> Object<'py> {
        if options.map_or(Ok(false), |it| it.contains("max_moves"))? {
            return Err(PyTypeError::new_err("the truth is for the environment's own max_moves"));
        }
        let episode = self.episode(index)?;
        results::truth(py, &Search::new(options)?.run(py, |it| episode.truth(it))?)
    }

    fn position(&self, index: usize) -> PyResult<Position> {
        let episode = self.episode(index)?;
        Ok(Position::without_history(episode.position()))
    }

    fn action_text(&self, index: usize, action: u32) -> PyResult<Option<String>> {
        Ok(self.episode(index)?.action_text(action))
    }

    fn __reduce__(&self) -> PyResult<()> {
        Err(PyTypeError::new_err(
            "an environment cannot be pickled: pickle its `spec`, or use deepcopy",
        ))
    }

    fn __deepcopy__(&self, _memo: &Bound<PyAny>) -> Self {
        self.clone()
    }
}

fn shape(environment: &Environment) -> [usize; 3] {
    [environment.planes().len(), environment.size().0, environment.size().1]
}

fn show<T: Number>(episode: &Episode, planes: &mut [T], mask: &mut [i8]) -> gridwright::Result<()> {
    episode.legal_actions().iter().for_each(|&action| mask[action as usize] = 1);
    episode.observe(planes)
}

fn shaped<'py, T: Element>(py: Python<'py>, shape: &[usize], values: Vec<T>) -> Object<'py> {
    let array = ArrayD::from_shape_vec(IxDyn(shape), values);
    Ok(array.map_err(|why| PyValueError::new_err(why.to_string()))?.into_pyarray(py).into_any())
}

impl Episodes {
    fn episode(&self, index: usize) -> PyResult<&Episode> {
        self.episodes
            .get(index)
            .ok_or_else(|| PyIndexError::new_err(format!("there is no game {index}")))
    }

    fn action(&self, given: i64) -> PyResult<u32> {
        let count = self.environment.action_count();
        u32::try_from(given).ok().filter(|&it| it < count).ok_or_else(|| {
            PyValueError::new_err(format!(
                "there is no action {given}: the numbers are below {count}"
            ))
        })
    }

    /// The planes, the mask, the reward, and whether it is over and won.
    fn show_first<'py, T: Number>(&self, py: Python<'py>, reward: f64) -> Object<'py> {
        let (episode, shape) = (&self.episodes[0], shape(&self.environment));
        let mut planes = vec![T::default(); shape.iter().product()];
        let mut mask = vec![0; self.action_count() as usize];
        show(episode, &mut planes, &mut mask).or_raise()?;
        let (planes, mask) = (shaped(py, &shape, planes)?, PyArray1::from_vec(py, mask));
        (planes, mask, reward, episode.is_over(), episode.status() == Status::Won)
            .into_bound_py_any(py)
    }

    /// The same for every game, after its board to restart on or its action. Each is seen to only once,
    /// as they do not all fit in the cache.
    fn advance_all<'py, T: Number>(
        &mut self,
        py: Python<'py>,
        orders: &[(Option<usize>, Option<u32>)],
    ) -> Object<'py> {
        let (count, [depth, rows, cols]) = (self.episodes.len(), shape(&self.environment));
        let (area, actions) = (depth * rows * cols, self.action_count() as usize);
        let (mut planes, mut masks) = (vec![T::default(); count * area], vec![0; count * actions]);
        let (mut rewards, mut over, mut won) =
            (vec![0.0; count], vec![false; count], vec![false; count]);
        py.detach(|| {
            for (index, (episode, &order)) in self.episodes.iter_mut().zip(orders).enumerate() {
                match order {
                    (Some(board), _) => episode.restart(board)?,
                    (_, Some(action)) => {
                        rewards[index] = self.rewards.step(episode, action)?;
                        over[index] = episode.is_over();
                    }
                    _ => {}
                }
                won[index] = episode.status() == Status::Won;
                show(
                    episode,
                    &mut planes[index * area..][..area],
                    &mut masks[index * actions..][..actions],
                )?;
            }
            Ok(())
        })
        .or_raise()?;
        let planes = shaped(py, &[count, depth, rows, cols], planes)?;
        let [over, won] = [over, won].map(|it| PyArray1::from_vec(py, it));
        (planes, shaped(py, &[count, actions], masks)?, PyArray1::from_vec(py, rewards), over, won)
            .into_bound_py_any(py)
    }
}
