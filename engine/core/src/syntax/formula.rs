//! Parses formulas.

use super::Text;
use crate::error::Diagnostic;
use crate::text::{Source, Span};

const MAX_LENGTH: usize = 10_000;
const MAX_NESTING: usize = 64;
pub const KEYWORDS: [&str; 4] = ["and", "or", "not", "xor"];

#[derive(Clone, Debug)]
pub struct Formula {
    pub form: Form,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Form {
    Number(i64),
    Name(Text),
    /// `owner.field`
    Dotted(Box<Formula>, Text),
    List(Vec<Argument>),
    Index(Text, Box<Formula>),
    Call(Text, Vec<Argument>),
    Unary(&'static str, Box<Formula>),
    Binary(&'static str, Box<[Formula; 2]>),
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub name: Option<Text>,
    pub value: Formula,
}

const NOT: u8 = 3;
const COMPARISON: u8 = 4;
/// Each binary operator with its precedence, longer spellings before their prefixes.
#[rustfmt::skip]
const OPERATORS: [(&str, u8); 15] = [
    ("or", 0), ("xor", 1), ("and", 2),
    ("==", 4), ("!=", 4), ("<=", 4), (">=", 4), ("<", 4), (">", 4), ("in", 4),
    ("+", 5), ("-", 5), ("*", 6), ("/", 6), ("%", 6),
];
/// What other languages write, and what to write here.
#[rustfmt::skip]
const FOREIGN_OPERATORS: [(&str, &str); 12] = [
    ("&&", "and"), ("&", "and"), ("||", "or"), ("|", "or"), ("^", "xor"), ("=>", ">="), ("=<", "<="),
    ("=", "=="), ("!", "not"), ("~", "not"), ("?", "if(condition, a, b)"), ("<>", "!="),
];

type Parsed<T = Formula> = Result<T, Diagnostic>;

/// Parses the whole of `text` as one formula.
pub fn parse(source: &Source, text: &Text) -> Parsed {
    let mut parser = Parser::new(source, text)?;
    let formula = parser.formula(0)?;
    if parser.rest().is_empty() { Ok(formula) } else { Err(parser.unexpected("an operator")) }
}

/// Names and calls side by side, as in `box goal` or `tile(value: it)`.
pub fn parse_list(source: &Source, text: &Text) -> Parsed<Vec<Formula>> {
    let mut parser = Parser::new(source, text)?;
    let mut list = Vec::new();
    while !parser.rest().is_empty() {
        list.push(parser.named()?);
        parser.eat(",");
    }
    Ok(list)
}

/// Formulas side by side, as in `box not goal`, and split at each outer `and`.
pub fn parse_terms(source: &Source, text: &Text) -> Parsed<Vec<Formula>> {
    fn split(formula: Formula, terms: &mut Vec<Formula>) {
        match formula.form {
            Form::Binary("and", sides) => sides.into_iter().for_each(|side| split(side, terms)),
            _ => terms.push(formula),
        }
    }
    let (mut parser, mut terms) = (Parser::new(source, text)?, Vec::new());
    while !parser.rest().is_empty() {
        split(parser.formula(0)?, &mut terms);
        parser.eat(",");
    }
    Ok(terms)
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_numeric())
        && text.chars().all(in_word)
        && !KEYWORDS.contains(&text)
}

fn in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

struct Parser<'a> {
    source: &'a Source,
    text: &'a Text,
    /// The end of the last token.
    at: usize,
    nesting: usize,
}

impl<'a> Parser<'a> {
    fn new(source: &'a Source, text: &'a Text) -> Parsed<Self> {
        if text.value.len() > MAX_LENGTH {
            let message = format!("a formula can have at most {MAX_LENGTH} characters");
            return Err(source.diagnose(text.span, message).help("name its parts in `define`"));
        }
        Ok(Self { source, text, at: 0, nesting: 0 })
    }

    fn rest(&self) -> &'a str {
        self.text.value[self.at..].trim_start()
    }

