//! A board as bytes, for another process that has the same rules.

use gridwright_core::Sheet;
use gridwright_core::game::{Dir, Game, MAX_CELLS, Token};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::loading::board::{Board, build, written};
use crate::loading::rules::Rules;

/// The offset and the token of each cell of a pattern.
type Drawing = Vec<(i32, i32, Token)>;

/// A board's text cannot serve, as not every board can be written so that it reads back.
#[derive(Serialize, Deserialize)]
struct Packed {
    rules: u64,
    params: Vec<Vec<i64>>,
    cols: usize,
    tokens: Vec<Token>,
    walls: Vec<u8>,
    wraps: Option<bool>,
    patterns: Vec<(usize, Drawing)>,
    title: Option<String>,
    file: String,
    line: usize,
}

/// FNV-1a, which is the same on every machine, going on from `hash`.
pub(crate) fn checksum(hash: u64, bytes: &[u8]) -> u64 {
    bytes.iter().fold(hash, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

pub(crate) fn fingerprint(game: &Game) -> u64 {
    checksum(0xcbf2_9ce4_8422_2325, game.source.text.as_bytes())
}

impl Board {
    /// The board with its params, its title and its place, as bytes for [`Rules::unpack`]. They are for
    /// passing on, and not for keeping: another release may refuse them.
    ///
    /// ```
    /// let rules = gridwright::Rules::shipped("sokoban")?;
    /// let bytes = rules.board("@$.")?.pack()?;
    /// let (file, text) = rules.source();
    /// assert_eq!(gridwright::Rules::parse(file, text)?.unpack(&bytes)?.text()?, "@$.\n");
    /// # Ok::<(), gridwright::Error>(())
    /// ```
    pub fn pack(&self) -> Result<Vec<u8>> {
        let (inner, stage, place) = (&self.inner, self.stage(), self.inner.diagnose(""));
        if inner.resumed.is_some() {
            return Err(Error::request("a game in progress cannot be packed"));
        }
        let sheet = written(inner);
        let drawn = |&(at, token): &(Dir, Token)| (at.rows, at.cols, token);
        let patterns = sheet.patterns.iter();
        let (file, line, _) = place.location().unwrap_or_default();
        let packed = Packed {
            rules: fingerprint(&stage.game),
            params: stage.params.iter().map(|it| it.to_vec()).collect(),
            cols: sheet.cols,
            tokens: (0..sheet.entries.len()).map(|cell| sheet.cell(cell)).collect(),
            walls: sheet.walls,
            wraps: sheet.wraps,
            patterns: patterns
                .map(|(it, cells)| (*it, cells.iter().map(drawn).collect()))
                .collect(),
            title: inner.title.clone(),
            file: file.into(),
            line,
        };
        postcard::to_allocvec(&(env!("CARGO_PKG_VERSION"), packed))
            .map_err(|why| Error::request(format!("cannot pack the board: {why}")))
    }
}

impl Rules {
    /// The board that was [packed](Board::pack) under a rule file with the same text.
    pub fn unpack(&self, bytes: &[u8]) -> Result<Board> {
        let Packed { params, cols, tokens, walls, wraps, patterns, title, file, line, .. } =
            match postcard::from_bytes::<(&str, Packed)>(bytes) {
                Ok((env!("CARGO_PKG_VERSION"), packed)) if packed.fits(self.game()) => packed,
                _ => {
                    return Err(Error::request(
                        "these bytes are no board of these rules and this release",
                    ));
                }
            };
        let mut sheet = Sheet::new(tokens.len() / cols, cols, tokens);
        let drawn = |(rows, cols, token)| (Dir::new(rows, cols), token);
        let patterns = patterns.into_iter();
        sheet.patterns =
            patterns.map(|(it, cells)| (it, cells.into_iter().map(drawn).collect())).collect();
        sheet.walls = walls;
        sheet.wraps = wraps;
        let params = params.into_iter().map(Into::into).collect();
        let rules = gridwright_core::Rules { params, ..self.inner.clone() };
        let mut inner = build(&rules, sheet, (&file, line))
            .map_err(|flaw| Error::new(crate::ErrorKind::Board, flaw.why))?;
        inner.title = title;
        Ok(Board { inner, cache: self.cache.clone() })
    }
}

impl Packed {
    fn fits(&self, game: &Game) -> bool {
        let is_token = |&(entry, it): &Token| {
            let entry = game.format.legend.get(usize::from(entry));
            entry.is_some_and(|entry| it == 0 || entry.pattern.values().contains(&it))
        };
        let is_drawing = |(pattern, cells): &(usize, Drawing)| {
            *pattern < game.patterns.len() && cells.iter().all(|(.., token)| is_token(token))
        };
        let cells = self.tokens.len();
        self.rules == fingerprint(game)
            && self.params.len() == game.params.len()
            && game.params.iter().zip(&self.params).all(|(param, it)| param.table || it.len() == 1)
            && (1..=MAX_CELLS).contains(&cells)
            && cells.is_multiple_of(self.cols)
            && [0, cells].contains(&self.walls.len())
            && self.tokens.iter().all(is_token)
            && self.patterns.iter().all(is_drawing)
    }
}
