//! The parts of a board's text, and the patterns that a board or the rules draw.

use super::{Checker, Meaning};
use crate::game::{BadDrawing, Drawing, Expr, Format, Numbers, Op, Param, Part, Sets, Type};
use crate::syntax::{Literal, Text, rules as tree};

impl Checker<'_> {
    /// Declares the names that the input gives values to, so that `params` need not.
    pub(super) fn declare_input(&mut self, tree: &tree::Rules) {
        let mut patterns =
            Vec::from_iter(self.entries(&tree.patterns).into_iter().map(|(name, _)| name));
        let header = tree.board.header.map(tree::Part::Numbers);
        for part in header.iter().chain(&tree.board.input) {
            match *part {
                tree::Part::Numbers(names) => {
                    for name in self.words(names).iter().flat_map(joined_names) {
                        if !["rows", "cols"].contains(&&*name.value)
                            && self.meaning(&name.value).is_none()
                        {
                            self.declare_param(name, [0].into(), false);
                        }
                    }
                }
                tree::Part::Records { of, .. } | tree::Part::Word(of) => {
                    self.words(of)
                        .into_iter()
                        .for_each(|name| self.declare_param(name, Numbers::new(), true));
                }
                tree::Part::Pattern(name) => patterns.extend(self.text(name)),
                tree::Part::Cells(names) => {
                    self.words(names).into_iter().for_each(|it| self.declare_cells(it))
                }
                tree::Part::Grid | tree::Part::Size { .. } => {}
            }
        }
        for (index, name) in patterns.iter().enumerate() {
            self.declare(name, Meaning::Pattern(index));
        }
        self.found.patterns = patterns.iter().map(|it| it.value.clone()).collect();
    }

    /// A table with an entry for each cell, whose name stands for a grid.
    fn declare_cells(&mut self, name: Text) {
        let table = Op::Table(self.found.params.len());
        let grid = Expr::new(table, Type::Number, vec![Expr::place(name.span)], name.span);
        self.declare(&name, Meaning::Formula(grid));
        self.found.params.push(Param { name: name.value, default: Numbers::new(), table: true });
    }

    pub(super) fn patterns(&mut self, tree: &tree::Rules, format: &Format) -> Option<Vec<Drawing>> {
        let mut drawings = self.each(&tree.patterns.0, |this, (name, rows)| {
            let rows = this.each(rows, |this, &row| this.text(row))?;
            let drawing = format.drawing(&Vec::from_iter(rows.iter().map(|row| &row.value)));
            let refuse = |BadDrawing { message, place }| {
                let token = place.map(|(row, bytes)| rows[row].part(bytes.start, bytes.end));
                this.error(token.unwrap_or(this.span(*name)), message)
            };
            drawing.map_or_else(refuse, Some)
        })?;
        drawings.resize(self.found.patterns.len(), Drawing::new());
        Some(drawings)
    }

    fn words(&mut self, names: Literal) -> Vec<Text> {
        self.text(names).iter().flat_map(Text::words).collect()
    }

    /// The parts of a board's text: its `input`, or else its `header`, if any, and a grid.
    pub(super) fn parts(&mut self, tree: &tree::Board) -> Option<Vec<Part>> {
        let header = self.optional(tree.header, Self::numbers)?;
        let mut parts =
            Vec::from_iter(header.into_iter().chain(tree.input.is_empty().then_some(Part::Grid)));
        parts.extend(self.each(&tree.input, Self::part)?.concat());
        // Each number and size, and `None` for a grid.
        let order = Vec::from_iter(parts.iter().flat_map(|part| match part {
            Part::Numbers(numbers) => numbers.concat().into_iter().map(Some).collect(),
            &Part::Size(size, _) => vec![Some(size)],
            Part::Grid => vec![None],
            _ => Vec::new(),
        }));
        let times = |sets: &[_], wanted| sets.iter().filter(|&&it| it == wanted).count();
        let sizes = |sets| [Sets::Rows, Sets::Cols].map(|size| times(sets, Some(size)));
        let before_grid = order.split(Option::is_none).next().unwrap_or(&[]);
        let is_bare = sizes(&order) == [0; 2] && times(&order, None) == 1 && tree.header.is_none();
        let is_padded =
            [tree.margin, tree.pad.above, tree.pad.below, tree.pad.left, tree.pad.right]
                .iter()
                .any(Option::is_some);
        let first_cells = tree.input.iter().position(|it| matches!(it, tree::Part::Cells(_)));
        let gives_size = |part: &tree::Part| match part {
            tree::Part::Numbers(names) => names.0.contains("rows") || names.0.contains("cols"),
            part => matches!(part, tree::Part::Size { .. }),
        };
        let last_size = tree.input.iter().rposition(gives_size).unwrap_or(0);
        let (message, help) = if tree.header.is_some() && !tree.input.is_empty() {
            (
                "a board has a `header` or an `input`, not both",
                "start the input with `Numbers(...)`",
            )
        } else if !is_bare && sizes(&order) == [0; 2] && tree.header.is_none() {
            (
                "this input gives no size",
                "read it with `Numbers(\"rows cols\")`, or state it: `Size(rows: 4, cols: 4)`",
            )
        } else if !is_bare
            && !tree.input.is_empty()
            && (sizes(&order), sizes(before_grid)) != ([1; 2], [1; 2])
        {
            (
                "an input gives `rows` and `cols` once each, before any `Grid`",
                "write `rows=cols` for a square, and `Size(rows: ...)` for a formula",
            )
        } else if first_cells.is_some_and(|it| is_padded || it < last_size || is_bare) {
            (
                "`Cells` comes after the size, on a board with no `margin` or `pad`",
                "move it, or use `Records`",
            )
        } else if parts.iter().all(|it| matches!(it, Part::Size(..))) {
            ("this input reads nothing", "add `Grid`, `Cells` or `Numbers`")
        } else if !is_bare && (sizes(&order), sizes(before_grid)) != ([1; 2], [1; 2]) {
            ("a header gives `rows` and `cols`, once each", "for a square board, write `rows=cols`")
        } else if times(&order, None) > 1 || times(&order, None) == 0 && tree.fill.is_none() {
            ("an input has one `Grid`, or else a `fill` to make one of", "add `Grid` or `fill`")
        } else if tree.walls && (!is_bare || is_padded || tree.cells == tree::Cells::Words) {
            ("`walls` is for drawings of `Chars`", "leave out any size, `pad` and `margin`")
        } else {
            return Some(parts);
        };
        let first_part = tree.input.iter().find_map(|part| match *part {
            tree::Part::Numbers(it) | tree::Part::Cells(it) | tree::Part::Word(it) => Some(it),
            tree::Part::Records { count: it, .. } | tree::Part::Pattern(it) => Some(it),
            tree::Part::Size { rows, cols } => rows.or(cols),
            tree::Part::Grid => None,
        });
        let place = tree.header.or(first_part).or(tree.legend.0.first().map(|&(token, _)| token));
        let span = place.and_then(|it| self.text(it)).map(|it| it.span).unwrap_or_default();
        self.error_with(span, message, help)
    }

    fn part(&mut self, tree: &tree::Part) -> Option<Vec<Part>> {
        let part = match *tree {
            tree::Part::Numbers(names) => self.numbers(names)?,
            tree::Part::Grid => Part::Grid,
            tree::Part::Size { rows, cols } => {
                let given = [(Sets::Rows, rows), (Sets::Cols, cols)].into_iter();
                let given = given.filter_map(|(sets, size)| Some((sets, size?)));
                return self.each(given, |this, (sets, it)| {
                    Some(Part::Size(sets, this.constant(it, Type::Number)?))
                });
            }
            tree::Part::Records { count, of, names } => {
                let (count, columns) = (self.constant(count, Type::Number), self.tables(of));
                Part::Records { names: self.named_values(names), count: count?, columns: columns? }
            }
            tree::Part::Cells(of) => {
                let [rows, cols] =
                    [Op::Rows, Op::Cols].map(|op| Expr::leaf(op, Type::Number, self.span(of)));
                Part::Records { count: rows * cols, columns: self.tables(of)?, names: Vec::new() }
            }
            tree::Part::Word(names) => {
                return Some(self.tables(names)?.into_iter().map(Part::Word).collect());
            }
            tree::Part::Pattern(name) => {
                match self.text(name).and_then(|it| self.meaning(&it.value))? {
                    Meaning::Pattern(pattern) => Part::Pattern(pattern),
                    _ => return None,
                }
            }
        };
        Some(vec![part])
    }

    /// The table params that a part of the input has declared.
    fn tables(&mut self, names: Literal) -> Option<Vec<usize>> {
        let words = self.words(names);
        if words.is_empty() {
            return self.error(self.span(names), "name each number of a record");
        }
        self.each(words, |this, name| match this.meaning(&name.value)? {
            Meaning::Param(param) | Meaning::Formula(Expr { op: Op::Table(param), .. }) => {
                Some(param)
            }
            _ => None,
        })
    }

    fn numbers(&mut self, names: Literal) -> Option<Part> {
        let words = self.words(names);
        let is_param = |it: &Meaning| matches!(it, Meaning::Param(_));
        let numbers = self.each(words, |this, word| {
            this.each(joined_names(&word), |this, name| {
                match (&*name.value, this.meaning(&name.value)) {
                    ("rows", None) => Some(Sets::Rows),
                    ("cols", None) => Some(Sets::Cols),
                    (_, Some(Meaning::Param(param))) if !this.found.params[param].table => {
                        Some(Sets::Param(param))
                    }
                    _ => this.unknown("param", &name, is_param, &["rows", "cols"]),
                }
            })
        });
        numbers.map(Part::Numbers)
    }
}

/// The names in `rows=cols`.
fn joined_names(word: &Text) -> Vec<Text> {
    word.value.split('=').map(|name| Text { value: name.into(), span: word.span }).collect()
}
