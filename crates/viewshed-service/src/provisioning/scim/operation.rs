//! Reads a request's body into operations on known attributes, or refuses it whole.

use scim_v2::filter::PatchPath;
use serde_json::{Map, Value};
use viewshed_core::{Refusal, check_text};

use super::filter::{Test, boolean};
use super::schema::{self, Attribute, Path, Shape, Usage};
use super::{Kind, bad};
use crate::parse_json;

const MAX_TEXT: usize = 8_192;
/// A provider may send one operation for each member of a group.
const MAX_OPERATIONS: usize = 100_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verb {
    Add,
    Replace,
    Remove,
}

pub(super) struct Operation {
    pub verb: Verb,
    /// It ends at a simple attribute or a list, or at a complex one that is being removed.
    pub path: Path,
    /// Some items of that list, and perhaps one sub-attribute of theirs.
    pub items: Option<(Test, Option<&'static Attribute>)>,
    /// In the schema's spelling and types; null for none. Members are left as they came.
    pub value: Value,
}

/// The body of a POST or PUT.
pub(super) fn of_document(kind: Kind, body: &[u8]) -> Result<Vec<Operation>, Refusal> {
    let mut reader = Reader { kind, operations: Vec::new() };
    reader.attributes(Verb::Replace, object(body, schema::resource_type(kind).urn)?)?;
    Ok(reader.operations)
}

pub(super) fn of_patch(kind: Kind, id: &str, body: &[u8]) -> Result<Vec<Operation>, Refusal> {
    let mut body = object(body, "urn:ietf:params:scim:api:messages:2.0:PatchOp")?;
    let list = match take(&mut body, "Operations") {
        Some(Value::Array(list)) if (1..=MAX_OPERATIONS).contains(&list.len()) => list,
        _ => return Err(syntax(format!("Operations must list 1 to {MAX_OPERATIONS} operations"))),
    };
    let mut reader = Reader { kind, operations: Vec::new() };
    for (number, operation) in (1..).zip(list) {
        reader.operation(id, operation).map_err(|why| why.at(format!("operation {number}")))?;
    }
    Ok(reader.operations)
}

struct Reader {
    kind: Kind,
    operations: Vec<Operation>,
}

impl Reader {
    fn operation(&mut self, id: &str, operation: Value) -> Result<(), Refusal> {
        let Value::Object(mut fields) = operation else { return Err(syntax("not an object")) };
        let verb = take(&mut fields, "op").and_then(|op| Some(op.as_str()?.to_ascii_lowercase()));
        let verb = match verb.as_deref() {
            Some("add") => Verb::Add,
            Some("replace") => Verb::Replace,
            Some("remove") => Verb::Remove,
            _ => return Err(syntax("op must be add, replace or remove")),
        };
        let (path, value) = (take(&mut fields, "path"), take(&mut fields, "value"));
        // A misspelt `value` would otherwise turn the removal of one member into that of all.
        if let Some(name) = fields.keys().find(|name| *name != "name") {
            return Err(syntax(format!("{name:?} is not op, path or value")));
        }
        match (path.unwrap_or_default(), verb, value) {
            (_, Verb::Add | Verb::Replace, None) => Err(value_fault("it needs a value")),
            (Value::String(path), _, value) => self.at(verb, &path, value.unwrap_or_default()),
            (Value::Null, Verb::Remove, _) => Err(bad("noTarget", "remove needs a path")),
            (Value::Null, _, Some(Value::Object(mut attributes))) => {
                // Okta repeats the id when it renames a group.
                if take(&mut attributes, "id").is_some_and(|repeated| repeated != id) {
                    return Err(bad("mutability", "id cannot be changed"));
                }
                self.attributes(verb, attributes)
            }
            (Value::Null, ..) => Err(value_fault("without a path, the value must be an object")),
            _ => Err(bad("invalidPath", "path must be a string")),
        }
    }

    fn attributes(&mut self, verb: Verb, attributes: Map<String, Value>) -> Result<(), Refusal> {
        for (name, value) in attributes {
            let is_ignored = match schema::resolve(self.kind, &name) {
                Some(path) => path[0].usage == Usage::ReadOnly,
                None => name == "schemas" || (says_nothing(&value) && !name.contains('[')),
            };
            if !is_ignored {
                self.at(verb, &name, value)?;
            }
        }
        Ok(())
    }

