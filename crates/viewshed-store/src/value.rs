//! What goes into a statement and comes out of a row, the same on both databases.

use serde::Serialize;
use serde::de::{DeserializeOwned, IntoDeserializer};
use sqlx::error::BoxDynError;
use sqlx::{Database, Decode, Type};
use viewshed_core::{Id, Timestamp};

/// A parameter. A NULL keeps its type, because PostgreSQL checks it.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Text(Option<String>),
    Int(Option<i64>),
    Bool(Option<bool>),
    Bytes(Option<Vec<u8>>),
    /// For `= ANY($1)`.
    List(Vec<String>),
    /// A value that could not be written as text, and why. Running the statement fails.
    Unwritable(String),
}

macro_rules! parameters {
    ($($source:ty => $variant:ident, $convert:expr;)*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Some(value).into()
            }
        }

        impl From<Option<$source>> for Value {
            fn from(value: Option<$source>) -> Self {
                Self::$variant(value.map($convert))
            }
        }
    )*};
}

parameters! {
    &str => Text, String::from;
    String => Text, String::from;
    &String => Text, String::from;
    &Id => Text, |id| id.as_str().into();
    i64 => Int, i64::from;
    u32 => Int, i64::from;
    usize => Int, |count| i64::try_from(count).unwrap_or(i64::MAX);
    Timestamp => Int, Timestamp::micros;
    bool => Bool, bool::from;
    &[u8] => Bytes, Vec::from;
    Vec<u8> => Bytes, Vec::from;
}

impl Value {
    /// The bytes of its text or file.
    pub(crate) fn length(&self) -> usize {
        match self {
            Self::Text(Some(text)) => text.len(),
            Self::Bytes(Some(bytes)) => bytes.len(),
            Self::List(items) => items.iter().map(String::len).sum(),
            _ => 0,
        }
    }

    /// A list of ids or texts, for `= ANY($1)`.
    pub fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> Self {
        Self::List(items.into_iter().map(|item| item.to_string()).collect())
    }
}

/// A TEXT column that holds JSON.
#[derive(Clone, Debug, PartialEq)]
pub struct Json<T>(pub T);

/// A TEXT column that holds the name of an enum's variant, as serde spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word<T>(pub T);

impl<T: Serialize> From<Json<T>> for Value {
    fn from(Json(value): Json<T>) -> Self {
        serde_json::to_string(&value)
            .map_or_else(|error| Self::Unwritable(error.to_string()), Self::from)
    }
}

impl<T: Serialize> From<Word<T>> for Value {
    fn from(Word(value): Word<T>) -> Self {
        match serde_json::to_value(value) {
            Ok(serde_json::Value::String(word)) => word.into(),
            _ => Self::Unwritable(format!("{} is not a plain enum", std::any::type_name::<T>())),
        }
    }
}

macro_rules! text_column {
    ($wrapper:ident, $parse:expr) => {
        impl<T> From<Option<$wrapper<T>>> for Value
        where
            T: Serialize,
        {
            fn from(value: Option<$wrapper<T>>) -> Self {
                value.map_or(Self::Text(None), Self::from)
            }
        }

        impl<DB: Database, T> Type<DB> for $wrapper<T>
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

        impl<'r, DB: Database, T: DeserializeOwned> Decode<'r, DB> for $wrapper<T>
        where
            &'r str: Decode<'r, DB>,
        {
            fn decode(value: DB::ValueRef<'r>) -> Result<Self, BoxDynError> {
                Ok(Self($parse(<&str>::decode(value)?)?))
            }
        }
    };
}

text_column!(Json, serde_json::from_str);
text_column!(Word, parse_word);

fn parse_word<T: DeserializeOwned>(word: &str) -> Result<T, serde::de::value::Error> {
    T::deserialize(word.into_deserializer())
}
