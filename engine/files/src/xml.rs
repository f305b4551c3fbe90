//! Boards in XML, in the elements that the rules name.

use std::io::{self, BufRead, Cursor, Read};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use gridwright_core::game::Xml;
use gridwright_core::reader::{Reader, Reading};
use gridwright_core::wording::printable;
use gridwright_core::{Board, Diagnostic, ErrorKind, Origin, Result, Rules};
use quick_xml::XmlVersion;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

/// An XML file is held whole, so that a message can show its lines.
const MAX_BYTES: usize = 64 << 20;

/// Reads all of a file that starts with `<`, up to the limit, and only the start of any other.
pub(crate) fn read_if_tagged(input: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut input = input.take(MAX_BYTES as u64 + 1);
    for byte in input.by_ref().bytes() {
        let byte = byte?;
        bytes.push(byte);
        if byte == b'<' {
            return input.read_to_end(&mut bytes).map(|_| bytes);
        }
        // Byte order marks, and the zeros of UTF-16, are no text.
        if !byte.is_ascii_whitespace() && !b"\xef\xbb\xbf\xff\xfe\0".contains(&byte) {
            break;
        }
    }
    Ok(bytes)
}

/// The text of `bytes`, if they declare themselves XML or have a row's element.
pub(crate) fn decode(bytes: &[u8], names: &Xml) -> io::Result<Option<String>> {
    let (mut text, _, is_damaged) = UTF_8.decode(bytes);
    let start = text.trim_start();
    if !start.starts_with("<?xml") && !start.contains(&format!("</{}>", names.row)) {
        return Ok(None);
    } else if bytes.len() > MAX_BYTES {
        return Err(io::Error::other(format!(
            "an XML file can have at most {} MB",
            MAX_BYTES >> 20
        )));
    }
    // An editor that saves a file as UTF-8 keeps the old declaration, so UTF-8 is tried first.
    if is_damaged && let Some(encoding) = declared_encoding(start) {
        text = encoding.output_encoding().decode(bytes).0;
    }
    Ok(Some(text.replace("\r\n", "\n").replace('\r', "\n")))
}

fn declared_encoding(text: &str) -> Option<&'static Encoding> {
    let Event::Decl(declaration) = quick_xml::Reader::from_str(text).read_event().ok()? else {
        return None;
    };
    Encoding::for_label(declaration.encoding()?.ok()?.as_bytes())
}

pub(crate) struct XmlBoards {
    names: Xml,
    origin: Origin,
    text: Arc<str>,
    parser: quick_xml::Reader<Cursor<Arc<[u8]>>>,
    /// How many elements are open.
    depth: usize,
    /// Lines are counted up to this offset in `text`, so that no text is counted twice.
    counted_offset: usize,
    counted_lines: usize,
    has_boards: bool,
    has_ended: bool,
}

/// What a board's element holds.
#[derive(Default)]
struct Element {
    /// Where the element starts in the file.
    offset: usize,
    title: Option<String>,
    /// A line for each row.
    rows: String,
    /// Where each row starts in the file.
    row_offsets: Vec<usize>,
}

impl XmlBoards {
    pub fn new(names: Xml, origin: Origin, text: String) -> Self {
        let text = Arc::<str>::from(text);
        let mut parser = quick_xml::Reader::from_reader(Cursor::new(text.clone().into()));
        parser.config_mut().expand_empty_elements = true;
        // A bare `&` in a description harms no board.
        parser.config_mut().allow_dangling_amp = true;
        Self {
            counted_offset: 0,
            counted_lines: origin.lines_before,
            names,
            origin,
            text,
            parser,
            depth: 0,
            has_boards: false,
            has_ended: false,
        }
    }

    /// A mistake in the XML itself ends the file, but a mistake in a board does not.
    pub fn next(&mut self, rules: &Rules) -> Option<Result<Box<Board>>> {
        if self.has_ended {
            return None;
        }
        let element = self.next_element();
        self.has_ended = !matches!(element, Ok(Some(_)));
        let element = element.map_err(|why| why.fail(ErrorKind::Board)).transpose()?;
        self.has_boards = true;
        Some(element.and_then(|element| self.read_board(element, rules)))
    }

