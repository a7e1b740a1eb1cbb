use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::str::FromStr;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use crate::{Refusal, limits};

/// An id within one organisation: 1 to 128 of `A-Za-z0-9_.:@-`.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "CompactString")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", schema(value_type = String, pattern = "^[A-Za-z0-9_.:@-]{1,128}$"))]
pub struct Id(CompactString);

impl Id {
    pub fn new(text: &str) -> Result<Self, Refusal> {
        CompactString::new(text).try_into()
    }

    /// `prefix`, an underscore and 100 random bits. It holds no time and no counter, so it says
    /// nothing about what else exists.
    pub fn random(prefix: &'static str) -> Self {
        const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
        let bits: u128 = rand::random();
        let mut text = CompactString::new(prefix);
        text.push('_');
        text.extend((0..20).map(|place| char::from(ALPHABET[(bits >> (5 * place)) as usize % 32])));
        Self(text)
    }

    pub(crate) const fn fixed(text: &'static str) -> Self {
        Self(CompactString::const_new(text))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<CompactString> for Id {
    type Error = Refusal;

    fn try_from(text: CompactString) -> Result<Self, Refusal> {
        // Written without a branch for each byte, which could not be predicted.
        let allowed = |byte: u8| {
            byte.is_ascii_alphanumeric()
                | (byte == b'_')
                | (byte == b'.')
                | (byte == b':')
                | (byte == b'@')
                | (byte == b'-')
        };
        if (1..=limits::ID).contains(&text.len())
            && text.bytes().fold(true, |ok, byte| ok & allowed(byte))
        {
            return Ok(Self(text));
        }
        let shown: String = text.chars().take(40).collect();
        Err(Refusal::invalid(format!(
            "{shown:?} is not an id: use 1 to {} of A-Z a-z 0-9 _ . : @ -",
            limits::ID
        )))
    }
}

impl FromStr for Id {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        Self::new(text)
    }
}

impl Deref for Id {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Id {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}

#[cfg(feature = "sqlx")]
mod sql {
    use sqlx::{Database, Decode, Type, error::BoxDynError};

    impl<DB: Database> Type<DB> for super::Id
    where
        str: Type<DB>,
    {
        fn type_info() -> DB::TypeInfo {
            <str as Type<DB>>::type_info()
        }

        fn compatible(column: &DB::TypeInfo) -> bool {
            <str as Type<DB>>::compatible(column)
        }
    }

    impl<'r, DB: Database> Decode<'r, DB> for super::Id
    where
        &'r str: Decode<'r, DB>,
    {
        fn decode(value: DB::ValueRef<'r>) -> Result<Self, BoxDynError> {
            Ok(Self::new(<&str>::decode(value)?)?)
        }
    }
}
