//! The `board` section.

use super::{Checker, Meaning};
use crate::game::{
    Edge, Entry, Format, Game, IT, Part, Pattern, Role, RunLength, Sets, Solutions, Thing, Tiling,
    Token, Type, Validity, WALL_MARKS, Xml,
};
use crate::syntax::rules::{self as tree, Title};
use crate::syntax::{Literal, Text};
use crate::text::Span;
use crate::wording::one_of;

impl Checker<'_> {
    pub(super) fn format(&mut self, tree: &tree::Board) -> Option<Format> {
        let words = tree.cells == tree::Cells::Words;
        let parts = self.parts(tree);
        let entries = self.entries(&tree.legend);
        let legend = self.each(entries, |this, (token, &things)| this.entry(&token, things, words));
        let end = self.optional(tree.end, Self::text);
        let titles = tree.title.as_ref().map(|(Title::Above(marks) | Title::Below(marks))| *marks);
        let [comments, titles, starts] =
            [tree.comments, titles, tree.starts].map(|it| self.marks(it));
        let solutions = self.optional(tree.solutions.as_ref(), |this, solutions| {
            let letters = this.text(solutions.letters)?.value.to_lowercase();
            Some(Solutions { letters, marks: this.marks(solutions.marks)? })
        });
        let xml = self.optional(tree.xml.as_ref(), |this, xml| {
            if tree.header.is_some() || !tree.input.is_empty() {
                let message = "`xml` is for boards with no `header` or `input`";
                return this.error(this.span(xml.board), message);
            }
            let [board, row] = [xml.board, xml.row].map(|it| this.text(it));
            let title = this.optional(xml.title, Self::text)?.map(|it| it.value);
            Some(Xml { board: board?.value, row: row?.value, title })
        });
        let run_length = self.optional(tree.run_length.as_ref(), |this, runs| {
            match tree.header.is_some() || words || tree.walls || !tree.input.is_empty() {
                true => this.error(
                    this.span(runs.row_end),
                    "`run_length` is for boards of `Chars` with no `header`, `input` or `walls`",
                ),
                false => this.run_length(runs),
            }
        });
        let [one_line, lone_line] =
            [&tree.one_line, &tree.lone_line].map(|it| self.each(it, Self::square));
        let valid = self.each(&tree.valid, Self::validity);
        let mut format =
            Format { words, legend: legend?, whole_file: tree.whole_file, ..Format::default() };
        // A drawing is first read as if its walls and spaces were cells.
        for mark in [" "].into_iter().chain(WALL_MARKS).filter(|_| tree.walls) {
            let entry = self.with_grids(Pattern::Exact(mark.into()), Vec::new());
            format.legend.extend(format.lookup(mark).is_none().then_some(entry));
        }
        format.aliases = self.aliases(tree, &format)?;
        let tree::Pad { above, below, left, right } = tree.pad;
        let [fill, above, below, left, right] = [tree.fill, above, below, left, right]
            .map(|it| self.optional(it, |this, it| this.known_token(it, &format)));
        format.margin = self.optional(tree.margin, |this, margin| {
            let width = this.constant(margin, Type::Number)?;
            let token = fill?.or_else(|| {
                this.error(width.span, "`margin` needs `fill`, the token to make it of")
            });
            Some((width, token?))
        })?;
        let input = parts?;
        let header = match (tree.header, &input[0]) {
            (Some(_), Part::Numbers(header)) => header.clone(),
            _ => Vec::new(),
        };
        Some(Format {
            header,
            input,
            is_strict: !tree.input.is_empty()
                || tree.end.is_some()
                || tree.counted
                || tree.floors.is_some(),
            counted: tree.counted,
            end: end?.map(|end| end.value),
            walls: tree.walls,
            fill: if tree.walls { format.lookup(" ") } else { fill? },
            comments: comments?,
            titles: titles?,
            solutions: solutions?.unwrap_or_default(),
            xml: xml?,
            starts: starts?,
            title_is_below: matches!(tree.title, Some(Title::Below(_))),
            lone_line: lone_line?,
            run_length: run_length?,
            one_line: one_line?,
            pad: [above?, below?, left?, right?],
            valid: valid?,
            ..format
        })
    }

    /// Checks what the edge and the tiling need of the rest of `game`. A mistake is placed at `span`.
    pub(super) fn check_shape(
        &mut self,
        game: &Game,
        tree: &tree::Board,
        span: Span,
    ) -> Option<()> {
        let is_padded = game.format.margin.is_some() || game.format.pad != [None; 4];
        let grows = game.edges.contains(&Edge::Grow);
        let mistake = match game.tiling {
            _ if grows && (tree.sides.is_some() || game.tiling != Tiling::Square) => {
                "`edge: Grow` cannot go with `sides`, `hex` or `floors`"
            }
            _ if grows => return self.check_growth(game, span),
            Tiling::Hex if tree.floors.is_some() => "a board has `hex` or `floors`, not both",
            Tiling::Hex | Tiling::Floors if tree.walls => "`walls` draws flat squares",
            Tiling::Floors if is_padded => "`floors` cannot go with `margin` or `pad`",
            _ => return Some(()),
        };
        self.error(span, mistake)
    }

    fn check_growth(&mut self, game: &Game, span: Span) -> Option<()> {
        let needs = if !game.is_simulation() || game.has_setup_to_choose() {
            "is for simulations, with no `actions` and no `Place`"
        } else if game.format.walls || game.format.pad != [None; 4] {
            "cannot go with `walls` or `pad`"
        } else if game.format.blank().is_none() || game.kinds.is_empty() {
            "needs a kind, and a token in the legend for an empty cell"
        } else {
            return Some(());
        };
        self.error(span, format!("`edge: Grow` {needs}"))
    }

    fn entry(&mut self, token: &Text, things: Literal, words: bool) -> Option<Entry> {
        let pattern = self.pattern(token, words);
        let things = self.scoped(|this| {
            if !matches!(pattern, Some(Pattern::Exact(_))) {
                let it = Text { value: "it".into(), span: Span::default() };
                this.bind(it, Meaning::Value { var: IT, ty: Type::Number, grid: false });
            }
            this.things(things, None)
        })?;
        let things = self.piled_up(things, token.span)?;
        for (index, thing) in things.iter().enumerate() {
            self.each(&thing.fields, |this, (_, value)| this.expect_constant(value.clone()))?;
            let kind = &self.found.kinds[thing.kind];
            let mut earlier = things[..index].iter().map(|it| &self.found.kinds[it.kind]);
            if let Some(other) = earlier.find(|it| it.layer == kind.layer && it.role != Role::Grids)
            {
                let both = format!("`{}` and `{}`", other.name, kind.name);
                let message = format!("{both} are on one layer, so they cannot share a cell");
                let help = "give the lower one `layer: \"ground\"` in `entities`";
                return self.error_with(token.span, message, help);
            }
        }
        Some(self.with_grids(pattern?, things))
    }

    /// Puts the members of a pile on its levels, from the bottom.
    fn piled_up(&mut self, things: Vec<Thing>, span: Span) -> Option<Vec<Thing>> {
        let kinds = Vec::from_iter(things.iter().map(|it| it.kind));
        self.each(things.into_iter().enumerate(), |this, (index, thing)| {
            let kind = &this.found.kinds[thing.kind];
            let below =
                kinds[..index].iter().filter(|&&it| it == thing.kind && kind.is_piled()).count();
            match kind.levels(thing.kind).nth(below) {
                Some(level) => Some(this.on_level(thing, level)),
                None => {
                    this.error(span, format!("this is more than a pile of `{}` holds", kind.name))
                }
            }
        })
    }

    /// Every cell has the kind that holds the `grids`, once, with all the values that are given.
    fn with_grids(&self, pattern: Pattern, things: Vec<Thing>) -> Entry {
        let is_blank = things.is_empty();
        let holder = self.found.kinds.iter().position(|kind| kind.role == Role::Grids);
        let (given, others): (Vec<_>, _) =
            things.into_iter().partition(|it| Some(it.kind) == holder);
        let fields = given.into_iter().flat_map(|it| it.fields).collect();
        let things = holder.map(|kind| Thing { kind, fields }).into_iter().chain(others).collect();
        Entry { pattern, things, is_blank }
    }

    fn pattern(&mut self, token: &Text, words: bool) -> Option<Pattern> {
        let range = token.value.split_once("..").filter(|(low, _)| !low.is_empty() && *low != ".");
        let Some((low, high)) = range else {
            let length = token.value.chars().count();
            let spaced = token.value.contains(char::is_whitespace);
            return match words {
                true if length == 0 || spaced => {
                    self.error(token.span, "a token of `Words` is a word without spaces")
                }
                false if length != 1 => {
                    let help = match token.value.split_once('-') {
                        Some((first, last)) if length == 3 => {
                            format!("for a range, write `{first}..{last}`")
                        }
                        _ => "for longer ones, add `cells: Words` to `board`".into(),
                    };
                    self.error_with(token.span, "a token is one character", help)
                }
                _ => Some(Pattern::Exact(token.value.clone())),
            };
        };
        let top = if high.is_empty() { Ok(i64::MAX) } else { high.parse() };
        match ((low.parse(), top), (low.parse::<char>(), high.parse())) {
            ((Ok(low), Ok(high)), _) if low <= high => Some(Pattern::Numbers(low, high)),
            (_, (Ok(first), Ok(last))) if first <= last => Some(Pattern::Letters(first, last)),
            _ => {
                let help = "write `1..9`, `1..` or `A..Z`";
                self.error_with(token.span, "this is no range of tokens", help)
            }
        }
    }

    fn known_token(&mut self, literal: Literal, format: &Format) -> Option<Token> {
        let token = self.text(literal)?;
        let exact = Pattern::Exact(token.value.clone());
        let own = format.legend.iter().position(|entry| entry.pattern == exact);
        own.map(|entry| (entry as u8, 0)).or(format.lookup(&token.value)).or_else(|| {
            let tokens: Vec<_> = format.legend.iter().map(|it| it.pattern.to_string()).collect();
            let message = format!("`{}` is not in the legend", token.value);
            self.error_with(token.span, message, format!("write {}", one_of(&tokens)))
        })
    }

    fn aliases(&mut self, tree: &tree::Board, format: &Format) -> Option<Vec<(String, Token)>> {
        let entries = self.entries(&tree.aliases);
        let mut aliases = self.each(entries, |this, (alias, &meaning)| {
            let is_single = matches!(this.pattern(&alias, format.words)?, Pattern::Exact(_));
            if !is_single || format.lookup(&alias.value).is_some() {
                return this.error(alias.span, "an alias is one token that is not in the legend");
            }
            Some((alias.value, this.known_token(meaning, format)?))
        })?;
        // Any kind of space in a board file is decoded as a plain space, so a plain space must
        // stand for whichever kind the legend has.
        let is_space =
            |token: &str| token.parse().is_ok_and(|c: char| c.is_whitespace() && !c.is_control());
        let space = format.legend.iter().position(|entry| is_space(&entry.pattern.to_string()));
        aliases.extend(space.map(|entry| (" ".into(), (entry as u8, 0))));
        Some(aliases)
    }

    fn marks(&mut self, literal: Option<Literal>) -> Option<Vec<String>> {
        let text = self.optional(literal, Self::text)?;
        Some(text.iter().flat_map(|it| it.value.split_whitespace()).map(String::from).collect())
    }

    fn square(&mut self, length: &Literal) -> Option<usize> {
        match length.0.parse::<usize>() {
            Ok(cells) if cells > 0 && cells.isqrt().pow(2) == cells => Some(cells),
            _ => self.error(self.span(*length), "expected a square number, such as 36"),
        }
    }

    fn run_length(&mut self, tree: &tree::RunLength) -> Option<RunLength> {
        let mark = |this: &mut Self, literal| {
            let text = this.text(literal)?;
            text.value.parse().ok().or_else(|| this.error(text.span, "expected one character"))
        };
        let (row_end, end) = (mark(self, tree.row_end), self.optional(tree.end, mark));
        let sizes = [(tree.rows, Sets::Rows), (tree.cols, Sets::Cols)]
            .into_iter()
            .filter_map(|(key, sets)| Some((key?, sets)));
        let sizes = self.each(sizes, |this, (key, sets)| Some((this.text(key)?.value, sets)));
        let accept = self.entries(&tree.accept);
        let accept = self.each(accept, |this, (key, &values)| {
            Some((key.value, this.text(values)?.words().map(|it| it.value).collect()))
        });
        let accept: Vec<(String, Vec<String>)> = accept?;
        let bounds = self.optional(tree.bounds, |this, key| {
            let key = this.text(key)?;
            match accept.iter().any(|(known, values)| *known == key.value && !values.is_empty()) {
                true if tree.end.is_some() => Some(key.value),
                _ => this.error(key.span, "`bounds` needs `end`, and names a key of `accept`"),
            }
        });
        Some(RunLength { row_end: row_end?, end: end?, sizes: sizes?, accept, bounds: bounds? })
    }

    fn validity(&mut self, tree: &tree::Valid) -> Option<Validity> {
        let (who, that) = match tree.who.map(|who| self.selection(who, None)) {
            None => (None, self.formula(tree.that, Type::Flag)),
            Some(who) => {
                let (me, that) = self
                    .with_me(who.as_ref(), |this, me| (me, this.formula(tree.that, Type::Flag)));
                (Some((who?, me)), that)
            }
        };
        Some(Validity { who, message: self.text(tree.otherwise)?.value, that: that? })
    }
}