    fn at(&mut self, verb: Verb, text: &str, value: Value) -> Result<(), Refusal> {
        let (name, filter) = match text.contains('[').then(|| text.parse()) {
            None => (text.trim().to_owned(), None),
            Some(Ok(PatchPath::Value(path))) => (path.attr.to_string(), Some(path)),
            Some(_) => return Err(bad("invalidPath", format!("the path {text:?} is malformed"))),
        };
        let mut path = schema::resolve(self.kind, &name).ok_or_else(|| unknown(text))?;
        let top = path[0];
        match (top.usage, verb) {
            (Usage::Discarded, _) => return Ok(()),
            (Usage::ReadOnly, _) | (Usage::Required, Verb::Remove) => {
                return Err(bad("mutability", format!("{} cannot be changed so", top.name)));
            }
            _ => {}
        }
        let items = match filter {
            Some(filter) if top.is_list() && path.len() == 1 => {
                let part = filter.sub_attr.map(|name| top.part(&name).ok_or_else(|| unknown(text)));
                Some((Test::of_item(top, &filter.filter)?, part.transpose()?))
            }
            Some(_) => return Err(bad("invalidPath", format!("{name} is not a list"))),
            None if top.is_list() && path.len() == 2 => Some((Test::All(Vec::new()), path.pop())),
            None => return self.whole(verb, path, value),
        };
        let value = match &items {
            _ if top.name == "members" => value,
            _ if verb == Verb::Remove => Value::Null,
            Some((_, Some(part))) => simple(part, value)?,
            _ => item(top, only(value))?,
        };
        self.operations.push(Operation { verb, path, items, value });
        Ok(())
    }

    fn whole(&mut self, verb: Verb, path: Path, value: Value) -> Result<(), Refusal> {
        let attribute = path[path.len() - 1];
        let value = match (attribute.shape, value) {
            (Shape::List(_), value) if value.is_null() || attribute.name == "members" => value,
            (Shape::List(_), Value::Array(items)) => {
                items.into_iter().map(|one| item(attribute, one)).collect::<Result<_, _>>()?
            }
            (Shape::List(_), one) => vec![item(attribute, one)?].into(),
            _ if verb == Verb::Remove => Value::Null,
            (Shape::Complex(_), value) if !value.is_null() => {
                for (part, value) in parts(attribute, only(value))? {
                    self.whole(verb, [path.as_slice(), &[part]].concat(), value)?;
                }
                return Ok(());
            }
            (_, value) => simple(attribute, value)?,
        };
        self.operations.push(Operation { verb, path, items: None, value });
        Ok(())
    }
}

fn parts(whole: &Attribute, value: Value) -> Result<Vec<(&'static Attribute, Value)>, Refusal> {
    match (value, whole.part("value")) {
        (Value::Object(fields), _) => (fields.into_iter())
            .filter_map(|(name, value)| match whole.part(&name) {
                Some(part) => Some(Ok((part, value))),
                None if name == "schemas" || says_nothing(&value) => None,
                None => Some(Err(unknown(&format!("{}.{name}", whole.name)))),
            })
            .collect(),
        // Entra sends a manager as a bare id.
        (text @ Value::String(_), Some(part)) => Ok(vec![(part, text)]),
        _ => Err(value_fault(format!("{} takes an object", whole.name))),
    }
}

fn item(list: &Attribute, value: Value) -> Result<Value, Refusal> {
    let read = |(part, value): (&Attribute, _)| Ok((part.name, simple(part, value)?));
    parts(list, value)?.into_iter().map(read).collect()
}

fn simple(attribute: &Attribute, value: Value) -> Result<Value, Refusal> {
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
        _ => Err(value_fault(format!("{name} takes a string"))),
    }
}

/// Entra may wrap a single value in a list.
fn only(value: Value) -> Value {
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

fn object(body: &[u8], urn: &str) -> Result<Map<String, Value>, Refusal> {
    let mut fields = parse_json(body).map_err(|why| syntax(why.detail))?;
    let is_ours = |named: &Value| named.as_str().is_some_and(|n| n.eq_ignore_ascii_case(urn));
    match take(&mut fields, "schemas") {
        Some(named) if !named.as_array().is_some_and(|named| named.iter().any(is_ours)) => {
            Err(syntax(format!("schemas must list {urn}")))
        }
        _ => Ok(fields),
    }
}

/// Names are not case-sensitive anywhere in SCIM.
pub(super) fn take(fields: &mut Map<String, Value>, name: &str) -> Option<Value> {
    let spelt = fields.keys().find(|key| key.eq_ignore_ascii_case(name))?.clone();
    fields.remove(&spelt)
}

fn unknown(path: &str) -> Refusal {
    bad("invalidPath", format!("there is no attribute {path:?}; /Schemas lists those there are"))
}

fn syntax(detail: impl AsRef<str>) -> Refusal {
    bad("invalidSyntax", detail)
}

pub(super) fn value_fault(detail: impl AsRef<str>) -> Refusal {
    bad("invalidValue", detail)
}
