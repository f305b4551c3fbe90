//! Ways to damage a text. A list of parts has `~` between them.

use fastrand::Rng;

pub const FORMULA_PARTS: &str = "(~)~,~-~ + ~ * ~ / ~ % ~ == ~ < ~ and ~ or ~ xor ~not ~.~:~[~]~\
    where: ~through: ~me~it~far~rows~col~up~look(~count(~max(~distance(~é~\\n~\\u{1f600}~\\\\";
pub const RULE_PARTS: &str = "(~)~[~]~{~}~,~:~\"~r#\"~//~/*~\\~'~é~\r~\u{feff}~Some(~None~true~-~\
    edge: Wrap,~rigid: true,~count: 2,~must: true,~layer: \"ground\",~cells: Words,~whole_file: true,";
pub const BOARD_PARTS: &str = "\n~\n\n~\r~\r\n~ ~\t~,~;~\"~\"\"~|~-~#~!~```~é~İ~\u{a0}~\u{feff}~\
    \u{1a}~\u{1b}~\u{301}~\u{1f600}~Level 2\n~2 2\n~1 1 1\n~0~1~A~a~o~.~@~(~)";
pub const RUN_PARTS: &str = "(~)~()~2(~0(~|~$~!~\n~ ~\t~,~=~x = ~y = ~#~;~o~b~@~-~0~7~40~é";
pub const MOVE_PARTS: &str = " ~,~;~-~+~0,0~1,1~ up~ left~ right~ down~A~a~é~\t~ archer~\u{1b}";

const NUMBERS: &str = "0~1~2~3~7~-1~31~64~65~255~256~65536~2147483648~4294967295~4294967296~\
    9223372036854775807~-9223372036854775808~18446744073709551615~99999999999999999999";

/// Formulas to put round a part of another, which `@` stands for. `N` is a number.
const GRAFTS: &str = "N~(@ + N)~(@ * N)~(@ / N)~(@ % N)~(N - @)~(N / @)~(-@)~(not @)~(@ > N)~\
    (@ and row < N)~(@ or col * N == N)~look(@, N * up)~look(@, N * left + N * down)~count(@)~any(@)~\
    sum(@)~max(@)~min(@, N)~abs(@)~around(@)~adjacent(@)~manhattan(@)~distance(@)~flood(@)~toward(@)";

pub fn pick<'a, T>(rng: &mut Rng, items: &'a [T]) -> &'a T {
    &items[rng.usize(..items.len())]
}

fn part<'a>(rng: &mut Rng, parts: &'a str) -> &'a str {
    pick::<&str>(rng, &parts.split('~').collect::<Vec<_>>())
}

/// The words and numbers of `text`, and each character between them.
fn tokens(text: &str) -> Vec<String> {
    let class = |c: &char| (c.is_ascii_digit(), c.is_alphabetic() || *c == '_');
    let characters: Vec<_> = text.chars().collect();
    let runs = characters.chunk_by(|a, b| class(a) == class(b) && class(a) != (false, false));
    runs.map(String::from_iter).collect()
}

/// Makes a few edits of any kind.
pub fn mutate(rng: &mut Rng, text: &str, parts: &str) -> String {
    let mut text = text.to_string();
    for _ in 0..*pick(rng, &[1, 1, 1, 2, 3, 6]) {
        let mut units = match rng.u8(..5) {
            0 => text.split_inclusive('\n').map(String::from).collect(),
            1 | 2 => text.chars().map(String::from).collect(),
            _ => tokens(&text),
        };
        units.push(String::new());
        let [at, other] = [(); 2].map(|()| rng.usize(..units.len()));
        match rng.u8(..16) {
            0 | 1 => units[at].clear(),
            2 => units.swap(at, other),
            3 | 4 => units[at] = units[other].clone(),
            5 | 6 => units[at] = part(rng, NUMBERS).into(),
            7 | 8 => units[at] = part(rng, parts).into(),
            9 => units.truncate(at),
            10 if text.len() < 2000 => units[at] = units[at].repeat(*pick(rng, &[2, 3, 70, 300])),
            11 if !units[at].is_empty() => {
                units = vec![text.replace(&units[at], part(rng, parts))];
            }
            _ => units.insert(at, part(rng, parts).into()),
        }
        text = units.concat();
    }
    text
}

/// Wraps a formula, or words of it, in more formula.
pub fn graft(rng: &mut Rng, formula: &str) -> String {
    let mut text = formula.to_string();
    for _ in 0..rng.u8(1..4) {
        let mut units = tokens(&text);
        let is_operand = |at: usize| {
            units[at].starts_with(char::is_alphanumeric)
                && !["and", "or", "not", "xor"].contains(&&*units[at])
                && units.get(at + 1).is_none_or(|next| !"(:.".contains(next))
        };
        let operands: Vec<_> = (0..units.len()).filter(|&at| is_operand(at)).collect();
        let at = rng.choice(operands).filter(|_| rng.u8(..4) > 0).unwrap_or_else(|| {
            units = vec![format!("({text})")];
            0
        });
        let form = part(rng, GRAFTS).replacen('N', part(rng, NUMBERS), 1);
        units[at] = form.replace('N', part(rng, NUMBERS)).replace('@', &units[at]);
        text = units.concat();
    }
    text
}

/// Replaces a number with a number, or a word in a string with another, which often stays legal.
pub fn substitute(rng: &mut Rng, text: &str) -> String {
    let (mut units, mut quoted) = (tokens(text), false);
    let (mut numbers, mut words) = (Vec::new(), Vec::new());
    for (at, unit) in units.iter().enumerate().skip_while(|(_, unit)| *unit != "about") {
        quoted ^= unit == "\"";
        numbers.extend(unit.starts_with(|c: char| c.is_ascii_digit()).then_some(at));
        words.extend((quoted && unit.starts_with(char::is_alphabetic)).then_some(at));
    }
    // The first words are the description.
    let words = &words[words.len() / 3..];
    match rng.choice(numbers).filter(|_| rng.bool()) {
        Some(at) => units[at] = part(rng, NUMBERS).into(),
        None if words.is_empty() => {}
        None => units[*pick(rng, words)] = units[*pick(rng, words)].clone(),
    }
    units.concat()
}

/// Drops, moves or doubles a line, or takes one from another text.
pub fn cross(rng: &mut Rng, text: &str, other: &str) -> String {
    let (mut lines, others): (Vec<_>, Vec<_>) = (text.lines().collect(), other.lines().collect());
    let [at, to] = [(); 2].map(|()| rng.usize(..lines.len()));
    match rng.u8(..4) {
        0 => lines[at] = "",
        1 => lines.swap(at, to),
        2 => lines.insert(to, lines[at]),
        _ => lines.insert(to, *pick(rng, &others)),
    }
    lines.join("\n")
}

/// The bytes of a file, now and then in UTF-16 or damaged.
pub fn encode(rng: &mut Rng, text: &str) -> Vec<u8> {
    let units = [0xfeff].into_iter().chain(text.encode_utf16());
    let mut bytes: Vec<_> = match rng.u8(..10) {
        0 => units.flat_map(u16::to_le_bytes).collect(),
        1 => units.flat_map(u16::to_be_bytes).collect(),
        _ => text.into(),
    };
    if rng.u8(..10) == 0 {
        bytes.insert(rng.usize(..=bytes.len()), rng.u8(..));
    }
    bytes
}
