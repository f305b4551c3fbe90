//! Ranges, as users write them.

use std::ops::RangeInclusive;

/// Reads `3`, `2..4`, `2..` or `..4`. An end that is left out is that of `whole`.
pub fn read_range<T: std::str::FromStr + PartialOrd>(
    text: &str,
    whole: RangeInclusive<T>,
) -> Result<RangeInclusive<T>, &'static str> {
    let (low, high) = text.split_once("..").unwrap_or((text, text));
    let end = |part: &str, default| match part.trim() {
        "" if text.contains("..") => Ok(default),
        part => {
            part.parse().map_err(|_| "expected a number, or a range such as `2..4`, `2..` or `..4`")
        }
    };
    let (least, most) = whole.into_inner();
    let range = end(low, least)?..=end(high.strip_prefix('=').unwrap_or(high), most)?;
    if range.is_empty() { Err("the range ends before it starts") } else { Ok(range) }
}
