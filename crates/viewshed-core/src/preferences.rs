//! A person's language and time zone. Each is stored empty until they or the directory choose one,
//! so that the portal can follow their browser until then.

use crate::Person;

impl Person {
    pub fn chosen_locale(&self) -> Option<&str> {
        Some(self.locale.as_str()).filter(|locale| !locale.is_empty())
    }

    pub fn chosen_timezone(&self) -> Option<&str> {
        Some(self.timezone.as_str()).filter(|timezone| !timezone.is_empty())
    }

    pub fn locale_or_default(&self) -> &str {
        self.chosen_locale().unwrap_or("en")
    }

    pub fn timezone_or_default(&self) -> &str {
        self.chosen_timezone().unwrap_or("UTC")
    }
}
