//! Writing groups. A change of members costs in proportion to the change, not to the group.

use std::collections::BTreeMap;

use scim_v2::filter::CompareOp;
use serde_json::{Map, Value, json};
use viewshed_core::{Draft, Id, Refusal, Source, Target, Unit, UnitKind};
use viewshed_store::provisioning::Sent;

use super::filter::Test;
use super::operation::{Operation, Verb, take, value_fault};
use super::{Base, Kind, bad, patch, records, taken};
use crate::access::Writer;
use crate::{Error, Operator, Result};

/// What a request does to the members. One that says nothing of them leaves them.
#[derive(Default)]
struct Roster {
    /// Whoever is not named below leaves.
    emptied: bool,
    /// Whether each is a member in the end.
    named: BTreeMap<String, bool>,
}

/// Without an `id`, makes a group.
pub(super) async fn write(
    operator: &Operator,
    id: Option<Id>,
    base: Base,
    operations: Vec<Operation>,
) -> Result<Id> {
    let (on_members, others): (Vec<_>, _) =
        operations.into_iter().partition(|operation| operation.path[0].name == "members");
    let mut roster = Roster::default();
    on_members.into_iter().try_for_each(|operation| roster.note(operation, base))?;

    let writer = operator.write().await?;
    let sent = if let Some(id) = &id { Some(current(&writer, id).await?) } else { None };
    let id = id.unwrap_or_else(|| Id::random("grp"));
    let old = sent.as_ref().map_or_else(|| json!({}), |sent| sent.document.0.clone());
    let new = patch::apply(if base == Base::Current { old.clone() } else { json!({}) }, others)?;
    let name = new["displayName"].as_str().ok_or_else(|| value_fault("displayName is required"))?;
    if new["displayName"] != old["displayName"] {
        let holders =
            records::having(writer.db(), writer.org(), Kind::Group, ("displayName", name));
        if let Some(other) = holders.await?.iter().find(|other| other.id != id) {
            return Err(taken("displayName", name, &other.id));
        }
    }
    tokio::task::block_in_place(|| {
        writer.edit_as(Source::Scim, |draft| {
            let stored = draft.unit(&Target::Group(id.clone())).cloned();
            let group = stored.unwrap_or_else(|| Unit::new(UnitKind::Group, id.clone(), name));
            draft.put_unit(Unit { name: name.trim().into(), source: Source::Scim, ..group })?;
            roster.apply(draft, &id)
        })
    })?;
    records::save(&writer, (Kind::Group, &id), sent.as_ref(), new, false).await?;
    writer.commit().await?;
    Ok(id)
}

pub(super) async fn delete(operator: &Operator, id: Id) -> Result<()> {
    let writer = operator.write().await?;
    records::delete(&writer, Kind::Group, &current(&writer, &id).await?).await?;
    writer.edit_as(Source::Scim, |draft| draft.delete_unit(&Target::Group(id)))?;
    writer.commit().await
}

/// Only the provider's own groups have a record, so no other can be reached.
async fn current(writer: &Writer, id: &Id) -> Result<Sent> {
    records::one(writer.db(), writer.org(), Kind::Group, id).await?.ok_or(Error::NotFound)
}

impl Roster {
    fn note(&mut self, operation: Operation, base: Base) -> Result<(), Refusal> {
        let Operation { verb, items, value, .. } = operation;
        let unsupported =
            || bad("invalidPath", r#"use members, or remove members[value eq "an id"]"#);
        let ids = match (items, value) {
            (Some((test, None)), _) if verb == Verb::Remove => {
                ids_in(&test).ok_or_else(unsupported)?
            }
            (Some(_), _) => return Err(unsupported()),
            (None, Value::Null) if base == Base::Blank || verb == Verb::Add => return Ok(()),
            (None, Value::Null) => {
                *self = Self { emptied: true, ..Self::default() };
                return Ok(());
            }
            (None, Value::Array(members)) => {
                members.into_iter().map(member_id).collect::<Result<_, _>>()?
            }
            (None, member) => vec![member_id(member)?],
        };
        if verb == Verb::Replace {
            *self = Self { emptied: true, ..Self::default() };
        }
        self.named.extend(ids.into_iter().map(|id| (id, verb != Verb::Remove)));
        Ok(())
    }

    fn apply(mut self, draft: &mut Draft, group: &Id) -> Result<(), Refusal> {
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

fn member_id(member: Value) -> Result<String, Refusal> {
    let mut fields = if let Value::Object(fields) = member { fields } else { Map::new() };
    let mut text = |name| Some(take(&mut fields, name)?.as_str()?.to_owned());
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