    /// The next event, and where it starts. An end of file inside an element is an error.
    fn event<'b>(&mut self, buffer: &'b mut Vec<u8>) -> Reading<(Event<'b>, usize)> {
        buffer.clear();
        let offset = self.parser.buffer_position() as usize;
        let event = self.parser.read_event_into(buffer).map_err(|why| {
            self.mistake(
                self.parser.error_position() as usize,
                format!("this XML is broken: {why}"),
            )
        })?;
        match event {
            Event::Start(_) => self.depth += 1,
            Event::End(_) => self.depth -= 1,
            Event::Eof if self.depth > 0 => {
                let end = self.text.trim_end().len();
                return Err(self.mistake(end, "the file ends before its elements are closed"));
            }
            _ => {}
        }
        Ok((event, offset))
    }

    fn next_element(&mut self) -> Reading<Option<Element>> {
        let mut buffer = Vec::new();
        loop {
            let (event, offset) = self.event(&mut buffer)?;
            let Xml { board, row, .. } = &self.names;
            match event {
                Event::Start(tag) if is_named(&tag, board) => {
                    let title = self.title(&tag, offset)?;
                    return self
                        .read_rows(Element { offset, title, ..Element::default() })
                        .map(Some);
                }
                Event::Start(tag) if is_named(&tag, row) => {
                    return Err(self.mistake(offset, format!("this `{row}` is in no `{board}`")));
                }
                Event::Eof if self.has_boards => return Ok(None),
                Event::Eof => {
                    return Err(self.mistake(0, format!("this XML has no `{board}` element")));
                }
                _ => {}
            }
        }
    }

    fn title(&self, tag: &BytesStart, offset: usize) -> Reading<Option<String>> {
        let Some(name) = &self.names.title else { return Ok(None) };
        let attribute = tag.try_get_attribute(name);
        let attribute =
            attribute.map_err(|why| self.mistake(offset, format!("this XML is broken: {why}")))?;
        let title =
            attribute.map(|it| it.normalized_value(XmlVersion::Explicit1_0).unwrap_or(it.value));
        Ok(title.map(|it| it.trim().to_string()).filter(|it| !it.is_empty()))
    }

    /// Reads to the end of the board's element that has just started.
    fn read_rows(&mut self, mut element: Element) -> Reading<Element> {
        let (mut buffer, depth) = (Vec::new(), self.depth);
        while self.depth >= depth {
            let (Event::Start(tag), offset) = self.event(&mut buffer)? else { continue };
            let Xml { board, row, .. } = &self.names;
            if is_named(&tag, board) {
                return Err(self.mistake(offset, format!("this `{board}` is inside another")));
            } else if is_named(&tag, row) {
                element.row_offsets.push(self.parser.buffer_position() as usize);
                self.read_row(&mut element.rows)?;
            }
        }
        Ok(element)
    }

    fn read_row(&mut self, rows: &mut String) -> Reading<()> {
        let mut buffer = Vec::new();
        loop {
            let (event, offset) = self.event(&mut buffer)?;
            let before = rows.len();
            match event {
                Event::Text(text) => rows.push_str(&text),
                Event::CData(text) => rows.push_str(&text),
                Event::GeneralRef(name) => {
                    let reference = format!("&{};", &*name);
                    let unknown = |_| self.mistake(offset, format!("`{reference}` is unknown"));
                    rows.push_str(&unescape(&reference).map_err(unknown)?);
                }
                Event::Start(_) => return Err(self.mistake(offset, "a row cannot hold an element")),
                Event::End(_) => {
                    rows.push('\n');
                    return Ok(());
                }
                _ => {}
            }
            let breaks_line =
                |c: char| c.is_control() && c != '\t' || "\u{2028}\u{2029}".contains(c);
            if rows[before..].contains(breaks_line) {
                return Err(self.mistake(offset, "a row is one line of text"));
            }
        }
    }

    fn read_board(&mut self, element: Element, rules: &Rules) -> Result<Box<Board>> {
        let lines_before = self.lines_before(element.offset);
        self.counted_offset = element.offset;
        self.counted_lines = lines_before;
        let origin = Origin { file: self.origin.file.clone(), lines_before, indent: 0 };
        let mut reader = Reader::new(rules.game.clone(), origin, element.rows.as_bytes());
        // Empty rows count only between others.
        let mut rows = 0..element.row_offsets.len();
        let mut is_filled = |&row: &usize| reader.lines.load(row) && !reader.is_blank(row);
        let Some(first) = rows.find(&mut is_filled) else {
            let message = format!("this `{}` has no rows", self.names.board);
            let help = format!("each row is the text of an element `{}`", self.names.row);
            return Err(self.mistake(element.offset, message).help(help).fail(ErrorKind::Board));
        };
        let last = rows.rfind(is_filled).unwrap_or(first);
        reader.row_lines.extend(first..=last);
        (reader.start, reader.next) = (first, last + 1);
        let sheet = reader.read_lines().map_err(|why| why.fail(ErrorKind::Board));
        let relocate = |message| self.relocate(message, &element);
        let mut board =
            sheet.and_then(|it| Board::admit(rules, &reader, it)).map_err(|mut why| {
                why.diagnostics = why.diagnostics.drain(..).map(relocate).collect();
                why
            })?;
        let warnings = reader.take_warnings().into_iter().chain(board.warnings.drain(..));
        board.warnings = warnings.map(relocate).collect();
        board.title.clone_from(&element.title);
        Ok(board)
    }

    /// Moves a message from its place among the rows of `element` to that place in the file.
    fn relocate(&self, message: Diagnostic, element: &Element) -> Diagnostic {
        let own = message.location().filter(|(file, ..)| *file == printable(&self.origin.file));
        let offset = own.and_then(|(_, line, column)| {
            let row = *element.row_offsets.get(line.checked_sub(self.counted_lines + 1)?)?;
            Some(row + self.text[row..].char_indices().nth(column.saturating_sub(1))?.0)
        });
        match offset {
            Some(offset) => self.at(message, offset),
            None => message,
        }
    }

    fn mistake(&self, offset: usize, message: impl Into<String>) -> Diagnostic {
        self.at(Diagnostic::new(message), offset)
    }

    fn at(&self, message: Diagnostic, offset: usize) -> Diagnostic {
        let offset = self.text.floor_char_boundary(offset);
        let number = self.lines_before(offset) + 1;
        let start = self.text[..offset].rfind('\n').map_or(0, |end| end + 1);
        let line = " ".repeat(self.origin.indent) + self.text[start..].lines().next().unwrap_or("");
        let marked = self.origin.indent + offset - start;
        message.at(&self.origin.file, number, &line, marked..marked + 1)
    }

    /// How many lines of the file end before `offset`.
    fn lines_before(&self, offset: usize) -> usize {
        match self.text.get(self.counted_offset..offset) {
            Some(uncounted) => self.counted_lines + uncounted.matches('\n').count(),
            None => self.origin.lines_before + self.text[..offset].matches('\n').count(),
        }
    }
}

fn is_named(tag: &BytesStart, name: &str) -> bool {
    tag.local_name().into_inner() == name
}
