//! The keys that a session understands.

use gridwright::{Asking, Input};

pub(super) const ARROWS: [Input; 4] = [Input::Up, Input::Down, Input::Left, Input::Right];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Key {
    Arrow(Input),
    Scroll(Input),
    Char(char),
    Enter,
    Tab,
    Backspace,
    Escape,
    Interrupt,
}

impl Key {
    /// The key that this one stands for, when no text is being typed.
    pub fn meaning(self) -> Self {
        match self {
            Self::Char(' ') => Self::Enter,
            Self::Char('z') | Self::Backspace => Self::Char('u'),
            Self::Char(letter) => {
                "wsadkjhl".find(letter).map_or(self, |index| Self::Arrow(ARROWS[index % 4]))
            }
            _ => self,
        }
    }

    /// What it is to the game.
    pub fn input(self, asking: Asking) -> Option<Input> {
        Some(match self {
            Self::Arrow(arrow) => arrow,
            Self::Char(digit @ '1'..='9')
                if !matches!(asking, Asking::Number(..) | Asking::Setup) =>
            {
                Input::Action(digit as usize - '1' as usize)
            }
            Self::Char('.') => Input::Done,
            Self::Char(letter) => Input::Letter(letter),
            Self::Enter => Input::Confirm,
            Self::Tab => Input::Next,
            Self::Escape => Input::Cancel,
            Self::Scroll(_) | Self::Backspace | Self::Interrupt => return None,
        })
    }
}
