//! The numbering of a board's moves. Every engine names a move by its place in canonical order.

use smallvec::SmallVec;

use super::{Dir, Rolled};

/// What one choice ranges over on a given board.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Domain {
    Directions,
    /// So many cells. A piece is chosen by its first cell.
    Cells(usize),
    Numbers(i64, i64),
    /// Walks of up to so many steps, the shorter ones first.
    Walks(u32),
}

/// The value of one choice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pick {
    Dir(Dir),
    Cell(usize),
    Number(i64),
    Walk(SmallVec<[Dir; 4]>),
}

impl Domain {
    /// Saturates, as a board with too many moves is refused.
    pub fn size(self) -> u64 {
        match self {
            Self::Directions => 4,
            Self::Cells(cells) => cells as u64,
            Self::Numbers(low, high) if low > high => 0,
            Self::Numbers(low, high) => high.abs_diff(low).saturating_add(1),
            Self::Walks(steps) => (1..=steps.min(30)).map(|length| 4u64.pow(length)).sum(),
        }
    }

    pub fn pick(self, index: u32) -> Pick {
        match self {
            Self::Directions => Pick::Dir(Dir::FOUR[index as usize]),
            Self::Cells(_) => Pick::Cell(index as usize),
            Self::Numbers(low, _) => Pick::Number(low + i64::from(index)),
            Self::Walks(_) => {
                // Bijective base 4: the walk at `index` extends the one at `index / 4 - 1`.
                let indices = std::iter::successors(Some(index), |at| (at / 4).checked_sub(1));
                let mut walk: SmallVec<_> = indices.map(|at| Dir::FOUR[at as usize % 4]).collect();
                walk.reverse();
                Pick::Walk(walk)
            }
        }
    }

    pub fn index(self, pick: &Pick) -> Option<u32> {
        let of_dir = |dir: &Dir| Dir::FOUR.iter().position(|it| it == dir).map(|at| at as u64);
        let index = match (self, pick) {
            (Self::Directions, Pick::Dir(dir)) => of_dir(dir)?,
            (Self::Cells(_), Pick::Cell(cell)) => *cell as u64,
            (Self::Numbers(low, _), Pick::Number(value)) if *value >= low => value.abs_diff(low),
            (Self::Walks(_), Pick::Walk(walk)) => {
                let extend = |sum: u64, dir| sum.checked_mul(4)?.checked_add(of_dir(dir)? + 1);
                walk.iter().try_fold(0, extend)?.checked_sub(1)?
            }
            _ => return None,
        };
        (index < self.size()).then_some(index as u32)
    }
}

/// An action with a value for each of its choices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    pub action: usize,
    pub picks: SmallVec<[Pick; 3]>,
    /// The outcomes that its rolls are to have.
    pub forced: Vec<Rolled>,
}

impl Move {
    pub fn new(action: usize, picks: SmallVec<[Pick; 3]>) -> Self {
        Self { action, picks, forced: Vec::new() }
    }
}

/// The domains of each action's choices.
#[derive(Clone, Debug)]
pub struct MoveSpace {
    pub actions: Vec<Vec<Domain>>,
}

impl MoveSpace {
    pub fn action_size(domains: &[Domain]) -> u64 {
        domains.iter().fold(1, |size, domain| size.saturating_mul(domain.size()))
    }

    /// How many labels there are.
    pub fn size(&self) -> u64 {
        self.first_label(self.actions.len())
    }

    fn first_label(&self, action: usize) -> u64 {
        self.actions[..action].iter().fold(0, |sum, it| sum.saturating_add(Self::action_size(it)))
    }

    /// The label of `action` with each choice at the given index of its domain.
    pub fn label(&self, action: usize, indices: &[u32]) -> u32 {
        let digits = self.actions[action].iter().zip(indices);
        let within = digits.fold(0, |sum, (domain, &index)| sum * domain.size() + u64::from(index));
        (self.first_label(action) + within) as u32
    }

    pub fn encode(&self, Move { action, picks, .. }: &Move) -> u32 {
        let domains = self.actions[*action].iter().zip(picks);
        let indices: Vec<_> = domains.filter_map(|(domain, pick)| domain.index(pick)).collect();
        self.label(*action, &indices)
    }

    pub fn decode(&self, label: u32) -> Move {
        let mut rest = u64::from(label);
        let mut action = 0;
        while rest >= Self::action_size(&self.actions[action]) {
            rest -= Self::action_size(&self.actions[action]);
            action += 1;
        }
        let mut picks = SmallVec::new();
        for domain in self.actions[action].iter().rev() {
            picks.insert(0, domain.pick((rest % domain.size()) as u32));
            rest /= domain.size();
        }
        Move::new(action, picks)
    }
}
