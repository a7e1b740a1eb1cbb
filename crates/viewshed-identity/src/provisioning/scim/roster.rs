//! A group's members, as a request changes them.

use std::collections::BTreeMap;

use scim_v2::filter::CompareOp;
use serde_json::Value;
use serde_json::value::RawValue;
use viewshed_core::{Draft, Id, Refusal, Target};

use super::body::{self, Fields};
use super::filter::Test;
use super::operation::Verb;
use super::schema::Attribute;
use super::values::value_fault;
use super::{Base, bad};

const MAX_NAMED: usize = 500_000;

/// What a request does to the members. One that says nothing of them leaves them.
#[derive(Default)]
pub(super) struct Roster {
    /// Whoever is not named below leaves.
    emptied: bool,
    /// Whether each is a member in the end.
    named: BTreeMap<String, bool>,
}

impl Roster {
    pub fn note(
        &mut self,
        verb: Verb,
        items: Option<(Test, Option<&Attribute>)>,
        value: &RawValue,
        base: Base,
    ) -> Result<(), Refusal> {
        if let Some((test, part)) = items {
            let ids = ids_in(&test).filter(|_| verb == Verb::Remove && part.is_none());
            let unsupported =
                || bad("invalidPath", r#"use members, or remove members[value eq "an id"]"#);
            return ids.ok_or_else(unsupported)?.into_iter().try_for_each(|id| self.name(id, verb));
        }
        let is_null = body::is_null(value);
        if is_null && (base == Base::Blank || verb == Verb::Add) {
            return Ok(());
        }
        if is_null || verb == Verb::Replace {
            *self = Self { emptied: true, ..Self::default() };
        }
        if is_null || body::is_list(value) {
            body::each_item(value, |member| self.name(member_id(member)?, verb))
        } else {
            self.name(member_id(value)?, verb)
        }
    }

    fn name(&mut self, id: String, verb: Verb) -> Result<(), Refusal> {
        self.named.insert(id, verb != Verb::Remove);
        if self.named.len() > MAX_NAMED {
            return Err(value_fault(format!("one request names at most {MAX_NAMED} members")));
        }
        Ok(())
    }

    pub fn apply(mut self, draft: &mut Draft, group: &Id) -> Result<(), Refusal> {
        if self.emptied {
            for member in draft.stored().members(&Target::Group(group.clone())).sorted(None) {
                self.named.entry(member.id.to_string()).or_insert(false);
            }
        }
        for (id, is_member) in self.named {
            match draft.person(&id) {
                Some(person) if person.groups.contains(group) != is_member => {
                    let mut person = person.clone();
                    person.groups.retain(|other| other != group);
                    person.groups.extend(is_member.then(|| group.clone()));
                    draft.put_person(person)?;
                }
                None if is_member => {
                    let is_group = Id::new(&id).is_ok_and(|id| draft.exists(&Target::Group(id)));
                    let unknown = || value_fault(format!("the member {id:?} is not a user here"));
                    return Err(if is_group { nested(&id) } else { unknown() });
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn member_id(member: &RawValue) -> Result<String, Refusal> {
    let mut fields = Fields::of(member)?;
    let mut text = |name| body::text(fields.as_mut()?.take(name)?);
    let id = text("value").ok_or_else(|| value_fault(r#"a member is {"value":"a user's id"}"#))?;
    let is_group = text("type").is_some_and(|kind| kind.eq_ignore_ascii_case("group"));
    if is_group { Err(nested(&id)) } else { Ok(id) }
}

/// The ids of `value eq "a" or value eq "b"`.
fn ids_in(test: &Test) -> Option<Vec<String>> {
    match test {
        Test::Compare(path, CompareOp::Eq, Value::String(id)) if path[0].name == "value" => {
            Some(vec![id.clone()])
        }
        Test::Any(tests) => Some(tests.iter().map(ids_in).collect::<Option<Vec<_>>>()?.concat()),
        _ => None,
    }
}

fn nested(id: &str) -> Refusal {
    value_fault(format!(
        "the member {id:?} is a group, and groups cannot be nested; send its people as members"
    ))
}
