//! The games behind the Gymnasium environments, with their observations as arrays.

use gridwright::{Environment, Episode, ErrorKind, Status};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyIndexError, PyTypeError, PyValueError};
use pyo3::prelude::*;

use crate::arrays::{Number, by_width, shaped};
use crate::errors::OrRaise;
use crate::observer::Observer;
use crate::position::Position;
use crate::results::{self, Object};
use crate::searching::{Keywords, Search};

/// In all the observations and masks of one step.
const MOST_NUMBERS: usize = 1 << 28;
const MOST_GAMES: usize = 1 << 18;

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
pub struct Episodes {
    observer: Py<Observer>,
    episodes: Vec<Episode>,
    rewards: Rewards,
    faces_best_play: bool,
}

#[pymethods]
impl Episodes {
    /// Without a reward for a win, that is 1 where there is no score or cost to go by.
    #[new]
    fn new(
        observer: Py<Observer>,
        count: usize,
        rewards: (f64, Option<f64>, f64),
        faces_best_play: bool,
    ) -> PyResult<Self> {
        let environment = &observer.get().environment;
        let numbers =
            environment.shape().iter().product::<usize>() + environment.action_count() as usize;
        let most = (MOST_NUMBERS / numbers).min(MOST_GAMES);
        if !(1..=most).contains(&count) {
            return Err(PyValueError::new_err(format!(
                "num_envs must be from 1 to {most}, not {count}"
            )));
        }
        let (step, win, loss) = rewards;
        let win = win.unwrap_or(f64::from(!environment.has_gains()));
        let mut episode = environment.episode(0).or_raise()?;
        episode.face_best_play(faces_best_play);
        let (episodes, rewards) = (vec![episode; count], Rewards { step, win, loss });
        Ok(Self { observer, episodes, rewards, faces_best_play })
    }

    fn reseed(&mut self, index: usize, seed: u64) {
        self.episodes.get_mut(index).into_iter().for_each(|it| it.reseed(seed));
    }

    /// Starts a game anew, on a board or at a position of that.
    fn restart(&mut self, index: usize, board: usize, at: Option<&Position>) -> PyResult<()> {
        self.episode(index)?;
        let episode = &mut self.episodes[index];
        match at {
            Some(position) => episode.restart_at(board, &position.inner).or_raise(),
            None => episode.restart(board).or_raise(),
        }
    }

    /// The planes and the mask of one game, no reward, and whether it is over and won.
    fn show<'py>(&self, py: Python<'py>, index: usize) -> Object<'py> {
        by_width!(self.observer.get().width, T => self.show_one::<T>(py, index, 0.0))
    }

    fn step_first<'py>(&mut self, py: Python<'py>, action: i64) -> Object<'py> {
        let action = self.action(action)?;
        let reward = self.rewards.step(&mut self.episodes[0], action).or_raise()?;
        by_width!(self.observer.get().width, T => self.show_one::<T>(py, 0, reward))
    }

    /// Restarts each game for which `boards` has a number of 0 or more, and steps those that have -1.
    fn advance<'py>(
        &mut self,
        boards: PyReadonlyArray1<'py, i64>,
        actions: Option<PyReadonlyArray1<'py, i64>>,
    ) -> Object<'py> {
        let mut orders =
            Vec::from_iter(boards.as_slice()?.iter().map(|&it| (it.try_into().ok(), None)));
        // All are checked before any is taken.
        let given = actions.as_ref().map_or(Ok(&[][..]), |it| it.as_slice())?;
        for (((_, action), &board), &given) in orders.iter_mut().zip(boards.as_slice()?).zip(given)
        {
            *action = (board == -1).then(|| self.action(given)).transpose()?;
        }
        by_width!(self.observer.get().width, T => self.advance_all::<T>(boards.py(), &orders))
    }

    #[pyo3(signature = (index, **options))]
    fn truth<'py>(&self, py: Python<'py>, index: usize, options: Option<&Keywords>) -> Object<'py> {
        if options.map_or(Ok(false), |it| it.contains("max_moves"))? {
            return Err(PyTypeError::new_err("the truth is for the environment's own max_moves"));
        }
        let episode = self.episode(index)?;
        results::truth(py, &Search::new(options)?.run(py, |it| episode.truth(it))?)
    }

    fn position(&self, py: Python, index: usize) -> PyResult<Position> {
        let episode = self.episode(index)?;
        let board = self.observer.get().boards[episode.board()].clone_ref(py);
        Ok(Position { inner: episode.position(), board })
    }

    fn action_text(&self, index: usize, action: u32) -> PyResult<Option<String>> {
        Ok(self.episode(index)?.action_text(action))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Object<'py> {
        let (count, Rewards { step, win, loss }) = (self.episodes.len(), self.rewards);
        let state = |index: usize| Ok((self.episodes[index].board(), self.position(py, index)?));
        let states = (0..count).map(state).collect::<PyResult<Vec<_>>>()?;
        let arguments = (&self.observer, count, (step, win, loss), self.faces_best_play);
        (py.get_type::<Self>(), arguments, states).into_bound_py_any(py)
    }

    fn __setstate__(&mut self, states: Vec<(usize, PyRef<Position>)>) -> PyResult<()> {
        for (episode, (board, position)) in self.episodes.iter_mut().zip(states) {
            episode.reseed(position.inner.seed());
            match episode.restart_at(board, &position.inner) {
                // It had ended in that error before, and waits for a reset.
                Err(why) if matches!(why.kind(), ErrorKind::Fault | ErrorKind::Limit) => {}
                restarted => restarted.or_raise()?,
            }
        }
        Ok(())
    }

    fn __deepcopy__(&self, memo: &Bound<PyAny>) -> Self {
        Self {
            observer: self.observer.clone_ref(memo.py()),
            episodes: self.episodes.clone(),
            ..*self
        }
    }
}

fn show<T: Number>(episode: &Episode, planes: &mut [T], mask: &mut [i8]) -> gridwright::Result<()> {
    episode.legal_actions().iter().for_each(|&action| mask[action as usize] = 1);
    episode.observe(planes)
}

impl Episodes {
    fn environment(&self) -> &Environment {
        &self.observer.get().environment
    }

    fn episode(&self, index: usize) -> PyResult<&Episode> {
        self.episodes
            .get(index)
            .ok_or_else(|| PyIndexError::new_err(format!("there is no game {index}")))
    }

    fn action(&self, given: i64) -> PyResult<u32> {
        let count = self.environment().action_count();
        u32::try_from(given).ok().filter(|&it| it < count).ok_or_else(|| {
            PyValueError::new_err(format!(
                "there is no action {given}: the numbers are below {count}"
            ))
        })
    }

    /// The planes, the mask, the reward, and whether it is over and won.
    fn show_one<'py, T: Number>(&self, py: Python<'py>, index: usize, reward: f64) -> Object<'py> {
        let (episode, shape) = (self.episode(index)?, self.environment().shape());
        let mut planes = vec![T::default(); shape.iter().product()];
        let mut mask = vec![0; self.environment().action_count() as usize];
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
        let (count, [depth, rows, cols]) = (self.episodes.len(), self.environment().shape());
        let (area, actions) = (depth * rows * cols, self.environment().action_count() as usize);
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