    fn word(&self) -> &'a str {
        self.rest().split(|c| !in_word(c)).next().unwrap_or("")
    }

    fn next_span(&self, length: usize) -> Span {
        let start = self.text.value.len() - self.rest().len();
        self.text.part(start, start + length)
    }

    fn advance(&mut self, length: usize) -> Span {
        let span = self.next_span(length);
        self.at = self.text.value.len() - self.rest().len() + length;
        span
    }

    fn sees(&self, token: &str) -> bool {
        match token.starts_with(in_word) {
            true => self.word() == token,
            false => self.rest().starts_with(token) && !self.rest().starts_with("<>"),
        }
    }

    fn eat(&mut self, token: &str) -> Option<Span> {
        self.sees(token).then(|| self.advance(token.len()))
    }

    fn close(&mut self, bracket: &str) -> Parsed<Span> {
        self.eat(bracket).ok_or_else(|| self.unexpected(&format!("`{bracket}`")))
    }

    fn unexpected(&self, wanted: &str) -> Diagnostic {
        let rest = self.rest();
        if let Some((foreign, right)) =
            FOREIGN_OPERATORS.iter().find(|(foreign, _)| rest.starts_with(foreign))
        {
            let message = format!("`{foreign}` is not an operator");
            let mistake = self.source.diagnose(self.next_span(foreign.len()), message);
            return mistake.help(format!("write `{right}`"));
        }
        let length = self.word().len().max(rest.chars().next().map_or(0, char::len_utf8));
        let found = match rest {
            "" => "the formula's end".into(),
            _ => format!("`{}`", &rest[..length]),
        };
        self.source.diagnose(self.next_span(length), format!("expected {wanted}, found {found}"))
    }

    /// A formula whose operators have a precedence of at least `least`.
    fn formula(&mut self, least: u8) -> Parsed {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            let message = format!("a formula can be nested at most {MAX_NESTING} deep");
            return Err(self.source.diagnose(self.next_span(0), message));
        }
        let mut left = self.operand()?;
        let mut compared = false;
        while let Some(&(operator, precedence)) = OPERATORS.iter().find(|(it, _)| self.sees(it))
            && precedence >= least
        {
            let span = self.advance(operator.len());
            if std::mem::replace(&mut compared, precedence == COMPARISON) && compared {
                let mistake = self.source.diagnose(span, "comparisons do not chain");
                return Err(mistake.help("write `a < b and b < c`"));
            }
            let right = self.formula(precedence + 1)?;
            let span = left.span.to(right.span);
            left = Formula { form: Form::Binary(operator, Box::new([left, right])), span };
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn operand(&mut self) -> Parsed {
        for (operator, precedence) in [("not", NOT), ("-", u8::MAX)] {
            if let Some(span) = self.eat(operator) {
                let inner = self.formula(precedence)?;
                let span = span.to(inner.span);
                return Ok(Formula { form: Form::Unary(operator, Box::new(inner)), span });
            }
        }
        if let Some(open) = self.eat("(") {
            let form = self.formula(0)?.form;
            let span = open.to(self.close(")")?);
            return self.dotted(Formula { form, span });
        } else if let Some(open) = self.eat("[") {
            let form = Form::List(self.arguments("]")?);
            return Ok(Formula { form, span: open.to(self.close("]")?) });
        }
        let word = self.word();
        if !word.starts_with(|c: char| c.is_ascii_digit()) {
            return self.named();
        }
        let span = self.advance(word.len());
        match word.replace('_', "").parse() {
            Ok(_) if self.sees("..") => Err(self
                .source
                .diagnose(span, "a formula has no ranges")
                .help("a `Place` chooses a field's value with `any`, from its `min` to its `max`")),
            Ok(_) if self.sees(".") => Err(self.source.diagnose(span, "numbers are whole").help(
                "scale them all up: a chance of 0.3 is `chance(3, 10)`, or the weights 3 and 7",
            )),
            Ok(number) => Ok(Formula { form: Form::Number(number), span }),
            Err(_) => Err(self.source.diagnose(span, format!("`{word}` is not a 64-bit number"))),
        }
    }

    fn name(&mut self, wanted: &str) -> Parsed<Text> {
        let word = self.word();
        match is_name(word) {
            true => Ok(Text { value: word.into(), span: self.advance(word.len()) }),
            false => Err(self.unexpected(wanted)),
        }
    }

    fn named(&mut self) -> Parsed {
        let name = self.name("a value")?;
        let first = name.span;
        let (last, form) = if self.eat("[").is_some() {
            let index = self.formula(0)?;
            (self.close("]")?, Form::Index(name, Box::new(index)))
        } else if self.eat("(").is_some() {
            let arguments = self.arguments(")")?;
            (self.close(")")?, Form::Call(name, arguments))
        } else {
            (first, Form::Name(name))
        };
        self.dotted(Formula { form, span: first.to(last) })
    }

    /// Parses up to two dotted names after `owner`: a field, and an axis of that field.
    fn dotted(&mut self, mut owner: Formula) -> Parsed {
        for _ in 0..2 {
            if self.eat(".").is_some() {
                let field = self.name("a field's name")?;
                let span = owner.span.to(field.span);
                owner = Formula { form: Form::Dotted(Box::new(owner), field), span };
            }
        }
        Ok(owner)
    }

    fn arguments(&mut self, close: &str) -> Parsed<Vec<Argument>> {
        let mut arguments = Vec::new();
        while !self.sees(close) {
            let labelled = self.rest()[self.word().len()..].trim_start().starts_with(':');
            let name = labelled.then(|| self.name("an argument's name")).transpose()?;
            self.eat(":");
            arguments.push(Argument { name, value: self.formula(0)? });
            if self.eat(",").is_none() && !self.sees(close) {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
        }
        Ok(arguments)
    }
}
