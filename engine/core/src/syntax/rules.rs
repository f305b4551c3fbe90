//! The tree of a rule file.

use serde::Deserialize;

use super::{Entries, Literal};
use crate::game::{Edge, Shape};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub struct Rules<'a> {
    pub format: Literal<'a>,
    pub name: Literal<'a>,
    pub about: Option<Literal<'a>>,
    pub caption: Option<Literal<'a>>,
    pub players: Option<Literal<'a>>,
    #[serde(default)]
    pub params: Entries<'a, Literal<'a>>,
    #[serde(default)]
    pub counters: Entries<'a, Store<'a>>,
    #[serde(default)]
    pub grids: Entries<'a, Store<'a>>,
    pub entities: Entries<'a, Entity<'a>>,
    pub board: Board<'a>,
    #[serde(default)]
    pub define: Entries<'a, Literal<'a>>,
    #[serde(default)]
    pub patterns: Entries<'a, Vec<Literal<'a>>>,
    #[serde(default)]
    pub steps: Entries<'a, Vec<Step<'a>>>,
    #[serde(default)]
    pub derive: Vec<Step<'a>>,
    #[serde(default)]
    pub setup: Vec<Step<'a>>,
    #[serde(default)]
    pub actions: Entries<'a, Action<'a>>,
    #[serde(default)]
    pub turn: Vec<Step<'a>>,
    #[serde(default)]
    pub goal: GoalSection<'a>,
    #[serde(default)]
    pub warn: Vec<Warning<'a>>,
    pub answer: Option<Answer<'a>>,
    #[serde(default)]
    pub looks: Vec<Look<'a>>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub struct Store<'a> {
    pub list: Option<Literal<'a>>,
    pub set: Option<Literal<'a>>,
    pub min: Option<Literal<'a>>,
    pub max: Option<Literal<'a>>,
    pub start: Option<Literal<'a>>,
    pub names: Option<Literal<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, bound = "'de: 'a")]
pub struct Entity<'a> {
    pub layer: Option<Literal<'a>>,
    pub fields: Entries<'a, Store<'a>>,
    pub rigid: bool,
    pub pile: Option<Literal<'a>>,
    pub bonds: bool,
    pub count: Option<Literal<'a>>,
    pub color: Option<Literal<'a>>,
    pub shape: Option<Shape>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, bound = "'de: 'a")]
