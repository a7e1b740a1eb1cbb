//! Reading what someone else wrote.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use viewshed_core::{Id, Refusal};

use crate::{Error, Result};

/// Parses one JSON object, or refuses it with the field at fault.
pub fn parse_json<T: DeserializeOwned>(json: &[u8]) -> Result<T, Refusal> {
    // Serde would also fill a struct from an array.
    if json.trim_ascii_start().first() != Some(&b'{') {
        return Err(Refusal::invalid("expected a JSON object"));
    }
    serde_json::from_slice(json).map_err(|error| {
        // Tracking the path is slow, so it is done only now.
        let tracked = serde_path_to_error::deserialize::<_, T>(
            &mut serde_json::Deserializer::from_slice(json),
        );
        let path = tracked
            .err()
            .map(|error| error.path().to_string())
            .filter(|path| path != "." && path != "?");
        let place = format!(" at line {} column {}", error.line(), error.column());
        let cause: String = error.to_string().trim_end_matches(&place).chars().take(400).collect();
        match path {
            _ if !error.is_data() => {
                Refusal::invalid(format!("malformed JSON at column {}: {cause}", error.column()))
            }
            Some(path) => Refusal::invalid(cause).at(path.chars().take(100).collect::<String>()),
            None => Refusal::invalid(cause),
        }
    })
}

/// For `#[serde(default, deserialize_with)]` on an `Option<Option<T>>`: tells a field set to null
/// from one left out.
pub fn given<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// Text that is not an id names nothing.
pub(crate) fn id_or_missing(text: &str) -> Result<Id> {
    Id::new(text).map_err(|_| Error::NotFound)
}

pub(crate) fn check_limit(limit: Option<u32>, max: u32) -> Result<()> {
    if limit.is_some_and(|limit| !(1..=max).contains(&limit)) {
        return Err(Error::invalid(format!("limit must be from 1 to {max}")));
    }
    Ok(())
}
