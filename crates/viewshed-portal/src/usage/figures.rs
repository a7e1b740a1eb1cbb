//! Money and months, as the reader's language writes them.

use viewshed_agents::usage::{Money, Month};

use crate::{Language, Page};

const CENT: Money = Money::from_micros(10_000);

pub(crate) struct Figures {
    language: Language,
    pub currency: String,
}

impl Figures {
    pub fn new(page: &Page, currency: String) -> Self {
        Self { language: page.language, currency }
    }

    /// To two decimals. Something is never shown as nothing.
    pub fn amount(&self, amount: &Money) -> String {
        if Money::ZERO < *amount && *amount < CENT {
            return format!("< {}", self.amount(&CENT));
        }
        self.marked(&amount.rounded(2))
    }

    pub fn money(&self, amount: &Money) -> String {
        format!("{} {}", self.amount(amount), self.currency)
    }

    pub fn exact(&self, amount: &Money) -> String {
        format!("{} {}", self.marked(&amount.to_string()), self.currency)
    }

    /// Short enough to stand on a bar.
    pub fn brief(&self, amount: &Money) -> String {
        let whole = amount.micros() / 1_000_000;
        match whole {
            ..100 => self.amount(amount),
            100..1_000_000 => self.marked(&amount.rounded(0)),
            _ => {
                let tenths = (whole + 50_000) / 100_000;
                let millions = self.marked(&format!("{}.{}", tenths / 10, tenths % 10));
                self.language.t("usage-millions").with("number", millions).to_string()
            }
        }
    }

    pub fn month(&self, month: &Month) -> String {
        let is_english = self.language == Language::English;
        month.first_day().strftime(if is_english { "%B %Y" } else { "Tháng %-m/%Y" }).to_string()
    }

    pub fn short_month(&self, month: &Month) -> String {
        let is_english = self.language == Language::English;
        month.first_day().strftime(if is_english { "%b" } else { "Th %-m" }).to_string()
    }

    fn marked(&self, digits: &str) -> String {
        let point = if self.language == Language::English { '.' } else { ',' };
        match digits.split_once('.') {
            Some((whole, part)) => format!("{}{point}{part}", self.language.number(whole)),
            None => self.language.number(digits),
        }
    }
}