pub struct Look<'a> {
    pub who: Option<Literal<'a>>,
    pub at: Option<Literal<'a>>,
    pub color: Option<Literal<'a>>,
    pub by: Option<Literal<'a>>,
    pub shape: Option<Shape>,
    pub glyph: Option<Literal<'a>>,
    pub sprite: Vec<Literal<'a>>,
    pub hidden: bool,
    pub tint: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub struct Answer<'a> {
    pub say: Option<Literal<'a>>,
    #[serde(rename = "else")]
    pub otherwise: Option<Literal<'a>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub struct Board<'a> {
    pub header: Option<Literal<'a>>,
    #[serde(default)]
    pub input: Vec<Part<'a>>,
    #[serde(default)]
    pub counted: bool,
    pub end: Option<Literal<'a>>,
    #[serde(default)]
    pub cells: Cells,
    pub legend: Entries<'a, Literal<'a>>,
    #[serde(default)]
    pub aliases: Entries<'a, Literal<'a>>,
    #[serde(default)]
    pub edge: Edge,
    pub sides: Option<Edge>,
    #[serde(default)]
    pub hex: bool,
    pub floors: Option<Literal<'a>>,
    #[serde(default)]
    pub walls: bool,
    pub fill: Option<Literal<'a>>,
    pub comments: Option<Literal<'a>>,
    pub title: Option<Title<'a>>,
    pub solutions: Option<Solutions<'a>>,
    pub xml: Option<Xml<'a>>,
    pub starts: Option<Literal<'a>>,
    pub run_length: Option<RunLength<'a>>,
    #[serde(default)]
    pub one_line: Vec<Literal<'a>>,
    #[serde(default)]
    pub lone_line: Vec<Literal<'a>>,
    #[serde(default)]
    pub whole_file: bool,
    #[serde(default)]
    pub pad: Pad<'a>,
    pub margin: Option<Literal<'a>>,
    #[serde(default)]
    pub valid: Vec<Valid<'a>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub enum Part<'a> {
    Numbers(Literal<'a>),
    Grid,
    Records { count: Literal<'a>, of: Literal<'a>, names: Option<Literal<'a>> },
    Pattern(Literal<'a>),
    Size { rows: Option<Literal<'a>>, cols: Option<Literal<'a>> },
    Cells(Literal<'a>),
    Word(Literal<'a>),
}

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
pub enum Title<'a> {
    Above(Literal<'a>),
    Below(Literal<'a>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub struct Warning<'a> {
    pub when: Literal<'a>,
    pub say: Literal<'a>,
}

#[derive(Default, PartialEq, Deserialize)]
pub enum Cells {
    #[default]
    Chars,
    Words,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub struct Solutions<'a> {
    pub letters: Literal<'a>,
    pub marks: Option<Literal<'a>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub struct Xml<'a> {
    pub board: Literal<'a>,
    pub row: Literal<'a>,
    pub title: Option<Literal<'a>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub struct RunLength<'a> {
    pub row_end: Literal<'a>,
    pub end: Option<Literal<'a>>,
    pub rows: Option<Literal<'a>>,
    pub cols: Option<Literal<'a>>,
    #[serde(default)]
    pub accept: Entries<'a, Literal<'a>>,
    pub bounds: Option<Literal<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub struct Pad<'a> {
    pub above: Option<Literal<'a>>,
    pub below: Option<Literal<'a>>,
    pub left: Option<Literal<'a>>,
    pub right: Option<Literal<'a>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub struct Valid<'a> {
    pub who: Option<Literal<'a>>,
    pub that: Literal<'a>,
    #[serde(rename = "else")]
    pub otherwise: Literal<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, bound = "'de: 'a")]
pub struct Action<'a> {
    pub by: Option<Literal<'a>>,
    pub each: Entries<'a, Over<'a>>,
    pub steps: Vec<Step<'a>>,
    pub capital: Option<Literal<'a>>,
}

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
pub enum Over<'a> {
    Directions,
    Around,
    Cells,
    Pieces(Literal<'a>),
    Range(Literal<'a>, Literal<'a>),
    Walks(Literal<'a>),
    Among(Entries<'a, Literal<'a>>),
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub struct GoalSection<'a> {
    pub win: Option<Literal<'a>>,
    pub lose: Option<Literal<'a>>,
    pub draw: Option<Literal<'a>>,
    pub stuck: Option<crate::game::Stuck>,
    pub score: Option<Preference<'a>>,
    pub estimate: Option<Literal<'a>>,
    pub guide: Option<Literal<'a>>,
    pub moves: Option<Literal<'a>>,
}

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
pub enum Preference<'a> {
    Min(Literal<'a>),
    Max(Literal<'a>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub enum Step<'a> {
    Move {
        who: Literal<'a>,
        at: Option<Literal<'a>>,
        dir: Literal<'a>,
        push: Option<Literal<'a>>,
        strength: Option<Literal<'a>>,
        #[serde(default)]
        prefer: Vec<Preference<'a>>,
        sink: Option<Literal<'a>>,
        block: Option<Literal<'a>>,
        together: Option<Literal<'a>>,
        #[serde(default)]
        across: bool,
        #[serde(default)]
        survive: Vec<Preference<'a>>,
        #[serde(default)]
        must: bool,
        reverse: Option<Literal<'a>>,
        name: Option<Literal<'a>>,
    },
    Slide {
        who: Literal<'a>,
        at: Option<Literal<'a>>,
        dir: Literal<'a>,
        push: Option<Literal<'a>>,
        strength: Option<Literal<'a>>,
        #[serde(default)]
        prefer: Vec<Preference<'a>>,
        sink: Option<Literal<'a>>,
        block: Option<Literal<'a>>,
        together: Option<Literal<'a>>,
        #[serde(default)]
        across: bool,
        #[serde(default)]
        survive: Vec<Preference<'a>>,
        name: Option<Literal<'a>>,
    },
    Rewrite {
        rule: Literal<'a>,
        along: Option<Literal<'a>>,
        #[serde(default)]
        mirrored: bool,
        at: Option<Literal<'a>>,
        #[serde(default)]
        prefer: Vec<Preference<'a>>,
        #[serde(default)]
        best: bool,
        #[serde(default)]
        must: bool,
        name: Option<Literal<'a>>,
    },
    Turn {
        way: Literal<'a>,
        who: Option<Literal<'a>>,
        at: Option<Literal<'a>>,
        #[serde(default)]
        ring: bool,
    },
    Add {
        name: Literal<'a>,
        value: Literal<'a>,
    },
    Take {
        name: Literal<'a>,
        index: Option<Literal<'a>>,
        value: Option<Literal<'a>>,
    },
    Target {
        who: Literal<'a>,
        at: Option<Literal<'a>>,
        pick: Literal<'a>,
        #[serde(default)]
        prefer: Vec<Preference<'a>>,
        amount: Option<Literal<'a>>,
        name: Option<Literal<'a>>,
        aim: Option<Literal<'a>>,
    },
    Spawn {
        who: Literal<'a>,
        at: Literal<'a>,
        over: Option<Literal<'a>>,
    },
    Remove {
        who: Literal<'a>,
        at: Option<Literal<'a>>,
    },
    Set {
        name: Literal<'a>,
        to: Literal<'a>,
        at: Option<Literal<'a>>,
    },
    Let {
        name: Literal<'a>,
        be: Literal<'a>,
    },
    Roll {
        name: Literal<'a>,
        #[serde(default)]
        among: Entries<'a, Literal<'a>>,
        at: Option<Literal<'a>>,
        weight: Option<Literal<'a>>,
    },
    If {
        when: Literal<'a>,
        then: Vec<Step<'a>>,
        #[serde(default, rename = "else")]
        otherwise: Vec<Step<'a>>,
    },
    Repeat {
        times: Option<Literal<'a>>,
        index: Option<Literal<'a>>,
        along: Option<Literal<'a>>,
        over: Option<Literal<'a>>,
        steps: Vec<Step<'a>>,
    },
    Each {
        who: Literal<'a>,
        at: Option<Literal<'a>>,
        #[serde(default)]
        order: Vec<Preference<'a>>,
        limit: Option<Literal<'a>>,
        steps: Vec<Step<'a>>,
    },
    Require {
        that: Literal<'a>,
    },
    Pay(Literal<'a>),
    Say(Literal<'a>),
    Do(Literal<'a>),
    Place {
        who: Literal<'a>,
        count: Option<Literal<'a>>,
        at: Option<Literal<'a>>,
    },
}

impl<'a> Step<'a> {
    /// Its name, and an argument that it must have.
    pub fn name(&self) -> (&'static str, Option<Literal<'a>>) {
        let (name, argument) = match *self {
            Self::Move { who, .. } => ("Move", who),
            Self::Slide { who, .. } => ("Slide", who),
            Self::Rewrite { rule, .. } => ("Rewrite", rule),
            Self::Turn { way, .. } => ("Turn", way),
            Self::Add { name, .. } => ("Add", name),
            Self::Take { name, .. } => ("Take", name),
            Self::Target { who, .. } => ("Target", who),
            Self::Spawn { who, .. } => ("Spawn", who),
            Self::Remove { who, .. } => ("Remove", who),
            Self::Set { name, .. } => ("Set", name),
            Self::Let { name, .. } => ("Let", name),
            Self::Roll { name, .. } => ("Roll", name),
            Self::If { when, .. } => ("If", when),
            Self::Each { who, .. } => ("Each", who),
            Self::Require { that } => ("Require", that),
            Self::Pay(amount) => ("Pay", amount),
            Self::Say(text) => ("Say", text),
            Self::Do(call) => ("Do", call),
            Self::Place { who, .. } => ("Place", who),
            Self::Repeat { times, along, over, .. } => return ("Repeat", times.or(along).or(over)),
        };
        (name, Some(argument))
    }
}
