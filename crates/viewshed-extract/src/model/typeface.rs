//! Fonts that draw symbols in place of letters: Symbol's `m` is a μ, and Wingdings' `ü` a tick.

use std::borrow::Cow;

/// What is typed, and what each of those characters shows. An ordinary font has none.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Typeface {
    typed: &'static str,
    shown: &'static str,
}

impl Typeface {
    /// Its ticks, boxes and bullets, which forms and comparison tables depend on.
    pub const WINGDINGS: Self = Self {
        typed: "üûþýx¨oq·§lnàèJL", shown: "✓✗☑☒☒☐☐☐••●■→→☺☹"
    };

    pub fn named(name: Option<&str>) -> Self {
        let (typed, shown) = match name.unwrap_or_default().trim() {
            "Symbol" => (
                "ABCDEFGHIKLMNOPQRSTUWXYZabcdefghiklmnopqrstuwxyz£³´¸¹»®¬¥·Öå¢",
                "ΑΒΧΔΕΦΓΗΙΚΛΜΝΟΠΘΡΣΤΥΩΞΨΖαβχδεφγηικλμνοπθρστυωξψζ≤≥×÷≠≈→←∞•√∑′",
            ),
            "Wingdings" => return Self::WINGDINGS,
            "Wingdings 2" => ("POQRST£", "✓✗☒☑☒☒☐"),
            "Webdings" | "Marlett" => ("ar", "✓✗"),
            _ => return Self::default(),
        };
        Self { typed, shown }
    }

    pub fn show(self, text: &str) -> Cow<'_, str> {
        if self.typed.is_empty() {
            return text.into();
        }
        text.chars().map(unmoved).map(|typed| self.symbol(typed).unwrap_or(typed)).collect()
    }

    pub fn symbol(self, typed: char) -> Option<char> {
        self.shown.chars().nth(self.typed.chars().position(|it| it == unmoved(typed))?)
    }
}

/// Word moves these fonts' characters into a private range.
fn unmoved(typed: char) -> char {
    match u32::from(typed) {
        code @ 0xF020..=0xF0FF => char::from(code as u8),
        _ => typed,
    }
}
