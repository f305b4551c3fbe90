//! Bytes to text, a chunk at a time, with one kind of line end and one kind of space.

use std::io::{self, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

const CHUNK: usize = 1 << 13;

/// Reads UTF-8, or UTF-16 after a byte order mark. Bytes that mean nothing become U+FFFD.
pub struct Decoder<'a> {
    input: DecodeReaderBytes<Box<dyn Read + Send + 'a>, Vec<u8>>,
    /// Carriage returns that may yet turn out to belong to a `\n`.
    returns: usize,
}

impl<'a> Decoder<'a> {
    pub fn new(input: impl Read + Send + 'a) -> Self {
        let mut builder = DecodeReaderBytesBuilder::new();
        builder.encoding(Some(encoding_rs::UTF_8)).bom_override(true);
        Self { input: builder.build(Box::new(input)), returns: 0 }
    }

    /// Appends some more of the file to `text`. False at the end.
    pub fn read(&mut self, text: &mut String) -> io::Result<bool> {
        let mut bytes = [0; CHUNK];
        let length = match self.input.read(&mut bytes) {
            Err(why) if why.kind() == io::ErrorKind::Interrupted => return Ok(true),
            length => length?,
        };
        // The decoder yields whole characters.
        let chunk = str::from_utf8(&bytes[..length]).map_err(io::Error::other)?;
        let is_odd = |byte: u8| byte >= 0x7f || (byte < b' ' && byte != b'\n' && byte != b'\t');
        // A fold vectorises, where `any` would not.
        if chunk.bytes().fold(self.returns > 0, |found, byte| found | is_odd(byte)) {
            chunk.chars().try_for_each(|c| self.push(c, text))?;
        } else {
            text.push_str(chunk);
        }
        Ok(length > 0)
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
