//! Reading what someone else wrote.

use serde::de::{DeserializeOwned, IgnoredAny};
pub use viewshed_core::given;
use viewshed_core::{Id, Refusal};

use crate::{Error, Result};

/// A few bytes of JSON can become hundreds in memory, so a limit on bytes is not enough.
const MAX_JSON_VALUES: usize = 200_000;

/// Parses one JSON object, or refuses it with the field at fault.
pub fn parse_json<T: DeserializeOwned>(json: &[u8]) -> Result<T, Refusal> {
    parse_json_within(json, MAX_JSON_VALUES)
}

/// Like [`parse_json`], with another limit on values. Only a `T` that holds no
/// `serde_json::Value` is small enough for a higher one.
pub fn parse_json_within<T: DeserializeOwned>(
    json: &[u8],
    most_values: usize,
) -> Result<T, Refusal> {
    // Serde would also fill a struct from an array.
    if json.trim_ascii_start().first() != Some(&b'{') {
        return Err(Refusal::invalid("expected a JSON object"));
    }
    check_json_values(json, most_values)?;
    serde_json::from_slice(json).map_err(|error| {
        // Tracking the path is slow, so it is done only now.
        let tracked = serde_path_to_error::deserialize::<_, T>(
            &mut serde_json::Deserializer::from_slice(json),
        );
        let place = format!(" at line {} column {}", error.line(), error.column());
        let complaint = error.to_string();
        let complaint = complaint.trim_end_matches(&place);
        let path = tracked.err().map(|error| error.path().to_string()).unwrap_or_default();
        // This is also what serde says of a number or a list where one of some words belongs.
        if complaint == "expected value" && serde_json::from_slice::<IgnoredAny>(json).is_ok() {
            return field_fault(&path, "it must be text");
        }
        if !error.is_data() {
            let cause = syntax_in_plain_words(complaint);
            return Refusal::invalid(format!(
                "malformed JSON at column {}: {cause}",
                error.column()
            ));
        }
        field_fault(&path, complaint)
    })
}

/// Refuses JSON that holds more than `most` values, before anything is built from it.
pub fn check_json_values(json: &[u8], most: usize) -> Result<(), Refusal> {
    if json.len() > most && count_json_values(json) > most {
        let detail = format!("the JSON is over the limit of {most} values; send it in parts");
        return Err(Refusal::too_large(detail));
    }
    Ok(())
}

/// How many texts, numbers, lists, objects and the like it holds. Field names are not counted.
pub fn count_json_values(json: &[u8]) -> usize {
    let (mut count, mut in_text, mut bytes) = (1, false, json.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_text = !in_text,
            b'\\' if in_text => drop(bytes.next()),
            b',' if !in_text => count += 1,
            b'[' | b'{' if !in_text => {
                let next = bytes.as_slice().trim_ascii_start().first();
                count += usize::from(!matches!(next, Some(b']' | b'}')));
            }
            _ => {}
        }
    }
    count
}

/// Serde's complaint about the field at `path`, in words for someone who has never seen Rust.
pub fn field_fault(path: &str, complaint: &str) -> Refusal {
    let cause = Refusal::invalid(in_plain_words(complaint).chars().take(400).collect::<String>());
    match path {
        "" | "." | "?" => cause,
        path => cause.at(path.chars().take(100).collect::<String>()),
    }
}

fn in_plain_words(complaint: &str) -> String {
    let (found, expected) = complaint.rsplit_once(", expected ").unwrap_or_default();
    if let Some(word) = found.strip_prefix("unknown variant ") {
        return format!("it must be {expected}, not {word}");
    }
    let is_of_another_type = complaint.starts_with("invalid type");
    let wanted = match (complaint, expected) {
        // A query's values are text, so these come from parsing them.
        ("invalid digit found in string" | "cannot parse integer from empty string", _) => {
            "a whole number from 0"
        }
        ("number too large to fit in target type", _) => "a smaller whole number",
        ("number too small to fit in target type", _) => "a whole number from 0",
        ("provided string was not `true` or `false`", _) => "true or false",
        ("unsupported value", _) => "given once",
        (_, "u32" | "i32" | "u64" | "i64" | "usize") if is_of_another_type => "a whole number",
        (_, "u8") => "a whole number from 0 to 255",
        (_, "u16") => "a whole number from 0 to 65535",
        (_, "u32") => "a whole number from 0 to 4294967295",
        (_, "u64" | "usize") => "a whole number from 0",
        (_, "a nonzero u32" | "a nonzero u64") => "a whole number from 1",
        (_, "i32" | "i64") => "a smaller whole number",
        (_, "f32" | "f64") => "a number",
        (_, "a sequence") => "a list",
        (_, "a boolean") => "true or false",
        (_, "a string") => "text",
        (_, other) if other == "a map" || other.contains("struct ") || other.contains("enum ") => {
            "an object"
        }
        _ => return complaint.into(),
    };
    format!("it must be {wanted}")
}

fn syntax_in_plain_words(complaint: &str) -> &str {
    match complaint {
        "recursion limit exceeded" => "it is nested more than 128 deep",
        "expected ident" | "expected value" => "a value is missing, or is text without quotes",
        "trailing characters" => "more follows the end of the object",
        cut if cut.starts_with("EOF") => "it ends too soon",
        other => other,
    }
}

/// Someone else's text, made fit to store and show.
pub fn one_line(text: &str, most: usize) -> String {
    text.chars().map(|letter| if letter.is_control() { ' ' } else { letter }).take(most).collect()
}

/// Text that is not an id names nothing.
pub fn id_or_missing(text: &str) -> Result<Id> {
    Id::new(text).map_err(|_| Error::NotFound)
}

pub fn check_limit(limit: Option<u32>, max: u32) -> Result<()> {
    if limit.is_some_and(|limit| !(1..=max).contains(&limit)) {
        return Err(Error::invalid(format!("limit must be from 1 to {max}")));
    }
    Ok(())
}

/// Judges the address of a relay, app or model that is being saved.
pub fn check_address(service: &crate::Service, field: &str, url: &str) -> Result<url::Url> {
    service.config.egress.check(url).map_err(|error| {
        let refused = error == viewshed_egress::Error::Refused;
        let code = if refused { "egress_refused" } else { "invalid_request" };
        Refusal::unprocessable(code, error.to_string()).at(field).into()
    })
}

/// A bearer secret as people paste it. A blank one is none.
pub fn check_secret(field: &str, secret: Option<String>) -> Result<Option<String>> {
    const MAX_SECRET: usize = 8_000;
    let Some(secret) = secret.as_deref().map(str::trim).filter(|secret| !secret.is_empty()) else {
        return Ok(None);
    };
    viewshed_core::check_line(field, secret, MAX_SECRET)?;
    Ok(Some(secret.into()))
}
