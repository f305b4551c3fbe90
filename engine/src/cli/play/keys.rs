//! The keys that a session understands.

use crate::game::Dir;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Key {
    Arrow(Dir),
    Scroll(Dir),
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
                "wsadkjhl".find(letter).map_or(self, |index| Self::Arrow(Dir::FOUR[index % 4]))
            }
            _ => self,
        }
    }
}
