//! Counts a list's items, and writes their labels.

pub(crate) const BULLET: &str = "•";
pub(crate) const MAX_LIST_DEPTH: usize = 10;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Numeral {
    #[default]
    Decimal,
    /// 01, 02
    Padded,
    /// 1st, 2nd
    Ordinal,
    /// One letter of this alphabet, and past its end the same letter twice.
    Letters(&'static str),
    LowerRoman,
    UpperRoman,
    Han,
    Bullet,
    None,
}

impl Numeral {
    pub const LOWER: Self = Self::Letters("abcdefghijklmnopqrstuvwxyz");
    pub const UPPER: Self = Self::Letters("ABCDEFGHIJKLMNOPQRSTUVWXYZ");

    pub fn write(self, number: usize) -> String {
        match (self, number) {
            (Self::None | Self::Bullet, _) => String::new(),
            (Self::Padded, _) => format!("{number:02}"),
            (Self::Ordinal, _) => match (number % 100, number % 10) {
                (11..=13, _) | (_, 0 | 4..) => format!("{number}th"),
                (_, last) => format!("{number}{}", ["st", "nd", "rd"][last - 1]),
            },
            (Self::Letters(alphabet), 1..1000) => {
                let letters: Vec<_> = alphabet.chars().collect();
                letters[(number - 1) % letters.len()]
                    .to_string()
                    .repeat(number.div_ceil(letters.len()))
            }
            (Self::LowerRoman, 1..4000) => roman(number).to_lowercase(),
            (Self::UpperRoman, 1..4000) => roman(number),
            (Self::Han, 1..100) => {
                let digits = ["", "一", "二", "三", "四", "五", "六", "七", "八", "九"];
                let tens = if number < 20 { "" } else { digits[number / 10] };
                [tens, if number < 10 { "" } else { "十" }, digits[number % 10]].concat()
            }
            _ => number.to_string(),
        }
    }
}

/// How a list labels the items at one depth.
#[derive(Debug, Clone, Default)]
pub(crate) struct Level {
    pub numeral: Numeral,
    pub start: usize,
    /// `%1.%2)` stands for the numbers at the first and the second depth.
    pub pattern: String,
    /// Every number in the label is decimal, as in 1.1 under Article I.
    pub is_legal: bool,
    /// Only an item at one of so many outer depths makes this one start again. By default, any.
    pub restart_depths: Option<usize>,
}

/// The number of the last item at each depth.
#[derive(Debug, Clone, Default)]
pub(crate) struct Counter([Option<usize>; MAX_LIST_DEPTH]);

impl Counter {
    /// Counts an item, whose number is `restart` if that is given, and returns its label.
    pub fn next(&mut self, levels: &[Level], depth: usize, restart: Option<usize>) -> String {
        let Some(level) = levels.get(depth).filter(|_| depth < MAX_LIST_DEPTH) else {
            return BULLET.to_owned();
        };
        for (at, (number, other)) in self.0.iter_mut().zip(levels).enumerate() {
            if at == depth {
                *number = restart.or(number.map(|it| it.saturating_add(1))).or(Some(other.start));
            } else if at < depth {
                number.get_or_insert(other.start);
            } else if other.restart_depths.is_none_or(|depths| depth < depths) {
                *number = None;
            }
        }
        if level.numeral == Numeral::Bullet {
            return BULLET.to_owned();
        }
        let mut label = level.pattern.clone();
        for (at, (number, other)) in self.0.iter().zip(levels).enumerate().rev() {
            let is_decimal = level.is_legal && other.numeral != Numeral::Padded;
            let numeral = if is_decimal { Numeral::Decimal } else { other.numeral };
            label = label
                .replace(&format!("%{}", at + 1), &numeral.write(number.unwrap_or(other.start)));
        }
        label
    }
}

fn roman(mut number: usize) -> String {
    let values = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    let mut text = String::new();
    for (value, letters) in values.into_iter().zip("M CM D CD C XC L XL X IX V IV I".split(' ')) {
        text += &letters.repeat(number / value);
        number %= value;
    }
    text
}
