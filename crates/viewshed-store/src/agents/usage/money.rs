//! Amounts of the organisation's currency. None is ever a float, or rounded.

use std::fmt;
use std::ops::Add;
use std::str::FromStr;

use rust_decimal::{Decimal, RoundingStrategy};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

const MILLION: i128 = 1_000_000;
const LARGEST: i64 = 1_000_000_000_000;

/// In trillionths, since a price has six decimals and is for a million tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Money(i128);

impl Money {
    pub const ZERO: Self = Self(0);

    pub const fn new(micros: i64, picos: i64) -> Self {
        Self(micros as i128 * MILLION + picos as i128)
    }

    pub const fn from_micros(micros: i64) -> Self {
        Self::new(micros, 0)
    }

    pub fn micros(self) -> i64 {
        i64::try_from(self.0 / MILLION).unwrap_or(i64::MAX)
    }

    /// What [`Self::micros`] leaves over.
    pub fn picos(self) -> i64 {
        (self.0 % MILLION) as i64
    }

    /// What `tokens` cost, if this is the price of a million.
    pub fn for_tokens(self, tokens: i64) -> Self {
        Self(self.0 / MILLION * i128::from(tokens))
    }

    /// Rounded down. Anything is all of nothing.
    pub fn percent_of(self, whole: Self) -> u32 {
        (self.0 * 100).checked_div(whole.0).map_or(100, |it| u32::try_from(it).unwrap_or(u32::MAX))
    }

    /// With exactly that many decimals, for display.
    pub fn rounded(self, decimals: u32) -> String {
        let away = RoundingStrategy::MidpointAwayFromZero;
        let mut rounded = self.decimal().round_dp_with_strategy(decimals, away);
        rounded.rescale(decimals);
        rounded.to_string()
    }

    fn decimal(self) -> Decimal {
        Decimal::try_from_i128_with_scale(self.0, 12).unwrap_or(Decimal::MAX)
    }
}

impl Add for Money {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.decimal().normalize())
    }
}

impl FromStr for Money {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let parsed = match text.contains(['e', 'E']) {
            true => Decimal::from_scientific(text),
            false => Decimal::from_str_exact(text),
        };
        let amount = parsed
            .or(Err("it must be an amount such as 1250.50, with no comma or currency sign"))?
            .normalize();
        if amount < Decimal::ZERO || amount > Decimal::from(LARGEST) {
            return Err("it must be an amount from 0 to 1000000000000");
        }
        if amount.scale() > 6 {
            return Err("it can have at most 6 decimals");
        }
        Ok(Self(amount.mantissa() * 10_i128.pow(12 - amount.scale())))
    }
}

/// As text, which no reader turns into a float unasked.
impl Serialize for Money {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// From text, or from the digits of a JSON number.
impl<'de> Deserialize<'de> for Money {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Box::<RawValue>::deserialize(deserializer)?;
        let text = serde_json::from_str::<String>(json.get());
        text.as_deref().unwrap_or(json.get()).parse().map_err(D::Error::custom)
    }
}
