//! Bytes to text, a chunk at a time, from whatever encoding and line ends a file was saved with.

use std::io::{self, Read};

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Utf8,
    Utf16 { big_endian: bool },
}

/// Yields UTF-8 with `\n` for every line end and a plain space for every space but the tab.
/// Bytes that mean nothing in the encoding become U+FFFD.
pub(crate) struct Decoder<'a> {
    input: Box<dyn Read + Send + 'a>,
    encoding: Option<Encoding>,
    bytes: Vec<u8>,
    /// Carriage returns that may yet turn out to belong to a `\n`.
    returns: usize,
}

impl<'a> Decoder<'a> {
    pub fn new(input: impl Read + Send + 'a) -> Self {
        Self { input: Box::new(input), encoding: None, bytes: Vec::new(), returns: 0 }
    }

    /// Appends some more of the file to `text`. False at the end.
    pub fn read(&mut self, text: &mut String) -> io::Result<bool> {
        const CHUNK: u64 = 1 << 16;
        self.bytes.reserve(CHUNK as usize);
        let more = (&mut self.input).take(CHUNK).read_to_end(&mut self.bytes)? as u64 == CHUNK;
        let encoding = *self.encoding.get_or_insert(match self.bytes[..] {
            [0xff, 0xfe, ..] => Encoding::Utf16 { big_endian: false },
            [0xfe, 0xff, ..] => Encoding::Utf16 { big_endian: true },
            _ => Encoding::Utf8,
        });
        let mut bytes = std::mem::take(&mut self.bytes);
        let used = match encoding {
            Encoding::Utf8 => self.utf8(&bytes, more, text)?,
            Encoding::Utf16 { big_endian } => self.utf16(&bytes, big_endian, more, text)?,
        };
        bytes.drain(..used);
        self.bytes = bytes;
        Ok(more)
    }

    fn utf8(&mut self, bytes: &[u8], more: bool, text: &mut String) -> io::Result<usize> {
        let odd = |byte: u8| byte >= 0x7f || (byte < b' ' && byte != b'\n' && byte != b'\t');
        // A fold, as it vectorises where `any` would not.
        if self.returns == 0 && !bytes.iter().fold(false, |found, &byte| found | odd(byte)) {
            text.push_str(str::from_utf8(bytes).unwrap_or_default());
            return Ok(bytes.len());
        }
        // The chunk's last character may be incomplete, so it waits for the next chunk.
        let last = bytes.iter().rev().take(4).position(|byte| byte & 0xc0 != 0x80);
        let used = bytes.len() - last.filter(|_| more).map_or(0, |back| back + 1);
        String::from_utf8_lossy(&bytes[..used]).chars().try_for_each(|c| self.push(c, text))?;
        Ok(used)
    }

    fn utf16(
        &mut self,
        bytes: &[u8],
        big: bool,
        more: bool,
        text: &mut String,
    ) -> io::Result<usize> {
        let unit = if big { u16::from_be_bytes } else { u16::from_le_bytes };
        let mut units: Vec<_> = bytes.chunks_exact(2).map(|it| unit([it[0], it[1]])).collect();
        units.pop_if(|last| more && (0xd800..0xdc00).contains(last));
        for decoded in char::decode_utf16(units.iter().copied()) {
            self.push(decoded.unwrap_or('\u{fffd}'), text)?;
        }
        Ok(units.len() * 2)
    }

    fn push(&mut self, c: char, text: &mut String) -> io::Result<()> {
        if c == '\r' {
            self.returns += 1;
            return Ok(());
        }
        let returns = std::mem::take(&mut self.returns);
        text.extend(std::iter::repeat_n('\n', if c == '\n' { 0 } else { returns }));
        match c {
            '\0' => {
                let why = "it is not text (save it as UTF-8, or as UTF-16 with a byte order mark)";
                return Err(io::Error::new(io::ErrorKind::InvalidData, why));
            }
            '\n' | '\x0b' | '\x0c' | '\u{85}' | '\u{2028}' | '\u{2029}' => text.push('\n'),
            // Byte order marks, marks of no width, and the end-of-file mark of DOS.
            '\u{feff}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\x1a' => {}
            c if c.is_whitespace() && c != '\t' => text.push(' '),
            c => text.push(c),
        }
        Ok(())
    }
}
