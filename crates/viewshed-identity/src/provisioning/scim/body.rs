//! A request's JSON, taken apart a level at a time. A whole tree would take fifty times its text.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserializer;
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use viewshed_core::Refusal;

use super::bad;

const MAX_FIELDS: usize = 5_000;

pub(super) struct Fields<'a>(pub BTreeMap<String, &'a RawValue>);

impl<'a> Fields<'a> {
    /// The body, once its `schemas`, if it has any, are found to list `urn`.
    pub fn of_body(body: &'a [u8], urn: &str) -> Result<Self, Refusal> {
        let json = serde_json::from_slice(body).map_err(|error| {
            syntax(format!("malformed JSON at line {}, column {}", error.line(), error.column()))
        })?;
        let mut fields = Self::of(json)?.ok_or_else(|| syntax("expected a JSON object"))?;
        let Some(named) = fields.take("schemas") else { return Ok(fields) };
        let mut is_listed = false;
        each_item(named, |one| {
            is_listed |= text(one).is_some_and(|one| one.eq_ignore_ascii_case(urn));
            Ok(())
        })?;
        if is_listed { Ok(fields) } else { Err(syntax(format!("schemas must list {urn}"))) }
    }

    /// None for anything but an object.
    pub fn of(json: &'a RawValue) -> Result<Option<Self>, Refusal> {
        if !json.get().starts_with('{') {
            return Ok(None);
        }
        let fields = json.deserialize_map(Self(BTreeMap::new()));
        fields
            .map(Some)
            .map_err(|_| syntax(format!("an object holds at most {MAX_FIELDS} attributes")))
    }

    /// Names are not case-sensitive anywhere in SCIM.
    pub fn take(&mut self, name: &str) -> Option<&'a RawValue> {
        let spelt = self.0.keys().find(|key| key.eq_ignore_ascii_case(name))?.clone();
        self.0.remove(&spelt)
    }
}

impl<'a> Visitor<'a> for Fields<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = entries.next_entry()? {
            self.0.insert(name, value);
            if self.0.len() > MAX_FIELDS {
                return Err(A::Error::custom("too many attributes"));
            }
        }
        Ok(self)
    }
}

pub(super) fn is_list(json: &RawValue) -> bool {
    json.get().starts_with('[')
}

pub(super) fn is_null(json: &RawValue) -> bool {
    json.get() == "null"
}

pub(super) fn text(json: &RawValue) -> Option<String> {
    serde_json::from_str(json.get()).ok()
}

/// Anything but a list has no items.
pub(super) fn each_item<'a>(
    json: &'a RawValue,
    mut read: impl FnMut(&'a RawValue) -> Result<(), Refusal>,
) -> Result<(), Refusal> {
    let mut outcome = Ok(());
    // The JSON is sound, so this fails only where there is no list, or where `read` ends it early.
    let _ = json.deserialize_seq(Items(|item| {
        outcome = read(item);
        outcome.is_ok()
    }));
    outcome
}

/// Shows items to a function for as long as it returns true.
struct Items<F>(F);

impl<'a, F: FnMut(&'a RawValue) -> bool> Visitor<'a> for Items<F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'a>>(mut self, mut items: A) -> Result<(), A::Error> {
        while items.next_element()?.is_some_and(&mut self.0) {}
        Ok(())
    }
}

pub(super) fn syntax(detail: impl AsRef<str>) -> Refusal {
    bad("invalidSyntax", detail)
}
