//! Applies operations to a document.

use serde_json::{Value, json};
use viewshed_core::Refusal;

use super::bad;
use super::filter::Test;
use super::operation::{Operation, Verb};
use super::schema::Attribute;
use super::values::{says_nothing, value_fault};

const MAX_ITEMS: usize = 200;
const MAX_BYTES: usize = 128 << 10;

pub(super) fn apply(mut document: Value, operations: Vec<Operation>) -> Result<Value, Refusal> {
    for Operation { verb, path, items, value } in operations {
        let slot = path.iter().fold(&mut document, |parent, step| &mut parent[step.name]);
        if !path[0].is_list() {
            *slot = value;
            continue;
        }
        let mut list = if let Value::Array(list) = slot.take() { list } else { Vec::new() };
        let primary = list.iter().find(|item| item["primary"] == true).cloned();
        match items {
            Some((test, part)) => change_items(&mut list, verb, &test, part, value)?,
            None => change_list(path[0], &mut list, verb, value)?,
        }
        if list.iter().filter(|item| item["primary"] == true).count() > 1
            && let Some(former) = list.iter_mut().find(|item| Some(&**item) == primary.as_ref())
        {
            former["primary"] = false.into();
        }
        check_length(path[0], &list)?;
        *slot = list.into();
    }
    prune(&mut document);
    if document.to_string().len() > MAX_BYTES {
        return Err(value_fault(format!("the attributes are over {} KiB", MAX_BYTES >> 10)));
    }
    Ok(document)
}

fn change_list(
    attribute: &Attribute,
    list: &mut Vec<Value>,
    verb: Verb,
    mut value: Value,
) -> Result<(), Refusal> {
    prune(&mut value);
    let given = value.as_array().map_or(&[][..], Vec::as_slice);
    check_length(attribute, given)?;
    match verb {
        Verb::Replace => *list = given.into(),
        Verb::Remove if value.is_null() => list.clear(),
        Verb::Remove => list.retain(|item| !given.iter().any(|part| has_all_of(item, part))),
        Verb::Add => {
            let new: Vec<_> = given.iter().filter(|item| !list.contains(item)).cloned().collect();
            list.extend(new);
        }
    }
    Ok(())
}

fn change_items(
    list: &mut Vec<Value>,
    verb: Verb,
    test: &Test,
    part: Option<&Attribute>,
    value: Value,
) -> Result<(), Refusal> {
    let fields = match part {
        Some(part) => json!({part.name: value}),
        None if verb == Verb::Remove => {
            list.retain(|item| !test.passes(item));
            return Ok(());
        }
        None => value,
    };
    if verb != Verb::Remove && !list.iter().any(|item| test.passes(item)) {
        // Entra sets `emails[type eq "work"].value` whether or not there is such an item.
        let described = test.equalities().into_iter().map(|(path, v)| (path[0].name, v.clone()));
        let new: Value = described.collect();
        if !test.passes(&new) {
            return Err(bad("noTarget", "the path's filter matches nothing"));
        }
        list.push(new);
    }
    for item in list.iter_mut().filter(|item| test.passes(item)) {
        for (name, value) in fields.as_object().into_iter().flatten() {
            item[name] = value.clone();
        }
    }
    Ok(())
}

fn has_all_of(item: &Value, part: &Value) -> bool {
    part.as_object().into_iter().flatten().all(|(name, value)| item[name] == *value)
}

fn check_length(attribute: &Attribute, list: &[Value]) -> Result<(), Refusal> {
    if list.len() > MAX_ITEMS {
        return Err(value_fault(format!("{} holds at most {MAX_ITEMS} items", attribute.name)));
    }
    Ok(())
}

/// In SCIM, null, an empty list and a missing attribute are the same.
pub(super) fn prune(value: &mut Value) {
    let is_kept = |value: &mut Value| {
        prune(value);
        !says_nothing(value)
    };
    match value {
        Value::Object(fields) => fields.retain(|_, value| is_kept(value)),
        Value::Array(items) => items.retain_mut(is_kept),
        _ => {}
    }
}
