//! A cell's value as Excel shows it.

use std::collections::HashMap;

use ssfmt::{DateSystem, FormatOptions, NumberFormat};

pub(super) struct Formats {
    by_id: HashMap<u32, NumberFormat>,
    options: FormatOptions,
}

impl Formats {
    /// `own` are the workbook's format codes, by their ids.
    pub fn new<'a>(own: impl Iterator<Item = (u32, &'a String)>, counts_from_1904: bool) -> Self {
        let built_in = (0..=81).filter_map(|id| Some((id, built_in(id)?)));
        Self::of(built_in.chain(own.map(|(id, it)| (id, it.as_str()))).collect(), counts_from_1904)
    }

    /// One format, with the id 0.
    pub fn of_code(code: &str, counts_from_1904: bool) -> Self {
        Self::of(HashMap::from([(0, code)]), counts_from_1904)
    }

    fn of(codes: HashMap<u32, &str>, counts_from_1904: bool) -> Self {
        let by_id = (codes.into_iter())
            .filter(|(_, code)| !matches!(code.to_lowercase().as_str(), "" | "general" | "@"))
            .filter_map(|(id, code)| Some((id, NumberFormat::parse(&with_blanks(code)).ok()?)));
        let date_system =
            if counts_from_1904 { DateSystem::Date1904 } else { DateSystem::Date1900 };
        Self {
            by_id: by_id.collect(),
            options: FormatOptions { date_system, ..Default::default() },
        }
    }

    pub fn number(&self, value: f64, id: u32) -> String {
        let Some(format) = self.by_id.get(&id) else { return general(value) };
        match format.try_format(value, &self.options) {
            // Excel has no way to show such a date, but the number is not hidden.
            Ok(text) if text.is_empty() && format.is_date_format() => general(value),
            Ok(text) => text,
            Err(_) => general(value),
        }
    }

    /// A format's fourth section adds to text, or hides it.
    pub fn text(&self, text: String, id: u32) -> String {
        match self.by_id.get(&id) {
            Some(format) if format.sections().len() > 3 => format.format_text(&text, &self.options),
            _ => text,
        }
    }
}

/// An empty section shows nothing, which is how `;;;` hides a cell. ssfmt would pass over it.
fn with_blanks(code: &str) -> String {
    let sections =
        code.split(';').map(|section| if section.is_empty() { "\" \"" } else { section });
    sections.collect::<Vec<_>>().join(";")
}

pub(super) fn truth(value: bool) -> String {
    if value { "TRUE" } else { "FALSE" }.to_owned()
}

/// Whole numbers keep every digit, since they may be codes. Others lose their binary noise.
pub(super) fn general(value: f64) -> String {
    if value != 0.0 && !(1e-9..1e21).contains(&value.abs()) {
        return format!("{value:E}");
    }
    if value.fract() == 0.0 {
        return (value + 0.0).to_string();
    }
    let precision = if value.abs() < 1e7 { 9 } else { 14 };
    format!("{value:.precision$e}").parse().unwrap_or(value).to_string()
}

/// Some formats follow the reader's region. Their dates are written so that none can be misread.
fn built_in(id: u32) -> Option<&'static str> {
    match id {
        5 | 6 | 41 | 42 => Some("#,##0;(#,##0)"),
        7 | 8 | 43 | 44 => Some("#,##0.00;(#,##0.00)"),
        14 | 27..=31 | 36 | 50..=54 | 57 | 58 | 71..=74 | 81 => Some("yyyy-mm-dd"),
        22 | 77 => Some("yyyy-mm-dd h:mm"),
        32..=35 | 55 | 56 | 75 | 76 => Some("h:mm:ss"),
        47 => Some("mm:ss.0"),
        _ => ssfmt::format_code_from_id(id),
    }
}
