//! An attribute's value, in the schema's spelling and types.

use serde_json::{Map, Value};
use viewshed_core::{Refusal, check_text};

use super::bad;
use super::filter::boolean;
use super::schema::{Attribute, Shape};

const MAX_TEXT: usize = 8_192;

/// The sub-attributes that the schema has.
pub(super) fn parts(
    whole: &Attribute,
    value: Value,
) -> Result<Vec<(&'static Attribute, Value)>, Refusal> {
    match (value, whole.part("value")) {
        (Value::Object(fields), _) => (fields.into_iter())
            .filter_map(|(name, value)| Some(Ok((whole.part(&name)?, value))))
            .collect(),
        // Entra sends a manager as a bare id.
        (text @ Value::String(_), Some(part)) => Ok(vec![(part, text)]),
        _ => Err(value_fault(format!("{} takes an object", whole.name))),
    }
}

pub(super) fn item(list: &Attribute, value: Value) -> Result<Value, Refusal> {
    let read = |(part, value): (&Attribute, _)| Ok((part.name, simple(part, value)?));
    parts(list, value)?.into_iter().map(read).collect()
}

pub(super) fn simple(attribute: &Attribute, value: Value) -> Result<Value, Refusal> {
    let (name, is_boolean) = (attribute.name, matches!(attribute.shape, Shape::Boolean));
    let not_boolean = || value_fault(format!("{name} takes true or false"));
    match only(value) {
        // An `active` that says neither must not pass for a deactivation that was done.
        Value::Null if name == "active" => Err(not_boolean()),
        Value::Null => Ok(Value::Null),
        Value::Bool(flag) if is_boolean => Ok(flag.into()),
        Value::String(word) if is_boolean => {
            boolean(&word).map(Value::from).ok_or_else(not_boolean)
        }
        _ if is_boolean => Err(not_boolean()),
        Value::String(text) if text.trim().is_empty() => Ok(Value::Null),
        Value::String(text) => check_text(name, &text, MAX_TEXT).map(|()| text.into()),
        // Such as an employee number, which must not hold up a deactivation either.
        Value::Number(number) => Ok(number.to_string().into()),
        _ => Err(value_fault(format!("{name} takes a string"))),
    }
}

/// Entra may wrap a single value in a list.
pub(super) fn only(value: Value) -> Value {
    match value {
        Value::Array(mut items) if items.len() == 1 => items.remove(0),
        other => other,
    }
}

pub(super) fn says_nothing(value: &Value) -> bool {
    value.is_null()
        || value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(Map::is_empty)
}

pub(super) fn value_fault(detail: impl AsRef<str>) -> Refusal {
    bad("invalidValue", detail)
}
