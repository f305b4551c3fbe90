//! What an agent is to see.

/// What the observations of an [`Environment`](crate::Environment) hold. By default they show the
/// whole board, with a plane for each kind, field and counter, and each param that is one number.
///
/// ```
/// use gridwright::{Environment, Options, Rules, View};
///
/// let board = Rules::shipped("sokoban")?.board("#@$ .#")?;
/// let view = View::new().window("player", (1, 3), (0, 1)).extra("box or wall", None);
/// let environment = Environment::with_view(vec![board], &view, &Options::new())?;
/// assert_eq!(environment.shape(), [6, 1, 3]);
///
/// let mut planes = [0u8; 18];
/// environment.episode(0)?.observe(&mut planes)?;
/// assert_eq!(planes[15..], [1, 0, 1]);
/// # Ok::<(), gridwright::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct View {
    pub(super) size: Option<(usize, usize)>,
    pub(super) extra: Vec<(String, Option<(i64, i64)>)>,
    pub(super) omits_params: bool,
    /// What it is round, its size, and where in it that stands.
    pub(super) window: Option<(String, [(usize, usize); 2])>,
    pub(super) facing: Option<String>,
    pub(super) hidden: Option<String>,
}

impl View {
    /// The default.
    pub fn new() -> Self {
        Self::default()
    }

    /// The rows and the columns to pad boards to. By default, the most that any board has.
    pub fn size(self, size: (usize, usize)) -> Self {
        Self { size: Some(size), ..self }
    }

    /// Adds the planes of a table, a pattern or a formula, such as a name from `derive`. A formula's
    /// numbers are clamped to the `range`, if there is one.
    pub fn extra(mut self, text: &str, range: Option<(i64, i64)>) -> Self {
        self.extra.push((text.into(), range));
        self
    }

    /// Whether the params that are one number have planes.
    pub fn params(self, are_shown: bool) -> Self {
        Self { omits_params: !are_shown, ..self }
    }

    /// Shows only so many rows and columns round the first cell on which the formula `around` holds.
    /// That cell is `at` this row and column of the window.
    pub fn window(self, around: &str, size: (usize, usize), at: (usize, usize)) -> Self {
        Self { window: Some((around.into(), [size, at])), ..self }
    }

    /// Turns the window, so that the direction which this formula gives on its own cell is up.
    pub fn facing(self, formula: &str) -> Self {
        Self { facing: Some(formula.into()), ..self }
    }

    /// Leaves every plane but a pattern's 0 on the cells where this formula holds.
    pub fn hidden(self, formula: &str) -> Self {
        Self { hidden: Some(formula.into()), ..self }
    }
}
