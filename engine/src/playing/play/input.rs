//! What a player can do, and what they are asked for.

/// What a player can do with keys or a pointer. Its meaning depends on what is being [`Asking`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input {
    /// An arrow: it gives a direction, moves the cursor, or changes a number or a name.
    Up,
    /// An arrow.
    Down,
    /// An arrow.
    Left,
    /// An arrow.
    Right,
    /// Puts the cursor on a row and a column.
    Point(usize, usize),
    /// Goes on to the next piece or free cell; where a number is the first choice, the next action.
    Next,
    /// Chooses what is at hand, or lets go of a piece.
    Confirm,
    /// Starts the move over, or empties a cell that is filled in.
    Cancel,
    /// Takes up the action with this index in the rules. One without choices is played at once.
    Action(usize),
    /// Takes up the piece that has this letter. Where a number is asked for, digits and `-` type it.
    Letter(char),
    /// Chooses this number, or the name or the [value](crate::Prompt::values) with this index.
    Number(i64),
    /// Ends a `Place` that is [filled in](crate::Prompt::is_filling_in).
    Done,
}

/// What the next [`Input`] of a [`Play`](super::Play) is to choose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Asking {
    /// A cell for a `Place`.
    Setup,
    /// Only whether to go on, as the action has no choices.
    Go,
    /// One of the four.
    Direction,
    /// Any cell.
    Cell,
    /// A piece, by one of its cells.
    Piece,
    /// A [number](super::Play::number) from the first to the second.
    Number(i64, i64),
    /// One of so many names, by its [index](super::Play::number).
    Name(i64),
    /// A walk of up to so many steps. It is played at once, and each further arrow amends it.
    Walk(usize),
    /// A direction and a distance in this range, for the piece in hand. Arrows amend these too.
    Slide(i64, i64),
}

impl Asking {
    pub(super) fn has_cursor(self) -> bool {
        matches!(self, Self::Setup | Self::Cell | Self::Piece)
    }
}
