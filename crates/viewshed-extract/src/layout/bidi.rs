//! Puts a line of Arabic or Hebrew, which a page holds as it is seen, in the order it is read.

use unicode_bidi::{BidiInfo, Level, ParagraphBidiInfo};

const BRACKETS: [(&str, &str); 4] = [("(", ")"), ("[", "]"), ("{", "}"), ("«", "»")];

pub(super) fn is_right_to_left(letter: char) -> bool {
    matches!(letter, '\u{590}'..='\u{8FF}') && letter.is_alphabetic()
}

/// `pieces` run from left to right. Each is a glyph's text, which is already in reading order.
pub(super) fn logical<T: Copy>(pieces: Vec<(&str, T)>, on_such_a_page: bool) -> Vec<(&str, T)> {
    let letters = || pieces.iter().flat_map(|it| it.0.chars()).filter(|it| it.is_alphabetic());
    let backwards = letters().filter(|&it| is_right_to_left(it)).count();
    if backwards == 0 {
        return pieces;
    }
    let is_backwards = on_such_a_page || backwards * 2 > letters().count();
    // One character stands for each piece. Brackets cannot be paired until they are in order.
    let stand_ins: String = (pieces.iter())
        .map(|&(text, _)| {
            let letter = text.chars().find(|it| it.is_alphanumeric()).or(text.chars().next());
            letter.filter(|_| mirror(text).is_none()).unwrap_or('!')
        })
        .collect();
    let base = if is_backwards { Level::rtl() } else { Level::ltr() };
    let line = ParagraphBidiInfo::new(&stand_ins, Some(base));
    let levels: Vec<_> = stand_ins.char_indices().map(|(at, _)| line.levels[at]).collect();
    let order = BidiInfo::reorder_visual(&levels);
    let mut read: Vec<_> = order.iter().map(|&at| pieces[at]).collect();

    // Some writers record a bracket's shape and some its meaning. An opening one follows a space.
    let mut facing_away = 0;
    for (at, &(text, _)) in read.iter().enumerate().filter(|&(at, _)| levels[order[at]].is_rtl()) {
        let is_space =
            |at: Option<usize>| at.and_then(|at| read.get(at)).is_none_or(|it| it.0 == " ");
        let opens = i32::from(is_space(at.checked_sub(1))) - i32::from(is_space(Some(at + 1)));
        for (opening, closing) in BRACKETS {
            facing_away += opens * (i32::from(text == closing) - i32::from(text == opening));
        }
    }
    for (piece, &at) in read.iter_mut().zip(&order) {
        if facing_away > 0 && levels[at].is_rtl() {
            piece.0 = mirror(piece.0).unwrap_or(piece.0);
        }
    }
    read
}

fn mirror(text: &str) -> Option<&'static str> {
    let mut pairs = BRACKETS.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
    pairs.find(|pair| pair.0 == text).map(|pair| pair.1)
}
