use unicode_normalization::UnicodeNormalization;

use crate::Refusal;

/// The form in which text is compared and sorted: NFKC, lower case, without accents, `đ` as `d`.
///
/// Only the accents of Latin, Greek and Cyrillic go. In other scripts a combining mark changes
/// the letter.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.nfkd()
        .flat_map(char::to_lowercase)
        .filter(|letter| !('\u{300}'..='\u{36f}').contains(letter))
        .map(|letter| match letter {
            'đ' => 'd',
            'ł' => 'l',
            'ø' => 'o',
            'ı' => 'i',
            'ς' => 'σ',
            other => other,
        })
        .nfc()
        .collect()
}

/// Refuses free text that is over `most` characters or holds a NUL, which PostgreSQL cannot store.
pub fn check_text(field: &str, text: &str, most: usize) -> Result<(), Refusal> {
    if text.len() > most && text.chars().count() > most {
        return Err(Refusal::invalid(format!("{field} is over the limit of {most} characters")));
    }
    if text.contains('\0') {
        return Err(Refusal::invalid(format!("{field} holds a NUL character")));
    }
    Ok(())
}

/// Refuses a name or the like that is blank, over `most` characters or not one line.
pub fn check_line(field: &str, text: &str, most: usize) -> Result<(), Refusal> {
    check_text(field, text, most)?;
    if text.trim().is_empty() {
        return Err(Refusal::invalid(format!("{field} is empty")));
    }
    if text.contains(char::is_control) {
        return Err(Refusal::invalid(format!("{field} holds a line break or control character")));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::fold;

    #[test]
    fn folding_ignores_case_accents_and_form() {
        assert_eq!(fold("Hợp ĐỒNG"), "hop dong");
        assert_eq!(fold("Cafe\u{301} ﬁ Ａ"), "cafe fi a");
    }

    #[test]
    fn folding_keeps_marks_that_make_another_letter() {
        assert_eq!(fold("ガ 한글"), "ガ 한글");
    }
}
