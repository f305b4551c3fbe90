//! A window onto the lines of a file, so that a reader can look ahead while it streams.

use std::io;

use crate::text::Decoder;

/// The most text that one board may take up.
const MAX_WINDOW: usize = 256 << 20;

pub struct Lines<'a> {
    decoder: Option<Decoder<'a>>,
    failure: Option<io::Error>,
    text: String,
    /// Where each loaded line starts in `text`, and where the next one will.
    starts: Vec<u32>,
    /// The index in the file of the first loaded line.
    first: usize,
    /// Lines before this one are no longer needed.
    needed: usize,
}

impl<'a> Lines<'a> {
    pub fn new(decoder: Decoder<'a>) -> Self {
        let (text, starts) = (String::new(), vec![0]);
        Self { decoder: Some(decoder), failure: None, text, starts, first: 0, needed: 0 }
    }

    /// Loads the line at `index`, if the file has one.
    #[inline]
    pub fn load(&mut self, index: usize) -> bool {
        while index + 1 - self.first >= self.starts.len() {
            if self.decoder.is_none() {
                return false;
            }
            self.refill();
        }
        true
    }

    /// A line, trimmed on the right; empty if it is not loaded.
    #[inline]
    pub fn get(&self, index: usize) -> &str {
        let at = index.wrapping_sub(self.first);
        match self.starts.get(at..at.saturating_add(2)) {
            Some(&[start, end]) => self.text[start as usize..end as usize].trim_ascii_end(),
            _ => "",
        }
    }

    pub fn release_before(&mut self, index: usize) {
        self.needed = index;
    }

    /// Why the file ended early, if it did.
    pub fn take_failure(&mut self) -> Option<io::Error> {
        self.failure.take()
    }

    fn refill(&mut self) {
        let unneeded = self.needed.saturating_sub(self.first).min(self.starts.len() - 1);
        if unneeded > 0 {
            let cut = self.starts[unneeded];
            self.text.drain(..cut as usize);
            self.starts.drain(..unneeded);
            self.starts.iter_mut().for_each(|start| *start -= cut);
            self.first += unneeded;
        }
        let scanned = self.text.len();
        let held = scanned + 4 * self.starts.len();
        let read = match &mut self.decoder {
            Some(decoder) if held < MAX_WINDOW => decoder.read(&mut self.text),
            _ => Err(io::Error::other(format!("a board takes over {} MB", MAX_WINDOW >> 20))),
        };
        match read {
            Ok(true) => {}
            Ok(false) => {
                self.decoder = None;
                self.text.extend((!self.text.ends_with('\n')).then_some('\n'));
            }
            Err(why) => {
                self.decoder = None;
                self.failure = Some(why);
            }
        }
        let ends = memchr::memchr_iter(b'\n', &self.text.as_bytes()[scanned..]);
        self.starts.extend(ends.map(|end| (scanned + end + 1) as u32));
    }
}
