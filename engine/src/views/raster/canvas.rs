//! Smooth shapes, sprites and text. A shape is a function: how far a point lies outside it.

use font8x8::legacy::{BASIC_LEGACY, LATIN_LEGACY};

pub(crate) type Rgb = [u8; 3];
pub(crate) type Point = [f32; 2];

pub(crate) struct Canvas {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<Rgb>,
}

/// The strokes of the digits and the minus sign: points `xy` on a grid 4 wide and 8 high.
const GLYPHS: [&str; 11] = [
    "10 30 41 47 38 18 07 01 10",
    "11 20 28 18 38",
    "01 10 30 41 43 07 08 48",
    "01 10 30 41 43 34 24 34 45 47 38 18 07",
    "38 30 05 06 46",
    "40 00 04 13 33 44 47 38 18 07",
    "30 20 02 07 18 38 47 44 33 13 04",
    "00 40 41 18",
    "14 03 01 10 30 41 43 34 14 05 07 18 38 47 45 34",
    "18 28 46 41 30 10 01 04 15 35 44",
    "04 44",
];
/// From one glyph to the next, in the units of their grid.
const ADVANCE: f32 = 6.4;

pub(crate) fn mix(from: Rgb, to: Rgb, share: f32) -> Rgb {
    let blend = |from: f32, to: f32| (from + (to - from) * share).round() as u8;
    std::array::from_fn(|it| blend(from[it].into(), to[it].into()))
}

pub(crate) fn length([x, y]: Point) -> f32 {
    (x * x + y * y).sqrt()
}

/// A box about the origin, with round corners.
pub(crate) fn slab([x, y]: Point, half: Point, radius: f32) -> f32 {
    let x = x.abs() - half[0] + radius;
    let y = y.abs() - half[1] + radius;
    length([x.max(0.0), y.max(0.0)]) + x.max(y).min(0.0) - radius
}

/// The line through `points`.
pub(crate) fn path([x, y]: Point, points: &[Point]) -> f32 {
    let segment = |ends: &[Point]| {
        let [x, y] = [x - ends[0][0], y - ends[0][1]];
        let way = [ends[1][0] - ends[0][0], ends[1][1] - ends[0][1]];
        let along = ((x * way[0] + y * way[1]) / length(way).powi(2)).clamp(0.0, 1.0);
        length([x - along * way[0], y - along * way[1]])
    };
    points.windows(2).map(segment).fold(f32::MAX, f32::min)
}

/// The width of `text`, as a share of its height.
pub(crate) fn text_width(text: &str) -> f32 {
    let is_number = text.parse::<i64>().is_ok();
    let length = text.chars().count().max(1) as f32;
    if is_number { (length * ADVANCE - (ADVANCE - 4.0)) / 8.0 } else { length }
}

impl Canvas {
    pub fn new([width, height]: [usize; 2], color: Rgb) -> Self {
        Self { width, height, pixels: vec![color; width * height] }
    }

    /// Fills a shape that lies within `reach` pixels of `centre`, and is measured from there.
    pub fn fill(&mut self, centre: Point, reach: Point, color: Rgb, shape: impl Fn(Point) -> f32) {
        // A few shades smooth an edge well, and leave room in the palette.
        const SHADES: f32 = 6.0;
        let range = |axis: usize, size: usize| {
            (centre[axis] - reach[axis]) as usize
                ..((centre[axis] + reach[axis]).ceil() as usize).min(size)
        };
        for y in range(1, self.height) {
            for x in range(0, self.width) {
                let inside = 0.5 - shape([x as f32 + 0.5 - centre[0], y as f32 + 0.5 - centre[1]]);
                let pixel = &mut self.pixels[y * self.width + x];
                if inside >= 1.0 {
                    *pixel = color;
                } else if inside > 0.0 {
                    *pixel = mix(*pixel, color, (inside * SHADES).round() / SHADES);
                }
            }
        }
    }

    /// Sets each pixel within `reach` of `centre` to which `color`, measuring from there, gives one.
    pub fn stamp(&mut self, centre: Point, reach: Point, color: impl Fn(Point) -> Option<Rgb>) {
        let range = |axis: usize, size: usize| {
            (centre[axis] - reach[axis]).round() as usize
                ..((centre[axis] + reach[axis]).round() as usize).min(size)
        };
        for y in range(1, self.height) {
            for x in range(0, self.width) {
                let pixel = &mut self.pixels[y * self.width + x];
                *pixel = color([x as f32 + 0.5 - centre[0], y as f32 + 0.5 - centre[1]])
                    .unwrap_or(*pixel);
            }
        }
    }

    /// Writes about `centre`. Only a whole number is smooth, and the font has only Latin letters.
    pub fn write(&mut self, centre: Point, height: f32, color: Rgb, text: &str) {
        if text.parse::<i64>().is_ok() {
            return self.write_number(centre, height, color, text);
        }
        let letter = |c: char| {
            let latin = (c as usize).checked_sub(0xa0).and_then(|at| LATIN_LEGACY.get(at));
            *BASIC_LEGACY.get(c as usize).or(latin).unwrap_or(&BASIC_LEGACY[usize::from(b'?')])
        };
        let letters: Vec<_> = text.chars().map(letter).collect();
        let unit = (height / 8.0).round().max(1.0);
        let reach = [4.0 * unit * letters.len() as f32, 4.0 * unit];
        self.stamp(centre, reach, |at| {
            let [x, y] = [0, 1].map(|axis| ((at[axis] + reach[axis]) / unit) as usize);
            (letters.get(x / 8)?.get(y)? >> (x % 8) & 1 == 1).then_some(color)
        });
    }

    fn write_number(&mut self, centre: Point, height: f32, color: Rgb, number: &str) {
        let unit = height / 8.0;
        let first = centre[0] - text_width(number) * height / 2.0 + 2.0 * unit;
        for (index, sign) in number.chars().enumerate() {
            let glyph = GLYPHS[sign.to_digit(10).unwrap_or(10) as usize].as_bytes();
            let point = |xy: &[u8]| {
                [(f32::from(xy[0] - b'0') - 2.0) * unit, (f32::from(xy[1] - b'0') - 4.0) * unit]
            };
            let points: Vec<_> = glyph.chunks(3).map(point).collect();
            let centre = [first + index as f32 * ADVANCE * unit, centre[1]];
            let reach = [3.0 * unit + 1.0, 5.0 * unit + 1.0];
            self.fill(centre, reach, color, |at| path(at, &points) - (0.68 * unit).max(0.55));
        }
    }
}
