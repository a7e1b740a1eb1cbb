//! One spelling for all the ways in which a word is written.

/// Without case, accents, or the marks that Arabic and Hebrew may leave out.
pub(crate) fn plain(text: &str) -> String {
    if text.is_ascii() {
        return viewshed_core::fold(text);
    }
    let mut plain = String::with_capacity(text.len());
    for letter in viewshed_core::fold(&set_off_from_numbers(text)).chars() {
        match letter {
            '\u{AD}' // a soft hyphen
            | '\u{591}'..='\u{5BD}' | '\u{5BF}' | '\u{5C1}' | '\u{5C2}' | '\u{5C7}'
            | '\u{610}'..='\u{61A}' | '\u{640}' | '\u{64B}'..='\u{65F}' | '\u{670}'
            | '\u{6D6}'..='\u{6ED}' => {}
            'ß' => plain.push_str("ss"),
            'أ' | 'إ' | 'آ' | 'ٱ' => plain.push('ا'),
            'ى' | 'ئ' | 'ی' => plain.push('ي'),
            'ؤ' => plain.push('و'),
            'ة' => plain.push('ه'),
            'ک' => plain.push('ك'),
            // Both sets of Arabic digits start at a multiple of 16.
            '\u{660}'..='\u{669}' | '\u{6F0}'..='\u{6F9}' => {
                plain.extend(char::from_digit(u32::from(letter) % 16, 10));
            }
            other => plain.push(other),
        }
    }
    plain
}

/// Folding would make 105 of 10⁵, and 11⁄2 of 1½.
fn set_off_from_numbers(text: &str) -> String {
    let (mut apart, mut is_after_digit) = (String::with_capacity(text.len()), false);
    for letter in text.chars() {
        let is_small = matches!(letter, '²' | '³' | '¹' | '¼'..='¾' | '⁰'..='₉' | '⅐'..='⅞');
        if is_after_digit && is_small {
            apart.push('^');
        }
        is_after_digit = letter.is_ascii_digit();
        apart.push(letter);
    }
    apart
}
